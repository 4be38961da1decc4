#include "sim/study/profile_range.h"

#include <math.h>

#include "model/profile.h"

enum { MOST_DEPARTURES_NAMED = 3 };

/* The ways in which a prediction leaves what was measured. */
typedef struct departures {
    size_t count;
    gp_text text;
} departures;

static void depart(departures *found, gp_text how)
{
    if (found->count++ < MOST_DEPARTURES_NAMED)
        found->text =
            gp_text_of("%s%s%s", found->text.text, found->count > 1 ? "; " : "", how.text);
}

static void check_parts(const gp_profile *profile, const gp_settings *used, departures *found)
{
    static const gp_setting PARTS[] = {GP_SET_HCA, GP_SET_LINK, GP_SET_PCIE, GP_SET_HOST};
    for (size_t i = 0; i < GP_COUNT(PARTS); i++) {
        for (int end = GP_NEAR; end < GP_ENDS; end++) {
            const gp_setting asked = gp_setting_at(PARTS[i], end);
            const gp_setting known = gp_settings_has(&profile->parts, asked) ? asked : PARTS[i];
            if (!gp_settings_has(&profile->parts, known) ||
                gp_settings_same(used, asked, &profile->parts, known))
                continue;
            depart(found, gp_text_of("%s %s, measured with %s", gp_setting_name(asked).text,
                                     gp_settings_text(used, asked).text,
                                     gp_settings_text(&profile->parts, known).text));
            break;
        }
    }
}

static void check_span(const gp_profile_span *span, const gp_system *system, departures *found)
{
    const gp_settings *used = &system->settings;
    if (span->benchmarks && !(span->benchmarks >> (system->work.benchmark - gp_benchmarks) & 1))
        depart(found, gp_text_of("%s was not measured", system->work.benchmark->name));
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        if (!gp_settings_has(&span->least, setting) || !gp_settings_has(used, setting))
            continue;
        const double value = used->number[setting];
        const bool is_below = value < span->least.number[setting];
        if (!is_below && value <= span->most.number[setting])
            continue;
        const bool is_single = gp_settings_same(&span->least, setting, &span->most, setting);
        depart(found,
               gp_text_of("%s %s, measured %s %s", gp_setting_name(setting).text,
                          gp_settings_text(used, setting).text,
                          is_single  ? "only with"
                          : is_below ? "down to"
                                     : "up to",
                          gp_settings_text(is_below ? &span->least : &span->most, setting).text));
    }
}

typedef struct probe {
    const gp_basis *basis;
    const gp_settings *given;
    const gp_prediction *prediction;
    gp_effort effort;
} probe;

/* The log of each metric with one parameter moved, or false if that system is impossible. */
static bool simulate_moved(const probe *at, gp_setting setting, double value,
                           double logs[GP_METRICS])
{
    gp_settings moved = *at->given;
    gp_profile_apply(at->basis->profile, &moved);
    for (int end = setting >= GP_SET_PEER ? GP_PEER : GP_NEAR; end < GP_ENDS; end++)
        gp_settings_put(&moved, gp_setting_at(setting, end), value, GP_FROM_PROFILE);
    const gp_basis applied = {at->basis->catalogue, NULL};
    gp_system system;
    gp_effort effort = at->effort;
    gp_outcome outcome;
    if (gp_system_resolve(&applied, &moved, &system, NULL, NULL) != GP_OK ||
        gp_simulate(&system, &effort, &outcome, NULL) != GP_OK)
        return false;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        logs[metric] = log(outcome.value[metric]);
    return true;
}

static double allowed_value(const gp_setting_row *row, double value)
{
    if (row->kind == GP_KIND_POWER_OF_TWO)
        value = exp2(round(log2(value)));
    else if (row->dimension == GP_WHOLE || row->dimension == GP_BYTES)
        value = round(value);
    return fmin(fmax(value, row->minimum), row->maximum);
}

/* The change in each metric's log for one standard error. A secant over that whole distance also
 * sees a step or another limit nearby, which a derivative would miss. */
static void measure_effect(const probe *at, const gp_profile_parameter *parameter,
                           double effect[GP_METRICS])
{
    const gp_settings *used = &at->prediction->system.settings;
    if (parameter->error <= 0 || !gp_settings_has(used, parameter->setting) ||
        !gp_profile_holds(at->basis->profile, at->given, parameter->setting))
        return;
    const gp_setting_row *row = gp_setting_describe(parameter->setting);
    const double value = used->number[parameter->setting];
    const double high = allowed_value(row, value + parameter->error);
    const double low = allowed_value(row, value * value / (value + parameter->error));
    double above[GP_METRICS], below[GP_METRICS];
    if (high == low || !simulate_moved(at, parameter->setting, high, above) ||
        !simulate_moved(at, parameter->setting, low, below))
        return;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        effect[metric] = (above[metric] - below[metric]) * parameter->error / (high - low);
}

static gp_status carry_errors(probe *at, double variance[GP_METRICS], gp_error *error)
{
    const gp_profile *profile = at->basis->profile;
    gp_outcome outcome;
    GP_TRY(gp_simulate(&at->prediction->system, &at->effort, &outcome, error));
    double effects[GP_PROFILE_PARAMETERS][GP_METRICS] = {{0}};
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < profile->parameter_count; i++)
        measure_effect(at, &profile->parameters[i], effects[i]);
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        for (size_t a = 0; a < profile->parameter_count; a++)
            for (size_t b = 0; b < profile->parameter_count; b++)
                variance[metric] +=
                    effects[a][metric] * profile->correlation[a][b] * effects[b][metric];
    return GP_OK;
}

gp_status gp_profile_range_of(const gp_basis *basis, const gp_settings *given,
                              const gp_prediction *prediction, gp_profile_range *range,
                              gp_error *error)
{
    const gp_profile *profile = basis->profile;
    probe at = {.basis = basis, .given = given, .prediction = prediction};
    double variance[GP_METRICS] = {0};
    GP_TRY(carry_errors(&at, variance, error));
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        const double scatter =
            profile->scatter[gp_profile_scatter_kind(metric, prediction->system.work.size_bytes)];
        range->is_measured[metric] = scatter > 0;
        range->sigma[metric] = sqrt(fmax(variance[metric], 0) + scatter * scatter);
    }

    departures found = {0};
    check_parts(profile, &prediction->system.settings, &found);
    check_span(&profile->span, &prediction->system, &found);
    range->is_extrapolated = found.count > 0;
    range->summary = gp_text_of(
        "%s a profile of %zu measurement%s%s%s%s", found.count ? "Extrapolated from" : "Within",
        profile->row_count, profile->row_count == 1 ? "" : "s", found.count ? ": " : "",
        found.text.text, found.count > MOST_DEPARTURES_NAMED ? "; and more" : "");
    return GP_OK;
}
