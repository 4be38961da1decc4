#include "calibrate/import/result/run_inventory.h"

#include <string.h>

#include "calibrate/import/devices/repeats.h"
#include "model/evidence/run_hosts.h"

static const char *host_of_end(const gp_inventory *inventory, int end)
{
    const char *host = NULL;
    GP_EACH_LISTING (listing, inventory) {
        if (!listing->is_chosen || listing->end != end)
            continue;
        if (host && strcmp(host, listing->host.text) != 0)
            return "";
        host = listing->host.text;
    }
    return host ? host : "";
}

gp_inventory_hosts gp_inventory_hosts_of(const gp_import *import)
{
    gp_inventory_hosts hosts = {0};
    for (int end = 0; end < GP_ENDS; end++) {
        hosts.names[end] = host_of_end(&import->devices, end);
        for (size_t i = 0; *hosts.names[end] && i < import->measurements.run_count; i++)
            hosts.is_in_a_run[end] |=
                gp_run_end_of_host(&import->measurements.runs[i], hosts.names[end]) != GP_ENDS;
    }
    const gp_measurements *table = &import->measurements;
    GP_EACH_LISTING (listing, &import->devices)
        hosts.varies |=
            listing->is_chosen &&
            (listing->is_repeated || strcmp(listing->host.text, hosts.names[listing->end]) != 0);
    for (size_t i = 1; import->devices.count && i < table->run_count; i++)
        hosts.varies |= strcmp(gp_run_label(&table->runs[i], "device"),
                               gp_run_label(table->runs, "device")) != 0;
    return hosts;
}

/* What is left once both ends' own settings are taken out. Another host's link and adapter are
 * still the likeliest. */
static gp_settings without_ends(const gp_import *import)
{
    gp_settings rest = import->inventory;
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        if (!gp_settings_has(&import->ends[GP_NEAR], setting) &&
            !gp_settings_has(&import->ends[GP_PEER], setting))
            continue;
        const bool is_likely = setting == GP_SET_LINK || setting == GP_SET_HCA;
        if (is_likely && gp_settings_has(&rest, setting))
            rest.origin[setting] = GP_FROM_CATALOGUE;
        else
            gp_settings_unset(&rest, setting);
        if (gp_setting_at(setting, GP_PEER) != setting)
            gp_settings_unset(&rest, gp_setting_at(setting, GP_PEER));
    }
    return rest;
}

/* A run, and how the inventory's ends lie to its own. */
typedef struct run_view {
    const gp_import *import;
    const gp_run *run;
    bool misses[GP_ENDS], is_reversed;
} run_view;

/* The run's end that a listing's host is at, or GP_ENDS. A host that the run does not name may be
 * its peer under another name, if the inventory has only one at that end. */
static int end_in_run(const run_view *view, const gp_inventory_hosts *hosts,
                      const gp_listing *listing)
{
    const int named = gp_run_end_of_host(view->run, listing->host.text);
    if (named != GP_ENDS || view->misses[listing->end] ||
        strcmp(listing->host.text, hosts->names[listing->end]) != 0)
        return named;
    return view->is_reversed ? 1 - listing->end : listing->end;
}

/* Whether the run used another of the devices that the listing's tool lists for its host. */
static bool is_unused(const run_view *view, const gp_listing *listing, int end)
{
    const char *device = gp_run_label(view->run, end == GP_PEER ? "peer-device" : "device");
    if (!*device)
        return false;
    const gp_listing *used = NULL;
    GP_EACH_LISTING (other, &view->import->devices)
        if (other->is_chosen && gp_listings_share_host(other, listing) &&
            strcmp(other->name.text, device) == 0 && (!used || other->tool == listing->tool))
            used = other;
    return used && (used->tool == listing->tool || *used->address.text) &&
           !gp_listings_are_one_device(used, listing);
}

static bool is_of_other_time(const run_view *view, const gp_listing *listing)
{
    const gp_measurements *table = &view->import->measurements;
    for (size_t i = 0; listing->is_repeated && i < table->row_count; i++)
        if (&table->runs[table->rows[i].run] == view->run)
            return !gp_listing_may_describe(&view->import->devices, listing, table,
                                            &table->rows[i]);
    return false;
}

static gp_settings settings_of(const gp_inventory *inventory, const gp_listing *listing)
{
    gp_settings own = gp_listing_settings(inventory, listing);
    gp_text names;
    const gp_link link = gp_port_likely_link(&listing->port, &names);
    if (link.width && !listing->port.link.width)
        gp_settings_put(&own, GP_SET_LINK, gp_link_encode(link), GP_FROM_CATALOGUE);
    return own;
}

/* Adds what the listings of the run's own hosts, devices and time agree on. */
static void add_own_listings(const run_view *view, const gp_inventory_hosts *hosts,
                             gp_settings ends[GP_ENDS])
{
    gp_settings agreed[GP_ENDS] = {0};
    bool is_disputed[GP_ENDS][GP_SET_PEER] = {0};
    GP_EACH_LISTING (listing, &view->import->devices) {
        const int end = listing->is_chosen ? end_in_run(view, hosts, listing) : GP_ENDS;
        if (end == GP_ENDS || is_unused(view, listing, end) || is_of_other_time(view, listing))
            continue;
        const gp_settings own = settings_of(&view->import->devices, listing);
        for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
            if (!gp_settings_has(&own, setting))
                continue;
            if (!gp_settings_has(&agreed[end], setting))
                gp_settings_copy(&agreed[end], setting, &own, setting);
            is_disputed[end][setting] |= !gp_settings_same(&agreed[end], setting, &own, setting);
        }
    }
    for (int end = 0; end < GP_ENDS; end++)
        for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
            if (!gp_settings_has(&ends[end], setting) && !is_disputed[end][setting])
                gp_settings_copy(&ends[end], setting, &agreed[end], setting);
}

gp_settings gp_inventory_of_run(const gp_import *import, const gp_inventory_hosts *hosts,
                                const gp_run *run)
{
    run_view view = {import, run,
                     .is_reversed = gp_run_end_of_host(run, hosts->names[GP_PEER]) == GP_NEAR};
    for (int end = 0; end < GP_ENDS; end++)
        view.misses[end] = gp_run_misses_host(run, hosts->names[end], hosts->is_in_a_run[end]);
    if (!hosts->varies && !view.misses[GP_NEAR] && !view.misses[GP_PEER] && !view.is_reversed)
        return import->inventory;
    gp_settings ends[GP_ENDS] = {0}, laid = without_ends(import);
    for (int end = 0; end < GP_ENDS; end++)
        if (!view.misses[end])
            ends[view.is_reversed ? 1 - end : end] = import->ends[end];
    if (hosts->varies)
        add_own_listings(&view, hosts, ends);
    gp_inventory_join_ends(&ends[GP_NEAR], &ends[GP_PEER], &(gp_warnings){0});
    gp_settings_merge(&laid, &ends[GP_NEAR]);
    return laid;
}
