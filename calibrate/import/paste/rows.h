/* The rows of a benchmark's table of numbers, which a mailer may have wrapped, a warning
 * interrupted, or a paste cut short. */
#ifndef GP_CALIBRATE_IMPORT_PASTE_ROWS_H
#define GP_CALIBRATE_IMPORT_PASTE_ROWS_H

#include "calibrate/import/paste/reading.h"

enum { GP_MAX_ROW_NUMBERS = 16 };

typedef struct gp_numbers {
    double values[GP_MAX_ROW_NUMBERS];
    size_t decimals[GP_MAX_ROW_NUMBERS];
    size_t count;
    bool has_tail; /* other text follows them */
    size_t line;
} gp_numbers;

/* The numbers that a line starts with, between spaces or Markdown's bars. */
gp_numbers gp_numbers_of(const char *text);

/* Zero it, and fill in the first five. */
typedef struct gp_rows {
    size_t columns;
    size_t whole_columns; /* the first ones, which hold whole numbers; the size is the first */
    size_t result_column; /* counted from 0 */
    void (*take_row)(void *context, gp_reading *reading, const gp_numbers *row);
    void *context;

    gp_numbers pending, last;
    size_t count;
    bool is_interrupted, has_ended;
} gp_rows;

/* Offers any line after the header, and returns whether it was a row or part of one. */
bool gp_rows_take(gp_rows *rows, gp_reading *reading, const char *text);

/* Deals with a last row that lacks columns; a closing line shows that it was not cut off. */
void gp_rows_flush(gp_rows *rows, gp_reading *reading, bool has_closing_line);

#endif
