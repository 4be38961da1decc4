#include "sim/study/plan/configurations.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/array.h"
#include "model/catalogue/cable_types.h"
#include "model/catalogue/top_link.h"
#include "sim/study/prediction/cable_choice.h"
#include "sim/study/whatif/override.h"

enum { NARROWEST_SLOT = 8 };      /* adapters are sold for x8 and x16 slots */
enum { MOST_EXTENDED_LINKS = 8 }; /* as many adapters as a large server has */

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

static bool is_between_switches(const gp_system *system)
{
    return system->longest_hop > 0 && system->longest_hop + 1 < system->hop_count;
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
    hardware->is_sold = (hardware->adapter->is_sold || gp_settings_has(list->given, GP_SET_HCA)) &&
                        has_sold_cables(list, system) &&
                        ((part && part->is_sold) || gp_settings_has(list->given, GP_SET_LINK) ||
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
    const bool starves = 2 * hop->delay_s * hop->rate_bps / 8 >
                         GP_CREDIT_BLOCK_BYTES * plain->settings.number[GP_SET_CREDIT_LIMIT];
    return add_extended(list, hardware, starves ? MOST_EXTENDED_LINKS : 1, error);
}

/* From HDR on, long optics are sold for switches whose buffers and credit limit are not public. */
static gp_status add_deep_buffers(gp_configurations *list, gp_configuration hardware,
                                  gp_error *error)
{
    gp_system system;
    hardware.has_deep_buffers = true;
    if (hardware.link.speed < GP_HDR || gp_settings_has(list->given, GP_SET_BUFFER) ||
        !resolve(list, &hardware, &system) || !is_between_switches(&system) ||
        !has_sold_cables(list, &system))
        return GP_OK;
    return add(list, hardware, error);
}

static gp_status add_paths(gp_configurations *list, gp_configuration hardware, gp_error *error)
{
    gp_system system;
    if (!resolve(list, &hardware, &system))
        return add(list, hardware, error); /* so that the search can say why it cannot be */
    if (gp_has_extenders(&system))
        return extenders_exist(list, &system) ||
                       (gp_settings_has(list->given, GP_SET_LINK) &&
                        !gp_settings_has(&system.settings, GP_SET_SWITCH_REACH))
                   ? add_extended(list, hardware, MOST_EXTENDED_LINKS, error)
                   : GP_OK;
    GP_TRY(add(list, hardware, error));
    if (system.protocol != GP_INFINIBAND || gp_longest_cable_m(&system) <= GP_LONG_CABLE_M)
        return GP_OK;
    GP_TRY(add_deep_buffers(list, hardware, error));
    return add_extenders(list, hardware, &system, error);
}

/* An older slot than the adapter's last but one saves nothing that anyone would plan for, nor does
 * one that is older than the user's servers. */
static gp_status add_slots(gp_configurations *list, gp_configuration hardware, gp_error *error)
{
    const gp_settings *given = list->given;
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
            GP_TRY(add_paths(list, hardware, error));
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
    const gp_settings *given = list->given;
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
        const gp_configuration hardware = {.adapter = adapter,
                                           .link = link,
                                           .links = 1,
                                           .adapter_slot = capable,
                                           .adapter_bps =
                                               gp_link_data_bps(gp_link_decode(fastest))};
        /* What the user fixed is tried regardless, so that the refusal can say why it cannot be. */
        if (gp_part_can_run(catalogue, adapter, link) ||
            (is_fixed && gp_settings_has(given, GP_SET_HCA)))
            GP_TRY(add_slots(list, hardware, error));
    }
    return GP_OK;
}

/* The first two outweigh all the others. */
enum { DECISIVE_COSTS = 2, COSTS = 7 };

/* The dearest first. */
static void costs_of(const gp_configuration *hardware, double costs[COSTS])
{
    costs[0] = !hardware->is_sold;
    costs[1] = hardware->is_extended ? hardware->links : 0;
    costs[2] = gp_link_data_bps(hardware->link);
    costs[3] = hardware->adapter_bps;
    costs[4] = gp_slot_data_bps(hardware->adapter_slot);
    costs[5] = gp_slot_data_bps(hardware->slot);
    costs[6] = hardware->has_deep_buffers;
}

int gp_configuration_compare(const void *a, const void *b)
{
    const gp_configuration *hardware = a, *other = b;
    double ours[COSTS], theirs[COSTS];
    costs_of(hardware, ours);
    costs_of(other, theirs);
    for (size_t i = 0; i < COSTS; i++)
        if (ours[i] != theirs[i])
            return ours[i] < theirs[i] ? -1 : 1;
    if (hardware->link.speed != other->link.speed)
        return hardware->link.speed < other->link.speed ? -1 : 1;
    return hardware->adapter < other->adapter ? -1 : hardware->adapter > other->adapter;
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

gp_status gp_configurations_list(gp_configurations *list, gp_error *error)
{
    const gp_catalogue *catalogue = list->sources->catalogue;
    const gp_part *fixed = NULL;
    if (gp_settings_has(list->given, GP_SET_HCA))
        GP_TRY(gp_catalogue_find(catalogue, GP_PART_HCA, gp_settings_name(list->given, GP_SET_HCA),
                                 &fixed, error));
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (fixed ? part == fixed : part->kind == GP_PART_HCA && !part->is_family)
            GP_TRY(add_links(list, part, error));
    }
    if (!list->count)
        return refuse_empty(list, error);
    qsort(list->items, list->count, sizeof *list->items, gp_configuration_compare);
    return GP_OK;
}

gp_settings gp_configuration_choices(const gp_configuration *hardware, const gp_settings *given)
{
    gp_settings choices = {0};
    if (!gp_settings_has(given, GP_SET_HCA))
        gp_settings_put_name(&choices, GP_SET_HCA, hardware->adapter->name, GP_FROM_FLAG);
    if (!gp_settings_has(given, GP_SET_LINK))
        gp_settings_put(&choices, GP_SET_LINK, gp_link_encode(hardware->link), GP_FROM_FLAG);
    if (given->number[GP_SET_PCIE] != gp_slot_encode(hardware->slot))
        gp_settings_put(&choices, GP_SET_PCIE, gp_slot_encode(hardware->slot), GP_FROM_FLAG);
    if (hardware->extender)
        gp_settings_put_name(&choices, GP_SET_SWITCH, hardware->extender->name, GP_FROM_FLAG);
    if (!hardware->has_deep_buffers)
        return choices;
    if (!gp_settings_has(given, GP_SET_SWITCHES) && given->cable_count <= 1)
        gp_settings_put(&choices, GP_SET_SWITCHES, 2, GP_FROM_FLAG);
    static const gp_setting UNKNOWN[] = {GP_SET_BUFFER, GP_SET_CREDIT_LIMIT};
    for (size_t i = 0; i < GP_COUNT(UNKNOWN); i++)
        if (!gp_settings_has(given, UNKNOWN[i]))
            gp_settings_put(&choices, UNKNOWN[i], gp_setting_describe(UNKNOWN[i])->maximum,
                            GP_FROM_FLAG);
    return choices;
}

bool gp_configuration_exceeds(const gp_configuration *hardware, const gp_configuration *other)
{
    if (!gp_same_fabric(hardware->link, other->link))
        return false;
    double ours[COSTS], theirs[COSTS];
    costs_of(hardware, ours);
    costs_of(other, theirs);
    bool is_more = false;
    for (size_t i = 0; i < COSTS; i++) {
        if (ours[i] < theirs[i])
            return false;
        is_more |= ours[i] > theirs[i];
        if (is_more && i < DECISIVE_COSTS)
            return true;
    }
    return is_more;
}
