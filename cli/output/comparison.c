#include "cli/output/comparison.h"

#include <stdio.h>
#include <string.h>

#include "cli/output/terminal.h"
#include "plots/gnuplot/figure.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/settings.h"

enum { FIXED_ROWS = 7, MOST_ROWS = FIXED_ROWS + GP_SETTING_COUNT, GAP = 3, PATH_LETTERS = 31 };

typedef struct column {
    const char *cells[MOST_ROWS];
    size_t rows;
    size_t width;
} column;

static void add_cell(column *to, const char *text)
{
    to->cells[to->rows++] = gp_string(cli_pool, "%s", text);
    to->width = gp_most_letters(to->width, text);
}

/* Of a long path, the end says most. */
static const char *path_end(const char *path)
{
    if (gp_most_letters(0, path) <= PATH_LETTERS)
        return path;
    while (gp_most_letters(0, path) > PATH_LETTERS - strlen("...") || (*path & 0xC0) == 0x80)
        path++; /* never stopping within a UTF-8 character */
    return gp_string(cli_pool, "...%s", path);
}

static void add_results(column *to, const gp_comparison *comparison, size_t index)
{
    const gp_prediction *prediction = &comparison->predictions[index];
    add_cell(to, path_end(comparison->scenarios[index].path));
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        add_cell(to, gp_estimate_text(metric, prediction->estimate[metric],
                                      gp_work_unit(&prediction->system.work, metric))
                         .text);
    const double gain = prediction->estimate[GP_GOODPUT].value /
                            comparison->predictions[0].estimate[GP_GOODPUT].value -
                        1;
    add_cell(to, index ? gp_string(cli_pool, "%+.1f%%", 100 * gain) : "-");
    add_cell(to, gp_limit_name(prediction->cause.limit));
    add_cell(to, "");
}

static void add_setting(column *columns, const gp_comparison *comparison, gp_setting setting)
{
    add_cell(columns, gp_setting_name(setting).text);
    for (size_t i = 0; i < comparison->count; i++) {
        const gp_settings *settings = &comparison->predictions[i].system.settings;
        const bool is_assumed =
            gp_settings_has(settings, setting) && !gp_settings_given(settings, setting);
        add_cell(&columns[1 + i], gp_join(cli_pool, gp_settings_text(settings, setting).text, " ",
                                          is_assumed ? "*" : ""));
    }
}

static void print_columns(const column *columns, size_t count)
{
    for (size_t row = 0; row < columns->rows; row++) {
        size_t padding = 0; /* printed only when something follows it */
        for (size_t i = 0; i < count; i++) {
            const char *cell = columns[i].cells[row];
            if (*cell) {
                printf("%*s%s", (int)padding, "", cell);
                padding = 0;
            }
            padding += columns[i].width - gp_most_letters(0, cell) + GAP;
        }
        putchar('\n');
    }
}

static void print_cable_note(const char *path, const gp_prediction *prediction)
{
    const char *note = prediction->cable.is_known && !prediction->cable.is_sold
                           ? gp_cable_summary(cli_pool, &prediction->cable)
                           : gp_deciding_unknown(cli_pool, prediction);
    if (*note)
        cli_print_wrapped(gp_string(cli_pool, "\n%s:", path), 2, note);
}

void cli_print_comparison(const gp_comparison *comparison)
{
    static const char *const LABELS[FIXED_ROWS] = {
        "", "Goodput", "Message rate", "Latency", "Against the first", "Bottleneck", ""};
    column columns[1 + GP_MAX_SCENARIOS] = {0};
    for (size_t row = 0; row < FIXED_ROWS; row++)
        add_cell(columns, LABELS[row]);
    for (size_t i = 0; i < comparison->count; i++)
        add_results(&columns[1 + i], comparison, i);
    const char *assumed = "";
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        const gp_difference difference = gp_difference_in(comparison, setting);
        if (difference != GP_NO_DIFFERENCE)
            add_setting(columns, comparison, setting);
        if (difference == GP_ASSUMED_DIFFERENT)
            assumed = gp_join(cli_pool, assumed, ", ", gp_setting_name(setting).text);
    }
    print_columns(columns, 1 + comparison->count);
    puts("\nRanges are 90%. Only settings that differ are shown; * marks an assumed one.");
    if (*assumed)
        cli_print_wrapped(
            "", 0,
            gp_string(cli_pool,
                      "Assumed settings differ too: %s. State them to compare like with like.",
                      assumed));
    for (size_t i = 0; i < comparison->count; i++)
        print_cable_note(comparison->scenarios[i].path, &comparison->predictions[i]);
}
