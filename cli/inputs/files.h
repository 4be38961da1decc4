/* The measurement files and pastes that a command is given as operands. */
#ifndef GP_CLI_INPUTS_FILES_H
#define GP_CLI_INPUTS_FILES_H

#include "calibrate/query/inputs.h"
#include "cli/call/command.h"
#include "model/base/strings.h"

/* For a command's list of options. One that has a --device already takes only the second. */
/* clang-format off */
#define CLI_DEVICE_OPTION \
    {"device", "NAME", "the port that is meant, where an inventory lists several: mlx5_0, mlx5_0:1 or a PCI address", false}
#define CLI_PEER_INVENTORY_OPTION \
    {"peer-inventory", "FILE", "a file whose inventories describe the far end", false}
/* clang-format on */
#define CLI_INPUT_OPTIONS CLI_DEVICE_OPTION, CLI_PEER_INVENTORY_OPTION

/* gp_query_read_inputs, which then clears the line of progress. */
gp_status cli_inputs_read(const cli_call *call, gp_import *inputs, gp_error *error);

#endif
