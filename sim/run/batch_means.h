/* The method of batch means: each flow's rate, and a confidence interval, from the last few
 * batches. */
#ifndef GP_SIM_RUN_BATCH_MEANS_H
#define GP_SIM_RUN_BATCH_MEANS_H

#include "sim/run/results.h"

enum { GP_KEPT_BATCHES = 4 };

/* The newest batch comes first. */
typedef struct gp_batches {
    double (*rates_bps)[GP_KEPT_BATCHES]; /* by flow; zeroed by the caller */
    size_t flow_count;
    unsigned count;
    double lengths[GP_KEPT_BATCHES]; /* in any one unit */
} gp_batches;

/* Adds a batch whose rates are in `results`, and replaces those with the means so far. Earlier
 * batches count as warm-up, and are left out, where that narrows the interval. */
void gp_batches_add(gp_batches *batches, double length, gp_results *results);

#endif
