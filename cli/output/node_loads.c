#include "cli/output/node_loads.h"

#include <math.h>
#include <stdio.h>

#include "cli/output/terminal.h"
#include "sim/present/text/node.h"

/* The links that lead to one kind of part. */
static void print_links(const gp_node_tree *tree, gp_tree_kind kind, const char *role)
{
    static const char *const NAMES[GP_TREE_KINDS] = {[GP_TREE_SOCKET] = "socket link",
                                                     [GP_TREE_ROOT_PORT] = "root complex",
                                                     [GP_TREE_SWITCH] = "switch uplink",
                                                     [GP_TREE_ADAPTER] = "slot",
                                                     [GP_TREE_PORT] = "port",
                                                     [GP_TREE_GPU] = "GPU's link"};
    const gp_tree_link *busiest = NULL;
    size_t count = 0;
    double least = 1;
    bool binds = false;
    for (const gp_tree_part *part = tree->parts; part < tree->parts + tree->count; part++) {
        const double load = gp_busier_load(&part->link);
        if (part->kind != kind || load == 0)
            continue;
        busiest = !busiest || load > gp_busier_load(busiest) ? &part->link : busiest;
        least = fmin(least, load);
        binds |= part->link.binds;
        count++;
    }
    if (!busiest)
        return;
    const double low = round(100 * least), high = round(100 * gp_busier_load(busiest));
    printf("  %-26s %7zu %12s %12s%s\n", gp_text_of("%s, %s", NAMES[kind], role).text, count,
           (busiest->slot.lanes ? gp_slot_text(busiest->slot) : gp_rate_text(busiest->capacity_bps))
               .text,
           (low < high ? gp_text_of("%.0f to %.0f%%", low, high) : gp_text_of("%.0f%%", high)).text,
           binds ? "  <- bottleneck" : "");
}

void cli_print_node_loads(const gp_system *system, const gp_node_tree trees[GP_ENDS])
{
    if (!gp_node_trees_matter(system, trees) || gp_pattern_measures_latency(system->work.pattern))
        return;
    printf("\n%s%-28s %7s %12s %12s%s\n", cli_escape(CLI_BOLD), "Inside the node", "in use", "each",
           "load", cli_escape(CLI_PLAIN));
    for (int i = 0; i < GP_ENDS; i++) {
        const int end = gp_system_source_end(system) ^ i;
        for (gp_tree_kind kind = 0; kind < GP_TREE_KINDS; kind++)
            print_links(&trees[end], kind, gp_role_name(system, end));
    }
}
