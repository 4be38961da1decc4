/* What a finished profile says about itself: what was measured, and how well it is matched. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "calibrate/fit/site/site.h"
#include "sim/run/simulate.h"

#define SIGMAS_FOR_90_PERCENT 1.645

/* A few rows can be matched exactly, so the usual scatter counts as this many more. Guessed. */
static const double USUAL_SCATTER[GP_METRICS] = {0.015, 0.06, 0.03};
#define USUAL_SCATTER_ROWS 2.0

static void hold(gp_profile_span *span, gp_setting setting, double value)
{
    const bool is_first = !gp_settings_has(&span->least, setting);
    if (is_first || value < span->least.number[setting])
        gp_settings_put(&span->least, setting, value, GP_FROM_PROFILE);
    if (is_first || value > span->most.number[setting])
        gp_settings_put(&span->most, setting, value, GP_FROM_PROFILE);
}

static void widen_span(gp_profile_span *span, const gp_system *system)
{
    static const gp_setting SPANNED[] = {
        GP_SET_TRANSPORT,         GP_SET_MTU,           GP_SET_QPS,    GP_SET_POST_LIST,
        GP_SET_OUTSTANDING_READS, GP_SET_BIDIRECTIONAL, GP_SET_IP_MTU, GP_SET_CABLE,
        GP_SET_SWITCHES,          GP_SET_VLS,
    };
    const ptrdiff_t benchmark = system->work.benchmark - gp_benchmarks;
    const double bytes = system->work.size_bytes;
    if (span->least_bytes[benchmark] == 0 || bytes < span->least_bytes[benchmark])
        span->least_bytes[benchmark] = bytes;
    span->most_bytes[benchmark] = fmax(span->most_bytes[benchmark], bytes);
    const gp_settings *used = &system->settings;
    for (size_t i = 0; i < GP_COUNT(SPANNED); i++)
        if (gp_settings_has(used, SPANNED[i]))
            hold(span, SPANNED[i], used->number[SPANNED[i]]);
    static const gp_setting OF_COLLECTIVES[] = {GP_SET_NODES, GP_SET_GPUS, GP_SET_OVERSUBSCRIPTION,
                                                GP_SET_SHARP};
    for (size_t i = 0; i < GP_COUNT(OF_COLLECTIVES) && system->work.pattern == GP_COLLECTIVE; i++)
        if (gp_settings_has(used, OF_COLLECTIVES[i]))
            hold(span, OF_COLLECTIVES[i], used->number[OF_COLLECTIVES[i]]);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        const gp_setting near = gp_setting_at(setting, GP_NEAR);
        if (gp_profile_spans_node(near) && gp_settings_has(used, setting))
            hold(span, near, used->number[setting]);
        if (gp_is_loss_rate(setting))
            hold(span, setting, used->number[setting]);
    }
    if (gp_cable_loses(&system->loss) && system->framing.transport == GP_RC) {
        hold(span, GP_SET_RECOVERY, used->number[GP_SET_RECOVERY]);
        hold(span, GP_SET_ACK_TIMEOUT, used->number[GP_SET_ACK_TIMEOUT]);
    }
    const int source_end = gp_system_source_end(system);
    span->has_path[gp_buffer_place_of(&system->nodes[source_end].buffer)]
                  [gp_buffer_place_of(&system->nodes[1 - source_end].buffer)] = true;
}

/* Without the only row on the longest cable, a fit has to extrapolate to it. Such a prediction gets
 * a wider range anyway, and its error says nothing of those within the span. */
static bool is_alone_on_longest_cable(const gp_site *site, const gp_calibration_row *row)
{
    size_t as_long = 0;
    for (size_t i = 0; i < site->row_count; i++)
        as_long += site->rows[i].cable_m >= row->cable_m;
    return row->cable_m > GP_LONG_CABLE_M && as_long == 1;
}

/* Ranges claim 90%, so this is the normal spread that would hold nine rows in ten. */
static double scatter_of(const gp_site *site, gp_metric kind)
{
    double errors[GP_MAX_CALIBRATION_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < site->row_count; i++) {
        const gp_calibration_row *row = &site->rows[i];
        const bool is_tested = row->held_out > 0 && !is_alone_on_longest_cable(site, row);
        if (row->scatter_kind == kind)
            errors[count++] =
                fabs(log((is_tested ? row->held_out : row->after) / row->measurement->value));
    }
    if (!count)
        return 0;
    gsl_sort(errors, 1, count);
    const double rows = (double)count;
    const double seen =
        gsl_stats_quantile_from_sorted_data(errors, 1, count, 0.9) / SIGMAS_FOR_90_PERCENT;
    return sqrt((rows * seen * seen + USUAL_SCATTER_ROWS * pow(USUAL_SCATTER[kind], 2)) /
                (rows + USUAL_SCATTER_ROWS));
}

/* Whether credits limit a run that has measured well below all the other limits. */
static bool lacks_credits(const gp_system *system, const gp_measurement *measured)
{
    gp_bounds bounds = gp_bounds_of(system);
    if (bounds.tightest != GP_LIMIT_CREDITS || measured->metric != GP_GOODPUT)
        return bounds.tightest == GP_LIMIT_CREDITS;
    bounds.limit_bps[GP_LIMIT_CREDITS] = INFINITY;
    const double others_bps = gsl_stats_min(bounds.limit_bps, 1, GP_LIMITS);
    return measured->value < (1 - GP_PLATEAU_TOLERANCE) * others_bps;
}

gp_status gp_site_assess(const gp_site *site, gp_calibration *calibration, gp_error *error)
{
    gp_profile *profile = &calibration->profile;
    double longest_m[GP_MAX_CALIBRATION_ROWS];
    calibration->lacks_credits = false;
    for (size_t i = 0; i < site->row_count; i++) {
        gp_calibration_row *row = &site->rows[i];
        gp_system system;
        GP_TRY(gp_site_system(site, i, profile, &system, NULL, error));
        if (row->after == 0) /* a sampled fit has just simulated it */
            GP_TRY(gp_site_simulate(site, i, &system, &row->after, error));
        widen_span(&profile->span, &system);
        longest_m[i] = row->cable_m = system.hops[system.longest_hop].length_m;
        calibration->lacks_credits |= lacks_credits(&system, row->measurement);
        if (system.protocol == GP_INFINIBAND && longest_m[i] > GP_LONG_CABLE_M)
            calibration->assumed_vls = gp_settings_given(&system.settings, GP_SET_VLS)
                                           ? 0
                                           : system.settings.number[GP_SET_VLS];
    }
    gsl_sort(longest_m, 1, site->row_count);
    calibration->long_cables = 0;
    for (size_t i = 0; i < site->row_count; i++)
        calibration->long_cables +=
            longest_m[i] > GP_LONG_CABLE_M && (i == 0 || longest_m[i] != longest_m[i - 1]);
    profile->row_count = site->row_count;
    return GP_OK;
}

void gp_site_record_errors(const gp_site *site, gp_calibration *calibration)
{
    gp_profile *profile = &calibration->profile;
    const gp_regime_errors all = gp_calibration_errors(calibration, GP_REGIMES);
    profile->error_before = all.before.median;
    profile->error_after = all.after.median;
    profile->error_cross_validated = all.held_out.median;
    for (gp_metric kind = 0; kind < GP_METRICS; kind++)
        profile->scatter[kind] = scatter_of(site, kind);
}
