#include "cli/output/comparison.h"

#include <stdio.h>
#include <string.h>

#include "cli/output/prediction.h"
#include "cli/output/terminal.h"
#include "model/io/json.h"
#include "sim/present/json/prediction.h"
#include "sim/present/text/evidence.h"

enum { FIXED_ROWS = 7, MOST_ROWS = FIXED_ROWS + GP_SETTING_COUNT, CELL_BYTES = 64 };

typedef struct table {
    char cells[MOST_ROWS][1 + CLI_MAX_SCENARIOS][CELL_BYTES];
    size_t rows;
} table;

static void put(table *grid, size_t row, size_t column, const char *text)
{
    snprintf(grid->cells[row][column], CELL_BYTES, "%s", text);
}

static void put_results(table *grid, size_t column, const gp_prediction *prediction,
                        const gp_prediction *first)
{
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        put(grid, 1 + metric, column,
            cli_estimate_text(prediction->estimate[metric], gp_metric_dimension(metric)).text);
    const double gain =
        prediction->estimate[GP_GOODPUT].value / first->estimate[GP_GOODPUT].value - 1;
    put(grid, 4, column, prediction == first ? "-" : gp_text_of("%+.1f%%", 100 * gain).text);
    put(grid, 5, column, gp_bottleneck_name(prediction->bottleneck));
}

/* A part's own parameters follow from its name, unless someone set them. */
static bool tells_apart(const gp_prediction *predictions, size_t count, gp_setting setting)
{
    bool differs = false, is_listed = false, is_given = false;
    for (size_t i = 0; i < count; i++) {
        const gp_settings *settings = &predictions[i].system.settings;
        differs |= !gp_settings_same(settings, setting, &predictions[0].system.settings, setting);
        is_listed |= gp_settings_is_listed(settings, setting);
        is_given |= gp_settings_given(settings, setting);
    }
    return differs && is_listed && (is_given || gp_setting_describe(setting)->group < GP_OF_LINK);
}

/* Whether the scenarios differ in a setting because we, and not the user, chose a value. */
static bool is_assumed_apart(const gp_prediction *predictions, size_t count, gp_setting setting)
{
    bool is_assumed = false, applies_to_all = true;
    for (size_t i = 0; i < count; i++) {
        is_assumed |= !gp_settings_given(&predictions[i].system.settings, setting);
        applies_to_all &= gp_settings_has(&predictions[i].system.settings, setting);
    }
    return is_assumed && applies_to_all && tells_apart(predictions, count, setting);
}

static void print_assumed_differences(const gp_prediction *predictions, size_t count)
{
    gp_text names = {""};
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (is_assumed_apart(predictions, count, setting))
            names = gp_text_of("%s%s%s", names.text, *names.text ? ", " : "",
                               gp_setting_name(setting).text);
    if (*names.text)
        cli_print_wrapped(
            "", 0,
            gp_text_of("Assumed settings differ too: %s. State them to compare like with like.",
                       names.text)
                .text);
}

static void put_setting(table *grid, const gp_prediction *predictions, size_t count,
                        gp_setting setting)
{
    put(grid, grid->rows, 0, gp_setting_name(setting).text);
    for (size_t i = 0; i < count; i++) {
        const gp_settings *settings = &predictions[i].system.settings;
        const bool is_assumed =
            gp_settings_has(settings, setting) && !gp_settings_given(settings, setting);
        put(grid, grid->rows, 1 + i,
            gp_text_of("%s%s", gp_settings_text(settings, setting).text, is_assumed ? " *" : "")
                .text);
    }
    grid->rows++;
}

static void print_table(const table *grid, size_t columns)
{
    size_t widths[1 + CLI_MAX_SCENARIOS] = {0};
    for (size_t row = 0; row < grid->rows; row++)
        for (size_t column = 0; column < columns; column++)
            if (strlen(grid->cells[row][column]) > widths[column])
                widths[column] = strlen(grid->cells[row][column]);
    for (size_t row = 0; row < grid->rows; row++) {
        int owed = 0; /* padding is printed only when something follows it */
        for (size_t column = 0; column < columns; column++) {
            const char *cell = grid->cells[row][column];
            if (*cell)
                printf("%*s%s", owed, "", cell);
            owed = (*cell ? 0 : owed) + (int)(widths[column] - strlen(cell)) + 3;
        }
        putchar('\n');
    }
}

void cli_print_comparison(const cli_call *call, const gp_prediction *predictions)
{
    static const char *const LABELS[] = {"",        "Goodput",           "Message rate",
                                         "Latency", "Against the first", "Bottleneck"};
    table grid = {.rows = FIXED_ROWS};
    for (size_t row = 0; row < GP_COUNT(LABELS); row++)
        put(&grid, row, 0, LABELS[row]);
    for (size_t i = 0; i < call->scenario_count; i++) {
        const char *path = call->scenarios[i].path;
        const size_t length = strlen(path); /* of a long path, the end says most */
        put(&grid, 0, 1 + i, length < 32 ? path : gp_text_of("...%s", path + length - 28).text);
        put_results(&grid, 1 + i, &predictions[i], &predictions[0]);
    }
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (tells_apart(predictions, call->scenario_count, setting))
            put_setting(&grid, predictions, call->scenario_count, setting);
    print_table(&grid, 1 + call->scenario_count);
    puts("\nRanges are 90%. Only settings that differ are shown; * marks an assumed one.");
    print_assumed_differences(predictions, call->scenario_count);
    for (size_t i = 0; i < call->scenario_count; i++) {
        const gp_prediction *prediction = &predictions[i];
        const bool is_unsold = prediction->cable.is_known && !prediction->cable.is_sold;
        const char *unknown = gp_deciding_unknown(cli_pool, prediction);
        if (!is_unsold && !*unknown)
            continue;
        printf("\n%s:\n", call->scenarios[i].path);
        cli_print_wrapped("", 2,
                          is_unsold ? gp_cable_summary(cli_pool, &prediction->cable) : unknown);
    }
}

json_t *cli_comparison_json(const cli_call *call, const gp_prediction *predictions)
{
    json_t *list = json_array();
    for (size_t i = 0; i < call->scenario_count; i++) {
        json_t *name = json_pack("{s:o}", "scenario", gp_json_text(call->scenarios[i].path));
        list = gp_json_append(list, gp_json_merge(name, gp_prediction_json(&predictions[i])));
    }
    json_t *assumed = json_array();
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (is_assumed_apart(predictions, call->scenario_count, setting))
            assumed = gp_json_append(assumed, json_string(gp_setting_name(setting).text));
    return json_pack("{s:o,s:o}", "scenarios", list, "assumed_differences", assumed);
}
