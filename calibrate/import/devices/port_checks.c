/* What a host's listings show of its ports: their state, their rate and their MTU. */
#include "calibrate/hardware/ability.h"
#include "calibrate/import/devices/like_ports.h"
#include "model/workload/benchmark.h"

static const char BRING_UP[] =
    "Bring up the interface and the switch's port, and check that both ends are set to the same "
    "link type. Then re-seat the cable, and try another.";

typedef struct checker {
    const gp_inventory *inventory;
    gp_findings *findings;
    gp_warnings *warnings;
} checker;

static const char *label_of(const checker *state, const gp_listing *listing)
{
    gp_strings *texts = &state->findings->texts;
    if (*listing->name.text)
        return gp_string(texts, "%s", gp_listing_name(listing, true).text);
    return *listing->host.text ? gp_string(texts, "%s's port", listing->host.text) : "the port";
}

/* The port's own adapter; or else the one model, among those of other tools, that it could be. */
static const gp_part *part_of(const gp_inventory *inventory, const gp_listing *port, gp_link link)
{
    static const char *const OTHER_DRIVERS[] = {"irdma", "bnxt", "qed", "hfi", "cxgb", "iw", NULL};
    if (*port->pci.hca || port->is_interface || port->is_bond_of_kernel ||
        gp_starts_with_any(port->name.text, OTHER_DRIVERS))
        return gp_listing_part(inventory->catalogue, port);
    const gp_part *found = NULL;
    GP_EACH_LISTING (card, inventory) {
        if (*card->pci.hca && gp_listings_are_one_device(card, port))
            return gp_listing_part(inventory->catalogue, card);
    }
    GP_EACH_LISTING (card, inventory) {
        if (!card->is_chosen || !*card->pci.hca || !gp_listings_share_host(card, port) ||
            (found && strcmp(found->name, card->pci.hca) == 0))
            continue;
        const gp_part *part = gp_listing_part(inventory->catalogue, card);
        if (!part || !gp_link_is_within(link, gp_part_best_link(inventory->catalogue, part, link)))
            continue;
        if (found)
            return NULL;
        found = part;
    }
    return found;
}

/* Beside a faster port of another kind, a port is probably for management or storage. Several at
 * one rate, with none faster, are probably on an older switch; but SDR is where links fall back to.
 */
static bool may_be_meant(const gp_inventory *inventory, const gp_listing *own, gp_link link)
{
    bool has_equal = false, has_faster = false;
    GP_EACH_LISTING (other, inventory) {
        if (other == own || !other->is_chosen || other->tool != own->tool)
            continue;
        const bool is_faster = other->port.rate_gbps > own->port.rate_gbps;
        if (is_faster && gp_listings_share_host(other, own) &&
            (other->port.layer != own->port.layer || strcmp(other->pci.hca, own->pci.hca) != 0))
            return true;
        has_faster |= is_faster;
        has_equal |= other->port.rate_gbps == own->port.rate_gbps;
    }
    return has_equal && !has_faster && link.speed != GP_SDR;
}

static void check_link(const checker *state, const gp_listing *own, gp_link stated)
{
    const gp_hosts *hosts = &state->inventory->ends[own->end];
    const gp_component *port = &hosts->components[own->component];
    const size_t shown = state->findings->count;
    state->findings->checked = gp_listing_source(own, GP_LISTED_LINK);
    gp_port_check_half_width(hosts, port, stated, state->findings, state->warnings);
    gp_port_check_speed(hosts, port, stated, state->findings, state->warnings);
    gp_text names;
    const gp_link link = gp_port_likely_link(&own->port, &names);
    if (!link.width || shown < state->findings->count ||
        (stated.width && gp_same_fabric(stated, link)))
        return;
    gp_port_context context = {state->inventory->catalogue, part_of(state->inventory, own, link),
                               own->offers,
                               .may_be_meant = may_be_meant(state->inventory, own, link)};
    /* A port that gives its own best rate may be of a slower card than another of its model. */
    if (own->offers.supported_gbps == 0)
        context.faster = gp_faster_like_port(state->inventory, own, &context.faster_words);
    gp_port_check_ability(port, label_of(state, own), &context, state->findings, state->warnings);
}

static void check_mtu(const checker *state, const gp_listing *own)
{
    const uint32_t bytes = own->port.mtu_bytes;
    uint32_t better = own->port.most_mtu_bytes;
    const char *why = "it can do";
    for (size_t i = 0; bytes && better <= bytes && i < state->inventory->count; i++) {
        const gp_listing *other = &state->inventory->listings[i];
        if (other->is_chosen && other->end != own->end && other->port.layer == own->port.layer) {
            better = other->port.mtu_bytes;
            why = "the other end has";
        }
    }
    if (!bytes || better <= bytes || own->port.is_software)
        return;
    gp_findings_add(
        state->findings, state->warnings,
        (gp_finding){
            GP_SUGGESTS_FAULT, GP_FAULT_MTU, GP_SET_MTU, gp_text_of("%u", bytes).text,
            gp_text_of("%u", better).text,
            gp_string(&state->findings->texts, "%s has an MTU of %u, though %s %u",
                      label_of(state, own), bytes, why, better),
            own->port.layer == GP_LAYER_ETHERNET ? "Raise the Ethernet MTU to 4200 or more on both "
                                                   "hosts and every switch between them."
            : own->port.layer ? "Raise the MTU in the subnet manager, if the switches allow it."
                              : "",
            gp_listing_source(own, GP_LISTED_MTU)});
}

static bool is_active(const gp_listing *listing)
{
    return listing->port.state == GP_PORT_UP && !listing->port.awaits_manager;
}

/* Whether it is its host's first port that could be meant, and none of those is active. */
static bool stands_for_idle_host(const gp_inventory *inventory, const gp_listing *own)
{
    if (!own->is_wanted || !own->port.state || is_active(own))
        return false;
    GP_EACH_LISTING (other, inventory)
        if (other->is_wanted && other->port.state && gp_listings_share_host(other, own) &&
            (is_active(other) || other->port.awaits_manager > own->port.awaits_manager ||
             (other < own && other->port.awaits_manager == own->port.awaits_manager)))
            return false;
    return true;
}

/* A run that gave results and names no device may have used a port that is not listed. */
static void report_idle(const checker *state, const gp_listing *own, const gp_measurements *runs)
{
    bool is_sure = !runs->row_count;
    for (size_t i = 0; *own->name.text && i < runs->run_count; i++)
        is_sure |= strcmp(gp_run_label(&runs->runs[i], "device"), own->name.text) == 0;
    const bool is_cabled = own->port.awaits_manager;
    gp_findings_add(
        state->findings, state->warnings,
        (gp_finding){
            is_sure && !own->is_interface ? GP_SHOWS_FAULT : GP_SUGGESTS_FAULT, GP_FAULT_LINK_RATE,
            GP_SET_LINK,
            .text = gp_string(&state->findings->texts, "%s is %s", label_of(state, own),
                              is_cabled ? "cabled but not active" : "down"),
            .cure =
                is_cabled
                    ? "Start a subnet manager, such as opensm, on one host or switch of the fabric."
                    : BRING_UP,
            .source = gp_listing_source(own, GP_LISTED_STATE)});
}

static void check_rail_is_up(const checker *state, const gp_listing *own)
{
    size_t candidates = 0;
    const size_t up = gp_rails_beside_down_port(state->inventory, own, &candidates);
    if (up)
        gp_findings_add(
            state->findings, state->warnings,
            (gp_finding){candidates == 1 ? GP_SHOWS_FAULT : GP_SUGGESTS_FAULT, GP_FAULT_ONE_PORT,
                         .text = gp_string(&state->findings->texts,
                                           "%s is down, though %zu ports like it are up",
                                           label_of(state, own), up),
                         .cure = BRING_UP, .source = gp_listing_source(own, GP_LISTED_STATE)});
}

void gp_inventory_check_ports(const gp_inventory *inventory, gp_link stated,
                              const gp_measurements *runs, gp_findings *findings,
                              gp_warnings *warnings)
{
    const checker state = {inventory, findings, warnings};
    bool has_collective = false; /* whose log names only the ports that are up */
    for (size_t i = 0; i < runs->run_count; i++)
        has_collective |= gp_names_collective(&runs->runs[i].settings);
    GP_EACH_LISTING (listing, inventory) {
        if (stands_for_idle_host(inventory, listing))
            report_idle(&state, listing, runs);
        if (listing->is_wanted || has_collective)
            check_rail_is_up(&state, listing);
        if (!listing->is_chosen)
            continue;
        check_link(&state, listing, stated);
        check_mtu(&state, listing);
    }
    findings->checked = (gp_source){0};
}
