/* The report's sections, each of which adds its blocks to the document, and what they share. */
#ifndef GP_PLOTS_REPORT_SECTIONS_H
#define GP_PLOTS_REPORT_SECTIONS_H

#include "model/base/strings.h"
#include "plots/document/document.h"
#include "sim/study/diagnose/explain.h"
#include "sim/study/sweep/comparison.h"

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
    const gp_findings *findings;         /* of the files; may be NULL */
    const gp_scenario *scenarios;        /* compared, if there are several */
    size_t scenario_count;
    const gp_report_file *files;
    size_t file_count;
    char *const *arguments; /* of the command, after the program's name */
    size_t argument_count;
} gp_report_request;

/* What the report opens with. If several apply, it is the first. */
typedef enum gp_report_lead {
    GP_LEAD_VERDICT,
    GP_LEAD_COMPARISON,
    GP_LEAD_REACH,
    GP_LEAD_PREDICTION,
} gp_report_lead;

typedef struct gp_report {
    const gp_report_request *request;
    gp_diagnosis diagnosis;      /* of the measured runs, if any */
    gp_settings subject;         /* the set-up that the report is about */
    const gp_run_verdict *chief; /* the run that has it, or NULL */
    gp_explanation explanation;
    gp_report_lead lead;
    size_t answer_block; /* of the document, with the subject's prediction */
    /* For each setting that was resolved as given, but that the user did not give: its source. */
    const char *chosen_by[GP_SETTING_COUNT];
    gp_document document;
    bool is_partial; /* the job was cancelled, so sections are missing */
    gp_strings pool; /* sentences, while the report is built */
} gp_report;

typedef gp_status gp_report_section(gp_report *report, gp_error *error);
gp_report_section gp_report_add_scenarios, gp_report_add_sizes, gp_report_add_node,
    gp_report_add_distance, gp_report_add_hardware, gp_report_add_measurements;
void gp_report_add_title(gp_report *report);
void gp_report_add_verdict(gp_report *report);
void gp_report_add_evidence(gp_report *report); /* the part of that which needs no verdict */
void gp_report_add_answer(gp_report *report);
void gp_report_add_fixes(gp_report *report);
void gp_report_add_loss_breakdown(gp_report *report);
void gp_report_add_inputs(gp_report *report, const char *heading);
void gp_report_add_command(gp_report *report); /* the last part of that alone */

/* Ends a section that began at block `first` and gave `status`. If the job was cancelled, the
 * section is dropped, and the report says at its top that it is partial. */
gp_status gp_report_end_section(gp_report *report, size_t first, gp_status status);

/* A scenario's path, without the folders that all share and without ".ini". */
const char *gp_report_scenario_name(gp_report *report, size_t index);

/* A warning as a sentence, after its `lead`. */
void gp_report_add_warning(gp_report *report, const char *lead, const char *warning);

/* The subject's hardware and MTU, under another benchmark with its defaults, on one port. */
gp_settings gp_report_under(const gp_report *report, const char *benchmark);

/* Puts a sentence before the prediction's headline. */
void gp_report_prefix_answer(gp_report *report, const char *sentence);

/* The range that a run was found to meet or miss. */
gp_estimate gp_report_expected(const gp_run_verdict *run);

/* Whether a run is not as expected, or an input shows a fault. */
bool gp_report_has_fault(const gp_report *report);

bool gp_report_has_long_cable(const gp_report *report);
bool gp_report_has_several_ports(const gp_report *report);

/* Whether the subject keeps many messages in flight. If not, its goodput says nothing of what the
 * path can carry, and gp_report_stream is ib_write_bw in its place. */
bool gp_report_streams(const gp_report *report);
gp_settings gp_report_stream(const gp_report *report);

/* A sentence that says so, with a space before it; or nothing. */
const char *gp_report_stream_note(const gp_report *report);

#endif
