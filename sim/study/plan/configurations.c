#include "sim/study/plan/configurations.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/array.h"
#include "model/catalogue/cable_types.h"
#include "model/catalogue/link_lineup.h"
#include "model/catalogue/top_link.h"
#include "sim/study/whatif/override.h"

enum { NARROWEST_SLOT = 8 };      /* adapters are sold for x8 and x16 slots */
enum { MOST_EXTENDED_LINKS = 8 }; /* as many adapters as a large server has */

typedef struct listing {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    gp_builds builds;
} listing;

static gp_status add(listing *list, gp_build build, gp_error *error)
{
    gp_builds *builds = &list->builds;
    gp_build *items = gp_array_room(builds->items, builds->count, &builds->capacity, sizeof *items);
    if (!items)
        return GP_NO_MEMORY(error);
    builds->items = items;
    items[builds->count++] = build;
    return GP_OK;
}

/* NULL if the setting names no part. */
static const gp_part *named_part(const listing *list, const gp_settings *settings,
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

static bool is_extended(const gp_system *system)
{
    return system->settings.number[GP_SET_SWITCH_EXTENDS] != 0;
}

static bool has_sold_cables(const listing *list, const gp_system *system)
{
    const gp_cable_choice choice = gp_cable_choice_of(list->sources->catalogue, system);
    return choice.is_sold || !choice.is_known;
}

static bool resolve(const listing *list, const gp_build *build, gp_system *system)
{
    const gp_settings choices = gp_build_choices(build, list->given);
    const gp_settings settings = gp_changed(list->given, &choices);
    return gp_system_resolve(list->sources, &settings, system, NULL, NULL) == GP_OK;
}

/* Extenders that name no top rate stand for whichever are sold. Others have their own reach. */
static bool extenders_exist(const listing *list, const gp_system *system)
{
    const double length_m = system->hops[system->longest_hop].length_m;
    const gp_settings *settings = &system->settings;
    const gp_part *part = named_part(list, settings, GP_PART_SWITCH, GP_SET_SWITCH);
    if (gp_settings_has(settings, GP_SET_SWITCH_REACH))
        return settings->number[GP_SET_SWITCH_REACH] >= length_m;
    return (part && part->is_users) ||
           gp_extender_sold(list->sources->catalogue, system->link, length_m);
}

static bool is_sold(const listing *list, const gp_build *build, const gp_system *system)
{
    if (!build->adapter->is_sold && !gp_settings_has(list->given, GP_SET_HCA))
        return false;
    const gp_part *part = named_part(list, &system->settings, GP_PART_SWITCH, GP_SET_SWITCH);
    return has_sold_cables(list, system) &&
           ((part && part->is_sold) || gp_settings_has(list->given, GP_SET_LINK) ||
            gp_settings_has(list->given, GP_SET_SWITCH));
}

static gp_status add_extended(listing *list, gp_build build, int most_links, gp_error *error)
{
    for (build.extended_links = 1; build.extended_links <= most_links; build.extended_links++)
        GP_TRY(add(list, build, error));
    return GP_OK;
}

/* Extenders run at their own rate. Several are worth having only where one plain link starves. */
static gp_status add_extenders(listing *list, gp_build build, const gp_system *plain,
                               gp_error *error)
{
    const gp_catalogue *catalogue = list->sources->catalogue;
    const gp_hop *hop = &plain->hops[plain->longest_hop];
    build.extender = gp_extender_sold(catalogue, build.link, hop->length_m);
    gp_system system;
    if (!build.extender || gp_settings_has(list->given, GP_SET_SWITCH) ||
        !resolve(list, &build, &system))
        return GP_OK;
    const gp_settings *settings = &system.settings;
    if (!gp_settings_has(list->given, GP_SET_LINK) &&
        gp_settings_has(settings, GP_SET_SWITCH_LINK) &&
        !gp_settings_same(settings, GP_SET_LINK, settings, GP_SET_SWITCH_LINK))
        return GP_OK;
    build.is_sold = is_sold(list, &build, &system);
    const bool starves = 2 * hop->delay_s * hop->rate_bps / 8 >
                         GP_CREDIT_BLOCK_BYTES * plain->settings.number[GP_SET_CREDIT_LIMIT];
    return add_extended(list, build, starves ? MOST_EXTENDED_LINKS : 1, error);
}

/* From HDR on, long optics are sold for switches whose buffers and credit limit are not public. */
static gp_status add_deep_buffers(listing *list, gp_build build, gp_error *error)
{
    gp_system system;
    build.has_deep_buffers = true;
    if (build.link.speed < GP_HDR || gp_settings_has(list->given, GP_SET_BUFFER) ||
        !resolve(list, &build, &system) || !is_between_switches(&system) ||
        !has_sold_cables(list, &system))
        return GP_OK;
    build.is_sold = is_sold(list, &build, &system);
    return add(list, build, error);
}

static gp_status add_paths(listing *list, gp_build build, gp_error *error)
{
    gp_system system;
    if (!resolve(list, &build, &system))
        return add(list, build, error); /* so that the search can say why it cannot be */
    build.is_sold = is_sold(list, &build, &system);
    if (is_extended(&system))
        return extenders_exist(list, &system) ||
                       (gp_settings_has(list->given, GP_SET_LINK) &&
                        !gp_settings_has(&system.settings, GP_SET_SWITCH_REACH))
                   ? add_extended(list, build, MOST_EXTENDED_LINKS, error)
                   : GP_OK;
    GP_TRY(add(list, build, error));
    if (system.protocol != GP_INFINIBAND ||
        system.hops[system.longest_hop].length_m <= GP_LONG_CABLE_M)
        return GP_OK;
    GP_TRY(add_deep_buffers(list, build, error));
    return add_extenders(list, build, &system, error);
}

/* An older slot than the adapter's last but one saves nothing that anyone would plan for, nor does
 * one that is older than the user's servers. */
static gp_status add_slots(listing *list, gp_build build, gp_error *error)
{
    const gp_settings *given = list->given;
    gp_slot most = build.adapter_slot;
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
            build.slot = (gp_slot){generation, lanes};
            GP_TRY(add_paths(list, build, error));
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

static gp_status add_links(listing *list, const gp_part *adapter, gp_error *error)
{
    const gp_catalogue *catalogue = list->sources->catalogue;
    const gp_settings *given = list->given;
    const gp_slot capable = gp_slot_decode(gp_adapter_number(catalogue, adapter, GP_SET_HCA_PCIE));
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
        const double fastest = gp_adapter_number(
            catalogue, adapter, link.speed == GP_ETHERNET ? GP_SET_HCA_ETHERNET : GP_SET_HCA_LINK);
        const gp_build build = {.adapter = adapter,
                                .link = link,
                                .adapter_slot = capable,
                                .adapter_bps = gp_link_data_bps(gp_link_decode(fastest))};
        /* What the user fixed is tried regardless, so that the refusal can say why it cannot be. */
        if (gp_part_can_run(catalogue, adapter, link) ||
            (is_fixed && gp_settings_has(given, GP_SET_HCA)))
            GP_TRY(add_slots(list, build, error));
    }
    return GP_OK;
}

/* The first two outweigh all the others. */
enum { DECISIVE_RESPECTS = 2, RESPECTS = 7 };

/* In the order of their cost. */
static void measure(const gp_build *build, double sizes[RESPECTS])
{
    sizes[0] = !build->is_sold;
    sizes[1] = build->extended_links;
    sizes[2] = gp_link_data_bps(build->link);
    sizes[3] = build->adapter_bps;
    sizes[4] = gp_slot_data_bps(build->adapter_slot);
    sizes[5] = gp_slot_data_bps(build->slot);
    sizes[6] = build->has_deep_buffers;
}

int gp_build_compare(const gp_build *build, const gp_build *other)
{
    double ours[RESPECTS], theirs[RESPECTS];
    measure(build, ours);
    measure(other, theirs);
    for (size_t i = 0; i < RESPECTS; i++)
        if (ours[i] != theirs[i])
            return ours[i] < theirs[i] ? -1 : 1;
    if (build->link.speed != other->link.speed)
        return build->link.speed < other->link.speed ? -1 : 1;
    return build->adapter < other->adapter ? -1 : build->adapter > other->adapter;
}

static int by_cost(const void *a, const void *b)
{
    return gp_build_compare(a, b);
}

static gp_status refuse_empty(const listing *list, gp_error *error)
{
    gp_system system;
    GP_TRY(gp_system_resolve(list->sources, list->given, &system, NULL, error));
    if (!is_extended(&system))
        return GP_REFUSE(error, "no adapter of the catalogue can run this set-up");
    return GP_REFUSE(error, "no such range extenders are sold for %s; leave --switch out",
                     gp_length_text(system.hops[system.longest_hop].length_m).text);
}

gp_status gp_builds_list(const gp_parameter_sources *sources, const gp_settings *given,
                         gp_builds *builds, gp_error *error)
{
    const gp_catalogue *catalogue = sources->catalogue;
    const gp_part *fixed = NULL;
    if (gp_settings_has(given, GP_SET_HCA))
        GP_TRY(gp_catalogue_find(catalogue, GP_PART_HCA, gp_settings_name(given, GP_SET_HCA),
                                 &fixed, error));
    listing list = {sources, given, {0}};
    gp_status status = GP_OK;
    for (size_t i = 0; i < catalogue->count && status == GP_OK; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (fixed ? part == fixed : part->kind == GP_PART_HCA && !part->is_family)
            status = add_links(&list, part, error);
    }
    if (status != GP_OK || !list.builds.count) {
        free(list.builds.items);
        return status != GP_OK ? status : refuse_empty(&list, error);
    }
    qsort(list.builds.items, list.builds.count, sizeof *list.builds.items, by_cost);
    *builds = list.builds;
    return GP_OK;
}

gp_settings gp_build_choices(const gp_build *build, const gp_settings *given)
{
    gp_settings choices = {0};
    if (!gp_settings_has(given, GP_SET_HCA))
        gp_settings_put_name(&choices, GP_SET_HCA, build->adapter->name, GP_FROM_FLAG);
    if (!gp_settings_has(given, GP_SET_LINK))
        gp_settings_put(&choices, GP_SET_LINK, gp_link_encode(build->link), GP_FROM_FLAG);
    if (given->number[GP_SET_PCIE] != gp_slot_encode(build->slot))
        gp_settings_put(&choices, GP_SET_PCIE, gp_slot_encode(build->slot), GP_FROM_FLAG);
    if (build->extender)
        gp_settings_put_name(&choices, GP_SET_SWITCH, build->extender->name, GP_FROM_FLAG);
    if (!build->has_deep_buffers)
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

bool gp_build_exceeds(const gp_build *build, const gp_build *other)
{
    if (!gp_same_fabric(build->link, other->link))
        return false;
    double ours[RESPECTS], theirs[RESPECTS];
    measure(build, ours);
    measure(other, theirs);
    bool is_more = false;
    for (size_t i = 0; i < RESPECTS; i++) {
        if (ours[i] < theirs[i])
            return false;
        is_more |= ours[i] > theirs[i];
        if (is_more && i < DECISIVE_RESPECTS)
            return true;
    }
    return is_more;
}
