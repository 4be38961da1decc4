/* A switch: its forwarding table, and the buffers of its inputs.
 *
 * A packet is cut through to the output for its destination, and waits there while it still holds
 * its place in the buffer of the port that it came in by. Under static routing the table
 * has every output. Otherwise it has only the switch's own adapters, and the rest are in groups. */
#ifndef GP_SIM_NET_SWITCH_H
#define GP_SIM_NET_SWITCH_H

#include "model/routing/next_hops.h"
#include "sim/engine/random.h"
#include "sim/net/port.h"

/* An address is the number of an adapter's port and, where switches have groups, of its leaf. */
enum { GP_ADDRESS_PORT_BITS = 18 };

static inline uint32_t gp_address(uint32_t leaf, uint32_t port)
{
    return leaf << GP_ADDRESS_PORT_BITS | port;
}

static inline uint32_t gp_address_leaf(uint32_t address)
{
    return address >> GP_ADDRESS_PORT_BITS;
}

typedef struct gp_forwarding_entry {
    gp_port *output; /* NULL in an empty entry */
    uint32_t destination;
} gp_forwarding_entry;

/* Zero it to start. The table is hashed and holds only the destinations that traffic has, since
 * whole tables would grow with the square of the fabric. */
typedef struct gp_switch {
    gp_forwarding_entry *table;
    uint32_t capacity, count;
    int64_t free_shared_bytes; /* of an Ethernet switch's shared buffer */

    const gp_next_hops *next_hops; /* NULL under static routing */
    gp_port **outputs;             /* by place */
    uint64_t *backlog_bytes;       /* by place: waiting or being sent; NULL unless it is adaptive */
    uint16_t *turns;               /* likewise, by leaf: the data packets that it has sent there */
    uint8_t load_shift;            /* turns a backlog into a grade of load */
    uint64_t salt;                 /* its own, or each tier would repeat the last one's choice */
} gp_switch;

/* `index` is among the devices of all planes. */
static inline uint64_t gp_switch_salt(uint32_t seed, size_t index)
{
    return gp_mix((uint64_t)seed << 32 | index);
}

static inline uint32_t gp_hash_below(uint64_t salt, uint64_t key, uint32_t limit)
{
    return (uint32_t)((gp_mix(salt + key) >> 32) * limit >> 32);
}

/* Before any packet is sent. `shared_bytes` is as in gp_hop_end. */
void gp_switch_attach(gp_switch *device, gp_port *port, double shared_bytes);

/* Returns false when memory has run out. */
bool gp_switch_set_output(gp_switch *device, uint32_t destination, gp_port *output);

/* Makes the switch choose among next hops, which must outlast it; each of them then needs
 * gp_switch_set_member. Returns false when memory has run out. */
bool gp_switch_use_groups(gp_switch *device, gp_engine *engine, const gp_next_hops *next_hops,
                          size_t port_count, gp_routing routing, uint64_t salt);
void gp_switch_set_member(gp_switch *device, uint16_t place, gp_port *output);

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

/* NULL if the table has the destination's one output. */
static inline const gp_hop_group *gp_switch_group(const gp_switch *device, uint32_t destination)
{
    const uint32_t leaf = gp_address_leaf(destination);
    return leaf && leaf != device->next_hops->leaf ? gp_next_hops_to(device->next_hops, leaf)
                                                   : NULL;
}

/* The place of the group's member that the packet would take now. */
uint16_t gp_switch_choose(const gp_switch *device, const gp_hop_group *group,
                          const gp_packet *packet);

static inline gp_port *gp_switch_output(const gp_switch *device, const gp_packet *packet)
{
    const gp_hop_group *group = gp_switch_group(device, packet->destination);
    return group ? device->outputs[gp_switch_choose(device, group, packet)]
                 : gp_switch_entry(device, packet->destination)->output;
}

/* What the timers of a switch's port do. */
void gp_switch_on_sent(gp_timer *timer);
void gp_switch_on_arrival(gp_timer *timer);

#endif
