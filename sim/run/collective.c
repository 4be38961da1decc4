#include "sim/run/collective.h"

#include <math.h>
#include <string.h>

#include "model/collective/pipeline.h"
#include "sim/engine/random.h"
#include "sim/run/bottleneck.h"
#include "sim/run/pair.h"
#include "sim/run/tree_share.h"
#include "sim/run/whole_collective.h"

static uint64_t add_number(uint64_t sum, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return gp_mix(sum + bits + 1);
}

/* Of all that the node's rate depends on, which neither the size nor the GPUs' pace is among. */
static uint64_t fingerprint(const gp_system *system)
{
    const gp_settings *settings = &system->settings;
    uint64_t sum = add_number(system->work.benchmark->collective, system->collective.algorithm);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (setting != GP_SET_SIZE && gp_setting_at(setting, GP_NEAR) < GP_SET_GPU_NVLINK_RATE)
            sum = add_number(sum, settings->number[setting]);
    for (size_t hop = 0; hop < system->hop_count; hop++)
        sum = add_number(sum, system->hops[hop].length_m);
    return add_number(sum, system->collective.uses_pxn);
}

static gp_status find_node_rate(const gp_system *system, gp_run_length *length, gp_error *error)
{
    const uint64_t key = fingerprint(system);
    if (length->node_rate.key == key)
        return GP_OK;
    const gp_system stream = gp_collective_stream(system);
    gp_run_length own = {length->least_packets, length->is_rate_only, length->node_loads,
                         .is_chosen = false};
    gp_outcome outcome;
    GP_TRY(gp_simulate_pair(&stream, &own, &outcome, error));
    const double own_bps = outcome.node_bps = outcome.value[GP_GOODPUT] / GP_ENDS;
    GP_TRY(gp_tree_share_bps(system, &outcome.node_bps, error));
    if (outcome.node_bps < GP_SATURATED * own_bps)
        outcome.cause.limit = GP_LIMIT_FAT_TREE;
    length->node_rate = (gp_node_rate){key, outcome};
    return GP_OK;
}

static gp_limit slowest_part(const gp_system *system, gp_collective_time time, gp_limit of_network)
{
    if (time.steps_s > time.total_s / 2)
        return GP_LIMIT_STEPS;
    if (time.network_s >= fmax(time.local_s, time.channel_s))
        return of_network;
    if (time.channel_s > time.local_s)
        return GP_LIMIT_CHANNELS;
    return system->collective.has_nvlink ? GP_LIMIT_NVLINK : GP_LIMIT_GPU_TO_GPU;
}

static void set_time(const gp_system *system, double time_s, gp_outcome *outcome)
{
    outcome->value[GP_GOODPUT] = gp_counted_bits(&system->work) / time_s;
    outcome->value[GP_MESSAGE_RATE] = 1 / time_s;
    outcome->value[GP_LATENCY] = time_s;
}

/* `of_network` has the node's rate, and what limits that. */
static gp_outcome extend(const gp_system *system, gp_outcome of_network)
{
    const gp_pipeline pipeline = gp_pipeline_of(system);
    const gp_collective_time time = gp_collective_time_of(&pipeline, of_network.node_bps);
    gp_outcome outcome = of_network;
    set_time(system, time.total_s, &outcome);
    outcome.cause.limit = slowest_part(system, time, of_network.cause.limit);
    outcome.losses.lossless_bps = 0; /* it was the stream's */
    return outcome;
}

gp_status gp_simulate_collective(const gp_system *system, gp_run_length *length,
                                 gp_outcome *outcome, gp_error *error)
{
    if (system->work.nodes > 1)
        GP_TRY(find_node_rate(system, length, error));
    *outcome = extend(system, system->work.nodes > 1
                                  ? length->node_rate.outcome
                                  : (gp_outcome){.node_bps = INFINITY, .is_settled = true});
    if (!system->collective.runs_whole)
        return GP_OK;
    double time_s = 0;
    GP_TRY(gp_run_whole_collective(system, &time_s, &outcome->simulated_packets, error));
    set_time(system, time_s, outcome);
    return GP_OK;
}
