#include "sim/study/tune/node_remedies.h"

#include <math.h>

#include "sim/study/whatif/override.h"

/* A count at the near end, and at the far end if that has one of its own. */
static void set_count(const gp_proposal *job, gp_setting setting, double count,
                      gp_settings *changes)
{
    gp_settings_put(changes, setting, count, GP_FROM_FLAG);
    if (gp_is_described_apart(job, setting))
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

void gp_propose_cards(const gp_proposal *job)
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
    const uint32_t present = (uint32_t)gp_least_of_ends(now, GP_SET_SERVER_ADAPTERS);
    gp_settings cards = {0}, links = {0}, all = {0};
    set_count(job, GP_SET_ADAPTERS, ports, &cards);
    set_count(job, GP_SET_PORTS, 1, &cards);
    set_count(job, GP_SET_PCIE_LINKS, 2, &links);
    set_count(job, GP_SET_ADAPTERS, present, &all);
    const gp_remedy table[] = {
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
        gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

void gp_propose_gpu_path(const gp_proposal *job, int end)
{
    const gp_system *system = &job->prediction->system;
    const gp_buffer_spec *buffer = &system->nodes[end].buffer;
    const gp_server_spec *server = &system->nodes[end].server;
    const double best = gp_value_at(&system->settings, GP_SET_SERVER_PLACEMENT, end);
    const double present = gp_value_at(&system->settings, GP_SET_SERVER_GPUS, end);
    const bool is_collective = system->work.pattern == GP_COLLECTIVE;
    const gp_settings switched =
        gp_change_of(gp_setting_at(GP_SET_SERVER_ADAPTERS_PER_SWITCH, end), 1);
    const gp_remedy table[] = {
        {buffer->placement > best, GP_SET_PLACEMENT, best, "the GPU beside the adapter",
         GP_SETTING_ONLY,
         .how = "Pair each GPU with the adapter that 'nvidia-smi topo -m' shows nearest to it "
                "({caveat}).",
         .caveat =
             is_collective ? "NCCL_IB_HCA must not leave it out" : "perftest: -d and --use_cuda"},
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
                "reaches the GPU's memory itself.{caveat}",
         .caveat = is_collective && buffer->placement > GP_PXB
                       ? " At this distance NCCL also needs NCCL_NET_GDR_LEVEL=SYS."
                       : NULL},
        {!is_collective && buffer->gpus < server->adapters &&
             (present == 0 || present >= server->adapters),
         GP_SET_GPUS, server->adapters, "a GPU for each adapter", GP_IF_ALLOWED,
         .how = "Give each adapter a buffer on the GPU beside it."},
    };
    if (buffer->gpus)
        gp_add_fixes(job, table, GP_COUNT(table), end);
}

void gp_propose_host_path(const gp_proposal *job, int end)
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
    const gp_remedy table[] = {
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
    gp_add_fixes(job, table, GP_COUNT(table), end);
}
