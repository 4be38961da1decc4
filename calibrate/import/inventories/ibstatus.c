/* ibstatus. Ethernet ports borrow InfiniBand's names in it, so the link layer decides. */
#include <string.h>

#include "calibrate/import/paste/reading.h"

typedef struct ibstatus {
    gp_listing port;
    double lanes;
    gp_word generation;
    size_t line;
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
    gp_device *device = &state->port.device;
    const char *rest;
    gp_word word;
    double number;
    if (state->line && is_heading(text))
        return false;
    state->line = state->line ? state->line : reading->line->number;
    if (gp_scan(text, "Infiniband device '%w' port %n", &word, &number) && number < 256) {
        memcpy(device->name, word.text, sizeof word.text);
        device->port = (int)number;
    } else if (!device->state && (rest = gp_scan(text, "state: %n: ", NULL))) {
        gp_listing_set_state(&state->port, rest);
    } else if (device->rate_gbps == 0 && (rest = gp_scan(text, "rate: %n Gb/sec ", &number))) {
        device->rate_gbps = number;
        if (gp_scan(gp_scan(rest, "(%nX ", &state->lanes), "%w)", &word))
            state->generation = word;
    } else if (gp_scan(text, "base lid: %x", &number)) {
        state->lacks_lid = number == 0;
    } else if (!device->link_layer && (rest = gp_scan(text, "link_layer: "))) {
        device->link_layer = gp_link_layer_named(rest);
    } else {
        return !*state->port.guid.text && gp_scan(text, "default gid: %w", &state->port.guid);
    }
    return true;
}

static void close_port(void *context, gp_reading *reading)
{
    ibstatus *state = context;
    gp_device *device = &state->port.device;
    if (!*device->name && device->rate_gbps == 0)
        return;
    /* Releases from before RoCE print no link layer, but only InfiniBand has LIDs. */
    if (!device->link_layer && !state->lacks_lid) {
        device->link_layer = gp_link_layer_named("IB");
        if (!*device->name)
            gp_reading_warn(reading, state->line,
                            "with no link_layer line, the port is taken to be InfiniBand");
    }
    device->tool = "ibstatus";
    if (device->rate_gbps > 0)
        gp_listing_set_link(&state->port, state->lanes, state->generation.text);
    gp_reading_add_device(reading, &state->port);
}

const gp_reader gp_ibstatus_reader = {sizeof(ibstatus), opens, take, close_port};
