/* Everything that can be said about one set-up: the ladder, the fixes and the cable. */
#ifndef GP_SIM_STUDY_EXPLAIN_H
#define GP_SIM_STUDY_EXPLAIN_H

#include "sim/study/cable.h"
#include "sim/study/diagnosis.h"
#include "sim/study/fixes.h"
#include "sim/study/ladder.h"

/* A plain value of about 120 KiB, with nothing to free. */
typedef struct gp_explanation {
    gp_prediction prediction;
    gp_ladder ladder;
    gp_fixes fixes;
    gp_cable_study cable;
} gp_explanation;

gp_status gp_explain(const gp_basis *basis, const gp_settings *given, gp_explanation *explanation,
                     gp_error *error);

/* A new reference, or NULL when memory runs out. `diagnosis` may be NULL. */
json_t *gp_explanation_json(const gp_explanation *explanation, const gp_diagnosis *diagnosis);

#endif
