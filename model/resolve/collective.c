/* A collective's nodes, the fat tree that joins them, and what NCCL would choose. */
#include "model/resolve/steps.h"

#include <math.h>

#include "model/collective/tuning.h"

#define USUAL_GPU "h100"

enum { MOST_USUAL_GPUS = 16 }; /* as in a DGX-2 */

gp_status gp_assume_gpu_node(const gp_catalogue *catalogue, gp_settings *settings, gp_error *error)
{
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting memory = gp_setting_at(GP_SET_MEMORY, end);
        if (settings->origin[memory] > GP_FROM_INVENTORY &&
            settings->number[memory] != GP_GPU_MEMORY)
            return GP_REFUSE(error, "a collective's buffers are in GPU memory; leave %s out",
                             gp_setting_name(memory).text);
        if (settings->number[memory] != GP_GPU_MEMORY)
            gp_settings_unset(settings, memory);
    }
    gp_assume(settings, GP_SET_MEMORY, GP_GPU_MEMORY, GP_FROM_DEFAULT);
    /* NCCL reaches a GPU directly only through PCIe switches, unless it is told otherwise. */
    if (gp_settings_given(settings, GP_SET_PLACEMENT) &&
        settings->number[GP_SET_PLACEMENT] > GP_PXB)
        gp_assume(settings, GP_SET_GPUDIRECT, 0, GP_FROM_DEFAULT);
    if (gp_settings_has(settings, GP_SET_GPU) || gp_settings_has(settings, GP_SET_SERVER))
        return GP_OK;
    const gp_part *gpu =
        gp_settings_has(settings, GP_SET_LINK)
            ? gp_catalogue_typical(
                  catalogue, GP_PART_GPU,
                  gp_link_generation(gp_link_decode(settings->number[GP_SET_LINK])).text, NULL)
            : NULL;
    gp_settings_put_name(settings, GP_SET_GPU, gpu ? gpu->name : USUAL_GPU, GP_FROM_DEFAULT);
    return GP_OK;
}

void gp_assume_whole_node(gp_settings *settings, int end)
{
    const gp_setting gpus = gp_setting_at(GP_SET_GPUS, end);
    const double present = gp_value_at(settings, GP_SET_SERVER_GPUS, end);
    const double adapters = gp_value_at(settings, GP_SET_SERVER_ADAPTERS, end);
    if (present > 0)
        gp_assume(settings, gpus, present, GP_FROM_DEFAULT);
    if (adapters > 0 && gp_settings_has(settings, gpus))
        gp_assume(settings, gp_setting_at(GP_SET_ADAPTERS, end),
                  fmin(adapters, settings->number[gpus]), GP_FROM_DEFAULT);
}

static double least_of(const gp_settings *settings, gp_setting setting)
{
    return fmin(gp_value_at(settings, setting, GP_NEAR), gp_value_at(settings, setting, GP_PEER));
}

static bool has_nvlink_at(const gp_settings *settings, int end)
{
    return gp_value_at(settings, GP_SET_SERVER_NVLINK, end) != GP_NO_NVLINK &&
           gp_value_at(settings, GP_SET_GPU_NVLINK_RATE, end) > 0;
}

/* A mesh has links to every GPU of the board, and only those to a GPU's peers count. */
static double local_bps_at(const gp_system *system, int end)
{
    const gp_settings *settings = &system->settings;
    const gp_node_spec *node = &system->nodes[end];
    const double gpus = system->work.gpus;
    if (!has_nvlink_at(settings, end))
        return GP_NCCL_PCIE_SHARE *
               gp_slot_data_bps(node->buffer.gpus ? node->buffer.gpu_slot : node->pcie.trained);
    const double rate_bps = gp_value_at(settings, GP_SET_GPU_NVLINK_RATE, end);
    if (gp_value_at(settings, GP_SET_SERVER_NVLINK, end) != GP_NVLINK_MESH || gpus < 2)
        return rate_bps;
    const double peers = system->work.benchmark->collective == GP_SEND_RECEIVE ? 1 : gpus - 1;
    return rate_bps * peers / (fmax(gpus, gp_value_at(settings, GP_SET_SERVER_GPUS, end)) - 1);
}

/* NCCL uses only what every node can do, at the slowest one's pace. */
static void describe_gpus(const gp_system *system, gp_collective_spec *spec)
{
    const gp_settings *settings = &system->settings;
    const double *number = settings->number;
    bool is_staged = false, has_nvls = system->work.gpus > 2;
    spec->has_nvlink = spec->has_ll128 = true;
    spec->local_bps = INFINITY;
    for (int end = 0; end < GP_ENDS; end++) {
        spec->has_nvlink &= has_nvlink_at(settings, end);
        spec->has_ll128 &= spec->has_nvlink && system->nodes[end].buffer.placement <= GP_PXB;
        spec->local_bps = fmin(spec->local_bps, local_bps_at(system, end));
        has_nvls &= gp_value_at(settings, GP_SET_SERVER_NVLINK, end) == GP_NVLINK_SWITCH;
        is_staged |= system->nodes[end].buffer.is_staged;
    }
    spec->nvls_bps = has_nvls && !is_staged
                         ? fmin(spec->local_bps, least_of(settings, GP_SET_GPU_NVLS_RATE))
                         : 0;
    spec->channel_bps =
        least_of(settings, is_staged && system->work.nodes > 1 ? GP_SET_GPU_HOST_CHANNEL_RATE
                                                               : GP_SET_GPU_CHANNEL_RATE);
    spec->peer_channel_bps = number[GP_SET_GPU_PEER_CHANNEL_RATE];
    spec->launch_s = number[GP_SET_GPU_LAUNCH_TIME];
    spec->step_s = number[GP_SET_GPU_STEP_TIME];
    spec->proxy_s = number[GP_SET_GPU_PROXY_TIME];
    spec->nvls_s = number[GP_SET_GPU_NVLS_TIME];
    spec->tree_idle = number[GP_SET_GPU_TREE_IDLE];
    spec->alltoall_idle = number[GP_SET_GPU_ALLTOALL_IDLE];
}

static gp_status refuse_choice(const gp_system *system, gp_error *error)
{
    const gp_settings *settings = &system->settings;
    if (gp_settings_given(settings, GP_SET_ALGORITHM) && system->collective.nvls_bps == 0 &&
        settings->number[GP_SET_ALGORITHM] == GP_NVLS_TREE)
        return GP_REFUSE(error, "nvls-tree needs three or more GPUs from H100 on, joined by "
                                "NVSwitch, and GPUDirect; use --algorithm ring or tree");
    return GP_REFUSE(
        error,
        "NCCL cannot use the protocol %s here: nvls-tree needs simple, and ll128 needs "
        "NVLink and adapters beside the GPUs; leave --nccl-protocol out",
        gp_settings_text(settings, GP_SET_NCCL_PROTOCOL).text);
}

/* The least of NCCL's estimates, among what the user has left open. */
static gp_status choose_algorithm(gp_system *system, gp_warnings *warnings, gp_error *error)
{
    gp_settings *settings = &system->settings;
    gp_collective_spec *spec = &system->collective;
    const gp_benchmark *benchmark = system->work.benchmark;
    const bool is_all_reduce = benchmark->collective == GP_ALL_REDUCE;
    if (!is_all_reduce)
        gp_set_aside(settings, GP_SET_ALGORITHM, gp_text_of("on %s", benchmark->name).text,
                     settings->number[GP_SET_ALGORITHM] == GP_RING ? NULL : warnings);
    const bool has_algorithm = is_all_reduce && gp_settings_given(settings, GP_SET_ALGORITHM);
    double least_s = INFINITY;
    for (int pair = 0; pair < GP_ALGORITHMS * GP_NCCL_PROTOCOLS; pair++) {
        const gp_algorithm algorithm = (gp_algorithm)(pair / GP_NCCL_PROTOCOLS);
        const gp_nccl_protocol protocol = (gp_nccl_protocol)(pair % GP_NCCL_PROTOCOLS);
        if ((has_algorithm && settings->number[GP_SET_ALGORITHM] != algorithm) ||
            (gp_settings_given(settings, GP_SET_NCCL_PROTOCOL) &&
             settings->number[GP_SET_NCCL_PROTOCOL] != protocol))
            continue;
        const double estimate_s = gp_nccl_estimate_s(system, algorithm, protocol);
        if (estimate_s < least_s) {
            least_s = estimate_s;
            spec->algorithm = algorithm;
            spec->protocol = protocol;
        }
    }
    return isfinite(least_s) ? GP_OK : refuse_choice(system, error);
}

static gp_status settle_sharp(gp_system *system, gp_error *error)
{
    gp_settings *settings = &system->settings;
    const bool applies = system->work.benchmark->collective == GP_ALL_REDUCE;
    if (applies && system->protocol == GP_INFINIBAND)
        gp_assume_default(settings, GP_SET_SHARP);
    if (settings->number[GP_SET_SHARP] != 0 &&
        (system->protocol != GP_INFINIBAND || system->link.speed < GP_HDR))
        return GP_REFUSE(error, "SHARP needs InfiniBand switches from HDR on; use --sharp no");
    system->collective.has_sharp =
        applies && settings->number[GP_SET_SHARP] != 0 && system->work.nodes > 1;
    return GP_OK;
}

gp_status gp_resolve_collective(gp_system *system, gp_warnings *warnings, gp_error *error)
{
    gp_settings *settings = &system->settings;
    gp_collective_spec *spec = &system->collective;
    gp_workload *work = &system->work;
    if (work->pattern != GP_COLLECTIVE) {
        const gp_text reason = gp_text_of("on %s, which is no collective", work->benchmark->name);
        for (gp_setting setting = GP_SET_NODES; setting <= GP_SET_NODE_ORDER; setting++)
            gp_set_aside(settings, setting, reason.text, warnings);
        gp_set_aside(settings, GP_SET_OVERSUBSCRIPTION, reason.text, warnings);
        for (int end = 0; end < GP_ENDS; end++)
            for (gp_setting setting = GP_SET_GPU_NVLINK_RATE; setting < GP_SET_PEER; setting++)
                gp_set_aside(settings, gp_setting_at(setting, end), reason.text, NULL);
        return GP_OK;
    }
    gp_assume_default(settings, GP_SET_NODES);
    gp_assume_default(settings, GP_SET_PXN);
    work->nodes = (uint32_t)settings->number[GP_SET_NODES];
    work->gpus = (uint32_t)settings->number[GP_SET_GPUS];
    if (work->nodes * work->gpus < 2)
        return GP_REFUSE(error, "a collective needs two GPUs; raise --nodes or --gpus");
    if (work->gpus > fmax(MOST_USUAL_GPUS, settings->number[GP_SET_SERVER_GPUS]))
        return GP_REFUSE(error,
                         "gpus counts those of one node, and no server has %u; give --nodes for "
                         "the rest, or --server-gpus if yours has",
                         work->gpus);
    if (gp_value_at(settings, GP_SET_GPUS, GP_PEER) != work->gpus)
        return GP_REFUSE(error, "a collective uses as many GPUs on each node; leave peer-gpus out");
    describe_gpus(system, spec);
    spec->uses_pxn = settings->number[GP_SET_PXN] != 0 && spec->has_nvlink;
    spec->runs_whole =
        settings->number[GP_SET_COLLECTIVE_METHOD] == GP_BY_EVERY_PACKET && work->nodes > 1;
    spec->is_scattered = settings->number[GP_SET_NODE_ORDER] == GP_SCATTERED_NODES;
    gp_assume(settings, GP_SET_NCCL_CHANNELS, gp_nccl_usual_channels(system), GP_FROM_DEFAULT);
    spec->channels = (uint32_t)settings->number[GP_SET_NCCL_CHANNELS];
    GP_TRY(settle_sharp(system, error));
    return choose_algorithm(system, warnings, error);
}
