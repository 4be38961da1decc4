#include "sim/study/predict/predict.h"

#include "sim/run/even_loss.h"
#include "sim/study/uncertainty/range.h"

static void warn_of_headroom(gp_prediction *prediction)
{
    const gp_credit_loop *loop = &prediction->bounds.credits;
    if (!gp_lacks_headroom(prediction) || prediction->losses.overflowed > 0)
        return;
    gp_warn(&prediction->warnings,
            "the PFC headroom of %s cannot cover the %s cable, which needs %s. This run drops "
            "nothing, but other traffic or a slower receiver would make it",
            gp_bytes_text(loop->at_hand_bytes).text,
            gp_length_text(prediction->system.hops[loop->hop].length_m).text,
            gp_headroom_text(loop->needed_bytes).text);
}

static void warn_of_drops(gp_prediction *prediction)
{
    if (prediction->losses.overflowed > 0 && prediction->bottleneck != GP_BY_LOSS)
        gp_warn(&prediction->warnings,
                "a buffer overflows and drops %.2g%% of the packets. That is not what limits "
                "this run, but a real adapter may do much worse; %s",
                100 * prediction->losses.overflowed,
                prediction->system.congestion.has_pfc
                    ? gp_text_of("the cable needs a PFC headroom of %s",
                                 gp_headroom_text(prediction->bounds.credits.needed_bytes).text)
                          .text
                    : "PFC would prevent it");
}

static void warn_of_buffer(gp_prediction *prediction)
{
    const gp_settings *settings = &prediction->system.settings;
    if (gp_settings_given(settings, GP_SET_BUFFER) &&
        gp_settings_given(settings, GP_SET_PFC_HEADROOM) &&
        settings->number[GP_SET_PFC_HEADROOM] > settings->number[GP_SET_BUFFER])
        gp_warn(&prediction->warnings, "the PFC headroom is larger than the port's buffer, out of "
                                       "which a real switch has to take it");
}

static void warn_of_timeout(gp_prediction *prediction)
{
    gp_settings settings = prediction->system.settings;
    gp_assume_default(&settings, GP_SET_ACK_TIMEOUT);
    const double timeout_s = settings.number[GP_SET_ACK_TIMEOUT];
    if (prediction->system.framing.transport == GP_RC &&
        2 * prediction->bounds.one_way_s > timeout_s)
        gp_warn(&prediction->warnings,
                "the round trip is longer than the ACK timeout of %s; raise it (perftest's -u), or "
                "packets will be resent",
                gp_time_text(timeout_s).text);
}

static void warn_of_retries(gp_prediction *prediction)
{
    const double notable_chance = 0.01;
    const double chance = gp_run_failure_chance(&prediction->system, &prediction->bounds);
    if (chance >= notable_chance)
        gp_warn(&prediction->warnings,
                "in about %.0f%% of runs a queue pair runs out of retries, and the benchmark stops",
                100 * chance);
}

gp_status gp_predict(const gp_parameter_sources *sources, const gp_settings *given,
                     uint64_t least_packets, gp_prediction *prediction, gp_error *error)
{
    return gp_predict_next(sources, given, &(gp_run_length){.least_packets = least_packets},
                           prediction, error);
}

gp_status gp_predict_next(const gp_parameter_sources *sources, const gp_settings *given,
                          gp_run_length *length, gp_prediction *prediction, gp_error *error)
{
    *prediction = (gp_prediction){0};
    GP_TRY(gp_system_resolve(sources, given, &prediction->system, &prediction->warnings, error));
    gp_outcome outcome;
    GP_TRY(gp_simulate(&prediction->system, length, &outcome, error));
    prediction->bounds = gp_bounds_of(&prediction->system);
    prediction->cable = gp_cable_choice_of(sources->catalogue, &prediction->system);
    prediction->cause = outcome.cause;
    prediction->bottleneck = gp_limit_bottleneck(outcome.cause.limit);
    prediction->losses = outcome.losses;
    prediction->loss_boost = outcome.loss_boost;
    prediction->node_bps = outcome.node_bps;
    prediction->simulated_packets = outcome.simulated_packets;

    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        prediction->estimate[metric].value = outcome.value[metric];

    if (!outcome.is_settled)
        gp_warn(&prediction->warnings, "the rate was still wandering when the simulation ended");
    warn_of_headroom(prediction);
    warn_of_drops(prediction);
    warn_of_buffer(prediction);
    warn_of_timeout(prediction);
    warn_of_retries(prediction);
    return gp_range_assess(sources, given, prediction, error);
}

gp_status gp_predict_sharing(const gp_parameter_sources *sources, const gp_settings *given,
                             gp_node_rate *network, gp_prediction *prediction, gp_error *error)
{
    gp_run_length length = {.node_rate = *network};
    const gp_status status = gp_predict_next(sources, given, &length, prediction, error);
    *network = length.node_rate;
    return status;
}
