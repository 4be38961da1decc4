/* A collective's ranks, where a text shows their number but not how they are spread over nodes. The
 * label `ranks` keeps it, as "32", "120 to 136" or "2 or more". */
#ifndef GP_CALIBRATE_IMPORT_RESULT_RANKS_H
#define GP_CALIBRATE_IMPORT_RESULT_RANKS_H

#include "model/evidence/measurements.h"

typedef struct gp_rank_range {
    double least, most; /* the second may be infinite */
} gp_rank_range;

static inline bool gp_ranks_allow(gp_rank_range range, double ranks)
{
    return range.least <= ranks && ranks <= range.most;
}

gp_text gp_ranks_text(gp_rank_range range);

/* Gives `settings` whichever of `nodes` and `gpus` it lacks, if just one value fits. */
void gp_ranks_settle(gp_rank_range range, gp_settings *settings);

/* The same, by a run's label, if it has one. */
void gp_run_settle_ranks(gp_run *run);

/* Refuses a collective whose label its nodes and GPUs leave open or contradict. */
gp_status gp_run_check_ranks(const gp_run *run, gp_error *error);

#endif
