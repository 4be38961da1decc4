/* Sizes a run from the closed-form bounds. They decide how long to watch, never what is seen. */
#ifndef GP_SIM_STUDY_EFFORT_H
#define GP_SIM_STUDY_EFFORT_H

#include "sim/study/simulate.h"

typedef struct gp_schedule {
    double packets_hz; /* one way, at the tightest bound: turns packet counts into time */
    bool window_may_bind;
    uint64_t round_messages; /* if the path drains in rounds, the messages of one; else 0 */
    unsigned warm_rounds, timed_rounds;
    gp_effort effort; /* where to start */
} gp_schedule;

gp_schedule gp_schedule_of(const gp_system *system, const gp_bounds *bounds);

#endif
