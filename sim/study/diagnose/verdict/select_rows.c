#include "sim/study/diagnose/verdict/select_rows.h"

#include <stdlib.h>

#include "sim/study/diagnose/verdict/run_verdict.h"
#include "sim/study/whatif/override.h"

/* A sweep's rows stand together, so they are looked for no further than this from the judged one.
 */
enum { SWEEP_REACH_ROWS = 256 };

static double speed_over(const gp_measurement *row, const gp_measurement *other)
{
    return gp_speed_ratio(row->metric, row->value, other->value);
}

static bool is_repeat(const gp_measurement *a, const gp_measurement *b)
{
    return a->run == b->run && a->size_bytes == b->size_bytes && a->metric == b->metric;
}

/* Within a run, the wanted size comes first and then the largest, which says most about the
 * hardware; of metrics, the chief one; and of repeats, the fastest. */
static int by_interest(const void *a, const void *b, void *wanted_bytes)
{
    const gp_measurement *first = *(const gp_measurement *const *)a;
    const gp_measurement *second = *(const gp_measurement *const *)b;
    const double wanted = *(const double *)wanted_bytes;
    if (first->run != second->run)
        return first->run < second->run ? -1 : 1;
    if ((first->size_bytes == wanted) != (second->size_bytes == wanted))
        return first->size_bytes == wanted ? -1 : 1;
    if (first->size_bytes != second->size_bytes)
        return first->size_bytes > second->size_bytes ? -1 : 1;
    if (first->metric != second->metric)
        return first->metric < second->metric ? -1 : 1;
    if (first->value != second->value)
        return speed_over(first, second) > 1 ? -1 : 1;
    return first < second ? -1 : 1;
}

/* Moves the chosen ones of `count` repeats to `kept`, which may be where they start. */
static size_t keep_repeats(const gp_measurement *const *repeats, size_t count,
                           const gp_measurement **kept)
{
    const gp_measurement *slowest = repeats[count - 1];
    size_t taken = 0;
    if (speed_over(slowest, repeats[0]) < 1 - GP_RUN_NOISE)
        kept[taken++] = repeats[0];
    for (size_t i = 1; taken && i + 1 < count; i++)
        if (speed_over(repeats[i], kept[taken - 1]) < 1 - GP_NOTABLE_GAP &&
            speed_over(slowest, repeats[i]) < 1 - GP_NOTABLE_GAP)
            kept[taken++] = repeats[i];
    kept[taken] = slowest;
    return taken + 1;
}

gp_status gp_rows_to_judge(const gp_measurements *table, double wanted_bytes,
                           const gp_measurement ***rows, size_t *count, gp_error *error)
{
    const gp_measurement **all = calloc(table->row_count + 1, sizeof(const gp_measurement *));
    if (!all)
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < table->row_count; i++)
        all[i] = &table->rows[i];
    qsort_r((void *)all, table->row_count, sizeof(const gp_measurement *), by_interest,
            &wanted_bytes);
    *rows = all;
    *count = 0;
    for (size_t first = 0, next = 0; first < table->row_count; first = next) {
        size_t repeats = 1;
        for (next++; next < table->row_count && all[next]->run == all[first]->run; next++)
            repeats += is_repeat(all[next], all[first]);
        *count += keep_repeats(all + first, repeats, all + *count);
    }
    return GP_OK;
}

static size_t place_of_size(const gp_measurement *const *rows, size_t count, double size_bytes)
{
    size_t place = 0;
    while (place < count && rows[place]->size_bytes != size_bytes)
        place++;
    return place;
}

static int by_place(const void *a, const void *b)
{
    return *(const gp_measurement *const *)a < *(const gp_measurement *const *)b ? -1 : 1;
}

size_t gp_other_sizes_of(const gp_measurements *table, const gp_measurement *row,
                         const gp_measurement *others[GP_MAX_OTHER_SIZES])
{
    const size_t at = (size_t)(row - table->rows);
    size_t count = 0;
    for (size_t step = 2; step < 2 * (size_t)SWEEP_REACH_ROWS; step++) {
        const size_t index = step % 2 ? at + step / 2 : at - step / 2;
        const gp_measurement *other = index < table->row_count ? &table->rows[index] : row;
        if (other->run != row->run || other->metric != row->metric || other->size_bytes == 0 ||
            other->size_bytes == row->size_bytes)
            continue;
        const size_t place = place_of_size(others, count, other->size_bytes);
        if (place < count ? speed_over(other, others[place]) > 1 : count < GP_MAX_OTHER_SIZES) {
            others[place] = other;
            count += place == count;
        }
    }
    qsort((void *)others, count, sizeof(const gp_measurement *), by_place);
    return count;
}
