#include "model/cluster/flows.h"

#include <stdlib.h>

#include "model/base/array.h"
#include "model/cluster/names.h"

gp_status gp_flows_add(gp_flows *flows, const gp_cluster *cluster, gp_flow flow, gp_error *error)
{
    if (flow.from == flow.to)
        return GP_REFUSE(error, "a flow from '%s' to itself never enters the fabric",
                         gp_port_name(cluster, flow.from).text);
    if (flows->count == GP_MAX_FLOWS)
        return GP_REFUSE(error, "there are more than %d flows, which is the limit", GP_MAX_FLOWS);
    GP_TRY(GP_ARRAY_GROW(flows->items, flows->count, flows->capacity, error));
    flows->items[flows->count++] = flow;
    return GP_OK;
}

void gp_flows_free(gp_flows *flows)
{
    free(flows->items);
    *flows = (gp_flows){0};
}

unsigned gp_flows_lanes(const gp_flows *flows)
{
    unsigned count = 1;
    for (size_t i = 0; i < flows->count; i++)
        count = flows->items[i].lane >= count ? flows->items[i].lane + 1 : count;
    return count;
}
