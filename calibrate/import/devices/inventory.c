#include "calibrate/import/devices/inventory.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

/* Each of these fills in what is not known, and returns false if the two contradict each other. */
static bool merge_number(uint32_t *known, uint32_t more)
{
    *known = *known ? *known : more;
    return !more || *known == more;
}

static bool merge_card(gp_pci_device *card, const gp_pci_device *more)
{
    if (!*card->hca)
        memcpy(card->hca, more->hca, sizeof card->hca);
    card->trained = gp_slot_is_stated(card->trained) ? card->trained : more->trained;
    card->capable = card->capable.lanes ? card->capable : more->capable;
    card->acs = card->acs ? card->acs : more->acs;
    card->links = card->links > more->links ? card->links : more->links;
    card->is_called_downgraded |= more->is_called_downgraded;
    card->ordering = card->ordering ? card->ordering : more->ordering;
    merge_number(&card->most_mps_bytes, more->most_mps_bytes);
    return (!more->ordering || card->ordering == more->ordering) &&
           (!*more->hca || strcmp(card->hca, more->hca) == 0) &&
           (!more->acs || card->acs == more->acs) &&
           (!gp_slot_is_stated(more->trained) ||
            gp_slot_encode(card->trained) == gp_slot_encode(more->trained)) &&
           merge_number(&card->mps_bytes, more->mps_bytes) &&
           merge_number(&card->mrrs_bytes, more->mrrs_bytes) &&
           merge_number(&card->most_reads, more->most_reads);
}

static bool merge_port(gp_host_port *port, const gp_host_port *more)
{
    port->layer = port->layer ? port->layer : more->layer;
    port->rate_gbps = port->rate_gbps > 0 ? port->rate_gbps : more->rate_gbps;
    port->link = port->link.width ? port->link : more->link;
    port->fec = port->has_fec ? port->fec : more->fec;
    port->has_fec |= more->has_fec;
    port->is_count_assumed = port->members ? port->is_count_assumed : more->is_count_assumed;
    merge_number(&port->members, more->members);
    merge_number(&port->lanes, more->lanes);
    merge_number(&port->enabled_lanes, more->enabled_lanes);
    return (!more->layer || port->layer == more->layer) &&
           (more->rate_gbps == 0 || port->rate_gbps == more->rate_gbps) &&
           (!more->link.width || gp_link_encode(port->link) == gp_link_encode(more->link)) &&
           (!more->has_fec || port->fec == more->fec) &&
           merge_number(&port->mtu_bytes, more->mtu_bytes) &&
           merge_number(&port->most_mtu_bytes, more->most_mtu_bytes) &&
           merge_number(&port->most_vls, more->most_vls);
}

/* Merges two listings if they could be of one device, as from ibv_devinfo with and without -v. */
static bool merge(gp_listing *known, const gp_listing *more)
{
    if (known->tool != more->tool || known->kind != more->kind ||
        strcmp(known->name.text, more->name.text) != 0 || known->port.number != more->port.number ||
        known->port.state != more->port.state || known->end != more->end ||
        strcmp(known->host.text, more->host.text) != 0 ||
        (*known->guid.text && *more->guid.text && strcmp(known->guid.text, more->guid.text) != 0))
        return false;
    gp_listing both = *known;
    both.numa_node = both.has_numa_node ? both.numa_node : more->numa_node;
    both.address = *both.address.text ? both.address : more->address;
    both.serial = *both.serial.text ? both.serial : more->serial;
    both.has_numa_node |= more->has_numa_node;
    if ((more->has_numa_node && both.numa_node != more->numa_node) ||
        !merge_card(&both.pci, &more->pci) || !merge_port(&both.port, &more->port))
        return false;
    for (gp_listed_fact fact = 0; fact < GP_LISTED_FACTS; fact++)
        both.places[fact] = both.places[fact].file ? both.places[fact] : more->places[fact];
    *known = both;
    return true;
}

gp_status gp_inventory_add(gp_inventory *inventory, const gp_listing *listing, gp_error *error)
{
    for (size_t i = inventory->count; !inventory->is_of_fleet && i-- > 0;) {
        if (merge(&inventory->listings[i], listing))
            return GP_OK;
        if (gp_listings_repeat(&inventory->listings[i], listing))
            break; /* a fault that has come back must stay the latest */
    }
    if (inventory->count == GP_MAX_FLEET_DEVICES)
        return GP_REFUSE(error, "more than %d ports and devices; split the fleet",
                         GP_MAX_FLEET_DEVICES);
    if (inventory->count == GP_MAX_DEVICES && !inventory->is_of_fleet)
        return GP_REFUSE(error,
                         "more than %d ports and devices; give the inventory of one or two nodes",
                         GP_MAX_DEVICES);
    GP_TRY(GP_ARRAY_GROW(inventory->listings, inventory->count, inventory->capacity, error));
    inventory->listings[inventory->count] = *listing;
    inventory->listings[inventory->count++].port.is_software =
        gp_is_software_device(listing->name.text);
    size_t tool = 0;
    while (inventory->tools[tool] && inventory->tools[tool] != listing->tool)
        tool++;
    inventory->tools[tool] = listing->tool;
    return GP_OK;
}

void gp_inventory_free(gp_inventory *inventory)
{
    free(inventory->listings);
    free(inventory->notes.items);
    for (int end = 0; end < GP_ENDS; end++)
        gp_hosts_free(&inventory->ends[end]);
}
