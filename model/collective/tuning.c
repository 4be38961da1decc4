#include "model/collective/tuning.h"

#include <math.h>

#include "model/hardware/memory_path.h"

#define MICROSECOND 1e-6
#define GB_PER_S 8e9
#define PORT_SHARE 0.96 /* its ladder of rates has 48 GB/s for 400 Gb/s */

enum { LARGEST_PEER_LL_BYTES = 16 << 10, CORRECTED_SIZES = 23 };

/* Microseconds, by protocol. */
typedef struct latency_row {
    double base[GP_NCCL_PROTOCOLS], nvlink[GP_NCCL_PROTOCOLS], pcie[GP_NCCL_PROTOCOLS],
        network[GP_NCCL_PROTOCOLS];
} latency_row;

static const latency_row RING = {{6.6, 14, 8.4}, {0.6, 1.9, 3.4}, {1, 2.5, 5.7}, {2.7, 4, 14}};
static const latency_row TREE = {{6.8, 14, 8.4}, {0.6, 1.25, 4}, {1, 1.9, 4}, {5, 8.5, 14}};
static const double NVLS_US = 25, SHARP_LOCAL_US = 2.8, SHARP_US = 30, SHARP_NVLS_US = 18;

/* What is left of a tree's bandwidth, in tenths, for each doubling of the size from 64 bytes. */
static const uint8_t TREE_TENTHS[GP_NCCL_PROTOCOLS][CORRECTED_SIZES] = {
    {10, 10, 10, 10, 9, 8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10},
    {10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9, 9, 10, 10},
    {9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7, 8, 9, 9},
};

/* It has none for sendrecv and alltoall, whose steps are taken to be a ring's. A GPU's peers do not
 * wait for each other's data, so whatever the protocol each adds only the least step. */
gp_nccl_latencies gp_nccl_latencies_of(const gp_system *system, gp_algorithm algorithm,
                                       gp_nccl_protocol protocol)
{
    const gp_collective_spec *spec = &system->collective;
    const bool is_ring = algorithm == GP_RING || algorithm == GP_DIRECT;
    const latency_row *row = is_ring ? &RING : &TREE;
    const gp_nccl_protocol local = algorithm == GP_DIRECT ? GP_NCCL_LL : protocol;
    double local_us = (spec->has_nvlink ? row->nvlink : row->pcie)[local];
    double network_us = (system->work.gpus == 1 ? &TREE : row)->network[protocol];
    if (is_ring && system->work.nodes > 1) /* each step also keeps a proxy busy */
        local_us = fmax(local_us, local == GP_NCCL_SIMPLE ? 3 : 1);
    if (algorithm == GP_SHARP) {
        local_us = SHARP_LOCAL_US;
        network_us = spec->nvls_bps > 0 ? SHARP_NVLS_US : SHARP_US;
    }
    return (gp_nccl_latencies){row->base[protocol] * MICROSECOND, local_us * MICROSECOND,
                               network_us * MICROSECOND};
}

static double port_bps(const gp_system *system)
{
    const gp_node_spec *node = &system->nodes[GP_NEAR];
    const double slots_bps = node->server.pcie_links * gp_slot_data_bps(node->pcie.trained);
    return fmin(PORT_SHARE * system->data_rate_bps,
                GP_NCCL_PCIE_SHARE * slots_bps / node->server.ports);
}

static double network_bps(const gp_system *system)
{
    return system->work.nodes > 1 ? gp_port_count(&system->nodes[GP_NEAR].server) * port_bps(system)
                                  : INFINITY;
}

/* The rate of all the channels together. Guessed, in place of its search of the node's graph: for
 * two nodes it gives a tree twice the network's rate inside the node, if that fits. */
static double channels_bps(const gp_system *system, gp_algorithm algorithm)
{
    const double local_bps = system->work.gpus > 1 ? system->collective.local_bps : INFINITY;
    const double bps = network_bps(system);
    const bool doubles = algorithm == GP_SHARP || (algorithm == GP_TREE && system->work.nodes == 2);
    return doubles && 2 * bps <= local_bps ? 2 * bps : fmin(bps, local_bps);
}

static double ring_estimate_s(const gp_system *system, gp_nccl_protocol protocol,
                              double most_ll_bps)
{
    const gp_workload *work = &system->work;
    const gp_nccl_latencies own = gp_nccl_latencies_of(system, GP_RING, protocol);
    const bool is_all_reduce = work->benchmark->collective == GP_ALL_REDUCE;
    const double ranks = (double)work->nodes * work->gpus, passes = is_all_reduce ? 2 : 1;
    const double bps = channels_bps(system, GP_RING);
    const double bus_bps[GP_NCCL_PROTOCOLS] = {fmin(most_ll_bps, bps / 2), 0.92 * bps, bps};
    const bool is_on_plateau = protocol == GP_NCCL_SIMPLE && is_all_reduce && work->nodes > 1 &&
                               work->size_bytes >= 64 * system->collective.channels * ranks;
    const double latency_s = own.base_s + passes * ((ranks - work->nodes) * own.local_s +
                                                    (work->nodes - 1) * own.network_s);
    return (is_on_plateau ? 1.4 : 1) * latency_s +
           8 * work->size_bytes * passes * (ranks - 1) / ranks / bus_bps[protocol];
}

static double tree_estimate_s(const gp_system *system, gp_nccl_protocol protocol,
                              double most_ll_bps)
{
    const gp_workload *work = &system->work;
    const gp_nccl_latencies own = gp_nccl_latencies_of(system, GP_TREE, protocol);
    const double bps = 0.92 * channels_bps(system, GP_TREE);
    const double bus_bps[GP_NCCL_PROTOCOLS] = {fmin(most_ll_bps, bps / 3.8), bps * 120 / 128, bps};
    const int doublings = ilogb(work->size_bytes / 64);
    const double left =
        doublings >= 0 && doublings < CORRECTED_SIZES ? TREE_TENTHS[protocol][doublings] / 10.0 : 1;
    return own.base_s +
           2 * ((work->gpus - 1) * own.local_s + floor(log2(work->nodes)) * own.network_s) +
           8 * work->size_bytes / (left * bus_bps[protocol] / 2);
}

static double in_network_estimate_s(const gp_system *system, gp_algorithm algorithm)
{
    const gp_workload *work = &system->work;
    const gp_nccl_latencies own = gp_nccl_latencies_of(system, algorithm, GP_NCCL_SIMPLE);
    const double nvls_bps = system->collective.nvls_bps, bits = 8 * work->size_bytes;
    if (nvls_bps == 0)
        return 2 * (work->gpus - 1) * own.local_s + own.network_s +
               bits / (channels_bps(system, GP_SHARP) / 2);
    const bool is_tree = algorithm == GP_NVLS_TREE;
    const double bps = network_bps(system) / (is_tree && work->nodes > 2 ? 2 : 1);
    return NVLS_US * MICROSECOND + (is_tree ? 2 * floor(log2(work->nodes)) : 1) * own.network_s +
           bits / (fmin(nvls_bps, bps) * 5 / 6);
}

static bool can_use(const gp_system *system, gp_algorithm algorithm, gp_nccl_protocol protocol)
{
    const gp_collective_spec *spec = &system->collective;
    const gp_collective kind = system->work.benchmark->collective;
    const bool is_direct = kind == GP_ALL_TO_ALL || kind == GP_SEND_RECEIVE;
    if (is_direct != (algorithm == GP_DIRECT) || (protocol == GP_NCCL_LL128 && !spec->has_ll128))
        return false;
    if (algorithm == GP_RING || algorithm == GP_DIRECT)
        return true;
    if (algorithm == GP_TREE || kind != GP_ALL_REDUCE)
        return kind == GP_ALL_REDUCE;
    return protocol == GP_NCCL_SIMPLE &&
           (algorithm == GP_SHARP ? spec->has_sharp : spec->nvls_bps > 0);
}

double gp_nccl_estimate_s(const gp_system *system, gp_algorithm algorithm,
                          gp_nccl_protocol protocol)
{
    const gp_workload *work = &system->work;
    const double most_ll_bps = (work->nodes > 2 ? 20.4 : 39) * GB_PER_S;
    if (!can_use(system, algorithm, protocol))
        return INFINITY;
    if (algorithm == GP_DIRECT) { /* only a threshold chooses */
        const double peers =
            work->benchmark->collective == GP_ALL_TO_ALL ? (double)work->nodes * work->gpus : 1;
        const bool is_small =
            work->size_bytes / peers / system->collective.channels <= LARGEST_PEER_LL_BYTES;
        return protocol == (is_small ? GP_NCCL_LL : GP_NCCL_SIMPLE) ? 0 : 1;
    }
    return algorithm == GP_RING   ? ring_estimate_s(system, protocol, most_ll_bps)
           : algorithm == GP_TREE ? tree_estimate_s(system, protocol, most_ll_bps)
                                  : in_network_estimate_s(system, algorithm);
}

/* Specified in search.cc, connect.cc and paths.cc. Each port gets a channel, or two if few are so
 * fast, and then all are doubled. A peer gets two channels, or one in a large job. */
uint32_t gp_nccl_usual_channels(const gp_system *system)
{
    enum { MOST_SPLIT_PORTS = 4, MOST_RANKS_FOR_TWO = 64, ONE_NODE_CHANNELS = 24 };
    const gp_workload *work = &system->work;
    const gp_collective kind = work->benchmark->collective;
    const uint32_t ports = gp_port_count(&system->nodes[GP_NEAR].server);
    if (kind == GP_ALL_TO_ALL || kind == GP_SEND_RECEIVE)
        return work->nodes * work->gpus > MOST_RANKS_FOR_TWO ? 1 : 2;
    if (work->nodes == 1)
        return ONE_NODE_CHANNELS;
    return ports * (ports <= MOST_SPLIT_PORTS && port_bps(system) >= 25 * GB_PER_S ? 4 : 2);
}
