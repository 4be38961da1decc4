/* What a port's reported speed, width and lanes mean. */
#ifndef GP_HARDWARE_PORT_H
#define GP_HARDWARE_PORT_H

#include "calibrate/hardware/finding.h"
#include "model/hardware/link.h"

enum { GP_FULL_WIDTH = 4 };

/* The data lanes that a code of max_vl_num stands for, or 0. */
int gp_lanes_of_code(double code);

/* HDR100 and its successors: two lanes, which need be no fault. */
static inline bool gp_link_is_sold_at_half_width(gp_link link)
{
    return link.width == 2 && link.speed >= GP_HDR && link.speed != GP_ETHERNET;
}

/* Whether the link has fewer lanes than `meant_lanes`, or, if that is 0, than any that is sold. */
bool gp_link_is_narrowed(gp_link link, int meant_lanes);

/* For such a link. `reason`, which may be empty, ends the sentence. */
gp_finding gp_width_finding(const char *port, gp_link link, const char *reason);

/* For a link that is sold at half width, where nothing says which was bought. */
void gp_warn_of_half_width(gp_link link, gp_warnings *warnings);

/* A RoCE port. It may stand for a bond, of which each queue pair uses one member. */
typedef struct gp_ethernet_port {
    gp_link link; /* of one member; its width is 0 if it is not known */
    int members;  /* 1 unless it is a bond */
    bool is_count_assumed;
} gp_ethernet_port;

/* From one member's speed and the whole port's; either is 0 if it is not known. */
gp_ethernet_port gp_ethernet_port_of(double member_gbps, double whole_gbps, bool is_bond);

/* Drivers put it in the name, as in mlx5_bond_0. */
bool gp_is_bond_name(const char *device);

void gp_warn_of_bond(const char *device, gp_ethernet_port port, gp_warnings *warnings);

/* If a run spreads over several members, stores their sum as `link-rate`. `whole_bps` is the least
 * that an end of the path carries over all its members. */
void gp_bond_spread(double whole_bps, gp_settings *run);

/* The same for a bond of unknown size: the smallest that can carry `goodput_bps`. */
void gp_bond_spread_to_carry(double goodput_bps, gp_settings *run);

#endif
