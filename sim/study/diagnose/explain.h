/* Everything that can be said about one set-up: the losses, the fixes, the cable and the nodes. */
#ifndef GP_SIM_STUDY_DIAGNOSE_EXPLAIN_H
#define GP_SIM_STUDY_DIAGNOSE_EXPLAIN_H

#include "sim/study/diagnose/diagnosis.h"
#include "sim/study/node/tree.h"
#include "sim/study/prediction/loss_breakdown.h"
#include "sim/study/tune/distance.h"
#include "sim/study/tune/evaluate.h"

/* A plain value of over 100 KiB, with nothing to free. */
typedef struct gp_explanation {
    gp_prediction prediction;
    gp_loss_breakdown losses;
    gp_fixes fixes;
    gp_cable_study cable;
    gp_node_tree trees[GP_ENDS];
} gp_explanation;

/* `diagnosis` may be NULL. If it has a fault, the fixes are those for a faulty set-up. */
gp_status gp_explain(const gp_parameter_sources *sources, const gp_settings *given,
                     const gp_diagnosis *diagnosis, gp_explanation *explanation, gp_error *error);

#endif
