#include "calibrate/import/table/table.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/names.h"
#include "model/base/strings.h"
#include "model/base/units.h"
#include "model/io/csv.h"
#include "model/text/tidy.h"

/* In `rows`, each of these is followed by its cells. */
typedef struct stored_row {
    size_t line;
    int count;
    bool is_unfinished;
} stored_row;

static void take_cell(void *bytes, size_t length, void *context)
{
    gp_table_row *into = context;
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
    ((gp_table_row *)context)->is_whole = true;
}

static int is_plain_space(unsigned char letter)
{
    return letter == ' ';
}

static void start_row(struct csv_parser *parser, char separator, gp_table_row *into)
{
    csv_init(parser, CSV_REPALL_NL);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_space_func(parser, is_plain_space);
    into->used = 0;
    into->count = 0;
    into->is_whole = into->overflows = false;
}

static bool feed(struct csv_parser *parser, const char *text, gp_table_row *into)
{
    const size_t length = strlen(text);
    return csv_parse(parser, text, length, take_cell, end_row, into) == length &&
           csv_parse(parser, "\n", 1, take_cell, end_row, into) == 1;
}

/* Without brackets, only what could hardly be anything else: "link_b" is no link in bytes. */
static bool is_unit(const char *word)
{
    if (strlen(word) < 2)
        return *word == 'm';
    return gp_unit_scale(word, GP_METRES) > 0 || gp_unit_scale(word, GP_BYTES) > 0 ||
           gp_unit_scale(word, GP_SECONDS) > 0 || gp_unit_scale(word, GP_FREQUENCY) > 0 ||
           (strlen(word) > 2 && gp_unit_scale(word, GP_BIT_RATE) > 0);
}

/* Cuts the unit from "length_m", "Length in m", "Length/m" or "Bandwidth Gb/s", and returns it. */
static const char *cut_last_unit(char *name)
{
    const size_t length = strlen(name);
    for (char *at = name + (length > GP_UNIT_BYTES ? length - GP_UNIT_BYTES : 0); *at; at++) {
        if (at == name || !strchr(" _-/", *at) || !is_unit(at + 1))
            continue;
        char *end = at;
        if (end - name > 3 && strchr(" _-", end[-3]) && strncasecmp(end - 2, "in", 2) == 0)
            end -= 3;
        while (end != name && strchr(" ,/", end[-1]))
            end--;
        *end = '\0';
        return at + 1;
    }
    return "";
}

/* `name` has room for a copy of the heading. */
static gp_column column_headed(const char *heading, char *name)
{
    gp_column column = {.heading = gp_csv_unguarded(heading)};
    memcpy(name, heading, strlen(heading) + 1);
    gp_tidy_brackets(name);
    size_t length = strlen(name);
    while (length && strchr("*`:", name[length - 1]))
        name[--length] = '\0';
    char *bracket = strpbrk(name, "([");
    if (bracket && strchr(")]", name[length - 1])) {
        *bracket = name[length - 1] = '\0';
        const char *unit = gp_trim(bracket + 1);
        column.unit = unit + (strncasecmp(unit, "in ", 3) == 0 ? 3 : 0);
    } else {
        column.unit = is_unit(name) ? name : cut_last_unit(name);
    }
    /* A lone '#' numbers the rows. */
    column.name = gp_trim(name + (strcmp(name, "#") ? strspn(name, "#*`") : 0));
    return column;
}

/* Two or more spaces part the cells of an aligned table. */
static bool feed_line(const gp_table *table, struct csv_parser *parser, const char *text,
                      gp_table_row *row)
{
    if (!table->is_aligned)
        return feed(parser, text, row);
    char *tabbed = strdup(text + strspn(text, " "));
    for (char *gap = tabbed; gap && (gap = strstr(gap, "  ")); gap += 1 + strspn(gap + 1, " "))
        *gap = gap[strspn(gap, " ")] ? '\t' : ' ';
    const bool is_fed = tabbed && feed(parser, tabbed, row);
    free(tabbed);
    return is_fed;
}

static bool has_columns(gp_table *table, const char *text, const char *const *required)
{
    gp_table_row *header = &table->header;
    struct csv_parser parser;
    start_row(&parser, table->style.separator, header);
    bool found = feed_line(table, &parser, text, header) && header->is_whole;
    csv_free(&parser);
    table->width = header->count;
    for (int i = 0; i < table->width; i++)
        table->columns[i] =
            column_headed(header->cells[i], table->name_bytes + (header->cells[i] - header->bytes));
    for (; found && *required; required++)
        found = gp_table_column(table, *required) != GP_NO_COLUMN;
    return found;
}

/* The comma comes last, and is tried even when absent, for a table of one column. */
static bool find_separator(gp_table *table, const char *text, const char *const *required)
{
    for (const char *separator = "\t;|,"; text && *separator; separator++) {
        table->style = (gp_number_style){.separator = *separator};
        if ((*separator == ',' || strchr(text, *separator)) && has_columns(table, text, required))
            return true;
    }
    return false;
}

bool gp_table_read_header(gp_table *table, const gp_line *line, const char *const *required)
{
    table->has_prefix = line->has_prefix;
    table->is_mail_quoted = line->unquoted != line->whole;
    table->header_line = line->number;
    table->stream = line->stream;
    table->is_aligned = false;
    return find_separator(table, line->wrapped, required) ||
           find_separator(table, line->unquoted, required);
}

bool gp_table_read_aligned_header(gp_table *table, const gp_line *line, const char *const *required)
{
    gp_table_read_header(table, line, required);
    table->is_aligned = true;
    table->style = (gp_number_style){.separator = '\t'};
    return has_columns(table, line->unquoted, required) && table->width > 1;
}

gp_status gp_table_open(gp_table *table, gp_lines *lines, const char *const *required,
                        gp_error *error)
{
    for (const gp_line *line;;) {
        GP_TRY(gp_lines_next(lines, &line, error));
        if (!line)
            break;
        if (gp_table_read_header(table, line, required))
            return gp_table_load(table, lines, NULL, error);
    }
    gp_text names = {""};
    for (size_t i = 0; required[i]; i++)
        names = gp_text_of("%s%s%.*s", names.text, i ? ", " : "", (int)strcspn(required[i], "|"),
                           required[i]);
    return GP_REFUSE(error, "%s has no header line with the columns %s", gp_lines_name(lines),
                     names.text);
}

/* Only under a header with a prefix do rows have one; a first cell may merely look like one. */
static const char *row_text(const gp_table *table, const gp_line *line)
{
    if (table->has_prefix)
        return line->unquoted;
    return table->is_mail_quoted ? gp_tidy_skip_quoting(line->whole) : line->whole;
}

/* A quoted cell may run over several lines. */
static gp_status read_cells(gp_table *table, gp_lines *lines, struct csv_parser *parser,
                            const gp_line *line, gp_error *error)
{
    for (size_t bytes = 0; line && bytes <= GP_MAX_LINE_BYTES;) {
        const char *text = row_text(table, line);
        if (!feed_line(table, parser, text, &table->row))
            return GP_NO_MEMORY(error);
        if (table->row.is_whole)
            return GP_OK;
        bytes += strlen(text) + 1;
        GP_TRY(gp_lines_next(lines, &line, error));
    }
    return GP_REFUSE(error, "%s:%zu: a quotation mark is never closed", table->file, table->line);
}

/* Whether `own` is the first spelling of `name`, but for case and what joins words. */
static bool is_called(const char *own, const char *name)
{
    for (const char *end = name + strcspn(name, "|");; own++, name++) {
        own += strspn(own, " -_.\n");
        while (name != end && strchr(" -_.\n", *name))
            name++;
        if (name == end || tolower((unsigned char)*own) != tolower((unsigned char)*name))
            return name == end && !*own;
    }
}

static bool repeats_header(const gp_table *table)
{
    for (int column = 0; column < table->width; column++)
        if (!is_called(gp_table_cell(table, column), table->header.cells[column]))
            return false;
    return true;
}

static gp_text without_brackets(const char *cell)
{
    cell += strspn(cell, "([");
    return gp_text_of("%.*s", (int)strcspn(cell, ")]"), cell);
}

/* A header's second row may hold its units. */
static bool take_units(gp_table *table)
{
    for (int column = 0; column < table->width; column++) {
        const char *cell = gp_table_cell(table, column);
        const gp_text unit = without_brackets(cell);
        if (*cell && !is_unit(unit.text) && strcmp(unit.text, "B") != 0)
            return false;
    }
    for (int column = 0; column < table->width; column++) {
        const gp_text unit = without_brackets(gp_table_cell(table, column));
        if (*unit.text) {
            snprintf(table->unit_row[column], GP_UNIT_BYTES, "%.*s", GP_UNIT_BYTES - 1, unit.text);
            table->columns[column].unit = table->unit_row[column];
        }
    }
    return true;
}

/* Text beyond the last column means that some cells stand under the wrong names. */
static gp_status check_width(const gp_table *table, gp_error *error)
{
    if (table->is_aligned && table->row.count != table->width)
        return GP_REFUSE(
            error,
            "%s:%zu: the row does not have the header's %d cells; separate them by two "
            "or more spaces, and write '-' in an empty one",
            table->file, table->line, table->width);
    bool spills = table->row.overflows;
    for (int column = table->width; column < table->row.count; column++)
        spills |= *table->row.cells[column] != '\0';
    if (!spills)
        return GP_OK;
    return GP_REFUSE(error,
                     "%s:%zu: the row has more cells than the header's %d; put quotation marks "
                     "round a value that holds a '%c'",
                     table->file, table->line, table->width, table->style.separator);
}

static gp_status store_row(gp_table *table, gp_lines *lines, const gp_line *line, FILE *store,
                           gp_error *error)
{
    table->line = line->number;
    const char *text = row_text(table, line);
    text += strspn(text, " ");
    const bool is_comment =
        *text == '#' && (text[1] == ' ' || !strchr(text, table->style.separator));
    if (is_comment || strncmp(text, "```", 3) == 0 || !text[strspn(text, ",;|\" \t-=:+")] ||
        (!*line->text && !line->has_prefix))
        return GP_OK;
    struct csv_parser parser;
    start_row(&parser, table->style.separator, &table->row);
    const gp_status status = read_cells(table, lines, &parser, line, error);
    csv_free(&parser);
    GP_TRY(status);
    GP_TRY(check_width(table, error));
    if (repeats_header(table) || (ftell(store) == 0 && take_units(table)))
        return GP_OK;
    stored_row stored = {
        .line = table->line, .count = table->row.count, .is_unfinished = line->is_unfinished};
    fwrite(&stored, sizeof stored, 1, store);
    for (int column = 0; column < stored.count; column++)
        fwrite(table->row.cells[column], strlen(table->row.cells[column]) + 1, 1, store);
    return ferror(store) ? GP_NO_MEMORY(error) : GP_OK;
}

static gp_status store_rows(gp_table *table, gp_lines *lines, gp_table_ends *ends, FILE *store,
                            gp_error *error)
{
    for (const gp_line *line;;) {
        GP_TRY(gp_lines_next(lines, &line, error));
        if (!line)
            return GP_OK;
        if (ends && (line->stream != table->stream || ends(table, line))) {
            gp_lines_repeat(lines);
            return GP_OK;
        }
        GP_TRY(store_row(table, lines, line, store, error));
    }
}

gp_status gp_table_load(gp_table *table, gp_lines *lines, gp_table_ends *ends, gp_error *error)
{
    table->file = gp_lines_name(lines);
    if (table->header.overflows)
        return GP_REFUSE(error, "%s:%zu: a table has at most %d columns", table->file,
                         table->header_line, GP_MAX_COLUMNS);
    FILE *store = open_memstream(&table->rows, &table->row_bytes);
    if (!store)
        return GP_NO_MEMORY(error);
    gp_lines_keep_order(lines, !table->has_prefix);
    gp_status status = store_rows(table, lines, ends, store, error);
    gp_lines_keep_order(lines, false);
    if (fclose(store) != 0)
        status = GP_NO_MEMORY(error);
    if (status != GP_OK)
        free(table->rows);
    table->unit_user = table->unit_column = GP_NO_COLUMN;
    gp_table_rewind(table);
    return status;
}

void gp_table_rewind(gp_table *table)
{
    table->next_row = 0;
    table->row.count = 0;
    table->line = table->header_line;
}

bool gp_table_next(gp_table *table)
{
    if (table->next_row == table->row_bytes)
        return false;
    stored_row stored;
    memcpy(&stored, table->rows + table->next_row, sizeof stored);
    char *cell = table->rows + table->next_row + sizeof stored;
    table->line = stored.line;
    table->is_cut = stored.is_unfinished && stored.count < table->width;
    table->row.count = stored.count;
    for (int column = 0; column < table->row.count; column++, cell += strlen(cell) + 1)
        table->row.cells[column] = cell;
    table->next_row = (size_t)(cell - table->rows);
    return true;
}

bool gp_table_is_blank(const char *cell)
{
    return !*cell || strcmp(cell, "-") == 0 || strcmp(cell, "?") == 0 ||
           strcasecmp(cell, "n/a") == 0;
}

/* The unit that a bare figure takes; else empty. */
static const char *unit_for_cell(const gp_table *table, int column)
{
    const char *cell = gp_table_cell(table, column);
    const char *own = column == table->unit_user ? gp_table_cell(table, table->unit_column) : "";
    const bool is_bare = *cell && isdigit((unsigned char)cell[strlen(cell) - 1]);
    const bool is_name = !table->columns[column].figures && !table->columns[column].is_quantity &&
                         cell[strspn(cell, "0123456789")];
    return !is_bare || is_name ? "" : *own ? own : table->columns[column].unit;
}

static gp_text cell_with_unit(const gp_table *table, int column)
{
    const char *unit = unit_for_cell(table, column);
    return gp_text_of("%s%s%s", gp_table_cell(table, column), *unit ? " " : "", unit);
}

void gp_table_settle_numbers(gp_table *table, int unit_user, int unit_column)
{
    table->unit_user = unit_user;
    table->unit_column = unit_column;
    for (gp_table_rewind(table); gp_table_next(table);)
        for (int column = 0; column < table->width; column++)
            if (table->columns[column].figures && strpbrk(gp_table_cell(table, column), ".,"))
                gp_number_style_note(&table->style, cell_with_unit(table, column).text,
                                     table->columns[column].figures, table->line);
    gp_table_rewind(table);
}

gp_status gp_table_value(const gp_table *table, int column, gp_text *value, gp_error *error)
{
    const char *cell = gp_table_cell(table, column);
    *value->text = '\0';
    if (gp_table_is_blank(cell))
        return GP_OK;
    const char *unit = unit_for_cell(table, column);
    if (strlen(cell) + strlen(unit) + 2 > sizeof value->text)
        return GP_REFUSE(error, "%s: '%.40s...' is too long", table->columns[column].name, cell);
    /* A heading in capitals has lost what tells Gb from GB. */
    const char *heading = table->header.cells[column];
    if (unit == table->columns[column].unit && (strstr(unit, "B/S") || strstr(unit, "BPS")) &&
        !strstr(unit, "IB") && !strpbrk(heading, "abcdefghijklmnopqrstuvwxyz"))
        return GP_REFUSE(error, "'%s' could be bits or bytes; write it as in Gb/s or GB/s", unit);
    *value = cell_with_unit(table, column);
    return table->columns[column].figures
               ? gp_number_style_apply(&table->style, value->text, table->columns[column].figures,
                                       error)
               : GP_OK;
}

static bool has_text(gp_table *table, int column)
{
    bool found = false;
    for (gp_table_rewind(table); !found && gp_table_next(table);)
        found = *gp_table_cell(table, column);
    gp_table_rewind(table);
    return found;
}

static void warn_of_columns(const gp_table *table, const char *list, size_t count,
                            gp_warnings *warnings)
{
    if (count)
        gp_warn(warnings, "%s:%zu: the column%s %s %s not used", table->file, table->header_line,
                count > 1 ? "s" : "", list, count > 1 ? "are" : "is");
}

gp_status gp_table_warn_unused(gp_table *table, gp_warnings *warnings, gp_error *error)
{
    enum { LIST_BYTES = 200 }; /* a longer list goes on in another warning */
    gp_strings pool = {0};
    const char *list = "";
    size_t count = 0;
    gp_table_rewind(table);
    for (int column = 0; column < table->width; column++) {
        const char *heading = table->columns[column].heading;
        if (table->columns[column].is_used || (!*heading && !has_text(table, column)))
            continue;
        list = gp_join(&pool, list, ", ",
                       *heading ? gp_string(&pool, "'%s'", heading)
                                : gp_string(&pool, "%d (no heading)", column + 1));
        count++;
        if (strlen(list) > LIST_BYTES) {
            warn_of_columns(table, list, count, warnings);
            list = "";
            count = 0;
        }
    }
    warn_of_columns(table, list, count, warnings);
    return gp_strings_end(&pool, error);
}

static const char *next_spelling(const char *names)
{
    names += strcspn(names, "|");
    return names + (*names == '|');
}

/* "size" itself outranks "size_kb". */
static int column_spelt(const gp_table *table, const char *spelling)
{
    int found = GP_NO_COLUMN;
    for (int column = table->width - 1; column >= 0; column--)
        if (is_called(table->columns[column].name, spelling) &&
            (found == GP_NO_COLUMN || !*table->columns[column].unit || *table->columns[found].unit))
            found = column;
    return found;
}

int gp_table_column(const gp_table *table, const char *name)
{
    int column = GP_NO_COLUMN;
    for (; *name && column == GP_NO_COLUMN; name = next_spelling(name))
        column = column_spelt(table, name);
    return column;
}

bool gp_is_spelling_of(const char *own, const char *name)
{
    while (*name && !is_called(own, name))
        name = next_spelling(name);
    return *name;
}

bool gp_table_is_called(const gp_table *table, int column, const char *name)
{
    return gp_is_spelling_of(table->columns[column].name, name);
}

const char *gp_table_cell(const gp_table *table, int column)
{
    const bool exists = column != GP_NO_COLUMN && column < table->row.count;
    return exists ? gp_csv_unguarded(table->row.cells[column]) : "";
}

gp_status gp_table_close(gp_table *table, gp_status status, gp_error *error)
{
    if (status != GP_OK)
        gp_error_locate(error, "%s:%zu", table->file, table->line);
    free(table->rows);
    return status;
}
