#include "sim/node/pcie_link.h"

gp_pcie_time gp_pcie_time_of(const gp_pcie_link *bus, gp_pcie_cost cost)
{
    return (gp_pcie_time){gp_whole_ps(cost.with_bytes * bus->ps_per_byte),
                          gp_whole_ps(cost.against_bytes * bus->ps_per_byte)};
}

bool gp_pcie_link_init(gp_pcie_link *bus, gp_engine *engine, const gp_node_spec *node,
                       uint32_t slot, uint32_t mtu_bytes, gp_node_link **links)
{
    const gp_pcie *pcie = &node->pcie;
    *bus = (gp_pcie_link){
        .pcie = *pcie,
        .ps_per_byte = 8 * GP_PS_PER_S / gp_slot_data_bps(pcie->trained),
        .tag_free_ps = gp_engine_allocate(engine, node->adapter.tags * sizeof(gp_ps)),
        .tag_count = node->adapter.tags,
        .packet_bytes = mtu_bytes,
    };
    bus->full_request = gp_pcie_time_of(bus, gp_pcie_read_cost(pcie, pcie->mrrs_bytes));
    bus->packet_write = gp_pcie_time_of(bus, gp_pcie_write_cost(pcie, mtu_bytes));
    const gp_memory_path buffer = gp_path_to_buffer(node, slot),
                         queues = gp_path_to_queues(node, slot);
    return bus->tag_free_ps && gp_memory_access_init(&bus->buffer, engine, &buffer, links) &&
           gp_memory_access_init(&bus->queues, engine, &queues, links);
}

/* Each request holds a tag until its last completion is in. These return for how long, in all. */
static gp_ps ask_as_tags_allow(gp_pcie_link *bus, gp_ps latency_ps, gp_pcie_time time,
                               uint32_t count)
{
    gp_ps asked_ps = bus->requests_free_ps, answered_ps = bus->down.free_ps, held_ps = 0;
    uint32_t tag = bus->next_tag;
    for (uint32_t i = 0; i < count; i++, tag = tag + 1 == bus->tag_count ? 0 : tag + 1) {
        const gp_ps issued_ps = gp_later(asked_ps, bus->tag_free_ps[tag]);
        asked_ps = issued_ps + time.against_ps;
        answered_ps = gp_later(asked_ps + latency_ps, answered_ps) + time.with_ps;
        bus->tag_free_ps[tag] = answered_ps;
        held_ps += answered_ps - issued_ps;
    }
    bus->next_tag = tag;
    bus->requests_free_ps = asked_ps;
    bus->down.free_ps = answered_ps;
    return held_ps;
}

/* The same where no request waits for a tag, and each answer follows straight on the last. */
static gp_ps ask_at_once(gp_pcie_link *bus, gp_ps latency_ps, gp_pcie_time time, uint32_t count)
{
    const gp_ps asked_ps = bus->requests_free_ps;
    gp_ps answered_ps = gp_later(asked_ps + time.against_ps + latency_ps, bus->down.free_ps);
    const gp_ps first_held_ps = answered_ps + time.with_ps - asked_ps;
    gp_ps *free_ps = &bus->tag_free_ps[bus->next_tag];
    for (size_t i = 0; i < count; i++)
        free_ps[i] = answered_ps += time.with_ps;
    bus->next_tag = bus->next_tag + count == bus->tag_count ? 0 : bus->next_tag + count;
    bus->requests_free_ps = asked_ps + count * time.against_ps;
    bus->down.free_ps = answered_ps;
    return count * first_held_ps +
           (gp_ps)count * (count - 1) / 2 * (time.with_ps - time.against_ps);
}

static inline gp_ps request(gp_pcie_link *bus, gp_ps now_ps, gp_ps latency_ps, gp_pcie_time time,
                            uint32_t count)
{
    bus->requests_free_ps = gp_later(now_ps, bus->requests_free_ps);
    bus->down.busy_ps += count * time.with_ps;
    gp_book(&bus->up, now_ps, count * time.against_ps);
    const uint32_t last_tag = bus->next_tag + count - 1; /* they come free in turn */
    const bool has_tags =
        last_tag < bus->tag_count && bus->tag_free_ps[last_tag] <= bus->requests_free_ps;
    return has_tags && time.with_ps >= time.against_ps
               ? ask_at_once(bus, latency_ps, time, count)
               : ask_as_tags_allow(bus, latency_ps, time, count);
}

gp_ps gp_pcie_link_read(gp_pcie_link *bus, const gp_memory_access *to, gp_ps now_ps, uint32_t bytes)
{
    const uint32_t full = bytes / bus->pcie.mrrs_bytes, rest_bytes = bytes % bus->pcie.mrrs_bytes;
    gp_ps held_ps = full ? request(bus, now_ps, to->latency_ps, bus->full_request, full) : 0;
    if (rest_bytes)
        held_ps += request(bus, now_ps, to->latency_ps,
                           gp_pcie_time_of(bus, gp_pcie_read_cost(&bus->pcie, rest_bytes)), 1);
    bus->tags.busy_ps += held_ps / bus->tag_count;
    bus->tags.free_ps = bus->down.free_ps;
    gp_prefetch(&bus->tag_free_ps[bus->next_tag], GP_LINE_BYTES); /* last used a whole ring ago */
    return to->count ? gp_later(bus->down.free_ps,
                                to->latency_ps +
                                    gp_memory_access_book(to, &bus->pcie, now_ps, bytes, false))
                     : bus->down.free_ps;
}

gp_ps gp_pcie_link_write(gp_pcie_link *bus, const gp_memory_access *to, gp_ps now_ps,
                         gp_ps ready_ps, uint32_t bytes)
{
    const gp_pcie_time time = bytes == bus->packet_bytes
                                  ? bus->packet_write
                                  : gp_pcie_time_of(bus, gp_pcie_write_cost(&bus->pcie, bytes));
    gp_book(&bus->down, now_ps, time.against_ps);
    const gp_ps crossed_ps = gp_book(&bus->up, ready_ps, time.with_ps);
    return to->count
               ? gp_later(crossed_ps, gp_memory_access_book(to, &bus->pcie, now_ps, bytes, true))
               : crossed_ps;
}

gp_ps gp_pcie_link_ring(gp_pcie_link *bus, gp_ps now_ps, gp_pcie_time doorbell)
{
    gp_book(&bus->down, now_ps, doorbell.with_ps);
    gp_book(&bus->up, now_ps, doorbell.against_ps);
    return bus->doorbells_free_ps = gp_later(now_ps, bus->doorbells_free_ps) + doorbell.with_ps;
}
