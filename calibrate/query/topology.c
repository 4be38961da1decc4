#include "calibrate/query/topology.h"

#include "calibrate/import/text/open.h"
#include "calibrate/import/topology/read.h"
#include "model/cluster/recipe.h"

gp_status gp_query_topology(const gp_query *query, const char *source, gp_cluster *cluster,
                            gp_warnings *warnings, gp_error *error)
{
    if (!gp_query_is_file(query, source) && gp_cluster_is_recipe(source))
        return gp_cluster_generate(source, cluster, error);
    gp_lines *lines;
    GP_TRY(gp_lines_open_from(&query->files, source, &lines, error));
    const gp_status status = gp_topology_read(lines, cluster, warnings, error);
    gp_lines_close(lines);
    return status;
}
