/* From the notes on hosts and the path to settings and findings. */
#ifndef GP_CALIBRATE_IMPORT_RESULT_NOTED_H
#define GP_CALIBRATE_IMPORT_RESULT_NOTED_H

#include "calibrate/import/result/result.h"

/* Adds to the inventory's settings. Where notes on the path differ, the worst counts. */
void gp_import_use_notes(gp_import *import, const gp_settings *given);

#endif
