/* Sorts a calibration's rows into regimes, and holds the fit to each run's plateau. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "calibrate/fit/site/site.h"
#include "model/profile/profile.h"
#include "sim/study/uncertainty/range_table.h"

/* Rates that lie within this factor of each other can all be held by one level. */
#define PLATEAU_BAND ((1 + GP_PLATEAU_TOLERANCE) / (1 - GP_PLATEAU_TOLERANCE))

enum { ROWS_OF_A_PLATEAU = 3, MIDDLE_BYTES = 8192 };

const char *gp_regime_name(gp_regime regime)
{
    static const char *const NAMES[GP_REGIMES] = {"plateau", "middle", "small", "latency"};
    return NAMES[regime];
}

static double rate_bps(const gp_calibration_row *row, double value)
{
    return row->measurement->metric == GP_MESSAGE_RATE ? 8 * row->size_bytes * value : value;
}

static double measured_bps(const gp_calibration_row *row)
{
    return rate_bps(row, row->measurement->value);
}

static bool is_rate_from(const gp_calibration_row *row, size_t run, double least_bytes)
{
    return row->measurement->run == run && row->measurement->metric != GP_LATENCY &&
           row->size_bytes >= least_bytes;
}

static bool is_in_band(const gp_calibration_row *row, const gp_calibration_row *top,
                       double least_bytes)
{
    return is_rate_from(row, top->measurement->run, least_bytes) &&
           measured_bps(row) <= measured_bps(top) &&
           measured_bps(row) * PLATEAU_BAND >= measured_bps(top);
}

/* A run's plateau is the fastest band that three of its large rows share, or else the fullest. So
 * neither a slow climb, nor a dip, nor one lucky row sets it. False if the run has none. */
static bool mark_plateau(gp_site *site, size_t run, double least_bytes, size_t fewest_rows)
{
    const gp_calibration_row *end = site->rows + site->row_count, *best = NULL;
    size_t most = 0;
    for (const gp_calibration_row *top = site->rows; top < end; top++) {
        if (!is_rate_from(top, run, least_bytes))
            continue;
        size_t count = 0;
        for (const gp_calibration_row *row = site->rows; row < end; row++)
            count += count < ROWS_OF_A_PLATEAU && is_in_band(row, top, least_bytes);
        if (!best || count > most || (count == most && measured_bps(top) > measured_bps(best))) {
            most = count;
            best = top;
        }
    }
    if (!best || most < fewest_rows)
        return false;
    for (gp_calibration_row *row = site->rows; row < end; row++)
        if (is_in_band(row, best, least_bytes))
            row->regime = GP_REGIME_PLATEAU;
    return true;
}

gp_status gp_site_find_regimes(gp_site *site, gp_error *error)
{
    static const gp_regime BY_KIND[GP_METRICS] = {[GP_GOODPUT] = GP_REGIME_MIDDLE,
                                                  [GP_MESSAGE_RATE] = GP_REGIME_SMALL,
                                                  [GP_LATENCY] = GP_REGIME_LATENCY};
    for (size_t i = 0; i < site->row_count; i++) {
        gp_calibration_row *row = &site->rows[i];
        gp_system system;
        GP_TRY(gp_site_system(site, i, NULL, &system, NULL, error));
        row->size_bytes = system.work.size_bytes;
        row->regime = BY_KIND[gp_profile_scatter_kind(row->measurement->metric, row->size_bytes)];
    }
    for (size_t run = 0; run < site->request->table->run_count; run++)
        if (!mark_plateau(site, run, GP_LARGE_MESSAGE_BYTES, 1))
            mark_plateau(site, run, MIDDLE_BYTES, ROWS_OF_A_PLATEAU); /* it may level off early */
    return GP_OK;
}

gp_plateau gp_calibration_plateau(const gp_calibration *calibration, size_t run)
{
    gp_plateau plateau = {.least_bytes = INFINITY};
    for (size_t i = 0; i < calibration->profile.row_count; i++) {
        const gp_calibration_row *row = &calibration->rows[i];
        if (row->regime != GP_REGIME_PLATEAU || row->measurement->run != run)
            continue;
        if (plateau.rows++ == 0)
            plateau.first_row = i;
        plateau.least_bytes = fmin(plateau.least_bytes, row->size_bytes);
        plateau.most_bytes = fmax(plateau.most_bytes, row->size_bytes);
        plateau.measured_bps += (measured_bps(row) - plateau.measured_bps) / (double)plateau.rows;
        plateau.fitted_bps +=
            (rate_bps(row, row->after) - plateau.fitted_bps) / (double)plateau.rows;
    }
    plateau.error = plateau.rows ? plateau.fitted_bps / plateau.measured_bps - 1 : 0;
    return plateau;
}

gp_plateau gp_site_worst_plateau(const gp_site *site, const gp_calibration *calibration)
{
    gp_plateau worst = {0};
    for (size_t run = 0; run < site->request->table->run_count; run++) {
        const gp_plateau plateau = gp_calibration_plateau(calibration, run);
        if (plateau.rows && fabs(plateau.error) >= fabs(worst.error))
            worst = plateau;
    }
    return worst;
}

static gp_errors errors_of(double *errors, size_t count)
{
    return (gp_errors){gsl_stats_median(errors, 1, count), gsl_stats_max(errors, 1, count)};
}

gp_regime_errors gp_calibration_errors(const gp_calibration *calibration, gp_regime regime)
{
    double before[GP_MAX_CALIBRATION_ROWS], after[GP_MAX_CALIBRATION_ROWS];
    double held_out[GP_MAX_CALIBRATION_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < calibration->profile.row_count; i++) {
        const gp_calibration_row *row = &calibration->rows[i];
        if (regime != GP_REGIMES && row->regime != regime)
            continue;
        before[count] = fabs(row->before / row->measurement->value - 1);
        after[count] = fabs(row->after / row->measurement->value - 1);
        held_out[count++] =
            calibration->folds ? fabs(row->held_out / row->measurement->value - 1) : 0;
    }
    if (!count)
        return (gp_regime_errors){0};
    return (gp_regime_errors){count, errors_of(before, count), errors_of(after, count),
                              errors_of(held_out, count)};
}
