#include "sim/run/flow_rates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "sim/flow/max_min.h"
#include "sim/run/bottleneck.h"
#include "sim/run/capacities.h"
#include "sim/run/link_pools.h"
#include "sim/run/loads.h"

/* Adaptive routing turns away from full links. So where a stage has several pools, the rates are
 * solved again with less on the fuller ones, until their sum settles. */
#define TURNING 2.0 /* any more, and the shares would swing */
#define SETTLED 0.002
enum { MOST_ROUNDS = 12 };

#define FEW_REPEATS 0.05

/* A trip is one direction of a flow, numbered as the routes' spans are. Queue pairs that leave by
 * one lane of a port take turns, so where a full link holds that lane back, they all keep pace. A
 * demand is then a trip's data in one plane, and a lane's demands are a group. Under DCQCN, or
 * without PFC, there are no groups, and each queue pair that ECMP routes is a demand. */
typedef struct demand {
    uint32_t trip, turn; /* the turn is its first queue pair's */
    uint32_t plane, lane;
} demand;

typedef struct pool_state {
    gp_link_capacity sum;
    double weight;             /* by which the data of a stage divide among its pools */
    uint32_t trips, last_trip; /* in the first plane; the last is 1 more than its number */
} pool_state;

typedef struct solver {
    const gp_experiment *experiment;
    gp_results *results;
    gp_capacities capacities;
    gp_link_pools pools;
    pool_state *pool_states; /* by pool */
    uint32_t planes, lanes, qps;
    uint32_t demands_per_trip, demand_count;
    bool keeps_pace, hashes, divides_stages;

    gp_max_min problem;
    gp_flow_cause *causes; /* by resource */
    size_t cause_capacity;
    /* 1 more than a resource's number, or 0 until it is used: */
    uint32_t *link_resources; /* by plane, then by pool: the wire, and each lane's credits */
    uint32_t *node_resources; /* by card, then by role */
    uint32_t *first_in_group; /* as `link_resources`, for demands */
    gp_group_member *groups;  /* by demand, if they keep pace */
} solver;

static gp_status use(solver *state, uint32_t *resource, double capacity_bps, gp_flow_cause cause,
                     double share, gp_error *error)
{
    gp_max_min *problem = &state->problem;
    if (!*resource) {
        GP_TRY(GP_ARRAY_GROW(state->causes, problem->resource_count, state->cause_capacity, error));
        state->causes[problem->resource_count] = cause;
        GP_TRY(gp_max_min_add_resource(problem, capacity_bps, error));
        *resource = (uint32_t)problem->resource_count;
    }
    return gp_max_min_use(
        problem, (gp_resource_use){state->demand_count, *resource - 1, .share = (float)share},
        error);
}

static size_t link_place(const solver *state, size_t plane, gp_port_id pool)
{
    return (plane * 2 * state->experiment->cluster->cable_count + pool) * (1 + state->lanes);
}

static uint32_t *link_resources(const solver *state, size_t plane, gp_port_id pool)
{
    return &state->link_resources[link_place(state, plane, pool)];
}

static gp_status use_pool(solver *state, demand data, gp_port_id id, double share, gp_error *error)
{
    pool_state *pool = &state->pool_states[id];
    if (data.plane == 0 && pool->last_trip != data.trip + 1) {
        pool->last_trip = data.trip + 1;
        pool->trips++;
    }
    uint32_t *resources = link_resources(state, data.plane, id);
    if (pool->sum.lane_bps < pool->sum.wire_bps)
        GP_TRY(use(state, &resources[1 + data.lane], pool->sum.lane_bps,
                   (gp_flow_cause){GP_LIMIT_CREDITS, id}, share, error));
    return use(state, resources, pool->sum.wire_bps, (gp_flow_cause){GP_LIMIT_WIRE, id}, share,
               error);
}

static gp_status use_stage(solver *state, demand data, const gp_stage *stage, gp_error *error)
{
    const gp_port_id *pools = &state->pools.lists[stage->pools.first];
    double total = 0;
    for (uint32_t i = 0; i < stage->pools.count; i++)
        total += state->pool_states[pools[i]].weight;
    for (uint32_t i = 0; i < stage->pools.count; i++)
        GP_TRY(use_pool(state, data, pools[i], state->pool_states[pools[i]].weight / total, error));
    state->divides_stages |= stage->pools.count > 1;
    state->results->flows[data.trip / 2].has_many_routes |= stage->link_count > 1;
    return GP_OK;
}

/* The output by which ECMP sends on what has come from `previous`. */
static gp_port_id hashed_port(const solver *state, demand data, gp_port_id previous,
                              gp_port_id last)
{
    const gp_experiment *experiment = state->experiment;
    const gp_cluster *cluster = experiment->cluster;
    const gp_next_hops *all = experiment->routes->next_hops;
    const uint32_t device = gp_port_end(cluster, previous ^ 1)->device;
    const gp_hop_group *group =
        gp_next_hops_to(&all[device], all[gp_port_end(cluster, last)->device].leaf);
    const uint32_t member = gp_hash_below(
        gp_switch_salt(experiment->seed, data.plane * cluster->device_count + device),
        gp_first_label(&experiment->system->work, data.trip) + data.turn, group->count);
    return gp_device_ports(cluster, device).ids[all[device].members[group->first_member + member]];
}

/* The links between switches, for the queue pair whose turn `data` has. */
static gp_status use_route(solver *state, demand data, double share, gp_error *error)
{
    const gp_route_span span = state->experiment->routes->spans[data.trip];
    const gp_port_id *route = &state->experiment->routes->ports[span.first];
    gp_port_id port = route[0];
    for (uint32_t step = 1; step + 1 < span.count; step++) {
        if (state->pools.stage_of) {
            const uint32_t stage = state->pools.stage_of[span.first + step];
            GP_TRY(use_stage(state, data, &state->pools.stages[stage], error));
            continue;
        }
        port = state->hashes ? hashed_port(state, data, port, route[span.count - 1]) : route[step];
        state->results->flows[data.trip / 2].has_many_routes |=
            data.plane == 0 && data.turn > 0 && state->pool_states[port].last_trip != data.trip + 1;
        GP_TRY(use_pool(state, data, port, share, error));
    }
    return GP_OK;
}

static uint32_t qps_of(const solver *state, demand data)
{
    return (state->qps - data.turn - 1) / state->demands_per_trip + 1;
}

static gp_status use_links(solver *state, demand data, gp_error *error)
{
    const gp_port_list route = gp_route(state->experiment->routes, data.trip / 2, data.trip % 2);
    const uint32_t routes = state->hashes ? qps_of(state, data) : 1;
    GP_TRY(use_pool(state, data, route.ids[0], 1, error));
    for (uint32_t i = 0; i < routes; i++, data.turn += state->demands_per_trip)
        GP_TRY(use_route(state, data, 1.0 / routes, error));
    return route.count > 1 ? use_pool(state, data, route.ids[route.count - 1], 1, error) : GP_OK;
}

static gp_status use_node(solver *state, gp_port_id port, gp_node_role role, gp_error *error)
{
    const size_t card = gp_port_device(state->experiment->cluster, port)->card;
    const gp_node_bounds *bounds = &state->capacities.nodes[card];
    const gp_tightest one_way = bounds->roles[role], both = bounds->roles[GP_BOTH_WAYS];
    uint32_t *resources = &state->node_resources[card * GP_NODE_ROLES];
    GP_TRY(
        use(state, &resources[role], one_way.bps, (gp_flow_cause){one_way.limit, port}, 1, error));
    return use(state, &resources[GP_BOTH_WAYS], both.bps, (gp_flow_cause){both.limit, port},
               role == GP_SENDING ? bounds->sent_weight : 2 - bounds->sent_weight, error);
}

static gp_status use_own_limit(solver *state, demand data, gp_port_id source, gp_error *error)
{
    const gp_flow_capacity *capacity = &state->capacities.flows[data.trip / 2];
    const double own_bps = capacity->own.bps * qps_of(state, data) / state->qps;
    const gp_limit limit = capacity->own.limit;
    if (own_bps >= state->capacities.links[source].wire_bps)
        return GP_OK;
    const gp_flow_cause cause = {limit, limit == GP_LIMIT_LOSS ? capacity->lossy_port : source};
    if (state->keeps_pace)
        state->groups[state->demand_count].own_resource = (uint32_t)state->problem.resource_count;
    return use(state, &(uint32_t){0}, own_bps, cause, 1, error);
}

static void join_group(const solver *state, demand data, gp_port_id source)
{
    uint32_t *first = &state->first_in_group[link_place(state, data.plane, source) + data.lane];
    const uint32_t added = state->demand_count;
    state->groups[added] = (gp_group_member){added, UINT32_MAX};
    if (!*first)
        *first = added + 1;
    state->groups[added].next = state->groups[*first - 1].next;
    state->groups[*first - 1].next = added;
}

static gp_status add_demand(solver *state, demand data, gp_error *error)
{
    const gp_flow *flow = &state->experiment->flows->items[data.trip / 2];
    const gp_port_id source = data.trip % 2 ? flow->to : flow->from;
    const gp_port_id sink = data.trip % 2 ? flow->from : flow->to;
    GP_TRY(use_links(state, data, error));
    GP_TRY(use_node(state, source, GP_SENDING, error));
    GP_TRY(use_node(state, sink, GP_RECEIVING, error));
    if (state->keeps_pace)
        join_group(state, data, source);
    GP_TRY(use_own_limit(state, data, source, error));
    state->demand_count++;
    return GP_OK;
}

static bool carries_data(const gp_experiment *experiment, uint32_t trip)
{
    const gp_route_span *spans = experiment->routes->spans;
    return spans[trip].count && spans[trip ^ 1].count &&
           (experiment->system->work.bidirectional ||
            (int)(trip % 2) == gp_system_source_end(experiment->system));
}

/* Of limits that are equal, the first resource is blamed. That should be a flow's own link, and not
 * uplinks that just match the hosts'. */
static gp_status add_first_links(solver *state, gp_error *error)
{
    const gp_routes *routes = state->experiment->routes;
    for (uint32_t trip = 0; trip < 2 * state->experiment->flows->count; trip++)
        for (uint32_t plane = 0; plane < state->planes && carries_data(state->experiment, trip);
             plane++) {
            const gp_port_id port = routes->ports[routes->spans[trip].first];
            GP_TRY(use(state, link_resources(state, plane, port),
                       state->capacities.links[port].wire_bps, (gp_flow_cause){GP_LIMIT_WIRE, port},
                       0, error));
        }
    return GP_OK;
}

/* The port that sends the `nth` demand of a flow. */
static gp_port_id source_of(const solver *state, uint32_t flow, uint32_t nth)
{
    const gp_flow *ends = &state->experiment->flows->items[flow];
    return carries_data(state->experiment, 2 * flow) && nth < state->demands_per_trip ? ends->from
                                                                                      : ends->to;
}

/* A flow's cause is that of its slowest demand. */
static void record_flows(const solver *state)
{
    const gp_experiment *experiment = state->experiment;
    const double *rates = state->problem.rates;
    for (uint32_t flow = 0, next = 0; flow < experiment->flows->count; flow++) {
        const uint32_t trips =
            (uint32_t)carries_data(experiment, 2 * flow) + carries_data(experiment, 2 * flow + 1);
        if (trips == 0)
            continue;
        gp_flow_result *result = &state->results->flows[flow];
        const gp_flow_capacity *capacity = &state->capacities.flows[flow];
        const uint32_t first = next;
        uint32_t slowest = next;
        for (const uint32_t end = next + trips * state->demands_per_trip; next < end; next++) {
            result->goodput_bps += capacity->whole_share * rates[next];
            slowest = rates[next] < rates[slowest] ? next : slowest;
        }
        result->links = experiment->routes->spans[2 * flow].count;
        result->cause = result->root = capacity->whole_share < GP_SATURATED
                                           ? (gp_flow_cause){GP_LIMIT_LOSS, capacity->lossy_port}
                                           : state->causes[state->problem.limits[slowest]];
        result->is_victim = state->problem.is_held[slowest] && result->cause.limit != GP_LIMIT_LOSS;
        if (result->is_victim)
            result->cause =
                (gp_flow_cause){GP_LIMIT_CREDITS, source_of(state, flow, slowest - first)};
    }
}

/* The share of its wires, or of its fullest lane's credits, that the first plane uses. */
static double pool_load(const solver *state, gp_port_id pool, bool of_credits)
{
    const uint32_t *resources = link_resources(state, 0, pool);
    double load = 0;
    for (uint32_t i = of_credits; i <= (of_credits ? state->lanes : 0); i++)
        if (resources[i])
            load = fmax(load, state->problem.loads[resources[i] - 1] /
                                  state->problem.capacities[resources[i] - 1]);
    return load;
}

static void record_port(const solver *state, gp_port_id id)
{
    const gp_port_id pool_id = state->pools.pool_of[id];
    const pool_state *pool = &state->pool_states[pool_id];
    const gp_link_capacity link = state->capacities.links[id];
    gp_port_result *port = &state->results->ports[id];
    port->flows = pool->trips;
    port->busy = fmin(1, pool_load(state, pool_id, false) * pool->sum.wire_bps /
                             pool->sum.lane_bps * link.lane_bps / link.wire_bps);
    port->stalled = pool_load(state, pool_id, true) >= GP_SATURATED ? 1 - port->busy : 0;
    port->is_stalled = port->stalled > GP_NOTABLE_STALL;
}

static gp_status solve_once(solver *state, double *aggregate_bps, gp_error *error)
{
    const gp_experiment *experiment = state->experiment;
    GP_TRY(add_first_links(state, error));
    for (uint32_t trip = 0; trip < 2 * experiment->flows->count; trip++) {
        const uint32_t lane = experiment->flows->items[trip / 2].lane;
        for (uint32_t turn = 0; turn < state->demands_per_trip && carries_data(experiment, trip);
             turn++)
            GP_TRY(add_demand(state, (demand){trip, turn, turn % state->planes, lane}, error));
    }
    state->problem.groups = state->keeps_pace ? state->groups : NULL;
    GP_TRY(gp_max_min_solve(&state->problem, state->demand_count, error));
    *aggregate_bps = 0;
    for (size_t i = 0; i < state->demand_count; i++)
        *aggregate_bps += state->problem.rates[i];
    return GP_OK;
}

/* Leaves the solver as before its first round, but for the weights. */
static void turn_from_full_pools(solver *state)
{
    const gp_cluster *cluster = state->experiment->cluster;
    for (gp_port_id id = 0; id < 2 * cluster->cable_count; id++) {
        pool_state *pool = &state->pool_states[id];
        pool->weight *=
            exp(-TURNING * fmax(pool_load(state, id, false), pool_load(state, id, true)));
        pool->trips = pool->last_trip = 0;
    }
    memset(state->link_resources, 0, link_place(state, state->planes, 0) * sizeof(uint32_t));
    memset(state->first_in_group, 0, link_place(state, state->planes, 0) * sizeof(uint32_t));
    memset(state->node_resources, 0, cluster->hosts.count * GP_NODE_ROLES * sizeof(uint32_t));
    gp_max_min_free(&state->problem);
    state->demand_count = 0;
}

/* What go-back-N repeats on a shared link depends on the queues there, which flows do not have. */
static gp_status check_repeats(const solver *state, gp_error *error)
{
    for (size_t flow = 0; flow < state->experiment->flows->count; flow++) {
        const gp_port_list route = gp_route(state->experiment->routes, flow, false);
        if (state->capacities.flows[flow].most_repeated > FEW_REPEATS)
            for (size_t i = 0; i < route.count; i++)
                if (state->results->ports[route.ids[i]].flows > 1)
                    return GP_REFUSE(error,
                                     "the flow method cannot tell what go-back-N's repeats cost on "
                                     "a shared link; give --method packets, on a part of the "
                                     "fabric if need be, or --recovery selective");
    }
    return GP_OK;
}

static gp_status solve(solver *state, gp_error *error)
{
    const gp_experiment *experiment = state->experiment;
    const gp_port_id ports = (gp_port_id)(2 * experiment->cluster->cable_count);
    const bool spreads =
        experiment->routes->next_hops && gp_system_routing(experiment->system) == GP_ADAPTIVE;
    GP_TRY(gp_capacities_find(&state->capacities, experiment, error));
    GP_TRY(gp_link_pools_find(&state->pools, experiment->cluster, experiment->flows,
                              experiment->routes, spreads, error));
    for (gp_port_id port = 0; port < ports; port++) {
        pool_state *pool = &state->pool_states[state->pools.pool_of[port]];
        pool->sum.wire_bps += state->capacities.links[port].wire_bps;
        pool->weight = pool->sum.lane_bps += state->capacities.links[port].lane_bps;
    }
    double aggregate_bps = 0, earlier_bps = 0;
    GP_TRY(solve_once(state, &aggregate_bps, error));
    for (int round = 1; state->divides_stages && round < MOST_ROUNDS &&
                        fabs(earlier_bps / aggregate_bps - 1) > SETTLED;
         round++) {
        earlier_bps = aggregate_bps;
        turn_from_full_pools(state);
        GP_TRY(solve_once(state, &aggregate_bps, error));
    }
    record_flows(state);
    for (gp_port_id port = 0; port < ports; port++)
        record_port(state, port);
    return check_repeats(state, error);
}

gp_status gp_solve_experiment(const gp_experiment *experiment, gp_results *results, gp_error *error)
{
    GP_TRY(gp_results_create(results, experiment, error));
    GP_TRY(gp_progress_check(experiment->system->progress, error));
    results->convergence.is_settled = true;
    if (experiment->routes->port_count == 0)
        return GP_OK;
    const gp_system *system = experiment->system;
    const size_t ports = 2 * experiment->cluster->cable_count;
    solver state = {
        .experiment = experiment,
        .results = results,
        .pool_states = calloc(ports, sizeof *state.pool_states),
        .planes = gp_in_use_of(system).ports,
        .lanes = gp_flows_lanes(experiment->flows),
        .qps = gp_data_qps(&system->work),
        .keeps_pace = !system->congestion.uses_dcqcn &&
                      (system->protocol == GP_INFINIBAND || system->congestion.has_pfc),
        .hashes = experiment->routes->next_hops && gp_system_routing(system) == GP_ECMP,
        .node_resources =
            calloc(experiment->cluster->hosts.count * GP_NODE_ROLES, sizeof *state.node_resources),
    };
    state.demands_per_trip = state.hashes && !state.keeps_pace ? state.qps : state.planes;
    state.link_resources = calloc(link_place(&state, state.planes, 0), sizeof(uint32_t));
    state.first_in_group = calloc(link_place(&state, state.planes, 0), sizeof(uint32_t));
    state.groups = calloc(2 * experiment->flows->count * state.planes, sizeof *state.groups);
    const bool has_room = state.pool_states && state.node_resources && state.link_resources &&
                          state.first_in_group && state.groups;
    const gp_status status = has_room ? solve(&state, error) : GP_NO_MEMORY(error);
    gp_capacities_free(&state.capacities);
    gp_link_pools_free(&state.pools);
    gp_max_min_free(&state.problem);
    free(state.pool_states);
    free(state.causes);
    free(state.link_resources);
    free(state.node_resources);
    free(state.first_in_group);
    free(state.groups);
    return status;
}
