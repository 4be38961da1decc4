/* What a run asks of the links inside a node, beyond its slots. */
#ifndef GP_MODEL_BOUNDS_NODE_LINKS_H
#define GP_MODEL_BOUNDS_NODE_LINKS_H

#include "model/bounds/demand.h"

/* How many of each part carry data. Queue pairs are dealt to them in turn, so few use few. */
typedef struct gp_in_use {
    uint32_t qps, ports;
    uint32_t adapters[GP_ENDS], slots[GP_ENDS];
} gp_in_use;

gp_in_use gp_in_use_of(const gp_system *system);

/* The PCIe switches that a server has, in use or not. Without a count of its adapters, there may be
 * one for each that is in use. */
uint32_t gp_switch_count(const gp_system *system, int end);

/* The tightest link of one kind, among those that all of a node's data must cross. */
typedef struct gp_node_link_bound {
    double messages_hz; /* INFINITY if there is none */
    gp_crossing crossing;
    uint32_t count; /* of such links side by side */
    int end;
    uint32_t most_slots, fewest_slots; /* whose data share one of them */
} gp_node_link_bound;

/* For data that the adapters at `end` read, write, or do both with at equal rates. `messages_hz`
 * then counts one direction. */
gp_node_link_bound gp_node_link_bound_of(const gp_system *system, int end, gp_node_link_kind kind,
                                         bool reads, bool writes);

/* Of the two ends, for the run's data; with data both ways, for both directions at equal rates. */
gp_node_link_bound gp_tightest_node_link(const gp_system *system, gp_node_link_kind kind);

#endif
