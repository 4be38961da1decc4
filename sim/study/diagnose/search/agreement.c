#include "sim/study/diagnose/search/agreement.h"

#include <math.h>

#include "sim/study/diagnose/evidence/path.h"
#include "sim/study/diagnose/verdict/select_rows.h"

/* Misfits are weighed as if they had a Cauchy distribution, nine tenths of which lies within this
 * many times its scale. Its long tails keep one odd figure from deciding. */
#define SCALES_IN_RANGE 6.3
/* Guessed: no error of the model puts a figure this far beyond the fast end of its range. */
#define FAR_TOO_FAST 1.25

/* The model errs alike at neighbouring sizes, so a sweep counts at these few. Below them a host
 * decides the rate, and above them the plateau does. */
static const double TELLING_BYTES[] = {65536, 16384, 4096, 1024, 256};
enum { SIZES_OF_ANOTHER_RUN = 3 };

double gp_misfit_scale(gp_estimate estimate)
{
    return fmax(log(estimate.high / estimate.low) / 2 / SCALES_IN_RANGE, GP_TYPICAL_MISFIT);
}

static gp_status add_figure(const gp_run_context *context, gp_further_figure figure,
                            const gp_measurement *row, gp_further_figures *figures, gp_error *error)
{
    if (figures->count == GP_MAX_FURTHER_FIGURES)
        return GP_OK;
    if (row->size_bytes > 0)
        gp_settings_put(&figure.set_up, GP_SET_SIZE, row->size_bytes, GP_FROM_FLAG);
    gp_what_if sound;
    GP_TRY(gp_what_if_predict(context->tried, &figure.set_up, &sound, error));
    if (!sound.exists)
        return GP_OK;
    const gp_estimate estimate = sound.estimate[row->metric];
    figure.metric = row->metric;
    figure.measured = row->value;
    figure.sound = estimate.value;
    figure.scale = gp_misfit_scale(estimate);
    figures->items[figures->count++] = figure;
    return GP_OK;
}

/* Within a factor of two, or NULL. */
static const gp_measurement *row_near(const gp_measurement *const *rows, size_t count, double bytes)
{
    const gp_measurement *nearest = NULL;
    for (size_t i = 0; i < count; i++)
        if (rows[i]->size_bytes > bytes / 2 && rows[i]->size_bytes <= bytes * 2 &&
            (!nearest || rows[i]->size_bytes == bytes))
            nearest = rows[i];
    return nearest;
}

static gp_status add_sweep(const gp_run_context *context, const gp_run_verdict *run,
                           const gp_further_figure *like, size_t most, gp_further_figures *figures,
                           gp_error *error)
{
    const gp_measurement *rows[GP_MAX_OTHER_SIZES];
    const size_t count = gp_other_sizes_of(context->table, run->row, rows);
    for (size_t i = 0; i < GP_COUNT(TELLING_BYTES) && most > 0; i++) {
        const gp_measurement *row = row_near(rows, count, TELLING_BYTES[i]);
        if (!row)
            continue;
        GP_TRY(add_figure(context, *like, row, figures, error));
        most--;
    }
    return GP_OK;
}

static bool is_further_run(const gp_run_verdict *run, const gp_run_verdict *other)
{
    return other->source != run->source && other->prediction.system.work.pattern != GP_COLLECTIVE &&
           gp_overlap_of(run, other) == GP_WHOLE_PATH;
}

gp_status gp_further_figures_of(const gp_run_context *context, const gp_run_verdict *run,
                                const gp_settings *sound, gp_further_figures *figures,
                                gp_error *error)
{
    figures->count = 0;
    figures->sound = *sound;
    gp_further_figure like = {*sound, .is_of_run = true};
    if (run->prediction.system.work.pattern != GP_COLLECTIVE)
        GP_TRY(add_sweep(context, run, &like, GP_COUNT(TELLING_BYTES), figures, error));
    GP_EACH_NEAR_RUN (other, context) {
        if (figures->count == GP_MAX_FURTHER_FIGURES || !is_further_run(run, other))
            continue;
        like = (gp_further_figure){.set_up = gp_pinned(&other->given, &other->prediction.system)};
        GP_TRY(add_figure(context, like, other->row, figures, error));
        GP_TRY(add_sweep(context, other, &like, SIZES_OF_ANOTHER_RUN, figures, error));
    }
    return GP_OK;
}

gp_fault_reach gp_reach_of_fault(const gp_fault *fault)
{
    if (fault->is_of_run || fault->is_guessed || fault->kind == GP_FAULT_SHARED_SLOT ||
        fault->kind == GP_FAULT_FABRIC)
        return GP_NO_OTHER_RUN;
    return fault->is_hardware ? GP_EVERY_RUN : GP_SOME_RUNS;
}

/* The figure's set-up with the changes that make the run's faulty. */
static gp_settings with_fault(const gp_further_figure *figure, const gp_settings *sound,
                              const gp_settings *faulty)
{
    gp_settings changed = figure->set_up;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (!gp_settings_same(sound, setting, faulty, setting))
            gp_settings_copy(&changed, setting, faulty, setting);
    return changed;
}

static double weight_of(const gp_further_figure *figure, double predicted)
{
    return 1 / (1 + pow(log(figure->measured / predicted) / figure->scale, 2));
}

static bool is_too_fast(const gp_further_figure *figure, const gp_what_if *faulty)
{
    const gp_metric metric = figure->metric;
    return (metric == GP_GOODPUT && figure->measured > (1 + GP_RUN_NOISE) * faulty->ceiling_bps) ||
           gp_speed_ratio(metric, figure->measured, gp_fast_end(metric, faulty->estimate[metric])) >
               FAR_TOO_FAST;
}

gp_status gp_agreement_with(const gp_run_context *context, const gp_further_figures *figures,
                            const gp_settings *faulty, gp_fault_reach reach, double *agreement,
                            gp_error *error)
{
    *agreement = 1;
    for (size_t i = 0; *agreement > 0 && i < figures->count; i++) {
        const gp_further_figure *figure = &figures->items[i];
        const bool must_apply = figure->is_of_run || reach == GP_EVERY_RUN;
        const gp_settings changed = with_fault(figure, &figures->sound, faulty);
        gp_what_if answer = {0};
        if (must_apply || reach == GP_SOME_RUNS)
            GP_TRY(gp_what_if_predict(context->tried, &changed, &answer, error));
        const double spared = must_apply && answer.exists ? 0 : weight_of(figure, figure->sound);
        const bool applies = answer.exists && !is_too_fast(figure, &answer);
        *agreement *=
            fmax(spared, applies ? weight_of(figure, answer.estimate[figure->metric].value) : 0);
    }
    return GP_OK;
}
