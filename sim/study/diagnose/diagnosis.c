#include "sim/study/diagnose/diagnosis.h"

#include <stdlib.h>

#include "sim/study/diagnose/evidence/cleared.h"
#include "sim/study/diagnose/evidence/infer_hardware.h"
#include "sim/study/diagnose/evidence/path.h"
#include "sim/study/diagnose/evidence/shown.h"
#include "sim/study/diagnose/judge.h"
#include "sim/study/diagnose/search/fast_run.h"
#include "sim/study/diagnose/search/loss_faults.h"
#include "sim/study/diagnose/search/other_sizes.h"
#include "sim/study/diagnose/search/slow_run.h"
#include "sim/study/diagnose/verdict/select_rows.h"
#include "sim/study/diagnose/worst_run.h"
#include "sim/study/whatif/override.h"

static gp_status conclude(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    if (run->verdict != GP_IMPOSSIBLE && gp_used_network(run))
        gp_clear_by_inventory(context, run);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_same(&run->inferred, setting, &run->given, setting))
            gp_settings_unset(&run->inferred, setting);
    if (run->shown_slot.lanes)
        gp_settings_copy(&run->inferred, GP_SET_PCIE, &run->given, GP_SET_PCIE);
    run->inferred = gp_with_spread(&run->inferred, run->shown_spread);
    if (run->verdict == GP_AS_EXPECTED &&
        (run->without_fault > 0 || run->source->flags & (GP_RUN_ABORTED | GP_RUN_LOOPBACK)))
        run->verdict = GP_FAULTY;
    GP_EACH_SHOWN (cause, &run->observed)
        if (run->verdict == GP_AS_EXPECTED && cause->is_fault)
            run->verdict = GP_FAULTY;
    if (run->source->flags & (GP_RUN_SOCKETS | GP_RUN_WRONG_RESULTS))
        run->verdict = GP_FAULTY;
    if (run->verdict == GP_IMPOSSIBLE && run->metric != GP_LATENCY)
        return gp_find_faster_set_ups(context->sources, run, error);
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

static gp_status located(gp_status status, const gp_run_verdict *run, gp_error *error)
{
    if (status != GP_OK && run->source->file)
        gp_error_locate(error, "%s:%zu", run->source->file, run->row->line);
    return status;
}

/* Runs that are judged in turn, each beside its neighbours. */
typedef struct judging {
    gp_run_context whole;
    gp_run_verdict *runs;
    gp_settings base;
} judging;

static gp_run_context around(const judging *job, const gp_run_verdict *run)
{
    const size_t at = (size_t)(run - job->runs), first = at > GP_NEAR_RUNS ? at - GP_NEAR_RUNS : 0;
    gp_run_context context = job->whole;
    context.runs += first;
    context.count =
        (at + GP_NEAR_RUNS < context.count ? at + GP_NEAR_RUNS + 1 : context.count) - first;
    return context;
}

static gp_status judge(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    run->set_up_hash = gp_set_up_hash(&run->given);
    const gp_run_verdict *like = context->runs;
    while (like != run && (like->set_up_hash != run->set_up_hash || like->metric != run->metric))
        like++;
    if (like != run)
        gp_share_prediction(like, run);
    else
        GP_TRY(gp_predict_run(context->sources, run, error));
    gp_judge_figure(run);
    run->peak = gp_peak_of_sweep(context->table, run);
    return GP_OK;
}

/* A sweep that passes at its largest size is judged at its worst, if several are far too slow. */
static gp_status judge_sweep(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    const gp_measurement *worst = NULL;
    if (run->verdict == GP_AS_EXPECTED)
        GP_TRY(gp_find_slow_sizes(context, run, &worst, error));
    if (!worst)
        return GP_OK;
    run->row = worst;
    run->measured = worst->value;
    gp_settings_put(&run->given, GP_SET_SIZE, worst->size_bytes, GP_FROM_FLAG);
    return judge(context, run, error);
}

static gp_status note_twins(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    (void)error;
    run->has_unlike_twin = gp_has_unlike_twin(context, run);
    return GP_OK;
}

typedef gp_status step(const gp_run_context *context, gp_run_verdict *run, gp_error *error);

static gp_status on_each_run(const judging *job, step *take, gp_error *error)
{
    for (gp_run_verdict *run = job->runs; run < job->runs + job->whole.count; run++) {
        const gp_run_context context = around(job, run);
        GP_TRY(located(take(&context, run, error), run, error));
    }
    return GP_OK;
}

/* Only the run that the verdict speaks of is worth these. */
static gp_status look_closer(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    if (run->verdict > GP_FAULTY && run->verdict != GP_IMPOSSIBLE && gp_used_network(run) &&
        !gp_is_prone_to_loss(&run->prediction))
        GP_TRY(gp_loss_try(context->sources, run, error));
    return gp_judge_other_sizes(context, run, error);
}

static gp_status diagnose_rows(const judging *job, const gp_measurement *const *rows,
                               gp_diagnosis *diagnosis, gp_error *error)
{
    const gp_parameter_sources *sources = job->whole.sources;
    gp_run_verdict *runs = job->runs;
    const size_t count = job->whole.count;
    for (size_t i = 0; i < count; i++) {
        GP_TRY(located(start_run(sources, &job->base, job->whole.table, rows[i], &runs[i], error),
                       &runs[i], error));
        runs[i].has_repeat = (i > 0 && rows[i - 1]->run == rows[i]->run) ||
                             (i + 1 < count && rows[i + 1]->run == rows[i]->run);
    }
    gp_infer_hardware(sources, runs, count);
    GP_TRY(on_each_run(job, judge, error));
    if (!gp_settings_has(&job->base, GP_SET_SIZE))
        GP_TRY(on_each_run(job, judge_sweep, error));
    GP_TRY(on_each_run(job, note_twins, error));
    GP_TRY(on_each_run(job, gp_weigh_evidence, error));
    GP_TRY(on_each_run(job, gp_investigate, error));
    GP_TRY(on_each_run(job, conclude, error));
    diagnosis->worst = gp_worst_run(runs, count);
    const gp_run_context context = around(job, diagnosis->worst);
    return look_closer(&context, diagnosis->worst, error);
}

static gp_status diagnose_runs(const gp_parameter_sources *sources, const gp_settings *given,
                               const gp_measurements *table, const gp_measurement *const *rows,
                               gp_diagnosis *diagnosis, gp_error *error)
{
    if (diagnosis->count > GP_MAX_DIAGNOSED_RUNS)
        return GP_REFUSE(error,
                         "there are %zu runs, and at most %d can be explained at once; "
                         "'goodput accept' judges larger fleets",
                         diagnosis->count, GP_MAX_DIAGNOSED_RUNS);
    if (!(diagnosis->runs = calloc(diagnosis->count, sizeof *diagnosis->runs)))
        return GP_NO_MEMORY(error);
    gp_what_ifs tried = {.sources = sources};
    judging job = {{sources, table, diagnosis->findings, &tried, diagnosis->runs, diagnosis->count},
                   .runs = diagnosis->runs};
    gp_settings_copy(&job.base, GP_SET_SIZE, given, GP_SET_SIZE);
    const gp_status status = diagnose_rows(&job, rows, diagnosis, error);
    gp_what_ifs_free(&tried);
    return status;
}

gp_status gp_diagnose(const gp_parameter_sources *sources, const gp_settings *given,
                      const gp_measurements *table, const gp_findings *findings,
                      gp_diagnosis *diagnosis, gp_error *error)
{
    static const gp_findings NONE = {0};
    *diagnosis = (gp_diagnosis){.findings = findings ? findings : &NONE};
    const double wanted_bytes =
        gp_settings_has(given, GP_SET_SIZE) ? given->number[GP_SET_SIZE] : -1;
    const gp_measurement **rows;
    GP_TRY(gp_rows_to_judge(table, wanted_bytes, &rows, &diagnosis->count, error));
    gp_status status = GP_OK;
    if (diagnosis->count)
        status = diagnose_runs(sources, given, table, rows, diagnosis, error);
    else
        diagnosis->without_run = gp_weigh_findings(diagnosis->findings);
    free((void *)rows);
    if (status != GP_OK)
        gp_diagnosis_free(diagnosis);
    return status;
}

void gp_diagnosis_free(gp_diagnosis *diagnosis)
{
    free(diagnosis->runs);
    *diagnosis = (gp_diagnosis){0};
}

const gp_observed *gp_diagnosis_observed(const gp_diagnosis *diagnosis)
{
    return diagnosis->worst ? &diagnosis->worst->observed : &diagnosis->without_run;
}

bool gp_diagnosis_has_faults(const gp_diagnosis *diagnosis)
{
    return (diagnosis->worst && diagnosis->worst->verdict == GP_FAULTY) ||
           gp_findings_count(diagnosis->findings, GP_SHOWS_FAULT) ||
           gp_findings_count(diagnosis->findings, GP_FAILED_RUN);
}

bool gp_diagnosis_is_empty(const gp_diagnosis *diagnosis)
{
    return !diagnosis->worst && !gp_diagnosis_has_faults(diagnosis);
}

gp_verdict gp_diagnosis_verdict(const gp_diagnosis *diagnosis)
{
    const gp_verdict worst = diagnosis->worst ? diagnosis->worst->verdict : GP_AS_EXPECTED;
    return worst == GP_AS_EXPECTED && gp_diagnosis_has_faults(diagnosis) ? GP_FAULTY : worst;
}

gp_run_verdict *gp_verdict_on_row(const gp_diagnosis *diagnosis, const gp_measurement *row)
{
    size_t first = 0;
    for (size_t last = diagnosis->count - 1; first < last;) {
        const size_t middle = first + (last - first) / 2;
        if (diagnosis->runs[middle].row->run < row->run)
            first = middle + 1;
        else
            last = middle;
    }
    return &diagnosis->runs[first];
}
