#include "sim/study/plan/buffer.h"

#include <math.h>

#include "sim/study/tune/distance.h"
#include "sim/study/uncertainty/input_sensitivity.h"
#include "sim/study/whatif/override.h"

enum { KIB = 1024, MOST_ENLARGEMENTS = 16 };
#define ENLARGEMENT 1.125

static double whole_kib(double bytes)
{
    return KIB * ceil(bytes / KIB);
}

/* One round trip above the pause threshold, and another below it. */
double gp_lossless_buffer_bytes(const gp_prediction *prediction)
{
    return 2 * gp_port_buffer_needed_bytes(prediction);
}

/* A shared buffer that is known gives a port its headroom on top of its threshold. */
static double room_bytes(const gp_hop_end *end, double needed_bytes)
{
    const bool is_shared = end->shared_bytes > 0 && !end->buffer_is_guess;
    return end->buffer_bytes + (is_shared ? fmin(end->headroom_bytes, needed_bytes) : 0);
}

/* Of the longest cable's guessed buffers, or of its known ones; INFINITY if it has none. Credits
 * need room only where data arrives, but RoCE must be lossless both ways. */
static double smallest_buffer_bytes(const gp_prediction *prediction, bool is_guess)
{
    const gp_system *system = &prediction->system;
    const double needed_bytes = gp_port_buffer_needed_bytes(prediction);
    const gp_hop_end *ends = system->hops[system->longest_hop].ends;
    const bool is_one_way = system->protocol == GP_INFINIBAND && !system->work.bidirectional;
    double bytes = INFINITY;
    for (int end = 0; end < GP_ENDS; end++)
        if (ends[end].buffer_is_guess == is_guess &&
            !(is_one_way && end == gp_system_source_end(system)))
            bytes = fmin(bytes, room_bytes(&ends[end], needed_bytes));
    return bytes;
}

bool gp_known_buffer_is_too_small(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const bool is_sized_for_it =
        gp_has_extenders(system) && !gp_settings_given(&system->settings, GP_SET_BUFFER);
    return system->congestion.has_pfc && !is_sized_for_it &&
           smallest_buffer_bytes(prediction, false) < gp_lossless_buffer_bytes(prediction);
}

bool gp_guessed_buffer_may_drop(const gp_prediction *prediction)
{
    return prediction->system.congestion.has_pfc &&
           smallest_buffer_bytes(prediction, true) / GP_BUFFER_FACTOR <
               gp_lossless_buffer_bytes(prediction);
}

bool gp_rests_on_guessed_buffer(const gp_goal *goal, const gp_plan_option *option)
{
    const gp_prediction *prediction = &option->prediction;
    const double bytes = smallest_buffer_bytes(prediction, true) / GP_BUFFER_FACTOR;
    if (isinf(bytes) || !gp_cable_matters(prediction) ||
        gp_margin_of(goal, prediction).expected < 1 || gp_known_buffer_is_too_small(prediction))
        return false;
    if (prediction->system.protocol != GP_INFINIBAND)
        return gp_guessed_buffer_may_drop(prediction);
    gp_settings choices = option->choices;
    gp_settings_put(&choices, GP_SET_BUFFER, bytes, GP_FROM_FLAG);
    gp_prediction bound;
    return gp_predict_bound(goal, &choices, &bound, NULL) != GP_OK ||
           gp_margin_of(goal, &bound).expected < 1;
}

void gp_choose_buffer(const gp_system *system, double bytes, gp_settings *choices)
{
    gp_settings_put(choices, GP_SET_BUFFER, bytes, GP_FROM_FLAG);
    if (gp_settings_has(choices, GP_SET_CREDIT_LIMIT))
        gp_settings_put(choices, GP_SET_CREDIT_LIMIT,
                        ceil(bytes / GP_CREDIT_BLOCK_BYTES / system->settings.number[GP_SET_VLS]),
                        GP_FROM_FLAG);
}

/* What credits let through with this buffer. 0 if it is too small for the option's lanes. */
static double credited_bps(const gp_goal *goal, const gp_plan_option *option, double bytes)
{
    gp_settings settings = option->settings;
    gp_settings_put(&settings, GP_SET_BUFFER, bytes, GP_FROM_FLAG);
    gp_system system;
    if (gp_system_resolve(goal->sources, &settings, &system, NULL, NULL) != GP_OK ||
        system.settings.number[GP_SET_VLS] < option->prediction.system.settings.number[GP_SET_VLS])
        return 0;
    const gp_bounds bounds = gp_bounds_of(&system);
    return fmin(bounds.limit_bps[GP_LIMIT_CREDITS], bounds.limit_bps[GP_LIMIT_WIRE]);
}

/* By bisection, since the tightest hop of the option itself need not be the one that is bought. */
double gp_useful_buffer_bytes(const gp_goal *goal, const gp_plan_option *option)
{
    if (option->prediction.system.protocol != GP_INFINIBAND)
        return gp_lossless_buffer_bytes(&option->prediction);
    double too_little = 0, enough = gp_setting_describe(GP_SET_BUFFER)->maximum;
    const double best_bps = credited_bps(goal, option, enough);
    while (enough - too_little > KIB) {
        const double middle = whole_kib((too_little + enough) / 2);
        *(credited_bps(goal, option, middle) >= best_bps ? &enough : &too_little) = middle;
    }
    return enough;
}

gp_status gp_buffer_to_ask(const gp_goal *goal, gp_plan_option *option, gp_error *error)
{
    const gp_system *system = &option->prediction.system;
    double bytes = fmin(gp_useful_buffer_bytes(goal, option),
                        smallest_buffer_bytes(&option->prediction, true));
    /* The bounds leave out waits that the simulator has, and the doubt about assumed lanes. */
    gp_plan_option fed_back = *option;
    bool is_enough = false;
    for (int i = 0; i <= MOST_ENLARGEMENTS && !is_enough; i++) {
        gp_settings choices = option->choices;
        gp_choose_buffer(system, bytes, &choices);
        if (gp_alike(&choices, &option->choices, NULL, 0)) /* it was simulated with this one */
            is_enough = gp_goal_accepts(goal, &option->prediction);
        else
            GP_TRY(gp_option_change_if_met(goal, &choices, &fed_back, &is_enough, error));
        option->buffer_to_ask_bytes = is_enough ? bytes : 0;
        bytes = whole_kib(bytes * ENLARGEMENT);
    }
    return GP_OK;
}
