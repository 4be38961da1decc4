#include "sim/study/range_table.h"

#include <stdlib.h>
#include <string.h>

#include "model/embedded.h"
#include "model/ini_file.h"

#define TABLE_FILE "data/accuracy.ini"
#define ERRORS_SECTION "measured over predicted"
#define RUNS_SECTION "runs "

enum { TABLE_FORMAT = 1 };

static const char *const KIND_NAMES[GP_ERROR_KINDS] = {
    "link", "bus", "knee", "core", "latency", "transfer-time", "ipoib",
};

const char *gp_accuracy_class_name(gp_accuracy_class category)
{
    static const char *const NAMES[GP_CLASSES] = {"large", "small", "latency", "transfer-time",
                                                  "ipoib"};
    return NAMES[category];
}

const char *gp_accuracy_class_title(gp_accuracy_class category)
{
    static const char *const TITLES[GP_CLASSES] = {"bandwidth from 64 KiB",
                                                   "bandwidth below 64 KiB", "latency below 64 KiB",
                                                   "transfer time from 64 KiB", "TCP over IPoIB"};
    return TITLES[category];
}

gp_accuracy_class gp_accuracy_class_of(const gp_workload *work, gp_metric metric)
{
    const bool is_large = work->size_bytes >= GP_LARGE_MESSAGE_BYTES;
    if (work->pattern == GP_TCP_STREAM)
        return GP_CLASS_IPOIB;
    if (metric == GP_LATENCY)
        return is_large ? GP_CLASS_TRANSFER_TIME : GP_CLASS_LATENCY;
    return is_large ? GP_CLASS_LARGE : GP_CLASS_SMALL;
}

gp_error_kind gp_limit_error_kind(const gp_workload *work, gp_limit limit)
{
    if (limit == GP_LIMIT_CORE || limit == GP_LIMIT_MESSAGE_RATE || limit == GP_LIMIT_ONLOAD)
        return work->pattern == GP_TCP_STREAM ? GP_ERROR_IPOIB : GP_ERROR_CORE;
    if (work->size_bytes < GP_LARGE_MESSAGE_BYTES)
        return GP_ERROR_KNEE;
    return gp_limit_bottleneck(limit) == GP_BY_LINK ? GP_ERROR_LINK : GP_ERROR_BUS;
}

bool gp_metric_is_timed(const gp_workload *work, gp_metric metric)
{
    return metric == GP_LATENCY || work->pattern == GP_ONE_AT_A_TIME ||
           work->pattern == GP_MPI_PING_PONG || (work->pattern == GP_PING_PONG && work->qps == 1);
}

gp_error_kind gp_error_kind_of(const gp_workload *work, gp_metric metric, gp_limit tightest)
{
    if (work->pattern == GP_TCP_STREAM)
        return GP_ERROR_IPOIB;
    if (!gp_metric_is_timed(work, metric))
        return gp_limit_error_kind(work, tightest);
    return work->size_bytes < GP_LARGE_MESSAGE_BYTES ? GP_ERROR_LATENCY : GP_ERROR_TRANSFER_TIME;
}

gp_text gp_link_family_name(gp_speed speed)
{
    return speed == GP_ETHERNET ? gp_text_of("RoCE")
                                : gp_link_generation((gp_link){.speed = speed, .width = 4});
}

static gp_status take_errors(gp_range_table *table, const gp_ini_entry *entry, gp_error *error)
{
    for (gp_error_kind kind = 0; kind < GP_ERROR_KINDS; kind++) {
        if (strcmp(entry->key, KIND_NAMES[kind]) != 0)
            continue;
        gp_text copy = gp_text_of("%s", entry->value);
        char *high = copy.text;
        const char *low = strsep(&high, " ");
        gp_factors *factors = &table->errors[kind];
        GP_TRY(gp_quantity_parse(low, GP_SHARE, &factors->low, error));
        return gp_quantity_parse(high ? high : "", GP_SHARE, &factors->high, error);
    }
    return GP_REFUSE(error, "unknown kind of error '%s'", entry->key);
}

static gp_status take_runs(gp_range_table *table, const gp_ini_entry *entry, gp_error *error)
{
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++) {
        if (strcmp(entry->section + strlen(RUNS_SECTION), gp_accuracy_class_name(category)) != 0)
            continue;
        gp_link link = {.speed = GP_ETHERNET};
        if (strcmp(entry->key, "RoCE") != 0)
            GP_TRY(gp_link_parse(entry->key, &link, error));
        table->runs[category][link.speed] = strtoul(entry->value, NULL, 10);
        return GP_OK;
    }
    return GP_REFUSE(error, "unknown section [%s]", entry->section);
}

static gp_status take_entry(void *table, const gp_ini_entry *entry, gp_error *error)
{
    if (strcmp(entry->section, ERRORS_SECTION) == 0)
        return take_errors(table, entry, error);
    if (strncmp(entry->section, RUNS_SECTION, strlen(RUNS_SECTION)) == 0)
        return take_runs(table, entry, error);
    return gp_format_check(entry->value, TABLE_FORMAT, error);
}

gp_status gp_range_table_parse(const char *name, const char *text, gp_range_table *table,
                               gp_error *error)
{
    *table = (gp_range_table){0};
    GP_TRY(gp_ini_read_text(name, text, take_entry, table, error));
    for (gp_error_kind kind = 0; kind < GP_ERROR_KINDS; kind++) {
        const gp_factors factors = table->errors[kind];
        if (!(factors.low > 0 && factors.low <= 1 && factors.high >= 1))
            return GP_REFUSE(error, "%s: '%s' needs two factors around 1", name, KIND_NAMES[kind]);
    }
    return GP_OK;
}

gp_status gp_range_table_load(gp_range_table *table, gp_error *error)
{
    const char *text = gp_embedded_text(TABLE_FILE);
    return gp_range_table_parse(TABLE_FILE, text, table, error) == GP_OK ? GP_OK : GP_FAILED;
}

void gp_range_table_write(const gp_range_table *table, FILE *stream)
{
    fprintf(stream, "format = %d\n\n[%s]\n", TABLE_FORMAT, ERRORS_SECTION);
    for (gp_error_kind kind = 0; kind < GP_ERROR_KINDS; kind++)
        fprintf(stream, "%s = %.1f%% %.1f%%\n", KIND_NAMES[kind], 100 * table->errors[kind].low,
                100 * table->errors[kind].high);
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++) {
        fprintf(stream, "\n[%s%s]\n", RUNS_SECTION, gp_accuracy_class_name(category));
        for (gp_speed speed = 0; speed <= GP_ETHERNET; speed++)
            if (table->runs[category][speed] > 0)
                fprintf(stream, "%s = %zu\n", gp_link_family_name(speed).text,
                        table->runs[category][speed]);
    }
}
