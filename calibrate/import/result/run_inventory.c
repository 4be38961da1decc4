#include "calibrate/import/result/run_inventory.h"

#include <string.h>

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

gp_settings gp_inventory_of_run(const gp_import *import, const gp_inventory_hosts *hosts,
                                const gp_run *run)
{
    bool misses[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++)
        misses[end] = gp_run_misses_host(run, hosts->names[end], hosts->is_in_a_run[end]);
    const bool is_reversed = gp_run_end_of_host(run, hosts->names[GP_PEER]) == GP_NEAR;
    if (!misses[GP_NEAR] && !misses[GP_PEER] && !is_reversed)
        return import->inventory;
    gp_settings ends[GP_ENDS] = {0}, laid = without_ends(import);
    for (int end = 0; end < GP_ENDS; end++)
        if (!misses[end])
            ends[is_reversed ? 1 - end : end] = import->ends[end];
    gp_inventory_join_ends(&ends[GP_NEAR], &ends[GP_PEER], &(gp_warnings){0});
    gp_settings_merge(&laid, &ends[GP_NEAR]);
    return laid;
}
