/* What distance does: the credit loop of the tightest hop, and the window over the whole path. */
#ifndef GP_SIM_STUDY_TUNE_DISTANCE_H
#define GP_SIM_STUDY_TUNE_DISTANCE_H

#include "sim/study/predict/predict.h"
#include "sim/study/tune/headroom.h"
#include "sim/study/tune/loss_costs.h"

enum { GP_MAX_CABLE_OPTIONS = 12 };

typedef enum gp_starvation {
    GP_NOT_STARVED,
    GP_STARVED_OF_CREDITS, /* on RoCE: paused */
    GP_STARVED_OF_READS,
    GP_STARVED_OF_SENDS,
    GP_STARVED_OF_TCP_WINDOW,
    GP_STARVED_BY_TURNS, /* a ping-pong, whose window is one message by design */
    GP_STARVED_BY_OVERFLOW,
    GP_STARVED_BY_LOSS,     /* on the cable */
    GP_STARVED_OF_CHANNELS, /* whose buffers are a collective's window */
    GP_STARVED_BY_STEPS,
} gp_starvation;

/* The same cable under one other setting. */
typedef struct gp_cable_option {
    gp_settings changes;   /* vls, mtu or switch */
    double goodput_bps;    /* simulated */
    double longest_full_m; /* with an extender its reach, or INFINITY */
} gp_cable_option;

typedef struct gp_cable_study {
    bool matters; /* the cable is long, or credits bind: worth showing unasked */
    bool is_roce; /* then the buffers are PFC headroom, and the knee is where loss can begin */
    double length_m;
    gp_credit_loop loop; /* its `longest_full_m` is the knee of goodput against length */
    double window_bytes, window_needed_bytes;
    gp_starvation starvation;
    bool exceeds_credit_limit;     /* a round trip needs more than one lane can advertise */
    bool credit_limit_is_in_doubt; /* yet optics are sold for it, so ports may have a higher one */
    bool has_several_lanes;
    const gp_part *extender; /* sold for this link and length, or NULL */
    gp_cable_option options[GP_MAX_CABLE_OPTIONS];
    size_t option_count;
    gp_loss_costs loss_costs; /* on RoCE, or where the cable loses packets */

    /* On RoCE: */
    bool has_pfc, overflows;
    gp_headroom_study headroom;
    gp_settings with_pfc;        /* where it is off, as gp_lossless_changes */
    gp_settings better_switches; /* as gp_switches_for_cable */
    gp_slow_receiver slow_receiver;
} gp_cable_study;

/* `prediction` is the one for `given`. Options are simulated only if the cable matters. */
gp_status gp_cable_analyse(const gp_parameter_sources *sources, const gp_settings *given,
                           const gp_prediction *prediction, gp_cable_study *study, gp_error *error);

/* The receive buffer per port, all lanes together and in whole KiB, that holds full rate. On RoCE
 * it is the room above the pause threshold. */
double gp_port_buffer_needed_bytes(const gp_prediction *prediction);

#endif
