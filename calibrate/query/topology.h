/* A fabric's topology, as `fabric` and `accept` take it. */
#ifndef GP_CALIBRATE_QUERY_TOPOLOGY_H
#define GP_CALIBRATE_QUERY_TOPOLOGY_H

#include "calibrate/query/query.h"
#include "model/cluster/cluster.h"

/* `source` is a file or a recipe. Free the cluster even on failure. */
gp_status gp_query_topology(const gp_query *query, const char *source, gp_cluster *cluster,
                            gp_warnings *warnings, gp_error *error);

#endif
