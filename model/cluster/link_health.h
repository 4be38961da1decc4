/* What the links trained to, and which of them are slower than their neighbours. */
#ifndef GP_MODEL_CLUSTER_LINK_HEALTH_H
#define GP_MODEL_CLUSTER_LINK_HEALTH_H

#include "model/cluster/cluster.h"

typedef struct gp_slow_link {
    uint32_t cable;
    gp_link expected;
    bool is_reported; /* the tool said that both ends support it; otherwise the neighbours run it */
} gp_slow_link;

typedef struct gp_slow_links {
    gp_slow_link *items; /* the caller frees it */
    size_t count;
} gp_slow_links;

/* A link's neighbours are the others of its kind, to adapters or between switches, at either of
 * its switches. It is slow if their most common link is faster. */
gp_status gp_cluster_find_slow_links(const gp_cluster *cluster, gp_slow_links *slow,
                                     gp_error *error);

typedef struct gp_link_count {
    gp_text name; /* "4xQDR"; "4x" where the speed is unknown, and empty where the width is too */
    size_t count;
} gp_link_count;

enum { GP_MAX_LINK_KINDS = 64 }; /* every speed at every width, and the Ethernet rates */

/* The links as the topology gives them, commonest first. Returns how many kinds there are. */
size_t gp_cluster_count_links(const gp_cluster *cluster, gp_link_count counts[GP_MAX_LINK_KINDS]);

#endif
