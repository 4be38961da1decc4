#include "calibrate/query/jobs/list.h"
#include "cli/call/command.h"
#include "cli/output/catalogue.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"

static void print_topics(const gp_catalogue *catalogue, size_t first, size_t last)
{
    for (size_t topic = first; topic <= last; topic++) {
        if (topic > first)
            putchar('\n');
        if (topic < GP_LIST_BENCHMARKS)
            cli_print_parts(catalogue, gp_list_part_kind(topic));
        else
            (topic == GP_LIST_BENCHMARKS ? cli_print_benchmarks : cli_print_settings)();
    }
    if (first < GP_LIST_BENCHMARKS)
        puts("\n" CLI_PARTS_LEGEND);
}

/* Parts of several kinds may share a name. */
static void print_parts(const gp_catalogue *catalogue, const gp_part *first)
{
    for (const gp_part *part = first; part != catalogue->parts + catalogue->count; part++) {
        if (!gp_same_name(part->name, first->name))
            continue;
        if (part != first)
            putchar('\n');
        cli_print_part(catalogue, part);
    }
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_query *query = &call->query;
    gp_list_job job = {0};
    GP_TRY(gp_list_job_run(query, &job, error));
    if (call->json)
        return cli_print_json(gp_list_job_json(query, &job), error);
    if (job.part)
        print_parts(&query->catalogue, job.part);
    else
        print_topics(&query->catalogue, job.first_topic,
                     query->operand_count ? job.last_topic : GP_LIST_BENCHMARKS);
    return GP_OK;
}

const cli_command cli_list_command = {
    .name = "list",
    .rank = 1000,
    .summary = "show the hardware, benchmarks and settings that goodput knows",
    .operands = "[TOPIC|NAME]",
    .most_operands = 1,
    .examples = "goodput list\n"
                "goodput list settings\n"
                "goodput list connectx-6\n",
    .description = "Lists what goodput knows. TOPIC is adapters, hosts, servers, gpus, switches, "
                   "cables, benchmarks or "
                   "settings. The NAME of an adapter or other hardware shows each of its "
                   "constants, marked as specified, "
                   "fitted or guessed.",
    .run = run,
};
