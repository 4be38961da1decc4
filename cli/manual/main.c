#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/manual/manual.h"
#include "cli/output/terminal.h"

static bool print_file(const char *name)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } FIXED[] = {
        {"goodput.1", manual_print_overview},
        {"goodput-settings.7", manual_print_settings},
        {"reference.md", manual_print_reference},
    };
    for (size_t i = 0; i < GP_COUNT(FIXED); i++) {
        if (strcmp(name, FIXED[i].name) == 0) {
            FIXED[i].print();
            return true;
        }
    }
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        if (strcmp(name, gp_text_of("goodput-%s.1", command->name).text) == 0) {
            manual_print_command(command);
            return true;
        }
    }
    return strcmp(name, "goodput.bash") == 0 && manual_print_completion() == GP_OK;
}

int main(int argc, char **argv)
{
    if (argc == 2 && print_file(argv[1]) && gp_strings_end(cli_pool, NULL) == GP_OK &&
        fflush(stdout) == 0)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: cannot write that file\n", argv[0]);
    return EXIT_FAILURE;
}
