/* The words of a run: its summary, its notes, and what to check beyond the model. */
#ifndef GP_SIM_STUDY_DIAGNOSE_ADVICE_H
#define GP_SIM_STUDY_DIAGNOSE_ADVICE_H

#include "sim/study/diagnose/diagnosis.h"

/* A sentence that does not fit is dropped. */
void gp_notes_add(gp_notes *notes, gp_text sentence);

/* For a run that has its verdict and causes. `run_flags` are GP_RUN_LOOPBACK and so on. */
gp_status gp_advise(const gp_parameter_sources *sources, unsigned run_flags, gp_run_verdict *run,
                    gp_error *error);

/* Notes on `slower` how it differs from a faster run of the same benchmark and size. */
void gp_advise_comparison(const gp_run_verdict *faster, gp_run_verdict *slower);

/* Notes how many of a run's `other` sizes were too `slow`, and between which sizes. */
void gp_advise_on_sizes(size_t other, size_t slow, double smallest_bytes, double largest_bytes,
                        gp_run_verdict *run);

/* Notes which assumption the figure disproves, before the run's prediction follows `inferred`. */
void gp_advise_on_disproof(gp_run_verdict *run);

/* Whether the figure is faster than its prediction by more than noise. */
bool gp_beats_prediction(const gp_run_verdict *run);

/* What binds a run whose figure passes, in a sentence that the figure does not contradict. */
gp_text gp_verdict_reason(const gp_run_verdict *run);

/* A figure in the run's own unit: "1342 MiB/s". */
gp_text gp_figure_as_printed(const gp_run_verdict *run, double value);

#endif
