/* Which line of the input gave each setting of the inventory. */
#ifndef GP_CALIBRATE_IMPORT_RESULT_SOURCES_H
#define GP_CALIBRATE_IMPORT_RESULT_SOURCES_H

#include "calibrate/import/result/result.h"

/* Fills the findings' `stated`, but for what a reader has noted there itself. */
void gp_import_state_sources(gp_import *import);

#endif
