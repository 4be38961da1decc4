#include "sim/study/fleet/acceptance.h"

#include <stdlib.h>

gp_node_status gp_status_for(gp_remark_reason reason)
{
    return reason >= GP_SLOW_THROUGHOUT ? GP_NODE_FAILS
           : reason >= GP_NOT_IN_TEST   ? GP_NODE_NO_RESULT
           : reason >= GP_NOT_MODELLED  ? GP_NODE_SUSPECT
                                        : GP_NODE_PASSES;
}

bool gp_is_loose(const gp_fleet *fleet, const gp_finding *finding)
{
    return finding->type == GP_NOT_UNDERSTOOD ||
           (finding->type == GP_SHOWS_FAULT &&
            gp_fleet_find(fleet, finding->source.host) == GP_NO_HOST);
}

void gp_acceptance_free(gp_acceptance *acceptance)
{
    free(acceptance->nodes);
    free(acceptance->hardware);
    free(acceptance->ports);
    free(acceptance->ends);
    free(acceptance->rows);
    free(acceptance->samples);
    free(acceptance->groups);
    free(acceptance->figures);
    free(acceptance->remarks);
    free(acceptance->paths);
    free(acceptance->next_pairs);
    *acceptance = (gp_acceptance){0};
}

bool gp_is_accepted(const gp_acceptance *acceptance)
{
    return acceptance->counts[GP_NODE_PASSES] == acceptance->fleet->host_count &&
           acceptance->sample_count && !acceptance->path_count && !acceptance->loose_findings;
}
