/* One run of the simulator on a system's own path: until a rate settles, or for counted rounds. */
#ifndef GP_SIM_STUDY_TRIAL_H
#define GP_SIM_STUDY_TRIAL_H

#include "sim/study/effort.h"

typedef struct gp_trial {
    double message_s; /* elapsed time for each message that the benchmark counts */
    gp_cause cause;
    uint64_t packets;
    bool is_settled;
} gp_trial;

/* A part must be busy for this share of the time to be blamed instead of the window. */
double gp_least_binding_load(const gp_workload *work, bool is_whole_run);

/* Times `timed` messages after `warm` ones. A stream ends after them if `is_whole_run`. */
gp_status gp_trial_count(const gp_system *system, uint64_t warm, uint64_t timed, bool is_whole_run,
                         uint64_t least_packets, gp_trial *trial, gp_error *error);

/* Measures a stream, in longer stretches until two agree, unless `effort` is already chosen. */
gp_status gp_trial_settle(const gp_system *system, const gp_bounds *bounds,
                          const gp_schedule *schedule, gp_effort *effort, gp_trial *trial,
                          gp_error *error);

#endif
