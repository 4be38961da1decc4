#include "calibrate/verbs/host/node.h"

#include <string.h>
#include <sys/param.h>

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

static bool is_chosen(const gp_port_listing *port, const gp_port_choice *choice)
{
    return (!choice->device[0] || strcmp(choice->device, port->device) == 0) &&
           (!choice->port || choice->port == port->port);
}

static bool is_cabled(const gp_port_listing *port)
{
    return !port->why_unusable || port->awaits_manager;
}

/* A null `choice` lists them all. A large node has more than one message can hold. */
static gp_text list_ports(const gp_port_listing *ports, size_t count, const gp_port_choice *choice,
                          bool only_cabled)
{
    enum { ROOM_FOR_COUNT = 32 };
    gp_text list = {""};
    size_t left_out = 0;
    for (const gp_port_listing *port = ports; port < ports + count; port++) {
        if ((choice && !is_chosen(port, choice)) || (only_cabled && !is_cabled(port)))
            continue;
        const gp_text up = gp_text_of("up (%s)", kind_text(port->is_ethernet, port->link).text);
        const gp_text longer =
            gp_text_of("%s%s%s:%u is %s", list.text, *list.text ? ", " : "", port->device,
                       port->port, port->why_unusable ? port->why_unusable : up.text);
        if (strlen(longer.text) + ROOM_FOR_COUNT < sizeof list.text)
            list = longer;
        else
            left_out++;
    }
    return left_out ? gp_text_of("%s, and %zu more", list.text, left_out) : list;
}

/* TCP often runs over a management network, whose Ethernet adapter does RoCE too. */
static bool is_likelier_fabric(const gp_port_listing *port, const gp_port_listing *other)
{
    if (!port->is_ethernet && other->is_ethernet)
        return true;
    return !port->why_unusable && gp_link_data_bps(port->link) > gp_link_data_bps(other->link);
}

gp_status gp_port_pick(const gp_port_listing *ports, size_t count, const gp_port_choice *choice,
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
    const gp_port_listing *likeliest = &ports[best];
    for (const gp_port_listing *port = ports; port < ports + count; port++)
        if (is_chosen(port, choice) && is_cabled(port) && is_likelier_fabric(port, likeliest))
            likeliest = port;
    if (!any_serves && (likeliest != &ports[best] || (up > 1 && !likeliest->has_address)))
        return GP_REFUSE(
            error, "several ports could be meant; choose one, as in --device %s:%u. %s",
            likeliest->device, likeliest->port, list_ports(ports, count, choice, true).text);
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

static double link_bps(const gp_settings *settings)
{
    return gp_link_data_bps(link_of(settings));
}

static void join_path(gp_settings *joined, const gp_settings *peer, gp_warnings *warnings)
{
    const bool both_links =
        gp_settings_has(joined, GP_SET_LINK) && gp_settings_has(peer, GP_SET_LINK);
    if (both_links && link_bps(joined) != link_bps(peer))
        gp_warn(warnings, "this port runs at %s and the peer's at %s; the rows record the slower",
                gp_settings_text(joined, GP_SET_LINK).text,
                gp_settings_text(peer, GP_SET_LINK).text);
    if (!gp_settings_has(joined, GP_SET_LINK) || (both_links && link_bps(peer) < link_bps(joined)))
        gp_settings_copy(joined, GP_SET_LINK, peer, GP_SET_LINK);
}

gp_settings gp_verbs_nodes_settings(const gp_verbs_node nodes[GP_ENDS], gp_warnings *warnings)
{
    const gp_settings *peer = &nodes[GP_PEER].inventory;
    gp_settings joined = nodes[GP_NEAR].inventory;
    for (gp_setting setting = GP_SET_HCA; setting < GP_SET_PEER; setting++)
        gp_settings_copy(&joined, gp_setting_at(setting, GP_PEER), peer, setting);
    join_path(&joined, peer, warnings);
    /* If either end of an InfiniBand path needs the global route header, both send it. */
    gp_addressing_record(MAX(nodes[GP_NEAR].addressing, nodes[GP_PEER].addressing), &joined);
    return joined;
}

void gp_verbs_nodes_spread(const gp_verbs_node nodes[GP_ENDS], gp_settings *run)
{
    const gp_verbs_node *near = &nodes[GP_NEAR], *peer = &nodes[GP_PEER];
    const double near_bps = link_bps(&near->inventory), peer_bps = link_bps(&peer->inventory);
    if (link_bps(run) == MIN(near_bps, peer_bps)) /* the user has given no other link */
        gp_bond_spread(MIN(near->members * near_bps, peer->members * peer_bps), run);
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
