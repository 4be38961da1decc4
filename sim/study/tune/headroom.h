/* The PFC headroom of a RoCE path's tightest cable: what to set, and how far its buffer reaches. */
#ifndef GP_SIM_STUDY_TUNE_HEADROOM_H
#define GP_SIM_STUDY_TUNE_HEADROOM_H

#include "sim/study/prediction/prediction.h"

/* The port at one end of that cable. */
typedef struct gp_headroom_port {
    bool is_switch, is_guess;
    gp_text part;
    double rule_bytes;   /* what its maker's rule reserves for this length */
    double buffer_bytes; /* a switch's shared one, or else the port's own */
} gp_headroom_port;

/* Zeros without PFC, and with range extenders, which are sized to the cable. */
typedef struct gp_headroom_study {
    double length_m, needed_bytes;
    double to_set_bytes;             /* as gp_headroom_to_set */
    gp_headroom_port ports[GP_ENDS]; /* where the data arrives, and then where it leaves */
    double lossless_m;               /* with all the headroom that the first port can be given */
    double full_rate_m; /* with another round trip below the threshold, to last out a pause */
} gp_headroom_study;

static inline bool gp_follows_rule(const gp_headroom_study *headroom)
{
    return headroom->to_set_bytes >= headroom->ports[0].rule_bytes;
}

/* `prediction` is the one for `given`; only its system and bounds are read. */
gp_headroom_study gp_headroom_study_of(const gp_parameter_sources *sources,
                                       const gp_settings *given, const gp_prediction *prediction);

/* In whole KiB: the maker's figure if that leaves a round trip below the threshold, or else what
 * full-size packets need. 0 if the switch refuses even that. */
double gp_headroom_to_set(const gp_parameter_sources *sources, const gp_settings *given,
                          const gp_prediction *prediction);

/* The change that sets it, if the set-up lacks headroom and the switch takes it. */
gp_settings gp_enough_headroom(const gp_parameter_sources *sources, const gp_settings *given,
                               const gp_prediction *prediction);

/* The same, with PFC turned on where it is off: what keeps every buffer from overflowing. */
gp_settings gp_lossless_changes(const gp_parameter_sources *sources, const gp_settings *given,
                                const gp_prediction *prediction);

/* The changes that put the sold switch with the least buffer that keeps the cable lossless at full
 * rate at both of its ends. None if no switch does, or `given` ends the cable at an adapter.
 * With `keeps_switch`, only the one that `given` names is tried. */
gp_settings gp_switches_for_cable(const gp_parameter_sources *sources, const gp_settings *given,
                                  bool keeps_switch);

#endif
