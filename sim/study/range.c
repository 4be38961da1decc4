#include "sim/study/range.h"

#include <math.h>

#include "sim/study/range_doubt.h"

/* No published run that counts states a cable that leaves its row of racks. */
#define LONG_CABLE_M 30.0
/* Guessed: errors on hardware that nobody has measured, in logarithms, against those measured. */
#define UNMEASURED_WIDENING 1.5

static size_t runs_on_any_link(const gp_range_table *table, gp_accuracy_class category)
{
    size_t runs = 0;
    for (gp_speed speed = 0; speed <= GP_ETHERNET; speed++)
        runs += table->runs[category][speed];
    return runs;
}

/* What no published run has, of any class; or empty. */
static gp_text unmeasured_hardware(const gp_range_table *table, const gp_system *system)
{
    enum { FASTEST_MEASURED_GBE = 400, NEWEST_MEASURED_PCIE = 5 };
    size_t runs = 0;
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++)
        runs += table->runs[category][system->link.speed];
    if (runs == 0 ||
        (system->link.speed == GP_ETHERNET && system->link.width > FASTEST_MEASURED_GBE))
        return gp_link_generation(system->link);
    for (int end = 0; end < GP_ENDS; end++) {
        const int generation = system->nodes[end].pcie.trained.generation;
        if (generation > NEWEST_MEASURED_PCIE)
            return gp_text_of("PCIe gen%d", generation);
    }
    return (gp_text){{0}};
}

static gp_text unmeasured_set_up(const gp_basis *basis, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    if (system->hops[system->longest_hop].length_m > LONG_CABLE_M)
        return gp_text_of("a long cable");
    if (prediction->bottleneck == GP_BY_CREDITS)
        return gp_text_of("a link that is short of credits");
    if (gp_settings_given(&system->settings, GP_SET_LINK_RATE))
        return gp_text_of("a link of this rate");
    for (int end = 0; end < GP_ENDS; end++) {
        const char *name = gp_settings_name(&system->settings, gp_setting_at(GP_SET_HCA, end));
        const gp_part *part = NULL;
        if (gp_catalogue_find(basis->catalogue, GP_PART_HCA, name, &part, NULL) == GP_OK &&
            part->is_users)
            return gp_text_of("the adapter %s", part->name);
    }
    return (gp_text){{0}};
}

static gp_evidence evidence_of(const gp_range_table *table, const gp_system *system,
                               const char *unmeasured)
{
    const gp_accuracy_class category =
        gp_accuracy_class_of(&system->work, system->work.benchmark->metric);
    const char *title = gp_accuracy_class_title(category);
    const gp_text family = gp_link_family_name(system->link.speed);
    const size_t runs = table->runs[category][system->link.speed];
    const size_t all_runs = runs_on_any_link(table, category);
    if (*unmeasured)
        return (gp_evidence){0, true,
                             gp_text_of("extrapolated: no published run has %s", unmeasured)};
    if (runs == 0)
        return (gp_evidence){0, true,
                             gp_text_of("extrapolated from %zu published runs of %s, none on %s",
                                        all_runs, title, family.text)};
    return (gp_evidence){runs, false,
                         gp_text_of("%zu published run%s of %s on %s, and %zu on other links", runs,
                                    runs == 1 ? "" : "s", title, family.text, all_runs - runs)};
}

/* Each limit moves by the error of its own kind, and the least still binds. So a link with a core
 * close behind it has a longer way to fall than one with room to spare. */
static gp_factors rate_errors(const gp_range_table *table, const gp_prediction *prediction)
{
    const gp_bounds *bounds = &prediction->bounds;
    gp_factors factors = {INFINITY, INFINITY};
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++) {
        const gp_factors own = table->errors[gp_limit_error_kind(&prediction->system.work, limit)];
        const double room = bounds->limit_bps[limit] / bounds->limit_bps[bounds->tightest];
        factors.low = fmin(factors.low, room * own.low);
        factors.high = fmin(factors.high, room * own.high);
    }
    return factors;
}

static gp_factors factors_of(const gp_range_table *table, const gp_prediction *prediction,
                             gp_metric metric, const gp_doubt *doubt, double widening)
{
    const gp_workload *work = &prediction->system.work;
    const bool is_timed = gp_metric_is_timed(work, metric);
    const gp_error_kind kind = gp_error_kind_of(work, metric, prediction->bounds.tightest);
    gp_factors errors = is_timed ? table->errors[kind] : rate_errors(table, prediction);
    errors = (gp_factors){pow(errors.low, widening), pow(errors.high, widening)};
    const gp_factors both = gp_factors_combine(errors, is_timed ? doubt->time : doubt->rate);
    return is_timed && metric != GP_LATENCY ? (gp_factors){1 / both.high, 1 / both.low} : both;
}

static double flight_s(const gp_system *system)
{
    double seconds = 0;
    for (size_t hop = 0; hop < system->hop_count; hop++)
        seconds += system->hops[hop].delay_s;
    return seconds;
}

static void keep_within_physics(gp_prediction *prediction, double ceiling_bps)
{
    const double message_bits = 8.0 * prediction->system.work.size_bytes;
    gp_estimate *estimates = prediction->estimate;
    estimates[GP_GOODPUT].high = fmin(estimates[GP_GOODPUT].high, ceiling_bps);
    estimates[GP_MESSAGE_RATE].high =
        fmin(estimates[GP_MESSAGE_RATE].high, ceiling_bps / message_bits);
    estimates[GP_LATENCY].low =
        fmax(estimates[GP_LATENCY].low, flight_s(&prediction->system) + message_bits / ceiling_bps);
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        estimates[metric].low = fmin(estimates[metric].low, estimates[metric].value);
        estimates[metric].high = fmax(estimates[metric].high, estimates[metric].value);
    }
}

void gp_range_assess_from(const gp_range_table *table, const gp_basis *basis,
                          const gp_settings *given, gp_prediction *prediction)
{
    const gp_text hardware = unmeasured_hardware(table, &prediction->system);
    const gp_text unmeasured = *hardware.text ? hardware : unmeasured_set_up(basis, prediction);
    prediction->evidence = evidence_of(table, &prediction->system, unmeasured.text);

    const gp_doubt doubt = gp_doubt_of(basis, given, prediction);
    const double widening = *hardware.text ? UNMEASURED_WIDENING : 1;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        const gp_factors factors = factors_of(table, prediction, metric, &doubt, widening);
        gp_estimate *estimate = &prediction->estimate[metric];
        estimate->low = estimate->value * factors.low;
        estimate->high = estimate->value * factors.high;
    }
    keep_within_physics(prediction, doubt.ceiling_bps);
}

gp_status gp_range_assess(const gp_basis *basis, const gp_settings *given,
                          gp_prediction *prediction, gp_error *error)
{
    gp_range_table table;
    GP_TRY(gp_range_table_load(&table, error));
    gp_range_assess_from(&table, basis, given, prediction);
    return GP_OK;
}
