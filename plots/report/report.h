/* A report on one set-up: the answer, the figures that bear it out, and all that it rests on. */
#ifndef GP_PLOTS_REPORT_REPORT_H
#define GP_PLOTS_REPORT_REPORT_H

#include "model/base/strings.h"
#include "plots/document/document.h"
#include "sim/study/diagnose/explain.h"

enum { GP_REPORT_SCENARIOS = 8 };

typedef struct gp_report_scenario {
    const char *path;
    const gp_settings *given;
} gp_report_scenario;

typedef struct gp_report_file {
    const char *role; /* "scenario", "profile" and so on */
    const char *path;
} gp_report_file;

/* All of its text may be anyone's. */
typedef struct gp_report_request {
    const gp_parameter_sources *sources;
    const char *title;                   /* or NULL */
    gp_settings given;                   /* the set-up, where no measured run is */
    const gp_measurements *measurements; /* may be empty; each run has rows and its whole set-up */
    const gp_warnings *warnings;         /* from reading the files */
    const gp_notes *findings;            /* faults that the files show, or NULL */
    gp_report_scenario scenarios[GP_REPORT_SCENARIOS]; /* compared, if there are several */
    size_t scenario_count;
    const gp_report_file *files;
    size_t file_count;
    char *const *arguments; /* of the command, after the program's name */
    size_t argument_count;
} gp_report_request;

typedef struct gp_report {
    const gp_report_request *request;
    gp_diagnosis diagnosis; /* of the measured runs, if any */
    gp_settings subject;    /* the set-up that the report is about */
    gp_explanation explanation;
    gp_document document;
    gp_strings pool; /* sentences, while the report is built */
} gp_report;

/* `request` must outlive the report. Free it whether or not this succeeds. */
gp_status gp_report_build(const gp_report_request *request, gp_report *report, gp_error *error);
void gp_report_free(gp_report *report);

#endif
