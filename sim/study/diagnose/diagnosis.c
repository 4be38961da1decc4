#include "sim/study/diagnose/diagnosis.h"

#include <math.h>
#include <stdlib.h>

#include "sim/study/diagnose/credit_faults.h"
#include "sim/study/diagnose/evidence.h"
#include "sim/study/diagnose/fast_run.h"
#include "sim/study/diagnose/infer_hardware.h"
#include "sim/study/diagnose/slow_run.h"
#include "sim/study/predict/predict.h"
#include "sim/study/tune/headroom.h"
#include "sim/study/uncertainty/range_table.h"
#include "sim/study/whatif/override.h"

/* No noise lifts a rate over the line's, but a benchmark's clock may be a little off. Guessed. */
#define CLOCK_ERROR 0.005

/* The GPUs' rates are fitted, and NVSwitch may halve what a GPU sends, so one node has no sharp
 * ceiling. Guessed. */
#define ONE_NODE_MARGIN 2.0

enum { MOST_OTHER_SIZES = 32 };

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
        const gp_slot widest = {gp_slot_decode(resolved->number[pcie]).generation, GP_WIDEST_SLOT};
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

/* Where a specified limit binds, a healthy run comes within this share of it, however wide the
 * range is. Guessed, to clear the healthy published runs: those fall up to 21% short with small
 * messages, and 40% where the core is close behind. A large collective's still fails a halved link.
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
    if (gp_metric_is_timed(work, metric) || (!is_link && prediction->bottleneck != GP_BY_PCIE))
        return 1;
    if (work->size_bytes >= GP_PLATEAU_BYTES && is_link)
        return GP_SUSPICIOUS_GAP;
    const double core_bps = prediction->bounds.limit_bps[GP_LIMIT_CORE];
    return core_bps > 2 * prediction->estimate[GP_GOODPUT].value ? 0.25 : 0.45;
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

/* Predicts the run, and gives the verdict that needs no search. */
static gp_status judge(const gp_parameter_sources *sources, gp_run_verdict *run, gp_error *error)
{
    const gp_metric metric = run->metric;
    GP_TRY(gp_predict(sources, &run->given, 0, &run->prediction, error));
    GP_TRY(predict_healthy(sources, run, error));
    run->expected = run->prediction.estimate[metric];
    double slack;
    run->best_possible = best_possible(sources, run, &slack);
    if (gp_speed_ratio(metric, run->measured, run->best_possible) > slack)
        run->verdict = GP_IMPOSSIBLE;
    else if (gp_falls_short(metric, run->measured, run->healthy))
        run->verdict = GP_UNEXPLAINED;
    run->needs_bad_guess =
        run->verdict == GP_UNEXPLAINED &&
        gp_speed_ratio(metric, run->measured, gp_slow_end(metric, run->expected)) >= 1;
    if (run->prediction.bottleneck != GP_BY_CREDITS)
        gp_narrow_range(metric, gp_slow_end(metric, run->healthy), &run->expected);
    return GP_OK;
}

static gp_status conclude(const gp_parameter_sources *sources, gp_run_verdict *run, gp_error *error)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_same(&run->inferred, setting, &run->given, setting))
            gp_settings_unset(&run->inferred, setting);
    if (run->shown_slot.lanes)
        gp_settings_copy(&run->inferred, GP_SET_PCIE, &run->given, GP_SET_PCIE);
    run->inferred = gp_with_spread(&run->inferred, run->shown_spread);
    if (run->verdict == GP_AS_EXPECTED && run->source->flags & (GP_RUN_ABORTED | GP_RUN_LOOPBACK))
        run->verdict = GP_FAULTY;
    for (size_t i = 0; i < run->shown_count; i++)
        if (run->verdict == GP_AS_EXPECTED && gp_is_shown_fault(run, &run->shown[i]))
            run->verdict = GP_FAULTY;
    if (run->source->flags & (GP_RUN_SOCKETS | GP_RUN_WRONG_RESULTS))
        run->verdict = GP_FAULTY;
    if (run->verdict == GP_IMPOSSIBLE && run->metric != GP_LATENCY)
        return gp_find_faster_set_ups(sources, run, error);
    return GP_OK;
}

static gp_status start_run(const gp_parameter_sources *sources, const gp_settings *base,
                           const gp_measurements *table, const gp_measurement *row,
                           gp_run_verdict *run, gp_error *error)
{
    const gp_settings own = gp_measurement_settings(table, row);
    run->source = &table->runs[row->run];
    run->row = row;
    run->given = gp_changed(base, &own);
    if (row->size_bytes > 0)
        gp_settings_copy(&run->given, GP_SET_SIZE, &own, GP_SET_SIZE);
    if (row->metric == GP_LATENCY && !gp_settings_has(&run->given, GP_SET_BENCHMARK))
        gp_settings_put_name(&run->given, GP_SET_BENCHMARK, GP_USUAL_LATENCY_BENCHMARK,
                             GP_FROM_DEFAULT);
    run->metric = row->metric;
    run->measured = row->value;
    const gp_system *system = &run->prediction.system;
    GP_TRY(gp_system_resolve(sources, &run->given, &run->prediction.system, NULL, error));
    /* nccl-tests' users read small collectives by their time, and the others by bus bandwidth. */
    if (system->work.pattern == GP_COLLECTIVE && row->metric == GP_LATENCY &&
        gp_bounds_of(system).tightest != GP_LIMIT_STEPS) {
        run->metric = GP_GOODPUT;
        run->measured = gp_counted_bits(&system->work) / row->value;
    }
    return GP_OK;
}

/* Of two slow runs that differ in one thing, that difference is what the user asks about. */
static bool is_worse(const gp_run_verdict *run, const gp_run_verdict *than)
{
    if (run->verdict >= GP_EXPLAINED && than->verdict >= GP_EXPLAINED &&
        (run->differs_from == than || than->differs_from == run))
        return run->differs_from == than;
    if (run->verdict != than->verdict)
        return run->verdict > than->verdict;
    return gp_is_clearly_slower(run, than) || (run->shown_count && !than->shown_count);
}

static gp_run_verdict *worst_of(gp_run_verdict *runs, size_t count)
{
    gp_run_verdict *worst = runs;
    for (gp_run_verdict *run = runs + 1; run < runs + count; run++)
        worst = is_worse(run, worst) ? run : worst;
    return worst;
}

/* A sweep can reach its plateau and still sag on the way there. */
static gp_status judge_other_sizes(const gp_parameter_sources *sources,
                                   const gp_measurements *table, gp_run_verdict *run,
                                   gp_error *error)
{
    const gp_measurement *judged = run->row;
    gp_other_sizes *sizes = &run->other_sizes;
    sizes->smallest_bytes = INFINITY;
    gp_node_rate network = {0};
    for (const gp_measurement *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->run != judged->run || row->metric != judged->metric || row->size_bytes == 0 ||
            row->size_bytes == judged->size_bytes)
            continue;
        if (sizes->tried == MOST_OTHER_SIZES) {
            sizes->untried++;
            continue;
        }
        gp_settings given = gp_inferred_set_up(run);
        gp_settings_put(&given, GP_SET_SIZE, row->size_bytes, GP_FROM_FLAG);
        gp_prediction prediction;
        const gp_status status = gp_predict_sharing(sources, &given, &network, &prediction, error);
        if (status == GP_INVALID)
            continue;
        GP_TRY(status);
        sizes->tried++;
        if (gp_falls_short(row->metric, row->value, prediction.estimate[row->metric])) {
            sizes->slow++;
            sizes->smallest_bytes = fmin(sizes->smallest_bytes, row->size_bytes);
            sizes->largest_bytes = fmax(sizes->largest_bytes, row->size_bytes);
        }
    }
    return GP_OK;
}

static gp_status located(gp_status status, const gp_run_verdict *run, gp_error *error)
{
    if (status != GP_OK && run->source->file)
        gp_error_locate(error, "%s:%zu", run->source->file, run->row->line);
    return status;
}

static gp_status diagnose_rows(const gp_parameter_sources *sources, const gp_settings *base,
                               const gp_measurements *table, const gp_measurement *const *rows,
                               gp_diagnosis *diagnosis, gp_error *error)
{
    gp_run_verdict *runs = diagnosis->runs;
    const size_t count = diagnosis->count;
    for (size_t i = 0; i < count; i++) {
        GP_TRY(located(start_run(sources, base, table, rows[i], &runs[i], error), &runs[i], error));
        runs[i].has_repeat = (i > 0 && rows[i - 1]->run == rows[i]->run) ||
                             (i + 1 < count && rows[i + 1]->run == rows[i]->run);
    }
    gp_infer_hardware(sources, runs, count);
    for (size_t i = 0; i < count; i++)
        GP_TRY(located(judge(sources, &runs[i], error), &runs[i], error));
    for (size_t i = 0; i < count; i++)
        GP_TRY(gp_weigh_evidence(sources, runs, count, &runs[i], error));
    for (size_t i = 0; i < count; i++)
        GP_TRY(gp_investigate(sources, runs, count, &runs[i], error));
    for (size_t i = 0; i < count; i++)
        GP_TRY(conclude(sources, &runs[i], error));
    diagnosis->worst = worst_of(runs, count);
    return judge_other_sizes(sources, table, diagnosis->worst, error);
}

gp_status gp_diagnose(const gp_parameter_sources *sources, const gp_settings *given,
                      const gp_measurements *table, gp_diagnosis *diagnosis, gp_error *error)
{
    if (table->run_count > GP_MAX_DIAGNOSED_RUNS)
        return GP_REFUSE(error,
                         "there are %zu runs, and at most %d can be explained at once; "
                         "'goodput validate' scores larger tables",
                         table->run_count, GP_MAX_DIAGNOSED_RUNS);
    const gp_measurement *rows[GP_MAX_RUN_VERDICTS] = {0};
    gp_settings base = {0};
    gp_settings_copy(&base, GP_SET_SIZE, given, GP_SET_SIZE);
    const double wanted_bytes =
        gp_settings_has(given, GP_SET_SIZE) ? given->number[GP_SET_SIZE] : -1;
    *diagnosis = (gp_diagnosis){.count = gp_rows_to_judge(table, wanted_bytes, rows)};
    if (diagnosis->count == 0)
        return GP_OK;

    diagnosis->runs = calloc(diagnosis->count, sizeof *diagnosis->runs);
    const gp_status status = diagnosis->runs
                                 ? diagnose_rows(sources, &base, table, rows, diagnosis, error)
                                 : GP_NO_MEMORY(error);
    if (status != GP_OK)
        gp_diagnosis_free(diagnosis);
    return status;
}

void gp_diagnosis_free(gp_diagnosis *diagnosis)
{
    free(diagnosis->runs);
    *diagnosis = (gp_diagnosis){0};
}

bool gp_diagnosis_is_empty(const gp_diagnosis *diagnosis)
{
    return !diagnosis->worst && !diagnosis->input_fault_count;
}

gp_verdict gp_diagnosis_verdict(const gp_diagnosis *diagnosis)
{
    const gp_verdict worst = diagnosis->worst ? diagnosis->worst->verdict : GP_AS_EXPECTED;
    return worst == GP_AS_EXPECTED && diagnosis->input_fault_count ? GP_FAULTY : worst;
}

gp_run_verdict *gp_verdict_on_row(const gp_diagnosis *diagnosis, const gp_measurement *row)
{
    gp_run_verdict *run = diagnosis->runs;
    while (run->row->run != row->run)
        run++;
    return run;
}
