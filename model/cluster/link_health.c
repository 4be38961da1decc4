#include "model/cluster/link_health.h"

#include <stdlib.h>

typedef struct link_kind {
    gp_link link;
    bool lacks_speed;
    size_t count;
} link_kind;

typedef struct link_tally {
    link_kind kinds[GP_MAX_LINK_KINDS]; /* the commonest first */
    size_t distinct, total;
} link_tally;

static bool is_same_link(gp_link a, gp_link b)
{
    return a.speed == b.speed && a.width == b.width;
}

static void tally_add(link_tally *tally, gp_link link, bool lacks_speed)
{
    link_kind *kinds = tally->kinds;
    size_t i = 0;
    while (i < tally->distinct &&
           !(is_same_link(kinds[i].link, link) && kinds[i].lacks_speed == lacks_speed))
        i++;
    if (i == GP_MAX_LINK_KINDS)
        return;
    tally->distinct += i == tally->distinct;
    tally->total++;
    const link_kind added = {link, lacks_speed, kinds[i].count + 1};
    for (; i > 0 && added.count > kinds[i - 1].count; i--)
        kinds[i] = kinds[i - 1];
    kinds[i] = added;
}

/* The most common link once `own` is left out; of equals, the faster. */
static gp_link usual_besides(const link_tally *tally, gp_link own)
{
    gp_link usual = own;
    size_t most = 0;
    for (size_t i = 0; i < tally->distinct; i++) {
        const gp_link link = tally->kinds[i].link;
        const size_t count = tally->kinds[i].count - is_same_link(link, own);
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
        if (link.width == 0)
            continue;
        tally_add(&by_kind[gp_port_device(cluster, ports.ids[i] ^ 1)->is_switch], link, false);
        tally_add(&all, link, false);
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

static gp_text kind_name(link_kind kind)
{
    if (kind.link.width == 0)
        return (gp_text){""};
    return kind.lacks_speed ? gp_text_of("%dx", kind.link.width) : gp_link_text(kind.link);
}

size_t gp_cluster_count_links(const gp_cluster *cluster, gp_link_count counts[GP_MAX_LINK_KINDS])
{
    link_tally tally = {0};
    for (size_t i = 0; i < cluster->cable_count; i++)
        tally_add(&tally, cluster->cables[i].link, cluster->cables[i].lacks_speed);
    for (size_t i = 0; i < tally.distinct; i++)
        counts[i] = (gp_link_count){kind_name(tally.kinds[i]), tally.kinds[i].count};
    return tally.distinct;
}
