/* Measurements set against predictions, and scored. */
#ifndef GP_CALIBRATE_FIT_VALIDATE_VALIDATION_H
#define GP_CALIBRATE_FIT_VALIDATE_VALIDATION_H

#include "sim/study/uncertainty/range.h"

/* One row. If its set-up was refused, its estimate is zero and so its error is 100%. */
typedef struct gp_compared_row {
    gp_estimate estimate;
    double baseline; /* by arithmetic alone: the wire's or the slot's rate, less headers */
    gp_accuracy_class category;
    gp_bottleneck bottleneck;
    bool is_refused;
    bool lacks_link; /* nothing said which link it ran on */
} gp_compared_row;

/* The rows of one run that share a class. */
typedef struct gp_compared_run {
    size_t run;
    gp_accuracy_class category;
    size_t first, count;   /* its part of `order` */
    size_t misses;         /* rows outside their range */
    double error;          /* the median of |predicted / measured - 1| */
    double bias;           /* the median of the same, with its sign */
    double width;          /* the median range, as a share of the measurement */
    double baseline_error; /* as `error` */
    bool is_scored;
} gp_compared_run;

typedef struct gp_validation {
    const gp_measurements *table;
    gp_measurements finished; /* the first rows, which `table` points to if the job was cancelled */
    gp_compared_row *rows;    /* one for each of the table's */
    size_t *order;            /* the rows' indices, by run and then class */
    gp_compared_run *runs;
    size_t run_count;
    gp_score scores[GP_CLASSES];
    gp_score baseline[GP_CLASSES]; /* on the same runs; it has no range */
    gp_warnings warnings;          /* the reasons for refusals */
} gp_validation;

/* Predicts and scores every row of `table`, which must outlive the result. It is refused if no row
 * can be predicted. A cancelled job scores the rows that it finished. After success, call
 * gp_validation_free. */
gp_status gp_validate(const gp_parameter_sources *sources, const gp_measurements *table,
                      gp_validation *validation, gp_error *error);
void gp_validation_free(gp_validation *validation);

/* The same in steps, for rows that are predicted in another way. */
gp_status gp_validation_start(const gp_measurements *table, gp_validation *validation,
                              gp_error *error);
gp_compared_row gp_compared_row_of(const gp_prediction *prediction, gp_metric metric);
gp_status gp_validation_score(gp_validation *validation, gp_error *error);

bool gp_row_is_in_range(const gp_validation *validation, size_t row);

/* The share of points in range over every class, with each run counting once. */
double gp_overall_coverage(const gp_score scores[GP_CLASSES]);

/* Why a run says nothing about the model: its `health` label unless that is "ok", or a flag such
 * as "loopback". NULL for a run that counts. */
const char *gp_run_exclusion(const gp_run *run);

#endif
