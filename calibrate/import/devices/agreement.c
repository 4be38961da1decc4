/* The settings on which the devices that could be meant, and the tools that list them, agree. */
#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/host_settings.h"
#include "calibrate/hardware/short_list.h"
#include "calibrate/import/devices/inventory.h"

enum { MAX_LISTED_KINDS = 6 };

/* The NUMA node is not modelled, so devices that differ only in it are alike. */
static bool are_alike(const gp_inventory *inventory, const gp_listing *a, const gp_listing *b)
{
    const gp_settings one = gp_listing_settings(inventory, a),
                      other = gp_listing_settings(inventory, b);
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        if (setting != GP_SET_NUMA_NODE && !gp_settings_same(&one, setting, &other, setting))
            return false;
    return a->port.rate_gbps == b->port.rate_gbps && a->port.layer == b->port.layer &&
           a->port.members == b->port.members;
}

static gp_text summary_of(const gp_inventory *inventory, const gp_listing *listing)
{
    const gp_settings settings = gp_listing_settings(inventory, listing);
    const gp_host_port *port = &listing->port;
    gp_short_list facts = {0};
    if (!port->link.width && port->layer)
        gp_short_list_add(&facts, "", gp_link_layer_name(port->layer));
    if (!port->link.width && port->rate_gbps > 0)
        gp_short_list_add(&facts, " at ", gp_text_of("rate %g", port->rate_gbps).text);
    for (gp_setting setting = 0; setting < GP_SET_NUMA_NODE; setting++)
        if (gp_settings_has(&settings, setting))
            gp_short_list_add(&facts, ", ",
                              gp_text_of("%s %s", gp_setting_name(setting).text,
                                         gp_settings_text(&settings, setting).text)
                                  .text);
    return *facts.items.text ? gp_short_list_text(&facts) : gp_text_of("no details");
}

/* Lists the devices that could be meant, alike ones together. */
static void offer_choice(const gp_inventory *inventory, const char *tool, int end,
                         gp_warnings *warnings)
{
    gp_warn(warnings,
            "%s lists several devices that differ, so a run takes its own device's facts, or else "
            "only what they share; choose one with --device, or give the far end's text with "
            "--peer-inventory",
            tool);
    const gp_listing *kinds[MAX_LISTED_KINDS];
    gp_short_list names[MAX_LISTED_KINDS] = {0};
    size_t count = 0;
    GP_EACH_LISTING (listing, inventory) {
        if (!gp_listing_is_meant(listing, tool, end))
            continue;
        size_t kind = 0;
        while (kind < count && !are_alike(inventory, kinds[kind], listing))
            kind++;
        if (kind == count && count < MAX_LISTED_KINDS)
            kinds[count++] = listing;
        if (kind < count)
            gp_short_list_add(&names[kind], " ", gp_listing_name(listing, true).text);
    }
    for (size_t kind = 0; kind < count; kind++)
        gp_warn(warnings, "  %s (%s)",
                *names[kind].items.text ? gp_short_list_text(&names[kind]).text : "unnamed",
                summary_of(inventory, kinds[kind]).text);
}

/* What all of one tool's candidates agree on. Returns one of them, or NULL if they differ. */
static const gp_listing *agree(const gp_inventory *inventory, const char *tool, int end,
                               gp_settings *shared, gp_warnings *warnings)
{
    const gp_listing *first = NULL;
    bool differ = false, is_one_device = true;
    GP_EACH_LISTING (listing, inventory) {
        if (!gp_listing_is_meant(listing, tool, end))
            continue;
        const gp_settings own = gp_listing_settings(inventory, listing);
        if (!first) {
            first = listing;
            *shared = own;
        }
        differ |= !are_alike(inventory, first, listing);
        is_one_device &=
            listing->is_repeated && (first == listing || gp_listings_repeat(first, listing));
        for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
            if (!gp_settings_same(shared, setting, &own, setting))
                gp_settings_unset(shared, setting);
    }
    if (differ && is_one_device)
        gp_warn(warnings,
                "%s lists %s more than once, with differences, so each run is given the listing "
                "that stands beside it",
                tool, gp_listing_name(first, true).text);
    else if (differ)
        offer_choice(inventory, tool, end, warnings);
    return differ ? NULL : first;
}

static double advertised_bps(const gp_settings *settings)
{
    return gp_link_advertised_bps(gp_link_decode(settings->number[GP_SET_LINK]));
}

/* Of two ends the slower counts. */
static void note_likely_link(gp_link link, gp_settings *likely)
{
    if (!gp_settings_has(likely, GP_SET_LINK) ||
        gp_link_advertised_bps(link) < advertised_bps(likely))
        gp_settings_put(likely, GP_SET_LINK, gp_link_encode(link), GP_FROM_CATALOGUE);
}

static void report_gaps(const gp_listing *listing, const gp_settings *settings, gp_settings *likely,
                        gp_warnings *warnings)
{
    gp_host_port port = listing->port;
    const char *name = listing->name.text;
    if (port.awaits_manager)
        gp_warn(warnings, "%s is not active yet; is a subnet manager running?",
                *name ? name : "the port");
    if (port.is_software) {
        gp_warn(warnings, "%s is software RoCE, which has no link speed of its own", name);
        return;
    }
    if (!gp_settings_has(settings, GP_SET_LINK) && gp_is_bond_name(name))
        gp_warn(warnings,
                "%s is a bond whose members are not listed; add /proc/net/bonding, or give one "
                "member's --link and --ports",
                name);
    if (gp_settings_has(settings, GP_SET_LINK) || (port.rate_gbps == 0 && !port.layer))
        return;
    gp_text links;
    port.link = (gp_link){0}; /* if it had one, another tool disputes it */
    const gp_link link = gp_port_likely_link(&port, &links);
    if (link.width) {
        note_likely_link(link, likely);
        gp_warn(warnings,
                "%s's rate of %g may be %s%s, so the link is left open; give --link, or "
                "the output of ibstatus",
                listing->tool, port.rate_gbps, links.text, port.layer ? "" : " or Ethernet");
    } else {
        gp_warn(warnings,
                "%s does not give the speed of this %s port; give --link, or the output "
                "of ibstatus",
                listing->tool, port.layer ? gp_link_layer_name(port.layer) : "RDMA");
    }
}

static gp_settings resolve_end(const gp_inventory *inventory, int end, const gp_settings *server,
                               gp_settings *likely, gp_warnings *warnings)
{
    gp_settings settings = {0};
    bool is_disputed[GP_SET_PEER] = {false};
    const gp_listing *port = NULL;
    for (const char *const *tool = inventory->tools; *tool; tool++) {
        gp_settings shared = {0};
        const gp_listing *one = agree(inventory, *tool, end, &shared, warnings);
        if (one && one->port.state == GP_PORT_UP && (!port || one->port.rate_gbps > 0))
            port = one;
        for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
            if (!gp_settings_has(&shared, setting) || is_disputed[setting])
                continue;
            is_disputed[setting] = gp_settings_has(&settings, setting) &&
                                   !gp_settings_same(&settings, setting, &shared, setting);
            if (is_disputed[setting]) {
                gp_warn(warnings, "the inventories give %s as both %s and %s, so it is left open",
                        gp_setting_name(setting).text, gp_settings_text(&settings, setting).text,
                        gp_settings_text(&shared, setting).text);
                gp_settings_unset(&shared, setting);
            }
            gp_settings_copy(&settings, setting, &shared, setting);
        }
    }
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        if (!gp_settings_has(&settings, setting) && !is_disputed[setting])
            gp_settings_copy(&settings, setting, server, setting);
    if (port)
        report_gaps(port, &settings, likely, warnings);
    return settings;
}

void gp_inventory_join_ends(gp_settings *settings, const gp_settings *peer, gp_warnings *warnings)
{
    gp_join_peer(settings, peer, warnings);
    /* Repeats are left out; but that the far end's slot was read at all is worth knowing. */
    for (gp_setting setting = GP_SET_HCA; setting < GP_SET_PEER; setting++)
        if (setting != GP_SET_PCIE && setting != GP_SET_MPS && setting != GP_SET_MRRS &&
            gp_settings_same(settings, setting, peer, setting))
            gp_settings_unset(settings, gp_setting_at(setting, GP_PEER));
}

/* Whichever link an end's rate stands for, the path is no faster, though the other end's is named.
 */
static void limit_to_likely_link(const gp_settings *likely, gp_settings ends[GP_ENDS])
{
    for (int end = 0; gp_settings_has(likely, GP_SET_LINK) && end < GP_ENDS; end++)
        if (!gp_settings_has(&ends[end], GP_SET_LINK) &&
            gp_settings_has(&ends[1 - end], GP_SET_LINK) &&
            advertised_bps(likely) < advertised_bps(&ends[1 - end]))
            gp_settings_copy(&ends[end], GP_SET_LINK, likely, GP_SET_LINK);
}

gp_settings gp_inventory_settings(const gp_inventory *inventory, const gp_settings servers[GP_ENDS],
                                  gp_settings ends[GP_ENDS], gp_settings *likely,
                                  gp_warnings *warnings)
{
    for (int end = 0; end < GP_ENDS; end++)
        ends[end] = resolve_end(inventory, end, &servers[end], likely, warnings);
    limit_to_likely_link(likely, ends);
    gp_settings settings = ends[GP_NEAR];
    gp_inventory_join_ends(&settings, &ends[GP_PEER], warnings);
    return settings;
}
