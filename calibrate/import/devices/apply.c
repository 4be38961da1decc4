/* Laying inventories, a scenario and flags over imported runs. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "calibrate/import/devices/apply.h"
#include "calibrate/import/devices/inventory.h"
#include "model/hardware/link.h"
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

/* Of one device's listings, one that counts the members; of two devices, the faster. */
static bool outranks(const gp_device *port, const gp_device *other)
{
    const gp_ethernet_port *a = &port->ethernet, *b = &other->ethernet;
    if (strcmp(port->name, other->name) == 0 && a->is_count_assumed != b->is_count_assumed)
        return b->is_count_assumed;
    return a->members * a->link.width > b->members * b->link.width;
}

/* The least that an end's RoCE port carries over all its members; 0 if there is none. */
static double weigh_bonds(gp_import *import)
{
    double least_bps = 0;
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_device *best = NULL;
        for (size_t i = 0; i < import->device_count; i++) {
            const gp_device *port = &import->devices[i];
            if (port->is_meant && port->end == end && port->ethernet.link.width &&
                (!best || outranks(port, best)))
                best = port;
        }
        if (!best)
            continue;
        gp_warn_of_bond(best->label, best->ethernet, &import->warnings);
        const double whole_bps = best->ethernet.members * gp_link_data_bps(best->link);
        least_bps = least_bps > 0 ? fmin(least_bps, whole_bps) : whole_bps;
    }
    return least_bps;
}

/* A link that the user gives in place of the inventory's is not that of the bond's members. */
static void spread_over_bond(const gp_import *import, double whole_bps, gp_settings *laid)
{
    if (gp_settings_same(&import->inventory, GP_SET_LINK, laid, GP_SET_LINK))
        gp_bond_spread(whole_bps, laid);
}

static bool counts_members(const gp_import *import)
{
    for (size_t i = 0; i < import->device_count; i++) {
        const gp_device *port = &import->devices[i];
        if (port->is_meant && port->ethernet.link.width && !port->ethernet.is_count_assumed)
            return true;
    }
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
            gp_bond_spread_to_carry(row->value, &run->settings);
    }
}

void gp_import_apply(gp_import *import, const gp_settings *given)
{
    const gp_measurements *table = &import->measurements;
    const double whole_bps = weigh_bonds(import);
    bool some_are_unnamed = false;
    for (size_t i = 0; i < table->run_count; i++)
        some_are_unnamed |= !gp_settings_has(&table->runs[i].settings, GP_SET_BENCHMARK);

    for (size_t i = 0; i < table->run_count; i++) {
        gp_settings *own = &table->runs[i].settings, laid = import->inventory;
        gp_settings_merge(&laid, given);
        gp_settings_unset(&laid, GP_SET_SIZE);
        if (some_are_unnamed && gp_settings_has(own, GP_SET_BENCHMARK))
            gp_settings_unset(&laid, GP_SET_BENCHMARK);
        gp_settings_merge(&laid, own);
        drop_other_port(&table->runs[i], &laid, &import->warnings);
        keep_benchmarks_mtu(&laid);
        spread_over_bond(import, whole_bps, &laid);
        warn_of_overrides(own, &laid, &import->warnings);
        *own = laid;
    }
    if (!counts_members(import))
        count_members_by_figures(import);
    apply_size(import, given);
    gp_import_find_half_widths(import, given);

    /* Figures that are typed, and predictions, have only the inventory and the given settings. */
    gp_settings laid = import->inventory;
    gp_settings_merge(&laid, given);
    spread_over_bond(import, whole_bps, &laid);
    if (laid.origin[GP_SET_LINK_RATE] == GP_FROM_INVENTORY)
        gp_settings_copy(&import->inventory, GP_SET_LINK_RATE, &laid, GP_SET_LINK_RATE);
}
