/* Runs a system's benchmark on the simulator, for no longer than the answer needs. */
#ifndef GP_SIM_STUDY_SIMULATE_H
#define GP_SIM_STUDY_SIMULATE_H

#include "model/bounds.h"

/* How much to simulate. Zero it, and the run chooses and records what it chose. Pass it again, and
 * the run repeats those packet counts, so that results are smooth in the parameters of a fit. */
typedef struct gp_effort {
    uint64_t least_packets; /* set by the caller: simulate at least this many data packets */
    bool is_chosen;
    bool runs_whole;        /* every iteration is simulated */
    double warm_up_packets; /* otherwise: a stream's start, which is not measured, */
    double epoch_packets;   /* and the stretch that is */
    uint32_t short_bytes;   /* a longer message is extrapolated from this size and its half */
} gp_effort;

/* The part that held the traffic up. */
typedef struct gp_cause {
    gp_limit limit;
    int end;    /* the node, for limits of a node */
    size_t hop; /* the cable, for the wire and credits */
} gp_cause;

typedef struct gp_outcome {
    double value[GP_METRICS]; /* as the benchmark counts them */
    gp_cause cause;
    uint64_t simulated_packets; /* data packets */
    bool is_settled;            /* false if the packet budget ran out first */
} gp_outcome;

/* All three metrics. A bandwidth benchmark's latency is one message on an idle path. */
gp_status gp_simulate(const gp_system *system, gp_effort *effort, gp_outcome *outcome,
                      gp_error *error);

/* One metric, which can cost less. `effort` may be NULL. */
gp_status gp_simulate_metric(const gp_system *system, gp_metric metric, gp_effort *effort,
                             double *value, gp_error *error);

#endif
