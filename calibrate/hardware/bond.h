/* The speed of a RoCE port, and how many members its bond has. */
#ifndef GP_CALIBRATE_HARDWARE_BOND_H
#define GP_CALIBRATE_HARDWARE_BOND_H

#include "model/cluster/host.h"

/* Drivers put it in the name, as in mlx5_bond_0. */
bool gp_is_bond_name(const char *device);

/* Sets the link and the members from one member's speed and the whole port's; either may be 0. */
void gp_port_set_ethernet(gp_host_port *port, double member_gbps, double whole_gbps, bool is_bond);

/* The RoCE port that carries the most, or zeros. Warns if its members' number is assumed. */
gp_host_port gp_hosts_ethernet_port(const gp_hosts *hosts, gp_warnings *warnings);

/* Where each end that has a RoCE port carries several times the hosts' `joined` link, stores how
 * many times as `ports`. */
void gp_bond_put_ports(const gp_host_port ports[GP_ENDS], gp_settings *joined);

/* The same for a run on a bond of unknown size: the smallest that can carry `goodput_bps`. */
void gp_bond_put_ports_to_carry(double goodput_bps, gp_settings *run);

#endif
