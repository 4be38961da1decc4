/* One end of a measurement, and what the codes that its driver reports mean. */
#ifndef GP_VERBS_NODE_H
#define GP_VERBS_NODE_H

#include "model/link.h"
#include "model/settings.h"

enum { GP_NODE_NAME_BYTES = 65, GP_GID_BYTES = 16 };

/* How packets are addressed, which sets their headers. RoCE's are in rising preference. */
typedef enum gp_addressing {
    GP_BY_LID,
    GP_BY_GLOBAL_ROUTE,
    GP_BY_ROCE_V1,
    GP_BY_IPV6,
    GP_BY_IPV4,
} gp_addressing;

typedef struct gp_node {
    char host[GP_NODE_NAME_BYTES];
    char device[GP_NODE_NAME_BYTES];
    uint32_t port;
    uint64_t guid;
    gp_addressing addressing;
    bool is_software, has_atomics;
    uint32_t mtu_bytes; /* the port's active one */
    uint32_t most_reads, most_queue_depth, most_message_bytes;
    gp_settings inventory; /* all at the near end */
} gp_node;

/* A port that the user could mean. */
typedef struct gp_port_listing {
    char device[GP_NODE_NAME_BYTES];
    bool has_address; /* the TCP connection leaves through it */
    uint32_t port;
    const char *trouble; /* why it cannot carry traffic; NULL if it is up */
} gp_port_listing;

/* Which port, and which of its addresses. */
typedef struct gp_port_choice {
    char device[GP_NODE_NAME_BYTES]; /* or empty */
    uint32_t port;                   /* or 0 */
    int gid_index;                   /* or -1 */
    bool wants_roce_v1;
} gp_port_choice;

/* "node1 mlx5_0:1". */
gp_text gp_node_text(const gp_node *node);

static inline bool gp_node_is_ethernet(const gp_node *node)
{
    return node->addressing >= GP_BY_ROCE_V1;
}

/* Narrows `ports` by `choice` to one that is up. Among several, it takes the one that has the
 * address, or the first if `any_serves`; else the refusal lists them. */
gp_status gp_port_pick(const gp_port_listing *ports, size_t count, const gp_port_choice *choice,
                       bool any_serves, size_t *picked, gp_error *error);

/* The link that active_speed and active_width stand for; false if there is none such. */
bool gp_port_link(unsigned speed_code, unsigned width_code, bool is_ethernet, gp_link *link);

/* Fails if the two cannot exchange packets. */
gp_status gp_nodes_check(const gp_node nodes[GP_ENDS], gp_error *error);

/* Stores the headers that packets then carry: `roce`, and `packet-overhead` if it is unusual. */
void gp_addressing_record(gp_addressing addressing, gp_settings *settings);

/* What the two inventories say together: each end's own parts, and the path between them. */
gp_settings gp_nodes_settings(const gp_node nodes[GP_ENDS], gp_warnings *warnings);

/* GP_RUN_LOOPBACK and GP_RUN_SOFTWARE_ROCE, where they apply. */
unsigned gp_nodes_flags(const gp_node nodes[GP_ENDS]);

#endif
