/* Calibration: from one site's measurements to its profile. */
#ifndef GP_CALIBRATE_FIT_CALIBRATION_H
#define GP_CALIBRATE_FIT_CALIBRATION_H

#include "model/catalogue.h"
#include "model/profile.h"

enum { GP_MAX_CALIBRATION_ROWS = 2000, GP_MAX_UNKNOWNS = 8, GP_MAX_FOLDS = 20 };

typedef struct gp_calibration_request {
    const gp_catalogue *catalogue;
    const gp_measurements *table;
    gp_setting unknowns[GP_MAX_UNKNOWNS]; /* to fit freely, besides the parts' parameters */
    size_t unknown_count;
    size_t folds; /* of cross-validation, or 0 for none; lowered to suit a few rows */
    bool force;   /* warn of a fault, and fit all the same */
} gp_calibration_request;

/* Predictions of one measurement. */
typedef struct gp_calibration_row {
    const gp_measurement *measurement; /* in the request's table */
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

/* Refuses measurements that show a fault, unless forced. After success, free the result. */
gp_status gp_calibrate(const gp_calibration_request *request, gp_calibration *calibration,
                       gp_error *error);
void gp_calibration_free(gp_calibration *calibration);

/* The run that would determine a parameter, as a phrase; the same text for those that share one. */
const char *gp_determining_run(gp_setting setting);

/* A sentence on the undetermined parameters that a fitted one stands for; empty if none. */
gp_text gp_calibration_rivalry(const gp_calibration *calibration, size_t parameter);

#endif
