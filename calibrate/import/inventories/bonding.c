/* /proc/net/bonding/NAME. Only the members that may send are counted. */
#include <string.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/import/paste/reading.h"

typedef struct member {
    gp_word name;
    bool is_up;
    double mbps, aggregator;
} member;

typedef struct bonding {
    gp_listing listing;
    bool has_one_active;
    double aggregator; /* the active one, under 802.3ad */
    member last;
    double member_gbps, whole_gbps;
} bonding;

static bool opens(const char *text)
{
    return gp_scan(text, "Ethernet Channel Bonding Driver") || gp_scan(text, "Bonding Mode:");
}

static void end_member(bonding *state, gp_reading *reading)
{
    const member *own = &state->last;
    if (!*own->name.text)
        return;
    const bool is_joined =
        !state->aggregator || !own->aggregator || own->aggregator == state->aggregator;
    if (!own->is_up || !is_joined)
        gp_reading_warn(reading, reading->start_line, "the bond's member %s is %s", own->name.text,
                        own->is_up ? "not in the active aggregator; check the switch's LACP"
                                   : "not up");
    else if (own->mbps > 0 && !(state->has_one_active && state->whole_gbps > 0)) {
        state->member_gbps = own->mbps / 1000;
        state->whole_gbps += state->member_gbps;
    }
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    bonding *state = context;
    member *last = &state->last;
    const char *rest;
    gp_word name;
    if (!reading->is_start && *last->name.text && opens(text))
        return false;
    if (reading->is_start && (rest = strstr(reading->typed.text, "/bonding/")))
        gp_scan(rest, "/bonding/%w", &state->listing.netdev);
    if ((rest = gp_scan(text, "Bonding Mode: "))) {
        state->has_one_active = strcasestr(rest, "backup") || strcasestr(rest, "broadcast");
    } else if (gp_scan(text, "Slave Interface: %w", &name)) {
        end_member(state, reading);
        *last = (member){.name = name};
    } else if ((rest = gp_scan(text, "MII Status: "))) {
        last->is_up = gp_scan(rest, "up");
    } else if (gp_scan(text, "Speed: %n Mbps", NULL)) {
        gp_scan(text, "Speed: %n", &last->mbps);
    } else {
        return reading->is_start ||
               gp_scan(text, "Aggregator ID: %n",
                       *last->name.text ? &last->aggregator : &state->aggregator);
    }
    return true;
}

static void close_bond(void *context, gp_reading *reading)
{
    bonding *state = context;
    gp_listing *listing = &state->listing;
    end_member(state, reading);
    if (state->whole_gbps == 0) {
        gp_reading_warn(reading, reading->start_line,
                        "the bond shows no member that is up and has a speed");
        return;
    }
    if (strchr(listing->netdev.text, '*'))
        listing->netdev = (gp_word){""};
    listing->tool = "/proc/net/bonding";
    listing->name = listing->netdev;
    listing->is_bond_of_kernel = true;
    listing->port = (gp_host_port){.state = GP_PORT_UP, .layer = GP_LAYER_ETHERNET};
    gp_port_set_ethernet(&listing->port, state->member_gbps, state->whole_gbps, true);
    listing->port.rate_gbps = state->member_gbps;
    gp_reading_add_device(reading, listing);
}

const gp_reader gp_bonding_reader = {sizeof(bonding), opens, take, close_bond};
