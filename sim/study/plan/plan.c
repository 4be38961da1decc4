#include "sim/study/plan/plan.h"

#include <stdlib.h>

#include "sim/study/plan/configurations.h"
#include "sim/study/plan/evaluate.h"
#include "sim/study/tune/evaluate.h"

enum { MOST_SURE = 8 };

static const gp_margin SURE = {1, 1}, EXPECTED = {0, 1}, ANYTHING = {0, 0};

/* Both figures count: the slow ends of two configurations are often set by the same limit. One that
 * is fast enough fails for another reason, and more speed brings it no nearer. */
static bool is_nearer(gp_margin a, gp_margin b)
{
    return b.sure < 1 && a.sure * a.expected > b.sure * b.expected * (1 + 2 * GP_LEAST_GAIN);
}

/* An option that is not sure must be cheaper than the sure ones, and one for each link will do. */
static bool is_needless(const gp_configuration *hardware, const gp_plan *plan, bool wants_sure)
{
    for (size_t i = 0; i < plan->count; i++) {
        const gp_configuration *taken = &plan->options[i].hardware;
        const bool is_dearer = gp_same_fabric(hardware->link, taken->link) &&
                               gp_configuration_compare(hardware, taken) >= 0;
        const bool has_more_ports = gp_same_fabric(hardware->link, taken->link) &&
                                    gp_cables_of(hardware) > gp_cables_of(taken) &&
                                    hardware->has_deep_buffers >= taken->has_deep_buffers;
        const bool repeats = gp_link_encode(hardware->link) == gp_link_encode(taken->link) &&
                             hardware->is_extended == taken->is_extended &&
                             hardware->links == taken->links &&
                             hardware->has_deep_buffers == taken->has_deep_buffers;
        if (gp_configuration_exceeds(hardware, taken) ||
            (!wants_sure && (i < plan->sure_count ? is_dearer : repeats || has_more_ports)))
            return true;
    }
    return wants_sure && hardware->has_deep_buffers;
}

/* Adds those that meet the goal, and notes the nearest that does not. Refuses if none can run. */
static gp_status add_options(const gp_goal *goal, const gp_configurations *all, size_t most,
                             gp_plan *plan, gp_error *error)
{
    const bool wants_sure = gp_goal_wants_sure(goal);
    gp_status outcome = wants_sure ? GP_INVALID : GP_OK;
    gp_margin nearest = {0};
    gp_progress *progress = goal->sources->progress;
    gp_progress_start(progress, "configurations", all->count);
    for (size_t i = 0; i < all->count && plan->count < most; i++) {
        GP_TRY(gp_progress_add(progress, i > 0, error));
        gp_plan_option *option = &plan->options[plan->count];
        option->hardware = all->items[i];
        if (is_needless(&option->hardware, plan, wants_sure))
            continue;
        gp_margin best;
        bool is_met;
        const gp_status status = gp_option_try(goal, option, &best, &is_met, error);
        GP_TRY(gp_progress_check(progress, error));
        if (status == GP_FAILED)
            return status;
        if (status != GP_OK)
            continue;
        outcome = GP_OK;
        plan->count += is_met;
        if (wants_sure && !is_met && is_nearer(best, nearest)) {
            plan->nearest.hardware = option->hardware;
            nearest = best;
        }
    }
    return outcome;
}

/* Finds all options, or only the first. */
static gp_status search_catalogue(gp_goal goal, bool wants_all, gp_plan *plan, gp_error *error)
{
    /* A benchmark that is named may count both directions. */
    const bool is_one_way = !gp_settings_has(goal.given, GP_SET_BENCHMARK) &&
                            goal.given->number[GP_SET_BIDIRECTIONAL] == 0;
    gp_configurations all = {goal.sources, goal.given, goal.target.metric != GP_LATENCY,
                             .least_bps = goal.target.metric != GP_GOODPUT
                                              ? 0
                                              : goal.target.value / (is_one_way ? 1 : 2)};
    *plan = (gp_plan){.target = goal.target};
    gp_status status = gp_configurations_list(&all, error);
    if (status == GP_OK)
        status = add_options(&goal, &all, wants_all ? MOST_SURE : 1, plan, error);
    plan->sure_count = plan->count;
    goal.least = EXPECTED;
    if (status == GP_OK && (wants_all || !plan->count))
        status = add_options(&goal, &all, wants_all ? GP_MAX_PLAN_OPTIONS : 1, plan, error);
    free(all.items);
    return status;
}

static gp_status find_blocking_settings(const gp_goal *goal, gp_plan *plan, gp_error *error)
{
    static const gp_setting SUSPECTS[] = {
        GP_SET_PCIE,      GP_SET_LINK,         GP_SET_HCA,   GP_SET_VLS,       GP_SET_MTU,
        GP_SET_SWITCH,    GP_SET_BUFFER,       GP_SET_QPS,   GP_SET_HOST,      GP_SET_MPS,
        GP_SET_SIZE,      GP_SET_PFC_HEADROOM, GP_SET_CABLE, GP_SET_ADAPTERS,  GP_SET_PORTS,
        GP_SET_PROCESSES, GP_SET_PLACEMENT,    GP_SET_ACS,   GP_SET_GPUDIRECT, GP_SET_GPUS,
        GP_SET_SERVER};
    for (size_t i = 0; i < GP_COUNT(SUSPECTS) && plan->blocking_count < GP_MAX_BLOCKING_SETTINGS;
         i++) {
        if (!gp_settings_has(goal->given, SUSPECTS[i]))
            continue;
        gp_settings freer = *goal->given;
        gp_settings_unset(&freer, SUSPECTS[i]);
        gp_plan other;
        const gp_status status = search_catalogue(
            (gp_goal){goal->sources, &freer, goal->target, .least = SURE}, false, &other, error);
        if (status == GP_FAILED)
            return status;
        /* One that is sure but for its buffer is news only to a plan that has no options. */
        const gp_plan_option *first = other.options;
        if (status == GP_OK &&
            (other.sure_count || (other.count && !plan->count && first->headroom >= 0)))
            plan->blocking[plan->blocking_count++] =
                (gp_blocking_setting){SUSPECTS[i], gp_settings_text(goal->given, SUSPECTS[i]),
                                      first->choices, first->hardware.links};
    }
    return GP_OK;
}

gp_status gp_fix_profile_parts(const gp_parameter_sources *sources, gp_settings *fixed,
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

static gp_status find_obstacle(const gp_goal *goal, gp_plan *plan, gp_error *error)
{
    gp_plan_option *nearest = &plan->nearest;
    const gp_plan_option *listed = plan->options, *end = listed + plan->count;
    while (listed < end && gp_configuration_compare(&listed->hardware, &nearest->hardware) != 0)
        listed++;
    gp_margin best = EXPECTED;
    bool is_met;
    if (listed < end)
        *nearest = *listed;
    else
        GP_TRY(
            gp_option_try(&(gp_goal){goal->sources, goal->given, goal->target, .least = ANYTHING},
                          nearest, &best, &is_met, error));
    GP_TRY(gp_progress_check(goal->sources->progress, error));
    plan->obstacle = best.expected < 1                      ? GP_TOO_SLOW
                     : nearest->certainty == GP_SHORT       ? GP_WOULD_DROP
                     : nearest->certainty == GP_CONDITIONAL ? GP_BUFFER_UNKNOWN
                                                            : GP_RANGE_TOO_WIDE;
    return find_blocking_settings(goal, plan, error);
}

gp_status gp_plan_search(const gp_parameter_sources *sources, const gp_settings *given,
                         gp_target target, gp_plan *plan, gp_error *error)
{
    gp_settings fixed = *given;
    GP_TRY(gp_fix_profile_parts(sources, &fixed, error));
    const gp_goal goal = {sources, &fixed, target, .least = SURE};
    gp_status status = search_catalogue(goal, true, plan, error);
    plan->obstacle = GP_NOT_SEARCHED;
    if (status == GP_OK && !plan->sure_count)
        status = find_obstacle(&goal, plan, error);
    plan->is_partial = status == GP_FAILED && gp_is_cancelled(sources->progress);
    return plan->is_partial && (plan->count || plan->obstacle != GP_NOT_SEARCHED) ? GP_OK : status;
}
