/* Judging a fleet from its logs. */
#ifndef GP_SIM_STUDY_FLEET_ACCEPT_H
#define GP_SIM_STUDY_FLEET_ACCEPT_H

#include "model/resolve/resolve.h"
#include "sim/study/fleet/acceptance.h"

/* Free the acceptance even on failure. */
gp_status gp_accept(gp_acceptance *acceptance, const gp_parameter_sources *sources,
                    gp_error *error);

#endif
