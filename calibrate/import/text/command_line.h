/* Prompts, and the command lines echoed after them, which say what a tool's output leaves out. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_COMMAND_LINE_H
#define GP_CALIBRATE_IMPORT_TEXT_COMMAND_LINE_H

#include "calibrate/import/text/launch.h"

enum { GP_COMMAND_BYTES = 1024 };

typedef struct gp_command {
    gp_word tool;       /* without its folder; empty for no command, or one that we do not read */
    const char *valued; /* its short options that take a value */
    char arguments[GP_COMMAND_BYTES];
    bool continues; /* the line ended with a backslash */
    bool has_prompt;
    bool runs_elsewhere; /* its launcher may start it on other hosts than the prompt's */
    gp_word host;        /* as the prompt or ssh names it, or empty */
    gp_launch launch;
    gp_word ucx_devices; /* as UCX_NET_DEVICES lists them, or empty */
    /* Over how many of those UCX splits a large message, and a put or a get; 0 if none is listed.
     */
    uint32_t message_rails, rma_rails;
} gp_command;

/* Whether the line is a prompt or a tool's command line. `command` is written only if so. */
bool gp_command_parse(const char *text, gp_command *command);

/* What follows the prompt, or the whole line if it has none. */
const char *gp_command_words(const char *text);

/* Whether the first word is one of nccl-tests' programs. */
bool gp_is_nccl_test(const char *name);

/* Adds those of a further line, as after a backslash. */
void gp_command_add_arguments(gp_command *command, const char *text);

/* Whether an option was given, by its letter (or 0) or long name (or NULL), as getopt would read
 * it. `value` may be NULL. */
bool gp_command_option(const gp_command *command, char letter, const char *name, gp_word *value);

/* An option's value as a number, or 0 if there is none. It may end in K, M or G, in either case;
 * these are binary, but for iperf 2's small letters. */
double gp_command_number(const gp_command *command, char letter, const char *name);

/* The first argument that belongs to no option, which is a client's server; or empty. */
gp_word gp_command_operand(const gp_command *command);

/* The host in "ssh -n -o BatchMode=yes root@node1 ibstat"; or empty. */
gp_word gp_ssh_host(const char *words);

/* The host that a client's command connects to, without its domain; or empty. */
gp_word gp_command_server(const gp_command *command);

#endif
