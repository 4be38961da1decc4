#include "model/resolve/cluster.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/array.h"
#include "model/catalogue/top_link.h"
#include "model/cluster/names.h"
#include "model/resolve/steps.h"

/* `buffer` and a range extender apply to cables of at least this share of the longest. */
#define LONG_SHARE 0.5

enum { MOST_USUAL_LANES = 8 };

/* Devices that have the same link and adapter share their parts. */
typedef struct device_kind {
    gp_link link;
    const gp_part *adapter; /* or NULL for a typical one */
    size_t adapter_count;
    gp_parts parts;
} device_kind;

typedef struct resolver {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    gp_cluster *cluster;
    const gp_flows *flows;
    const gp_slow_links *slow_links;
    gp_warnings *warnings;
    gp_link usual_link;
    bool overrules_links; /* the user's `link` replaces the cables' own */
    double needed_vls;    /* or 0 if the usual lanes will do */
    device_kind *kinds;
    size_t kind_count, kind_capacity;
    uint32_t *kind_of_device, *kind_of_cable;
    bool *is_client;    /* by card */
    gp_hop_plan *plans; /* by cable */
} resolver;

static gp_link cable_link(const resolver *state, const gp_cable *cable)
{
    if (cable->link.width == 0 || (state->overrules_links && !cable->is_link_chosen))
        return state->usual_link;
    if (cable->lacks_speed && state->usual_link.speed != GP_ETHERNET)
        return (gp_link){state->usual_link.speed, cable->link.width};
    return cable->lacks_speed ? state->usual_link : cable->link;
}

static void warn_of_unknown_speeds(const resolver *state)
{
    size_t count = 0;
    for (size_t i = 0; i < state->cluster->cable_count; i++)
        count += state->cluster->cables[i].lacks_speed;
    if (count)
        gp_warn(
            state->warnings,
            "the file gives no speed for %zu of the links, so %s is assumed, as for most others",
            count, gp_link_generation(state->usual_link).text);
}

/* A flow on a high lane tells that the fabric has more lanes than would be assumed. */
static double needed_vls(const gp_flows *flows, const gp_settings *parts)
{
    const double used = gp_flows_lanes(flows);
    const bool has_room = used <= fmin(parts->number[GP_SET_VLS], parts->number[GP_SET_HCA_VLS]);
    return !gp_settings_has(parts, GP_SET_VLS) || gp_settings_given(parts, GP_SET_VLS) ||
                   has_room || used > MOST_USUAL_LANES
               ? 0
               : exp2(ceil(log2(used)));
}

static gp_status choose_usual_link(resolver *state, gp_error *error)
{
    gp_link_count counts[GP_MAX_LINK_KINDS];
    const bool is_generated = state->cluster->is_generated;
    const bool is_read = gp_cluster_count_links(state->cluster, counts) > 0 &&
                         !state->overrules_links &&
                         gp_link_parse(counts[0].name.text, &state->usual_link, NULL) == GP_OK;
    gp_settings settings = *state->given;
    if (is_read) {
        gp_settings_put(&settings, GP_SET_LINK, gp_link_encode(state->usual_link),
                        GP_FROM_INVENTORY);
        warn_of_unknown_speeds(state);
    }
    gp_parts parts;
    GP_TRY(gp_resolve_parts(state->sources, &settings, &parts,
                            is_generated ? state->warnings : NULL, error));
    state->usual_link = gp_link_decode(parts.settings.number[GP_SET_LINK]);
    state->needed_vls = needed_vls(state->flows, &parts.settings);
    if (!is_generated && !gp_settings_has(&settings, GP_SET_LINK))
        gp_warn(state->warnings, "the file gives no link speeds, so %s is assumed; give --link",
                gp_link_generation(state->usual_link).text);
    return GP_OK;
}

static gp_status resolve_kind(const resolver *state, device_kind *kind, gp_error *error)
{
    gp_settings settings = *state->given;
    if (state->needed_vls > 0)
        gp_settings_put(&settings, GP_SET_VLS, state->needed_vls, GP_FROM_INVENTORY);
    const bool is_assumed = state->cluster->is_generated &&
                            gp_link_encode(kind->link) == gp_link_encode(state->usual_link);
    if (!is_assumed && gp_link_encode(kind->link) != settings.number[GP_SET_LINK])
        gp_settings_put(&settings, GP_SET_LINK, gp_link_encode(kind->link), GP_FROM_INVENTORY);
    if (kind->adapter && gp_part_can_run(state->sources->catalogue, kind->adapter, kind->link))
        gp_settings_put_name(&settings, GP_SET_HCA, kind->adapter->name, GP_FROM_INVENTORY);
    else if (kind->adapter && state->overrules_links)
        gp_warn(state->warnings,
                "the file's %s adapters cannot run %s, so newer ones are assumed in their place",
                kind->adapter->name, gp_link_text(kind->link).text);
    return gp_resolve_parts(state->sources, &settings, &kind->parts, state->warnings, error);
}

static gp_status find_kind(resolver *state, gp_link link, const gp_part *adapter, uint32_t *index,
                           gp_error *error)
{
    for (*index = 0; *index < state->kind_count; ++*index) {
        const device_kind *kind = &state->kinds[*index];
        if (kind->adapter == adapter && gp_link_encode(kind->link) == gp_link_encode(link))
            return GP_OK;
    }
    if ((link.speed == GP_ETHERNET) != (state->usual_link.speed == GP_ETHERNET))
        return GP_REFUSE(error, "one fabric cannot have both %s and %s links",
                         gp_link_text(state->usual_link).text, gp_link_text(link).text);
    GP_TRY(GP_ARRAY_GROW(state->kinds, state->kind_count, state->kind_capacity, error));
    state->kinds[state->kind_count] = (device_kind){.link = link, .adapter = adapter};
    return resolve_kind(state, &state->kinds[state->kind_count++], error);
}

static int compare_slow_links(const void *cable, const void *slow)
{
    return (int)*(const uint32_t *)cable - (int)((const gp_slow_link *)slow)->cable;
}

/* A device is of the generation of its fastest link, or of the one that a slow link should be. */
static gp_link best_link(const resolver *state, size_t device)
{
    const gp_port_list ports = gp_device_ports(state->cluster, device);
    gp_link best = state->usual_link;
    for (size_t i = 0; i < ports.count; i++) {
        const uint32_t index = ports.ids[i] / 2;
        const gp_cable *cable = &state->cluster->cables[index];
        const gp_slow_link *slow =
            bsearch(&index, state->slow_links->items, state->slow_links->count, sizeof *slow,
                    compare_slow_links);
        gp_link link = cable_link(state, cable);
        if (slow && gp_link_encode(link) == gp_link_encode(cable->link))
            link = slow->expected;
        if (cable->is_link_chosen && gp_link_data_bps(link) < gp_link_data_bps(state->usual_link))
            link = state->usual_link;
        if (i == 0 || gp_link_data_bps(link) > gp_link_data_bps(best))
            best = link;
    }
    return best;
}

static gp_status assign_kinds(resolver *state, gp_error *error)
{
    const gp_cluster *cluster = state->cluster;
    const bool names_adapter = state->given->origin[GP_SET_HCA] > GP_FROM_INVENTORY;
    for (size_t i = 0; i < cluster->device_count; i++) {
        const gp_device *device = &cluster->devices[i];
        const gp_pci_id id =
            device->is_switch ? (gp_pci_id){0} : gp_device_card(cluster, device)->id;
        const gp_part *adapter =
            names_adapter || !id.device
                ? NULL
                : gp_catalogue_find_pci(state->sources->catalogue, id.vendor, id.device);
        GP_TRY(find_kind(state, best_link(state, i), adapter, &state->kind_of_device[i], error));
        state->kinds[state->kind_of_device[i]].adapter_count += !device->is_switch;
    }
    for (size_t i = 0; i < cluster->cable_count; i++)
        GP_TRY(find_kind(state, cable_link(state, &cluster->cables[i]), NULL,
                         &state->kind_of_cable[i], error));
    return GP_OK;
}

/* All flows share one MTU, so it must suit every adapter. */
static gp_status resolve_run(const resolver *state, gp_system *system, gp_error *error)
{
    const device_kind *commonest = state->kinds, *const end = state->kinds + state->kind_count;
    double usual_mtu_bytes = INFINITY;
    for (const device_kind *kind = state->kinds; kind < end; kind++) {
        commonest = kind->adapter_count > commonest->adapter_count ? kind : commonest;
        if (kind->adapter_count > 0)
            usual_mtu_bytes = fmin(usual_mtu_bytes, kind->parts.usual_mtu_bytes);
    }
    const gp_parts parts = {commonest->parts.settings, usual_mtu_bytes, state->sources->progress};
    GP_TRY(gp_resolve_run(&parts, system, state->warnings, error));
    for (const device_kind *kind = state->kinds; kind < end; kind++)
        if (kind->adapter_count > 0)
            GP_TRY(gp_check_mtu(&kind->parts.settings, system->framing.mtu_bytes, error));
    return GP_OK;
}

/* `cable` is the length between generated sites, and otherwise that of every cable without one. */
static const gp_hop_plan *plan_lengths(const resolver *state)
{
    const gp_cluster *cluster = state->cluster;
    const double usual_m = strtod(gp_setting_describe(GP_SET_CABLE)->fallback, NULL);
    bool has_sites = false, is_unused = gp_settings_has(state->given, GP_SET_CABLE);
    for (size_t i = 0; i < cluster->cable_count; i++)
        has_sites |= cluster->cables[i].joins_sites;
    const gp_hop_plan *longest = state->plans;
    for (size_t i = 0; i < cluster->cable_count; i++) {
        const gp_cable *cable = &cluster->cables[i];
        gp_hop_plan *plan = &state->plans[i];
        const bool takes_setting = !cable->has_length && cable->joins_sites == has_sites &&
                                   gp_settings_has(state->given, GP_SET_CABLE);
        is_unused &= !takes_setting;
        plan->length_m = takes_setting       ? state->given->cable_m[0]
                         : cable->has_length ? cable->length_m
                                             : usual_m;
        if (plan->length_m > longest->length_m ||
            (plan->length_m == longest->length_m && gp_cable_joins_switches(cluster, i)))
            longest = plan;
    }
    if (is_unused)
        gp_warn(state->warnings, "cable has no effect, as its links have lengths of their own");
    return longest;
}

static gp_device_parts parts_of(const resolver *state, uint32_t index)
{
    const gp_device *device = &state->cluster->devices[index];
    const bool is_client = !device->is_switch && state->is_client[device->card];
    return (gp_device_parts){&state->kinds[state->kind_of_device[index]].parts.settings,
                             is_client ? GP_NEAR : GP_PEER, device->is_switch, index};
}

/* A card with several functions is of the kind of its first. */
static gp_status resolve_cards(const resolver *state, const gp_workload *work, gp_error *error)
{
    gp_cluster *cluster = state->cluster;
    free(cluster->node_specs);
    if (!(cluster->node_specs = calloc(GP_ENDS * state->kind_count, sizeof(gp_node_spec))))
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < state->flows->count; i++)
        state->is_client[gp_port_device(cluster, state->flows->items[i].from)->card] = true;
    for (uint32_t i = (uint32_t)cluster->device_count; i-- > 0;) {
        const gp_device_parts parts = parts_of(state, i);
        if (parts.is_switch)
            continue;
        gp_node_spec *node =
            cluster->node_specs + (size_t)GP_ENDS * state->kind_of_device[i] + parts.end;
        *node = gp_node_spec_of(parts.settings, parts.end, work);
        gp_device_card(cluster, &cluster->devices[i])->node = node;
    }
    return GP_OK;
}

static gp_status resolve_cables(const resolver *state, gp_system *system, gp_error *error)
{
    const gp_cluster *cluster = state->cluster;
    const gp_hop_plan *longest = plan_lengths(state);
    for (size_t i = 0; i < cluster->cable_count; i++) {
        gp_cable *cable = &cluster->cables[i];
        const double length_m = state->plans[i].length_m;
        state->plans[i] = (gp_hop_plan){
            .link_parts = &state->kinds[state->kind_of_cable[i]].parts.settings,
            .ends = {parts_of(state, cable->ends[0].device),
                     parts_of(state, cable->ends[1].device)},
            .length_m = length_m,
            .buffer_bytes = cable->buffer_bytes,
            .is_long = length_m >= LONG_SHARE * longest->length_m,
            .hop = &cable->hop,
        };
    }
    size_t refused = 0;
    if (gp_resolve_hops(state->sources->catalogue, state->plans, cluster->cable_count, longest,
                        system, &refused, error) == GP_OK)
        return GP_OK;
    gp_error_locate(error, "%s", gp_link_name(cluster, (gp_port_id)(2 * refused)).text);
    return GP_INVALID;
}

/* Whether both ends of every flow can take packets out of order. */
static bool takes_any_order(const resolver *state, const gp_system *system)
{
    for (size_t i = 0; i < 2 * state->flows->count; i++) {
        const gp_flow *flow = &state->flows->items[i / 2];
        const gp_device_parts parts =
            parts_of(state, gp_port_end(state->cluster, i % 2 ? flow->to : flow->from)->device);
        if (gp_value_at(parts.settings, GP_SET_HCA_OUT_OF_ORDER, parts.end) == 0)
            return false;
    }
    return system->framing.transport == GP_RC;
}

/* What all the switches are shipped with, or else the protocol's plainest. Ethernet has no subnet
 * manager to give static routes, whatever a switch does on InfiniBand. */
static gp_routing shipped_routing(const resolver *state, const gp_system *system)
{
    bool adapts = state->cluster->switch_count > 0 && takes_any_order(state, system);
    bool hashes = state->cluster->switch_count > 0;
    for (uint32_t i = 0; i < state->cluster->device_count; i++) {
        const gp_device_parts parts = parts_of(state, i);
        adapts &= !parts.is_switch || parts.settings->number[GP_SET_ROUTING] == GP_ADAPTIVE;
        hashes &= !parts.is_switch || parts.settings->number[GP_SET_ROUTING] == GP_ECMP;
    }
    return adapts ? GP_ADAPTIVE : hashes || system->protocol != GP_INFINIBAND ? GP_ECMP : GP_STATIC;
}

static void resolve_routing(const resolver *state, gp_system *system)
{
    gp_settings *settings = &system->settings;
    if (!gp_settings_given(settings, GP_SET_ROUTING))
        gp_settings_put(settings, GP_SET_ROUTING, shipped_routing(state, system), GP_FROM_DEFAULT);
    else if (gp_system_routing(system) == GP_ADAPTIVE && !takes_any_order(state, system))
        gp_warn(state->warnings,
                "adaptive routing needs RC, and adapters that take packets out of order, as "
                "ConnectX-5 and later do; these flows could not use it, but are simulated as if "
                "they could");
}

static gp_status resolve(resolver *state, gp_system *system, gp_error *error)
{
    if (state->given->cable_count > 1)
        return GP_REFUSE(error, "a fabric takes one length for cable; list others with --cables");
    if (gp_settings_given(state->given, GP_SET_SWITCHES))
        gp_warn(state->warnings, "switches has no effect on a fabric");
    GP_TRY(choose_usual_link(state, error));
    GP_TRY(assign_kinds(state, error));
    GP_TRY(resolve_run(state, system, error));
    gp_assume_default(&system->settings, GP_SET_CABLE);
    GP_TRY(resolve_cards(state, &system->work, error));
    resolve_routing(state, system);
    GP_TRY(resolve_cables(state, system, error));
    return gp_resolve_loss(system, state->warnings, error);
}

gp_status gp_cluster_resolve(const gp_parameter_sources *sources, const gp_settings *given,
                             gp_cluster *cluster, const gp_flows *flows,
                             const gp_slow_links *slow_links, gp_system *system,
                             gp_warnings *warnings, gp_error *error)
{
    resolver state = {
        sources,
        given,
        cluster,
        flows,
        slow_links,
        warnings,
        .overrules_links = given->origin[GP_SET_LINK] > GP_FROM_INVENTORY,
        .kind_of_device = calloc(cluster->device_count, sizeof *state.kind_of_device),
        .kind_of_cable = calloc(cluster->cable_count, sizeof *state.kind_of_cable),
        .is_client = calloc(cluster->hosts.count + 1, sizeof *state.is_client),
        .plans = calloc(cluster->cable_count, sizeof *state.plans),
    };
    const bool has_memory =
        state.kind_of_device && state.kind_of_cable && state.is_client && state.plans;
    const gp_status status = has_memory ? resolve(&state, system, error) : GP_NO_MEMORY(error);
    free(state.kinds);
    free(state.kind_of_device);
    free(state.kind_of_cable);
    free(state.is_client);
    free(state.plans);
    return status;
}
