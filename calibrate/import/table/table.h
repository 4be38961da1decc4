/* Users' tables, as spreadsheets save them and people type them: commas, semicolons, tabs or
 * Markdown's bars; titles above the header; empty rows; column names in any case.
 *
 *     static const char *const REQUIRED[] = {"from|source", "to", NULL};
 *     GP_TRY(gp_table_open(lines, REQUIRED, &table, error));
 *     while (gp_table_next(table))
 *         use(gp_table_cell(table, gp_table_column(table, "from|source")));
 *     gp_table_close(table);
 */
#ifndef GP_CALIBRATE_IMPORT_TABLE_TABLE_H
#define GP_CALIBRATE_IMPORT_TABLE_TABLE_H

#include "calibrate/import/table/number_style.h"
#include "calibrate/import/text/lines.h"

enum { GP_MAX_COLUMNS = 256, GP_NO_COLUMN = -1 };

typedef struct gp_table gp_table;

/* Skips to the first line that has all the `required` columns, whose list ends with NULL, and loads
 * the rows. Here and below, a name may list its other spellings ("length|cable"); letter case,
 * spaces, hyphens and underscores are free; and a unit may follow it. */
gp_status gp_table_open(gp_lines *lines, const char *const *required, gp_table **table,
                        gp_error *error);

/* Reads only the header, if `line`, the last one read, is one; if not, `*table` is NULL. */
gp_status gp_table_open_at(gp_lines *lines, const gp_line *line, const char *const *required,
                           gp_table **table, gp_error *error);

/* Says whether a line lies beyond a table. */
typedef gp_status gp_table_end(const gp_line *line, void *context, bool *ends, gp_error *error);

/* Reads the rows that have any text, passing over comments, rules and repeats of the header. `end`
 * may be NULL; the line that it picks out is left to be read again. Errors name their place. */
gp_status gp_table_load(gp_table *table, gp_table_end *end, void *context, gp_error *error);

/* Moves to the next row, or before the first. */
bool gp_table_next(gp_table *table);
void gp_table_rewind(gp_table *table);

/* The line on which the row starts, or before the first row the header's; and its file. */
size_t gp_table_line(const gp_table *table);
const char *gp_table_file(const gp_table *table);

/* Whether the input ends within the row. */
bool gp_table_is_cut(const gp_table *table);

/* Says which columns hold figures; the number style is then settled from all of them. A bare
 * figure of `unit_user` takes its unit from `unit_column`; either may be GP_NO_COLUMN. */
void gp_table_expect(gp_table *table, int column, gp_figure_kind kind);
void gp_table_settle_numbers(gp_table *table, int unit_user, int unit_column);

/* A cell with a decimal point, without grouping, and with its heading's unit if it has none of its
 * own. It is empty for "-", "?" and "n/a". */
gp_status gp_table_value(const gp_table *table, int column, gp_text *value, gp_error *error);

/* Names each column that is not used, and leaves the table before its first row. */
gp_status gp_table_warn_unused(gp_table *table, const bool *is_used, gp_warnings *warnings,
                               gp_error *error);

int gp_table_width(const gp_table *table);

/* The first column of that name, or GP_NO_COLUMN. */
int gp_table_column(const gp_table *table, const char *name);

bool gp_table_is_called(const gp_table *table, int column, const char *name);

/* For "Length (m)" or "length_m": the whole heading, "Length", and "m". */
const char *gp_table_heading(const gp_table *table, int column);
const char *gp_table_name(const gp_table *table, int column);
const char *gp_table_unit(const gp_table *table, int column);

/* Trimmed. Empty for GP_NO_COLUMN, and beyond the end of a short row. */
const char *gp_table_cell(const gp_table *table, int column);

/* How many cells the row has, empty ones included. */
int gp_table_row_width(const gp_table *table);

/* `table` may be NULL. The lines stay open. */
void gp_table_close(gp_table *table);

#endif
