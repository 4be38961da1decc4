#include "cli/manual/manual.h"

#include <ctype.h>
#include <stdio.h>

#include "cli/output/help.h"

/* Prints lines as roff text. A line break in prose starts a paragraph. */
static void print_text(const char *text, bool is_prose)
{
    bool starts_line = true;
    for (; *text; text++) {
        if (starts_line && (*text == '.' || *text == '\''))
            fputs("\\&", stdout);
        const char *escape = *text == '-'                           ? "\\-"
                             : *text == '\\'                        ? "\\e"
                             : *text == '\''                        ? "\\(aq"
                             : *text == '\n' && is_prose && text[1] ? "\n.PP\n"
                                                                    : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*text);
        starts_line = *text == '\n';
    }
    if (!starts_line)
        putchar('\n');
}

static void print_heading(const char *name, int section, const char *summary)
{
    gp_text title = gp_text_of("%s", name);
    for (char *letter = title.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    printf(".TH %s %d \"\" \"goodput " GP_VERSION "\"\n.ad l\n.nh\n.SH NAME\n", title.text,
           section);
    print_text(gp_text_of("%s - %s", name, summary).text, false);
}

static void print_item(const char *term, const char *meaning)
{
    puts(".TP\n.B");
    print_text(term, false);
    print_text(meaning, false);
}

static void print_exit_status(void)
{
    puts(".SH \"EXIT STATUS\"");
    print_item("0", "Done.");
    print_item("1", "Failed while running.");
    print_item("2", "Bad usage or input.");
    print_item("3", "A check or a plan is not met.");
}

void manual_print_overview(void)
{
    print_heading("goodput", 1, "predict and explain InfiniBand and RoCE throughput");
    puts(".SH SYNOPSIS\n.B goodput\n.I COMMAND\n[\\fIOPTION\\fR...]\n.SH DESCRIPTION");
    print_text(
        "goodput simulates a benchmark packet by packet, through hosts, PCIe, adapters, cables "
        "and switches. It says what the benchmark would print, with a 90% range, and what "
        "limits it. It can be calibrated on real nodes.\n"
        "Results go to standard output, and warnings and progress to standard error. Every "
        "command takes --json and --help.",
        true);
    puts(".SH COMMANDS");
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        print_item(gp_text_of("goodput-%s(1)", command->name).text, command->summary);
    puts(".SH ENVIRONMENT");
    print_item("NO_COLOR", "If set, output has no colour, even on a terminal.");
    print_item("OMP_NUM_THREADS",
               "How many cores a sweep, a fit or a report uses; all by default.");
    print_exit_status();
    puts(".SH \"SEE ALSO\"\n.BR goodput\\-settings (7),\n.BR libgoodput (3)");
}

void manual_print_command(const cli_command *command)
{
    print_heading(gp_text_of("goodput-%s", command->name).text, 1, command->summary);
    puts(".SH SYNOPSIS");
    print_text(cli_command_synopsis(command).text, false);
    puts(".SH EXAMPLES\n.nf");
    print_text(command->examples, false);
    puts(".fi\n.SH DESCRIPTION");
    print_text(command->description, true);
    puts(".SH OPTIONS");
    cli_list_options(command, print_item);
    if (command->takes_settings)
        puts(".PP\nEach setting of\n.BR goodput\\-settings (7)\nis an option too.");
    print_exit_status();
    puts(".SH \"SEE ALSO\"\n.BR goodput (1)");
}

void manual_print_settings(void)
{
    print_heading("goodput-settings", 7, "the settings that describe a set-up");
    puts(".SH DESCRIPTION");
    print_text(CLI_SETTINGS_RULES, true);
    for (gp_setting_group group = 0; group < GP_SETTING_GROUPS; group++) {
        printf(".SS \"%s\"\n", gp_setting_group_title(group));
        cli_list_settings(group, print_item);
    }
    puts(".SH \"SEE ALSO\"\n.BR goodput (1)");
}
