#include "calibrate/import/measurement_csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/table.h"
#include "model/names.h"

/* The roles up to SIZE belong to a row; the others to its run. */
typedef enum role { UNNAMED, MEASURED, UNIT, ALSO, SPREAD, SIZE, FLAGS, SETTING, LABEL } role;

typedef struct sheet {
    gp_reading *reading;
    gp_table *table;
    role roles[GP_MAX_COLUMNS];
    gp_setting settings[GP_MAX_COLUMNS];
    int column_of[FLAGS + 1];
    char *run_cells[GP_MAX_COLUMNS]; /* those of the last run, to tell when the next begins */
    bool has_run;
} sheet;

static const char *const REQUIRED[] = {"measured", NULL};

static role role_of(const char *name, gp_setting *setting)
{
    static const char *const NAMES[] = {"",       "measured", "unit", "also-measured",
                                        "spread", "size",     "flags"};
    for (role known = UNNAMED; known <= FLAGS; known++)
        if (gp_same_name(name, NAMES[known]))
            return known;
    return gp_setting_find(name, setting, NULL) == GP_OK ? SETTING : LABEL;
}

gp_status gp_measurement_csv_starts(gp_reading *reading, bool *starts, gp_error *error)
{
    gp_table *table = NULL;
    if (strcasestr(reading->line->text, "measured"))
        GP_TRY(gp_table_open_at(reading->lines, reading->line, REQUIRED, &table, error));
    /* Below the first line, the word alone could be prose. */
    *starts = table && reading->line->number == 1;
    for (int column = 0; table && !*starts && column < gp_table_width(table); column++) {
        gp_setting setting;
        const role found = role_of(gp_table_name(table, column), &setting);
        *starts = found == SIZE || found == SETTING;
    }
    gp_table_close(table);
    return GP_OK;
}

static void warn_if_misspelt(sheet *state, const char *name)
{
    static const char *const USUAL[] = {"case",   "health",     "group", "inferred",  "source",
                                        "device", "link-layer", "tool",  "unmodelled"};
    for (size_t i = 0; i < GP_COUNT(USUAL); i++)
        if (gp_same_name(name, USUAL[i]))
            return;
    gp_setting meant = GP_SET_SIZE;
    if (strcasestr(name, "size") || gp_same_name(name, "bytes") ||
        gp_setting_is_misspelt(name, &meant))
        gp_reading_warn(state->reading, state->reading->line->number,
                        "column '%.64s' is no setting, so it is only a label; did you mean '%s'?",
                        name, gp_setting_name(meant).text);
}

static gp_status assign_roles(sheet *state, gp_error *error)
{
    for (role known = UNNAMED; known <= FLAGS; known++)
        state->column_of[known] = GP_NO_COLUMN;
    for (int column = 0; column < gp_table_width(state->table); column++) {
        const char *name = gp_table_name(state->table, column);
        const role found = state->roles[column] = role_of(name, &state->settings[column]);
        if (found == LABEL)
            warn_if_misspelt(state, name);
        else if (found != UNNAMED && gp_table_column(state->table, name) != column)
            return GP_REFUSE(error, "two columns are called '%s'; keep one", name);
        if (found <= FLAGS)
            state->column_of[found] = column;
    }
    return GP_OK;
}

static bool is_blank(const char *cell)
{
    return !*cell || strcmp(cell, "-") == 0 || strcmp(cell, "?") == 0 ||
           strcasecmp(cell, "n/a") == 0;
}

/* A bare number takes the unit of its heading, as in "cable (km)", or of the `unit` column. */
static gp_status cell_with_unit(const sheet *state, int column, gp_text *text, gp_error *error)
{
    const char *cell = gp_table_cell(state->table, column);
    const char *unit = gp_table_unit(state->table, column);
    const char *own_unit = gp_table_cell(state->table, state->column_of[UNIT]);
    if (column == state->column_of[MEASURED] && *own_unit)
        unit = own_unit;
    const size_t length = strlen(cell);
    if (length + strlen(unit) + 2 > sizeof text->text)
        return GP_REFUSE(error, "%s: '%.40s...' is too long", gp_table_name(state->table, column),
                         cell);
    const bool is_bare = length && *unit && isdigit((unsigned char)cell[length - 1]);
    *text =
        gp_text_of("%s%s%s", is_blank(cell) ? "" : cell, is_bare ? " " : "", is_bare ? unit : "");
    return GP_OK;
}

static gp_status parse_flags(char *text, unsigned *flags, gp_error *error)
{
    for (const char *word; (word = strsep(&text, " ,;"));) {
        size_t index = 0;
        while (index < GP_RUN_FLAGS && !gp_same_name(word, gp_run_flag_name(index)))
            index++;
        if (index < GP_RUN_FLAGS)
            *flags |= 1U << index;
        else if (*word)
            return GP_REFUSE(error,
                             "flags: '%s' is not loopback, software-roce, gpu-memory or aborted; "
                             "rename the column if it holds something else",
                             word);
    }
    return GP_OK;
}

static gp_status fill_run(const sheet *state, int column, gp_run *run, gp_error *error)
{
    const char *cell = gp_table_cell(state->table, column);
    if (state->roles[column] == LABEL)
        return *cell ? gp_run_set_label(run, gp_table_heading(state->table, column), cell, error)
                     : GP_OK;
    gp_text text;
    GP_TRY(cell_with_unit(state, column, &text, error));
    if (!*text.text)
        return GP_OK;
    if (state->roles[column] == FLAGS)
        return parse_flags(text.text, &run->flags, error);
    return gp_settings_parse(&run->settings, state->settings[column], text.text, GP_FROM_FILE,
                             error);
}

static gp_status find_run(sheet *state, gp_error *error)
{
    const int width = gp_table_width(state->table);
    bool same = state->has_run;
    for (int column = 0; same && column < width; column++)
        same = state->roles[column] <= SIZE ||
               strcmp(state->run_cells[column], gp_table_cell(state->table, column)) == 0;
    if (same)
        return GP_OK;
    gp_measurements *table = &state->reading->import->measurements;
    GP_TRY(gp_measurements_add_run(table, &(gp_settings){0}, gp_lines_name(state->reading->lines),
                                   error));
    for (int column = 0; column < width; column++) {
        if (state->roles[column] <= SIZE)
            continue;
        free(state->run_cells[column]);
        if (!(state->run_cells[column] = strdup(gp_table_cell(state->table, column))))
            return GP_NO_MEMORY(error);
        GP_TRY(fill_run(state, column, &table->runs[table->run_count - 1], error));
    }
    state->has_run = true;
    return GP_OK;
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

static gp_status parse_row_cell(role kind, char *text, gp_measurement *row, gp_error *error)
{
    switch (kind) {
    case MEASURED:
        return gp_measured_parse(text, &row->metric, &row->value, error);
    case ALSO:
        return parse_also(text, row, error);
    case SPREAD:
        GP_TRY(gp_quantity_parse(text, GP_SHARE, &row->spread, error));
        return row->spread < 0 ? GP_REFUSE(error, "spread: '%s' is negative", text) : GP_OK;
    case SIZE:
        return parse_size(text, row, error);
    default:
        return GP_OK;
    }
}

static bool is_summary_row(const sheet *state)
{
    static const char *const WORDS[] = {"total", "totals", "sum", "average", "mean"};
    for (size_t i = 0; i < GP_COUNT(WORDS); i++)
        if (gp_same_name(gp_table_cell(state->table, 0), WORDS[i]))
            return !*gp_table_cell(state->table, gp_table_column(state->table, "benchmark")) ||
                   state->roles[0] != LABEL;
    return false;
}

static gp_status take_row(sheet *state, gp_error *error)
{
    const gp_line *line = state->reading->line;
    const bool is_cut =
        line->is_unfinished && gp_table_row_width(state->table) < gp_table_width(state->table);
    const char *fault = is_cut                  ? "is cut off"
                        : is_summary_row(state) ? "is a total or an average"
                        : is_blank(gp_table_cell(state->table, state->column_of[MEASURED]))
                            ? "has nothing under 'measured'"
                            : NULL;
    if (fault) {
        gp_reading_warn(state->reading, line->number, "the row %s, and is left out", fault);
        return GP_OK;
    }
    const int measured = state->column_of[MEASURED];
    const char *result = gp_table_cell(state->table, measured),
               *next = gp_table_cell(state->table, measured + 1);
    if (gp_table_row_width(state->table) > gp_table_width(state->table) &&
        !result[strspn(result, "0123456789")] && isdigit((unsigned char)*next))
        return GP_REFUSE(error,
                         "the row has a cell too many, and '%.20s,%.20s' looks like one number; "
                         "write it with a point",
                         result, next);
    gp_measurement row = {.line = line->number};
    for (role kind = MEASURED; kind <= SIZE; kind++) {
        gp_text text;
        GP_TRY(cell_with_unit(state, state->column_of[kind], &text, error));
        if (*text.text)
            GP_TRY(parse_row_cell(kind, text.text, &row, error));
    }
    GP_TRY(find_run(state, error));
    gp_measurements *table = &state->reading->import->measurements;
    row.run = table->run_count - 1;
    gp_text copied;
    GP_TRY(cell_with_unit(state, measured, &copied, error));
    row.value *= gp_copied_unit_factor(
        copied.text, gp_settings_name(&table->runs[row.run].settings, GP_SET_BENCHMARK),
        &state->reading->import->warnings);
    return gp_measurements_add_row(table, &row, error);
}

static gp_status located(const sheet *state, gp_status status, gp_error *error)
{
    if (status != GP_OK)
        gp_lines_locate(state->reading->lines, error);
    return status;
}

static gp_status read_rows(sheet *state, bool (*ends_table)(gp_reading *), gp_error *error)
{
    gp_reading *reading = state->reading;
    GP_TRY(located(state, assign_roles(state, error), error));
    for (;;) {
        GP_TRY(gp_lines_next(reading->lines, &reading->line, error));
        if (!reading->line)
            return GP_OK;
        bool is_header;
        GP_TRY(gp_measurement_csv_starts(reading, &is_header, error));
        if (is_header || ends_table(reading)) {
            gp_lines_repeat(reading->lines);
            return GP_OK;
        }
        bool has_row;
        GP_TRY(gp_table_take(state->table, reading->line, &has_row, error));
        if (has_row)
            GP_TRY(located(state, take_row(state, error), error));
    }
}

gp_status gp_measurement_csv_read(gp_reading *reading, bool (*ends_table)(gp_reading *reading),
                                  gp_error *error)
{
    gp_table *table;
    GP_TRY(gp_table_open_at(reading->lines, reading->line, REQUIRED, &table, error));
    const size_t line = reading->line->number, rows = reading->import->measurements.row_count;
    sheet state = {.reading = reading, .table = table};
    const gp_status status = read_rows(&state, ends_table, error);
    for (int column = 0; column < gp_table_width(table); column++)
        free(state.run_cells[column]);
    gp_table_close(table);
    if (reading->import->measurements.row_count > rows)
        reading->found_some = true;
    else if (!*reading->last_warning)
        gp_reading_warn(reading, line, "the table has a header and no rows");
    return status;
}
