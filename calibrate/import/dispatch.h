/* Finding which tool wrote each part of a paste. A new tool's reader is a row of READERS. */
#ifndef GP_CALIBRATE_IMPORT_DISPATCH_H
#define GP_CALIBRATE_IMPORT_DISPATCH_H

#include "calibrate/import/nccl/log.h"
#include "calibrate/import/paste/reading.h"

/* Hands each line of the file to the reader that it belongs to. What NCCL logs without a table
 * is added to `loose_log`. */
gp_status gp_dispatch_lines(gp_reading *reading, gp_nccl_log *loose_log);

#endif
