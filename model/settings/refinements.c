#include "model/settings/refinements.h"

#include <math.h>

enum { FIGURES = 6 }; /* as a profile shows its values */

static const struct {
    gp_setting refinement, cost;
} REFINEMENTS[] = {{GP_SET_DOORBELL_COST, GP_SET_POST_COST},
                   {GP_SET_RECEIVE_COST, GP_SET_POST_COST},
                   {GP_SET_HCA_ROCE_LATENCY, GP_SET_HCA_LATENCY}};

bool gp_refinement_counts(const gp_settings *resolved, gp_setting refinement, int end)
{
    for (size_t i = 0; i < GP_COUNT(REFINEMENTS); i++)
        if (REFINEMENTS[i].refinement == refinement &&
            gp_settings_given(resolved, gp_setting_at(REFINEMENTS[i].cost, end)))
            return gp_settings_given(resolved, gp_setting_at(refinement, end));
    return true;
}

void gp_scale_refinements(const gp_settings *resolved, gp_setting cost, double factor,
                          gp_origin origin, gp_settings *varied)
{
    const int end = gp_setting_end(cost);
    for (size_t i = 0; isfinite(factor) && i < GP_COUNT(REFINEMENTS); i++) {
        const gp_setting refinement = gp_setting_at(REFINEMENTS[i].refinement, end);
        const double value =
            fmin(factor * resolved->number[refinement], gp_setting_describe(refinement)->maximum);
        if (gp_setting_at(REFINEMENTS[i].cost, end) == cost && !gp_settings_given(resolved, cost) &&
            !gp_settings_given(resolved, refinement))
            gp_settings_put(varied, refinement, gp_round_to_figures(value, FIGURES), origin);
    }
}
