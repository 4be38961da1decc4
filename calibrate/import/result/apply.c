#include "calibrate/import/result/apply.h"

#include <string.h>
#include <strings.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/import/result/adapter_count.h"
#include "calibrate/import/result/binding.h"
#include "calibrate/import/result/noted.h"
#include "calibrate/import/result/ranks.h"
#include "calibrate/import/result/run_inventory.h"
#include "calibrate/import/result/sources.h"
#include "model/workload/benchmark.h"

/* A port's MTU is only a ceiling for a benchmark that asks for a smaller one of its own. */
static void keep_benchmarks_mtu(gp_settings *settings)
{
    const gp_benchmark *benchmark;
    if (settings->origin[GP_SET_MTU] != GP_FROM_INVENTORY ||
        gp_benchmark_find(gp_settings_name(settings, GP_SET_BENCHMARK), &benchmark, NULL) != GP_OK)
        return;
    gp_settings defaults = {0};
    gp_benchmark_fill(benchmark, &defaults);
    if (gp_settings_has(&defaults, GP_SET_MTU) &&
        defaults.number[GP_SET_MTU] < settings->number[GP_SET_MTU])
        gp_settings_unset(settings, GP_SET_MTU);
}

/* A run over RoCE was not made on an InfiniBand port, nor the other way round. */
static void drop_other_port(const gp_run *run, gp_settings *laid, gp_warnings *warnings)
{
    const char *layer = gp_run_label(run, "link-layer");
    const bool is_ethernet = gp_link_decode(laid->number[GP_SET_LINK]).speed == GP_ETHERNET;
    if (!*layer || !gp_settings_has(laid, GP_SET_LINK) ||
        is_ethernet == (strcasecmp(layer, "Ethernet") == 0))
        return;
    const bool is_dropped = laid->origin[GP_SET_LINK] == GP_FROM_INVENTORY;
    gp_warn(warnings, "%s: a run says that it was over %.20s, but the link is given as %s%s",
            run->file, layer, gp_settings_text(laid, GP_SET_LINK).text,
            is_dropped ? "; that port's link is not used for it" : "");
    for (gp_setting setting = 0; is_dropped && setting < GP_SET_HCA; setting++)
        if (laid->origin[setting] == GP_FROM_INVENTORY)
            gp_settings_unset(laid, setting);
}

static void warn_of_overrides(const gp_settings *own, const gp_settings *laid,
                              gp_warnings *warnings)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(own, setting) && !gp_settings_same(own, setting, laid, setting))
            gp_warn(warnings, "--%s %s replaces the %s that the input states",
                    gp_setting_name(setting).text, gp_settings_text(laid, setting).text,
                    gp_settings_text(own, setting).text);
}

static void apply_size(gp_import *import, const gp_settings *given)
{
    const double bytes = given->number[GP_SET_SIZE];
    bool is_used = false;
    for (size_t i = 0; bytes > 0 && i < import->measurements.row_count; i++) {
        gp_measurement *row = &import->measurements.rows[i];
        if (row->size_bytes == 0 && !row->is_empty_message)
            row->size_bytes = bytes;
        is_used |= row->size_bytes == bytes;
    }
    if (given->origin[GP_SET_SIZE] == GP_FROM_FLAG && import->measurements.row_count && !is_used)
        gp_warn(&import->warnings, "every result states its own size, so --size changes none");
}

/* Another link than a member's, or a rate, may be the user's word for all the members together. */
static bool describes_whole_bond(const gp_settings *laid, const gp_settings *inventory)
{
    return laid->origin[GP_SET_PORTS] == GP_FROM_INVENTORY &&
           gp_settings_has(inventory, GP_SET_PORTS) &&
           (gp_settings_has(laid, GP_SET_LINK_RATE) ||
            !gp_settings_same(laid, GP_SET_LINK, inventory, GP_SET_LINK));
}

static bool counts_members(const gp_inventory *inventory)
{
    GP_EACH_LISTING (listing, inventory)
        if (listing->is_chosen && listing->port.members && listing->port.link.width &&
            !listing->port.is_count_assumed)
            return true;
    return false;
}

/* Where nothing counts a bond's members, or says whether a given link is one of them or all, a
 * run that names the bond has as many as its figure needs. */
static void count_members_by_figures(gp_import *import)
{
    const gp_measurements *table = &import->measurements;
    for (size_t i = 0; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        gp_run *run = &table->runs[row->run];
        if (row->metric == GP_GOODPUT && gp_is_bond_name(gp_run_label(run, "device")))
            gp_bond_put_ports_to_carry(row->value, &run->settings);
    }
}

/* Whether the cards that are listed by address are several functions of one, as 3b:00.0 and .1. */
static bool lists_one_card(const gp_inventory *inventory)
{
    const char *first = NULL;
    bool has_several = false;
    GP_EACH_LISTING (listing, inventory) {
        const char *address = gp_listing_address(listing);
        if (listing->kind != GP_RDMA_DEVICE || listing->end != GP_NEAR || !strchr(address, '.'))
            continue;
        first = first ? first : address;
        if (strncmp(first, address, strcspn(first, ".") + 1) != 0)
            return false;
        has_several |= strcmp(first, address) != 0;
    }
    return has_several;
}

/* UCX's list of devices does not show whether two share a card. An inventory may. A server or host
 * that is named may have one adapter that shows as several, as GB10 does. */
static void settle_rails(gp_import *import, const gp_settings *given, gp_run *run)
{
    gp_settings *own = &run->settings;
    if (own->origin[GP_SET_ADAPTERS] != GP_FROM_INVENTORY)
        return;
    const double rails = own->number[GP_SET_ADAPTERS];
    gp_settings_unset(own, GP_SET_ADAPTERS);
    if (gp_settings_has(given, GP_SET_ADAPTERS) || gp_settings_has(given, GP_SET_PORTS))
        return;
    const bool has_one_card = lists_one_card(&import->devices);
    if (gp_settings_has(given, GP_SET_SERVER) || gp_settings_has(given, GP_SET_HOST) ||
        given->number[GP_SET_SERVER_ADAPTERS] == 1 || given->number[GP_SET_PCIE_LINKS] > 1 ||
        import->inventory.number[GP_SET_PCIE_LINKS] > 1 ||
        gp_settings_has(&import->inventory, GP_SET_PORTS) || (has_one_card && rails > 2)) {
        gp_warn(&import->warnings,
                "%s: UCX was given %.0f devices; if they are separate adapters or ports, say so "
                "with --adapters or --ports",
                run->file, rails);
        return;
    }
    gp_settings_put(own, has_one_card ? GP_SET_PORTS : GP_SET_ADAPTERS, rails, GP_FROM_INVENTORY);
    gp_warn(&import->warnings, "%s: UCX's devices are taken to be %.0f %s; if not, give --%s",
            run->file, rails, has_one_card ? "ports of the one card that is listed" : "adapters",
            has_one_card ? "adapters" : "ports");
}

/* Plain verbs tests never ask for a path record. */
static void drop_path_rate(const gp_run *run, gp_settings *laid)
{
    if (laid->origin[GP_SET_RATE_LIMIT] == GP_FROM_INVENTORY &&
        strcmp(gp_run_label(run, "rdma-cm"), "no") == 0)
        gp_settings_unset(laid, GP_SET_RATE_LIMIT);
}

static bool shows_gpus(const gp_import *import)
{
    bool has_some = gp_settings_has(&import->inventory, GP_SET_GPUS);
    GP_EACH_LISTING (listing, &import->devices)
        has_some |= listing->kind == GP_GPU;
    return has_some || import->inventory.number[GP_SET_SERVER_GPUS] > 0;
}

/* ACS costs nothing but to traffic that a switch could have passed straight to a GPU. */
static void check_acs(gp_import *import, int end)
{
    const gp_setting setting = gp_setting_at(GP_SET_ACS, end);
    const gp_listing *bridge = NULL;
    GP_EACH_LISTING (own, &import->devices)
        if (own->end == end && own->pci.acs == GP_ACS_REDIRECTS && !own->is_root_port &&
            (own->kind == GP_BRIDGE || !*own->name.text) &&
            (!bridge || own->is_switch_port > bridge->is_switch_port))
            bridge = own;
    if (!bridge || !import->inventory.number[setting])
        return;
    gp_findings_add(
        &import->findings, &import->warnings,
        (gp_finding){
            bridge->is_switch_port && shows_gpus(import) ? GP_SHOWS_FAULT : GP_SUGGESTS_FAULT,
            GP_FAULT_ACS, setting, "yes", "no",
            gp_string(
                &import->findings.texts,
                "ACS at %s sends any traffic between a GPU and an adapter through the root complex",
                *bridge->name.text ? gp_listing_name(bridge, true).text : "some PCIe port"),
            "Turn ACS off in the BIOS, or with setpci on the switch's ports. A virtual "
            "machine needs ACS, so turn on ATS in the adapter there.",
            gp_listing_source(bridge, GP_LISTED_ACS)});
}

/* Of the links that have an inventory's rate, it is the one that the user names. */
static void name_likely_link(gp_settings *read, gp_link stated)
{
    const gp_link likely = gp_link_decode(read->number[GP_SET_LINK]);
    if (read->origin[GP_SET_LINK] == GP_FROM_CATALOGUE && stated.width &&
        gp_same_fabric(likely, stated) &&
        gp_link_advertised_bps(likely) == gp_link_advertised_bps(stated))
        read->number[GP_SET_LINK] = gp_link_encode(stated);
}

void gp_import_apply(gp_import *import, const gp_settings *given)
{
    const gp_link stated = gp_link_decode(given->number[GP_SET_LINK]);
    name_likely_link(&import->likely, stated);
    name_likely_link(&import->inventory, stated);
    const gp_measurements *table = &import->measurements;
    gp_host_port bonds[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++)
        bonds[end] = gp_hosts_ethernet_port(&import->devices.ends[end], &import->warnings);
    gp_bond_put_ports(bonds, &import->inventory);
    gp_import_use_notes(import, given);
    gp_import_place_bound_runs(import);
    bool some_are_unnamed = false;
    for (size_t i = 0; i < table->run_count; i++)
        some_are_unnamed |= !gp_settings_has(&table->runs[i].settings, GP_SET_BENCHMARK);

    const gp_inventory_hosts hosts = gp_inventory_hosts_of(import);
    for (size_t i = 0; i < table->run_count; i++) {
        settle_rails(import, given, &table->runs[i]);
        gp_settings *own = &table->runs[i].settings;
        gp_settings laid = gp_inventory_of_run(import, &hosts, &table->runs[i]);
        gp_settings_merge(&laid, given);
        gp_settings_unset(&laid, GP_SET_SIZE);
        if (some_are_unnamed && gp_settings_has(own, GP_SET_BENCHMARK))
            gp_settings_unset(&laid, GP_SET_BENCHMARK);
        gp_settings_merge(&laid, own);
        drop_other_port(&table->runs[i], &laid, &import->warnings);
        drop_path_rate(&table->runs[i], &laid);
        keep_benchmarks_mtu(&laid);
        if (describes_whole_bond(&laid, &import->inventory))
            gp_settings_unset(&laid, GP_SET_PORTS);
        warn_of_overrides(own, &laid, &import->warnings);
        *own = laid;
        gp_run_settle_ranks(&table->runs[i]);
        gp_count_adapters(import, &table->runs[i]);
    }
    if (!counts_members(&import->devices))
        count_members_by_figures(import);
    apply_size(import, given);
    gp_import_state_sources(import);
    gp_inventory_check_ports(&import->devices, stated, table, &import->findings, &import->warnings);
    gp_inventory_check_slots(&import->devices, stated, &import->findings);
    for (int end = 0; !table->run_count && !gp_settings_has(given, GP_SET_ACS) && end < GP_ENDS;
         end++)
        check_acs(import, end);

    /* Figures that are typed, and predictions, have only the inventory and the given settings. */
    gp_settings laid = import->inventory;
    gp_settings_merge(&laid, given);
    if (describes_whole_bond(&laid, &import->inventory))
        gp_settings_unset(&import->inventory, GP_SET_PORTS);
}

void gp_import_use_trained_link(gp_import *import)
{
    bool is_low = false;
    GP_EACH_FINDING (finding, &import->findings)
        is_low |= finding->type == GP_SHOWS_FAULT && finding->kind == GP_FAULT_LINK_RATE;
    if (!is_low)
        return;
    const gp_inventory_hosts hosts = gp_inventory_hosts_of(import);
    for (size_t i = 0; i < import->measurements.run_count; i++) {
        gp_run *run = &import->measurements.runs[i];
        if (run->settings.origin[GP_SET_LINK] != GP_FROM_FLAG)
            continue;
        const gp_settings listed = gp_inventory_of_run(import, &hosts, run);
        const gp_settings *read = gp_settings_has(&listed, GP_SET_LINK) ? &listed : &import->likely;
        if (gp_settings_has(read, GP_SET_LINK))
            gp_settings_copy(&run->settings, GP_SET_LINK, read, GP_SET_LINK);
    }
}
