/* The packets of a queue pair that have arrived beyond a gap in its sequence. */
#ifndef GP_SIM_NODE_REORDER_H
#define GP_SIM_NODE_REORDER_H

#include "sim/net/port.h"

/* Zero it to start. */
typedef struct gp_reorder {
    uint32_t expected;            /* the first sequence number that has not arrived */
    uint32_t count;               /* that have arrived beyond it */
    uint32_t capacity;            /* a power of two */
    struct gp_early_packet *ring; /* by sequence number */
} gp_reorder;

/* Notes a packet that is beyond the gap, with a record to hand back in its turn, or NULL. */
void gp_reorder_hold(gp_reorder *order, gp_engine *engine, uint32_t sequence, gp_packet *record);

bool gp_reorder_has(const gp_reorder *order, uint32_t sequence);

/* Moves `expected` over what has arrived, as far as the next record, which it returns; or NULL. */
gp_packet *gp_reorder_next(gp_reorder *order);

#endif
