/* What an import keeps of each device that an inventory lists. */
#ifndef GP_CALIBRATE_IMPORT_DEVICES_LISTED_PORT_H
#define GP_CALIBRATE_IMPORT_DEVICES_LISTED_PORT_H

#include "calibrate/hardware/port.h"

typedef enum gp_port_state { GP_PORT_UNSTATED, GP_PORT_UP, GP_PORT_DOWN } gp_port_state;

/* A port or a PCI function, as one tool lists it. What the tool does not say is 0 or empty. */
typedef struct gp_device {
    const char *tool;
    char name[GP_NAME_BYTES]; /* "mlx5_0", or a PCI address */
    int port;
    gp_port_state state;
    const char *link_layer; /* "InfiniBand", "Ethernet" or NULL */
    double rate_gbps;       /* as advertised */
    char hca[GP_NAME_BYTES];
    gp_link link;             /* where just one fits */
    int lanes, enabled_lanes; /* in use, and the most that the port may use */
    gp_ethernet_port ethernet;

    /* Once the choice among the devices is made. */
    bool is_meant;
    int end;
    char label[2 * GP_NAME_BYTES]; /* with its host and port */
} gp_device;

#endif
