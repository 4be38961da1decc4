#include "sim/present/text/prediction.h"

#include <math.h>
#include <string.h>

static const char *role_of(const gp_system *system, int end)
{
    if (system->work.bidirectional)
        return end == GP_NEAR ? "client" : "server";
    return end == gp_system_source_end(system) ? "sender" : "receiver";
}

static const char *link_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const double ways = round(prediction->bounds.coded_bps / system->data_rate_bps);
    if (prediction->cause.limit == GP_LIMIT_STATIC_RATE)
        return gp_string(pool,
                         "The static rate binds: each queue pair is held to %s, headers included, "
                         "on a link that carries %s.",
                         gp_rate_text(system->work.rate_limit_bps).text,
                         gp_rate_text(system->data_rate_bps).text);
    return gp_string(pool,
                     "The link binds: it carries %s%s, and packet headers%s leave %s of that.",
                     gp_rate_text(system->data_rate_bps).text, ways > 1 ? " each way" : "",
                     system->hops[0].rate_bps < system->data_rate_bps ? " and link overhead" : "",
                     gp_rate_text(prediction->bounds.limit_bps[GP_LIMIT_WIRE] / ways).text);
}

static const char *pcie_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int end = prediction->cause.end;
    const gp_node_spec *node = &system->nodes[end];
    const gp_text rate = gp_rate_text(prediction->bounds.limit_bps[prediction->cause.limit]);
    if (prediction->cause.limit == GP_LIMIT_READ_TAGS)
        return gp_string(pool,
                         "PCIe reads bind: the %s's adapter keeps %u reads of at most %u bytes in "
                         "flight, and each waits %s for memory.",
                         role_of(system, end), node->adapter.tags, node->pcie.mrrs_bytes,
                         gp_time_text(node->host.memory_latency_s).text);
    return gp_string(pool,
                     "PCIe binds: the %s's %s slot carries %s each way, and the overhead of its "
                     "packets leaves %s%s.",
                     role_of(system, end), gp_slot_text(node->pcie.trained).text,
                     gp_rate_text(gp_slot_data_bps(node->pcie.trained)).text, rate.text,
                     system->work.bidirectional ? " for both together" : "");
}

static const char *credits_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_credit_loop *loop = &prediction->bounds.credits;
    const gp_text cable = gp_length_text(prediction->system.hops[loop->hop].length_m);
    if (prediction->system.protocol != GP_INFINIBAND)
        return gp_string(pool,
                         "PFC binds: after a pause, data takes %s to come again over the %s "
                         "cable, and the buffer runs dry before then.",
                         gp_time_text(loop->round_trip_s).text, cable.text);
    return gp_string(pool,
                     "Link credits bind: they take %s to come back over the %s cable, so a "
                     "virtual lane needs %s of buffer for full rate, and it has %s.",
                     gp_time_text(loop->round_trip_s).text, cable.text,
                     gp_bytes_text(loop->needed_bytes).text,
                     gp_bytes_text(loop->at_hand_bytes).text);
}

static const char *window_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_workload *work = &prediction->system.work;
    const gp_bounds *bounds = &prediction->bounds;
    const double run_bytes =
        prediction->system.settings.number[GP_SET_ITERATIONS] * work->qps * work->size_bytes;
    if (work->pattern == GP_STREAM && run_bytes > 0 && run_bytes < bounds->window_bytes)
        return gp_string(pool,
                         "The run is too short: it sends only %s, so its start and its last round "
                         "trip of %s or more weigh on the average.",
                         gp_bytes_text(run_bytes).text, gp_time_text(bounds->round_trip_s).text);
    if (work->pattern == GP_STREAM || work->pattern == GP_TCP_STREAM ||
        work->pattern == GP_MPI_WINDOW)
        return gp_string(pool,
                         "The window binds: only %s can be in flight, and the path idles for part "
                         "of each round trip of %s or more.",
                         gp_bytes_text(bounds->window_bytes).text,
                         gp_time_text(bounds->round_trip_s).text);
    return "The round trip binds: each message waits for the one before it, so the path "
           "is mostly idle.";
}

static const char *adapter_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int end = prediction->cause.end;
    if (prediction->cause.limit == GP_LIMIT_QP_READS)
        return gp_string(pool,
                         "The adapter binds: one queue pair reads at most about %s, so use more "
                         "of them (--qps %u).",
                         gp_rate_text(gp_qp_read_bps(system)).text, 2 * system->work.qps);
    if (prediction->cause.limit == GP_LIMIT_ADAPTER_PATH)
        return gp_string(
            pool, "The adapter binds: its inner data path carries %s, both directions together.",
            gp_rate_text(system->nodes[end].adapter.bandwidth_bps).text);
    const double rate_hz = prediction->estimate[GP_MESSAGE_RATE].value;
    return gp_string(
        pool, "The adapter binds: it handles about %s million %s a second on %u queue pair%s.",
        gp_figures_text(rate_hz / 1e6, 3).text,
        system->work.verb == GP_ATOMIC ? "atomics" : "messages", system->work.qps,
        system->work.qps == 1 ? "" : "s");
}

static const char *host_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int end = prediction->cause.end;
    if (prediction->cause.limit == GP_LIMIT_ONLOAD)
        return gp_string(pool,
                         "The host binds: this adapter leaves its protocol work to a core, which "
                         "takes %s a packet.",
                         gp_time_text(system->nodes[end].adapter.onload_cost_s).text);
    if (system->work.pattern == GP_TCP_STREAM)
        return gp_string(pool,
                         "The host binds: one TCP stream keeps one of the %s's cores busy, so a "
                         "faster link would not help.",
                         role_of(system, end));
    const double ways = system->work.bidirectional ? 2 : 1;
    return gp_string(pool, "The host binds: the %s's core spends about %s on each message.",
                     end == GP_NEAR ? "client" : "server",
                     gp_time_text(ways / prediction->estimate[GP_MESSAGE_RATE].value).text);
}

const char *gp_prediction_reason(gp_strings *pool, const gp_prediction *prediction)
{
    static const char *(*const REASONS[])(gp_strings *, const gp_prediction *) = {
        [GP_BY_LINK] = link_reason,       [GP_BY_PCIE] = pcie_reason,
        [GP_BY_CREDITS] = credits_reason, [GP_BY_WINDOW] = window_reason,
        [GP_BY_ADAPTER] = adapter_reason, [GP_BY_HOST] = host_reason,
    };
    const char *reason = REASONS[prediction->bottleneck](pool, prediction);
    const gp_settings *settings = &prediction->system.settings;
    const gp_setting host = gp_setting_at(GP_SET_HOST, prediction->cause.end);
    if (prediction->bottleneck != GP_BY_HOST || gp_settings_given(settings, host))
        return reason;
    return gp_string(pool,
                     "%s That host, %s, is assumed, and another slot or adapter may bring "
                     "another; give --host to keep it.",
                     reason, gp_settings_name(settings, host));
}

static gp_text node_text(const gp_system *system, int end)
{
    return gp_text_of("%s at %s",
                      gp_settings_name(&system->settings, gp_setting_at(GP_SET_HCA, end)),
                      gp_slot_text(system->nodes[end].pcie.trained).text);
}

const char *gp_system_summary(gp_strings *pool, const gp_system *system)
{
    const gp_workload *work = &system->work;
    const gp_text near = node_text(system, GP_NEAR), peer = node_text(system, GP_PEER);
    const bool alike = strcmp(near.text, peer.text) == 0;
    const size_t switches = system->hop_count - 1;
    const char *path = switches ? gp_string(pool, "%zu switch%s, longest cable", switches,
                                            switches > 1 ? "es" : "")
                                : "back to back over";
    const bool has_own_rate = gp_settings_has(&system->settings, GP_SET_LINK_RATE);
    return gp_string(
        pool, "%s, %s messages%s; %s%s%s; %s, MTU %u, %s %s", work->benchmark->name,
        gp_bytes_text(work->size_bytes).text, work->bidirectional ? " both ways" : "", near.text,
        alike ? "" : " to ", alike ? "" : peer.text,
        (has_own_rate ? gp_rate_text(system->data_rate_bps) : gp_link_text(system->link)).text,
        system->framing.mtu_bytes, path, gp_length_text(gp_longest_cable_m(system)).text);
}
