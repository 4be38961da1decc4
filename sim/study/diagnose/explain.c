#include "sim/study/diagnose/explain.h"
#include "sim/study/predict/predict.h"

gp_status gp_explain(const gp_parameter_sources *sources, const gp_settings *given,
                     gp_explanation *explanation, gp_error *error)
{
    gp_prediction *prediction = &explanation->prediction;
    GP_TRY(gp_predict(sources, given, 0, prediction, error));
    explanation->losses = gp_loss_breakdown_of(prediction);
    GP_TRY(gp_node_trees_find(sources->catalogue, prediction, explanation->trees, error));
    GP_TRY(gp_cable_analyse(sources, given, prediction, &explanation->cable, error));
    return gp_fixes_find(sources, given, prediction, &explanation->cable, &explanation->fixes,
                         error);
}
