#include "sim/present/text/collective.h"

#include <math.h>

#include "model/collective/pipeline.h"
#include "model/collective/traffic.h"

const char *gp_algorithm_name(gp_algorithm algorithm)
{
    return algorithm == GP_SHARP    ? "sharp"
           : algorithm == GP_DIRECT ? "direct"
                                    : gp_setting_describe(GP_SET_ALGORITHM)->choices[algorithm];
}

const char *gp_nccl_protocol_name(gp_nccl_protocol protocol)
{
    return gp_setting_describe(GP_SET_NCCL_PROTOCOL)->choices[protocol];
}

gp_text gp_bus_rate_text(double rate_bps)
{
    return gp_text_of("%s GB/s", gp_figures_text(rate_bps / 8e9, 3).text);
}

const char *gp_work_unit(const gp_workload *work, gp_metric metric)
{
    return work->pattern == GP_COLLECTIVE && metric == GP_GOODPUT ? "GB/s" : "";
}

gp_text gp_work_figure_text(const gp_workload *work, gp_metric metric, double value)
{
    return *gp_work_unit(work, metric) ? gp_bus_rate_text(value)
                                       : gp_quantity_text(value, gp_metric_dimension(metric));
}

const char *gp_collective_summary(gp_strings *pool, const gp_system *system)
{
    const gp_workload *work = &system->work;
    return gp_string(pool, "%s of %s on %u node%s of %u %s", work->benchmark->name,
                     gp_bytes_text(work->size_bytes).text, work->nodes, work->nodes > 1 ? "s" : "",
                     work->gpus, gp_settings_name(&system->settings, GP_SET_GPU));
}

const char *gp_collective_tree_words(gp_strings *pool, const gp_system *system)
{
    const gp_tree_size *tree = &system->tree;
    if (tree->levels == 0)
        return "";
    if (tree->levels == 1)
        return gp_string(pool, "one switch of %u ports", tree->need.switch_ports);
    const char *above =
        tree->cores ? gp_string(pool, ", %u spines and %u cores", tree->spines, tree->cores)
                    : gp_string(pool, " and %u spine%s", tree->spines, tree->spines > 1 ? "s" : "");
    return gp_string(pool, "%u leaves%s of %u ports, %s, with %s routing", tree->leaves, above,
                     tree->need.switch_ports,
                     tree->oversubscription > 1
                         ? gp_string(pool, "oversubscribed %.3g:1", tree->oversubscription)
                         : "non-blocking",
                     gp_settings_text(&system->settings, GP_SET_ROUTING).text);
}

const char *gp_algorithm_words(gp_strings *pool, const gp_system *system)
{
    static const char *const WAYS[GP_ALGORITHMS] = {
        [GP_RING] = "Rings through every GPU",
        [GP_TREE] = "Trees between the nodes, and chains of GPUs within them",
        [GP_NVLS_TREE] = "NVSwitch reduces within each node, and trees join the nodes",
        [GP_SHARP] = "Each node reduces its own data, and the switches reduce the nodes' (SHARP)",
        [GP_DIRECT] = "Each GPU sends straight to its peers",
    };
    const gp_collective_spec *spec = &system->collective;
    const gp_pipeline pipeline = gp_pipeline_of(system);
    const bool is_chosen = system->work.benchmark->collective == GP_ALL_REDUCE &&
                           !gp_settings_given(&system->settings, GP_SET_ALGORITHM);
    const char *way = system->work.nodes > 1 || !gp_algorithm_is_tree(spec->algorithm)
                          ? WAYS[spec->algorithm]
                      : spec->algorithm == GP_TREE ? "Chains of GPUs"
                                                   : "NVSwitch reduces (NVLS)";
    const char *text =
        gp_string(pool, "%s, with the %s protocol on %u channel%s%s%s.", way,
                  gp_nccl_protocol_name(spec->protocol), spec->channels,
                  spec->channels > 1 ? "s" : "", spec->algorithm == GP_DIRECT ? " to each" : "",
                  is_chosen ? ", as NCCL would choose at this size" : "");
    const double ratio = gp_counted_bits(&system->work) / 8 / pipeline.network_bytes;
    if (system->work.nodes == 1 || ratio < 1.05 ||
        system->work.benchmark->collective != GP_ALL_REDUCE)
        return text;
    return gp_string(pool,
                     "%s Bus bandwidth assumes a ring, so here it can be %.2g times what the "
                     "adapters carry; --algorithm ring measures the network.",
                     text, ratio);
}

const char *gp_collective_method(gp_strings *pool, const gp_system *system)
{
    if (system->work.nodes == 1)
        return "The time is worked out from NCCL's pipeline; no packet is simulated.";
    if (system->collective.runs_whole)
        return "Every packet between the nodes is simulated, in NCCL's pipeline.";
    const uint32_t long_links = gp_collective_hall_links(system);
    return gp_string(
        pool,
        "%sPackets between two nodes give a node's rate%s. NCCL's pipeline extends that "
        "to every step and node.",
        long_links ? gp_string(pool,
                               "Two halls are taken to have half the nodes each, and %u long "
                               "link%s between them, beside the switches above. ",
                               long_links, long_links > 1 ? "s" : "")
                   : "",
        gp_collective_crosses_leaves(system) ? ", and max-min fair flows give its share of the tree"
                                             : "");
}

static const char *tree_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_routing routing = gp_system_routing(system);
    const bool is_oversubscribed = system->tree.oversubscription > 1;
    const char *collisions = routing == GP_ECMP     ? "queue pairs that ECMP hashes to one link"
                             : routing == GP_STATIC ? "flows that static routes put on one link"
                                                    : "";
    return gp_string(pool, "the links between leaves and spines let a node send %s, because of %s.",
                     gp_bus_rate_text(prediction->node_bps).text,
                     gp_join(pool,
                             is_oversubscribed ? gp_string(pool, "the oversubscription of %.3g:1",
                                                           system->tree.oversubscription)
                                               : "",
                             " and of ", collisions));
}

static const char *step_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_pipeline pipeline = gp_pipeline_of(system);
    const gp_collective_time time = gp_collective_time_of(&pipeline, prediction->node_bps);
    const double length_m = gp_longest_cable_m(system);
    return gp_string(pool, "the launch and the steps that wait for one another take %s%s.",
                     gp_time_text(time.steps_s).text,
                     length_m > GP_LONG_CABLE_M && system->work.nodes > 1
                         ? gp_string(pool, ", with %s for each crossing of the %s cable",
                                     gp_time_text(system->hops[system->longest_hop].delay_s).text,
                                     gp_length_text(length_m).text)
                         : "");
}

const char *gp_collective_limit_words(gp_strings *pool, const gp_prediction *prediction,
                                      gp_limit limit)
{
    const gp_system *system = &prediction->system;
    const gp_pipeline pipeline = gp_pipeline_of(system);
    const bool is_staged = system->nodes[GP_NEAR].buffer.is_staged;
    switch (limit) {
    case GP_LIMIT_FAT_TREE:
        return tree_words(pool, prediction);
    case GP_LIMIT_NVLINK:
    case GP_LIMIT_GPU_TO_GPU:
        return gp_string(pool, "each GPU sends %s to the others in its node, %s at %s.",
                         gp_bytes_text(pipeline.local_bytes).text,
                         limit == GP_LIMIT_GPU_TO_GPU ? "over PCIe for want of NVLink,"
                                                      : "over its own links",
                         gp_bus_rate_text(pipeline.local_bps).text);
    case GP_LIMIT_CHANNELS:
        return gp_string(pool,
                         "each of NCCL's channels copies %s%s at about %s; more of them (%s) "
                         "may help.",
                         gp_bytes_text(pipeline.channel_bytes).text,
                         is_staged ? " through host memory, for want of GPUDirect," : "",
                         gp_bus_rate_text(pipeline.channel_bps).text,
                         system->collective.algorithm == GP_DIRECT ? "NCCL_NCHANNELS_PER_NET_PEER"
                                                                   : "NCCL_MIN_NCHANNELS");
    default:
        return step_words(pool, prediction);
    }
}
