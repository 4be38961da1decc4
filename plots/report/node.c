/* Inside the node: its tree with the load on each link, and what a GPU's place does. */
#include "plots/figures/node.h"

#include <math.h>

#include "plots/figures/agreement.h"
#include "plots/figures/bars.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/node.h"
#include "sim/study/sweep/list.h"
#include "sim/study/whatif/override.h"

static const char *finding_of(gp_report *report)
{
    const gp_prediction *prediction = &report->explanation.prediction;
    const gp_system *system = &prediction->system;
    const gp_limit limit = prediction->cause.limit;
    gp_strings *pool = &report->pool;
    if (gp_limit_is_node_link(limit))
        return gp_capitalised(pool, gp_node_link_words(pool, system, limit));
    if (limit == GP_LIMIT_SOURCE_PCIE || limit == GP_LIMIT_SINK_PCIE)
        return gp_string(pool, "The bottleneck is the adapter's PCIe link, at the %s.",
                         gp_role_name(system, prediction->cause.end));
    return limit == GP_LIMIT_WIRE
               ? "The bottleneck is the ports' links, and nothing inside the node."
               : "None of these links is the bottleneck.";
}

/* What a label between a socket and a root port means, if there is one. */
static const char *root_complex_note(const gp_node_tree *tree)
{
    for (const gp_tree_part *part = tree->parts; part < tree->parts + tree->count; part++)
        if (part->kind == GP_TREE_ROOT_PORT && part->link.capacity_bps > 0)
            return part->link.limit == GP_LIMIT_PEER_TO_PEER
                       ? " The rate beside a root port is what the root complex passes between it "
                         "and a GPU."
                       : " The rate beside a root port is what it writes to memory without relaxed "
                         "ordering.";
    return "";
}

static void add_tree(gp_report *report, const char *name, const gp_drawn_ends *ends)
{
    const gp_system *system = &report->explanation.prediction.system;
    gp_strings *pool = &report->pool;
    const char *first = gp_role_name(system, ends->ends[0]);
    const bool is_first = ends->ends[0] == gp_system_source_end(system);
    const char *caption = "";
    if (is_first)
        caption = "Above each link is its capacity. Below it is the share of the time that its "
                  "busier direction is in use at the predicted rate, with headers";
    if (is_first && ends->count > 1)
        caption = gp_string(pool, "%s; where the ends differ, the %s's and then the %s's", caption,
                            first, gp_role_name(system, ends->ends[1]));
    gp_document_add_figure(
        &report->document, gp_node_figure(name, system, ends),
        ends->count > 1 ? "Each end, with the load on its links"
                        : gp_string(pool, "The %s, with the load on its links", first),
        "%s%s%s", caption,
        is_first ? ". A box for several parts has the links of one of them." : "Drawn likewise.",
        root_complex_note(ends->trees[0]));
}

static void add_trees(gp_report *report)
{
    const gp_system *system = &report->explanation.prediction.system;
    const gp_node_tree *trees = report->explanation.trees;
    const int source = gp_system_source_end(system), sink = 1 - source;
    gp_strings *pool = &report->pool;
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                    gp_typeset(pool, gp_join(pool, finding_of(report), " ",
                                             gp_idle_parts_words(pool, system))));
    if (gp_trees_have_same_parts(trees)) {
        add_tree(report, "node",
                 &(gp_drawn_ends){{&trees[source], &trees[sink]}, {source, sink}, 2});
        return;
    }
    add_tree(report, source == GP_NEAR ? "node" : "peer-node",
             &(gp_drawn_ends){{&trees[source]}, {source}, 1});
    add_tree(report, sink == GP_NEAR ? "node" : "peer-node",
             &(gp_drawn_ends){{&trees[sink]}, {sink}, 1});
}

typedef struct gpu_path {
    const char *name;
    gp_placement placement;
    bool has_acs, is_staged;
} gpu_path;

/* The model tells PIX from PXB no more than PHB from NODE. */
static const gpu_path GPU_PATHS[] = {
    {"same switch (PXB)", GP_PXB, false, false},   {"same switch, ACS on", GP_PXB, true, false},
    {"same socket (NODE)", GP_NODE, false, false}, {"other socket (SYS)", GP_SYS, false, false},
    {"no GPUDirect", GP_PXB, false, true},
};

static bool has_path(const gp_node_spec *node, const gpu_path *path)
{
    const gp_placement own = node->buffer.placement;
    if (node->buffer.is_staged || path->is_staged)
        return node->buffer.is_staged == path->is_staged;
    return own <= GP_PXB ? path->placement == GP_PXB && path->has_acs == node->server.has_acs
                         : path->placement == (own == GP_SYS ? GP_SYS : GP_NODE);
}

/* Without GPUDirect, the GPU stays where it is. */
static gp_settings with_path(const gp_report *report, const gpu_path *path, bool *is_own)
{
    const gp_system *system = &report->explanation.prediction.system;
    gp_settings given = report->subject;
    *is_own = true;
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_node_spec *node = &system->nodes[end];
        const bool stays = !node->buffer.gpus || has_path(node, path);
        *is_own &= stays;
        if (!node->buffer.gpus &&
            !gp_settings_has(&system->settings, gp_setting_at(GP_SET_PLACEMENT, end)))
            gp_settings_put(&given, gp_setting_at(GP_SET_PLACEMENT, end), GP_NODE, GP_FROM_FLAG);
        else
            gp_settings_put(&given, gp_setting_at(GP_SET_PLACEMENT, end),
                            stays || path->is_staged ? node->buffer.placement : path->placement,
                            GP_FROM_FLAG);
        gp_settings_put(&given, gp_setting_at(GP_SET_ACS, end),
                        stays ? node->server.has_acs : path->has_acs, GP_FROM_FLAG);
        gp_settings_put(&given, gp_setting_at(GP_SET_GPUDIRECT, end), !path->is_staged,
                        GP_FROM_FLAG);
    }
    return *is_own ? report->subject : given;
}

static gp_status add_placement_figure(gp_report *report, gp_error *error)
{
    enum { COUNT = GP_COUNT(GPU_PATHS) };
    const gp_system *system = &report->explanation.prediction.system;
    const gp_metric metric = system->work.benchmark->metric;
    gp_settings set_ups[COUNT];
    bool is_own[COUNT], has_own = false;
    for (size_t i = 0; i < COUNT; i++)
        set_ups[i] = with_path(report, &GPU_PATHS[i], &is_own[i]);
    gp_sweep_result results[COUNT];
    GP_TRY(gp_sweep_list(report->request->sources, GP_WITH_RANGES, set_ups, COUNT, results, error));
    gp_bar bars[COUNT + 1];
    size_t count = 0;
    for (size_t i = 0; i < COUNT; i++) {
        has_own |= is_own[i];
        if (!isnan(results[i].estimate[metric].value))
            bars[count++] =
                (gp_bar){gp_text_of("%s", GPU_PATHS[i].name), results[i].estimate[metric],
                         results[i].bottleneck, !is_own[i]};
    }
    const gp_prediction *own = &report->explanation.prediction;
    if (!has_own)
        bars[count++] = (gp_bar){{"this set-up"}, own->estimate[metric], own->bottleneck, false};
    const bool is_at_both =
        system->nodes[GP_NEAR].buffer.gpus && system->nodes[GP_PEER].buffer.gpus;
    gp_document_add_figure(
        &report->document, gp_bars_figure("placement", GP_FIGURE_WIDTH, metric, bars, count),
        gp_string(&report->pool, "%s by the path to the GPU", gp_metric_title(metric)),
        "Each bar puts the GPU that far from its adapter%s, where the server allows it. The darker "
        "bar is this set-up's, and whiskers are 90%% ranges. Few paths through the root complex "
        "have been measured, and processors differ severalfold in them.",
        is_at_both ? " at both ends" : "");
    return GP_OK;
}

gp_status gp_report_add_node(gp_report *report, gp_error *error)
{
    const gp_system *system = &report->explanation.prediction.system;
    const bool has_trees =
        gp_report_streams(report) && gp_node_trees_matter(system, report->explanation.trees);
    const bool has_gpu = system->nodes[GP_NEAR].buffer.gpus || system->nodes[GP_PEER].buffer.gpus;
    if (has_trees || has_gpu)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "Inside the node");
    if (has_trees)
        add_trees(report);
    return has_gpu ? add_placement_figure(report, error) : GP_OK;
}
