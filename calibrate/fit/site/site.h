/* The measurements of a calibration, and the one set-up that they share. */
#ifndef GP_CALIBRATE_FIT_SITE_SITE_H
#define GP_CALIBRATE_FIT_SITE_SITE_H

#include "calibrate/fit/site/results.h"
#include "calibrate/fit/solver/problem.h"
#include "model/base/strings.h"
#include "model/catalogue/catalogue.h"

enum { GP_MAX_UNKNOWNS = 8, GP_MAX_FOLDS = 20 };

typedef struct gp_calibration_request {
    const gp_catalogue *catalogue;
    const gp_measurements *table;
    gp_setting unknowns[GP_MAX_UNKNOWNS]; /* to fit freely; none is GP_FIT_NEVER */
    size_t unknown_count;
    size_t folds; /* of cross-validation, from 2, or 0 for none; lowered to suit a few rows */
    bool force;   /* warn of a fault, and fit all the same */
} gp_calibration_request;

typedef struct gp_site {
    const gp_calibration_request *request;
    gp_warnings *warnings;
    gp_strings *strings; /* for the parts of messages */
    gp_calibration_row *rows;
    size_t row_count;
    gp_system reference; /* of the run with the most rows, from the catalogue alone */
    gp_profile blank;    /* the set-up and the parts, with no parameter yet */

    /* The first `fitted_count` can affect some row. The rest only stand in the profile. */
    gp_fit_parameter parameters[GP_PROFILE_PARAMETERS];
    size_t parameter_count, fitted_count;
    bool shows_rate; /* some row measures the rate of large messages */
} gp_site;

/* site.c. The caller sets the first three members, and frees `rows`, also after a failure. */
gp_status gp_site_list_rows(gp_site *site, gp_error *error);
gp_status gp_site_find_setup(gp_site *site, gp_error *error);
/* A row's system under a profile, which may be NULL. An error names the row's file and line. */
gp_status gp_site_system(const gp_site *site, size_t row, const gp_profile *profile,
                         gp_system *system, gp_warnings *warnings, gp_error *error);
/* "run.txt:12", or the benchmark's name for a row that came from no file. */
const char *gp_site_place(const gp_site *site, size_t row);

/* regimes.c */
gp_status gp_site_find_regimes(gp_site *site, gp_error *error);

/* candidates.c: chooses the parameters, and their priors. Of those that cap the rate of large
 * messages it takes the ones that limit a run already, or with `adds_limits` all. */
gp_status gp_site_choose_parameters(gp_site *site, bool adds_limits, gp_error *error);
const char *gp_determining_run(gp_setting setting);

/* input_checks.c: each refuses, or under `force` warns. The second compares the rows with the
 * catalogue, under a profile that holds only what the user asked to have fitted. */
gp_status gp_site_check_flags(const gp_site *site, gp_error *error);
gp_status gp_site_check_rates(const gp_site *site, const gp_profile *unknowns, gp_error *error);
/* And this one judges the finished profile. */
gp_status gp_site_check_fit(const gp_site *site, const gp_calibration *calibration,
                            gp_error *error);

/* quality.c: runs the finished profile over the rows and records its span; then its errors. */
gp_status gp_site_assess(const gp_site *site, gp_calibration *calibration, gp_error *error);
void gp_site_record_errors(const gp_site *site, gp_calibration *calibration);

#endif
