#include "sim/study/fabric.h"

#include <stdlib.h>

#include "model/topology_names.h"
#include "sim/study/fabric_rig.h"

static gp_status report_disconnected(const gp_fabric_rig *rig, gp_error *error)
{
    gp_fabric *fabric = rig->fabric;
    const size_t count = fabric->flows->count - rig->running_flows;
    if (count == 0)
        return GP_OK;
    size_t first = 0;
    while (rig->flows[first])
        first++;
    const gp_text from = gp_port_name(fabric->topology, fabric->flows->items[first].from);
    const gp_text to = gp_port_name(fabric->topology, fabric->flows->items[first].to);
    if (fabric->flows->count == 1)
        return GP_REFUSE(error, "'%s' and '%s' are disconnected: no chain of switches joins them",
                         from.text, to.text);
    gp_warn(&fabric->warnings, "%zu of the %zu flows are disconnected, such as '%s' to '%s'", count,
            fabric->flows->count, from.text, to.text);
    return GP_OK;
}

static int compare_flows(const void *a, const void *b, void *results)
{
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const double difference = ((const gp_flow_result *)results)[first].goodput_bps -
                              ((const gp_flow_result *)results)[second].goodput_bps;
    return difference != 0 ? (difference > 0) - (difference < 0) : (int)first - (int)second;
}

static gp_status run_flows(gp_fabric *fabric, const gp_fabric_parts *parts, const gp_routes *routes,
                           gp_error *error)
{
    gp_fabric_rig rig;
    gp_status status = gp_fabric_rig_build(&rig, parts, routes, error);
    if (status == GP_OK)
        status = report_disconnected(&rig, error);
    if (status == GP_OK && rig.running_flows > 0)
        status = gp_fabric_settle(&rig, error);
    if (status == GP_OK)
        status = gp_fabric_blame(&rig, error);
    gp_fabric_rig_free(&rig);
    for (uint32_t i = 0; i < fabric->flows->count; i++)
        fabric->slowest_first[i] = i;
    qsort_r(fabric->slowest_first, fabric->flows->count, sizeof *fabric->slowest_first,
            compare_flows, fabric->flow_results);
    return status;
}

gp_status gp_fabric_simulate_routes(gp_fabric *fabric, const gp_basis *basis,
                                    const gp_settings *given, const gp_routes *routes,
                                    gp_error *error)
{
    GP_TRY(gp_topology_find_slow_links(fabric->topology, &fabric->slow_links, error));
    if (fabric->flows->count == 0)
        return GP_OK;
    fabric->flow_results = calloc(fabric->flows->count, sizeof *fabric->flow_results);
    fabric->slowest_first = calloc(fabric->flows->count, sizeof *fabric->slowest_first);
    fabric->port_results = calloc(2 * fabric->topology->cable_count, sizeof *fabric->port_results);
    if (!fabric->flow_results || !fabric->slowest_first || !fabric->port_results)
        return GP_NO_MEMORY(error);
    gp_fabric_parts parts;
    gp_status status = gp_fabric_parts_resolve(&parts, fabric, basis, given, error);
    if (status == GP_OK)
        status = run_flows(fabric, &parts, routes, error);
    gp_fabric_parts_free(&parts);
    return status;
}

gp_status gp_fabric_simulate(gp_fabric *fabric, const gp_basis *basis, const gp_settings *given,
                             gp_error *error)
{
    gp_routes routes = {0};
    gp_status status = fabric->flows->count
                           ? gp_routes_find(fabric->topology, fabric->flows, &routes, error)
                           : GP_OK;
    if (status == GP_OK)
        status = gp_fabric_simulate_routes(fabric, basis, given, &routes, error);
    gp_routes_free(&routes);
    return status;
}

void gp_fabric_free(gp_fabric *fabric)
{
    free(fabric->slow_links.items);
    free(fabric->flow_results);
    free(fabric->slowest_first);
    free(fabric->port_results);
}
