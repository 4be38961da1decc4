#include "sim/present/json/diagnosis.h"

#include "model/io/json.h"
#include "model/settings/scenario.h"

static json_t *notes_json(const gp_notes *notes)
{
    json_t *list = json_array();
    for (size_t i = 0; i < notes->count; i++)
        list = gp_json_append(list, gp_json_text(notes->items[i].text));
    return list;
}

static json_t *run_json(const gp_run_verdict *run)
{
    const char *key = gp_metric_key(run->metric);
    json_t *causes = json_array();
    for (size_t i = 0; i < run->cause_count; i++) {
        const gp_likely_cause *cause = &run->causes[i];
        causes = gp_json_append(
            causes, json_pack("{ss ss ss ss sf}", "setting", gp_setting_name(cause->setting).text,
                              "value", cause->value.text, "question", cause->question.text, "check",
                              cause->check.text, key, cause->predicted));
    }
    return json_pack("{so ss ss s{sf} s{so} s{sf} so so so so}", "run",
                     gp_json_text(run->name.text), "verdict", gp_verdict_name(run->verdict),
                     "summary", run->summary.text, "measured", key, run->measured, "expected", key,
                     gp_estimate_json(run->expected), "best_possible", key, run->best_possible,
                     "causes", causes, "inferred", gp_json_given(&run->inferred), "notes",
                     notes_json(&run->notes), "next_checks", notes_json(&run->next_checks));
}

json_t *gp_diagnosis_json(const gp_diagnosis *diagnosis)
{
    json_t *runs = json_array();
    for (size_t i = 0; i < diagnosis->count; i++)
        runs = gp_json_append(runs, run_json(&diagnosis->runs[i]));
    const gp_verdict verdict = gp_diagnosis_verdict(diagnosis);
    json_t *all = gp_json_merge(
        diagnosis->count ? run_json(&diagnosis->runs[diagnosis->worst]) : json_object(),
        json_pack("{ss so so}", "verdict", gp_verdict_name(verdict), "findings",
                  notes_json(&diagnosis->findings), "runs", runs));
    if (verdict != GP_FAULTY)
        return all;
    return gp_json_merge(
        all, json_pack("{so}", "summary", gp_json_text(diagnosis->findings.items[0].text)));
}
