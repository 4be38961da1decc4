/* How far the cores or the memory that a run was bound to are from its adapter. */
#ifndef GP_CALIBRATE_IMPORT_RESULT_BINDING_H
#define GP_CALIBRATE_IMPORT_RESULT_BINDING_H

#include "calibrate/import/result/result.h"

/* Gives `placement` to the runs in host memory whose `binding` and the inventory settle it. */
void gp_import_place_bound_runs(gp_import *import);

#endif
