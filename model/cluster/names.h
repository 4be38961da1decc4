/* Naming a fabric's devices and ports, and finding the ones that people name. */
#ifndef GP_MODEL_CLUSTER_NAMES_H
#define GP_MODEL_CLUSTER_NAMES_H

#include "model/cluster/cluster.h"

/* Copies a node description as printable UTF-8, with each run of spaces as one. */
void gp_description_copy(char description[GP_DESCRIPTION_BYTES], const char *text);

/* The length of the host's name that starts an adapter's description; 0 if it names none. */
size_t gp_description_host_length(const char *description);

/* The last step of gp_cluster_finish. */
gp_status gp_cluster_index_names(gp_cluster *cluster, gp_error *error);

typedef struct gp_cluster_place {
    uint32_t device;
    gp_port_id port; /* GP_NO_INDEX if only the device was named */
} gp_cluster_place;

/* Takes a description, its first word (the host's name), a GUID, or a number: a LID, or in a
 * generated fabric a host's number. ":PORT" or "[PORT]" may follow. */
gp_status gp_cluster_find(const gp_cluster *cluster, const char *text, gp_cluster_place *place,
                          gp_error *error);

/* The same for an adapter's port, which is its first cabled one unless the text says. */
gp_status gp_cluster_find_endpoint(const gp_cluster *cluster, const char *text, gp_port_id *port,
                                   gp_error *error);

/* "leaf3:17", or the name alone for an adapter's only port. gp_cluster_find reads it back. */
gp_text gp_port_name(const gp_cluster *cluster, gp_port_id port);

/* "leaf0:17 -> spine0:1". */
gp_text gp_link_name(const gp_cluster *cluster, gp_port_id port);

#endif
