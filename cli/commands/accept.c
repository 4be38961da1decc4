#include <stdlib.h>
#include <string.h>

#include "calibrate/query/jobs/accept.h"
#include "cli/call/command.h"
#include "cli/call/job.h"
#include "cli/output/fleet.h"
#include "cli/output/report.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "plots/report/fleet.h"
#include "plots/report/report.h"
#include "sim/present/text/fleet.h"
#include "sim/study/fleet/accept.h"

typedef struct job {
    cli_call *call;
    cli_document_writer *writer; /* or NULL */
    unsigned listed;             /* a bit for each status that --list names */
    gp_accept_job verdict;
} job;

static gp_status read_statuses(const char *list, unsigned *statuses, gp_error *error)
{
    do {
        const size_t length = strcspn(list, ",");
        const gp_text word = gp_text_of("%.*s", (int)length, list);
        gp_node_status status = 0;
        while (status < GP_NODE_STATUSES && !gp_same_name(word.text, gp_node_status_name(status)))
            status++;
        if (status == GP_NODE_STATUSES)
            return GP_REFUSE(error,
                             "--list takes fail, suspect, no-result or pass, with commas "
                             "between them, not '%.80s'",
                             word.text);
        *statuses |= 1U << status;
        list += length;
    } while (*list++);
    return GP_OK;
}

static gp_status read_options(job *work, gp_error *error)
{
    const cli_call *call = work->call;
    const char *list = cli_value(call, "list"), *output = cli_value(call, "output");
    if (call->json + !!cli_value(call, "csv") + !!list + !!cli_value(call, "failed") > 1)
        return GP_REFUSE(error, "give only one of --json, --csv, --failed and --list");
    if (!output && (cli_value(call, "keep") || cli_value(call, "title")))
        return GP_REFUSE(error, "--keep and --title need --output");
    if (list || cli_value(call, "failed"))
        GP_TRY(read_statuses(list ? list : "fail", &work->listed, error));
    if (output)
        GP_TRY(cli_choose_document_writer(output, &work->writer, error));
    return GP_OK;
}

static gp_status write_report(job *work, gp_error *error)
{
    const cli_call *call = work->call;
    const gp_report_request request = {
        .title = cli_value(call, "title"),
        .warnings = &work->verdict.warnings,
        .arguments = call->argv + 1,
        .argument_count = (size_t)call->argc - 1,
    };
    gp_report report = {0};
    gp_fleet_report_build(&request, &work->verdict.acceptance, work->verdict.changes, &report);
    const gp_status status =
        work->writer(&report.document, cli_value(call, "output"), cli_value(call, "keep"), error);
    gp_report_free(&report);
    return status;
}

static gp_status print_answer(const job *work, gp_error *error)
{
    const cli_call *call = work->call;
    const gp_acceptance *acceptance = &work->verdict.acceptance;
    if (call->json)
        return cli_print_json(
            gp_acceptance_json(acceptance, work->verdict.changes, &work->verdict.warnings), error);
    if (cli_value(call, "csv")) {
        cli_print_acceptance_csv(acceptance);
    } else if (work->listed) {
        const char *list = gp_status_nodes_text(cli_pool, acceptance, work->listed, 0);
        printf("%s%s", list, *list ? "\n" : "");
    } else {
        cli_print_acceptance(acceptance, work->verdict.changes, cli_value(call, "all") != NULL);
    }
    return GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    job work = {.call = call};
    GP_TRY(read_options(&work, error));
    gp_status status = gp_accept_job_run(&call->query, &work.verdict, error);
    cli_job_clear_line();
    if (status == GP_OK)
        status = print_answer(&work, error);
    fflush(stdout); /* the verdict stays, should the report fail */
    if (status == GP_OK && work.writer)
        status = write_report(&work, error);
    gp_accept_job_free(&work.verdict);
    return status;
}

static const cli_option OPTIONS[] = {
    {"tolerance", "SHARE", "how far below its peers' median a node may be (default 5%)", false},
    {"hosts", "LIST", "the nodes that are expected, as gpu[001-064] or a file of names", false},
    {"names", "PATTERN",
     "how a path names its nodes, as bw_{host}_{peer}.log; or text, for not at all", false},
    {"topology", "FILE", "ibnetdiscover's or iblinkinfo's output, to find a bad cable or switch",
     false},
    {"baseline", "FILE", "an earlier acceptance's JSON, to see what has changed", false},
    {"all", NULL, "print all the evidence, with files and lines, and not only one screen", false},
    {"failed", NULL, "print only the failed nodes, as a host list for scontrol", false},
    {"list", "STATUS", "the same for any of fail, suspect, no-result and pass, as in fail,suspect",
     false},
    {"csv", NULL, "print a row for each node as CSV", false},
    {"output", "FILE", "also write a report: a .html page or a .pdf", false},
    {"title", "TEXT", "the report's title", false},
    {"keep", "DIR", "leave the report's gnuplot scripts and data here", false},
    {0},
};

const cli_command cli_accept_command = {
    .name = "accept",
    .rank = 25,
    .summary = "judge a fleet from its logs, and name the nodes that are at fault",
    .operands = "PATH...",
    .most_operands = CLI_ANY_NUMBER,
    .examples = "goodput accept logs --link NDR --hosts 'gpu[001-064]'\n"
                "# Find a bad cable or switch too, and write a report for the vendor\n"
                "goodput accept logs --topology ibnetdiscover.txt --output acceptance.pdf\n"
                "# The failed nodes, for scontrol\n"
                "goodput accept logs --failed\n",
    .description =
        "Gives each node a status: pass, fail, suspect or no-result. Each node and port is held "
        "against its peers on like hardware, and the peers against the model. A good run clears "
        "both of its ends, and a slow run blames the end that is not cleared. Where the runs "
        "cannot "
        "tell, the nodes are suspect, and the answer lists the pairs to run next.\n"
        "PATH is a folder, a file or - for standard input, with benchmark output, inventories and "
        "measurement tables in any mixture. The exit status is 3 unless every node passes, no path "
        "is slow and all the input was understood.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
