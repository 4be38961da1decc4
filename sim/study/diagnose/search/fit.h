/* Whether one faulty set-up gives a slow run's figure, and how well it agrees with the others. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_FIT_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_FIT_H

#include "sim/study/diagnose/search/agreement.h"

typedef struct gp_fault_search {
    const gp_run_context *context;
    const gp_run_verdict *run;
    gp_further_figures further; /* its `sound` is what faults are added to */
} gp_fault_search;

/* The figure as a goodput, which is what closed-form limits are of. */
double gp_measured_bps(const gp_run_verdict *run);

/* Multiplies the cause's weight, which starts as its odds, by how well `faulty` fits; by 0 if it
 * does not. */
gp_status gp_fit_fault(const gp_fault_search *search, const gp_settings *faulty,
                       gp_likely_cause *cause, gp_error *error);

/* For ranking. `misfit` is the logarithm of measured over predicted speed. */
double gp_cause_weight(double odds, double misfit);

#endif
