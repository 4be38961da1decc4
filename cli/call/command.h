/* What a command declares, and what it is handed. Each cli/commands/NAME.c defines
 * cli_NAME_command. */
#ifndef GP_CLI_CALL_COMMAND_H
#define GP_CLI_CALL_COMMAND_H

#include "calibrate/query/query.h"

enum { CLI_ANY_NUMBER = 1 << 20 };

typedef struct cli_option {
    const char *name;     /* without the hyphens */
    const char *argument; /* "FILE", or NULL for none */
    const char *help;
    bool is_optional; /* the argument may be left out, as in --plot and --plot=FILE */
} cli_option;

typedef struct cli_call {
    const struct cli_command *command;
    int argc; /* the whole command line, as typed */
    char *const *argv;
    bool json;
    gp_query query; /* if it is left unmet, the exit status is 3 */
} cli_call;

typedef struct cli_command {
    const char *name;
    int rank;                  /* its place in the list of commands */
    const char *summary;       /* one line, starting with a lower-case verb */
    const char *operands;      /* "[FILE...]", or NULL for none */
    size_t most_operands;      /* or CLI_ANY_NUMBER */
    const char *examples;      /* lines that each end in a newline; "# " starts a comment */
    const char *description;   /* paragraphs, parted by newlines */
    const cli_option *options; /* its own, ending with a null name; or NULL */
    const char *main_settings; /* those that --help shows, between spaces; NULL for the usual */
    bool takes_settings;       /* and --scenario and --profile */
    bool compares_scenarios;   /* --scenario may be repeated */
    /* Results go to standard output, which the caller checks. The caller prints the error. */
    gp_status (*run)(cli_call *call, gp_error *error);
} cli_command;

static inline const char *cli_value(const cli_call *call, const char *name)
{
    return gp_query_value(&call->query, name);
}

/* The file that --output names; NULL for standard output, which "-" and /dev/stdout name too. */
const char *cli_output_path(const cli_call *call);

/* The commands in the order of their ranks; NULL after the last. */
const cli_command *cli_command_at(size_t index);

#endif
