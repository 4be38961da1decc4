/* Fitting a run into its time: warm-up, the length of a batch, and the repeats. */
#ifndef GP_CALIBRATE_VERBS_RUNS_TIMING_H
#define GP_CALIBRATE_VERBS_RUNS_TIMING_H

#include "calibrate/verbs/runs/job.h"

enum { GP_MOST_REPEATS = 100 };

typedef struct gp_batch {
    double elapsed_s;
    double value; /* bit/s or seconds, as the benchmark counts */
} gp_batch;

/* Sends `iterations` messages on each queue pair, from an idle path to the last completion. */
typedef gp_status gp_batch_runner(void *context, uint64_t iterations, gp_batch *batch,
                                  gp_error *error);

typedef struct gp_timing {
    double duration_s;   /* of the whole run */
    uint64_t iterations; /* of a batch; 0 to fit them to the duration */
    uint32_t repeats;
    bool may_repeat_less; /* on a path so slow that the repeats would overrun */
} gp_timing;

typedef struct gp_timed {
    uint64_t iterations;
    double median;
    double spread; /* relative standard deviation */
} gp_timed;

gp_status gp_time_job(const gp_verbs_job *job, const gp_timing *timing, gp_batch_runner *run,
                      void *context, gp_timed *timed, gp_error *error);

/* Seconds on a clock that never steps. */
double gp_now_s(void);

#endif
