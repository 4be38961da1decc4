#include "sim/study/tune/distance.h"

#include <math.h>

#include "model/catalogue/cable_types.h"
#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

double gp_port_buffer_needed_bytes(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const double lanes =
        system->protocol == GP_INFINIBAND ? system->settings.number[GP_SET_VLS] : 1;
    return lanes * 1024 * ceil(prediction->bounds.credits.needed_bytes / 1024);
}

static gp_starvation starvation_of(const gp_prediction *prediction)
{
    const gp_workload *work = &prediction->system.work;
    if (prediction->bottleneck == GP_BY_CREDITS)
        return GP_STARVED_OF_CREDITS;
    if (prediction->bottleneck == GP_BY_LOSS)
        return prediction->losses.overflowed > prediction->bounds.recovery.packet_loss
                   ? GP_STARVED_BY_OVERFLOW
                   : GP_STARVED_BY_LOSS;
    if (prediction->bottleneck != GP_BY_WINDOW)
        return GP_NOT_STARVED;
    if (work->pattern == GP_COLLECTIVE)
        return prediction->cause.limit == GP_LIMIT_STEPS ? GP_STARVED_BY_STEPS
                                                         : GP_STARVED_OF_CHANNELS;
    if (work->pattern == GP_TCP_STREAM)
        return GP_STARVED_OF_TCP_WINDOW;
    if (work->pattern != GP_STREAM && work->pattern != GP_MPI_WINDOW)
        return GP_STARVED_BY_TURNS;
    return gp_opcode_fetches(work->verb) && work->outstanding_reads <= work->tx_depth
               ? GP_STARVED_OF_READS
               : GP_STARVED_OF_SENDS;
}

static bool optics_are_sold(const gp_catalogue *catalogue, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const double length_m = system->hops[prediction->bounds.credits.hop].length_m;
    return system->protocol == GP_INFINIBAND && system->link.speed >= GP_HDR &&
           gp_cable_needed(catalogue, system->link, length_m, true, GP_ANY_MEDIUM).type;
}

static gp_status try_option(const gp_parameter_sources *sources, const gp_settings *given,
                            gp_settings changes, gp_cable_study *study, gp_error *error)
{
    const gp_settings changed = gp_changed(given, &changes);
    gp_prediction after;
    const gp_status status = gp_predict(sources, &changed, 0, &after, error);
    if (status != GP_OK)
        return status == GP_INVALID ? GP_OK : status;
    const double reach_m = after.system.settings.number[GP_SET_SWITCH_REACH];
    study->options[study->option_count++] = (gp_cable_option){
        .changes = changes,
        .goodput_bps = after.estimate[GP_GOODPUT].value,
        .longest_full_m = !gp_has_extenders(&after.system) ? after.bounds.credits.longest_full_m
                          : reach_m > 0                    ? reach_m
                                                           : INFINITY,
    };
    return GP_OK;
}

static gp_status try_options(const gp_parameter_sources *sources, const gp_settings *given,
                             const gp_system *system, gp_cable_study *study, gp_error *error)
{
    const double *now = system->settings.number;
    if (now[GP_SET_SWITCH_EXTENDS] != 0)
        return GP_OK;
    for (int vls = 8; vls >= 1 && !study->is_roce; vls /= 2)
        if (vls < now[GP_SET_VLS])
            GP_TRY(try_option(sources, given, gp_change_of(GP_SET_VLS, vls), study, error));
    for (int mtu = 1024; mtu <= 4096; mtu *= 2) {
        gp_settings changes = gp_change_of(GP_SET_MTU, mtu);
        /* Assumed lanes would follow the MTU, which would then take the credit for them. */
        if (!study->is_roce && !gp_settings_given(&system->settings, GP_SET_VLS))
            gp_settings_put(&changes, GP_SET_VLS, now[GP_SET_VLS], GP_FROM_FLAG);
        if (mtu != now[GP_SET_MTU])
            GP_TRY(try_option(sources, given, changes, study, error));
    }
    if (!study->extender || study->is_roce)
        return GP_OK;
    gp_settings extenders = {0};
    gp_settings_put_name(&extenders, GP_SET_SWITCH, study->extender->name, GP_FROM_FLAG);
    return try_option(sources, given, extenders, study, error);
}

static void study_buffers(const gp_parameter_sources *sources, const gp_settings *given,
                          const gp_prediction *prediction, gp_cable_study *study)
{
    study->has_pfc = prediction->system.congestion.has_pfc;
    study->overflows = prediction->losses.overflowed > 0;
    study->headroom = gp_headroom_study_of(sources, given, prediction);
    if (!study->has_pfc)
        study->with_pfc = gp_lossless_changes(sources, given, prediction);
    else if (study->headroom.full_rate_m < study->headroom.length_m)
        study->better_switches = gp_switches_for_cable(sources, given, false);
}

gp_status gp_cable_analyse(const gp_parameter_sources *sources, const gp_settings *given,
                           const gp_prediction *prediction, gp_cable_study *study, gp_error *error)
{
    const gp_system *system = &prediction->system;
    const gp_bounds *bounds = &prediction->bounds;
    const bool exceeds_limit = bounds->credits.needed_bytes >
                               GP_CREDIT_BLOCK_BYTES * system->settings.number[GP_SET_CREDIT_LIMIT];
    *study = (gp_cable_study){
        .matters = gp_cable_matters(prediction) && isfinite(bounds->coded_bps),
        .is_roce = system->protocol != GP_INFINIBAND,
        .length_m = system->hops[bounds->credits.hop].length_m,
        .loop = bounds->credits,
        .window_bytes = bounds->window_bytes,
        .window_needed_bytes = bounds->window_bytes * bounds->limit_bps[GP_LIMIT_WIRE] /
                               bounds->limit_bps[GP_LIMIT_WINDOW],
        .starvation = starvation_of(prediction),
        .exceeds_credit_limit = exceeds_limit,
        .credit_limit_is_in_doubt =
            exceeds_limit && optics_are_sold(sources->catalogue, prediction),
        .has_several_lanes = system->settings.number[GP_SET_VLS] > 1,
        .extender = gp_extender_sold(sources->catalogue, system->link, gp_longest_cable_m(system)),
    };
    if (study->is_roce)
        study_buffers(sources, given, prediction, study);
    if (!study->matters)
        return GP_OK;
    if (system->work.pattern == GP_COLLECTIVE)
        return try_options(sources, given, system, study, error);
    if (study->is_roce || gp_cable_loses(&system->loss))
        GP_TRY(gp_loss_costs_find(sources, given, prediction, &study->loss_costs, error));
    GP_TRY(gp_slow_receiver_try(sources, given, prediction, &study->slow_receiver, error));
    return try_options(sources, given, system, study, error);
}
