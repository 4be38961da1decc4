/* ibstatus. Ethernet ports borrow InfiniBand's names in it, so the link layer decides. */
#include "calibrate/import/paste/reading.h"

typedef struct ibstatus {
    gp_listing listing;
    double lanes;
    gp_word generation;
    bool lacks_lid;
} ibstatus;

static bool is_heading(const char *text)
{
    return gp_scan(text, "Infiniband device '");
}

static bool opens(const char *text)
{
    return is_heading(text) || gp_scan(text, "rate: %n Gb/sec (", NULL) ||
           gp_scan(text, "state: %n: ", NULL);
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    ibstatus *state = context;
    gp_host_port *port = &state->listing.port;
    const char *rest;
    gp_word word;
    double number;
    if (!reading->is_start && is_heading(text))
        return false;
    if (gp_scan(text, "Infiniband device '%w' port %n", &word, &number) && number < 256) {
        state->listing.name = word;
        port->number = (uint32_t)number;
    } else if (!port->state && (rest = gp_scan(text, "state: %n: ", NULL))) {
        gp_listing_set_state(&state->listing, rest);
    } else if (port->rate_gbps == 0 && (rest = gp_scan(text, "rate: %n Gb/sec ", &number))) {
        port->rate_gbps = number;
        if (gp_scan(gp_scan(rest, "(%nX ", &state->lanes), "%w)", &word))
            state->generation = word;
    } else if (gp_scan(text, "base lid: %x", &number)) {
        state->lacks_lid = number == 0;
    } else if (!port->layer && (rest = gp_scan(text, "link_layer: "))) {
        port->layer = gp_link_layer_named(rest);
    } else {
        return !*state->listing.guid.text && gp_scan(text, "default gid: %w", &state->listing.guid);
    }
    static const char *const STARTS[GP_LISTED_FACTS] = {
        [GP_LISTED_STATE] = "state:", [GP_LISTED_LINK] = "rate:"};
    gp_reading_mark_any(reading, &state->listing, text, STARTS);
    return true;
}

static void close_port(void *context, gp_reading *reading)
{
    ibstatus *state = context;
    gp_host_port *port = &state->listing.port;
    if (!*state->listing.name.text && port->rate_gbps == 0)
        return;
    /* Releases from before RoCE print no link layer, but only InfiniBand has LIDs. */
    if (!port->layer && !state->lacks_lid) {
        port->layer = GP_LAYER_INFINIBAND;
        if (!*state->listing.name.text)
            gp_reading_warn(reading, reading->start_line,
                            "with no link_layer line, the port is taken to be InfiniBand");
    }
    state->listing.tool = "ibstatus";
    if (port->rate_gbps > 0)
        gp_listing_set_link(&state->listing, state->lanes, state->generation.text, 0);
    gp_reading_add_device(reading, &state->listing);
}

const gp_reader gp_ibstatus_reader = {sizeof(ibstatus), opens, take, close_port};
