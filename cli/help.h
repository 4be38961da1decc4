/* --help, written from the commands' declarations and the settings table. */
#ifndef GP_CLI_HELP_H
#define GP_CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

void cli_print_overview(FILE *stream);
void cli_print_help(const cli_command *command);

/* "--plot[=FILE]", "--output FILE". */
gp_text cli_option_synopsis(const cli_option *option);

/* "-m, --mtu 2048". */
gp_text cli_setting_synopsis(gp_setting setting);

/* A setting's help with its choices or bounds, and its default. */
gp_text cli_setting_help(gp_setting setting);

/* Prints the settings of the groups from `first` to `last`. */
void cli_print_settings_help(gp_setting_group first, gp_setting_group last);

#endif
