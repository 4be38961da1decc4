#include "sim/study/plan/side_by_side.h"

#include <math.h>
#include <stdlib.h>

#include "model/catalogue/top_link.h"
#include "sim/study/plan/buffer.h"
#include "sim/study/plan/configurations.h"
#include "sim/study/plan/evaluate.h"
#include "sim/study/plan/plan.h"

#define WORTH_MORE_HARDWARE 1.03 /* a gain in speed */
#define NEAR_BEST 0.99           /* a setting that gives less than the rest of this is given up */
#define SAME_RATE 1.05           /* FDR's 54.5 Gb/s stands beside 56GbE */

enum { DIRECTIONS = 2 }; /* that a benchmark may count */

typedef struct fabric_search {
    const gp_parameter_sources *sources;
    bool is_roce;
    gp_settings given, set_aside;
    double most_bps;
    gp_configurations all;
} fabric_search;

static void set_aside(fabric_search *job, gp_setting setting)
{
    gp_settings_copy(&job->set_aside, setting, &job->given, setting);
    gp_settings_unset(&job->given, setting);
}

static bool runs_fabric(const gp_catalogue *catalogue, const gp_part *part, bool is_roce)
{
    gp_link link;
    for (size_t i = 0; gp_sold_link(i, &link); i++)
        if ((link.speed == GP_ETHERNET) == is_roce && gp_part_can_run(catalogue, part, link))
            return true;
    return false;
}

static void keep_own_settings(fabric_search *job)
{
    static const gp_setting OF_INFINIBAND[] = {GP_SET_VLS, GP_SET_CREDIT_LIMIT, GP_SET_IPOIB};
    static const gp_setting OF_ROCE[] = {GP_SET_ROCE, GP_SET_PFC, GP_SET_PFC_HEADROOM,
                                         GP_SET_CONGESTION_CONTROL, GP_SET_RECOVERY};
    const gp_catalogue *catalogue = job->sources->catalogue;
    for (size_t i = 0; i < (job->is_roce ? GP_COUNT(OF_INFINIBAND) : GP_COUNT(OF_ROCE)); i++)
        set_aside(job, job->is_roce ? OF_INFINIBAND[i] : OF_ROCE[i]);
    const gp_part *part;
    if (gp_settings_has(&job->given, GP_SET_SWITCH) &&
        gp_catalogue_find(catalogue, GP_PART_SWITCH, gp_settings_name(&job->given, GP_SET_SWITCH),
                          &part, NULL) == GP_OK &&
        !runs_fabric(catalogue, part, job->is_roce))
        set_aside(job, GP_SET_SWITCH);
    if (!gp_settings_has(&job->given, GP_SET_LINK))
        return;
    const gp_link link = gp_link_decode(job->given.number[GP_SET_LINK]);
    job->most_bps = SAME_RATE * gp_link_data_bps(link);
    if ((link.speed == GP_ETHERNET) != job->is_roce)
        set_aside(job, GP_SET_LINK);
}

static gp_goal goal_of(const fabric_search *job, double goodput_bps)
{
    return (gp_goal){job->sources, &job->given, {GP_GOODPUT, goodput_bps}, .least = {0, 0}};
}

/* Past the reach of all optics nothing is sold whole, but a current adapter still comes first. */
static int availability(const gp_configuration *hardware)
{
    return hardware->is_sold ? 2 : hardware->adapter->is_sold;
}

static double slot_bps(const gp_plan_option *option)
{
    const double *limit_bps = option->prediction.bounds.limit_bps;
    return fmin(fmin(limit_bps[GP_LIMIT_SOURCE_PCIE], limit_bps[GP_LIMIT_SINK_PCIE]),
                limit_bps[GP_LIMIT_WIRE]);
}

/* By the bounds. The list has the cheapest first, and what is not sold last; that is taken only if
 * nothing else runs. Refuses if nothing does. */
static gp_status find_fastest(const fabric_search *job, bool has_deep_buffers, gp_plan_option *best,
                              gp_error *error)
{
    double best_bps = 0;
    gp_status outcome =
        GP_REFUSE(error, "no hardware in the catalogue runs it with these settings");
    for (const gp_configuration *each = job->all.items; each < job->all.items + job->all.count;
         each++) {
        const double link_bps = gp_link_data_bps(each->link);
        if ((each->link.speed == GP_ETHERNET) != job->is_roce || each->links > 1 ||
            each->has_deep_buffers != has_deep_buffers || link_bps > job->most_bps ||
            (best_bps > 0 && availability(each) < availability(&best->hardware)))
            continue;
        const bool is_better_sold =
            best_bps > 0 && availability(each) > availability(&best->hardware);
        gp_plan_option option = {.hardware = *each};
        gp_goal goal = goal_of(job, link_bps * gp_cables_of(each));
        /* Credits are a guess, so a link that is short of them still gets a slot that can fill it.
         */
        const bool is_same_card = best_bps > 0 && each->adapter == best->hardware.adapter &&
                                  link_bps == gp_link_data_bps(best->hardware.link);
        const double gain = is_better_sold ? 0 : is_same_card ? NEAR_BEST : WORTH_MORE_HARDWARE;
        goal.least.expected = gain * best_bps / goal.target.value;
        if (goal.least.expected > DIRECTIONS)
            continue;
        const gp_status status = gp_option_bound(&goal, &option, error);
        if (status == GP_FAILED)
            return status;
        if (status != GP_OK || !gp_goal_accepts(&goal, &option.prediction))
            continue;
        if (is_same_card && !is_better_sold &&
            option.prediction.estimate[GP_GOODPUT].value < WORTH_MORE_HARDWARE * best_bps &&
            slot_bps(&option) < WORTH_MORE_HARDWARE * slot_bps(best))
            continue;
        if (gp_known_buffer_is_too_small(&option.prediction)) {
            (void)GP_REFUSE(error, "its buffer cannot keep this cable lossless at full rate");
            continue;
        }
        *best = option;
        best_bps = option.prediction.estimate[GP_GOODPUT].value;
        outcome = GP_OK;
    }
    return outcome;
}

static gp_status add_side(const fabric_search *job, bool has_deep_buffers, double least_bps,
                          gp_side_by_side *result, gp_error *error)
{
    gp_fabric_best *side = &result->sides[result->count];
    gp_plan_option *option = &side->option;
    const gp_estimate *goodput = &option->prediction.estimate[GP_GOODPUT];
    GP_TRY(find_fastest(job, has_deep_buffers, option, error));
    if (gp_pattern_measures_latency(option->prediction.system.work.pattern))
        return GP_REFUSE(error, "the fabrics are compared by their rate, with their latency beside "
                                "it; leave --benchmark out, or give a --target such as 60us");
    if (goodput->value < least_bps)
        return GP_OK;
    gp_goal goal = goal_of(job, goodput->value);
    GP_TRY(gp_option_predict(&goal, option, error));
    goal.target.value = NEAR_BEST * goodput->value;
    GP_TRY(gp_option_finish(&goal, option, error));
    side->set_aside = job->set_aside;
    GP_TRY(gp_loss_costs_find(job->sources, &option->settings, &option->prediction,
                              &side->loss_costs, error));
    GP_TRY(gp_progress_add(job->sources->progress, 1, error));
    result->count++;
    return GP_OK;
}

static gp_status add_fabric(fabric_search *job, gp_side_by_side *result, gp_error *error)
{
    gp_error *reason = &result->missing[result->missing_count].reason;
    keep_own_settings(job);
    job->all = (gp_configurations){job->sources, &job->given, .may_multiply = false};
    gp_status status = gp_configurations_list(&job->all, reason);
    if (status == GP_OK)
        status = add_side(job, false, 0, result, reason);
    if (status == GP_INVALID)
        result->missing[result->missing_count++].is_roce = job->is_roce;
    return status == GP_FAILED ? GP_FAIL(error, "%s", reason->message) : GP_OK;
}

static gp_status add_sides(fabric_search *infiniband, fabric_search *roce, gp_side_by_side *result,
                           gp_error *error)
{
    GP_TRY(add_fabric(infiniband, result, error));
    const double sure_bps =
        result->count ? result->sides[0].option.prediction.estimate[GP_GOODPUT].value : INFINITY;
    GP_TRY(add_fabric(roce, result, error));
    if (!result->count)
        return GP_REFUSE(error, "%s", result->missing[0].reason.message);
    const gp_status status =
        add_side(infiniband, true, WORTH_MORE_HARDWARE * sure_bps, result, error);
    return status == GP_INVALID ? GP_OK : status;
}

gp_status gp_side_by_side_find(const gp_parameter_sources *sources, const gp_settings *given,
                               gp_side_by_side *result, gp_error *error)
{
    if (gp_names_collective(given))
        return GP_REFUSE(error, "the fabrics are compared on one link, and a collective uses many; "
                                "leave --benchmark out, or give a --target");
    fabric_search infiniband = {sources, .given = *given, .most_bps = INFINITY};
    GP_TRY(gp_fix_profile_parts(sources, &infiniband.given, error));
    fabric_search roce = infiniband;
    roce.is_roce = true;
    *result = (gp_side_by_side){0};
    gp_progress_start(sources->progress, "fabrics", GP_COUNT(result->sides));
    const gp_status status = add_sides(&infiniband, &roce, result, error);
    result->is_partial = status == GP_FAILED && gp_is_cancelled(sources->progress);
    free(infiniband.all.items);
    free(roce.all.items);
    return result->is_partial && result->count ? GP_OK : status;
}
