/* Judging measurements against predictions, and finding what would account for a shortfall. */
#ifndef GP_SIM_STUDY_DIAGNOSE_DIAGNOSIS_H
#define GP_SIM_STUDY_DIAGNOSE_DIAGNOSIS_H

#include "sim/study/diagnose/run_verdict.h"
#include "sim/study/diagnose/select_rows.h"

typedef struct gp_diagnosis {
    /* In the table's order: one for each run that has a result, or two if its repeats differ. */
    gp_run_verdict *runs;
    size_t count;
    gp_run_verdict *worst; /* NULL if there is no run */
    /* The caller may add the faults that its files show with no figure, in their reader's words. */
    char *const *input_faults;
    size_t input_fault_count;
} gp_diagnosis;

/* The runs hold their whole set-ups, so of `given` only the size counts. The table may be empty.
 * Free the result if this succeeds; it points into `table`, and does not own its input faults. */
gp_status gp_diagnose(const gp_parameter_sources *sources, const gp_settings *given,
                      const gp_measurements *table, gp_diagnosis *diagnosis, gp_error *error);
void gp_diagnosis_free(gp_diagnosis *diagnosis);

/* Whether there is no run and no fault to give a verdict on. */
bool gp_diagnosis_is_empty(const gp_diagnosis *diagnosis);

/* The first verdict on the run that holds this row, which must be of the diagnosed table. */
gp_run_verdict *gp_verdict_on_row(const gp_diagnosis *diagnosis, const gp_measurement *row);

/* The worst run's, but never as expected beside a fault of the inputs. There may be no run. */
gp_verdict gp_diagnosis_verdict(const gp_diagnosis *diagnosis);

#endif
