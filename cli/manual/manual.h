/* The build's own program, which writes the man pages, the bash completion and the reference page
 * from the commands' declarations and the settings table. Each writes to standard output. */
#ifndef GP_CLI_MANUAL_H
#define GP_CLI_MANUAL_H

#include "cli/call/command.h"

void manual_print_overview(void);
void manual_print_command(const cli_command *command);
void manual_print_settings(void);
gp_status manual_print_completion(void);
void manual_print_reference(void);

#endif
