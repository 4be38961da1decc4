/* A cluster: hosts and switches, and the cables between the switches and the hosts' adapters. */
#ifndef GP_MODEL_CLUSTER_CLUSTER_H
#define GP_MODEL_CLUSTER_CLUSTER_H

#include "model/cluster/host.h"

enum {
    GP_MAX_ADAPTERS = 32768,
    GP_MAX_SWITCHES = 8192,
    GP_MAX_CABLES = 131072,
    GP_MAX_PORT_NUMBER = 1024,
    GP_DEVICE_NAME_BYTES = GP_DESCRIPTION_BYTES + 23,
};

/* A switch or an adapter, as the subnet knows it. */
typedef struct gp_device {
    char name[GP_DEVICE_NAME_BYTES]; /* unique once the cluster is finished */
    bool is_switch;
    uint32_t card; /* among the hosts' components; GP_NO_INDEX for a switch */
    uint64_t guid; /* 0 where unknown */
} gp_device;

typedef struct gp_cable_end {
    uint32_t device;
    uint16_t port;
    uint16_t lid; /* 0 where unknown */
} gp_cable_end;

/* A link whose width is 0 is unknown. */
typedef struct gp_cable {
    gp_cable_end ends[2];
    gp_link link;
    gp_link could_be;    /* what both ends support, if that is more and the tool said so */
    bool lacks_speed;    /* only the link's width is known */
    bool is_link_chosen; /* the user named this cable's link, so `link` the setting leaves it */
    bool joins_sites;
    bool has_length;
    double length_m;
    double buffer_bytes; /* at each end; 0 for the part's own */
    gp_hop hop;          /* once the cluster is resolved; its near end is the first of `ends` */
} gp_cable;

/* A port is one end of a cable, numbered 2 × cable + side; so `port ^ 1` faces `port`. */
typedef uint32_t gp_port_id;

typedef struct gp_cluster {
    gp_hosts hosts;
    gp_node_spec *node_specs; /* what gp_cluster_resolve has pointed the cards to */
    gp_device *devices;
    size_t device_count, device_capacity;
    gp_cable *cables;
    size_t cable_count, cable_capacity;
    size_t switch_count, adapter_count;
    size_t unconnected_ports;
    bool is_generated;

    uint32_t *first_port; /* per device and one more: where its ports start in `ports` */
    gp_port_id *ports;    /* each device's, by port number */
    struct gp_device_key *keys;
    size_t key_count;
} gp_cluster;

void gp_cluster_free(gp_cluster *cluster);

static inline gp_cable *gp_port_cable(const gp_cluster *cluster, gp_port_id port)
{
    return &cluster->cables[port / 2];
}

static inline const gp_cable_end *gp_port_end(const gp_cluster *cluster, gp_port_id port)
{
    return &gp_port_cable(cluster, port)->ends[port % 2];
}

static inline const gp_device *gp_port_device(const gp_cluster *cluster, gp_port_id port)
{
    return &cluster->devices[gp_port_end(cluster, port)->device];
}

static inline gp_pci_device *gp_device_card(const gp_cluster *cluster, const gp_device *adapter)
{
    return &cluster->hosts.components[adapter->card].pci;
}

static inline bool gp_cable_joins_switches(const gp_cluster *cluster, size_t cable)
{
    const gp_cable_end *ends = cluster->cables[cable].ends;
    return cluster->devices[ends[0].device].is_switch && cluster->devices[ends[1].device].is_switch;
}

/* The port's cable, with that port as its near end. */
static inline gp_hop gp_port_hop(const gp_cluster *cluster, gp_port_id port)
{
    const gp_hop *listed = &gp_port_cable(cluster, port)->hop;
    gp_hop hop = *listed;
    hop.ends[GP_NEAR] = listed->ends[port % 2];
    hop.ends[GP_PEER] = listed->ends[1 - port % 2];
    return hop;
}

/* A device's cabled ports, by port number. */
typedef struct gp_port_list {
    const gp_port_id *ids;
    size_t count;
} gp_port_list;

static inline gp_port_list gp_device_ports(const gp_cluster *cluster, size_t device)
{
    const uint32_t first = cluster->first_port[device];
    return (gp_port_list){cluster->ports + first, cluster->first_port[device + 1] - first};
}

#endif
