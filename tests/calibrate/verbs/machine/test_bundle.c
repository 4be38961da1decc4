/* A written node's bundle, read back by the importer. */
#include <stdlib.h>
#include <string.h>

#include "tests/calibrate/import/pastes.h"
#include "tests/calibrate/verbs/written_node.h"

#if GP_VERBS
#include "calibrate/verbs/machine/bundle.h"

#define PLX "10b5:8747"
#define PORT(device) "class/infiniband/" device "/ports/1"

/* A switch with an A100 and mlx5_0 on NUMA node 1, and mlx5_1 on a root port of node 2. */
static const char *const DEVICES[5] = {
    [1] = XML_ROOT_BUS(
        "10-14",
        XML_BRIDGE("10:01.0", "1022:1483", "11-14",
                   XML_BRIDGE("11:00.0", PLX, "12-14",
                              XML_BRIDGE("12:00.0", PLX, "13-13", XML_GPU("13:00.0", "10de:20b2"))
                                  XML_BRIDGE("12:01.0", PLX, "14-14",
                                             XML_CARD("14:00.0", "15b3:101b", "mlx5_0"))))),
    [2] = XML_ROOT_BUS("c0-c1", XML_BRIDGE("c0:01.0", "1022:1483", "c1-c1",
                                           XML_CARD("c1:00.0", "15b3:1017", "mlx5_1")))};

static gp_text make_node(uint8_t acs_control)
{
    static const char *const FUNCTIONS[] = {"10:01.0", "11:00.0", "12:00.0", "12:01.0",
                                            "13:00.0", "14:00.0", "c0:01.0", "c1:00.0"};
    static const char *const FILES[][3] = {
        {PORT("mlx5_0"), "state", "4: ACTIVE"},
        {PORT("mlx5_0"), "rate", "200 Gb/sec (4X HDR)"},
        {PORT("mlx5_0"), "link_layer", "InfiniBand"},
        {PORT("mlx5_0") "/pkeys", "0", "0x8secret"},
        {PORT("mlx5_0") "/counters", "port_xmit_data", "123456"},
        {PORT("mlx5_0") "/counters", "symbol_error", "0"},
        {PORT("mlx5_0") "/hw_counters", "packet_seq_err", "0"},
        {"class/infiniband/mlx5_0", "fw_ver", "20.31.1014"},
        {"class/infiniband/mlx5_0/device/net/ib0", "operstate", "up"},
        {"class/infiniband/mlx5_0/device/net/ib0", "mode", "datagram"},
        {"class/infiniband/mlx5_0/device/net/ib0", "mtu", "4092"},
        {"class/infiniband/mlx5_0/device/net/ib0.8secret", "operstate", "up"},
        {"class/infiniband/mlx5_0/device/iommu_group", "type", "identity"},
        {PORT("mlx5_1"), "state", "1: DOWN"},
        {PORT("mlx5_1"), "rate", "40 Gb/sec (4X QDR)"},
        {PORT("mlx5_1"), "link_layer", "Ethernet"},
        {"module/nvidia_peermem", "coresize", "16384"},
        {"module/nvidia_peermem", "refcnt", "0"},
        {"devices/system/cpu/cpu0/cpufreq", "scaling_governor", "performance"},
    };
    const gp_text sysfs = sysfs_make();
    for (size_t i = 0; i < GP_COUNT(FUNCTIONS); i++) {
        const gp_text folder = gp_text_of(PCI("%s"), FUNCTIONS[i]);
        sysfs_put_link(&sysfs, folder.text, "16.0 GT/s PCIe", "16");
        sysfs_put(&sysfs, folder.text, "max_link_speed", "16.0 GT/s PCIe");
        sysfs_put(&sysfs, folder.text, "max_link_width", "16");
        sysfs_put_config(&sysfs, folder.text, 4096, acs_control);
    }
    for (size_t i = 0; i < GP_COUNT(FILES); i++)
        sysfs_put(&sysfs, FILES[i][0], FILES[i][1], FILES[i][2]);
    return sysfs;
}

/* Removes the node. Its folder serves as /proc too. */
static const gp_import *read_back(const gp_text *sysfs, const char *device)
{
    const gp_port_candidate listed = {
        .device = "mlx5_0",
        .port = {1, .mtu_bytes = 4096, .most_mtu_bytes = 4096, .most_vls = 4},
        .most_reads = 16};
    gp_port_choice choice = {.name_count = 1};
    snprintf(choice.names->device, sizeof choice.names->device, "%s", device);
    gp_machine machine = machine_of(sysfs, DEVICES);
    char *text;
    size_t bytes;
    gp_error error;
    const gp_bundle bundle = {open_memstream(&text, &bytes),
                              &machine,
                              test_catalogue(),
                              "gpu-07.example.org",
                              sysfs->text,
                              &choice,
                              &listed,
                              1};
    REQUIRE_OK(gp_bundle_write(&bundle, NULL, &error));
    fclose(bundle.stream);
    gp_machine_close(&machine);
    sysfs_remove(sysfs);
    CHECK(!strstr(text, "secret"));
    gp_import *import = paste_to_change(text);
    free(text);
    gp_import_apply(import, &(gp_settings){0});
    return import;
}

static void check_settings(const gp_import *import, const char *expected)
{
    gp_text list = gp_text_of("%s", expected);
    char *rest = list.text;
    for (char *value; (value = strsep(&rest, " "));) {
        gp_setting setting;
        gp_error error;
        REQUIRE_OK(gp_setting_find(strsep(&value, "="), &setting, &error));
        CHECK_TEXT(gp_settings_text(&import->inventory, setting).text, value);
    }
}

TEST(verbs_bundle, a_healthy_node_reads_back_whole)
{
    const gp_text sysfs = make_node(0);
    const gp_import *read = read_back(&sysfs, "");
    check_settings(read, "link=4xHDR mtu=4096 hca=connectx-6 hca-reads=16 hca-vls=4 pcie=gen4x16 "
                         "mps=256 mrrs=512 numa-node=1 acs=no");
    check_settings(read, "host=epyc-milan sockets=2 gpu=a100 server-adapters=1 "
                         "server-placement=PIX gpudirect=yes");
    CHECK_EQUAL(read->findings.count, gp_findings_count(&read->findings, GP_RULES_OUT_FAULT));
    CHECK_TEXT(read->findings.stated[GP_SET_LINK].host, "gpu-07");
}

TEST(verbs_bundle, shows_the_faults)
{
    const gp_text sysfs = make_node(0x0c);
    sysfs_put_link(&sysfs, PCI("14:00.0"), "16.0 GT/s PCIe", "8");
    sysfs_put(&sysfs, PORT("mlx5_0"), "rate", "10 Gb/sec (4X SDR)");
    sysfs_put(&sysfs, PORT("mlx5_0") "/counters", "symbol_error", "900");
    sysfs_put(&sysfs, "module/nvidia_peermem", "coresize", "");
    const gp_import *read = read_back(&sysfs, "");
    gp_text kinds = {""};
    GP_EACH_FINDING (finding, &read->findings)
        if (finding->type != GP_RULES_OUT_FAULT)
            kinds = gp_text_of("%s%s%s ", kinds.text, gp_fault_kind_name(finding->kind),
                               finding->type == GP_SHOWS_FAULT ? "!" : "?");
    CHECK_TEXT(kinds.text, "gpu-path? pcie-width! loss? link-rate! acs! ");
}

TEST(verbs_bundle, serves_with_no_port_up)
{
    const gp_text sysfs = make_node(0);
    const gp_import *read = read_back(&sysfs, "mlx5_1");
    check_settings(read, "hca=connectx-5 numa-node=2 link=");
    CHECK(warns(read, "gpu-07:mlx5_1:1 is down"));
}

TEST(verbs_bundle, counts_the_members_of_a_bond)
{
    const gp_text sysfs = make_node(0);
    sysfs_put(&sysfs, PORT("mlx5_1"), "state", "4: ACTIVE");
    sysfs_put(&sysfs, PORT("mlx5_1") "/gid_attrs/ndevs", "0", "absent0");
    sysfs_put(&sysfs, "class/net/absent0/bonding", "slaves", "absent1 absent2");
    sysfs_put(&sysfs, "class/net/absent0", "speed", "50000");
    sysfs_put(&sysfs, "class/net/absent1", "speed", "25000");
    sysfs_put(&sysfs, "class/net/absent2", "speed", "25000");
    sysfs_put(&sysfs, "net/bonding", "absent0",
              "Bonding Mode: IEEE 802.3ad\nActor Key: secret\nSlave Interface: absent1\nMII "
              "Status: up\nSpeed: 25000 Mbps\n"
              "Slave Interface: absent2\nMII Status: up\nSpeed: 25000 Mbps");
    check_settings(read_back(&sysfs, "mlx5_1"), "link=25GbE ports=2");
}
#endif
