/* A fabric's topology, as `fabric` and `accept` take it. */
#ifndef GP_CLI_INPUTS_TOPOLOGY_H
#define GP_CLI_INPUTS_TOPOLOGY_H

#include "model/cluster/cluster.h"

/* "-" is one too. */
bool cli_is_file(const char *path);

/* `source` is a file or a recipe. Free the cluster even on failure. */
gp_status cli_topology_read(const char *source, gp_cluster *cluster, gp_warnings *warnings,
                            gp_error *error);

#endif
