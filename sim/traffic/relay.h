/* A collective as a program. Each of its channels between two nodes is a relay, which sends a slice
 * once the slices that it is made from have arrived and the GPUs have worked on it. */
#ifndef GP_SIM_TRAFFIC_RELAY_H
#define GP_SIM_TRAFFIC_RELAY_H

#include "model/collective/pipeline.h"
#include "sim/traffic/program.h"

enum { GP_RELAY_NEIGHBOURS = 2 };

/* What all the relays of a run share. */
typedef struct gp_relays {
    gp_relay_plan plan;
    size_t unfinished; /* the last to finish stops the engine */
} gp_relays;

typedef struct gp_relay {
    gp_relays *all;
    gp_qp *qp;
    struct gp_relay *inputs[GP_RELAY_NEIGHBOURS], *outputs[GP_RELAY_NEIGHBOURS];
    uint64_t begun, completed, arrived; /* slices */
    gp_resource gpu;
    gp_delay_line ready, received;
} gp_relay;

/* Takes over a queue pair of a job whose pattern is GP_COLLECTIVE. NULL when memory has run out. */
gp_relay *gp_relay_create(gp_relays *all, gp_qp *qp);
void gp_relay_feed(gp_relay *from, gp_relay *to);

/* Once all are joined. */
void gp_relay_start(gp_relay *relay);

#endif
