/* What inventories say of faults with no figure, and which line says it. */
#include <string.h>

#include "tests/calibrate/import/pastes.h"

#define PORT(name, state, rate, layer)                                                             \
    "Infiniband device '" name "' port 1 status:\nstate: " state "\nrate: " rate                   \
    "\nlink_layer: " layer "\n"
#define IB(name, rate) PORT(name, "4: ACTIVE", rate, "InfiniBand")
#define CARD(address, model)                                                                       \
    address " Infiniband controller: Mellanox Technologies Family [" model "]\n"
#define SLOT(speed, width)                                                                         \
    "LnkCap: Port #0, Speed " speed "GT/s, Width " width "\nLnkSta: Speed " speed                  \
    "GT/s, Width " width "\n"
#define LOG(text) "n1:1:1 [0] NCCL INFO " text "\n"

/* With --link, unless it is NULL. */
static const gp_import *applied(const char *text, const char *link)
{
    gp_import *import = paste_to_change(text);
    gp_settings given = {0};
    gp_error error;
    if (link)
        REQUIRE_OK(gp_settings_parse(&given, GP_SET_LINK, link, GP_FROM_FLAG, &error));
    gp_import_apply(import, &given);
    return import;
}

/* Each as "shows link-rate n1/mlx5_0:3;". */
static gp_text found(const char *text, const char *link)
{
    static const char *const TYPES[] = {"shows", "suggests", "clears"};
    gp_text all = {""};
    const gp_import *import = applied(text, link);
    GP_EACH_FINDING (finding, &import->findings)
        if (finding->type < GP_FAILED_RUN)
            all = gp_text_of("%s%s %s %s/%s:%zu;", all.text, TYPES[finding->type],
                             gp_fault_kind_name(finding->kind), finding->source.host,
                             finding->source.device, finding->source.line);
    return all;
}

/* As "4xEDR:3", for a TCP test. */
static gp_text stated(const char *text, gp_setting setting)
{
    gp_import *import = paste_to_change(text);
    gp_settings given = {0};
    gp_settings_put_name(&given, GP_SET_BENCHMARK, "iperf", GP_FROM_FLAG);
    gp_import_apply(import, &given);
    return gp_text_of("%s:%zu", gp_settings_text(&import->inventory, setting).text,
                      import->findings.stated[setting].line);
}

TEST(import_findings, name_the_line_that_shows_them)
{
    CHECK_TEXT(
        found("[me@n1 ~]$ lspci\n" CARD(
                  "3b:00.0",
                  "ConnectX-5") "LnkCap: Speed 8GT/s, Width x16\nLnkSta: Speed 8GT/s, Width x8\n",
              NULL)
            .text,
        "shows pcie-width n1/3b:00.0:4;");
    CHECK_TEXT(
        found("3a:00.0 PCI bridge: Intel\nBus: primary=3a, secondary=3b, subordinate=3c\n" SLOT(
                  "8", "x8") CARD("3c:00.0", "ConnectX-5") SLOT("8", "x16"),
              NULL)
            .text,
        "shows pcie-width /3a:00.0:4;");
    CHECK_TEXT(found(IB("mlx5_0", "56 Gb/sec (4X FDR)"), "EDR").text, "shows link-rate /mlx5_0:3;");
    CHECK_TEXT(found(LOG("NET/IB : No device found.") LOG("Using network Socket"), NULL).text,
               "shows software n1/:2;");
}

TEST(import_findings, settings_name_their_lines)
{
    static const char TWO[] = "me@n1:~$ ibstatus\n" IB("a", "200 Gb/sec (4X HDR)")
        CARD("3b:00.0", "ConnectX-6") "MaxPayload 256 bytes, MaxReadReq 512 bytes\n" SLOT(
            "16", "x16") "me@n2:~$ ibstatus\n" IB("a", "100 Gb/sec (4X EDR)")
            CARD("3b:00.0", "ConnectX-5") SLOT("8", "x16");
    CHECK_TEXT(stated(TWO, GP_SET_LINK).text, "4xEDR:13");
    CHECK_TEXT(stated(TWO, GP_SET_MPS).text, "256:7");
    CHECK_TEXT(stated(TWO, GP_SET_PCIE).text, "gen4x16:9");
    CHECK_TEXT(stated(TWO, gp_setting_at(GP_SET_PCIE, GP_PEER)).text, "gen3x16:17");
    CHECK_TEXT(
        stated("ACSCtl: SrcValid- ReqRedir-\nACSCtl: SrcValid+ ReqRedir+\n", GP_SET_ACS).text,
        "yes:2");
    CHECK_TEXT(stated(LOG("Using network IB")
                          LOG("NET/IB : GPU Direct RDMA Disabled for HCA 0 'a'"),
                      GP_SET_GPUDIRECT)
                   .text,
               "no:2");
}

#define ETHERNET(name, rate) PORT(name, "4: ACTIVE", rate, "Ethernet")
#define HDR(name) IB(name, "200 Gb/sec (4X HDR)")
#define EDR(name) IB(name, "100 Gb/sec (4X EDR)")
#define MLXLINK(speed, enabled, cable)                                                             \
    "Operational Info\nState : Active\nSpeed : " speed                                             \
    "\nWidth : 4x\nEnabled Link Speed : 0x1 (" enabled ")\nSupported Cable Speed : 0x1 (" cable    \
    ")\n"
#define WRITES(options, header)                                                                    \
    "me@n1:~$ " options "ib_write_bw -d mlx5_0 n2\nRDMA_Write BW Test\n" header                    \
    "#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec]\n65536 5000 50.00 50.00\n"

typedef struct example {
    const char *text, *link, *findings;
} example;

static void check_examples(const example *all, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CHECK_TEXT(gp_text_of("%zu %s", i, found(all[i].text, all[i].link).text).text,
                   gp_text_of("%zu %s", i, all[i].findings).text);
}

TEST(import_findings, a_port_below_its_card)
{
    static const example ALL[] = {
        {IB("mlx4_0", "10 Gb/sec (4X)") CARD("06:00.0", "ConnectX-3"), NULL,
         "shows link-rate /mlx4_0:3;"},
        {IB("mlx4_0", "10 Gb/sec (4X)") CARD("06:00.0", "ConnectX-3"), "SDR", ""},
        {IB("mlx4_0", "40 Gb/sec (4X QDR)") CARD("06:00.0", "ConnectX-3"), NULL,
         "suggests link-rate /mlx4_0:3;"},
        {IB("mlx4_0", "56 Gb/sec (4X FDR)") CARD("06:00.0", "ConnectX-3"), NULL, ""},
        {IB("mlx4_0", "10 Gb/sec (4X)"), NULL, "suggests link-rate /mlx4_0:3;"},
        {IB("mlx5_0", "10 Gb/sec (4X)"), NULL, "shows link-rate /mlx5_0:3;"},
        {IB("a", "56 Gb/sec (4X FDR)") CARD("06:00.0", "ConnectX-6") CARD("07:00.0", "ConnectX-3"),
         NULL, ""},
        {"CA 'a'\nCA type: MT4123\nPort 1:\nState: Active\nRate: 56\nBase lid: 3\n", NULL,
         "shows link-rate /a:5;"},
        {"CA 'a'\nCA type: MT4123\nPort 1:\nState: Active\nRate: 100\nBase lid: 3\n", NULL,
         "suggests link-rate /a:5;"},
        {ETHERNET("a", "25 Gb/sec (1X EDR)") CARD("06:00.0", "ConnectX-5"), NULL, ""},
        {ETHERNET("a", "10 Gb/sec (1X QDR)") CARD("06:00.0", "ConnectX-7"), NULL,
         "shows link-rate /a:3;"},
        {ETHERNET("a", "10 Gb/sec (1X QDR)") IB("b", "400 Gb/sec (4X NDR)")
             CARD("06:00.0", "ConnectX-7"),
         NULL, "suggests link-rate /a:3;"},
        {MLXLINK("IB-EDR", "EDR,SDR", "HDR,EDR") CARD("06:00.0", "ConnectX-6"), NULL, ""},
        {MLXLINK("IB-EDR", "HDR,EDR,SDR", "EDR,SDR"), NULL, "suggests link-rate /:3;"},
        {MLXLINK("IB-SDR", "EDR,SDR", "EDR,SDR"), NULL, "shows link-rate /:3;"},
        {MLXLINK("100G", "200G_4X,100G_2X", "100G_4X"), NULL, "suggests link-rate /:3;"},
        {"LinkWidthActive:....4X\nLinkSpeedSupported:....2.5 Gbps or 10.0 "
         "Gbps\nLinkState:....Active\n"
         "LinkSpeedActive:....2.5 Gbps\n",
         NULL, "shows link-rate /:4;"},
        {"Settings for eth2:\nSupported link modes: 10000baseKR/Full\n100000baseCR4/Full\nSpeed: "
         "40000Mb/s\n",
         NULL, "suggests link-rate /eth2:4;"},
        {"7 8[ ] ==( 4X 2.5 Gbps Active/ LinkUp)==> 8 12[\n] \"s2\" ( Could be 5.0 Gbps)\n"
         "8 12[ ] ==( 4X 2.5 Gbps Active/ LinkUp)==> 7 8[ ] \"s1\" ( Could be 5.0 Gbps)\n"
         "8 13[ ] ==( 4X 5.0 Gbps Active/ LinkUp)==> 9 1[ ] \"n1\" ( )\n",
         NULL, "shows link-rate /s2:1;"},
        {IB("a", "40 Gb/sec (4X QDR)") IB("b", "40 Gb/sec (4X QDR)") CARD("06:00.0", "ConnectX-5"),
         NULL, "suggests link-rate /a:3;suggests link-rate /b:7;"},
        {IB("a", "40 Gb/sec (4X QDR)") EDR("b") CARD("06:00.0", "ConnectX-5"), NULL,
         "shows link-rate /a:3;"},
    };
    check_examples(ALL, GP_COUNT(ALL));
    CHECK_CONTAINS(applied(ALL[13].text, NULL)->findings.items[0].text,
                   "its cable supports no more");
    CHECK_TEXT(applied(ALL[0].text, NULL)->findings.items[0].capable, "4xQDR");
}

TEST(import_findings, an_idle_port_or_a_small_mtu)
{
#define DOWN(name) PORT(name, "1: DOWN", "10 Gb/sec (4X)", "InfiniBand")
    static const example ALL[] = {
        {DOWN("a") DOWN("b"), NULL, "shows link-rate /a:2;"},
        {DOWN("a") EDR("b"), NULL, ""},
        {DOWN("a") PORT("b", "2: INIT", "100 Gb/sec (4X EDR)", "InfiniBand"), NULL,
         "shows link-rate /b:6;"},
        {DOWN("mlx5_0") EDR("b") WRITES("", ""), NULL, "shows link-rate /mlx5_0:2;"},
        {DOWN("a") WRITES("", ""), NULL, "suggests link-rate /a:2;"},
        {"max_mtu: 4096 (5)\nactive_mtu: 1024 (3)\n", NULL, "suggests mtu /:2;"},
        {"max_mtu: 2048 (4)\nactive_mtu: 2048 (4)\n", NULL, ""},
        {"me@n1:~$ x\nactive_mtu: 4096 (5)\nme@n2:~$ x\nactive_mtu: 2048 (4)\n", NULL,
         "suggests mtu n2/:4;"},
    };
    check_examples(ALL, GP_COUNT(ALL));
}

/* gen3x16 carries 126 Gb/s, as does gen5x4. */
TEST(import_findings, a_slot_that_cannot_carry_its_ports)
{
#define SIX(address) CARD(address, "ConnectX-6") SLOT("8", "x16")
#define SEVEN(address) CARD(address, "ConnectX-7") SLOT("32", "x4")
#define FIVE(address) CARD(address, "ConnectX-5") SLOT("8", "x16")
#define SERIAL(last) "Capabilities: [1c0 v1] Device Serial Number 0c-42-a1-03-00-00-00-" last "\n"
    static const example ALL[] = {
        {SIX("3b:00.0") HDR("a"), NULL, "suggests pcie-generation /3b:00.0:3;"},
        {SIX("3b:00.0"), "HDR", "suggests pcie-generation /3b:00.0:3;"},
        {SEVEN("3b:00.0") HDR("a"), "HDR", "suggests pcie-width /3b:00.0:3;"},
        {FIVE("3b:00.0") EDR("a"), NULL, ""},
        {FIVE("3b:00.0") FIVE("3b:00.1") EDR("a") EDR("b"), NULL,
         "suggests shared-slot /3b:00.0:3;"},
        {FIVE("3b:00.0") FIVE("3b:00.1") FIVE("d8:00.0") FIVE("d8:00.1") EDR("a") EDR("b"), NULL,
         ""},
        {FIVE("3b:00.0") EDR("a") EDR("b"), NULL, ""},
        {FIVE("3b:00.0") FIVE("3b:00.1") FIVE("d8:00.0") EDR("a")
             EDR("b") "lrwxrwxrwx 1 root root 0 May 1 /sys/class/infiniband/a/device -> "
                      "../../../0000:3b:00.0\n"
                      "lrwxrwxrwx 1 root root 0 May 1 /sys/class/infiniband/b/device -> "
                      "../../../0000:3b:00.1\n",
         NULL, "suggests shared-slot /3b:00.0:3;"},
        {SEVEN("0000:01:00.0") SEVEN("0002:01:00.0") ETHERNET("a", "200 Gb/sec (2X NDR)"), NULL,
         "suggests one-port /0000:01:00.0:3;"},
        {CARD("3b:00.0", "ConnectX-5") "DevCap: MaxPayload 512 bytes\nMaxPayload 128 bytes, "
                                       "MaxReadReq 512 bytes\n",
         NULL, "suggests pcie-payload /3b:00.0:3;"},
        {CARD("3b:00.0", "ConnectX-5") "DevCap: MaxPayload 512 bytes\nMaxPayload 256 bytes, "
                                       "MaxReadReq 512 bytes\n",
         NULL, ""},
        {"3a:00.0 PCI bridge: Intel\nBus: primary=3a, secondary=3b, subordinate=3b\nDevCap: "
         "MaxPayload 128 bytes\n" CARD("3b:00.0",
                                       "ConnectX-5") "DevCap: MaxPayload 512 bytes\nMaxPayload 128 "
                                                     "bytes, MaxReadReq 512 bytes\n",
         NULL, ""},
    };
    check_examples(ALL, GP_COUNT(ALL));
    CHECK_TEXT(stated(ALL[8].text, GP_SET_PCIE_LINKS).text, "2:3");
    CHECK_TEXT(
        stated(FIVE("3b:00.0") SERIAL("01") FIVE("d8:00.0") SERIAL("01"), GP_SET_PCIE_LINKS).text,
        "2:3");
    CHECK_TEXT(stated(FIVE("3b:00.0") SERIAL("01") FIVE("3b:00.1") SERIAL("01") FIVE("d8:00.0")
                          SERIAL("02"),
                      GP_SET_PCIE_LINKS)
                   .text,
               ":0");
}

TEST(import_findings, the_path_to_a_gpu_with_no_run)
{
#define REDIRECTS "ACSCtl: SrcValid+ ReqRedir+\n"
#define SWITCH_PORT(kind)                                                                          \
    "3a:00.0 PCI bridge: PLX\nCapabilities: [68] Express (v2) " kind " Port\n" REDIRECTS
#define GPU "4a:00.0 3D controller: NVIDIA Corporation GA100 [A100 SXM4 80GB]\n"
    static const example ALL[] = {
        {REDIRECTS, NULL, "suggests acs /:1;"},
        {SWITCH_PORT("Downstream"), NULL, "suggests acs /3a:00.0:3;"},
        {SWITCH_PORT("Downstream") GPU, NULL, "shows acs /3a:00.0:3;"},
        {SWITCH_PORT("Root") GPU, NULL, ""},
        {SWITCH_PORT("Downstream") GPU WRITES("", ""), NULL, ""},
        {LOG("NET/IB : GPU Direct RDMA Disabled for HCA 0 'a'"), NULL, "shows gpu-path n1/:1;"},
        {LOG("Channel 00 : 1[0] -> 0[0] [receive] via NET/IB/0"), NULL, "suggests gpu-path n1/:1;"},
        {LOG("Channel 00 : 1[0] -> 0[0] [receive] via NET/IB/0/GDRDMA"), NULL, ""},
    };
    check_examples(ALL, GP_COUNT(ALL));
}

#define PATH_RECORD(mtu, rate)                                                                     \
    "PathRecord dump:\npkey....................0xFFFF\nmtu.....................0x" mtu             \
    "\nrate....................0x" rate "\n"

TEST(import_findings, answers_become_settings)
{
    static const struct {
        const char *text;
        gp_setting setting;
        const char *expected;
    } ALL[] = {
        {"max_qp_rd_atom: 4\nmax_ee_rd_atom: 0\nmax_qp_init_rd_atom: 128\n", GP_SET_HCA_READS,
         "4:1"},
        {"RlxdOrd- ExtTag+ PhantFunc-\n", GP_SET_RELAXED_ORDERING, "no:1"},
        {"RlxdOrd+ ExtTag+ PhantFunc-\n", GP_SET_RELAXED_ORDERING, "yes:1"},
        {"RlxdOrd- ExtTag-\nLnkSta: Speed unknown, Width x0\n", GP_SET_RELAXED_ORDERING, ":0"},
        {"MaxPayload 128 bytes, MaxReadReq 512 bytes\nMaxPayload 256 bytes, MaxReadReq 512 bytes\n",
         GP_SET_MPS, ":0"},
        {PATH_RECORD("84", "83"), GP_SET_MTU, "2048:3"},
        {PATH_RECORD("84", "83"), GP_SET_RATE_LIMIT, "8Gb/s:4"},
        {PATH_RECORD("85", "90") EDR("a"), GP_SET_RATE_LIMIT, ":0"},
        {"OperVLs:.........VL0-7\nOperVLs:.........VL0\n", GP_SET_VLS, "8:1"},
        {"$ ethtool eth2 | grep Speed\nSpeed: 25000Mb/s\n", GP_SET_LINK, "25GbE:2"},
        {"Settings for eno1:\nSpeed: 1000Mb/s\n" EDR("a"), GP_SET_LINK, "4xEDR:5"},
        {"$ cat /sys/class/net/ib0/mode /sys/class/net/ib0/mtu\ndatagram\n2044\n", GP_SET_IPOIB,
         "datagram:2"},
        {"cat /sys/class/net/ib0/mode /sys/class/net/ib0/mtu\ndatagram\n2044\n", GP_SET_IP_MTU,
         "2044:3"},
        {"$ pdsh -w node[1-2] cat /sys/class/net/ib0/mtu\nnode1: 65520\nnode2: 2044\n",
         GP_SET_IP_MTU, "2044:3"},
        {"4: ib0: <BROADCAST,UP> mtu 4092 qdisc mq state UP\n", GP_SET_IP_MTU, "4092:1"},
        {"1: lo: <LOOPBACK,UP> mtu 65536 qdisc noqueue\nlink/loopback\n2: eth2: <BROADCAST,UP> mtu "
         "1500 qdisc mq\n",
         GP_SET_MTU, "1024:3"},
        {"eth2: flags=4163<UP,BROADCAST>  mtu 9000\n", GP_SET_MTU, "4096:1"},
        {"2: eno1: <UP> mtu 1500 qdisc mq\n3: eth2: <UP> mtu 9000 qdisc mq\n", GP_SET_MTU, ":0"},
        {"2: eno1: <UP> mtu 1500 qdisc mq\n3: eth2: <UP> mtu 9000 qdisc mq\nmlx5_0 port 1 ==> eth2 "
         "(Up)\n",
         GP_SET_MTU, "4096:2"},
        {"$ cat /sys/class/infiniband/mlx5_0/device/numa_node\n1\n", GP_SET_NUMA_NODE, "1:2"},
        {"Model name: AMD EPYC 7763 64-Core Processor\nSocket(s): 1\n", GP_SET_HOST,
         "epyc-milan:1"},
        {"Model name: AMD EPYC 7763 64-Core Processor\nSocket(s): 1\n", GP_SET_SOCKETS, "1:2"},
        {"nvidia_peermem 16384 0\n", GP_SET_GPUDIRECT, "yes:1"},
        {"#  memory types: host (access,reg,cache), cuda (reg,cache)\n", GP_SET_GPUDIRECT, "yes:1"},
        {"routing_engine ar_ftree\n", GP_SET_ROUTING, "adaptive:1"},
    };
    for (size_t i = 0; i < GP_COUNT(ALL); i++)
        CHECK_TEXT(gp_text_of("%zu %s", i, stated(ALL[i].text, ALL[i].setting).text).text,
                   gp_text_of("%zu %s", i, ALL[i].expected).text);
}

TEST(import_findings, answers_become_findings)
{
    static const example ALL[] = {
        {PATH_RECORD("85", "83"), "QDR", "shows rate-limit /:4;"},
        {PATH_RECORD("85", "87"), "FDR10", "clears rate-limit /:4;"},
        {PATH_RECORD("84", "87") "active_mtu: 4096 (5)\n", NULL, "suggests mtu /:3;"},
        {"me@n1:~$ lsmod | grep peermem\nme@n1:~$\n", NULL, "suggests gpu-path n1/:1;"},
        {"me@n1:~$ lsmod | grep peermem\nib_core 4096 1 nvidia_peermem\nnvidia_peermem 16384 0\n",
         NULL, ""},
        {"$ ucx_info -d | grep -i \"memory types\"\n# memory types: host (reg), cuda "
         "(access,alloc,reg,detect)\n",
         NULL, "suggests gpu-path /:1;"},
        {"BOOT_IMAGE=/vmlinuz ro intel_iommu=on\n", NULL, "suggests software /:1;"},
        {"BOOT_IMAGE=/vmlinuz ro intel_iommu=on iommu=pt\n", NULL, ""},
        {"$ cat /sys/devices/system/cpu/cpu*/cpufreq/scaling_governor\npowersave\npowersave\n",
         NULL, "suggests software /:2;"},
        {"$ cat /sys/devices/system/cpu/cpu0/cpufreq/scaling_governor\nperformance\n", NULL, ""},
    };
    check_examples(ALL, GP_COUNT(ALL));
    CHECK(!gp_settings_has(&applied("cat /sys/class/net/ib0/mode\ndatagram\n", NULL)->inventory,
                           GP_SET_IPOIB));
    /* Only a run through rdma_cm is held to the path's rate. */
    CHECK_TEXT(row_setting(applied(WRITES("", "rdma_cm QPs : OFF\n") PATH_RECORD("85", "83"), NULL),
                           0, GP_SET_RATE_LIMIT)
                   .text,
               "");
    CHECK_TEXT(row_setting(applied(WRITES("", "rdma_cm QPs : ON\n") PATH_RECORD("85", "83"), NULL),
                           0, GP_SET_RATE_LIMIT)
                   .text,
               "8Gb/s");
}

TEST(import_findings, a_binding_gives_the_placement)
{
#define ON_NODE(node)                                                                              \
    "me@n1:~$ cat /sys/class/infiniband/mlx5_0/device/numa_node\n" node "\nme@n1:~$ lscpu\n"
#define TWO_NODES "NUMA node0 CPU(s): 0-3,8-11\nNUMA node1 CPU(s): 4-7,12-15\n"
#define FOUR_NODES "node 0 cpus: 0 1\nnode 1 cpus: 2 3\nnode 2 cpus: 4 5\nnode 3 cpus: 6 7\n"
    static const char *const ALL[][2] = {
        {WRITES("taskset -c 0 ", "") ON_NODE("1") TWO_NODES, "SYS"},
        {WRITES("taskset -c 12 ", "") ON_NODE("1") TWO_NODES, "NODE"},
        {WRITES("taskset 0x100 ", "") ON_NODE("1") TWO_NODES, "SYS"},
        {WRITES("taskset -c 3-4 ", "") ON_NODE("1") TWO_NODES, ""},
        {WRITES("taskset -c 0 ", "") ON_NODE("1"), ""},
        {WRITES("taskset -c 0 ", "") ON_NODE("-1") TWO_NODES, ""},
        {WRITES("taskset -c 0 ", "") ON_NODE("1") TWO_NODES "Socket(s): 1\n", "NODE"},
        {WRITES("taskset -c 0 ", "") ON_NODE("1") FOUR_NODES, "NODE"},
        {WRITES("numactl -C 5 ", "") ON_NODE("1") FOUR_NODES, "SYS"},
        {WRITES("numactl --cpunodebind=0 ", "") ON_NODE("1"), "SYS"},
        {WRITES("numactl -N 0 -m 1 ", "") ON_NODE("1"), "NODE"},
        {WRITES("", "") ON_NODE("1") TWO_NODES, ""},
    };
    for (size_t i = 0; i < GP_COUNT(ALL); i++)
        CHECK_TEXT(
            gp_text_of("%zu %s", i, row_setting(applied(ALL[i][0], NULL), 0, GP_SET_PLACEMENT).text)
                .text,
            gp_text_of("%zu %s", i, ALL[i][1]).text);
}

TEST(import_findings, whole_answers_leave_nothing_unread)
{
    const gp_import *read = applied(fixture("answers.txt"), NULL);
    CHECK_EQUAL(gp_findings_count(&read->findings, GP_NOT_UNDERSTOOD), 0);
    CHECK_EQUAL(gp_findings_count(&read->findings, GP_SHOWS_FAULT),
                2); /* the link and the path's rate */
    CHECK_TEXT(stated(fixture("answers.txt"), GP_SET_LINK).text, "4xFDR:16");
    CHECK_TEXT(stated(fixture("answers.txt"), GP_SET_HOST).text, "xeon-skylake:54");
}
