#include "cli/call/command.h"
#include "cli/output/catalogue.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "sim/present/json/catalogue.h"

enum { ADAPTERS, HOSTS, SERVERS, GPUS, SWITCHES, CABLES, BENCHMARKS, SETTINGS, TOPICS };

static const char *const TOPIC_NAMES[TOPICS] = {"adapters", "hosts",  "servers",    "gpus",
                                                "switches", "cables", "benchmarks", "settings"};
static const gp_part_kind KINDS[] = {GP_PART_HCA, GP_PART_HOST,   GP_PART_SERVER,
                                     GP_PART_GPU, GP_PART_SWITCH, GP_PART_CABLE};

static gp_status list_topics(const cli_call *call, int first, int last, gp_error *error)
{
    const gp_catalogue *catalogue = call->sources.catalogue;
    if (call->json) {
        json_t *all = json_object();
        for (int topic = first; topic <= last; topic++) {
            json_t *list = topic < BENCHMARKS    ? gp_parts_json(catalogue, KINDS[topic])
                           : topic == BENCHMARKS ? gp_benchmarks_json()
                                                 : gp_setting_table_json();
            all = gp_json_merge(all, json_pack("{s:o}", TOPIC_NAMES[topic], list));
        }
        return cli_print_json(all, error);
    }
    for (int topic = first; topic <= last; topic++) {
        if (topic > first)
            putchar('\n');
        if (topic < BENCHMARKS)
            cli_print_parts(catalogue, KINDS[topic]);
        else
            (topic == BENCHMARKS ? cli_print_benchmarks : cli_print_settings)();
    }
    if (first < BENCHMARKS)
        puts("\n" CLI_PARTS_LEGEND);
    return GP_OK;
}

/* Parts of several kinds may share a name. In JSON the others are listed inside the first. */
static gp_status show_parts(const cli_call *call, const gp_part *first, gp_error *error)
{
    const gp_catalogue *catalogue = call->sources.catalogue;
    if (call->json)
        return cli_print_json(gp_named_parts_json(catalogue, first), error);
    for (const gp_part *part = first; part != catalogue->parts + catalogue->count; part++) {
        if (!gp_same_name(part->name, first->name))
            continue;
        if (part != first)
            putchar('\n');
        cli_print_part(catalogue, part);
    }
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
            return show_parts(call, &catalogue->parts[i], error);
        gp_nearest_offer(&nearest, catalogue->parts[i].name);
    }
    return GP_REFUSE(error, "'%.64s' is neither a topic nor a part; the nearest is '%s'", wanted,
                     nearest.name);
}

const cli_command cli_list_command = {
    .name = "list",
    .rank = 1000,
    .summary = "show the parts, benchmarks and settings that goodput knows",
    .operands = "[TOPIC|PART]",
    .most_operands = 1,
    .examples = "goodput list\n"
                "goodput list settings\n"
                "goodput list connectx-6\n",
    .description = "Lists what goodput knows. TOPIC is adapters, hosts, servers, gpus, switches, "
                   "cables, benchmarks or "
                   "settings. A PART's name shows each of its constants, marked as specified, "
                   "fitted or guessed.",
    .run = run,
};
