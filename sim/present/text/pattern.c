#include "sim/present/text/pattern.h"

#include <math.h>

/* Steps of rate say little about a latency. */
static const char *time_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const double crossings = system->work.pattern == GP_ONE_AT_A_TIME ? 2 : 1;
    const double total_s = prediction->estimate[GP_LATENCY].value;
    const double wire_s = 8 * prediction->bounds.message.wire_bytes / system->hops[0].rate_bps;
    double cables_s = 0, switches_s = 0;
    for (size_t hop = 0; hop < system->hop_count; hop++) {
        cables_s += crossings * system->hops[hop].delay_s;
        switches_s += crossings * system->hops[hop].ends[GP_PEER].forwarding_s;
    }
    return gp_string(
        pool,
        "Of its %s, cables and FEC take %s, switches %s, and putting the message on the wire %s. "
        "The other %s goes to adapters, PCIe, cores and waiting.",
        gp_time_text(total_s).text, gp_time_text(cables_s).text, gp_time_text(switches_s).text,
        gp_time_text(wire_s).text,
        gp_time_text(fmax(0, total_s - cables_s - switches_s - wire_s)).text);
}

const char *gp_pattern_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_workload *work = &prediction->system.work;
    if (work->benchmark->metric == GP_LATENCY && prediction->bounds.message.packets == 1)
        return time_words(pool, prediction);
    if (work->pattern == GP_TCP_STREAM && prediction->bottleneck == GP_BY_HOST)
        return "One TCP stream is limited by a CPU core, not by the fabric, so a faster "
               "link buys nothing. Several streams (--processes) can use several cores.";
    if (work->pattern == GP_PING_PONG && work->qps > 1)
        return gp_string(pool,
                         "%u ping-pongs overlap, so one fills the wire while another turns round. "
                         "The tool counts both directions, and can exceed the one-way limit.",
                         work->qps);
    if (gp_pattern_takes_turns(work->pattern))
        return "A ping-pong is slower than a stream: one message is in flight, and the "
               "wire is idle while each side turns round.";
    if (!work->bidirectional)
        return "";
    if (prediction->bottleneck == GP_BY_LINK || gp_limit_is_node_link(prediction->cause.limit))
        return "The figure is the sum of both directions.";
    return "The figure is the sum of both directions, and less than twice one: data, "
           "read requests and acknowledgements share the slot's two directions, and the "
           "adapter and host have limits of their own.";
}
