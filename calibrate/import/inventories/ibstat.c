/* ibstat. It gives a port's total rate, which seldom tells the generation or the width. */
#include <string.h>

#include "calibrate/import/reading.h"

typedef struct ibstat {
    gp_listing adapter, port;
    gp_word generation;
    bool has_lines, has_port, has_lid;
} ibstat;

static bool scan_adapter(const char *text, gp_word *name)
{
    return gp_scan(text, "CA '%w'", name) || gp_scan(text, "CA: '%w'", name) ||
           gp_scan(text, "CA \u2018%w\u2019", name);
}

static bool opens(const char *text)
{
    return scan_adapter(text, NULL) || gp_scan(text, "CA type:") ||
           gp_scan(text, "Port %n:$", NULL) || gp_scan(text, "State: Active$") ||
           gp_scan(text, "State: Down$") || gp_scan(text, "Rate: %n$", NULL);
}

static void end_port(ibstat *state, gp_reading *reading)
{
    gp_device *device = &state->port.device;
    /* Releases from before RoCE print no link layer, but only InfiniBand has LIDs. */
    if (!device->link_layer && state->has_lid)
        device->link_layer = gp_link_layer_named("IB");
    if (device->rate_gbps > 0)
        gp_listing_set_link(&state->port, 0, state->generation.text);
    device->tool = "ibstat";
    const bool is_credible = *device->name || *device->hca ||
                             (device->rate_gbps > 0 && (device->state || device->link_layer));
    if (state->has_port && is_credible)
        gp_reading_add_device(reading, &state->port);
    state->port = state->adapter;
    state->generation = (gp_word){""};
    state->has_port = state->has_lid = false;
}

static bool take_port_line(ibstat *state, gp_reading *reading, const char *text)
{
    const char *rest;
    double number;
    if (gp_scan(text, "Port %n:$", &number) && number < 256) {
        end_port(state, reading);
        state->port.device.port = (int)number;
    } else if ((rest = gp_scan(text, "State: "))) {
        if (state->port.device.state)
            end_port(state, reading);
        gp_listing_set_state(&state->port, rest);
    } else if ((rest = gp_scan(text, "Rate: %n ", &number))) {
        if (state->port.device.rate_gbps > 0)
            end_port(state, reading);
        state->port.device.rate_gbps = number;
        gp_scan(rest, "(%w)", &state->generation);
    } else if (gp_scan(text, "Base lid: %n", &number)) {
        state->has_lid = number > 0;
    } else if ((rest = gp_scan(text, "Link layer: "))) {
        state->port.device.link_layer = gp_link_layer_named(rest);
    } else {
        return false;
    }
    state->has_port = true;
    return true;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    ibstat *state = context;
    gp_word name;
    const char *type = gp_scan(text, "CA type: ");
    const bool names_adapter = scan_adapter(text, &name);
    if ((names_adapter && state->has_lines) || (type && state->has_port))
        return false;
    state->has_lines = true;
    if (names_adapter)
        memcpy(state->adapter.device.name, name.text, sizeof name.text);
    else if (type)
        gp_listing_recognise(&state->adapter, reading->catalogue, type);
    else if (state->has_port || !gp_scan(text, "Node GUID: %w", &state->adapter.guid))
        return take_port_line(state, reading, text);
    state->port = state->adapter;
    return true;
}

static void close_adapter(void *context, gp_reading *reading)
{
    ibstat *state = context;
    state->has_port = true;
    end_port(state, reading);
}

const gp_reader gp_ibstat_reader = {sizeof(ibstat), opens, take, close_adapter};
