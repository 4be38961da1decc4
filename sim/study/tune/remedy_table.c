#include "sim/study/tune/remedy_table.h"

#include <math.h>
#include <string.h>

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

typedef struct remedy {
    bool applies;
    gp_setting setting;
    double number;
    const char *title;
    gp_fix_need needs;
    bool only_if_more; /* than the set-up has */
    const char *how, *caveat;
    const gp_part *part; /* the setting's value, if that is no number */
    gp_settings also;
} remedy;

typedef struct proposal {
    const gp_catalogue *catalogue;
    const gp_settings *given;
    const gp_prediction *prediction;
    double window_growth;
    gp_fixes *fixes;
} proposal;

static double least_of_ends(const double *now, gp_setting setting)
{
    return fmin(now[setting], now[gp_setting_at(setting, GP_PEER)]);
}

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

/* No set-up draws as many remedies as there is room for; the last would give way. */
static void append(gp_fixes *fixes, const gp_fix *fix)
{
    fixes->count += fixes->count < GP_MAX_FIXES;
    fixes->items[fixes->count - 1] = *fix;
}

static void add_fix(const remedy *row, int end, gp_fixes *fixes)
{
    const gp_setting setting = gp_setting_at(row->setting, end);
    gp_fix fix = {row->also, setting, end, row->needs, row->title, row->how, .caveat = row->caveat};
    if (row->part)
        gp_settings_put_name(&fix.changes, setting, row->part->name, GP_FROM_FLAG);
    else
        gp_settings_put(&fix.changes, setting, row->number, GP_FROM_FLAG);
    append(fixes, &fix);
    /* A remedy that applies at each end is also tried at both. */
    for (size_t i = 0, count = fixes->count; end == GP_PEER && i < count; i++) {
        gp_fix both = fixes->items[i];
        if (both.end != GP_NEAR || strcmp(both.title, fix.title) != 0)
            continue;
        gp_settings_merge(&both.changes, &fix.changes);
        both.end = GP_ENDS;
        append(fixes, &both);
    }
}

static bool is_described_apart(const proposal *job, gp_setting setting)
{
    const gp_settings *resolved = &job->prediction->system.settings;
    const bool is_of_buffer = setting >= GP_SET_GPUS && setting <= GP_SET_ACS;
    return gp_settings_has(job->given, gp_setting_at(setting, GP_PEER)) ||
           (is_of_buffer && gp_settings_is_listed(resolved, gp_setting_at(GP_SET_MEMORY, GP_PEER)));
}

/* The far end gets remedies of its own only where the user described it apart. */
static void add_fixes(const proposal *job, const remedy *table, size_t count, int end)
{
    const double *now = job->prediction->system.settings.number;
    for (const remedy *row = table; row < table + count; row++)
        if (row->applies && (!row->only_if_more || row->number > now[row->setting]) &&
            (end == GP_NEAR || is_described_apart(job, row->setting)))
            add_fix(row, end, job->fixes);
}

/* The usual one for the next faster link; NULL if none is sold, or the server has its own. */
static const gp_part *next_adapter(const proposal *job)
{
    const gp_system *system = &job->prediction->system;
    gp_link faster;
    if (!gp_faster_link(system->link, &faster) || gp_is_built_in(system, GP_SET_HCA, GP_NEAR))
        return NULL;
    const gp_part *part =
        gp_catalogue_typical(job->catalogue, GP_PART_HCA, gp_link_generation(faster).text, NULL);
    return part && !gp_is_unsold_variant(job->catalogue, part) ? part : NULL;
}

static void propose_links(const proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const bool is_line = gp_settings_given(&system->settings, GP_SET_LINK_RATE);
    gp_link faster = system->link;
    const bool has_faster = gp_faster_link(system->link, &faster);
    const gp_part *adapter = next_adapter(job);
    const remedy table[] = {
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
    add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_parts(const proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_slot next_slot = {system->nodes[GP_NEAR].pcie.trained.generation + 1, 0};
    const gp_part *host =
        gp_catalogue_typical(job->catalogue, GP_PART_HOST, gp_slot_text(next_slot).text, NULL);
    const gp_part *adapter = next_adapter(job);
    const bool needs_core = job->prediction->bottleneck == GP_BY_HOST &&
                            job->prediction->cause.limit != GP_LIMIT_SOCKET_LINK;
    const remedy table[] = {
        {host && needs_core && !gp_is_built_in(system, GP_SET_HOST, GP_NEAR), GP_SET_HOST, 0,
         "a newer host", GP_NEW_HARDWARE,
         .how = "A faster core is what counts. First pin the process to the adapter's NUMA node "
                "and turn frequency scaling off.",
         .part = host},
        {adapter && !has_adapter(system, GP_NEAR, adapter->name), GP_SET_HCA, 0, "a newer adapter",
         GP_NEW_HARDWARE,
         .how = system->nodes[GP_NEAR].server.adapters > 1 ? "Replace every adapter in both hosts."
                                                           : "Replace the adapter in both hosts.",
         .part = adapter},
    };
    add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_credits(const proposal *job, const gp_cable_study *cable)
{
    const double *now = job->prediction->system.settings.number;
    const bool is_long = cable->matters,
               lacks_credits = job->prediction->bottleneck == GP_BY_CREDITS;
    const double port_bytes = gp_port_buffer_needed_bytes(job->prediction);
    const gp_settings no_more = {0};
    const remedy table[] = {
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
    add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_slots(const proposal *job, int end)
{
    const gp_system *system = &job->prediction->system;
    const gp_pcie *pcie = &system->nodes[end].pcie;
    const gp_slot best =
        gp_slot_decode(system->settings.number[gp_setting_at(GP_SET_HCA_PCIE, end)]);
    const bool can_move = !gp_is_built_in(system, GP_SET_PCIE, end);
    const remedy table[] = {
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
        {pcie->mrrs_bytes < GP_LARGEST_MRRS, GP_SET_MRRS, GP_LARGEST_MRRS, "larger PCIe reads",
         GP_SETTING_ONLY,
         .how = "Run 'setpci -s BDF CAP_EXP+8.w=5000:7000' as root; it lasts until the next boot. "
                "MaxReadReq in 'lspci -vv' shows the result."},
    };
    add_fixes(job, table, GP_COUNT(table), end);
}

/* A count at the near end, and at the far end if that has one of its own. */
static void set_count(const proposal *job, gp_setting setting, double count, gp_settings *changes)
{
    gp_settings_put(changes, setting, count, GP_FROM_FLAG);
    if (is_described_apart(job, setting))
        gp_settings_put(changes, gp_setting_at(setting, GP_PEER), count, GP_FROM_FLAG);
}

/* A wider slot comes first, but one that was read from the node may be one of a narrow pair. */
static bool may_add_link(const gp_system *system, int end)
{
    const gp_node_spec *node = &system->nodes[end];
    return node->server.pcie_links == 1 && system->work.size_bytes > GP_SMALL_MESSAGE_BYTES &&
           !gp_is_built_in(system, GP_SET_PCIE, end) &&
           (node->pcie.trained.lanes == GP_MOST_LANES ||
            system->settings.origin[gp_setting_at(GP_SET_PCIE, end)] == GP_FROM_INVENTORY);
}

static void propose_cards(const proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_server_spec *server = &system->nodes[GP_NEAR].server;
    const double *now = system->settings.number;
    const gp_limit limit = job->prediction->cause.limit;
    const gp_workload *work = &system->work;
    const gp_bottleneck bottleneck = job->prediction->bottleneck;
    const bool shares_card = server->ports > 1 || system->nodes[GP_PEER].server.ports > 1;
    const bool is_slot = limit == GP_LIMIT_SOURCE_PCIE || limit == GP_LIMIT_SINK_PCIE;
    const uint32_t ports = gp_port_count(server), parts = gp_qps_for_all_parts(system);
    const uint32_t present = (uint32_t)least_of_ends(now, GP_SET_SERVER_ADAPTERS);
    gp_settings cards = {0}, links = {0}, all = {0};
    set_count(job, GP_SET_ADAPTERS, ports, &cards);
    set_count(job, GP_SET_PORTS, 1, &cards);
    set_count(job, GP_SET_PCIE_LINKS, 2, &links);
    set_count(job, GP_SET_ADAPTERS, present, &all);
    const remedy table[] = {
        {shares_card && (is_slot || bottleneck == GP_BY_ADAPTER), GP_SET_ADAPTERS, ports,
         "a card for each port", GP_NEW_HARDWARE,
         .how = "The ports of one card share its slot. Use one port of each card, and give each "
                "card a slot of its own.",
         .also = gp_with_spread(&cards, gp_spread_over(system, ports, ports * server->pcie_links))},
        {is_slot && may_add_link(system, job->prediction->cause.end), GP_SET_PCIE_LINKS, 2,
         "a second PCIe link", GP_NEW_HARDWARE,
         .how =
             "A Socket Direct adapter takes two slots, and shows each port as two devices; send "
             "through both at once. If 'lspci' lists yours on two buses, as on GB10, it has both "
             "links already.",
         .also = gp_with_spread(
             &links, gp_spread_over(system, server->adapters,
                                    server->adapters * (uint32_t)fmax(2, server->ports)))},
        {(is_slot || bottleneck == GP_BY_LINK) && present > server->adapters &&
             gp_settings_given(&system->settings, GP_SET_SERVER),
         GP_SET_ADAPTERS, present, "all the server's adapters", GP_IF_ALLOWED,
         .how = "Spread the traffic over them: one perftest for each device (-d), or several "
                "devices in UCX_NET_DEVICES, with UCX_MAX_RNDV_RAILS.",
         .also = gp_with_spread(
             &all, gp_spread_over(system, present, parts / server->adapters * present))},
    };
    if (!gp_pattern_measures_latency(work->pattern))
        add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_gpu_path(const proposal *job, int end)
{
    const gp_system *system = &job->prediction->system;
    const gp_buffer_spec *buffer = &system->nodes[end].buffer;
    const gp_server_spec *server = &system->nodes[end].server;
    const double best = gp_value_at(&system->settings, GP_SET_SERVER_PLACEMENT, end);
    const double present = gp_value_at(&system->settings, GP_SET_SERVER_GPUS, end);
    const gp_settings switched =
        gp_change_of(gp_setting_at(GP_SET_SERVER_ADAPTERS_PER_SWITCH, end), 1);
    const remedy table[] = {
        {buffer->placement > best, GP_SET_PLACEMENT, best, "the GPU beside the adapter",
         GP_SETTING_ONLY,
         .how = "Pair each GPU with the adapter that 'nvidia-smi topo -m' shows nearest to it "
                "(perftest: -d and --use_cuda)."},
        {best == GP_SYS && buffer->placement == GP_SYS, GP_SET_PLACEMENT, GP_NODE,
         "GPU and adapter in one socket", GP_NEW_HARDWARE,
         .how = "Move one of them to a slot of the other's socket; the board's manual shows which "
                "those are."},
        {!server->adapters_per_switch && job->prediction->cause.limit == GP_LIMIT_PEER_TO_PEER,
         GP_SET_PLACEMENT, GP_PXB, "a PCIe switch for GPU and adapter", GP_NEW_HARDWARE,
         .how = "Under one switch, their traffic does not cross the root complex.",
         .also = switched},
        {server->has_acs && server->adapters_per_switch, GP_SET_ACS, 0, "ACS off", GP_SETTING_ONLY,
         .how = "Turn it off in the BIOS, or until the next boot with 'setpci -s BDF "
                "ECAP_ACS+0x6.w=0000' on each port of the switch. That gives up the isolation "
                "of devices, which virtual machines need."},
        {buffer->is_staged, GP_SET_GPUDIRECT, 1, "GPUDirect", GP_SETTING_ONLY,
         .how = "Load nvidia-peermem, or use a kernel and driver with DMA-BUF, so that the adapter "
                "reaches the GPU's memory itself."},
        {buffer->gpus < server->adapters && (present == 0 || present >= server->adapters),
         GP_SET_GPUS, server->adapters, "a GPU for each adapter", GP_IF_ALLOWED,
         .how = "Give each adapter a buffer on the GPU beside it."},
    };
    if (buffer->gpus)
        add_fixes(job, table, GP_COUNT(table), end);
}

static void propose_host_path(const proposal *job, int end)
{
    const gp_system *system = &job->prediction->system;
    const gp_settings *resolved = &system->settings;
    const gp_node_spec *node = &system->nodes[end];
    const uint32_t per_switch = node->server.adapters_per_switch;
    const bool shares_uplink = job->prediction->cause.limit == GP_LIMIT_UPLINK;
    const bool has_spare_switches =
        node->server.adapters * per_switch <= gp_value_at(resolved, GP_SET_SERVER_ADAPTERS, end);
    const gp_setting name = gp_setting_at(GP_SET_SERVER, end);
    gp_settings server = {0}; /* one that is only assumed would change with its layout */
    if (!gp_settings_given(resolved, name))
        gp_settings_put_name(&server, name, gp_settings_name(resolved, name), GP_FROM_FLAG);
    const remedy table[] = {
        {!node->buffer.gpus && node->buffer.placement == GP_SYS, GP_SET_PLACEMENT, GP_NODE,
         "memory in the adapter's socket", GP_SETTING_ONLY,
         .how = "Read N from /sys/class/infiniband/DEV/device/numa_node, and run under 'numactl "
                "--cpunodebind=N --membind=N'."},
        {gp_value_at(resolved, GP_SET_RELAXED_ORDERING, end) == 0, GP_SET_RELAXED_ORDERING, 1,
         "relaxed ordering", GP_SETTING_ONLY,
         .how = "Register memory with IBV_ACCESS_RELAXED_ORDERING (perftest: no "
                "--disable_pcie_relaxed). DevCtl in 'lspci -vv' must show RlxdOrd+."},
        {shares_uplink && !node->buffer.gpus && gp_value_at(resolved, GP_SET_SERVER_GPUS, end) > 0,
         GP_SET_MEMORY, GP_GPU_MEMORY, "GPU memory", GP_IF_ALLOWED,
         .how = "Traffic to the GPU beside an adapter stays under their switch, and leaves its "
                "uplink free."},
        {shares_uplink && per_switch > 1 && node->server.adapters > 1 && has_spare_switches,
         GP_SET_SERVER_ADAPTERS_PER_SWITCH, 1, "adapters under separate switches", GP_SETTING_ONLY,
         .how = "Choose adapters that 'nvidia-smi topo -m' or 'lspci -tv' does not show under one "
                "switch, so that each has an uplink to itself.",
         .also = server},
    };
    add_fixes(job, table, GP_COUNT(table), end);
}

static void propose_packets(const proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_workload *work = &system->work;
    const double *now = system->settings.number;
    const bool is_infiniband = system->protocol == GP_INFINIBAND;
    const bool is_tcp = work->pattern == GP_TCP_STREAM;
    const double mtu_bytes = least_of_ends(now, GP_SET_HCA_MTU);
    const remedy table[] = {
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
    add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

static void propose_posting(const proposal *job)
{
    const gp_workload *work = &job->prediction->system.work;
    const bool is_tcp = work->pattern == GP_TCP_STREAM, streams = work->pattern == GP_STREAM;
    const bool is_rate = work->benchmark->metric != GP_LATENCY,
               fetches = gp_opcode_fetches(work->verb);
    const bool is_small = work->size_bytes <= GP_SMALL_MESSAGE_BYTES;
    const remedy table[] = {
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
    add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

/* The least multiple of `step` that is at least `count`. */
static double round_up(double count, double step)
{
    return step * ceil(count / step);
}

/* Enough to use all ports evenly, and more where one of them falls short as well. */
static double more_qps(const proposal *job)
{
    const gp_prediction *prediction = job->prediction;
    const gp_workload *work = &prediction->system.work;
    const double parts = gp_qps_for_all_parts(&prediction->system);
    const double even = ceil(round_up(gp_data_qps(work), parts) / work->processes);
    const bool is_full =
        prediction->bottleneck == GP_BY_LINK || prediction->bottleneck == GP_BY_PCIE;
    if (even > work->qps && is_full)
        return even;
    return fmin(even * fmax(job->window_growth, 4), fmax(MOST_QPS, even));
}

/* More in flight at once: queue pairs, processes and depths. */
static void propose_concurrency(const proposal *job)
{
    const gp_system *system = &job->prediction->system;
    const gp_workload *work = &system->work;
    const gp_limit limit = job->prediction->cause.limit;
    const bool is_rate = work->benchmark->metric != GP_LATENCY,
               streams = work->pattern == GP_STREAM;
    const bool fetches = gp_opcode_fetches(work->verb);
    const double depth = fmin(work->tx_depth * job->window_growth, DEEPEST_QUEUE);
    const uint32_t parts = gp_qps_for_all_parts(system);
    const bool is_uneven = gp_data_qps(work) % parts != 0;
    const bool needs_cores = limit == GP_LIMIT_CORE || limit == GP_LIMIT_STAGING ||
                             (!streams && limit == GP_LIMIT_MESSAGE_RATE);
    gp_settings held = {0}; /* a process for each adapter is assumed only without `qps` */
    if (work->processes > 1 && !gp_settings_given(&system->settings, GP_SET_PROCESSES))
        held = gp_change_of(GP_SET_PROCESSES, work->processes);
    const double processes =
        round_up(work->processes * (needs_cores ? 4 : 1), is_uneven ? parts : 1);
    const remedy table[] = {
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
         .caveat = is_uneven ? ", and uses one port and one PCIe link, so it takes that many to "
                               "use them all evenly"
                   : job->prediction->bottleneck == GP_BY_ADAPTER
                       ? ", and one alone cannot draw this adapter's full rate"
                       : NULL,
         .only_if_more = true},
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
         least_of_ends(job->prediction->system.settings.number, GP_SET_HCA_READS),
         "more reads in flight", GP_SETTING_ONLY,
         .how = "Raise max_rd_atomic and max_dest_rd_atomic (perftest: -o); through rdma_cm, "
                "initiator_depth and responder_resources.",
         .only_if_more = true},
    };
    add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

void gp_remedies_propose(const gp_catalogue *catalogue, const gp_settings *given,
                         const gp_prediction *prediction, const gp_cable_study *cable,
                         gp_fixes *fixes)
{
    const proposal job = {catalogue, given, prediction, window_growth(&prediction->bounds), fixes};
    fixes->count = 0;
    propose_links(&job);
    propose_parts(&job);
    if (!cable->is_roce)
        propose_credits(&job, cable);
    propose_packets(&job);
    propose_posting(&job);
    propose_concurrency(&job);
    propose_cards(&job);
    for (int end = 0; end < GP_ENDS; end++) {
        propose_slots(&job, end);
        propose_gpu_path(&job, end);
        propose_host_path(&job, end);
    }
}
