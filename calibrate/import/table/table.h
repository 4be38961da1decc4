/* Users' tables, as spreadsheets save them and people type them: commas, semicolons, tabs or
 * Markdown's bars; titles above the header; empty rows; column names in any case.
 *
 *     static const char *const REQUIRED[] = {"from|source", "to", NULL};
 *     GP_TRY(gp_table_open(table, lines, REQUIRED, error));
 *     while (gp_table_next(table))
 *         use(gp_table_cell(table, gp_table_column(table, "from|source")));
 *     return gp_table_close(table, GP_OK, error);
 */
#ifndef GP_CALIBRATE_IMPORT_TABLE_TABLE_H
#define GP_CALIBRATE_IMPORT_TABLE_TABLE_H

#include "calibrate/import/table/number_style.h"
#include "calibrate/import/text/lines.h"

enum { GP_MAX_COLUMNS = 256, GP_NO_COLUMN = -1, GP_UNIT_BYTES = 16 };

typedef struct gp_column {
    const char *heading, *name, *unit; /* "Length (m)" or "length_m", "Length", and "m" */
    gp_figure_kind figures;            /* this and the next are for the caller to set */
    bool is_used, is_quantity;         /* the latter takes its unit even without `figures` */
} gp_column;

typedef struct gp_table_row {
    char bytes[GP_MAX_LINE_BYTES + GP_MAX_COLUMNS];
    char *cells[GP_MAX_COLUMNS];
    size_t used;
    int count; /* of cells, empty ones included */
    bool is_whole, overflows;
} gp_table_row;

typedef struct gp_table {
    gp_column columns[GP_MAX_COLUMNS];
    int width;
    size_t row_bytes; /* 0 if it has no rows */
    const char *file;
    size_t line; /* on which the row starts, or before the first row the header's */
    bool is_cut; /* the input ends within the row */
    gp_table_row row, header;

    /* The rest serves the functions below. */
    gp_number_style style;
    bool is_mail_quoted, is_aligned, has_prefix;
    size_t header_line, stream;
    char *rows;
    size_t next_row;
    int unit_user, unit_column;
    char name_bytes[GP_MAX_LINE_BYTES + GP_MAX_COLUMNS];
    char unit_row[GP_MAX_COLUMNS][GP_UNIT_BYTES];
} gp_table;

/* Skips to the first line that has all the `required` columns, whose list ends with NULL, and loads
 * the rows. Here and below, a name may list its other spellings ("length|cable"); letter case,
 * spaces, hyphens and underscores are free; and a unit may follow it. */
gp_status gp_table_open(gp_table *table, gp_lines *lines, const char *const *required,
                        gp_error *error);

/* The two steps of that. The first says whether `line` is such a header, and allocates nothing. */
bool gp_table_read_header(gp_table *table, const gp_line *line, const char *const *required);

/* The same for a table whose cells are parted by two or more spaces. */
bool gp_table_read_aligned_header(gp_table *table, const gp_line *line,
                                  const char *const *required);

typedef bool gp_table_ends(const gp_table *table, const gp_line *line);

/* Reads the rows that have any text, passing over comments, rules and repeats of the header. With
 * `ends`, it stops before a line which that picks out, or another writer's. Errors name their
 * place. Only after success is there anything to close. */
gp_status gp_table_load(gp_table *table, gp_lines *lines, gp_table_ends *ends, gp_error *error);

/* Moves to the next row, or before the first. */
bool gp_table_next(gp_table *table);
void gp_table_rewind(gp_table *table);

/* Settles the number style from all the columns that hold figures. A bare figure of `unit_user`
 * takes its unit from `unit_column`; either may be GP_NO_COLUMN. */
void gp_table_settle_numbers(gp_table *table, int unit_user, int unit_column);

/* A cell with a decimal point, without grouping, and with its heading's unit if it has none of its
 * own. It is empty for "-", "?" and "n/a". */
gp_status gp_table_value(const gp_table *table, int column, gp_text *value, gp_error *error);

bool gp_table_is_blank(const char *cell);

/* Names each column that is not used, and leaves the table before its first row. */
gp_status gp_table_warn_unused(gp_table *table, gp_warnings *warnings, gp_error *error);

/* The first column of that name, or GP_NO_COLUMN. */
int gp_table_column(const gp_table *table, const char *name);

bool gp_is_spelling_of(const char *own, const char *name);
bool gp_table_is_called(const gp_table *table, int column, const char *name);

/* Trimmed. Empty for GP_NO_COLUMN, and beyond the end of a short row. */
const char *gp_table_cell(const gp_table *table, int column);

/* Returns `status`, that of reading the rows, and gives a failure its place. The lines stay open.
 */
gp_status gp_table_close(gp_table *table, gp_status status, gp_error *error);

#endif
