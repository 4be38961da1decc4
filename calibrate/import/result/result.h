/* What an import has found. The readers fill it in. */
#ifndef GP_CALIBRATE_IMPORT_RESULT_RESULT_H
#define GP_CALIBRATE_IMPORT_RESULT_RESULT_H

#include "calibrate/import/devices/servers.h"

typedef struct gp_import {
    gp_measurements measurements; /* settings of origin GP_FROM_FILE; a benchmark may be unset */
    gp_settings inventory;        /* of origin GP_FROM_INVENTORY */
    gp_settings ends[GP_ENDS];    /* what each end gave of that, as settings of the near end */
    gp_settings likely;           /* of origin GP_FROM_CATALOGUE: the usual link for a rate */
    gp_inventory devices;
    gp_servers servers;
    gp_findings findings;
    gp_warnings warnings; /* the faults that are shown and the failed runs among them */
} gp_import;

#endif
