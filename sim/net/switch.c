#include "sim/net/switch.h"

#include <math.h>

enum { LEAST_ENTRIES = 16 };

enum { MOST_GRADED_BYTES = 512 << 10 }; /* guessed: a shared buffer makes the steps no coarser */

enum { TURNS = 1024 }; /* beyond this many, leaves share them */

static bool grow_table(gp_switch *device, gp_engine *engine)
{
    gp_switch grown = *device;
    grown.capacity = device->capacity ? 2 * device->capacity : LEAST_ENTRIES;
    if (!(grown.table = gp_engine_allocate(engine, grown.capacity * sizeof *grown.table)))
        return false;
    for (uint32_t i = 0; i < device->capacity; i++)
        if (device->table[i].output)
            *gp_switch_entry(&grown, device->table[i].destination) = device->table[i];
    *device = grown;
    return true;
}

bool gp_switch_set_output(gp_switch *device, uint32_t destination, gp_port *output)
{
    if (2 * device->count >= device->capacity && !grow_table(device, output->wire->engine))
        return false;
    gp_forwarding_entry *entry = gp_switch_entry(device, destination);
    device->count += !entry->output;
    *entry = (gp_forwarding_entry){output, destination};
    return true;
}

bool gp_switch_use_groups(gp_switch *device, gp_engine *engine, const gp_next_hops *next_hops,
                          size_t port_count, gp_routing routing, uint64_t salt)
{
    device->next_hops = next_hops;
    device->salt = salt;
    device->outputs = gp_engine_allocate(engine, port_count * sizeof(gp_port *));
    if (routing == GP_ADAPTIVE) {
        device->backlog_bytes = gp_engine_allocate(engine, port_count * sizeof(uint64_t));
        device->turns = gp_engine_allocate(engine, TURNS * sizeof *device->turns);
    }
    return engine->state != GP_OUT_OF_MEMORY;
}

void gp_switch_set_member(gp_switch *device, uint16_t place, gp_port *output)
{
    device->outputs[place] = output;
    output->place = place;
    output->counts_backlog = device->backlog_bytes != NULL;
}

static uint16_t *turn_of(const gp_switch *device, const gp_packet *packet)
{
    return &device->turns[gp_address_leaf(packet->destination) % TURNS];
}

/* The packets for a leaf take equally loaded outputs in turn. Chance would build queues on the way
 * down, which full links never work off. */
uint16_t gp_switch_choose(const gp_switch *device, const gp_hop_group *group,
                          const gp_packet *packet)
{
    const uint16_t *members = &device->next_hops->members[group->first_member];
    const uint64_t *backlog_bytes = device->backlog_bytes;
    const uint32_t count = group->count;
    if (count == 1)
        return members[0];
    if (!backlog_bytes)
        return members[gp_hash_below(device->salt, packet->flow_label, count)];
    uint32_t next = (gp_hash_below(device->salt, gp_address_leaf(packet->destination), count) +
                     *turn_of(device, packet)) %
                    count;
    uint16_t best = members[next];
    uint64_t least = backlog_bytes[best] >> device->load_shift;
    for (uint32_t tried = 1; tried < count && least > 0; tried++) {
        next = next + 1 == count ? 0 : next + 1;
        const uint64_t load = backlog_bytes[members[next]] >> device->load_shift;
        best = load < least ? members[next] : best;
        least = load < least ? load : least;
    }
    return best;
}

static inline void forward(gp_port *input, gp_packet *packet)
{
    const gp_switch *device = input->owner;
    gp_port *output = gp_switch_output(device, packet);
    const gp_ps earliest_ps = packet->tail_ps + input->wire->near_forwarding_ps -
                              gp_port_sending_ps(output, packet->wire_bytes);
    if (earliest_ps > input->wire->engine->now_ps) {
        gp_delay(&input->storing, &packet->item, earliest_ps);
        return;
    }
    if (output->drops_when_full)
        gp_ethernet_admit(output, packet);
    if (output->counts_backlog) {
        device->backlog_bytes[output->place] += packet->wire_bytes;
        if (packet->payload_bytes)
            ++*turn_of(device, packet);
    }
    gp_port_send(output, packet, input);
}

static void on_stored(void *input, gp_item *item)
{
    forward(input, (gp_packet *)item);
}

/* Guessed: a switch grades its queues in steps of up to half a lane's buffer, so that one input can
 * show an output to be slow before it is blocked. To the byte, flows of one rate would each lock on
 * to the output that has just come free, and collide as on static routes. */
static uint8_t load_shift(const gp_port *port)
{
    const double lane_bytes =
        (double)port->capacity * (port->uses_pause ? 1 : GP_CREDIT_BLOCK_BYTES);
    return (uint8_t)ilogb(fmin(lane_bytes, MOST_GRADED_BYTES) / 2);
}

void gp_switch_attach(gp_switch *device, gp_port *port, double shared_bytes)
{
    if (!device->load_shift || load_shift(port) < device->load_shift)
        device->load_shift = load_shift(port);
    if (shared_bytes > 0) {
        device->free_shared_bytes = (int64_t)shared_bytes;
        port->ample_shared_bytes = (int64_t)((double)port->capacity / port->congestion->alpha);
        port->free_shared_bytes = &device->free_shared_bytes;
    }
    port->drops_when_full = port->uses_pause && !port->congestion->has_pfc;
    port->marks = port->congestion->uses_dcqcn;
    port->owner = device;
    gp_delay_init(port->wire->engine, &port->storing, on_stored, port);
}

void gp_switch_on_arrival(gp_timer *timer)
{
    gp_port *input = GP_OWNER(timer, gp_port, arrival);
    gp_packet *packet = gp_port_take_arrival(input);
    gp_port_hold(input, packet);
    forward(input, packet);
}

void gp_switch_on_sent(gp_timer *timer)
{
    gp_port *output = GP_OWNER(timer, gp_port, sent);
    if (output->counts_backlog)
        ((gp_switch *)output->owner)->backlog_bytes[output->place] -= output->leaving_bytes;
    gp_port_release(output->leaving_input, output->leaving_lane, output->leaving_bytes);
    gp_port_end_sending(output);
}
