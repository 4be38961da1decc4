/* A device that is listed at several times, as before and after a repair. */
#ifndef GP_CALIBRATE_IMPORT_DEVICES_REPEATS_H
#define GP_CALIBRATE_IMPORT_DEVICES_REPEATS_H

#include "calibrate/import/devices/inventory.h"

/* Marks the chosen listings that repeat one another. */
void gp_inventory_mark_repeats(gp_inventory *inventory, const gp_measurements *table);

/* A listing that a later one replaces before any of the results is no longer chosen. */
void gp_inventory_drop_replaced(gp_inventory *inventory, const gp_measurements *table,
                                gp_warnings *warnings);
void gp_warn_of_replaced(const gp_listing *listing, const gp_listing *later, gp_warnings *warnings);

/* False only if another listing of the device is known to stand beside the result. */
bool gp_listing_may_describe(const gp_inventory *inventory, const gp_listing *listing,
                             const gp_measurements *table, const gp_measurement *row);

/* Like runs were joined as they were read. This parts those that had different hardware. */
gp_status gp_split_runs_at_repeats(const gp_inventory *inventory, gp_measurements *table,
                                   gp_error *error);

#endif
