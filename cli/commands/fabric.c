#include "calibrate/query/jobs/fabric.h"
#include "cli/call/command.h"
#include "cli/call/job.h"
#include "cli/output/fabric.h"
#include "cli/output/terminal.h"
#include "plots/figures/fabric.h"
#include "plots/gnuplot/draw.h"
#include "sim/present/json/fabric.h"

static gp_status check_outputs(const cli_call *call, gp_error *error)
{
    if (call->json && cli_value(call, "csv"))
        return GP_REFUSE(error, "give --json or --csv, not both");
    if (cli_value(call, "csv") && cli_value(call, "seeds"))
        cli_print_warning("--seeds has no effect with --csv, which lists one seed's flows");
    if (cli_value(call, "keep") && !cli_value(call, "plot"))
        return GP_REFUSE(error, "--keep needs --plot");
    gp_format format;
    return cli_value(call, "plot") ? gp_format_of(cli_value(call, "plot"), &format, error) : GP_OK;
}

static void mark_if_partial(const gp_fabric *fabric, bool is_text)
{
    const gp_seeds *seeds = &fabric->seeds;
    if (fabric->results.convergence.is_partial)
        cli_job_mark_partial(is_text, "its rates are from the batches that finished");
    else if (seeds->unfinished)
        cli_job_mark_partial(is_text, "it has the first %zu of %zu seeds", seeds->count,
                             seeds->count + seeds->unfinished);
}

static gp_status run_job(cli_call *call, gp_fabric_job *work, gp_error *error)
{
    GP_TRY(check_outputs(call, error));
    GP_TRY(gp_fabric_job_read(&call->query, work, error));
    if (cli_value(call, "csv")) /* which has only the first seed's flows */
        work->fabric.seeds.wanted = 1;
    cli_job_allow_partial();
    GP_TRY(gp_fabric_job_simulate(&call->query, work, error));
    cli_job_finish();
    mark_if_partial(&work->fabric, !call->json && !cli_value(call, "csv"));
    if (call->json)
        GP_TRY(cli_print_json(gp_fabric_json(&work->fabric), error));
    else if (cli_value(call, "csv"))
        cli_print_fabric_csv(&work->fabric);
    else
        cli_print_fabric(&work->fabric);
    fflush(stdout); /* the figures stay, should the drawing be interrupted */
    const char *plot = cli_value(call, "plot");
    return plot && !cli_job_is_partial()
               ? gp_fabric_draw(&work->fabric, plot, cli_value(call, "keep"), error)
               : GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_fabric_job work = {0};
    return gp_fabric_job_end(&call->query, &work, run_job(call, &work, error), error);
}

static const cli_option OPTIONS[] = {
    {"pattern", "NAME",
     "pair, permutation (the default), incast, bisection, all-to-all, shift, ring, none, or a CSV "
     "file of flows",
     false},
    {"from", "ADAPTER", "a pair's sender: a name, a GUID or a LID, perhaps with :PORT", false},
    {"to", "ADAPTER", "the receiver of a pair or an incast; absent: the last adapter", false},
    {"shift", "N", "each host of a shift sends to the one N further on; absent: a leaf's hosts",
     false},
    {"seed", "N", "chooses the permutation and ECMP's hash; absent: 1", false},
    {"seeds", "N",
     "run N seeds from that one on, for a mean and spread; absent: up to 8 with ECMP, else 1",
     false},
    {"senders", "N", "only the pattern's first N flows", false},
    {"all-ports", NULL, "every port of an adapter takes part, and not only its first", false},
    {"cables", "FILE", "a CSV file of from, to and length, and perhaps link and buffer", false},
    {"method", "NAME", "packets, or flows for fair shares without queues; absent: packets if quick",
     false},
    {"packets", "N", "simulate at least N data packets, even once the rates have settled", false},
    {"csv", NULL, "print every flow as CSV", false},
    {"plot", "FILE", "draw the flows and the key links, as SVG, PNG or PDF", false},
    {"keep", "DIR", "leave the plot's gnuplot scripts and data here", false},
    {0},
};

const cli_command cli_fabric_command = {
    .name = "fabric",
    .rank = 95,
    .summary = "simulate many flows on a whole fabric, and find what holds each up",
    .operands = "TOPOLOGY",
    .most_operands = 1,
    .examples = "goodput fabric fat-tree:k=8 --link HDR --pattern permutation\n"
                "goodput fabric leaf-spine:leaves=4,oversubscription=2 --pattern bisection\n"
                "goodput fabric leaf-spine --link 100GbE --routing ecmp --qps 4 --seeds 2\n"
                "goodput fabric fat-tree:k=32 --link NDR --pattern shift --method flows\n"
                "# Two sites, 2 km apart\n"
                "goodput fabric leaf-spine:long-links=4,distance=2km --pattern bisection --vls 1\n"
                "# Your own fabric\n"
                "goodput fabric ibnetdiscover.txt --cables cables.csv --from node1 --to node9\n",
    .description =
        "Runs a benchmark on every flow at once, and prints each flow's goodput "
        "and bottleneck, the busiest and most credit-starved links, and links that trained below "
        "their neighbours. Routes are up/down, and --routing says how switches choose among them. "
        "Small fabrics are simulated packet by packet, and large ones solved for their flows' fair "
        "shares; --method chooses.\n"
        "TOPOLOGY is a file of ibnetdiscover's or iblinkinfo's output, ibdiagnet's .lst file, or a "
        "recipe: fat-tree:k=N, star:hosts=N, or leaf-spine: with any of leaves, hosts-per-leaf, "
        "spines and oversubscription. Add sites=2, long-links=N or distance=LENGTH to a recipe for "
        "two such sites.\n"
        "--cable gives the length between generated sites, and otherwise that of every cable which "
        "--cables leaves out. --link replaces every link's speed.",
    .options = OPTIONS,
    .main_settings =
        "benchmark size mtu qps link cable switch routing vls pfc congestion-control hca",
    .takes_settings = true,
    .run = run,
};
