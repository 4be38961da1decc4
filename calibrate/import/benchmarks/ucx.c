/* ucx_perftest's tables and its CSV. Its "MB/s" is 2^20 bytes a second. It reports once a second,
 * and last for the whole run: since 1.9 after "Final:". The server alone describes the test. */
#include "calibrate/import/benchmarks/ucx.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "calibrate/import/benchmarks/ucx_setup.h"
#include "calibrate/import/paste/rows.h"

/* The places of each figure of a report: one thread's, and the sum of several. */
#define ONE_THREAD "03332200"
#define ALL_THREADS "0320"

typedef struct report {
    gp_word test; /* its name in a batch file */
    double median_us, mean_us, mib_per_s, rate_hz;
    size_t line; /* 0 for no report */
    bool is_final, is_of_a_thread, is_sum;
} report;

typedef struct ucx {
    gp_ucx_setup setup;
    report last;
    gp_text start_of_row; /* which a mailer may have wrapped */
    size_t start_line;
    bool has_table, is_csv, marks_final, has_other_percentile, has_other_threads;
} ucx;

bool gp_is_ucx_csv_header(const char *text)
{
    /* Every line is asked, and the search is slow. */
    return strchr(text, '_') && strcasestr(text, ",avg_lat,overall_lat,avg_bw,overall_bw");
}

static bool is_top_headings(const char *text)
{
    const char *rest = text + strspn(text, "| ");
    return gp_scan(text, "| |") && (gp_scan(rest, "overhead (usec) | bandwidth") ||
                                    gp_scan(rest, "latency (usec) | bandwidth"));
}

static bool is_headings(const char *text)
{
    return (*text == '|' && gp_scan_within(text, "# iterations | %w | average", NULL)) ||
           gp_is_ucx_csv_header(text);
}

static bool has_places(const gp_numbers *row, size_t first, const char *places)
{
    for (size_t i = first; i < row->count; i++, places++)
        if (!*places || row->decimals[i] != (size_t)(*places - '0'))
            return false;
    return !*places;
}

static bool parse_report(const char *line, bool is_csv, report *read)
{
    gp_text copy = gp_text_of("%s", line);
    for (char *comma = copy.text; is_csv && (comma = strchr(comma, ','));)
        *comma = ' ';
    const char *text = copy.text, *rest;
    *read = (report){0};
    if ((rest = gp_scan(text, "Final: ")))
        read->is_final = true;
    else if (isalpha((unsigned char)*text))
        rest = gp_scan(text, "%w ", &read->test);
    text = rest ? rest : text;
    if ((rest = gp_scan_within(text, "[thread %n]", NULL))) {
        read->is_of_a_thread = true;
        text = rest;
    }
    const gp_numbers row = gp_numbers_of(text);
    const size_t first = row.count > 1 && !row.decimals[1]; /* a test named by its size */
    read->is_sum = has_places(&row, first, ALL_THREADS);
    if (!read->is_sum && !has_places(&row, first, ONE_THREAD))
        return false;
    if (first)
        read->test = gp_word_of(text, strcspn(text, " "));
    const double *values = row.values + first;
    read->median_us = read->is_sum ? 0 : values[1];
    read->mean_us = values[read->is_sum ? 1 : 3];
    read->mib_per_s = values[read->is_sum ? 2 : 5];
    read->rate_hz = values[read->is_sum ? 3 : 7];
    /* A rate that was cut short is at most a tenth of what the time gives. */
    if (read->rate_hz * read->mean_us < 0.5e6)
        read->rate_hz = 0;
    return true;
}

static bool opens(const char *text)
{
    report read;
    return is_top_headings(text) || is_headings(text) || gp_scan(text, "| API:") ||
           (gp_scan(text, "Final:") && parse_report(text, false, &read));
}

/* The figures show the size too, and overrule a command line that was another run's. */
static double size_of(const ucx *state, gp_reading *reading, const report *row)
{
    const double stated = state->setup.size_bytes;
    if (row->rate_hz == 0 || row->mib_per_s == 0)
        return stated;
    const double implied = row->mib_per_s * GP_MIB_PER_SECOND / 8 / row->rate_hz;
    const double rounding = 0.005 / row->mib_per_s + 0.5 / row->rate_hz;
    if (fabs(stated / implied - 1) <= rounding + 0.01)
        return stated;
    const double power = exp2(round(log2(implied)));
    const bool is_power = fabs(power / implied - 1) <= 2 * rounding;
    if (stated > 0 || (!is_power && implied * rounding > 0.5))
        gp_reading_warn(reading, row->line,
                        "the size is taken as the bandwidth over the message rate, %.0f bytes, as "
                        "the text states %s",
                        is_power ? power : round(implied), stated > 0 ? "another" : "none");
    return is_power ? power : round(implied);
}

static void add_report(ucx *state, gp_reading *reading)
{
    const report row = state->last;
    state->last.line = 0;
    if (!row.line)
        return;
    if (row.is_of_a_thread || (state->marks_final && !row.is_final)) {
        const bool is_part =
            state->has_other_threads || gp_command_number(&reading->command, 'T', NULL) > 1;
        gp_reading_failed_run(reading, row.line, "this ucx_perftest run has no final result; %s",
                              is_part ? "one thread's is left out" : "its last report is kept");
        if (is_part)
            return;
    }
    if (!reading->run.row_count)
        gp_ucx_complete(&state->setup, reading,
                        row.is_sum ? round(row.rate_hz * row.mean_us * 1e-6) : 1);
    gp_measurement result = {.line = row.line, .size_bytes = size_of(state, reading, &row)};
    const bool has_median = row.median_us > 0 && !state->has_other_percentile;
    if (state->setup.is_latency) {
        result.metric = GP_LATENCY;
        result.value = (has_median ? row.median_us : row.mean_us) * 1e-6;
    } else {
        result.value = row.mib_per_s * GP_MIB_PER_SECOND;
        result.also[GP_MESSAGE_RATE] = row.rate_hz;
    }
    gp_builder_add_row(reading, result);
}

static void note_cut_row(ucx *state, gp_reading *reading)
{
    if (gp_scan(state->start_of_row.text, "Final:") ||
        (*state->start_of_row.text && !state->marks_final && state->last.line && !reading->line))
        gp_reading_failed_run(reading, state->start_line, "the row is cut off, so it is left out");
    *state->start_of_row.text = '\0';
}

static bool take_report(ucx *state, gp_reading *reading, const char *text)
{
    report read;
    const gp_text joined = gp_text_of("%s %s", state->start_of_row.text, text);
    const bool is_joined = *state->start_of_row.text && parse_report(joined.text, false, &read);
    if (is_joined)
        *state->start_of_row.text = '\0';
    note_cut_row(state, reading);
    if (!is_joined && !parse_report(text, state->is_csv, &read)) {
        /* lspci's lines start with a digit too. */
        const bool has_figures =
            isdigit((unsigned char)*text) && !text[strspn(text, "0123456789., ")];
        if (!has_figures && !gp_scan(text, "Final:") && !gp_scan(text, "[thread"))
            return false;
        state->start_of_row = gp_text_of("%s", text);
        state->start_line = reading->line->number;
        return !opens(text);
    }
    if (state->last.is_final || strcmp(read.test.text, state->last.test.text) != 0)
        add_report(state, reading);
    read.line = is_joined ? state->start_line : reading->line->number;
    state->has_other_threads |=
        read.is_of_a_thread && !strcasestr(is_joined ? joined.text : text, "[thread 0]");
    state->last = read;
    return true;
}

static bool take_headings(ucx *state, const char *text)
{
    if (state->has_table)
        return false;
    if (is_top_headings(text)) {
        state->setup.has_latency_heading = gp_scan(text, "| | | latency");
        return true;
    }
    state->has_table = true;
    state->is_csv = *text != '|';
    state->marks_final = gp_scan(text, "| Stage");
    state->has_other_percentile = !strcasestr(text, "typical") && !strstr(text, "50.0");
    return true;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    ucx *state = context;
    if (is_top_headings(text) || is_headings(text))
        return !state->last.line && take_headings(state, text);
    if (gp_scan(text, "| API:") &&
        (*state->setup.api.text || reading->run.row_count ||
         (state->last.line && *gp_reading_command(reading, "ucx_")->tool.text)))
        return false;
    if (gp_ucx_field(&state->setup, text))
        return true;
    if (*text == '+' && strchr(text, '-')) { /* in a batch, a rule parts the tests */
        if (text[1] != '-')
            add_report(state, reading);
        return true;
    }
    if (state->has_table && !state->last.is_final && gp_is_abort(text))
        reading->run.flags |= GP_RUN_ABORTED;
    return (state->has_table || gp_scan(text, "Final:") || *state->start_of_row.text) &&
           take_report(state, reading, text);
}

static void close_run(void *context, gp_reading *reading)
{
    ucx *state = context;
    const bool had_report = state->last.line;
    note_cut_row(state, reading);
    add_report(state, reading);
    if (state->has_table && !had_report)
        gp_builder_expect_rows(reading, "this ucx_perftest run has no whole result");
    else if (!had_report && !*reading->last_warning.message)
        gp_error_set(
            &reading->last_warning,
            "%s:%zu: this is ucx_perftest's server; the results are in the client's output",
            gp_lines_name(reading->lines), reading->start_line);
}

const gp_reader gp_ucx_reader = {sizeof(ucx), opens, take, close_run};
