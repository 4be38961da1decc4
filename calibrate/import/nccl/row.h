/* A row of nccl-tests or rccl-tests. Releases differ in their columns, and a paste may lack the
 * headings, so a row is read by its own shape. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_ROW_H
#define GP_CALIBRATE_IMPORT_NCCL_ROW_H

#include "calibrate/import/text/scan.h"

/* A printed number, and half its last place. */
typedef struct gp_printed {
    double value, doubt;
} gp_printed;

typedef struct gp_nccl_result {
    gp_printed time_s, algorithm_gbyte_s, bus_gbyte_s;
    bool is_checked, is_unchecked; /* neither, where the row ends early */
} gp_nccl_result;

typedef enum gp_nccl_operation { GP_NO_OPERATION, GP_COPIES, GP_REDUCES } gp_nccl_operation;

typedef struct gp_nccl_row {
    size_t line;
    double size_bytes;
    double parts; /* the size over that of `count` elements; 0 for an empty row */
    gp_nccl_operation operation;
    bool has_root_column, has_root;
    bool is_wrong;
    gp_nccl_result first, in_place; /* the first is out of place, unless that was not run */
} gp_nccl_row;

/* What the headings say. Zero it if there are none. */
typedef struct gp_nccl_headings {
    bool exist, has_operation, counts_wrong, has_cpu_time;
} gp_nccl_headings;

bool gp_nccl_headings_read(const char *text, gp_nccl_headings *headings);

/* Whether it starts with a size, a count and a type. */
bool gp_nccl_starts_row(const char *text);

/* Whether it could be the rest of a row that was wrapped or interrupted. */
bool gp_nccl_continues_row(const char *text);

/* The length of a row's field at the start of `word`, into which a host's name has run. */
size_t gp_nccl_glued_length(const char *word);

/* False if the row ends before its first result does, or that result's figures disagree. */
bool gp_nccl_row_read(const char *text, const gp_nccl_headings *headings, gp_nccl_row *row);

#endif
