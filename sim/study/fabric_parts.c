#include "sim/study/fabric_parts.h"

#include <math.h>
#include <stdlib.h>

#include "model/array.h"
#include "model/cable_types.h"
#include "model/resolve.h"
#include "model/top_link.h"
#include "model/topology_names.h"
#include "sim/study/cable_choice.h"

/* `buffer` and a range extender apply to cables of at least this share of the longest. */
#define LONG_SHARE 0.5

typedef struct gp_fabric_kind {
    gp_link link;
    const gp_part *adapter; /* or NULL for a typical one */
    size_t adapter_count;
    gp_system system;
} fabric_kind;

static double cable_length_m(const gp_fabric_parts *parts, const gp_cable *cable)
{
    if (cable->has_length)
        return cable->length_m;
    if (gp_settings_has(parts->given, GP_SET_CABLE) && cable->joins_sites == parts->has_sites)
        return parts->given->cable_m[0];
    return strtod(gp_setting_describe(GP_SET_CABLE)->fallback, NULL);
}

gp_link gp_fabric_link(const gp_fabric_parts *parts, size_t index)
{
    const gp_cable *cable = &parts->fabric->topology->cables[index];
    const bool is_overruled = parts->given->origin[GP_SET_LINK] > GP_FROM_INVENTORY;
    if (cable->link.width == 0 || (is_overruled && !cable->is_link_chosen))
        return parts->usual_link;
    if (cable->lacks_speed && parts->usual_link.speed != GP_ETHERNET)
        return (gp_link){parts->usual_link.speed, cable->link.width};
    return cable->lacks_speed ? parts->usual_link : cable->link;
}

/* Lays out a short path like the one through the longest cable, so that the number of lanes is
 * settled as it would be for that path alone. */
static gp_status shape_path(gp_fabric_parts *parts, gp_error *error)
{
    const gp_topology *topology = parts->fabric->topology;
    if (parts->given->cable_count > 1)
        return GP_REFUSE(error, "a fabric takes one length for cable; list others with --cables");
    if (gp_settings_given(parts->given, GP_SET_SWITCHES))
        gp_warn(&parts->fabric->warnings, "switches has no effect on a fabric");
    for (size_t i = 0; i < topology->cable_count; i++)
        parts->has_sites |= topology->cables[i].joins_sites;
    int switches = 0;
    bool is_cable_used = !gp_settings_has(parts->given, GP_SET_CABLE);
    for (gp_port_id port = 0; port < 2 * topology->cable_count; port += 2) {
        const gp_cable *cable = gp_port_cable(topology, port);
        const double length_m = cable_length_m(parts, cable);
        is_cable_used |= !cable->has_length && cable->joins_sites == parts->has_sites;
        const int ends = gp_port_device(topology, port)->is_switch +
                         gp_port_device(topology, port + 1)->is_switch;
        if (length_m > parts->longest_m || (length_m == parts->longest_m && ends > switches)) {
            parts->longest_m = length_m;
            switches = ends;
        }
    }
    if (!is_cable_used)
        gp_warn(&parts->fabric->warnings,
                "cable has no effect, as its links have lengths of their own");
    gp_settings_unset(&parts->shared, GP_SET_CABLE);
    gp_settings_put(&parts->shared, GP_SET_SWITCHES, switches, GP_FROM_INVENTORY);
    return GP_OK;
}

static void warn_of_unknown_speeds(const gp_fabric_parts *parts)
{
    const gp_topology *topology = parts->fabric->topology;
    size_t count = 0;
    for (size_t i = 0; i < topology->cable_count && !topology->is_generated; i++)
        count += topology->cables[i].lacks_speed;
    if (count)
        gp_warn(
            &parts->fabric->warnings,
            "the file gives no speed for %zu of the links, so %s is assumed, as for most others",
            count, gp_link_generation(parts->usual_link).text);
}

static gp_status choose_usual_link(gp_fabric_parts *parts, gp_error *error)
{
    gp_fabric *fabric = parts->fabric;
    gp_link_count counts[GP_MAX_LINK_KINDS];
    const size_t kinds = gp_fabric_count_links(fabric, counts);
    const bool is_known =
        kinds > 0 && gp_link_parse(counts[0].name.text, &parts->usual_link, NULL) == GP_OK;
    if (is_known && parts->given->origin[GP_SET_LINK] <= GP_FROM_INVENTORY) {
        warn_of_unknown_speeds(parts);
        return GP_OK;
    }
    gp_warnings *warnings = fabric->topology->is_generated ? &fabric->warnings : NULL;
    GP_TRY(gp_system_resolve(parts->basis, &parts->shared, &fabric->system, warnings, error));
    parts->usual_link = fabric->system.link;
    if (!fabric->topology->is_generated && !gp_settings_has(parts->given, GP_SET_LINK))
        gp_warn(&fabric->warnings, "the file gives no link speeds, so %s is assumed; give --link",
                gp_link_generation(parts->usual_link).text);
    return GP_OK;
}

static gp_status resolve_kind(const gp_fabric_parts *parts, fabric_kind *kind, gp_error *error)
{
    gp_settings settings = parts->shared;
    if (gp_link_encode(kind->link) != settings.number[GP_SET_LINK])
        gp_settings_put(&settings, GP_SET_LINK, gp_link_encode(kind->link), GP_FROM_INVENTORY);
    gp_settings named = settings;
    if (kind->adapter) {
        gp_settings_put_name(&named, GP_SET_HCA, kind->adapter->name, GP_FROM_INVENTORY);
        /* Asked for a link that this adapter lacks, the user means to replace it too. */
        if (!gp_part_can_run(parts->basis->catalogue, kind->adapter, kind->link) &&
            parts->given->origin[GP_SET_LINK] > GP_FROM_INVENTORY)
            gp_warn(
                &parts->fabric->warnings,
                "the file's %s adapters cannot run %s, so newer ones are assumed in their place",
                kind->adapter->name, gp_link_text(kind->link).text);
        if (gp_system_resolve(parts->basis, &named, &kind->system, NULL, NULL) != GP_OK)
            named = settings;
    }
    GP_TRY(gp_system_resolve(parts->basis, &named, &kind->system, &parts->fabric->warnings, error));
    /* A range extender lifts the limit on its own cable only. */
    if (kind->system.protocol == GP_INFINIBAND)
        gp_assume_default(&kind->system.settings, GP_SET_CREDIT_LIMIT);
    return GP_OK;
}

static gp_status find_kind(gp_fabric_parts *parts, gp_link link, const gp_part *adapter,
                           uint32_t *index, gp_error *error)
{
    for (*index = 0; *index < parts->kind_count; ++*index) {
        const fabric_kind *kind = &parts->kinds[*index];
        if (kind->adapter == adapter && gp_link_encode(kind->link) == gp_link_encode(link))
            return GP_OK;
    }
    if ((link.speed == GP_ETHERNET) != (parts->usual_link.speed == GP_ETHERNET))
        return GP_REFUSE(error, "one fabric cannot have both %s and %s links",
                         gp_link_text(parts->usual_link).text, gp_link_text(link).text);
    fabric_kind *kinds =
        gp_array_room(parts->kinds, parts->kind_count, &parts->kind_capacity, sizeof *kinds);
    if (!kinds)
        return GP_NO_MEMORY(error);
    parts->kinds = kinds;
    kinds[parts->kind_count] = (fabric_kind){.link = link, .adapter = adapter};
    return resolve_kind(parts, &kinds[parts->kind_count++], error);
}

static int compare_slow_links(const void *cable, const void *slow)
{
    return (int)*(const uint32_t *)cable - (int)((const gp_slow_link *)slow)->cable;
}

/* A device is of the generation of its fastest link, or of the one that a slow link should be. */
static gp_link best_link(const gp_fabric_parts *parts, size_t device)
{
    const gp_slow_links *slow_links = &parts->fabric->slow_links;
    const gp_port_list ports = gp_device_ports(parts->fabric->topology, device);
    gp_link best = parts->usual_link;
    for (size_t i = 0; i < ports.count; i++) {
        const uint32_t cable = ports.ids[i] / 2;
        const gp_slow_link *slow =
            bsearch(&cable, slow_links->items, slow_links->count, sizeof *slow, compare_slow_links);
        gp_link link = gp_fabric_link(parts, cable);
        const gp_cable *own = &parts->fabric->topology->cables[cable];
        if (slow && gp_link_encode(link) == gp_link_encode(own->link))
            link = slow->expected;
        if (own->is_link_chosen && gp_link_data_bps(link) < gp_link_data_bps(parts->usual_link))
            link = parts->usual_link;
        if (i == 0 || gp_link_data_bps(link) > gp_link_data_bps(best))
            best = link;
    }
    return best;
}

static gp_status assign_kinds(gp_fabric_parts *parts, gp_error *error)
{
    const gp_topology *topology = parts->fabric->topology;
    const bool names_adapter = parts->given->origin[GP_SET_HCA] > GP_FROM_INVENTORY;
    parts->kind_count = 0;
    for (size_t i = 0; i < topology->device_count; i++) {
        const gp_device *device = &topology->devices[i];
        const gp_part *adapter =
            device->is_switch || names_adapter || !device->pci_device
                ? NULL
                : gp_catalogue_find_pci(parts->basis->catalogue, device->pci_vendor,
                                        device->pci_device);
        GP_TRY(find_kind(parts, best_link(parts, i), adapter, &parts->device_kinds[i], error));
        parts->kinds[parts->device_kinds[i]].adapter_count += !device->is_switch;
    }
    for (size_t i = 0; i < topology->cable_count; i++)
        GP_TRY(find_kind(parts, gp_fabric_link(parts, i), NULL, &parts->cable_kinds[i], error));
    return GP_OK;
}

/* All flows share one MTU, so it must suit every adapter. */
static gp_status settle_run(gp_fabric_parts *parts, gp_error *error)
{
    GP_TRY(assign_kinds(parts, error));
    size_t commonest = 0;
    uint32_t least_mtu = UINT32_MAX;
    for (size_t i = 0; i < parts->kind_count; i++) {
        const fabric_kind *kind = &parts->kinds[i];
        commonest = kind->adapter_count > parts->kinds[commonest].adapter_count ? i : commonest;
        if (kind->adapter_count > 0 && kind->system.framing.mtu_bytes < least_mtu)
            least_mtu = kind->system.framing.mtu_bytes;
    }
    const gp_settings *usual = &parts->kinds[commonest].system.settings;
    const gp_origin mtu_origin = usual->origin[GP_SET_MTU];
    if (parts->kind_count > 1 && least_mtu != UINT32_MAX && !gp_settings_given(usual, GP_SET_MTU)) {
        gp_settings_put(&parts->shared, GP_SET_MTU, least_mtu, GP_FROM_INVENTORY);
        GP_TRY(assign_kinds(parts, error));
    }
    gp_system *system = &parts->fabric->system;
    *system = parts->kinds[commonest].system;
    system->settings.origin[GP_SET_MTU] = (uint8_t)mtu_origin;
    gp_settings_unset(&system->settings, GP_SET_SWITCHES);
    if (gp_settings_has(parts->given, GP_SET_CABLE))
        gp_settings_copy(&system->settings, GP_SET_CABLE, parts->given, GP_SET_CABLE);
    if (!gp_settings_given(&system->settings, GP_SET_MEDIUM))
        gp_settings_unset(&system->settings, GP_SET_MEDIUM);
    if (parts->fabric->topology->is_generated && !gp_settings_has(parts->given, GP_SET_LINK))
        system->settings.origin[GP_SET_LINK] = GP_FROM_DEFAULT;
    return GP_OK;
}

/* A flow on a high lane tells that the fabric has more lanes than would be assumed. */
static gp_status make_room_for_flows(gp_fabric_parts *parts, gp_error *error)
{
    enum { MOST_USUAL_LANES = 8 };
    const gp_system *system = &parts->fabric->system;
    const gp_flows *flows = parts->fabric->flows;
    double used = 1;
    for (size_t i = 0; i < flows->count; i++)
        used = fmax(used, flows->items[i].lane + 1);
    if (system->protocol != GP_INFINIBAND || gp_settings_given(&system->settings, GP_SET_VLS) ||
        used <= gp_system_lanes_at(system, GP_NEAR, false) || used > MOST_USUAL_LANES)
        return GP_OK;
    gp_settings_put(&parts->shared, GP_SET_VLS, exp2(ceil(log2(used))), GP_FROM_INVENTORY);
    return settle_run(parts, error);
}

static bool is_long(const gp_fabric_parts *parts, double length_m)
{
    return length_m >= LONG_SHARE * parts->longest_m;
}

/* A fabric's rates have no range, so it must be said where they rest on the guesses that long
 * optics from HDR on may well exceed. */
static bool may_beat_guesses(const gp_system *system, double length_m, bool between_switches)
{
    const gp_settings *settings = &system->settings;
    if (system->protocol != GP_INFINIBAND || system->link.speed < GP_HDR ||
        (gp_settings_given(settings, GP_SET_BUFFER) &&
         gp_settings_given(settings, GP_SET_CREDIT_LIMIT)))
        return false;
    const gp_hop hop = gp_system_hop(system, length_m, between_switches, true, true);
    return hop.ends[GP_PEER].lane_blocks * GP_CREDIT_BLOCK_BYTES <
           2 * hop.delay_s * hop.rate_bps / 8;
}

/* Refuses copper beyond its reach, and warns of the longest cable that is not sold. */
static gp_status check_cables(const gp_fabric_parts *parts, gp_error *error)
{
    const gp_topology *topology = parts->fabric->topology;
    const gp_catalogue *catalogue = parts->basis->catalogue;
    gp_cable_choice unsold = {0};
    bool is_doubtful = false;
    double checked_m[2] = {-1, -1}; /* by whether both ends are switches; most cables are alike */
    uint32_t checked_kind[2] = {0};
    for (uint32_t i = 0; i < topology->cable_count; i++) {
        const gp_system *system = &parts->kinds[parts->cable_kinds[i]].system;
        const double length_m = cable_length_m(parts, &topology->cables[i]);
        const bool between = gp_port_device(topology, 2 * i)->is_switch &&
                             gp_port_device(topology, 2 * i + 1)->is_switch;
        if (length_m == checked_m[between] && parts->cable_kinds[i] == checked_kind[between])
            continue;
        checked_m[between] = length_m;
        checked_kind[between] = parts->cable_kinds[i];
        GP_TRY(gp_check_copper(catalogue, system, length_m, error));
        const gp_cable_choice choice =
            gp_cable_choice_for(catalogue, system, length_m, between, is_long(parts, length_m));
        if (choice.is_known && !choice.is_sold && length_m > unsold.length_m)
            unsold = choice;
        is_doubtful |= choice.is_sold && may_beat_guesses(system, length_m, between);
    }
    if (is_doubtful)
        gp_warn(&parts->fabric->warnings,
                "the long optics may well run at full rate: their buffer and credit limit are "
                "guesses; ask the vendor or measure one, and give --buffer and --credit-limit");
    if (unsold.is_known)
        gp_warn(&parts->fabric->warnings, "%s", unsold.summary.text);
    return GP_OK;
}

gp_status gp_fabric_parts_resolve(gp_fabric_parts *parts, gp_fabric *fabric, const gp_basis *basis,
                                  const gp_settings *given, gp_error *error)
{
    *parts = (gp_fabric_parts){
        .fabric = fabric,
        .basis = basis,
        .given = given,
        .shared = *given,
        .device_kinds = calloc(fabric->topology->device_count, sizeof *parts->device_kinds),
        .cable_kinds = calloc(fabric->topology->cable_count, sizeof *parts->cable_kinds),
    };
    if (!parts->device_kinds || !parts->cable_kinds)
        return GP_NO_MEMORY(error);
    GP_TRY(shape_path(parts, error));
    GP_TRY(choose_usual_link(parts, error));
    GP_TRY(settle_run(parts, error));
    GP_TRY(make_room_for_flows(parts, error));
    return check_cables(parts, error);
}

void gp_fabric_parts_free(gp_fabric_parts *parts)
{
    free(parts->kinds);
    free(parts->device_kinds);
    free(parts->cable_kinds);
}

const gp_node_spec *gp_fabric_node(const gp_fabric_parts *parts, uint32_t device, int end)
{
    return &parts->kinds[parts->device_kinds[device]].system.nodes[end];
}

static const gp_system *system_at(const gp_fabric_parts *parts, gp_port_id port)
{
    const uint32_t device = gp_port_end(parts->fabric->topology, port)->device;
    return &parts->kinds[parts->device_kinds[device]].system;
}

static double lanes_at(const gp_fabric_parts *parts, gp_port_id port, int role)
{
    return gp_system_lanes_at(system_at(parts, port), role,
                              gp_port_device(parts->fabric->topology, port)->is_switch);
}

static gp_hop_end describe_end(const gp_fabric_parts *parts, const gp_hop *hop, gp_port_id port,
                               int role)
{
    const gp_topology *topology = parts->fabric->topology;
    const gp_cable *cable = gp_port_cable(topology, port);
    const gp_system *system = system_at(parts, port);
    const bool is_switch = gp_port_device(topology, port)->is_switch;
    if (cable->buffer_bytes == 0)
        return gp_system_hop_end(system, hop, role, is_switch, is_long(parts, hop->length_m));
    gp_system buffered = *system;
    gp_settings_put(&buffered.settings, GP_SET_BUFFER, cable->buffer_bytes, GP_FROM_FILE);
    return gp_system_hop_end(&buffered, hop, role, is_switch, true);
}

gp_status gp_fabric_hop(const gp_fabric_parts *parts, size_t cable, const int roles[2], gp_hop *hop,
                        gp_error *error)
{
    const gp_fabric *fabric = parts->fabric;
    const gp_framing *framing = &fabric->system.framing;
    *hop =
        gp_system_hop(&parts->kinds[parts->cable_kinds[cable]].system,
                      cable_length_m(parts, &fabric->topology->cables[cable]), true, true, false);
    hop->vls = fmin(lanes_at(parts, (gp_port_id)(2 * cable), roles[0]),
                    lanes_at(parts, (gp_port_id)(2 * cable + 1), roles[1]));
    for (uint32_t side = 0; side < 2; side++) {
        const gp_port_id port = (gp_port_id)(2 * cable + side);
        const gp_hop_end end = hop->ends[side] = describe_end(parts, hop, port, roles[side]);
        const double blocks = fabric->system.protocol == GP_INFINIBAND
                                  ? end.lane_blocks
                                  : end.buffer_bytes / GP_CREDIT_BLOCK_BYTES;
        if (blocks < gp_largest_packet_blocks(framing))
            return GP_REFUSE(error,
                             "a lane of the %.0f-byte buffer at '%s' is smaller than one packet at "
                             "MTU %u; raise the buffer, or lower --vls or --mtu",
                             end.buffer_bytes, gp_port_name(fabric->topology, port).text,
                             framing->mtu_bytes);
    }
    return GP_OK;
}
