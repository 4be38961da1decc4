/* Writing CSV. Users' text stays text when a spreadsheet opens it. */
#ifndef GP_MODEL_IO_CSV_H
#define GP_MODEL_IO_CSV_H

#include <stdbool.h>
#include <stdio.h>

/* Start it as `gp_csv csv = {.stream = stream}`. The caller checks the stream at the end. */
typedef struct gp_csv {
    FILE *stream;
    bool row_started;
} gp_csv;

/* Quotes where needed, and puts an apostrophe before what a spreadsheet would run as a formula. */
void gp_csv_text(gp_csv *csv, const char *text);

/* To twelve figures; a value that is not finite leaves the cell empty. */
void gp_csv_number(gp_csv *csv, double number);

void gp_csv_end_row(gp_csv *csv);

/* A cell's text without the apostrophe that gp_csv_text put before it. */
const char *gp_csv_unguarded(const char *cell);

#endif
