#include "cli/manual/manual.h"

#include <stdio.h>

#include "cli/output/help.h"

static void print_cell(const char *text)
{
    for (; *text; text++)
        printf("%s%c", *text == '|' ? "\\" : "", *text);
}

static void print_row(const char *term, const char *meaning)
{
    fputs("| `", stdout);
    print_cell(term);
    fputs("` | ", stdout);
    print_cell(meaning);
    puts(" |");
}

static void print_command(const cli_command *command)
{
    printf("\n### %s\n\n`%s`: %s.\n", command->name, cli_command_synopsis(command).text,
           command->summary);
    for (const cli_option *own = command->options; own && own->name; own++) {
        if (own == command->options)
            puts("\n| Option | Meaning |\n|---|---|");
        print_row(cli_option_synopsis(own).text, own->help);
    }
}

void manual_print_reference(void)
{
    puts("# Commands and settings\n\n<!-- Written by `make docs` from the commands and the "
         "settings table. -->\n\n"
         "## Commands\n\nExit status: 0 done, 1 failed while running, 2 bad usage or input, 3 a "
         "check or a plan that is\n"
         "not met. Every command takes these options; the first two, if it takes settings.\n\n| "
         "Option | Meaning |\n|---|---|");
    cli_list_options(&(cli_command){.takes_settings = true}, print_row);
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        print_command(command);

    puts("\n## Settings\n");
    for (const char *letter = CLI_SETTINGS_RULES; *letter; letter++)
        printf("%s%c", *letter == '\n' ? "\n" : "", *letter);
    putchar('\n');
    for (gp_setting_group group = 0; group < GP_SETTING_GROUPS; group++) {
        printf("\n### %s\n\n| Setting | Meaning and limits |\n|---|---|\n",
               gp_setting_group_title(group));
        cli_list_settings(group, print_row);
    }
}
