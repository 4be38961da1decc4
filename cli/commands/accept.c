#include <stdlib.h>
#include <string.h>

#include "calibrate/import/fleet/read.h"
#include "cli/call/command.h"
#include "cli/inputs/topology.h"
#include "cli/output/fleet.h"
#include "cli/output/report.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "plots/report/fleet.h"
#include "plots/report/report.h"
#include "sim/present/text/fleet.h"
#include "sim/study/fleet/accept.h"

#define LEAST_TOLERANCE 0.001
#define MOST_TOLERANCE 0.9

typedef struct job {
    cli_call *call;
    cli_document_writer *writer; /* or NULL */
    unsigned listed;             /* a bit for each status that --list names */
    gp_fleet fleet;
    gp_cluster topology;
    gp_acceptance acceptance;
    gp_fleet_changes changes;
    gp_warnings warnings;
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

/* Nobody means a tolerance of 500%, so a plain number from 1 up is a percentage. */
static gp_status read_tolerance(const cli_call *call, double *tolerance, gp_error *error)
{
    const char *text = cli_value(call, "tolerance");
    double number;
    *tolerance = GP_USUAL_TOLERANCE;
    if (text && gp_quantity_parse(text, GP_NUMBER, &number, NULL) == GP_OK && number >= 1 &&
        number <= 100 * MOST_TOLERANCE) {
        *tolerance = number / 100;
        return GP_OK;
    }
    return cli_quantity(call, "tolerance", GP_SHARE, LEAST_TOLERANCE, MOST_TOLERANCE, tolerance,
                        error);
}

static gp_status read_options(job *work, gp_error *error)
{
    const cli_call *call = work->call;
    const char *list = cli_value(call, "list"), *output = cli_value(call, "output");
    if (call->operand_count == 0)
        return GP_REFUSE(error, "name the folders or files that hold the fleet's logs");
    if (call->json + !!cli_value(call, "csv") + !!list + !!cli_value(call, "failed") > 1)
        return GP_REFUSE(error, "give only one of --json, --csv, --failed and --list");
    if (!output && (cli_value(call, "keep") || cli_value(call, "title")))
        return GP_REFUSE(error, "--keep and --title need --output");
    if (list || cli_value(call, "failed"))
        GP_TRY(read_statuses(list ? list : "fail", &work->listed, error));
    if (output)
        GP_TRY(cli_choose_document_writer(output, &work->writer, error));
    return read_tolerance(call, &work->acceptance.tolerance, error);
}

static gp_status read_inputs(job *work, gp_error *error)
{
    const cli_call *call = work->call;
    const char *topology = cli_value(call, "topology");
    const gp_fleet_options options = {.catalogue = call->sources.catalogue,
                                      .given = &call->settings,
                                      .hosts = cli_value(call, "hosts"),
                                      .names = cli_value(call, "names"),
                                      .progress = call->sources.progress};
    if (topology) {
        GP_TRY(cli_topology_read(topology, &work->topology, &work->warnings, error));
        work->acceptance.topology = &work->topology;
    }
    return gp_fleet_read(call->operands, call->operand_count, &options, &work->fleet,
                         &work->warnings, error);
}

static const gp_fleet_changes *changes_of(const job *work)
{
    return cli_value(work->call, "baseline") ? &work->changes : NULL;
}

static gp_status write_report(job *work, gp_error *error)
{
    const cli_call *call = work->call;
    const gp_report_request request = {
        .title = cli_value(call, "title"),
        .warnings = &work->warnings,
        .arguments = call->argv + 1,
        .argument_count = (size_t)call->argc - 1,
    };
    gp_report report = {0};
    gp_fleet_report_build(&request, &work->acceptance, changes_of(work), &report);
    const gp_status status =
        work->writer(&report.document, cli_value(call, "output"), cli_value(call, "keep"), error);
    gp_report_free(&report);
    return status;
}

static gp_status print_answer(const job *work, gp_error *error)
{
    const cli_call *call = work->call;
    const gp_acceptance *acceptance = &work->acceptance;
    if (call->json)
        return cli_print_json(gp_acceptance_json(acceptance, changes_of(work), &work->warnings),
                              error);
    if (cli_value(call, "csv")) {
        cli_print_acceptance_csv(acceptance);
    } else if (work->listed) {
        const char *list = gp_status_nodes_text(cli_pool, acceptance, work->listed, 0);
        printf("%s%s", list, *list ? "\n" : "");
    } else {
        cli_print_acceptance(acceptance, changes_of(work), cli_value(call, "all") != NULL);
    }
    return GP_OK;
}

static gp_status judge(job *work, gp_error *error)
{
    const cli_call *call = work->call;
    gp_acceptance *acceptance = &work->acceptance;
    GP_TRY(read_options(work, error));
    GP_TRY(read_inputs(work, error));
    if (!work->fleet.host_count)
        return GP_REFUSE(error, "the logs name no node; --names says how their paths do");
    GP_TRY(gp_accept(acceptance, &call->sources, error));
    if (acceptance->unplaced_ports)
        gp_warn(&work->warnings,
                "%zu of the measured ports are not in the topology, which should name them as "
                "'HOST', 'HOST mlx5_0' or 'HOST HCA-1'",
                acceptance->unplaced_ports);
    const char *baseline = cli_value(call, "baseline");
    return baseline ? gp_fleet_changes_read(acceptance, baseline, &work->changes, error) : GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    job work = {.call = call, .acceptance = {.fleet = &work.fleet, .given = &call->settings}};
    gp_status status = judge(&work, error);
    cli_print_warnings(&work.warnings);
    if (status == GP_OK)
        status = print_answer(&work, error);
    fflush(stdout); /* the verdict stays, should the report fail */
    if (status == GP_OK && work.writer)
        status = write_report(&work, error);
    call->is_unmet = status == GP_OK && !gp_is_accepted(&work.acceptance);
    gp_fleet_changes_free(&work.changes);
    gp_acceptance_free(&work.acceptance);
    gp_cluster_free(&work.topology);
    gp_fleet_free(&work.fleet);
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
