/* One figure for each test between the same ports: the size that matters, over its repeats. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/study/diagnose/verdict/run_verdict.h"
#include "sim/study/fleet/steps.h"

/* Guessed: a sweep was cut short if so many times as many like it went further. */
enum { CUT_SHORT_TIMES = 3 };

enum { LARGE_COLLECTIVE_BYTES = 1 << 20 };

typedef struct span {
    double least_bytes, most_bytes;
    bool has_rate, has_wanted;
} span;

/* A row that is judged, with the sample that it is a repeat of. */
typedef struct repeat {
    const gp_measurement *row;
    uint32_t sample;
} repeat;

/* What whoever ran the test chose. An MTU or a rate limit that differs is more likely a fault. */
static double choices_of(const gp_run *run)
{
    const gp_settings *settings = &run->settings;
    const double *number = settings->number;
    return gp_key_number(GP_KEY(
        gp_settings_name(settings, GP_SET_BENCHMARK), number[GP_SET_BIDIRECTIONAL],
        number[GP_SET_TRANSPORT], fmax(1, number[GP_SET_QPS]), fmax(1, number[GP_SET_PROCESSES]),
        number[GP_SET_EVENTS], fmax(1, number[GP_SET_POST_LIST]), number[GP_SET_MEMORY],
        number[GP_SET_NODES] == 1, run->flags & (GP_RUN_SOFTWARE_ROCE | GP_RUN_GPU_MEMORY)));
}

static void measure_spans(gp_accepting *work, span *spans)
{
    const gp_measurements *table = &work->result->fleet->table;
    for (size_t run = 0; run < table->run_count; run++)
        spans[run].least_bytes = INFINITY;
    for (size_t i = 0; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        span *own = &spans[row->run];
        if (!row->is_empty_message)
            own->least_bytes = fmin(own->least_bytes, row->size_bytes);
        own->most_bytes = fmax(own->most_bytes, row->size_bytes);
        own->has_rate |= row->metric != GP_LATENCY;
        own->has_wanted |=
            row->size_bytes > 0 && row->size_bytes == work->result->given->number[GP_SET_SIZE];
    }
    for (size_t run = 0; run < table->run_count; run++)
        gp_tally_vote(&work->tally,
                      GP_KEY("sweep", choices_of(&table->runs[run]), spans[run].least_bytes),
                      spans[run].most_bytes, run);
}

static bool is_cut_short(const gp_accepting *work, const span *spans, size_t run)
{
    const gp_run *source = &work->result->fleet->table.runs[run];
    const gp_key poll = GP_KEY("sweep", choices_of(source), spans[run].least_bytes);
    size_t usual = run;
    gp_tally_winner(&work->tally, poll, &usual);
    return source->flags & GP_RUN_ABORTED ||
           (spans[run].most_bytes < spans[usual].most_bytes &&
            CUT_SHORT_TIMES * gp_tally_votes(&work->tally, poll, spans[run].most_bytes) <=
                gp_tally_votes(&work->tally, poll, spans[usual].most_bytes));
}

/* A rate shows the hardware at its largest size. A latency does at its smallest, and also at its
 * largest if that is long enough to show the rate. */
static bool is_judged(const gp_acceptance *result, const span *own, const gp_measurement *row)
{
    if (row->metric == GP_LATENCY && own->has_rate)
        return false;
    if (own->has_wanted)
        return row->size_bytes == result->given->number[GP_SET_SIZE];
    if (row->metric == GP_LATENCY && row->size_bytes == fmin(own->least_bytes, own->most_bytes))
        return true;
    return row->size_bytes == own->most_bytes &&
           (row->metric != GP_LATENCY || row->size_bytes >= GP_PLATEAU_BYTES);
}

static double ends_of(const gp_accepting *work, size_t run)
{
    double ends = 0;
    for (uint32_t i = work->first_ends[run]; i < work->first_ends[run + 1]; i++)
        ends = gp_key_number(GP_KEY("", ends, work->result->ends[i]));
    return ends;
}

static uint32_t sample_for(gp_accepting *work, const gp_measurement *row, size_t *tests)
{
    gp_acceptance *result = work->result;
    const uint32_t test = gp_tally_index(
        &work->tally,
        GP_KEY("test", choices_of(gp_row_run(result, row)), row->size_bytes, row->metric), *tests);
    *tests += test == *tests;
    const uint32_t sample = gp_tally_index(
        &work->tally, GP_KEY("sample", test, ends_of(work, row->run)), result->sample_count);
    const uint32_t *first = &work->first_ends[row->run];
    if (sample == result->sample_count)
        result->samples[result->sample_count++] = (gp_sample){
            .first_end = first[0], .end_count = first[1] - first[0], test, .path = GP_NO_INDEX};
    return sample;
}

static int compare_repeats(const void *a, const void *b)
{
    const repeat *first = a, *second = b;
    if (first->sample != second->sample)
        return first->sample < second->sample ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

static double speed_of(const gp_measurement *row)
{
    return gp_as_speed(row->metric, row->value);
}

/* How many repeats a retest replaces: all that were clearly slower than it, if they come first and
 * are from other files. */
static size_t count_replaced(const gp_acceptance *result, const repeat *repeats, size_t count)
{
    const double mark = speed_of(repeats[count - 1].row) * (1 - result->tolerance);
    size_t replaced = 0;
    while (speed_of(repeats[replaced].row) < mark)
        replaced++;
    for (size_t i = replaced; i < count; i++)
        if (speed_of(repeats[i].row) < mark)
            return 0;
    const char *before = replaced ? gp_row_run(result, repeats[replaced - 1].row)->file : NULL;
    const char *after = gp_row_run(result, repeats[replaced].row)->file;
    return before && after && strcmp(before, after) != 0 ? replaced : 0;
}

static void join_repeats(gp_accepting *work, const repeat *repeats, size_t count)
{
    gp_sample *sample = &work->result->samples[repeats->sample];
    const size_t first = count_replaced(work->result, repeats, count);
    for (size_t i = first; i < count; i++)
        work->scratch[i - first] = speed_of(repeats[i].row);
    const double median = gp_sorted_median(work->scratch, count - first);
    sample->replaced = first ? repeats->row : NULL;
    for (const repeat *at = repeats + first; at != repeats + count; at++) {
        sample->row = speed_of(at->row) == median ? at->row : sample->row;
        sample->slowest = speed_of(at->row) == work->scratch[0] ? at->row : sample->slowest;
    }
}

/* nccl-tests' users read a sweep of large collectives by its bus bandwidth. */
static gp_measurement as_read(const gp_acceptance *result, const span *own, gp_measurement row)
{
    if (own->most_bytes >= LARGE_COLLECTIVE_BYTES && row.also[GP_GOODPUT] > 0 &&
        row.metric == GP_LATENCY && gp_names_collective(&gp_row_run(result, &row)->settings)) {
        row.metric = GP_GOODPUT;
        row.value = row.also[GP_GOODPUT];
    }
    return row;
}

static void take_rows(gp_accepting *work, const span *spans, repeat *repeats)
{
    gp_acceptance *result = work->result;
    const gp_measurements *table = &result->fleet->table;
    size_t count = 0, tests = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        gp_measurement *row = &result->rows[count];
        *row = as_read(result, &spans[table->rows[i].run], table->rows[i]);
        if (!is_judged(result, &spans[row->run], row))
            continue;
        const bool is_loopback = table->runs[row->run].flags & GP_RUN_LOOPBACK;
        if (is_loopback || !(row->value > 0) || is_cut_short(work, spans, row->run))
            work->unusable[row->run] = &table->rows[i];
        else
            repeats[count++] = (repeat){row, sample_for(work, row, &tests)};
    }
    qsort(repeats, count, sizeof *repeats, compare_repeats);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && repeats[next].sample == repeats[first].sample)
            next++;
        join_repeats(work, repeats + first, next - first);
    }
}

gp_status gp_fleet_take_samples(gp_accepting *work, gp_error *error)
{
    gp_acceptance *result = work->result;
    const gp_measurements *table = &result->fleet->table;
    span *spans = calloc(table->run_count + 1, sizeof *spans);
    repeat *repeats = calloc(table->row_count + 1, sizeof *repeats);
    result->samples = calloc(table->row_count + 1, sizeof *result->samples);
    result->rows = calloc(table->row_count + 1, sizeof *result->rows);
    const bool has_room = spans && repeats && result->rows && result->samples;
    if (has_room) {
        measure_spans(work, spans);
        take_rows(work, spans, repeats);
    }
    free(spans);
    free(repeats);
    return has_room ? GP_OK : GP_NO_MEMORY(error);
}
