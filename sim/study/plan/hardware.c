#include "sim/study/plan/hardware.h"

static void choose_count(const gp_settings *given, gp_setting setting, int count,
                         gp_settings *choices)
{
    if (count > 1 && !gp_settings_has(given, setting))
        gp_settings_put(choices, setting, count, GP_FROM_FLAG);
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
    choose_count(given, GP_SET_ADAPTERS, hardware->adapters, &choices);
    choose_count(given, GP_SET_PORTS, hardware->ports, &choices);
    if (!hardware->is_built_in)
        choose_count(given, GP_SET_PCIE_LINKS, hardware->pcie_links, &choices);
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

/* The first two outweigh all the others. */
enum { DECISIVE_COSTS = 2, COSTS = 10 };

/* The dearest first. */
static void costs_of(const gp_configuration *hardware, double costs[COSTS])
{
    costs[0] = !hardware->is_sold;
    costs[1] = hardware->is_extended ? hardware->links : 0;
    costs[2] = gp_cables_of(hardware);
    costs[3] = hardware->pcie_links;
    costs[4] = hardware->adapters;
    costs[5] = gp_link_data_bps(hardware->link);
    costs[6] = hardware->adapter_bps;
    costs[7] = gp_slot_data_bps(hardware->adapter_slot);
    costs[8] = gp_slot_data_bps(hardware->slot);
    costs[9] = hardware->has_deep_buffers;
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

/* Several ports are worth a place beside fewer if they are slower and at most twice as many, or if
 * they spare a second PCIe link. That link is only a way round a slot that is too slow. Of each
 * arrangement the first will do. `other` is the preferred one. */
static bool adds_no_arrangement(const gp_configuration *hardware, const gp_configuration *other)
{
    const int cables = gp_cables_of(hardware), others = gp_cables_of(other);
    if (hardware->pcie_links > other->pcie_links)
        return cables > others || hardware->adapters >= other->adapters;
    if (cables > 2 * others)
        return true;
    if (hardware->pcie_links < other->pcie_links)
        return false;
    if (cables > others)
        return (hardware->ports > 1 && hardware->adapters * hardware->pcie_links > 1) ||
               (others > 1 && hardware->ports == other->ports) ||
               gp_link_data_bps(hardware->link) >= gp_link_data_bps(other->link);
    return cables * hardware->pcie_links > 1 && hardware->ports == other->ports;
}

bool gp_configuration_exceeds(const gp_configuration *hardware, const gp_configuration *other)
{
    if (!gp_same_fabric(hardware->link, other->link))
        return false;
    double ours[COSTS], theirs[COSTS];
    costs_of(hardware, ours);
    costs_of(other, theirs);
    bool is_more = false, is_less = false;
    for (size_t i = 0; i < COSTS; i++) {
        if (ours[i] != theirs[i] && i < DECISIVE_COSTS)
            return ours[i] > theirs[i];
        is_more |= ours[i] > theirs[i];
        is_less |= ours[i] < theirs[i];
    }
    /* Of equals, the catalogue has the plain adapter before its variants and DPUs. */
    if (!is_less &&
        (is_more || (hardware->adapter != other->adapter && !hardware->adapter->is_users)))
        return true;
    return gp_configuration_compare(hardware, other) >= 0 && adds_no_arrangement(hardware, other);
}
