#include "sim/study/sweep/list.h"

#include <math.h>

static gp_status simulate_only(const gp_parameter_sources *sources, const gp_settings *given,
                               gp_prediction *prediction, gp_error *error)
{
    gp_outcome outcome;
    GP_TRY(gp_system_resolve(sources, given, &prediction->system, NULL, error));
    GP_TRY(gp_simulate(&prediction->system, &(gp_run_length){0}, &outcome, error));
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        prediction->estimate[metric] = (gp_estimate){outcome.value[metric], NAN, NAN};
    prediction->bottleneck = gp_limit_bottleneck(outcome.cause.limit);
    prediction->may_reach_full_rate = false;
    return GP_OK;
}

gp_status gp_sweep_list(const gp_parameter_sources *sources, gp_detail detail,
                        gp_sweep_source *source, const void *context, size_t count,
                        gp_sweep_result *results, gp_error *error)
{
    gp_status status = GP_OK;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        const gp_settings given = source(context, i);
        gp_sweep_point point;
        point.status = detail == GP_WITH_RANGES
                           ? gp_predict(sources, &given, 0, &point.prediction, &point.error)
                           : simulate_only(sources, &given, &point.prediction, &point.error);
        results[i] = gp_sweep_result_of(&point);
        if (point.status == GP_FAILED) {
#pragma omp critical
            status = GP_FAIL(error, "%s", point.error.message);
        }
    }
    return status;
}

typedef struct points {
    const gp_sweep_line *line;
    const double *values;
} points;

static gp_settings point_on_line(const void *context, size_t index)
{
    const points *along = context;
    return gp_varied(along->line->sources, along->line->given, along->line->setting,
                     along->values[index]);
}

gp_status gp_sweep_along(const gp_sweep_line *line, const double *values, size_t count,
                         gp_sweep_result *results, gp_error *error)
{
    return gp_sweep_list(line->sources, line->detail, point_on_line, &(points){line, values}, count,
                         results, error);
}
