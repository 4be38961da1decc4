#include "sim/study/prediction/loss_breakdown.h"

#include <math.h>

#include "sim/present/text/loss_steps.h"

static const struct {
    const char *name, *title;
} LIMITS[GP_LIMITS] = {
    [GP_LIMIT_WIRE] = {"headers", "packet headers"},
    [GP_LIMIT_STATIC_RATE] = {"static-rate", "static rate"},
    [GP_LIMIT_SOURCE_PCIE] = {"pcie-source", "PCIe, sender"},
    [GP_LIMIT_READ_TAGS] = {"pcie-reads", "PCIe read tags"},
    [GP_LIMIT_SINK_PCIE] = {"pcie-sink", "PCIe, receiver"},
    [GP_LIMIT_CREDITS] = {"credits", "link credits"},
    [GP_LIMIT_WINDOW] = {"window", "window"},
    [GP_LIMIT_MESSAGE_RATE] = {"adapter", "adapter's message rate"},
    [GP_LIMIT_QP_READS] = {"qp-reads", "reads per queue pair"},
    [GP_LIMIT_ADAPTER_PATH] = {"adapter-path", "adapter's data path"},
    [GP_LIMIT_CORE] = {"host", "host core"},
    [GP_LIMIT_ONLOAD] = {"host-driver", "host driver"},
};

/* The simulator may end a hair above a bound, and the ladder must still end at its figure. */
static gp_step *add_step(gp_ladder *ladder, const gp_prediction *prediction, const char *name,
                         const char *title, double limit_bps, gp_text arithmetic)
{
    const double above_bps =
        ladder->count ? ladder->steps[ladder->count - 1].goodput_bps : INFINITY;
    gp_step *step = &ladder->steps[ladder->count++];
    *step = (gp_step){
        .name = name,
        .title = title,
        .limit_bps = limit_bps,
        .goodput_bps = fmax(fmin(above_bps, limit_bps), prediction->estimate[GP_GOODPUT].value),
        .arithmetic = arithmetic,
    };
    return step;
}

static void add_link_steps(gp_ladder *ladder, const gp_prediction *prediction)
{
    const gp_bounds *bounds = &prediction->bounds;
    add_step(ladder, prediction, "advertised", "advertised",
             fmax(bounds->advertised_bps, bounds->coded_bps), gp_advertised_words(prediction));
    add_step(ladder, prediction, "coding", "line coding", bounds->coded_bps,
             gp_coding_words(prediction));
    if (bounds->usable_bps < bounds->coded_bps)
        add_step(ladder, prediction, "link-overhead", "link overhead", bounds->usable_bps,
                 gp_link_overhead_words(prediction));
}

static bool is_shown(const gp_prediction *prediction, gp_limit limit)
{
    const double limit_bps = prediction->bounds.limit_bps[limit];
    const bool is_minor = limit == GP_LIMIT_ADAPTER_PATH || limit == GP_LIMIT_READ_TAGS;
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

void gp_ladder_build(const gp_prediction *prediction, gp_ladder *ladder)
{
    const double goodput_bps = prediction->estimate[GP_GOODPUT].value;
    const bool is_roce = prediction->system.protocol != GP_INFINIBAND;
    gp_step *next = NULL;
    ladder->count = 0;
    add_link_steps(ladder, prediction);
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++) {
        if (!is_shown(prediction, limit))
            continue;
        const double limit_bps = prediction->bounds.limit_bps[limit];
        gp_step *step = add_step(
            ladder, prediction, LIMITS[limit].name,
            is_roce && limit == GP_LIMIT_CREDITS ? "pause frames" : LIMITS[limit].title,
            isfinite(limit_bps) ? limit_bps : goodput_bps, gp_limit_words(prediction, limit));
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
    add_step(ladder, prediction, "simulated", "goodput", goodput_bps,
             gp_simulated_words(prediction));
}

const gp_step *gp_ladder_next(const gp_ladder *ladder)
{
    for (size_t i = 0; i < ladder->count; i++)
        if (ladder->steps[i].is_next)
            return &ladder->steps[i];
    return NULL;
}
