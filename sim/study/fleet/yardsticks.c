/* Groups of like samples, what each group should give, and which samples fall short of that. */
#include <math.h>
#include <stdlib.h>

#include "sim/study/diagnose/verdict/run_verdict.h"
#include "sim/study/fleet/steps.h"

/* A generation of links or slots is at least so much slower than the next. */
#define GENERATION_GAP 0.2

/* A noisy figure may be so many standard deviations slow. 1.4826 makes one of a median deviation.
 */
#define NOISY_DEVIATIONS (4 * 1.4826)

/* Guessed: what 20 m more of cable, or another core, adds to a healthy latency. */
#define LATENCY_SLACK_S 0.1e-6

static double speed_of(const gp_sample *sample)
{
    return gp_as_speed(sample->row->metric, sample->row->value);
}

static gp_key group_key(const gp_acceptance *result, const gp_sample *sample, uint32_t first,
                        uint32_t second)
{
    const gp_settings *settings = &gp_row_run(result, sample->row)->settings;
    const bool is_collective = gp_names_collective(settings);
    return GP_KEY("group", sample->test, is_collective ? settings->number[GP_SET_NODES] : 0,
                  is_collective ? settings->number[GP_SET_GPUS] : 0, first, second);
}

static gp_status join_group(gp_accepting *work, gp_sample *sample, gp_error *error)
{
    gp_acceptance *result = work->result;
    uint32_t first = UINT32_MAX, second = 0;
    for (size_t end = 0; end < sample->end_count; end++) {
        const uint32_t hardware = gp_sample_end(result, sample, end)->hardware;
        first = hardware < first ? hardware : first;
        second = hardware > second ? hardware : second;
    }
    sample->group =
        gp_tally_index(&work->tally, group_key(result, sample, first, second), result->group_count);
    if (sample->group == GP_MAX_FLEET_GROUPS)
        return GP_REFUSE(error,
                         "the logs hold more than %d combinations of test and hardware; accept one "
                         "benchmark and size at a time",
                         GP_MAX_FLEET_GROUPS);
    if (sample->group == result->group_count)
        result->groups[result->group_count++] =
            (gp_peer_group){sample, {first, second}, .kind = GP_FAULT_KINDS};
    return GP_OK;
}

/* Leaves the group's speeds in the scratch, slowest first, and returns their median. */
static double sort_speeds(gp_accepting *work, gp_peer_group *group)
{
    group->sample_count = 0;
    GP_EACH_SAMPLE(sample, work->result)
    if (&work->result->groups[sample->group] == group)
        work->scratch[group->sample_count++] = speed_of(sample);
    return group->sample_count ? gp_sorted_median(work->scratch, group->sample_count) : 0;
}

/* A run between two kinds of hardware can give only what the slower kind does. */
static void move_mixed_samples(gp_accepting *work)
{
    gp_acceptance *result = work->result;
    double speeds[GP_MAX_FLEET_GROUPS] = {0};
    for (size_t i = 0; i < result->group_count; i++)
        speeds[i] = sort_speeds(work, &result->groups[i]);
    GP_EACH_SAMPLE(sample, result)
    {
        const uint32_t *kinds = result->groups[sample->group].hardware;
        const size_t first =
            gp_tally_get(&work->tally, group_key(result, sample, kinds[0], kinds[0]));
        const size_t second =
            gp_tally_get(&work->tally, group_key(result, sample, kinds[1], kinds[1]));
        if (first && second)
            sample->group = (uint32_t)(speeds[first - 1] < speeds[second - 1] ? first : second) - 1;
    }
}

static void drop_empty_groups(gp_accepting *work)
{
    gp_acceptance *result = work->result;
    uint32_t places[GP_MAX_FLEET_GROUPS] = {0}, count = 0;
    for (size_t i = 0; i < result->group_count; i++) {
        places[i] = count;
        if (result->groups[i].typical->group == i)
            result->groups[count++] = result->groups[i];
    }
    result->group_count = count;
    GP_EACH_SAMPLE(sample, result)
    sample->group = places[sample->group];
}

static size_t count_near(const double *speeds, size_t count, double speed, double share)
{
    size_t near = 0;
    for (size_t i = 0; i < count; i++)
        near += fabs(speeds[i] / speed - 1) <= share;
    return near;
}

/* Small messages and Soft-RoCE run at the pace of a core, which differs among healthy nodes. */
static bool is_noisy(const gp_acceptance *result, const gp_sample *sample)
{
    const double bytes = sample->row->size_bytes;
    return gp_row_run(result, sample->row)->flags & GP_RUN_SOFTWARE_ROCE ||
           (bytes < GP_PLATEAU_BYTES && (bytes > 0 || sample->row->metric != GP_GOODPUT));
}

/* The faster half shows the noise, and holds no fault. */
static double allowance_of(const gp_accepting *work, const gp_peer_group *group, double median)
{
    const gp_acceptance *result = work->result;
    if (!is_noisy(result, group->typical))
        return result->tolerance;
    const double quartile = work->scratch[3 * group->sample_count / 4];
    const double noise = NOISY_DEVIATIONS * (quartile / median - 1);
    const double slack = group->typical->row->metric == GP_LATENCY ? LATENCY_SLACK_S * median : 0;
    return fmax(result->tolerance, 1 - 1 / (1 + fmin(fmax(noise, slack), 1)));
}

static bool has_faulty_end(const gp_acceptance *result, const gp_sample *sample)
{
    for (size_t end = 0; end < sample->end_count; end++)
        if (gp_sample_end(result, sample, end)->has_shown_fault)
            return true;
    return false;
}

/* The typical sample is near the speed, between sound ends, and if possible on a known link. */
static gp_status hold_to(gp_accepting *work, gp_peer_group *group, double speed, gp_error *error)
{
    const gp_acceptance *result = work->result;
    double least = INFINITY;
    GP_EACH_SAMPLE(sample, result)
    {
        const double gap = fabs(speed_of(sample) / speed - 1) / group->allowance;
        if (&result->groups[sample->group] != group || gap > 1)
            continue;
        const gp_run *run = gp_row_run(result, sample->row);
        const double cost =
            gap + 4 * (run->flags & (GP_RUN_SOCKETS | GP_RUN_WRONG_RESULTS) ? 1 : 0) +
            2 * has_faulty_end(result, sample) + !gp_settings_given(&run->settings, GP_SET_LINK);
        group->typical = cost < least ? sample : group->typical;
        least = fmin(least, cost);
    }
    group->yardstick = gp_as_speed(group->typical->row->metric, speed);
    return gp_group_ask_model(work, group, error);
}

/* Where most runs are slow, the median is too. A cluster of faster runs then sets the yardstick. */
static gp_status try_faster_cluster(gp_accepting *work, gp_peer_group *group, double median,
                                    gp_error *error)
{
    const double *speeds = work->scratch;
    const size_t count = group->sample_count;
    size_t first = count;
    while (first > 0 && speeds[first - 1] * (1 - group->allowance) > median)
        first--;
    if (first == count || is_noisy(work->result, group->typical))
        return GP_OK;
    const double faster = speeds[(first + count) / 2];
    const size_t members = count_near(speeds, count, faster, group->allowance / 3);
    const bool is_apart =
        count_near(speeds, count, (faster + median) / 2, group->allowance / 3) <= members / 2;
    const bool is_large = members > 1 && (members * GP_LARGE_ONE_IN >= count ||
                                          median < faster * (1 - GP_NOTABLE_GAP) ||
                                          (is_apart && members >= GP_LEAST_CLUSTER));
    if (!(is_large && is_apart) && group->verdict != GP_MODEL_FASTER)
        return GP_OK;
    gp_peer_group before = *group;
    GP_TRY(hold_to(work, group, faster, error));
    if (group->verdict == GP_MODEL_SLOWER && before.verdict != GP_MODEL_SLOWER)
        *group = before;
    return GP_OK;
}

/* With nothing to name the hardware, many equally slow runs may be of an older generation. */
static void find_slower_cluster(const gp_accepting *work, gp_peer_group *group)
{
    const gp_metric metric = group->typical->row->metric;
    const double mark = gp_as_speed(metric, group->yardstick) * (1 - GENERATION_GAP);
    size_t slower = 0;
    while (slower < group->sample_count && work->scratch[slower] < mark)
        slower++;
    if (!slower || !group->is_link_assumed)
        return;
    const double speed = work->scratch[slower / 2];
    const size_t members = count_near(work->scratch, slower, speed, group->allowance);
    if (members >= GP_LEAST_CLUSTER && members * GP_LARGE_ONE_IN >= group->sample_count)
        group->slower_cluster = gp_as_speed(metric, speed);
}

static gp_status set_yardstick(gp_accepting *work, gp_peer_group *group, gp_error *error)
{
    const double median = sort_speeds(work, group);
    group->median = gp_as_speed(group->typical->row->metric, median);
    group->allowance = allowance_of(work, group, median);
    GP_TRY(hold_to(work, group, median, error));
    GP_TRY(try_faster_cluster(work, group, median, error));
    find_slower_cluster(work, group);
    return GP_OK;
}

static void judge(gp_acceptance *result, gp_sample *sample)
{
    gp_peer_group *group = &result->groups[sample->group];
    const gp_metric metric = sample->row->metric;
    const double yardstick = gp_as_speed(metric, group->yardstick);
    const double slowest = gp_as_speed(metric, sample->slowest->value) / yardstick;
    sample->ratio = speed_of(sample) / yardstick;
    sample->is_unsteady = sample->ratio >= 1 - group->allowance &&
                          slowest < 1 - 2 * group->allowance && !is_noisy(result, sample);
    if (sample->is_unsteady)
        sample->ratio = slowest;
    if (gp_row_run(result, sample->row)->flags & GP_RUN_WRONG_RESULTS)
        sample->ratio = 0;
    sample->is_slow = sample->ratio < 1 - group->allowance;
    group->slow_count += sample->is_slow;
}

/* A run against slower hardware counts for a port only if it has none against its like. */
static void note_best(gp_accepting *work, const gp_sample *sample, size_t end)
{
    const gp_acceptance *result = work->result;
    const uint32_t port = result->ends[sample->first_end + end];
    const uint32_t hardware = result->ports[port].hardware;
    const gp_sample *best = gp_best_sample(work, sample->test, port);
    const uint32_t *kinds = result->groups[sample->group].hardware;
    const uint32_t *best_kinds = result->groups[best ? best->group : 0].hardware;
    const bool is_own = kinds[0] == hardware && kinds[1] == hardware;
    const bool was_own = best_kinds[0] == hardware && best_kinds[1] == hardware;
    if (!best || is_own > was_own || (is_own == was_own && sample->ratio > best->ratio))
        *gp_tally_at(&work->tally, GP_KEY("best", sample->test, port)) =
            (size_t)(sample - result->samples) + 1;
}

gp_status gp_fleet_set_yardsticks(gp_accepting *work, gp_error *error)
{
    gp_acceptance *result = work->result;
    result->groups = calloc(GP_MAX_FLEET_GROUPS, sizeof *result->groups);
    if (!result->groups)
        return GP_NO_MEMORY(error);
    result->group_count = 0;
    GP_EACH_SAMPLE(sample, result) GP_TRY(join_group(work, sample, error));
    move_mixed_samples(work);
    drop_empty_groups(work);
    size_t refused = 0;
    for (size_t i = 0; i < result->group_count; i++) {
        GP_TRY(set_yardstick(work, &result->groups[i], error));
        refused += result->groups[i].verdict == GP_MODEL_REFUSES;
    }
    if (refused && refused == result->group_count)
        return GP_REFUSE(error, "%s", result->groups->refusal.message);
    GP_EACH_SAMPLE(sample, result)
    {
        judge(result, sample);
        for (size_t end = 0; end < sample->end_count; end++)
            note_best(work, sample, end);
    }
    return GP_OK;
}
