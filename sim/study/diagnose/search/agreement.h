/* How well a fault agrees with the other figures on a run's path: the rest of its sweep, and other
 * runs such as a latency. They tell apart faults that give the same plateau. */
#ifndef GP_SIM_STUDY_DIAGNOSE_SEARCH_AGREEMENT_H
#define GP_SIM_STUDY_DIAGNOSE_SEARCH_AGREEMENT_H

#include "sim/study/diagnose/verdict/context.h"

enum { GP_MAX_FURTHER_FIGURES = 10 };

typedef struct gp_further_figure {
    gp_settings set_up;
    gp_metric metric;
    double measured;
    double sound; /* its prediction without a fault */
    double scale; /* the misfit that halves a fault's weight */
    bool is_of_run;
} gp_further_figure;

typedef struct gp_further_figures {
    gp_further_figure items[GP_MAX_FURTHER_FIGURES];
    size_t count;
    gp_settings sound; /* the run's own set-up */
} gp_further_figures;

/* The logarithmic misfit that halves the weight of a prediction with this range. */
double gp_misfit_scale(gp_estimate estimate);

/* `sound` describes the run without the fault that is looked for. */
gp_status gp_further_figures_of(const gp_run_context *context, const gp_run_verdict *run,
                                const gp_settings *sound, gp_further_figures *figures,
                                gp_error *error);

/* Which other runs on the path a fault would slow. */
typedef enum gp_fault_reach { GP_NO_OTHER_RUN, GP_SOME_RUNS, GP_EVERY_RUN } gp_fault_reach;

gp_fault_reach gp_reach_of_fault(const gp_fault *fault);

/* From 1, for a fault that gives every figure exactly, to 0 for one that a figure is too fast for.
 */
gp_status gp_agreement_with(const gp_run_context *context, const gp_further_figures *figures,
                            const gp_settings *faulty, gp_fault_reach reach, double *agreement,
                            gp_error *error);

#endif
