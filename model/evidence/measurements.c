#include "model/evidence/measurements.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/base/names.h"

const char *gp_run_flag_name(size_t index)
{
    static const char *const NAMES[GP_RUN_FLAGS] = {"loopback", "software-roce", "gpu-memory",
                                                    "aborted",  "sockets",       "wrong-results"};
    return NAMES[index];
}

unsigned gp_run_unmodelled_flags(const gp_run *run)
{
    for (int end = 0; end < GP_ENDS; end++)
        if (gp_settings_given(&run->settings, gp_setting_at(GP_SET_MEMORY, end)) &&
            gp_value_at(&run->settings, GP_SET_MEMORY, end) == GP_GPU_MEMORY)
            return run->flags & ~(unsigned)GP_RUN_GPU_MEMORY;
    return run->flags;
}

const char *gp_metric_key(gp_metric metric)
{
    static const char *const KEYS[GP_METRICS] = {"goodput_bps", "message_rate_hz", "latency_s"};
    return KEYS[metric];
}

gp_dimension gp_metric_dimension(gp_metric metric)
{
    static const gp_dimension DIMENSIONS[GP_METRICS] = {GP_BIT_RATE, GP_FREQUENCY, GP_SECONDS};
    return DIMENSIONS[metric];
}

gp_status gp_measured_parse(const char *text, gp_metric *metric, double *value, gp_error *error)
{
    gp_text unit = gp_text_of("%s", text + strspn(text, "0123456789.,'+-eE \t"));
    for (gp_metric candidate = 0; candidate < GP_METRICS; candidate++) {
        if (gp_unit_scale(gp_trim(unit.text), gp_metric_dimension(candidate)) == 0)
            continue;
        GP_TRY(gp_quantity_parse(text, gp_metric_dimension(candidate), value, error));
        if (*value <= 0)
            return GP_REFUSE(error, "'%s' is not above zero, so it is no result", text);
        *metric = candidate;
        return GP_OK;
    }
    return GP_REFUSE(error,
                     "'%.64s' is not a result with its unit, such as 97.5 Gb/s, 1342 MiB/s, "
                     "7.4 Mpps or 1.1 us",
                     text);
}

double gp_copied_unit_factor(const char *text, const char *benchmark, gp_warnings *warnings)
{
    if (strncasecmp(benchmark, "ib_", 3) != 0 || !strstr(text, "MB/s"))
        return 1;
    const bool is_as_printed = strstr(text, "MB/sec") != NULL;
    gp_warn(warnings,
            is_as_printed
                ? "MB/sec is read as %s prints it, as 2^20 bytes a second; write MB/s for 10^6"
                : "MB/s is read as 10^6 bytes a second, but what %s prints as MB/sec is 2^20; "
                  "if the figure is from there, write MiB/s",
            benchmark);
    return is_as_printed ? 1.048576 : 1;
}

void gp_run_note_unit(gp_run *run, const char *text, double copied_unit_factor)
{
    snprintf(run->unit, sizeof run->unit, "%.15s",
             copied_unit_factor != 1 ? "MiB/s" : text + strspn(text, "0123456789.,+e "));
}

gp_status gp_measurements_add_run(gp_measurements *table, const gp_settings *settings,
                                  const char *file, gp_error *error)
{
    if (table->run_count == GP_MAX_RUNS)
        return GP_REFUSE(error, "more than %d runs; split the input", GP_MAX_RUNS);
    gp_run run = {.settings = *settings}; /* first, as `settings` may be an earlier run's */
    GP_TRY(GP_ARRAY_GROW(table->runs, table->run_count, table->run_capacity, error));
    if (file && !(run.file = strdup(file)))
        return GP_NO_MEMORY(error);
    table->runs[table->run_count++] = run;
    return GP_OK;
}

gp_status gp_measurements_add_row(gp_measurements *table, const gp_measurement *row,
                                  gp_error *error)
{
    if (table->row_count == GP_MAX_MEASUREMENTS)
        return GP_REFUSE(error, "more than %d results; split the input", GP_MAX_MEASUREMENTS);
    const gp_measurement copy = *row;
    GP_TRY(GP_ARRAY_GROW(table->rows, table->row_count, table->row_capacity, error));
    table->rows[table->row_count++] = copy;
    return GP_OK;
}

static void free_run(const gp_run *run)
{
    for (size_t label = 0; label < run->label_count; label++) {
        free(run->labels[label].name);
        free(run->labels[label].text);
    }
    free(run->labels);
    free(run->file);
}

static bool same_set_up(const gp_run *a, const gp_run *b)
{
    bool same = a->flags == b->flags && a->label_count == b->label_count &&
                strcmp(a->file ? a->file : "", b->file ? b->file : "") == 0;
    for (size_t i = 0; same && i < a->label_count; i++)
        same = strcmp(a->labels[i].text, gp_run_label(b, a->labels[i].name)) == 0;
    for (gp_setting setting = 0; same && setting < GP_SETTING_COUNT; setting++)
        same = a->settings.origin[setting] == b->settings.origin[setting] &&
               (!gp_settings_has(&a->settings, setting) ||
                gp_settings_same(&a->settings, setting, &b->settings, setting));
    return same;
}

void gp_measurements_drop_last_run(gp_measurements *table)
{
    free_run(&table->runs[--table->run_count]);
}

void gp_measurements_join_last_run(gp_measurements *table)
{
    const size_t last = table->run_count - 1;
    if (table->run_count < 2 || !same_set_up(&table->runs[last], &table->runs[last - 1]))
        return;
    for (size_t i = table->row_count; i > 0 && table->rows[i - 1].run == last; i--)
        table->rows[i - 1].run--;
    gp_measurements_drop_last_run(table);
}

gp_status gp_measurements_split_run(gp_measurements *table, size_t first_row, gp_error *error)
{
    const size_t at = table->rows[first_row].run;
    const gp_run whole = table->runs[at];
    GP_TRY(gp_measurements_add_run(table, &whole.settings, whole.file, error));
    gp_run *last = &table->runs[table->run_count - 1];
    last->flags = whole.flags;
    memcpy(last->unit, whole.unit, sizeof last->unit);
    for (size_t i = 0; i < whole.label_count; i++)
        GP_TRY(gp_run_set_label(last, whole.labels[i].name, whole.labels[i].text, error));
    const gp_run copy = *last;
    memmove(&table->runs[at + 2], &table->runs[at + 1], (table->run_count - at - 2) * sizeof copy);
    table->runs[at + 1] = copy;
    for (size_t i = 0; i < table->row_count; i++)
        table->rows[i].run +=
            table->rows[i].run > at || (table->rows[i].run == at && i >= first_row);
    return GP_OK;
}

gp_status gp_measurements_keep_runs(gp_measurements *table,
                                    bool (*keep)(gp_run *run, void *context), void *context,
                                    gp_error *error)
{
    size_t *moved_to = calloc(table->run_count + 1, sizeof *moved_to);
    if (!moved_to)
        return GP_NO_MEMORY(error);
    size_t runs = 0, rows = 0;
    for (size_t i = 0; i < table->run_count; i++) {
        moved_to[i] = keep(&table->runs[i], context) ? runs++ : SIZE_MAX;
        if (moved_to[i] == SIZE_MAX)
            free_run(&table->runs[i]);
        else if (moved_to[i] != i)
            table->runs[moved_to[i]] = table->runs[i];
    }
    for (size_t i = 0; i < table->row_count; i++) {
        gp_measurement row = table->rows[i];
        row.run = moved_to[row.run];
        if (row.run != SIZE_MAX)
            table->rows[rows++] = row;
    }
    table->run_count = runs;
    table->row_count = rows;
    free(moved_to);
    return GP_OK;
}

void gp_measurements_free(gp_measurements *table)
{
    for (size_t i = 0; i < table->run_count; i++)
        free_run(&table->runs[i]);
    free(table->runs);
    free(table->rows);
    *table = (gp_measurements){0};
}

static gp_label *find_label(const gp_run *run, const char *name)
{
    for (size_t i = 0; i < run->label_count; i++)
        if (gp_same_name(run->labels[i].name, name))
            return &run->labels[i];
    return NULL;
}

static gp_label *add_label(gp_run *run, const char *name)
{
    gp_label *labels = reallocarray(run->labels, run->label_count + 1, sizeof *labels);
    if (!labels)
        return NULL;
    run->labels = labels;
    labels[run->label_count] = (gp_label){.name = strdup(name)};
    return labels[run->label_count].name ? &labels[run->label_count++] : NULL;
}

gp_status gp_run_set_label(gp_run *run, const char *name, const char *text, gp_error *error)
{
    char *copy = strdup(text);
    gp_label *label = find_label(run, name);
    if (!copy || (!label && !(label = add_label(run, name)))) {
        free(copy);
        return GP_NO_MEMORY(error);
    }
    free(label->text);
    label->text = copy;
    return GP_OK;
}

void gp_run_drop_label(gp_run *run, const char *name)
{
    gp_label *label = find_label(run, name);
    if (!label)
        return;
    free(label->name);
    free(label->text);
    run->label_count--;
    memmove(label, label + 1, (size_t)(run->labels + run->label_count - label) * sizeof *label);
}

const char *gp_run_label(const gp_run *run, const char *name)
{
    const gp_label *label = find_label(run, name);
    return label ? label->text : "";
}

gp_text gp_pair_label(const char *one, const char *other)
{
    const int order = strcmp(one, other);
    if (!*one || !*other || order == 0)
        return (gp_text){""};
    return gp_text_of("%s %s", order < 0 ? one : other, order < 0 ? other : one);
}

gp_settings gp_measurement_settings(const gp_measurements *table, const gp_measurement *row)
{
    gp_settings settings = table->runs[row->run].settings;
    if (row->size_bytes > 0)
        gp_settings_put(&settings, GP_SET_SIZE, row->size_bytes, GP_FROM_FILE);
    return settings;
}
