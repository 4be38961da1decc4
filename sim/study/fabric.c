#include "sim/study/fabric.h"

#include <stdlib.h>

#include "model/topology_names.h"
#include "sim/study/effort.h"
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

/* A short run's start and end weigh enough that a prediction simulates all of it. So does a flow
 * that has the fabric to itself, since its end frees nothing for others. */
static gp_status choose_whole_run(const gp_fabric_rig *rig, bool *runs_whole, gp_error *error)
{
    const gp_fabric *fabric = rig->fabric;
    const gp_port_list route = gp_route(rig->routes, 0, false);
    if (fabric->flows->count > 1 || fabric->least_packets > 0 || route.count > GP_MAX_HOPS)
        return GP_OK;
    gp_system path = fabric->system;
    path.hop_count = route.count;
    for (size_t i = 0; i < route.count; i++) {
        gp_hop hop;
        GP_TRY(gp_fabric_rig_hop(rig, route.ids[i] / 2, &hop, error));
        path.hops[i] = hop;
        for (uint32_t end = 0; end < GP_ENDS; end++)
            path.hops[i].ends[end] = hop.ends[(route.ids[i] ^ end) % 2];
    }
    for (int end = 0; end < GP_ENDS; end++)
        path.nodes[end] = rig->flows[0]->nodes[end]->spec;
    const gp_bounds bounds = gp_bounds_of(&path);
    *runs_whole = gp_schedule_of(&path, &bounds).effort.runs_whole;
    return GP_OK;
}

static gp_status time_whole_run(gp_fabric *fabric, const gp_fabric_parts *parts,
                                const gp_routes *routes, gp_error *error)
{
    const gp_workload *work = &fabric->system.work;
    const double messages = work->iterations * work->qps * (work->bidirectional ? 2 : 1);
    gp_fabric_rig rig;
    const gp_engine *engine = &rig.network.engine;
    gp_status status = gp_fabric_rig_build(&rig, parts, routes, true, error);
    if (status == GP_OK) {
        rig.last_traffic->stop_at = (uint64_t)messages;
        status = gp_engine_run(&rig.network.engine, GP_END_OF_TIME_PS, UINT64_MAX, error);
    }
    if (status == GP_OK && engine->state == GP_STOPPED) {
        fabric->aggregate_bps = fabric->flow_results[0].goodput_bps =
            8 * GP_PS_PER_S * messages * work->size_bytes / (double)engine->now_ps;
        fabric->simulated_packets += gp_network_data_packets(&rig.network);
    }
    gp_fabric_rig_free(&rig);
    return status;
}

static gp_status run_flows(gp_fabric *fabric, const gp_fabric_parts *parts, const gp_routes *routes,
                           gp_error *error)
{
    gp_fabric_rig rig;
    gp_status status = gp_fabric_rig_build(&rig, parts, routes, false, error);
    if (status == GP_OK)
        status = report_disconnected(&rig, error);
    if (status == GP_OK && rig.running_flows > 0)
        status = gp_fabric_settle(&rig, error);
    if (status == GP_OK)
        status = gp_fabric_blame(&rig, error);
    bool runs_whole = false;
    if (status == GP_OK)
        status = choose_whole_run(&rig, &runs_whole, error);
    gp_fabric_rig_free(&rig);
    if (status == GP_OK && runs_whole)
        status = time_whole_run(fabric, parts, routes, error);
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
