/* One end of a measurement, and what the codes that its driver reports mean. */
#ifndef GP_CALIBRATE_VERBS_HOST_NODE_H
#define GP_CALIBRATE_VERBS_HOST_NODE_H

#include "model/catalogue/catalogue.h"
#include "model/cluster/host.h"

enum { GP_GID_BYTES = 16, GP_VERBS_MOST_PORTS = 32 };

/* How packets are addressed, which sets their headers. RoCE's are in rising preference. */
typedef enum gp_addressing {
    GP_BY_LID,
    GP_BY_GLOBAL_ROUTE,
    GP_BY_ROCE_V1,
    GP_BY_IPV6,
    GP_BY_IPV4,
} gp_addressing;

/* What an end tells the other of itself. Of several ports it describes the first, with the limits
 * that all of them meet. */
typedef struct gp_verbs_node {
    char host[GP_DESCRIPTION_BYTES];
    char device[GP_DESCRIPTION_BYTES];
    uint32_t port;
    uint32_t port_count; /* that queue pairs are dealt to; a bond is one */
    gp_text other_ports; /* "mlx5_1:1,mlx5_2:1" */
    uint64_t guid;
    gp_addressing addressing;
    bool is_software, has_atomics;
    uint32_t mtu_bytes;       /* the port's active one */
    uint32_t usual_mtu_bytes; /* what perftest takes unasked; never more */
    uint32_t most_reads, most_queue_depth, most_message_bytes;
    gp_settings inventory; /* what its host's tree says, all at the near end */
} gp_verbs_node;

/* "node1 mlx5_0:1", or "node1 mlx5_0:1,mlx5_1:1". */
gp_text gp_verbs_node_text(const gp_verbs_node *node);

/* "InfiniBand, 4xEDR". */
gp_text gp_port_kind_text(bool is_ethernet, gp_link link);

/* The node with its kind of port: "node1 mlx5_0:1 (InfiniBand, 4xEDR)". */
gp_text gp_verbs_node_port_text(const gp_verbs_node *node);

static inline bool gp_verbs_node_is_ethernet(const gp_verbs_node *node)
{
    return node->addressing >= GP_BY_ROCE_V1;
}

/* The active MTU, or the smaller one that perftest keeps to on the inventory's adapter. */
uint32_t gp_verbs_node_usual_mtu(const gp_verbs_node *node, const gp_catalogue *catalogue);

/* The InfiniBand link that active_speed and active_width stand for; its width is 0 if none. */
gp_link gp_link_of_codes(unsigned speed_code, unsigned width_code);

/* Adds another port of the same end. It is refused if its packets have other headers. */
gp_status gp_verbs_node_join(gp_verbs_node *node, const gp_verbs_node *other, gp_warnings *warnings,
                             gp_error *error);

/* Fails if the two cannot exchange packets. */
gp_status gp_verbs_nodes_check(const gp_verbs_node nodes[GP_ENDS], gp_error *error);

/* Stores the headers that packets then carry: `roce`, and `packet-overhead` if it is unusual. */
void gp_addressing_record(gp_addressing addressing, gp_settings *settings);

/* What the two inventories say together: each end's own parts, and the path between them. */
gp_settings gp_verbs_nodes_settings(const gp_verbs_node nodes[GP_ENDS], gp_warnings *warnings);

/* GP_RUN_LOOPBACK and GP_RUN_SOFTWARE_ROCE, where they apply. */
unsigned gp_verbs_nodes_flags(const gp_verbs_node nodes[GP_ENDS]);

#endif
