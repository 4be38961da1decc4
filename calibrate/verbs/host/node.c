#include "calibrate/verbs/host/node.h"

#include <string.h>
#include <sys/param.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/host_settings.h"
#include "calibrate/hardware/short_list.h"
#include "model/evidence/measurements.h"
#include "model/hardware/packet.h"

/* Specified: the global route header, and what IPv6 adds to IPv4. */
enum { GRH_BYTES = 40, IPV6_EXTRA_BYTES = 20 };

gp_text gp_verbs_node_text(const gp_verbs_node *node)
{
    return gp_text_of("%s %s:%u", node->host, node->device, node->port);
}

static gp_text kind_text(bool is_ethernet, gp_link link)
{
    return gp_text_of("%s, %s", is_ethernet ? "RoCE" : "InfiniBand",
                      link.width ? gp_link_text(link).text : "speed unknown");
}

static gp_link link_of(const gp_settings *settings)
{
    return gp_link_decode(settings->number[GP_SET_LINK]);
}

gp_text gp_verbs_node_port_text(const gp_verbs_node *node)
{
    return gp_text_of("%s (%s)", gp_verbs_node_text(node).text,
                      kind_text(gp_verbs_node_is_ethernet(node), link_of(&node->inventory)).text);
}

uint32_t gp_verbs_node_usual_mtu(const gp_verbs_node *node, const gp_catalogue *catalogue)
{
    const gp_part *part;
    if (gp_catalogue_find(catalogue, GP_PART_HCA, gp_settings_name(&node->inventory, GP_SET_HCA),
                          &part, NULL) != GP_OK)
        return node->mtu_bytes;
    const uint32_t usual = (uint32_t)gp_part_values(catalogue, part).number[GP_SET_MTU];
    return usual && usual < node->mtu_bytes ? usual : node->mtu_bytes;
}

static bool is_chosen(const gp_port_candidate *listed, const gp_port_choice *choice)
{
    return (!choice->device[0] || strcmp(choice->device, listed->device) == 0) &&
           (!choice->port || choice->port == listed->port.number);
}

static bool is_cabled(const gp_port_candidate *listed)
{
    return !listed->why_unusable || listed->port.awaits_manager;
}

/* A null `choice` lists them all. */
static gp_text list_ports(const gp_port_candidate *ports, size_t count,
                          const gp_port_choice *choice, bool only_cabled)
{
    gp_short_list list = {0};
    for (const gp_port_candidate *at = ports; at < ports + count; at++) {
        if ((choice && !is_chosen(at, choice)) || (only_cabled && !is_cabled(at)))
            continue;
        const gp_text up = gp_text_of(
            "up (%s)", kind_text(at->port.layer == GP_LAYER_ETHERNET, at->port.link).text);
        gp_short_list_add(&list, ", ",
                          gp_text_of("%s:%u is %s", at->device, at->port.number,
                                     at->why_unusable ? at->why_unusable : up.text)
                              .text);
    }
    return gp_short_list_text(&list);
}

/* TCP often runs over a management network, whose Ethernet adapter does RoCE too. */
static bool is_likelier_fabric(const gp_port_candidate *listed, const gp_port_candidate *other)
{
    if (listed->port.layer != GP_LAYER_ETHERNET && other->port.layer == GP_LAYER_ETHERNET)
        return true;
    return !listed->why_unusable &&
           gp_link_data_bps(listed->port.link) > gp_link_data_bps(other->port.link);
}

gp_status gp_port_pick(const gp_port_candidate *ports, size_t count, const gp_port_choice *choice,
                       bool any_serves, size_t *picked, gp_error *error)
{
    size_t chosen = 0, up = 0, best = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_chosen(&ports[i], choice))
            continue;
        chosen++;
        if (!ports[i].why_unusable && (up++ == 0 || ports[i].has_address))
            best = i;
    }
    if (!chosen)
        return GP_REFUSE(error, "no port matches --device and --ib-port; on this node %s",
                         list_ports(ports, count, NULL, false).text);
    if (!up)
        return GP_FAIL(error, "no usable port: %s", list_ports(ports, count, choice, false).text);
    const gp_port_candidate *likeliest = &ports[best];
    for (const gp_port_candidate *listed = ports; listed < ports + count; listed++)
        if (is_chosen(listed, choice) && is_cabled(listed) && is_likelier_fabric(listed, likeliest))
            likeliest = listed;
    if (!any_serves && (likeliest != &ports[best] || (up > 1 && !likeliest->has_address)))
        return GP_REFUSE(
            error, "several ports could be meant; choose one, as in --device %s:%u. %s",
            likeliest->device, likeliest->port.number, list_ports(ports, count, choice, true).text);
    *picked = best;
    return GP_OK;
}

gp_link gp_link_of_codes(unsigned speed_code, unsigned width_code)
{
    static const int LANES[] = {1, 4, 8, 12, 2}; /* both codes are one bit each */
    const int speed = __builtin_ffs((int)speed_code) - 1,
              width = __builtin_ffs((int)width_code) - 1;
    if (speed < 0 || speed > GP_XDR || width < 0 || width >= (int)GP_COUNT(LANES))
        return (gp_link){0};
    return (gp_link){(gp_speed)speed, LANES[width]};
}

gp_status gp_verbs_nodes_check(const gp_verbs_node nodes[GP_ENDS], gp_error *error)
{
    static const char *const NAMES[] = {"InfiniBand", "InfiniBand", "RoCE v1", "RoCE v2 over IPv6",
                                        "RoCE v2 over IPv4"};
    const gp_verbs_node *near = &nodes[GP_NEAR], *peer = &nodes[GP_PEER];
    if (strcmp(NAMES[near->addressing], NAMES[peer->addressing]) == 0)
        return GP_OK;
    return GP_FAIL(error,
                   "%s uses %s but %s uses %s; choose a matching pair with --device or "
                   "--gid-index, which 'ibv_devinfo -v' lists",
                   gp_verbs_node_text(near).text, NAMES[near->addressing],
                   gp_verbs_node_text(peer).text, NAMES[peer->addressing]);
}

void gp_addressing_record(gp_addressing addressing, gp_settings *settings)
{
    if (addressing >= GP_BY_ROCE_V1)
        gp_settings_parse(settings, GP_SET_ROCE, addressing == GP_BY_ROCE_V1 ? "v1" : "v2",
                          GP_FROM_INVENTORY, NULL);
    gp_settings_unset(settings, GP_SET_PACKET_OVERHEAD);
    if (addressing == GP_BY_IPV6)
        gp_settings_put(settings, GP_SET_PACKET_OVERHEAD,
                        gp_protocol_overhead_bytes(GP_ROCE_V2) + IPV6_EXTRA_BYTES,
                        GP_FROM_INVENTORY);
    else if (addressing == GP_BY_GLOBAL_ROUTE)
        gp_settings_put(settings, GP_SET_PACKET_OVERHEAD,
                        gp_protocol_overhead_bytes(GP_INFINIBAND) + GRH_BYTES, GP_FROM_INVENTORY);
}

gp_settings gp_verbs_nodes_settings(const gp_verbs_node nodes[GP_ENDS], gp_warnings *warnings)
{
    gp_settings joined = nodes[GP_NEAR].inventory;
    gp_join_peer(&joined, &nodes[GP_PEER].inventory, warnings);
    /* If either end of an InfiniBand path needs the global route header, both send it. */
    gp_addressing_record(MAX(nodes[GP_NEAR].addressing, nodes[GP_PEER].addressing), &joined);
    return joined;
}

void gp_verbs_nodes_spread(const gp_verbs_node nodes[GP_ENDS], gp_settings *run)
{
    gp_host_port ports[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++)
        ports[end] =
            (gp_host_port){.link = link_of(&nodes[end].inventory), .members = nodes[end].members};
    const gp_settings joined = gp_verbs_nodes_settings(nodes, NULL);
    gp_bond_spread(ports, &joined, run);
}

unsigned gp_verbs_nodes_flags(const gp_verbs_node nodes[GP_ENDS])
{
    const gp_verbs_node *near = &nodes[GP_NEAR], *peer = &nodes[GP_PEER];
    /* Two ports of one host may well be cabled together; only one port to itself is loopback. */
    const bool same_port =
        near->guid == peer->guid && near->port == peer->port &&
        (near->guid || strcmp(gp_verbs_node_text(near).text, gp_verbs_node_text(peer).text) == 0);
    return (same_port ? GP_RUN_LOOPBACK : 0U) |
           (near->is_software || peer->is_software ? GP_RUN_SOFTWARE_ROCE : 0U);
}
