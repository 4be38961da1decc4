/* What other figures, headers and inventories rule out. */
#ifndef GP_SIM_STUDY_DIAGNOSE_EVIDENCE_CLEARED_H
#define GP_SIM_STUDY_DIAGNOSE_EVIDENCE_CLEARED_H

#include "sim/study/diagnose/verdict/context.h"

/* Whether some row of a run comes near all that its link carries. */
bool gp_fills_link(const gp_run_verdict *run);

/* Before the search: by the fast rows of this run and of others on its path, and by its header. */
void gp_clear_by_runs(const gp_run_context *context, gp_run_verdict *run);

/* After the search, since an inventory of one end says nothing of the other: a kind that it shows
 * to be sound is cleared unless such a fault at the far end fits. */
void gp_clear_by_inventory(const gp_run_context *context, gp_run_verdict *run);

#endif
