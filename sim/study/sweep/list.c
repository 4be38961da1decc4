#include "sim/study/sweep/list.h"

#include <math.h>
#include <stdlib.h>

static gp_status simulate_only(const gp_parameter_sources *sources, const gp_settings *given,
                               gp_node_rate *network, gp_prediction *prediction, gp_error *error)
{
    gp_outcome outcome;
    gp_run_length length = {.node_rate = *network};
    GP_TRY(gp_system_resolve(sources, given, &prediction->system, NULL, error));
    GP_TRY(gp_simulate(&prediction->system, &length, &outcome, error));
    *network = length.node_rate;
    prediction->cause = outcome.cause;
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        prediction->estimate[metric] = (gp_estimate){outcome.value[metric], NAN, NAN};
    prediction->bottleneck = gp_limit_bottleneck(outcome.cause.limit);
    prediction->may_reach_full_rate = false;
    return GP_OK;
}

gp_status gp_sweep_list(const gp_parameter_sources *sources, gp_detail detail,
                        const gp_settings *set_ups, size_t count, gp_sweep_result *results,
                        gp_error *error)
{
    gp_status status = GP_OK;
    gp_node_rate network = {0};
#pragma omp parallel for schedule(dynamic) firstprivate(network)
    for (size_t i = 0; i < count; i++) {
        gp_sweep_point point;
        point.status =
            detail == GP_WITH_RANGES
                ? gp_predict_sharing(sources, &set_ups[i], &network, &point.prediction,
                                     &point.error)
                : simulate_only(sources, &set_ups[i], &network, &point.prediction, &point.error);
        results[i] = gp_sweep_result_of(&point);
        if (point.status == GP_FAILED) {
#pragma omp critical
            status = GP_FAIL(error, "%s", point.error.message);
        }
    }
    return status;
}

gp_status gp_sweep_along(const gp_parameter_sources *sources, gp_detail detail,
                         const gp_settings *given, gp_setting setting, const double *values,
                         size_t count, gp_sweep_result *results, gp_error *error)
{
    gp_settings *set_ups = calloc(count, sizeof *set_ups);
    if (!set_ups)
        return GP_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        set_ups[i] = gp_varied(sources, given, setting, values[i]);
    const gp_status status = gp_sweep_list(sources, detail, set_ups, count, results, error);
    free(set_ups);
    return status;
}
