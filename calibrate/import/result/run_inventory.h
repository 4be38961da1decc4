/* The inventory of one run, where the input has several hosts, devices or times. */
#ifndef GP_CALIBRATE_IMPORT_RESULT_RUN_INVENTORY_H
#define GP_CALIBRATE_IMPORT_RESULT_RUN_INVENTORY_H

#include "calibrate/import/result/result.h"

/* The host of each end's inventory; empty if its listings name none, or several. */
typedef struct gp_inventory_hosts {
    const char *names[GP_ENDS];
    bool is_in_a_run[GP_ENDS];
    bool varies; /* the runs may differ in their listed hosts, their devices or their times */
} gp_inventory_hosts;

gp_inventory_hosts gp_inventory_hosts_of(const gp_import *import);

/* The import's inventory, less what the run did not touch, and with each host at its own end. */
gp_settings gp_inventory_of_run(const gp_import *import, const gp_inventory_hosts *hosts,
                                const gp_run *run);

#endif
