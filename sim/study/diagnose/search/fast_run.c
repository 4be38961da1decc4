#include "sim/study/diagnose/search/fast_run.h"

#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

/* Whether the figure could be of a prediction. Its clock may be a little off. */
static bool could_give(const gp_run_verdict *run, double most)
{
    return run->measured <= 1.02 * most;
}

/* Sets `predicted` if the run with one setting changed could give the figure. */
static gp_status try_change(const gp_parameter_sources *sources, const gp_run_verdict *run,
                            gp_setting setting, double number, double *predicted, gp_error *error)
{
    gp_settings changed = run->given;
    gp_settings_put(&changed, setting, number, GP_FROM_FLAG);
    gp_prediction prediction;
    const gp_status status = gp_predict(sources, &changed, 0, &prediction, error);
    if (status == GP_OK && could_give(run, prediction.estimate[run->metric].high))
        *predicted = prediction.estimate[run->metric].value;
    return status == GP_INVALID ? GP_OK : status;
}

/* Notes the least count of a part that could give the figure, if there is one. */
static gp_status try_more(const gp_parameter_sources *sources, gp_setting setting, uint32_t most,
                          gp_run_verdict *run, gp_error *error)
{
    const uint32_t now = (uint32_t)run->prediction.system.settings.number[setting];
    for (uint32_t count = now + 1; count <= most; count++) {
        gp_settings more = run->given;
        gp_settings_put(&more, setting, count, GP_FROM_FLAG);
        gp_prediction prediction;
        if (gp_system_resolve(sources, &more, &prediction.system, NULL, NULL) != GP_OK ||
            !gp_ports_are_sold(&prediction.system))
            return GP_OK;
        const gp_spread spread = prediction.system.work.pattern == GP_COLLECTIVE
                                     ? (gp_spread){0}
                                     : gp_spread_of(&prediction.system);
        more = gp_with_spread(&more, spread);
        const gp_status status = gp_predict(sources, &more, 0, &prediction, error);
        if (status != GP_OK)
            return status == GP_INVALID ? GP_OK : status;
        const gp_estimate estimate = prediction.estimate[run->metric];
        if (could_give(run, estimate.high)) {
            run->more_parts[run->more_parts_count++] =
                (gp_more_parts){setting, count, spread, estimate.value,
                                .is_close = !gp_falls_short(run->metric, run->measured, estimate)};
            break;
        }
    }
    return GP_OK;
}

size_t gp_open_algorithms(const gp_system *system, gp_settings changes[GP_OPEN_ALGORITHMS])
{
    size_t count = 0;
    if (system->work.benchmark->collective != GP_ALL_REDUCE ||
        system->work.pattern != GP_COLLECTIVE ||
        gp_settings_given(&system->settings, GP_SET_ALGORITHM))
        return 0;
    changes[count++] = gp_change_of(GP_SET_ALGORITHM, GP_RING);
    changes[count++] = gp_change_of(GP_SET_ALGORITHM, GP_TREE);
    changes[count++] = gp_change_of(GP_SET_ALGORITHM, GP_NVLS_TREE);
    if (!gp_settings_given(&system->settings, GP_SET_SHARP))
        changes[count++] = gp_change_of(GP_SET_SHARP, 1);
    return count;
}

gp_status gp_infer_algorithm(const gp_parameter_sources *sources, gp_run_verdict *run,
                             gp_error *error)
{
    gp_settings changes[GP_OPEN_ALGORITHMS];
    const size_t count = gp_open_algorithms(&run->prediction.system, changes);
    if (run->metric != GP_GOODPUT || could_give(run, run->expected.high))
        return GP_OK;
    for (size_t i = 0; i < count; i++) {
        const gp_settings shown = gp_changed(&run->given, &changes[i]);
        gp_prediction prediction;
        const gp_status status = gp_predict(sources, &shown, 0, &prediction, error);
        if (status == GP_FAILED)
            return status;
        if (status == GP_OK && could_give(run, prediction.estimate[GP_GOODPUT].high) &&
            !gp_falls_short(GP_GOODPUT, run->measured, prediction.estimate[GP_GOODPUT])) {
            run->inferred = changes[i];
            run->prediction = prediction;
            run->expected = prediction.estimate[GP_GOODPUT];
            break;
        }
    }
    return GP_OK;
}

gp_status gp_find_faster_set_ups(const gp_parameter_sources *sources, gp_run_verdict *run,
                                 gp_error *error)
{
    enum { MOST_ON_A_CARD = 2, MOST_ADAPTERS = 8 };
    if (run->prediction.system.work.pattern == GP_COLLECTIVE)
        return try_more(sources, GP_SET_ADAPTERS, MOST_ADAPTERS, run, error);
    if (!run->prediction.system.work.bidirectional)
        GP_TRY(try_change(sources, run, GP_SET_BIDIRECTIONAL, 1, &run->both_ways, error));
    if (run->prediction.cause.limit == GP_LIMIT_UPLINK)
        GP_TRY(try_change(sources, run, GP_SET_MEMORY, GP_GPU_MEMORY, &run->in_gpu_memory, error));
    GP_TRY(try_more(sources, GP_SET_PORTS, MOST_ON_A_CARD, run, error));
    GP_TRY(try_more(sources, GP_SET_PCIE_LINKS, MOST_ON_A_CARD, run, error));
    return try_more(sources, GP_SET_ADAPTERS, MOST_ADAPTERS, run, error);
}
