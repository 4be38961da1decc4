#include "model/hardware/headroom.h"

#include <math.h>

#include "model/hardware/packet.h"

/* The pause can wait behind a packet, and find the sender in the middle of another. */
double gp_pause_round_trip_s(const gp_hop *hop, int side, double packet_bytes)
{
    return 2 * hop->delay_s + hop->credit_delay_s + hop->ends[side].forwarding_s +
           (2 * packet_bytes + GP_PAUSE_FRAME_BYTES) * 8 / hop->rate_bps;
}

static double round_trip_bytes_per_m(double rate_bps)
{
    return 2 * GP_FIBRE_S_PER_M * rate_bps / 8;
}

/* Specified in Linux's mlx5 port_buffer.c: (301 + 2.16 × metres) × Gb/s + 2.72 × MTU. */
gp_headroom_rule gp_connectx_headroom_rule(double rate_bps, double mtu_bytes)
{
    return (gp_headroom_rule){301 * rate_bps / 1e9 + 2.72 * mtu_bytes,
                              2.16 / round_trip_bytes_per_m(1e9)};
}

double gp_headroom_for_cable(gp_headroom_rule rule, double rate_bps, double length_m)
{
    return round(rule.fixed_bytes + rule.slope * round_trip_bytes_per_m(rate_bps) * length_m);
}

double gp_cable_for_headroom(gp_headroom_rule rule, double rate_bps, double headroom_bytes)
{
    return fmax(0, headroom_bytes - rule.fixed_bytes) /
           (rule.slope * round_trip_bytes_per_m(rate_bps));
}
