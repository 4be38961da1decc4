/* The two feedback loops that distance lengthens: a hop's credits, and the transport's window. */
#ifndef GP_MODEL_BOUNDS_LOOPS_H
#define GP_MODEL_BOUNDS_LOOPS_H

#include "model/bounds/demand.h"

enum { GP_LONG_MESSAGE_PACKETS = 64 }; /* beyond this, a message's own overhead is under 0.1% */

/* The credit loop of one hop, in the direction of the data. */
typedef struct gp_credit_loop {
    size_t hop;
    double round_trip_s;   /* from a packet's start until its credits can be used again */
    double packet_blocks;  /* one data packet's, on average */
    double packets_held;   /* that fit in the lane's buffer */
    double at_hand_bytes;  /* the lane's buffer; on RoCE, the headroom */
    double needed_bytes;   /* the same, for the wire's full rate; on RoCE, for no loss */
    double longest_full_m; /* the longest cable for which `at_hand_bytes` is enough */
    double messages_hz;    /* that the loop allows; INFINITY on RoCE */
    bool buffer_is_guess;
} gp_credit_loop;

/* A packet's first byte, from one adapter's port to the other's. */
double gp_path_flight_s(const gp_system *system);

gp_credit_loop gp_credit_loop_of(const gp_system *system, const gp_demand *demand, size_t index);
gp_credit_loop gp_tightest_credit_loop(const gp_system *system, const gp_demand *demand);

typedef struct gp_window_loop {
    double one_way_s;
    double round_trip_s;
    double messages; /* in flight at most */
    double messages_hz;
    double reserve_messages; /* still under way when a completion frees the first place */
    double round_messages;   /* after which the program waits for all to end; 0 if it never does */
} gp_window_loop;

gp_window_loop gp_window_loop_of(const gp_system *system, const gp_demand *demand);

#endif
