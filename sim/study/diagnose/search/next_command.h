/* The one command that best tells a run's remaining causes apart. Its output can be imported. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_NEXT_COMMAND_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_NEXT_COMMAND_H

#include "sim/study/diagnose/verdict/run_verdict.h"

typedef struct gp_next_command {
    const char *command; /* NULL if the evidence decides */
    const char *how;     /* "before and after a run"; may be empty. {where} names the hosts */
    uint32_t kinds;      /* of the listed causes that it would confirm or rule out */
    bool is_for_far_end;
} gp_next_command;

gp_next_command gp_next_command_for(const gp_run_verdict *run);

#endif
