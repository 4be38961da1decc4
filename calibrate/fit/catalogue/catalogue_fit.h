/* Fits the catalogue's shared constants to runs from many sources. */
#ifndef GP_CALIBRATE_FIT_CATALOGUE_CATALOGUE_FIT_H
#define GP_CALIBRATE_FIT_CATALOGUE_CATALOGUE_FIT_H

#include "calibrate/fit/catalogue/constants.h"

typedef struct gp_catalogue_fit {
    size_t sources;        /* distinct `group` labels */
    size_t *source_of_run; /* numbered from 0, for each run of the table */
    double *values;        /* the constants without each source, and then with all */
    size_t support[GP_FIT_MOST_PARAMETERS]; /* the sources that say something of each constant */
} gp_catalogue_fit;

/* Fits to the runs that count. Call gp_catalogue_fit_free, even after a failure. */
gp_status gp_catalogue_fit_run(const gp_catalogue *prior, const gp_constants *constants,
                               const gp_measurements *table, gp_catalogue_fit *fit,
                               gp_progress *progress, gp_error *error);
void gp_catalogue_fit_free(gp_catalogue_fit *fit);

#endif
