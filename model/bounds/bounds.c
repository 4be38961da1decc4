#include "model/bounds/bounds.h"

#include <math.h>

const char *gp_bottleneck_name(gp_bottleneck bottleneck)
{
    static const char *const NAMES[] = {"link", "pcie", "credits", "window", "adapter", "host"};
    return NAMES[bottleneck];
}

gp_bottleneck gp_limit_bottleneck(gp_limit limit)
{
    static const gp_bottleneck KINDS[GP_LIMITS] = {
        [GP_LIMIT_WIRE] = GP_BY_LINK,        [GP_LIMIT_STATIC_RATE] = GP_BY_LINK,
        [GP_LIMIT_SOURCE_PCIE] = GP_BY_PCIE, [GP_LIMIT_READ_TAGS] = GP_BY_PCIE,
        [GP_LIMIT_SINK_PCIE] = GP_BY_PCIE,   [GP_LIMIT_CREDITS] = GP_BY_CREDITS,
        [GP_LIMIT_WINDOW] = GP_BY_WINDOW,    [GP_LIMIT_MESSAGE_RATE] = GP_BY_ADAPTER,
        [GP_LIMIT_QP_READS] = GP_BY_ADAPTER, [GP_LIMIT_ADAPTER_PATH] = GP_BY_ADAPTER,
        [GP_LIMIT_CORE] = GP_BY_HOST,        [GP_LIMIT_ONLOAD] = GP_BY_HOST,
    };
    return KINDS[limit];
}

static double slot_hz(const gp_node_spec *node, double bus_bytes)
{
    return gp_slot_data_bps(node->pcie.trained) / (8 * bus_bytes);
}

static double busier_way_hz(const gp_node_spec *node, const gp_node_demand *demand)
{
    return slot_hz(node, fmax(demand->up_bytes, demand->down_bytes));
}

double gp_qp_read_bps(const gp_system *system)
{
    double least_bps = INFINITY;
    for (int end = 0; end < GP_ENDS; end++)
        if (system->nodes[end].adapter.qp_read_bps > 0)
            least_bps = fmin(least_bps, system->nodes[end].adapter.qp_read_bps);
    return least_bps;
}

/* Messages a second that each limit allows the data of one direction. */
static void one_way_limits(const gp_system *system, const gp_demand *demand, double hz[GP_LIMITS])
{
    const gp_workload *work = &system->work;
    const gp_node_spec *source = &system->nodes[demand->source_end];
    const double wire_bits = 8 * fmax(demand->data.wire_bytes, demand->request.wire_bytes);
    hz[GP_LIMIT_WIRE] = system->hops[0].rate_bps / wire_bits;
    hz[GP_LIMIT_STATIC_RATE] =
        work->rate_limit_bps > 0 ? work->qps * work->rate_limit_bps / wire_bits : INFINITY;
    hz[GP_LIMIT_SOURCE_PCIE] = busier_way_hz(source, &demand->nodes[demand->source_end]);
    hz[GP_LIMIT_SINK_PCIE] =
        busier_way_hz(&system->nodes[demand->sink_end], &demand->nodes[demand->sink_end]);
    hz[GP_LIMIT_CREDITS] = gp_tightest_credit_loop(system, demand).messages_hz;
    hz[GP_LIMIT_WINDOW] = gp_window_loop_of(system, demand).messages_hz;
    hz[GP_LIMIT_MESSAGE_RATE] =
        fmin(work->qps * system->nodes[demand->posting_end].adapter.qp_rate_hz,
             work->verb == GP_ATOMIC ? source->adapter.atomic_rate_hz : INFINITY);
    hz[GP_LIMIT_QP_READS] =
        demand->wire_message.verb == GP_READ
            ? work->qps * gp_qp_read_bps(system) / (8.0 * demand->wire_message.message_bytes)
            : INFINITY;
    hz[GP_LIMIT_READ_TAGS] = hz[GP_LIMIT_CORE] = INFINITY;
    hz[GP_LIMIT_ADAPTER_PATH] = hz[GP_LIMIT_ONLOAD] = INFINITY;
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_node_demand *node = &demand->nodes[end];
        hz[GP_LIMIT_READ_TAGS] =
            fmin(hz[GP_LIMIT_READ_TAGS], system->nodes[end].adapter.tags / node->tag_s);
        hz[GP_LIMIT_CORE] = fmin(hz[GP_LIMIT_CORE], 1 / node->core_s);
    }
}

static void lower(double *limit, double to)
{
    *limit = fmin(*limit, to);
}

/* Parts of an adapter that every message passes, whichever way it goes. */
static void add_shared_limits(const gp_system *system, const gp_demand *demand,
                              double hz[GP_LIMITS])
{
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_adapter_spec *adapter = &system->nodes[end].adapter;
        const double packets = demand->data.packets + demand->request.packets;
        lower(&hz[GP_LIMIT_MESSAGE_RATE], adapter->message_rate_hz);
        lower(&hz[GP_LIMIT_ADAPTER_PATH],
              adapter->bandwidth_bps / (8.0 * demand->wire_message.message_bytes));
        lower(&hz[GP_LIMIT_ONLOAD], 1 / (adapter->onload_cost_s * packets));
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
static void add_duplex_limits(const gp_system *system, const gp_demand demands[GP_ENDS],
                              double hz[GP_LIMITS])
{
    const bool alike = ends_are_alike(system);
    lower(&hz[GP_LIMIT_WIRE],
          2 * system->hops[0].rate_bps /
              (8 * (demands[0].data.wire_bytes + demands[0].request.wire_bytes)));
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_node_demand *a = &demands[0].nodes[end], *b = &demands[1].nodes[end];
        const double bus_bytes =
            alike ? fmax(a->up_bytes + b->up_bytes, a->down_bytes + b->down_bytes)
                  : fmin(a->up_bytes + a->down_bytes, b->up_bytes + b->down_bytes);
        lower(&hz[end == demands[0].source_end ? GP_LIMIT_SOURCE_PCIE : GP_LIMIT_SINK_PCIE],
              2 * slot_hz(&system->nodes[end], bus_bytes));
        if (alike)
            lower(&hz[GP_LIMIT_CORE], 2 / (a->core_s + b->core_s));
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
                                limit == GP_LIMIT_CREDITS;
        if (takes_turns && catches_up && limit != GP_LIMIT_WINDOW)
            hz[limit] = 2 * fmin(hz[limit], back_hz[limit]);
        else if (takes_turns)
            hz[limit] = 2 / (1 / hz[limit] + 1 / back_hz[limit]);
        else if (system->work.bidirectional)
            hz[limit] += back_hz[limit];
    }
    add_shared_limits(system, &demands[0], hz);
    if (is_duplex(&system->work))
        add_duplex_limits(system, demands, hz);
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

/* The best that the specifications allow: no link overhead, no idle PCIe, and the largest payloads
 * and slot wherever we have only assumed them. */
static double ceiling_hz(const gp_system *system, const gp_demand *demand)
{
    const gp_settings *settings = &system->settings;
    const uint32_t bytes = demand->wire_message.message_bytes;
    double hz = system->data_rate_bps / (8 * demand->data.wire_bytes);
    if (system->work.rate_limit_bps > 0 && system->work.pattern == GP_STREAM)
        lower(&hz, system->work.qps * system->work.rate_limit_bps / (8 * demand->data.wire_bytes));
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_pcie *pcie = &system->nodes[end].pcie;
        gp_slot slot = pcie->trained;
        const bool knows_slot = gp_settings_given(settings, gp_setting_at(GP_SET_PCIE, end));
        const bool knows_adapter = gp_settings_given(settings, gp_setting_at(GP_SET_HCA, end));
        if (!knows_slot && !knows_adapter)
            continue;
        if (!knows_slot || !knows_adapter)
            slot = gp_slot_decode(
                settings->number[gp_setting_at(knows_slot ? GP_SET_PCIE : GP_SET_HCA_PCIE, end)]);
        const double tlps = ceil(bytes / largest_tlp_bytes(system, demand, end));
        lower(&hz, gp_slot_data_bps(slot) /
                       (8 * (bytes + tlps * gp_pcie_completion_overhead_bytes(pcie))));
    }
    return hz;
}

gp_bounds gp_bounds_of(const gp_system *system)
{
    const int source_end = gp_system_source_end(system);
    const gp_demand demands[GP_ENDS] = {gp_demand_of(system, source_end),
                                        gp_demand_of(system, 1 - source_end)};
    const gp_window_loop window = gp_window_loop_of(system, &demands[0]);
    const double ways = is_duplex(&system->work) ? 2 : 1;
    const double message_bits = 8.0 * demands[0].wire_message.counted_bytes;
    const bool rate_is_given = gp_settings_has(&system->settings, GP_SET_LINK_RATE);
    gp_bounds bounds = {
        .advertised_bps =
            ways * (rate_is_given ? system->data_rate_bps : gp_link_advertised_bps(system->link)),
        .coded_bps = ways * system->data_rate_bps,
        .usable_bps = ways * system->hops[0].rate_bps,
        .ceiling_bps = ways * ceiling_hz(system, &demands[0]) * message_bits,
        .message = demands[0].data,
        .credits = gp_tightest_credit_loop(system, &demands[0]),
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
    return bounds;
}
