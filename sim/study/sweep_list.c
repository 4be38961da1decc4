#include "sim/study/sweep_list.h"

gp_status gp_sweep_list(const gp_basis *basis, gp_sweep_source *source, const void *context,
                        size_t count, gp_sweep_result *results, gp_error *error)
{
    gp_status status = GP_OK;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        const gp_settings given = source(context, i);
        gp_sweep_point point;
        const gp_status own = gp_predict(basis, &given, 0, &point.prediction, &point.obstacle);
        point.is_possible = own == GP_OK;
        results[i] = gp_sweep_result_of(&point);
        if (own == GP_FAILED) {
#pragma omp critical
            status = GP_FAIL(error, "%s", point.obstacle.message);
        }
    }
    return status;
}

typedef struct line {
    const gp_basis *basis;
    const gp_settings *given;
    gp_setting setting;
    const double *values;
} line;

static gp_settings point_on_line(const void *context, size_t index)
{
    const line *along = context;
    return gp_varied(along->basis, along->given, along->setting, along->values[index]);
}

gp_status gp_sweep_along(const gp_basis *basis, const gp_settings *given, gp_setting setting,
                         const double *values, size_t count, gp_sweep_result *results,
                         gp_error *error)
{
    return gp_sweep_list(basis, point_on_line, &(line){basis, given, setting, values}, count,
                         results, error);
}
