/* The up/down rule. Switches stand in an order from top to bottom, and a packet that has gone down
 * never goes up again, so no ring of buffers can wait on itself. */
#ifndef GP_MODEL_ROUTING_UPDOWN_H
#define GP_MODEL_ROUTING_UPDOWN_H

#include "model/cluster/cluster.h"

typedef struct gp_updown_step {
    uint32_t to; /* a rank */
    gp_port_id port;
} gp_updown_step;

/* A switch, with the steps from it that lie on shortest legal ways to one target. */
typedef struct gp_updown_choice {
    uint32_t rank, distance;
    uint32_t first_step, step_count;
} gp_updown_choice;

/* A switch's rank is its place in the order, 0 at the top. */
typedef struct gp_updown {
    const gp_cluster *cluster;
    size_t count;
    uint32_t *rank_of;       /* by device */
    uint32_t *adapter_ports; /* by rank */
    gp_updown_step *links;   /* each rank's upward links, then its downward ones */
    uint32_t *first_link;    /* [2 × rank] and [2 × rank + 1]: where those two runs start */

    /* Set by gp_updown_aim. The target is the first choice, and steps lead to earlier choices. */
    uint32_t *distance;    /* by rank; GP_NO_INDEX where there is no legal way */
    bool *is_descended_to; /* by rank */
    gp_updown_choice *choices;
    size_t choice_count;
    gp_updown_step *steps;

    gp_updown_choice *unsorted; /* room for sorting the choices */
    uint32_t *places;
} gp_updown;

/* Free it even on failure. */
gp_status gp_updown_create(gp_updown *updown, const gp_cluster *cluster, gp_error *error);
void gp_updown_free(gp_updown *updown);

/* `order` lists every switch's device index, from the top. */
void gp_updown_arrange(gp_updown *updown, const uint32_t *order);

/* A switch forwards by destination alone, and cannot know whether a packet has come down. So one
 * that any switch above it sends to must itself go down. */
void gp_updown_aim(gp_updown *updown, uint32_t target_rank);

/* Arranges the switches in the order that serves the fabric best. Any two adapters that cables
 * join then have a legal way. */
gp_status gp_updown_choose_order(gp_updown *updown, gp_error *error);

#endif
