#include "sim/study/uncertainty/range.h"

#include <math.h>

#include "sim/study/uncertainty/input_sensitivity.h"
#include "sim/study/uncertainty/profile_range.h"

/* Guessed: errors on hardware that nobody has measured, in logarithms, against those measured. */
#define UNMEASURED_WIDENING 1.5
/* Guessed: the errors where credits bind. The one published run of that kind had unknown lanes.
 * The simulator returns credits as early as a switch could, so the range leans low. */
static const gp_factors CREDIT_ERRORS = {0.7, 1.1};
/* Guessed: fibres differ in their index, and a cable is a little longer than its route. */
static const gp_factors FLIGHT_ERRORS = {0.98, 1.05};

static gp_unmeasured find_unmeasured(const gp_range_table *table, const gp_catalogue *catalogue,
                                     const gp_prediction *prediction, int *end)
{
    enum { FASTEST_MEASURED_GBE = 400, NEWEST_MEASURED_PCIE = 5, MOST_MEASURED_NODES = 16 };
    const gp_system *system = &prediction->system;
    size_t runs = 0;
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++)
        runs += table->runs[category][system->link.speed];
    if (runs == 0 ||
        (system->link.speed == GP_ETHERNET && system->link.width > FASTEST_MEASURED_GBE))
        return GP_UNMEASURED_LINK;
    for (*end = 0; *end < GP_ENDS; ++*end)
        if (system->nodes[*end].pcie.trained.generation > NEWEST_MEASURED_PCIE)
            return GP_UNMEASURED_PCIE;
    if (system->work.nodes > MOST_MEASURED_NODES)
        return GP_UNMEASURED_NODES;
    if (system->work.pattern == GP_COLLECTIVE && system->collective.algorithm == GP_SHARP)
        return GP_UNMEASURED_SHARP;
    if (prediction->cause.limit == GP_LIMIT_FAT_TREE)
        return GP_UNMEASURED_TREE;
    if (prediction->bottleneck == GP_BY_LOSS)
        return GP_UNMEASURED_LOSS;
    if (gp_cable_matters(prediction))
        return GP_UNMEASURED_CABLE;
    if (gp_settings_given(&system->settings, GP_SET_LINK_RATE))
        return GP_UNMEASURED_RATE;
    for (*end = 0; *end < GP_ENDS; ++*end) {
        const gp_node_spec *node = &system->nodes[*end];
        if (node->buffer.is_staged && system->work.pattern != GP_COLLECTIVE)
            return GP_UNMEASURED_STAGING;
        if (prediction->bounds.used.adapters[*end] > 1 && system->work.pattern != GP_COLLECTIVE)
            return GP_UNMEASURED_ADAPTERS;
        if (!node->buffer.gpus && node->buffer.placement == GP_SYS)
            return GP_UNMEASURED_SOCKET;
        const char *name = gp_settings_name(&system->settings, gp_setting_at(GP_SET_HCA, *end));
        const gp_part *part = NULL;
        if (gp_catalogue_find(catalogue, GP_PART_HCA, name, &part, NULL) == GP_OK && part->is_users)
            return GP_UNMEASURED_ADAPTER;
    }
    return GP_ALL_MEASURED;
}

static void count_published(const gp_range_table *table, const gp_catalogue *catalogue,
                            gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_accuracy_class category = gp_accuracy_class_of(system, system->work.benchmark->metric);
    gp_evidence *evidence = &prediction->evidence;
    evidence->unmeasured = find_unmeasured(table, catalogue, prediction, &evidence->unmeasured_end);
    evidence->published_runs = evidence->unmeasured ? 0 : table->runs[category][system->link.speed];
    evidence->class_runs = table->held_out[category].runs;
    evidence->is_extrapolated =
        evidence->profile ? evidence->departure_count > 0 : evidence->published_runs == 0;
}

/* Each limit moves by the error of its own kind, and the least still binds. So a link with a core
 * close behind it has a longer way to fall than one with room to spare. */
static gp_factors rate_errors(const gp_range_table *table, const gp_prediction *prediction,
                              bool is_lone_message)
{
    const gp_bounds *bounds = &prediction->bounds;
    const gp_limit tightest = is_lone_message ? gp_narrowest_limit(bounds) : bounds->tightest;
    gp_factors least = {INFINITY, INFINITY};
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++) {
        if ((is_lone_message && !gp_limit_slows_bytes(limit)) ||
            (limit == GP_LIMIT_LOSS && limit != tightest))
            continue;
        const gp_error_kind kind = gp_limit_error_kind(&prediction->system, limit);
        const bool is_guess = limit == GP_LIMIT_CREDITS && gp_cable_matters(prediction);
        const gp_factors own = is_guess ? CREDIT_ERRORS : table->errors[kind];
        const double room = bounds->limit_bps[limit] / bounds->limit_bps[tightest];
        least = (gp_factors){fmin(least.low, room * own.low), fmin(least.high, room * own.high)};
    }
    return least;
}

static gp_factors inverse(gp_factors factors)
{
    return (gp_factors){1 / factors.high, 1 / factors.low};
}

static double flight_s(const gp_system *system)
{
    double seconds = 0;
    for (size_t hop = 0; hop < system->hop_count; hop++)
        seconds += system->hops[hop].delay_s;
    return seconds;
}

/* A message's time is its flight, its bytes' time and the rest, each with an error of its own. */
static gp_factors time_errors(const gp_range_table *table, const gp_prediction *prediction)
{
    const gp_workload *work = &prediction->system.work;
    const gp_bounds *bounds = &prediction->bounds;
    const double whole_s = prediction->estimate[GP_LATENCY].value;
    const double messages = work->benchmark->reports_round_trip ? 2 : 1;
    const double flights = gp_opcode_fetches(work->verb) ? 2 : messages;
    const double bytes_s =
        messages * 8.0 * work->size_bytes / bounds->limit_bps[gp_narrowest_limit(bounds)];
    const double flying = fmin(flights * flight_s(&prediction->system) / whole_s, 1);
    const double sending = fmin(bytes_s / whole_s, 1 - flying), rest = 1 - flying - sending;
    const gp_factors bytes = inverse(rate_errors(table, prediction, true));
    const gp_factors fixed =
        table->errors[work->pattern == GP_TCP_STREAM ? GP_ERROR_IPOIB : GP_ERROR_LATENCY];
    return (gp_factors){flying * FLIGHT_ERRORS.low + sending * bytes.low + rest * fixed.low,
                        flying * FLIGHT_ERRORS.high + sending * bytes.high + rest * fixed.high};
}

/* The published errors hold the node's and the network's. Only the credits' are not among them. */
static gp_factors collective_errors(const gp_range_table *table, const gp_prediction *prediction)
{
    const gp_factors own =
        table->errors[gp_error_kind_of(&prediction->system, &prediction->bounds, GP_GOODPUT)];
    return prediction->bottleneck == GP_BY_CREDITS ? gp_factors_combine(own, CREDIT_ERRORS) : own;
}

static gp_factors catalogue_factors(const gp_range_table *table, const gp_prediction *prediction,
                                    const gp_sensitivity *sensitivity, gp_metric metric,
                                    double widening)
{
    const bool is_timed = gp_metric_is_timed(&prediction->system.work, metric);
    const gp_factors errors = prediction->system.work.pattern == GP_COLLECTIVE
                                  ? collective_errors(table, prediction)
                              : is_timed ? time_errors(table, prediction)
                                         : rate_errors(table, prediction, false);
    const gp_factors widened = {pow(errors.low, widening), pow(errors.high, widening)};
    const gp_factors both =
        gp_factors_combine(widened, is_timed ? sensitivity->time : sensitivity->rate);
    return is_timed != (metric == GP_LATENCY) ? inverse(both) : both;
}

static void keep_within_physics(gp_prediction *prediction, double ceiling_bps)
{
    const double message_bits = gp_counted_bits(&prediction->system.work);
    gp_estimate *estimates = prediction->estimate;
    estimates[GP_GOODPUT].high = fmin(estimates[GP_GOODPUT].high, ceiling_bps);
    estimates[GP_MESSAGE_RATE].high =
        fmin(estimates[GP_MESSAGE_RATE].high, ceiling_bps / message_bits);
    const bool is_lone = gp_metric_is_timed(&prediction->system.work, GP_LATENCY);
    const double least_s = is_lone || prediction->system.work.pattern == GP_COLLECTIVE
                               ? flight_s(&prediction->system) + message_bits / ceiling_bps
                               : 2 * message_bits / ceiling_bps; /* an iteration is two messages */
    estimates[GP_LATENCY].low = fmax(estimates[GP_LATENCY].low, least_s);
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        estimates[metric].low = fmin(estimates[metric].low, estimates[metric].value);
        estimates[metric].high = fmax(estimates[metric].high, estimates[metric].value);
    }
}

/* Within what a profile measured, its own errors replace the catalogue's. It may be NULL. */
static void assess(const gp_range_table *table, const gp_profile_range *profile,
                   const gp_parameter_sources *sources, const gp_settings *given,
                   gp_prediction *prediction)
{
    count_published(table, sources->catalogue, prediction);
    const gp_unmeasured unmeasured = prediction->evidence.unmeasured;
    const gp_sensitivity sensitivity = gp_sensitivity_of(sources, given, prediction);
    const double widening = unmeasured == GP_UNMEASURED_LINK || unmeasured == GP_UNMEASURED_PCIE ||
                                    unmeasured == GP_UNMEASURED_NODES
                                ? UNMEASURED_WIDENING
                                : 1;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        const double spread = profile ? exp(GP_SIGMAS_90 * profile->sigma[metric]) : 1;
        gp_factors factors = {1 / spread, spread};
        if (!profile || prediction->evidence.is_extrapolated || !profile->is_measured[metric])
            factors = gp_factors_combine(
                factors, catalogue_factors(table, prediction, &sensitivity, metric, widening));
        gp_estimate *estimate = &prediction->estimate[metric];
        estimate->low = estimate->value * factors.low;
        estimate->high = estimate->value * factors.high;
    }
    keep_within_physics(prediction, sensitivity.ceiling_bps);
}

void gp_range_assess_from(const gp_range_table *table, const gp_parameter_sources *sources,
                          const gp_settings *given, gp_prediction *prediction)
{
    prediction->evidence.profile = NULL;
    assess(table, NULL, sources, given, prediction);
}

gp_status gp_range_assess(const gp_parameter_sources *sources, const gp_settings *given,
                          gp_prediction *prediction, gp_error *error)
{
    gp_range_table table;
    gp_profile_range profile;
    GP_TRY(gp_range_table_load(&table, error));
    if (sources->profile)
        GP_TRY(gp_profile_range_of(sources, given, prediction, &profile, error));
    assess(&table, sources->profile ? &profile : NULL, sources, given, prediction);
    return GP_OK;
}
