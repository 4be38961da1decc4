#include "sim/study/uncertainty/profile_range.h"

#include <math.h>

#include "model/settings/refinements.h"
#include "sim/study/uncertainty/range_table.h"

enum { MINIMISING_PASSES = 20 };

#define RACK_CABLE_M 10.0 /* cables up to this long are as good as alike */

static void depart(gp_evidence *found, gp_departure departure)
{
    if (found->departure_count < GP_NAMED_DEPARTURES)
        found->departures[found->departure_count] = departure;
    found->departure_count++;
}

static void check_parts(const gp_profile *profile, const gp_settings *used, gp_evidence *found)
{
    static const gp_setting PARTS[] = {GP_SET_HCA,  GP_SET_LINK,   GP_SET_PCIE,
                                       GP_SET_HOST, GP_SET_SERVER, GP_SET_GPU};
    for (size_t i = 0; i < GP_COUNT(PARTS); i++) {
        for (int end = GP_NEAR; end < GP_ENDS; end++) {
            const gp_setting asked = gp_setting_at(PARTS[i], end);
            const gp_setting known = gp_settings_has(&profile->parts, asked) ? asked : PARTS[i];
            if (!gp_settings_has(&profile->parts, known) || !gp_settings_has(used, asked) ||
                gp_settings_same(used, asked, &profile->parts, known))
                continue;
            depart(found, (gp_departure){GP_OTHER_PART, asked, .measured = known});
            break;
        }
    }
}

static void check_within(gp_setting setting, double value, double least, double most,
                         gp_evidence *found)
{
    if (value < least || value > most)
        depart(found, (gp_departure){GP_OUTSIDE_SPAN, setting, .least = least, .most = most});
}

/* One span serves both ends. Where a profile has none, its runs had the default. */
static void check_node_span(const gp_profile_span *span, const gp_settings *used,
                            gp_setting setting, gp_evidence *found)
{
    gp_settings usual = {0};
    gp_assume_default(&usual, setting);
    const bool has_span = gp_settings_has(&span->least, setting);
    const size_t before = found->departure_count;
    for (int end = GP_NEAR; end < GP_ENDS && found->departure_count == before; end++)
        if (gp_settings_has(used, gp_setting_at(setting, end)))
            check_within(gp_setting_at(setting, end), gp_value_at(used, setting, end),
                         (has_span ? &span->least : &usual)->number[setting],
                         (has_span ? &span->most : &usual)->number[setting], found);
}

/* Returns whether the run loads the inside of the nodes in a way that was not measured. */
static bool check_nodes(const gp_profile_span *span, const gp_system *system, gp_evidence *found)
{
    const size_t before = found->departure_count;
    const int source_end = gp_system_source_end(system);
    const gp_buffer_place source = gp_buffer_place_of(&system->nodes[source_end].buffer);
    const gp_buffer_place sink = gp_buffer_place_of(&system->nodes[1 - source_end].buffer);
    if (!span->has_path[source][sink])
        depart(found, (gp_departure){GP_OTHER_PATH, .source = source, .sink = sink});
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        if (gp_profile_spans_node(setting))
            check_node_span(span, &system->settings, setting, found);
    const double both_ways = system->settings.number[GP_SET_BIDIRECTIONAL];
    return found->departure_count > before ||
           both_ways < span->least.number[GP_SET_BIDIRECTIONAL] ||
           both_ways > span->most.number[GP_SET_BIDIRECTIONAL];
}

static void check_span(const gp_profile_span *span, const gp_system *system, gp_evidence *found)
{
    const gp_settings *used = &system->settings;
    const ptrdiff_t benchmark = system->work.benchmark - gp_benchmarks;
    if (span->most_bytes[benchmark] == 0)
        depart(found, (gp_departure){.kind = GP_OTHER_BENCHMARK});
    else
        check_within(GP_SET_SIZE, system->work.size_bytes, span->least_bytes[benchmark],
                     span->most_bytes[benchmark], found);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        const double value = used->number[setting], most = span->most.number[setting];
        const bool is_in_rack = setting == GP_SET_CABLE && fmax(value, most) <= RACK_CABLE_M;
        if (gp_is_loss_rate(setting) ||
            (gp_settings_has(&span->least, setting) && gp_settings_has(used, setting) &&
             !is_in_rack && !gp_profile_spans_node(setting)))
            check_within(setting, value, span->least.number[setting], most, found);
    }
}

/* A fitted value that the user has overruled, or that went with a part that was replaced. */
static void check_parameters(const gp_profile *profile, const gp_settings *used, gp_evidence *found)
{
    for (size_t i = 0; i < profile->parameter_count && !found->departure_count; i++) {
        const gp_profile_parameter *parameter = &profile->parameters[i];
        if (gp_profile_applies(parameter) && gp_settings_has(used, parameter->setting) &&
            used->number[parameter->setting] != parameter->value)
            depart(found, (gp_departure){.kind = GP_FITTED_UNUSED, .setting = parameter->setting});
    }
}

typedef struct probe {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    const gp_prediction *prediction;
    gp_run_length run_length;
    gp_outcome outcome;
    bool is_new_path;
} probe;

/* The change in a metric's log for one standard error of a parameter, taken downwards and upwards.
 * They differ where a step or another limit is near, which a derivative would miss. */
typedef struct effect {
    double down, up;
} effect;

/* The slope of each metric's log, from the parameter's value to another; 0 if that is impossible.
 */
static void take_secant(const probe *at, gp_setting setting, double value,
                        double slopes[GP_METRICS])
{
    const gp_settings *now = &at->prediction->system.settings;
    const double distance = value - now->number[setting];
    gp_settings moved = *at->given;
    gp_profile_apply(at->sources->profile, &moved);
    for (int end = gp_setting_end(setting); end < GP_ENDS; end++) {
        gp_settings_put(&moved, gp_setting_at(setting, end), value, GP_FROM_PROFILE);
        gp_scale_refinements(now, gp_setting_at(setting, end), value / now->number[setting],
                             GP_FROM_PROFILE, &moved);
    }
    const gp_parameter_sources applied = {at->sources->catalogue, NULL, at->sources->progress};
    gp_system system;
    gp_run_length run_length = at->run_length;
    gp_outcome outcome;
    if (distance == 0 || gp_system_resolve(&applied, &moved, &system, NULL, NULL) != GP_OK ||
        gp_simulate(&system, &run_length, &outcome, NULL) != GP_OK)
        return;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        slopes[metric] = log(outcome.value[metric] / at->outcome.value[metric]) / distance;
}

static double allowed_value(const gp_setting_row *row, double value)
{
    if (row->kind == GP_KIND_POWER_OF_TWO)
        value = exp2(round(log2(value)));
    else if (row->dimension == GP_WHOLE || row->dimension == GP_BYTES)
        value = round(value);
    return fmin(fmax(value, row->minimum), row->maximum);
}

static bool is_in_use(const gp_workload *work, gp_setting setting)
{
    /* The nodes' delays are lost among NCCL's own, and each would cost two runs of the network. */
    const gp_setting_group group = gp_setting_describe(setting)->group;
    if (work->pattern == GP_COLLECTIVE)
        return group == GP_OF_GPU || group == GP_OF_PATH;
    switch (gp_setting_at(setting, GP_NEAR)) {
    case GP_SET_MPI_COST:
    case GP_SET_COPY_RATE:
        return gp_pattern_is_mpi(work->pattern);
    case GP_SET_IP_PACKET_COST:
    case GP_SET_IP_COPY_RATE:
    case GP_SET_IP_WRITE_COST:
        return work->pattern == GP_TCP_STREAM;
    case GP_SET_HCA_ATOMIC_RATE:
        return work->verb == GP_ATOMIC;
    default:
        return true;
    }
}

/* A rate inside the node that the runs left open cannot spoil a path that they measured. On another
 * the catalogue's range allows for its own guess, but not for a value that the runs put there. */
static bool adds_doubt(const probe *at, const gp_profile_parameter *parameter)
{
    return parameter->is_determined || !gp_is_path_rate(parameter->setting) ||
           (parameter->is_bounded && at->is_new_path);
}

static void measure_effects(const probe *at, size_t index,
                            effect effects[GP_METRICS][GP_PROFILE_PARAMETERS])
{
    const gp_profile_parameter *parameter = &at->sources->profile->parameters[index];
    const gp_system *system = &at->prediction->system;
    const gp_setting setting = parameter->setting;
    if (parameter->error <= 0 || !gp_settings_has(&system->settings, setting) ||
        !is_in_use(&system->work, setting) || !adds_doubt(at, parameter) ||
        !gp_profile_holds(at->sources->profile, at->given, setting))
        return;
    const gp_setting_row *row = gp_setting_describe(setting);
    const double value = parameter->value, factor = 1 + parameter->error / value;
    const double own = system->settings.number[setting];
    double down[GP_METRICS] = {0}, up[GP_METRICS] = {0};
    /* An undetermined value may since have changed in the catalogue; its relative error stands. */
    take_secant(at, setting, allowed_value(row, value > 0 ? own / factor : own), down);
    take_secant(at, setting, allowed_value(row, value > 0 ? own * factor : own + parameter->error),
                up);
    const double error = value > 0 ? own * (factor - 1) : parameter->error;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        effects[metric][index] = (effect){down[metric] * error, up[metric] * error};
}

/* Away from the measurements, each effect is the mean of its two. Among them, the rows have ruled
 * out whichever would have spoilt the fit, so each takes the value between that adds least. */
static double variance_of(const gp_profile *profile, const effect *effects, bool is_extrapolated)
{
    const size_t count = profile->parameter_count;
    double taken[GP_PROFILE_PARAMETERS], variance = 0;
    for (size_t i = 0; i < count; i++)
        taken[i] = (effects[i].down + effects[i].up) / 2;
    for (size_t step = 0; !is_extrapolated && step < MINIMISING_PASSES * count; step++) {
        const size_t i = step % count;
        double best = 0;
        for (size_t other = 0; other < count; other++)
            best -= other == i ? 0 : profile->correlation[i][other] * taken[other];
        taken[i] = fmin(fmax(best, fmin(effects[i].down, effects[i].up)),
                        fmax(effects[i].down, effects[i].up));
    }
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            variance += taken[a] * profile->correlation[a][b] * taken[b];
    return fmax(variance, 0);
}

gp_metric gp_scatter_kind_of(const gp_workload *work, gp_metric metric)
{
    if (work->pattern != GP_COLLECTIVE)
        return gp_profile_scatter_kind(metric, work->size_bytes);
    return work->size_bytes >= GP_LARGE_COLLECTIVE_BYTES    ? GP_GOODPUT
           : work->size_bytes >= GP_MIDDLE_COLLECTIVE_BYTES ? GP_MESSAGE_RATE
                                                            : GP_LATENCY;
}

/* The scatter of collectives says nothing of other benchmarks, nor the reverse. */
static bool measured_like(const gp_profile *profile, const gp_workload *work)
{
    for (const gp_benchmark *each = gp_benchmarks; each->name; each++)
        if (profile->span.most_bytes[each - gp_benchmarks] > 0 &&
            (each->pattern == GP_COLLECTIVE) != (work->pattern == GP_COLLECTIVE))
            return false;
    return true;
}

gp_status gp_profile_range_of(const gp_parameter_sources *sources, const gp_settings *given,
                              gp_prediction *prediction, gp_profile_range *range, gp_error *error)
{
    const gp_profile *profile = sources->profile;
    const gp_system *system = &prediction->system;
    gp_evidence *found = &prediction->evidence;
    *found = (gp_evidence){.profile = profile};
    check_parts(profile, &system->settings, found);
    const bool is_new_path = check_nodes(&profile->span, system, found);
    check_span(&profile->span, system, found);
    check_parameters(profile, &system->settings, found);

    probe at = {
        .sources = sources, .given = given, .prediction = prediction, .is_new_path = is_new_path};
    GP_TRY(gp_simulate(system, &at.run_length, &at.outcome, error));
    effect effects[GP_METRICS][GP_PROFILE_PARAMETERS] = {0};
    for (size_t i = 0; i < profile->parameter_count; i++)
        measure_effects(&at, i, effects);
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        const double scatter = measured_like(profile, &system->work)
                                   ? profile->scatter[gp_scatter_kind_of(&system->work, metric)]
                                   : 0;
        range->is_measured[metric] = scatter > 0;
        const double variance =
            variance_of(profile, effects[metric], found->departure_count > 0 || scatter == 0);
        range->sigma[metric] = sqrt(variance + scatter * scatter);
    }
    return GP_OK;
}
