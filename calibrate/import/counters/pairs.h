/* Counters' names and values, in the layout of any tool. */
#ifndef GP_CALIBRATE_IMPORT_COUNTERS_PAIRS_H
#define GP_CALIBRATE_IMPORT_COUNTERS_PAIRS_H

#include "calibrate/import/text/scan.h"

typedef struct gp_counter_pair {
    const char *path; /* where the name starts, with any folders */
    gp_word name;     /* empty for a value whose name ended the line before */
    bool has_value;   /* false for a name that ends the line */
    uint64_t value;
} gp_counter_pair;

/* Reads "name: 1", "Name:....1", "name 1", "[Name == 1]" or "folder/name:1". Returns what follows,
 * which is empty after the last, or NULL if the text is anything else. */
const char *gp_counter_pair_read(const char *text, gp_counter_pair *pair);

/* The row of gp_counter_table for any tool's spelling, or GP_COUNTERS. */
size_t gp_counter_row_named(const char *name);

#endif
