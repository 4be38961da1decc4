/* Hosts as trees: a host holds sockets, NUMA nodes, root buses, PCIe bridges, then GPUs, or adapter
 * cards and their ports, in that order. A level of which nothing is known is left out, and a figure
 * that is not known is 0. Bridges are PCI's own: a root port, and then an upstream and a downstream
 * port for each switch. */
#ifndef GP_MODEL_CLUSTER_HOST_H
#define GP_MODEL_CLUSTER_HOST_H

#include "model/settings/settings.h"

enum { GP_DESCRIPTION_BYTES = 65 }; /* a node description or a host's name has at most 64 */

#define GP_NO_INDEX UINT32_MAX

typedef struct gp_pci_id {
    unsigned vendor, device;
} gp_pci_id;

/* Whether a bridge sends traffic between devices up to the root complex. */
typedef enum gp_acs { GP_ACS_UNSTATED, GP_ACS_DIRECT, GP_ACS_REDIRECTS } gp_acs;

/* Whether a device may let its writes pass one another. */
typedef enum gp_ordering { GP_ORDER_UNSTATED, GP_ORDER_RELAXED, GP_ORDER_STRICT } gp_ordering;

/* A bridge, a GPU or an adapter card, with all its functions. */
typedef struct gp_pci_device {
    gp_pci_id id;
    gp_slot trained, capable;
    bool is_called_downgraded; /* by a tool that need not say from what */
    uint32_t mps_bytes, mrrs_bytes, most_mps_bytes;
    gp_ordering ordering;
    gp_acs acs;
    union { /* its part in the catalogue */
        char hca[GP_NAME_BYTES];
        char gpu[GP_NAME_BYTES];
    };

    /* A card's alone. */
    bool may_lack_rdma;   /* a network card that counts as an adapter only if it has a port */
    uint32_t links;       /* PCIe links, where a tool counts them */
    uint64_t system_guid; /* cards that share it are the links of one adapter */
    uint32_t most_reads;
    const gp_node_spec *node; /* once the cluster is resolved; like cards share one */
} gp_pci_device;

typedef enum gp_port_state { GP_PORT_UNSTATED, GP_PORT_UP, GP_PORT_DOWN } gp_port_state;

typedef enum gp_link_layer {
    GP_LAYER_UNSTATED,
    GP_LAYER_INFINIBAND,
    GP_LAYER_ETHERNET,
} gp_link_layer;

/* A RoCE port may stand for a bond, of which each queue pair uses one member. */
typedef struct gp_host_port {
    uint32_t number;
    gp_port_state state;
    bool awaits_manager; /* up, but not yet active */
    bool is_software;
    gp_link_layer layer;
    gp_link link;                  /* of one member; its width is 0 unless just one link fits */
    gp_link best_link;             /* the adapter's fastest on InfiniBand; its width may be 0 */
    double rate_gbps;              /* as advertised */
    uint32_t lanes, enabled_lanes; /* in use, and the most that the port may use */
    uint32_t members;              /* on Ethernet: 1 unless it is a bond */
    bool is_count_assumed;         /* of the members */
    bool has_fec;
    gp_fec fec;
    uint32_t mtu_bytes, most_mtu_bytes;
    uint32_t most_vls;
} gp_host_port;

typedef enum gp_component_kind {
    GP_COMPONENT_HOST,
    GP_COMPONENT_SOCKET, /* a host has all of its sockets, or none */
    GP_COMPONENT_NUMA_NODE,
    GP_COMPONENT_ROOT_BUS, /* a PCIe host bridge */
    GP_COMPONENT_BRIDGE,
    GP_COMPONENT_GPU,
    GP_COMPONENT_CARD,
    GP_COMPONENT_PORT,
} gp_component_kind;

typedef struct gp_component {
    gp_component_kind kind;
    uint32_t parent;                 /* an earlier component; GP_NO_INDEX for a host */
    char name[GP_DESCRIPTION_BYTES]; /* "node1", "0000:3b:00.0" or "mlx5_0"; may be empty */
    union {
        char processor[GP_NAME_BYTES]; /* a host's: its part in the catalogue, or empty */
        uint32_t numa_node;
        gp_pci_device pci;
        gp_host_port port;
    };
} gp_component;

/* The trees of any number of hosts, in one array. Zero it to start. */
typedef struct gp_hosts {
    gp_component *components;
    size_t count, capacity;
} gp_hosts;

/* Adds a component, of which nothing else is known yet, under `*at`, and moves `*at` down to it.
 * A host's tree starts at GP_NO_INDEX. Indexes last, but pointers into the array do not. */
gp_status gp_hosts_add(gp_hosts *hosts, gp_component_kind kind, const char *name, uint32_t *at,
                       gp_error *error);

/* The same, unless `*at` has such a child already. It searches all that was added since `*at`. */
gp_status gp_hosts_enter(gp_hosts *hosts, gp_component_kind kind, const char *name, uint32_t *at,
                         gp_error *error);
gp_status gp_hosts_enter_numa_node(gp_hosts *hosts, uint32_t number, uint32_t *at, gp_error *error);

void gp_hosts_free(gp_hosts *hosts);

/* The nearest component of a kind above `from`, or NULL. */
const gp_component *gp_hosts_above(const gp_hosts *hosts, const gp_component *from,
                                   gp_component_kind kind);

/* The next component of a kind anywhere under `top`, after `after` (NULL to start); or NULL. */
const gp_component *gp_hosts_next(const gp_hosts *hosts, const gp_component *top,
                                  gp_component_kind kind, const gp_component *after);
uint32_t gp_hosts_count(const gp_hosts *hosts, const gp_component *top, gp_component_kind kind);

#define GP_EACH_COMPONENT(each, hosts, top, kind)                                                  \
    for (const gp_component *(each) = NULL; ((each) = gp_hosts_next(hosts, top, kind, each));)

/* The nearest component that both are, or are under; NULL if they are of two hosts. */
const gp_component *gp_hosts_common(const gp_hosts *hosts, const gp_component *a,
                                    const gp_component *b);

#endif
