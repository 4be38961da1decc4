/* Users' tables, as spreadsheets save them and people type them: commas, semicolons, tabs or
 * Markdown's bars; titles above the header; empty rows; column names in any case.
 *
 *     static const char *const REQUIRED[] = {"from|source", "to", NULL};
 *     GP_TRY(gp_table_open(lines, REQUIRED, &table, error));
 *     while ((status = gp_table_next(table, &has_row, error)) == GP_OK && has_row)
 *         use(gp_table_cell(table, gp_table_column(table, "from|source")));
 *     gp_table_close(table);
 */
#ifndef GP_IMPORT_TABLE_H
#define GP_IMPORT_TABLE_H

#include "calibrate/import/lines.h"

enum { GP_MAX_COLUMNS = 256, GP_NO_COLUMN = -1 };

typedef struct gp_table gp_table;

/* Skips to the first line that has all the `required` columns; the list ends with NULL and must
 * outlive the table. Here and below, a name may list its other spellings ("length|cable"); letter
 * case, spaces, hyphens and underscores are free; and a unit in brackets may follow it. */
gp_status gp_table_open(gp_lines *lines, const char *const *required, gp_table **table,
                        gp_error *error);

/* The same if `line`, the last one read, is such a header; if not, `*table` is NULL. */
gp_status gp_table_open_at(gp_lines *lines, const gp_line *line, const char *const *required,
                           gp_table **table, gp_error *error);

/* Moves to the next row that has any text, passing over comments, rules and repeats of the header.
 * Errors name the file and line; for the caller's own, use gp_lines_locate. */
gp_status gp_table_next(gp_table *table, bool *has_row, gp_error *error);

/* The same, for a caller that reads the lines: `line`, the last one read, may start a row. */
gp_status gp_table_take(gp_table *table, const gp_line *line, bool *has_row, gp_error *error);

int gp_table_width(const gp_table *table);

/* The first column of that name, or GP_NO_COLUMN. */
int gp_table_column(const gp_table *table, const char *name);

/* For "Length (m)": the whole heading, "Length", and "m". */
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
