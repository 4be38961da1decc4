#include "sim/study/tune/evaluate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

/* Changes are offered together only if that beats each alone by this much. */
#define LEAST_JOINT_GAIN 0.02

typedef struct fixing {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    const gp_prediction *prediction;
} fixing;

static size_t count_changes(const gp_settings *changes)
{
    size_t count = 0;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        count += gp_settings_has(changes, setting);
    return count;
}

/* A part that the user left open follows the link or slot, and the reader must be told. */
static void note_parts(const gp_prediction *before, const gp_prediction *after, gp_fix *fix)
{
    const gp_settings *parts = &after->system.settings;
    fix->parts_assumed = (gp_settings){0};
    for (size_t i = 0; i < GP_COUNT(GP_PARTS); i++)
        if (!gp_settings_has(&fix->changes, GP_PARTS[i]) &&
            !gp_settings_same(&before->system.settings, GP_PARTS[i], parts, GP_PARTS[i]))
            gp_settings_copy(&fix->parts_assumed, GP_PARTS[i], parts, GP_PARTS[i]);
    fix->rests_on_guess = before->bottleneck == GP_BY_CREDITS &&
                          after->bounds.credits.buffer_is_guess &&
                          gp_settings_has(&fix->parts_assumed, GP_SET_SWITCH);
}

/* An assumed host follows the slot, and assumed lanes follow the MTU. Where they are what binds, a
 * fix would take the credit for changing them, so they are held. Returns whether any was. */
static bool hold_what_binds(const fixing *job, const gp_settings *after, gp_fix *fix)
{
    const gp_settings *before = &job->prediction->system.settings;
    const gp_bottleneck bottleneck = job->prediction->bottleneck;
    const bool is_node = fix->setting == GP_SET_HCA || fix->setting == GP_SET_PCIE;
    const bool is_host =
        bottleneck == GP_BY_HOST || job->prediction->cause.limit == GP_LIMIT_PEER_TO_PEER;
    const gp_setting held = is_host && is_node ? GP_SET_HOST : GP_SET_VLS;
    if ((held == GP_SET_VLS && (bottleneck != GP_BY_CREDITS || fix->setting != GP_SET_MTU)) ||
        gp_settings_has(&fix->changes, held) || gp_settings_same(before, held, after, held))
        return false;
    gp_settings_copy(&fix->changes, held, before, held);
    fix->changes.origin[held] = GP_FROM_FLAG;
    return true;
}

/* A fix that cannot be had is left with a gain that is not a number. */
static gp_status simulate_fix(const fixing *job, gp_fix *fix, gp_error *error)
{
    const gp_settings changed = gp_changed(job->given, &fix->changes);
    const gp_metric metric = job->prediction->system.work.benchmark->metric;
    gp_prediction after;
    const gp_status status = gp_predict(job->sources, &changed, 0, &after, error);
    fix->is_combined = count_changes(&fix->changes) > 1;
    fix->gain = NAN;
    if (status != GP_OK)
        return status == GP_INVALID ? GP_OK : status;
    if (!gp_ports_are_sold(&after.system) && gp_ports_are_sold(&job->prediction->system))
        return GP_OK;

    if (hold_what_binds(job, &after.system.settings, fix))
        return simulate_fix(job, fix, error);
    for (gp_metric each = 0; each < GP_METRICS; each++)
        fix->value[each] = after.estimate[each].value;
    fix->gain =
        gp_speed_ratio(metric, fix->value[metric], job->prediction->estimate[metric].value) - 1;
    fix->bottleneck = after.bottleneck;
    note_parts(job->prediction, &after, fix);
    return GP_OK;
}

static gp_status simulate_all(const fixing *job, gp_fixes *fixes, gp_error *error)
{
    gp_status status = GP_OK;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < fixes->count; i++) {
        gp_error own;
        if (simulate_fix(job, &fixes->items[i], &own) != GP_OK) {
#pragma omp critical(gp_fixes_failure)
            status = GP_FAIL(error, "%s", own.message);
        }
    }
    return status;
}

static gp_fix *find_fix(gp_fixes *fixes, gp_setting setting, bool may_be_combined)
{
    for (size_t i = 0; i < fixes->count; i++)
        if (fixes->items[i].setting == setting && (may_be_combined || !fixes->items[i].is_combined))
            return &fixes->items[i];
    return NULL;
}

static gp_fix *single_fix(gp_fixes *fixes, gp_setting setting)
{
    return find_fix(fixes, setting, false);
}

/* A faster link is tried twice: as a real one, and as a faster wire alone. The second stands in
 * where the first cannot be had, or owes its gain to the newer parts that follow it. */
static void keep_one_faster_link(gp_bottleneck bottleneck, gp_fixes *fixes)
{
    gp_fix *link = single_fix(fixes, GP_SET_LINK), *wire = single_fix(fixes, GP_SET_LINK_RATE);
    if (!link || !wire || isnan(link->gain))
        return;
    const bool misleads = (wire->gain < GP_LEAST_GAIN || bottleneck == GP_BY_CREDITS) &&
                          link->gain > fmax(wire->gain, 0) + LEAST_JOINT_GAIN;
    (misleads ? link : wire)->gain = NAN;
}

/* Where the parts were left open, a faster link brings the whole next generation along already. */
static void drop_repeated_generation(gp_fixes *fixes)
{
    const gp_fix *link = single_fix(fixes, GP_SET_LINK);
    for (gp_fix *fix = fixes->items; link && fix < fixes->items + fixes->count; fix++)
        if (fix->setting == GP_SET_LINK && fix->is_combined && fix->gain == link->gain)
            fix->gain = NAN;
}

/* Drops each change that the others can do without. */
static gp_status prune(const fixing *job, gp_fix *joint, gp_error *error)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        if (!gp_settings_has(&joint->changes, setting))
            continue;
        gp_fix fewer = *joint;
        gp_settings_unset(&fewer.changes, setting);
        GP_TRY(simulate_fix(job, &fewer, error));
        if (1 + fewer.gain >= (1 + joint->gain) * (1 - GP_LEAST_GAIN))
            *joint = fewer;
        else
            joint->setting = setting;
    }
    return GP_OK;
}

/* Where two limits are close, lifting either alone gives little. */
static gp_status add_joint_fix(const fixing *job, gp_fixes *fixes, gp_error *error)
{
    gp_fix joint = {.title = "these settings together",
                    .how = "Each alone runs into the limit that another lifts."};
    double best_gain = 0;
    for (size_t i = 0; i < fixes->count; i++) {
        const gp_fix *fix = &fixes->items[i];
        const bool holds_lanes = fix->setting == GP_SET_MTU && fix->is_combined;
        if (fix->needs != GP_SETTING_ONLY || holds_lanes || !(fix->gain > -GP_LEAST_GAIN))
            continue;
        gp_settings_merge(&joint.changes, &fix->changes);
        best_gain = fmax(best_gain, fix->gain);
    }
    /* Each of these two is sized to fill the window alone. The first may also hold `processes`. */
    const gp_fix *qps = find_fix(fixes, GP_SET_QPS, true);
    const gp_fix *depth = single_fix(fixes, GP_SET_TX_DEPTH);
    if (qps && depth)
        gp_settings_unset(&joint.changes, !gp_fix_is_doubtful(depth) && depth->gain > qps->gain
                                              ? GP_SET_QPS
                                              : GP_SET_TX_DEPTH);
    if (count_changes(&joint.changes) < 2 || fixes->count == GP_MAX_FIXES)
        return GP_OK;
    GP_TRY(simulate_fix(job, &joint, error));
    if (!(1 + joint.gain > (1 + best_gain) * (1 + LEAST_JOINT_GAIN)))
        return GP_OK;
    GP_TRY(prune(job, &joint, error));
    fixes->items[fixes->count++] = joint;
    return GP_OK;
}

/* Of equal gains, the free one comes first. */
static int by_gain(const void *a, const void *b)
{
    const gp_fix *first = a, *second = b;
    if (first->gain != second->gain)
        return first->gain < second->gain ? 1 : -1;
    if ((first->needs == GP_NEW_HARDWARE) != (second->needs == GP_NEW_HARDWARE))
        return first->needs == GP_NEW_HARDWARE ? 1 : -1;
    const int by_name =
        strcmp(gp_setting_name(first->setting).text, gp_setting_name(second->setting).text);
    return by_name ? by_name
                   : strcmp(gp_settings_text(&first->changes, first->setting).text,
                            gp_settings_text(&second->changes, second->setting).text);
}

static void keep_in_order(gp_fixes *fixes)
{
    size_t kept = 0;
    for (size_t i = 0; i < fixes->count; i++)
        if (!isnan(fixes->items[i].gain))
            fixes->items[kept++] = fixes->items[i];
    fixes->count = kept;
    qsort(fixes->items, fixes->count, sizeof *fixes->items, by_gain);
}

gp_status gp_fixes_find(const gp_parameter_sources *sources, const gp_settings *given,
                        const gp_prediction *prediction, const gp_cable_study *cable,
                        gp_fixes *fixes, gp_error *error)
{
    const fixing job = {sources, given, prediction};
    gp_remedies_propose(sources->catalogue, given, prediction, cable, fixes);
    GP_TRY(simulate_all(&job, fixes, error));
    keep_one_faster_link(prediction->bottleneck, fixes);
    drop_repeated_generation(fixes);
    GP_TRY(add_joint_fix(&job, fixes, error));

    keep_in_order(fixes);
    return GP_OK;
}

gp_status gp_fixes_for_fault(const gp_parameter_sources *sources, const gp_settings *given,
                             const gp_prediction *prediction, const gp_settings *repaired,
                             gp_fixes *fixes, gp_error *error)
{
    for (gp_fix *fix = fixes->items; fix < fixes->items + fixes->count; fix++) {
        const bool is_newer = fix->setting == GP_SET_LINK || fix->setting == GP_SET_LINK_RATE ||
                              fix->setting == GP_SET_HCA;
        if (gp_settings_has(repaired, fix->setting) || (is_newer && fix->gain >= GP_LEAST_GAIN))
            fix->gain = NAN;
    }
    if (count_changes(repaired) && fixes->count < GP_MAX_FIXES) {
        gp_fix *repair = &fixes->items[fixes->count++];
        *repair = (gp_fix){*repaired, .needs = GP_REPAIR, .title = "the fault mended",
                           .how = "This is what the hardware that you have can do."};
        while (!gp_settings_has(repaired, repair->setting))
            repair->setting++;
        GP_TRY(simulate_fix(&(fixing){sources, given, prediction}, repair, error));
    }
    keep_in_order(fixes);
    return GP_OK;
}
