#include "sim/present/json/explanation.h"

#include <math.h>

#include "model/settings/scenario.h"
#include "sim/present/json/diagnosis.h"
#include "sim/present/json/headroom.h"
#include "sim/present/json/node_tree.h"
#include "sim/present/text/distance.h"
#include "sim/present/text/fixes.h"
#include "sim/present/text/headroom.h"
#include "sim/present/text/loss_steps.h"
#include "sim/study/tune/latency_parts.h"

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *losses_json(gp_strings *pool, const gp_explanation *explanation)
{
    const gp_loss_breakdown *losses = &explanation->losses;
    json_t *steps = json_array();
    for (const gp_loss_step *step = losses->steps; step < losses->steps + losses->count; step++)
        steps = gp_json_append(
            steps, json_pack("{ss sf sf ss sb sb}", "step", gp_step_name(step), "goodput_bps",
                             step->goodput_bps, "limit_bps", step->limit_bps, "arithmetic",
                             gp_step_arithmetic(pool, &explanation->prediction, step), "binding",
                             step->is_binding, "next", step->is_next));
    return steps;
}

static json_t *fix_json(gp_strings *pool, const gp_prediction *prediction, const gp_fix *fix)
{
    return json_pack(
        "{ss ss so sf sf sf sf ss sb ss ss}", "setting", gp_setting_name(fix->setting).text,
        "value", gp_settings_text(&fix->changes, fix->setting).text, "settings",
        gp_json_given(&fix->changes), "goodput_bps", fix->value[GP_GOODPUT], "message_rate_hz",
        fix->value[GP_MESSAGE_RATE], "latency_s", fix->value[GP_LATENCY], "gain", fix->gain,
        "bottleneck", gp_bottleneck_name(fix->bottleneck), "needs_hardware",
        fix->needs == GP_NEW_HARDWARE, "title", gp_fix_title(pool, fix), "how",
        gp_fix_how(pool, prediction, fix));
}

static json_t *fixes_json(gp_strings *pool, const gp_explanation *explanation, bool combined)
{
    const gp_fixes *fixes = &explanation->fixes;
    json_t *list = json_array();
    for (size_t i = 0; i < fixes->count; i++)
        if (fixes->items[i].is_combined == combined)
            list = gp_json_append(list, fix_json(pool, &explanation->prediction, &fixes->items[i]));
    return list;
}

static json_t *slow_receiver_json(const gp_slow_receiver *trial)
{
    if (trial->goodput_bps == 0)
        return json_null();
    return json_pack("{so sf sf sf}", "settings", gp_json_given(&trial->changes), "goodput_bps",
                     trial->goodput_bps, "lossless_bps", trial->lossless_bps, "dropped",
                     trial->dropped);
}

static json_t *cable_json(gp_strings *pool, const gp_cable_study *cable)
{
    json_t *options = json_array();
    for (size_t i = 0; i < cable->option_count; i++) {
        const gp_cable_option *option = &cable->options[i];
        options = gp_json_append(options, json_pack("{so sf so}", "settings",
                                                    gp_json_given(&option->changes), "goodput_bps",
                                                    option->goodput_bps, "longest_full_rate_m",
                                                    number_or_null(option->longest_full_m)));
    }
    const gp_credit_loop *loop = &cable->loop;
    return json_pack(
        "{sf so so so sb so so so ss ss so so so so so}", "length_m", cable->length_m,
        "round_trip_s", number_or_null(loop->round_trip_s), "buffer_needed_bytes",
        number_or_null(loop->needed_bytes), "buffer_bytes", number_or_null(loop->at_hand_bytes),
        "buffer_is_guess", loop->buffer_is_guess, "longest_full_rate_m",
        number_or_null(loop->longest_full_m), "window_bytes", number_or_null(cable->window_bytes),
        "window_needed_bytes", number_or_null(cable->window_needed_bytes), "starved_of",
        gp_starvation_name(cable->starvation), "finding", gp_cable_finding(pool, cable), "options",
        options, "notes", gp_sentences_json(gp_headroom_notes(pool, cable)), "headroom",
        gp_headroom_json(&cable->headroom), "loss_costs", gp_loss_costs_json(&cable->loss_costs),
        "slow_receiver", slow_receiver_json(&cable->slow_receiver));
}

static json_t *latency_parts_json(const gp_prediction *prediction)
{
    const gp_latency_parts parts = gp_latency_parts_of(prediction);
    json_t *times = parts.apply ? json_object() : json_null();
    for (gp_latency_part part = 0; parts.apply && part < GP_LATENCY_PARTS; part++)
        times = gp_json_merge(times,
                              json_pack("{sf}", gp_latency_part_name(part), parts.seconds[part]));
    return json_pack("{so}", "latency_parts_s", times);
}

json_t *gp_explanation_json(const gp_explanation *explanation, const gp_diagnosis *diagnosis)
{
    gp_strings pool = {0};
    json_t *all = gp_diagnosis_json(&pool, diagnosis);
    all = gp_json_merge(all, gp_prediction_json(&explanation->prediction));
    all = gp_json_merge(all, json_pack("{so so so so}", "ladder", losses_json(&pool, explanation),
                                       "fixes", fixes_json(&pool, explanation, false),
                                       "combined_fixes", fixes_json(&pool, explanation, true),
                                       "cable", cable_json(&pool, &explanation->cable)));
    all = gp_json_merge(all, latency_parts_json(&explanation->prediction));
    all = gp_json_merge(all, gp_node_trees_json(explanation->trees));
    return gp_json_end(&pool, all);
}
