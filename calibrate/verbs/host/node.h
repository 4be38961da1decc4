/* One end of a measurement, and what the codes that its driver reports mean. */
#ifndef GP_CALIBRATE_VERBS_HOST_NODE_H
#define GP_CALIBRATE_VERBS_HOST_NODE_H

#include "model/catalogue/catalogue.h"
#include "model/cluster/host.h"

enum { GP_GID_BYTES = 16 };

/* How packets are addressed, which sets their headers. RoCE's are in rising preference. */
typedef enum gp_addressing {
    GP_BY_LID,
    GP_BY_GLOBAL_ROUTE,
    GP_BY_ROCE_V1,
    GP_BY_IPV6,
    GP_BY_IPV4,
} gp_addressing;

/* What an end tells the other of itself. */
typedef struct gp_verbs_node {
    char host[GP_DESCRIPTION_BYTES];
    char device[GP_DESCRIPTION_BYTES];
    uint32_t port;
    uint64_t guid;
    gp_addressing addressing;
    bool is_software, has_atomics;
    uint32_t mtu_bytes;       /* the port's active one */
    uint32_t usual_mtu_bytes; /* what perftest takes unasked; never more */
    uint32_t members;         /* of its bond, or 1 */
    uint32_t most_reads, most_queue_depth, most_message_bytes;
    gp_settings inventory; /* what its host's tree says, all at the near end */
} gp_verbs_node;

/* A port that the user could mean. */
typedef struct gp_port_candidate {
    char device[GP_DESCRIPTION_BYTES];
    bool has_address; /* the TCP connection leaves through it */
    gp_host_port port;
    const char *why_unusable; /* why it cannot carry traffic; NULL if it is up */
} gp_port_candidate;

/* Which port, and which of its addresses. */
typedef struct gp_port_choice {
    char device[GP_DESCRIPTION_BYTES]; /* or empty */
    uint32_t port;                     /* or 0 */
    int gid_index;                     /* or -1 */
    uint32_t pkey_index;
    bool wants_roce_v1;
} gp_port_choice;

/* "node1 mlx5_0:1". */
gp_text gp_verbs_node_text(const gp_verbs_node *node);

/* The same with its kind of port: "node1 mlx5_0:1 (InfiniBand, 4xEDR)". */
gp_text gp_verbs_node_port_text(const gp_verbs_node *node);

static inline bool gp_verbs_node_is_ethernet(const gp_verbs_node *node)
{
    return node->addressing >= GP_BY_ROCE_V1;
}

/* The active MTU, or the smaller one that perftest keeps to on the inventory's adapter. */
uint32_t gp_verbs_node_usual_mtu(const gp_verbs_node *node, const gp_catalogue *catalogue);

/* Narrows `ports` by `choice` to one that is up. Among several, it takes the first if `any_serves`,
 * or else the one that has the address, unless another is likelier to be the fabric's. The refusal
 * lists them. */
gp_status gp_port_pick(const gp_port_candidate *ports, size_t count, const gp_port_choice *choice,
                       bool any_serves, size_t *picked, gp_error *error);

/* The InfiniBand link that active_speed and active_width stand for; its width is 0 if none. */
gp_link gp_link_of_codes(unsigned speed_code, unsigned width_code);

/* Fails if the two cannot exchange packets. */
gp_status gp_verbs_nodes_check(const gp_verbs_node nodes[GP_ENDS], gp_error *error);

/* Stores the headers that packets then carry: `roce`, and `packet-overhead` if it is unusual. */
void gp_addressing_record(gp_addressing addressing, gp_settings *settings);

/* What the two inventories say together: each end's own parts, and the path between them. */
gp_settings gp_verbs_nodes_settings(const gp_verbs_node nodes[GP_ENDS], gp_warnings *warnings);

/* Gives a run of several queue pairs the members of the bonds that it may use. */
void gp_verbs_nodes_spread(const gp_verbs_node nodes[GP_ENDS], gp_settings *run);

/* GP_RUN_LOOPBACK and GP_RUN_SOFTWARE_ROCE, where they apply. */
unsigned gp_verbs_nodes_flags(const gp_verbs_node nodes[GP_ENDS]);

#endif
