#include "model/bounds/bounds.h"

#include <math.h>

#include "model/collective/pipeline.h"

#define NOTABLE_LOSS 0.99 /* losses that leave more than this share are not the tightest limit */

const char *gp_bottleneck_name(gp_bottleneck bottleneck)
{
    static const char *const NAMES[] = {"link", "pcie",     "credits", "window", "adapter",
                                        "host", "gpu-path", "loss",    "nvlink"};
    return NAMES[bottleneck];
}

gp_bottleneck gp_limit_bottleneck(gp_limit limit)
{
    static const gp_bottleneck KINDS[GP_LIMITS] = {
        [GP_LIMIT_WIRE] = GP_BY_LINK,         [GP_LIMIT_STATIC_RATE] = GP_BY_LINK,
        [GP_LIMIT_SOURCE_PCIE] = GP_BY_PCIE,  [GP_LIMIT_READ_TAGS] = GP_BY_PCIE,
        [GP_LIMIT_SINK_PCIE] = GP_BY_PCIE,    [GP_LIMIT_CREDITS] = GP_BY_CREDITS,
        [GP_LIMIT_WINDOW] = GP_BY_WINDOW,     [GP_LIMIT_MESSAGE_RATE] = GP_BY_ADAPTER,
        [GP_LIMIT_QP_READS] = GP_BY_ADAPTER,  [GP_LIMIT_ADAPTER_PATH] = GP_BY_ADAPTER,
        [GP_LIMIT_CORE] = GP_BY_HOST,         [GP_LIMIT_ONLOAD] = GP_BY_HOST,
        [GP_LIMIT_UPLINK] = GP_BY_PCIE,       [GP_LIMIT_ORDERED_WRITES] = GP_BY_PCIE,
        [GP_LIMIT_SOCKET_LINK] = GP_BY_HOST,  [GP_LIMIT_PEER_TO_PEER] = GP_BY_GPU_PATH,
        [GP_LIMIT_GPU_LINK] = GP_BY_GPU_PATH, [GP_LIMIT_STAGING] = GP_BY_GPU_PATH,
        [GP_LIMIT_LOSS] = GP_BY_LOSS,         [GP_LIMIT_FAT_TREE] = GP_BY_LINK,
        [GP_LIMIT_NVLINK] = GP_BY_NVLINK,     [GP_LIMIT_GPU_TO_GPU] = GP_BY_GPU_PATH,
        [GP_LIMIT_CHANNELS] = GP_BY_GPU_PATH, [GP_LIMIT_STEPS] = GP_BY_WINDOW,
    };
    return KINDS[limit];
}

static void lower(double *limit, double to)
{
    *limit = fmin(*limit, to);
}

/* Over all the slots in use at one end. */
static double slots_hz(const gp_system *system, int end, double bus_bytes)
{
    return gp_in_use_of(system).slots[end] * gp_slot_data_bps(system->nodes[end].pcie.trained) /
           (8 * bus_bytes);
}

static double busier_way_hz(const gp_system *system, const gp_demand *demand, int end)
{
    return slots_hz(system, end, fmax(demand->nodes[end].up_bytes, demand->nodes[end].down_bytes));
}

double gp_qp_read_bps(const gp_system *system)
{
    double least_bps = INFINITY;
    for (int end = 0; end < GP_ENDS; end++)
        if (system->nodes[end].adapter.qp_read_bps > 0)
            least_bps = fmin(least_bps, system->nodes[end].adapter.qp_read_bps);
    return least_bps;
}

static void clear_limits(double hz[GP_LIMITS])
{
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        hz[limit] = INFINITY;
}

/* The parts of one end that the data of one direction pass. */
static void add_end_limits(const gp_system *system, const gp_demand *demand, int end,
                           double hz[GP_LIMITS])
{
    const gp_adapter_spec *adapter = &system->nodes[end].adapter;
    const gp_in_use used = gp_in_use_of(system);
    const bool reads = end == demand->source_end;
    hz[reads ? GP_LIMIT_SOURCE_PCIE : GP_LIMIT_SINK_PCIE] = busier_way_hz(system, demand, end);
    lower(&hz[GP_LIMIT_READ_TAGS], used.slots[end] * adapter->tags / demand->nodes[end].tag_s);
    lower(&hz[gp_core_limit(&system->nodes[end])],
          system->work.processes / demand->nodes[end].core_s);
    if (reads && system->work.verb == GP_ATOMIC)
        lower(&hz[GP_LIMIT_MESSAGE_RATE], used.adapters[end] * adapter->atomic_rate_hz);
    for (gp_node_link_kind kind = 0; kind < GP_NODE_LINK_KINDS; kind++)
        lower(&hz[gp_node_link_limit(kind)],
              gp_node_link_bound_of(system, end, kind, reads, !reads).messages_hz);
}

/* Messages a second that each limit allows the data of one direction. */
static void one_way_limits(const gp_system *system, const gp_demand *demand, double hz[GP_LIMITS])
{
    const gp_workload *work = &system->work;
    const double wire_bits = 8 * fmax(demand->data.wire_bytes, demand->request.wire_bytes);
    const gp_in_use used = gp_in_use_of(system);
    clear_limits(hz);
    hz[GP_LIMIT_WIRE] = used.ports * system->hops[0].rate_bps / wire_bits;
    if (work->rate_limit_bps > 0)
        hz[GP_LIMIT_STATIC_RATE] = used.qps * work->rate_limit_bps / wire_bits;
    hz[GP_LIMIT_CREDITS] = used.ports * gp_tightest_credit_loop(system, demand).messages_hz;
    hz[GP_LIMIT_WINDOW] = gp_window_loop_of(system, demand).messages_hz;
    hz[GP_LIMIT_MESSAGE_RATE] =
        work->processes * work->qps * system->nodes[demand->posting_end].adapter.qp_rate_hz;
    if (demand->wire_message.verb == GP_READ)
        hz[GP_LIMIT_QP_READS] =
            used.qps * gp_qp_read_bps(system) / (8.0 * demand->wire_message.message_bytes);
    for (int end = 0; end < GP_ENDS; end++)
        add_end_limits(system, demand, end, hz);
}

/* Parts of an adapter that every message passes, whichever way it goes. */
static void add_shared_limits(const gp_system *system, const gp_demand *demand,
                              double hz[GP_LIMITS])
{
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_adapter_spec *adapter = &system->nodes[end].adapter;
        const double packets = demand->data.packets + demand->request.packets;
        const double count = gp_in_use_of(system).adapters[end];
        lower(&hz[GP_LIMIT_MESSAGE_RATE], count * adapter->message_rate_hz);
        lower(&hz[GP_LIMIT_ADAPTER_PATH],
              count * adapter->bandwidth_bps / (8.0 * demand->wire_message.message_bytes));
        lower(&hz[GP_LIMIT_ONLOAD], count / (adapter->onload_cost_s * packets));
    }
}

static bool ends_are_alike(const gp_system *system)
{
    const gp_settings *settings = &system->settings;
    for (gp_setting setting = GP_SET_PEER; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_is_listed(settings, setting))
            return false;
    return true;
}

/* With data both ways, each slot and core serves a sender and a receiver at once. Between like
 * ends the two rates are equal; between unlike ones only their sum is bounded. */
static void add_duplex_limits(const gp_system *system, const gp_demand demands[GP_ENDS], bool alike,
                              double hz[GP_LIMITS])
{
    lower(&hz[GP_LIMIT_WIRE],
          2 * gp_in_use_of(system).ports * system->hops[0].rate_bps /
              (8 * (demands[0].data.wire_bytes + demands[0].request.wire_bytes)));
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_node_demand *a = &demands[0].nodes[end], *b = &demands[1].nodes[end];
        const double bus_bytes =
            alike ? fmax(a->up_bytes + b->up_bytes, a->down_bytes + b->down_bytes)
                  : fmin(a->up_bytes + a->down_bytes, b->up_bytes + b->down_bytes);
        lower(&hz[end == demands[0].source_end ? GP_LIMIT_SOURCE_PCIE : GP_LIMIT_SINK_PCIE],
              2 * slots_hz(system, end, bus_bytes));
        if (!alike)
            continue;
        lower(&hz[gp_core_limit(&system->nodes[end])],
              2 * system->work.processes / (a->core_s + b->core_s));
        for (gp_node_link_kind kind = 0; kind < GP_NODE_LINK_KINDS; kind++)
            lower(&hz[gp_node_link_limit(kind)],
                  2 * gp_node_link_bound_of(system, end, kind, true, true).messages_hz);
    }
}

/* Whether data can be under way in both directions, and both count. */
static bool is_duplex(const gp_workload *work)
{
    return work->bidirectional || (work->pattern == GP_PING_PONG && work->qps > 1);
}

static void find_limits(const gp_system *system, const gp_demand demands[GP_ENDS],
                        double hz[GP_LIMITS])
{
    const bool takes_turns = gp_pattern_takes_turns(system->work.pattern);
    double back_hz[GP_LIMITS];
    one_way_limits(system, &demands[0], hz);
    one_way_limits(system, &demands[1], back_hz);
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++) {
        /* Turns take their times one after the other, but a part that is slow only one way has
         * the other's turn to catch up in. */
        const bool catches_up = is_duplex(&system->work) || limit == GP_LIMIT_STATIC_RATE ||
                                limit == GP_LIMIT_MESSAGE_RATE || limit == GP_LIMIT_CORE ||
                                limit == GP_LIMIT_STAGING || limit == GP_LIMIT_CREDITS;
        if (takes_turns && catches_up && limit != GP_LIMIT_WINDOW)
            hz[limit] = 2 * fmin(hz[limit], back_hz[limit]);
        else if (takes_turns)
            hz[limit] = 2 / (1 / hz[limit] + 1 / back_hz[limit]);
        else if (system->work.bidirectional)
            hz[limit] += back_hz[limit];
    }
    add_shared_limits(system, &demands[0], hz);
    if (is_duplex(&system->work))
        add_duplex_limits(system, demands, ends_are_alike(system), hz);
}

static bool is_certain(const gp_settings *settings, gp_setting setting)
{
    return gp_settings_given(settings, setting) || settings->mark[setting] == GP_SPECIFIED;
}

/* Chipsets of one generation differ in how they split completions, so that counts only for a host
 * that was named. */
static double largest_tlp_bytes(const gp_system *system, const gp_demand *demand, int end)
{
    const gp_settings *settings = &system->settings;
    const gp_pcie *pcie = &system->nodes[end].pcie;
    if (!is_certain(settings, gp_setting_at(GP_SET_MPS, end)))
        return gp_setting_describe(GP_SET_MPS)->maximum;
    const bool knows_split = gp_settings_given(settings, gp_setting_at(GP_SET_HOST, end)) &&
                             is_certain(settings, gp_setting_at(GP_SET_COMPLETION_SIZE, end));
    const bool is_read = end == demand->source_end && !demand->posting.is_inlined;
    return knows_split && is_read ? pcie->completion_bytes : pcie->mps_bytes;
}

/* The data rate of the uplinks or the GPUs' links that all of an end's data cross, where the layout
 * is known. The adapters in use may be any of the server's, and so under separate switches. */
static double known_links_bps(const gp_system *system, int end)
{
    const gp_settings *settings = &system->settings;
    const gp_server_spec *server = &system->nodes[end].server;
    if (!server->adapters_per_switch ||
        (!gp_settings_given(settings, gp_setting_at(GP_SET_SERVER, end)) &&
         !gp_settings_given(settings, gp_setting_at(GP_SET_SERVER_ADAPTERS_PER_SWITCH, end))))
        return INFINITY;
    double bps = INFINITY;
    const gp_node_link_bound uplinks = gp_node_link_bound_of(system, end, GP_UPLINK, true, false);
    if (uplinks.count && is_certain(settings, gp_setting_at(GP_SET_SERVER_UPLINK, end)))
        bps = fmax(uplinks.count, fmin(gp_in_use_of(system).slots[end],
                                       gp_switch_count(system, end) * server->pcie_links)) *
              gp_slot_data_bps(uplinks.crossing.slot);
    const gp_node_link_bound gpus = gp_node_link_bound_of(system, end, GP_GPU_LINK, true, false);
    if (gpus.count && is_certain(settings, gp_setting_at(GP_SET_GPU_PCIE, end)))
        lower(&bps, gpus.count * gp_slot_data_bps(gpus.crossing.slot));
    return bps;
}

/* The best that the specifications allow: no link overhead, no idle PCIe, and the largest payloads
 * and slot wherever we have only assumed them. */
static double ceiling_hz(const gp_system *system, const gp_demand *demand)
{
    const gp_settings *settings = &system->settings;
    const uint32_t bytes = demand->wire_message.message_bytes;
    const gp_in_use used = gp_in_use_of(system);
    double hz = used.ports * system->data_rate_bps / (8 * demand->data.wire_bytes);
    if (system->work.rate_limit_bps > 0 && system->work.pattern == GP_STREAM)
        lower(&hz, used.qps * system->work.rate_limit_bps / (8 * demand->data.wire_bytes));
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_pcie *pcie = &system->nodes[end].pcie;
        const double tlps = ceil(bytes / largest_tlp_bytes(system, demand, end));
        const double bus_bits = 8 * (bytes + tlps * gp_pcie_completion_overhead_bytes(pcie));
        lower(&hz, known_links_bps(system, end) / bus_bits);
        gp_slot slot = pcie->trained;
        const bool knows_slot = gp_settings_given(settings, gp_setting_at(GP_SET_PCIE, end));
        const gp_slot widest = {gp_slot_decode(gp_value_at(settings, GP_SET_PCIE, end)).generation,
                                GP_MOST_LANES};
        if (!knows_slot && gp_settings_given(settings, gp_setting_at(GP_SET_HOST, end)))
            lower(&hz, used.slots[end] * gp_slot_data_bps(widest) / bus_bits);
        const bool knows_adapter = gp_settings_given(settings, gp_setting_at(GP_SET_HCA, end));
        if (!knows_slot && !knows_adapter)
            continue;
        if (!knows_slot || !knows_adapter)
            slot = gp_slot_decode(
                gp_value_at(settings, knows_slot ? GP_SET_PCIE : GP_SET_HCA_PCIE, end));
        lower(&hz, used.slots[end] * gp_slot_data_bps(slot) / bus_bits);
    }
    return hz;
}

static gp_bounds pair_bounds(const gp_system *system)
{
    const int source_end = gp_system_source_end(system);
    const gp_demand demands[GP_ENDS] = {gp_demand_of(system, source_end),
                                        gp_demand_of(system, 1 - source_end)};
    const gp_window_loop window = gp_window_loop_of(system, &demands[0]);
    const double ways = is_duplex(&system->work) ? 2 : 1;
    const gp_in_use used = gp_in_use_of(system);
    const double wires = ways * used.ports;
    const double message_bits = 8.0 * demands[0].wire_message.counted_bytes;
    const bool rate_is_given = gp_settings_has(&system->settings, GP_SET_LINK_RATE);
    gp_bounds bounds = {
        .advertised_bps =
            wires * (rate_is_given ? system->data_rate_bps : gp_link_advertised_bps(system->link)),
        .coded_bps = wires * system->data_rate_bps,
        .usable_bps = wires * system->hops[0].rate_bps,
        .ceiling_bps = ways * ceiling_hz(system, &demands[0]) * message_bits,
        .used = used,
        .message = demands[0].data,
        .credits = gp_tightest_credit_loop(system, &demands[0]),
        .recovery = gp_recovery_loop_of(system, &demands[0], &window),
        .one_way_s = window.one_way_s,
        .round_trip_s = window.round_trip_s,
        .window_bytes = window.messages * demands[0].wire_message.counted_bytes,
        .reserve_messages = window.reserve_messages,
        .round_messages = window.round_messages * (system->work.bidirectional ? 2 : 1),
        .is_duplex = is_duplex(&system->work),
    };
    double hz[GP_LIMITS];
    find_limits(system, demands, hz);
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++) {
        bounds.limit_bps[limit] = hz[limit] * message_bits;
        if (hz[limit] < hz[bounds.tightest])
            bounds.tightest = limit;
    }
    bounds.lossless_bps = bounds.limit_bps[bounds.tightest];
    if (bounds.recovery.packet_loss > 0) {
        bounds.limit_bps[GP_LIMIT_LOSS] =
            message_bits *
            gp_lossy_messages_hz(system, &demands[0], &bounds.recovery, hz[bounds.tightest]);
        if (bounds.limit_bps[GP_LIMIT_LOSS] < NOTABLE_LOSS * bounds.lossless_bps)
            bounds.tightest = GP_LIMIT_LOSS;
    }
    return bounds;
}

gp_node_bounds gp_node_bounds_of(const gp_system *system)
{
    const int source_end = gp_system_source_end(system);
    const gp_demand demands[GP_ENDS] = {gp_demand_of(system, source_end),
                                        gp_demand_of(system, 1 - source_end)};
    double hz[GP_NODE_ROLES][GP_LIMITS];
    for (gp_node_role role = 0; role < GP_NODE_ROLES; role++) {
        clear_limits(hz[role]);
        add_shared_limits(system, &demands[0], hz[role]);
    }
    add_end_limits(system, &demands[0], source_end, hz[GP_SENDING]);
    add_end_limits(system, &demands[0], 1 - source_end, hz[GP_RECEIVING]);
    add_duplex_limits(system, demands, true, hz[GP_BOTH_WAYS]);
    hz[GP_BOTH_WAYS][GP_LIMIT_WIRE] = INFINITY; /* which is no part of the node */
    gp_node_bounds bounds;
    for (gp_node_role role = 0; role < GP_NODE_ROLES; role++) {
        gp_limit tightest = 0;
        for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
            tightest = hz[role][limit] < hz[role][tightest] ? limit : tightest;
        bounds.roles[role] =
            (gp_tightest){hz[role][tightest] * 8 * demands[0].wire_message.counted_bytes, tightest};
    }
    /* The cheaper direction, alone, must still reach its own limit. */
    const double both_bps = bounds.roles[GP_BOTH_WAYS].bps;
    bounds.sent_weight = 1 + fmin(1, both_bps / bounds.roles[GP_SENDING].bps) -
                         fmin(1, both_bps / bounds.roles[GP_RECEIVING].bps);
    return bounds;
}

static gp_bounds collective_bounds(const gp_system *system)
{
    const gp_system stream = gp_collective_stream(system);
    gp_bounds bounds = pair_bounds(&stream);
    const gp_pipeline pipeline = gp_pipeline_of(system);
    const gp_collective_time time =
        gp_collective_time_of(&pipeline, bounds.limit_bps[bounds.tightest] / GP_ENDS);
    const double bits = gp_counted_bits(&system->work);
    const double scale = bits / (8 * pipeline.network_bytes) / GP_ENDS;
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        bounds.limit_bps[limit] *= scale;
    bounds.advertised_bps *= scale;
    bounds.coded_bps *= scale;
    bounds.usable_bps *= scale;
    bounds.ceiling_bps *= scale;
    bounds.limit_bps[system->collective.has_nvlink ? GP_LIMIT_NVLINK : GP_LIMIT_GPU_TO_GPU] =
        bits / (time.local_s * (1 - pipeline.idle));
    bounds.limit_bps[GP_LIMIT_CHANNELS] = bits / time.channel_s;
    bounds.limit_bps[GP_LIMIT_STEPS] = bits / time.steps_s;
    bounds.lossless_bps = INFINITY;
    for (gp_limit limit = 0; limit < GP_LIMIT_LOSS; limit++) {
        lower(&bounds.lossless_bps, bounds.limit_bps[limit]);
        if (bounds.limit_bps[limit] < bounds.limit_bps[bounds.tightest])
            bounds.tightest = limit;
    }
    return bounds;
}

gp_bounds gp_bounds_of(const gp_system *system)
{
    return system->work.pattern == GP_COLLECTIVE ? collective_bounds(system) : pair_bounds(system);
}

double gp_uneven_share_bps(const gp_system *system, const gp_bounds *bounds)
{
    if (!gp_limit_is_node_link(bounds->tightest))
        return 0;
    const gp_node_link_bound link =
        gp_tightest_node_link(system, gp_limit_node_link(bounds->tightest));
    double others_bps = INFINITY;
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        if (!gp_limit_is_node_link(limit))
            lower(&others_bps, bounds->limit_bps[limit]);
    const double offered_bps = others_bps * link.fewest_slots / bounds->used.slots[link.end];
    return offered_bps * link.count < bounds->limit_bps[bounds->tightest] ? offered_bps : 0;
}
