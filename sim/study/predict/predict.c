#include "sim/study/predict/predict.h"

#include "sim/study/uncertainty/range.h"

static void warn_of_headroom(gp_prediction *prediction)
{
    const gp_credit_loop *loop = &prediction->bounds.credits;
    if (!gp_lacks_headroom(prediction))
        return;
    gp_warn(&prediction->warnings,
            "the PFC headroom of %s cannot cover the %s cable, which needs %s: a pause would come "
            "too late and packets would be lost. Loss is not modelled, so expect less whenever "
            "the path is congested",
            gp_bytes_text(loop->at_hand_bytes).text,
            gp_length_text(prediction->system.hops[loop->hop].length_m).text,
            gp_bytes_text(loop->needed_bytes).text);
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
    const double timeout_s = 4.096e-6 * (1 << 14); /* specified: perftest's default */
    if (prediction->system.framing.transport == GP_RC &&
        2 * prediction->bounds.one_way_s > timeout_s)
        gp_warn(&prediction->warnings, "the round trip is longer than the usual ACK timeout of 67 "
                                       "ms; raise it (perftest's -u), or packets will be resent");
}

gp_status gp_predict(const gp_parameter_sources *sources, const gp_settings *given,
                     uint64_t least_packets, gp_prediction *prediction, gp_error *error)
{
    *prediction = (gp_prediction){0};
    GP_TRY(gp_system_resolve(sources, given, &prediction->system, &prediction->warnings, error));
    gp_outcome outcome;
    GP_TRY(gp_simulate(&prediction->system, &(gp_run_length){.least_packets = least_packets},
                       &outcome, error));
    prediction->bounds = gp_bounds_of(&prediction->system);
    prediction->cable = gp_cable_choice_of(sources->catalogue, &prediction->system);
    prediction->cause = outcome.cause;
    prediction->bottleneck = gp_limit_bottleneck(outcome.cause.limit);
    prediction->simulated_packets = outcome.simulated_packets;

    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        prediction->estimate[metric].value = outcome.value[metric];

    if (!outcome.is_settled)
        gp_warn(&prediction->warnings,
                "the rate was still wandering by more than 0.5%% when the simulation ended");
    warn_of_headroom(prediction);
    warn_of_buffer(prediction);
    warn_of_timeout(prediction);
    return gp_range_assess(sources, given, prediction, error);
}
