#include "sim/present/text/loss_steps.h"

#include <math.h>

#include "model/collective/pipeline.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/node.h"
#include "sim/present/text/packet_loss.h"
#include "sim/present/text/settings.h"

static gp_text percent(double share)
{
    return gp_text_of(share < 0.095 ? "%.1f%%" : "%.0f%%", 100 * share);
}

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

/* What one packet, or one transfer over PCIe, carries at most. */
static uint32_t piece_bytes(const gp_system *system, uint32_t largest_bytes)
{
    const gp_workload *work = &system->work;
    return work->pattern == GP_TCP_STREAM || work->size_bytes > largest_bytes
               ? largest_bytes
               : gp_message_bytes(work);
}

static const char *advertised_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_link link = system->link;
    const uint32_t ports = prediction->bounds.used.ports;
    const char *both =
        gp_string(pool, "%s%s", ports > 1 ? gp_string(pool, ", on each of %u ports", ports) : "",
                  system->work.pattern == GP_COLLECTIVE ? ", each way"
                  : prediction->bounds.is_duplex        ? ", each way; this tool adds the two"
                                                        : "");
    if (gp_settings_given(&system->settings, GP_SET_LINK_RATE))
        return gp_string(pool, "A %s link with its data rate set to %s%s.", gp_link_text(link).text,
                         gp_rate_text(system->data_rate_bps).text, both);
    if (link.speed == GP_ETHERNET)
        return gp_string(pool, "%s is sold as %s%s.", gp_link_text(link).text,
                         gp_rate_text(gp_link_advertised_bps(link)).text, both);
    return gp_string(pool, "%s is sold as %d lane%s of %s%s.", gp_link_text(link).text, link.width,
                     plural(link.width),
                     gp_rate_text(gp_link_advertised_bps(link) / link.width).text, both);
}

static const char *coding_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const char *coding = gp_link_coding(system->link);
    const double data_bps = gp_link_data_bps(system->link);
    if (gp_settings_given(&system->settings, GP_SET_LINK_RATE))
        return "The rate that was set is already net of coding.";
    if (system->data_rate_bps < data_bps)
        return gp_string(
            pool, "%s coding and %s error correction leave %s of the advertised rate.", coding,
            gp_settings_text(&system->settings, GP_SET_FEC).text,
            percent(system->data_rate_bps / gp_link_advertised_bps(system->link)).text);
    if (data_bps >= gp_link_advertised_bps(system->link))
        return gp_string(pool, "The advertised rate is already net of %s coding.", coding);
    return gp_string(pool, "%s coding spends %s. That leaves %.0f MB/s, or %.0f MiB/s, each way.",
                     coding,
                     system->link.speed <= GP_QDR ? "2 bits in every 10" : "2 bits in every 66",
                     data_bps / 8e6, data_bps / 8 / (1 << 20));
}

static const char *link_overhead_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_bounds *bounds = &prediction->bounds;
    return gp_string(pool, "%s goes to idle symbols, retransmission and the like (%s).",
                     percent(1 - bounds->usable_bps / bounds->coded_bps).text,
                     gp_standing(&prediction->system, GP_SET_LINK_OVERHEAD));
}

static const char *header_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_bounds *bounds = &prediction->bounds;
    const uint32_t payload_bytes = piece_bytes(system, system->framing.mtu_bytes);
    const gp_text cost = percent(1 - bounds->limit_bps[GP_LIMIT_WIRE] / bounds->usable_bps);
    if (system->work.pattern == GP_TCP_STREAM)
        return gp_string(pool,
                         "%u bytes on each packet of up to %u, and %d of TCP, IP and IPoIB on each "
                         "IP packet of %u, take %s.",
                         system->framing.overhead_bytes, payload_bytes,
                         GP_TCP_IP_HEADER_BYTES + GP_IPOIB_HEADER_BYTES, system->work.ip_mtu_bytes,
                         cost.text);
    if (bounds->message.packets == 1)
        return gp_string(pool,
                         "A message of %u bytes is one packet of %.0f on the wire, so headers "
                         "take %s.",
                         payload_bytes, bounds->message.wire_bytes, cost.text);
    return gp_string(pool, "%u bytes of headers and checksums on each %u of payload take %s.",
                     system->framing.overhead_bytes, payload_bytes, cost.text);
}

static const char *pcie_words(gp_strings *pool, const gp_prediction *prediction, gp_limit limit)
{
    const gp_system *system = &prediction->system;
    const bool is_source = limit == GP_LIMIT_SOURCE_PCIE;
    const int end = is_source ? gp_system_source_end(system) : 1 - gp_system_source_end(system);
    const gp_pcie *pcie = &system->nodes[end].pcie;
    const uint32_t slots = prediction->bounds.used.slots[end];
    const gp_text name =
        slots > 1 ? gp_text_of("Each of %u %s links", slots, gp_slot_text(pcie->trained).text)
                  : gp_slot_text(pcie->trained);
    const uint32_t largest_bytes =
        !is_source ? pcie->mps_bytes : (uint32_t)fmin(pcie->completion_bytes, pcie->mrrs_bytes);
    const uint32_t payload_bytes = piece_bytes(system, largest_bytes);
    const uint32_t header_bytes =
        is_source ? gp_pcie_completion_overhead_bytes(pcie) : gp_pcie_request_overhead_bytes(pcie);
    const double bus_bps = gp_slot_data_bps(pcie->trained);
    const double ways = slots * (prediction->bounds.is_duplex ? 2 : 1);
    if (payload_bytes < largest_bytes)
        return gp_string(pool,
                         "%s carries %s each way. With its headers, work request and completion, "
                         "a message of %u bytes takes about %.0f on the bus.",
                         name.text, gp_rate_text(bus_bps).text, payload_bytes,
                         payload_bytes * ways * bus_bps / prediction->bounds.limit_bps[limit]);
    const double header_share = (double)header_bytes / (header_bytes + payload_bytes);
    const double rest_share =
        1 - header_share - prediction->bounds.limit_bps[limit] / ways / bus_bps;
    const char *rest = system->work.bidirectional ? "the other direction's requests and gaps"
                                                  : "gaps and bookkeeping";
    const char *more = rest_share > 0.0005
                           ? gp_string(pool, "; %s take %s more", rest, percent(rest_share).text)
                           : "";
    const uint32_t ports = prediction->bounds.used.ports;
    return gp_string(
        pool,
        "%s carries %s each way%s. The adapter %s memory in %u-byte pieces, and %u "
        "bytes of header on each are %s of the bus%s.",
        name.text, gp_rate_text(bus_bps).text,
        ports > slots ? gp_string(pool, ", for %.0f ports", ceil((double)ports / slots)) : "",
        is_source ? "reads" : "writes", payload_bytes, header_bytes, percent(header_share).text,
        more);
}

static const char *read_tag_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int end = gp_system_source_end(system);
    const gp_node_spec *node = &system->nodes[end];
    return gp_string(
        pool, "%u reads in flight%s (%s), of up to %u bytes each, wait %s for memory.",
        node->adapter.tags, prediction->bounds.used.slots[end] > 1 ? " on each PCIe link" : "",
        gp_standing(system, gp_setting_at(GP_SET_HCA_TAGS, end)),
        piece_bytes(system, node->pcie.mrrs_bytes), gp_time_text(gp_buffer_latency_s(node)).text);
}

static const char *credit_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_credit_loop *loop = &prediction->bounds.credits;
    const gp_text length = gp_length_text(system->hops[loop->hop].length_m);
    if (system->protocol != GP_INFINIBAND)
        return gp_string(pool,
                         "A pause over the %s cable takes %s to lift, and the receiver's buffer "
                         "must last that long.",
                         length.text, gp_time_text(loop->round_trip_s).text);
    const double vls = system->hops[loop->hop].vls;
    return gp_string(pool,
                     "With %.0f virtual lane%s, one has %s of buffer%s: room for %.0f packet%s. "
                     "Their credits take %s to come back over the %s cable.",
                     vls, plural(vls), gp_bytes_text(loop->at_hand_bytes).text,
                     loop->buffer_is_guess ? " (a guess)" : "", loop->packets_held,
                     plural(loop->packets_held), gp_time_text(loop->round_trip_s).text,
                     length.text);
}

static const char *window_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_workload *work = &prediction->system.work;
    const gp_bounds *bounds = &prediction->bounds;
    const gp_text trip = gp_time_text(bounds->round_trip_s);
    if (work->pattern == GP_TCP_STREAM)
        return gp_string(pool, "TCP keeps %s unacknowledged, for a round trip of at least %s.",
                         gp_bytes_text(bounds->window_bytes).text, trip.text);
    const double messages = round(bounds->window_bytes / work->size_bytes);
    if (work->pattern != GP_STREAM)
        return gp_string(pool,
                         "%.0f message%s of %s in flight, and the next must wait for the answer: "
                         "at least %s a round.",
                         messages, plural(messages), gp_bytes_text(work->size_bytes).text,
                         trip.text);
    return gp_string(pool, "%.0f %s%s of %s in flight, each for at least %s.", messages,
                     gp_opcode_fetches(work->verb) ? "read" : "message", plural(messages),
                     gp_bytes_text(work->size_bytes).text, trip.text);
}

static gp_text per_message(const gp_prediction *prediction, gp_limit limit, gp_dimension dimension)
{
    const gp_workload *work = &prediction->system.work;
    const bool takes_turns = gp_pattern_takes_turns(work->pattern);
    const double ways = (limit == GP_LIMIT_CORE ? work->processes : 1) *
                        (work->bidirectional || takes_turns ? 2 : 1);
    const double rate_hz = prediction->bounds.limit_bps[limit] / ways / (8.0 * work->size_bytes);
    return gp_quantity_text(dimension == GP_SECONDS ? 1 / rate_hz : rate_hz, dimension);
}

static const char *core_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_host_spec *host = &system->nodes[GP_PEER].host;
    if (system->work.pattern == GP_TCP_STREAM && prediction->cause.limit == GP_LIMIT_CORE &&
        prediction->cause.end == GP_NEAR && !system->work.bidirectional)
        return gp_string(pool,
                         "One core sends the whole stream, and spends %s on each write of %s.",
                         per_message(prediction, GP_LIMIT_CORE, GP_SECONDS).text,
                         gp_bytes_text(system->work.size_bytes).text);
    if (system->work.pattern == GP_TCP_STREAM)
        return gp_string(pool,
                         "One core receives the whole stream: %s for each IP packet of %u bytes, "
                         "and it copies at %s (%s).",
                         gp_time_text(host->ip_packet_cost_s).text, system->work.ip_mtu_bytes,
                         gp_rate_text(host->ip_copy_rate_bps).text,
                         gp_standing(system, gp_setting_at(GP_SET_IP_COPY_RATE, GP_PEER)));
    const uint32_t cores = system->work.processes;
    return gp_string(pool, "%s spends %s on each message of %s.",
                     cores > 1 ? gp_string(pool, "Each of %u cores", cores) : "One core",
                     per_message(prediction, GP_LIMIT_CORE, GP_SECONDS).text,
                     gp_bytes_text(system->work.size_bytes).text);
}

static const char *source_pcie_words(gp_strings *pool, const gp_prediction *prediction)
{
    return pcie_words(pool, prediction, GP_LIMIT_SOURCE_PCIE);
}

static const char *sink_pcie_words(gp_strings *pool, const gp_prediction *prediction)
{
    return pcie_words(pool, prediction, GP_LIMIT_SINK_PCIE);
}

static const char *static_rate_words(gp_strings *pool, const gp_prediction *prediction)
{
    return gp_string(pool, "Each queue pair is paced to %s, headers included.",
                     gp_rate_text(prediction->system.work.rate_limit_bps).text);
}

static const char *message_rate_words(gp_strings *pool, const gp_prediction *prediction)
{
    const uint32_t qps = prediction->bounds.used.qps;
    const uint32_t adapters = prediction->bounds.used.adapters[GP_NEAR];
    return gp_string(
        pool, "%s %s on %u queue pair%s.",
        adapters > 1 ? gp_string(pool, "The %u adapters handle", adapters) : "The adapter handles",
        per_message(prediction, GP_LIMIT_MESSAGE_RATE, GP_FREQUENCY).text, qps, plural(qps));
}

static const char *qp_read_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    return gp_string(pool, "One queue pair reads at most %s (%s), and the run has %u.",
                     gp_rate_text(gp_qp_read_bps(system)).text,
                     gp_standing(system, GP_SET_HCA_QP_READ_RATE), prediction->bounds.used.qps);
}

static const char *adapter_path_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    return gp_string(pool, "Both directions share %s inside the adapter (%s).",
                     gp_rate_text(system->nodes[GP_NEAR].adapter.bandwidth_bps).text,
                     gp_standing(system, GP_SET_HCA_BANDWIDTH));
}

static const char *onload_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    return gp_string(pool, "This adapter leaves the protocol to a host core, at %s a packet (%s).",
                     gp_time_text(system->nodes[GP_NEAR].adapter.onload_cost_s).text,
                     gp_standing(system, GP_SET_HCA_ONLOAD_COST));
}

static const char *staging_words(gp_strings *pool, const gp_prediction *prediction)
{
    return gp_capitalised(pool, gp_staging_words(pool, &prediction->system));
}

static const char *simulated_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_bounds *bounds = &prediction->bounds;
    const double lost =
        1 - prediction->estimate[GP_GOODPUT].value / bounds->limit_bps[bounds->tightest];
    if (lost < 0.001)
        return "Simulated packet by packet, the run reaches its tightest limit.";
    if (prediction->bottleneck == GP_BY_LOSS && prediction->losses.overflowed > 0)
        return "Only the simulation can say what an overflow costs, so that step is its result.";
    const char *uneven = gp_uneven_sharing_words(pool, &prediction->system, bounds);
    if (*uneven)
        return gp_string(pool, "Simulated packet by packet, %s more is lost, as %s",
                         percent(lost).text, uneven);
    return gp_string(pool,
                     "Simulated packet by packet, %s more is lost where hosts, adapters and links "
                     "wait for one another, and at the run's start and end.",
                     percent(lost).text);
}

static const char *lost_packet_words(gp_strings *pool, const gp_prediction *prediction)
{
    return gp_capitalised(pool, gp_packet_loss_words(pool, prediction));
}

/* What turns the links' rate into bus bandwidth. */
static const char *bus_rate_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_workload *work = &prediction->system.work;
    const double sent_bytes = gp_pipeline_of(&prediction->system).network_bytes;
    return gp_string(pool,
                     "%s The busiest node sends %s, and nccl-tests counts %s, so the bus bandwidth "
                     "in these steps is %.2f times that node's rate.",
                     advertised_words(pool, prediction), gp_bytes_text(sent_bytes).text,
                     gp_bytes_text(gp_counted_bits(work) / 8).text,
                     gp_counted_bits(work) / 8 / sent_bytes);
}

static const char *pipeline_words(gp_strings *pool, const gp_prediction *prediction)
{
    const double lost = 1 - prediction->estimate[GP_GOODPUT].value /
                                prediction->bounds.limit_bps[prediction->bounds.tightest];
    if (lost < 0.001 || prediction->cause.limit == GP_LIMIT_FAT_TREE)
        return "The collective reaches its tightest limit.";
    return gp_string(pool,
                     "%s more is lost, as the steps' time adds to the transfer's, and GPUs and "
                     "links wait for one another.",
                     percent(lost).text);
}

static const struct {
    const char *name, *title;
    const char *(*arithmetic)(gp_strings *pool, const gp_prediction *prediction);
} STEPS[GP_STEP_KINDS] = {
    [GP_STEP_ADVERTISED] = {"advertised", "advertised", advertised_words},
    [GP_STEP_CODING] = {"coding", "line coding", coding_words},
    [GP_STEP_LINK_OVERHEAD] = {"link-overhead", "link overhead", link_overhead_words},
    [GP_LIMIT_WIRE] = {"headers", "packet headers", header_words},
    [GP_LIMIT_STATIC_RATE] = {"static-rate", "static rate", static_rate_words},
    [GP_LIMIT_SOURCE_PCIE] = {"pcie-source", "PCIe, sender", source_pcie_words},
    [GP_LIMIT_READ_TAGS] = {"pcie-reads", "PCIe read tags", read_tag_words},
    [GP_LIMIT_SINK_PCIE] = {"pcie-sink", "PCIe, receiver", sink_pcie_words},
    [GP_LIMIT_UPLINK] = {.name = "pcie-uplink"},
    [GP_LIMIT_PEER_TO_PEER] = {.name = "root-complex"},
    [GP_LIMIT_ORDERED_WRITES] = {.name = "strict-ordering"},
    [GP_LIMIT_SOCKET_LINK] = {.name = "socket-link"},
    [GP_LIMIT_GPU_LINK] = {.name = "gpu-link"},
    [GP_LIMIT_CREDITS] = {"credits", "link credits", credit_words},
    [GP_LIMIT_WINDOW] = {"window", "window", window_words},
    [GP_LIMIT_MESSAGE_RATE] = {"adapter", "adapter's message rate", message_rate_words},
    [GP_LIMIT_QP_READS] = {"qp-reads", "reads per queue pair", qp_read_words},
    [GP_LIMIT_ADAPTER_PATH] = {"adapter-path", "adapter's data path", adapter_path_words},
    [GP_LIMIT_CORE] = {"host", "host core", core_words},
    [GP_LIMIT_STAGING] = {"gpu-copies", "copies from the GPU", staging_words},
    [GP_LIMIT_ONLOAD] = {"host-driver", "host driver", onload_words},
    [GP_LIMIT_FAT_TREE] = {.name = "fat-tree", .title = "fat tree"},
    [GP_LIMIT_NVLINK] = {.name = "nvlink", .title = "NVLink or xGMI"},
    [GP_LIMIT_GPU_TO_GPU] = {.name = "gpu-to-gpu", .title = "PCIe between GPUs"},
    [GP_LIMIT_CHANNELS] = {.name = "channels", .title = "NCCL's channels"},
    [GP_LIMIT_STEPS] = {.name = "steps", .title = "launch and steps"},
    [GP_LIMIT_LOSS] = {"loss", "lost packets", lost_packet_words},
    [GP_STEP_SIMULATED] = {"simulated", "goodput", simulated_words},
};

const char *gp_step_name(const gp_loss_step *step)
{
    return STEPS[step->kind].name;
}

const char *gp_step_title(const gp_prediction *prediction, const gp_loss_step *step)
{
    if (gp_limit_is_node_link((gp_limit)step->kind)) {
        const gp_prediction network = gp_network_prediction(prediction);
        return gp_node_link_title(&network.system, (gp_limit)step->kind);
    }
    if (step->kind == GP_STEP_SIMULATED && prediction->system.work.pattern == GP_COLLECTIVE)
        return "busbw";
    const bool is_pause =
        step->kind == GP_LIMIT_CREDITS && prediction->system.protocol != GP_INFINIBAND;
    return is_pause ? "pause frames" : STEPS[step->kind].title;
}

const char *gp_limit_name(gp_limit limit)
{
    return gp_limit_is_of_collective(limit) ? STEPS[limit].name
                                            : gp_bottleneck_name(gp_limit_bottleneck(limit));
}

const char *gp_step_mark(const gp_loss_step *step)
{
    return step->is_binding ? "bottleneck" : step->is_next ? "next limit" : "";
}

gp_text gp_step_allows(const gp_workload *work, const gp_loss_breakdown *losses,
                       const gp_loss_step *step)
{
    enum { FAR_ABOVE = 10 }; /* times the advertised rate, a limit is not worth a figure */
    if (step->kind == GP_STEP_SIMULATED)
        return (gp_text){""};
    return step->limit_bps > FAR_ABOVE * losses->steps[0].limit_bps
               ? (gp_text){"far more"}
               : gp_work_figure_text(work, GP_GOODPUT, step->limit_bps);
}

const char *gp_step_arithmetic(gp_strings *pool, const gp_prediction *prediction,
                               const gp_loss_step *step)
{
    const gp_limit limit = (gp_limit)step->kind;
    if (gp_limit_is_of_collective(limit))
        return gp_capitalised(pool, gp_collective_limit_words(pool, prediction, limit));
    const bool is_collective = prediction->system.work.pattern == GP_COLLECTIVE;
    if (is_collective && step->kind == GP_STEP_ADVERTISED)
        return bus_rate_words(pool, prediction);
    if (is_collective && step->kind == GP_STEP_SIMULATED)
        return pipeline_words(pool, prediction);
    const gp_prediction network = gp_network_prediction(prediction);
    if (gp_limit_is_node_link(limit)) {
        const char *words = gp_node_link_words(pool, &network.system, limit);
        return gp_capitalised(pool, is_collective ? gp_fill(pool, words, "the client's", "a node's")
                                                  : words);
    }
    return STEPS[step->kind].arithmetic(pool, &network);
}
