#include "calibrate/fit/site/results.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

double gp_calibration_row_bps(const gp_calibration_row *row, double value)
{
    if (row->measurement->metric == GP_LATENCY)
        return row->counted_bits / value;
    return row->measurement->metric == GP_MESSAGE_RATE ? row->counted_bits * value : value;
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
        plateau.measured_bps +=
            (gp_calibration_row_bps(row, row->measurement->value) - plateau.measured_bps) /
            (double)plateau.rows;
        plateau.fitted_bps +=
            (gp_calibration_row_bps(row, row->after) - plateau.fitted_bps) / (double)plateau.rows;
    }
    plateau.error = plateau.rows ? plateau.fitted_bps / plateau.measured_bps - 1 : 0;
    return plateau;
}

gp_plateau gp_calibration_worst_plateau(const gp_calibration *calibration, size_t run_count)
{
    gp_plateau worst = {0};
    for (size_t run = 0; run < run_count; run++) {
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
