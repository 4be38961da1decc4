/* A diagnosis in words. */
#ifndef GP_SIM_PRESENT_TEXT_VERDICT_H
#define GP_SIM_PRESENT_TEXT_VERDICT_H

#include "model/base/strings.h"
#include "sim/study/diagnose/diagnosis.h"

/* "as-expected", "faulty", "explained", "unexplained" or "impossible". */
const char *gp_verdict_name(gp_verdict verdict);

/* Its case, or its file and line. */
const char *gp_run_name(gp_strings *pool, const gp_run_verdict *run);

/* The unit in which the user has the figure: their own, or the benchmark's; or empty. */
const char *gp_printed_unit(const gp_run_verdict *run);

/* A figure in that unit: "1342 MiB/s". */
gp_text gp_figure_as_printed(const gp_run_verdict *run, double value);

const char *gp_verdict_summary(gp_strings *pool, const gp_run_verdict *run);

/* What limits a run whose figure passes, in a sentence that the figure does not contradict. */
const char *gp_verdict_reason(gp_strings *pool, const gp_run_verdict *run);

#endif
