#include "sim/study/diagnose/select_rows.h"

#include "sim/study/diagnose/run_verdict.h"
#include "sim/study/whatif/override.h"

/* The largest size says most about the hardware; of its metrics, the first is the chief one. */
static bool is_better_row(const gp_measurement *row, const gp_measurement *best,
                          double wanted_bytes)
{
    if (!best)
        return true;
    if ((row->size_bytes == wanted_bytes) != (best->size_bytes == wanted_bytes))
        return row->size_bytes == wanted_bytes;
    return row->size_bytes != best->size_bytes ? row->size_bytes > best->size_bytes
                                               : row->metric <= best->metric;
}

/* Like runs in one paste or table are read as one, so the chosen row may have repeats. */
typedef struct repeats {
    const gp_measurement *fastest, *slowest;
} repeats;

static void take_row(repeats *run, const gp_measurement *row, double wanted_bytes)
{
    const gp_measurement *best = run->fastest;
    if (!best || row->size_bytes != best->size_bytes || row->metric != best->metric) {
        if (is_better_row(row, best, wanted_bytes))
            *run = (repeats){row, row};
    } else if (gp_speed_ratio(row->metric, row->value, best->value) > 1) {
        run->fastest = row;
    } else if (gp_speed_ratio(row->metric, row->value, run->slowest->value) < 1) {
        run->slowest = row;
    }
}

size_t gp_rows_to_judge(const gp_measurements *table, double wanted_bytes,
                        const gp_measurement *rows[GP_MAX_RUN_VERDICTS])
{
    repeats runs[GP_MAX_DIAGNOSED_RUNS] = {0};
    for (size_t i = 0; i < table->row_count; i++)
        take_row(&runs[table->rows[i].run], &table->rows[i], wanted_bytes);
    size_t count = 0;
    for (const repeats *run = runs; run < runs + table->run_count; run++) {
        if (!run->slowest)
            continue;
        if (gp_speed_ratio(run->slowest->metric, run->slowest->value, run->fastest->value) <
            1 - GP_RUN_NOISE)
            rows[count++] = run->fastest;
        rows[count++] = run->slowest;
    }
    return count;
}
