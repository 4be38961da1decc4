/* What a prediction rests on, and what it leaves open, in words. */
#ifndef GP_SIM_PRESENT_TEXT_EVIDENCE_H
#define GP_SIM_PRESENT_TEXT_EVIDENCE_H

#include "model/base/strings.h"
#include "sim/study/prediction/prediction.h"

/* What stands behind the ranges, without a full stop. */
const char *gp_evidence_summary(gp_strings *pool, const gp_prediction *prediction);

/* What decides whether optics that are sold run at full rate; or empty. */
const char *gp_deciding_unknown(gp_strings *pool, const gp_prediction *prediction);

/* The same for any lane that only guesses hold back. */
const char *gp_unknown_credits(gp_strings *pool, gp_lane_credits lane);

/* Which cable to buy, or that none is sold. */
const char *gp_cable_summary(gp_strings *pool, const gp_cable_choice *cable);

#endif
