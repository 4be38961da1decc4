#include "sim/present/text/prediction.h"
#include "model/collective/pipeline.h"
#include "model/collective/traffic.h"

#include <math.h>
#include <string.h>

#include "sim/present/text/collective.h"
#include "sim/present/text/node.h"
#include "sim/present/text/packet_loss.h"

#define NEARLY_FULL 0.95

const char *gp_bottleneck_label(gp_bottleneck bottleneck)
{
    return bottleneck == GP_BY_PCIE       ? "PCIe"
           : bottleneck == GP_BY_GPU_PATH ? "GPU path"
           : bottleneck == GP_BY_NVLINK   ? "NVLink"
                                          : gp_bottleneck_name(bottleneck);
}

static const char *link_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const double ways = prediction->bounds.is_duplex ? 2 : 1;
    if (prediction->cause.limit == GP_LIMIT_STATIC_RATE)
        return gp_string(
            pool,
            "The static rate limits it: each queue pair is held to %s, headers included, "
            "on a link that carries %s.",
            gp_rate_text(system->work.rate_limit_bps).text,
            gp_rate_text(system->data_rate_bps).text);
    const uint32_t ports = prediction->bounds.used.ports;
    return gp_string(pool,
                     "The link limits it: %s carries %s%s, and packet headers%s leave %s of that.",
                     ports > 1 ? gp_string(pool, "each of %u ports", ports) : "it",
                     gp_rate_text(system->data_rate_bps).text, ways > 1 ? " each way" : "",
                     system->hops[0].rate_bps < system->data_rate_bps ? " and link overhead" : "",
                     gp_rate_text(prediction->bounds.limit_bps[GP_LIMIT_WIRE] / ways / ports).text);
}

static const char *pcie_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int end = prediction->cause.end;
    const gp_node_spec *node = &system->nodes[end];
    const gp_in_use *used = &prediction->bounds.used;
    const uint32_t slots = used->slots[end], sharing = (used->ports + slots - 1) / slots;
    const gp_text rate =
        gp_rate_text(prediction->bounds.limit_bps[prediction->cause.limit] / slots);
    if (prediction->cause.limit == GP_LIMIT_READ_TAGS)
        return gp_string(
            pool,
            "PCIe reads limit it: the %s's adapter keeps %u reads of at most %u bytes in "
            "flight, and each waits %s for memory.",
            gp_role_name(system, end), node->adapter.tags, node->pcie.mrrs_bytes,
            gp_time_text(gp_buffer_latency_s(node)).text);
    return gp_string(pool,
                     "The slot limits it: %sthe %s's %sPCIe %s slot%s carries %s each way, and the "
                     "overhead of its "
                     "packets leaves %s%s.%s",
                     slots > 1 ? "each of " : "", gp_role_name(system, end),
                     slots > 1 ? gp_string(pool, "%u ", slots) : "",
                     gp_slot_text(node->pcie.trained).text, slots > 1 ? "s" : "",
                     gp_rate_text(gp_slot_data_bps(node->pcie.trained)).text, rate.text,
                     system->work.bidirectional ? " for both together" : "",
                     sharing > 1 ? gp_string(pool, " The card's %u ports share it.", sharing) : "");
}

static const char *credits_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_credit_loop *loop = &prediction->bounds.credits;
    const gp_text cable = gp_length_text(prediction->system.hops[loop->hop].length_m);
    if (prediction->system.protocol != GP_INFINIBAND)
        return gp_string(pool,
                         "PFC limits it: after a pause, data takes %s to come again over the %s "
                         "cable, and the buffer runs dry before then.",
                         gp_time_text(loop->round_trip_s).text, cable.text);
    return gp_string(pool,
                     "Link credits limit it: they take %s to come back over the %s cable, so a "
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
        prediction->system.settings.number[GP_SET_ITERATIONS] * bounds->used.qps * work->size_bytes;
    if (work->pattern == GP_STREAM && run_bytes > 0 && run_bytes < bounds->window_bytes)
        return gp_string(pool,
                         "The run is too short: it sends only %s, so its start and its last round "
                         "trip of %s or more weigh on the average.",
                         gp_bytes_text(run_bytes).text, gp_time_text(bounds->round_trip_s).text);
    if (work->pattern == GP_STREAM || work->pattern == GP_TCP_STREAM ||
        work->pattern == GP_MPI_WINDOW || work->pattern == GP_MPI_STREAM)
        return gp_string(
            pool,
            "The window limits it: only %s can be in flight, and the path idles for part "
            "of each round trip of %s or more.",
            gp_bytes_text(bounds->window_bytes).text, gp_time_text(bounds->round_trip_s).text);
    return "The round trip limits it: each message waits for the one before it, so the path "
           "is mostly idle.";
}

static const char *adapter_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int end = prediction->cause.end;
    if (prediction->cause.limit == GP_LIMIT_QP_READS)
        return gp_string(
            pool,
            "The adapter limits it: one queue pair reads at most about %s, so use more "
            "of them (--qps %u).",
            gp_rate_text(gp_qp_read_bps(system)).text, 2 * system->work.qps);
    if (prediction->cause.limit == GP_LIMIT_ADAPTER_PATH)
        return gp_string(
            pool,
            "The adapter limits it: its inner data path carries %s, both directions together.",
            gp_rate_text(system->nodes[end].adapter.bandwidth_bps).text);
    const double rate_hz = prediction->estimate[GP_MESSAGE_RATE].value;
    const uint32_t adapters = prediction->bounds.used.adapters[end];
    return gp_string(
        pool, "The adapter limits it: %s about %s million %s a second on %u queue pair%s.",
        adapters > 1 ? gp_string(pool, "the %u together handle", adapters) : "it handles",
        gp_figures_text(rate_hz / 1e6, 3).text,
        system->work.verb == GP_ATOMIC ? "atomics" : "messages", prediction->bounds.used.qps,
        prediction->bounds.used.qps == 1 ? "" : "s");
}

static const char *host_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int end = prediction->cause.end;
    if (prediction->cause.limit == GP_LIMIT_ONLOAD)
        return gp_string(
            pool,
            "The host limits it: this adapter leaves its protocol work to a core, which "
            "takes %s a packet.",
            gp_time_text(system->nodes[end].adapter.onload_cost_s).text);
    if (system->work.pattern == GP_TCP_STREAM)
        return gp_string(
            pool,
            "The host limits it: one TCP stream keeps one of the %s's cores busy, so a "
            "faster link would not help.",
            gp_role_name(system, end));
    const uint32_t cores = system->work.processes;
    const double ways = cores * (system->work.bidirectional ? 2 : 1);
    return gp_string(pool, "The host limits it: %sthe %s's %s spends about %s on each message.",
                     cores > 1 ? "each of " : "", end == GP_NEAR ? "client" : "server",
                     cores > 1 ? gp_string(pool, "%u cores", cores) : "core",
                     gp_time_text(ways / prediction->estimate[GP_MESSAGE_RATE].value).text);
}

static const char *loss_reason(gp_strings *pool, const gp_prediction *prediction)
{
    return gp_string(pool, "Packet loss limits it: %s", gp_packet_loss_words(pool, prediction));
}

/* For a link beyond the slot, or the copies from a GPU. */
static const char *inner_reason(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_limit limit = prediction->cause.limit;
    const gp_bottleneck bottleneck = prediction->bottleneck;
    return gp_string(pool, "%s limits it: %s",
                     bottleneck == GP_BY_PCIE   ? "A PCIe link"
                     : bottleneck == GP_BY_HOST ? "The host"
                                                : "The GPU's path",
                     limit == GP_LIMIT_STAGING
                         ? gp_staging_words(pool, &prediction->system)
                         : gp_node_link_words(pool, &prediction->system, limit));
}

static const char *pair_reason(gp_strings *pool, const gp_prediction *prediction)
{
    static const char *(*const REASONS[])(gp_strings *, const gp_prediction *) = {
        [GP_BY_LINK] = link_reason,       [GP_BY_PCIE] = pcie_reason,
        [GP_BY_CREDITS] = credits_reason, [GP_BY_WINDOW] = window_reason,
        [GP_BY_ADAPTER] = adapter_reason, [GP_BY_HOST] = host_reason,
        [GP_BY_GPU_PATH] = inner_reason,  [GP_BY_LOSS] = loss_reason,
    };
    const bool is_inner = gp_limit_is_node_link(prediction->cause.limit);
    const char *reason =
        gp_join(pool, (is_inner ? inner_reason : REASONS[prediction->bottleneck])(pool, prediction),
                " ", gp_idle_parts_words(pool, &prediction->system));
    if (prediction->estimate[GP_GOODPUT].value <
        NEARLY_FULL * prediction->bounds.limit_bps[prediction->cause.limit])
        reason = gp_join(pool, reason, " ", gp_further_adapters_words(&prediction->system));
    if (gp_is_held_by_dcqcn(prediction))
        return gp_string(pool,
                         "%s DCQCN then holds the rate below that: it cuts the sender each time a "
                         "queue builds up, and raises it too slowly to keep the path full.",
                         reason);
    const gp_settings *settings = &prediction->system.settings;
    const gp_setting host = gp_setting_at(GP_SET_HOST, prediction->cause.end);
    const bool is_of_host =
        prediction->bottleneck == GP_BY_HOST || prediction->cause.limit == GP_LIMIT_PEER_TO_PEER;
    if (!is_of_host || gp_settings_given(settings, host) ||
        gp_is_built_in(&prediction->system, GP_SET_HOST, prediction->cause.end))
        return reason;
    return gp_string(pool,
                     "%s That host, %s, is assumed, and another slot or adapter may bring "
                     "another; give --host to keep it.",
                     reason, gp_settings_name(settings, host));
}

const char *gp_prediction_reason(gp_strings *pool, const gp_prediction *prediction)
{
    static const char *const PARTS[GP_LIMITS] = {
        [GP_LIMIT_FAT_TREE] = "The fat tree limits",
        [GP_LIMIT_NVLINK] = "NVLink or xGMI limits",
        [GP_LIMIT_GPU_TO_GPU] = "PCIe between the GPUs limits",
        [GP_LIMIT_CHANNELS] = "The channels limit",
        [GP_LIMIT_STEPS] = "Latency limits",
    };
    const gp_limit limit = prediction->cause.limit;
    if (gp_limit_is_of_collective(limit))
        return gp_string(pool, "%s it: %s", PARTS[limit],
                         gp_collective_limit_words(pool, prediction, limit));
    if (prediction->system.work.pattern != GP_COLLECTIVE)
        return pair_reason(pool, prediction);
    const gp_prediction network = gp_network_prediction(prediction);
    const double busy = 8 * gp_pipeline_of(&prediction->system).network_bytes /
                        prediction->node_bps / prediction->estimate[GP_LATENCY].value;
    const double links = gp_collective_links_per_port(&prediction->system);
    return gp_string(
        pool, "%s%s So a node can send %s while it receives as much.%s",
        pair_reason(pool, &network),
        limit == GP_LIMIT_CREDITS && links != 1
            ? gp_string(pool, " That counts the %.2g such links that each port's data has.", links)
            : "",
        gp_bus_rate_text(prediction->node_bps).text,
        busy < NEARLY_FULL ? gp_string(pool,
                                       " It does so for %.0f%% of the time, and "
                                       "otherwise waits for the pipeline's steps.",
                                       100 * busy)
                           : "");
}

const char *gp_prediction_shortcuts(gp_strings *pool, const gp_prediction *prediction)
{
    const char *losses = gp_loss_shortcut(pool, &prediction->system, prediction->loss_boost);
    if (prediction->system.work.pattern != GP_COLLECTIVE)
        return losses;
    return gp_join(pool, gp_collective_method(pool, &prediction->system), " ",
                   losses ? losses : "");
}

static const char *traffic_summary(gp_strings *pool, const gp_system *system)
{
    const gp_workload *work = &system->work;
    if (work->pattern == GP_COLLECTIVE)
        return gp_collective_summary(pool, system);
    return gp_string(pool, "%s, %s messages%s%s", work->benchmark->name,
                     gp_bytes_text(work->size_bytes).text, work->bidirectional ? " both ways" : "",
                     work->processes > 1 ? gp_string(pool, ", %u processes", work->processes) : "");
}

const char *gp_system_summary(gp_strings *pool, const gp_system *system)
{
    const gp_text near = gp_node_summary(system, GP_NEAR), peer = gp_node_summary(system, GP_PEER);
    const bool alike = strcmp(near.text, peer.text) == 0;
    const size_t switches = system->hop_count - 1;
    const char *path =
        system->tree.levels
            ? gp_string(pool, "%s, longest cable", gp_collective_tree_words(pool, system))
        : switches
            ? gp_string(pool, "%zu switch%s, longest cable", switches, switches > 1 ? "es" : "")
            : "back to back over";
    const bool has_own_rate = gp_settings_has(&system->settings, GP_SET_LINK_RATE);
    if (system->work.nodes == 1)
        return traffic_summary(pool, system);
    return gp_string(
        pool, "%s; %s%s%s; %s, MTU %u, %s %s", traffic_summary(pool, system), near.text,
        alike ? "" : " to ", alike ? "" : peer.text,
        (has_own_rate ? gp_rate_text(system->data_rate_bps) : gp_link_text(system->link)).text,
        system->framing.mtu_bytes, path, gp_length_text(gp_longest_cable_m(system)).text);
}
