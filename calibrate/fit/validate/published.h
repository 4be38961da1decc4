/* The shipped measurements: data/published.csv, then data/founding.csv. */
#ifndef GP_CALIBRATE_FIT_VALIDATE_PUBLISHED_H
#define GP_CALIBRATE_FIT_VALIDATE_PUBLISHED_H

#include "model/catalogue/catalogue.h"
#include "model/evidence/measurements.h"

/* After success, call gp_measurements_free. */
gp_status gp_published_load(const gp_catalogue *catalogue, gp_measurements *table, gp_error *error);

#endif
