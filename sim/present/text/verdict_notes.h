/* What else a run's figures show, beside its verdict. */
#ifndef GP_SIM_PRESENT_TEXT_VERDICT_NOTES_H
#define GP_SIM_PRESENT_TEXT_VERDICT_NOTES_H

#include "sim/present/text/verdict.h"

/* A list of sentences, to be ended with gp_strings_end. */
gp_strings gp_verdict_notes(gp_strings *pool, const gp_diagnosis *diagnosis,
                            const gp_run_verdict *run);

#endif
