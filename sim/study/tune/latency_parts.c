#include "sim/study/tune/latency_parts.h"

#include <math.h>

#include "sim/study/uncertainty/range_table.h"

const char *gp_latency_part_name(gp_latency_part part)
{
    static const char *const NAMES[GP_LATENCY_PARTS] = {
        "doorbell", "fetch", "adapters",   "fec",      "cables",
        "switches", "bytes", "bottleneck", "delivery", "rest"};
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

/* How much longer than the wire the narrowest part takes over a message's bytes. A lone message has
 * no idle turn in which credits could catch up, so the rate is that of a stream. */
static double waiting_s(const gp_prediction *prediction)
{
    const gp_bounds *bounds = &prediction->bounds;
    const gp_system *system = &prediction->system;
    double least_bps = bounds->limit_bps[gp_narrowest_limit(bounds)];
    if (gp_pattern_takes_turns(system->work.pattern))
        least_bps = fmin(least_bps, bounds->limit_bps[GP_LIMIT_CREDITS] / 2);
    return 8.0 * system->work.size_bytes * (1 / least_bps - 1 / bounds->limit_bps[GP_LIMIT_WIRE]);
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
    /* MPI announces a message that the receiver then reads. */
    const bool fetches = gp_opcode_fetches(demand.wire_message.verb);
    add_path(system, 1 + fetches + (fetches && gp_pattern_is_mpi(system->work.pattern)), seconds);
    seconds[GP_TIME_BYTES] = demand.data.wire_bytes * 8 / system->hops[0].rate_bps /
                             fmin(system->work.rails, gp_in_use_of(system).ports);
    seconds[GP_TIME_DELIVERY] = gp_queue_latency_s(sink) / 2 + sink->host.poll_cost_s;
    double rest_s = prediction->estimate[GP_LATENCY].value;
    for (gp_latency_part part = 0; part < GP_TIME_REST; part++)
        rest_s -= seconds[part];
    seconds[GP_TIME_BOTTLENECK] = fmax(0, fmin(rest_s, waiting_s(prediction)));
    seconds[GP_TIME_REST] = rest_s - seconds[GP_TIME_BOTTLENECK];
    return parts;
}
