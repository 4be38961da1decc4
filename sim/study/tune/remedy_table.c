#include "sim/study/tune/remedy_table.h"

#include <math.h>
#include <string.h>

#include "model/catalogue/link_lineup.h"
#include "sim/study/tune/distance.h"
#include "sim/study/whatif/override.h"

enum {
    LARGEST_USUAL_MPS = 512,
    LARGEST_MRRS = 4096,
    LARGEST_INLINE = 220,
    LARGEST_IP_MTU = 65520,
    BATCH = 16,
    USUAL_CQ_MOD = 100,
    SMALL_MESSAGE_BYTES = 8192,
    LARGE_MESSAGE_BYTES = 65536,
    HUGE_MESSAGE_BYTES = 1 << 20,
    MOST_QPS = 64,
    DEEPEST_QUEUE = 8192,
    USUAL_FIRMWARE_DEPTH = 128, /* LOG_MAX_OUTSTANDING_WQE is 7 in published listings */
};

enum cost { FREE, BOUGHT };

typedef struct listing {
    const gp_catalogue *catalogue;
    const gp_settings *given;
    const gp_prediction *prediction;
    const gp_system *system;
    const double *now; /* the resolved settings' numbers */
    gp_fixes *fixes;
} listing;

static gp_fix *offer_changes(const listing *list, gp_setting setting, const gp_settings *changes,
                             enum cost cost, const char *title, gp_text how)
{
    /* No set-up draws as many remedies as there is room for; the last would give way. */
    const size_t place =
        list->fixes->count < GP_MAX_FIXES ? list->fixes->count++ : GP_MAX_FIXES - 1;
    gp_fix *fix = &list->fixes->items[place];
    *fix = (gp_fix){.changes = *changes,
                    .setting = setting,
                    .needs_hardware = cost == BOUGHT,
                    .title = gp_text_of("%s", title),
                    .how = how};
    return fix;
}

static void offer(const listing *list, gp_setting setting, double number, enum cost cost,
                  const char *title, gp_text how)
{
    const gp_settings change = gp_change_of(setting, number);
    offer_changes(list, setting, &change, cost, title, how);
}

/* Only if it is more than the set-up has. */
static void offer_more(const listing *list, gp_setting setting, double number, const char *title,
                       gp_text how)
{
    if (number > list->now[setting])
        offer(list, setting, number, FREE, title, how);
}

static void offer_part(const listing *list, gp_setting setting, const char *name, const char *title,
                       gp_text how)
{
    gp_settings change = {0};
    gp_settings_put_name(&change, setting, name, GP_FROM_FLAG);
    offer_changes(list, setting, &change, BOUGHT, title, how);
}

int gp_vls_code(int vls)
{
    return vls >= 15 ? 5 : (int)log2(vls) + 1;
}

gp_text gp_vls_instructions(int vls)
{
    return gp_text_of("Set 'max_op_vls %d' in /etc/opensm/opensm.conf (Red Hat: "
                      "/etc/rdma/opensm.conf) and restart OpenSM. That takes ports down across the "
                      "subnet, so running jobs lose their links: drain it first, and check that "
                      "QoS and routing need no more lanes. Afterwards read OperVLs on the long "
                      "link.",
                      gp_vls_code(vls));
}

static gp_text mtu_instructions(const gp_system *system, double mtu_bytes)
{
    bool has_connectx_3 = false;
    for (int end = 0; end < GP_ENDS; end++)
        has_connectx_3 |=
            strcmp(gp_settings_name(&system->settings, gp_setting_at(GP_SET_HCA, end)),
                   "connectx-3") == 0;
    const char *caution = has_connectx_3 && mtu_bytes > 2048
                              ? " Test it first: perftest holds ConnectX-3 to 2048, citing a "
                                "hardware fault at 4096."
                              : "";
    if (system->protocol != GP_INFINIBAND)
        return gp_text_of("Raise the Ethernet MTU to at least %.0f on both hosts ('ip link set DEV "
                          "mtu 9000') and on every switch port.%s",
                          mtu_bytes + 96, caution);
    return gp_text_of("Ask for it in the program (perftest: -m %.0f). 'ibv_devinfo' must show that "
                      "active_mtu at both ends; through rdma_cm, no mtu-limit in OpenSM's QoS "
                      "policy may be lower.%s",
                      mtu_bytes, caution);
}

static const gp_part *adapter_for(const listing *list, gp_link link)
{
    return gp_catalogue_typical(list->catalogue, GP_PART_HCA, gp_link_generation(link).text, NULL);
}

static void offer_next_generation(const listing *list, gp_link faster)
{
    const gp_part *adapter = adapter_for(list, faster);
    if (!adapter || (faster.speed == list->system->link.speed && faster.speed != GP_ETHERNET))
        return;
    const double slot = gp_adapter_number(list->catalogue, adapter, GP_SET_HCA_PCIE);
    gp_settings changes = gp_change_of(GP_SET_LINK, gp_link_encode(faster));
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting hca = gp_setting_at(GP_SET_HCA, end),
                         pcie = gp_setting_at(GP_SET_PCIE, end);
        if (end == GP_NEAR || gp_settings_has(list->given, hca))
            gp_settings_put_name(&changes, hca, adapter->name, GP_FROM_FLAG);
        if (end == GP_NEAR || gp_settings_has(list->given, pcie))
            gp_settings_put(&changes, pcie, slot, GP_FROM_FLAG);
    }
    offer_changes(list, GP_SET_LINK, &changes, BOUGHT, "the next generation throughout",
                  gp_text_of("Replace the adapters, the switches and the cables together."))
        ->is_combined = true;
}

static void offer_link(const listing *list)
{
    const gp_system *system = list->system;
    gp_link faster;
    if (system->work.rate_limit_bps > 0 && system->work.rate_limit_bps < system->data_rate_bps)
        offer(list, GP_SET_RATE_LIMIT, gp_link_data_bps(system->link), FREE, "no static rate",
              gp_text_of("Find what sets the rate of the path record: a slow link on the route "
                         "('iblinkinfo'), or rate-limit in OpenSM's QoS policy. A "
                         "program may also set static_rate itself."));
    if (gp_settings_given(&system->settings, GP_SET_LINK_RATE)) {
        offer(list, GP_SET_LINK_RATE, 2 * system->data_rate_bps, BOUGHT, "a faster link",
              gp_text_of("Double the rate of the line."));
    } else if (gp_faster_link(system->link, &faster)) {
        const gp_text name = gp_link_text(faster);
        offer(list, GP_SET_LINK, gp_link_encode(faster), BOUGHT, "a faster link",
              gp_text_of("Every port and cable on the path must run at %s.", name.text));
        offer(list, GP_SET_LINK_RATE, 1e8 * round(gp_link_data_bps(faster) / 1e8), BOUGHT,
              "a faster link",
              gp_text_of("This is %s's data rate with all else as it is. A real %s link also "
                         "needs adapters and switches that support it.",
                         name.text, name.text));
        offer_next_generation(list, faster);
    }
}

static void offer_buffers(const listing *list)
{
    const gp_credit_loop *loop = &list->prediction->bounds.credits;
    const gp_text cable = gp_length_text(list->system->hops[loop->hop].length_m);
    const double port_bytes = gp_port_buffer_needed_bytes(list->prediction);
    if (!gp_credit_limit_is_in_doubt(list->catalogue, list->prediction)) {
        offer(list, GP_SET_BUFFER, port_bytes, BOUGHT, "deeper port buffers",
              gp_text_of("Ask the vendor for ports with that much receive buffer, at both ends of "
                         "the %s cable.",
                         cable.text));
        return;
    }
    const bool needs_buffer = port_bytes > list->now[GP_SET_BUFFER];
    gp_settings changes =
        gp_change_of(GP_SET_CREDIT_LIMIT, ceil(loop->needed_bytes / GP_CREDIT_BLOCK_BYTES));
    if (needs_buffer)
        gp_settings_put(&changes, GP_SET_BUFFER, port_bytes, GP_FROM_FLAG);
    offer_changes(list, GP_SET_CREDIT_LIMIT, &changes, BOUGHT, "ports with more credits",
                  gp_text_of("Ask the vendor which ports and firmware settings give a lane %s of "
                             "credits over the %s cable. Those that you have may do so.",
                             gp_bytes_text(loop->needed_bytes).text, cable.text))
        ->is_combined = needs_buffer;
}

static void offer_cable(const listing *list)
{
    const gp_part *extender = gp_extender_for(list->catalogue, list->system);
    if (!gp_cable_matters(list->prediction) || list->system->protocol != GP_INFINIBAND)
        return;
    if (list->now[GP_SET_VLS] > 1)
        offer(list, GP_SET_VLS, 1, FREE, "fewer virtual lanes", gp_vls_instructions(1));
    if (extender && list->now[GP_SET_SWITCH_EXTENDS] == 0)
        offer_part(list, GP_SET_SWITCH, extender->name, "range extenders",
                   gp_text_of("Put one at each end of the long cable. Their buffers are sized to "
                              "it, so credits no longer limit the distance; farther on, the send "
                              "or read window does."));
    if (list->prediction->bottleneck == GP_BY_CREDITS)
        offer_buffers(list);
}

/* One flag changes both ends, unless the user described the far end apart. */
static void offer_at_ends(const listing *list, gp_setting setting, const double wanted[GP_ENDS],
                          enum cost cost, const char *title, gp_text how)
{
    const gp_setting peer = gp_setting_at(setting, GP_PEER);
    const bool is_apart = gp_settings_has(list->given, peer);
    const bool near_changes = wanted[GP_NEAR] != list->now[setting];
    const bool peer_changes = is_apart && wanted[GP_PEER] != list->now[peer];
    gp_settings both = gp_change_of(setting, wanted[GP_NEAR]);
    gp_settings_put(&both, peer, wanted[GP_PEER], GP_FROM_FLAG);
    if (near_changes)
        offer(list, setting, wanted[GP_NEAR], cost, title, how);
    if (peer_changes)
        offer(list, peer, wanted[GP_PEER], cost, gp_text_of("%s at the far end", title).text, how);
    if (near_changes && peer_changes)
        offer_changes(list, setting, &both, cost, gp_text_of("%s at both ends", title).text, how)
            ->is_combined = true;
}

static void offer_pcie(const listing *list)
{
    double wider[GP_ENDS], newer[GP_ENDS], mps[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_pcie *pcie = &list->system->nodes[end].pcie;
        const gp_slot best = gp_slot_decode(list->now[gp_setting_at(GP_SET_HCA_PCIE, end)]);
        const int generation = pcie->trained.generation;
        const double slot = list->now[gp_setting_at(GP_SET_PCIE, end)];
        wider[end] = pcie->trained.lanes < best.lanes
                         ? gp_slot_encode((gp_slot){generation, best.lanes})
                         : slot;
        newer[end] = generation < best.generation ? gp_slot_encode(best) : slot;
        mps[end] = pcie->mps_bytes < LARGEST_USUAL_MPS ? 2 * pcie->mps_bytes : pcie->mps_bytes;
    }
    offer_at_ends(list, GP_SET_PCIE, wider, BOUGHT, "a wider PCIe slot",
                  gp_text_of("Move the adapter to a slot with all its lanes wired, and confirm the "
                             "width under LnkSta in 'lspci -vv'."));
    offer_at_ends(
        list, GP_SET_PCIE, newer, BOUGHT, "a newer PCIe slot",
        gp_text_of("This needs a board whose LnkCap in 'lspci -vv' is as fast; not all of "
                   "this model are. It takes a newer server, unless the BIOS holds the slot's "
                   "speed down."));
    offer_at_ends(list, GP_SET_MPS, mps, FREE, "a larger PCIe payload",
                  gp_text_of("Raise Max Payload Size in the BIOS, or boot with pci=pcie_bus_perf. "
                             "DevCap in 'lspci -vv' must allow it on the adapter and its root "
                             "port, and many chipsets do not."));
    offer_at_ends(list, GP_SET_MRRS, (const double[]){LARGEST_MRRS, LARGEST_MRRS}, FREE,
                  "larger PCIe reads",
                  gp_text_of("Run 'setpci -s BDF CAP_EXP+8.w=5000:7000' as root; it lasts until "
                             "the next boot. MaxReadReq in 'lspci -vv' shows the result."));
}

static void offer_newer_parts(const listing *list)
{
    const gp_system *system = list->system;
    const int generation = system->nodes[GP_NEAR].pcie.trained.generation;
    const gp_part *host = gp_catalogue_typical(
        list->catalogue, GP_PART_HOST, gp_slot_text((gp_slot){generation + 1, 0}).text, NULL);
    if (host && list->prediction->bottleneck == GP_BY_HOST)
        offer_part(list, GP_SET_HOST, host->name, "a newer host",
                   gp_text_of("A faster core is what counts. First pin the process to the "
                              "adapter's NUMA node and turn frequency scaling off."));
    gp_link faster;
    const gp_part *adapter =
        gp_faster_link(system->link, &faster) ? adapter_for(list, faster) : NULL;
    if (adapter && strcmp(adapter->name, gp_settings_name(&system->settings, GP_SET_HCA)) != 0)
        offer_part(list, GP_SET_HCA, adapter->name, "a newer adapter",
                   gp_text_of("Replace the adapter in both hosts."));
}

/* The power of two, at least twofold, by which the window must grow to fill the wire. */
static double window_factor(const listing *list)
{
    const gp_bounds *bounds = &list->prediction->bounds;
    const double short_by = bounds->limit_bps[GP_LIMIT_WIRE] / bounds->limit_bps[GP_LIMIT_WINDOW];
    return exp2(ceil(log2(fmax(2, 1.25 * short_by))));
}

static void offer_depth(const listing *list, double depth)
{
    const gp_settings change = gp_change_of(GP_SET_TX_DEPTH, depth);
    const bool is_doubtful = depth > USUAL_FIRMWARE_DEPTH;
    if (depth <= list->now[GP_SET_TX_DEPTH])
        return;
    offer_changes(list, GP_SET_TX_DEPTH, &change, FREE, "a deeper send queue",
                  gp_text_of("Keep that many messages posted (perftest: -t). It adds host "
                             "buffering, and no link credits.%s",
                             is_doubtful ? " Prefer more queue pairs: firmware may withhold this "
                                           "gain, as LOG_MAX_OUTSTANDING_WQE in 'mlxconfig' often "
                                           "holds a queue to 128 requests, and LOG_TX_PSN_WINDOW "
                                           "bounds its packets in flight."
                                         : ""))
        ->is_doubtful = is_doubtful;
}

static void offer_window(const listing *list)
{
    const gp_workload *work = &list->system->work;
    const double factor = window_factor(list);
    offer_more(list, GP_SET_QPS, fmin(work->qps * fmax(factor, 4), MOST_QPS), "more queue pairs",
               gp_text_of("Spread the traffic over that many connections (-q in perftest and "
                          "ibv_srq_pingpong). Each has a window of its own%s.",
                          list->prediction->bottleneck == GP_BY_ADAPTER
                              ? ", and one alone cannot draw this adapter's full rate"
                              : ""));
    if (work->pattern != GP_STREAM)
        return;
    offer_depth(list, fmin(work->tx_depth * factor, DEEPEST_QUEUE));
    if (gp_opcode_fetches(work->verb))
        offer_more(
            list, GP_SET_OUTSTANDING_READS,
            fmin(list->now[GP_SET_HCA_READS], list->now[gp_setting_at(GP_SET_HCA_READS, GP_PEER)]),
            "more reads in flight",
            gp_text_of("Raise max_rd_atomic and max_dest_rd_atomic (perftest: -o); through "
                       "rdma_cm, initiator_depth and responder_resources."));
}

static void offer_posting(const listing *list)
{
    const gp_workload *work = &list->system->work;
    if (work->size_bytes <= LARGEST_INLINE && work->size_bytes > work->inline_bytes &&
        !gp_opcode_fetches(work->verb))
        offer(list, GP_SET_INLINE, work->size_bytes, FREE, "inline data",
              gp_text_of("Post with IBV_SEND_INLINE (perftest: -I), which saves a PCIe read."));
    if (work->uses_events)
        offer(list, GP_SET_EVENTS, 0, FREE, "polling",
              gp_text_of("Poll for completions instead of sleeping (qperf: -cp 1; perftest: no "
                         "-e). It keeps a core busy."));
    if (work->pattern != GP_STREAM || work->size_bytes > SMALL_MESSAGE_BYTES)
        return;
    offer_more(list, GP_SET_POST_LIST, fmin(BATCH, work->tx_depth), "posting in batches",
               gp_text_of("Chain that many work requests in each ibv_post_send (perftest: -l)."));
    if (work->post_list == 1)
        offer_more(list, GP_SET_CQ_MOD, fmin(USUAL_CQ_MOD, work->tx_depth), "fewer completions",
                   gp_text_of("Signal only one work request in that many (perftest: -Q)."));
}

static void offer_tcp(const listing *list)
{
    const gp_workload *work = &list->system->work;
    offer(list, GP_SET_TCP_WINDOW, fmin(work->tcp_window_bytes * window_factor(list), 1 << 30),
          FREE, "a larger TCP window",
          gp_text_of("Raise the last figure of net.ipv4.tcp_rmem and tcp_wmem to twice that."));
    if (work->ip_mtu_bytes == LARGEST_IP_MTU || list->system->protocol != GP_INFINIBAND)
        return;
    gp_settings changes = gp_change_of(GP_SET_IP_MTU, LARGEST_IP_MTU);
    const bool names_mode =
        gp_settings_has(list->given, GP_SET_IPOIB) &&
        strcmp(gp_settings_text(list->given, GP_SET_IPOIB).text, "connected") != 0;
    if (names_mode)
        gp_settings_parse(&changes, GP_SET_IPOIB, "connected", GP_FROM_FLAG, NULL);
    offer_changes(list, GP_SET_IP_MTU, &changes, FREE, "larger IP packets",
                  gp_text_of("On both hosts: 'echo connected > /sys/class/net/ib0/mode', then 'ip "
                             "link set ib0 mtu 65520'. Enhanced IPoIB has no connected mode."))
        ->is_combined = names_mode;
}

static void offer_run(const listing *list)
{
    const gp_workload *work = &list->system->work;
    const double mtu_bytes =
        fmin(list->now[GP_SET_HCA_MTU], list->now[gp_setting_at(GP_SET_HCA_MTU, GP_PEER)]);
    offer_more(list, GP_SET_MTU, mtu_bytes, "a larger MTU",
               mtu_instructions(list->system, mtu_bytes));
    const double half_bytes = list->now[GP_SET_MTU] / 2;
    if (list->prediction->bottleneck == GP_BY_CREDITS &&
        half_bytes >= gp_setting_describe(GP_SET_MTU)->minimum)
        offer(list, GP_SET_MTU, half_bytes, FREE, "a smaller MTU",
              gp_text_of("A lane's buffer holds only whole packets, so smaller ones waste less of "
                         "it. Give perftest '-m %.0f'; for rdma_cm, set mtu-limit in OpenSM's QoS "
                         "policy.",
                         half_bytes));
    if (work->pattern == GP_TCP_STREAM) {
        offer_tcp(list);
        return;
    }
    offer_posting(list);
    if (work->benchmark->metric == GP_LATENCY)
        return;
    if (work->pattern == GP_STREAM || work->pattern == GP_PING_PONG)
        offer_window(list);
    if (work->verb != GP_ATOMIC)
        offer_more(list, GP_SET_SIZE,
                   work->size_bytes < LARGE_MESSAGE_BYTES ? LARGE_MESSAGE_BYTES
                                                          : HUGE_MESSAGE_BYTES,
                   "larger messages",
                   gp_text_of("Send the same data in fewer messages, if the application can "
                              "(perftest: -s)."));
}

void gp_remedies_list(const gp_catalogue *catalogue, const gp_settings *given,
                      const gp_prediction *prediction, gp_fixes *fixes)
{
    const gp_system *system = &prediction->system;
    const listing list = {catalogue, given, prediction, system, system->settings.number, fixes};
    fixes->count = 0;
    offer_link(&list);
    offer_cable(&list);
    offer_pcie(&list);
    offer_run(&list);
    offer_newer_parts(&list);
}
