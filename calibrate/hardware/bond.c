#include "calibrate/hardware/bond.h"

#include <math.h>
#include <string.h>

#include "calibrate/hardware/finding.h"

enum { USUAL_MEMBERS = 2 }; /* guessed: the two ports of one adapter */
enum { MOST_MEMBERS = 4 };  /* specified: of an mlx5 bond */

/* Ethernet ports borrow InfiniBand's rates, of which the least, 2.5, stands for 1GbE. */
static gp_link ethernet_link(double gbps)
{
    gp_link link;
    const gp_text name = gp_text_of("%gGbE", gbps >= 2 && gbps <= 2.5 ? 1 : gbps);
    return gp_link_parse(name.text, &link, NULL) == GP_OK ? link : (gp_link){GP_ETHERNET, 0};
}

void gp_port_set_ethernet(gp_host_port *port, double member_gbps, double whole_gbps, bool is_bond)
{
    const gp_link member = ethernet_link(member_gbps), whole = ethernet_link(whole_gbps);
    const bool has_members = is_bond && member.width;
    port->link = has_members || !whole.width ? member : whole;
    port->is_count_assumed = has_members && whole_gbps <= 0;
    port->members = !has_members ? 1
                    : port->is_count_assumed
                        ? USUAL_MEMBERS
                        : (uint32_t)fmin(fmax(round(whole_gbps / member.width), 1), MOST_MEMBERS);
}

bool gp_is_bond_name(const char *device)
{
    return strcasestr(device, "bond") != NULL;
}

/* Over all members; 0 unless it is a RoCE port of a known speed. */
static double whole_bps(const gp_host_port *port)
{
    return port->link.speed == GP_ETHERNET ? port->members * gp_link_data_bps(port->link) : 0;
}

/* Of one device's reports, one that counts the members; of two devices, the faster. */
static bool outranks(const gp_component *a, const gp_component *b)
{
    if (strcmp(a->name, b->name) == 0 && a->port.is_count_assumed != b->port.is_count_assumed)
        return b->port.is_count_assumed;
    return whole_bps(&a->port) > whole_bps(&b->port);
}

gp_host_port gp_hosts_ethernet_port(const gp_hosts *hosts, gp_warnings *warnings)
{
    const gp_component *best = NULL;
    for (size_t i = 0; i < hosts->count; i++) {
        const gp_component *at = &hosts->components[i];
        if (at->kind == GP_COMPONENT_PORT && whole_bps(&at->port) > 0 &&
            (!best || outranks(at, best)))
            best = at;
    }
    const gp_host_port port = best ? best->port : (gp_host_port){0};
    if (port.is_count_assumed)
        gp_warn(warnings,
                "%s is a bond, taken to be of %u ports of %s; /proc/net/bonding counts them, or "
                "give --ports",
                gp_component_label(hosts, best).text, port.members, gp_link_text(port.link).text);
    return port;
}

void gp_bond_put_ports(const gp_host_port ports[GP_ENDS], gp_settings *joined)
{
    const double near_bps = whole_bps(&ports[GP_NEAR]), peer_bps = whole_bps(&ports[GP_PEER]);
    const double most_bps =
        near_bps > 0 && peer_bps > 0 ? fmin(near_bps, peer_bps) : near_bps + peer_bps;
    const gp_link link = gp_link_decode(joined->number[GP_SET_LINK]);
    const double count = link.speed == GP_ETHERNET ? floor(most_bps / gp_link_data_bps(link)) : 0;
    if (count > 1)
        gp_settings_put(joined, GP_SET_PORTS, fmin(count, MOST_MEMBERS), GP_FROM_INVENTORY);
}

void gp_bond_put_ports_to_carry(double goodput_bps, gp_settings *run)
{
    const gp_link link = gp_link_decode(run->number[GP_SET_LINK]);
    const double one_way_bps = goodput_bps / (run->number[GP_SET_BIDIRECTIONAL] ? 2 : 1);
    if (link.speed != GP_ETHERNET || run->origin[GP_SET_PORTS] > GP_FROM_INVENTORY ||
        gp_settings_has(run, GP_SET_LINK_RATE))
        return;
    const double needed = one_way_bps / gp_link_data_bps(link);
    if (needed > fmax(1, run->number[GP_SET_PORTS]))
        gp_settings_put(run, GP_SET_PORTS, needed > USUAL_MEMBERS ? MOST_MEMBERS : USUAL_MEMBERS,
                        GP_FROM_INVENTORY);
}
