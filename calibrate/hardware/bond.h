/* The speed of a RoCE port, and how many members of its bond a run uses. */
#ifndef GP_CALIBRATE_HARDWARE_BOND_H
#define GP_CALIBRATE_HARDWARE_BOND_H

#include "model/cluster/host.h"

/* Drivers put it in the name, as in mlx5_bond_0. */
bool gp_is_bond_name(const char *device);

/* Sets the link and the members from one member's speed and the whole port's; either may be 0. */
void gp_port_set_ethernet(gp_host_port *port, double member_gbps, double whole_gbps, bool is_bond);

/* The RoCE port that carries the most, with a warning if it is a bond; zeros if there is none. */
gp_host_port gp_hosts_ethernet_port(const gp_hosts *hosts, gp_warnings *warnings);

/* If a run spreads over several members at each end that has a RoCE port, stores their sum as
 * `link-rate`; unless the user has given the run another link than the hosts' `joined` one. */
void gp_bond_spread(const gp_host_port ports[GP_ENDS], const gp_settings *joined, gp_settings *run);

/* The same for a bond of unknown size: the smallest that can carry `goodput_bps`. */
void gp_bond_spread_to_carry(double goodput_bps, gp_settings *run);

#endif
