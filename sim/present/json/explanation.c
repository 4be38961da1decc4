#include "sim/present/json/explanation.h"

#include <math.h>

#include "model/settings/scenario.h"
#include "sim/present/json/headroom.h"
#include "sim/present/json/node_tree.h"
#include "sim/present/text/checks.h"
#include "sim/present/text/distance.h"
#include "sim/present/text/fixes.h"
#include "sim/present/text/headroom.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/shown.h"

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

static json_t *sentences_json(gp_strings sentences)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sentences.count; i++)
        list = gp_json_append(list, gp_json_text(sentences.items[i]));
    return gp_json_end(&sentences, list);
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
        options, "notes", sentences_json(gp_headroom_notes(pool, cable)), "headroom",
        gp_headroom_json(&cable->headroom), "loss_costs", gp_loss_costs_json(&cable->loss_costs),
        "slow_receiver", slow_receiver_json(&cable->slow_receiver));
}

static json_t *causes_json(gp_strings *pool, const gp_run_verdict *run)
{
    const char *key = gp_metric_key(run->metric), *format = "{ss ss ss so so ss sf}";
    json_t *causes = json_array();
    for (const gp_shown_cause *cause = run->shown; cause < run->shown + run->shown_count; cause++)
        causes = gp_json_append(
            causes,
            json_pack(format, "kind", gp_fault_kind_name(cause->kind), "support", "shown",
                      "setting", cause->name, "value",
                      gp_json_text(gp_shown_value(pool, run, cause)), "question",
                      gp_json_text(gp_shown_words(pool, run, cause)), "check", gp_shown_cure(cause),
                      key, run->differs_from ? run->measured : run->expected.value));
    for (const gp_likely_cause *cause = run->causes; cause < run->causes + run->cause_count;
         cause++)
        causes = gp_json_append(
            causes, json_pack(format, "kind",
                              gp_fault_kind_name(gp_cause_kind(cause, &run->prediction.system)),
                              "support", "fits", "setting", gp_setting_name(cause->setting).text,
                              "value", gp_json_text(cause->value), "question",
                              gp_json_text(gp_cause_question(pool, run, cause)), "check",
                              gp_cause_check(pool, run, cause), key, cause->predicted));
    return causes;
}

static json_t *cleared_json(const gp_run_verdict *run)
{
    json_t *kinds = json_array();
    for (gp_fault_kind kind = 0; kind < GP_FAULT_KINDS; kind++)
        if (gp_is_cleared(run, kind))
            kinds = gp_json_append(kinds, json_string(gp_fault_kind_name(kind)));
    return kinds;
}

static json_t *run_json(gp_strings *pool, const gp_diagnosis *diagnosis, const gp_run_verdict *run)
{
    const char *key = gp_metric_key(run->metric);
    return json_pack("{so ss ss s{sf} s{so} s{sf} so so so so so}", "run",
                     gp_json_text(gp_run_name(pool, run)), "verdict", gp_verdict_name(run->verdict),
                     "summary", gp_verdict_summary(pool, run), "measured", key, run->measured,
                     "expected", key, gp_estimate_json(run->expected), "best_possible", key,
                     run->best_possible, "causes", causes_json(pool, run), "cleared",
                     cleared_json(run), "inferred", gp_json_given(&run->inferred), "notes",
                     sentences_json(gp_verdict_notes(pool, diagnosis, run)), "next_checks",
                     sentences_json(gp_next_checks(run)));
}

static json_t *diagnosis_json(gp_strings *pool, const gp_diagnosis *diagnosis)
{
    json_t *runs = json_array(), *findings = sentences_json(gp_diagnosis_findings(pool, diagnosis));
    for (size_t i = 0; i < diagnosis->count; i++)
        runs = gp_json_append(runs, run_json(pool, diagnosis, &diagnosis->runs[i]));
    const gp_verdict verdict = gp_diagnosis_verdict(diagnosis);
    json_t *worst = diagnosis->worst ? run_json(pool, diagnosis, diagnosis->worst) : json_object();
    json_t *all = gp_json_merge(worst, json_pack("{ss so so}", "verdict", gp_verdict_name(verdict),
                                                 "findings", findings, "runs", runs));
    if (all && verdict == GP_FAULTY)
        all = gp_json_merge(all, json_pack("{sO}", "summary", json_array_get(findings, 0)));
    return all;
}

json_t *gp_explanation_json(const gp_explanation *explanation, const gp_diagnosis *diagnosis)
{
    gp_strings pool = {0};
    json_t *all = json_pack("{s[] s[]}", "causes", "cleared");
    if (!gp_diagnosis_is_empty(diagnosis))
        all = gp_json_merge(all, diagnosis_json(&pool, diagnosis));
    all = gp_json_merge(all, gp_prediction_json(&explanation->prediction));
    all = gp_json_merge(all, json_pack("{so so so so}", "ladder", losses_json(&pool, explanation),
                                       "fixes", fixes_json(&pool, explanation, false),
                                       "combined_fixes", fixes_json(&pool, explanation, true),
                                       "cable", cable_json(&pool, &explanation->cable)));
    all = gp_json_merge(all, gp_node_trees_json(explanation->trees));
    return gp_json_end(&pool, all);
}
