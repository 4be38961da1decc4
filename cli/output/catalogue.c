#include "cli/output/catalogue.h"

#include <string.h>

#include "cli/output/help.h"
#include "cli/output/terminal.h"

enum { MOST_COLUMNS = 5, NAME_WIDTH = 15, HOST_NAME_WIDTH = 20, CABLE_TEXT_COLUMN = 26 };

static const struct {
    const char *heading;
    gp_setting columns[MOST_COLUMNS];
    int widths[MOST_COLUMNS];
} PART_TABLES[] = {
    [GP_PART_HCA] = {"Adapter (--hca)   link    RoCE    ports slot",
                     {GP_SET_HCA_LINK, GP_SET_HCA_ETHERNET, GP_SET_HCA_PORTS, GP_SET_HCA_PCIE},
                     {8, 8, 6, 9}},
    [GP_PART_SERVER] = {"Server (--server) adapters GPUs",
                        {GP_SET_SERVER_ADAPTERS, GP_SET_SERVER_GPUS},
                        {9, 5}},
    [GP_PART_GPU] = {"GPU (--gpu)       slot     usual server",
                     {GP_SET_GPU_PCIE, GP_SET_SERVER},
                     {9, 15}},
    [GP_PART_HOST] = {"Host (--host)          slot    MPS", {GP_SET_PCIE, GP_SET_MPS}, {8, 8}},
    [GP_PART_SWITCH] = {"Switch (--switch) link    RoCE    latency buffer",
                        {GP_SET_SWITCH_LINK, GP_SET_SWITCH_ETHERNET, GP_SET_SWITCH_LATENCY,
                         GP_SET_SWITCH_BUFFER},
                        {8, 8, 8, 9}},
    [GP_PART_CABLE] = {"Cable type        reach", {GP_SET_CABLE}, {8}},
};

static gp_text cell_text(const gp_settings *values, gp_setting setting)
{
    const gp_text text = setting == GP_SET_SWITCH_LATENCY
                             ? gp_text_of("%.0fns", values->number[setting] * 1e9)
                             : gp_settings_text(values, setting);
    return gp_text_of("%s%s", *text.text ? text.text : "-",
                      values->mark[setting] == GP_GUESSED ? "?" : "");
}

void cli_print_parts(const gp_catalogue *catalogue, gp_part_kind kind)
{
    printf("%s%s%s\n", cli_escape(CLI_BOLD), PART_TABLES[kind].heading, cli_escape(CLI_PLAIN));
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (part->kind != kind || part->is_family)
            continue;
        const gp_settings values = gp_part_values(catalogue, part);
        printf("  %-*s ", kind == GP_PART_HOST ? HOST_NAME_WIDTH : NAME_WIDTH, part->name);
        for (size_t column = 0; PART_TABLES[kind].widths[column]; column++)
            printf("%-*s ", PART_TABLES[kind].widths[column] - 1,
                   cell_text(&values, PART_TABLES[kind].columns[column]).text);
        printf("%s", part->description);
        if (gp_settings_has(&values, GP_SET_SWITCH_REACH))
            printf(", %s", cell_text(&values, GP_SET_SWITCH_REACH).text);
        puts(part->is_sold && part->kind != GP_PART_CABLE ? " *" : "");
        if (part->kind == GP_PART_CABLE)
            cli_print_wrapped(
                "", CABLE_TEXT_COLUMN,
                gp_join(cli_pool, part->typical_for, ", ",
                        values.number[GP_SET_SWITCHES] >= GP_ENDS ? "between switches only" : ""));
    }
}

void cli_print_benchmarks(void)
{
    const char *names = gp_benchmarks->name;
    for (const gp_benchmark *each = gp_benchmarks + 1; each->name; each++) {
        const bool same_family =
            strncmp(each->name, each[-1].name, 3) == 0 ||
            (each->pattern == GP_COLLECTIVE && each[-1].pattern == GP_COLLECTIVE);
        names = gp_join(cli_pool, names, same_family ? " " : "\n", each->name);
    }
    printf("%sBenchmarks (--benchmark)%s\n", cli_escape(CLI_BOLD), cli_escape(CLI_PLAIN));
    cli_print_wrapped("", 2, names);
}

void cli_print_settings(void)
{
    cli_print_wrapped("", 0, CLI_SETTINGS_RULES);
    cli_print_settings_help(GP_OF_RUN, GP_OF_GPU);
}

void cli_print_part(const gp_catalogue *catalogue, const gp_part *part)
{
    const gp_settings values = gp_part_values(catalogue, part);
    printf("[%s %s]  %s\n", gp_part_kind_name(part->kind), part->name, part->description);
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        if (gp_settings_has(&values, setting))
            printf("  %-26s %-20s %s\n", gp_setting_name(setting).text,
                   gp_settings_text(&values, setting).text,
                   values.mark[setting] ? gp_mark_name(values.mark[setting])
                   : gp_setting_describe(setting)->kind == GP_KIND_NAME ? "usual"
                                                                        : "yours");
}
