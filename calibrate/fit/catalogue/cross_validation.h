/* Refits the catalogue, and predicts each source from a fit that leaves it out. */
#ifndef GP_CALIBRATE_FIT_CATALOGUE_CROSS_VALIDATION_H
#define GP_CALIBRATE_FIT_CATALOGUE_CROSS_VALIDATION_H

#include "calibrate/fit/catalogue/constants.h"
#include "calibrate/fit/validate/validation.h"

typedef struct gp_refit {
    gp_constants constants;
    double values[GP_FIT_MOST_PARAMETERS];  /* fitted to every source */
    size_t support[GP_FIT_MOST_PARAMETERS]; /* how many of them say something of each */
    gp_range_table ranges;                  /* from the held-out errors of every source */
} gp_refit;

/* `plan` names the constants, as data/fitting.ini does, and a run's `group` label is its source. In
 * `held_out`, neither a row's value nor its range draws on its own source's rows. `catalogue` comes
 * as the prior and leaves fitted. After success, call gp_validation_free. */
gp_status gp_cross_validate(gp_catalogue *catalogue, const char *plan, const gp_measurements *table,
                            gp_refit *refit, gp_validation *held_out, gp_progress *progress,
                            gp_error *error);

/* Writes fitted.ini and accuracy.ini into a folder. */
gp_status gp_refit_save(const gp_catalogue *catalogue, const gp_refit *refit, const char *folder,
                        gp_error *error);

#endif
