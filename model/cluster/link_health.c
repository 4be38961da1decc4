#include "model/cluster/link_health.h"

#include <stdlib.h>

enum { MOST_DISTINCT_LINKS = 64 }; /* every speed at every width, and the Ethernet rates */

typedef struct link_tally {
    gp_link links[MOST_DISTINCT_LINKS];
    size_t counts[MOST_DISTINCT_LINKS];
    size_t distinct, total;
} link_tally;

static bool is_same_link(gp_link a, gp_link b)
{
    return a.speed == b.speed && a.width == b.width;
}

static void tally_add(link_tally *tally, gp_link link)
{
    size_t i = 0;
    while (i < tally->distinct && !is_same_link(tally->links[i], link))
        i++;
    if (link.width == 0 || i == MOST_DISTINCT_LINKS)
        return;
    tally->distinct += i == tally->distinct;
    tally->links[i] = link;
    tally->counts[i]++;
    tally->total++;
}

/* The most common link once `own` is left out; of equals, the faster. */
static gp_link usual_besides(const link_tally *tally, gp_link own)
{
    gp_link usual = own;
    size_t most = 0;
    for (size_t i = 0; i < tally->distinct; i++) {
        const gp_link link = tally->links[i];
        const size_t count = tally->counts[i] - is_same_link(link, own);
        if (count > most || (count == most && gp_link_data_bps(link) > gp_link_data_bps(usual))) {
            most = count;
            usual = link;
        }
    }
    return usual;
}

/* A link that the user names is a plan, and says nothing of how a cable trained. */
static gp_link trained_link(const gp_cable *cable)
{
    return cable->is_link_chosen || cable->lacks_speed ? (gp_link){0} : cable->link;
}

static void compare_at_switch(const gp_cluster *cluster, size_t device, gp_slow_link *by_cable)
{
    const gp_port_list ports = gp_device_ports(cluster, device);
    link_tally by_kind[2] = {0}, all = {0};
    for (size_t i = 0; i < ports.count; i++) {
        const gp_link link = trained_link(gp_port_cable(cluster, ports.ids[i]));
        tally_add(&by_kind[gp_port_device(cluster, ports.ids[i] ^ 1)->is_switch], link);
        tally_add(&all, link);
    }
    for (size_t i = 0; i < ports.count; i++) {
        const gp_link link = trained_link(gp_port_cable(cluster, ports.ids[i]));
        const link_tally *kind = &by_kind[gp_port_device(cluster, ports.ids[i] ^ 1)->is_switch];
        /* Hosts and trunks may differ by design, but nobody designs for a single lane. */
        const gp_link of_kind = usual_besides(kind, link);
        const gp_link usual =
            kind->total > 1 && of_kind.width != 1 ? of_kind : usual_besides(&all, link);
        gp_slow_link *slow = &by_cable[ports.ids[i] / 2];
        if (link.width && gp_link_data_bps(usual) > gp_link_data_bps(slow->expected))
            slow->expected = usual;
    }
}

gp_status gp_cluster_find_slow_links(const gp_cluster *cluster, gp_slow_links *slow,
                                     gp_error *error)
{
    gp_slow_link *items = calloc(cluster->cable_count + 1, sizeof *items);
    if (!items)
        return GP_NO_MEMORY(error);
    for (size_t device = 0; device < cluster->device_count; device++)
        if (cluster->devices[device].is_switch)
            compare_at_switch(cluster, device, items);

    *slow = (gp_slow_links){.items = items};
    for (uint32_t index = 0; index < cluster->cable_count; index++) {
        const gp_cable *cable = &cluster->cables[index];
        const bool is_reported = cable->could_be.width != 0;
        const gp_link expected = is_reported ? cable->could_be : items[index].expected;
        if (gp_link_data_bps(expected) > gp_link_data_bps(cable->link))
            items[slow->count++] = (gp_slow_link){index, expected, is_reported};
    }
    return GP_OK;
}

static gp_text kind_name(const gp_cable *cable)
{
    if (cable->link.width == 0)
        return (gp_text){""};
    return cable->lacks_speed ? gp_text_of("%dx", cable->link.width) : gp_link_text(cable->link);
}

size_t gp_cluster_count_links(const gp_cluster *cluster, gp_link_count counts[GP_MAX_LINK_KINDS])
{
    double codes[GP_MAX_LINK_KINDS];
    size_t kinds = 0;
    for (size_t i = 0; i < cluster->cable_count; i++) {
        const gp_cable *cable = &cluster->cables[i];
        const double code = gp_link_encode(cable->link) * (cable->lacks_speed ? -1 : 1);
        size_t kind = 0;
        while (kind < kinds && codes[kind] != code)
            kind++;
        if (kind == GP_MAX_LINK_KINDS)
            continue;
        if (kind == kinds)
            counts[kinds++] = (gp_link_count){kind_name(cable), 0};
        counts[kind].count++;
        for (; kind > 0 && counts[kind].count > counts[kind - 1].count; kind--) {
            const gp_link_count overtaken = counts[kind - 1];
            counts[kind - 1] = counts[kind];
            counts[kind] = overtaken;
            codes[kind] = codes[kind - 1];
        }
        codes[kind] = code;
    }
    return kinds;
}
