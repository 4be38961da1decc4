#include "sim/study/plan/configurations.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/array.h"
#include "model/catalogue/cable_types.h"
#include "model/catalogue/top_link.h"
#include "sim/study/whatif/override.h"

enum { NARROWEST_SLOT = 8 }; /* adapters are sold for x8 and x16 slots */
enum { MOST_ADAPTERS = 8 };  /* as many as a large server has */

static gp_status add(gp_configurations *list, gp_configuration hardware, gp_error *error)
{
    GP_TRY(GP_ARRAY_GROW(list->items, list->count, list->capacity, error));
    list->items[list->count++] = hardware;
    return GP_OK;
}

/* NULL if the setting names no part. */
static const gp_part *named_part(const gp_configurations *list, const gp_settings *settings,
                                 gp_part_kind kind, gp_setting setting)
{
    const gp_part *part;
    return gp_catalogue_find(list->sources->catalogue, kind, gp_settings_name(settings, setting),
                             &part, NULL) == GP_OK
               ? part
               : NULL;
}

static bool has_sold_cables(const gp_configurations *list, const gp_system *system)
{
    const gp_cable_choice choice = gp_cable_choice_of(list->sources->catalogue, system);
    return choice.is_sold || !choice.is_known;
}

/* Extenders that name no top rate stand for whichever are sold. Others have their own reach. */
static bool extenders_exist(const gp_configurations *list, const gp_system *system)
{
    const double length_m = gp_longest_cable_m(system);
    const gp_settings *settings = &system->settings;
    const gp_part *part = named_part(list, settings, GP_PART_SWITCH, GP_SET_SWITCH);
    if (gp_settings_has(settings, GP_SET_SWITCH_REACH))
        return settings->number[GP_SET_SWITCH_REACH] >= length_m;
    return (part && part->is_users) ||
           gp_extender_sold(list->sources->catalogue, system->link, length_m);
}

/* Whether it can run the user's settings. Also finds out whether it is sold. */
static bool resolve(const gp_configurations *list, gp_configuration *hardware, gp_system *system)
{
    const gp_settings choices = gp_configuration_choices(hardware, list->given);
    const gp_settings settings = gp_changed(list->given, &choices);
    if (gp_system_resolve(list->sources, &settings, system, NULL, NULL) != GP_OK)
        return false;
    const gp_part *part = named_part(list, &system->settings, GP_PART_SWITCH, GP_SET_SWITCH);
    hardware->is_sold = (hardware->adapter->is_sold || gp_settings_has(&list->fixed, GP_SET_HCA)) &&
                        gp_ports_are_sold(system) && has_sold_cables(list, system) &&
                        ((part && part->is_sold) || gp_settings_has(&list->fixed, GP_SET_LINK) ||
                         gp_settings_has(list->given, GP_SET_SWITCH));
    return true;
}

static gp_status add_extended(gp_configurations *list, gp_configuration hardware, int most_links,
                              gp_error *error)
{
    hardware.is_extended = true;
    for (hardware.links = 1; hardware.links <= most_links; hardware.links++)
        GP_TRY(add(list, hardware, error));
    return GP_OK;
}

/* Whether a cable holds more than a lane can have credits for. */
static bool starves(const gp_system *system)
{
    const gp_hop *hop = &system->hops[system->longest_hop];
    return system->protocol == GP_INFINIBAND &&
           2 * hop->delay_s * hop->rate_bps / 8 >
               GP_CREDIT_BLOCK_BYTES * system->settings.number[GP_SET_CREDIT_LIMIT];
}

/* Extenders run at their own rate. Several are worth having only where one plain link starves. */
static gp_status add_extenders(gp_configurations *list, gp_configuration hardware,
                               const gp_system *plain, gp_error *error)
{
    const gp_catalogue *catalogue = list->sources->catalogue;
    const gp_hop *hop = &plain->hops[plain->longest_hop];
    hardware.extender = gp_extender_sold(catalogue, hardware.link, hop->length_m);
    gp_system system;
    if (!hardware.extender || gp_settings_has(list->given, GP_SET_SWITCH) ||
        !resolve(list, &hardware, &system))
        return GP_OK;
    const gp_settings *settings = &system.settings;
    if (!gp_settings_has(list->given, GP_SET_LINK) &&
        gp_settings_has(settings, GP_SET_SWITCH_LINK) &&
        !gp_settings_same(settings, GP_SET_LINK, settings, GP_SET_SWITCH_LINK))
        return GP_OK;
    return add_extended(list, hardware, starves(plain) ? MOST_ADAPTERS : 1, error);
}

/* From HDR on, long optics are sold for switches whose buffers and credit limit are not public. */
static gp_status add_deep_buffers(gp_configurations *list, gp_configuration hardware,
                                  gp_error *error)
{
    gp_system system;
    hardware.has_deep_buffers = true;
    if (hardware.link.speed < GP_HDR || gp_settings_has(list->given, GP_SET_BUFFER) ||
        !resolve(list, &hardware, &system) || !gp_is_between_switches(&system) ||
        !has_sold_cables(list, &system))
        return GP_OK;
    return add(list, hardware, error);
}

static gp_status add_paths(gp_configurations *list, gp_configuration hardware, gp_error *error)
{
    gp_system system;
    if (!resolve(list, &hardware, &system))
        return add(list, hardware, error); /* so that the search can say why it cannot be */
    if (!gp_ports_are_sold(&system) &&
        !(gp_settings_has(&list->fixed, GP_SET_HCA) && gp_settings_has(&list->fixed, GP_SET_LINK)))
        return GP_OK;
    if (gp_has_extenders(&system))
        return extenders_exist(list, &system) ||
                       (gp_settings_has(list->given, GP_SET_LINK) &&
                        !gp_settings_has(&system.settings, GP_SET_SWITCH_REACH))
                   ? add_extended(list, hardware, MOST_ADAPTERS, error)
                   : GP_OK;
    GP_TRY(add(list, hardware, error));
    if (system.protocol != GP_INFINIBAND || gp_longest_cable_m(&system) <= GP_LONG_CABLE_M)
        return GP_OK;
    GP_TRY(add_deep_buffers(list, hardware, error));
    return add_extenders(list, hardware, &system, error);
}

/* Several ports are no cure for a lack of credits, and extenders are multiplied in their own way.
 * The far end may be stated to have fewer. */
static gp_status add_several(gp_configurations *list, gp_configuration hardware, gp_error *error)
{
    gp_system system;
    if (!resolve(list, &hardware, &system) || !gp_ports_are_sold(&system) ||
        gp_has_extenders(&system) ||
        gp_port_count(&system.nodes[GP_NEAR].server) < (uint32_t)gp_cables_of(&hardware))
        return GP_OK;
    if (!starves(&system))
        GP_TRY(add(list, hardware, error));
    return system.protocol == GP_INFINIBAND && gp_longest_cable_m(&system) > GP_LONG_CABLE_M
               ? add_deep_buffers(list, hardware, error)
               : GP_OK;
}

/* Whether each port and PCIe link that the plan added to `one` has something to carry. Nobody buys
 * a second PCIe link before a wider slot, nor more than two ports but of full-size cards at full
 * rate.
 */
static bool is_of_use(const gp_configurations *list, const gp_configuration *one,
                      const gp_configuration *several, int most_adapters)
{
    const gp_settings *fixed = &list->fixed;
    const double link_bps = gp_link_data_bps(one->link), slot_bps = gp_slot_data_bps(one->slot);
    const double wires_bps = several->ports * link_bps, slots_bps = several->pcie_links * slot_bps;
    const bool could_widen =
        one->slot.lanes < GP_MOST_LANES && !gp_slot_decode(fixed->number[GP_SET_PCIE]).lanes;
    const bool is_full_rate =
        gp_settings_has(fixed, GP_SET_LINK) ||
        (link_bps >= one->adapter_bps &&
         (one->adapter_slot.lanes == GP_MOST_LANES || gp_settings_has(fixed, GP_SET_HCA)));
    if (several->ports > one->ports && slots_bps <= link_bps)
        return false;
    if (several->pcie_links > one->pcie_links &&
        (could_widen || slot_bps > GP_SLOT_MARGIN * wires_bps))
        return false;
    if (gp_cables_of(several) > 2 * gp_cables_of(one) && !is_full_rate)
        return false;
    return several->adapters == most_adapters ||
           several->adapters * fmin(wires_bps, slots_bps) >= list->least_bps;
}

static int least_count(const gp_configurations *list, gp_setting setting)
{
    return (int)fmax(1, list->fixed.number[setting]);
}

static int most_count(const gp_configurations *list, const gp_configuration *one,
                      gp_setting setting, double most)
{
    const bool is_fixed = gp_settings_has(&list->fixed, setting);
    const bool is_offered = one->adapter->is_sold || gp_settings_has(&list->fixed, GP_SET_HCA);
    return list->may_multiply && is_offered && !is_fixed ? (int)most : least_count(list, setting);
}

/* `one` has the least counts. Cards are offered with up to two ports and two PCIe links. */
static gp_status add_counts(gp_configurations *list, const gp_configuration *one, gp_error *error)
{
    const double present = list->fixed.number[GP_SET_SERVER_ADAPTERS];
    const int adapters = most_count(list, one, GP_SET_ADAPTERS, present ? present : MOST_ADAPTERS);
    const int ports = most_count(list, one, GP_SET_PORTS, 2);
    const int links = most_count(list, one, GP_SET_PCIE_LINKS, 2);
    GP_TRY(add_paths(list, *one, error));
    gp_configuration each = *one;
    for (each.adapters = one->adapters; each.adapters <= adapters; each.adapters++)
        for (each.ports = one->ports; each.ports <= ports; each.ports++)
            for (each.pcie_links = one->pcie_links; each.pcie_links <= links; each.pcie_links++)
                if (gp_configuration_compare(&each, one) != 0 &&
                    is_of_use(list, one, &each, adapters))
                    GP_TRY(add_several(list, each, error));
    return GP_OK;
}

/* An older slot than the adapter's last but one saves nothing that anyone would plan for, nor does
 * one that is older than the user's servers. */
static gp_status add_slots(gp_configurations *list, gp_configuration hardware, gp_error *error)
{
    const gp_settings *given = &list->fixed;
    gp_slot most = hardware.adapter_slot;
    int older = 1;
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_part *host =
            named_part(list, given, GP_PART_HOST, gp_setting_at(GP_SET_HOST, end));
        if (!host || (end == GP_PEER && gp_settings_has(given, gp_setting_at(GP_SET_PCIE, end))))
            continue;
        const gp_slot best =
            gp_slot_decode(gp_part_values(list->sources->catalogue, host).number[GP_SET_PCIE]);
        most.generation =
            best.generation ? (int)fmin(most.generation, best.generation) : most.generation;
        most.lanes = best.lanes ? (int)fmin(most.lanes, best.lanes) : most.lanes;
        older = 0;
    }
    gp_slot least = {(int)fmax(1, most.generation - older), (int)fmin(NARROWEST_SLOT, most.lanes)};
    const gp_slot fixed = gp_slot_decode(given->number[GP_SET_PCIE]);
    if (fixed.generation)
        least.generation = most.generation = fixed.generation;
    if (fixed.lanes)
        least.lanes = most.lanes = fixed.lanes;
    for (int generation = least.generation; generation <= most.generation; generation++) {
        for (int lanes = least.lanes; lanes <= most.lanes; lanes *= 2) {
            hardware.slot = (gp_slot){generation, lanes};
            GP_TRY(add_counts(list, &hardware, error));
        }
    }
    return GP_OK;
}

/* Settings that only one of the two fabrics has say which is wanted. */
static bool suits_fabric(const gp_settings *given, gp_link link)
{
    if (link.speed == GP_ETHERNET)
        return !gp_settings_has(given, GP_SET_VLS) && !gp_settings_has(given, GP_SET_CREDIT_LIMIT);
    return !gp_settings_has(given, GP_SET_ROCE) && !gp_settings_has(given, GP_SET_PFC_HEADROOM);
}

static gp_status add_links(gp_configurations *list, const gp_part *adapter, gp_error *error)
{
    const gp_catalogue *catalogue = list->sources->catalogue;
    const gp_settings *given = &list->fixed;
    const gp_slot capable = gp_slot_decode(gp_part_number(catalogue, adapter, GP_SET_HCA_PCIE));
    if (!capable.generation || !capable.lanes)
        return GP_OK;
    const gp_part *stated = named_part(list, given, GP_PART_SWITCH, GP_SET_SWITCH);
    const bool is_fixed = gp_settings_has(given, GP_SET_LINK);
    gp_link link;
    for (size_t i = 0; gp_sold_link(i, &link) && !(is_fixed && i > 0); i++) {
        if (is_fixed)
            link = gp_link_decode(given->number[GP_SET_LINK]);
        else if (!suits_fabric(given, link) ||
                 (stated && !gp_part_can_run(catalogue, stated, link)))
            continue;
        const double fastest = gp_part_number(
            catalogue, adapter, link.speed == GP_ETHERNET ? GP_SET_HCA_ETHERNET : GP_SET_HCA_LINK);
        const gp_configuration hardware = {
            .adapter = adapter,
            .link = link,
            .adapters = least_count(list, GP_SET_ADAPTERS),
            .ports = least_count(list, GP_SET_PORTS),
            .pcie_links = least_count(list, GP_SET_PCIE_LINKS),
            .is_built_in = list->fixed.origin[GP_SET_PCIE_LINKS] == GP_FROM_CATALOGUE,
            .links = 1,
            .adapter_slot = capable,
            .adapter_bps = gp_link_data_bps(gp_link_decode(fastest))};
        /* What the user fixed is tried regardless, so that the refusal can say why it cannot be. */
        if (gp_part_can_run(catalogue, adapter, link) ||
            (is_fixed && gp_settings_has(given, GP_SET_HCA)))
            GP_TRY(add_slots(list, hardware, error));
    }
    return GP_OK;
}

static gp_status refuse_empty(const gp_configurations *list, gp_error *error)
{
    gp_system system;
    GP_TRY(gp_system_resolve(list->sources, list->given, &system, NULL, error));
    if (!gp_has_extenders(&system))
        return GP_REFUSE(error, "no adapter of the catalogue can run this set-up");
    return GP_REFUSE(error, "no such range extenders are sold for %s; leave --switch out",
                     gp_length_text(gp_longest_cable_m(&system)).text);
}

/* A server that is named, or is a named GPU's usual one, comes with its parts, unless the user's
 * settings have displaced them. If they do not resolve, the search will say why. */
static void fix_server_parts(gp_configurations *list)
{
    static const gp_setting OWN[] = {GP_SET_HCA, GP_SET_HOST, GP_SET_LINK, GP_SET_PCIE_LINKS,
                                     GP_SET_SERVER_ADAPTERS};
    gp_system system;
    list->fixed = *list->given;
    if (gp_system_resolve(list->sources, list->given, &system, NULL, NULL) != GP_OK)
        return;
    const gp_settings *resolved = &system.settings;
    const gp_part *part = named_part(list, resolved, GP_PART_SERVER, GP_SET_SERVER);
    if (!part)
        return;
    const gp_settings server = gp_part_values(list->sources->catalogue, part);
    for (size_t i = 0; i < GP_COUNT(OWN); i++)
        if (gp_settings_has(&server, OWN[i]) && gp_settings_same(&server, OWN[i], resolved, OWN[i]))
            gp_settings_copy(&list->fixed, OWN[i], resolved, OWN[i]);
    if (!gp_settings_has(&server, GP_SET_HOST) || !gp_settings_has(&list->fixed, GP_SET_HOST) ||
        !gp_settings_has(&list->fixed, GP_SET_HCA))
        return;
    gp_settings_copy(&list->fixed, GP_SET_PCIE, resolved, GP_SET_PCIE);
    gp_assume(&list->fixed, GP_SET_PCIE_LINKS, 1, GP_FROM_CATALOGUE);
}

/* A current adapter that no published run stands behind, so that even its latency is a guess, is
 * planned with only if it is named. One that is not yet sold serves only a link that is named. */
static bool is_candidate(const gp_configurations *list, const gp_part *part)
{
    const gp_catalogue *catalogue = list->sources->catalogue;
    if (part->kind != GP_PART_HCA || part->is_family)
        return false;
    if (gp_is_unsold_variant(catalogue, part))
        return gp_settings_has(list->given, GP_SET_LINK);
    return part->is_users || !part->is_sold ||
           gp_part_values(catalogue, part).mark[GP_SET_HCA_LATENCY] != GP_GUESSED;
}

gp_status gp_configurations_list(gp_configurations *list, gp_error *error)
{
    const gp_catalogue *catalogue = list->sources->catalogue;
    const gp_part *fixed = NULL;
    fix_server_parts(list);
    if (gp_settings_has(&list->fixed, GP_SET_HCA))
        GP_TRY(gp_catalogue_find(catalogue, GP_PART_HCA, gp_settings_name(&list->fixed, GP_SET_HCA),
                                 &fixed, error));
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (fixed ? part == fixed : is_candidate(list, part))
            GP_TRY(add_links(list, part, error));
    }
    if (!list->count)
        return refuse_empty(list, error);
    qsort(list->items, list->count, sizeof *list->items, gp_configuration_compare);
    return GP_OK;
}
