/* An adapter's PCIe link. Every TLP is counted, but a transfer is booked whole and is no event.
 *
 * Data queues in order in each direction. Read requests, doorbells and DLLPs slip between its
 * TLPs: they do not wait for it, and it pays for their time. */
#ifndef GP_SIM_NODE_PCIE_LINK_H
#define GP_SIM_NODE_PCIE_LINK_H

#include "sim/node/memory_access.h"

/* A transfer's time in the direction of its data, and in the other. */
typedef struct gp_pcie_time {
    gp_ps with_ps, against_ps;
} gp_pcie_time;

typedef struct gp_pcie_link {
    gp_pcie pcie;
    double ps_per_byte;
    gp_memory_access buffer, queues; /* the ways on from it */
    gp_resource up, down;            /* towards memory, and towards the adapter */
    gp_resource tags;                /* only a record of how much they were in use */
    gp_ps requests_free_ps, doorbells_free_ps;
    gp_ps *tag_free_ps;
    uint32_t tag_count, next_tag;

    /* Most transfers are of a few sizes. */
    gp_pcie_time full_request, packet_write;
    uint32_t packet_bytes;
} gp_pcie_link;

/* `links` are the node's. Returns false when memory has run out. */
bool gp_pcie_link_init(gp_pcie_link *bus, gp_engine *engine, const gp_node_spec *node,
                       uint32_t slot, uint32_t mtu_bytes, gp_node_link **links);

gp_pcie_time gp_pcie_time_of(const gp_pcie_link *bus, gp_pcie_cost cost);

/* Each returns when the last byte has crossed the link, and the links `to` memory. */
gp_ps gp_pcie_link_read(gp_pcie_link *bus, const gp_memory_access *to, gp_ps now_ps,
                        uint32_t bytes);
gp_ps gp_pcie_link_write(gp_pcie_link *bus, const gp_memory_access *to, gp_ps now_ps,
                         gp_ps ready_ps, uint32_t bytes);
gp_ps gp_pcie_link_ring(gp_pcie_link *bus, gp_ps now_ps, gp_pcie_time doorbell);

#endif
