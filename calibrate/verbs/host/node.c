#include "calibrate/verbs/host/node.h"

#include <string.h>
#include <sys/param.h>

#include "calibrate/hardware/host_settings.h"
#include "model/evidence/measurements.h"
#include "model/hardware/packet.h"

/* Specified: the global route header, and what IPv6 adds to IPv4. */
enum { GRH_BYTES = 40, IPV6_EXTRA_BYTES = 20 };

gp_text gp_verbs_node_text(const gp_verbs_node *node)
{
    return gp_text_of("%s %s:%u%s%s", node->host, node->device, node->port,
                      *node->other_ports.text ? "," : "", node->other_ports.text);
}

gp_text gp_port_kind_text(bool is_ethernet, gp_link link)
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
    return gp_text_of(
        "%s (%s)", gp_verbs_node_text(node).text,
        gp_port_kind_text(gp_verbs_node_is_ethernet(node), link_of(&node->inventory)).text);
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

gp_link gp_link_of_codes(unsigned speed_code, unsigned width_code)
{
    static const int LANES[] = {1, 4, 8, 12, 2}; /* both codes are one bit each */
    const int speed = __builtin_ffs((int)speed_code) - 1,
              width = __builtin_ffs((int)width_code) - 1;
    if (speed < 0 || speed > GP_XDR || width < 0 || width >= (int)GP_COUNT(LANES))
        return (gp_link){0};
    return (gp_link){(gp_speed)speed, LANES[width]};
}

static gp_status check_addressing(const gp_verbs_node *near, const gp_verbs_node *peer,
                                  gp_error *error)
{
    static const char *const NAMES[] = {"InfiniBand", "InfiniBand", "RoCE v1", "RoCE v2 over IPv6",
                                        "RoCE v2 over IPv4"};
    if (strcmp(NAMES[near->addressing], NAMES[peer->addressing]) == 0)
        return GP_OK;
    return GP_FAIL(error,
                   "%s uses %s but %s uses %s; choose a matching pair with --device or "
                   "--gid-index, which 'ibv_devinfo -v' lists",
                   gp_verbs_node_text(near).text, NAMES[near->addressing],
                   gp_verbs_node_text(peer).text, NAMES[peer->addressing]);
}

gp_status gp_verbs_nodes_check(const gp_verbs_node nodes[GP_ENDS], gp_error *error)
{
    return check_addressing(&nodes[GP_NEAR], &nodes[GP_PEER], error);
}

gp_status gp_verbs_node_join(gp_verbs_node *node, const gp_verbs_node *other, gp_warnings *warnings,
                             gp_error *error)
{
    static const gp_setting ALIKE[] = {GP_SET_LINK, GP_SET_HCA, GP_SET_PCIE, GP_SET_MPS};
    if (check_addressing(node, other, error) != GP_OK)
        return GP_INVALID;
    for (const gp_setting *setting = ALIKE; setting < ALIKE + GP_COUNT(ALIKE); setting++)
        if (!gp_settings_same(&node->inventory, *setting, &other->inventory, *setting))
            gp_warn(warnings, "%s has %s '%s', but the settings give every port the '%s' of %s",
                    other->device, gp_setting_name(*setting).text,
                    gp_settings_text(&other->inventory, *setting).text,
                    gp_settings_text(&node->inventory, *setting).text, node->device);
    node->other_ports = gp_text_of("%s%s%s:%u", node->other_ports.text,
                                   *node->other_ports.text ? "," : "", other->device, other->port);
    node->port_count++;
    node->is_software |= other->is_software;
    node->has_atomics &= other->has_atomics;
    node->mtu_bytes = MIN(node->mtu_bytes, other->mtu_bytes);
    node->usual_mtu_bytes = MIN(node->usual_mtu_bytes, other->usual_mtu_bytes);
    node->most_reads = MIN(node->most_reads, other->most_reads);
    node->most_queue_depth = MIN(node->most_queue_depth, other->most_queue_depth);
    node->most_message_bytes = MIN(node->most_message_bytes, other->most_message_bytes);
    return GP_OK;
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
