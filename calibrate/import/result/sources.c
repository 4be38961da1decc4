#include "calibrate/import/result/sources.h"

#include "calibrate/hardware/host_settings.h"

static gp_source source_of(const gp_inventory *inventory, const gp_listing *listing,
                           gp_setting near)
{
    static const gp_listed_fact FACTS[GP_SET_PEER] = {[GP_SET_LINK] = GP_LISTED_LINK,
                                                      [GP_SET_PORTS] = GP_LISTED_LINK,
                                                      [GP_SET_MTU] = GP_LISTED_MTU,
                                                      [GP_SET_HCA_READS] = GP_LISTED_READS,
                                                      [GP_SET_MPS] = GP_LISTED_PAYLOAD,
                                                      [GP_SET_MRRS] = GP_LISTED_PAYLOAD,
                                                      [GP_SET_PCIE_LINKS] = GP_LISTED_SLOT,
                                                      [GP_SET_ACS] = GP_LISTED_ACS,
                                                      [GP_SET_RELAXED_ORDERING] =
                                                          GP_LISTED_ORDERING,
                                                      [GP_SET_NUMA_NODE] = GP_LISTED_NUMA_NODE};
    return near == GP_SET_PCIE ? gp_inventory_slot_source(inventory, listing)
                               : gp_listing_source(listing, FACTS[near]);
}

static gp_settings settings_of(const gp_inventory *inventory, const gp_listing *listing)
{
    gp_settings own = {0};
    if (listing->is_chosen)
        own = gp_listing_settings(inventory, listing);
    gp_put_read(&own, GP_SET_PORTS, listing->is_chosen && listing->port.members > 1,
                listing->port.members);
    gp_put_read(&own, GP_SET_ACS,
                listing->pci.acs && !listing->is_root_port &&
                    (listing->kind == GP_BRIDGE || !*listing->name.text),
                listing->pci.acs == GP_ACS_REDIRECTS);
    return own;
}

static void state_listed(gp_import *import, const gp_listing *listing)
{
    const gp_settings own = settings_of(&import->devices, listing);
    for (gp_setting near = 0; near < GP_SET_PEER; near++) {
        const gp_setting setting = gp_setting_at(near, listing->end);
        if (gp_settings_has(&own, near) && !import->findings.stated[setting].file &&
            gp_settings_same(&own, near, &import->inventory, setting))
            gp_findings_state(&import->findings, setting,
                              source_of(&import->devices, listing, near));
    }
}

static bool places_a_run(const gp_import *import, gp_setting setting)
{
    for (size_t i = 0; i < import->measurements.run_count; i++)
        if (import->measurements.runs[i].settings.origin[setting] == GP_FROM_INVENTORY)
            return true;
    return false;
}

/* What no single device says is from a topology. */
static void state_server(gp_import *import, const gp_server *server)
{
    for (gp_setting near = 0; server->end < GP_ENDS && near < GP_SET_PEER; near++) {
        const gp_setting setting = gp_setting_at(near, server->end);
        if (!import->findings.stated[setting].file &&
            (near == GP_SET_PLACEMENT ? places_a_run(import, setting)
                                      : gp_settings_has(&import->inventory, setting)))
            gp_findings_state(&import->findings, setting,
                              (gp_source){server->tree.components->name, "", server->start.file,
                                          .line = server->start.line});
    }
}

void gp_import_state_sources(gp_import *import)
{
    GP_EACH_LISTING (listing, &import->devices)
        if (listing->is_chosen || listing->pci.acs)
            state_listed(import, listing);
    for (gp_server_tool tool = 0; tool < GP_SERVER_TOOLS; tool++)
        for (size_t i = 0; i < import->servers.count; i++)
            if (import->servers.items[i].tool == tool)
                state_server(import, &import->servers.items[i]);
}
