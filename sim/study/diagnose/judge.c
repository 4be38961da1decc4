#include "sim/study/diagnose/judge.h"

#include <math.h>

#include "sim/study/diagnose/search/credit_faults.h"
#include "sim/study/diagnose/search/fast_run.h"
#include "sim/study/predict/predict.h"
#include "sim/study/uncertainty/range_table.h"

/* No noise lifts a rate over the line's, but a benchmark's clock may be a little off: perftest
 * trusts a nominal frequency that is within 1% of the one it samples, or 2% in later releases. */
#define CLOCK_ERROR 0.01

/* The GPUs' rates are fitted, and NVSwitch may halve what a GPU sends, so one node has no sharp
 * ceiling. Guessed. */
#define ONE_NODE_MARGIN 2.0

/* A figure is impossible only against what is known. The ceiling allows for an assumed slot; this
 * allows for an assumed MTU and a link that nobody named, but for no slot that a named host lacks.
 */
static gp_settings most_favourable(const gp_settings *given, const gp_system *system)
{
    const gp_settings *resolved = &system->settings;
    gp_settings best = *given;
    if (!gp_settings_given(resolved, GP_SET_MTU) && system->work.pattern != GP_TCP_STREAM)
        gp_settings_put(&best, GP_SET_MTU, resolved->number[GP_SET_HCA_MTU], GP_FROM_FLAG);
    if (!gp_link_is_known(system))
        gp_settings_put(&best, GP_SET_LINK, gp_link_encode((gp_link){GP_XDR, 4}), GP_FROM_FLAG);
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting pcie = gp_setting_at(GP_SET_PCIE, end);
        const gp_slot widest = {gp_slot_decode(resolved->number[pcie]).generation, GP_MOST_LANES};
        if (gp_is_built_in(system, GP_SET_PCIE, end))
            gp_settings_put(&best, pcie, resolved->number[pcie], GP_FROM_FLAG);
        if (gp_settings_given(resolved, gp_setting_at(GP_SET_HOST, end)) &&
            !gp_settings_given(resolved, pcie))
            gp_settings_put(&best, pcie, gp_slot_encode(widest), GP_FROM_FLAG);
    }
    /* An inventory's "Rate: 40" is taken for QDR, but FDR10 is sold as that too. */
    if (given->origin[GP_SET_LINK] == GP_FROM_CATALOGUE && system->link.speed == GP_QDR)
        gp_settings_put(&best, GP_SET_LINK, gp_link_encode((gp_link){GP_FDR10, system->link.width}),
                        GP_FROM_FLAG);
    return best;
}

/* Bus bandwidth is counted as for a ring, so the ceiling is that of the best algorithm. */
static gp_bounds highest_bounds(const gp_parameter_sources *sources, const gp_settings *best,
                                const gp_prediction *prediction)
{
    gp_settings changes[1 + GP_OPEN_ALGORITHMS] = {0};
    const size_t count = 1 + gp_open_algorithms(&prediction->system, changes + 1);
    gp_bounds highest = prediction->bounds;
    for (size_t i = 0; i < count; i++) {
        const gp_settings changed = gp_changed(best, &changes[i]);
        gp_prediction bound;
        if (gp_resolve_bounds(sources, &changed, &bound) &&
            (i == 0 || bound.bounds.ceiling_bps > highest.ceiling_bps))
            highest = bound.bounds;
    }
    if (isinf(highest.ceiling_bps))
        highest.ceiling_bps = ONE_NODE_MARGIN * fmin(highest.limit_bps[GP_LIMIT_NVLINK],
                                                     highest.limit_bps[GP_LIMIT_GPU_TO_GPU]);
    return highest;
}

/* `slack` becomes the factor by which a reading may pass it: by noise, but not beyond the line
 * rate. */
static double best_possible(const gp_parameter_sources *sources, const gp_run_verdict *run,
                            double *slack)
{
    const gp_prediction *prediction = &run->prediction;
    const gp_settings best = most_favourable(&run->given, &prediction->system);
    const gp_bounds bounds = highest_bounds(sources, &best, prediction);
    const double ceiling_bps = fmax(bounds.ceiling_bps, prediction->estimate[GP_GOODPUT].high);
    *slack = fmin(1 + GP_RUN_NOISE, fmax(bounds.coded_bps / ceiling_bps, 1) + CLOCK_ERROR);

    const double message_bits = gp_counted_bits(&prediction->system.work);
    if (run->metric != GP_LATENCY)
        return run->metric == GP_GOODPUT ? ceiling_bps : ceiling_bps / message_bits;
    double least_s = message_bits / ceiling_bps;
    for (size_t hop = 0; hop < prediction->system.hop_count; hop++)
        least_s += prediction->system.hops[hop].length_m * GP_COPPER_S_PER_M;
    return least_s;
}

/* Where the link, the slot or the adapter limits it, a healthy run comes within this share of that
 * limit, however wide the range is. Guessed, to clear the healthy published runs: those fall up to
 * 21% short with small messages, and 40% where the core is close behind. A large collective's still
 * fails a halved link.
 */
static double most_shortfall(const gp_prediction *prediction, gp_metric metric)
{
    const gp_workload *work = &prediction->system.work;
    const bool is_link = prediction->bottleneck == GP_BY_LINK;
    if (work->pattern == GP_COLLECTIVE)
        return work->size_bytes >= GP_LARGE_COLLECTIVE_BYTES &&
                       (is_link || prediction->bottleneck == GP_BY_PCIE)
                   ? 0.4
                   : 1;
    const bool is_adapter =
        prediction->bottleneck == GP_BY_ADAPTER && work->size_bytes >= GP_PLATEAU_BYTES;
    if (gp_metric_is_timed(work, metric) ||
        (!is_link && !is_adapter && prediction->bottleneck != GP_BY_PCIE))
        return 1;
    if (work->size_bytes >= GP_PLATEAU_BYTES && is_link)
        return GP_SUSPICIOUS_GAP;
    const double core_bps = prediction->bounds.limit_bps[GP_LIMIT_CORE];
    return core_bps > 2 * prediction->estimate[GP_GOODPUT].value ? GP_MOST_SLOT_SHORTFALL : 0.45;
}

/* A prediction's range also covers a slower slot or fewer credits than were assumed. A run that
 * has those is not healthy, so it is judged with the assumptions taken as true. */
static gp_status predict_healthy(const gp_parameter_sources *sources, gp_run_verdict *run,
                                 gp_error *error)
{
    static const gp_setting HELD[] = {GP_SET_PCIE, GP_SET_MPS};
    const gp_system *system = &run->prediction.system;
    gp_settings healthy = gp_pinned(&run->given, system);
    for (size_t i = 0; i < GP_COUNT(HELD); i++) {
        for (int end = 0; end < GP_ENDS; end++) {
            const gp_setting held = gp_setting_at(HELD[i], end);
            if (!gp_settings_given(&system->settings, held))
                gp_settings_put(&healthy, held, system->settings.number[held], GP_FROM_FLAG);
        }
    }
    if (gp_may_lack_credits(&run->prediction)) {
        const gp_settings ample = gp_ample_credits(&run->prediction);
        gp_settings_merge(&healthy, &ample);
    }
    if (run->prediction.losses.overflowed > 0) {
        const gp_settings lossless = gp_lossless_changes(sources, &run->given, &run->prediction);
        gp_settings_merge(&healthy, &lossless);
    }
    gp_prediction prediction;
    GP_TRY(gp_predict(sources, &healthy, 0, &prediction, error));
    run->healthy = prediction.estimate[run->metric];
    if (run->metric != GP_LATENCY)
        run->healthy.low = fmax(
            run->healthy.low, run->healthy.value * (1 - most_shortfall(&prediction, run->metric)));
    return GP_OK;
}

gp_status gp_predict_run(const gp_parameter_sources *sources, gp_run_verdict *run, gp_error *error)
{
    GP_TRY(gp_predict(sources, &run->given, 0, &run->prediction, error));
    GP_TRY(predict_healthy(sources, run, error));
    run->best_possible = best_possible(sources, run, &run->slack);
    return GP_OK;
}

void gp_share_prediction(const gp_run_verdict *like, gp_run_verdict *run)
{
    run->prediction = like->prediction;
    run->healthy = like->healthy;
    run->best_possible = like->best_possible;
    run->slack = like->slack;
}

void gp_judge_figure(gp_run_verdict *run)
{
    const gp_metric metric = run->metric;
    run->expected = run->prediction.estimate[metric];
    if (gp_speed_ratio(metric, run->measured, run->best_possible) > run->slack)
        run->verdict = GP_IMPOSSIBLE;
    else if (gp_falls_short(metric, run->measured, run->healthy))
        run->verdict = GP_UNEXPLAINED;
    run->needs_bad_guess =
        run->verdict == GP_UNEXPLAINED &&
        gp_speed_ratio(metric, run->measured, gp_slow_end(metric, run->expected)) >= 1;
    if (run->prediction.bottleneck != GP_BY_CREDITS)
        gp_narrow_range(metric, gp_slow_end(metric, run->healthy), &run->expected);
}
