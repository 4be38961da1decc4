#include "cli/output/calibration.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "cli/output/terminal.h"
#include "model/io/json.h"
#include "model/settings/scenario.h"
#include "sim/present/text/collective.h"
#include "sim/study/predict/predict.h"

enum { MOST_MISSES_SHOWN = 5, NAME_COLUMNS = 22 };

#define LARGE_MISS 0.1

static const struct {
    const char *key, *title;
} REGIMES[GP_REGIMES] = {{"plateau", "plateau"},
                         {"middle", "middle sizes"},
                         {"small", "small messages"},
                         {"latency", "latency"}};

static void print_heading(const char *heading)
{
    printf("\n%s%s%s\n", cli_escape(CLI_BOLD), heading, cli_escape(CLI_PLAIN));
}

static void print_setup(const gp_profile *profile)
{
    static const gp_setting SHOWN[] = {GP_SET_HCA,  GP_SET_PCIE,   GP_SET_LINK,
                                       GP_SET_HOST, GP_SET_SERVER, GP_SET_GPU};
    const char *text = gp_string(cli_pool, "%zu measurement%s on", profile->row_count,
                                 profile->row_count == 1 ? "" : "s");
    for (size_t i = 0; i < GP_COUNT(SHOWN); i++)
        if (gp_settings_has(&profile->parts, SHOWN[i]))
            text = gp_string(cli_pool, "%s%s %s %s%s", text, i ? "," : "",
                             gp_setting_name(SHOWN[i]).text,
                             gp_settings_text(&profile->parts, SHOWN[i]).text,
                             gp_settings_given(&profile->parts, SHOWN[i]) ? "" : " (assumed)");
    cli_print_wrapped("", 0, text);
}

static gp_text errors_text(gp_errors errors)
{
    return gp_text_of("%7.1f%% %7.1f%%", 100 * errors.median, 100 * errors.worst);
}

static void print_errors(const gp_calibration *calibration)
{
    print_heading("Errors: the median and the worst row");
    printf("  %-14s %4s  %17s  %17s%s\n", "", "rows", "catalogue", "fitted",
           calibration->folds ? "    cross-validated" : "");
    for (gp_regime regime = 0; regime < GP_REGIMES; regime++) {
        const gp_regime_errors errors = gp_calibration_errors(calibration, regime);
        if (calibration->is_of_collectives && regime == GP_REGIME_LATENCY)
            continue;
        if (!errors.rows)
            printf("  %-14s not measured\n", REGIMES[regime].title);
        else
            printf("  %-14s %4zu  %s  %s%s%s\n", REGIMES[regime].title, errors.rows,
                   errors_text(errors.before).text, errors_text(errors.after).text,
                   calibration->folds ? "  " : "",
                   calibration->folds ? errors_text(errors.held_out).text : "");
    }
    if (!calibration->folds)
        puts("  Cross-validation was not run, so nothing here tests the fit.");
}

static const char *benchmark_of(const gp_run *run)
{
    return gp_settings_name(&run->settings, GP_SET_BENCHMARK);
}

static void print_place(const gp_run *run, const gp_measurement *measured)
{
    if (run->file && measured->line)
        printf(" %s:%zu", basename(run->file), measured->line);
    putchar('\n');
}

static void print_plateaus(const gp_calibration *calibration, const gp_measurements *table)
{
    gp_text (*rate_text)(double) = calibration->is_of_collectives ? gp_bus_rate_text : gp_rate_text;
    size_t shown = 0;
    for (size_t run = 0; run < table->run_count; run++) {
        const gp_plateau plateau = gp_calibration_plateau(calibration, run);
        if (!plateau.rows)
            continue;
        if (shown++ == 0)
            print_heading(calibration->is_of_collectives ? "Plateau of each run, in busbw"
                                                         : "Plateau of each run");
        printf("  %-*s from %-8s measured %-10s fitted %-10s %+5.1f%%",
               calibration->is_of_collectives ? 19 : 14, benchmark_of(&table->runs[run]),
               gp_bytes_text(plateau.least_bytes).text, rate_text(plateau.measured_bps).text,
               rate_text(plateau.fitted_bps).text, 100 * plateau.error);
        print_place(&table->runs[run], calibration->rows[plateau.first_row].measurement);
    }
}

static bool is_buffer(gp_setting setting)
{
    return setting == GP_SET_BUFFER || setting == GP_SET_SWITCH_BUFFER;
}

/* A sentence on the undetermined parameters that a fitted one stands for; empty if none. */
static const char *inseparable_text(const gp_calibration *calibration, size_t parameter)
{
    const gp_profile *profile = &calibration->profile;
    const gp_setting fitted = profile->parameters[parameter].setting;
    const char *others = "";
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const gp_setting other = profile->parameters[i].setting;
        if (i == parameter || calibration->notes[i].inseparable_from != parameter)
            continue;
        const bool is_credit_loop = (is_buffer(other) && fitted == GP_SET_CREDIT_DELAY) ||
                                    (is_buffer(fitted) && other == GP_SET_CREDIT_DELAY);
        if (is_credit_loop && calibration->long_cables == 1)
            return gp_string(cli_pool,
                             "One long-cable point cannot separate buffer size from credit delay: "
                             "%s stands for both, so other lengths and MTUs are uncertain.",
                             gp_setting_name(fitted).text);
        others = gp_join(cli_pool, others, " or ", gp_setting_name(other).text);
    }
    if (!*others)
        return "";
    return gp_string(
        cli_pool,
        "These runs cannot separate %s from %s, so its value makes up for any error there.",
        gp_setting_name(fitted).text, others);
}

/* What runs cannot show of a fitted parameter that sets a lane's credits; empty if nothing. */
static const char *credits_text(const gp_calibration *calibration, size_t index)
{
    const gp_profile_parameter *parameter = &calibration->profile.parameters[index];
    const gp_setting setting = parameter->setting;
    const char *text = "";
    if (!parameter->is_determined || !(is_buffer(setting) || setting == GP_SET_CREDIT_LIMIT))
        return text;
    if (!calibration->lacks_credits)
        text = gp_string(cli_pool,
                         "No run was short of credits, so %s is only the least that they need, and "
                         "a longer cable may do better than the profile says.",
                         gp_setting_name(setting).text);
    if (is_buffer(setting) && calibration->assumed_vls > 0)
        text = gp_join(cli_pool, text, " ",
                       gp_string(cli_pool,
                                 "Runs show only one virtual lane's share of the buffer, and %.0f "
                                 "lanes are assumed; before you predict for another number, read "
                                 "OperVLs and fit again with --vls.",
                                 calibration->assumed_vls));
    return text;
}

static const char *note_on(const gp_calibration *calibration, size_t parameter)
{
    return gp_join(cli_pool, inseparable_text(calibration, parameter), " ",
                   credits_text(calibration, parameter));
}

static gp_text prior_text(const gp_calibration *calibration, size_t index)
{
    const gp_calibration_note *note = &calibration->notes[index];
    const gp_setting setting = calibration->profile.parameters[index].setting;
    return gp_text_of(
        "%s %s",
        note->is_unknown   ? "started from"
        : note->is_counted ? "counted"
                           : "catalogue",
        isinf(note->prior)
            ? "no limit"
            : gp_quantity_text(note->prior, gp_setting_describe(setting)->dimension).text);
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
        printf("  %-*s%12s +- %-13s %s\n", NAME_COLUMNS, gp_setting_name(parameter->setting).text,
               gp_quantity_text(parameter->value, dimension).text,
               gp_quantity_text(parameter->error, dimension).text, prior_text(calibration, i).text);
        shown++;
    }
    if (!shown)
        puts("  none: these runs determine no parameter");
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const char *note = note_on(calibration, i);
        if (*note)
            cli_print_wrapped("  -", 4, note);
    }
}

static void print_bounded(const gp_calibration *calibration)
{
    const gp_profile *profile = &calibration->profile;
    size_t shown = 0;
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const gp_profile_parameter *parameter = &profile->parameters[i];
        if (!parameter->is_bounded)
            continue;
        if (shown++ == 0)
            print_heading("Not determined, but set to what the runs need, and the run to add");
        printf("  %-*s%12s, %s\n", NAME_COLUMNS, gp_setting_name(parameter->setting).text,
               gp_rate_text(parameter->value).text, prior_text(calibration, i).text);
        cli_print_wrapped("", NAME_COLUMNS + 2, calibration->notes[i].run_to_add);
    }
    if (shown)
        cli_print_wrapped(
            "  -", 4,
            "A run shows only the least of the rates that it crosses, so other values would fit as "
            "well, such as higher ones, or reading and writing the other way round.");
}

/* Those that one run would determine share a line. */
static void print_undetermined(const gp_calibration *calibration)
{
    const gp_profile *profile = &calibration->profile;
    bool is_shown[GP_PROFILE_PARAMETERS] = {false};
    const char *heading = "Not determined, so left at the catalogue's value, and the run to add";
    for (size_t first = 0; first < profile->parameter_count; first++) {
        if (gp_profile_applies(&profile->parameters[first]) || is_shown[first])
            continue;
        const char *run = calibration->notes[first].run_to_add, *names = "";
        for (size_t i = first; i < profile->parameter_count; i++) {
            const gp_profile_parameter *parameter = &profile->parameters[i];
            if (gp_profile_applies(parameter) || strcmp(calibration->notes[i].run_to_add, run) != 0)
                continue;
            names = gp_string(cli_pool, "%s%s %s", names, i == first ? " " : ",",
                              gp_setting_name(parameter->setting).text);
            is_shown[i] = true;
        }
        if (heading)
            print_heading(heading);
        heading = NULL;
        cli_print_wrapped(names, NAME_COLUMNS + 2, run);
    }
}

static void print_miss(const gp_calibration_row *row, const gp_measurements *table)
{
    const gp_measurement *measured = row->measurement;
    const gp_dimension dimension = gp_metric_dimension(measured->metric);
    const gp_run *run = &table->runs[measured->run];
    printf("  %-*s%8s  measured %-11s fitted %-11s", NAME_COLUMNS, benchmark_of(run),
           measured->size_bytes > 0 ? gp_bytes_text(measured->size_bytes).text : "",
           gp_quantity_text(measured->value, dimension).text,
           gp_quantity_text(row->after, dimension).text);
    print_place(run, measured);
}

static void print_misses(const gp_calibration *calibration, const gp_measurements *table)
{
    const size_t count = calibration->profile.row_count;
    double miss[GP_MAX_CALIBRATION_ROWS];
    size_t misses = 0, worst[MOST_MISSES_SHOWN];
    for (size_t i = 0; i < count; i++) {
        miss[i] = fabs(log(calibration->rows[i].after / calibration->rows[i].measurement->value));
        misses += miss[i] > LARGE_MISS;
    }
    if (misses)
        print_heading(gp_string(cli_pool, "%zu row%s missed by over %.0f%%%s", misses,
                                misses == 1 ? " is" : "s are", 100 * LARGE_MISS,
                                misses > MOST_MISSES_SHOWN ? "; the worst" : ""));
    const size_t shown = MIN(misses, MOST_MISSES_SHOWN);
    gsl_sort_largest_index(worst, shown, miss, 1, count);
    for (size_t i = 0; i < shown; i++)
        print_miss(&calibration->rows[worst[i]], table);
}

void cli_print_calibration(const gp_calibration *calibration, const gp_measurements *table)
{
    print_setup(&calibration->profile);
    print_errors(calibration);
    print_plateaus(calibration, table);
    print_fitted(calibration);
    print_bounded(calibration);
    print_undetermined(calibration);
    print_misses(calibration, table);
}

static json_t *parameter_json(const gp_calibration *calibration, size_t index)
{
    const gp_profile_parameter *parameter = &calibration->profile.parameters[index];
    const gp_calibration_note *note = &calibration->notes[index];
    const gp_text text =
        gp_quantity_exact(parameter->value, gp_setting_describe(parameter->setting)->dimension);
    const gp_text other =
        gp_setting_name(calibration->profile.parameters[note->inseparable_from].setting);
    return json_pack("{s:f, s:f, s:b, s:b, s:s, s:o, s:s*, s:s*}", "value", parameter->value,
                     "stderr", parameter->error, "determined", parameter->is_determined, "bounded",
                     parameter->is_bounded, "text", text.text, "prior",
                     isinf(note->prior) ? json_null() : json_real(note->prior), "inseparable_from",
                     note->inseparable_from == index ? NULL : other.text, "run_to_add",
                     parameter->is_determined ? NULL : note->run_to_add);
}

static json_t *row_json(const gp_calibration_row *row, const gp_measurements *table)
{
    const gp_measurement *measured = row->measurement;
    const gp_run *run = &table->runs[measured->run];
    return json_pack(
        "{s:s, s:o, s:s, s:s, s:f, s:f, s:f, s:o, s:o, s:I}", "benchmark", benchmark_of(run),
        "size",
        measured->size_bytes > 0 ? json_integer((json_int_t)measured->size_bytes) : json_null(),
        "regime", REGIMES[row->regime].key, "metric", gp_metric_key(measured->metric), "measured",
        measured->value, "before", row->before, "after", row->after, "held_out",
        row->held_out > 0 ? json_real(row->held_out) : json_null(), "file",
        run->file ? gp_json_text(run->file) : json_null(), "line", (json_int_t)measured->line);
}

static json_t *errors_json(gp_errors errors)
{
    return json_pack("{s:f, s:f}", "median", errors.median, "worst", errors.worst);
}

static json_t *regimes_json(const gp_calibration *calibration)
{
    json_t *regimes = json_object();
    for (gp_regime regime = 0; regime < GP_REGIMES; regime++) {
        const gp_regime_errors errors = gp_calibration_errors(calibration, regime);
        json_t *own = json_null();
        if (errors.rows)
            own = json_pack("{s:I, s:o, s:o, s:o}", "rows", (json_int_t)errors.rows, "before",
                            errors_json(errors.before), "after", errors_json(errors.after),
                            "held_out",
                            calibration->folds ? errors_json(errors.held_out) : json_null());
        regimes = gp_json_merge(regimes, json_pack("{s:o}", REGIMES[regime].key, own));
    }
    return regimes;
}

static json_t *plateaus_json(const gp_calibration *calibration, const gp_measurements *table)
{
    json_t *plateaus = json_array();
    for (size_t i = 0; i < table->run_count; i++) {
        const gp_run *run = &table->runs[i];
        const gp_plateau plateau = gp_calibration_plateau(calibration, i);
        if (!plateau.rows)
            continue;
        plateaus = gp_json_append(
            plateaus,
            json_pack("{s:s, s:I, s:I, s:f, s:f, s:f, s:o, s:I}", "benchmark", benchmark_of(run),
                      "least_size", (json_int_t)plateau.least_bytes, "most_size",
                      (json_int_t)plateau.most_bytes, "measured_bps", plateau.measured_bps,
                      "fitted_bps", plateau.fitted_bps, "error", plateau.error, "file",
                      run->file ? gp_json_text(run->file) : json_null(), "line",
                      (json_int_t)calibration->rows[plateau.first_row].measurement->line));
    }
    return plateaus;
}

json_t *cli_calibration_json(const gp_calibration *calibration, const gp_measurements *table)
{
    const gp_profile *profile = &calibration->profile;
    json_t *parameters = json_object(), *notes = json_array(), *rows = json_array();
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const char *note = note_on(calibration, i);
        json_object_set_new(parameters, gp_setting_name(profile->parameters[i].setting).text,
                            parameter_json(calibration, i));
        if (*note)
            notes = gp_json_append(notes, json_string(note));
    }
    for (size_t i = 0; i < profile->row_count; i++)
        rows = gp_json_append(rows, row_json(&calibration->rows[i], table));
    return json_pack("{s:o, s:o, s:o, s:f, s:f, s:o, s:I, s:o, s:o, s:o, s:I, s:o}", "parameters",
                     parameters, "regimes", regimes_json(calibration), "plateaus",
                     plateaus_json(calibration, table), "error_before", profile->error_before,
                     "error_after", profile->error_after, "error_cross_validated",
                     calibration->folds ? json_real(profile->error_cross_validated) : json_null(),
                     "folds", (json_int_t)calibration->folds, "settings",
                     gp_json_given(&profile->setup), "notes", notes, "warnings",
                     gp_warnings_json(&calibration->warnings), "simulations",
                     (json_int_t)calibration->simulations, "rows", rows);
}
