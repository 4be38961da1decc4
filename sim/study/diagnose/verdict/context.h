/* What a run is judged beside. */
#ifndef GP_SIM_STUDY_DIAGNOSE_VERDICT_CONTEXT_H
#define GP_SIM_STUDY_DIAGNOSE_VERDICT_CONTEXT_H

#include "sim/study/diagnose/verdict/run_verdict.h"
#include "sim/study/diagnose/verdict/what_ifs.h"

typedef struct gp_run_context {
    const gp_parameter_sources *sources;
    const gp_measurements *table;
    const gp_findings *findings;
    gp_what_ifs *tried;
    const gp_run_verdict *runs; /* those that stand near it in the table, and itself */
    size_t count;
} gp_run_context;

#define GP_EACH_NEAR_RUN(other, context)                                                           \
    for (const gp_run_verdict *(other) = (context)->runs;                                          \
         (other) != (context)->runs + (context)->count; (other)++)

#endif
