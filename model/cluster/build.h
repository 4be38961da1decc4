/* Building a cluster: zero it, add devices and cables, and finish it. */
#ifndef GP_MODEL_CLUSTER_BUILD_H
#define GP_MODEL_CLUSTER_BUILD_H

#include "model/cluster/cluster.h"

/* These refuse what is past the limits. The new device is the last. */
gp_status gp_cluster_add_switch(gp_cluster *cluster, const char *description, gp_error *error);
gp_status gp_cluster_add_cable(gp_cluster *cluster, const gp_cable *cable, gp_error *error);

/* The adapter is a function of `card`, or, for GP_NO_INDEX, of a new card in the host that its
 * description names. Add the adapters of one host in a row. */
gp_status gp_cluster_add_adapter(gp_cluster *cluster, const char *description, uint32_t card,
                                 gp_error *error);

/* Gives the cards their cabled ports, indexes ports and names, and tells devices of one name apart
 * by GUID or LID. */
gp_status gp_cluster_finish(gp_cluster *cluster, gp_error *error);

#endif
