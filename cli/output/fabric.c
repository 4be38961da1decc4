#include "cli/output/fabric.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/output/explanation.h"
#include "cli/output/prediction.h"
#include "cli/output/terminal.h"
#include "model/cluster/names.h"
#include "model/io/csv.h"
#include "sim/present/text/fabric.h"

enum { MOST_FLOWS_IN_FULL = 24, SLOWEST_SHOWN = 10, LINKS_SHOWN = 5, SLOW_LINKS_SHOWN = 20 };
enum { WIDEST_FLOW_AND_REASON = 85 }; /* on a line of 100 columns */

static gp_text counted(size_t count, const char *one, const char *many)
{
    return gp_text_of("%zu %s", count, count == 1 ? one : many);
}

static void print_inventory(const gp_fabric *fabric)
{
    const gp_cluster *cluster = fabric->cluster;
    gp_link_count counts[GP_MAX_LINK_KINDS];
    const size_t kinds = gp_cluster_count_links(cluster, counts);
    const char *line =
        gp_string(cli_pool, "%s, %s, %s", counted(cluster->switch_count, "switch", "switches").text,
                  counted(cluster->adapter_count, "adapter", "adapters").text,
                  counted(cluster->cable_count, "link", "links").text);
    for (size_t i = 0; i < kinds; i++)
        if (*counts[i].name.text || (cluster->is_generated && fabric->flows->count > 0))
            line = gp_string(cli_pool, "%s%s %s at %s", line, i == 0 ? ":" : ",",
                             kinds == 1 ? "all" : gp_text_of("%zu", counts[i].count).text,
                             *counts[i].name.text ? counts[i].name.text
                                                  : gp_link_text(fabric->system.link).text);
    cli_print_wrapped("Fabric", CLI_LABEL_COLUMN, line);
    const char *ratios = gp_oversubscription_text(cli_pool, &fabric->oversubscription);
    if (ratios)
        cli_print_wrapped("Uplinks", CLI_LABEL_COLUMN, ratios);
    if (gp_fabric_planes(fabric) > 1)
        cli_print_wrapped(
            "Planes", CLI_LABEL_COLUMN,
            gp_string(cli_pool,
                      "%u copies of that fabric, one for each port of a node. A "
                      "flow's rate is its sum over them, and the links shown are the first's",
                      gp_fabric_planes(fabric)));
}

static void print_slow_links(const gp_fabric *fabric)
{
    const gp_slow_links *slow = &fabric->slow_links;
    if (slow->count > 0)
        cli_print_heading("Links that trained low");
    for (size_t i = 0; i < slow->count && i < SLOW_LINKS_SHOWN; i++) {
        const gp_slow_link *item = &slow->items[i];
        printf("  %s runs at %s; %s %s\n", gp_link_name(fabric->cluster, 2 * item->cable).text,
               gp_link_text(fabric->cluster->cables[item->cable].link).text,
               item->is_reported ? "it could be" : "its neighbours run at",
               gp_link_text(item->expected).text);
    }
    if (slow->count > SLOW_LINKS_SHOWN)
        printf("  and %zu more, which --json lists\n", slow->count - SLOW_LINKS_SHOWN);
}

static double rate_at(const gp_fabric *fabric, size_t place)
{
    return fabric->results.flows[fabric->slowest_first[place]].goodput_bps;
}

static void print_causes(const gp_fabric *fabric)
{
    size_t counts[GP_FLOW_CLASSES] = {0};
    for (size_t i = 0; i < fabric->flows->count; i++)
        counts[gp_flow_class(&fabric->results.flows[i])]++;
    const char *line = "";
    for (int class = 0; class < GP_FLOW_CLASSES; class ++)
        if (counts[class] > 0)
            line = gp_string(cli_pool, "%s%s%zu %s", line, *line ? ", " : "", counts[class],
                             gp_flow_class_text(fabric, class).text);
    cli_print_wrapped("Of the flows", CLI_LABEL_COLUMN, line);
}

static void print_spread(const gp_seeds *seeds)
{
    const gp_text lowest = gp_rate_text(seeds->lowest_bps),
                  highest = gp_rate_text(seeds->highest_bps);
    printf("%-*s", CLI_LABEL_COLUMN, "Spread");
    if (strcmp(lowest.text, highest.text) == 0)
        printf("None; every seed gives %s\n", lowest.text);
    else
        printf("%s to %s, with a standard deviation of %s\n", lowest.text, highest.text,
               gp_rate_text(seeds->deviation_bps).text);
}

static void print_aggregate(const gp_fabric *fabric)
{
    const gp_seeds *seeds = &fabric->seeds;
    printf("\n%-*s%s%s%s", CLI_LABEL_COLUMN, "Aggregate", cli_escape(CLI_BOLD),
           gp_rate_text(seeds->mean_bps).text, cli_escape(CLI_PLAIN));
    if (seeds->count == 1) {
        if (seeds->has_effect)
            printf(", with seed %u; --seeds gives a spread", seeds->first);
        putchar('\n');
        return;
    }
    printf(", the mean of %zu seeds\n", seeds->count);
    print_spread(seeds);
    printf("\n%-*s%s with seed %u, which the rest describes\n", CLI_LABEL_COLUMN, "First run",
           gp_rate_text(fabric->aggregate_bps).text, seeds->first);
}

static void print_totals(const gp_fabric *fabric)
{
    const gp_workload *work = &fabric->system.work;
    const size_t count = fabric->flows->count;
    cli_print_wrapped("Traffic", CLI_LABEL_COLUMN,
                      gp_string(cli_pool, "%s: %s of %s, %s messages%s", fabric->pattern,
                                counted(count, "flow", "flows").text, work->benchmark->name,
                                gp_bytes_text(work->size_bytes).text,
                                work->bidirectional ? " both ways" : ""));
    cli_print_wrapped("Routing", CLI_LABEL_COLUMN, gp_routing_text(cli_pool, fabric));
    if (count > 1 || fabric->system.protocol != GP_INFINIBAND)
        cli_print_wrapped("Flow control", CLI_LABEL_COLUMN, gp_congestion_text(fabric));
    print_aggregate(fabric);
    if (count > 1)
        printf(
            "%-*sslowest %s, median %s, fastest %s\n", CLI_LABEL_COLUMN, "Each flow",
            gp_rate_text(rate_at(fabric, 0)).text,
            gp_rate_text((rate_at(fabric, (count - 1) / 2) + rate_at(fabric, count / 2)) / 2).text,
            gp_rate_text(rate_at(fabric, count - 1)).text);
    if (count > MOST_FLOWS_IN_FULL)
        print_causes(fabric);
}

static void print_flows(const gp_fabric *fabric)
{
    const bool is_whole = fabric->flows->count <= MOST_FLOWS_IN_FULL;
    const size_t count = is_whole ? fabric->flows->count : SLOWEST_SHOWN;
    cli_print_heading(is_whole ? "Flows and their bottlenecks"
                               : "Slowest flows and their bottlenecks (--csv lists all)");
    const char *names[MOST_FLOWS_IN_FULL], *reasons[MOST_FLOWS_IN_FULL];
    gp_text rates[MOST_FLOWS_IN_FULL];
    int width = 0, reason_width = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t index = is_whole ? i : fabric->slowest_first[i];
        const gp_flow *flow = &fabric->flows->items[index];
        names[i] = gp_join(cli_pool, gp_port_name(fabric->cluster, flow->from).text, " -> ",
                           gp_port_name(fabric->cluster, flow->to).text);
        reasons[i] = gp_fabric_flow_reason(cli_pool, fabric, &fabric->results.flows[index]);
        rates[i] = gp_rate_text(fabric->results.flows[index].goodput_bps);
        width = (int)fmax(width, (double)strlen(names[i]));
        reason_width = (int)fmax(reason_width, (double)strlen(reasons[i]));
    }
    const char *gap = width + reason_width <= WIDEST_FLOW_AND_REASON ? "  " : "\n      ";
    for (size_t i = 0; i < count; i++)
        printf("  %-*s %10s%s%s\n", width, names[i], rates[i].text, gap, reasons[i]);
}

/* The names come last, as real ones are long. */
static void print_ranking(const gp_fabric *fabric, const char *heading,
                          const gp_port_ranking *ranking)
{
    if (ranking->count == 0)
        return;
    cli_print_heading(heading);
    puts("  flows  sending  stalled    cable");
    for (size_t i = 0; i < ranking->count && i < LINKS_SHOWN; i++) {
        const gp_port_result *port = &fabric->results.ports[ranking->ports[i]];
        const char *why =
            ranking == &fabric->starved ? gp_stall_reason(fabric, ranking->ports[i]) : "";
        printf("  %5u %7.0f%% %7.0f%% %8s  %s\n", port->flows, 100 * port->busy,
               100 * port->stalled,
               gp_length_text(gp_port_cable(fabric->cluster, ranking->ports[i])->hop.length_m).text,
               gp_join(cli_pool, gp_link_name(fabric->cluster, ranking->ports[i]).text, ", ", why));
    }
}

void cli_print_fabric(const gp_fabric *fabric)
{
    print_inventory(fabric);
    if (fabric->flows->count == 0) {
        print_slow_links(fabric);
        return;
    }
    print_totals(fabric);
    print_flows(fabric);
    print_ranking(fabric, "Busiest links", &fabric->busiest);
    print_ranking(fabric,
                  fabric->system.protocol == GP_INFINIBAND ? "Most credit-starved links"
                                                           : "Most paused links",
                  &fabric->starved);
    print_ranking(fabric, "Links that drop most", &fabric->dropping);
    print_slow_links(fabric);
    putchar('\n');
    cli_print_wrapped("Method", CLI_LABEL_COLUMN, gp_fabric_method_text(cli_pool, fabric));
    cli_print_assumptions(&fabric->system.settings);
}

void cli_print_fabric_csv(const gp_fabric *fabric)
{
    puts("from,to,vl,goodput_bps,hops,bottleneck,at,behind");
    gp_csv csv = {.stream = stdout};
    for (size_t i = 0; i < fabric->flows->count; i++) {
        const gp_flow *flow = &fabric->flows->items[i];
        const gp_flow_result *result = &fabric->results.flows[i];
        gp_csv_text(&csv, gp_port_name(fabric->cluster, flow->from).text);
        gp_csv_text(&csv, gp_port_name(fabric->cluster, flow->to).text);
        gp_csv_number(&csv, flow->lane);
        gp_csv_number(&csv, result->goodput_bps);
        gp_csv_number(&csv, result->links);
        gp_csv_text(&csv, gp_flow_bottleneck_name(result));
        gp_csv_text(&csv, result->links ? gp_fabric_cause_place(fabric, result->cause).text : "");
        gp_csv_text(&csv,
                    result->is_victim ? gp_fabric_cause_place(fabric, result->root).text : "");
        gp_csv_end_row(&csv);
    }
}
