/* Calibration: from one site's measurements to its profile. */
#ifndef GP_CALIBRATE_FIT_SITE_CALIBRATION_H
#define GP_CALIBRATE_FIT_SITE_CALIBRATION_H

#include "model/catalogue/catalogue.h"
#include "model/profile/profile.h"

enum { GP_MAX_CALIBRATION_ROWS = 2000, GP_MAX_UNKNOWNS = 8, GP_MAX_FOLDS = 20 };

typedef struct gp_calibration_request {
    const gp_catalogue *catalogue;
    const gp_measurements *table;
    gp_setting unknowns[GP_MAX_UNKNOWNS]; /* to fit freely, besides the parts' parameters */
    size_t unknown_count;
    size_t folds; /* of cross-validation, or 0 for none; lowered to suit a few rows */
    bool force;   /* warn of a fault, and fit all the same */
} gp_calibration_request;

/* How closely a fit must hold each run's plateau. */
#define GP_PLATEAU_TOLERANCE 0.03

typedef enum gp_regime {
    GP_REGIME_PLATEAU, /* the large messages over which a run's rate has levelled off */
    GP_REGIME_MIDDLE,  /* its other rates from 8 KiB */
    GP_REGIME_SMALL,
    GP_REGIME_LATENCY,
    GP_REGIMES,
} gp_regime;

/* Predictions of one measurement. */
typedef struct gp_calibration_row {
    const gp_measurement *measurement; /* in the request's table */
    double size_bytes;                 /* stated, or the benchmark's default */
    gp_regime regime;
    double before, after;
    double held_out; /* by a fit that had not seen it; 0 without cross-validation */
} gp_calibration_row;

/* What the profile does not keep about a parameter. */
typedef struct gp_calibration_note {
    double prior;
    bool is_unknown;
    size_t rival; /* as in gp_fit_estimate */
} gp_calibration_note;

typedef struct gp_calibration {
    gp_profile profile;
    gp_calibration_note notes[GP_PROFILE_PARAMETERS]; /* in the order of the profile's parameters */
    gp_calibration_row *rows;                         /* as many as the profile's row_count */
    size_t folds;
    size_t long_cables; /* different lengths measured that are long enough to starve a link */
    size_t simulations; /* of the main fit */
    gp_warnings warnings;
} gp_calibration;

/* Of |predicted / measured - 1|. */
typedef struct gp_errors {
    double median, worst;
} gp_errors;

typedef struct gp_regime_errors {
    size_t rows;
    gp_errors before, after, held_out;
} gp_regime_errors;

typedef struct gp_plateau {
    size_t rows, first_row; /* a run without large messages has no rows */
    double least_bytes, most_bytes;
    double measured_bps, fitted_bps; /* means over the rows */
    double error;                    /* fitted / measured - 1 */
} gp_plateau;

/* Unless forced, refuses measurements that show a fault, and a fit that misses a plateau. After
 * success, free the result. */
gp_status gp_calibrate(const gp_calibration_request *request, gp_calibration *calibration,
                       gp_error *error);
void gp_calibration_free(gp_calibration *calibration);

/* "plateau", "middle", "small" or "latency". */
const char *gp_regime_name(gp_regime regime);
/* GP_REGIMES stands for all rows. */
gp_regime_errors gp_calibration_errors(const gp_calibration *calibration, gp_regime regime);
/* `run` is an index into the table that was fitted. */
gp_plateau gp_calibration_plateau(const gp_calibration *calibration, size_t run);

/* The run that would determine a parameter, as a phrase; the same text for those that share one. */
const char *gp_determining_run(gp_setting setting);

/* A sentence on the undetermined parameters that a fitted one stands for; empty if none. */
gp_text gp_calibration_rivalry(const gp_calibration *calibration, size_t parameter);

#endif
