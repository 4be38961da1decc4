#include "sim/study/builds.h"

#include <math.h>
#include <stdlib.h>

#include "model/array.h"
#include "sim/study/lineup.h"

enum { NARROWEST_SLOT = 8 }; /* adapters are sold for x8 and x16 slots */

static gp_status add(gp_builds *builds, gp_build build, gp_error *error)
{
    gp_build *items = gp_array_room(builds->items, builds->count, &builds->capacity, sizeof *items);
    if (!items)
        return GP_NO_MEMORY(error);
    builds->items = items;
    items[builds->count++] = build;
    return GP_OK;
}

/* An older slot than the adapter's last but one saves nothing that anyone would plan for. */
static gp_status add_slots(const gp_settings *given, gp_build build, gp_builds *builds,
                           gp_error *error)
{
    const gp_slot fixed = gp_slot_decode(given->number[GP_SET_PCIE]), capable = build.adapter_slot;
    const gp_slot most = {fixed.generation ? fixed.generation : capable.generation,
                          fixed.lanes ? fixed.lanes : capable.lanes};
    const gp_slot least = {fixed.generation ? fixed.generation : (int)fmax(1, most.generation - 1),
                           fixed.lanes ? fixed.lanes : (int)fmin(NARROWEST_SLOT, most.lanes)};
    const bool may_extend = !gp_settings_has(given, GP_SET_SWITCH) &&
                            build.link.speed != GP_ETHERNET &&
                            given->number[GP_SET_CABLE] > GP_LONG_CABLE_M;
    for (int generation = least.generation; generation <= most.generation; generation++) {
        for (int lanes = least.lanes; lanes <= most.lanes; lanes *= 2) {
            for (int extended = 0; extended <= may_extend; extended++) {
                build.slot = (gp_slot){generation, lanes};
                build.has_extenders = extended;
                GP_TRY(add(builds, build, error));
            }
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

static gp_status add_links(const gp_catalogue *catalogue, const gp_settings *given,
                           const gp_part *adapter, gp_builds *builds, gp_error *error)
{
    const gp_slot capable = gp_slot_decode(gp_adapter_number(catalogue, adapter, GP_SET_HCA_PCIE));
    if (!capable.generation || !capable.lanes)
        return GP_OK;
    gp_link link;
    for (size_t i = 0; gp_sold_link(i, &link); i++) {
        const bool is_fixed = gp_settings_has(given, GP_SET_LINK);
        if (is_fixed && i > 0)
            break;
        if (is_fixed)
            link = gp_link_decode(given->number[GP_SET_LINK]);
        else if (!suits_fabric(given, link) || !gp_switch_can_run(catalogue, given, link))
            continue;
        const double fastest = gp_adapter_number(
            catalogue, adapter, link.speed == GP_ETHERNET ? GP_SET_HCA_ETHERNET : GP_SET_HCA_LINK);
        const gp_build build = {.adapter = adapter,
                                .link = link,
                                .adapter_slot = capable,
                                .adapter_bps = gp_link_data_bps(gp_link_decode(fastest))};
        /* What the user fixed is tried regardless, so that the refusal can say why it cannot be. */
        if (build.adapter_bps >= gp_link_data_bps(link) ||
            (is_fixed && gp_settings_has(given, GP_SET_HCA)))
            GP_TRY(add_slots(given, build, builds, error));
    }
    return GP_OK;
}

enum { RESPECTS = 5 };

/* In the order of their cost. */
static void measure(const gp_build *build, double sizes[RESPECTS])
{
    sizes[0] = build->has_extenders;
    sizes[1] = gp_link_data_bps(build->link);
    sizes[2] = build->adapter_bps;
    sizes[3] = gp_slot_data_bps(build->adapter_slot);
    sizes[4] = gp_slot_data_bps(build->slot);
}

static int by_cost(const void *a, const void *b)
{
    const gp_build *first = a, *second = b;
    double ours[RESPECTS], theirs[RESPECTS];
    measure(first, ours);
    measure(second, theirs);
    for (size_t i = 0; i < RESPECTS; i++)
        if (ours[i] != theirs[i])
            return ours[i] < theirs[i] ? -1 : 1;
    if (first->link.speed != second->link.speed)
        return first->link.speed < second->link.speed ? -1 : 1;
    return first->adapter < second->adapter ? -1 : first->adapter > second->adapter;
}

gp_status gp_builds_list(const gp_catalogue *catalogue, const gp_settings *given, gp_builds *builds,
                         gp_error *error)
{
    const gp_part *fixed = NULL;
    if (gp_settings_has(given, GP_SET_HCA))
        GP_TRY(gp_catalogue_find(catalogue, GP_PART_HCA, gp_settings_name(given, GP_SET_HCA),
                                 &fixed, error));
    gp_builds listed = {0};
    gp_status status = GP_OK;
    for (size_t i = 0; i < catalogue->count && status == GP_OK; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (fixed ? part == fixed : part->kind == GP_PART_HCA && !part->is_family)
            status = add_links(catalogue, given, part, &listed, error);
    }
    if (status != GP_OK) {
        free(listed.items);
        return status;
    }
    if (listed.count)
        qsort(listed.items, listed.count, sizeof *listed.items, by_cost);
    *builds = listed;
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
    if (build->has_extenders)
        gp_settings_put_name(&choices, GP_SET_SWITCH, "extender", GP_FROM_FLAG);
    return choices;
}

bool gp_build_exceeds(const gp_build *build, const gp_build *other)
{
    double ours[RESPECTS], theirs[RESPECTS];
    measure(build, ours);
    measure(other, theirs);
    bool is_more = false;
    for (size_t i = 0; i < RESPECTS; i++) {
        if (ours[i] < theirs[i])
            return false;
        is_more |= ours[i] > theirs[i];
    }
    return is_more && gp_same_fabric(build->link, other->link);
}
