/* Overflow, timeouts and DCQCN begin only once a queue has built up, and then bring cycles that no
 * bound foresees. So a run looks out for them, and starts again with longer batches. */
#ifndef GP_SIM_RUN_REACTIONS_H
#define GP_SIM_RUN_REACTIONS_H

#include "sim/run/network.h"
#include "sim/run/results.h"

/* Zero it to start. Each is the length of a cycle, or 0 until that reaction has been seen. */
typedef struct gp_reactions {
    double overflow_ps, timeout_ps, dcqcn_ps;
} gp_reactions;

/* Notes the reactions that are new. Returns the longest of their cycles, or 0. After an overflow, a
 * flow that is silent is waiting for a timeout. */
double gp_new_reaction_ps(gp_reactions *seen, const gp_network *network, bool is_any_silent);

/* Starts the counts of losses afresh, so that they leave out the run's start. */
void gp_forget_losses(gp_network *network);

/* Puts those counts in the results. A flow that has failed is left with no rate. */
void gp_record_losses(const gp_network *network, gp_results *results);

#endif
