/* A table of measured results. Rows of one run share its set-up. Zero it to start. */
#ifndef GP_MODEL_EVIDENCE_MEASUREMENTS_H
#define GP_MODEL_EVIDENCE_MEASUREMENTS_H

#include "model/settings/settings.h"

enum { GP_MAX_MEASUREMENTS = 2000000, GP_MAX_RUNS = 100000 };

typedef enum gp_metric { GP_GOODPUT, GP_MESSAGE_RATE, GP_LATENCY, GP_METRICS } gp_metric;

/* Reasons why a run may say nothing about the network. */
enum {
    GP_RUN_LOOPBACK = 1U << 0,
    GP_RUN_SOFTWARE_ROCE = 1U << 1,
    GP_RUN_GPU_MEMORY = 1U << 2,
    GP_RUN_ABORTED = 1U << 3,
    GP_RUN_SOCKETS = 1U << 4,       /* NCCL fell back to TCP */
    GP_RUN_WRONG_RESULTS = 1U << 5, /* the test's own check of its data failed */
};
enum { GP_RUN_FLAGS = 6 };

/* The name of the flag `1U << index`, such as "loopback". */
const char *gp_run_flag_name(size_t index);

typedef struct gp_label {
    char *name; /* case, health, group, inferred, source, or any other column */
    char *text;
} gp_label;

typedef struct gp_run {
    gp_settings settings; /* all but the size */
    unsigned flags;
    char *file;    /* where it was read, or NULL */
    char unit[16]; /* in which the user saw the results, if that is not the benchmark's usual one */
    gp_label *labels;
    size_t label_count;
} gp_run;

/* A run's flags, less `gpu-memory` once its settings say which end's buffer is on a GPU. Alone, as
 * the first release stored it, that flag keeps the run out of scores and fits. */
unsigned gp_run_unmodelled_flags(const gp_run *run);

typedef struct gp_measurement {
    size_t run;
    size_t line;           /* in the run's file, or 0 */
    double size_bytes;     /* 0 when not stated */
    bool is_empty_message; /* the size is a stated 0, as MPI tests begin with */
    gp_metric metric;
    double value;            /* bit/s, Hz or seconds, as the benchmark counts */
    double spread;           /* relative standard deviation over repeats, or 0 */
    double also[GP_METRICS]; /* what else the tool printed for the row, or 0 */
} gp_measurement;

typedef struct gp_measurements {
    gp_run *runs;
    size_t run_count, run_capacity;
    gp_measurement *rows;
    size_t row_count, row_capacity;
} gp_measurements;

/* The JSON key: "goodput_bps", "message_rate_hz" or "latency_s". */
const char *gp_metric_key(gp_metric metric);
gp_dimension gp_metric_dimension(gp_metric metric);

/* Reads "97.5 Gb/s", "7.4 Mpps" or "1.1 us"; the unit tells the metric. */
gp_status gp_measured_parse(const char *text, gp_metric *metric, double *value, gp_error *error);

/* Appends a run; its index is then run_count - 1. `file` is copied, and may be NULL. */
gp_status gp_measurements_add_run(gp_measurements *table, const gp_settings *settings,
                                  const char *file, gp_error *error);
gp_status gp_measurements_add_row(gp_measurements *table, const gp_measurement *row,
                                  gp_error *error);

/* If the last run repeats the set-up of the one before it, makes them one. Its rows must be last.
 */
void gp_measurements_join_last_run(gp_measurements *table);

/* Gives a row, and the later rows of its run, to a copy of the run that follows it. */
gp_status gp_measurements_split_run(gp_measurements *table, size_t first_row, gp_error *error);

/* For one that has no rows. */
void gp_measurements_drop_last_run(gp_measurements *table);

/* Drops the runs that `keep` turns down, with their rows. It is asked once about each, in order. */
gp_status gp_measurements_keep_runs(gp_measurements *table,
                                    bool (*keep)(gp_run *run, void *context), void *context,
                                    gp_error *error);
void gp_measurements_free(gp_measurements *table);

gp_status gp_run_set_label(gp_run *run, const char *name, const char *text, gp_error *error);
void gp_run_drop_label(gp_run *run, const char *name);

/* Empty when the run has no such label. */
const char *gp_run_label(const gp_run *run, const char *name);

/* The label `pair`: two different hosts or addresses in alphabetical order; otherwise empty. */
gp_text gp_pair_label(const char *one, const char *other);

/* A row's whole set-up: its run's settings and its size. */
gp_settings gp_measurement_settings(const gp_measurements *table, const gp_measurement *row);

/* perftest's "MB/sec" is 2^20 bytes a second. For a figure of its that was copied by hand, as
 * `text`, this gives the factor on the decimal reading, and warns of what is in doubt. */
double gp_copied_unit_factor(const char *text, const char *benchmark, gp_warnings *warnings);

/* Keeps the unit of a figure that was copied so, for the verdict to quote. */
void gp_run_note_unit(gp_run *run, const char *text, double copied_unit_factor);

#endif
