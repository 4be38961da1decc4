/* The settings of the server around the ports that are in use. */
#ifndef GP_CALIBRATE_VERBS_MACHINE_SERVER_H
#define GP_CALIBRATE_VERBS_MACHINE_SERVER_H

#include "calibrate/verbs/host/ports.h"
#include "calibrate/verbs/machine/machine.h"

typedef struct gp_server_ports {
    const gp_port_candidate *all;
    size_t count;
    const gp_picked_ports *picked;
} gp_server_ports;

/* Adds the sockets, the processor and the layout to the first picked port's `inventory`. If
 * `is_whole`, that is of all the server's rails and GPUs. Otherwise, or if the port is on no such
 * rail, it is of the picked adapters alone, since the model uses a server's from the first on. */
gp_status gp_describe_server(const gp_machine *machine, const gp_catalogue *catalogue,
                             gp_server_ports ports, bool is_whole, gp_settings *inventory,
                             gp_warnings *warnings, gp_error *error);

#endif
