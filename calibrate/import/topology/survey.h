/* Collects what a tool's output says of nodes and links, in any order and from either end. */
#ifndef GP_CALIBRATE_IMPORT_TOPOLOGY_SURVEY_H
#define GP_CALIBRATE_IMPORT_TOPOLOGY_SURVEY_H

#include "model/cluster/cluster.h"

typedef enum gp_seen_kind { GP_SEEN_UNKNOWN, GP_SEEN_SWITCH, GP_SEEN_ADAPTER } gp_seen_kind;

/* Whatever is 0 or empty is unknown. */
typedef struct gp_seen_node {
    char key[GP_DESCRIPTION_BYTES]; /* the same wherever the file means this node */
    char name[GP_DESCRIPTION_BYTES];
    gp_seen_kind kind;
    bool is_one_port; /* if it is an adapter: the key and the GUID are those of a port */
    uint64_t guid, system_guid;
    unsigned pci_vendor, pci_device;
} gp_seen_node;

typedef struct gp_seen_port {
    gp_seen_node node;
    unsigned number, lid;
} gp_seen_port;

typedef struct gp_seen_link {
    gp_seen_port ends[2];
    gp_link link, could_be;
    bool lacks_speed;
} gp_seen_link;

/* Zero it to start. */
typedef struct gp_survey {
    size_t line; /* of the record being read */
    size_t unconnected_ports, inactive_ports;
    size_t one_sided_links; /* listed from one end only */
    void *node_tree, *port_tree;
    struct gp_survey_node **nodes;
    size_t node_count, node_capacity;
    struct gp_survey_link *links;
    size_t link_count, link_capacity;
} gp_survey;

gp_status gp_survey_node(gp_survey *survey, const gp_seen_node *node, gp_error *error);
gp_status gp_survey_link(gp_survey *survey, const gp_seen_link *link, gp_error *error);

/* For a survey with at least one link. Afterwards it can only be freed. */
gp_status gp_survey_build(gp_survey *survey, gp_cluster *topology, gp_error *error);
void gp_survey_free(gp_survey *survey);

#endif
