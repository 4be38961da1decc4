/* nvidia-smi's distances between devices, and the PCIe tree that would give them. */
#ifndef GP_CALIBRATE_IMPORT_SERVERS_MATRIX_H
#define GP_CALIBRATE_IMPORT_SERVERS_MATRIX_H

#include "calibrate/import/servers/draft.h"

enum { GP_CELL_UNKNOWN }; /* as between GPUs on NVLink; any other is 1 + a gp_placement */

typedef struct gp_matrix_device {
    gp_word label; /* "GPU0", "NIC0" or "mlx5_0" */
    gp_word name;  /* of an RDMA device, if it is known */
    gp_word cores; /* that are near a GPU */
    bool is_gpu, has_row;
} gp_matrix_device;

typedef struct gp_matrix {
    gp_matrix_device devices[GP_MAX_SERVER_DEVICES];
    uint8_t cells[GP_MAX_SERVER_DEVICES][GP_MAX_SERVER_DEVICES];
    size_t count;
} gp_matrix;

/* `tree` holds only its host at first. */
gp_status gp_matrix_build(const gp_matrix *matrix, gp_hosts *tree, gp_warnings *warnings,
                          gp_error *error);

#endif
