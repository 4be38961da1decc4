#include "calibrate/import/table.h"

#include <csv.h>
#include <string.h>

#include "model/csv.h"
#include "model/names.h"
#include "model/units.h"

enum { ROW_BYTES = GP_MAX_LINE_BYTES + GP_MAX_COLUMNS };

typedef struct row {
    char bytes[ROW_BYTES];
    char *cells[GP_MAX_COLUMNS];
    size_t used;
    int count;
    bool is_whole, overflows;
} row;

struct gp_table {
    gp_lines *lines;
    unsigned char separator;
    bool is_mail_quoted;
    row header, current;
    char name_bytes[ROW_BYTES];
    const char *names[GP_MAX_COLUMNS], *units[GP_MAX_COLUMNS];
};

static void take_cell(void *bytes, size_t length, void *context)
{
    row *into = context;
    if (into->count == GP_MAX_COLUMNS || into->used + length >= sizeof into->bytes) {
        into->overflows |= length > 0;
        return;
    }
    char *cell = into->bytes + into->used;
    if (length)
        memcpy(cell, bytes, length);
    cell[length] = '\0';
    into->cells[into->count++] = gp_trim(cell);
    into->used += length + 1;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((row *)context)->is_whole = true;
}

static int is_plain_space(unsigned char letter)
{
    return letter == ' ';
}

static void start_row(struct csv_parser *parser, unsigned char separator, row *into)
{
    csv_init(parser, CSV_REPALL_NL);
    csv_set_delim(parser, separator);
    csv_set_space_func(parser, is_plain_space);
    into->used = 0;
    into->count = 0;
    into->is_whole = into->overflows = false;
}

static bool feed(struct csv_parser *parser, const char *text, row *into)
{
    const size_t length = strlen(text);
    return csv_parse(parser, text, length, take_cell, end_row, into) == length &&
           csv_parse(parser, "\n", 1, take_cell, end_row, into) == 1;
}

static void part_name_and_unit(gp_table *table, int column)
{
    const char *heading = table->header.cells[column];
    char *name = table->name_bytes + (heading - table->header.bytes);
    const size_t length = strlen(heading);
    memcpy(name, heading, length + 1);
    char *bracket = strpbrk(name, "([");
    table->units[column] = "";
    if (bracket && strchr(")]", name[length - 1])) {
        *bracket = name[length - 1] = '\0';
        table->units[column] = gp_trim(bracket + 1);
    }
    table->names[column] = gp_trim(name + (column == 0 && *name == '#'));
}

static bool read_header(gp_table *table, const char *text, const char *const *required)
{
    struct csv_parser parser;
    start_row(&parser, table->separator, &table->header);
    bool found = feed(&parser, text, &table->header) && table->header.is_whole;
    csv_free(&parser);
    for (int column = 0; column < table->header.count; column++)
        part_name_and_unit(table, column);
    for (; found && *required; required++)
        found = gp_table_column(table, *required) != GP_NO_COLUMN;
    return found;
}

gp_status gp_table_open_at(gp_lines *lines, const gp_line *line, const char *const *required,
                           gp_table **table, gp_error *error)
{
    gp_table *opened = malloc(sizeof *opened);
    *table = NULL;
    if (!opened)
        return GP_NO_MEMORY(error);
    opened->lines = lines;
    opened->is_mail_quoted = line->unquoted != line->whole;
    opened->current.count = 0;
    /* The comma comes last, and is tried even when absent, for a table of one column. */
    for (const char *separator = "\t;|,"; *separator; separator++) {
        opened->separator = (unsigned char)*separator;
        if ((*separator != ',' && !strchr(line->unquoted, *separator)) ||
            !read_header(opened, line->unquoted, required))
            continue;
        if (opened->header.overflows) {
            free(opened);
            return GP_REFUSE(error, "%s:%zu: a table has at most %d columns", gp_lines_name(lines),
                             line->number, GP_MAX_COLUMNS);
        }
        *table = opened;
        return GP_OK;
    }
    free(opened);
    return GP_OK;
}

gp_status gp_table_open(gp_lines *lines, const char *const *required, gp_table **table,
                        gp_error *error)
{
    for (const gp_line *line;;) {
        GP_TRY(gp_lines_next(lines, &line, error));
        if (!line)
            break;
        GP_TRY(gp_table_open_at(lines, line, required, table, error));
        if (*table)
            return GP_OK;
    }
    gp_text names = {""};
    for (size_t i = 0; required[i]; i++)
        names = gp_text_of("%s%s%.*s", names.text, i ? ", " : "", (int)strcspn(required[i], "|"),
                           required[i]);
    return GP_REFUSE(error, "%s has no header line with the columns %s", gp_lines_name(lines),
                     names.text);
}

/* A quoted cell may run over several lines. */
static gp_status read_cells(gp_table *table, struct csv_parser *parser, const gp_line *line,
                            gp_error *error)
{
    const size_t first = line->number;
    for (size_t bytes = 0; line && bytes <= GP_MAX_LINE_BYTES;) {
        const char *text = table->is_mail_quoted ? line->unquoted : line->whole;
        if (!feed(parser, text, &table->current))
            return GP_NO_MEMORY(error);
        if (table->current.is_whole)
            return GP_OK;
        bytes += strlen(text) + 1;
        GP_TRY(gp_lines_next(table->lines, &line, error));
    }
    return GP_REFUSE(error, "%s:%zu: a quotation mark is never closed", gp_lines_name(table->lines),
                     first);
}

static bool repeats_header(const gp_table *table)
{
    for (int column = 0; column < table->header.count; column++)
        if (!gp_same_name(gp_table_cell(table, column), table->header.cells[column]))
            return false;
    return true;
}

/* Text beyond the last column means that some cells stand under the wrong names. */
static gp_status check_width(const gp_table *table, size_t line, gp_error *error)
{
    bool spills = table->current.overflows;
    for (int column = table->header.count; column < table->current.count; column++)
        spills |= *table->current.cells[column] != '\0';
    if (!spills)
        return GP_OK;
    return GP_REFUSE(error,
                     "%s:%zu: the row has more cells than the header's %d; put quotation marks "
                     "round a value that holds a '%c'",
                     gp_lines_name(table->lines), line, table->header.count, table->separator);
}

gp_status gp_table_take(gp_table *table, const gp_line *line, bool *has_row, gp_error *error)
{
    *has_row = false;
    const size_t number = line->number;
    const bool is_comment =
        *line->text == '#' && (line->text[1] == ' ' || !strchr(line->whole, table->separator));
    const bool is_fence = strncmp(line->unquoted + strspn(line->unquoted, " "), "```", 3) == 0;
    if (is_comment || is_fence || !line->text[strspn(line->text, ",;|\" -=:+")])
        return GP_OK;
    struct csv_parser parser;
    start_row(&parser, table->separator, &table->current);
    const gp_status status = read_cells(table, &parser, line, error);
    csv_free(&parser);
    GP_TRY(status);
    GP_TRY(check_width(table, number, error));
    *has_row = !repeats_header(table);
    return GP_OK;
}

gp_status gp_table_next(gp_table *table, bool *has_row, gp_error *error)
{
    for (*has_row = false; !*has_row;) {
        const gp_line *line;
        GP_TRY(gp_lines_next(table->lines, &line, error));
        if (!line)
            break;
        GP_TRY(gp_table_take(table, line, has_row, error));
    }
    return GP_OK;
}

int gp_table_width(const gp_table *table)
{
    return table->header.count;
}

int gp_table_column(const gp_table *table, const char *name)
{
    gp_text spellings = gp_text_of("%s", name);
    char *rest = spellings.text;
    for (const char *spelling; (spelling = strsep(&rest, "|"));)
        for (int column = 0; column < table->header.count; column++)
            if (gp_same_name(table->names[column], spelling))
                return column;
    return GP_NO_COLUMN;
}

const char *gp_table_heading(const gp_table *table, int column)
{
    return column == GP_NO_COLUMN ? "" : gp_csv_unguarded(table->header.cells[column]);
}

const char *gp_table_name(const gp_table *table, int column)
{
    return column == GP_NO_COLUMN ? "" : table->names[column];
}

const char *gp_table_unit(const gp_table *table, int column)
{
    return column == GP_NO_COLUMN ? "" : table->units[column];
}

const char *gp_table_cell(const gp_table *table, int column)
{
    const bool exists = column != GP_NO_COLUMN && column < table->current.count;
    return exists ? gp_csv_unguarded(table->current.cells[column]) : "";
}

int gp_table_row_width(const gp_table *table)
{
    return table->current.count;
}

void gp_table_close(gp_table *table)
{
    free(table);
}
