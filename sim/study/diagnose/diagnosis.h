/* Judging measurements against predictions, and finding what would account for a shortfall. */
#ifndef GP_SIM_STUDY_DIAGNOSE_DIAGNOSIS_H
#define GP_SIM_STUDY_DIAGNOSE_DIAGNOSIS_H

#include "sim/study/diagnose/verdict/run_verdict.h"

enum { GP_MAX_DIAGNOSED_RUNS = 10000 };

typedef struct gp_diagnosis {
    /* In the table's order: one for each run that has a result, or more if its repeats differ. */
    gp_run_verdict *runs;
    size_t count;
    gp_run_verdict *worst; /* NULL if there is no run */
    const gp_findings *findings;
    gp_observed without_run; /* what those say, if there is none */
} gp_diagnosis;

/* The runs hold their whole set-ups, so of `given` only the size counts. The table may be empty,
 * and `findings` NULL. Free the result if this succeeds; it points into both. */
gp_status gp_diagnose(const gp_parameter_sources *sources, const gp_settings *given,
                      const gp_measurements *table, const gp_findings *findings,
                      gp_diagnosis *diagnosis, gp_error *error);
void gp_diagnosis_free(gp_diagnosis *diagnosis);

/* The worst run's, or that of the findings alone. */
const gp_observed *gp_diagnosis_observed(const gp_diagnosis *diagnosis);

/* Whether the inputs show a fault by themselves, whatever the figures are. */
bool gp_diagnosis_has_faults(const gp_diagnosis *diagnosis);

/* Whether there is no run and no fault to give a verdict on. */
bool gp_diagnosis_is_empty(const gp_diagnosis *diagnosis);

/* The first verdict on the run that holds this row, which must be of the diagnosed table. */
gp_run_verdict *gp_verdict_on_row(const gp_diagnosis *diagnosis, const gp_measurement *row);

/* The worst run's, but never as expected beside a fault of the inputs. There may be no run. */
gp_verdict gp_diagnosis_verdict(const gp_diagnosis *diagnosis);

#endif
