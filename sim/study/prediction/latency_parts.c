#include "sim/study/prediction/latency_parts.h"

#include <math.h>

const char *gp_latency_part_name(gp_latency_part part)
{
    static const char *const NAMES[GP_LATENCY_PARTS] = {
        "doorbell", "fetch", "adapters", "fec", "cables", "switches", "bytes", "delivery", "rest"};
    return NAMES[part];
}

static void add_path(const gp_system *system, double crossings, double *seconds)
{
    const double fec_s = gp_fec_delay_s((gp_fec)system->settings.number[GP_SET_FEC], system->link);
    for (const gp_hop *hop = system->hops; hop < system->hops + system->hop_count; hop++) {
        seconds[GP_TIME_FEC] += crossings * fec_s;
        seconds[GP_TIME_CABLES] += crossings * (hop->delay_s - fec_s);
        seconds[GP_TIME_SWITCHES] += crossings * hop->ends[GP_PEER].forwarding_s;
    }
    for (int end = 0; end < GP_ENDS; end++)
        seconds[GP_TIME_ADAPTERS] += crossings * system->nodes[end].adapter.latency_s;
}

gp_latency_parts gp_latency_parts_of(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    gp_latency_parts parts = {.apply = system->work.benchmark->metric == GP_LATENCY &&
                                       system->work.pattern != GP_COLLECTIVE};
    if (!parts.apply)
        return parts;
    const gp_demand demand = gp_demand_of(system, gp_system_source_end(system));
    const gp_node_spec *poster = &system->nodes[demand.posting_end],
                       *sink = &system->nodes[demand.sink_end];
    const gp_posting *posting = &demand.posting;
    double *seconds = parts.seconds;
    seconds[GP_TIME_DOORBELL] = posting->core_s - posting->fence_s + gp_queue_latency_s(poster) / 2;
    seconds[GP_TIME_FETCH] =
        (posting->is_pushed ? 0 : gp_queue_latency_s(poster)) +
        (posting->is_inlined ? 0 : gp_buffer_latency_s(&system->nodes[demand.source_end]));
    add_path(system, gp_opcode_fetches(demand.wire_message.verb) ? 2 : 1, seconds);
    seconds[GP_TIME_BYTES] = demand.data.wire_bytes * 8 / system->hops[0].rate_bps /
                             fmin(system->work.rails, gp_in_use_of(system).ports);
    seconds[GP_TIME_DELIVERY] = gp_queue_latency_s(sink) / 2 + sink->host.poll_cost_s;
    seconds[GP_TIME_REST] = prediction->estimate[GP_LATENCY].value;
    for (gp_latency_part part = 0; part < GP_TIME_REST; part++)
        seconds[GP_TIME_REST] -= seconds[part];
    return parts;
}
