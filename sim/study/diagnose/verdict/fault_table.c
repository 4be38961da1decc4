#include "sim/study/diagnose/verdict/fault_table.h"

#include <math.h>
#include <stdio.h>

/* Guessed odds of the far end alone, where both ends are in question. */
#define FAR_END 0.3
/* Likewise, of a slower link beyond a port that was read. */
#define BEYOND_PORT 0.15

typedef struct gp_fault_listing {
    const gp_system *system;
    bool skips_path_record;
    gp_likely_cause cause; /* all but its value */
    gp_likely_cause *causes;
    size_t *count;
} listing;

static void add(const listing *list, gp_text value, double odds)
{
    if (*list->count == GP_MAX_CAUSES)
        return;
    gp_likely_cause *cause = &list->causes[(*list->count)++];
    *cause = list->cause;
    cause->weight *= odds;
    snprintf(cause->value, sizeof cause->value, "%s", value.text);
}

static bool is_collective(const listing *list)
{
    return list->system->work.pattern == GP_COLLECTIVE;
}

/* Each power of two below the present value, down to the setting's least. */
static void list_smaller(const listing *list)
{
    const double least = gp_setting_describe(list->cause.setting)->minimum;
    const double now = list->system->settings.number[list->cause.setting];
    double odds = 1;
    for (int value = (int)exp2(ceil(log2(fmax(now, 1))) - 1); value >= least; value /= 2) {
        add(list, gp_text_of("%d", value), odds);
        odds *= GP_EACH_STEP;
    }
}

/* NCCL takes the port's own, which is small only on Ethernet without jumbo frames. */
static void list_mtus(const listing *list)
{
    enum { LEAST_PORT_MTU = 1024 };
    if (!is_collective(list))
        list_smaller(list);
    else if (list->system->framing.mtu_bytes > LEAST_PORT_MTU &&
             list->system->protocol != GP_INFINIBAND)
        add(list, gp_text_of("%d", LEAST_PORT_MTU), 1);
}

static void list_read_depths(const listing *list)
{
    if (gp_opcode_fetches(list->system->work.verb))
        list_smaller(list);
}

static void list_datagram_mtu(const listing *list)
{
    if (list->system->work.pattern == GP_TCP_STREAM && list->system->work.ip_mtu_bytes > 2044)
        add(list, gp_text_of("2044"), 1);
}

static void list_slots(const listing *list)
{
    const gp_slot now = list->system->nodes[list->cause.setting >= GP_SET_PEER].pcie.trained;
    for (int generation = now.generation; generation >= 1; generation--) {
        for (int lanes = now.lanes; lanes >= 1; lanes /= 2) {
            const double narrower = log2(now.lanes / (double)lanes),
                         older = now.generation - generation;
            const double odds = narrower && older ? GP_RARE / 2 : GP_COMMON;
            /* A collective's figure is too rough to tell two downgrades at once from one. */
            if ((narrower || older) && !(is_collective(list) && ((narrower && older) || lanes < 4)))
                add(list, gp_slot_text((gp_slot){generation, lanes}),
                    odds * pow(GP_EACH_STEP, narrower + 1.5 * older - 1));
        }
    }
}

static void add_link(const listing *list, gp_link link, double odds)
{
    if (gp_link_data_bps(link) < list->system->data_rate_bps)
        add(list, gp_link_text(link), odds);
}

/* `narrow_odds` weigh those that are not four lanes wide. */
static void add_slower_links(const listing *list, double narrow_odds)
{
    const gp_link now = list->system->link;
    gp_link link;
    if (gp_settings_given(&list->system->settings, GP_SET_LINK_RATE))
        return;
    for (size_t i = 0; gp_sold_link(i, &link); i++) {
        const bool is_slower_lane = link.speed < now.speed && link.width == 4;
        if (gp_same_fabric(link, now) && (now.speed == GP_ETHERNET || is_slower_lane))
            add_link(list, link, link.speed == GP_FDR10 ? GP_OCCASIONAL : GP_EACH_STEP);
    }
    if (now.speed == GP_ETHERNET)
        return;
    for (int width = 4; width >= 1; width /= 2)
        if (width < now.width && (width != 2 || now.speed >= GP_EDR)) /* 2x came with HDR's ports */
            add_link(list, (gp_link){now.speed, width},
                     (width == 4 ? 1 : narrow_odds) *
                         (width == 2 && now.speed == GP_EDR ? GP_RARE : GP_COMMON));
    for (gp_speed speed = GP_SDR; speed < now.speed; speed++)
        if (speed == GP_SDR || speed + 1 == now.speed || now.width < 4)
            add_link(list, (gp_link){speed, now.width == 2 && speed >= GP_EDR ? 2 : 1},
                     narrow_odds * (speed == GP_SDR ? GP_OCCASIONAL : GP_RARE));
}

static void list_links(const listing *list)
{
    add_slower_links(list, 1);
}

/* A slower link anywhere on the route shows as the path record's rate. */
static void list_path_rates(const listing *list)
{
    if (list->system->link.speed != GP_ETHERNET && !list->skips_path_record && !is_collective(list))
        add_slower_links(list, GP_RARE / GP_OCCASIONAL);
}

const int gp_lane_counts[] = {1, 2, 4, 8, 15};

static void list_lanes(const listing *list)
{
    for (size_t i = 0; i < GP_COUNT(gp_lane_counts); i++) {
        const int lanes = gp_lane_counts[i];
        if (list->system->protocol == GP_INFINIBAND &&
            lanes > list->system->settings.number[GP_SET_VLS])
            add(list, gp_text_of("%d", lanes), lanes == GP_RARE_LANES ? GP_RARE : GP_COMMON);
    }
}

static const gp_node_spec *node_of(const listing *list)
{
    return &list->system->nodes[list->cause.setting >= GP_SET_PEER];
}

static void list_far_gpus(const listing *list)
{
    const gp_node_spec *node = node_of(list);
    if (node->buffer.gpus && node->buffer.placement <= GP_PXB)
        add(list, gp_text_of("NODE"), 1);
    if (node->buffer.gpus && node->buffer.placement < GP_SYS && node->server.sockets > 1)
        add(list, gp_text_of("SYS"), 1);
}

static void list_acs(const listing *list)
{
    const gp_node_spec *node = node_of(list);
    if (node->buffer.gpus && !node->buffer.is_staged && node->buffer.placement <= GP_PXB &&
        !node->server.has_acs)
        add(list, gp_text_of("yes"), 1);
}

/* The verbs benchmarks register the GPU's memory, and fail without GPUDirect. */
static void list_staging(const listing *list)
{
    const gp_node_spec *node = node_of(list);
    if (node->buffer.gpus && !node->buffer.is_staged &&
        (gp_pattern_is_mpi(list->system->work.pattern) || is_collective(list)))
        add(list, gp_text_of("no"), 1);
}

static void list_other_socket(const listing *list)
{
    const gp_node_spec *node = node_of(list);
    if (!node->buffer.gpus && node->buffer.placement < GP_SYS && node->server.sockets > 1)
        add(list, gp_text_of("SYS"), 1);
}

static void list_strict_ordering(const listing *list)
{
    const int end = list->cause.setting >= GP_SET_PEER;
    if (gp_value_at(&list->system->settings, GP_SET_ORDERED_WRITE_RATE, end) > 0 &&
        list->system->settings.number[list->cause.setting] != 0)
        add(list, gp_text_of("no"), 1);
}

/* Each port talks to one of the far end, so that end alone is no further case. */
static void list_fewer(const listing *list)
{
    const int now = (int)list->system->settings.number[list->cause.setting];
    for (int count = 1; count < now && list->cause.setting < GP_SET_PEER; count++)
        add(list, gp_text_of("%d", count), count == 1 || 2 * count == now ? 1 : GP_OCCASIONAL);
}

static void list_shared_slot(const listing *list)
{
    const gp_server_spec *server = &node_of(list)->server;
    const bool knows_layout = gp_settings_has(&list->system->settings, GP_SET_SERVER_ADAPTERS);
    if (!knows_layout && server->adapters % 2 == 0 && server->ports == 1 &&
        list->cause.setting < GP_SET_PEER)
        add(list, gp_text_of("2"), 1);
}

static void list_algorithms(const listing *list)
{
    const gp_system *system = list->system;
    if (!is_collective(list) || system->work.benchmark->collective != GP_ALL_REDUCE)
        return;
    if (system->collective.algorithm != GP_RING)
        add(list, gp_text_of("ring"), 1);
    if (system->collective.algorithm != GP_TREE && system->work.nodes > 1)
        add(list, gp_text_of("tree"), GP_OCCASIONAL);
}

static bool has_spines(const listing *list)
{
    return is_collective(list) && list->system->tree.levels > 1;
}

static void list_fixed_routes(const listing *list)
{
    if (has_spines(list) && gp_system_routing(list->system) == GP_ADAPTIVE)
        add(list, gp_text_of(list->system->protocol == GP_INFINIBAND ? "static" : "ecmp"), 1);
}

static void list_oversubscriptions(const listing *list)
{
    for (int ratio = 2; has_spines(list) && ratio <= 4; ratio++)
        if (ratio > list->system->tree.oversubscription)
            add(list, gp_text_of("%d", ratio), pow(GP_EACH_STEP, ratio - 2));
}

#define NCCL_LOG "Run with NCCL_DEBUG=INFO"
#define FEW_NODES "Rerun on a few nodes of one leaf, where that cannot matter. "

/* These need several parts to be described, so that they were typed says nothing against them. */
#define FEWER_IN_USE (GP_COMMON / GP_TYPED)

#define PORT_COUNTERS                                                                              \
    "Read port_xmit_data in /sys/class/infiniband/*/ports/*/counters before and after a run; it "  \
    "must rise for every "

#define LOSS_COUNTERS                                                                              \
    "Run 'rdma statistic' on both hosts before and after a run; packet_seq_err, out_of_sequence "  \
    "and local_ack_timeout_err rise with each recovery. "

#define DISCARD_COUNTERS                                                                           \
    "An overflow shows as rx_prio*_buf_discard or rx_discards_phy in 'ethtool -S DEV', or as "     \
    "buffer discards on the switch's port"

const gp_fault gp_faults[] = {
    {GP_SET_MTU, GP_FAULT_MTU, .odds = GP_OCCASIONAL, .list = list_mtus, .title = "a smaller MTU",
     .question = "Is the path's MTU {value}, not {now}?",
     .check = "Run 'ibv_devinfo | grep active_mtu' on both hosts, and read 'mtu' in 'saquery -p "
              "--src-to-dst SLID:DLID'.",
     .roce_check = "Run 'ibv_devinfo | grep active_mtu' on both hosts; it follows the Ethernet MTU "
                   "in 'ip link'."},
    {GP_SET_OUTSTANDING_READS, GP_FAULT_WINDOW, .odds = GP_COMMON, .list = list_read_depths,
     .title = "a lower read depth", .question = "Is the read depth {value}, not {now}?",
     .check = "Run 'ibv_devinfo -v | grep rd_atom' on both hosts, and read 'Outstand reads' in "
              "perftest's header. Through rdma_cm the program sets it, as initiator_depth and "
              "responder_resources."},
    {GP_SET_IP_MTU, GP_FAULT_MTU, .odds = GP_COMMON, .list = list_datagram_mtu,
     .title = "a smaller IP MTU", .question = "Is the IP interface's MTU {value}, not {now}?",
     .check = "Run 'cat /sys/class/net/ib0/mode /sys/class/net/ib0/mtu' on both hosts."},
    {GP_SET_LINK, GP_FAULT_LINK_RATE, .odds = GP_COMMON, .list = list_links, .is_hardware = true,
     .title = "a link trained low",
     .question = "Has a link on the path trained at {value}, not {now}?",
     .check = "Run 'ibstatus' on both hosts, and 'iblinkinfo' for the links between; it marks a "
              "link that 'Could be' faster.",
     .roce_check = "Run 'ethtool DEV | grep Speed' on both hosts, and read the speed of each "
                   "switch port between them."},
    {GP_SET_RATE_LIMIT, GP_FAULT_RATE_LIMIT, .odds = GP_OCCASIONAL, .list = list_path_rates,
     .title = "a path record's rate", .question = "Does the path record limit the rate to {value}?",
     .check = "Run 'saquery -p --src-to-dst SLID:DLID' and read 'rate'. rdma_cm takes each queue "
              "pair's rate and MTU from that record; plain verbs tests never ask, so compare "
              "perftest with and without -R."},
    {GP_SET_VLS, GP_FAULT_CREDITS, .odds = GP_COMMON, .list = list_lanes, .is_hardware = true,
     .title = "more virtual lanes",
     .question = "Do {value} virtual lanes, not {now}, share the buffer on the {cable} cable?",
     .check = "Run 'smpquery portinfo LID PORT | grep OperVLs' for the ports of that cable; VL0-7 "
              "means 8 lanes. A lack of credits shows as PortXmitWait rising in 'perfquery LID "
              "PORT' at its sending end."},
    {GP_SET_PCIE, GP_FAULT_PCIE_WIDTH, .odds = GP_COMMON, .list = list_slots, .is_hardware = true,
     .title = "a narrower or older slot",
     .question = "Has {whose} PCIe slot trained at {value}, not {now}?",
     .check = "Run 'sudo lspci -vv -s BDF | grep LnkSta:' {where}, for the adapter and any bridge "
              "above it; look for '{LnkSta}'."},
    {GP_SET_MPS, GP_FAULT_PCIE_PAYLOAD, .odds = GP_OCCASIONAL, .list = list_smaller,
     .is_hardware = true, .title = "a small PCIe payload",
     .question = "Is {whose} PCIe payload size {value}, not {now}?",
     .check = "Run 'sudo lspci -vv -s BDF | grep MaxReadReq' {where}; look for 'MaxPayload {value} "
              "bytes'."},
    {GP_SET_MRRS, GP_FAULT_PCIE_PAYLOAD, .odds = GP_OCCASIONAL, .list = list_smaller,
     .is_hardware = true, .title = "small PCIe reads",
     .question = "Is {whose} PCIe read request size {value}, not {now}?",
     .check = "Run 'sudo lspci -vv -s BDF | grep MaxReadReq' {where}; look for 'MaxReadReq {value} "
              "bytes'."},
    {GP_SET_PLACEMENT, GP_FAULT_GPU_PATH, .odds = GP_COMMON, .list = list_far_gpus,
     .is_of_run = true, .is_guessed = true, .title = "a GPU far from the adapter",
     .question = "Is {whose} GPU as far from the adapter as {value}, not {now}?",
     .check = "Run 'nvidia-smi topo -m' {where}, and read the entry for the GPU and the adapter "
              "that the run used. Rerun from host memory to compare.",
     .nccl_check =
         "Run 'nvidia-smi topo -m' {where}; each GPU should have an adapter at PIX or PXB that "
         "NCCL_IB_HCA allows. In a virtual machine, NCCL needs NCCL_TOPO_FILE to know that."},
    {GP_SET_ACS, GP_FAULT_ACS, .odds = GP_COMMON, .list = list_acs, .is_guessed = true,
     .title = "ACS",
     .question = "Does ACS on {whose} PCIe switch send the GPU's traffic through the root complex?",
     .check = "Run 'sudo lspci -vv | grep ACSCtl' {where}; look for SrcValid+ or ReqRedir+."},
    {GP_SET_GPUDIRECT, GP_FAULT_GPU_PATH, .odds = GP_OCCASIONAL, .list = list_staging,
     .is_guessed = true, .title = "no GPUDirect",
     .question = "Is {whose} GPU's data copied through host memory, for want of GPUDirect?",
     .check =
         "Run 'lsmod | grep peermem' and 'ucx_info -d | grep -i \"memory types\"' {where}; the "
         "adapter must list cuda or rocm.",
     .nccl_check = NCCL_LOG
     "; each 'via NET/IB' line should end in /GDRDMA. If not, run 'lsmod | grep peermem' {where}."},
    {GP_SET_PLACEMENT, GP_FAULT_NUMA, .odds = GP_OCCASIONAL, .list = list_other_socket,
     .is_of_run = true, .title = "memory in the other socket",
     .question = "Is {whose} buffer in the other socket from the adapter?",
     .check = "Read N from /sys/class/infiniband/DEV/device/numa_node {where}, and rerun under "
              "'numactl --cpunodebind=N --membind=N'."},
    {GP_SET_RELAXED_ORDERING, GP_FAULT_RELAXED_ORDERING, .odds = GP_OCCASIONAL,
     .list = list_strict_ordering, .title = "strict PCIe ordering",
     .question = "Does {whose} adapter write without relaxed ordering?",
     .check = "Run 'sudo lspci -vv -s BDF | grep RlxdOrd' {where}; it should show RlxdOrd+, and "
              "perftest's header 'PCIe relax order: ON'."},
    {GP_SET_PORTS, GP_FAULT_ONE_PORT, .odds = FEWER_IN_USE, .list = list_fewer, .is_of_run = true,
     .title = "idle ports",
     .question = "Does the traffic use only {value} of a card's {now} ports?",
     .check = PORT_COUNTERS "port. On a bond, read tx_bytes_phy in 'ethtool -S' for each member."},
    {GP_SET_ADAPTERS, GP_FAULT_ONE_PORT, .odds = FEWER_IN_USE, .list = list_fewer,
     .is_of_run = true, .title = "idle adapters",
     .question = "Does the traffic use only {value} of the {now} adapters?",
     .check = PORT_COUNTERS "adapter. UCX uses at most UCX_MAX_RNDV_RAILS of them, usually 2.",
     .nccl_check = NCCL_LOG ", and count each node's adapters after 'NET/IB : Using'. A port that "
                            "is down, or that NCCL_IB_HCA leaves out, is missing there."},
    {GP_SET_PCIE_LINKS, GP_FAULT_ONE_PORT, .odds = FEWER_IN_USE, .list = list_fewer,
     .is_of_run = true, .title = "an idle PCIe link",
     .question = "Does the traffic use only {value} of the adapter's {now} PCIe links?",
     .check = "Each link has devices of its own in 'ibv_devices', and a run on one device uses one "
              "link. Run on one of each at once, and add the figures."},
    {GP_SET_PORTS, GP_FAULT_SHARED_SLOT, .odds = FEWER_IN_USE, .list = list_shared_slot,
     .is_hardware = true, .title = "two ports in one slot",
     .question = "Are the adapters really pairs of ports on one card, which share its slot?",
     .check =
         "Run 'ls -l /sys/class/infiniband/*/device' on both hosts. Addresses that differ only "
         "in the last digit, as 3b:00.0 and 3b:00.1, are one card."},
    {GP_SET_ALGORITHM, GP_FAULT_SOFTWARE, .odds = GP_OCCASIONAL, .list = list_algorithms,
     .is_of_run = true, .title = "another algorithm",
     .question = "Did NCCL use its {value} algorithm?",
     .check = NCCL_LOG " and NCCL_DEBUG_SUBSYS=ENV,TUNING, which print the choice at each size. "
                       "Look for NCCL_ALGO and NCCL_NVLS_ENABLE=0, also in /etc/nccl.conf."},
    {GP_SET_ROUTING, GP_FAULT_FABRIC, .odds = GP_OCCASIONAL, .list = list_fixed_routes,
     .is_hardware = true, .title = "flows that collide",
     .question =
         "Is the routing {value}, not adaptive, so that flows between scattered nodes collide?",
     .check = FEW_NODES
     "Read routing_engine in opensm.conf, and compare the traffic of a leaf's uplinks.",
     .roce_check = FEW_NODES
     "Compare the traffic of a leaf's uplinks, and try NCCL_IB_QPS_PER_CONNECTION=4."},
    {GP_SET_OVERSUBSCRIPTION, GP_FAULT_FABRIC, .odds = GP_OCCASIONAL,
     .list = list_oversubscriptions, .is_hardware = true, .title = "oversubscription",
     .question =
         "Is the fabric oversubscribed by about {value}:1, with the nodes scattered over it?",
     .check = FEW_NODES "Count a leaf's live links to nodes and to spines."},
    {GP_SET_BENCHMARK, GP_FAULT_SOFTWARE, .is_of_run = true, .title = "the software",
     .question = "Does {value} hold the run back, through its options, its libraries or its core?",
     .check = "Run it with its default options, on an idle core at full frequency. Under MPI, set "
              "UCX_LOG_LEVEL=info, which prints the transport and the devices that were chosen.",
     .nccl_check = NCCL_LOG ", and read which adapters, channels and algorithm it chose."},
    {GP_SET_CABLE, GP_FAULT_CREDITS, .is_hardware = true, .title = "a long cable",
     .question = "Is the path about {value} long, as its latency suggests, and short of credits?",
     .check = "Run 'goodput explain' again with --cable {value}, or the true length."},
    {GP_SET_PFC_HEADROOM, GP_FAULT_LOSS, .title = "too little PFC headroom",
     .question =
         "Does the {cable} cable lose packets for want of PFC headroom, when other traffic "
         "or the receiver makes it pause? They go in bursts; suppose that {lost} starts one.",
     .check = LOSS_COUNTERS DISCARD_COUNTERS ", together with pauses (rx_prio*_pause)."},
    {GP_SET_PFC, GP_FAULT_LOSS, .title = "no PFC",
     .question = "Does a full buffer drop packets, as PFC is off? They go in bursts; suppose that "
                 "{lost} starts one.",
     .check = LOSS_COUNTERS DISCARD_COUNTERS "."},
    {GP_SET_LOSS, GP_FAULT_LOSS, .title = "lost packets", .question = "Does the path lose {lost}?",
     .check = LOSS_COUNTERS "'ibqueryerrors' shows where: SymbolErrorCounter and PortRcvErrors "
                            "for a bad cable, PortXmitDiscards for a switch.",
     .roce_check = LOSS_COUNTERS DISCARD_COUNTERS "; a bad cable as rx_crc_errors_phy."},
    {0},
};

gp_status gp_cause_apply(const gp_likely_cause *cause, const gp_system *system, gp_settings *faulty,
                         gp_error *error)
{
    const gp_node_spec *far = &system->nodes[GP_PEER];
    const gp_setting far_placement = gp_setting_at(GP_SET_PLACEMENT, GP_PEER);
    /* The far end would follow, though its buffer is of the other kind. */
    if (cause->setting == GP_SET_PLACEMENT && !gp_settings_has(faulty, far_placement) &&
        !far->buffer.gpus != !system->nodes[GP_NEAR].buffer.gpus)
        gp_settings_put(faulty, far_placement, far->buffer.placement, GP_FROM_FLAG);
    /* Neighbours in a ring seldom leave their leaf, and a scheduler seldom keeps them together. */
    if (cause->fault->kind == GP_FAULT_FABRIC && !gp_settings_has(faulty, GP_SET_NODE_ORDER))
        gp_settings_put(faulty, GP_SET_NODE_ORDER, GP_SCATTERED_NODES, GP_FROM_FLAG);
    if (cause->fault->kind == GP_FAULT_SHARED_SLOT) {
        gp_settings_put(faulty, GP_SET_ADAPTERS, system->settings.number[GP_SET_ADAPTERS] / 2,
                        GP_FROM_FLAG);
        gp_settings_put(faulty, GP_SET_PROCESSES, system->work.processes, GP_FROM_FLAG);
    }
    return gp_settings_parse(faulty, cause->setting, cause->value, GP_FROM_FLAG, error);
}

gp_fault_kind gp_cause_kind(const gp_likely_cause *cause, const gp_system *system)
{
    gp_slot slot;
    const bool is_older =
        cause->fault->kind == GP_FAULT_PCIE_WIDTH &&
        gp_slot_parse(cause->value, &slot, NULL) == GP_OK &&
        slot.lanes == system->nodes[cause->setting >= GP_SET_PEER].pcie.trained.lanes;
    return is_older ? GP_FAULT_PCIE_GENERATION : cause->fault->kind;
}

const gp_fault *gp_fault_of(gp_setting setting, gp_fault_kind kind)
{
    const gp_fault *fault = gp_faults;
    while (fault->setting != setting || fault->kind != kind)
        fault++;
    return fault;
}

/* An inventory of this node says nothing of the other. */
static double odds_of(const gp_settings *given, gp_setting near, gp_setting setting)
{
    const double typed = gp_settings_has(given, near) ? GP_TYPED : 1;
    if (setting == near)
        return setting == GP_SET_LINK && given->origin[near] == GP_FROM_INVENTORY ? BEYOND_PORT
                                                                                  : typed;
    if (gp_settings_has(given, setting))
        return GP_TYPED;
    return given->origin[near] == GP_FROM_INVENTORY ? 1 : FAR_END * typed;
}

size_t gp_causes_list(const gp_settings *given, const gp_system *system, bool skips_path_record,
                      gp_likely_cause causes[GP_MAX_CAUSES])
{
    size_t count = 0;
    /* A collective waits for its slowest node, so one faulty node looks like all. */
    const bool has_ends = system->work.pattern != GP_COLLECTIVE;
    for (int end = 0; end < (has_ends ? GP_ENDS : 1); end++) {
        for (const gp_fault *fault = gp_faults; fault->title; fault++) {
            if (!has_ends && system->work.nodes == 1 && fault->kind != GP_FAULT_SOFTWARE)
                continue;
            const gp_setting setting = gp_setting_at(fault->setting, end);
            const bool was_read = given->origin[setting] == GP_FROM_INVENTORY;
            const gp_likely_cause cause = {fault, .setting = setting,
                                           .weight = fault->odds *
                                                     odds_of(given, fault->setting, setting),
                                           .is_beyond_port = was_read && setting == GP_SET_LINK};
            if (fault->list && (end == GP_NEAR || setting != fault->setting) &&
                (fault->is_of_run || !was_read || cause.is_beyond_port))
                fault->list(&(listing){system, skips_path_record, cause, causes, &count});
        }
    }
    return count;
}
