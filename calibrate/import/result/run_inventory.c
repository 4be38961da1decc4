#include "calibrate/import/result/run_inventory.h"

#include <string.h>

#include "calibrate/hardware/host_settings.h"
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

static size_t line_of(const gp_listing *listing)
{
    return listing->places[GP_LISTED_DEVICE].line;
}

static bool is_in_file(const gp_listing *listing, const gp_run *run)
{
    const char *file = listing->places[GP_LISTED_DEVICE].file;
    return file && run->file && strcmp(file, run->file) == 0;
}

/* The line of a run's first result, or with `of_file` that of the first in its file. */
static size_t first_line(const gp_measurements *table, const gp_run *run, bool of_file)
{
    for (const gp_measurement *row = table->rows; row != table->rows + table->row_count; row++) {
        const gp_run *own = &table->runs[row->run];
        if (own == run || (of_file && own->file && strcmp(own->file, run->file) == 0))
            return row->line;
    }
    return 0;
}

/* Of one port's listings in a run's file, the last before the run; or the first after it, where
 * the file has its runs first. `first` is the first of them. */
static const gp_listing *listing_beside(const gp_import *import, const gp_listing *first,
                                        const gp_run *run)
{
    const size_t line = first_line(&import->measurements, run, false);
    const bool has_runs_first = first_line(&import->measurements, run, true) < line_of(first);
    const gp_listing *found = first;
    GP_EACH_LISTING (other, &import->devices)
        if (other > found && other->is_repeated && is_in_file(other, run) &&
            gp_listings_repeat(first, other) && line_of(has_runs_first ? found : other) < line)
            found = other;
    return found;
}

static bool is_first_in_file(const gp_inventory *inventory, const gp_listing *listing)
{
    for (const gp_listing *other = inventory->listings; other != listing; other++)
        if (other->is_repeated && other->file == listing->file &&
            gp_listings_repeat(other, listing))
            return false;
    return true;
}

/* Fills in what the repeated listings of a port disagree on. Returns whether there are any. */
static bool add_listings_beside(const gp_import *import, const gp_run *run,
                                gp_settings ends[GP_ENDS])
{
    bool has_some = false;
    GP_EACH_LISTING (first, &import->devices) {
        if (!first->is_repeated || !is_in_file(first, run) ||
            !is_first_in_file(&import->devices, first))
            continue;
        const gp_listing *listing = listing_beside(import, first, run);
        const gp_hosts *hosts = &import->devices.ends[listing->end];
        gp_settings own = gp_host_settings(hosts, &hosts->components[listing->component]);
        gp_text names;
        const gp_link link = gp_port_likely_link(&listing->port, &names);
        if (link.width && !listing->port.link.width)
            gp_settings_put(&own, GP_SET_LINK, gp_link_encode(link), GP_FROM_CATALOGUE);
        gp_settings_merge(&own, &ends[listing->end]);
        ends[listing->end] = own;
        has_some = true;
    }
    return has_some;
}

gp_settings gp_inventory_of_run(const gp_import *import, const gp_inventory_hosts *hosts,
                                const gp_run *run)
{
    bool misses[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++)
        misses[end] = gp_run_misses_host(run, hosts->names[end], hosts->is_in_a_run[end]);
    const bool is_reversed = gp_run_end_of_host(run, hosts->names[GP_PEER]) == GP_NEAR;
    gp_settings listed[GP_ENDS] = {import->ends[GP_NEAR], import->ends[GP_PEER]};
    if (!add_listings_beside(import, run, listed) && !misses[GP_NEAR] && !misses[GP_PEER] &&
        !is_reversed)
        return import->inventory;
    gp_settings ends[GP_ENDS] = {0}, laid = without_ends(import);
    for (int end = 0; end < GP_ENDS; end++)
        if (!misses[end])
            ends[is_reversed ? 1 - end : end] = listed[end];
    gp_inventory_join_ends(&ends[GP_NEAR], &ends[GP_PEER], &(gp_warnings){0});
    gp_settings_merge(&laid, &ends[GP_NEAR]);
    return laid;
}
