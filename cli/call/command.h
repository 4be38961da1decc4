/* What a command declares, and what it is handed. Each cli/commands/NAME.c defines
 * cli_NAME_command. */
#ifndef GP_CLI_CALL_COMMAND_H
#define GP_CLI_CALL_COMMAND_H

#include "calibrate/import/devices/servers.h"
#include "model/resolve/resolve.h"
#include "sim/study/sweep/comparison.h"

enum { CLI_ANY_NUMBER = 1 << 20 };

typedef struct cli_option {
    const char *name;     /* without the hyphens */
    const char *argument; /* "FILE", or NULL for none */
    const char *help;
    bool is_optional; /* the argument may be left out, as in --plot and --plot=FILE */
} cli_option;

typedef struct cli_given_option {
    const cli_option *option;
    const char *value; /* empty where there is none */
} cli_given_option;

typedef struct cli_call {
    const struct cli_command *command;
    int argc; /* the whole command line, as typed */
    char *const *argv;
    const char **operands;
    size_t operand_count;
    cli_given_option *options;
    size_t option_count;

    bool json;
    gp_parameter_sources sources; /* the catalogue with any --catalogue, and any --profile */
    gp_settings flags;            /* the settings given as flags */
    gp_settings replaced;         /* the values among those that a later flag replaced */
    gp_settings settings;         /* those over the first scenario, if there is one */
    gp_scenario scenarios[GP_MAX_SCENARIOS];
    size_t scenario_count;

    const char *server_flags[GP_ENDS]; /* as typed: a name of the catalogue, or a file; or NULL */
    gp_servers servers;                /* from those files, or from the first scenario's */
    gp_warnings server_warnings;       /* already printed */

    bool is_unmet; /* set it to exit with 3: a check or a plan that is not met */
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
    bool takes_settings;       /* and --scenario and --profile */
    bool compares_scenarios;   /* --scenario may be repeated */
    /* Results go to standard output, which the caller checks. The caller prints the error. */
    gp_status (*run)(cli_call *call, gp_error *error);
} cli_command;

/* The last value of an option; empty if it has none, and NULL if it was not given. */
const char *cli_value(const cli_call *call, const char *name);

/* The same for an option that repeats: its `index`th value, or NULL. */
const char *cli_nth_value(const cli_call *call, const char *name, size_t index);

/* The file that --output names; NULL for standard output, which "-" and /dev/stdout name too. */
const char *cli_output_path(const cli_call *call);

/* An option as a quantity within bounds. If it was not given, `value` keeps what it holds. */
gp_status cli_quantity(const cli_call *call, const char *name, gp_dimension dimension,
                       double minimum, double maximum, double *value, gp_error *error);

/* The commands in the order of their ranks; NULL after the last. */
const cli_command *cli_command_at(size_t index);

#endif
