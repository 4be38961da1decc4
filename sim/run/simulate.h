/* Runs a system's benchmark on the simulator, for no longer than the answer needs. */
#ifndef GP_SIM_RUN_SIMULATE_H
#define GP_SIM_RUN_SIMULATE_H

#include "model/resolve/resolve.h"
#include "sim/run/run_length.h"

/* The part that held the traffic up. */
typedef struct gp_cause {
    gp_limit limit;
    int end;    /* the node, for limits of a node */
    size_t hop; /* the cable, for the wire, credits and loss */
} gp_cause;

typedef struct gp_outcome {
    double value[GP_METRICS]; /* as the benchmark counts them */
    gp_cause cause;
    gp_flow_losses losses;
    double loss_boost;          /* as in gp_results */
    uint64_t simulated_packets; /* data packets */
    bool is_settled;            /* false if the packet budget ran out first */
} gp_outcome;

/* All three metrics. A bandwidth benchmark's latency is one message on an idle path. */
gp_status gp_simulate(const gp_system *system, gp_run_length *length, gp_outcome *outcome,
                      gp_error *error);

/* One metric, which costs less. `length` may be NULL, and is marked as for the rate only. */
gp_status gp_simulate_metric(const gp_system *system, gp_metric metric, gp_run_length *length,
                             double *value, gp_error *error);

#endif
