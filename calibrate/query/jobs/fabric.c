#include "calibrate/query/jobs/fabric.h"

#include "calibrate/import/text/open.h"
#include "calibrate/import/topology/read.h"
#include "calibrate/query/topology.h"
#include "model/base/names.h"
#include "sim/present/text/fabric.h"

#define MOST_PACKETS 1e10

typedef enum input { CABLES, FLOWS } input;

static gp_status choose_pattern(const gp_query *query, gp_fabric_job *job, gp_error *error)
{
    gp_flow_recipe *recipe = &job->recipe;
    const char *name = gp_query_value(query, "pattern");
    if (!name)
        name = recipe->from || recipe->to ? "pair" : recipe->shift ? "shift" : "permutation";
    recipe->pattern = 0;
    while (recipe->pattern < GP_FLOW_PATTERNS &&
           !gp_same_name(name, gp_flow_pattern_name(recipe->pattern)))
        recipe->pattern++;
    if (recipe->pattern < GP_FLOW_PATTERNS)
        job->fabric.pattern = gp_flow_pattern_name(recipe->pattern);
    else if (gp_query_is_file(query, name))
        job->fabric.pattern = job->flows_path = name;
    else
        return GP_REFUSE(error,
                         "'%.200s' is no file, and no pattern: those are pair, permutation, "
                         "incast, bisection, all-to-all, shift, ring and none",
                         name);
    return GP_OK;
}

static gp_status read_method(const gp_query *query, gp_fabric_method *method, gp_error *error)
{
    const char *name = gp_query_value(query, "method");
    for (gp_method_kind kind = GP_PACKET_METHOD; name && kind <= GP_FLOW_METHOD; kind++)
        if (gp_same_name(name, gp_method_name(kind)))
            method->kind = kind;
    if (name && method->kind == GP_EITHER_METHOD)
        return GP_REFUSE(error, "--method is packets or flows, not '%.200s'", name);
    if (method->kind == GP_FLOW_METHOD && method->least_packets)
        return GP_REFUSE(error, "--method flows simulates no packets; leave out --packets");
    return GP_OK;
}

static void warn_of_needless_options(const gp_query *query, const gp_fabric_job *job)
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
    for (size_t i = 0; i < GP_COUNT(USES); i++)
        if (gp_query_value(query, USES[i].name) && !(USES[i].patterns & 1U << job->recipe.pattern))
            gp_query_warn(query, "--%s has no effect without --pattern %s", USES[i].name,
                          USES[i].needs);
}

static gp_status read_options(const gp_query *query, gp_fabric_job *job, gp_error *error)
{
    if (query->operand_count == 0)
        return GP_REFUSE(error, "name a fabric: a file of ibnetdiscover's or iblinkinfo's output, "
                                "a .lst file, or a recipe such as fat-tree:k=8");
    double seed = 1, seeds = 0, senders = 0, packets = 0, shift = 0;
    GP_TRY(gp_query_quantity(query, "seed", GP_WHOLE, 0, UINT32_MAX, &seed, error));
    GP_TRY(gp_query_quantity(query, "seeds", GP_WHOLE, 1, GP_MAX_SEEDS, &seeds, error));
    GP_TRY(gp_query_quantity(query, "senders", GP_WHOLE, 1, GP_MAX_FLOWS, &senders, error));
    GP_TRY(gp_query_quantity(query, "shift", GP_WHOLE, 1, GP_MAX_ADAPTERS, &shift, error));
    GP_TRY(gp_query_quantity(query, "packets", GP_WHOLE, 1, MOST_PACKETS, &packets, error));
    job->fabric.method.least_packets = (uint64_t)packets;
    GP_TRY(read_method(query, &job->fabric.method, error));
    job->recipe = (gp_flow_recipe){
        .from = gp_query_value(query, "from"),
        .to = gp_query_value(query, "to"),
        .seed = (uint64_t)seed,
        .shift = (size_t)shift,
        .most_senders = (size_t)senders,
        .uses_all_ports = gp_query_value(query, "all-ports") != NULL,
    };
    GP_TRY(choose_pattern(query, job, error));
    job->fabric.seeds = (gp_seeds){
        .first = (uint32_t)seed,
        .wanted = (size_t)seeds,
        .permutation = job->recipe.pattern == GP_FLOWS_PERMUTATION ? &job->recipe : NULL,
    };
    warn_of_needless_options(query, job);
    return GP_OK;
}

static gp_status read_file(const gp_query *query, gp_fabric_job *job, input kind, const char *path,
                           gp_error *error)
{
    gp_lines *lines;
    GP_TRY(gp_lines_open_from(&query->files, path, &lines, error));
    gp_warnings *warnings = &job->fabric.warnings;
    const gp_status status =
        kind == CABLES ? gp_cables_read(lines, &job->cluster, warnings, error)
                       : gp_flows_read(lines, &job->cluster, &job->flows, warnings, error);
    gp_lines_close(lines);
    return status;
}

static void warn_of_aggregation_nodes(gp_fabric_job *job)
{
    size_t count = 0;
    for (size_t i = 0; i < job->cluster.device_count; i++)
        count += gp_is_aggregation_node(&job->cluster.devices[i]);
    if (count)
        gp_warn(&job->fabric.warnings,
                "%zu of the adapters are SHARP aggregation nodes inside switches, and send nothing",
                count);
}

static gp_status read_inputs(const gp_query *query, gp_fabric_job *job, gp_error *error)
{
    const char *source = query->operands[0], *cables;
    GP_TRY(gp_query_topology(query, source, &job->cluster, &job->fabric.warnings, error));
    for (size_t i = 0; (cables = gp_query_nth_value(query, "cables", i)); i++)
        GP_TRY(read_file(query, job, CABLES, cables, error));
    if (job->flows_path)
        return read_file(query, job, FLOWS, job->flows_path, error);
    warn_of_aggregation_nodes(job);
    GP_TRY(gp_flows_generate(&job->flows, &job->cluster, &job->recipe, error));
    if (job->flows.count == 0 && job->recipe.pattern != GP_FLOWS_NONE)
        gp_warn(&job->fabric.warnings, "fewer than two adapters have links, so nothing was sent");
    return GP_OK;
}

static void warn_of_needless_seeds(const gp_query *query, gp_fabric_job *job)
{
    static const char *const NAMES[] = {"seed", "seeds"};
    const gp_seeds *seeds = &job->fabric.seeds;
    for (size_t i = 0; i < GP_COUNT(NAMES); i++)
        if (gp_query_value(query, NAMES[i]) && !seeds->has_effect && !seeds->permutation)
            gp_query_warn(query,
                          "--%s has no effect without --pattern permutation, or ECMP with a "
                          "choice of routes",
                          NAMES[i]);
}

gp_status gp_fabric_job_read(gp_query *query, gp_fabric_job *job, gp_error *error)
{
    job->fabric.cluster = &job->cluster;
    job->fabric.flows = &job->flows;
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_VALUE, read_options(query, job, error)));
    return gp_query_blame(query, GP_CODE_BAD_INPUT, read_inputs(query, job, error));
}

gp_status gp_fabric_job_simulate(const gp_query *query, gp_fabric_job *job, gp_error *error)
{
    GP_TRY(gp_fabric_simulate(&job->fabric, &query->sources, &query->settings, error));
    warn_of_needless_seeds(query, job);
    return GP_OK;
}

gp_status gp_fabric_job_end(const gp_query *query, gp_fabric_job *job, gp_status status,
                            gp_error *error)
{
    gp_strings pool = {0};
    const gp_warnings warnings =
        status == GP_OK ? gp_fabric_warnings(&pool, &job->fabric) : job->fabric.warnings;
    gp_query_warn_all(query, &warnings);
    gp_fabric_free(&job->fabric);
    gp_flows_free(&job->flows);
    gp_cluster_free(&job->cluster);
    GP_TRY(gp_strings_end(&pool, error));
    return status;
}
