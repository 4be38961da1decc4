#include "cli/calibration_output.h"

#include <math.h>
#include <string.h>

#include "cli/output.h"
#include "model/json.h"
#include "sim/study/predict.h"

enum { MOST_MISSES_SHOWN = 5, NAME_COLUMNS = 20 };

#define LARGE_MISS 0.1

static void print_heading(const char *heading)
{
    printf("\n%s%s%s\n", cli_escape(CLI_BOLD), heading, cli_escape(CLI_PLAIN));
}

static void print_setup(const gp_profile *profile)
{
    static const gp_setting SHOWN[] = {GP_SET_HCA, GP_SET_PCIE, GP_SET_LINK, GP_SET_HOST};
    gp_text parts = {""};
    for (size_t i = 0; i < GP_COUNT(SHOWN); i++)
        parts = gp_text_of("%s%s%s %s%s", parts.text, i ? ", " : "", gp_setting_name(SHOWN[i]).text,
                           gp_settings_text(&profile->parts, SHOWN[i]).text,
                           gp_settings_given(&profile->parts, SHOWN[i]) ? "" : " (assumed)");
    cli_print_wrapped("", 0,
                      gp_text_of("%zu measurement%s on %s", profile->row_count,
                                 profile->row_count == 1 ? "" : "s", parts.text)
                          .text);
}

static void print_error(const char *label, double fraction, const char *note)
{
    printf("  %-*s%6s%%  %s\n", NAME_COLUMNS, label,
           fraction < 0.1 ? gp_text_of("%.2f", 100 * fraction).text
                          : gp_figures_text(100 * fraction, 3).text,
           note);
}

static void print_errors(const gp_calibration *calibration)
{
    const gp_profile *profile = &calibration->profile;
    print_heading("Median error");
    print_error("before", profile->error_before, "from the catalogue");
    print_error("after", profile->error_after, "on the rows that were fitted");
    if (calibration->folds)
        print_error(
            "cross-validated", profile->error_cross_validated,
            gp_text_of("on rows left out of the fit, in %zu folds", calibration->folds).text);
    else
        printf("  %-*snot run, so nothing here tests the fit\n", NAME_COLUMNS, "cross-validated");
}

static void print_fitted(const gp_calibration *calibration)
{
    const gp_profile *profile = &calibration->profile;
    size_t shown = 0;
    print_heading("Fitted parameters, with one standard error");
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const gp_profile_parameter *parameter = &profile->parameters[i];
        const gp_dimension dimension = gp_setting_describe(parameter->setting)->dimension;
        if (!parameter->is_determined)
            continue;
        printf("  %-*s%12s +- %-13s %s %s\n", NAME_COLUMNS,
               gp_setting_name(parameter->setting).text,
               gp_quantity_text(parameter->value, dimension).text,
               gp_quantity_text(parameter->error, dimension).text,
               calibration->notes[i].is_unknown ? "started from" : "catalogue",
               gp_quantity_text(calibration->notes[i].prior, dimension).text);
        shown++;
    }
    if (!shown)
        puts("  none: these runs determine no parameter");
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const gp_text rivalry = gp_calibration_rivalry(calibration, i);
        if (*rivalry.text)
            cli_print_wrapped("  -", 4, rivalry.text);
    }
}

/* Those that one run would determine share a line. */
static void print_undetermined(const gp_profile *profile)
{
    bool is_shown[GP_PROFILE_PARAMETERS] = {false};
    const char *heading = "Not determined, so left at the catalogue's value, and the run to add";
    for (size_t first = 0; first < profile->parameter_count; first++) {
        if (profile->parameters[first].is_determined || is_shown[first])
            continue;
        const char *run = gp_determining_run(profile->parameters[first].setting);
        gp_text names = {""};
        for (size_t i = first; i < profile->parameter_count; i++) {
            const gp_profile_parameter *parameter = &profile->parameters[i];
            if (parameter->is_determined ||
                strcmp(gp_determining_run(parameter->setting), run) != 0)
                continue;
            names = gp_text_of("%s%s %s", names.text, i == first ? " " : ",",
                               gp_setting_name(parameter->setting).text);
            is_shown[i] = true;
        }
        if (heading)
            print_heading(heading);
        heading = NULL;
        cli_print_wrapped(names.text, NAME_COLUMNS + 2, run);
    }
}

static double miss_of(const gp_calibration_row *row)
{
    return fabs(log(row->after / row->measurement->value));
}

static void print_miss(const gp_calibration_row *row, const gp_measurements *table)
{
    const gp_measurement *measured = row->measurement;
    const gp_dimension dimension = gp_metric_dimension(measured->metric);
    const gp_run *run = &table->runs[measured->run];
    printf("  %-*s%8s  measured %-11s fitted %-11s", NAME_COLUMNS,
           gp_settings_name(&run->settings, GP_SET_BENCHMARK),
           measured->size_bytes > 0 ? gp_bytes_text(measured->size_bytes).text : "",
           gp_quantity_text(measured->value, dimension).text,
           gp_quantity_text(row->after, dimension).text);
    if (run->file && measured->line)
        printf(" %s:%zu", basename(run->file), measured->line);
    putchar('\n');
}

static void print_misses(const gp_calibration *calibration, const gp_measurements *table)
{
    const size_t count = calibration->profile.row_count;
    bool is_shown[GP_MAX_CALIBRATION_ROWS] = {false};
    size_t misses = 0;
    for (size_t i = 0; i < count; i++)
        misses += miss_of(&calibration->rows[i]) > LARGE_MISS;
    if (misses)
        print_heading(gp_text_of("%zu row%s missed by over %.0f%%%s", misses,
                                 misses == 1 ? " is" : "s are", 100 * LARGE_MISS,
                                 misses > MOST_MISSES_SHOWN ? "; the worst" : "")
                          .text);
    for (size_t shown = 0; shown < misses && shown < MOST_MISSES_SHOWN; shown++) {
        size_t worst = count;
        for (size_t i = 0; i < count; i++)
            if (!is_shown[i] && (worst == count || miss_of(&calibration->rows[i]) >
                                                       miss_of(&calibration->rows[worst])))
                worst = i;
        is_shown[worst] = true;
        print_miss(&calibration->rows[worst], table);
    }
}

void cli_print_calibration(const gp_calibration *calibration, const gp_measurements *table)
{
    print_setup(&calibration->profile);
    print_errors(calibration);
    print_fitted(calibration);
    print_undetermined(&calibration->profile);
    print_misses(calibration, table);
}

static json_t *parameter_json(const gp_calibration *calibration, size_t index)
{
    const gp_profile_parameter *parameter = &calibration->profile.parameters[index];
    const gp_calibration_note *note = &calibration->notes[index];
    const gp_text text =
        gp_quantity_exact(parameter->value, gp_setting_describe(parameter->setting)->dimension);
    const gp_text rival = gp_setting_name(calibration->profile.parameters[note->rival].setting);
    return json_pack("{s:f, s:f, s:b, s:s, s:f, s:s*, s:s*}", "value", parameter->value, "stderr",
                     parameter->error, "determined", parameter->is_determined, "text", text.text,
                     "prior", note->prior, "inseparable_from",
                     note->rival == index ? NULL : rival.text, "run_to_add",
                     parameter->is_determined ? NULL : gp_determining_run(parameter->setting));
}

static json_t *row_json(const gp_calibration_row *row, const gp_measurements *table)
{
    const gp_measurement *measured = row->measurement;
    const gp_run *run = &table->runs[measured->run];
    return json_pack(
        "{s:s, s:o, s:s, s:f, s:f, s:f, s:o, s:o, s:I}", "benchmark",
        gp_settings_name(&run->settings, GP_SET_BENCHMARK), "size",
        measured->size_bytes > 0 ? json_integer((json_int_t)measured->size_bytes) : json_null(),
        "metric", gp_metric_key(measured->metric), "measured", measured->value, "before",
        row->before, "after", row->after, "held_out",
        row->held_out > 0 ? json_real(row->held_out) : json_null(), "file",
        run->file ? gp_json_text(run->file) : json_null(), "line", (json_int_t)measured->line);
}

json_t *cli_calibration_json(const gp_calibration *calibration, const gp_measurements *table)
{
    const gp_profile *profile = &calibration->profile;
    json_t *parameters = json_object(), *notes = json_array(), *rows = json_array();
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const gp_text rivalry = gp_calibration_rivalry(calibration, i);
        json_object_set_new(parameters, gp_setting_name(profile->parameters[i].setting).text,
                            parameter_json(calibration, i));
        if (*rivalry.text)
            json_array_append_new(notes, json_string(rivalry.text));
    }
    for (size_t i = 0; i < profile->row_count; i++)
        json_array_append_new(rows, row_json(&calibration->rows[i], table));
    return json_pack("{s:o, s:f, s:f, s:o, s:I, s:o, s:o, s:o, s:I, s:o}", "parameters", parameters,
                     "error_before", profile->error_before, "error_after", profile->error_after,
                     "error_cross_validated",
                     calibration->folds ? json_real(profile->error_cross_validated) : json_null(),
                     "folds", (json_int_t)calibration->folds, "settings",
                     gp_json_given(&profile->setup), "notes", notes, "warnings",
                     gp_warnings_json(&calibration->warnings), "simulations",
                     (json_int_t)calibration->simulations, "rows", rows);
}
