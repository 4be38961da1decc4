#include "calibrate/import/nccl/reader.h"

#include <stdlib.h>
#include <string.h>

#include "calibrate/import/paste/run_builder.h"
#include "model/base/array.h"

enum { MAX_WRAPPED_BYTES = 2048 };

static gp_nccl_part part_of(const char *line)
{
    static const char *const FOOTERS[] = {"Out of bounds values", "Avg bus bandwidth",
                                          "Collective test concluded", NULL};
    const char *text = line + strspn(line, "# ");
    gp_nccl_headings headings;
    if (gp_nccl_starts_row(line))
        return GP_NCCL_ROWS;
    if (gp_scan(text, "nccl-tests version %n", NULL) ||
        gp_scan(text, "rccl-tests version %n", NULL))
        return GP_NCCL_VERSION;
    if (gp_scan(text, "Collective test starting"))
        return GP_NCCL_NAME;
    if (gp_scan(text, "nThread") && strcasestr(text, "nGpus"))
        return GP_NCCL_OPTIONS;
    if (gp_rank_line(text, NULL))
        return GP_NCCL_RANKS;
    if (gp_nccl_headings_read(text, &headings))
        return GP_NCCL_HEADINGS;
    return gp_starts_with_any(text, FOOTERS) ? GP_NCCL_FOOTER : GP_NCCL_NO_PART;
}

bool gp_nccl_opens(const char *text)
{
    const gp_nccl_part part = part_of(text);
    return part != GP_NCCL_NO_PART && part < GP_NCCL_ROWS;
}

static gp_nccl_test *last_test(const gp_nccl_reader *state)
{
    return state->test_count ? &state->tests[state->test_count - 1] : NULL;
}

/* The last test, if this line's writer printed it. */
static gp_nccl_test *own_test(const gp_nccl_reader *state, const gp_reading *reading)
{
    gp_nccl_test *test = last_test(state);
    return test && test->stream == reading->line->stream ? test : NULL;
}

/* Gives a test the lines that its writer has logged since they were last given. */
static void claim_lines(gp_nccl_reader *state, gp_nccl_test *test)
{
    size_t first = state->held_count;
    while (first && state->held[first - 1].stream == test->stream)
        first--;
    for (size_t i = first; i < state->held_count; i++) {
        gp_nccl_log_note(&test->log, state->held[i].text, state->held[i].start);
        free(state->held[i].text);
    }
    state->held_count = first;
}

static gp_status hold(gp_nccl_reader *state, gp_reading *reading, const char *text)
{
    GP_TRY(GP_ARRAY_GROW(state->held, state->held_count, state->held_capacity, reading->error));
    char *copy = strdup(text);
    if (!copy)
        return GP_NO_MEMORY(reading->error);
    state->held[state->held_count++] = (gp_nccl_line){
        gp_reading_place(reading, 0), reading->line->number, reading->line->stream, copy};
    return GP_OK;
}

static gp_status end_row(gp_nccl_reader *state, gp_reading *reading)
{
    gp_nccl_test *test = last_test(state);
    gp_nccl_row row;
    if (!*state->row.text)
        return GP_OK;
    const bool is_whole = gp_nccl_row_read(state->row.text, &test->headings, &row);
    *state->row.text = '\0';
    row.line = state->row_line;
    if (!is_whole)
        gp_reading_failed_run(
            reading, row.line,
            "the row is cut off or garbled, so it is left out; whole rows are kept");
    test->has_empty_rows |= is_whole && row.size_bytes == 0;
    if (!is_whole || row.size_bytes == 0)
        return GP_OK;
    if (++state->row_count > GP_MAX_MEASUREMENTS)
        return GP_REFUSE(reading->error, "there are more than %d results; split the file",
                         GP_MAX_MEASUREMENTS);
    GP_TRY(GP_ARRAY_GROW(test->rows, test->row_count, test->row_capacity, reading->error));
    test->rows[test->row_count++] = row;
    return GP_OK;
}

static bool starts_test(const gp_nccl_reader *state, const gp_nccl_test *own, gp_nccl_part part,
                        const char *text)
{
    double rank;
    if (!own || part < state->part)
        return true;
    if (part == GP_NCCL_RANKS && gp_rank_line(text, &rank))
        return rank < gp_rank_list_least(&own->ranks);
    return part == state->part && part < GP_NCCL_ROWS;
}

static gp_status start_test(gp_nccl_reader *state, gp_reading *reading, gp_nccl_part part)
{
    gp_nccl_test *earlier = own_test(state, reading);
    const bool is_first = !earlier && reading->line->stream;
    const char *writer = reading->line->writer;
    /* The log follows a test's first lines, so it comes first only where they were left out. */
    if (earlier && part <= GP_NCCL_OPTIONS)
        claim_lines(state, earlier);
    if (state->test_count == GP_MAX_RUNS)
        return GP_REFUSE(reading->error, "there are more than %d runs; split the file",
                         GP_MAX_RUNS);
    GP_TRY(GP_ARRAY_GROW(state->tests, state->test_count, state->test_capacity, reading->error));
    state->tests[state->test_count++] =
        (gp_nccl_test){.first_line = reading->line->number,
                       .stream = reading->line->stream,
                       .file = gp_word_of(gp_scan(writer, "rank") ? "" : writer, GP_NAME_BYTES),
                       .command = gp_nccl_launch_take(&state->launch, is_first)};
    return GP_OK;
}

static gp_status take_part(gp_nccl_reader *state, gp_reading *reading, gp_nccl_part part,
                           const char *text)
{
    GP_TRY(end_row(state, reading));
    if (part == GP_NCCL_FOOTER && !own_test(state, reading))
        return GP_OK;
    if (starts_test(state, own_test(state, reading), part, text))
        GP_TRY(start_test(state, reading, part));
    gp_nccl_test *test = last_test(state);
    claim_lines(state, test);
    state->part = part;
    test->has_ended = part == GP_NCCL_FOOTER;
    double wrong;
    if (part == GP_NCCL_NAME || (part == GP_NCCL_FOOTER && !*test->name.text))
        test->name = gp_nccl_test_named(text);
    if (part == GP_NCCL_RANKS)
        return gp_rank_list_add(&test->ranks, text, reading->error);
    if (part == GP_NCCL_HEADINGS)
        gp_nccl_headings_read(text, &test->headings);
    if (part == GP_NCCL_ROWS) {
        state->row = gp_text_of("%s", text);
        state->row_line = reading->line->number;
    }
    if (part == GP_NCCL_FOOTER && gp_scan_within(text, "values : %n", &wrong) && wrong > 0)
        test->flags |= GP_RUN_WRONG_RESULTS;
    return GP_OK;
}

/* Returns whether it is this writer's own test that failed. */
static bool take_failure(gp_nccl_reader *state, gp_reading *reading, const char *text)
{
    static const char *const PHRASES[] = {"Test NCCL failure", "Test CUDA failure",
                                          "Test HIP failure",  "Test failure",
                                          "Test timeout",      NULL};
    gp_nccl_test *test = own_test(state, reading);
    const bool is_tagged = reading->line->stream || reading->line->follows_tags;
    if ((!test && !is_tagged) || (!gp_is_abort(text) && !gp_holds_any(text, PHRASES)))
        return false;
    if (!test)
        reading->status = hold(state, reading, "");
    if (!test || state->part == GP_NCCL_FOOTER)
        return false;
    test->flags |= GP_RUN_ABORTED;
    return true;
}

static bool take_output(gp_nccl_reader *state, gp_reading *reading, const char *text)
{
    const gp_nccl_part part = part_of(text);
    if (part != GP_NCCL_NO_PART &&
        (reading->status = take_part(state, reading, part, text)) != GP_OK)
        return true;
    if (take_failure(state, reading, text) || part != GP_NCCL_NO_PART)
        return true;
    gp_nccl_test *test = own_test(state, reading);
    if (test && *state->row.text && gp_nccl_continues_row(text)) {
        state->row = gp_text_of("%s %s", state->row.text, text);
        return true;
    }
    if (test && state->part == GP_NCCL_RANKS)
        gp_rank_list_note(&test->ranks, text);
    return false;
}

void gp_nccl_end_test(gp_nccl_reader *state, gp_reading *reading)
{
    if (reading->status == GP_OK)
        reading->status = end_row(state, reading);
    state->part = GP_NCCL_FOOTER;
}

/* A mailer wraps the log's lines, and the rest of a list of devices must not be lost. */
static bool join_log_line(gp_nccl_reader *state, gp_reading *reading, const char *text)
{
    static const char *const RESTS[] = {"NET/",   ":1/IB",  ":1/RoCE",    "[receive]", "[send]",
                                        "speed=", "nNodes", "localRanks", "channels",  NULL};
    gp_nccl_line *last = state->held_count ? &state->held[state->held_count - 1] : NULL;
    if (!last || last->number + 1 != reading->line->number || last->stream != reading->line->stream)
        return false;
    const char *end = strrchr(last->text, ' ');
    if (!end || strlen(last->text) > MAX_WRAPPED_BYTES ||
        !(gp_holds_any(text, RESTS) || gp_lists_word("network set by environment to", end + 1)))
        return false;
    char *joined;
    if (asprintf(&joined, "%s %s", last->text, text) < 0) {
        reading->status = GP_NO_MEMORY(reading->error);
        return true;
    }
    free(last->text);
    last->text = joined;
    last->number++;
    return true;
}

/* Most of a log tells nothing, which shows only once a line is known to be whole. */
static void drop_idle_line(gp_nccl_reader *state)
{
    char *last = state->held_count ? state->held[state->held_count - 1].text : NULL;
    if (last && *last && !gp_nccl_log_note(&(gp_nccl_log){0}, last, (gp_place){0})) {
        free(last);
        state->held_count--;
    }
}

bool gp_nccl_take_line(gp_nccl_reader *state, gp_reading *reading, const char *text)
{
    const char *log = gp_nccl_log_start(text);
    if (!log)
        return take_output(state, reading, text) || join_log_line(state, reading, text);
    drop_idle_line(state);
    /* A row is printed in three pieces, and the log may break in after any. */
    const size_t glued = log == text ? 0 : gp_nccl_glued_length(log);
    if (log != text)
        take_output(state, reading,
                    gp_text_of("%.*s", (int)((size_t)(log - text) + glued), text).text);
    if (reading->status == GP_OK)
        reading->status = hold(state, reading, log + glued);
    return true;
}

static int compare_starts(const void *left, const void *right)
{
    const gp_nccl_test *a = left, *b = right;
    return (a->first_line > b->first_line) - (a->first_line < b->first_line);
}

/* The last test to start before a line, or else the first. */
static gp_nccl_test *test_at(const gp_nccl_reader *state, size_t line)
{
    size_t low = 0;
    for (size_t high = state->test_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(state->tests[middle].first_line <= line ? &low : &high) = middle;
    }
    return &state->tests[low];
}

void gp_nccl_flush(gp_nccl_reader *state, gp_reading *reading)
{
    gp_nccl_end_test(state, reading);
    if (state->test_count)
        qsort(state->tests, state->test_count, sizeof *state->tests, compare_starts);
    for (size_t i = 0; i < state->held_count; i++) {
        const gp_nccl_line *line = &state->held[i];
        gp_nccl_log *log = state->row_count ? &test_at(state, line->number)->log : state->loose;
        reading->found_some |= gp_nccl_log_note(log, line->text, line->start);
        if (!*line->text && state->test_count && !test_at(state, line->number)->has_ended)
            test_at(state, line->number)->flags |= GP_RUN_ABORTED;
        free(line->text);
    }
    for (size_t i = 0; i < state->test_count; i++) {
        gp_nccl_test *test = &state->tests[i];
        if (!state->row_count && *test->log.network.text) { /* it may say why the test failed */
            *state->loose = test->log;
            reading->found_some = true;
        }
        reading->import->findings.checked =
            (gp_source){.file = gp_lines_name(reading->lines), .line = test->first_line};
        if (reading->status == GP_OK)
            gp_nccl_test_add_runs(test, reading);
        reading->import->findings.checked = (gp_source){0};
        free(test->rows);
        free(test->ranks.items);
    }
    free(state->tests);
    free(state->held);
    *state = (gp_nccl_reader){.loose = state->loose, .launch = state->launch};
}
