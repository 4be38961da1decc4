#include "calibrate/query/typed_runs.h"

#include <math.h>
#include <string.h>

#include "model/base/strings.h"
#include "sim/study/whatif/override.h"

#define SHORT_CABLE "3m"

/* One length takes the place of the longest in a list, and none of the others is then longer. */
static gp_status set_cable(gp_settings *settings, const char *text, gp_error *error)
{
    gp_settings cable = {0};
    GP_TRY(gp_settings_parse(&cable, GP_SET_CABLE, text, GP_FROM_FLAG, error));
    if (cable.cable_count > 1)
        gp_settings_unset(settings, GP_SET_SWITCHES);
    if (cable.cable_count > 1 || settings->cable_count <= 1) {
        gp_settings_copy(settings, GP_SET_CABLE, &cable, GP_SET_CABLE);
        return GP_OK;
    }
    gp_settings_put(settings, GP_SET_CABLE, cable.cable_m[0], GP_FROM_FLAG);
    for (size_t i = 0; i < settings->cable_count; i++)
        settings->cable_m[i] = fmin(settings->cable_m[i], cable.cable_m[0]);
    settings->number[GP_SET_CABLE] = cable.cable_m[0];
    return GP_OK;
}

static gp_status add_run(gp_strings *pool, const char *text, gp_settings settings,
                         gp_measurements *table, gp_warnings *warnings, gp_error *error)
{
    const char *benchmark = gp_settings_has(&settings, GP_SET_BENCHMARK)
                                ? gp_settings_name(&settings, GP_SET_BENCHMARK)
                                : gp_setting_describe(GP_SET_BENCHMARK)->fallback;
    const char *at = strchr(text, '@');
    size_t length = strcspn(text, "@");
    while (length && text[length - 1] == ' ')
        length--;
    const char *figure = gp_string(pool, "%.*s", (int)length, text);
    gp_measurement row = {.run = table->run_count};
    if (gp_measured_parse(figure, &row.metric, &row.value, error) != GP_OK ||
        (at && set_cable(&settings, at + 1, error) != GP_OK)) {
        gp_error_locate(error, "--measured");
        return GP_INVALID;
    }
    const double factor = gp_copied_unit_factor(figure, benchmark, warnings);
    row.value *= factor;
    GP_TRY(gp_measurements_add_run(table, &settings, NULL, error));
    gp_run *typed = &table->runs[row.run];
    gp_run_note_unit(typed, figure, factor);
    GP_TRY(gp_run_set_label(typed, "case", gp_string(pool, "the run at %s", text), error));
    return gp_measurements_add_row(table, &row, error);
}

gp_status gp_typed_runs_add(const gp_query *query, const gp_settings *settings,
                            gp_measurements *table, gp_warnings *warnings, gp_error *error)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(&query->replaced, setting) && gp_query_nth_value(query, "measured", 1))
            return GP_REFUSE(
                error, "--%s is given as both %s and %s, but a setting holds for every figure; %s",
                gp_setting_name(setting).text, gp_settings_text(&query->replaced, setting).text,
                gp_settings_text(&query->flags, setting).text,
                setting == GP_SET_CABLE
                    ? "give each its own cable, as in --measured 50Gb/s@300m"
                    : "explain them one at a time, or from a table with a column for it");
    const char *text;
    for (size_t i = 0; (text = gp_query_nth_value(query, "measured", i)); i++) {
        gp_strings pool = {0};
        const gp_status status = add_run(&pool, text, *settings, table, warnings, error);
        GP_TRY(gp_strings_end(&pool, error));
        GP_TRY(status);
    }
    return GP_OK;
}

static bool is_clearly_faster(const gp_measurement *row, const gp_measurement *rows, size_t count)
{
    for (const gp_measurement *other = rows; other < rows + count; other++)
        if (other->metric == row->metric &&
            gp_speed_ratio(row->metric, other->value, row->value) < 1 - GP_NOTABLE_GAP)
            return true;
    return false;
}

static bool share_long_cable(const gp_query *query, const gp_settings *settings)
{
    const char *text;
    for (size_t i = 0; (text = gp_query_nth_value(query, "measured", i)); i++)
        if (strchr(text, '@'))
            return false;
    return settings->number[GP_SET_CABLE] > GP_LONG_CABLE_M;
}

gp_status gp_typed_runs_diagnose(const gp_query *query, const gp_settings *settings,
                                 gp_measurements *table, size_t first_typed,
                                 const gp_findings *findings, gp_diagnosis *diagnosis,
                                 gp_error *error)
{
    const size_t count = share_long_cable(query, settings) ? table->run_count - first_typed : 0;
    const gp_measurement *rows = table->rows + table->row_count - count;
    gp_run *runs = table->runs + first_typed;
    for (size_t i = 0; i < count; i++)
        if (is_clearly_faster(&rows[i], rows, count))
            GP_TRY(set_cable(&runs[i].settings, SHORT_CABLE, error));
    GP_TRY(gp_diagnose(&query->sources, settings, table, findings, diagnosis, error));

    bool was_misread = false;
    for (size_t i = 0; i < count; i++) {
        const gp_run_verdict *run = gp_verdict_on_row(diagnosis, &rows[i]);
        const bool is_slow = run->verdict == GP_EXPLAINED || run->verdict == GP_UNEXPLAINED;
        if (is_clearly_faster(&rows[i], rows, count) && is_slow && !run->needs_bad_guess) {
            gp_settings_copy(&runs[i].settings, GP_SET_CABLE, settings, GP_SET_CABLE);
            was_misread = true;
        }
    }
    if (was_misread) {
        gp_diagnosis_free(diagnosis);
        GP_TRY(gp_diagnose(&query->sources, settings, table, findings, diagnosis, error));
    }
    for (size_t i = 0; i < count; i++) {
        gp_run_verdict *run = gp_verdict_on_row(diagnosis, &rows[i]);
        run->typed_cable_m = settings->number[GP_SET_CABLE];
        if (is_clearly_faster(&rows[i], rows, count))
            run->typed_figure = gp_query_nth_value(query, "measured", i);
    }
    return GP_OK;
}
