/* Printing that all commands share. */
#ifndef GP_CLI_OUTPUT_TERMINAL_H
#define GP_CLI_OUTPUT_TERMINAL_H

#include "sim/present/json/prediction.h"

enum { CLI_COLUMNS = 80 };

/* The sentences that a command prints. `main` frees them, and fails if one could not be made. */
extern gp_strings *const cli_pool;

typedef enum cli_style { CLI_PLAIN, CLI_BOLD, CLI_GOOD, CLI_BAD } cli_style;

/* The escape that starts a style on standard output; empty off a terminal or under NO_COLOR. */
const char *cli_escape(cli_style style);

/* Prints the value and releases it. NULL stands for a failed allocation. */
gp_status cli_print_json(json_t *value, gp_error *error);

/* To standard error. */
void cli_print_warnings(const gp_warnings *warnings);
void cli_print_warning(const char *format, ...) GP_PRINTF(1);

/* Prints `label`, then `text` wrapped between column `indent` and the right margin. */
void cli_print_wrapped(const char *label, int indent, const char *text);

#endif
