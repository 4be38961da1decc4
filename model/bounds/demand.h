/* What one message asks of each part on its way. The bounds divide capacities by these. */
#ifndef GP_MODEL_BOUNDS_DEMAND_H
#define GP_MODEL_BOUNDS_DEMAND_H

#include "model/bounds/posting.h"
#include "model/hardware/memory_path.h"

typedef struct gp_node_demand {
    double up_bytes, down_bytes; /* PCIe: towards memory, and towards the adapter */
    double payload_write_bytes;  /* the part of `up_bytes` that stores the data */
    double tag_s;                /* summed over the tags that its reads hold */
    double core_s;
} gp_node_demand;

typedef struct gp_demand {
    gp_wire_message wire_message;
    gp_posting posting;
    int source_end, sink_end, posting_end;
    gp_message_cost data;    /* from source to sink */
    gp_message_cost request; /* the other way, for reads and atomics */
    gp_node_demand nodes[GP_ENDS];
} gp_demand;

gp_demand gp_demand_of(const gp_system *system, int source_end);

#endif
