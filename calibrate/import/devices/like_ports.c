#include "calibrate/import/devices/like_ports.h"

#include <math.h>

/* A host's ports of one model, beside a rate. */
typedef struct tally {
    size_t up, down, faster, chosen_faster, chosen_slow;
    const gp_listing *fastest;
} tally;

static bool are_one_model(const gp_listing *a, const gp_listing *b)
{
    return a->tool == b->tool && !b->is_replaced && a->port.layer == b->port.layer && *a->pci.hca &&
           strcmp(a->pci.hca, b->pci.hca) == 0 && a->port.members == b->port.members;
}

static tally tally_of(const gp_inventory *inventory, const gp_listing *own, double gbps)
{
    tally ports = {0};
    GP_EACH_LISTING (other, inventory) {
        if (!are_one_model(own, other) || !gp_listings_share_host(own, other) ||
            (other != own && gp_listings_repeat(own, other)))
            continue;
        const bool is_up = other->port.state != GP_PORT_DOWN;
        const bool is_faster = is_up && other->port.rate_gbps > gbps;
        ports.up += is_up;
        ports.down += !is_up;
        ports.faster += is_faster;
        ports.chosen_faster += other->is_chosen && is_faster;
        ports.chosen_slow += other->is_chosen && !is_faster;
        if (is_faster && (!ports.fastest || other->port.rate_gbps > ports.fastest->port.rate_gbps))
            ports.fastest = other;
    }
    return ports;
}

/* Servers have their rails in fours, eights or sixteens. Three may be two dual-port cards' worth.
 */
static bool is_one_rail_short(size_t count)
{
    return count == 7 || count == 15;
}

/* Otherwise the slower ports of a model may be for storage. */
static bool has_slow_rail(tally ports)
{
    const bool are_all_rails = ports.up == 4 || ports.up == 8 || ports.up == 16;
    return (are_all_rails && 2 * ports.faster > ports.up) ||
           (is_one_rail_short(ports.faster) && ports.chosen_slow == 1 &&
            (!ports.down || ports.chosen_faster == ports.faster));
}

const gp_host_port *gp_faster_like_port(const gp_inventory *inventory, const gp_listing *own,
                                        const char **words)
{
    const double gbps = own->port.rate_gbps;
    const tally ports = tally_of(inventory, own, gbps);
    const gp_listing *found = has_slow_rail(ports) ? ports.fastest : NULL;
    *words = "most of the host's other ports run";
    GP_EACH_LISTING (other, inventory) {
        if (!other->is_chosen || other->port.rate_gbps <= (found ? found : own)->port.rate_gbps ||
            !are_one_model(own, other) || strcmp(own->name.text, other->name.text) != 0 ||
            own->port.number != other->port.number)
            continue;
        const bool is_itself = gp_listings_repeat(own, other);
        /* Two hosts may number their ports differently. Where none is named, all are one tally. */
        if (!is_itself && !gp_listings_share_host(own, other) &&
            tally_of(inventory, other, gbps).faster <= ports.faster)
            continue;
        found = other;
        *words =
            is_itself ? "another listing shows it" : "another node's port on the same model runs";
    }
    return found ? &found->port : NULL;
}

size_t gp_rails_beside_down_port(const gp_inventory *inventory, const gp_listing *own,
                                 size_t *candidates)
{
    if (own->port.state != GP_PORT_DOWN)
        return 0;
    GP_EACH_LISTING (other, inventory)
        if (other > own && gp_listings_repeat(own, other))
            return 0;
    const gp_listing *fastest = tally_of(inventory, own, 0).fastest;
    if (!fastest)
        return 0;
    const tally ports = tally_of(inventory, own, nextafter(fastest->port.rate_gbps, 0));
    *candidates = ports.down + ports.chosen_slow;
    return is_one_rail_short(ports.faster) ? ports.faster : 0;
}
