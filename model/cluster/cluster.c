#include "model/cluster/cluster.h"

#include <stdlib.h>

void gp_cluster_free(gp_cluster *cluster)
{
    gp_hosts_free(&cluster->hosts);
    free(cluster->node_specs);
    free(cluster->devices);
    free(cluster->cables);
    free(cluster->first_port);
    free(cluster->ports);
    free(cluster->keys);
    *cluster = (gp_cluster){0};
}
