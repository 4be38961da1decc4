/* What a simulation found. */
#ifndef GP_SIM_RUN_RESULTS_H
#define GP_SIM_RUN_RESULTS_H

#include "model/bounds/bounds.h"
#include "model/cluster/cluster.h"

typedef struct gp_flow_cause {
    gp_limit limit;
    gp_port_id port; /* the output, for the wire, credits and loss; otherwise the adapter's port */
} gp_flow_cause;

/* Shares are of the packets that were sent. With even losses they are of the run without those. */
typedef struct gp_flow_losses {
    double overflowed, corrupted, discarded, repeated;
    uint64_t timeouts;
    double waiting;      /* the share of its queue pairs' time that those took */
    double lossless_bps; /* the rate if the cable lost nothing; 0 unless its losses are even */
    bool has_failed;     /* a queue pair ran out of retries, so the flow has no rate */
    bool was_cut;        /* by DCQCN */
} gp_flow_losses;

typedef struct gp_flow_result {
    double goodput_bps;   /* as the benchmark counts it */
    uint32_t links;       /* on the way of its data; 0 if it is disconnected */
    bool has_many_routes; /* then its cause is on the most congested of them */
    gp_flow_cause cause;
    bool is_victim; /* it waits for buffers that other flows fill, which `root` holds up */
    gp_flow_cause root;
    gp_flow_losses losses;
} gp_flow_result;

/* One direction of a cable. */
typedef struct gp_port_result {
    double busy, stalled; /* shares of the time: sending, and waiting for credits or paused */
    uint32_t flows;       /* whose data leaves by it */
    bool is_stalled;      /* for long enough to matter */
    bool is_backed_up; /* it stalls because the buffer beyond is full, not for the cable's length */
    uint64_t dropped_packets; /* for want of room: in its own queue, or with PFC at the far end */
} gp_port_result;

/* The shares of the time for which a link is busy, towards the processor and away from it. */
typedef struct gp_link_load {
    double up, down;
} gp_link_load;

enum { GP_MAX_NODE_SLOTS = GP_MAX_NODE_ADAPTERS * GP_MAX_ADAPTER_LINKS };

/* Numbered as in model/hardware/memory_path.h; ports likewise. */
typedef struct gp_node_loads {
    double goodput_bps; /* set by the caller: the loads are scaled to this rate */
    gp_link_load ports[GP_MAX_NODE_ADAPTERS * GP_MAX_ADAPTER_PORTS];
    gp_link_load slots[GP_MAX_NODE_SLOTS];
    gp_link_load links[GP_NODE_LINK_KINDS][GP_MAX_NODE_SLOTS];
} gp_node_loads;

/* How sure the rates are. Both figures are relative, and root mean squares over the flows. */
typedef struct gp_convergence {
    bool is_settled;   /* false if the work that is allowed ran out first */
    bool is_partial;   /* the job was cancelled first */
    bool is_cut_short; /* batches were too short for the cycles of overflow, timeouts or DCQCN */
    double half_width; /* of the 90% confidence interval */
    double drift;      /* between the last two batches */
    /* Of the last batch: */
    double batch_s;
    double batch_bps;    /* of a lone flow, without the run's start and end */
    size_t silent_flows; /* that delivered nothing */
    bool is_filling;     /* a buffer was */
} gp_convergence;

typedef struct gp_results {
    gp_flow_result *flows; /* by flow */
    gp_port_result *ports; /* by port */
    gp_convergence convergence;
    uint64_t packets;  /* data packets simulated */
    double loss_boost; /* how many times more often even losses were simulated; or 0 */
} gp_results;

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
    double node_bps;            /* what a collective's slowest node can send */
    uint64_t simulated_packets; /* data packets */
    bool is_settled;            /* false if the packet budget ran out first */
} gp_outcome;

#endif
