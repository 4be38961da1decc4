/* perftest's tables, in every layout since 2005. Columns are found by their headings. */
#include <string.h>

#include "calibrate/import/benchmarks/perftest_clock.h"
#include "calibrate/import/benchmarks/perftest_setup.h"
#include "calibrate/import/paste/rows.h"

enum { HEADINGS_BYTES = 512, LARGEST_SWEPT_BYTES = 1 << 23, MPPS_DECIMALS = 6 };

typedef struct perftest {
    char headings[HEADINGS_BYTES];
    gp_rows rows;
    size_t iterations_column, rate_column; /* 0 for none */
    bool is_latency;
    double unit; /* 0 where the header gives none that can be used */
    double first_size_bytes;
    gp_perftest_clock clock;
    bool has_title, has_table, is_closed, is_one_direction;
} perftest;

static const char *const FIRST_FIELDS[] = {
    "Dual-port", "Number of qp", "Connection type", "TX depth", "CQ Moderation", "Link type", NULL};

static bool is_headings(const char *text)
{
    text += strspn(text, "#| ");
    return gp_scan(text, "bytes") && !strcasestr(text, "repetitions") &&
           (strcasestr(text, "iterations") || strcasestr(text, "BW average"));
}

/* A row that `grep` took from its table still shows its unit by its message rate. */
static bool is_lone_row(const char *text)
{
    if (*text < '1' || *text > '9')
        return false;
    const gp_numbers row = gp_numbers_of(text);
    return row.count == 5 && !row.has_tail && !row.decimals[0] && !row.decimals[1] &&
           row.decimals[4] == MPPS_DECIMALS &&
           gp_perftest_implied_unit(row.values[0], row.values[3], row.values[4]) > 0;
}

static bool opens(const char *text)
{
    return gp_perftest_title(NULL, text) || is_headings(text) || is_lone_row(text) ||
           (gp_starts_with_any(text, FIRST_FIELDS) && strpbrk(text, ":'")) ||
           gp_scan(text, "Mtu : %n [B]", NULL);
}

static double bandwidth_unit(perftest *state, gp_reading *reading, const gp_numbers *row,
                             double mpps)
{
    const double implied =
        gp_perftest_implied_unit(row->values[0], row->values[state->rows.result_column], mpps);
    if (implied > 0 && state->unit > 0 && implied != state->unit)
        gp_reading_warn(reading, reading->start_line,
                        "the message rates show that the bandwidths are in %s, whatever the header "
                        "says; only one end had --report_gbits",
                        implied == 1e9 ? "Gb/s" : "MiB/s");
    if (implied > 0)
        state->unit = implied;
    reading->run.unit = state->unit == 1e9 ? "Gb/s" : NULL;
    return state->unit;
}

static void take_row(void *context, gp_reading *reading, const gp_numbers *row)
{
    perftest *state = context;
    gp_perftest_clock_start_row(&state->clock, reading);
    if (!state->rows.count) {
        state->first_size_bytes = row->values[0];
        gp_perftest_complete(reading, state->is_latency);
        /* Before it printed message rates, perftest counted one queue pair's iterations. */
        const double iterations =
            state->iterations_column ? row->values[state->iterations_column] : 0;
        if (state->rate_column)
            gp_perftest_iterations(reading, iterations);
        else
            gp_builder_set_option(reading, GP_SET_ITERATIONS, iterations);
    }
    const double result = row->values[state->rows.result_column];
    const size_t rate = state->rate_column;
    const bool has_rate = rate && rate < row->count &&
                          (rate + 1 < row->count || row->decimals[rate] >= MPPS_DECIMALS ||
                           (reading->line && !reading->line->is_unfinished));
    const double mpps = has_rate ? row->values[rate] : 0;
    if (!gp_perftest_clock_keeps_row(&state->clock, reading, row->line, result == 0 && mpps == 0))
        return;
    const double unit = state->is_latency ? state->unit : bandwidth_unit(state, reading, row, mpps);
    if (unit == 0)
        gp_reading_warn(reading, reading->start_line,
                        "the table's unit is missing, or is processor cycles, so it is left out");
    else if (state->is_latency)
        gp_builder_add_row(reading, (gp_measurement){.line = row->line,
                                                     .size_bytes = row->values[0],
                                                     .metric = GP_LATENCY,
                                                     .value = result * unit});
    else
        gp_builder_add_row(
            reading, gp_perftest_bandwidth_row(row->values[0], result * unit, mpps, row->line));
}

static double unit_in(const char *heading, bool is_latency)
{
    gp_word unit;
    if (!gp_scan(strchr(heading, '['), "[ %w]", &unit))
        return 0;
    if (is_latency)
        return gp_unit_scale(unit.text, GP_SECONDS);
    /* Its "MB/sec" was always binary, and was relabelled in 24.07. */
    if (gp_scan(unit.text, "MB/s") || gp_scan(unit.text, "MiB/s"))
        return GP_MIB_PER_SECOND;
    return gp_scan(unit.text, "Gb/s") ? 1e9 : 0;
}

static void take_heading(perftest *state, const char *heading, size_t column)
{
    const bool is_typical = gp_scan(heading, "t_typical");
    if (gp_scan(heading, "iterations")) {
        state->iterations_column = column;
        state->rows.whole_columns = column + 1;
    } else if (gp_scan(heading, "MsgRate") && !state->rate_column) {
        state->rate_column = column;
    } else if (is_typical || (!state->rows.result_column &&
                              (gp_scan(heading, "BW average") || gp_scan(heading, "t_avg")))) {
        state->rows.result_column = column;
        state->is_latency = gp_scan(heading, "t_");
        state->unit = unit_in(heading, state->is_latency);
    }
}

/* A heading ends with its bracketed unit, but for these. */
static const char *heading_end(const char *heading)
{
    static const char *const PLAIN[] = {"bytes",       "sl",           "iterations",
                                        "tps average", "Packets Loss", "Pcg Success"};
    const char *end = NULL;
    for (size_t i = 0; !end && i < GP_COUNT(PLAIN); i++)
        end = gp_scan(heading, PLAIN[i]);
    if (end)
        return end;
    end = heading + strcspn(heading, "]");
    return end + (*end == ']');
}

static void add_headings(perftest *state, const char *text)
{
    const size_t used = strlen(state->headings);
    snprintf(state->headings + used, sizeof state->headings - used, " %s", text);
    state->has_table = true;
    state->rate_column = 0;
    state->rows = (gp_rows){.whole_columns = 1, .take_row = take_row, .context = state};
    const char *heading = state->headings;
    while (*(heading += strspn(heading, "#| ")) && state->rows.columns < GP_MAX_ROW_NUMBERS) {
        const char *end = heading_end(heading);
        take_heading(state, gp_word_of(heading, (size_t)(end - heading)).text,
                     state->rows.columns++);
        heading = end;
    }
}

static bool take_setup(gp_reading *reading, const char *text)
{
    static const struct {
        const char *pattern;
        gp_setting setting;
    } OLD_WORDINGS[] = {
        {"Number of qp's running %n", GP_SET_QPS},
        {"Each Qp will post up to %n", GP_SET_TX_DEPTH},
        {"Inline data is used up to %n", GP_SET_INLINE},
        {"Number of outstanding reads is %n", GP_SET_OUTSTANDING_READS},
    };
    double number;
    for (size_t i = 0; i < GP_COUNT(OLD_WORDINGS); i++) {
        if (gp_scan(text, OLD_WORDINGS[i].pattern, &number)) {
            gp_builder_set(reading, OLD_WORDINGS[i].setting, number);
            return true;
        }
    }
    if (gp_scan(text, "Test with events")) /* the one field that has no colon */
        return gp_perftest_field(reading, "Test with events", "");
    bool is_field = false;
    gp_word key, value;
    while (gp_scan_pair(&text, &key, &value))
        is_field |= gp_perftest_field(reading, key.text, value.text);
    return is_field;
}

static bool continues_headings(const perftest *state, const char *text)
{
    static const char *const PARTS[] = {"sec]", "[Mpps]", "[%]", "[cycles]", "percentile", NULL};
    return !state->rows.count && !state->rows.pending.count && !is_headings(text) &&
           (gp_holds_any(text, PARTS) || gp_scan(text, "average$") ||
            gp_scan(text, "tps average$"));
}

static bool take_table_line(perftest *state, gp_reading *reading, const char *text)
{
    /* --report-both adds a table for each direction, which are parts of the sum above. */
    if (gp_scan(text, "Local results") || gp_scan(text, "Remote results"))
        state->is_one_direction = true;
    if (state->is_one_direction)
        return is_headings(text) || gp_numbers_of(text).count > 0;
    if (continues_headings(state, text)) {
        add_headings(state, text);
        return true;
    }
    if (gp_scan(text, "-----")) {
        gp_rows_flush(&state->rows, reading, true);
        state->is_closed = state->rows.count > 0;
        return true;
    }
    if (state->rows.result_column && gp_rows_take(&state->rows, reading, text))
        return true;
    /* An endless run has no other way to stop. */
    const bool repeats =
        state->rows.count > 1 && state->rows.last.values[0] == state->first_size_bytes;
    const bool is_endless =
        repeats || gp_command_option(&reading->command, 0, "run_infinitely", NULL);
    if (!state->is_closed && gp_is_abort(text) && !(is_endless && *text == '^'))
        reading->run.flags |= GP_RUN_ABORTED;
    state->rows.has_ended |= state->is_closed;
    return false;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    perftest *state = context;
    if (is_headings(text) && !state->rows.count) {
        reading->start_line = reading->line->number;
        state->headings[0] = '\0';
        add_headings(state, text);
        return true;
    }
    if (!state->has_table && is_lone_row(text))
        add_headings(state, "bytes iterations BW peak[] BW average[] MsgRate[Mpps]");
    if (state->has_table)
        return take_table_line(state, reading, text);
    if (gp_perftest_title(NULL, text)) {
        state->has_title |= reading->is_start;
        return reading->is_start && gp_perftest_title(reading, text);
    }
    reading->run.flags |= gp_is_abort(text) ? GP_RUN_ABORTED : 0;
    return take_setup(reading, text);
}

static void close_run(void *context, gp_reading *reading)
{
    perftest *state = context;
    gp_rows_flush(&state->rows, reading, false);
    if (!gp_perftest_clock_close(&state->clock, reading, state->is_closed,
                                 reading->line && opens(reading->line->text)))
        return;
    const double last_bytes = state->rows.last.values[0];
    const bool is_aborted = reading->run.flags & GP_RUN_ABORTED;
    if (!state->rows.count && (state->has_title || state->has_table || is_aborted))
        gp_reading_failed_run(reading, reading->start_line,
                              "this perftest run %s before its first whole result",
                              is_aborted ? "was aborted" : "is cut off");
    else if (!state->is_closed && !is_aborted && last_bytes > state->first_size_bytes &&
             last_bytes < LARGEST_SWEPT_BYTES)
        gp_reading_failed_run(reading, state->rows.last.line,
                              "the table seems cut off after %.0f bytes; its whole rows are kept",
                              last_bytes);
}

const gp_reader gp_perftest_reader = {sizeof(perftest), opens, take, close_run};
