#include "calibrate/import/result/adapter_count.h"

#include <string.h>

#include "model/workload/benchmark.h"

/* Of the near end, by the tool that lists the most. Only those that could be meant count, and they
 * must be alike, since a node's other ports may be for storage. */
static uint32_t ports_up(const gp_inventory *inventory)
{
    uint32_t most = 0;
    for (const char *const *tool = inventory->tools; *tool; tool++) {
        const gp_listing *first = NULL;
        uint32_t count = 0;
        bool is_whole = true;
        GP_EACH_LISTING (listing, inventory) {
            if (!gp_listing_is_meant(listing, *tool, GP_NEAR) || listing->port.state != GP_PORT_UP)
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

void gp_count_adapters(gp_import *import, gp_run *run)
{
    gp_settings *own = &run->settings;
    const gp_benchmark *benchmark;
    if (gp_benchmark_find(gp_settings_name(own, GP_SET_BENCHMARK), &benchmark, NULL) != GP_OK ||
        benchmark->pattern != GP_COLLECTIVE || gp_settings_has(own, GP_SET_ADAPTERS) ||
        gp_settings_has(own, GP_SET_PORTS) || gp_settings_has(own, GP_SET_PCIE_LINKS) ||
        gp_settings_has(own, GP_SET_SERVER_ADAPTERS) || gp_settings_has(own, GP_SET_SERVER))
        return;
    const uint32_t count = ports_up(&import->devices);
    if (count == 0 || count >= own->number[GP_SET_GPUS] || own->number[GP_SET_NODES] < 2)
        return;
    gp_settings_put(own, GP_SET_ADAPTERS, count, GP_FROM_INVENTORY);
    gp_warn(
        &import->warnings,
        "a node is taken to have %u adapter%s, as so many ports are up; if not, give --adapters",
        count, count == 1 ? "" : "s");
}
