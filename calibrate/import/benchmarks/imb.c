/* The Intel MPI Benchmarks. A row's result is its time; PingPong's rate only restates that. */
#include <math.h>
#include <string.h>

#include "calibrate/import/paste/rows.h"
#include "calibrate/import/paste/run_builder.h"

typedef struct imb {
    gp_rows rows;
    gp_metric metric;
    size_t rate_column; /* 0 for none */
} imb;

static bool scan_title(const char *text, gp_word *name)
{
    return gp_scan(text, "# Benchmarking %w$", name) || gp_scan(text, "Benchmarking PingPong$");
}

static bool is_headings(const char *text)
{
    return gp_scan(text + strspn(text, "#| "), "bytes") && strcasestr(text, "repetitions");
}

static bool opens(const char *text)
{
    return scan_title(text, NULL) || is_headings(text);
}

/* Mbytes were binary in older releases and are decimal in newer; size over time shows which. */
static double rate_bps(double size_bytes, double time_s, double printed)
{
    static const double UNITS[] = {8e6, GP_MIB_PER_SECOND};
    for (size_t i = 0; size_bytes > 0 && i < GP_COUNT(UNITS); i++)
        if (fabs(printed * UNITS[i] * time_s / (size_bytes * 8) - 1) < 0.02)
            return printed * UNITS[i];
    return 0;
}

static void take_row(void *context, gp_reading *reading, const gp_numbers *numbers)
{
    imb *state = context;
    const bool is_time = state->metric == GP_LATENCY;
    gp_measurement row = {.line = numbers->line,
                          .size_bytes = numbers->values[0],
                          .is_empty_message = numbers->values[0] == 0,
                          .metric = state->metric,
                          .value =
                              numbers->values[state->rows.result_column] * (is_time ? 1e-6 : 1)};
    if (is_time && state->rate_column && state->rate_column < numbers->count)
        row.also[GP_GOODPUT] =
            rate_bps(row.size_bytes, row.value, numbers->values[state->rate_column]);
    gp_builder_add_row(reading, row);
}

static void take_headings(imb *state, const char *text)
{
    gp_rows *rows = &state->rows;
    *rows = (gp_rows){.whole_columns = 2, .take_row = take_row, .context = state};
    for (; *(text += strspn(text, "#| ")) && rows->columns < GP_MAX_ROW_NUMBERS;
         text += strcspn(text, "| ")) {
        const bool is_time = gp_scan(text, "t[usec]") || gp_scan(text, "t_avg[usec]");
        if (is_time || (gp_scan(text, "Msg/sec") && !rows->result_column)) {
            rows->result_column = rows->columns;
            state->metric = is_time ? GP_LATENCY : GP_MESSAGE_RATE;
        } else if (gp_scan(text, "Mbytes/sec")) {
            state->rate_column = rows->columns;
        }
        rows->columns++;
    }
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    imb *state = context;
    gp_word name = {"PingPong"};
    const bool has_title = scan_title(text, &name), has_headings = is_headings(text);
    if ((has_title && !reading->is_start) || (has_headings && state->rows.count))
        return false;
    reading->run.tool = "imb";
    reading->run.flags |=
        gp_reading_command(reading, "IMB")->launch.is_on_one_host ? GP_RUN_LOOPBACK : 0;
    if (has_title)
        gp_builder_name(reading, gp_text_of("imb_%s", name.text).text);
    if (has_headings)
        take_headings(state, text);
    if (has_title || has_headings)
        return true;
    reading->run.flags |= gp_is_abort(text) ? GP_RUN_ABORTED : 0;
    return state->rows.result_column && gp_rows_take(&state->rows, reading, text);
}

static void close_run(void *context, gp_reading *reading)
{
    imb *state = context;
    gp_rows_flush(&state->rows, reading, false);
    gp_builder_expect_rows(reading, "this IMB test has no whole row of a size and a time");
}

const gp_reader gp_imb_reader = {sizeof(imb), opens, take, close_run};
