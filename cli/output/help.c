#include "cli/output/help.h"

#include <string.h>

#include "cli/call/arguments.h"
#include "cli/output/terminal.h"

enum { HELP_COLUMN = 28 };

#define USUAL_SETTINGS "benchmark size mtu qps nodes link cable hca pcie adapters ports gpu memory"

void cli_print_overview(FILE *stream)
{
    fputs("goodput tells you what InfiniBand or RoCE throughput to expect, and why.\n\n"
          "Examples:\n"
          "  goodput predict --link HDR\n"
          "  goodput predict --hca connectx-5 --pcie gen3x8 --benchmark ib_read_bw\n"
          "  goodput explain --link QDR --cable 200m --measured 1.9GB/s\n\n"
          "Commands:\n",
          stream);
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        fprintf(stream, "  %-11s%s\n", command->name, command->summary);
    fputs("\n'goodput COMMAND --help' describes one; 'goodput --version' gives the release.\n"
          "Exit status: 0 done, 1 failed while running, 2 bad usage or input, 3 a check or\n"
          "a plan that is not met.\n",
          stream);
}

gp_text cli_command_synopsis(const cli_command *command)
{
    return gp_text_of("goodput %s%s%s%s [OPTION...]", command->name, command->operands ? " " : "",
                      command->operands ? command->operands : "",
                      command->takes_settings ? " [SETTING...]" : "");
}

gp_text cli_option_synopsis(const cli_option *option)
{
    if (!option->argument)
        return gp_text_of("--%s", option->name);
    return gp_text_of(option->is_optional ? "--%s[=%s]" : "--%s %s", option->name,
                      option->argument);
}

void cli_list_options(const cli_command *command, cli_entry_printer *print)
{
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++)
        print(cli_option_synopsis(option).text, option->help);
}

static gp_text setting_synopsis(const gp_setting_row *row)
{
    const gp_text letter = row->short_flag ? gp_text_of("-%c, ", row->short_flag) : (gp_text){""};
    if (row->kind == GP_KIND_YES_NO)
        return gp_text_of("%s--%s [no]", letter.text, row->name);
    return gp_text_of("%s--%s %s", letter.text, row->name, row->example);
}

/* With its choices or bounds, and its default. */
static const char *setting_help(const gp_setting_row *row)
{
    const char *values = "";
    for (size_t i = 0; row->choices && row->choices[i]; i++)
        values = gp_join(cli_pool, values, ", ", row->choices[i]);
    if (row->maximum > 0)
        values =
            gp_string(cli_pool, "%s to %s", gp_quantity_exact(row->minimum, row->dimension).text,
                      gp_quantity_exact(row->maximum, row->dimension).text);
    if (row->fallback && row->kind != GP_KIND_YES_NO && !strstr(row->help, "absent:"))
        values = gp_join(cli_pool, values, "; ", gp_string(cli_pool, "default %s", row->fallback));
    return *values ? gp_string(cli_pool, "%s (%s)", row->help, values) : row->help;
}

void cli_list_settings(gp_setting_group group, cli_entry_printer *print)
{
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        const gp_setting_row *row = gp_setting_describe(setting);
        if (row->group == group)
            print(setting_synopsis(row).text, setting_help(row));
    }
}

static void print_entry(const char *term, const char *meaning)
{
    cli_print_wrapped(gp_text_of("  %s", term).text, HELP_COLUMN, meaning);
}

void cli_print_settings_help(gp_setting_group first, gp_setting_group last)
{
    for (gp_setting_group group = first; group <= last; group++) {
        const bool per_end = group == GP_OF_NODE || group >= GP_OF_ADAPTER;
        printf("\n%s%s:\n", gp_setting_group_title(group),
               per_end ? " (--peer-NAME sets the far end apart)" : "");
        cli_list_settings(group, print_entry);
    }
}

static void print_main_settings(const cli_command *command)
{
    const char *names = gp_string(cli_pool, " %s ",
                                  command->main_settings ? command->main_settings : USUAL_SETTINGS);
    puts("\nThe main settings:");
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        const gp_setting_row *row = gp_setting_describe(setting);
        if (strstr(names, gp_text_of(" %s ", row->name).text))
            print_entry(setting_synopsis(row).text, setting_help(row));
    }
    printf("\n'goodput %s --help all' shows every setting.\n", command->name);
}

void cli_print_help(const cli_command *command, bool shows_all)
{
    puts("Examples:");
    for (const char *line = command->examples; *line;) {
        const size_t length = strcspn(line, "\n");
        printf("  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    printf("\nUsage: %s\n\n", cli_command_synopsis(command).text);
    cli_print_wrapped("", 0, command->description);

    puts("\nOptions:");
    cli_list_options(command, print_entry);
    if (!command->takes_settings)
        return;
    if (shows_all)
        cli_print_settings_help(GP_OF_RUN, GP_OF_GPU);
    else
        print_main_settings(command);
}
