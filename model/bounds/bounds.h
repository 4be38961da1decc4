/* Closed-form upper bounds on goodput. They check the simulator, size its runs, and explain it. */
#ifndef GP_MODEL_BOUNDS_BOUNDS_H
#define GP_MODEL_BOUNDS_BOUNDS_H

#include "model/bounds/loops.h"
#include "model/bounds/node_links.h"
#include "model/bounds/recovery.h"

typedef enum gp_bottleneck {
    GP_BY_LINK, /* also a static rate */
    GP_BY_PCIE,
    GP_BY_CREDITS, /* also PFC */
    GP_BY_WINDOW,
    GP_BY_ADAPTER,
    GP_BY_HOST,
    GP_BY_GPU_PATH,
    GP_BY_LOSS,
    GP_BY_NVLINK,
    GP_BOTTLENECKS,
} gp_bottleneck;

/* "Source" and "sink" follow the data: gp_system_source_end says which end is which. */
typedef enum gp_limit {
    GP_LIMIT_WIRE,
    GP_LIMIT_STATIC_RATE,
    GP_LIMIT_SOURCE_PCIE,
    GP_LIMIT_READ_TAGS,
    GP_LIMIT_SINK_PCIE,
    /* The links beyond the slot, at either end, in the order of gp_node_link_kind. */
    GP_LIMIT_UPLINK,
    GP_LIMIT_PEER_TO_PEER,
    GP_LIMIT_ORDERED_WRITES,
    GP_LIMIT_SOCKET_LINK,
    GP_LIMIT_GPU_LINK,
    GP_LIMIT_CREDITS,
    GP_LIMIT_WINDOW,
    GP_LIMIT_MESSAGE_RATE, /* the adapter's, one queue pair's, or the atomic unit's */
    GP_LIMIT_QP_READS,     /* what one queue pair can read */
    GP_LIMIT_ADAPTER_PATH,
    GP_LIMIT_CORE,
    GP_LIMIT_STAGING, /* a core that also copies each message between the GPU and host memory */
    GP_LIMIT_ONLOAD,
    /* A collective's own. */
    GP_LIMIT_FAT_TREE, /* its share of the links between switches, which has no closed form */
    GP_LIMIT_NVLINK,
    GP_LIMIT_GPU_TO_GPU, /* over PCIe, for want of NVLink */
    GP_LIMIT_CHANNELS,
    GP_LIMIT_STEPS, /* the launch, and steps that wait for one another */
    GP_LIMIT_LOSS,  /* what the cable's losses leave of all the others: an estimate, and no bound */
    GP_LIMITS,
} gp_limit;

static inline gp_limit gp_node_link_limit(gp_node_link_kind kind)
{
    return (gp_limit)(GP_LIMIT_UPLINK + kind);
}

static inline gp_node_link_kind gp_limit_node_link(gp_limit limit)
{
    return (gp_node_link_kind)(limit - GP_LIMIT_UPLINK);
}

static inline bool gp_limit_is_node_link(gp_limit limit)
{
    return limit >= GP_LIMIT_UPLINK && limit <= GP_LIMIT_GPU_LINK;
}

static inline bool gp_limit_is_of_collective(gp_limit limit)
{
    return limit >= GP_LIMIT_FAT_TREE && limit <= GP_LIMIT_STEPS;
}

static inline gp_limit gp_core_limit(const gp_node_spec *node)
{
    return node->buffer.is_staged ? GP_LIMIT_STAGING : GP_LIMIT_CORE;
}

/* Rates are goodput as the benchmark counts it, and INFINITY where a limit does not apply. */
typedef struct gp_bounds {
    double advertised_bps; /* the rate that the links in use are sold as */
    double coded_bps;      /* after line coding and FEC */
    double usable_bps;     /* after link overhead */
    double limit_bps[GP_LIMITS];
    gp_limit tightest;
    double lossless_bps; /* the tightest limit but loss */
    double ceiling_bps;  /* from specified constants alone: headers on the wire and on PCIe */

    gp_in_use used;
    gp_message_cost message; /* one message's data packets */
    gp_credit_loop credits;  /* of the tightest hop */
    gp_recovery_loop recovery;
    double one_way_s;        /* the least time for a small message, memory to memory */
    double round_trip_s;     /* the least time that a message holds its place in the window */
    double window_bytes;     /* in flight at most, over all queue pairs, one way */
    double reserve_messages; /* still under way when a completion frees the first place */
    double round_messages;   /* after which the program waits for all to end; 0 if it never does */
    bool is_duplex;          /* data can be under way in both directions, and both count */
} gp_bounds;

/* A collective's limits are its stream's, as the bus bandwidth that each allows. */
gp_bounds gp_bounds_of(const gp_system *system);

typedef struct gp_tightest {
    double bps;
    gp_limit limit;
} gp_tightest;

typedef enum gp_node_role { GP_SENDING, GP_RECEIVING, GP_BOTH_WAYS, GP_NODE_ROLES } gp_node_role;

/* What all the flows of a node share: its cores, adapters and slots, and the links beyond. */
typedef struct gp_node_bounds {
    gp_tightest roles[GP_NODE_ROLES]; /* both ways, it is the sum of the two directions */
    double sent_weight; /* of sent data in that sum; received data weigh 2 less this */
} gp_node_bounds;

/* The system must have that node at both ends. */
gp_node_bounds gp_node_bounds_of(const gp_system *system);

/* Where the tightest limit is of links inside a node, and one of them has too few adapters to fill
 * it: the rate that those can offer it. Otherwise 0. */
double gp_uneven_share_bps(const gp_system *system, const gp_bounds *bounds);

/* The most that one queue pair reads between these two adapters, or INFINITY. */
double gp_qp_read_bps(const gp_system *system);

/* "link", "pcie", "credits", "window", "adapter", "host", "gpu-path", "loss" or "nvlink". */
const char *gp_bottleneck_name(gp_bottleneck bottleneck);
gp_bottleneck gp_limit_bottleneck(gp_limit limit);

#endif
