/* What validation found, and ranges are made from: the errors and run counts of data/accuracy.ini.
 */
#ifndef GP_SIM_STUDY_RANGE_TABLE_H
#define GP_SIM_STUDY_RANGE_TABLE_H

#include <stdio.h>

#include "model/bounds.h"

enum { GP_LARGE_MESSAGE_BYTES = 65536, GP_LINK_FAMILIES = GP_ETHERNET + 1 };

/* What is measured. Accuracy is reported, and evidence counted, by class. */
typedef enum gp_accuracy_class {
    GP_CLASS_LARGE,
    GP_CLASS_SMALL,
    GP_CLASS_LATENCY,
    GP_CLASS_TRANSFER_TIME,
    GP_CLASS_IPOIB,
    GP_CLASSES,
} gp_accuracy_class;

/* What a prediction rests on. A wire is known far better than a core, so errors are kept apart. */
typedef enum gp_error_kind {
    GP_ERROR_LINK, /* large messages at the link's rate */
    GP_ERROR_BUS,  /* large messages held by PCIe, the adapter, credits or a window */
    GP_ERROR_KNEE, /* smaller messages held by any of those */
    GP_ERROR_CORE, /* a message rate */
    GP_ERROR_LATENCY,
    GP_ERROR_TRANSFER_TIME,
    GP_ERROR_IPOIB,
    GP_ERROR_KINDS,
} gp_error_kind;

/* Multiples of a predicted value: low <= 1 <= high. */
typedef struct gp_factors {
    double low, high;
} gp_factors;

typedef struct gp_range_table {
    gp_factors errors[GP_ERROR_KINDS];         /* of measured over predicted */
    size_t runs[GP_CLASSES][GP_LINK_FAMILIES]; /* by gp_speed */
} gp_range_table;

/* "large", "small", "latency", "transfer-time" or "ipoib"; and the same in words. */
const char *gp_accuracy_class_name(gp_accuracy_class category);
const char *gp_accuracy_class_title(gp_accuracy_class category);
gp_accuracy_class gp_accuracy_class_of(const gp_workload *work, gp_metric metric);

/* The kind of a rate that `limit` holds. */
gp_error_kind gp_limit_error_kind(const gp_workload *work, gp_limit limit);

/* Whether a metric is a time, or follows from one because messages go one at a time. */
bool gp_metric_is_timed(const gp_workload *work, gp_metric metric);
gp_error_kind gp_error_kind_of(const gp_workload *work, gp_metric metric, gp_limit tightest);

/* "QDR", or "RoCE" for every Ethernet speed. */
gp_text gp_link_family_name(gp_speed speed);

gp_status gp_range_table_load(gp_range_table *table, gp_error *error);
gp_status gp_range_table_parse(const char *name, const char *text, gp_range_table *table,
                               gp_error *error);
void gp_range_table_write(const gp_range_table *table, FILE *stream);

#endif
