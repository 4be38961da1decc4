/* Quantities as people write them. Values are held in bytes, seconds, metres, bit/s and Hz. */
#ifndef GP_MODEL_BASE_UNITS_H
#define GP_MODEL_BASE_UNITS_H

#include <stdbool.h>

#include "model/base/status.h"

typedef enum gp_dimension {
    GP_NUMBER,    /* 2.5 */
    GP_WHOLE,     /* 128 */
    GP_BYTES,     /* 65536, 64K, 8MiB: always binary */
    GP_SECONDS,   /* 1.1us */
    GP_METRES,    /* 200m, 10km */
    GP_BIT_RATE,  /* 100Gb/s, 3.39 GB/s, 1342 MiB/s */
    GP_FREQUENCY, /* 7.4Mpps */
    GP_SHARE,     /* 0.01, 1% */
} gp_dimension;

/* A short text returned by value, for use within one expression: printf("%s", f(x).text). */
typedef struct gp_text {
    char text[320];
} gp_text;

gp_text gp_text_of(const char *format, ...) GP_PRINTF(1);

/* Accepts a decimal comma and grouped thousands, and refuses where the two could be confused. */
gp_status gp_quantity_parse(const char *text, gp_dimension dimension, double *value,
                            gp_error *error);

/* What the unit of this name is worth ("MiB/s" is 8 × 2^20), or 0 if it is no unit of that
 * dimension. */
double gp_unit_scale(const char *name, gp_dimension dimension);

typedef struct gp_unit {
    const char *name;
    double scale;
} gp_unit;

/* Of the units that we write, the largest of which the value is at least one. */
gp_unit gp_largest_unit(double value, gp_dimension dimension);

/* For files and flags; gp_quantity_parse reads it back: "64KiB", "97.53125Gb/s". */
gp_text gp_quantity_exact(double value, gp_dimension dimension);

/* For reading, to three figures: "64 KiB", "97.5 Gb/s". */
gp_text gp_quantity_text(double value, gp_dimension dimension);

/* The same, for the four commonest dimensions. */
gp_text gp_rate_text(double rate_bps);
gp_text gp_bytes_text(double bytes);
gp_text gp_time_text(double time_s);
gp_text gp_length_text(double length_m);

/* A number to at least `figures` figures, never with an exponent: "0.0123", "97.5", "11728". */
gp_text gp_figures_text(double value, int figures);

/* The number that a reader gets from `value` printed to so many significant figures. */
double gp_round_to_figures(double value, int figures);

#endif
