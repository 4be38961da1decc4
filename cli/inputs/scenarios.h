/* A call's scenarios, and the topologies that they or its flags name as `server`. */
#ifndef GP_CLI_INPUTS_SCENARIOS_H
#define GP_CLI_INPUTS_SCENARIOS_H

#include "cli/call/command.h"

/* Fills the call's `scenarios`, `settings` and `servers`. Free the last, even after a failure. */
gp_status cli_read_scenarios(cli_call *call, const gp_catalogue *catalogue, gp_error *error);

#endif
