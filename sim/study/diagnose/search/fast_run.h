/* What would make a figure possible that the described path cannot carry. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_FAST_RUN_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_FAST_RUN_H

#include "sim/study/diagnose/verdict/run_verdict.h"

/* Sets `both_ways` and `more_parts` of a run whose rate is impossible. */
gp_status gp_find_faster_set_ups(const gp_parameter_sources *sources, gp_run_verdict *run,
                                 gp_error *error);

/* The ways of running an all-reduce that its description leaves open. Some may be impossible. */
enum { GP_OPEN_ALGORITHMS = 4 };
size_t gp_open_algorithms(const gp_system *system, gp_settings changes[GP_OPEN_ALGORITHMS]);

/* An all-reduce that is too fast for the assumed algorithm is judged under one that can give it. */
gp_status gp_infer_algorithm(const gp_parameter_sources *sources, gp_run_verdict *run,
                             gp_error *error);

#endif
