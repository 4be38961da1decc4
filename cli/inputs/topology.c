#include "cli/inputs/topology.h"

#include <string.h>
#include <unistd.h>

#include "calibrate/import/topology/read.h"
#include "model/cluster/recipe.h"

bool cli_is_file(const char *path)
{
    return strcmp(path, "-") == 0 || access(path, F_OK) == 0;
}

gp_status cli_topology_read(const char *source, gp_cluster *cluster, gp_warnings *warnings,
                            gp_error *error)
{
    if (!cli_is_file(source) && gp_cluster_is_recipe(source))
        return gp_cluster_generate(source, cluster, error);
    gp_lines *lines;
    GP_TRY(gp_lines_open(source, &lines, error));
    const gp_status status = gp_topology_read(lines, cluster, warnings, error);
    gp_lines_close(lines);
    return status;
}
