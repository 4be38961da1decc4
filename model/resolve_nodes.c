#include "model/resolve.h"

#include <math.h>

#define ASSUMED_LINK ((gp_link){GP_EDR, 4})

/* A peer's value stands, unless it is only a profile's and the user has set both ends since. A
 * profile has already given its fitted parameters to each end that they belong to. */
static void mirror_to_peer(gp_settings *settings)
{
    for (gp_setting near = GP_SET_HCA; near < GP_SET_PEER; near++) {
        const gp_setting peer = gp_setting_at(near, GP_PEER);
        const bool is_fitted = settings->origin[near] == GP_FROM_PROFILE &&
                               gp_setting_describe(near)->group != GP_OF_NODE;
        if (!is_fitted && settings->origin[peer] <= GP_FROM_PROFILE &&
            settings->origin[near] > settings->origin[peer])
            gp_settings_copy(settings, peer, settings, near);
    }
}

/* `part` becomes NULL if the user named none. */
static gp_status find_named(const gp_catalogue *catalogue, const gp_settings *settings,
                            gp_part_kind kind, int end, const gp_part **part, gp_error *error)
{
    const gp_setting setting = gp_setting_at(kind == GP_PART_HCA ? GP_SET_HCA : GP_SET_HOST, end);
    *part = NULL;
    if (!gp_settings_has(settings, setting))
        return GP_OK;
    return gp_catalogue_find(catalogue, kind, gp_settings_name(settings, setting), part, error);
}

static bool best_link(const gp_settings *adapter, bool ethernet, gp_link *link)
{
    const gp_setting setting = ethernet ? GP_SET_HCA_ETHERNET : GP_SET_HCA_LINK;
    *link = gp_link_decode(adapter->number[setting]);
    return gp_settings_has(adapter, setting);
}

/* The fastest link that both named adapters have: InfiniBand, unless RoCE is asked for or needed.
 */
static void assume_link(const gp_catalogue *catalogue, const gp_part *const adapters[GP_ENDS],
                        gp_settings *settings, gp_warnings *warnings)
{
    gp_settings values[GP_ENDS] = {0};
    bool ethernet = gp_settings_has(settings, GP_SET_ROCE), found = false;
    for (int end = 0; end < GP_ENDS; end++) {
        if (adapters[end])
            values[end] = gp_part_values(catalogue, adapters[end]);
        ethernet |= adapters[end] && !gp_settings_has(&values[end], GP_SET_HCA_LINK);
    }
    gp_link link = ethernet ? (gp_link){GP_ETHERNET, 100} : ASSUMED_LINK, best;
    for (int end = 0; end < GP_ENDS; end++) {
        if (!best_link(&values[end], ethernet, &best))
            continue;
        if (!found || gp_link_data_bps(best) < gp_link_data_bps(link))
            link = best;
        found = true;
    }
    if (!found && !gp_settings_has(settings, GP_SET_LINK_RATE))
        gp_warn(warnings, "no link is named, so %s is assumed; give --link or --hca",
                gp_link_text(link).text);
    gp_settings_put(settings, GP_SET_LINK, gp_link_encode(link),
                    found ? GP_FROM_CATALOGUE : GP_FROM_DEFAULT);
}

static gp_status check_link(const gp_part *part, const gp_settings *adapter, gp_link link,
                            gp_error *error)
{
    const bool ethernet = link.speed == GP_ETHERNET;
    gp_link best, other;
    if (!best_link(adapter, ethernet, &best)) {
        if (!best_link(adapter, !ethernet, &other))
            return GP_REFUSE(error, "the catalogue gives %s no link; add 'link = …' or 'like = …'",
                             part->name);
        return GP_REFUSE(error, "%s has no %s, so it cannot run %s; its fastest link is %s",
                         part->name, ethernet ? "RoCE" : "InfiniBand", gp_link_text(link).text,
                         gp_link_text(other).text);
    }
    if (link.speed > best.speed || gp_link_data_bps(link) > gp_link_data_bps(best))
        return GP_REFUSE(error, "link %s is faster than %s; its fastest link is %s",
                         gp_link_text(link).text, part->name, gp_link_text(best).text);
    return GP_OK;
}

static bool can_run(const gp_catalogue *catalogue, const gp_part *part, const gp_settings *settings)
{
    const gp_settings adapter = gp_part_values(catalogue, part);
    return !part->is_family && adapter.number[GP_SET_HCA_MTU] >= settings->number[GP_SET_MTU] &&
           check_link(part, &adapter, gp_link_decode(settings->number[GP_SET_LINK]), NULL) == GP_OK;
}

/* The oldest adapter of the link's generation that can use the whole slot, else the newest. If it
 * lacks the link's width or the MTU, the next that has them, if there is one. */
static const gp_part *typical_adapter(const gp_catalogue *catalogue, const gp_settings *settings,
                                      int end)
{
    const gp_text generation = gp_link_generation(gp_link_decode(settings->number[GP_SET_LINK]));
    const gp_slot slot = gp_slot_decode(settings->number[gp_setting_at(GP_SET_PCIE, end)]);
    const gp_part *chosen = NULL, *next;
    while ((next = gp_catalogue_typical(catalogue, GP_PART_HCA, generation.text, chosen))) {
        chosen = next;
        const gp_slot best =
            gp_slot_decode(gp_part_values(catalogue, chosen).number[GP_SET_HCA_PCIE]);
        if (best.generation >= slot.generation && best.lanes >= slot.lanes)
            break;
    }
    for (next = chosen; next && next < catalogue->parts + catalogue->count; next++)
        if (next->kind == GP_PART_HCA && can_run(catalogue, next, settings))
            return next;
    return chosen;
}

static gp_slot complete_slot(gp_slot slot, double other_code)
{
    const gp_slot other = gp_slot_decode(other_code);
    return (gp_slot){slot.generation ? slot.generation : other.generation,
                     slot.lanes ? slot.lanes : other.lanes};
}

/* What the user left open of the slot comes from the host, and then from the adapter. */
static gp_status settle_slot(const gp_settings *host, const gp_settings *adapter, int end,
                             gp_settings *settings, gp_error *error)
{
    const gp_setting pcie = gp_setting_at(GP_SET_PCIE, end);
    const gp_setting best = gp_setting_at(GP_SET_HCA_PCIE, end);
    const gp_slot capable =
        complete_slot(gp_slot_decode(settings->number[best]), adapter->number[GP_SET_HCA_PCIE]);
    if (!capable.generation || !capable.lanes)
        return GP_REFUSE(error,
                         "the catalogue gives %s no slot; add a line such as 'pcie = gen4x16'",
                         gp_settings_name(settings, gp_setting_at(GP_SET_HCA, end)));
    if (gp_settings_has(settings, best))
        settings->number[best] = gp_slot_encode(capable);

    gp_slot slot = complete_slot(gp_slot_decode(settings->number[pcie]), host->number[GP_SET_PCIE]);
    slot =
        complete_slot(complete_slot(slot, adapter->number[GP_SET_PCIE]), gp_slot_encode(capable));
    gp_assume(settings, pcie, 0, GP_FROM_CATALOGUE);
    settings->number[pcie] = gp_slot_encode(slot);
    return GP_OK;
}

static void take_node_values(const gp_settings *values, int end, gp_settings *settings)
{
    for (gp_setting near = GP_SET_HCA; near < GP_SET_PEER; near++)
        if (!gp_settings_has(settings, gp_setting_at(near, end)))
            gp_settings_copy(settings, gp_setting_at(near, end), values, near);
}

static gp_status settle_host(const gp_catalogue *catalogue, const gp_settings *adapter, int end,
                             gp_settings *settings, gp_error *error)
{
    const gp_part *part;
    GP_TRY(find_named(catalogue, settings, GP_PART_HOST, end, &part, error));
    gp_settings host = part ? gp_part_values(catalogue, part) : (gp_settings){0};
    GP_TRY(settle_slot(&host, adapter, end, settings, error));

    const gp_setting name = gp_setting_at(GP_SET_HOST, end);
    const gp_origin origin = part ? settings->origin[name] : GP_FROM_DEFAULT;
    if (!part) {
        const gp_slot slot = gp_slot_decode(settings->number[gp_setting_at(GP_SET_PCIE, end)]);
        const gp_text generation = gp_slot_text((gp_slot){.generation = slot.generation});
        if (!(part = gp_catalogue_typical(catalogue, GP_PART_HOST, generation.text, NULL)))
            return GP_REFUSE(error, "no host is typical for %s; give --host", generation.text);
        host = gp_part_values(catalogue, part);
    }
    gp_settings_put_name(settings, name, part->name, origin);
    take_node_values(&host, end, settings);
    return GP_OK;
}

static gp_status settle_node(const gp_catalogue *catalogue, const gp_part *named, int end,
                             gp_settings *settings, gp_adapter_habits *habits, gp_error *error)
{
    const gp_link link = gp_link_decode(settings->number[GP_SET_LINK]);
    const gp_part *part = named ? named : typical_adapter(catalogue, settings, end);
    if (!part)
        return GP_REFUSE(error, "no adapter is typical for %s; give --hca",
                         gp_link_text(link).text);
    const gp_setting name = gp_setting_at(GP_SET_HCA, end);
    gp_settings_put_name(settings, name, part->name,
                         named ? settings->origin[name] : GP_FROM_DEFAULT);

    gp_settings adapter = gp_part_values(catalogue, part);
    for (gp_setting own = GP_SET_HCA_LINK; own <= GP_SET_HCA_MTU; own++)
        if (own != GP_SET_HCA_PCIE && gp_settings_has(settings, gp_setting_at(own, end)))
            gp_settings_copy(&adapter, own, settings, gp_setting_at(own, end));
    if (named)
        GP_TRY(check_link(part, &adapter, link, error));
    GP_TRY(settle_host(catalogue, &adapter, end, settings, error));
    take_node_values(&adapter, end, settings);
    gp_assume_default(settings, gp_setting_at(GP_SET_MRRS, end));

    habits->mtu_bytes = fmin(habits->mtu_bytes, adapter.number[GP_SET_HCA_MTU]);
    if (gp_settings_has(&adapter, GP_SET_MTU))
        habits->mtu_bytes = fmin(habits->mtu_bytes, adapter.number[GP_SET_MTU]);
    habits->vls = fmin(habits->vls, adapter.number[GP_SET_VLS]);
    return GP_OK;
}

gp_status gp_resolve_nodes(const gp_catalogue *catalogue, gp_settings *settings,
                           gp_adapter_habits *habits, gp_warnings *warnings, gp_error *error)
{
    mirror_to_peer(settings);
    const gp_part *adapters[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++)
        GP_TRY(find_named(catalogue, settings, GP_PART_HCA, end, &adapters[end], error));
    if (!gp_settings_has(settings, GP_SET_LINK))
        assume_link(catalogue, adapters, settings, warnings);

    *habits = (gp_adapter_habits){INFINITY, INFINITY};
    for (int end = 0; end < GP_ENDS; end++)
        GP_TRY(settle_node(catalogue, adapters[end], end, settings, habits, error));
    return GP_OK;
}
