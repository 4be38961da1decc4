/* The network that a job's log and environment amount to. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_NETWORK_H
#define GP_CALIBRATE_IMPORT_NCCL_NETWORK_H

#include "calibrate/import/nccl/log.h"
#include "calibrate/import/result/result.h"

typedef struct gp_nccl_network {
    bool uses_sockets;
    const char *unmodelled; /* as in gp_run_builder */
    gp_link_layer layer;
    gp_text devices; /* their names, parted by commas */
} gp_nccl_network;

/* Adds to `settings`, whose nodes and GPUs it heeds, and gives the import its findings. */
gp_nccl_network gp_nccl_network_describe(const gp_nccl_log *log, gp_collective collective,
                                         gp_settings *settings, gp_import *import);

/* Gives a run its labels and its flag. */
gp_status gp_nccl_network_label(const gp_nccl_network *network, const gp_nccl_log *log, gp_run *run,
                                gp_error *error);

/* After all files. A log that had no table describes the collectives that have none of their own,
 * or is an inventory if there are no runs at all. */
gp_status gp_nccl_use_loose_log(const gp_nccl_log *log, gp_import *import, gp_error *error);

#endif
