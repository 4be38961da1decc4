#include "sim/study/tune/loss_costs.h"

#include <math.h>

#include "sim/run/even_loss.h"
#include "sim/study/sweep/list.h"
#include "sim/study/tune/headroom.h"
#include "sim/study/whatif/override.h"

#define LEAST_SHARE 1e-6
#define SLOW_SHARE 0.7 /* of the run's rate, so that a queue grows quickly */

enum { MOST_QPS = 64, MOST_SIMULATED_STALL_PACKETS = 5000 };
enum { MOST_PACKETS_IN_FLIGHT = 50000 }; /* more queue pairs would take seconds to simulate */

bool gp_has_selective_repeat(const gp_system *system)
{
    return system->protocol != GP_INFINIBAND &&
           gp_value_at(&system->settings, GP_SET_HCA_SELECTIVE_REPEAT, GP_NEAR) != 0 &&
           gp_value_at(&system->settings, GP_SET_HCA_SELECTIVE_REPEAT, GP_PEER) != 0;
}

double gp_qps_against_loss(const gp_workload *work)
{
    return work->qps *
           fmax(1, fmin(GP_QPS_AGAINST_LOSS, floor(MOST_QPS / (double)gp_data_qps(work))));
}

static bool applies(gp_loss_cure cure, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const double packets = prediction->bounds.credits.needed_bytes / system->framing.mtu_bytes;
    if (cure == GP_MORE_QPS)
        return system->work.pattern == GP_STREAM && packets < MOST_PACKETS_IN_FLIGHT &&
               gp_qps_against_loss(&system->work) > system->work.qps;
    return cure == GP_UNCURED || system->protocol != GP_INFINIBAND;
}

/* Where a loss's stall spans many packets, each run takes seconds. The closed form is then within
 * 1% of it, but not where the window limits, nor for more queue pairs than the window needs. Nor
 * has it the waits of selective repeat on a window that is nearly used up. */
static bool suits_closed_form(const gp_prediction *lossless, gp_loss_cure cure)
{
    const gp_system *system = &lossless->system;
    const gp_bounds *bounds = &lossless->bounds;
    const double packets = gp_expected_packets_hz(system, bounds) * 2 * bounds->one_way_s;
    return system->work.pattern == GP_STREAM && packets > MOST_SIMULATED_STALL_PACKETS &&
           bounds->tightest != GP_LIMIT_WINDOW && cure != GP_MORE_QPS &&
           (cure != GP_SELECTIVELY || !gp_window_may_limit(system, bounds));
}

/* The time that losses add to each bit, on top of a simulated run without them. */
static double closed_form_bps(const gp_parameter_sources *sources, gp_settings set_up, double share,
                              double lossless_bps)
{
    gp_prediction lossy;
    gp_settings_put(&set_up, GP_SET_LOSS, share, GP_FROM_FLAG);
    if (!gp_resolve_bounds(sources, &set_up, &lossy) ||
        gp_check_loss(&lossy.system, &lossy.bounds, NULL) != GP_OK)
        return NAN;
    return 1 / (1 / lossless_bps + 1 / lossy.bounds.limit_bps[GP_LIMIT_LOSS] -
                1 / lossy.bounds.lossless_bps);
}

static gp_status find_costs(const gp_parameter_sources *sources, gp_settings set_up,
                            gp_loss_cure cure, gp_loss_costs *costs, gp_error *error)
{
    gp_prediction lossless;
    gp_sweep_result results[GP_LOSS_DECADES];
    gp_settings_put(&set_up, GP_SET_LOSS, 0, GP_FROM_FLAG);
    const bool is_closed =
        gp_resolve_bounds(sources, &set_up, &lossless) && suits_closed_form(&lossless, cure);
    GP_TRY(is_closed ? gp_sweep_list(sources, GP_VALUES_ONLY, &set_up, 1, results, error)
                     : gp_sweep_along(sources, GP_VALUES_ONLY, &set_up, GP_SET_LOSS, costs->share,
                                      GP_LOSS_DECADES, results, error));
    costs->is_closed_form[cure] = is_closed;
    for (size_t i = 0; i < GP_LOSS_DECADES; i++)
        costs->goodput_bps[i][cure] = is_closed
                                          ? closed_form_bps(sources, set_up, costs->share[i],
                                                            results->estimate[GP_GOODPUT].value)
                                          : results[i].estimate[GP_GOODPUT].value;
    return GP_OK;
}

gp_status gp_loss_costs_find(const gp_parameter_sources *sources, const gp_settings *given,
                             const gp_prediction *prediction, gp_loss_costs *costs, gp_error *error)
{
    const gp_system *system = &prediction->system;
    *costs = (gp_loss_costs){0};
    if (system->framing.transport != GP_RC || gp_pattern_measures_latency(system->work.pattern))
        return GP_OK;
    const gp_settings lossless = gp_lossless_changes(sources, given, prediction);
    costs->count = GP_LOSS_DECADES;
    costs->qps = gp_qps_against_loss(&system->work);
    gp_settings lossy = *given;
    gp_settings_put(&lossy, GP_SET_LOSS, LEAST_SHARE, GP_FROM_FLAG);
    gp_prediction bound;
    costs->has_selective_repeat =
        gp_resolve_bounds(sources, &lossy, &bound) && gp_has_selective_repeat(&bound.system);
    for (size_t i = 0; i < GP_LOSS_DECADES; i++)
        costs->share[i] = gp_round_to_figures(LEAST_SHARE * pow(10, (double)i), 1);
    for (gp_loss_cure cure = 0; cure < GP_LOSS_CURES; cure++) {
        gp_settings set_up = gp_changed(given, &lossless);
        gp_settings_unset(&set_up, GP_SET_BIT_ERROR_RATE);
        gp_settings_unset(&set_up, GP_SET_LOSS_SPACING);
        gp_settings_put(&set_up, GP_SET_RECOVERY,
                        cure == GP_SELECTIVELY ? GP_SELECTIVE_REPEAT : GP_GO_BACK_N, GP_FROM_FLAG);
        if (cure == GP_MORE_QPS) {
            gp_settings_put(&set_up, GP_SET_QPS, costs->qps, GP_FROM_FLAG);
            gp_settings_put(&set_up, GP_SET_PROCESSES, system->work.processes, GP_FROM_FLAG);
        }
        for (size_t i = 0; i < GP_LOSS_DECADES; i++)
            costs->goodput_bps[i][cure] = NAN;
        if (applies(cure, prediction))
            GP_TRY(find_costs(sources, set_up, cure, costs, error));
    }
    return GP_OK;
}

/* Narrows the receiver's slot alone, until it is clearly slower than the run. */
static gp_settings narrower_sink(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int sink = 1 - gp_system_source_end(system);
    gp_slot slot = system->nodes[sink].pcie.trained;
    const double lane_bps = prediction->bounds.limit_bps[GP_LIMIT_SINK_PCIE] / slot.lanes;
    while (slot.lanes > 1 &&
           slot.lanes * lane_bps > SLOW_SHARE * prediction->estimate[GP_GOODPUT].value)
        slot.lanes /= 2;
    gp_settings changes = gp_change_of(gp_setting_at(GP_SET_PCIE, sink), gp_slot_encode(slot));
    if (sink == GP_NEAR)
        gp_settings_put(&changes, gp_setting_at(GP_SET_PCIE, GP_PEER),
                        gp_slot_encode(system->nodes[GP_PEER].pcie.trained), GP_FROM_FLAG);
    return changes;
}

gp_status gp_slow_receiver_try(const gp_parameter_sources *sources, const gp_settings *given,
                               const gp_prediction *prediction, gp_slow_receiver *trial,
                               gp_error *error)
{
    const gp_system *system = &prediction->system;
    *trial = (gp_slow_receiver){0};
    if (!gp_may_overflow(prediction) || prediction->losses.overflowed > 0 ||
        gp_cable_loses(&system->loss) || gp_pattern_measures_latency(system->work.pattern))
        return GP_OK;
    const gp_settings changes = narrower_sink(prediction), slow = gp_changed(given, &changes);
    gp_prediction after;
    const gp_status status = gp_predict(sources, &slow, 0, &after, error);
    if (status == GP_OK)
        *trial = (gp_slow_receiver){changes, after.estimate[GP_GOODPUT].value,
                                    gp_least_limit_bps(&after.bounds), after.losses.overflowed};
    return status == GP_INVALID ? GP_OK : status;
}
