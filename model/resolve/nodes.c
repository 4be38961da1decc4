#include "model/resolve/steps.h"

#include <math.h>

#include "model/catalogue/top_link.h"

/* A peer's value stands, unless it is only a profile's and the user has set both ends since. A
 * profile has already given its fitted parameters to each end that they belong to. */
static void mirror_to_peer(gp_settings *settings)
{
    const bool is_peer_named = gp_settings_has(settings, gp_setting_at(GP_SET_SERVER, GP_PEER));
    const bool is_peer_read =
        settings->origin[gp_setting_at(GP_SET_SERVER_ADAPTERS, GP_PEER)] == GP_FROM_INVENTORY;
    for (gp_setting near = GP_SET_HCA; near < GP_SET_PEER; near++) {
        const gp_setting peer = gp_setting_at(near, GP_PEER);
        if (settings->origin[peer] > GP_FROM_PROFILE ||
            settings->origin[near] <= settings->origin[peer])
            continue;
        const bool is_fitted = settings->origin[near] == GP_FROM_PROFILE &&
                               gp_setting_describe(near)->group != GP_OF_NODE;
        /* A server that was read from one end says nothing of another that is named, or read. */
        const bool is_of_other_server =
            near == GP_SET_SERVER ? is_peer_read
                                  : is_peer_named && settings->origin[near] == GP_FROM_INVENTORY &&
                                        near != GP_SET_PORTS;
        /* A GPU's distance is not that of host memory at the other end, nor the reverse. */
        const bool is_of_other_memory =
            near == GP_SET_PLACEMENT && gp_value_at(settings, GP_SET_MEMORY, GP_NEAR) !=
                                            gp_value_at(settings, GP_SET_MEMORY, GP_PEER);
        if (!is_fitted && !is_of_other_server && !is_of_other_memory)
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

/* Whether a newer adapter could make no more of the slot. One that was read from the node is what
 * the link trained to, so the adapter must have all of it. */
static bool is_enough(gp_slot best, const gp_settings *settings, int end)
{
    const gp_setting pcie = gp_setting_at(GP_SET_PCIE, end);
    const gp_slot slot = gp_slot_decode(settings->number[pcie]);
    if (best.generation >= slot.generation && best.lanes >= slot.lanes)
        return true;
    const gp_slot trained = {slot.generation ? (int)fmin(slot.generation, best.generation)
                                             : best.generation,
                             slot.lanes ? (int)fmin(slot.lanes, best.lanes) : best.lanes};
    return settings->origin[pcie] != GP_FROM_INVENTORY && trained.generation &&
           gp_slot_data_bps(trained) >=
               GP_SLOT_MARGIN * gp_link_data_bps(gp_link_decode(settings->number[GP_SET_LINK]));
}

static bool has_mtu(const gp_catalogue *catalogue, const gp_part *part, double mtu_bytes)
{
    return gp_part_number(catalogue, part, GP_SET_HCA_MTU) >= mtu_bytes;
}

/* Whether a model of the adapter has the ports and PCIe links that are in use. */
static bool has_enough_links(const gp_catalogue *catalogue, const gp_part *part,
                             const gp_settings *settings, int end)
{
    const double ports = gp_value_at(settings, GP_SET_PORTS, end);
    const double total_bps = gp_part_number(catalogue, part, GP_SET_HCA_TOTAL_RATE);
    return ports <= gp_part_number(catalogue, part, GP_SET_HCA_PORTS) &&
           (total_bps == 0 ||
            ports * gp_link_data_bps(gp_link_decode(settings->number[GP_SET_LINK])) <= total_bps) &&
           gp_value_at(settings, GP_SET_PCIE_LINKS, end) <=
               gp_part_number(catalogue, part, GP_SET_HCA_PCIE_LINKS);
}

/* The oldest adapter of the link's generation that is enough for the slot, else the newest. If it
 * lacks the link's width, the MTU or the ports, the next that has them, if there is one. */
static const gp_part *typical_adapter(const gp_catalogue *catalogue, const gp_settings *settings,
                                      int end, gp_warnings *warnings)
{
    const gp_link link = gp_link_decode(settings->number[GP_SET_LINK]);
    const gp_text generation = gp_link_generation(link);
    const double mtu_bytes = settings->number[GP_SET_MTU];
    const gp_part *chosen = NULL, *next;
    while ((next = gp_catalogue_typical(catalogue, GP_PART_HCA, generation.text, chosen))) {
        chosen = next;
        if (is_enough(gp_slot_decode(gp_part_number(catalogue, chosen, GP_SET_HCA_PCIE)), settings,
                      end))
            break;
    }
    for (next = chosen; next && next < catalogue->parts + catalogue->count; next++) {
        if (next->kind != GP_PART_HCA || next->is_family ||
            !gp_part_can_run(catalogue, next, link) || !has_mtu(catalogue, next, mtu_bytes) ||
            !has_enough_links(catalogue, next, settings, end))
            continue;
        if (!has_mtu(catalogue, chosen, mtu_bytes))
            gp_warn(warnings, "%s has no MTU of %.0f, so %s is assumed in its place; give --hca",
                    chosen->name, mtu_bytes, next->name);
        return next;
    }
    return chosen;
}

static gp_slot complete_slot(gp_slot slot, double other_code)
{
    const gp_slot other = gp_slot_decode(other_code);
    return (gp_slot){slot.generation ? slot.generation : other.generation,
                     slot.lanes ? slot.lanes : other.lanes};
}

/* What the user left open of the slot comes from the host, and then from the adapter. */
static gp_status settle_slot(double host_slot, const gp_settings *adapter, int end,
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

    gp_slot slot = complete_slot(gp_slot_decode(settings->number[pcie]), host_slot);
    const int newest = gp_slot_decode(host_slot).generation;
    const bool is_on_root_port = gp_value_at(settings, GP_SET_SERVER_ADAPTERS_PER_SWITCH, end) == 0;
    if (newest && is_on_root_port && slot.generation > newest && capable.generation > newest)
        return GP_REFUSE(error, "slot %s is faster than %s; its fastest slot is gen%d",
                         gp_settings_text(settings, pcie).text,
                         gp_settings_name(settings, gp_setting_at(GP_SET_HOST, end)), newest);
    slot =
        complete_slot(complete_slot(slot, adapter->number[GP_SET_PCIE]), gp_slot_encode(capable));
    gp_assume(settings, pcie, 0, GP_FROM_CATALOGUE);
    settings->number[pcie] = gp_slot_encode(slot);
    return GP_OK;
}

void gp_take_node_values(const gp_settings *values, int end, gp_settings *settings)
{
    for (gp_setting near = GP_SET_HCA; near < GP_SET_PEER; near++)
        if (gp_settings_has(values, near) && !gp_settings_has(settings, gp_setting_at(near, end)))
            gp_settings_copy(settings, gp_setting_at(near, end), values, near);
}

static void settle_uplink(double host_slot, int end, gp_settings *settings)
{
    const gp_setting uplink = gp_setting_at(GP_SET_SERVER_UPLINK, end);
    if (gp_value_at(settings, GP_SET_SERVER_ADAPTERS_PER_SWITCH, end) == 0)
        return;
    const gp_slot slot = gp_slot_decode(gp_value_at(settings, GP_SET_PCIE, end));
    const gp_slot best = complete_slot(gp_slot_decode(host_slot),
                                       gp_slot_encode((gp_slot){slot.generation, GP_MOST_LANES}));
    gp_slot trained = complete_slot(gp_slot_decode(settings->number[uplink]), gp_slot_encode(best));
    if (!gp_settings_given(settings, uplink))
        trained.generation = (int)fmin(trained.generation, best.generation);
    gp_assume(settings, uplink, 0, GP_FROM_CATALOGUE);
    settings->number[uplink] = gp_slot_encode(trained);
}

static gp_status settle_host(const gp_catalogue *catalogue, const gp_settings *adapter, int end,
                             gp_settings *settings, gp_error *error)
{
    const gp_part *part;
    GP_TRY(find_named(catalogue, settings, GP_PART_HOST, end, &part, error));
    GP_TRY(settle_slot(part ? gp_part_number(catalogue, part, GP_SET_PCIE) : 0, adapter, end,
                       settings, error));

    const gp_setting name = gp_setting_at(GP_SET_HOST, end);
    const gp_origin origin = part ? settings->origin[name] : GP_FROM_DEFAULT;
    if (!part) {
        /* A slot that is faster than the adapter changes nothing, so it brings no other host. */
        const gp_slot slot = gp_slot_decode(gp_value_at(settings, GP_SET_PCIE, end));
        const gp_slot best =
            complete_slot(gp_slot_decode(gp_value_at(settings, GP_SET_HCA_PCIE, end)),
                          adapter->number[GP_SET_HCA_PCIE]);
        const gp_text generation =
            gp_slot_text((gp_slot){.generation = (int)fmin(slot.generation, best.generation)});
        if (!(part = gp_catalogue_typical(catalogue, GP_PART_HOST, generation.text, NULL)))
            return GP_REFUSE(error, "no host is typical for %s; give --host", generation.text);
    }
    gp_settings_put_name(settings, name, part->name, origin);
    const gp_settings host = gp_part_values(catalogue, part);
    gp_take_node_values(&host, end, settings);
    static const gp_setting LIKE_READS[][2] = {
        {GP_SET_P2P_WRITE_RATE, GP_SET_P2P_READ_RATE},
        {GP_SET_P2P_FAR_WRITE_RATE, GP_SET_P2P_FAR_READ_RATE}};
    for (size_t i = 0; i < GP_COUNT(LIKE_READS); i++)
        gp_assume(settings, gp_setting_at(LIKE_READS[i][0], end),
                  gp_value_at(settings, LIKE_READS[i][1], end), GP_FROM_DEFAULT);
    settle_uplink(host.number[GP_SET_PCIE], end, settings);
    return GP_OK;
}

static gp_status settle_node(const gp_catalogue *catalogue, const gp_part *named, int end,
                             gp_parts *parts, gp_warnings *warnings, gp_error *error)
{
    gp_settings *settings = &parts->settings;
    const gp_link link = gp_link_decode(settings->number[GP_SET_LINK]);
    const gp_part *part = named ? named : typical_adapter(catalogue, settings, end, warnings);
    if (!part)
        return GP_REFUSE(error, "no adapter is typical for %s; give --hca",
                         gp_link_text(link).text);
    const gp_setting name = gp_setting_at(GP_SET_HCA, end);
    gp_settings_put_name(settings, name, part->name,
                         named ? settings->origin[name] : GP_FROM_DEFAULT);

    const gp_settings adapter = gp_part_values(catalogue, part);
    GP_TRY(settle_host(catalogue, &adapter, end, settings, error));
    gp_take_node_values(&adapter, end, settings);
    gp_assume_default(settings, gp_setting_at(GP_SET_MRRS, end));

    parts->usual_mtu_bytes =
        fmin(parts->usual_mtu_bytes, gp_value_at(settings, GP_SET_HCA_MTU, end));
    if (gp_settings_has(&adapter, GP_SET_MTU))
        parts->usual_mtu_bytes = fmin(parts->usual_mtu_bytes, adapter.number[GP_SET_MTU]);
    return GP_OK;
}

gp_status gp_resolve_nodes(const gp_catalogue *catalogue, gp_parts *parts, gp_warnings *warnings,
                           gp_error *error)
{
    gp_settings *settings = &parts->settings;
    const bool is_collective = gp_names_collective(settings);
    if (is_collective)
        GP_TRY(gp_assume_gpu_node(catalogue, settings, error));
    mirror_to_peer(settings);
    const gp_part *adapters[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++) {
        GP_TRY(gp_resolve_server(catalogue, end, settings, error));
        if (is_collective)
            gp_assume_whole_node(settings, end);
        GP_TRY(find_named(catalogue, settings, GP_PART_HCA, end, &adapters[end], error));
    }
    GP_TRY(gp_resolve_link(catalogue, settings, warnings, error));

    for (int end = 0; end < GP_ENDS; end++)
        GP_TRY(settle_node(catalogue, adapters[end], end, parts, warnings, error));
    return gp_resolve_use(settings, warnings, error);
}
