#include "sim/study/diagnose/run_verdict.h"

#include <math.h>

#include "sim/study/whatif/override.h"

bool gp_is_shown_fault(const gp_run_verdict *run, const gp_shown_cause *cause)
{
    return (cause->by == GP_SHOWN_ACS && run->given.origin[GP_SET_ACS] == GP_FROM_INVENTORY) ||
           (cause->by == GP_SHOWN_STAGING && *gp_run_label(run->source, "nccl-net"));
}

bool gp_is_comparable(const gp_run_verdict *a, const gp_run_verdict *b)
{
    const gp_workload *first = &a->prediction.system.work, *second = &b->prediction.system.work;
    return a->metric == b->metric && first->benchmark == second->benchmark &&
           first->size_bytes == second->size_bytes && first->bidirectional == second->bidirectional;
}

bool gp_is_clearly_slower(const gp_run_verdict *run, const gp_run_verdict *other)
{
    return gp_is_comparable(run, other) &&
           gp_speed_ratio(run->metric, run->measured, other->measured) < 1 - GP_NOTABLE_GAP;
}

bool gp_is_twin(const gp_run_verdict *a, const gp_run_verdict *b)
{
    const gp_settings *first = &a->prediction.system.settings,
                      *second = &b->prediction.system.settings;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (setting != GP_SET_ITERATIONS && !gp_settings_same(first, setting, second, setting) &&
            !gp_settings_same(&a->given, setting, &b->given, setting))
            return false;
    return true;
}

void gp_narrow_range(gp_metric metric, double limit, gp_estimate *estimate)
{
    if (metric == GP_LATENCY)
        estimate->high = fmax(fmin(estimate->high, limit), estimate->value);
    else
        estimate->low = fmin(fmax(estimate->low, limit), estimate->value);
}

bool gp_falls_short(gp_metric metric, double measured, gp_estimate estimate)
{
    const bool is_near = gp_speed_ratio(metric, measured, estimate.value) >= 1 - GP_NOTABLE_GAP;
    return gp_speed_ratio(metric, measured, gp_slow_end(metric, estimate)) <
           1 - (is_near ? GP_RUN_NOISE : 0);
}

bool gp_beats_prediction(const gp_run_verdict *run)
{
    return gp_speed_ratio(run->metric, run->measured, run->expected.value) > 1 + GP_RUN_NOISE;
}

bool gp_gives_figure(const gp_run_verdict *run, const gp_likely_cause *cause)
{
    return fabs(run->measured / cause->predicted - 1) <= GP_RUN_NOISE;
}

gp_settings gp_inferred_set_up(const gp_run_verdict *run)
{
    return gp_changed(&run->given, &run->inferred);
}

double gp_shown_bps(const gp_run_verdict *run)
{
    const gp_workload *work = &run->prediction.system.work;
    if (work->size_bytes < GP_PLATEAU_BYTES || work->pattern == GP_TCP_STREAM ||
        work->pattern == GP_COLLECTIVE)
        return 0;
    const double bits = 8.0 * work->size_bytes;
    const double bps[GP_METRICS] = {run->measured, run->measured * bits, bits / run->measured};
    const bool is_summed = work->bidirectional || (work->pattern == GP_PING_PONG && work->qps > 1);
    return bps[run->metric] / (is_summed ? 2 : 1);
}

bool gp_shows_one_port(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const double share = gp_shown_bps(run) / system->data_rate_bps;
    return gp_link_is_known(system) && gp_in_use_of(system).ports > 1 && share <= 1 &&
           share >= 1 - GP_NOTABLE_GAP;
}
