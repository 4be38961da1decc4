/* The --target of plan and report. */
#ifndef GP_CLI_INPUTS_TARGET_H
#define GP_CLI_INPUTS_TARGET_H

#include "cli/call/command.h"
#include "sim/study/plan/option.h"

/* Its value is 0 if none was given. */
gp_status cli_target(const cli_call *call, gp_target *target, gp_error *error);

#endif
