#include "model/collective/pipeline.h"

#include <math.h>

#include "model/cluster/host.h"
#include "model/collective/traffic.h"
#include "model/collective/tuning.h"
#include "model/hardware/memory_path.h"

/* Specified in NCCL's device.h, init.cc and enqueue.cc. A channel's buffer has eight slots. */
enum {
    SLOTS = 8,
    SIMPLE_SLOT_BYTES = 512 << 10,
    PEER_SLOT_BYTES = 128 << 10,
    LEAST_TREE_CHUNK_BYTES = 32 << 10,
    MOST_PEER_CHANNELS = 32,
};
static const double PAYLOAD_SHARE[GP_NCCL_PROTOCOLS] = {0.5, 120.0 / 128, 1};
static const double RING_CHUNK_BYTES[GP_NCCL_PROTOCOLS] = {32 << 10, 576000, 4 * SIMPLE_SLOT_BYTES};
static const double TREE_CHUNK_BYTES[GP_NCCL_PROTOCOLS] = {32 << 10, 576000, SIMPLE_SLOT_BYTES};

/* Guessed, for NCCL's several thresholds: a tree's chunks shrink until so many fit each level. */
enum { CHUNKS_PER_LEVEL = 4 };

/* What all the algorithms work from. */
typedef struct job {
    const gp_collective_spec *spec;
    gp_collective kind;
    double size_bytes, nodes, gpus, ranks, channels;
    double local_step_s, network_step_s; /* the second over short cables */
    double proxy_s;                      /* the part of that which is not flight */
    double long_cable_s;
    bool has_rail_for_each_gpu;
} job;

static job job_of(const gp_system *system, gp_nccl_protocol protocol)
{
    const gp_collective_spec *spec = &system->collective;
    const gp_workload *work = &system->work;
    const gp_nccl_latencies own = gp_nccl_latencies_of(system, spec->algorithm, protocol);
    const double long_cable_s = system->hops[system->longest_hop].delay_s;
    double flight_s = 0;
    for (const gp_hop *hop = system->hops; hop < system->hops + system->hop_count; hop++)
        flight_s += hop->delay_s + hop->ends[GP_PEER].forwarding_s;
    return (job){
        .spec = spec,
        .kind = work->benchmark->collective,
        .size_bytes = work->size_bytes,
        .nodes = work->nodes,
        .gpus = work->gpus,
        .ranks = (double)work->nodes * work->gpus,
        .channels = spec->channels,
        .local_step_s = own.local_s * spec->step_s / GP_NCCL_STEP_S,
        .network_step_s = own.network_s * spec->proxy_s / GP_NCCL_PROXY_S + flight_s - long_cable_s,
        .proxy_s = own.network_s * spec->proxy_s / GP_NCCL_PROXY_S,
        .long_cable_s = long_cable_s,
        .has_rail_for_each_gpu = gp_port_count(&system->nodes[GP_NEAR].server) >= work->gpus,
    };
}

/* The share of a node's rings or chains that leave its busiest GPU by NVLink. */
static double local_share(const job *run)
{
    if (run->gpus == 1)
        return 0;
    return run->nodes > 1 && run->has_rail_for_each_gpu ? (run->gpus - 1) / run->gpus : 1;
}

/* Every GPU passes a chunk on in each step, and starts its next round once it has its last. A ring
 * crosses between two halls twice. */
static void plan_ring(const job *run, gp_pipeline *pipeline)
{
    const gp_nccl_protocol protocol = run->spec->protocol;
    const double passes = run->kind == GP_ALL_REDUCE ? 2 : 1;
    const double steps = passes * (run->ranks - 1), network_steps = passes * (run->nodes - 1);
    const double step_bytes = run->size_bytes / run->ranks / PAYLOAD_SHARE[protocol];
    const double rounds =
        fmax(1, run->size_bytes / run->ranks / run->channels / RING_CHUNK_BYTES[protocol]);
    const double slices = protocol == GP_NCCL_SIMPLE ? 2 : 1;
    pipeline->chunk_bytes = step_bytes / run->channels / rounds;
    pipeline->network_bytes = run->nodes > 1 ? steps * step_bytes : 0;
    pipeline->local_bytes = local_share(run) * steps * step_bytes;
    pipeline->channel_bytes = steps * step_bytes / run->channels;
    const double network_s = run->network_step_s + 2 / run->nodes * run->long_cable_s;
    pipeline->chain = (gp_steps){
        rounds * ((steps - network_steps) * run->local_step_s + network_steps * network_s),
        network_steps * step_bytes / slices, pipeline->channel_bytes / slices};
    pipeline->one_gpu = (gp_steps){rounds * steps * run->local_step_s, 0, pipeline->channel_bytes};
    pipeline->fill = (gp_steps){run->nodes > 1 ? run->network_step_s + run->long_cable_s : 0, 0,
                                2 * pipeline->chunk_bytes / slices};
}

/* Chunks go up and then down, through a chain of GPUs or through NVSwitch in each node. Under SHARP
 * the network's switches take the place of the trees between nodes. */
static void plan_tree(const job *run, gp_pipeline *pipeline)
{
    const gp_collective_spec *spec = run->spec;
    const bool is_sharp = spec->algorithm == GP_SHARP;
    const bool has_nvls = spec->algorithm == GP_NVLS_TREE || (is_sharp && spec->nvls_bps > 0);
    const double bytes = run->size_bytes / PAYLOAD_SHARE[spec->protocol];
    const double network_steps = is_sharp ? 1 : 2 * floor(log2(run->nodes));
    const double local_steps = has_nvls ? 2 : 2 * (run->gpus - 1);
    const double even_bytes =
        bytes / run->channels / (CHUNKS_PER_LEVEL * fmax(1, (network_steps + local_steps) / 2));
    const double chunk_bytes =
        fmin(bytes / run->channels,
             fmin(TREE_CHUNK_BYTES[spec->protocol], fmax(LEAST_TREE_CHUNK_BYTES, even_bytes)));
    pipeline->chunk_bytes = chunk_bytes;
    pipeline->network_bytes = (is_sharp ? 1 : gp_tree_neighbours(run->nodes) / 2) * bytes;
    pipeline->local_bytes =
        has_nvls ? (1 + 1 / run->gpus) * bytes : fmin(2, run->gpus - 1) * local_share(run) * bytes;
    pipeline->local_bps = has_nvls ? spec->nvls_bps : spec->local_bps;
    pipeline->channel_bytes = bytes / run->channels;
    pipeline->idle = run->nodes > 1 ? spec->tree_idle : 0;
    pipeline->fill = (gp_steps){(has_nvls ? spec->nvls_s : local_steps * run->local_step_s) +
                                    network_steps * run->network_step_s +
                                    (run->nodes > 1 ? 2 * run->long_cable_s : 0),
                                fmax(0, network_steps - 1) * chunk_bytes * run->channels,
                                (local_steps + network_steps) * chunk_bytes};
}

/* Each GPU sends straight to its peers: to all of them, or for sendrecv to the next rank. With PXN,
 * what is for another rail crosses NVLink first. */
static void plan_direct(const job *run, gp_pipeline *pipeline)
{
    const gp_collective_spec *spec = run->spec;
    const bool to_all = run->kind == GP_ALL_TO_ALL;
    const double peer_bytes =
        run->size_bytes / (to_all ? run->ranks : 1) / PAYLOAD_SHARE[spec->protocol];
    const double far_peers = to_all ? run->ranks - run->gpus : run->nodes > 1;
    const double relayed = spec->uses_pxn ? far_peers * (run->gpus - 1) / run->gpus : 0;
    pipeline->chunk_bytes = fmin(peer_bytes / run->channels, PEER_SLOT_BYTES);
    pipeline->network_bytes = (to_all ? run->gpus : 1) * far_peers * peer_bytes;
    pipeline->local_bytes = (to_all ? run->gpus - 1 + relayed : run->gpus > 1) * peer_bytes;
    pipeline->channel_bytes =
        far_peers * peer_bytes /
        fmax(run->channels, fmin(far_peers * run->channels, MOST_PEER_CHANNELS));
    pipeline->channel_bps = fmin(spec->channel_bps, spec->peer_channel_bps);
    pipeline->idle = to_all ? spec->alltoall_idle : 0;
    pipeline->fill = (gp_steps){(to_all ? run->ranks - 1 : 1) * run->local_step_s +
                                    (run->nodes > 1 ? run->network_step_s + run->long_cable_s : 0),
                                0, pipeline->chunk_bytes};
}

gp_pipeline gp_pipeline_of(const gp_system *system)
{
    const gp_collective_spec *spec = &system->collective;
    const job run = job_of(system, spec->protocol);
    gp_pipeline pipeline = {
        .launch_s = gp_nccl_latencies_of(system, spec->algorithm, spec->protocol).base_s *
                    spec->launch_s / GP_NCCL_LAUNCH_S,
        .local_bps = spec->local_bps,
        .channel_bps = spec->channel_bps,
    };
    (spec->algorithm == GP_RING     ? plan_ring
     : spec->algorithm == GP_DIRECT ? plan_direct
                                    : plan_tree)(&run, &pipeline);
    return pipeline;
}

static double steps_s(gp_steps steps, double node_bps, double copy_bps)
{
    return steps.fixed_s + 8 * steps.network_bytes / node_bps + 8 * steps.copy_bytes / copy_bps;
}

/* The slowest way through a pipeline follows one chunk through every step, or one GPU through all
 * its own, or waits for all the chunks at the slowest part. */
gp_collective_time gp_collective_time_of(const gp_pipeline *pipeline, double node_bps)
{
    const double busy = 1 - pipeline->idle;
    gp_collective_time time = {
        .network_s = 8 * pipeline->network_bytes / node_bps / busy,
        .local_s = 8 * pipeline->local_bytes / pipeline->local_bps / busy,
        .channel_s = 8 * pipeline->channel_bytes / pipeline->channel_bps,
    };
    const double transfer_s = fmax(time.network_s, fmax(time.local_s, time.channel_s));
    /* The channels copy at once, and so share the GPU's links. */
    const double copy_bps =
        pipeline->channel_bps *
        (time.local_s > time.channel_s && time.channel_s > 0 ? time.channel_s / time.local_s : 1);
    const double fill_s = steps_s(pipeline->fill, node_bps, copy_bps);
    const double gpu_s = steps_s(pipeline->one_gpu, node_bps, copy_bps);
    time.total_s = pipeline->launch_s + fmax(steps_s(pipeline->chain, node_bps, copy_bps),
                                             fill_s + fmax(transfer_s, gpu_s));
    time.steps_s = time.total_s - transfer_s;
    return time;
}

/* The links' idle share is sent as if it were data. NCCL's times for a step include the adapters'
 * own, which the packets take again. */
gp_relay_plan gp_relay_plan_of(const gp_system *system, uint32_t channels)
{
    const gp_collective_spec *spec = &system->collective;
    const job run = job_of(system, spec->protocol);
    const gp_pipeline pipeline = gp_pipeline_of(system);
    const gp_collective_time time = gp_collective_time_of(&pipeline, INFINITY);
    const bool is_ring = spec->algorithm == GP_RING;
    const double per_chunk = is_ring && spec->protocol == GP_NCCL_SIMPLE ? 2 : 1;
    const double bytes = pipeline.network_bytes / channels;
    const double slices = fmax(1, round(bytes / pipeline.chunk_bytes * per_chunk));
    const double copy_s = fmax(time.local_s, time.channel_s) / slices;
    const double adapters_s =
        2 * (system->nodes->adapter.latency_s + gp_queue_latency_s(system->nodes));
    gp_relay_plan plan = {
        .slices = (uint64_t)slices,
        .slice_bytes = (uint32_t)ceil(bytes / slices / (1 - pipeline.idle)),
        .window_slices = SLOTS / (uint32_t)per_chunk,
        .lead_s = pipeline.launch_s,
        .work_s = copy_s,
        .proxy_s = fmax(0, run.proxy_s - adapters_s - (is_ring ? run.local_step_s : 0)),
    };
    if (is_ring) {
        plan.lag_slices = (uint32_t)(run.gpus * per_chunk);
        plan.passing_s = (run.gpus - 1) * (run.local_step_s + copy_s);
        plan.work_s += run.local_step_s / per_chunk;
    } else if (spec->algorithm == GP_DIRECT) {
        plan.lead_s += (run.kind == GP_ALL_TO_ALL ? run.ranks - 1 : 1) * run.local_step_s;
        plan.window_slices *= (uint32_t)run.gpus;
    } else {
        plan.tail_s = spec->algorithm == GP_NVLS_TREE
                          ? spec->nvls_s / 2 + copy_s
                          : (run.gpus - 1) * (run.local_step_s + copy_s);
        plan.lead_s += plan.tail_s;
    }
    return plan;
}

/* One hop stands for all the links between switches that a port's data uses. */
static void pool_credits(gp_system *stream, double links)
{
    const double packet_blocks = gp_largest_packet_blocks(&stream->framing);
    for (size_t hop = 1; hop + 1 < stream->hop_count; hop++)
        for (gp_hop_end *end = stream->hops[hop].ends; end < stream->hops[hop].ends + GP_ENDS;
             end++) {
            end->buffer_bytes *= links;
            end->lane_blocks = fmax(packet_blocks, floor(links * end->lane_blocks));
        }
}

/* One proxy thread serves each adapter. Alltoall has a window for each peer. */
gp_system gp_collective_stream(const gp_system *system)
{
    const gp_server_spec *server = &system->nodes[GP_NEAR].server;
    const gp_collective kind = system->work.benchmark->collective;
    const bool is_direct = system->collective.algorithm == GP_DIRECT;
    const uint32_t adapters = kind == GP_SEND_RECEIVE ? 1 : server->adapters;
    const double connections = is_direct && kind == GP_ALL_TO_ALL
                                   ? MOST_PEER_CHANNELS * (double)system->work.gpus
                                   : system->collective.channels;
    const uint32_t qps = server->ports * server->pcie_links;
    const double window_bytes =
        connections * SLOTS * (is_direct ? PEER_SLOT_BYTES : SIMPLE_SLOT_BYTES);
    gp_system stream = *system;
    stream.collective = (gp_collective_spec){0};
    stream.work = (gp_workload){
        .benchmark = &gp_benchmarks[0],
        .pattern = GP_STREAM,
        .verb = GP_WRITE,
        .size_bytes = PEER_SLOT_BYTES,
        .processes = adapters,
        .rails = 1,
        .qps = qps,
        .tx_depth = (uint32_t)ceil(window_bytes / (adapters * qps) / PEER_SLOT_BYTES),
        .outstanding_reads = 1,
        .cq_mod = 1,
        .post_list = 1,
        .rate_limit_bps = system->work.rate_limit_bps,
        .bidirectional = true,
    };
    if (system->protocol == GP_INFINIBAND)
        pool_credits(&stream, gp_collective_links_per_port(system));
    /* The GPU's own kernel fills the host's buffers, so no core copies. */
    for (int end = 0; end < GP_ENDS; end++)
        stream.nodes[end].buffer.copy_cost_s = 0;
    return stream;
}
