/* Judging measurements against predictions, and finding what would account for a shortfall. */
#ifndef GP_SIM_STUDY_DIAGNOSE_DIAGNOSIS_H
#define GP_SIM_STUDY_DIAGNOSE_DIAGNOSIS_H

#include "sim/study/predict/predict.h"

enum { GP_MAX_CAUSES = 12, GP_MAX_NOTES = 10, GP_MAX_DIAGNOSED_RUNS = 200 };
enum { GP_MAX_RUN_VERDICTS = 2 * GP_MAX_DIAGNOSED_RUNS };

/* From best to worst. */
typedef enum gp_verdict {
    GP_AS_EXPECTED,
    GP_FAULTY, /* the figures pass, but the inputs show a fault by themselves */
    GP_EXPLAINED,
    GP_UNEXPLAINED,
    GP_IMPOSSIBLE,
} gp_verdict;

/* A change of set-up that reproduces the measurement. It is a thing to check, not a finding. */
typedef struct gp_likely_cause {
    gp_setting setting;
    gp_text value;
    gp_text question; /* "Has the PCIe slot trained at gen3x4, not gen3x8?" */
    gp_text check;    /* the command that would confirm it, and what to look for */
    double predicted; /* with that change, in the measurement's metric */
    double weight;    /* for ranking only */
} gp_likely_cause;

typedef struct gp_notes {
    gp_text items[GP_MAX_NOTES]; /* sentences, with their full stops */
    size_t count;
} gp_notes;

/* One run, judged at its largest size. */
typedef struct gp_run_verdict {
    gp_text name; /* the run's case, or its file, or its benchmark */
    gp_settings given;
    gp_settings inferred; /* changes to `given` without which the model would deny the figure */
    gp_prediction prediction;
    bool skips_path_record; /* it did not connect through rdma_cm */
    gp_metric metric;
    double measured;
    char unit[16]; /* in which the user has the figure: their own, or the benchmark's; or empty */
    gp_estimate expected;
    gp_estimate healthy;  /* if every assumption holds, and credits are ample */
    bool needs_bad_guess; /* the figure is in the prediction's range, but not a healthy one */
    bool lacks_credits;   /* that is the first cause */
    bool has_short_run;   /* the table has the same run over a short cable */
    double with_one_lane; /* then what one virtual lane would give, or 0 if it has only one */
    double best_possible; /* the most, or for a latency the least, that the path allows */
    gp_verdict verdict;
    gp_text summary;                       /* the verdict in sentences */
    gp_likely_cause causes[GP_MAX_CAUSES]; /* likeliest first */
    size_t cause_count;
    gp_notes notes;       /* what else the figures show */
    gp_notes next_checks; /* of things that the model leaves out */
    size_t table_run;     /* its index among the table's runs */
} gp_run_verdict;

typedef struct gp_diagnosis {
    /* In the table's order: one for each run that has a result, or two if its repeats differ. */
    gp_run_verdict *runs;
    size_t count;
    size_t worst;      /* the run with the worst verdict */
    gp_notes findings; /* faults that need no figure; the caller adds those of its inputs */
} gp_diagnosis;

/* Each run's settings are merged over `base`. Free the result if this succeeds. */
gp_status gp_diagnose(const gp_parameter_sources *sources, const gp_settings *base,
                      const gp_measurements *table, gp_diagnosis *diagnosis, gp_error *error);
void gp_diagnosis_free(gp_diagnosis *diagnosis);

/* The first judgement of the run that holds this row, which must be of the diagnosed table. */
const gp_run_verdict *gp_verdict_on_row(const gp_diagnosis *diagnosis, const gp_measurement *row);

/* The worst run's, but never as expected beside a finding. There may be no run. */
gp_verdict gp_diagnosis_verdict(const gp_diagnosis *diagnosis);

/* The set-up to explain beside a run's verdict: `given` with `inferred`. */
gp_settings gp_inferred_set_up(const gp_run_verdict *run);

/* "as-expected", "faulty", "explained", "unexplained" or "impossible". */
const char *gp_verdict_name(gp_verdict verdict);

#endif
