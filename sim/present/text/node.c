#include "sim/present/text/node.h"

#include <math.h>

#include "sim/present/text/settings.h"
#include "sim/study/whatif/override.h"

const char *gp_role_name(const gp_system *system, int end)
{
    if (system->work.bidirectional)
        return end == GP_NEAR ? "client" : "server";
    return end == gp_system_source_end(system) ? "sender" : "receiver";
}

static gp_text times(uint32_t count)
{
    return count > 1 ? gp_text_of("%u x ", count) : (gp_text){""};
}

static gp_text buffer_text(const gp_system *system, int end)
{
    const gp_settings *settings = &system->settings;
    const gp_node_spec *node = &system->nodes[end];
    if (!node->buffer.gpus)
        return gp_text_of("%s",
                          node->buffer.placement == GP_SYS ? ", memory in the other socket" : "");
    return gp_text_of(
        ", GPU memory (%s, %s%s%s)", gp_settings_name(settings, gp_setting_at(GP_SET_GPU, end)),
        gp_settings_text(settings, gp_setting_at(GP_SET_PLACEMENT, end)).text,
        node->server.has_acs ? ", ACS on" : "", node->buffer.is_staged ? ", no GPUDirect" : "");
}

gp_text gp_node_summary(const gp_system *system, int end)
{
    const gp_node_spec *node = &system->nodes[end];
    const gp_text ports = gp_text_of(" with %u ports", node->server.ports);
    return gp_text_of("%s%s%s at %s%s%s", times(node->server.adapters).text,
                      gp_settings_name(&system->settings, gp_setting_at(GP_SET_HCA, end)),
                      node->server.ports > 1 ? ports.text : "", times(node->server.pcie_links).text,
                      gp_slot_text(node->pcie.trained).text, buffer_text(system, end).text);
}

const char *gp_node_link_title(const gp_system *system, gp_limit limit)
{
#define AT_EACH_END(name)                                                                          \
    {                                                                                              \
        name ", receiver", name ", sender", name ", client", name ", server"                       \
    }
    static const char *const TITLES[GP_NODE_LINK_KINDS][2 * GP_ENDS] = {
        [GP_UPLINK] = AT_EACH_END("switch uplink"),
        [GP_PEER_TO_PEER] = AT_EACH_END("root complex"),
        [GP_ORDERED_WRITES] = AT_EACH_END("strict ordering"),
        [GP_SOCKET_LINK] = AT_EACH_END("socket link"),
        [GP_GPU_LINK] = AT_EACH_END("GPU's link"),
    };
    const gp_node_link_kind kind = gp_limit_node_link(limit);
    const int end = gp_tightest_node_link(system, kind).end;
    return TITLES[kind]
                 [system->work.bidirectional ? GP_ENDS + end : end == gp_system_source_end(system)];
}

static const char *sharer_name(const gp_system *system, const gp_node_link_bound *link)
{
    return system->nodes[link->end].server.pcie_links > 1 ? "PCIe link" : "adapter";
}

static gp_text sharing_text(const gp_system *system, const gp_node_link_bound *link)
{
    if (link->most_slots == 1)
        return (gp_text){""};
    return gp_text_of(", and %s%u %ss share it",
                      link->fewest_slots < link->most_slots ? "up to " : "", link->most_slots,
                      sharer_name(system, link));
}

const char *gp_uneven_sharing_words(gp_strings *pool, const gp_system *system,
                                    const gp_bounds *bounds)
{
    const double offered_bps = gp_uneven_share_bps(system, bounds);
    if (offered_bps == 0)
        return "";
    const gp_node_link_bound link =
        gp_tightest_node_link(system, gp_limit_node_link(bounds->tightest));
    const double link_bps = bounds->limit_bps[bounds->tightest] / link.count;
    return gp_string(
        pool,
        "the %u links that limit it are shared unevenly: one has only %u %s%s, good for "
        "%s of its %s.",
        link.count, link.fewest_slots, sharer_name(system, &link),
        link.fewest_slots == 1 ? "" : "s", gp_rate_text(offered_bps).text,
        gp_rate_text(link_bps).text);
}

/* A far GPU gets the lesser of two rates. */
static gp_setting peer_to_peer_setting(const gp_host_spec *host, bool reads, double rate_bps)
{
    if (reads)
        return rate_bps == host->p2p_read_bps ? GP_SET_P2P_READ_RATE : GP_SET_P2P_FAR_READ_RATE;
    return rate_bps == host->p2p_write_bps ? GP_SET_P2P_WRITE_RATE : GP_SET_P2P_FAR_WRITE_RATE;
}

static const char *peer_to_peer_words(gp_strings *pool, const gp_system *system,
                                      const gp_node_link_bound *link)
{
    const gp_node_spec *node = &system->nodes[link->end];
    const gp_placement placement = node->buffer.placement;
    const bool reads = link->end == gp_system_source_end(system);
    const double rate_bps = reads ? link->crossing.read_bps : link->crossing.write_bps;
    const gp_setting setting = peer_to_peer_setting(&node->host, reads, rate_bps);
    const char *why = placement == GP_SYS  ? "is in the other socket"
                      : placement > GP_PXB ? "shares no PCIe switch with the adapter"
                                           : "is beside the adapter, but ACS is on";
    return gp_string(pool,
                     "the %s's GPU %s, so data crosses the root complex. A root port %s there at "
                     "about %s (%s)%s%s.",
                     gp_role_name(system, link->end), why, reads ? "reads" : "writes",
                     gp_rate_text(rate_bps).text,
                     gp_standing(system, gp_setting_at(setting, link->end)),
                     sharing_text(system, link).text,
                     system->work.bidirectional ? "; the two directions share its time" : "");
}

static const char *pcie_link_words(gp_strings *pool, const gp_system *system,
                                   const gp_node_link_bound *link)
{
    const bool is_uplink = link->crossing.kind == GP_UPLINK;
    const char *role = gp_role_name(system, link->end);
    const char *owner =
        link->count > 1 ? gp_string(pool, "each of the %s's %u %s", role, link->count,
                                    is_uplink ? "PCIe switches" : "GPUs")
                        : gp_string(pool, "the %s's %s", role, is_uplink ? "PCIe switch" : "GPU");
    return gp_string(pool, "the %s %s of %s carries %s each way, less its packets' overhead%s.",
                     gp_slot_text(link->crossing.slot).text, is_uplink ? "uplink" : "link", owner,
                     gp_rate_text(gp_slot_data_bps(link->crossing.slot)).text,
                     sharing_text(system, link).text);
}

const char *gp_node_link_words(gp_strings *pool, const gp_system *system, gp_limit limit)
{
    const gp_node_link_bound link = gp_tightest_node_link(system, gp_limit_node_link(limit));
    if (link.count == 0)
        return "a link inside the node is full of work requests and completions.";
    const gp_crossing *crossing = &link.crossing;
    const char *role = gp_role_name(system, link.end);
    const gp_text sharing = sharing_text(system, &link);
    switch (crossing->kind) {
    case GP_PEER_TO_PEER:
        return peer_to_peer_words(pool, system, &link);
    case GP_ORDERED_WRITES:
        return gp_string(pool,
                         "without relaxed ordering, a root port of the %s writes to memory at "
                         "about %s (%s)%s.",
                         role, gp_rate_text(crossing->write_bps).text,
                         gp_standing(system, gp_setting_at(GP_SET_ORDERED_WRITE_RATE, link.end)),
                         sharing.text);
    case GP_SOCKET_LINK:
        return gp_string(pool,
                         "the %s's buffer is in the other socket. The link between the sockets "
                         "carries about %s each way (%s)%s.",
                         role, gp_rate_text(crossing->read_bps).text,
                         gp_standing(system, gp_setting_at(GP_SET_SOCKET_RATE, link.end)),
                         sharing.text);
    default:
        return pcie_link_words(pool, system, &link);
    }
}

const char *gp_staging_words(gp_strings *pool, const gp_system *system)
{
    const int end = system->nodes[GP_NEAR].buffer.is_staged ? GP_NEAR : GP_PEER;
    return gp_string(pool,
                     "without GPUDirect, a core copies each message between the GPU and host "
                     "memory, which takes %s (%s) besides its bytes.",
                     gp_time_text(system->nodes[end].buffer.copy_cost_s).text,
                     gp_standing(system, gp_setting_at(GP_SET_GPU_COPY_COST, end)));
}

const char *gp_further_adapters_words(const gp_system *system)
{
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_node_spec *node = &system->nodes[end];
        for (uint32_t slot = 1; slot < gp_in_use_of(system).adapters[end]; slot++)
            if (gp_path_to_buffer(node, slot).latency_s > gp_buffer_latency_s(node))
                return "That holds for the adapter nearest a GPU. Others that share the GPU are "
                       "further from it, and give less.";
    }
    return "";
}

const char *gp_idle_parts_words(gp_strings *pool, const gp_system *system)
{
    const gp_spread spread = gp_spread_of(system);
    const uint32_t qps = gp_data_qps(&system->work),
                   ports = gp_port_count(&system->nodes[GP_NEAR].server);
    const uint32_t slots = (uint32_t)fmax(gp_slot_count(&system->nodes[GP_NEAR].server),
                                          gp_slot_count(&system->nodes[GP_PEER].server));
    const uint32_t parts = ports > qps ? ports : slots;
    if (parts <= qps || !spread.count)
        return "";
    const char *part = ports > qps ? "port" : "PCIe link";
    return gp_string(
        pool, "Only %u of the %u %ss carr%s data, since a queue pair uses one %s; give --%s %u%s.",
        qps, parts, part, qps == 1 ? "ies" : "y", part, gp_setting_name(spread.setting).text,
        spread.count, gp_pattern_is_mpi(system->work.pattern) ? ", or send larger messages" : "");
}
