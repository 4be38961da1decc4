#include "sim/study/diagnose/run_verdict.h"

#include <math.h>

#include "sim/study/whatif/override.h"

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
