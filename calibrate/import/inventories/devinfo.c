/* ibv_devinfo. Only with -v does it give the link, as a width and the speed of one lane. */
#include <string.h>

#include "calibrate/import/paste/reading.h"

enum { QDR_CODE = 4, FDR10_CODE = 8 };

typedef struct devinfo {
    gp_listing adapter, port;
    double vendor, lanes, lane_gbps, speed_code, data_lanes;
    bool has_lines, has_port, has_lid;
} devinfo;

static bool opens(const char *text)
{
    static const char *const FIRST_LINES[] = {
        "hca_id:", "vendor_id:", "state: PORT_", "max_mtu:", "active_mtu:", "active_width:", NULL};
    return gp_starts_with_any(text, FIRST_LINES);
}

static void end_port(devinfo *state, gp_reading *reading)
{
    gp_device *device = &state->port.device;
    /* Releases from before RoCE print no link layer, but only InfiniBand has LIDs. */
    if (!device->link_layer && state->has_lid)
        device->link_layer = gp_link_layer_named("IB");
    if (state->data_lanes > 0 && (!device->link_layer || *device->link_layer == 'I'))
        gp_listing_set(&state->port, GP_FACT_HCA_VLS, state->data_lanes);
    device->rate_gbps = state->lanes * state->lane_gbps;
    if (device->rate_gbps > 0 || state->port.whole_gbps > 0)
        gp_listing_set_link(&state->port, state->lanes,
                            state->speed_code == QDR_CODE     ? "QDR"
                            : state->speed_code == FDR10_CODE ? "FDR10"
                                                              : "");
    device->tool = "ibv_devinfo";
    if (state->has_port)
        gp_reading_add_device(reading, &state->port);
    *state = (devinfo){.adapter = state->adapter, .port = state->adapter, .has_lines = true};
}

static bool take_port_line(devinfo *state, gp_reading *reading, const char *text)
{
    gp_listing *port = &state->port;
    const char *rest;
    double number;
    /* Through grep there are no headings, and a line that comes again is the next port's. */
    if (gp_scan(text, "port: %n$", NULL) || (port->device.state && gp_scan(text, "state: PORT_")) ||
        (port->has[GP_FACT_MTU] && (gp_scan(text, "active_mtu:") || gp_scan(text, "max_mtu:"))) ||
        (state->lanes > 0 && gp_scan(text, "active_width:")))
        end_port(state, reading);
    if (gp_scan(text, "port: %n$", &number) && number < 256)
        port->device.port = (int)number;
    else if ((rest = gp_scan(text, "state: PORT_")))
        gp_listing_set_state(port, rest);
    else if (gp_scan(text, "max_mtu: %n", &number))
        gp_listing_set(port, GP_FACT_HCA_MTU, number);
    else if (gp_scan(text, "active_mtu: %n", &number))
        gp_listing_set(port, GP_FACT_MTU, number);
    else if (gp_scan(text, "sm_lid: %n", &number))
        state->has_lid = number > 0;
    else if ((rest = gp_scan(text, "link_layer: ")))
        port->device.link_layer = gp_link_layer_named(rest);
    else if (gp_scan(text, "active_width: %nX", &number))
        state->lanes = number;
    else if ((rest = gp_scan(text, "active_speed: %n Gbps ", &number)))
        state->lane_gbps = gp_scan(rest, "(%n)", &state->speed_code) || !*rest ? number : 0;
    else if ((rest = gp_scan(text, "max_vl_num: ")))
        state->data_lanes = gp_scan(rest, "%n (%n)", NULL, &number) ? gp_lanes_of_code(number) : 0;
    else if (gp_scan(text, "effective_speed: %n Gbps", &number))
        port->whole_gbps = number;
    else
        return false;
    state->has_port = true;
    return true;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    devinfo *state = context;
    gp_listing *adapter = &state->adapter;
    gp_word name;
    double number;
    if ((state->has_lines && gp_scan(text, "hca_id:")) ||
        (state->has_port && gp_scan(text, "vendor_id:")))
        return false;
    state->has_lines = true;
    if (state->has_port)
        return take_port_line(state, reading, text);
    if (gp_scan(text, "hca_id: %w", &name))
        memcpy(adapter->device.name, name.text, sizeof name.text);
    else if (gp_scan(text, "vendor_id: %x", &number))
        state->vendor = number;
    else if (gp_scan(text, "vendor_part_id: %n", &number))
        gp_listing_identify(adapter, reading->catalogue, state->vendor, number);
    else if (gp_scan(text, "max_qp_rd_atom: %n", &number) && !reading->line->is_unfinished)
        gp_listing_set(adapter, GP_FACT_HCA_READS, number);
    else if (!gp_scan(text, "node_guid: %w", &adapter->guid))
        return take_port_line(state, reading, text);
    state->port = *adapter;
    return true;
}

static void close_adapter(void *context, gp_reading *reading)
{
    devinfo *state = context;
    state->has_port |= *state->adapter.device.name || *state->adapter.device.hca;
    end_port(state, reading);
}

const gp_reader gp_devinfo_reader = {sizeof(devinfo), opens, take, close_adapter};
