/* Sorts a calibration's rows into regimes, and finds each run's plateau. */
#include "calibrate/fit/site/site.h"
#include "sim/study/uncertainty/profile_range.h"
#include "sim/study/uncertainty/range_table.h"

/* Rates that lie within this factor of each other can all be matched by one fitted rate. */
#define PLATEAU_BAND ((1 + GP_PLATEAU_TOLERANCE) / (1 - GP_PLATEAU_TOLERANCE))

enum { ROWS_OF_A_PLATEAU = 3, MIDDLE_BYTES = 8192 };

static double measured_bps(const gp_calibration_row *row)
{
    return gp_calibration_row_bps(row, row->measurement->value);
}

static bool is_rate_from(const gp_calibration_row *row, size_t run, double least_bytes)
{
    return row->measurement->run == run && row->regime != GP_REGIME_LATENCY &&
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
        row->counted_bits = gp_counted_bits(&system.work);
        row->scatter_kind = gp_scatter_kind_of(&system.work, row->measurement->metric);
        row->regime = BY_KIND[row->scatter_kind];
        if (site->is_of_collectives)
            row->regime = row->scatter_kind == GP_LATENCY ? GP_REGIME_SMALL : GP_REGIME_MIDDLE;
    }
    for (size_t run = 0; run < site->request->table->run_count; run++)
        if (site->is_of_collectives)
            mark_plateau(site, run, GP_LARGE_COLLECTIVE_BYTES, 1);
        else if (!mark_plateau(site, run, GP_LARGE_MESSAGE_BYTES, 1))
            mark_plateau(site, run, MIDDLE_BYTES, ROWS_OF_A_PLATEAU); /* it may level off early */
    return GP_OK;
}
