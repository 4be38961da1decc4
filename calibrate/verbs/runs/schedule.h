/* Which runs to make. */
#ifndef GP_CALIBRATE_VERBS_RUNS_SCHEDULE_H
#define GP_CALIBRATE_VERBS_RUNS_SCHEDULE_H

#include "calibrate/verbs/runs/job.h"
#include "calibrate/verbs/runs/usage.h"

enum { GP_MOST_JOBS = 96, GP_MOST_LATENCY_SAMPLES = 10000000 };

typedef struct gp_schedule {
    gp_verbs_job jobs[GP_MOST_JOBS];
    size_t count;
} gp_schedule;

/* The standard runs with the `asked` settings in place of their own, less those that then repeat
 * or make no sense. A benchmark with a size is one run. Null `nodes` stands for adapters without
 * limits, so that a request can be checked before there is a peer. */
gp_status gp_schedule_make(const gp_settings *asked, const gp_verbs_node nodes[GP_ENDS], bool quick,
                           gp_schedule *schedule, gp_error *error);

#endif
