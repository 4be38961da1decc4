#include "sim/study/plan/plan.h"

#include <stdlib.h>

#include "model/catalogue/link_lineup.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"
#include "sim/study/plan/buffer.h"
#include "sim/study/plan/evaluate.h"
#include "sim/study/tune/evaluate.h"
#include "sim/study/whatif/override.h"

enum { MOST_SURE = 8 };

static const gp_prospect SURE = {1, 1}, EXPECTED = {0, 1};

/* The builds that have become options, and the most hopeful of the others. */
typedef struct findings {
    gp_build taken[GP_MAX_PLAN_OPTIONS];
    size_t count, sure_count;
    gp_build nearest;
    gp_prospect nearest_hope;
} findings;

const char *gp_certainty_name(gp_certainty certainty)
{
    static const char *const NAMES[] = {"sure", "likely", "conditional", "short"};
    return NAMES[certainty];
}

gp_estimate gp_option_estimate(const gp_plan_option *option, gp_metric metric)
{
    const gp_estimate one = option->prediction.estimate[metric];
    const double links = metric == GP_LATENCY ? 1 : option->parallel_links;
    return (gp_estimate){
        .value = links * one.value, .low = links * one.low, .high = links * one.high};
}

static gp_text flags_of(const gp_settings *settings)
{
    gp_strings pool = {0};
    const gp_text flags = gp_text_of("%s", gp_flags_text(&pool, settings));
    (void)gp_strings_end(&pool, &(gp_error){""});
    return flags;
}

/* Both figures count: the slow ends of two builds are often set by the same distant limit. */
static bool is_nearer(gp_prospect a, gp_prospect b)
{
    return a.sure * a.expected > b.sure * b.expected * (1 + 2 * GP_LEAST_GAIN);
}

static gp_status try_build(const gp_goal *goal, const gp_build *build, gp_plan_option *options,
                           findings *found, gp_error *error)
{
    gp_prospect hope;
    bool is_met;
    GP_TRY(gp_option_try(goal, build, &options[found->count], &hope, &is_met, error));
    if (is_met) {
        found->taken[found->count++] = *build;
    } else if (!build->has_deep_buffers && is_nearer(hope, found->nearest_hope)) {
        found->nearest = *build;
        found->nearest_hope = hope;
    }
    return GP_OK;
}

static bool exceeds_any(const gp_build *build, const findings *found)
{
    for (size_t i = 0; i < found->count; i++)
        if (gp_build_exceeds(build, &found->taken[i]))
            return true;
    return false;
}

static gp_status find_sure(const gp_goal *goal, const gp_builds *builds, gp_plan_option *options,
                           size_t most, findings *found, gp_error *error)
{
    gp_status refusal = GP_REFUSE(error, "no adapter of the catalogue can run this set-up");
    for (size_t i = 0; i < builds->count && found->count < most; i++) {
        const gp_build *build = &builds->items[i];
        if (build->has_deep_buffers || exceeds_any(build, found))
            continue;
        const gp_status status = try_build(goal, build, options, found, error);
        if (status == GP_FAILED)
            return status;
        refusal = status == GP_OK ? GP_OK : refusal;
    }
    found->sure_count = found->count;
    return refusal;
}

static bool is_cheaper_than_sure(const gp_build *build, const findings *found)
{
    for (size_t i = 0; i < found->sure_count; i++)
        if (gp_same_fabric(build->link, found->taken[i].link) &&
            gp_build_compare(build, &found->taken[i]) >= 0)
            return false;
    return true;
}

/* Of options that are not sure, one for each link says enough. */
static bool repeats_link(const gp_build *build, const findings *found)
{
    for (size_t i = found->sure_count; i < found->count; i++)
        if (gp_link_encode(build->link) == gp_link_encode(found->taken[i].link) &&
            build->extended_links == found->taken[i].extended_links &&
            build->has_deep_buffers == found->taken[i].has_deep_buffers)
            return true;
    return false;
}

static gp_status find_unsure(const gp_goal *sure, const gp_builds *builds, gp_plan_option *options,
                             findings *found, gp_error *error)
{
    gp_goal goal = *sure;
    goal.least = EXPECTED;
    for (size_t i = 0; i < builds->count && found->count < GP_MAX_PLAN_OPTIONS; i++) {
        const gp_build *build = &builds->items[i];
        if (is_cheaper_than_sure(build, found) && !exceeds_any(build, found) &&
            !repeats_link(build, found) &&
            try_build(&goal, build, options, found, error) == GP_FAILED)
            return GP_FAILED;
    }
    return GP_OK;
}

/* Finds all options, or only the first that is sure. */
static gp_status search_catalogue(const gp_goal *goal, bool wants_all, gp_plan_option *options,
                                  findings *found, gp_error *error)
{
    gp_builds builds;
    *found = (findings){0};
    GP_TRY(gp_builds_list(goal->sources, goal->given, &builds, error));
    gp_status status = find_sure(goal, &builds, options, wants_all ? MOST_SURE : 1, found, error);
    if (status == GP_OK && wants_all)
        status = find_unsure(goal, &builds, options, found, error);
    free(builds.items);
    return status;
}

static gp_status find_ways_out(const gp_goal *goal, gp_plan *plan, gp_error *error)
{
    static const gp_setting LOOSE[] = {
        GP_SET_PCIE,   GP_SET_LINK,         GP_SET_HCA,  GP_SET_VLS,  GP_SET_MTU,
        GP_SET_SWITCH, GP_SET_BUFFER,       GP_SET_QPS,  GP_SET_HOST, GP_SET_MPS,
        GP_SET_SIZE,   GP_SET_PFC_HEADROOM, GP_SET_CABLE};
    for (size_t i = 0; i < GP_COUNT(LOOSE) && plan->way_out_count < GP_MAX_WAYS_OUT; i++) {
        if (!gp_settings_has(goal->given, LOOSE[i]))
            continue;
        gp_settings freer = *goal->given;
        gp_settings_unset(&freer, LOOSE[i]);
        const gp_goal other = {goal->sources, &freer, goal->target, SURE};
        gp_plan_option option;
        findings found;
        const gp_status status = search_catalogue(&other, false, &option, &found, error);
        if (status == GP_FAILED)
            return status;
        if (status == GP_OK && found.count)
            plan->ways_out[plan->way_out_count++] =
                (gp_way_out){LOOSE[i], gp_settings_text(goal->given, LOOSE[i]),
                             flags_of(&option.choices), option.parallel_links};
    }
    return GP_OK;
}

static gp_text reason_of(const gp_prediction *prediction)
{
    gp_strings pool = {0};
    const gp_text reason = gp_text_of("%s", gp_prediction_reason(&pool, prediction));
    (void)gp_strings_end(&pool, &(gp_error){""});
    return reason;
}

static gp_text obstacle_of(const gp_plan *plan)
{
    const gp_prediction *prediction = &plan->nearest.prediction;
    const gp_metric metric = plan->target.metric;
    if (gp_speed_ratio(metric, gp_option_estimate(&plan->nearest, metric).value,
                       plan->target.value) < 1)
        return reason_of(prediction);
    if (gp_would_drop(prediction))
        return gp_text_of("It would lose packets whenever it was paused: over this cable a port "
                          "needs %s of buffer, half of it as PFC headroom.",
                          gp_bytes_text(gp_lossless_buffer_bytes(prediction)).text);
    return gp_text_of(
        "The expected figure meets the target, but the %s end of its range does not. %s",
        metric == GP_LATENCY ? "high" : "low", reason_of(prediction).text);
}

/* A profile's hardware is the user's own, and so is fixed as well. */
static gp_status with_profile(const gp_parameter_sources *sources, gp_settings *fixed,
                              gp_error *error)
{
    static const gp_setting CHOSEN[] = {GP_SET_HCA,    GP_SET_LINK, GP_SET_PCIE,
                                        GP_SET_SWITCH, GP_SET_HOST, GP_SET_CABLE};
    gp_system system;
    if (!sources->profile)
        return GP_OK;
    GP_TRY(gp_system_resolve(sources, fixed, &system, NULL, error));
    for (size_t i = 0; i < GP_COUNT(CHOSEN); i++)
        if (system.settings.origin[CHOSEN[i]] == GP_FROM_PROFILE)
            gp_settings_copy(fixed, CHOSEN[i], &system.settings, CHOSEN[i]);
    return GP_OK;
}

gp_status gp_plan_search(const gp_parameter_sources *sources, const gp_settings *given,
                         gp_target target, gp_plan *plan, gp_error *error)
{
    gp_settings fixed = *given;
    GP_TRY(with_profile(sources, &fixed, error));
    const gp_goal goal = {sources, &fixed, target, SURE};
    findings found;
    GP_TRY(search_catalogue(&goal, true, plan->options, &found, error));
    plan->target = target;
    plan->count = found.count;
    plan->sure_count = found.sure_count;
    plan->way_out_count = 0;
    if (plan->sure_count)
        return GP_OK;
    GP_TRY(gp_option_at_best(&goal, &found.nearest, &plan->nearest, error));
    plan->obstacle = obstacle_of(plan);
    return find_ways_out(&goal, plan, error);
}
