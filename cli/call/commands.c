/* The list of commands. The Makefile writes commands.inc from the names of the files in
 * cli/commands. */
#include "cli/call/command.h"

#define COMMAND(name) extern const cli_command cli_##name##_command;
#include "commands.inc"
#undef COMMAND

#define COMMAND(name) &cli_##name##_command,
static const cli_command *const COMMANDS[] = {
#include "commands.inc"
    NULL,
};

static size_t place_of(size_t position)
{
    size_t before = 0;
    for (size_t i = 0; COMMANDS[i]; i++)
        before += COMMANDS[i]->rank < COMMANDS[position]->rank ||
                  (COMMANDS[i]->rank == COMMANDS[position]->rank && i < position);
    return before;
}

const cli_command *cli_command_at(size_t index)
{
    for (size_t i = 0; COMMANDS[i]; i++)
        if (place_of(i) == index)
            return COMMANDS[i];
    return NULL;
}
