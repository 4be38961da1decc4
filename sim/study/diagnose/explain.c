#include "sim/study/diagnose/explain.h"
#include "sim/study/predict/predict.h"

/* A long cable's limit is no fault of a part, and other hardware may be its only cure. */
static bool has_faulty_part(const gp_diagnosis *diagnosis)
{
    const gp_run_verdict *run = diagnosis->worst;
    return gp_findings_count(diagnosis->findings, GP_SHOWS_FAULT) ||
           (run && run->verdict != GP_AS_EXPECTED && run->verdict != GP_IMPOSSIBLE &&
            !run->lacks_credits && !run->overflows);
}

/* Where a shown cause costs more than the model has it, the model cannot say that a setting is of
 * no use. */
static void drop_idle_settings(gp_fixes *fixes)
{
    size_t kept = 0;
    for (size_t i = 0; i < fixes->count; i++)
        if (fixes->items[i].gain >= GP_LEAST_GAIN || fixes->items[i].needs == GP_NEW_HARDWARE)
            fixes->items[kept++] = fixes->items[i];
    fixes->count = kept;
}

static gp_settings repaired_parts(const gp_findings *findings)
{
    gp_settings repaired = {0};
    GP_EACH_FINDING (finding, findings)
        gp_add_repair(finding, &repaired);
    return repaired;
}

gp_status gp_explain(const gp_parameter_sources *sources, const gp_settings *given,
                     const gp_diagnosis *diagnosis, gp_explanation *explanation, gp_error *error)
{
    gp_prediction *prediction = &explanation->prediction;
    GP_TRY(gp_predict(sources, given, 0, prediction, error));
    explanation->losses = gp_loss_breakdown_of(prediction);
    GP_TRY(gp_node_trees_find(sources->catalogue, prediction, explanation->trees, error));
    GP_TRY(gp_cable_analyse(sources, given, prediction, &explanation->cable, error));
    gp_fixes *fixes = &explanation->fixes;
    GP_TRY(gp_fixes_find(sources, given, prediction, &explanation->cable, fixes, error));
    if (!diagnosis || !has_faulty_part(diagnosis))
        return GP_OK;
    if (diagnosis->worst && diagnosis->worst->verdict == GP_EXPLAINED &&
        gp_is_accounted_for(diagnosis->worst))
        drop_idle_settings(fixes);
    const gp_settings repaired = repaired_parts(diagnosis->findings);
    return gp_fixes_for_fault(sources, given, prediction, &repaired, fixes, error);
}
