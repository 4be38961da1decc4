/* What a calibration found, and its errors by regime and by run. */
#ifndef GP_CALIBRATE_FIT_SITE_RESULTS_H
#define GP_CALIBRATE_FIT_SITE_RESULTS_H

#include "model/evidence/measurements.h"
#include "model/profile/profile.h"

enum { GP_MAX_CALIBRATION_ROWS = 2000 };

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
    double counted_bits; /* of one message or collective, as the benchmark counts its rate */
    gp_metric scatter_kind;
    double cable_m; /* the longest on its path */
    gp_regime regime;
    double before, after;
    double held_out; /* by a fit that had not seen it; 0 without cross-validation */
} gp_calibration_row;

/* What the profile does not keep about a parameter. */
typedef struct gp_calibration_note {
    double prior;                /* INFINITY for a limit that the catalogue does not have */
    bool is_unknown, is_counted; /* the latter if the prior is from the ports' counters */
    size_t inseparable_from;     /* as in gp_fit_estimate */
    const char *run_to_add;      /* the benchmark that would determine it */
} gp_calibration_note;

typedef struct gp_calibration {
    gp_profile profile;
    gp_calibration_note notes[GP_PROFILE_PARAMETERS]; /* in the order of the profile's parameters */
    gp_calibration_row *rows;                         /* as many as the profile's row_count */
    size_t folds;
    bool is_unfinished; /* of a partial profile: the fit itself is, and not only its testing */
    bool is_of_collectives;
    size_t long_cables; /* different lengths measured that are long enough to starve a link */
    double assumed_vls; /* on the longest cable; 0 if the lanes were stated or fitted */
    bool lacks_credits; /* they hold some run back, under the fit */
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

/* A row's rate, message rate or time, as bits a second. */
double gp_calibration_row_bps(const gp_calibration_row *row, double value);
/* GP_REGIMES stands for all rows. */
gp_regime_errors gp_calibration_errors(const gp_calibration *calibration, gp_regime regime);
/* `run` is an index into the table that was fitted. */
gp_plateau gp_calibration_plateau(const gp_calibration *calibration, size_t run);
gp_plateau gp_calibration_worst_plateau(const gp_calibration *calibration, size_t run_count);

#endif
