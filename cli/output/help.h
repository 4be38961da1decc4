/* --help, written from the commands' declarations and the settings table. */
#ifndef GP_CLI_OUTPUT_HELP_H
#define GP_CLI_OUTPUT_HELP_H

#include <stdio.h>

#include "cli/call/command.h"

#define CLI_SETTINGS_RULES                                                                         \
    "A setting's name is a flag (--mtu 2048), a key in a scenario file, a column of a "            \
    "measurement table and an axis of a sweep. A flag overrides a file, a file what was read "     \
    "from the hardware, that a profile, and a profile the catalogue.\n"                            \
    "Settings of a node, its adapter and its host apply to both ends. With peer- in front they "   \
    "apply to the far end alone, which is the benchmark's server.\n"                               \
    "Letter case is free, except in short flags and in b (bit) against B (byte). K and M in "      \
    "sizes are binary; MB/s is decimal and MiB/s binary."

void cli_print_overview(FILE *stream);
void cli_print_help(const cli_command *command, bool shows_all);

/* "goodput explain [FILE...] [SETTING...] [OPTION...]". */
gp_text cli_command_synopsis(const cli_command *command);

/* "--plot[=FILE]", "--output FILE". */
gp_text cli_option_synopsis(const cli_option *option);

/* Prints one entry of a list, such as "-m, --mtu 2048" and its help, in a page's own markup. */
typedef void cli_entry_printer(const char *term, const char *meaning);

void cli_list_options(const cli_command *command, cli_entry_printer *print);
void cli_list_settings(gp_setting_group group, cli_entry_printer *print);

/* Prints the settings of the groups from `first` to `last`. */
void cli_print_settings_help(gp_setting_group first, gp_setting_group last);

#endif
