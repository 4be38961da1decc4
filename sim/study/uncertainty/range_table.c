#include "sim/study/uncertainty/range_table.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/embedded.h"
#include "model/io/ini_file.h"

#define TABLE_FILE "data/accuracy.ini"
#define ERRORS_SECTION "measured over predicted"
#define SCORE_KEY "held-out"

enum { TABLE_FORMAT = 1, ONE_PACKET_BYTES = 4096, LONG_TRANSFER_BYTES = 1 << 20 };

static const char *const KIND_NAMES[GP_ERROR_KINDS] = {
    "link", "slot",    "adapter", "root-complex", "knee",
    "core", "latency", "ipoib",   "collective",   "collective-small",
};

const char *gp_accuracy_class_name(gp_accuracy_class category)
{
    static const char *const NAMES[GP_CLASSES] = {"large",         "small",           "latency",
                                                  "transfer-time", "ipoib",           "far-gpu",
                                                  "collective",    "collective-small"};
    return NAMES[category];
}

const char *gp_accuracy_class_title(gp_accuracy_class category)
{
    static const char *const TITLES[GP_CLASSES] = {
        "bandwidth from 64 KiB",     "bandwidth below 64 KiB",  "latency below 64 KiB",
        "transfer time from 64 KiB", "TCP over IPoIB",          "far GPU from 64 KiB",
        "collectives from 64 MiB",   "collectives below 64 MiB"};
    return TITLES[category];
}

gp_accuracy_class gp_accuracy_class_of(const gp_system *system, gp_metric metric)
{
    const gp_workload *work = &system->work;
    const bool is_large = work->size_bytes >= GP_LARGE_MESSAGE_BYTES;
    if (work->pattern == GP_TCP_STREAM)
        return GP_CLASS_IPOIB;
    if (work->pattern == GP_COLLECTIVE)
        return work->size_bytes >= GP_LARGE_COLLECTIVE_BYTES ? GP_CLASS_COLLECTIVE
                                                             : GP_CLASS_SMALL_COLLECTIVE;
    if (metric == GP_LATENCY)
        return is_large ? GP_CLASS_TRANSFER_TIME : GP_CLASS_LATENCY;
    if (is_large && gp_has_far_gpu(system))
        return GP_CLASS_FAR_GPU;
    return is_large ? GP_CLASS_LARGE : GP_CLASS_SMALL;
}

static gp_error_kind kind_of_part(const gp_system *system, gp_limit limit)
{
    if (limit == GP_LIMIT_PEER_TO_PEER || limit == GP_LIMIT_ORDERED_WRITES ||
        limit == GP_LIMIT_SOCKET_LINK)
        return GP_ERROR_ROOT;
    if (limit == GP_LIMIT_CORE || limit == GP_LIMIT_STAGING || limit == GP_LIMIT_MESSAGE_RATE ||
        limit == GP_LIMIT_ONLOAD)
        return system->work.pattern == GP_TCP_STREAM ? GP_ERROR_IPOIB : GP_ERROR_CORE;
    /* MPI's window waits for its own messages to cross the wire, and for little else. */
    if (gp_limit_bottleneck(limit) == GP_BY_LINK ||
        (limit == GP_LIMIT_WINDOW && system->work.pattern == GP_MPI_WINDOW))
        return GP_ERROR_LINK;
    return limit == GP_LIMIT_SOURCE_PCIE || limit == GP_LIMIT_SINK_PCIE ||
                   gp_limit_is_node_link(limit)
               ? GP_ERROR_SLOT
               : GP_ERROR_ADAPTER;
}

gp_error_kind gp_limit_error_kind(const gp_system *system, gp_limit limit)
{
    const gp_error_kind kind = kind_of_part(system, limit);
    const bool is_small = system->work.size_bytes < GP_LARGE_MESSAGE_BYTES &&
                          !gp_metric_is_timed(&system->work, GP_GOODPUT);
    return kind < GP_ERROR_ROOT && is_small && system->work.pattern != GP_TCP_STREAM ? GP_ERROR_KNEE
                                                                                     : kind;
}

bool gp_metric_is_timed(const gp_workload *work, gp_metric metric)
{
    if (work->pattern == GP_COLLECTIVE)
        return false; /* its time and its rate say the same */
    if (work->pattern == GP_PING_PONG)
        return work->qps == 1; /* several share the run's time, which follows from their rate */
    return metric == GP_LATENCY || work->pattern == GP_ONE_AT_A_TIME ||
           work->pattern == GP_MPI_PING_PONG;
}

bool gp_limit_slows_bytes(gp_limit limit)
{
    return limit != GP_LIMIT_WINDOW && limit != GP_LIMIT_MESSAGE_RATE && limit != GP_LIMIT_CORE &&
           limit != GP_LIMIT_STAGING && limit != GP_LIMIT_LOSS;
}

gp_limit gp_narrowest_limit(const gp_bounds *bounds)
{
    gp_limit narrowest = GP_LIMIT_WIRE;
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        if (gp_limit_slows_bytes(limit) && bounds->limit_bps[limit] < bounds->limit_bps[narrowest])
            narrowest = limit;
    return narrowest;
}

/* A channel is a processor that copies, and is known no better than a core. */
static gp_error_kind collective_error_kind(const gp_system *system, gp_limit tightest)
{
    if (gp_limit_error_kind(system, tightest) == GP_ERROR_ROOT)
        return GP_ERROR_ROOT;
    if (system->work.size_bytes < GP_LARGE_COLLECTIVE_BYTES)
        return GP_ERROR_SMALL_COLLECTIVE;
    return tightest == GP_LIMIT_CHANNELS ? GP_ERROR_CORE : GP_ERROR_COLLECTIVE;
}

gp_error_kind gp_error_kind_of(const gp_system *system, const gp_bounds *bounds, gp_metric metric)
{
    const gp_workload *work = &system->work;
    if (work->pattern == GP_TCP_STREAM)
        return GP_ERROR_IPOIB;
    if (work->pattern == GP_COLLECTIVE)
        return collective_error_kind(system, bounds->tightest);
    if (!gp_metric_is_timed(work, metric))
        return gp_limit_error_kind(system, bounds->tightest);
    return work->size_bytes <= ONE_PACKET_BYTES
               ? GP_ERROR_LATENCY
               : gp_limit_error_kind(system, gp_narrowest_limit(bounds));
}

bool gp_is_on_knee(const gp_workload *work, gp_metric metric, gp_error_kind kind)
{
    const bool is_late = gp_metric_is_timed(work, metric) || kind == GP_ERROR_ROOT;
    return kind < GP_ERROR_KNEE &&
           work->size_bytes < (is_late ? LONG_TRANSFER_BYTES : GP_LARGE_MESSAGE_BYTES);
}

gp_text gp_link_family_name(gp_speed speed)
{
    return speed == GP_ETHERNET ? gp_text_of("RoCE")
                                : gp_link_generation((gp_link){.speed = speed, .width = 4});
}

/* Reads `count` quantities that spaces part. */
static gp_status parse_shares(const char *text, double *const *shares, size_t count,
                              gp_error *error)
{
    gp_text copy = gp_text_of("%s", text);
    char *rest = copy.text;
    for (size_t i = 0; i < count; i++)
        GP_TRY(gp_quantity_parse(rest ? strsep(&rest, " ") : "", GP_SHARE, shares[i], error));
    return GP_OK;
}

static gp_status take_errors(gp_range_table *table, const gp_ini_entry *entry, gp_error *error)
{
    for (gp_error_kind kind = 0; kind < GP_ERROR_KINDS; kind++) {
        double *const shares[] = {&table->errors[kind].low, &table->errors[kind].high};
        if (strcmp(entry->key, KIND_NAMES[kind]) == 0)
            return parse_shares(entry->value, shares, GP_COUNT(shares), error);
    }
    return GP_REFUSE(error, "unknown kind of error '%s'", entry->key);
}

static gp_status take_of_class(gp_range_table *table, gp_accuracy_class category,
                               const gp_ini_entry *entry, gp_error *error)
{
    gp_score *score = &table->held_out[category];
    double *const shares[] = {&score->median, &score->percentile_90, &score->coverage,
                              &score->width};
    if (strcmp(entry->key, SCORE_KEY) == 0)
        return parse_shares(entry->value, shares, GP_COUNT(shares), error);
    gp_link link = {.speed = GP_ETHERNET};
    if (strcmp(entry->key, "RoCE") != 0)
        GP_TRY(gp_link_parse(entry->key, &link, error));
    table->runs[category][link.speed] = strtoul(entry->value, NULL, 10);
    score->runs += table->runs[category][link.speed];
    return GP_OK;
}

static gp_status take_entry(void *table, const gp_ini_entry *entry, gp_error *error)
{
    if (strcmp(entry->section, ERRORS_SECTION) == 0)
        return take_errors(table, entry, error);
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++)
        if (strcmp(entry->section, gp_accuracy_class_name(category)) == 0)
            return take_of_class(table, category, entry, error);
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
    fputs("# Written by `make catalogue`, from fits that each leave one source out.\n"
          "# First, for each kind of prediction, the two ends of its 90% range. Then, for each "
          "class,\n"
          "# the median and 90th percentile error, the ranges' coverage and width, and runs by "
          "link.\n",
          stream);
    fprintf(stream, "format = %d\n\n[%s]\n", TABLE_FORMAT, ERRORS_SECTION);
    for (gp_error_kind kind = 0; kind < GP_ERROR_KINDS; kind++)
        fprintf(stream, "%s = %.1f%% %.1f%%\n", KIND_NAMES[kind], 100 * table->errors[kind].low,
                100 * table->errors[kind].high);
    for (gp_accuracy_class category = 0; category < GP_CLASSES; category++) {
        const gp_score *score = &table->held_out[category];
        fprintf(stream, "\n[%s]\n%s = %.1f%% %.1f%% %.1f%% %.1f%%\n",
                gp_accuracy_class_name(category), SCORE_KEY, 100 * score->median,
                100 * score->percentile_90, 100 * score->coverage, 100 * score->width);
        for (gp_speed speed = 0; speed <= GP_ETHERNET; speed++)
            if (table->runs[category][speed] > 0)
                fprintf(stream, "%s = %zu\n", gp_link_family_name(speed).text,
                        table->runs[category][speed]);
    }
}
