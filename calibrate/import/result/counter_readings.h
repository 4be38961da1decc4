/* The counters that all files of an import have shown, and the findings that they come to. */
#ifndef GP_CALIBRATE_IMPORT_RESULT_COUNTER_READINGS_H
#define GP_CALIBRATE_IMPORT_RESULT_COUNTER_READINGS_H

#include "calibrate/import/result/result.h"
#include "model/evidence/counters.h"

enum { GP_MAX_COUNTER_READINGS = 1000000 };

enum {
    GP_PORT_IS_KNOWN = 1U << 0, /* the host and device can be no other's */
    GP_READ_BEFORE = 1U << 1,   /* the old side of a diff */
    GP_READ_AFTER = 1U << 2,    /* the text or the file's name says that it is the later one */
    GP_READ_AND_CLEARED = 1U << 3,
    GP_READ_SINCE_CLEARED = 1U << 4,
    GP_READ_OVER_RUN = 1U << 5, /* it is itself the rise during one run */
    GP_READ_WIDE = 1U << 6,     /* perfquery -x has counters of its own */
    GP_READ_FOR_RISE = 1U << 7, /* an error rate beside it says more than its total */
};

typedef struct gp_counter_reading {
    gp_source source;
    const char *name;
    size_t row; /* of gp_counter_table */
    uint64_t value;
    unsigned flags;
    size_t file;           /* its place among the files */
    size_t results_before; /* how many had been read */
    size_t order;
} gp_counter_reading;

/* Zero it to start. */
typedef struct gp_counter_readings {
    gp_counter_reading *items;
    size_t count, capacity;
    const char *names[GP_COUNTERS]; /* the last spelling of each */
    gp_strings texts;
} gp_counter_readings;

/* Copies its strings. */
gp_status gp_counter_readings_add(gp_counter_readings *readings, gp_counter_reading reading,
                                  gp_error *error);

/* Adds to the import what the readings come to, with those in the labels of its runs. */
gp_status gp_counter_readings_judge(gp_counter_readings *readings, gp_import *import,
                                    gp_error *error);

void gp_counter_readings_free(gp_counter_readings *readings);

#endif
