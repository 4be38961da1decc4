#include "tests/sim/study/fabric/bench.h"

#include <string.h>

#include "calibrate/import/topology/read.h"
#include "model/cluster/recipe.h"
#include "sim/present/text/fabric.h"

void generate(bench *run, const char *recipe)
{
    gp_error error;
    *run = (bench){.fabric = {.cluster = &run->cluster, .flows = &run->flows}};
    REQUIRE_OK(gp_cluster_generate(recipe, &run->cluster, &error));
}

gp_lines *open_text(const char *text)
{
    gp_error error;
    gp_lines *lines;
    REQUIRE_OK(gp_lines_open_memory("file", text, strlen(text), &lines, &error));
    return lines;
}

/* `text` is in the layout of `ibnetdiscover -p`. */
void read_ports(bench *run, const char *text)
{
    gp_error error;
    *run = (bench){.fabric = {.cluster = &run->cluster, .flows = &run->flows}};
    gp_lines *lines = open_text(text);
    REQUIRE_OK(gp_topology_read(lines, &run->cluster, NULL, &error));
    gp_lines_close(lines);
}

void add_flows(bench *run, const char *rows)
{
    gp_error error;
    const gp_text table = gp_text_of("from,to,vl,rate\n%s", rows);
    gp_lines *lines = open_text(table.text);
    REQUIRE_OK(gp_flows_read(lines, &run->cluster, &run->flows, NULL, &error));
    gp_lines_close(lines);
}

void add_pattern(bench *run, gp_flow_pattern pattern)
{
    gp_error error;
    const gp_flow_recipe recipe = {.pattern = pattern, .seed = 1};
    REQUIRE_OK(gp_flows_generate(&run->flows, &run->cluster, &recipe, &error));
}

gp_status try_simulate(bench *run, const char *flags, gp_error *error)
{
    const gp_settings given = test_settings("%s", flags);
    return gp_fabric_simulate(&run->fabric, &(gp_parameter_sources){test_catalogue(), NULL, NULL},
                              &given, error);
}

void simulate(bench *run, const char *flags)
{
    gp_error error;
    REQUIRE_OK(try_simulate(run, flags, &error));
}

void finish(bench *run)
{
    gp_fabric_free(&run->fabric);
    gp_flows_free(&run->flows);
    gp_cluster_free(&run->cluster);
}

double gbps(const bench *run, size_t flow)
{
    return run->fabric.results.flows[flow].goodput_bps / 1e9;
}

gp_text reason(const bench *run, size_t flow)
{
    return gp_text_of(
        "%s", gp_fabric_flow_reason(test_pool(), &run->fabric, &run->fabric.results.flows[flow]));
}
