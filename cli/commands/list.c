#include <stdio.h>
#include <string.h>

#include "cli/call/command.h"
#include "cli/output/help.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "model/io/json.h"
#include "sim/study/predict/predict.h"

enum { ADAPTERS, HOSTS, SWITCHES, CABLES, BENCHMARKS, SETTINGS, TOPICS, MOST_COLUMNS = 5 };

enum { CABLE_TEXT_COLUMN = 26 };

static const char *const TOPIC_NAMES[TOPICS] = {"adapters", "hosts",      "switches",
                                                "cables",   "benchmarks", "settings"};

static const struct {
    gp_part_kind kind;
    const char *heading;
    gp_setting columns[MOST_COLUMNS];
    int widths[MOST_COLUMNS];
} PART_TABLES[] = {
    [ADAPTERS] = {GP_PART_HCA,
                  "Adapter (--hca)   link    RoCE    slot",
                  {GP_SET_HCA_LINK, GP_SET_HCA_ETHERNET, GP_SET_HCA_PCIE},
                  {8, 8, 9}},
    [HOSTS] = {GP_PART_HOST, "Host (--host)     slot    MPS", {GP_SET_PCIE, GP_SET_MPS}, {8, 8}},
    [SWITCHES] = {GP_PART_SWITCH,
                  "Switch (--switch) link    RoCE    latency buffer",
                  {GP_SET_SWITCH_LINK, GP_SET_SWITCH_ETHERNET, GP_SET_SWITCH_LATENCY,
                   GP_SET_SWITCH_BUFFER},
                  {8, 8, 8, 9}},
    [CABLES] = {GP_PART_CABLE, "Cable type        reach", {GP_SET_CABLE}, {8}},
};

static gp_text cell_text(const gp_settings *values, gp_setting setting)
{
    const gp_text text = setting == GP_SET_SWITCH_LATENCY
                             ? gp_text_of("%.0fns", values->number[setting] * 1e9)
                             : gp_settings_text(values, setting);
    return gp_text_of("%s%s", *text.text ? text.text : "-",
                      values->mark[setting] == GP_GUESSED ? "?" : "");
}

static void print_parts(const gp_catalogue *catalogue, int topic)
{
    printf("%s%s%s\n", cli_escape(CLI_BOLD), PART_TABLES[topic].heading, cli_escape(CLI_PLAIN));
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (part->kind != PART_TABLES[topic].kind || part->is_family)
            continue;
        const gp_settings values = gp_part_values(catalogue, part);
        printf("  %-15s ", part->name);
        for (size_t column = 0; PART_TABLES[topic].widths[column]; column++)
            printf("%-*s ", PART_TABLES[topic].widths[column] - 1,
                   cell_text(&values, PART_TABLES[topic].columns[column]).text);
        printf("%s", part->description);
        if (gp_settings_has(&values, GP_SET_SWITCH_REACH))
            printf(", %s", cell_text(&values, GP_SET_SWITCH_REACH).text);
        puts(part->is_sold && part->kind != GP_PART_CABLE ? " *" : "");
        if (part->kind == GP_PART_CABLE)
            cli_print_wrapped("", CABLE_TEXT_COLUMN,
                              gp_text_of("%s%s", part->typical_for,
                                         values.number[GP_SET_SWITCHES] >= GP_ENDS
                                             ? ", between switches only"
                                             : "")
                                  .text);
    }
}

static void print_benchmarks(void)
{
    char names[2048] = "";
    for (const gp_benchmark *benchmark = gp_benchmarks; benchmark->name; benchmark++) {
        const size_t used = strlen(names);
        const bool same_family = used && strncmp(benchmark->name, benchmark[-1].name, 3) == 0;
        snprintf(names + used, sizeof names - used, "%s%s",
                 same_family ? " "
                 : used      ? "\n"
                             : "",
                 benchmark->name);
    }
    printf("%sBenchmarks (--benchmark)%s\n", cli_escape(CLI_BOLD), cli_escape(CLI_PLAIN));
    cli_print_wrapped("", 2, names);
}

static void print_settings(void)
{
    cli_print_wrapped("", 0, CLI_SETTINGS_RULES);
    cli_print_settings_help(GP_OF_RUN, GP_OF_HOST);
}

static json_t *parts_json(const gp_catalogue *catalogue, gp_part_kind kind)
{
    json_t *list = json_array();
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (part->kind != kind || part->is_family)
            continue;
        const gp_settings values = gp_part_values(catalogue, part);
        list = gp_json_append(list,
                              json_pack("{s:o,s:o,s:b,s:o,s:o}", "name", gp_json_text(part->name),
                                        "typical_for", gp_json_text(part->typical_for), "sold",
                                        part->is_sold || kind == GP_PART_CABLE, "description",
                                        gp_json_text(part->description), "settings",
                                        gp_settings_json(&values)));
    }
    return list;
}

static json_t *benchmarks_json(void)
{
    json_t *list = json_array();
    for (const gp_benchmark *benchmark = gp_benchmarks; benchmark->name; benchmark++) {
        gp_settings defaults = {0};
        gp_benchmark_fill(benchmark, &defaults);
        list = gp_json_append(list,
                              json_pack("{s:s,s:s,s:s,s:o}", "name", benchmark->name, "metric",
                                        gp_metric_key(benchmark->metric), "unit", benchmark->unit,
                                        "settings", gp_settings_json(&defaults)));
    }
    return list;
}

static json_t *setting_json(gp_setting setting)
{
    const gp_setting_row *row = gp_setting_describe(setting);
    const bool is_bounded = row->maximum > 0;
    const gp_text minimum = gp_quantity_exact(row->minimum, row->dimension),
                  maximum = gp_quantity_exact(row->maximum, row->dimension);
    return json_pack("{s:s,s:s,s:s,s:s*,s:s*,s:s*,s:b,s:b}", "name", row->name, "help", row->help,
                     "example", row->example, "default", row->fallback, "minimum",
                     is_bounded ? minimum.text : NULL, "maximum", is_bounded ? maximum.text : NULL,
                     "has_peer", setting >= GP_SET_HCA, "can_be_fitted",
                     row->fitting != GP_FIT_NEVER);
}

static json_t *topic_json(const gp_catalogue *catalogue, int topic)
{
    if (topic < BENCHMARKS)
        return parts_json(catalogue, PART_TABLES[topic].kind);
    if (topic == BENCHMARKS)
        return benchmarks_json();
    json_t *list = json_array();
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        list = gp_json_append(list, setting_json(setting));
    return list;
}

static void print_topic(const gp_catalogue *catalogue, int topic)
{
    if (topic < BENCHMARKS)
        print_parts(catalogue, topic);
    else if (topic == BENCHMARKS)
        print_benchmarks();
    else
        print_settings();
}

static gp_status list_topics(const cli_call *call, int first, int last, gp_error *error)
{
    json_t *all = call->json ? json_object() : NULL;
    for (int topic = first; topic <= last; topic++) {
        if (call->json) {
            all = gp_json_merge(all, json_pack("{s:o}", TOPIC_NAMES[topic],
                                               topic_json(call->sources.catalogue, topic)));
            continue;
        }
        if (topic > first)
            putchar('\n');
        print_topic(call->sources.catalogue, topic);
    }
    if (!call->json && first < BENCHMARKS)
        puts("\n? marks a guess, and * an adapter or switch that is still sold.\n'goodput list "
             "NAME' shows all of a part's constants.");
    return call->json ? cli_print_json(all, error) : GP_OK;
}

static gp_status show_part(const cli_call *call, const gp_part *part, gp_error *error)
{
    const gp_settings values = gp_part_values(call->sources.catalogue, part);
    if (call->json)
        return cli_print_json(json_pack("{s:o,s:o}", "name", gp_json_text(part->name), "settings",
                                        gp_settings_json(&values)),
                              error);
    printf("[%s %s]  %s\n", gp_part_kind_name(part->kind), part->name, part->description);
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        if (gp_settings_has(&values, setting))
            printf("  %-18s %-14s %s\n", gp_setting_name(setting).text,
                   gp_settings_text(&values, setting).text,
                   values.mark[setting] ? gp_mark_name(values.mark[setting]) : "yours");
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    if (call->operand_count == 0)
        return list_topics(call, ADAPTERS, call->json ? SETTINGS : BENCHMARKS, error);
    const char *wanted = call->operands[0];
    wanted = gp_same_name(wanted, "hcas") || gp_same_name(wanted, "hca") ? "adapters" : wanted;
    gp_nearest nearest = gp_nearest_start(wanted);
    for (int topic = 0; topic < TOPICS; topic++) {
        if (gp_same_name(wanted, TOPIC_NAMES[topic]))
            return list_topics(call, topic, topic, error);
        gp_nearest_offer(&nearest, TOPIC_NAMES[topic]);
    }
    const gp_catalogue *catalogue = call->sources.catalogue;
    for (size_t i = 0; i < catalogue->count; i++) {
        if (gp_same_name(wanted, catalogue->parts[i].name))
            return show_part(call, &catalogue->parts[i], error);
        gp_nearest_offer(&nearest, catalogue->parts[i].name);
    }
    return GP_REFUSE(error, "'%.64s' is neither a topic nor a part; the nearest is '%s'", wanted,
                     nearest.name);
}

const cli_command cli_list_command = {
    .name = "list",
    .rank = 1000,
    .summary = "show the adapters, hosts, switches, cables, benchmarks and settings",
    .operands = "[TOPIC|PART]",
    .most_operands = 1,
    .examples = "goodput list\n"
                "goodput list settings\n"
                "goodput list connectx-6\n",
    .description =
        "Lists what goodput knows. TOPIC is adapters, hosts, switches, cables, benchmarks or "
        "settings. A PART's name shows each of its constants, marked as specified, "
        "fitted or guessed.",
    .run = run,
};
