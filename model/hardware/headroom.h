/* PFC headroom: the room above a port's pause threshold, for what arrives until the pause acts. */
#ifndef GP_MODEL_HARDWARE_HEADROOM_H
#define GP_MODEL_HARDWARE_HEADROOM_H

#include "model/hardware/specs.h"

/* From the packet that passes the threshold at one end of a hop, to the last that can follow it. */
double gp_pause_round_trip_s(const gp_hop *hop, int side, double packet_bytes);

/* What a maker reserves: a fixed part, and `slope` times the bytes of the cable's round trip. */
typedef struct gp_headroom_rule {
    double fixed_bytes, slope;
} gp_headroom_rule;

gp_headroom_rule gp_connectx_headroom_rule(double rate_bps, double mtu_bytes);
double gp_headroom_for_cable(gp_headroom_rule rule, double rate_bps, double length_m);
double gp_cable_for_headroom(gp_headroom_rule rule, double rate_bps, double headroom_bytes);

#endif
