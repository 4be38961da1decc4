/* `ethtool DEV`, whole or through grep. */
#include <math.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/import/paste/reading.h"

typedef struct ethtool {
    gp_listing listing;
    double mbps;
    double *modes; /* the best of the list of link modes in hand, or NULL */
    bool has_speed;
} ethtool;

static bool is_speed(const char *text)
{
    return gp_scan(text, "Speed: %nMb/s", NULL) || gp_scan(text, "Speed: Unknown!");
}

static bool opens(const char *text)
{
    return gp_scan(text, "Settings for %w:$", NULL) || gp_scan(text, "Supported link modes:") ||
           is_speed(text);
}

static void take_modes(double *best_gbps, const char *list)
{
    for (double mbps; (list = gp_scan_within(list, "%nbase", &mbps));)
        *best_gbps = fmax(*best_gbps, mbps / 1000);
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    ethtool *state = context;
    gp_listing *listing = &state->listing;
    if (!reading->is_start && (gp_scan(text, "Settings for") || (state->has_speed && opens(text))))
        return false;
    const char *typed = reading->is_start && reading->command.has_prompt
                            ? gp_scan_within(reading->typed.text, "ethtool ")
                            : NULL;
    if (typed && *typed != '-' && *typed != '$')
        listing->name = gp_word_of(typed, gp_name_length(typed, "_.-"));
    gp_scan(text, "Settings for %w:$", &listing->name);
    if (strchr(text, ':'))
        state->modes = gp_scan(text, "Supported link modes")    ? &listing->offers.supported_gbps
                       : gp_scan(text, "Advertised link modes") ? &listing->offers.enabled_gbps
                                                                : NULL;
    if (state->modes)
        take_modes(state->modes, text);
    if (is_speed(text)) {
        state->has_speed = true;
        gp_scan(text, "Speed: %nMb/s", &state->mbps);
        gp_reading_mark(reading, listing, GP_LISTED_LINK);
        gp_reading_mark(reading, listing, GP_LISTED_STATE);
    }
    return opens(text) || state->modes;
}

static void close_interface(void *context, gp_reading *reading)
{
    enum { FASTEST_MBPS = 10000000 };
    ethtool *state = context;
    gp_listing *listing = &state->listing;
    if (!state->has_speed || state->mbps > FASTEST_MBPS)
        return;
    listing->tool = "ethtool";
    listing->is_interface = true;
    listing->netdev = listing->name;
    listing->port = (gp_host_port){.state = state->mbps > 0 ? GP_PORT_UP : GP_PORT_DOWN,
                                   .layer = gp_scan(listing->name.text, "ib") ? GP_LAYER_INFINIBAND
                                                                              : GP_LAYER_ETHERNET,
                                   .rate_gbps = state->mbps / 1000};
    /* A bond's speed is that of all its members together. */
    if (listing->port.layer == GP_LAYER_ETHERNET)
        gp_port_set_ethernet(&listing->port, 0, listing->port.rate_gbps, false);
    listing->port.members = 0;
    gp_reading_add_device(reading, listing);
}

const gp_reader gp_ethtool_reader = {sizeof(ethtool), opens, take, close_interface};
