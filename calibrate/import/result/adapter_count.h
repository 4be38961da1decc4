/* How many adapters a collective had, where only a list of a node's ports says. */
#ifndef GP_CALIBRATE_IMPORT_RESULT_ADAPTER_COUNT_H
#define GP_CALIBRATE_IMPORT_RESULT_ADAPTER_COUNT_H

#include "calibrate/import/result/result.h"

/* Gives `adapters` to a run of a collective whose settings are laid, if they leave that open.
 * If it used fewer than are up, that is a finding. */
void gp_count_adapters(gp_import *import, gp_run *run);

#endif
