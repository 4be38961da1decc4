/* A RoCE cable's headroom, and what loss would cost on it, in words. */
#ifndef GP_SIM_PRESENT_TEXT_HEADROOM_H
#define GP_SIM_PRESENT_TEXT_HEADROOM_H

#include "model/base/strings.h"
#include "sim/study/tune/distance.h"

/* What a pause needs, and what the makers' rules ask at each end. */
const char *gp_headroom_needs(gp_strings *pool, const gp_headroom_study *headroom);

/* How to set it for a cable of this length: by the makers' rules, or else by hand. */
const char *gp_headroom_instructions(gp_strings *pool, double length_m, bool follows_rule);

/* How long a cable the receiving port's buffer can cover. */
const char *gp_headroom_reach(gp_strings *pool, const gp_headroom_study *headroom);

/* The paragraphs that follow a RoCE cable's finding. End the list with gp_strings_end. */
gp_strings gp_headroom_notes(gp_strings *pool, const gp_cable_study *cable);

/* "go-back-N", "selective repeat" or "16 queue pairs"; NULL for one that was not tried. */
const char *gp_loss_cure_name(gp_strings *pool, const gp_loss_costs *costs, gp_loss_cure cure);

/* A rate, or "fails". */
gp_text gp_loss_cost_text(double goodput_bps);

/* Names the shortcut, if one was taken; else empty. */
const char *gp_loss_costs_method(const gp_loss_costs *costs);

/* What the table of costs takes for granted. */
const char *gp_loss_costs_note(gp_strings *pool, const gp_cable_study *cable);

#endif
