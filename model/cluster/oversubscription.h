/* How much more a tree's hosts can send than the links above them can carry. */
#ifndef GP_MODEL_CLUSTER_OVERSUBSCRIPTION_H
#define GP_MODEL_CLUSTER_OVERSUBSCRIPTION_H

#include "model/cluster/cluster.h"

/* Each is the rate of some hosts' links over that of the links by which their traffic leaves, where
 * that is highest. It is 0 where the fabric has no such links. */
typedef struct gp_oversubscription {
    bool is_known; /* the fabric is one tree, or two that are joined at the top */
    double leaves; /* out of a leaf */
    double upper;  /* out of a pod, at any level above */
    double sites;  /* from the smaller tree to the other */
} gp_oversubscription;

/* The cables' rates are those of their hops, or of their links until the cluster is resolved. */
gp_status gp_oversubscription_of(const gp_cluster *cluster, gp_oversubscription *ratios,
                                 gp_error *error);

#endif
