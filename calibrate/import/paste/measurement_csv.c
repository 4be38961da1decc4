#include "calibrate/import/paste/measurement_csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/table/later_columns.h"
#include "calibrate/import/text/host_names.h"
#include "model/base/names.h"
#include "model/workload/benchmark.h"

typedef struct sheet {
    gp_reading *reading;
    gp_table *table;
    gp_columns columns;
    int wide_column;                       /* of the result in hand, in a wide table */
    const char *run_cells[GP_MAX_COLUMNS]; /* those of the last run, to tell when the next begins */
} sheet;

static gp_status parse_flags(char *text, unsigned *flags, gp_error *error)
{
    for (const char *word; (word = strsep(&text, " ,;"));) {
        size_t index = 0;
        while (index < GP_RUN_FLAGS && !gp_same_name(word, gp_run_flag_name(index)))
            index++;
        if (index < GP_RUN_FLAGS)
            *flags |= 1U << index;
        else if (*word)
            return GP_REFUSE(
                error,
                "flags: '%s' is not loopback, software-roce, gpu-memory, aborted, "
                "sockets or wrong-results; rename the column if it holds something else",
                word);
    }
    return GP_OK;
}

static gp_status fill_run(const sheet *state, int column, gp_run *run, gp_error *error)
{
    const char *cell = gp_table_cell(state->table, column);
    const gp_column_role role = state->columns.roles[column];
    if (role >= GP_LATER_COLUMN && *cell)
        GP_TRY(gp_run_set_label(run, state->table->columns[column].heading, cell, error));
    if (role == GP_LABEL_COLUMN || role == GP_END_COLUMN)
        return GP_OK;
    gp_text text;
    GP_TRY(gp_table_value(state->table, column, &text, error));
    if (!*text.text)
        return GP_OK;
    if (role == GP_FLAGS_COLUMN)
        return parse_flags(text.text, &run->flags, error);
    return gp_settings_parse(&run->settings, state->columns.settings[column], text.text,
                             GP_FROM_FILE, error);
}

/* What the row, or the heading of its result, says of its hosts and devices; or empty. */
static const char *end_text(const sheet *state, int label)
{
    const gp_column_role role = state->wide_column == GP_NO_COLUMN
                                    ? GP_UNNAMED_COLUMN
                                    : state->columns.roles[state->wide_column];
    if ((role == GP_PEER_COLUMN && label == GP_PEER) ||
        (role == GP_PORT_COLUMN && label == GP_ENDS))
        return state->table->columns[state->wide_column].name;
    const char *cell = gp_table_cell(state->table, state->columns.of_end_label[label]);
    return gp_table_is_blank(cell) ? "" : cell;
}

/* A lone `pair` column may name both hosts, as "n1 n2", "n1->n2" or "n1-n2". */
static gp_caption pair_in_row(const sheet *state)
{
    gp_caption caption = {0};
    if (!state->reading->fleet || state->columns.of_end_label[GP_NEAR] != GP_NO_COLUMN)
        return caption;
    const char *cell = gp_table_cell(state->table, gp_table_column(state->table, "pair"));
    gp_text words = gp_text_of("pair %s", cell);
    const size_t first = gp_first_of_two_names(cell, strlen(words.text) - strlen("pair "));
    if (words.text[strlen("pair ") + first] == '-')
        words.text[strlen("pair ") + first] = ' ';
    return gp_caption_read(words.text, &caption) ? caption : (gp_caption){0};
}

static gp_status label_ends(const sheet *state, gp_run *run, gp_error *error)
{
    const gp_caption named = pair_in_row(state);
    for (int end = 0; end < GP_ENDS && *named.hosts[GP_PEER].text; end++)
        GP_TRY(gp_run_set_label(run, gp_end_label(end), named.hosts[end].text, error));
    for (int label = 0; label < GP_END_LABELS; label++)
        if (*end_text(state, label))
            GP_TRY(gp_run_set_label(run, gp_end_label(label), end_text(state, label), error));
    const gp_text pair = gp_pair_label(gp_run_label(run, "node"), gp_run_label(run, "peer-node"));
    return *pair.text && !*gp_run_label(run, "pair")
               ? gp_run_set_label(run, "pair", pair.text, error)
               : GP_OK;
}

static void note_failed_row(const sheet *state, const char *what)
{
    gp_reading *reading = state->reading;
    const gp_word own[GP_ENDS] = {reading->node, reading->peer};
    const gp_caption caption = reading->caption;
    gp_word *names[GP_END_LABELS] = {&reading->node, &reading->peer, reading->caption.devices,
                                     reading->caption.devices + 1};
    const gp_caption named = pair_in_row(state);
    for (int end = 0; end < GP_ENDS && *named.hosts[GP_PEER].text; end++)
        *names[end] = named.hosts[end];
    for (int label = 0; label < GP_END_LABELS; label++)
        if (*end_text(state, label))
            *names[label] = gp_word_of(end_text(state, label), GP_NAME_BYTES);
    gp_reading_failed_run(reading, state->table->line, "the row %s, and is left out", what);
    reading->node = own[GP_NEAR];
    reading->peer = own[GP_PEER];
    reading->caption = caption;
}

static gp_status find_run(sheet *state, gp_error *error)
{
    const int width = state->table->width;
    bool same = state->run_cells[0] != NULL && !state->columns.is_wide;
    for (int column = 0; same && column < width; column++)
        same = state->columns.roles[column] <= GP_SIZE_COLUMN ||
               strcmp(state->run_cells[column], gp_table_cell(state->table, column)) == 0;
    if (same)
        return GP_OK;
    gp_measurements *table = &state->reading->import->measurements;
    GP_TRY(gp_measurements_add_run(table, &(gp_settings){0}, state->table->file, error));
    gp_run *run = &table->runs[table->run_count - 1];
    if (state->table->stream || state->reading->fleet)
        GP_TRY(gp_reading_label(state->reading, run, error));
    for (int column = 0; column < width; column++) {
        state->run_cells[column] = gp_table_cell(state->table, column);
        if (state->columns.roles[column] > GP_SIZE_COLUMN)
            GP_TRY(fill_run(state, column, run, error));
    }
    return label_ends(state, run, error);
}

static gp_status parse_size(const char *text, gp_measurement *row, gp_error *error)
{
    double bytes = -1;
    row->is_empty_message = gp_quantity_parse(text, GP_BYTES, &bytes, NULL) == GP_OK && bytes == 0;
    if (row->is_empty_message)
        return GP_OK;
    gp_settings checked = {0};
    GP_TRY(gp_settings_parse(&checked, GP_SET_SIZE, text, GP_FROM_FILE, error));
    row->size_bytes = checked.number[GP_SET_SIZE];
    return GP_OK;
}

static gp_status parse_also(char *text, gp_measurement *row, gp_error *error)
{
    for (const char *item; (item = strsep(&text, "&"));) {
        gp_metric metric;
        double value;
        GP_TRY(gp_measured_parse(item, &metric, &value, error));
        row->also[metric] = metric == row->metric ? 0 : value;
    }
    return GP_OK;
}

static gp_status parse_row_cell(gp_column_role role, char *text, gp_measurement *row,
                                gp_error *error)
{
    if (role == GP_ALSO_COLUMN)
        return parse_also(text, row, error);
    if (role == GP_SIZE_COLUMN)
        return parse_size(text, row, error);
    GP_TRY(gp_quantity_parse(text, GP_SHARE, &row->spread, error));
    return row->spread < 0 ? GP_REFUSE(error, "spread: '%s' is negative", text) : GP_OK;
}

/* Of several figures the first is the result, unless the benchmark is one of latency. */
static gp_status take_result(const sheet *state, int column, gp_run *run, gp_measurement *row,
                             gp_error *error)
{
    gp_text text;
    GP_TRY(gp_table_value(state->table, column, &text, error));
    if (!*text.text || (row->value > 0 && strtod(text.text, NULL) == 0))
        return GP_OK;
    gp_metric metric;
    double value;
    GP_TRY(gp_measured_parse(text.text, &metric, &value, error));
    const char *name = gp_settings_name(&run->settings, GP_SET_BENCHMARK);
    const bool is_perftest = !*name && gp_table_is_called(state->table, column, "bw-average");
    const double factor = gp_copied_unit_factor(text.text, is_perftest ? "ib_write_bw" : name,
                                                &state->reading->import->warnings);
    value *= factor;
    const gp_benchmark *benchmark;
    if (row->value > 0 && metric != row->metric) {
        const bool outranks = metric == GP_LATENCY &&
                              gp_benchmark_find(name, &benchmark, NULL) == GP_OK &&
                              benchmark->metric == GP_LATENCY;
        row->also[outranks ? row->metric : metric] = outranks ? row->value : value;
        if (!outranks)
            return GP_OK;
    }
    row->metric = metric;
    row->value = value;
    gp_run_note_unit(run, text.text, factor);
    return GP_OK;
}

static bool is_summary_row(const sheet *state)
{
    static const char *const WORDS[] = {"total", "totals", "sum", "average", "mean"};
    for (size_t i = 0; i < GP_COUNT(WORDS); i++)
        if (gp_same_name(gp_table_cell(state->table, 0), WORDS[i]))
            return !*gp_table_cell(state->table, gp_table_column(state->table, "benchmark")) ||
                   state->columns.roles[0] < GP_LATER_COLUMN;
    return false;
}

/* The first of the row's cells that holds a result, or GP_NO_COLUMN. */
static gp_status find_result(const sheet *state, int *column, gp_error *error)
{
    for (gp_column_role role = GP_MEASURED_COLUMN; role <= GP_LATENCY_COLUMN; role++) {
        gp_text text;
        *column = state->columns.of_role[role];
        GP_TRY(gp_table_value(state->table, *column, &text, error));
        if (*text.text)
            return GP_OK;
    }
    *column = GP_NO_COLUMN;
    return GP_OK;
}

static gp_status add_row(sheet *state, gp_error *error)
{
    gp_measurements *table = &state->reading->import->measurements;
    const int *columns = state->columns.of_role;
    GP_TRY(find_run(state, error));
    gp_measurement row = {.run = table->run_count - 1, .line = state->table->line};
    for (gp_column_role role = GP_MEASURED_COLUMN; role <= GP_LATENCY_COLUMN; role++)
        GP_TRY(take_result(state, columns[role], &table->runs[row.run], &row, error));
    if (state->columns.is_wide)
        GP_TRY(take_result(state, state->wide_column, &table->runs[row.run], &row, error));
    for (gp_column_role role = GP_ALSO_COLUMN; role <= GP_SIZE_COLUMN; role++) {
        gp_text text;
        GP_TRY(gp_table_value(state->table, columns[role], &text, error));
        if (*text.text)
            GP_TRY(parse_row_cell(role, text.text, &row, error));
    }
    return gp_measurements_add_row(table, &row, error);
}

/* In a fleet's table, a word or a zero stands for a run that failed. */
static bool is_failed_result(const sheet *state, int column)
{
    const char *cell = gp_table_cell(state->table, column);
    const char *figure = cell + strspn(cell, "+0., ");
    /* A figure that is oddly written is to be refused. */
    const bool is_word = isalpha((unsigned char)*cell) || strchr("#-?", *cell);
    const bool is_zero = figure != cell && !isdigit((unsigned char)*figure);
    return (state->reading->fleet || state->columns.is_wide) && (is_word || is_zero);
}

/* A matrix need not be full, and has nothing to say of a host against itself. */
static gp_status take_wide_row(sheet *state, gp_error *error)
{
    for (int column = 0; column < state->table->width; column++) {
        const gp_column_role role = state->columns.roles[column];
        state->wide_column = column;
        if ((role != GP_PORT_COLUMN && role != GP_PEER_COLUMN) ||
            (role == GP_PEER_COLUMN &&
             (gp_table_is_blank(gp_table_cell(state->table, column)) ||
              !strcmp(end_text(state, GP_NEAR), end_text(state, GP_PEER)))))
            continue;
        if (is_failed_result(state, column))
            note_failed_row(state, "has a cell with no result");
        else
            GP_TRY(add_row(state, error));
    }
    state->wide_column = GP_NO_COLUMN;
    return GP_OK;
}

static gp_status take_row(sheet *state, gp_error *error)
{
    const bool is_cut = state->table->is_cut;
    if (!is_cut && is_summary_row(state)) {
        gp_reading_warn(state->reading, state->table->line,
                        "the row is a total or an average, and is left out");
        return GP_OK;
    }
    if (!is_cut && state->columns.is_wide)
        return take_wide_row(state, error);
    int measured = GP_NO_COLUMN;
    if (!is_cut)
        GP_TRY(find_result(state, &measured, error));
    if (measured == GP_NO_COLUMN || is_failed_result(state, measured)) {
        note_failed_row(state, is_cut ? "is cut off" : "has no result");
        return GP_OK;
    }
    const char *result = gp_table_cell(state->table, measured),
               *next = gp_table_cell(state->table, measured + 1);
    if (state->table->row.count > state->table->width && !result[strspn(result, "0123456789")] &&
        isdigit((unsigned char)*next))
        return GP_REFUSE(error,
                         "the row has a cell too many, and '%.20s,%.20s' looks like one number; "
                         "write it with a point",
                         result, next);
    return add_row(state, error);
}

static gp_status take_rows(sheet *state, gp_error *error)
{
    gp_reading *reading = state->reading;
    const int *columns = state->columns.of_role;
    state->columns.is_of_fleet = reading->fleet != NULL;
    GP_TRY(gp_headings_assign(state->table, reading->catalogue, &state->columns,
                              &reading->import->warnings, error));
    gp_column_role result = GP_MEASURED_COLUMN;
    while (result < GP_LATENCY_COLUMN && columns[result] == GP_NO_COLUMN)
        result++;
    gp_table_settle_numbers(state->table, columns[result], columns[GP_UNIT_COLUMN]);
    gp_import *import = reading->import;
    const size_t first_row = import->measurements.row_count;
    gp_later_columns_check(state->table, reading->catalogue, &state->columns, &import->warnings);
    while (gp_table_next(state->table))
        GP_TRY(take_row(state, error));
    gp_later_columns_settle(state->table, &state->columns, &import->measurements, first_row,
                            &import->warnings);
    return GP_OK;
}

gp_status gp_measurement_csv_read(gp_reading *reading, gp_table *table, gp_table_ends *ends,
                                  gp_error *error)
{
    const size_t rows = reading->import->measurements.row_count;
    gp_side_release(reading->last_side, reading->import);
    GP_TRY(gp_table_load(table, reading->lines, ends, error));
    const gp_status status =
        take_rows(&(sheet){.reading = reading, .table = table, .wide_column = GP_NO_COLUMN}, error);
    if (reading->import->measurements.row_count > rows)
        reading->found_some = true;
    else if (!*reading->last_warning.message)
        gp_reading_warn(reading, table->header_line, "the table has a header and no rows");
    return gp_table_close(table, status, error);
}
