#include "sim/net/switch.h"

enum { LEAST_ENTRIES = 16 };

static bool grow_table(gp_switch *device, gp_engine *engine)
{
    gp_switch grown = {.capacity = device->capacity ? 2 * device->capacity : LEAST_ENTRIES,
                       .count = device->count};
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

static void on_stored(void *input, gp_item *item)
{
    gp_packet *packet = (gp_packet *)item;
    gp_port_send(gp_switch_output(((gp_port *)input)->owner, packet->destination), packet, input);
}

void gp_switch_attach(gp_switch *device, gp_port *port)
{
    port->owner = device;
    gp_delay_init(port->wire->engine, &port->storing, on_stored, port);
}

void gp_switch_on_arrival(gp_timer *timer)
{
    gp_port *input = GP_OWNER(timer, gp_port, arrival);
    gp_packet *packet = gp_port_take_arrival(input);
    gp_port_hold(input, packet);
    gp_port *output = gp_switch_output(input->owner, packet->destination);
    const gp_ps earliest_ps = packet->tail_ps + input->wire->near_forwarding_ps -
                              gp_port_sending_ps(output, packet->wire_bytes);
    if (earliest_ps > input->wire->engine->now_ps)
        gp_delay(&input->storing, &packet->item, earliest_ps);
    else
        gp_port_send(output, packet, input);
}

void gp_switch_on_sent(gp_timer *timer)
{
    gp_port *output = GP_OWNER(timer, gp_port, sent);
    gp_port_release(output->leaving_input, output->leaving_lane, output->leaving_bytes);
    gp_port_end_sending(output);
}
