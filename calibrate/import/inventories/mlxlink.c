/* mlxlink, for a network port or, with --port_type PCIE, for the slot. */
#include <string.h>

#include "calibrate/import/paste/reading.h"
#include "model/hardware/specs.h"

typedef struct mlxlink {
    gp_listing listing;
    gp_word speed;
    double lanes;
} mlxlink;

static bool is_heading(const char *text)
{
    return gp_scan(text, "Operational Info$") || gp_scan(text, "PCIe Operational");
}

static bool opens(const char *text)
{
    return is_heading(text) || gp_scan(text, "Speed : IB-") ||
           (gp_scan(text, "State : ") && text[strlen("State")] == ' ' &&
            strcasestr(text, "Active"));
}

static void set_fec(gp_host_port *port, const char *text)
{
    static const char *const SIGNS[] = {
        [GP_FEC_NONE] = "No FEC", [GP_FEC_FIRECODE] = "Firecode", [GP_FEC_RS528] = "528,",
        [GP_FEC_RS544] = "544,",  [GP_FEC_RS272] = "272,",        [GP_FEC_RS271] = "271,"};
    for (size_t fec = 0; fec < GP_COUNT(SIGNS); fec++)
        if (strcasestr(text, SIGNS[fec])) {
            port->has_fec = true;
            port->fec = (gp_fec)fec;
        }
}

/* "16G-Gen 4 (16G-Gen 4)" and "8X (16X)": what is active, then what is enabled. */
static bool take_slot_line(gp_pci_device *card, const char *text)
{
    double active = 0, enabled = 0;
    const char *rest;
    if ((rest = gp_scan(text, "Link Speed Active (Enabled) : %nG-Gen %n ", NULL, &active))) {
        gp_scan(rest, "(%nG-Gen %n)", NULL, &enabled);
        card->trained.generation = active <= GP_NEWEST_PCIE ? (int)active : 0;
        card->capable.generation = enabled <= GP_NEWEST_PCIE ? (int)enabled : 0;
    } else if ((rest = gp_scan(text, "Link Width Active (Enabled) : %nX ", &active))) {
        gp_scan(rest, "(%nX)", &enabled);
        card->trained.lanes = gp_slot_of(0, active).lanes;
        card->capable.lanes = gp_slot_of(0, enabled).lanes;
    }
    return rest;
}

/* The most of a list such as "0x3f (EDR,FDR,SDR)" or "0x3ff2 (200G_4X,100G_2X,40G)". */
static double best_gbps(const char *text)
{
    double best = 0, gbps;
    gp_link link;
    for (const char *at = strrchr(text, '('); at && strchr(text, ')'); at = strchr(at, ',')) {
        at++;
        if (!gp_scan(at, "%nG", &gbps))
            gbps = gp_link_parse(gp_word_of(at, strcspn(at, ",)")).text, &link, NULL) == GP_OK
                       ? gp_link_advertised_bps(link) / 1e9
                       : 0;
        best = gbps > best ? gbps : best;
    }
    return best;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    mlxlink *state = context;
    const char *rest;
    double depth, index;
    if (is_heading(text))
        return reading->is_start;
    static const char *const STARTS[GP_LISTED_FACTS] = {[GP_LISTED_STATE] = "State :",
                                                        [GP_LISTED_LINK] = "Speed :",
                                                        [GP_LISTED_SLOT] = "Link Width Active"};
    if (!*state->speed.text)
        gp_reading_mark_any(reading, &state->listing, text, STARTS);
    /* Socket Direct's links are numbered from 0. Greater depths are a card's own switch. */
    if (gp_scan(text, "Depth, pcie index, node : %n, %n,", &depth, &index) && depth == 0 &&
        index < GP_MAX_ADAPTER_LINKS)
        state->listing.pci.links = (uint32_t)index + 1;
    if (!*state->speed.text && (rest = gp_scan(text, "State : ")))
        gp_listing_set_state(&state->listing, rest);
    else if (!*state->speed.text && (rest = gp_scan(text, "Speed : ")))
        state->speed = gp_word_of(rest, strcspn(rest, " "));
    else if (gp_scan(text, "Enabled Link Speed"))
        state->listing.offers.enabled_gbps = best_gbps(text);
    else if (gp_scan(text, "Supported Cable Speed"))
        state->listing.offers.cable_gbps = best_gbps(text);
    else if ((rest = gp_scan(text, "FEC : ")))
        set_fec(&state->listing.port, rest);
    else if ((rest = gp_scan(text, "Loopback Mode : ")) && strcasestr(rest, "Loopback") &&
             !gp_scan(rest, "No"))
        gp_reading_warn(reading, reading->line->number, "the port is in loopback mode");
    else
        return gp_scan(text, "Width : %nx", &state->lanes) ||
               take_slot_line(&state->listing.pci, text);
    return true;
}

static void close_port(void *context, gp_reading *reading)
{
    mlxlink *state = context;
    gp_host_port *port = &state->listing.port;
    gp_command_option(gp_reading_command(reading, "mlxlink"), 'd', "device", &state->listing.name);
    state->listing.tool = "mlxlink";
    const char *generation = gp_scan(state->speed.text, "IB-");
    double gbps;
    if (gp_slot_is_stated(state->listing.pci.trained)) {
        state->listing.tool = "mlxlink --port_type PCIE";
    } else if (generation) {
        port->layer = GP_LAYER_INFINIBAND;
        if (state->lanes > 0 && *generation)
            gp_listing_set_link(&state->listing, state->lanes, generation, 0);
    } else if (gp_scan(state->speed.text, "%nG", &gbps)) {
        port->layer = GP_LAYER_ETHERNET;
        port->rate_gbps = gbps;
        gp_listing_set_link(&state->listing, 0, "", 0);
    } else if (!*state->speed.text) {
        return;
    }
    gp_reading_add_device(reading, &state->listing);
}

const gp_reader gp_mlxlink_reader = {sizeof(mlxlink), opens, take, close_port};
