/* Two faults at once, where no single one agrees with all the figures. Some pair gives almost any
 * one figure, so pairs are tried only beside others that can refute them. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_TWO_FAULTS_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_TWO_FAULTS_H

#include "sim/study/diagnose/search/fit.h"

/* `faults` are those that are possible, with their odds. `pair` gets a weight only if it is clearly
 * better than `best`, the best single cause, which may be NULL. */
gp_status gp_two_faults_find(const gp_fault_search *search, const gp_likely_cause *faults,
                             size_t count, const gp_likely_cause *best, gp_likely_cause pair[2],
                             gp_error *error);

#endif
