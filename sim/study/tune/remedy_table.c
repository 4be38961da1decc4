#include "sim/study/tune/remedy_table.h"

#include <math.h>
#include <string.h>

#include "sim/study/tune/collective_remedies.h"
#include "sim/study/tune/loss_remedies.h"
#include "sim/study/tune/node_remedies.h"
#include "sim/study/uncertainty/range_table.h"
#include "sim/study/whatif/override.h"

enum {
    LARGEST_USUAL_MPS = 512,
    LARGEST_INLINE = 220,
    LARGEST_IP_MTU = 65520,
    LARGEST_TCP_WINDOW = 1 << 30,
    USUAL_CQ_MOD = 100,
    HUGE_MESSAGE_BYTES = 1 << 20,
    MOST_QPS = 64,
    MOST_PROCESSES = 64,
    DEEPEST_QUEUE = 8192,
    USUAL_FIRMWARE_DEPTH = 128, /* LOG_MAX_OUTSTANDING_WQE is 7 in published listings */
};

static bool has_adapter(const gp_system *system, int end, const char *name)
{
    return strcmp(gp_settings_name(&system->settings, gp_setting_at(GP_SET_HCA, end)), name) == 0;
}

/* The power of two, at least twofold, by which the window must grow to fill the wire. */
static double window_growth(const gp_bounds *bounds)
{
    const double short_by = bounds->limit_bps[GP_LIMIT_WIRE] / bounds->limit_bps[GP_LIMIT_WINDOW];
    return exp2(ceil(log2(fmax(2, 1.25 * short_by))));
}

/* The adapter, if any, at both ends in the slot that suits it. */
static gp_settings with_adapter(const gp_catalogue *catalogue, const gp_settings *given,
                                const gp_part *adapter)
{
    gp_settings changes = {0};
    for (int end = 0; adapter && end < GP_ENDS; end++) {
        const gp_setting hca = gp_setting_at(GP_SET_HCA, end),
                         pcie = gp_setting_at(GP_SET_PCIE, end);
        if (end == GP_NEAR || gp_settings_has(given, hca))
            gp_settings_put_name(&changes, hca, adapter->name, GP_FROM_FLAG);
        if (end == GP_NEAR || gp_settings_has(given, pcie))
            gp_settings_put(&changes, pcie, gp_part_number(catalogue, adapter, GP_SET_HCA_PCIE),
                            GP_FROM_FLAG);
    }
    return changes;
}

/* Only if the user named another. */
static gp_settings connected_mode(const gp_settings *given)
{
    gp_settings changes = {0};
    if (gp_settings_has(given, GP_SET_IPOIB) &&
        strcmp(gp_settings_text(given, GP_SET_IPOIB).text, "connected") != 0)
        gp_settings_parse(&changes, GP_SET_IPOIB, "connected", GP_FROM_FLAG, NULL);
    return changes;
}

/* The usual one for the next faster link; NULL if none is sold, or the server has its own. */
static const gp_part *next_adapter(const gp_proposal *job)
{
    const gp_system *system = &job->prediction->system;
    gp_link faster;
    if (!gp_faster_link(system->link, &faster) || gp_is_built_in(system, GP_SET_HCA, GP_NEAR))
        return NULL;
    const gp_part *part =
        gp_catalogue_typical(job->catalogue, GP_PART_HCA, gp_link_generation(faster).text, NULL);
    return part && !gp_is_unsold_variant(job->catalogue, part) ? part : NULL;
}

static void propose_links(const gp_proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const bool is_line = gp_settings_given(&system->settings, GP_SET_LINK_RATE);
    gp_link faster = system->link;
    const bool has_faster = gp_faster_link(system->link, &faster);
    const gp_part *adapter = next_adapter(job);
    const gp_remedy table[] = {
        {system->work.rate_limit_bps > 0 && system->work.rate_limit_bps < system->data_rate_bps,
         GP_SET_RATE_LIMIT, gp_link_data_bps(system->link), "no static rate", GP_SETTING_ONLY,
         .how =
             "Find what sets the rate of the path record: a slow link on the route ('iblinkinfo'), "
             "or rate-limit in OpenSM's QoS policy. A program may also set static_rate itself."},
        {is_line, GP_SET_LINK_RATE, 2 * system->data_rate_bps, "a faster link", GP_NEW_HARDWARE,
         .how = "Double the rate of the line."},
        {has_faster && !is_line, GP_SET_LINK, gp_link_encode(faster), "a faster link",
         GP_NEW_HARDWARE, .how = "Every port and cable on the path must run at {faster link}."},
        {has_faster && !is_line, GP_SET_LINK_RATE, 1e8 * round(gp_link_data_bps(faster) / 1e8),
         "a faster link", GP_NEW_HARDWARE,
         .how = "This is {faster link}'s data rate with all else as it is. A real {faster link} "
                "link also needs adapters and switches that support it."},
        {adapter && !is_line &&
             (system->protocol != GP_INFINIBAND || faster.speed != system->link.speed),
         GP_SET_LINK, gp_link_encode(faster), "the next generation throughout", GP_NEW_HARDWARE,
         .how = "Replace the adapters, the switches and the cables together.",
         .also = with_adapter(job->catalogue, job->given, adapter)},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_parts(const gp_proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_slot next_slot = {system->nodes[GP_NEAR].pcie.trained.generation + 1, 0};
    const gp_part *host =
        gp_catalogue_typical(job->catalogue, GP_PART_HOST, gp_slot_text(next_slot).text, NULL);
    const gp_part *adapter = next_adapter(job);
    const bool needs_core = job->prediction->bottleneck == GP_BY_HOST &&
                            job->prediction->cause.limit != GP_LIMIT_SOCKET_LINK;
    const gp_remedy table[] = {
        {host && needs_core && !gp_is_built_in(system, GP_SET_HOST, GP_NEAR), GP_SET_HOST, 0,
         "a newer host", GP_NEW_HARDWARE,
         .how = "A faster core is what counts. First pin the process to the adapter's NUMA node "
                "and turn frequency scaling off.",
         .part = host},
        {adapter && !has_adapter(system, GP_NEAR, adapter->name), GP_SET_HCA, 0, "a newer adapter",
         GP_NEW_HARDWARE,
         .how = system->nodes[GP_NEAR].server.adapters > 1 ? "Replace every adapter in each host."
                                                           : "Replace the adapter in both hosts.",
         .part = adapter},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_credits(const gp_proposal *job, const gp_cable_study *cable)
{
    const double *now = job->prediction->system.settings.number;
    const bool is_long = cable->matters,
               lacks_credits = job->prediction->bottleneck == GP_BY_CREDITS;
    const double port_bytes = gp_port_buffer_needed_bytes(job->prediction);
    const gp_settings no_more = {0};
    const gp_remedy table[] = {
        {is_long && now[GP_SET_VLS] > 1, GP_SET_VLS, 1, "fewer virtual lanes", GP_SETTING_ONLY,
         .how = "{one lane}"},
        {is_long && cable->extender && now[GP_SET_SWITCH_EXTENDS] == 0, GP_SET_SWITCH, 0,
         "range extenders", GP_NEW_HARDWARE,
         .how = "Put one at each end of the long cable. Their buffers are sized to it, so credits "
                "no longer limit the distance; farther on, the send or read window does.",
         .part = cable->extender},
        {lacks_credits && !cable->credit_limit_is_in_doubt, GP_SET_BUFFER, port_bytes,
         "deeper port buffers", GP_NEW_HARDWARE,
         .how = "Ask the vendor for ports with that much receive buffer, at both ends of the "
                "{cable} cable."},
        {lacks_credits && cable->credit_limit_is_in_doubt, GP_SET_CREDIT_LIMIT,
         ceil(cable->loop.needed_bytes / GP_CREDIT_BLOCK_BYTES), "ports with more credits",
         GP_NEW_HARDWARE,
         .how = "Ask the vendor which ports and firmware settings give a lane {credits} of credits "
                "over the {cable} cable. Those that you have may do so.",
         .also =
             port_bytes > now[GP_SET_BUFFER] ? gp_change_of(GP_SET_BUFFER, port_bytes) : no_more},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_slots(const gp_proposal *job, int end)
{
    const gp_system *system = &job->prediction->system;
    const gp_pcie *pcie = &system->nodes[end].pcie;
    const gp_slot best = gp_slot_decode(gp_value_at(&system->settings, GP_SET_HCA_PCIE, end));
    const bool can_move = !gp_is_built_in(system, GP_SET_PCIE, end);
    const gp_remedy table[] = {
        {can_move && pcie->trained.lanes < best.lanes, GP_SET_PCIE,
         gp_slot_encode((gp_slot){pcie->trained.generation, best.lanes}), "a wider PCIe slot",
         GP_NEW_HARDWARE,
         .how = "Move the adapter to a slot with all its lanes wired, and confirm the width under "
                "LnkSta in 'lspci -vv'."},
        {can_move && pcie->trained.generation < best.generation, GP_SET_PCIE, gp_slot_encode(best),
         "a newer PCIe slot", GP_NEW_HARDWARE,
         .how = "This needs a board whose LnkCap in 'lspci -vv' is as fast; not all of this model "
                "are. It takes a newer server, unless the BIOS holds the slot's speed down."},
        {pcie->mps_bytes < LARGEST_USUAL_MPS, GP_SET_MPS, 2 * pcie->mps_bytes,
         "a larger PCIe payload", GP_IF_ALLOWED,
         .how =
             "Raise Max Payload Size in the BIOS, or boot with pci=pcie_bus_perf. DevCap in 'lspci "
             "-vv' must allow it on the adapter and its root port, and many chipsets do not."},
        {pcie->mrrs_bytes < GP_LARGEST_MRRS &&
             (system->work.pattern != GP_COLLECTIVE || job->prediction->bottleneck == GP_BY_PCIE),
         GP_SET_MRRS, GP_LARGEST_MRRS, "larger PCIe reads", GP_SETTING_ONLY,
         .how = "Run 'setpci -s BDF CAP_EXP+8.w=5000:7000' as root; it lasts until the next boot. "
                "MaxReadReq in 'lspci -vv' shows the result."},
    };
    gp_add_fixes(job, table, GP_COUNT(table), end);
}

static void propose_packets(const gp_proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_workload *work = &system->work;
    const double *now = system->settings.number;
    const bool is_infiniband = system->protocol == GP_INFINIBAND;
    const bool is_tcp = work->pattern == GP_TCP_STREAM;
    const double mtu_bytes = gp_least_of_ends(now, GP_SET_HCA_MTU);
    const gp_remedy table[] = {
        {mtu_bytes > now[GP_SET_MTU], GP_SET_MTU, mtu_bytes, "a larger MTU", GP_SETTING_ONLY,
         .how = is_infiniband ? "Ask for it in the program (perftest: -m {mtu}). 'ibv_devinfo' "
                                "must show that active_mtu at both ends; through rdma_cm, no "
                                "mtu-limit in OpenSM's QoS policy may be lower.{caveat}"
                              : "Raise the Ethernet MTU to at least {ethernet mtu} on both hosts "
                                "('ip link set DEV mtu 9000') and on every switch port.{caveat}",
         .caveat = mtu_bytes > 2048 && (has_adapter(system, GP_NEAR, "connectx-3") ||
                                        has_adapter(system, GP_PEER, "connectx-3"))
                       ? " Test it first: perftest holds ConnectX-3 to 2048, citing a hardware "
                         "fault at 4096."
                       : NULL},
        {job->prediction->bottleneck == GP_BY_CREDITS &&
             now[GP_SET_MTU] / 2 >= gp_setting_describe(GP_SET_MTU)->minimum,
         GP_SET_MTU, now[GP_SET_MTU] / 2, "a smaller MTU", GP_SETTING_ONLY,
         .how = "A lane's buffer holds only whole packets, so smaller ones waste less of it. Give "
                "perftest '-m {mtu}'; for rdma_cm, set mtu-limit in OpenSM's QoS policy."},
        {is_tcp, GP_SET_TCP_WINDOW,
         fmin(work->tcp_window_bytes * job->window_growth, LARGEST_TCP_WINDOW),
         "a larger TCP window", GP_SETTING_ONLY,
         .how = "Raise the last figure of net.ipv4.tcp_rmem and tcp_wmem to twice that."},
        {is_tcp && is_infiniband && work->ip_mtu_bytes != LARGEST_IP_MTU, GP_SET_IP_MTU,
         LARGEST_IP_MTU, "larger IP packets", GP_SETTING_ONLY,
         .how = "On both hosts: 'echo connected > /sys/class/net/ib0/mode', then 'ip link set ib0 "
                "mtu 65520'. Enhanced IPoIB has no connected mode.",
         .also = connected_mode(job->given)},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_posting(const gp_proposal *job)
{
    const gp_workload *work = &job->prediction->system.work;
    const bool is_tcp = work->pattern == GP_TCP_STREAM, streams = work->pattern == GP_STREAM;
    const bool is_rate = work->benchmark->metric != GP_LATENCY,
               fetches = gp_opcode_fetches(work->verb);
    const bool is_small = work->size_bytes <= GP_SMALL_MESSAGE_BYTES;
    const gp_remedy table[] = {
        {!is_tcp && !fetches && work->size_bytes <= LARGEST_INLINE &&
             work->size_bytes > work->inline_bytes,
         GP_SET_INLINE, work->size_bytes, "inline data", GP_SETTING_ONLY,
         .how = "Post with IBV_SEND_INLINE (perftest: -I), which saves a PCIe read."},
        {!is_tcp && work->uses_events, GP_SET_EVENTS, 0, "polling", GP_SETTING_ONLY,
         .how = "Poll for completions instead of sleeping (qperf: -cp 1; perftest: no -e). It "
                "keeps a core busy."},
        {streams && is_small, GP_SET_POST_LIST, fmin(GP_POST_BATCH, work->tx_depth),
         "posting in batches", GP_SETTING_ONLY,
         .how = "Chain that many work requests in each ibv_post_send (perftest: -l).",
         .only_if_more = true},
        {streams && is_small && work->post_list == 1, GP_SET_CQ_MOD,
         fmin(USUAL_CQ_MOD, work->tx_depth), "fewer completions", GP_SETTING_ONLY,
         .how = "Signal only one work request in that many (perftest: -Q).", .only_if_more = true},
        {is_rate && !is_tcp && work->verb != GP_ATOMIC && work->size_bytes < HUGE_MESSAGE_BYTES,
         GP_SET_SIZE,
         work->size_bytes < GP_LARGE_MESSAGE_BYTES ? GP_LARGE_MESSAGE_BYTES : HUGE_MESSAGE_BYTES,
         "larger messages", GP_IF_ALLOWED,
         .how = "Send the same data in fewer messages, if the application can (perftest: -s)."},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

/* The least multiple of `step` that is at least `count`. */
static double round_up(double count, double step)
{
    return step * ceil(count / step);
}

/* Enough to use all ports evenly, and more where one of them falls short as well. */
static double more_qps(const gp_proposal *job)
{
    const gp_prediction *prediction = job->prediction;
    const gp_workload *work = &prediction->system.work;
    const double parts = gp_qps_for_all_parts(&prediction->system);
    const double even = ceil(round_up(gp_data_qps(work), parts) / work->processes);
    const bool is_full =
        prediction->bottleneck == GP_BY_LINK || prediction->bottleneck == GP_BY_PCIE;
    if (even > work->qps && is_full)
        return even;
    const double least_growth = prediction->bottleneck == GP_BY_LOSS ? GP_QPS_AGAINST_LOSS : 4;
    return fmin(even * fmax(job->window_growth, least_growth), fmax(MOST_QPS, even));
}

static const char *qps_caveat(const gp_proposal *job, bool is_uneven)
{
    if (is_uneven)
        return ", and uses one port and one PCIe link, so it takes that many to use them all "
               "evenly";
    if (job->prediction->bottleneck == GP_BY_LOSS)
        return ", and the others go on while one recovers from a loss";
    return job->prediction->bottleneck == GP_BY_ADAPTER
               ? ", and one alone cannot draw this adapter's full rate"
               : NULL;
}

static void propose_connections(const gp_proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_workload *work = &system->work;
    const gp_limit limit = job->prediction->cause.limit;
    const bool is_rate = work->benchmark->metric != GP_LATENCY,
               streams = work->pattern == GP_STREAM;
    const uint32_t parts = gp_qps_for_all_parts(system);
    const bool is_uneven = gp_data_qps(work) % parts != 0;
    const bool needs_cores = limit == GP_LIMIT_CORE || limit == GP_LIMIT_STAGING ||
                             (!streams && limit == GP_LIMIT_MESSAGE_RATE);
    gp_settings held = {0}; /* a process for each adapter is assumed only without `qps` */
    if (work->processes > 1 && !gp_settings_given(&system->settings, GP_SET_PROCESSES))
        held = gp_change_of(GP_SET_PROCESSES, work->processes);
    const double processes =
        round_up(work->processes * (needs_cores ? 4 : 1), is_uneven ? parts : 1);
    const gp_remedy table[] = {
        {!gp_pattern_measures_latency(work->pattern) &&
             (needs_cores || gp_spread_of(system).setting == GP_SET_PROCESSES),
         GP_SET_PROCESSES, fmin(processes, MOST_PROCESSES), "more processes", GP_IF_ALLOWED,
         .how = "Run that many at once, each on a core and with connections of its own. The "
                "figure is their sum.",
         .only_if_more = true},
        {is_rate && (streams || work->pattern == GP_PING_PONG), GP_SET_QPS, more_qps(job),
         "more queue pairs", GP_SETTING_ONLY, .also = held,
         .how = "Spread the traffic over that many connections (-q in perftest and "
                "ibv_srq_pingpong). Each has a window of its own{caveat}.",
         .caveat = qps_caveat(job, is_uneven), .only_if_more = true},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_depths(const gp_proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_workload *work = &system->work;
    const bool is_rate = work->benchmark->metric != GP_LATENCY,
               streams = work->pattern == GP_STREAM;
    const bool fetches = gp_opcode_fetches(work->verb);
    const double depth = fmin(work->tx_depth * job->window_growth, DEEPEST_QUEUE);
    const gp_remedy table[] = {
        {is_rate && streams && depth > work->tx_depth, GP_SET_TX_DEPTH, depth,
         "a deeper send queue", GP_SETTING_ONLY,
         .how = "Keep that many messages posted (perftest: -t). It adds host buffering, and no "
                "link credits.{caveat}",
         .caveat = depth > USUAL_FIRMWARE_DEPTH
                       ? " Prefer more queue pairs: firmware may withhold this gain, as "
                         "LOG_MAX_OUTSTANDING_WQE in 'mlxconfig' often holds a queue to 128 "
                         "requests, and LOG_TX_PSN_WINDOW bounds its packets in flight."
                       : NULL},
        {is_rate && streams && fetches, GP_SET_OUTSTANDING_READS,
         gp_least_of_ends(job->prediction->system.settings.number, GP_SET_HCA_READS),
         "more reads in flight", GP_SETTING_ONLY,
         .how = "Raise max_rd_atomic and max_dest_rd_atomic (perftest: -o); through rdma_cm, "
                "initiator_depth and responder_resources.",
         .only_if_more = true},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

void gp_remedies_propose(const gp_catalogue *catalogue, const gp_settings *given,
                         const gp_prediction *prediction, const gp_cable_study *cable,
                         gp_fixes *fixes)
{
    const gp_proposal job = {catalogue, given, prediction, window_growth(&prediction->bounds),
                             fixes};
    const gp_workload *work = &prediction->system.work;
    const bool is_collective = work->pattern == GP_COLLECTIVE;
    fixes->count = 0;
    if (is_collective)
        gp_propose_nccl(&job);
    if (is_collective && work->nodes == 1)
        return;
    propose_links(&job);
    propose_parts(&job);
    if (!cable->is_roce)
        propose_credits(&job, cable);
    gp_propose_against_loss(&job, cable);
    if (is_collective) {
        gp_propose_fabric(&job);
    } else {
        propose_packets(&job);
        propose_posting(&job);
        propose_connections(&job);
        propose_depths(&job);
        gp_propose_cards(&job);
    }
    for (int end = 0; end < GP_ENDS; end++) {
        propose_slots(&job, end);
        gp_propose_gpu_path(&job, end);
        if (!is_collective)
            gp_propose_host_path(&job, end);
    }
}
