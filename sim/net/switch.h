/* A switch: its forwarding table, and the buffers of its inputs.
 *
 * A packet is cut through to the output for its destination, and waits there while it still holds
 * its place in the buffer of the port that it came in by. */
#ifndef GP_SIM_NET_SWITCH_H
#define GP_SIM_NET_SWITCH_H

#include "sim/net/port.h"

typedef struct gp_forwarding_entry {
    gp_port *output; /* NULL in an empty entry */
    uint32_t destination;
} gp_forwarding_entry;

/* Zero it to start. The table is hashed and holds only the destinations that traffic has, since
 * whole tables would grow with the square of the fabric. */
typedef struct gp_switch {
    gp_forwarding_entry *table;
    uint32_t capacity, count;
} gp_switch;

void gp_switch_attach(gp_switch *device, gp_port *port);

/* Returns false when memory has run out. */
bool gp_switch_set_output(gp_switch *device, uint32_t destination, gp_port *output);

/* Where the search for a destination starts. */
static inline gp_forwarding_entry *gp_switch_first_entry(const gp_switch *device,
                                                         uint32_t destination)
{
    return &device->table[(uint64_t)(destination * 2654435769U) * device->capacity >> 32];
}

/* The destination's entry, or the empty one that it would take. */
static inline gp_forwarding_entry *gp_switch_entry(const gp_switch *device, uint32_t destination)
{
    gp_forwarding_entry *entry = gp_switch_first_entry(device, destination);
    while (entry->destination != destination && entry->output)
        entry = entry + 1 == device->table + device->capacity ? device->table : entry + 1;
    return entry;
}

static inline gp_port *gp_switch_output(const gp_switch *device, uint32_t destination)
{
    return gp_switch_entry(device, destination)->output;
}

/* What the timers of a switch's port do. */
void gp_switch_on_sent(gp_timer *timer);
void gp_switch_on_arrival(gp_timer *timer);

#endif
