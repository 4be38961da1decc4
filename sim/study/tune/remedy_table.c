#include "sim/study/tune/remedy_table.h"

#include <math.h>
#include <string.h>

#include "model/catalogue/link_lineup.h"
#include "sim/study/tune/distance.h"

enum {
    LARGEST_USUAL_MPS = 512,
    LARGEST_MRRS = 4096,
    LARGEST_INLINE = 220,
    LARGEST_IP_MTU = 65520,
    LARGEST_TCP_WINDOW = 1 << 30,
    BATCH = 16,
    USUAL_CQ_MOD = 100,
    SMALL_MESSAGE_BYTES = 8192,
    LARGE_MESSAGE_BYTES = 65536,
    HUGE_MESSAGE_BYTES = 1 << 20,
    MOST_QPS = 64,
    DEEPEST_QUEUE = 8192,
    USUAL_FIRMWARE_DEPTH = 128, /* LOG_MAX_OUTSTANDING_WQE is 7 in published listings */
};

typedef struct gp_tuning {
    const gp_catalogue *catalogue;
    const gp_settings *given;
    const gp_prediction *prediction;
    const gp_system *system;
    const gp_workload *work;
    const double *number; /* of each resolved setting */
    bool is_infiniband, is_tcp;
    bool is_rdma_rate; /* the benchmark measures a rate, and not over TCP */
    bool is_long_infiniband;
    bool has_faster_link;
    gp_link faster_link;
    const gp_part *newer_adapter; /* typical of that link, or NULL */
} tuning;

static bool set_to(gp_fix *fix, double number)
{
    gp_settings_put(&fix->changes, fix->setting, number, GP_FROM_FLAG);
    return true;
}

static bool raise_to(const tuning *now, gp_fix *fix, double number)
{
    return number > now->number[fix->setting] && set_to(fix, number);
}

static bool set_part(gp_fix *fix, const gp_part *part)
{
    if (part)
        gp_settings_put_name(&fix->changes, fix->setting, part->name, GP_FROM_FLAG);
    return part != NULL;
}

static double least_of_ends(const tuning *now, gp_setting setting)
{
    return fmin(now->number[setting], now->number[gp_setting_at(setting, GP_PEER)]);
}

static bool has_adapter(const tuning *now, int end, const char *name)
{
    const gp_setting adapter = gp_setting_at(GP_SET_HCA, end);
    return strcmp(gp_settings_name(&now->system->settings, adapter), name) == 0;
}

/* The power of two, at least twofold, by which the window must grow to fill the wire. */
static double window_factor(const tuning *now)
{
    const double *limit_bps = now->prediction->bounds.limit_bps;
    return exp2(ceil(log2(fmax(2, 1.25 * limit_bps[GP_LIMIT_WIRE] / limit_bps[GP_LIMIT_WINDOW]))));
}

static bool no_static_rate(const tuning *now, gp_fix *fix)
{
    const double limit_bps = now->work->rate_limit_bps;
    return limit_bps > 0 && limit_bps < now->system->data_rate_bps &&
           set_to(fix, gp_link_data_bps(now->system->link));
}

static bool faster_line(const tuning *now, gp_fix *fix)
{
    return gp_settings_given(&now->system->settings, GP_SET_LINK_RATE) &&
           set_to(fix, 2 * now->system->data_rate_bps);
}

static bool faster_link(const tuning *now, gp_fix *fix)
{
    return now->has_faster_link && !gp_settings_given(&now->system->settings, GP_SET_LINK_RATE) &&
           set_to(fix, gp_link_encode(now->faster_link));
}

static bool faster_wire(const tuning *now, gp_fix *fix)
{
    return now->has_faster_link && !gp_settings_given(&now->system->settings, GP_SET_LINK_RATE) &&
           set_to(fix, 1e8 * round(gp_link_data_bps(now->faster_link) / 1e8));
}

static bool next_generation(const tuning *now, gp_fix *fix)
{
    const gp_part *adapter = now->newer_adapter;
    if (!adapter || !faster_link(now, fix) ||
        (now->is_infiniband && now->faster_link.speed == now->system->link.speed))
        return false;
    const double slot = gp_adapter_number(now->catalogue, adapter, GP_SET_HCA_PCIE);
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting hca = gp_setting_at(GP_SET_HCA, end),
                         pcie = gp_setting_at(GP_SET_PCIE, end);
        if (end == GP_NEAR || gp_settings_has(now->given, hca))
            gp_settings_put_name(&fix->changes, hca, adapter->name, GP_FROM_FLAG);
        if (end == GP_NEAR || gp_settings_has(now->given, pcie))
            gp_settings_put(&fix->changes, pcie, slot, GP_FROM_FLAG);
    }
    return true;
}

static bool one_lane(const tuning *now, gp_fix *fix)
{
    return now->is_long_infiniband && now->number[GP_SET_VLS] > 1 && set_to(fix, 1);
}

static bool extenders(const tuning *now, gp_fix *fix)
{
    return now->is_long_infiniband && now->number[GP_SET_SWITCH_EXTENDS] == 0 &&
           set_part(fix, gp_extender_for(now->catalogue, now->system));
}

static bool deeper_buffers(const tuning *now, gp_fix *fix)
{
    return now->is_infiniband && now->prediction->bottleneck == GP_BY_CREDITS &&
           !gp_credit_limit_is_in_doubt(now->catalogue, now->prediction) &&
           set_to(fix, gp_port_buffer_needed_bytes(now->prediction));
}

static bool more_credits(const tuning *now, gp_fix *fix)
{
    const double port_bytes = gp_port_buffer_needed_bytes(now->prediction);
    if (port_bytes > now->number[GP_SET_BUFFER])
        gp_settings_put(&fix->changes, GP_SET_BUFFER, port_bytes, GP_FROM_FLAG);
    return now->prediction->bottleneck == GP_BY_CREDITS &&
           gp_credit_limit_is_in_doubt(now->catalogue, now->prediction) &&
           set_to(fix, ceil(now->prediction->bounds.credits.needed_bytes / GP_CREDIT_BLOCK_BYTES));
}

static bool wider_slot(const tuning *now, gp_fix *fix)
{
    const gp_slot trained = now->system->nodes[fix->end].pcie.trained;
    const gp_slot best = gp_slot_decode(now->number[gp_setting_at(GP_SET_HCA_PCIE, fix->end)]);
    return trained.lanes < best.lanes &&
           set_to(fix, gp_slot_encode((gp_slot){trained.generation, best.lanes}));
}

static bool newer_slot(const tuning *now, gp_fix *fix)
{
    const double best = now->number[gp_setting_at(GP_SET_HCA_PCIE, fix->end)];
    return now->system->nodes[fix->end].pcie.trained.generation < gp_slot_decode(best).generation &&
           set_to(fix, best);
}

static bool larger_payload(const tuning *now, gp_fix *fix)
{
    const double mps_bytes = now->system->nodes[fix->end].pcie.mps_bytes;
    return mps_bytes < LARGEST_USUAL_MPS && set_to(fix, 2 * mps_bytes);
}

static bool larger_reads(const tuning *now, gp_fix *fix)
{
    return raise_to(now, fix, LARGEST_MRRS);
}

static bool largest_mtu(const tuning *now, gp_fix *fix)
{
    const double mtu_bytes = least_of_ends(now, GP_SET_HCA_MTU);
    fix->has_caveat = mtu_bytes > 2048 && (has_adapter(now, GP_NEAR, "connectx-3") ||
                                           has_adapter(now, GP_PEER, "connectx-3"));
    return raise_to(now, fix, mtu_bytes);
}

static bool larger_ib_mtu(const tuning *now, gp_fix *fix)
{
    return now->is_infiniband && largest_mtu(now, fix);
}

static bool larger_roce_mtu(const tuning *now, gp_fix *fix)
{
    return !now->is_infiniband && largest_mtu(now, fix);
}

static bool smaller_mtu(const tuning *now, gp_fix *fix)
{
    const double half_bytes = now->number[GP_SET_MTU] / 2;
    return now->prediction->bottleneck == GP_BY_CREDITS &&
           half_bytes >= gp_setting_describe(GP_SET_MTU)->minimum && set_to(fix, half_bytes);
}

static bool larger_tcp_window(const tuning *now, gp_fix *fix)
{
    return now->is_tcp &&
           set_to(fix, fmin(now->work->tcp_window_bytes * window_factor(now), LARGEST_TCP_WINDOW));
}

static bool larger_ip_mtu(const tuning *now, gp_fix *fix)
{
    if (gp_settings_has(now->given, GP_SET_IPOIB) &&
        strcmp(gp_settings_text(now->given, GP_SET_IPOIB).text, "connected") != 0)
        gp_settings_parse(&fix->changes, GP_SET_IPOIB, "connected", GP_FROM_FLAG, NULL);
    return now->is_tcp && now->is_infiniband && now->work->ip_mtu_bytes != LARGEST_IP_MTU &&
           set_to(fix, LARGEST_IP_MTU);
}

static bool inline_data(const tuning *now, gp_fix *fix)
{
    const gp_workload *work = now->work;
    return !now->is_tcp && !gp_opcode_fetches(work->verb) && work->size_bytes <= LARGEST_INLINE &&
           work->size_bytes > work->inline_bytes && set_to(fix, work->size_bytes);
}

static bool polling(const tuning *now, gp_fix *fix)
{
    return !now->is_tcp && now->work->uses_events && set_to(fix, 0);
}

static bool batches(const tuning *now, gp_fix *fix)
{
    return now->work->pattern == GP_STREAM && now->work->size_bytes <= SMALL_MESSAGE_BYTES &&
           raise_to(now, fix, fmin(BATCH, now->work->tx_depth));
}

static bool fewer_completions(const tuning *now, gp_fix *fix)
{
    return now->work->pattern == GP_STREAM && now->work->size_bytes <= SMALL_MESSAGE_BYTES &&
           now->work->post_list == 1 && raise_to(now, fix, fmin(USUAL_CQ_MOD, now->work->tx_depth));
}

static bool more_qps(const tuning *now, gp_fix *fix)
{
    const gp_pattern pattern = now->work->pattern;
    fix->has_caveat = now->prediction->bottleneck == GP_BY_ADAPTER;
    return now->is_rdma_rate && (pattern == GP_STREAM || pattern == GP_PING_PONG) &&
           raise_to(now, fix, fmin(now->work->qps * fmax(window_factor(now), 4), MOST_QPS));
}

static bool deeper_queue(const tuning *now, gp_fix *fix)
{
    const double depth = fmin(now->work->tx_depth * window_factor(now), DEEPEST_QUEUE);
    fix->has_caveat = fix->is_doubtful = depth > USUAL_FIRMWARE_DEPTH;
    return now->is_rdma_rate && now->work->pattern == GP_STREAM && raise_to(now, fix, depth);
}

static bool more_reads(const tuning *now, gp_fix *fix)
{
    return now->is_rdma_rate && now->work->pattern == GP_STREAM &&
           gp_opcode_fetches(now->work->verb) &&
           raise_to(now, fix, least_of_ends(now, GP_SET_HCA_READS));
}

static bool larger_messages(const tuning *now, gp_fix *fix)
{
    const bool is_large = now->work->size_bytes >= LARGE_MESSAGE_BYTES;
    return now->is_rdma_rate && now->work->verb != GP_ATOMIC &&
           raise_to(now, fix, is_large ? HUGE_MESSAGE_BYTES : LARGE_MESSAGE_BYTES);
}

static bool newer_host(const tuning *now, gp_fix *fix)
{
    const gp_slot newer = {now->system->nodes[GP_NEAR].pcie.trained.generation + 1, 0};
    return now->prediction->bottleneck == GP_BY_HOST &&
           set_part(fix, gp_catalogue_typical(now->catalogue, GP_PART_HOST,
                                              gp_slot_text(newer).text, NULL));
}

static bool newer_adapter(const tuning *now, gp_fix *fix)
{
    return set_part(fix, now->newer_adapter) &&
           !has_adapter(now, GP_NEAR, now->newer_adapter->name);
}

#define CONNECTX_3_CAVEAT                                                                          \
    " Test it first: perftest holds ConnectX-3 to 2048, citing a hardware fault at 4096."

static const gp_remedy REMEDIES[] = {
    {GP_SET_RATE_LIMIT, GP_SETTING_ONLY, no_static_rate, "no static rate",
     .how = "Find what sets the rate of the path record: a slow link on the route ('iblinkinfo'), "
            "or rate-limit in OpenSM's QoS policy. A program may also set static_rate itself."},
    {GP_SET_LINK_RATE, GP_NEW_HARDWARE, faster_line, "a faster link",
     .how = "Double the rate of the line."},
    {GP_SET_LINK, GP_NEW_HARDWARE, faster_link, "a faster link",
     .how = "Every port and cable on the path must run at {faster link}."},
    {GP_SET_LINK_RATE, GP_NEW_HARDWARE, faster_wire, "a faster link",
     .how = "This is {faster link}'s data rate with all else as it is. A real {faster link} link "
            "also needs adapters and switches that support it."},
    {GP_SET_LINK, GP_NEW_HARDWARE, next_generation, "the next generation throughout",
     .how = "Replace the adapters, the switches and the cables together."},

    {GP_SET_VLS, GP_SETTING_ONLY, one_lane, "fewer virtual lanes", .how = GP_VLS_HOW("1")},
    {GP_SET_SWITCH, GP_NEW_HARDWARE, extenders, "range extenders",
     .how = "Put one at each end of the long cable. Their buffers are sized to it, so credits no "
            "longer limit the distance; farther on, the send or read window does."},
    {GP_SET_BUFFER, GP_NEW_HARDWARE, deeper_buffers, "deeper port buffers",
     .how = "Ask the vendor for ports with that much receive buffer, at both ends of the {cable} "
            "cable."},
    {GP_SET_CREDIT_LIMIT, GP_NEW_HARDWARE, more_credits, "ports with more credits",
     .how = "Ask the vendor which ports and firmware settings give a lane {credits} of credits "
            "over the {cable} cable. Those that you have may do so."},

    {GP_SET_PCIE, GP_NEW_HARDWARE, wider_slot, "a wider PCIe slot", .is_per_end = true,
     .how = "Move the adapter to a slot with all its lanes wired, and confirm the width under "
            "LnkSta in 'lspci -vv'."},
    {GP_SET_PCIE, GP_NEW_HARDWARE, newer_slot, "a newer PCIe slot", .is_per_end = true,
     .how = "This needs a board whose LnkCap in 'lspci -vv' is as fast; not all of this model are. "
            "It takes a newer server, unless the BIOS holds the slot's speed down."},
    {GP_SET_MPS, GP_IF_ALLOWED, larger_payload, "a larger PCIe payload", .is_per_end = true,
     .how = "Raise Max Payload Size in the BIOS, or boot with pci=pcie_bus_perf. DevCap in 'lspci "
            "-vv' must allow it on the adapter and its root port, and many chipsets do not."},
    {GP_SET_MRRS, GP_SETTING_ONLY, larger_reads, "larger PCIe reads", .is_per_end = true,
     .how = "Run 'setpci -s BDF CAP_EXP+8.w=5000:7000' as root; it lasts until the next boot. "
            "MaxReadReq in 'lspci -vv' shows the result."},

    {GP_SET_MTU, GP_SETTING_ONLY, larger_ib_mtu, "a larger MTU", .caveat = CONNECTX_3_CAVEAT,
     .how = "Ask for it in the program (perftest: -m {mtu}). 'ibv_devinfo' must show that "
            "active_mtu at both ends; through rdma_cm, no mtu-limit in OpenSM's QoS policy may be "
            "lower.{caveat}"},
    {GP_SET_MTU, GP_SETTING_ONLY, larger_roce_mtu, "a larger MTU", .caveat = CONNECTX_3_CAVEAT,
     .how = "Raise the Ethernet MTU to at least {ethernet mtu} on both hosts ('ip link set DEV mtu "
            "9000') and on every switch port.{caveat}"},
    {GP_SET_MTU, GP_SETTING_ONLY, smaller_mtu, "a smaller MTU",
     .how = "A lane's buffer holds only whole packets, so smaller ones waste less of it. Give "
            "perftest '-m {mtu}'; for rdma_cm, set mtu-limit in OpenSM's QoS policy."},
    {GP_SET_TCP_WINDOW, GP_SETTING_ONLY, larger_tcp_window, "a larger TCP window",
     .how = "Raise the last figure of net.ipv4.tcp_rmem and tcp_wmem to twice that."},
    {GP_SET_IP_MTU, GP_SETTING_ONLY, larger_ip_mtu, "larger IP packets",
     .how = "On both hosts: 'echo connected > /sys/class/net/ib0/mode', then 'ip link set ib0 mtu "
            "65520'. Enhanced IPoIB has no connected mode."},

    {GP_SET_INLINE, GP_SETTING_ONLY, inline_data, "inline data",
     .how = "Post with IBV_SEND_INLINE (perftest: -I), which saves a PCIe read."},
    {GP_SET_EVENTS, GP_SETTING_ONLY, polling, "polling",
     .how = "Poll for completions instead of sleeping (qperf: -cp 1; perftest: no -e). It keeps a "
            "core busy."},
    {GP_SET_POST_LIST, GP_SETTING_ONLY, batches, "posting in batches",
     .how = "Chain that many work requests in each ibv_post_send (perftest: -l)."},
    {GP_SET_CQ_MOD, GP_SETTING_ONLY, fewer_completions, "fewer completions",
     .how = "Signal only one work request in that many (perftest: -Q)."},
    {GP_SET_QPS, GP_SETTING_ONLY, more_qps, "more queue pairs",
     .how = "Spread the traffic over that many connections (-q in perftest and ibv_srq_pingpong). "
            "Each has a window of its own{caveat}.",
     .caveat = ", and one alone cannot draw this adapter's full rate"},
    {GP_SET_TX_DEPTH, GP_SETTING_ONLY, deeper_queue, "a deeper send queue",
     .how = "Keep that many messages posted (perftest: -t). It adds host buffering, and no link "
            "credits.{caveat}",
     .caveat = " Prefer more queue pairs: firmware may withhold this gain, as "
               "LOG_MAX_OUTSTANDING_WQE in 'mlxconfig' often holds a queue to 128 requests, and "
               "LOG_TX_PSN_WINDOW bounds its packets in flight."},
    {GP_SET_OUTSTANDING_READS, GP_SETTING_ONLY, more_reads, "more reads in flight",
     .how = "Raise max_rd_atomic and max_dest_rd_atomic (perftest: -o); through rdma_cm, "
            "initiator_depth and responder_resources."},
    {GP_SET_SIZE, GP_IF_ALLOWED, larger_messages, "larger messages",
     .how = "Send the same data in fewer messages, if the application can (perftest: -s)."},

    {GP_SET_HOST, GP_NEW_HARDWARE, newer_host, "a newer host",
     .how = "A faster core is what counts. First pin the process to the adapter's NUMA node and "
            "turn frequency scaling off."},
    {GP_SET_HCA, GP_NEW_HARDWARE, newer_adapter, "a newer adapter",
     .how = "Replace the adapter in both hosts."},
};

const gp_remedy GP_JOINT_REMEDY = {.title = "these settings together",
                                   .how = "Each alone runs into the limit that another lifts."};

/* No set-up draws as many remedies as there is room for; the last would give way. */
static gp_fix *append(gp_fixes *fixes, const gp_fix *fix)
{
    fixes->count += fixes->count < GP_MAX_FIXES;
    fixes->items[fixes->count - 1] = *fix;
    return &fixes->items[fixes->count - 1];
}

static const gp_fix *propose(const tuning *now, const gp_remedy *remedy, int end, gp_fixes *fixes)
{
    gp_fix fix = {.remedy = remedy, .setting = gp_setting_at(remedy->setting, end), .end = end};
    /* One flag changes both ends, unless the user described the far end apart. */
    if (end == GP_PEER && !(remedy->is_per_end && gp_settings_has(now->given, fix.setting)))
        return NULL;
    return remedy->propose(now, &fix) ? append(fixes, &fix) : NULL;
}

void gp_remedies_propose(const gp_catalogue *catalogue, const gp_settings *given,
                         const gp_prediction *prediction, gp_fixes *fixes)
{
    const gp_system *system = &prediction->system;
    tuning now = {catalogue,
                  given,
                  prediction,
                  system,
                  &system->work,
                  system->settings.number,
                  .is_infiniband = system->protocol == GP_INFINIBAND,
                  .is_tcp = system->work.pattern == GP_TCP_STREAM};
    now.is_rdma_rate = !now.is_tcp && system->work.benchmark->metric != GP_LATENCY;
    now.is_long_infiniband = now.is_infiniband && gp_cable_matters(prediction);
    now.has_faster_link = gp_faster_link(system->link, &now.faster_link);
    if (now.has_faster_link)
        now.newer_adapter = gp_catalogue_typical(catalogue, GP_PART_HCA,
                                                 gp_link_generation(now.faster_link).text, NULL);
    fixes->count = 0;
    for (const gp_remedy *remedy = REMEDIES; remedy < REMEDIES + GP_COUNT(REMEDIES); remedy++) {
        const gp_fix *near = propose(&now, remedy, GP_NEAR, fixes);
        const gp_fix *peer = propose(&now, remedy, GP_PEER, fixes);
        if (near && peer) {
            gp_fix *both = append(fixes, near);
            gp_settings_merge(&both->changes, &peer->changes);
            both->end = GP_ENDS;
        }
    }
}
