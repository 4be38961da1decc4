#include "sim/study/diagnose/verdict/run_verdict.h"

#include <math.h>
#include <string.h>

#include "sim/study/whatif/override.h"

void gp_run_add_cause(gp_run_verdict *run, size_t place, gp_likely_cause cause)
{
    run->fitting_kinds |= GP_KIND_BIT(gp_cause_kind(&cause, &run->prediction.system));
    if (place >= GP_COUNT(run->causes))
        return;
    run->cause_count += run->cause_count < GP_COUNT(run->causes);
    memmove(&run->causes[place + 1], &run->causes[place],
            (run->cause_count - place - 1) * sizeof cause);
    run->causes[place] = cause;
}

bool gp_is_accounted_for(const gp_run_verdict *run)
{
    GP_EACH_SHOWN (cause, &run->observed)
        if (cause->accounts_for_rate || run->verdict <= GP_FAULTY)
            return true;
    return false;
}

size_t gp_suggested_causes(const gp_run_verdict *run, const gp_observed *observed,
                           const gp_finding *listed[GP_MAX_FITTING])
{
    if (run &&
        (run->verdict <= GP_FAULTY || run->verdict == GP_IMPOSSIBLE || gp_is_accounted_for(run)))
        return 0;
    const size_t room = GP_MAX_FITTING - (run ? run->cause_count : 0);
    size_t count = 0;
    for (size_t i = 0; i < observed->suggested_count && count < room; i++)
        if (!run || !(run->fitting_kinds & GP_KIND_BIT(observed->suggested[i]->kind)))
            listed[count++] = observed->suggested[i];
    return count;
}

bool gp_first_cause_kind(const gp_run_verdict *run, gp_fault_kind *kind)
{
    const gp_finding *suggested[GP_MAX_FITTING];
    if (run->observed.shown_count)
        *kind = run->observed.shown->kind;
    else if (run->cause_count)
        *kind = gp_cause_kind(run->causes, &run->prediction.system);
    else if (gp_suggested_causes(run, &run->observed, suggested))
        *kind = suggested[0]->kind;
    else
        return false;
    return true;
}

bool gp_used_network(const gp_run_verdict *run)
{
    return !(run->source->flags &
             (GP_RUN_SOFTWARE_ROCE | GP_RUN_LOOPBACK | GP_RUN_SOCKETS | GP_RUN_WRONG_RESULTS));
}

bool gp_uses_library(const gp_run_verdict *run)
{
    const gp_pattern pattern = run->prediction.system.work.pattern;
    return gp_pattern_is_mpi(pattern) || pattern == GP_TCP_STREAM || pattern == GP_COLLECTIVE;
}

bool gp_assumes_adapters(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    return system->work.pattern == GP_COLLECTIVE && system->work.nodes > 1 &&
           system->nodes[GP_NEAR].server.adapters > 1 &&
           !gp_settings_has(&run->given, GP_SET_ADAPTERS) &&
           !gp_settings_has(&run->given, GP_SET_SERVER);
}

bool gp_was_read(const gp_run_verdict *run, gp_setting setting)
{
    return run->given.origin[setting] == GP_FROM_FILE ||
           run->given.origin[setting] == GP_FROM_INVENTORY;
}

gp_source gp_source_of_row(const gp_run_verdict *run, const gp_measurement *row)
{
    return (gp_source){"", "", run->source->file, .line = row->line};
}

double gp_duration_s(const gp_run_verdict *run)
{
    const double each_s[GP_METRICS] = {gp_counted_bits(&run->prediction.system.work) /
                                           run->measured,
                                       1 / run->measured, run->measured};
    return run->given.number[GP_SET_ITERATIONS] * each_s[run->metric];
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
           1 - (is_near || metric == GP_LATENCY ? GP_RUN_NOISE : 0);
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

double gp_row_bps(const gp_run_verdict *run, const gp_measurement *row)
{
    const gp_workload *work = &run->prediction.system.work;
    if (work->pattern == GP_TCP_STREAM || work->pattern == GP_COLLECTIVE)
        return 0;
    const double bits = 8.0 * (row->size_bytes > 0 ? row->size_bytes : work->size_bytes);
    const double bps[GP_METRICS] = {row->value, row->value * bits, bits / row->value};
    const bool is_summed = work->bidirectional || (work->pattern == GP_PING_PONG && work->qps > 1);
    return bps[row->metric] / (is_summed ? 2 : 1);
}

double gp_shown_bps(const gp_run_verdict *run)
{
    return run->prediction.system.work.size_bytes < GP_PLATEAU_BYTES ? 0
                                                                     : gp_row_bps(run, run->row);
}

bool gp_shows_one_port(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const double share = gp_shown_bps(run) / system->data_rate_bps;
    return gp_link_is_known(system) && gp_in_use_of(system).ports > 1 && share <= 1 &&
           share >= 1 - GP_NOTABLE_GAP;
}
