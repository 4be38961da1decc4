/* What validation found, and ranges are made from: the errors and run counts of data/accuracy.ini.
 */
#ifndef GP_SIM_STUDY_UNCERTAINTY_RANGE_TABLE_H
#define GP_SIM_STUDY_UNCERTAINTY_RANGE_TABLE_H

#include <stdio.h>

#include "model/bounds/bounds.h"

enum {
    GP_LARGE_MESSAGE_BYTES = 65536,
    GP_LARGE_COLLECTIVE_BYTES = 64 << 20,
    GP_LINK_FAMILIES = GP_ETHERNET + 1
};

/* What is measured. Accuracy is reported, and evidence counted, by class. */
typedef enum gp_accuracy_class {
    GP_CLASS_LARGE,
    GP_CLASS_SMALL,
    GP_CLASS_LATENCY,
    GP_CLASS_TRANSFER_TIME,
    GP_CLASS_IPOIB,
    GP_CLASS_FAR_GPU, /* large messages between a GPU and an adapter, through a root complex */
    GP_CLASS_COLLECTIVE,
    GP_CLASS_SMALL_COLLECTIVE,
    GP_CLASSES,
} gp_accuracy_class;

/* What limits a prediction. A wire is known far better than a core, so errors are kept apart; but
 * by nothing else, so that no kind can be drawn round a known miss. */
typedef enum gp_error_kind {
    GP_ERROR_LINK,
    GP_ERROR_SLOT,
    GP_ERROR_ADAPTER, /* its data path, tags, credits or window, which no vendor publishes */
    GP_ERROR_ROOT,    /* held by a root complex or the link between sockets */
    GP_ERROR_KNEE,    /* any of the first three, with messages too small to reach it fully */
    GP_ERROR_CORE,    /* a core, or a message rate */
    GP_ERROR_LATENCY, /* the time of a message of one packet; the only kind that is not a rate */
    GP_ERROR_IPOIB,
    GP_ERROR_COLLECTIVE, /* these two are as the classes, unless a root complex or channels limit */
    GP_ERROR_SMALL_COLLECTIVE,
    GP_ERROR_KINDS,
} gp_error_kind;

/* Multiples of a predicted value: low <= 1 <= high. */
typedef struct gp_factors {
    double low, high;
} gp_factors;

/* Over the runs of one class. A run's error is the median of |predicted / measured - 1| over its
 * sizes, so a long sweep counts once. */
typedef struct gp_score {
    size_t runs;
    double median, percentile_90; /* of the runs' errors */
    double coverage;              /* the mean share of a run's points that lie in their range */
    double width;                 /* the median range, as a share of the measurement */
} gp_score;

typedef struct gp_range_table {
    gp_factors errors[GP_ERROR_KINDS];         /* of measured over predicted */
    size_t runs[GP_CLASSES][GP_LINK_FAMILIES]; /* by gp_speed */
    gp_score held_out[GP_CLASSES]; /* with each source left out of the fit that predicts it */
} gp_range_table;

/* "large", "small", "latency", "transfer-time", "ipoib", "far-gpu", "collective" or
 * "collective-small"; and the same in words. */
const char *gp_accuracy_class_name(gp_accuracy_class category);
const char *gp_accuracy_class_title(gp_accuracy_class category);
gp_accuracy_class gp_accuracy_class_of(const gp_system *system, gp_metric metric);

/* The kind of a rate that `limit` holds. */
gp_error_kind gp_limit_error_kind(const gp_system *system, gp_limit limit);

/* Whether a metric is a time, or follows from one because messages go one at a time. */
bool gp_metric_is_timed(const gp_workload *work, gp_metric metric);

/* Whether a limit slows the bytes of a lone message, and the tightest of those that do. */
bool gp_limit_slows_bytes(gp_limit limit);
gp_limit gp_narrowest_limit(const gp_bounds *bounds);

/* The kind that a measurement's error belongs to. */
gp_error_kind gp_error_kind_of(const gp_system *system, const gp_bounds *bounds, gp_metric metric);

/* Whether messages are too small to show a rate of this kind alone. Their errors are partly the
 * core's or the latency's, and so describe neither. */
bool gp_is_on_knee(const gp_workload *work, gp_metric metric, gp_error_kind kind);

/* "QDR", or "RoCE" for every Ethernet speed. */
gp_text gp_link_family_name(gp_speed speed);

gp_status gp_range_table_load(gp_range_table *table, gp_error *error);
gp_status gp_range_table_parse(const char *name, const char *text, gp_range_table *table,
                               gp_error *error);
void gp_range_table_write(const gp_range_table *table, FILE *stream);

#endif
