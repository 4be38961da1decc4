/* The measurement files and pastes that a command is given as operands. */
#ifndef GP_CLI_INPUTS_FILES_H
#define GP_CLI_INPUTS_FILES_H

#include "calibrate/import/import.h"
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

/* Reads the operands ("-" is standard input; with none, `inputs` is empty) and lays the scenario,
 * the inventory and the flags over each run. Every run that is left has rows and names a modelled
 * benchmark: one that names none is refused, and the others are skipped with a warning, or refused
 * if nothing else was read. Flagged runs stay, for the caller to judge. The warnings are printed,
 * and kept in `inputs` for JSON. After success, call gp_import_free. */
gp_status cli_inputs_read(const cli_call *call, gp_import *inputs, gp_error *error);

/* The set-up that holds for no run in particular: the call's settings over the inventory. */
gp_settings cli_inputs_settings(const cli_call *call, const gp_import *inputs);

/* Reads and lays as above, but keeps every run and prints nothing. */
gp_status cli_inputs_import(const cli_call *call, const char *const *paths, size_t count,
                            gp_import *inputs, gp_error *error);

#endif
