#include "sim/study/fabric/fabric.h"

#include <math.h>
#include <stdlib.h>

#include "model/cluster/names.h"
#include "model/resolve/cluster.h"
#include "model/routing/pair.h"
#include "sim/study/fabric/port_count.h"

enum { ETHERNET_PRIORITIES = 8 };

static gp_status check_demands(const gp_fabric *fabric, gp_error *error)
{
    const gp_system *system = &fabric->system;
    const gp_workload *work = &system->work;
    if (gp_pattern_measures_latency(work->pattern))
        return GP_REFUSE(error,
                         "%s waits for each message; a fabric needs a benchmark that streams, "
                         "such as ib_write_bw, ib_read_bw, osu_bw or iperf",
                         work->benchmark->name);
    if (work->pattern == GP_COLLECTIVE)
        return GP_REFUSE(error,
                         "%s runs on a tree that is sized for it: use 'goodput predict --nodes N'. "
                         "For its traffic on this fabric, use ib_write_bw with --pattern ring or "
                         "all-to-all",
                         work->benchmark->name);
    const double lanes = system->protocol == GP_INFINIBAND ? system->settings.number[GP_SET_VLS]
                                                           : ETHERNET_PRIORITIES;
    if (gp_flows_lanes(fabric->flows) > lanes)
        return GP_REFUSE(error, "a flow uses VL %u, and the links have %.0f, from 0; see --vls",
                         gp_flows_lanes(fabric->flows) - 1, lanes);
    return GP_OK;
}

static gp_status check_connected(gp_fabric *fabric, const gp_routes *routes, gp_error *error)
{
    size_t count = 0, first = 0;
    for (size_t flow = fabric->flows->count; flow-- > 0;) {
        if (gp_route(routes, flow, false).count == 0) {
            count++;
            first = flow;
        }
    }
    if (count == 0)
        return GP_OK;
    const gp_text from = gp_port_name(fabric->cluster, fabric->flows->items[first].from);
    const gp_text to = gp_port_name(fabric->cluster, fabric->flows->items[first].to);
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

static gp_status sort_flows(gp_fabric *fabric, gp_error *error)
{
    if (!(fabric->slowest_first = calloc(fabric->flows->count, sizeof *fabric->slowest_first)))
        return GP_NO_MEMORY(error);
    for (uint32_t i = 0; i < fabric->flows->count; i++)
        fabric->slowest_first[i] = i;
    qsort_r(fabric->slowest_first, fabric->flows->count, sizeof *fabric->slowest_first,
            compare_flows, fabric->results.flows);
    return GP_OK;
}

static void rank(gp_port_ranking *ranking, const gp_port_result *ports, gp_port_id port,
                 double (*score)(const gp_port_result *))
{
    size_t place = ranking->count;
    ranking->count += ranking->count < GP_RANKED_LINKS;
    for (; place > 0 && score(&ports[ranking->ports[place - 1]]) < score(&ports[port]); place--)
        if (place < GP_RANKED_LINKS)
            ranking->ports[place] = ranking->ports[place - 1];
    if (place < GP_RANKED_LINKS)
        ranking->ports[place] = port;
}

/* Of links that are equally full, the most shared matters most. */
static double busy_score(const gp_port_result *port)
{
    return (int)(100 * port->busy + 0.5) + port->flows / (GP_MAX_FLOWS * 2.0 + 1);
}

/* A link that is short of credits by itself comes before those that wait behind it. */
static double starved_score(const gp_port_result *port)
{
    return port->stalled + !port->is_backed_up;
}

static double dropping_score(const gp_port_result *port)
{
    return (double)port->dropped_packets;
}

gp_lane_credits gp_port_credits(const gp_fabric *fabric, gp_port_id port)
{
    gp_system path = fabric->system;
    gp_path_from_port(&path, fabric->cluster, port);
    const gp_demand demand = gp_demand_of(&path, GP_NEAR);
    const gp_credit_loop loop = gp_credit_loop_of(&path, &demand, 0);
    return gp_lane_credits_of(&path, &loop, GP_PEER);
}

/* A fabric's rates have no range, so it must be said where they rest on guesses. Long optics from
 * HDR on may well exceed them all. */
static void review_guesses(const gp_catalogue *catalogue, gp_fabric *fabric, gp_port_id id)
{
    const gp_settings *settings = &fabric->system.settings;
    const gp_hop hop = gp_port_hop(fabric->cluster, id);
    const gp_lane_credits lane = gp_port_credits(fabric, id);
    const bool buffer_is_guess = hop.ends[GP_PEER].buffer_is_guess;
    const double most_bytes =
        lane.buffer_bytes * (gp_settings_given(settings, GP_SET_VLS) ? 1 : lane.vls);
    if (hop.link.speed >= GP_HDR && hop.link.speed != GP_ETHERNET &&
        fmin(lane.buffer_bytes, lane.limit_bytes) < lane.needed_bytes &&
        (buffer_is_guess || most_bytes >= lane.needed_bytes) &&
        (!gp_settings_given(settings, GP_SET_CREDIT_LIMIT) ||
         lane.limit_bytes >= lane.needed_bytes) &&
        gp_cable_choice_for(catalogue, settings, &hop,
                            gp_cable_joins_switches(fabric->cluster, id / 2))
            .is_sold)
        fabric->doubted = lane.needed_bytes > fabric->doubted.needed_bytes ? lane : fabric->doubted;
    else
        fabric->stalls_on_guess |= buffer_is_guess && lane.buffer_bytes <= lane.limit_bytes;
}

static void review_port(const gp_catalogue *catalogue, gp_fabric *fabric, gp_port_id id)
{
    const gp_port_result *port = &fabric->results.ports[id];
    rank(&fabric->busiest, fabric->results.ports, id, busy_score);
    if (port->is_stalled)
        rank(&fabric->starved, fabric->results.ports, id, starved_score);
    if (port->is_stalled && !port->is_backed_up)
        review_guesses(catalogue, fabric, id);
    fabric->spread.links += port->is_backed_up;
    if (port->dropped_packets > 0)
        rank(&fabric->dropping, fabric->results.ports, id, dropping_score);
}

/* Most cables are like the last of their kind, and are not looked up again. */
static void review_cables(const gp_catalogue *catalogue, gp_fabric *fabric)
{
    const gp_hop *checked[2] = {NULL, NULL}; /* by whether both ends are switches */
    for (size_t i = 0; i < fabric->cluster->cable_count; i++) {
        const gp_hop *hop = &fabric->cluster->cables[i].hop;
        const bool between = gp_cable_joins_switches(fabric->cluster, i);
        if (checked[between] && checked[between]->length_m == hop->length_m &&
            checked[between]->rate_bps == hop->rate_bps)
            continue;
        checked[between] = hop;
        const gp_cable_choice choice =
            gp_cable_choice_for(catalogue, &fabric->system.settings, hop, between);
        if (choice.is_known && !choice.is_sold && hop->length_m > fabric->unsold_cable.length_m)
            fabric->unsold_cable = choice;
    }
}

static void warn_of_planes(gp_fabric *fabric)
{
    const uint32_t used = gp_in_use_of(&fabric->system).ports;
    if (used < gp_fabric_planes(fabric))
        gp_warn(
            &fabric->warnings,
            "a queue pair stays on one port, so only %u of the %u planes carr%s data; raise --qps",
            used, gp_fabric_planes(fabric), used == 1 ? "ies" : "y");
    if (gp_fabric_planes(fabric) > 1 && !fabric->cluster->is_generated)
        gp_warn(&fabric->warnings,
                "the file lists every adapter and port already, but each is now taken as a node "
                "with %u ports, in as many copies of the fabric; for the fabric as it is, give "
                "--adapters 1 --ports 1, and perhaps --all-ports",
                gp_fabric_planes(fabric));
}

/* This comes before the routing, which is slow on a fabric that is too large. */
static gp_status prepare(gp_fabric *fabric, const gp_parameter_sources *sources,
                         const gp_settings *given, gp_error *error)
{
    GP_TRY(gp_cluster_find_slow_links(fabric->cluster, &fabric->slow_links, error));
    if (fabric->flows->count > 0)
        GP_TRY(gp_cluster_resolve(sources, given, fabric->cluster, fabric->flows,
                                  &fabric->slow_links, &fabric->system, &fabric->warnings, error));
    GP_TRY(gp_check_port_counts(fabric->cluster, sources, given, &fabric->warnings, error));
    GP_TRY(gp_oversubscription_of(fabric->cluster, &fabric->oversubscription, error));
    if (fabric->flows->count == 0)
        return GP_OK;
    review_cables(sources->catalogue, fabric);
    warn_of_planes(fabric);
    GP_TRY(check_demands(fabric, error));
    const gp_experiment unrouted = {fabric->cluster, fabric->flows, .system = &fabric->system};
    return gp_method_choose(&fabric->method, &unrouted, error);
}

static gp_status run(gp_fabric *fabric, const gp_catalogue *catalogue, const gp_routes *routes,
                     gp_error *error)
{
    GP_TRY(check_connected(fabric, routes, error));
    const gp_experiment experiment = {
        fabric->cluster,      fabric->flows, routes, &fabric->system, .seed = fabric->seeds.first,
        .keeps_batches = true};
    GP_TRY(gp_run_seeds(&experiment, &fabric->method, &fabric->seeds, &fabric->results, error));
    fabric->aggregate_bps = fabric->seeds.aggregates_bps[0];
    fabric->has_choice = routes->next_hops != NULL;
    for (gp_port_id port = 0; port < 2 * fabric->cluster->cable_count; port++)
        if (fabric->results.ports[port].flows > 0)
            review_port(catalogue, fabric, port);
    GP_TRY(sort_flows(fabric, error));
    for (size_t i = 0; i < fabric->flows->count; i++) {
        const gp_flow_result *flow = &fabric->results.flows[fabric->slowest_first[i]];
        if (flow->is_victim && fabric->spread.victims++ == 0)
            fabric->spread.root = flow->root;
    }
    return GP_OK;
}

gp_status gp_fabric_simulate_routes(gp_fabric *fabric, const gp_parameter_sources *sources,
                                    const gp_settings *given, const gp_routes *routes,
                                    gp_error *error)
{
    GP_TRY(prepare(fabric, sources, given, error));
    return fabric->flows->count ? run(fabric, sources->catalogue, routes, error) : GP_OK;
}

gp_status gp_fabric_simulate(gp_fabric *fabric, const gp_parameter_sources *sources,
                             const gp_settings *given, gp_error *error)
{
    GP_TRY(prepare(fabric, sources, given, error));
    if (fabric->flows->count == 0)
        return GP_OK;
    gp_routes routes = {0};
    gp_status status = gp_routes_find(fabric->cluster, fabric->flows,
                                      gp_system_routing(&fabric->system), &routes, error);
    if (status == GP_OK)
        status = run(fabric, sources->catalogue, &routes, error);
    gp_routes_free(&routes);
    return status;
}

void gp_fabric_free(gp_fabric *fabric)
{
    free(fabric->slow_links.items);
    free(fabric->slowest_first);
    gp_results_free(&fabric->results);
}

int gp_flow_class(const gp_flow_result *result)
{
    if (!result->links)
        return GP_FLOW_DISCONNECTED;
    return result->is_victim ? GP_FLOW_VICTIM : (int)gp_limit_bottleneck(result->cause.limit);
}
