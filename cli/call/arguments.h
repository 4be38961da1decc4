/* Turns a command line into a call. */
#ifndef GP_CLI_CALL_ARGUMENTS_H
#define GP_CLI_CALL_ARGUMENTS_H

#include "cli/call/command.h"

/* The `index`th option that a command takes, its own first; NULL after the last. */
const cli_option *cli_option_at(const cli_command *command, size_t index);
const cli_option *cli_option_named(const cli_command *command, const char *name);

/* Fills the call's operands, options and flags from its command line. */
gp_status cli_arguments_parse(cli_call *call, gp_error *error);

#endif
