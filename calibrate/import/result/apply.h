/* Completing imported runs from the inventories and the user's settings. */
#ifndef GP_CALIBRATE_IMPORT_RESULT_APPLY_H
#define GP_CALIBRATE_IMPORT_RESULT_APPLY_H

#include "calibrate/import/result/result.h"

/* Lays the inventory and the user's `given` settings (flags over a scenario) over each run, by
 * precedence; a run's own settings outrank a scenario's. A given size serves only rows that state
 * none, and a given benchmark only the runs that name none, if there are any. */
void gp_import_apply(gp_import *import, const gp_settings *given);

/* Where a port has trained below the typed link, gives the runs the link that they really had. */
void gp_import_use_trained_link(gp_import *import);

#endif
