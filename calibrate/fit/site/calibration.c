#include "calibrate/fit/site/calibration.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "calibrate/fit/solver/fitter.h"
#include "model/settings/refinements.h"
#include "sim/run/simulate.h"
#include "sim/study/uncertainty/range_table.h"

enum { FEWEST_TO_CROSS_VALIDATE = 4, VALUE_FIGURES = 6, ERROR_FIGURES = 4 };

/* With more rows a fold moves the fit so little that its slopes give the fold's refit. */
enum { MOST_ROWS_TO_REFIT = 200 };

/* Farther than this from the catalogue, in the prior's deviations, a value deserves a look. */
#define SURPRISING_Z_SCORE 3.0
#define POOR_FIT 0.1
#define OFF_PLATEAU_WEIGHT 0.05 /* guessed */

/* So that a cost which is fitted to its prior predicts what the catalogue does. */
static void add_refinements(const gp_site *site, gp_profile *profile)
{
    const gp_settings *usual = &site->reference.settings;
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const gp_profile_parameter *cost = &profile->parameters[i];
        if (cost->is_determined)
            gp_scale_refinements(usual, cost->setting, cost->value / usual->number[cost->setting],
                                 GP_FROM_PROFILE, &profile->setup);
    }
}

/* A staircase at its prior is left to the catalogue: as a setting, `buffer` would say more. */
static gp_status make_system(const void *context, size_t row, const double *values,
                             gp_system *system, gp_error *error)
{
    const gp_site *site = context;
    gp_profile profile; /* the rest is large, and resolving does not read it */
    profile.setup = site->blank.setup;
    profile.parts = site->blank.parts;
    profile.is_partial = false;
    profile.parameter_count = site->fitted_count;
    for (size_t i = 0; i < site->fitted_count; i++) {
        const gp_fit_parameter *parameter = &site->parameters[i];
        const bool is_smooth = gp_fit_is_smooth(parameter);
        profile.parameters[i] = (gp_profile_parameter){
            .setting = parameter->setting,
            .value = values[i],
            .is_determined = is_smooth || parameter->is_unknown || values[i] != parameter->prior};
    }
    add_refinements(site, &profile);
    return gp_site_system(site, row, &profile, system, NULL, error);
}

/* To the figures that a profile shows, so that the file predicts what the fit reported. */
static double rounded(double value, gp_setting setting, int figures)
{
    const gp_dimension dimension = gp_setting_describe(setting)->dimension;
    if (dimension == GP_BYTES || dimension == GP_WHOLE)
        return round(value);
    return gp_round_to_figures(value, figures);
}

static void record_fit(const gp_site *site, const gp_fit *fit, gp_calibration *calibration)
{
    gp_profile *profile = &calibration->profile;
    *profile = site->blank;
    profile->parameter_count = site->parameter_count;
    for (size_t i = 0; i < site->parameter_count; i++) {
        const gp_fit_parameter *parameter = &site->parameters[i];
        const gp_setting setting = parameter->setting;
        const gp_fit_estimate unfitted = {
            parameter->prior, parameter->spread * (parameter->prior + parameter->offset),
            .inseparable_from = i};
        const gp_fit_estimate *estimate = i < site->fitted_count ? &fit->estimates[i] : &unfitted;
        const bool is_counted = setting == GP_SET_LOSS && gp_site_has_counted_loss(site);
        const bool is_determined = estimate->is_determined || is_counted;
        profile->parameters[i] = (gp_profile_parameter){
            setting,
            is_determined ? rounded(estimate->value, setting, VALUE_FIGURES) : estimate->value,
            rounded(estimate->error, setting, ERROR_FIGURES), .is_determined = is_determined};
        const bool is_absent = gp_is_path_rate(setting) && parameter->prior == parameter->maximum;
        calibration->notes[i] = (gp_calibration_note){
            is_absent ? INFINITY : parameter->prior, parameter->is_unknown, is_counted,
            estimate->inseparable_from, gp_determining_run(site, setting)};
        for (size_t other = 0; other < site->fitted_count; other++)
            profile->correlation[i][other] = estimate->correlation[other];
        profile->correlation[i][i] = 1;
        /* What the user gave as a start stands, if the rows could not better it. */
        if (!estimate->is_determined && gp_settings_given(&site->reference.settings, setting))
            gp_settings_copy(&profile->setup, setting, &site->reference.settings, setting);
    }
    add_refinements(site, profile);
    calibration->is_unfinished = profile->is_partial = fit->is_partial;
    calibration->simulations += fit->simulations;
}

static void warn_of_surprises(const gp_site *site, gp_calibration *calibration)
{
    const gp_profile *profile = &calibration->profile;
    for (size_t i = 0; i < site->parameter_count; i++) {
        const gp_fit_parameter *prior = &site->parameters[i];
        if (i >= site->fitted_count && !profile->parameters[i].is_determined)
            continue;
        const gp_dimension dimension = gp_setting_describe(prior->setting)->dimension;
        const double value = profile->parameters[i].value;
        /* A recovery time's prior is so wide that nothing would surprise it. */
        const gp_fit_parameter guess =
            gp_fit_parameter_of(prior->setting, prior->prior, GP_GUESSED);
        const double distance =
            gp_fit_z_score_of(gp_is_recovery_time(prior->setting) ? &guess : prior, value);
        if (prior->is_unknown || calibration->notes[i].is_counted ||
            isinf(calibration->notes[i].prior) || fabs(distance) <= SURPRISING_Z_SCORE)
            continue;
        if (prior->setting == GP_SET_LINK_OVERHEAD && distance > 0)
            gp_warn(&calibration->warnings,
                    "link-overhead is fitted as %s, where the catalogue has %s: it stands for a "
                    "shortfall whose cause these runs do not show, and holds for this link alone; "
                    "look for the cause with 'goodput explain'",
                    gp_quantity_text(value, dimension).text,
                    gp_quantity_text(prior->prior, dimension).text);
        else
            gp_warn(&calibration->warnings,
                    "%s is fitted as %s, far from the catalogue's %s; check the set-up that was "
                    "given, since the fit may be making up for a wrong setting",
                    gp_setting_name(prior->setting).text, gp_quantity_text(value, dimension).text,
                    gp_quantity_text(prior->prior, dimension).text);
    }
    if (profile->error_after > POOR_FIT)
        gp_warn(&calibration->warnings,
                "half of the rows are still missed by %.0f%% or more, so the model or the set-up "
                "that was given does not describe these runs",
                100 * profile->error_after);
}

/* Where a plateau gives the rate, other large messages only repeat it, with the quirks of their
 * protocol added. */
static void list_fit_rows(const gp_site *site, size_t fold, size_t folds, gp_fit_row *rows)
{
    bool has_plateau = false;
    for (size_t i = 0; i < site->row_count; i++)
        has_plateau |= site->rows[i].regime == GP_REGIME_PLATEAU;
    for (size_t i = 0; i < site->row_count; i++) {
        const gp_calibration_row *row = &site->rows[i];
        const gp_measurement *measured = row->measurement;
        rows[i] = (gp_fit_row){.metric = measured->metric,
                               .measured = measured->value,
                               .weight = 1,
                               .spread = measured->spread,
                               .must_match = row->regime == GP_REGIME_PLATEAU};
        if (site->networks)
            rows[i].network = &site->networks[i];
        else if (has_plateau && !rows[i].must_match && row->size_bytes >= GP_LARGE_MESSAGE_BYTES)
            rows[i].weight = OFF_PLATEAU_WEIGHT;
    }
    for (size_t row = fold; folds && row < site->row_count; row += folds)
        rows[row].weight = 0;
}

static gp_status simulate_row(const gp_site *site, size_t row, const gp_profile *profile,
                              double *value, gp_error *error)
{
    gp_system system;
    GP_TRY(gp_site_system(site, row, profile, &system, NULL, error));
    return gp_site_simulate(site, row, &system, value, error);
}

static size_t count_folds(const gp_site *site)
{
    return site->row_count < FEWEST_TO_CROSS_VALIDATE ? 0
                                                      : MIN(site->request->folds, site->row_count);
}

static bool refits_folds(const gp_site *site)
{
    return site->row_count <= MOST_ROWS_TO_REFIT;
}

/* Fits all the rows but those of one fold, which is every `folds`th; or with no folds, all. */
static gp_status search_rows(const gp_site *site, size_t fold, size_t folds,
                             gp_calibration *calibration, gp_error *error)
{
    gp_fit_row rows[GP_MAX_CALIBRATION_ROWS];
    list_fit_rows(site, fold, folds, rows);
    gp_fit_parameter parameters[GP_PROFILE_PARAMETERS];
    memcpy(parameters, site->parameters, sizeof parameters);
    const gp_path_plan plan = gp_site_start_path_rates(site, rows, parameters);
    double before[GP_MAX_CALIBRATION_ROWS], after[GP_MAX_CALIBRATION_ROWS];
    double held_out[GP_MAX_CALIBRATION_ROWS] = {0};
    const gp_fit_problem problem = {parameters,
                                    site->fitted_count,
                                    rows,
                                    site->row_count,
                                    make_system,
                                    site,
                                    site->request->progress,
                                    refits_folds(site) ? 0 : count_folds(site),
                                    held_out};
    gp_fit fit;
    GP_TRY(gp_fit_run(&problem, &fit, before, after, error));
    if (folds)
        GP_TRY(gp_progress_check(problem.progress, error));
    record_fit(site, &fit, calibration);
    gp_site_settle_path_rates(site, rows, plan, &calibration->profile);
    for (size_t row = 0; row < site->row_count; row++) {
        gp_calibration_row *own = &site->rows[row];
        /* The search neither started at the catalogue's rates, nor ended at the profile's. */
        const bool is_apart = site->loads[row].crosses_a_rate;
        if (folds && rows[row].weight == 0) {
            own->held_out = after[row];
            if (is_apart)
                GP_TRY(simulate_row(site, row, &calibration->profile, &own->held_out, error));
        } else if (!folds) {
            own->held_out = held_out[row]; /* a factor, until cross_validate */
            own->before = fit.is_sampled ? own->before : before[row];
            own->after = fit.is_sampled && !fit.is_partial && !is_apart ? after[row] : 0;
            if (is_apart || own->before == 0)
                GP_TRY(simulate_row(site, row, &site->blank, &own->before, error));
        }
    }
    return GP_OK;
}

/* The main fit is assessed too. */
static gp_status search_and_assess(const gp_site *site, size_t fold, size_t folds,
                                   const gp_profile_parameter *overhead,
                                   gp_calibration *calibration, gp_error *error)
{
    gp_profile *profile = &calibration->profile;
    GP_TRY(search_rows(site, fold, folds, calibration, error));
    if (overhead) {
        gp_settings_unset(&profile->setup, overhead->setting);
        profile->parameters[gp_profile_find(profile, overhead->setting) - profile->parameters] =
            *overhead;
    }
    return folds ? GP_OK : gp_site_assess(site, calibration, error);
}

static gp_status search_with_overhead(const gp_site *site, size_t fold, size_t folds,
                                      const gp_profile_parameter *overhead,
                                      gp_calibration *calibration, gp_error *error)
{
    gp_site held = *site;
    gp_settings_put(&held.blank.setup, overhead->setting, overhead->value, GP_FROM_PROFILE);
    if (!(held.networks = calloc(site->row_count, sizeof *held.networks)))
        return GP_NO_MEMORY(error);
    gp_status status = gp_site_find_networks(&held, &held.blank, held.networks, error);
    if (status == GP_OK)
        status = search_and_assess(&held, fold, folds, overhead, calibration, error);
    free(held.networks);
    /* The search did not start at the catalogue's overhead. */
    for (size_t row = 0; status == GP_OK && !folds && row < site->row_count; row++)
        status = simulate_row(site, row, &site->blank, &site->rows[row].before, error);
    return status;
}

static gp_status fit_rows(const gp_site *site, size_t fold, size_t folds,
                          gp_calibration *calibration, gp_error *error)
{
    if (!folds)
        gp_progress_start(site->request->progress, "steps of the fit",
                          GP_FIT_STEPS * (1 + (refits_folds(site) ? count_folds(site) : 0)));
    gp_profile_parameter overhead = {0};
    for (size_t i = site->fitted_count; site->is_of_collectives && i < site->parameter_count; i++) {
        if (site->parameters[i].setting != GP_SET_LINK_OVERHEAD)
            continue;
        gp_fit_row rows[GP_MAX_CALIBRATION_ROWS];
        list_fit_rows(site, fold, folds, rows);
        GP_TRY(gp_site_fit_overhead(site, rows, &overhead, error));
    }
    return overhead.is_determined
               ? search_with_overhead(site, fold, folds, &overhead, calibration, error)
               : search_and_assess(site, fold, folds, NULL, calibration, error);
}

static gp_status cross_validate(const gp_site *site, gp_calibration *calibration, gp_error *error)
{
    const size_t folds = count_folds(site);
    for (size_t fold = 0; refits_folds(site) && fold < folds; fold++)
        GP_TRY(fit_rows(site, fold, folds, &(gp_calibration){0}, error));
    for (size_t row = 0; !refits_folds(site) && row < site->row_count; row++)
        site->rows[row].held_out *= site->rows[row].after;
    calibration->folds = folds;
    return GP_OK;
}

/* A new bottleneck is let in only if the plateaus cannot be held without one. */
static gp_status fit_plateaus(gp_site *site, gp_calibration *calibration, gp_error *error)
{
    GP_TRY(fit_rows(site, 0, 0, calibration, error));
    if (site->is_of_collectives || calibration->is_unfinished ||
        fabs(gp_calibration_worst_plateau(calibration, site->request->table->run_count).error) <=
            GP_PLATEAU_TOLERANCE)
        return GP_OK;
    GP_TRY(gp_site_choose_parameters(site, true, error));
    return fit_rows(site, 0, 0, calibration, error);
}

static gp_status test_fit(const gp_site *site, gp_calibration *calibration, gp_error *error)
{
    if (site->request->unknown_count) {
        gp_profile unknowns = calibration->profile;
        unknowns.parameter_count = site->request->unknown_count;
        GP_TRY(gp_site_check_rates(site, &unknowns, error));
    }
    GP_TRY(gp_site_check_fit(site, calibration, error));
    GP_TRY(gp_site_check_counters(site, &calibration->profile, error));
    const gp_status status = cross_validate(site, calibration, error);
    if (status != GP_FAILED || !gp_is_cancelled(site->request->progress))
        return status;
    calibration->profile.is_partial = true;
    for (size_t row = 0; row < site->row_count; row++)
        site->rows[row].held_out = 0;
    return GP_OK;
}

static gp_status fit_site(gp_site *site, gp_calibration *calibration, gp_error *error)
{
    GP_TRY(gp_site_check_flags(site, error));
    GP_TRY(gp_site_find_setup(site, error));
    GP_TRY(gp_site_find_loss(site, error));
    GP_TRY(gp_site_find_regimes(site, error));
    GP_TRY(gp_site_find_loads(site, error));
    GP_TRY(gp_site_choose_parameters(site, false, error));
    calibration->is_of_collectives = site->is_of_collectives;
    if (site->is_of_collectives) {
        if (!(site->networks = calloc(site->row_count, sizeof *site->networks)))
            return GP_NO_MEMORY(error);
        GP_TRY(gp_site_find_networks(site, &site->blank, site->networks, error));
    }
    if (!site->request->unknown_count)
        GP_TRY(gp_site_check_rates(site, &site->blank, error));
    GP_TRY(fit_plateaus(site, calibration, error));
    if (!calibration->is_unfinished)
        GP_TRY(test_fit(site, calibration, error));
    gp_site_record_errors(site, calibration);
    warn_of_surprises(site, calibration);
    return GP_OK;
}

gp_status gp_calibrate(const gp_calibration_request *request, gp_calibration *calibration,
                       gp_error *error)
{
    gp_strings strings = {0};
    *calibration = (gp_calibration){0};
    gp_site site = {request, &calibration->warnings, .strings = &strings};
    gp_status status = gp_site_list_rows(&site, error);
    calibration->rows = site.rows;
    if (status == GP_OK)
        status = fit_site(&site, calibration, error);
    free(site.loads);
    free(site.networks);
    if (gp_strings_end(&strings, error) != GP_OK)
        status = GP_FAILED;
    if (status != GP_OK)
        gp_calibration_free(calibration);
    return status;
}

void gp_calibration_free(gp_calibration *calibration)
{
    free(calibration->rows);
    calibration->rows = NULL;
}
