#include "sim/run/whole_collective.h"

#include <math.h>

#include "model/collective/traffic.h"
#include "sim/run/network.h"
#include "sim/run/rail.h"
#include "sim/traffic/relay.h"

enum { MOST_NODES = 33, MOST_PACKETS = 10000000, EVENTS_PER_PACKET = 100 };

typedef struct whole_run {
    const gp_system *system;
    gp_system pair; /* what each flow's job is */
    gp_rail rail;
    gp_network network;
    gp_relays all;
    gp_relay **relays; /* by flow, then by channel */
    uint32_t channels; /* of each flow */
} whole_run;

static gp_status check_can_run(const gp_system *system, gp_error *error)
{
    const double packets =
        system->work.nodes * gp_pipeline_of(system).network_bytes / system->framing.mtu_bytes;
    const bool has_halls =
        system->tree.levels && system->hops[system->longest_hop].length_m > GP_LONG_CABLE_M;
    if (system->collective.algorithm == GP_SHARP || has_halls || gp_cable_loses(&system->loss) ||
        (system->tree.levels > 1 && gp_collective_crosses_rails(system)))
        return GP_REFUSE(error, "a whole packet run has no SHARP, loss, second hall or traffic "
                                "between rails; leave --collective-method out");
    if (system->work.nodes > MOST_NODES || packets > MOST_PACKETS)
        return GP_REFUSE(error,
                         "a whole packet run takes up to %d nodes and %d packets; lower --nodes or "
                         "--size, or leave --collective-method out",
                         MOST_NODES, MOST_PACKETS);
    return GP_OK;
}

/* Whether `to` passes on what `from` brings. A tree's flows come in pairs, up and then down, and
 * the first tree's before the second's. Only its root turns data back. */
static bool feeds(const whole_run *run, size_t from, size_t to)
{
    const gp_flows *flows = &run->rail.parts.flows;
    const gp_algorithm algorithm = run->system->collective.algorithm;
    if (algorithm == GP_DIRECT || flows->items[from].to != flows->items[to].from)
        return false;
    if (algorithm == GP_RING)
        return true;
    const size_t half = flows->count / 2;
    const bool rises = from % 2 == 0, falls = to % 2 == 1;
    bool is_root = true;
    for (size_t up = from / half * half; up < (from / half + 1) * half; up += 2)
        is_root &= flows->items[up].from != flows->items[to].from;
    return from / half == to / half && (rises != falls || (rises && is_root));
}

static gp_status add_relays(whole_run *run, gp_error *error)
{
    const size_t flows = run->rail.parts.flows.count, channels = run->channels;
    run->relays = gp_engine_allocate(&run->network.engine, flows * channels * sizeof(gp_relay *));
    for (size_t i = 0; run->relays && i < flows * channels; i++)
        if (!(run->relays[i] = gp_relay_create(
                  &run->all, &run->network.jobs[i / channels]->ranks[GP_NEAR]->qps[i % channels])))
            return GP_NO_MEMORY(error);
    if (!run->relays)
        return GP_NO_MEMORY(error);
    for (size_t pair = 0; pair < flows * flows; pair++)
        for (size_t i = 0; i < channels && feeds(run, pair / flows, pair % flows); i++)
            gp_relay_feed(run->relays[pair / flows * channels + i],
                          run->relays[pair % flows * channels + i]);
    for (size_t i = 0; i < flows * channels; i++)
        gp_relay_start(run->relays[i]);
    return GP_OK;
}

/* Each of a flow's channels is a queue pair, and each port has at least one. */
static void describe_jobs(whole_run *run)
{
    const gp_collective_spec *spec = &run->system->collective;
    gp_workload *work = &run->pair.work;
    const double wanted =
        spec->channels / (gp_algorithm_is_tree(spec->algorithm) ? 2.0 : 1) *
        (run->system->work.benchmark->collective == GP_ALL_TO_ALL ? work->processes : 1);
    work->pattern = GP_COLLECTIVE;
    work->qps *= (uint32_t)ceil(wanted / (work->processes * work->qps));
    run->channels = work->processes * work->qps;
    run->all.plan = gp_relay_plan_of(run->system, run->channels * run->rail.most_flows);
}

static gp_status simulate(whole_run *run, double *time_s, gp_error *error)
{
    gp_pair *parts = &run->rail.parts;
    gp_engine *engine = &run->network.engine;
    GP_TRY(gp_rail_create(&run->rail, run->system, run->system->nodes, 1, error));
    GP_TRY(gp_routes_find(&parts->cluster, &parts->flows, gp_system_routing(run->system),
                          &parts->routes, error));
    describe_jobs(run);
    GP_TRY(gp_network_start(
        &run->network,
        &(gp_experiment){&parts->cluster, &parts->flows, &parts->routes, &run->pair, .seed = 1},
        &run->pair.work, error));
    GP_TRY(add_relays(run, error));
    GP_TRY(gp_network_run(&run->network, GP_END_OF_TIME_PS,
                          (uint64_t)EVENTS_PER_PACKET * MOST_PACKETS, error));
    if (run->all.unfinished > 0)
        return GP_REFUSE(error,
                         "the whole packet run did not end, as too much was lost or held up; "
                         "leave --collective-method out");
    *time_s = (double)engine->now_ps / GP_PS_PER_S + run->all.plan.tail_s;
    return GP_OK;
}

gp_status gp_run_whole_collective(const gp_system *system, double *time_s, uint64_t *packets,
                                  gp_error *error)
{
    GP_TRY(check_can_run(system, error));
    whole_run run = {.system = system, .pair = gp_collective_stream(system)};
    const gp_status status = simulate(&run, time_s, error);
    if (status == GP_OK)
        *packets += gp_network_data_packets(&run.network);
    gp_network_free(&run.network);
    gp_rail_free(&run.rail);
    return status;
}
