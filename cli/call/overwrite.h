/* Keeps a command from writing over what it reads, or over what else it writes. */
#ifndef GP_CLI_CALL_OVERWRITE_H
#define GP_CLI_CALL_OVERWRITE_H

#include <limits.h>

#include "cli/call/command.h"

/* Refuses a call in which an output file is also an input, or another output. An option with a FILE
 * names an output if it is --plot or ends in "output", and an input otherwise. `further_input` may
 * be NULL. */
gp_status cli_check_overwriting(const cli_call *call, const char *further_input, gp_error *error);

/* Where `calibrate --peer` keeps its measurements: --runs-output, or site-runs.csv for site.ini. */
void cli_runs_path(const cli_call *call, char path[PATH_MAX]);

#endif
