/* The two feedback loops that distance stretches: a hop's credits, and the transport's window. */
#ifndef GP_MODEL_BOUNDS_LOOPS_H
#define GP_MODEL_BOUNDS_LOOPS_H

#include "model/bounds/bounds.h"
#include "model/bounds/demand.h"

/* The tightest hop's loop, and the messages a second that it allows. */
gp_credit_loop gp_tightest_credit_loop(const gp_system *system, const gp_demand *demand,
                                       double *messages_hz);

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
