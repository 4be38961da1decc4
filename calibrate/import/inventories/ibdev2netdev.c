/* ibdev2netdev, with or without -v: each RDMA port's network interface, and that one's state. */
#include <string.h>

#include "calibrate/import/paste/reading.h"

static bool opens(const char *text)
{
    return strstr(text, "==>") && gp_scan_within(text, "port %n ", NULL) &&
           gp_scan(strstr(text, "==>"), "==> %w (%w)", NULL, NULL);
}

/* "mlx5_0 port 1 ==> ib0 (Up)", or "0000:3b:00.0 mlx5_0 (MT4119 - …) … port 1 (ACTIVE) ==> …". */
static bool take(void *context, gp_reading *reading, const char *text)
{
    (void)context;
    gp_listing listing = {.tool = "ibdev2netdev"};
    gp_word state;
    double number;
    if (!opens(text))
        return false;
    gp_scan(strstr(text, "==>"), "==> %w (%w)", &listing.netdev, &state);
    if (gp_scan(text, "%x:%x:%x.", NULL, NULL, NULL)) {
        gp_scan(text, "%w %w", &listing.address, &listing.name);
        gp_listing_recognise(&listing, reading->catalogue, text);
    } else {
        gp_scan(text, "%w", &listing.name);
    }
    if (gp_scan_within(text, "port %n ", &number) && number <= UINT8_MAX)
        listing.port.number = (uint32_t)number;
    /* An InfiniBand port does RDMA though its interface is down. */
    listing.port.state = gp_scan(state.text, "Up") || strcasestr(text, "(ACTIVE") ? GP_PORT_UP
                         : gp_scan(listing.netdev.text, "ib")                     ? GP_PORT_UNSTATED
                                                                                  : GP_PORT_DOWN;
    gp_reading_mark(reading, &listing, GP_LISTED_DEVICE);
    gp_reading_add_device(reading, &listing);
    return true;
}

static void close_list(void *context, gp_reading *reading)
{
    (void)context;
    (void)reading;
}

const gp_reader gp_ibdev2netdev_reader = {1, opens, take, close_list};
