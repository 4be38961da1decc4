#include "sim/present/json/prediction.h"

#include "sim/present/text/collective.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/prediction.h"

json_t *gp_json_end(gp_strings *pool, json_t *value)
{
    if (gp_strings_end(pool, NULL) == GP_OK)
        return value;
    json_decref(value);
    return NULL;
}

json_t *gp_estimate_json(gp_estimate estimate)
{
    return json_pack("{s:f,s:f,s:f}", "value", estimate.value, "low", estimate.low, "high",
                     estimate.high);
}

json_t *gp_settings_json(const gp_settings *settings)
{
    json_t *object = json_object();
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        /* What the user said of the peer is echoed even where the near end has the same. */
        const gp_setting twin = gp_setting_at(setting, GP_NEAR);
        if (!gp_settings_is_listed(settings, setting) &&
            settings->origin[setting] <= settings->origin[twin])
            continue;
        const gp_mark mark = settings->mark[setting];
        json_t *entry = json_pack("{s:o,s:s,s:s*}", "value",
                                  gp_json_text(gp_settings_text(settings, setting).text), "from",
                                  gp_origin_name(settings->origin[setting]), "mark",
                                  mark ? gp_mark_name(mark) : NULL);
        object = gp_json_merge(object, json_pack("{s:o}", gp_setting_name(setting).text, entry));
    }
    return object;
}

json_t *gp_warnings_json(const gp_warnings *warnings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < warnings->count; i++)
        array = gp_json_append(array, gp_json_text(warnings->text[i]));
    return array;
}

json_t *gp_cable_json(const gp_cable_choice *cable)
{
    gp_strings pool = {0};
    if (!cable->is_known)
        return json_null();
    json_t *json =
        json_pack("{s:f,s:b,s:o,s:o}", "length_m", cable->length_m, "sold", cable->is_sold, "type",
                  cable->type ? gp_json_text(cable->type->name) : json_null(), "summary",
                  gp_json_text(gp_cable_summary(&pool, cable)));
    return gp_json_end(&pool, json);
}

static json_t *limit_json(const gp_prediction *prediction)
{
    const gp_limit limit = prediction->cause.limit;
    const gp_bottleneck bottleneck = prediction->bottleneck;
    const bool is_of_node = bottleneck != GP_BY_LINK && bottleneck != GP_BY_CREDITS &&
                            bottleneck != GP_BY_WINDOW && bottleneck != GP_BY_LOSS &&
                            !gp_limit_is_of_collective(limit);
    const char *end = prediction->cause.end == GP_NEAR ? "near" : "peer";
    return json_pack("{s:s,s:s?}", "step", gp_step_name(&(gp_loss_step){.kind = (int)limit}), "end",
                     is_of_node ? end : NULL);
}

static json_t *in_use_json(const gp_prediction *prediction)
{
    const gp_in_use *used = &prediction->bounds.used;
    return json_pack("{s:i,s:i,s:i,s:i,s:i,s:i,s:i}", "processes",
                     (int)prediction->system.work.processes, "qps", (int)used->qps, "ports",
                     (int)used->ports, "adapters", (int)used->adapters[GP_NEAR], "peer-adapters",
                     (int)used->adapters[GP_PEER], "pcie-links", (int)used->slots[GP_NEAR],
                     "peer-pcie-links", (int)used->slots[GP_PEER]);
}

json_t *gp_losses_json(const gp_flow_losses *losses)
{
    return json_pack("{s:f,s:f,s:f,s:f,s:I,s:b,s:o}", "overflowed", losses->overflowed, "corrupted",
                     losses->corrupted, "repeated", losses->repeated, "discarded",
                     losses->discarded, "timeouts", (json_int_t)losses->timeouts, "out_of_retries",
                     losses->has_failed, "lossless_bps",
                     losses->lossless_bps > 0 ? json_real(losses->lossless_bps) : json_null());
}

static json_t *collective_json(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_collective_spec *spec = &system->collective;
    const gp_workload *work = &system->work;
    if (work->pattern != GP_COLLECTIVE)
        return json_null();
    return json_pack("{s:s,s:s,s:i,s:i,s:f,s:o}", "algorithm", gp_algorithm_name(spec->algorithm),
                     "protocol", gp_nccl_protocol_name(spec->protocol), "channels",
                     (int)spec->channels, "ranks", (int)(work->nodes * work->gpus), "algbw_bps",
                     8 * work->size_bytes / prediction->estimate[GP_LATENCY].value, "node_bps",
                     work->nodes > 1 ? json_real(prediction->node_bps) : json_null());
}

json_t *gp_prediction_json(const gp_prediction *prediction)
{
    const gp_node_spec *nodes = prediction->system.nodes;
    const gp_evidence *evidence = &prediction->evidence;
    gp_strings pool = {0};
    json_t *json = json_pack(
        "{s:o,s:o,s:o,s:s,s:o,s:{s:I,s:b,s:o},s:{s:s,s:s},s:o,s:o,s:I,s:o,s:s?}", "goodput_bps",
        gp_estimate_json(prediction->estimate[GP_GOODPUT]), "message_rate_hz",
        gp_estimate_json(prediction->estimate[GP_MESSAGE_RATE]), "latency_s",
        gp_estimate_json(prediction->estimate[GP_LATENCY]), "bottleneck",
        gp_bottleneck_name(prediction->bottleneck), "reason",
        gp_json_text(gp_prediction_reason(&pool, prediction)), "evidence", "published_runs",
        (json_int_t)evidence->published_runs, "extrapolated", evidence->is_extrapolated, "summary",
        gp_json_text(gp_evidence_summary(&pool, prediction)), "trained", "pcie",
        gp_slot_text(nodes[GP_NEAR].pcie.trained).text, "peer-pcie",
        gp_slot_text(nodes[GP_PEER].pcie.trained).text, "settings",
        gp_settings_json(&prediction->system.settings), "warnings",
        gp_warnings_json(&prediction->warnings), "simulated_packets",
        (json_int_t)prediction->simulated_packets, "cable", gp_cable_json(&prediction->cable),
        "deciding_unknown",
        prediction->may_reach_full_rate ? gp_deciding_unknown(&pool, prediction) : NULL);
    json = gp_json_merge(json, json_pack("{s:o,s:o,s:o,s:s?}", "limit", limit_json(prediction),
                                         "in_use", in_use_json(prediction), "losses",
                                         gp_losses_json(&prediction->losses), "shortcut",
                                         gp_prediction_shortcuts(&pool, prediction)));
    json = gp_json_merge(json, json_pack("{s:s,s:o}", "method",
                                         prediction->system.work.pattern == GP_COLLECTIVE &&
                                                 !prediction->system.collective.runs_whole
                                             ? "pipeline"
                                             : "packets",
                                         "collective", collective_json(prediction)));
    return gp_json_end(&pool, json);
}
