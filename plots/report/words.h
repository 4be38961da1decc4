/* Figures and sentences as the report prints them. */
#ifndef GP_PLOTS_REPORT_WORDS_H
#define GP_PLOTS_REPORT_WORDS_H

#include "goodput/goodput.h"
#include "model/base/strings.h"
#include "model/evidence/measurements.h"
#include "model/workload/benchmark.h"

/* A sentence written for a terminal, with "µs" for "us" and no break before a unit. */
const char *gp_typeset(gp_strings *pool, const char *sentence);

/* "18.5 Gb/s", and "13.0 to 27.4 Gb/s" in the same unit. */
gp_text gp_value_words(gp_metric metric, double value);
gp_text gp_range_words(gp_metric metric, gp_estimate estimate);

/* The same, but a collective's rate is in GB/s. */
gp_text gp_work_value_words(const gp_workload *work, gp_metric metric, double value);
gp_text gp_work_range_words(const gp_workload *work, gp_metric metric, gp_estimate estimate);

#endif
