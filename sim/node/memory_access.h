/* The links between a slot and memory, as resources that the node's adapters share. */
#ifndef GP_SIM_NODE_MEMORY_ACCESS_H
#define GP_SIM_NODE_MEMORY_ACCESS_H

#include "model/hardware/memory_path.h"
#include "sim/engine/engine.h"

typedef struct gp_node_link {
    gp_node_link_kind kind;
    uint32_t index;
    gp_resource up, down;
    struct gp_node_link *next; /* in the node's list */
} gp_node_link;

typedef struct gp_access_step {
    gp_node_link *link;
    gp_crossing crossing;
    /* A run's transfers are of few sizes, so the last read's and write's costs are kept. */
    struct gp_step_cost {
        uint32_t bytes;
        gp_resource *with, *against;
        gp_ps with_ps, against_ps;
    } last[2];
} gp_access_step;

/* A gp_memory_path on the engine. */
typedef struct gp_memory_access {
    gp_ps latency_ps;
    gp_access_step *steps;
    size_t count;
} gp_memory_access;

/* Adds the links that `links` lacks to it. Returns false when memory has run out. */
bool gp_memory_access_init(gp_memory_access *access, gp_engine *engine, const gp_memory_path *path,
                           gp_node_link **links);

/* Books a transfer on every link, and returns when the slowest is done. Switches cut through, and
 * others share the links, so each is booked from now, and not from when the one before is done. */
gp_ps gp_memory_access_book(const gp_memory_access *access, const gp_pcie *pcie, gp_ps now_ps,
                            uint32_t bytes, bool is_write);

#endif
