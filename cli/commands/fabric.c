#include "cli/output/fabric.h"
#include "calibrate/import/topology/read.h"
#include "cli/call/command.h"
#include "cli/call/job.h"
#include "cli/inputs/topology.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "model/cluster/patterns.h"
#include "plots/figures/fabric.h"
#include "plots/gnuplot/draw.h"
#include "sim/present/json/fabric.h"
#include "sim/present/text/fabric.h"

#define MOST_PACKETS 1e10

typedef struct job {
    const cli_call *call;
    const char *flows_path; /* or NULL for the recipe's pattern */
    gp_flow_recipe recipe;
    gp_cluster cluster;
    gp_flows flows;
    gp_fabric fabric;
} job;

typedef enum input { CABLES, FLOWS } input;

static gp_status choose_pattern(job *work, gp_error *error)
{
    gp_flow_recipe *recipe = &work->recipe;
    const char *name = cli_value(work->call, "pattern");
    if (!name)
        name = recipe->from || recipe->to ? "pair" : recipe->shift ? "shift" : "permutation";
    recipe->pattern = 0;
    while (recipe->pattern < GP_FLOW_PATTERNS &&
           !gp_same_name(name, gp_flow_pattern_name(recipe->pattern)))
        recipe->pattern++;
    if (recipe->pattern < GP_FLOW_PATTERNS)
        work->fabric.pattern = gp_flow_pattern_name(recipe->pattern);
    else if (cli_is_file(name))
        work->fabric.pattern = work->flows_path = name;
    else
        return GP_REFUSE(error,
                         "'%.200s' is no file, and no pattern: those are pair, permutation, "
                         "incast, bisection, all-to-all, shift, ring and none",
                         name);
    return GP_OK;
}

static gp_status read_method(const cli_call *call, gp_fabric_method *method, gp_error *error)
{
    const char *name = cli_value(call, "method");
    for (gp_method_kind kind = GP_PACKET_METHOD; name && kind <= GP_FLOW_METHOD; kind++)
        if (gp_same_name(name, gp_method_name(kind)))
            method->kind = kind;
    if (name && method->kind == GP_EITHER_METHOD)
        return GP_REFUSE(error, "--method is packets or flows, not '%.200s'", name);
    if (method->kind == GP_FLOW_METHOD && method->least_packets)
        return GP_REFUSE(error, "--method flows simulates no packets; leave out --packets");
    return GP_OK;
}

static gp_status check_options_apply(const job *work, gp_error *error)
{
    static const struct {
        const char *name, *needs;
        unsigned patterns;
    } USES[] = {
        {"from", "pair", 1 << GP_FLOWS_PAIR},
        {"to", "pair or incast", 1 << GP_FLOWS_PAIR | 1 << GP_FLOWS_INCAST},
        {"shift", "shift", 1 << GP_FLOWS_SHIFT},
        {"senders", "permutation, incast, bisection, all-to-all, shift or ring",
         (1 << GP_FLOWS_NONE) - (1 << GP_FLOWS_PERMUTATION)},
    };
    const cli_call *call = work->call;
    for (size_t i = 0; i < GP_COUNT(USES); i++)
        if (cli_value(call, USES[i].name) && !(USES[i].patterns & 1U << work->recipe.pattern))
            cli_print_warning("--%s has no effect without --pattern %s", USES[i].name,
                              USES[i].needs);
    if (call->json && cli_value(call, "csv"))
        return GP_REFUSE(error, "give --json or --csv, not both");
    if (cli_value(call, "csv") && cli_value(call, "seeds"))
        cli_print_warning("--seeds has no effect with --csv, which lists one seed's flows");
    if (cli_value(call, "keep") && !cli_value(call, "plot"))
        return GP_REFUSE(error, "--keep needs --plot");
    gp_format format;
    return cli_value(call, "plot") ? gp_format_of(cli_value(call, "plot"), &format, error) : GP_OK;
}

static gp_status read_options(job *work, gp_error *error)
{
    const cli_call *call = work->call;
    if (call->operand_count == 0)
        return GP_REFUSE(error, "name a fabric: a file of ibnetdiscover's or iblinkinfo's output, "
                                "a .lst file, or a recipe such as fat-tree:k=8");
    double seed = 1, seeds = 0, senders = 0, packets = 0, shift = 0;
    GP_TRY(cli_quantity(call, "seed", GP_WHOLE, 0, UINT32_MAX, &seed, error));
    GP_TRY(cli_quantity(call, "seeds", GP_WHOLE, 1, GP_MAX_SEEDS, &seeds, error));
    GP_TRY(cli_quantity(call, "senders", GP_WHOLE, 1, GP_MAX_FLOWS, &senders, error));
    GP_TRY(cli_quantity(call, "shift", GP_WHOLE, 1, GP_MAX_ADAPTERS, &shift, error));
    GP_TRY(cli_quantity(call, "packets", GP_WHOLE, 1, MOST_PACKETS, &packets, error));
    work->fabric.method.least_packets = (uint64_t)packets;
    GP_TRY(read_method(call, &work->fabric.method, error));
    work->recipe = (gp_flow_recipe){
        .from = cli_value(call, "from"),
        .to = cli_value(call, "to"),
        .seed = (uint64_t)seed,
        .shift = (size_t)shift,
        .most_senders = (size_t)senders,
        .uses_all_ports = cli_value(call, "all-ports") != NULL,
    };
    GP_TRY(choose_pattern(work, error));
    work->fabric.seeds = (gp_seeds){
        .first = (uint32_t)seed,
        .wanted = (size_t)seeds,
        .permutation = work->recipe.pattern == GP_FLOWS_PERMUTATION ? &work->recipe : NULL,
    };
    if (cli_value(call, "csv")) /* which has only the first seed's flows */
        work->fabric.seeds.wanted = 1;
    return check_options_apply(work, error);
}

static gp_status read_file(job *work, input kind, const char *path, gp_error *error)
{
    gp_lines *lines;
    GP_TRY(gp_lines_open(path, &lines, error));
    gp_warnings *warnings = &work->fabric.warnings;
    const gp_status status =
        kind == CABLES ? gp_cables_read(lines, &work->cluster, warnings, error)
                       : gp_flows_read(lines, &work->cluster, &work->flows, warnings, error);
    gp_lines_close(lines);
    return status;
}

static void warn_of_aggregation_nodes(job *work)
{
    size_t count = 0;
    for (size_t i = 0; i < work->cluster.device_count; i++)
        count += gp_is_aggregation_node(&work->cluster.devices[i]);
    if (count)
        gp_warn(&work->fabric.warnings,
                "%zu of the adapters are SHARP aggregation nodes inside switches, and send nothing",
                count);
}

static gp_status read_inputs(job *work, gp_error *error)
{
    const char *source = work->call->operands[0], *cables;
    GP_TRY(cli_topology_read(source, &work->cluster, &work->fabric.warnings, error));
    for (size_t i = 0; (cables = cli_nth_value(work->call, "cables", i)); i++)
        GP_TRY(read_file(work, CABLES, cables, error));
    if (work->flows_path)
        return read_file(work, FLOWS, work->flows_path, error);
    warn_of_aggregation_nodes(work);
    GP_TRY(gp_flows_generate(&work->flows, &work->cluster, &work->recipe, error));
    if (work->flows.count == 0 && work->recipe.pattern != GP_FLOWS_NONE)
        gp_warn(&work->fabric.warnings, "fewer than two adapters have links, so nothing was sent");
    return GP_OK;
}

static void warn_of_needless_seeds(job *work)
{
    static const char *const NAMES[] = {"seed", "seeds"};
    const gp_seeds *seeds = &work->fabric.seeds;
    for (size_t i = 0; i < GP_COUNT(NAMES); i++)
        if (cli_value(work->call, NAMES[i]) && !seeds->has_effect && !seeds->permutation)
            cli_print_warning("--%s has no effect without --pattern permutation, or ECMP with a "
                              "choice of routes",
                              NAMES[i]);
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

static gp_status run_job(job *work, gp_error *error)
{
    const cli_call *call = work->call;
    GP_TRY(read_options(work, error));
    GP_TRY(read_inputs(work, error));
    cli_job_allow_partial();
    GP_TRY(gp_fabric_simulate(&work->fabric, &call->sources, &call->settings, error));
    cli_job_finish();
    mark_if_partial(&work->fabric, !call->json && !cli_value(call, "csv"));
    warn_of_needless_seeds(work);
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
    job work = {.call = call, .fabric = {.cluster = &work.cluster, .flows = &work.flows}};
    const gp_status status = run_job(&work, error);
    const gp_warnings warnings =
        status == GP_OK ? gp_fabric_warnings(cli_pool, &work.fabric) : work.fabric.warnings;
    cli_print_warnings(&warnings);
    gp_fabric_free(&work.fabric);
    gp_flows_free(&work.flows);
    gp_cluster_free(&work.cluster);
    return status;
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
    .takes_settings = true,
    .run = run,
};
