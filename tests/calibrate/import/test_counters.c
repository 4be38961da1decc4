#include <string.h>

#include "tests/calibrate/import/pastes.h"

/* The types of a text's findings of one kind, in order: "shows suggests". */
static gp_text types_of(const char *text, gp_fault_kind kind)
{
    gp_text types = {""};
    const gp_import *import = paste(text);
    GP_EACH_FINDING (finding, &import->findings)
        if (finding->kind == kind || finding->type == GP_NOT_UNDERSTOOD)
            types = gp_text_of("%s%s%s", types.text, *types.text ? " " : "",
                               gp_finding_type_name(finding->type));
    return types;
}

#define CHECK_LOSS(input, expected) CHECK_TEXT(types_of(input, GP_FAULT_LOSS).text, expected)
#define ETHTOOL(host, line)                                                                        \
    "[me@" host " ~]$ ethtool -S eth0\nNIC statistics:\n  rx_bytes: 9\n  " line "\n"
#define RDMA(naks)                                                                                 \
    "link mlx5_0/1 rx_write_requests 5 packet_seq_err " naks " local_ack_timeout_err 0\n"
#define PERFQUERY(flags, line)                                                                     \
    "$ perfquery " flags "\n# Port counters: Lid 3 port 1 (CapMask: 0x5A00)\n" line "\n"
#define RUN                                                                                        \
    " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n 65536 5000 51.20 "     \
    "51.12 0.097504\n"

static const gp_finding *find(const gp_import *import, const char *host, gp_fault_kind kind)
{
    GP_EACH_FINDING (finding, &import->findings)
        if (finding->kind == kind && strcmp(finding->source.host, host) == 0)
            return finding;
    REQUIRE(false);
    return NULL;
}

TEST(import_counters, each_tool_gives_its_host_device_and_line)
{
    const gp_import *import = paste(fixture("counters.txt"));
    const gp_finding *link = find(import, "node1", GP_FAULT_LOSS);
    /* 5040 - 40 and 319 - 7 */
    CHECK_TEXT(link->text, "node1 LID 12 port 1 counted errors on its link: SymbolErrorCounter "
                           "rose by 5000 and PortRcvErrors rose by 312");
    CHECK(link->type == GP_SHOWS_FAULT && link->source.line == 14 && strstr(link->cure, "Re-seat"));
    CHECK(find(import, "node1", GP_FAULT_CREDITS)->type == GP_SUGGESTS_FAULT);
    CHECK_TEXT(find(import, "node2", GP_FAULT_LOSS)->source.device, "eth2");
    CHECK(find(import, "node3", GP_FAULT_LOSS)->type == GP_RULES_OUT_FAULT);
    CHECK_TEXT(find(import, "node4", GP_FAULT_LOSS)->source.device, "mlx5_1:1");
    CHECK(strstr(find(import, "node5", GP_FAULT_LOSS)->text, "PortRcvErrors reads 2048"));
    CHECK(strstr(find(import, "leaf 1", GP_FAULT_LOSS)->source.device, "port 19"));
    CHECK(find(import, "node6", GP_FAULT_LOSS)->type == GP_SHOWS_FAULT);
    CHECK_EQUAL(import->findings.count, 9);
}

TEST(import_counters, how_far_a_counter_rose_decides)
{
    CHECK_LOSS(ETHTOOL("a1", "rx_discards_phy: 500") ETHTOOL("a1", "rx_discards_phy: 600"),
               "shows");
    CHECK_LOSS(ETHTOOL("a1", "rx_discards_phy: 500") ETHTOOL("a1", "rx_discards_phy: 599"),
               "suggests");
    CHECK_LOSS(ETHTOOL("a1", "rx_discards_phy: 500") ETHTOOL("a1", "rx_discards_phy: 509"), "");
    CHECK_LOSS(ETHTOOL("a1", "rx_discards_phy: 500"), "suggests");
    CHECK_LOSS(ETHTOOL("a1", "rx_discards_phy: 900") ETHTOOL("a1", "rx_discards_phy: 500"),
               "suggests");
}

TEST(import_counters, what_a_healthy_port_counts_is_no_fault)
{
    CHECK_LOSS(PERFQUERY("", "SymbolErrorCounter:...12\nPortXmitWait:...4294967295"), "");
    CHECK_LOSS(ETHTOOL("a1", "rx_corrected_bits_phy: 0")
                   ETHTOOL("a1", "rx_corrected_bits_phy: 99999"),
               "");
    const char *pauses = ETHTOOL("a1", "rx_prio3_pause: 0") ETHTOOL("a1", "rx_prio3_pause: 99999");
    CHECK_LOSS(pauses, "");
    CHECK_TEXT(types_of(pauses, GP_FAULT_FABRIC).text, "suggests");
    CHECK_LOSS(
        "benchmark,measured,counters\nib_send_bw,9 Gb/s,out_of_buffer=900 out_of_sequence=900\n",
        "");
    CHECK_LOSS(
        "State : Active\nSpeed : IB-NDR\nWidth : 4x\nRecommendation : No issue was observed\n"
        "Symbol Errors : 0\nSymbol BER : 15E-255\nEffective Physical Errors : 70000\n"
        "Effective Physical BER : 2E-11\nRaw Physical BER : 1E-6\n",
        "");
}

TEST(import_counters, readings_that_may_be_of_two_ports_give_no_rise)
{
    CHECK_LOSS(ETHTOOL("a1", "rx_discards_phy: 0") ETHTOOL("a2", "rx_discards_phy: 600"),
               "suggests");
    CHECK_LOSS(RDMA("0") RDMA("600"), "suggests");
    CHECK_LOSS("[me@head ~]$ cat a.txt\n" RDMA("0") "[me@head ~]$ cat b.txt\n" RDMA("600"),
               "suggests");
    CHECK_LOSS("[me@a1 ~]$ for i in 0 1; do ethtool -S eth$i | grep disc; done\n"
               " rx_discards_phy: 0\n rx_discards_phy: 600\n",
               "suggests");
    CHECK_LOSS(
        PERFQUERY("",
                  "SymbolErrorCounter:...65535") "$ perfquery -x\n"
                                                 "# Port extended counters: Lid 3 port 1 (CapMask: "
                                                 "0x5A00)\nSymbolErrorCounter:...99999\n",
        "suggests");
}

TEST(import_counters, readings_that_are_surely_of_one_port_give_a_rise)
{
    CHECK_LOSS(RDMA("0") RUN RDMA("600"), "shows");
    CHECK_LOSS("Before:\n" RDMA("0") "After:\n" RDMA("600"), "shows");
    CHECK_LOSS("a1: " RDMA("0") "a2: " RDMA("900") "a1: " RDMA("600") "a2: " RDMA("900"),
               "shows rules-out");
    CHECK_LOSS("$ diff a b\n3c3\n<   rx_discards_phy: 5\n---\n>   rx_discards_phy: 605\n", "shows");
    CHECK_LOSS("--- a\n+++ b\n@@ -1,2 +1,2 @@\n-PortRcvErrors:....5\n+PortRcvErrors:....605\n",
               "shows");
    CHECK_LOSS("rx_discards_phy: 5      |   rx_discards_phy: 605\n", "shows");
    CHECK_LOSS("< PortRcvErrors:..5\n---\n> PortRcvErrors:..6\n9c9\n< PortRcvErrors:..700\n---\n> "
               "PortRcvErrors:..701\n",
               "");
    CHECK_LOSS(PERFQUERY("-r", "PortRcvErrors:...900") PERFQUERY("", "PortRcvErrors:...200"),
               "shows");
    CHECK_LOSS("$ perfquery -R 3 1\n" PERFQUERY("3 1", "PortRcvErrors:...200"), "shows");
    CHECK_LOSS("$ perfquery -R 4 1\n" PERFQUERY("3 1", "PortRcvErrors:...200"), "suggests");
}

TEST(import_counters, a_diff_is_of_the_port_whose_counters_were_saved)
{
    const gp_import *import = paste("[me@a1 ~]$ ethtool -S eth3 >b\n[me@a1 ~]$ diff a b\n"
                                    "< rx_prio3_discards: 10\n> rx_prio3_discards: 9010\n");
    CHECK_TEXT(find(import, "a1", GP_FAULT_LOSS)->text,
               "a1 eth3 discarded packets: rx_prio3_discards rose by 9000");
}

TEST(import_counters, only_the_transport_rules_out_loss)
{
    CHECK_LOSS(RDMA("0"), "rules-out");
    CHECK_LOSS(RDMA("700") RUN RDMA("700"), "rules-out");
    CHECK_LOSS(RDMA("3"), "");
    CHECK_LOSS(ETHTOOL("a1", "rx_discards_phy: 0"), "");
    CHECK_LOSS(RDMA("0") "link mlx5_1/1 packet_seq_err 800\n", "suggests");
}

TEST(import_counters, other_layouts_read_alike)
{
    static const char *const TEXTS[] = {
        "> link mlx5_0/1 rx_write_requests 0 packet_seq_err\n> 800 local_ack_timeout_err 0\n",
        "link mlx5_0/1\n    rx_write_requests 0\n    packet_seq_err 800\n",
        "[{\"ifname\":\"mlx5_0\",\"port\":1,\"rx_write_requests\":0,\"packet_seq_err\":800}]\n",
        "[ {\n \"ifname\": \"mlx5_0\",\n \"port\": 1,\n \"packet_seq_err\": 800\n } ]\n",
        "$ cat /sys/class/infiniband/mlx5_0/ports/1/hw_counters/packet_seq_err\n800\n",
        "==> /sys/class/infiniband/mlx5_0/ports/1/hw_counters/packet_seq_err <==\n800\n",
        ("$ cd /sys/class/infiniband/mlx5_0/ports/1/hw_counters\n$ grep . "
         "*\nlifespan:10\npacket_seq_err:800\n"),
    };
    for (size_t i = 0; i < GP_COUNT(TEXTS); i++) {
        const gp_findings *findings = &paste(TEXTS[i])->findings;
        REQUIRE(findings->count == 1);
        CHECK_TEXT(findings->items->text, "mlx5_0:1 counted packets that were lost or sent again, "
                                          "perhaps long ago: packet_seq_err reads 800");
    }
}

TEST(import_counters, the_labels_of_a_run_follow_the_same_rule)
{
#define TABLE "benchmark,measured,counters,peer-counters\nib_write_bw,9 Gb/s,"
    CHECK_LOSS(TABLE "none,none\n", "rules-out rules-out");
    CHECK_LOSS(TABLE "packet_seq_err=100,none\n", "shows");
    CHECK_LOSS(TABLE "none,rx_discards_phy=10\n", "suggests");
    CHECK_LOSS(TABLE "ok,\n", "");
}
