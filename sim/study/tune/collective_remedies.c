#include "sim/study/tune/collective_remedies.h"

#include <math.h>

#include "model/collective/traffic.h"

enum { MOST_CHANNELS = 64, QPS_UNDER_ECMP = 4, LARGER_BUFFERS = 16 };

void gp_propose_nccl(const gp_proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_collective_spec *spec = &system->collective;
    const bool chooses = system->work.benchmark->collective == GP_ALL_REDUCE;
    const bool is_direct = spec->algorithm == GP_DIRECT;
    const gp_remedy table[] = {
        {chooses && spec->algorithm != GP_RING, GP_SET_ALGORITHM, GP_RING, "rings", GP_SETTING_ONLY,
         .how = "Set NCCL_ALGO=Ring. It holds at every size, so check the others too."},
        {chooses && spec->algorithm != GP_TREE && system->work.nodes > 1, GP_SET_ALGORITHM, GP_TREE,
         "trees", GP_SETTING_ONLY,
         .how = "Set NCCL_ALGO=Tree. It holds at every size, so check the others too."},
        {chooses && spec->algorithm != GP_NVLS_TREE && spec->nvls_bps > 0, GP_SET_ALGORITHM,
         GP_NVLS_TREE, "reduction in NVSwitch", GP_SETTING_ONLY,
         .how = "Set NCCL_ALGO=NVLS,NVLSTree, and leave NCCL_NVLS_ENABLE on."},
        {true, GP_SET_NCCL_CHANNELS, fmin(2 * spec->channels, MOST_CHANNELS), "more channels",
         GP_SETTING_ONLY,
         .how = "Set {caveat} to that many. Each takes a multiprocessor from the application.",
         .caveat = is_direct ? "NCCL_NCHANNELS_PER_NET_PEER" : "NCCL_MIN_NCHANNELS",
         .only_if_more = true},
        {job->prediction->cause.limit == GP_LIMIT_STEPS, GP_SET_SIZE,
         LARGER_BUFFERS * system->work.size_bytes, "larger buffers", GP_IF_ALLOWED,
         .how =
             "Pass the same data in fewer calls, if the application can (nccl-tests: -b and -e)."},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

void gp_propose_fabric(const gp_proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_collective_spec *spec = &system->collective;
    const double *now = system->settings.number;
    const bool uses_spines = gp_collective_crosses_leaves(system);
    const gp_routing routing = gp_system_routing(system);
    const double adapters = fmin(gp_least_of_ends(now, GP_SET_SERVER_ADAPTERS), system->work.gpus);
    const gp_remedy table[] = {
        {system->work.benchmark->collective == GP_ALL_REDUCE && !spec->has_sharp &&
             system->protocol == GP_INFINIBAND,
         GP_SET_SHARP, 1, "SHARP", GP_IF_ALLOWED,
         .how = "Set NCCL_COLLNET_ENABLE=1. It needs the SHARP plug-in on each node, and sharp_am "
                "on the fabric."},
        {true, GP_SET_ADAPTERS, adapters, "an adapter for each GPU", GP_NEW_HARDWARE,
         .how = "If the nodes have them, name them all in NCCL_IB_HCA; the log of NCCL_DEBUG=INFO "
                "lists those in use after 'NET/IB : Using'.",
         .only_if_more = true},
        {uses_spines && routing != GP_ADAPTIVE, GP_SET_ROUTING, GP_ADAPTIVE, "adaptive routing",
         GP_IF_ALLOWED,
         .how = "Turn it on in the switches, and set NCCL_IB_ADAPTIVE_ROUTING=1. The adapters must "
                "accept packets out of order."},
        {uses_spines && routing == GP_ECMP, GP_SET_QPS, QPS_UNDER_ECMP * system->work.qps,
         "more queue pairs", GP_SETTING_ONLY,
         .how =
             "Set NCCL_IB_QPS_PER_CONNECTION to that many, so that ECMP has more flows to spread."},
        {uses_spines && system->tree.oversubscription > 1, GP_SET_OVERSUBSCRIPTION, 1,
         "a non-blocking fabric", GP_NEW_HARDWARE,
         .how = "Give each leaf as many links to spines as to nodes; 'goodput plan --nodes' counts "
                "the switches."},
        {uses_spines && spec->is_scattered, GP_SET_NODE_ORDER, GP_PACKED_NODES,
         "nodes in the fabric's order", GP_SETTING_ONLY,
         .how = "Sort the host file by leaf, or let the scheduler do so (Slurm: topology.conf)."},
        {now[GP_SET_PXN] == 0 && spec->has_nvlink, GP_SET_PXN, 1, "PXN", GP_SETTING_ONLY,
         .how = "Unset NCCL_PXN_DISABLE, so that data changes rail over NVLink."},
        {true, GP_SET_MTU, gp_least_of_ends(now, GP_SET_HCA_MTU), "a larger MTU", GP_SETTING_ONLY,
         .how = "NCCL takes the active_mtu that 'ibv_devinfo' shows.{caveat}",
         .caveat =
             system->protocol == GP_INFINIBAND
                 ? " The subnet manager sets it."
                 : " Give every node and switch port jumbo frames ('ip link set DEV mtu 9000').",
         .only_if_more = true},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}
