/* Which runs were made over the same cards and cables, and so speak of each other's hardware. */
#ifndef GP_SIM_STUDY_DIAGNOSE_EVIDENCE_PATH_H
#define GP_SIM_STUDY_DIAGNOSE_EVIDENCE_PATH_H

#include "sim/study/diagnose/verdict/context.h"

/* Whether a like run gave a clearly different figure, for no reason that the input shows. Unless
 * the input names their hosts, those are then the likeliest difference. */
bool gp_has_unlike_twin(const gp_run_context *context, const gp_run_verdict *run);

typedef enum gp_overlap {
    GP_OTHER_HOSTS,
    GP_OTHER_CARDS,  /* of the same hosts */
    GP_PART_OF_PATH, /* some of the run's ports or nodes */
    GP_WHOLE_PATH,
} gp_overlap;

/* How much of the path of `run` the other crossed. Each must have its `has_unlike_twin`. */
gp_overlap gp_overlap_of(const gp_run_verdict *run, const gp_run_verdict *other);

/* Whether the input names both runs' hosts, so that an overlap is more than assumed. */
bool gp_name_hosts(const gp_run_verdict *a, const gp_run_verdict *b);

/* False if the finding is of a host or a device that only other runs used. */
bool gp_finding_concerns(const gp_run_context *context, const gp_finding *finding,
                         const gp_run_verdict *run);

/* The end of a run that has the finding's value, or GP_ENDS. The server's log has them reversed. */
int gp_end_with_fault(const gp_finding *finding, const gp_run_verdict *run);

#endif
