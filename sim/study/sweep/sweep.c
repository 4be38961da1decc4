#include "sim/study/sweep/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/profile/profile.h"

/* Declared here, since clang-tidy cannot read GCC's omp.h. */
int omp_get_max_threads(void);

/* Points are run in batches, so that memory does not grow with the sweep. */
enum { BATCH_PER_THREAD = 128, LARGEST_BATCH = 8192 };

void gp_sweep_free(gp_sweep *sweep)
{
    while (sweep->axis_count)
        gp_sweep_axis_free(&sweep->axes[--sweep->axis_count]);
}

static gp_status check_room(const gp_sweep *sweep, const gp_sweep_axis *axis, gp_error *error)
{
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (sweep->axes[i].setting == axis->setting)
            return GP_REFUSE(error, "%s is varied twice; join the values with commas",
                             gp_setting_name(axis->setting).text);
    const gp_setting layout =
        gp_setting_at(GP_SET_SERVER_ADAPTERS_PER_SWITCH, axis->setting >= GP_SET_PEER);
    if (gp_setting_at(axis->setting, GP_NEAR) == GP_SET_SERVER &&
        sweep->base.origin[layout] == GP_FROM_INVENTORY)
        return GP_REFUSE(error,
                         "a file already gives the server's layout; leave it out, or vary "
                         "something other than %s",
                         gp_setting_name(axis->setting).text);
    if (sweep->axis_count == GP_MAX_AXES)
        return GP_REFUSE(error, "a sweep varies at most %d settings", GP_MAX_AXES);
    if (sweep->end * axis->count > GP_MAX_SWEEP_POINTS)
        return GP_REFUSE(error, "that makes %zu points; a sweep has at most %d",
                         sweep->end * axis->count, GP_MAX_SWEEP_POINTS);
    return GP_OK;
}

gp_status gp_sweep_vary(gp_sweep *sweep, const char *text, gp_error *error)
{
    gp_sweep_axis axis;
    GP_TRY(gp_sweep_axis_parse(text, &axis, error));
    const gp_status status = check_room(sweep, &axis, error);
    if (status != GP_OK) {
        gp_sweep_axis_free(&axis);
        return status;
    }
    sweep->axes[sweep->axis_count++] = axis;
    sweep->end *= axis.count;
    return GP_OK;
}

void gp_sweep_shard(gp_sweep *sweep, size_t shard, size_t shards)
{
    sweep->first = sweep->end * (shard - 1) / shards;
    sweep->end = sweep->end * shard / shards;
}

size_t gp_sweep_coordinate(const gp_sweep *sweep, size_t axis, size_t point)
{
    for (size_t faster = axis + 1; faster < sweep->axis_count; faster++)
        point /= sweep->axes[faster].count;
    return point % sweep->axes[axis].count;
}

const gp_sweep_value *gp_sweep_value_at(const gp_sweep *sweep, size_t axis, size_t point)
{
    return &sweep->axes[axis].values[gp_sweep_coordinate(sweep, axis, point)];
}

gp_settings gp_varied(const gp_parameter_sources *sources, const gp_settings *given,
                      gp_setting setting, double number)
{
    gp_settings changed = *given, varied = *given;
    if (setting == GP_SET_CABLE)
        gp_profile_apply(sources->profile, &changed);
    gp_settings_put(&changed, setting, number, GP_FROM_FLAG);
    gp_settings_copy(&varied, setting, &changed, setting);
    return varied;
}

gp_settings gp_sweep_settings(const gp_sweep *sweep, size_t point)
{
    gp_settings settings = sweep->base;
    for (size_t axis = 0; axis < sweep->axis_count; axis++) {
        const gp_setting setting = sweep->axes[axis].setting;
        const gp_sweep_value *value = gp_sweep_value_at(sweep, axis, point);
        if (setting == GP_SET_CABLE)
            settings = gp_varied(sweep->sources, &settings, setting, value->number);
        else /* this cannot fail: the axis has checked its values */
            gp_settings_parse(&settings, setting, value->text, GP_FROM_FLAG, NULL);
    }
    return settings;
}

static bool is_collective(const char *name)
{
    const gp_benchmark *benchmark = NULL;
    return gp_benchmark_find(name, &benchmark, NULL) == GP_OK &&
           benchmark->pattern == GP_COLLECTIVE;
}

bool gp_sweep_is_of_collectives(const gp_sweep *sweep)
{
    for (const gp_sweep_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        if (axis->setting != GP_SET_BENCHMARK)
            continue;
        bool are_all = true;
        for (size_t i = 0; i < axis->count; i++)
            are_all &= is_collective(axis->values[i].text);
        return are_all;
    }
    return is_collective(gp_settings_name(&sweep->base, GP_SET_BENCHMARK));
}

static gp_status check_name(const gp_catalogue *catalogue, gp_setting setting, const char *name,
                            gp_error *error)
{
    const gp_benchmark *benchmark = NULL;
    const gp_part *part = NULL;
    if (setting == GP_SET_BENCHMARK)
        return gp_benchmark_find(name, &benchmark, error);
    gp_part_kind kind = 0; /* every other name is that of a kind of part */
    while (strcmp(gp_part_kind_name(kind), gp_setting_describe(setting)->name) != 0)
        kind++;
    return gp_catalogue_find(catalogue, kind, name, &part, error);
}

static gp_status check_names(const gp_sweep *sweep, gp_error *error)
{
    const gp_catalogue *catalogue = sweep->sources->catalogue;
    const gp_settings first = gp_sweep_settings(sweep, 0);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_setting_describe(setting)->kind == GP_KIND_NAME && gp_settings_has(&first, setting))
            GP_TRY(check_name(catalogue, setting, gp_settings_name(&first, setting), error));
    for (const gp_sweep_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        if (gp_setting_describe(axis->setting)->kind == GP_KIND_NAME)
            for (size_t i = 0; i < axis->count; i++)
                GP_TRY(check_name(catalogue, axis->setting, axis->values[i].text, error));
    return GP_OK;
}

/* Returns how many points, from the first, are finished. */
static size_t run_batch(const gp_sweep *sweep, int threads, size_t first, size_t count,
                        gp_sweep_point *points)
{
    gp_progress *progress = sweep->sources->progress;
    size_t finished = count;
    (void)threads; /* without OpenMP */
    gp_node_rate network = {0};
#pragma omp parallel for schedule(dynamic) num_threads(threads) firstprivate(network)              \
    reduction(min                                                                                  \
              : finished)
    for (size_t i = 0; i < count; i++) {
        gp_sweep_point *point = &points[i];
        point->index = first + i;
        const gp_settings given = gp_sweep_settings(sweep, point->index);
        point->status = gp_is_cancelled(progress)
                            ? GP_FAILED
                            : gp_predict_sharing(sweep->sources, &given, &network,
                                                 &point->prediction, &point->error);
        if (gp_progress_add(progress, 1, NULL) != GP_OK && i < finished)
            finished = i;
    }
    return finished;
}

gp_status gp_sweep_run(const gp_sweep *sweep, gp_point_taker *take, void *context, gp_error *error)
{
    GP_TRY(check_names(sweep, error));
    const int threads = sweep->threads ? sweep->threads : omp_get_max_threads();
    const size_t batch = (size_t)fmin(fmin(threads * BATCH_PER_THREAD, LARGEST_BATCH),
                                      (double)(sweep->end - sweep->first + 1));
    gp_sweep_point *points = malloc(batch * sizeof *points);
    gp_status status = points ? GP_OK : GP_NO_MEMORY(error);
    gp_progress *progress = sweep->sources->progress;
    gp_progress_start(progress, "points", sweep->end - sweep->first);
    for (size_t first = sweep->first;
         status == GP_OK && first < sweep->end && !gp_is_cancelled(progress); first += batch) {
        const size_t count = sweep->end - first < batch ? sweep->end - first : batch;
        const size_t finished = run_batch(sweep, threads, first, count, points);
        for (size_t i = 0; status == GP_OK && i < finished; i++)
            status = points[i].status == GP_FAILED ? GP_FAIL(error, "%s", points[i].error.message)
                                                   : take(context, &points[i], error);
    }
    free(points);
    return status;
}

gp_sweep_result gp_sweep_result_of(const gp_sweep_point *point)
{
    const gp_estimate none = {NAN, NAN, NAN};
    if (point->status != GP_OK)
        return (gp_sweep_result){.estimate = {none, none, none}};
    gp_sweep_result result = {.bottleneck = point->prediction.bottleneck,
                              .limit = point->prediction.cause.limit,
                              .may_reach_full_rate = point->prediction.may_reach_full_rate};
    memcpy(result.estimate, point->prediction.estimate, sizeof result.estimate);
    return result;
}
