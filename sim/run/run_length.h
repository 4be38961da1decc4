/* How a run is timed, and the length of its first batch. The closed-form bounds choose these, and
 * batch means then decide when the run ends. */
#ifndef GP_SIM_RUN_RUN_LENGTH_H
#define GP_SIM_RUN_RUN_LENGTH_H

#include "sim/run/results.h"

enum { GP_CYCLES_PER_BATCH = 7 }; /* what the meter needs to smooth bursts away */

typedef enum gp_timing_method {
    GP_TIME_STEADY_RATE, /* batches of time, and one charge for the run's start and end */
    GP_TIME_ROUNDS,      /* batches of whole rounds */
    GP_TIME_WHOLE_RUN,   /* every iteration */
} gp_timing_method;

/* What a collective's network gave, which holds while only its GPUs' parameters change. */
typedef struct gp_node_rate {
    uint64_t key;
    gp_outcome outcome;
} gp_node_rate;

/* Zero it, and the run chooses and records what it chose. Pass it again, and the run repeats those
 * packet counts, so that results are smooth in the parameters of a fit. */
typedef struct gp_run_length {
    uint64_t least_packets; /* set by the caller: simulate at least this many data packets */
    bool is_rate_only;      /* set by the caller: the bottleneck is not wanted */
    gp_node_loads
        *node_loads; /* set by the caller: gets those of a lone flow's two ends; or NULL */
    bool is_chosen;
    gp_timing_method method;
    double cycle_packets;   /* the longest period in which a flow's packets may come in bursts */
    double filling_packets; /* that the warm-up lasts beyond one cycle */
    double round_messages;  /* if batches are of rounds; else 0 */
    bool rounds_are_alike;  /* no credits, pause or reverse traffic carry over between rounds */
    uint32_t short_bytes;   /* if not 0, a message's time is extrapolated from this and its half */
    unsigned batches, half_size_batches;
    gp_node_rate node_rate;
} gp_run_length;

/* Chooses all but the counts of batches. `path` is a flow's, and `bounds` are its. */
void gp_run_length_choose(gp_run_length *length, const gp_system *path, const gp_bounds *bounds,
                          bool is_only_flow);

/* One way, at the tightest bound. It turns counts of packets into time. */
double gp_expected_packets_hz(const gp_system *path, const gp_bounds *bounds);

/* The same if the cable lost nothing. */
double gp_lossless_packets_hz(const gp_system *path, const gp_bounds *bounds);

/* Whether the messages in flight could be too few to keep the path busy. */
bool gp_window_may_limit(const gp_system *path, const gp_bounds *bounds);

/* A rate that no part could keep up is living off a queue, and needs a longer run. If the simulator
 * is wrong, a longer run changes nothing, so the bounds still check it. */
bool gp_is_unsustainable(const gp_bounds *bounds, double rate_bps);

/* The messages that the benchmark counts in all its iterations; 0 if it runs for a time. */
double gp_whole_run_messages(const gp_workload *work);

#endif
