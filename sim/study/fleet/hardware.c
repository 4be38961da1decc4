/* Which ports are alike, and which differ from their like. A slower link or slot among like cards
 * is a fault, and no kind of hardware of its own. */
#include <stdlib.h>
#include <string.h>

#include "sim/study/fleet/steps.h"

/* Guessed. A link or slot is the intended one if one port in so many has it. A slower one is
 * another generation if one in so many has that, and no inventory shows the cards to be alike. */
enum { INTENDED_ONE_IN = 10, GENERATION_ONE_IN = 8 };

enum { HCA, HOST, GPU, LINK, PCIE, TRAITS };
static const gp_setting TRAIT_SETTINGS[TRAITS] = {GP_SET_HCA, GP_SET_HOST, GP_SET_GPU, GP_SET_LINK,
                                                  GP_SET_PCIE};

/* Where a port's traits are stated, if they are. */
typedef struct traits {
    struct {
        const gp_settings *in;
        gp_setting setting;
    } at[TRAITS];
    const char *label;
} traits;

static double number_of(const traits *port, int trait)
{
    return port->at[trait].in ? port->at[trait].in->number[port->at[trait].setting] : 0;
}

static const char *name_of(const traits *port, int trait)
{
    return port->at[trait].in ? gp_settings_name(port->at[trait].in, port->at[trait].setting) : "";
}

static double bps_of(int trait, double number)
{
    return number == 0     ? 0
           : trait == LINK ? gp_link_data_bps(gp_link_decode(number))
                           : gp_slot_data_bps(gp_slot_decode(number));
}

static const gp_settings *inventory_of(const gp_fleet *fleet, const gp_node_port *port,
                                       gp_setting setting)
{
    const gp_settings *own = port->listed ? port->listed->settings : NULL;
    const gp_settings *shared =
        port->listed && port->listed->is_down ? NULL : fleet->hosts[port->host].inventory;
    return own && gp_settings_has(own, setting)         ? own
           : shared && gp_settings_has(shared, setting) ? shared
                                                        : NULL;
}

/* What a table's columns say. A link is the slower end's, so a port has its runs' fastest. */
static void read_columns(const gp_run *run, const gp_settings *given, int end, traits *port)
{
    for (int trait = 0; trait < TRAITS; trait++) {
        const gp_setting near = TRAIT_SETTINGS[trait], own = gp_setting_at(near, end);
        const gp_setting setting = gp_settings_has(&run->settings, own) ? own : near;
        if (run->settings.origin[setting] != GP_FROM_FILE ||
            gp_settings_same(&run->settings, setting, given, setting))
            continue;
        const bool is_faster = trait == LINK && bps_of(LINK, run->settings.number[setting]) >
                                                    bps_of(LINK, number_of(port, LINK));
        if (!port->at[trait].in || (trait == LINK ? is_faster : setting == own)) {
            port->at[trait].in = &run->settings;
            port->at[trait].setting = setting;
        }
    }
    if (!port->label || end == GP_NEAR)
        port->label = gp_run_label(run, "generation");
}

static void read_traits(const gp_accepting *work, traits *all)
{
    const gp_acceptance *result = work->result;
    const gp_fleet *fleet = result->fleet;
    for (size_t run = 0; run < fleet->table.run_count; run++)
        for (uint32_t i = work->first_ends[run]; i < work->first_ends[run + 1]; i++)
            read_columns(&fleet->table.runs[run], result->given,
                         i == work->first_ends[run] ? GP_NEAR : GP_PEER, &all[result->ends[i]]);
    for (size_t port = 0; port < result->port_count; port++) {
        all[port].label = all[port].label ? all[port].label : "";
        for (int trait = 0; trait < TRAITS; trait++) {
            const gp_setting setting = TRAIT_SETTINGS[trait];
            const gp_settings *inventory = inventory_of(fleet, &result->ports[port], setting);
            if (inventory) {
                all[port].at[trait].in = inventory;
                all[port].at[trait].setting = setting;
            }
        }
    }
}

/* A port is held against its namesakes on other nodes, since a node's ports may serve unlike
 * networks. One that has none is held against all that were measured. */
static double role_of(const gp_accepting *work, const gp_node_port *port)
{
    const double name = gp_text_number(port->name);
    return port->is_measured && gp_tally_get(&work->tally, GP_KEY("named", name)) < 2 ? -1 : name;
}

static gp_key poll_of(const traits *port, double role, int trait)
{
    if (trait < LINK)
        return GP_KEY("part", role, trait);
    return GP_KEY("rate", role, trait, gp_text_number(name_of(port, HCA)),
                  gp_text_number(name_of(port, HOST)), gp_text_number(port->label));
}

static double value_of(const traits *port, int trait)
{
    return trait < LINK ? gp_text_number(name_of(port, trait)) : number_of(port, trait);
}

/* A port without an inventory is taken to be like most. */
static void vote_and_fill(gp_accepting *work, traits *all, int trait)
{
    const gp_acceptance *result = work->result;
    for (size_t i = 0; i < result->port_count; i++) {
        if (!all[i].at[trait].in)
            continue;
        const double value = value_of(&all[i], trait);
        gp_tally_vote(&work->tally, poll_of(&all[i], gp_text_number(result->ports[i].name), trait),
                      value, i);
        if (result->ports[i].is_measured)
            gp_tally_vote(&work->tally, poll_of(&all[i], -1, trait), value, i);
    }
    for (size_t i = 0, usual; trait < LINK && i < result->port_count; i++)
        if (!all[i].at[trait].in &&
            gp_tally_winner(&work->tally, poll_of(&all[i], role_of(work, &result->ports[i]), trait),
                            &usual))
            all[i].at[trait] = all[usual].at[trait];
}

/* Notes, for each poll, a port with the fastest link or slot that is not rare. */
static void find_intended(gp_accepting *work, const traits *all, int trait)
{
    const gp_acceptance *result = work->result;
    for (size_t i = 0; i < 2 * result->port_count; i++) {
        const traits *port = &all[i / 2];
        const gp_key poll =
            poll_of(port, i % 2 ? -1 : gp_text_number(result->ports[i / 2].name), trait);
        const double value = number_of(port, trait);
        const size_t votes = gp_tally_votes(&work->tally, poll, value);
        if (!votes || votes * INTENDED_ONE_IN < gp_tally_turnout(&work->tally, poll))
            continue;
        size_t *best = gp_tally_at(&work->tally, GP_KEY("intended", gp_key_number(poll)));
        if (!*best || bps_of(trait, value) > bps_of(trait, number_of(&all[*best - 1], trait)))
            *best = i / 2 + 1;
    }
}

static bool is_generation(const gp_accepting *work, gp_key poll, double value)
{
    const size_t votes = gp_tally_votes(&work->tally, poll, value);
    return votes > 1 && votes * GENERATION_ONE_IN >= gp_tally_turnout(&work->tally, poll);
}

static gp_fault_kind kind_of(int trait, double actual, double intended)
{
    return trait == LINK ? GP_FAULT_LINK_RATE
           : gp_slot_decode(actual).lanes < gp_slot_decode(intended).lanes
               ? GP_FAULT_PCIE_WIDTH
               : GP_FAULT_PCIE_GENERATION;
}

/* The link or slot that the port should have. It is at fault if it has less. */
static double hold_to_intended(gp_accepting *work, const traits *all, size_t index, int trait)
{
    gp_node_port *port = &work->result->ports[index];
    const traits *own = &all[index];
    const gp_setting setting = TRAIT_SETTINGS[trait];
    const gp_key poll = poll_of(own, role_of(work, port), trait);
    const size_t best = gp_tally_get(&work->tally, GP_KEY("intended", gp_key_number(poll)));
    const bool is_typed = port->is_measured && gp_settings_has(work->result->given, setting);
    if (!best && !is_typed)
        return number_of(own, trait);
    const double actual = number_of(own, trait);
    const double intended =
        is_typed ? work->result->given->number[setting] : number_of(&all[best - 1], trait);
    if (actual == 0)
        return intended;
    const bool is_described =
        !*name_of(own, HCA) || own->at[trait].in->origin[own->at[trait].setting] == GP_FROM_FILE;
    if (bps_of(trait, actual) >= bps_of(trait, intended) ||
        (trait == LINK && !gp_same_fabric(gp_link_decode(actual), gp_link_decode(intended))) ||
        (!is_typed && is_described && is_generation(work, poll, actual)))
        return actual;
    gp_remark remark = gp_remark_on(port, GP_BELOW_LIKE_CARDS);
    remark.kind = kind_of(trait, actual, intended);
    remark.setting = setting;
    remark.actual = actual;
    remark.usual = intended;
    if (!gp_tally_get(&work->tally, GP_KEY("shown", port->host, remark.kind)) &&
        !(port->listed && port->listed->is_down))
        gp_remark_add(work, remark);
    port->has_shown_fault = true;
    return intended;
}

static void classify(gp_accepting *work, const traits *all, size_t index)
{
    gp_acceptance *result = work->result;
    const traits *own = &all[index];
    const gp_hardware kind = {name_of(own, HCA),
                              name_of(own, HOST),
                              name_of(own, GPU),
                              own->label,
                              hold_to_intended(work, all, index, LINK),
                              hold_to_intended(work, all, index, PCIE)};
    const uint32_t found = gp_tally_index(
        &work->tally,
        GP_KEY("hardware", gp_text_number(kind.hca), gp_text_number(kind.host),
               gp_text_number(kind.gpu), gp_text_number(kind.label), kind.link, kind.pcie),
        result->hardware_count);
    if (found == result->hardware_count)
        result->hardware[result->hardware_count++] = kind;
    result->ports[index].hardware = found;
}

static bool is_up(const gp_node_port *port)
{
    return port->listed && !port->listed->is_down;
}

/* What a port's inventory says: a name, a number, or else -1. GP_SETTING_COUNT is the firmware. */
static gp_remark stated(const gp_fleet *fleet, const gp_node_port *port, gp_setting setting)
{
    gp_remark remark = gp_remark_on(port, GP_DIFFERS);
    const bool is_firmware = setting == GP_SETTING_COUNT;
    const gp_settings *in = is_up(port) && !is_firmware ? inventory_of(fleet, port, setting) : NULL;
    remark.setting = setting;
    remark.actual = in ? in->number[setting] : -1;
    remark.actual_name = is_up(port) && is_firmware    ? port->listed->firmware
                         : in && setting == GP_SET_HCA ? gp_settings_name(in, setting)
                                                       : "";
    return remark;
}

static gp_key difference_poll(const gp_node_port *port, gp_setting setting)
{
    return GP_KEY("differs", gp_text_number(port->name), setting,
                  setting == GP_SET_HCA ? 0 : port->hardware);
}

static double vote_of(const gp_remark *remark)
{
    return *remark->actual_name ? gp_text_number(remark->actual_name) : remark->actual;
}

static void find_differences(gp_accepting *work, gp_setting setting)
{
    const gp_acceptance *result = work->result;
    for (size_t i = 0; i < result->port_count; i++) {
        const gp_node_port *port = &result->ports[i];
        const gp_remark own = stated(result->fleet, port, setting);
        if (vote_of(&own) >= 0)
            gp_tally_vote(&work->tally, difference_poll(port, setting), vote_of(&own), i);
    }
    for (size_t i = 0, winner; i < result->port_count; i++) {
        gp_remark own = stated(result->fleet, &result->ports[i], setting);
        const gp_key poll = difference_poll(&result->ports[i], setting);
        if (vote_of(&own) < 0 || !gp_tally_winner(&work->tally, poll, &winner))
            continue;
        const gp_remark usual = stated(result->fleet, &result->ports[winner], setting);
        own.usual = usual.actual;
        own.usual_name = usual.actual_name;
        if (vote_of(&own) != vote_of(&usual) &&
            !(setting == GP_SET_HCA && is_generation(work, poll, vote_of(&own))))
            gp_remark_add(work, own);
    }
}

static void find_ports_down(gp_accepting *work)
{
    const gp_acceptance *result = work->result;
    for (size_t i = 0; i < result->port_count; i++)
        if (result->ports[i].listed)
            gp_tally_vote(&work->tally, GP_KEY("up", gp_text_number(result->ports[i].name)),
                          is_up(&result->ports[i]), i);
    for (size_t i = 0; i < result->port_count; i++) {
        const gp_node_port *port = &result->ports[i];
        const gp_key poll = GP_KEY("up", gp_text_number(port->name));
        if (port->listed && !is_up(port) &&
            gp_tally_votes(&work->tally, poll, true) > gp_tally_votes(&work->tally, poll, false))
            gp_remark_add(work, gp_remark_on(port, GP_DOWN_ALONE));
    }
}

static void add_shown_faults(gp_accepting *work)
{
    const gp_fleet *fleet = work->result->fleet;
    GP_EACH_FINDING (finding, &fleet->findings) {
        if (finding->type != GP_SHOWS_FAULT || gp_is_loose(fleet, finding))
            continue;
        const uint32_t host = gp_fleet_find(fleet, finding->source.host);
        const uint32_t port = gp_port_find(work, host, finding->source.device);
        gp_remark_add(work, (gp_remark){GP_SHOWN_FAULT, host, finding->source.device, finding->kind,
                                        .finding = finding});
        ++*gp_tally_at(&work->tally, GP_KEY("shown", host, finding->kind));
        if (port != GP_NO_INDEX)
            work->result->ports[port].has_shown_fault = true;
        else
            ++*gp_tally_at(&work->tally, GP_KEY("faulty", host));
    }
}

/* A fault of a card that lspci lists by its address may be that of any of the node's ports. */
static void spread_shown_faults(gp_accepting *work)
{
    const gp_acceptance *result = work->result;
    gp_node_port *const end = result->ports + result->port_count;
    for (const gp_node_port *port = result->ports; port != end; port++) {
        if (port->has_shown_fault)
            ++*gp_tally_at(&work->tally, GP_KEY("has fault", port->host));
        if (port->has_shown_fault && !port->is_measured)
            ++*gp_tally_at(&work->tally, GP_KEY("faulty", port->host));
    }
    for (gp_node_port *port = result->ports; port != end; port++)
        port->has_shown_fault |=
            gp_tally_get(&work->tally, GP_KEY("faulty", port->host)) ||
            (!*port->name && gp_tally_get(&work->tally, GP_KEY("has fault", port->host)));
}

gp_status gp_fleet_compare_hardware(gp_accepting *work, gp_error *error)
{
    static const gp_setting COMPARED[] = {
        GP_SET_HCA,       GP_SET_MTU, GP_SET_MPS, GP_SET_MRRS, GP_SET_ACS, GP_SET_RELAXED_ORDERING,
        GP_SETTING_COUNT,
    };
    gp_acceptance *result = work->result;
    result->hardware = calloc(result->port_count + 1, sizeof *result->hardware);
    traits *all = result->hardware ? calloc(result->port_count + 1, sizeof *all) : NULL;
    if (!all)
        return GP_NO_MEMORY(error);
    read_traits(work, all);
    add_shown_faults(work);
    for (size_t i = 0; i < result->port_count; i++)
        ++*gp_tally_at(&work->tally, GP_KEY("named", gp_text_number(result->ports[i].name)));
    for (int trait = 0; trait < TRAITS; trait++)
        vote_and_fill(work, all, trait);
    find_intended(work, all, LINK);
    find_intended(work, all, PCIE);
    for (size_t i = 0; i < result->port_count; i++)
        classify(work, all, i);
    free(all);
    for (size_t i = 0; i < GP_COUNT(COMPARED); i++)
        find_differences(work, COMPARED[i]);
    find_ports_down(work);
    if (result->port_count)
        spread_shown_faults(work);
    return GP_OK;
}
