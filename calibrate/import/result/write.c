#include "calibrate/import/result/write.h"

#include <math.h>
#include <string.h>

#include "calibrate/import/table/later_columns.h"
#include "model/base/names.h"
#include "model/io/csv.h"
#include "model/io/files.h"
#include "model/io/json.h"
#include "model/settings/scenario.h"

enum { FIXED_COLUMNS = 5 }; /* size, measured, also-measured, spread and flags */

/* The columns that any row needs. */
typedef struct layout {
    bool settings[GP_SETTING_COUNT];
    bool also, spread, flags, has_later_settings;
    const char *labels[GP_MAX_COLUMNS];
    size_t label_count;
} layout;

static gp_status add_label(layout *columns, const char *name, gp_error *error)
{
    for (size_t i = 0; i < columns->label_count; i++)
        if (gp_same_name(columns->labels[i], name))
            return GP_OK;
    if (columns->label_count == GP_MAX_COLUMNS)
        return GP_REFUSE(error, "a table has at most %d columns", GP_MAX_COLUMNS);
    columns->labels[columns->label_count++] = name;
    return GP_OK;
}

static gp_status plan_layout(const gp_measurements *table, layout *columns, gp_error *error)
{
    for (const gp_run *run = table->runs; run != table->runs + table->run_count; run++) {
        for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
            columns->settings[setting] |= gp_settings_given(&run->settings, setting);
        for (size_t i = 0; i < run->label_count; i++)
            GP_TRY(add_label(columns, run->labels[i].name, error));
        columns->flags |= run->flags != 0;
    }
    for (size_t i = 0; i < table->row_count; i++) {
        columns->spread |= table->rows[i].spread > 0;
        for (gp_metric metric = 0; metric < GP_METRICS; metric++)
            columns->also |= table->rows[i].also[metric] > 0;
    }
    columns->settings[GP_SET_SIZE] = false;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        columns->has_later_settings |= columns->settings[setting] && gp_setting_is_later(setting);
    columns->settings[GP_SET_MEMORY] = columns->has_later_settings;
    size_t width = FIXED_COLUMNS + columns->label_count;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        width += columns->settings[setting];
    if (width > GP_MAX_COLUMNS)
        return GP_REFUSE(error, "a table has at most %d columns", GP_MAX_COLUMNS);
    return GP_OK;
}

static void write_header(gp_csv *csv, const layout *columns, const gp_measurements *table)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (columns->settings[setting])
            gp_csv_text(csv, gp_setting_name(setting).text);
    gp_csv_text(csv, "size");
    gp_csv_text(csv, "measured");
    if (columns->also)
        gp_csv_text(csv, "also-measured");
    if (columns->spread)
        gp_csv_text(csv, "spread");
    if (columns->flags)
        gp_csv_text(csv, "flags");
    for (size_t i = 0; i < columns->label_count; i++) {
        const char *name = columns->labels[i];
        const bool is_marked = gp_label_needs_mark(table, name, columns->has_later_settings);
        gp_csv_text(csv, is_marked ? gp_text_of("%s" GP_LABEL_MARK, name).text : name);
    }
    gp_csv_end_row(csv);
}

/* "97.53 Gb/s", with a space before the unit. */
static gp_text result_text(gp_metric metric, double value)
{
    const gp_text exact = gp_quantity_exact(value, gp_metric_dimension(metric));
    const int digits = (int)strspn(exact.text, "0123456789.e+-");
    return gp_text_of("%.*s %s", digits, exact.text, exact.text + digits);
}

static gp_text also_text(const gp_measurement *row)
{
    gp_text text = {""};
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        if (row->also[metric] > 0)
            text = gp_text_of("%s%s%s", text.text, *text.text ? " & " : "",
                              result_text(metric, row->also[metric]).text);
    return text;
}

static gp_text flags_text(unsigned flags)
{
    gp_text text = {""};
    for (size_t i = 0; i < GP_RUN_FLAGS; i++)
        if (flags & 1U << i)
            text = gp_text_of("%s%s%s", text.text, *text.text ? " " : "", gp_run_flag_name(i));
    return text;
}

static gp_text given_text(const gp_settings *settings, gp_setting setting)
{
    return gp_settings_given(settings, setting) ? gp_settings_text(settings, setting)
                                                : (gp_text){""};
}

static void write_row(gp_csv *csv, const layout *columns, const gp_run *run,
                      const gp_measurement *row)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (columns->settings[setting])
            gp_csv_text(csv, given_text(&run->settings, setting).text);
    gp_csv_number(csv, row->size_bytes > 0 || row->is_empty_message ? row->size_bytes : NAN);
    gp_csv_text(csv, result_text(row->metric, row->value).text);
    if (columns->also)
        gp_csv_text(csv, also_text(row).text);
    if (columns->spread)
        gp_csv_number(csv, row->spread > 0 ? row->spread : NAN);
    if (columns->flags)
        gp_csv_text(csv, flags_text(run->flags).text);
    for (size_t i = 0; i < columns->label_count; i++)
        gp_csv_text(csv, gp_run_label(run, columns->labels[i]));
    gp_csv_end_row(csv);
}

gp_status gp_measurements_write_csv(FILE *stream, const gp_measurements *table, gp_error *error)
{
    layout columns = {.settings[GP_SET_BENCHMARK] = true};
    if (table->run_count)
        GP_TRY(plan_layout(table, &columns, error));
    gp_csv csv = {.stream = stream};
    write_header(&csv, &columns, table);
    for (size_t i = 0; i < table->row_count; i++)
        write_row(&csv, &columns, &table->runs[table->rows[i].run], &table->rows[i]);
    return GP_OK;
}

gp_status gp_measurements_save_csv(const char *path, const gp_measurements *table, gp_error *error)
{
    gp_output_file file;
    GP_TRY(gp_output_open(&file, path, error));
    const gp_status status = gp_measurements_write_csv(file.stream, table, error);
    if (status == GP_OK)
        return gp_output_commit(&file, error);
    gp_output_discard(&file);
    return status;
}

static json_t *with(json_t *object, const char *key, json_t *value)
{
    return gp_json_merge(object, json_pack("{s:o}", key, value));
}

static json_t *flags_json(unsigned flags)
{
    json_t *array = json_array();
    for (size_t i = 0; i < GP_RUN_FLAGS; i++)
        if (flags & 1U << i)
            array = gp_json_append(array, json_string(gp_run_flag_name(i)));
    return array;
}

static json_t *labels_json(const gp_run *run)
{
    json_t *object = json_object();
    for (size_t i = 0; i < run->label_count; i++) {
        json_t *name = gp_json_text(run->labels[i].name);
        object = with(object, json_string_value(name), gp_json_text(run->labels[i].text));
        json_decref(name);
    }
    return object;
}

json_t *gp_measurement_json(const gp_measurements *table, const gp_measurement *row)
{
    const gp_run *run = &table->runs[row->run];
    const bool has_size = row->size_bytes > 0 || row->is_empty_message;
    json_t *object = json_pack("{s:s, s:o, s:f}", "benchmark", "", "size",
                               has_size ? json_integer((json_int_t)row->size_bytes) : json_null(),
                               gp_metric_key(row->metric), row->value);
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        if (row->also[metric] > 0)
            object = with(object, gp_metric_key(metric), json_real(row->also[metric]));
    if (row->spread > 0)
        object = with(object, "spread", json_real(row->spread));
    static const char *const HOSTS[] = {"node", "peer-node"};
    for (size_t i = 0; i < GP_COUNT(HOSTS); i++)
        if (*gp_run_label(run, HOSTS[i]))
            object = with(object, HOSTS[i], gp_json_text(gp_run_label(run, HOSTS[i])));
    json_t *settings = gp_json_given(&run->settings);
    json_object_del(settings, "size");
    return gp_json_merge(
        gp_json_merge(object, settings),
        json_pack("{s:o, s:o}", "flags", flags_json(run->flags), "labels", labels_json(run)));
}

json_t *gp_measurements_json(const gp_measurements *table)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < table->row_count; i++)
        array = gp_json_append(array, gp_measurement_json(table, &table->rows[i]));
    return array;
}
