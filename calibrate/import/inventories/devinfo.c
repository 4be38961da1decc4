/* ibv_devinfo. Only with -v does it give the link, as a width and the speed of one lane. */
#include "calibrate/import/paste/reading.h"

enum { QDR_CODE = 4, FDR10_CODE = 8 };

typedef struct devinfo {
    gp_listing adapter, listing;
    double vendor, lanes, lane_gbps, speed_code, whole_gbps;
    bool has_port, has_lid;
} devinfo;

static bool opens(const char *text)
{
    static const char *const FIRST_LINES[] = {"hca_id:",         "vendor_id:",  "state: PORT_",
                                              "max_mtu:",        "active_mtu:", "active_width:",
                                              "max_qp_rd_atom:", NULL};
    return gp_starts_with_any(text, FIRST_LINES);
}

static void end_port(devinfo *state, gp_reading *reading)
{
    gp_host_port *port = &state->listing.port;
    /* Releases from before RoCE print no link layer, but only InfiniBand has LIDs. */
    if (!port->layer && state->has_lid)
        port->layer = GP_LAYER_INFINIBAND;
    port->rate_gbps = state->lanes * state->lane_gbps;
    if (port->rate_gbps > 0 || state->whole_gbps > 0)
        gp_listing_set_link(&state->listing, state->lanes,
                            state->speed_code == QDR_CODE     ? "QDR"
                            : state->speed_code == FDR10_CODE ? "FDR10"
                                                              : "",
                            state->whole_gbps);
    state->listing.tool = "ibv_devinfo";
    if (state->has_port)
        gp_reading_add_device(reading, &state->listing);
    *state = (devinfo){.adapter = state->adapter, .listing = state->adapter};
}

static bool take_port_line(devinfo *state, gp_reading *reading, const char *text)
{
    gp_host_port *port = &state->listing.port;
    const char *rest;
    double number;
    /* Through grep there are no headings, and a line that comes again is the next port's. */
    if (gp_scan(text, "port: %n$", NULL) || (port->state && gp_scan(text, "state: PORT_")) ||
        (port->mtu_bytes && (gp_scan(text, "active_mtu:") || gp_scan(text, "max_mtu:"))) ||
        (state->lanes > 0 && gp_scan(text, "active_width:")))
        end_port(state, reading);
    if (gp_scan(text, "port: %n$", &number) && number < 256)
        port->number = (uint32_t)number;
    else if ((rest = gp_scan(text, "state: PORT_")))
        gp_listing_set_state(&state->listing, rest);
    else if (gp_scan(text, "max_mtu: %n", &number))
        gp_listing_store(&port->most_mtu_bytes, GP_SET_HCA_MTU, number);
    else if (gp_scan(text, "active_mtu: %n", &number))
        gp_listing_store(&port->mtu_bytes, GP_SET_MTU, number);
    else if (gp_scan(text, "sm_lid: %n", &number))
        state->has_lid = number > 0;
    else if ((rest = gp_scan(text, "link_layer: ")))
        port->layer = gp_link_layer_named(rest);
    else if (gp_scan(text, "active_width: %nX", &number))
        state->lanes = number;
    else if ((rest = gp_scan(text, "active_speed: %n Gbps ", &number)))
        state->lane_gbps = gp_scan(rest, "(%n)", &state->speed_code) || !*rest ? number : 0;
    else if ((rest = gp_scan(text, "max_vl_num: ")))
        port->most_vls = gp_scan(rest, "%n (%n)", NULL, &number) ? gp_lanes_of_code(number) : 0;
    else if (gp_scan(text, "effective_speed: %n Gbps", &number))
        state->whole_gbps = number;
    else
        return false;
    static const char *const STARTS[GP_LISTED_FACTS] = {[GP_LISTED_STATE] = "state:",
                                                        [GP_LISTED_LINK] = "active_speed:",
                                                        [GP_LISTED_MTU] = "active_mtu:"};
    gp_reading_mark_any(reading, &state->listing, text, STARTS);
    state->has_port = true;
    return true;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    devinfo *state = context;
    gp_listing *adapter = &state->adapter;
    gp_word name;
    double number;
    if ((!reading->is_start && gp_scan(text, "hca_id:")) ||
        (state->has_port && gp_scan(text, "vendor_id:")) ||
        ((state->has_port || adapter->pci.most_reads) && gp_scan(text, "max_qp_rd_atom:")))
        return false;
    if (state->has_port)
        return take_port_line(state, reading, text);
    if (gp_scan(text, "hca_id: %w", &name))
        adapter->name = name;
    else if (gp_scan(text, "fw_ver: %w", &name))
        adapter->firmware = name;
    else if (gp_scan(text, "vendor_id: %x", &number))
        state->vendor = number;
    else if (gp_scan(text, "vendor_part_id: %n", &number))
        gp_listing_identify(adapter, reading->catalogue, state->vendor, number);
    else if (gp_scan(text, "max_qp_rd_atom: %n", &number) && !reading->line->is_unfinished)
        gp_listing_store(&adapter->pci.most_reads, GP_SET_HCA_READS, number);
    else if (!gp_scan(text, "node_guid: %w", &adapter->guid) &&
             !gp_scan(text, "sys_image_guid: %w", &adapter->serial) && !strstr(text, "_rd_atom:"))
        return take_port_line(state, reading, text);
    if (gp_scan(text, "max_qp_rd_atom:"))
        gp_reading_mark(reading, adapter, GP_LISTED_READS);
    state->listing = *adapter;
    return true;
}

static void close_adapter(void *context, gp_reading *reading)
{
    devinfo *state = context;
    state->has_port |=
        *state->adapter.name.text || *state->adapter.pci.hca || state->adapter.pci.most_reads;
    end_port(state, reading);
}

const gp_reader gp_devinfo_reader = {sizeof(devinfo), opens, take, close_adapter};
