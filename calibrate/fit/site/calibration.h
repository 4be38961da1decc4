/* Calibration: from one site's measurements to its profile. */
#ifndef GP_CALIBRATE_FIT_SITE_CALIBRATION_H
#define GP_CALIBRATE_FIT_SITE_CALIBRATION_H

#include "calibrate/fit/site/site.h"

/* Unless forced, refuses measurements that show a fault, and a fit that misses a plateau. After
 * success, free the result. */
gp_status gp_calibrate(const gp_calibration_request *request, gp_calibration *calibration,
                       gp_error *error);
void gp_calibration_free(gp_calibration *calibration);

#endif
