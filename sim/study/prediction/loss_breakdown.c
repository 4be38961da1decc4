#include "sim/study/prediction/loss_breakdown.h"

#include <math.h>

/* The simulator may end a hair above a bound, and the steps must still end at its figure. */
static gp_loss_step *add_step(gp_loss_breakdown *losses, const gp_prediction *prediction, int kind,
                              double limit_bps)
{
    const double above_bps =
        losses->count ? losses->steps[losses->count - 1].goodput_bps : INFINITY;
    gp_loss_step *step = &losses->steps[losses->count++];
    *step = (gp_loss_step){
        kind, limit_bps,
        .goodput_bps = fmax(fmin(above_bps, limit_bps), prediction->estimate[GP_GOODPUT].value)};
    return step;
}

static bool is_shown(const gp_prediction *prediction, gp_limit limit)
{
    const double limit_bps = prediction->bounds.limit_bps[limit];
    const bool is_of_posting = limit == GP_LIMIT_CORE || limit == GP_LIMIT_STAGING ||
                               limit == GP_LIMIT_MESSAGE_RATE || limit == GP_LIMIT_WINDOW;
    const bool is_minor = limit == GP_LIMIT_ADAPTER_PATH || limit == GP_LIMIT_READ_TAGS ||
                          (is_of_posting && prediction->system.work.pattern == GP_COLLECTIVE);
    return limit == prediction->cause.limit ||
           (isfinite(limit_bps) && (!is_minor || limit_bps < 2 * prediction->bounds.coded_bps));
}

/* The slots at the two ends are changed together, so one is not "next" after the other. */
static bool is_same_limit(gp_limit a, gp_limit b)
{
    const bool are_slots = (a == GP_LIMIT_SOURCE_PCIE || a == GP_LIMIT_SINK_PCIE) &&
                           (b == GP_LIMIT_SOURCE_PCIE || b == GP_LIMIT_SINK_PCIE);
    return a == b || are_slots;
}

gp_loss_breakdown gp_loss_breakdown_of(const gp_prediction *prediction)
{
    const gp_bounds *bounds = &prediction->bounds;
    const double goodput_bps = prediction->estimate[GP_GOODPUT].value;
    gp_loss_breakdown losses = {0};
    gp_loss_step *next = NULL;
    if (isfinite(bounds->coded_bps)) {
        add_step(&losses, prediction, GP_STEP_ADVERTISED,
                 fmax(bounds->advertised_bps, bounds->coded_bps));
        add_step(&losses, prediction, GP_STEP_CODING, bounds->coded_bps);
    }
    if (bounds->usable_bps < bounds->coded_bps)
        add_step(&losses, prediction, GP_STEP_LINK_OVERHEAD, bounds->usable_bps);
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++) {
        if (!is_shown(prediction, limit))
            continue;
        const double limit_bps = bounds->limit_bps[limit];
        gp_loss_step *step = add_step(&losses, prediction, (int)limit,
                                      isfinite(limit_bps) ? limit_bps : goodput_bps);
        step->is_binding = limit == prediction->cause.limit;
        /* An MPI window's round includes its time on the wire, so it trails the link's limit. */
        const bool trails =
            limit == GP_LIMIT_WINDOW && prediction->system.work.pattern == GP_MPI_WINDOW;
        if (!trails && !is_same_limit(limit, prediction->cause.limit) &&
            (!next || step->limit_bps < next->limit_bps))
            next = step;
    }
    if (next)
        next->is_next = true;
    add_step(&losses, prediction, GP_STEP_SIMULATED, goodput_bps);
    return losses;
}

const gp_loss_step *gp_next_limit(const gp_loss_breakdown *losses)
{
    for (size_t i = 0; i < losses->count; i++)
        if (losses->steps[i].is_next)
            return &losses->steps[i];
    return NULL;
}
