#include "calibrate/import/result/adapter_count.h"

#include <math.h>
#include <string.h>

#include "model/workload/benchmark.h"

/* Of the near end, by the tool that lists the most, whichever of them other runs used. They must be
 * alike, since a node's other ports may be for storage. */
static uint32_t ports_up(const gp_inventory *inventory)
{
    uint32_t most = 0;
    for (const char *const *tool = inventory->tools; *tool; tool++) {
        const gp_listing *first = NULL;
        uint32_t count = 0;
        bool is_whole = true;
        GP_EACH_LISTING (listing, inventory) {
            if (listing->tool != *tool || listing->end != GP_NEAR || !gp_listing_is_card(listing) ||
                listing->port.state != GP_PORT_UP)
                continue;
            first = first ? first : listing;
            count++;
            is_whole &= listing->is_of_whole_list && listing->port.layer == first->port.layer &&
                        listing->port.rate_gbps == first->port.rate_gbps &&
                        listing->port.members <= 1 &&
                        strcmp(listing->host.text, first->host.text) == 0;
        }
        most = is_whole && count > most ? count : most;
    }
    return most;
}

static void suggest_idle_ports(gp_import *import, const gp_run *run, uint32_t ports)
{
    const gp_text text = gp_text_of("NCCL used %.0f of the %u ports that are up",
                                    run->settings.number[GP_SET_ADAPTERS], ports);
    gp_findings_add(&import->findings, NULL,
                    (gp_finding){GP_SUGGESTS_FAULT, GP_FAULT_ONE_PORT, .text = text.text,
                                 .source = {.file = run->file}});
}

void gp_count_adapters(gp_import *import, gp_run *run)
{
    gp_settings *own = &run->settings;
    if (!gp_names_collective(own) || own->number[GP_SET_NODES] < 2 ||
        gp_settings_has(own, GP_SET_PORTS) || gp_settings_has(own, GP_SET_PCIE_LINKS))
        return;
    const uint32_t count = ports_up(&import->devices);
    const double gpus = own->number[GP_SET_GPUS];
    if (own->origin[GP_SET_ADAPTERS] == GP_FROM_FILE &&
        own->number[GP_SET_ADAPTERS] < fmin(count, gpus))
        suggest_idle_ports(import, run, count);
    if (count == 0 || count >= gpus || gp_settings_has(own, GP_SET_ADAPTERS) ||
        gp_settings_has(own, GP_SET_SERVER_ADAPTERS) || gp_settings_has(own, GP_SET_SERVER))
        return;
    gp_settings_put(own, GP_SET_ADAPTERS, count, GP_FROM_INVENTORY);
    gp_warn(
        &import->warnings,
        "a node is taken to have %u adapter%s, as so many ports are up; if not, give --adapters",
        count, count == 1 ? "" : "s");
}
