#include "sim/study/diagnose/search/other_sizes.h"

#include <math.h>

#include "sim/study/diagnose/verdict/select_rows.h"
#include "sim/study/predict/predict.h"

/* Guessed: so many sizes below this share of the slow end of their ranges are no error of the
 * model.
 */
#define FAR_TOO_SLOW 0.6
enum { FEWEST_SLOW_SIZES = 3 };

const gp_measurement *gp_peak_of_sweep(const gp_measurements *table, const gp_run_verdict *run)
{
    const gp_measurement *rows[GP_MAX_OTHER_SIZES], *peak = run->row;
    const size_t count = gp_other_sizes_of(table, run->row, rows);
    for (size_t i = 0; i < count; i++)
        peak = gp_row_bps(run, rows[i]) > gp_row_bps(run, peak) ? rows[i] : peak;
    return peak;
}

static gp_settings at_size(const gp_run_verdict *run, const gp_measurement *row)
{
    gp_settings given = gp_inferred_set_up(run);
    gp_settings_put(&given, GP_SET_SIZE, row->size_bytes, GP_FROM_FLAG);
    return given;
}

gp_status gp_find_slow_sizes(const gp_run_context *context, const gp_run_verdict *run,
                             const gp_measurement **worst, gp_error *error)
{
    const gp_measurement *rows[GP_MAX_OTHER_SIZES], *slowest = NULL;
    const bool is_judged =
        run->metric == GP_GOODPUT && run->prediction.system.work.pattern != GP_COLLECTIVE;
    const size_t count = is_judged ? gp_other_sizes_of(context->table, run->row, rows) : 0;
    size_t slow = 0;
    double least_share = 1;
    for (size_t i = 0; i < count; i++) {
        const gp_settings given = at_size(run, rows[i]);
        gp_what_if answer = gp_what_if_bounds(context->tried, &given);
        if (rows[i]->value >= FAR_TOO_SLOW * answer.least_limit_bps)
            continue;
        GP_TRY(gp_what_if_predict(context->tried, &given, &answer, error));
        const double share = answer.exists ? rows[i]->value / answer.estimate[GP_GOODPUT].low : 1;
        slow += share < FAR_TOO_SLOW;
        slowest = share < least_share ? rows[i] : slowest;
        least_share = fmin(least_share, share);
    }
    *worst = slow >= FEWEST_SLOW_SIZES ? slowest : NULL;
    return GP_OK;
}

gp_status gp_judge_other_sizes(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    const gp_measurement *rows[GP_MAX_OTHER_SIZES];
    const size_t count = gp_other_sizes_of(context->table, run->row, rows);
    gp_other_sizes *sizes = &run->other_sizes;
    sizes->smallest_bytes = INFINITY;
    sizes->are_some_untried = count == GP_MAX_OTHER_SIZES;
    gp_node_rate network = {0};
    for (size_t i = 0; i < count; i++) {
        const gp_measurement *row = rows[i];
        const gp_settings given = at_size(run, row);
        gp_prediction prediction;
        const gp_status status =
            gp_predict_sharing(context->sources, &given, &network, &prediction, error);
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
