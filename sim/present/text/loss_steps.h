/* Each step from the advertised rate to the goodput, in plain words. */
#ifndef GP_SIM_PRESENT_TEXT_LOSS_STEPS_H
#define GP_SIM_PRESENT_TEXT_LOSS_STEPS_H

#include "model/base/strings.h"
#include "sim/study/prediction/loss_breakdown.h"

/* Short and stable: "advertised", "coding", "pcie-source", "simulated". */
const char *gp_step_name(const gp_loss_step *step);

/* For people: "PCIe, sender". */
const char *gp_step_title(const gp_prediction *prediction, const gp_loss_step *step);

/* Its bottleneck's name, but for a collective's own limits their closer one, such as "steps". */
const char *gp_limit_name(gp_limit limit);

/* "bottleneck", "next limit" or nothing. */
const char *gp_step_mark(const gp_loss_step *step);

/* What it alone would allow: a rate, "far more", or for the last step nothing. */
gp_text gp_step_allows(const gp_workload *work, const gp_loss_breakdown *losses,
                       const gp_loss_step *step);

const char *gp_step_arithmetic(gp_strings *pool, const gp_prediction *prediction,
                               const gp_loss_step *step);

#endif
