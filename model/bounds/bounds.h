/* Closed-form upper bounds on goodput. They check the simulator, size its runs, and explain it. */
#ifndef GP_MODEL_BOUNDS_BOUNDS_H
#define GP_MODEL_BOUNDS_BOUNDS_H

#include "model/bounds/loops.h"

typedef enum gp_bottleneck {
    GP_BY_LINK, /* also a static rate */
    GP_BY_PCIE,
    GP_BY_CREDITS, /* also PFC */
    GP_BY_WINDOW,
    GP_BY_ADAPTER,
    GP_BY_HOST,
} gp_bottleneck;

/* "Source" and "sink" follow the data: gp_system_source_end says which end is which. */
typedef enum gp_limit {
    GP_LIMIT_WIRE,
    GP_LIMIT_STATIC_RATE,
    GP_LIMIT_SOURCE_PCIE,
    GP_LIMIT_READ_TAGS,
    GP_LIMIT_SINK_PCIE,
    GP_LIMIT_CREDITS,
    GP_LIMIT_WINDOW,
    GP_LIMIT_MESSAGE_RATE, /* the adapter's, one queue pair's, or the atomic unit's */
    GP_LIMIT_QP_READS,     /* what one queue pair can read */
    GP_LIMIT_ADAPTER_PATH,
    GP_LIMIT_CORE,
    GP_LIMIT_ONLOAD,
    GP_LIMITS,
} gp_limit;

/* Rates are goodput as the benchmark counts it, and INFINITY where a limit does not apply. */
typedef struct gp_bounds {
    double advertised_bps; /* the rate that the link is sold as */
    double coded_bps;      /* after line coding and FEC */
    double usable_bps;     /* after link overhead */
    double limit_bps[GP_LIMITS];
    gp_limit tightest;
    double ceiling_bps; /* from specified constants alone: headers on the wire and on PCIe */

    gp_message_cost message; /* one message's data packets */
    gp_credit_loop credits;  /* of the tightest hop */
    double one_way_s;        /* the least time for a small message, memory to memory */
    double round_trip_s;     /* the least time that a message holds its place in the window */
    double window_bytes;     /* in flight at most, over all queue pairs, one way */
    double reserve_messages; /* still under way when a completion frees the first place */
    double round_messages;   /* after which the program waits for all to end; 0 if it never does */
    bool is_duplex;          /* data can be under way in both directions, and both count */
} gp_bounds;

gp_bounds gp_bounds_of(const gp_system *system);

/* The most that one queue pair reads between these two adapters, or INFINITY. */
double gp_qp_read_bps(const gp_system *system);

/* "link", "pcie", "credits", "window", "adapter" or "host". */
const char *gp_bottleneck_name(gp_bottleneck bottleneck);
gp_bottleneck gp_limit_bottleneck(gp_limit limit);

#endif
