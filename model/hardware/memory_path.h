/* The way from an adapter's slot to memory, through the server's PCIe tree and sockets.
 *
 * Slots are numbered through the first PCIe link of every adapter, and then the second. */
#ifndef GP_MODEL_HARDWARE_MEMORY_PATH_H
#define GP_MODEL_HARDWARE_MEMORY_PATH_H

#include <stddef.h>

#include "model/hardware/specs.h"

/* What traffic can fill inside a node, beyond the slot. */
typedef enum gp_node_link_kind {
    GP_UPLINK,         /* from a PCIe switch to its root port */
    GP_PEER_TO_PEER,   /* a root port's traffic with a GPU, whose reads and writes share its time */
    GP_ORDERED_WRITES, /* a root port's writes to memory, without relaxed ordering */
    GP_SOCKET_LINK,
    GP_GPU_LINK,
    GP_NODE_LINK_KINDS,
} gp_node_link_kind;

typedef struct gp_crossing {
    gp_node_link_kind kind;
    uint32_t index;             /* paths that agree in this and the kind share the link */
    bool is_reversed;           /* the adapter's writes go down it, away from the root complex */
    gp_slot slot;               /* of a PCIe link */
    double read_bps, write_bps; /* of any other */
} gp_crossing;

enum { GP_MAX_CROSSINGS = 5 };

typedef struct gp_memory_path {
    gp_crossing crossings[GP_MAX_CROSSINGS]; /* from the slot on */
    size_t count;
    double latency_s; /* of a read's round trip; a write takes half */
} gp_memory_path;

static inline uint32_t gp_slot_count(const gp_server_spec *server)
{
    return server->adapters * server->pcie_links;
}

static inline uint32_t gp_port_count(const gp_server_spec *server)
{
    return server->adapters * server->ports;
}

/* Each further link of an adapter has a root port of its own. */
uint32_t gp_root_port_of(const gp_server_spec *server, uint32_t slot);
uint32_t gp_socket_of(const gp_server_spec *server, uint32_t slot);

/* Sockets are joined in pairs, and an odd one to the one before it. The link between two has the
 * later one's index. */
uint32_t gp_other_socket(const gp_server_spec *server, uint32_t socket);

/* To the benchmark's data. */
gp_memory_path gp_path_to_buffer(const gp_node_spec *node, uint32_t slot);

/* To work requests and completions, which are in host memory. */
gp_memory_path gp_path_to_queues(const gp_node_spec *node, uint32_t slot);

/* The first slot's, which is never further than another. */
static inline double gp_buffer_latency_s(const gp_node_spec *node)
{
    return gp_path_to_buffer(node, 0).latency_s;
}

static inline double gp_queue_latency_s(const gp_node_spec *node)
{
    return gp_path_to_queues(node, 0).latency_s;
}

/* How long a transfer holds a link, in the direction of its data and in the other. */
typedef struct gp_crossing_cost {
    bool goes_up;
    double with_s, against_s;
} gp_crossing_cost;

/* `pcie` is the slot's, since the adapter cuts transfers into TLPs. */
gp_crossing_cost gp_crossing_cost_of(const gp_crossing *crossing, const gp_pcie *pcie,
                                     uint32_t bytes, bool is_write);

#endif
