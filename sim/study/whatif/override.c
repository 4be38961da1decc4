#include "sim/study/whatif/override.h"

#include <math.h>

const gp_setting GP_PARTS[] = {GP_SET_LINK, GP_SET_HCA, GP_SET_PCIE, GP_SET_HOST, GP_SET_SWITCH};

gp_settings gp_changed(const gp_settings *given, const gp_settings *changes)
{
    gp_settings changed = *given;
    gp_settings_merge(&changed, changes);
    return changed;
}

gp_settings gp_change_of(gp_setting setting, double number)
{
    gp_settings change = {0};
    gp_settings_put(&change, setting, number, GP_FROM_FLAG);
    return change;
}

gp_settings gp_pinned(const gp_settings *given, const gp_system *system)
{
    gp_settings pinned = *given;
    for (size_t i = 0; i < GP_COUNT(GP_PARTS); i++) {
        for (int end = 0; end < GP_ENDS; end++) {
            const gp_setting part = gp_setting_at(GP_PARTS[i], end);
            if (!gp_settings_given(&system->settings, part) &&
                gp_settings_is_listed(&system->settings, part))
                gp_settings_copy(&pinned, part, &system->settings, part);
        }
    }
    return pinned;
}

bool gp_resolve_bounds(const gp_parameter_sources *sources, const gp_settings *given,
                       gp_prediction *bound)
{
    *bound = (gp_prediction){0};
    if (gp_system_resolve(sources, given, &bound->system, NULL, NULL) != GP_OK)
        return false;
    bound->bounds = gp_bounds_of(&bound->system);
    return true;
}

gp_spread gp_spread_over(const gp_system *system, uint32_t adapters, uint32_t qps)
{
    const gp_workload *work = &system->work;
    const bool has_processes =
        gp_settings_given(&system->settings, GP_SET_PROCESSES) && work->processes >= adapters;
    const bool is_split = gp_pattern_is_mpi(work->pattern) &&
                          work->size_bytes > work->eager_limit_bytes &&
                          work->size_bytes > (qps - 1) * GP_LEAST_PIECE_BYTES;
    if (gp_data_qps(work) >= qps || is_split || gp_pattern_measures_latency(work->pattern))
        return (gp_spread){0};
    if (work->pattern == GP_STREAM && (adapters == 1 || has_processes))
        return (gp_spread){GP_SET_QPS, (uint32_t)ceil((double)qps / work->processes)};
    return (gp_spread){GP_SET_PROCESSES, (uint32_t)ceil((double)qps / work->qps / work->rails)};
}

gp_spread gp_spread_of(const gp_system *system)
{
    return gp_spread_over(system, system->nodes[GP_NEAR].server.adapters,
                          gp_qps_for_all_parts(system));
}

gp_settings gp_with_spread(const gp_settings *settings, gp_spread spread)
{
    gp_settings changed = *settings;
    if (spread.count)
        gp_settings_put(&changed, spread.setting, spread.count, GP_FROM_FLAG);
    return changed;
}

bool gp_alike(const gp_settings *a, const gp_settings *b, const gp_setting *excepted, size_t count)
{
    gp_settings levelled = *b;
    for (size_t i = 0; i < count; i++)
        gp_settings_copy(&levelled, excepted[i], a, excepted[i]);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (!gp_settings_same(a, setting, &levelled, setting))
            return false;
    return true;
}

double gp_speed_ratio(gp_metric metric, double value, double other)
{
    return metric == GP_LATENCY ? other / value : value / other;
}

double gp_slow_end(gp_metric metric, gp_estimate estimate)
{
    return metric == GP_LATENCY ? estimate.high : estimate.low;
}

double gp_fast_end(gp_metric metric, gp_estimate estimate)
{
    return metric == GP_LATENCY ? estimate.low : estimate.high;
}

double gp_least_limit_bps(const gp_bounds *bounds)
{
    return bounds->limit_bps[bounds->tightest];
}
