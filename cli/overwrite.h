/* Keeps a command from writing over what it reads. */
#ifndef GP_CLI_OVERWRITE_H
#define GP_CLI_OVERWRITE_H

#include "cli/command.h"

/* Refuses a call in which an output file is also an input, or another output. */
gp_status cli_check_overwriting(const cli_call *call, gp_error *error);

#endif
