/* ibstat. It gives a port's total rate, which seldom tells the generation or the width.
 * The port's own record, from `ibportstate` or `smpquery portinfo`, tells both. */
#include <math.h>
#include <string.h>

#include "calibrate/import/paste/reading.h"

typedef struct ibstat {
    gp_listing adapter, listing;
    gp_word generation;
    bool has_port, has_lid, is_record, has_extended;
    double lanes, lane_gbps, supported_lane_gbps, enabled_lane_gbps;
} ibstat;

static bool scan_adapter(const char *text, gp_word *name)
{
    return gp_scan(text, "CA '%w'", name) || gp_scan(text, "CA: '%w'", name) ||
           gp_scan(text, "CA \u2018%w\u2019", name);
}

/* A line of a port's record, as in "LinkWidthActive:....4X". Returns its value, or NULL. */
static const char *scan_field(const char *text, const char *name)
{
    const char *rest = gp_scan(text, name);
    rest = rest ? strchr(rest, ':') : NULL;
    return rest && rest[1] == '.' ? rest + 1 + strspn(rest + 1, ".") : NULL;
}

static bool is_record_line(const char *text)
{
    return scan_field(text, "LinkWidth") || scan_field(text, "LinkSpeed") ||
           scan_field(text, "LinkState") || scan_field(text, "OperVLs");
}

static bool opens(const char *text)
{
    return scan_adapter(text, NULL) || gp_scan(text, "CA type:") ||
           gp_scan(text, "Port %n:$", NULL) || gp_scan(text, "State: Active$") ||
           gp_scan(text, "State: Down$") || gp_scan(text, "Rate: %n$", NULL) ||
           is_record_line(text);
}

static void end_port(ibstat *state, gp_reading *reading)
{
    gp_host_port *port = &state->listing.port;
    /* Releases from before RoCE print no link layer, but only InfiniBand has LIDs. */
    if (!port->layer && state->has_lid)
        port->layer = GP_LAYER_INFINIBAND;
    const gp_part *part = gp_listing_part(reading->catalogue, &state->listing);
    if (part)
        port->best_link = gp_link_decode(gp_part_number(reading->catalogue, part, GP_SET_HCA_LINK));
    if (port->rate_gbps > 0)
        gp_listing_set_link(&state->listing, 0, state->generation.text, 0);
    state->listing.tool = "ibstat";
    const bool is_credible = *state->listing.name.text || *state->listing.pci.hca ||
                             (port->rate_gbps > 0 && (port->state || port->layer));
    if (state->has_port && is_credible)
        gp_reading_add_device(reading, &state->listing);
    state->listing = state->adapter;
    state->generation = (gp_word){""};
    state->has_port = state->has_lid = false;
}

static bool take_port_line(ibstat *state, gp_reading *reading, const char *text)
{
    const char *rest;
    double number;
    if (gp_scan(text, "Port %n:$", &number) && number < 256) {
        end_port(state, reading);
        state->listing.port.number = (uint32_t)number;
    } else if ((rest = gp_scan(text, "State: "))) {
        if (state->listing.port.state)
            end_port(state, reading);
        gp_listing_set_state(&state->listing, rest);
    } else if ((rest = gp_scan(text, "Rate: %n ", &number))) {
        if (state->listing.port.rate_gbps > 0)
            end_port(state, reading);
        state->listing.port.rate_gbps = number;
        gp_scan(rest, "(%w)", &state->generation);
    } else if (gp_scan(text, "Base lid: %n", &number)) {
        state->has_lid = number > 0;
    } else if ((rest = gp_scan(text, "Link layer: "))) {
        state->listing.port.layer = gp_link_layer_named(rest);
    } else {
        return false;
    }
    static const char *const STARTS[GP_LISTED_FACTS] = {
        [GP_LISTED_STATE] = "State:", [GP_LISTED_LINK] = "Rate:"};
    gp_reading_mark_any(reading, &state->listing, text, STARTS);
    state->has_port = true;
    return true;
}

/* The most of a list such as "2.5 Gbps or 5.0 Gbps". */
static double best_lane_gbps(const char *list, double known)
{
    for (double gbps; list && (list = gp_scan_within(list, "%n Gbps", &gbps));)
        known = fmax(known, gbps);
    return known;
}

static void take_abilities(ibstat *state, gp_reading *reading, const char *text)
{
    const char *speeds = scan_field(text, "LinkSpeed"), *lanes = scan_field(text, "OperVLs");
    double last = 0;
    if (strcasestr(text, "Supported"))
        state->supported_lane_gbps = best_lane_gbps(speeds, state->supported_lane_gbps);
    if (strcasestr(text, "Enabled"))
        state->enabled_lane_gbps = best_lane_gbps(speeds, state->enabled_lane_gbps);
    state->has_extended |= scan_field(text, "LinkSpeedExtActive") != NULL;
    if (gp_scan(lanes, "VL0-%n", &last) ? last < 15
                                        : gp_scan(lanes, "VL0$") && !reading->line->is_unfinished)
        gp_reading_add_note(reading, (gp_note){GP_SET_VLS, .number = last + 1});
}

/* A field that comes again is the next port's. */
static bool take_record_line(ibstat *state, gp_reading *reading, const char *text)
{
    gp_host_port *port = &state->listing.port;
    const char *value;
    double number;
    if ((value = scan_field(text, "LinkState"))) {
        if (port->state)
            return false;
        gp_listing_set_state(&state->listing, value);
    } else if ((value = scan_field(text, "LinkWidthEnabled"))) {
        if (port->enabled_lanes)
            return false;
        port->enabled_lanes = strstr(value, "4X") ? GP_FULL_WIDTH : strstr(value, "2X") ? 2 : 1;
    } else if ((value = scan_field(text, "LinkWidthActive"))) {
        if (state->lanes > 0)
            return false;
        state->lanes = gp_scan(value, "%nX", &number) ? number : 0;
    } else if (((value = scan_field(text, "LinkSpeedActive")) ||
                (value = scan_field(text, "LinkSpeedExtActive"))) &&
               gp_scan(value, "%n Gbps", &number)) {
        if (number > state->lane_gbps && state->lanes >= GP_FULL_WIDTH)
            gp_reading_mark(reading, &state->listing, GP_LISTED_LINK);
        state->lane_gbps = fmax(state->lane_gbps, number);
    }
    take_abilities(state, reading, text);
    static const char *const STARTS[GP_LISTED_FACTS] = {
        [GP_LISTED_STATE] = "LinkState", [GP_LISTED_LINK] = "LinkWidthActive"};
    gp_reading_mark_any(reading, &state->listing, text, STARTS);
    return is_record_line(text);
}

static double advertised_gbps(double lane_gbps)
{
    return lane_gbps > 50 ? lane_gbps * 50 / 53.125 : lane_gbps > 10 ? floor(lane_gbps) : lane_gbps;
}

/* The record has signalling rates. Those up to 10 Gb/s stay in it beside a faster one, which a part
 * of the record may lack. */
static void end_record(ibstat *state, gp_reading *reading)
{
    gp_host_port *port = &state->listing.port;
    const double gbps = state->lane_gbps;
    const double advertised =
        gbps > 10 || port->state || state->has_extended ? advertised_gbps(gbps) : 0;
    /* A part of the record may lack the faster speeds that the port could run at. */
    if (state->has_extended || state->supported_lane_gbps > gbps) {
        state->listing.offers.supported_gbps =
            state->lanes * advertised_gbps(state->supported_lane_gbps);
        state->listing.offers.enabled_gbps =
            state->lanes * advertised_gbps(state->enabled_lane_gbps);
    }
    state->listing.tool = "ibportstate";
    port->layer = GP_LAYER_INFINIBAND;
    port->rate_gbps = state->lanes * advertised;
    gp_listing_set_link(&state->listing, state->lanes, "", 0);
    if (state->lanes > 0)
        gp_reading_add_device(reading, &state->listing);
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    ibstat *state = context;
    state->is_record |= reading->is_start && is_record_line(text);
    if (state->is_record)
        return take_record_line(state, reading, text);
    gp_word name;
    const char *type = gp_scan(text, "CA type: ");
    const bool names_adapter = scan_adapter(text, &name);
    if ((names_adapter && !reading->is_start) || (type && state->has_port))
        return false;
    if (names_adapter)
        state->adapter.name = name;
    else if (gp_scan(text, "Firmware version: %w", &name) && !state->has_port)
        state->adapter.firmware = name;
    else if (type)
        gp_listing_recognise(&state->adapter, reading->catalogue, type);
    else if (state->has_port || !(gp_scan(text, "Node GUID: %w", &state->adapter.guid) ||
                                  gp_scan(text, "System image GUID: %w", &state->adapter.serial)))
        return take_port_line(state, reading, text);
    state->listing = state->adapter;
    return true;
}

static void close_adapter(void *context, gp_reading *reading)
{
    ibstat *state = context;
    state->has_port = true;
    if (state->is_record)
        end_record(state, reading);
    else
        end_port(state, reading);
}

const gp_reader gp_ibstat_reader = {sizeof(ibstat), opens, take, close_adapter};
