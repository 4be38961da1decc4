/* The measurements of a calibration, and the one set-up that they share. */
#ifndef GP_CALIBRATE_FIT_SITE_SITE_H
#define GP_CALIBRATE_FIT_SITE_SITE_H

#include "calibrate/fit/site/results.h"
#include "calibrate/fit/solver/problem.h"
#include "model/base/strings.h"
#include "model/catalogue/catalogue.h"
#include "sim/run/simulate.h"

enum { GP_MAX_UNKNOWNS = 8, GP_MAX_FOLDS = 20, GP_PATH_RATES = 6 };

typedef struct gp_calibration_request {
    const gp_catalogue *catalogue;
    const gp_measurements *table;
    gp_setting unknowns[GP_MAX_UNKNOWNS]; /* to fit freely; none is GP_FIT_NEVER */
    size_t unknown_count;
    size_t folds; /* of cross-validation, from 2, or 0 for none; lowered to suit a few rows */
    bool force;   /* warn of a fault, and fit all the same */
    gp_progress
        *progress; /* or NULL. Once cancelled, the best profile so far is marked as partial */
} gp_calibration_request;

/* What a row asks of the rates inside a node. The figures are 0 for a row off its plateau. */
typedef struct gp_path_load {
    bool crosses_a_rate, is_two_way;
    double needed_bps[GP_PATH_RATES]; /* the least of each that could carry the row */
    double share_of_other_limits;     /* its rate, over what it could be without them */
} gp_path_load;

/* A bit for each of those rates. */
typedef struct gp_path_plan {
    unsigned holders; /* each is taken to hold some run back */
    unsigned shown;   /* a one-way run is held by it, and cannot be by its other direction */
    unsigned tied;    /* reading and writing, where either could be what does */
} gp_path_plan;

typedef struct gp_site {
    const gp_calibration_request *request;
    gp_warnings *warnings;
    gp_strings *strings; /* for the parts of messages */
    gp_calibration_row *rows;
    size_t row_count;
    gp_path_load *loads; /* by row */
    bool is_of_collectives;
    gp_node_rate *networks; /* by row, as last simulated; only for collectives */
    gp_settings server;     /* what some runs say of the server and its GPU, which holds for all */
    gp_system reference;    /* of the run with the most rows, from the catalogue alone */
    gp_profile blank;       /* the set-up and the parts, with no parameter yet */
    /* A loss rate that is to be fitted, as it was counted or asked for; else its prior is 0. */
    gp_fit_parameter loss;

    /* The first `fitted_count` can affect some row. The rest only stand in the profile. */
    gp_fit_parameter parameters[GP_PROFILE_PARAMETERS];
    size_t parameter_count, fitted_count;
    bool shows_rate; /* some row measures the rate of large messages */
} gp_site;

/* site.c. The caller sets the first three members, and frees `rows`, `loads` and `networks`.
 */
gp_status gp_site_list_rows(gp_site *site, gp_error *error);
gp_status gp_site_find_setup(gp_site *site, gp_error *error);
/* A row's system under a profile, which may be NULL. An error names the row's file and line. */
gp_status gp_site_system(const gp_site *site, size_t row, const gp_profile *profile,
                         gp_system *system, gp_warnings *warnings, gp_error *error);
/* "run.txt:12", or the benchmark's name for a row that came from no file. */
const char *gp_site_place(const gp_site *site, size_t row);

/* counted_loss.c. The second warns if the finished profile's loss is far from what was counted. */
gp_status gp_site_find_loss(gp_site *site, gp_error *error);
gp_status gp_site_check_counters(const gp_site *site, const gp_profile *profile, gp_error *error);

static inline bool gp_is_recovery_time(gp_setting setting)
{
    return setting == GP_SET_HCA_RESEND_TIME || setting == GP_SET_HCA_READ_NAK_TIME;
}

static inline bool gp_site_has_counted_loss(const gp_site *site)
{
    return site->loss.prior > 0 && !site->loss.is_unknown;
}

/* collectives.c. The first refuses a table that has both collectives and other benchmarks. */
gp_status gp_site_check_kinds(gp_site *site, gp_error *error);
gp_status gp_site_find_networks(const gp_site *site, const gp_profile *profile,
                                gp_node_rate *networks, gp_error *error);
/* A row's metric on its `system`, with its network if that is at hand. Of any benchmark. */
gp_status gp_site_simulate(const gp_site *site, size_t row, const gp_system *system, double *value,
                           gp_error *error);
/* From the plateaus among the fitted `rows`. The site's networks must be the catalogue's. */
gp_status gp_site_fit_overhead(const gp_site *site, const gp_fit_row *rows,
                               gp_profile_parameter *overhead, gp_error *error);

/* regimes.c */
gp_status gp_site_find_regimes(gp_site *site, gp_error *error);

/* path_rates.c. `rows` says which are fitted; for the least rate, NULL stands for all. */
gp_status gp_site_find_loads(gp_site *site, gp_error *error);
double gp_site_least_rate_bps(const gp_site *site, gp_setting setting, const gp_fit_row *rows);
/* Moves their priors, in a copy of the site's parameters, to where the search should start. */
gp_path_plan gp_site_start_path_rates(const gp_site *site, const gp_fit_row *rows,
                                      gp_fit_parameter *parameters);
/* Brings those that the fit left open back to the catalogue, or as near as the rows allow. */
void gp_site_settle_path_rates(const gp_site *site, const gp_fit_row *rows, gp_path_plan plan,
                               gp_profile *profile);

/* Whether a row's rate may well be set by a guess about the inside of the node. */
static inline bool gp_site_rests_on_guess(const gp_site *site, size_t row, const gp_system *system)
{
    return site->loads[row].crosses_a_rate || system->nodes[GP_NEAR].buffer.is_staged ||
           system->nodes[GP_PEER].buffer.is_staged;
}

/* candidates.c: chooses the parameters, and their priors. Of those that cap the rate of large
 * messages it takes the ones that limit a run already, or with `adds_limits` all. */
gp_status gp_site_choose_parameters(gp_site *site, bool adds_limits, gp_error *error);
const char *gp_determining_run(const gp_site *site, gp_setting setting);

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
