/* Describing one port's card and slot. */
#include <stdio.h>
#include <string.h>

#include "calibrate/import/import.h"
#include "tests/calibrate/verbs/written_node.h"

#if GP_VERBS
#include "calibrate/verbs/adapter/describe.h"

#define ROOT_PORT PCI("3a:00.0")
#define SWITCH PCI("3b:00.0")
#define ADAPTER PCI("3c:00.0")
#define INTEL "8086:2030"
#define PLX "10b5:8747"
#define CONNECTX_6 "15b3:101b"

typedef struct identities {
    const char *root_port, *bridge, *card;
} identities;

static const identities USUAL = {INTEL, PLX, CONNECTX_6};

/* A gen4x16 card behind a switch. */
static gp_text make_sysfs(void)
{
    const gp_text sysfs = sysfs_make();
    sysfs_put_link(&sysfs, ROOT_PORT, "16.0 GT/s PCIe", "16");
    sysfs_put_link(&sysfs, SWITCH, "16.0 GT/s PCIe", "16");
    sysfs_put_link(&sysfs, ADAPTER, "16.0 GT/s PCIe", "16");
    sysfs_put(&sysfs, ADAPTER, "max_link_speed", "16.0 GT/s PCIe");
    sysfs_put(&sysfs, ADAPTER, "max_link_width", "16");
    sysfs_put_config(&sysfs, ADAPTER, 256, 0);
    return sysfs;
}

/* On NUMA node 1, the card is mlx5_0, and mlx5_2 is a virtual function of it. */
static gp_verbs_node probe(const gp_text *sysfs, identities ids, const char *name,
                           const struct ibv_port_attr *port, gp_warnings *warnings)
{
    char xml[2048];
    snprintf(xml, sizeof xml,
             XML_ROOT_BUS("3a-3c",
                          XML_BRIDGE("3a:00.0", "%s", "3b-3c",
                                     XML_BRIDGE("3b:00.0", "%s", "3c-3c",
                                                XML_CARD("3c:00.0", "%s", "mlx5_0")
                                                    XML_CARD("3c:00.2", "15b3:101e", "mlx5_2")))),
             ids.root_port, ids.bridge, ids.card);
    gp_machine machine = machine_of(sysfs, (const char *[5]){[1] = xml});
    const struct ibv_device_attr device = {.max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16};
    gp_verbs_node node = {.port = 1};
    snprintf(node.device, sizeof node.device, "%s", name);
    gp_error error;
    REQUIRE_OK(
        gp_describe_node(&machine, &device, port, test_catalogue(), &node, warnings, &error));
    gp_machine_close(&machine);
    return node;
}

/* "hca/pcie/numa-node/mps/mrrs", and then each warning. */
static gp_text describe(const gp_text *sysfs, identities ids, const char *name)
{
    static const gp_setting SHOWN[] = {GP_SET_PCIE, GP_SET_NUMA_NODE, GP_SET_MPS, GP_SET_MRRS};
    const struct ibv_port_attr hdr = {
        .state = IBV_PORT_ACTIVE, .active_width = 2, .active_speed = 64};
    gp_warnings warnings = {0};
    const gp_settings found = probe(sysfs, ids, name, &hdr, &warnings).inventory;
    gp_text text = gp_settings_text(&found, GP_SET_HCA);
    for (size_t i = 0; i < GP_COUNT(SHOWN); i++)
        text = gp_text_of("%s/%s", text.text, gp_settings_text(&found, SHOWN[i]).text);
    for (size_t i = 0; i < warnings.count; i++)
        text = gp_text_of("%s; %s", text.text, warnings.text[i]);
    return text;
}

TEST(verbs_describe, the_narrowest_link_to_the_root_counts)
{
    const gp_text sysfs = make_sysfs();
    CHECK_TEXT(describe(&sysfs, USUAL, "mlx5_0").text, "connectx-6/gen4x16/1/256/512");
    sysfs_put_link(&sysfs, ROOT_PORT, "8 GT/s", "16"); /* as older kernels write it */
    CHECK_CONTAINS(describe(&sysfs, USUAL, "mlx5_0").text, "connectx-6/gen3x16/1/256/512; ");
    CHECK_CONTAINS(describe(&sysfs, USUAL, "mlx5_0").text, "bridge 0000:3a:00.0");
    sysfs_put_link(&sysfs, ADAPTER, "2.5 GT/s PCIe", "8");
    CHECK_TEXT(describe(&sysfs, USUAL, "mlx5_0").text,
               "connectx-6/gen1x8/1/256/512; the PCIe link of 0000:3c:00 is "
               "downgraded: it runs at gen1x8, and the adapter can do gen4x16");
    sysfs_remove(&sysfs);
}

TEST(verbs_describe, emulated_bridges_limit_nothing)
{
    const gp_text sysfs = make_sysfs();
    sysfs_put_link(&sysfs, ROOT_PORT, "2.5 GT/s PCIe", "1");
    sysfs_put_link(&sysfs, SWITCH, "2.5 GT/s PCIe", "1");
    identities ids = {"1b36:000c", "104c:8233", CONNECTX_6};
    CHECK_CONTAINS(describe(&sysfs, ids, "mlx5_0").text, "connectx-6/gen4x16/");
    CHECK_CONTAINS(describe(&sysfs, ids, "mlx5_0").text, "the real slot is hidden");
    ids.root_port = "104c:8240";
    CHECK_CONTAINS(describe(&sysfs, ids, "mlx5_0").text, "connectx-6/gen1x1/");
    sysfs_remove(&sysfs);
}

TEST(verbs_describe, what_is_not_known_is_left_out)
{
    const gp_text sysfs = make_sysfs();
    sysfs_put_config(&sysfs, ADAPTER, 64, 0);
    CHECK_CONTAINS(describe(&sysfs, USUAL, "mlx5_0").text,
                   "/1//; could not read mps and mrrs, as only root");
    sysfs_put_config(&sysfs, ADAPTER, 0, 0);
    CHECK_CONTAINS(describe(&sysfs, USUAL, "mlx5_0").text, "/1//; could not read");
    sysfs_put_config(&sysfs, ADAPTER, 256, 0);
    sysfs_put_link(&sysfs, ADAPTER, "Unknown", "0");
    CHECK_CONTAINS(describe(&sysfs, USUAL, "mlx5_0").text,
                   "connectx-6//1//; 0000:3c:00.0 reports no PCIe link");
    sysfs_put_link(&sysfs, ADAPTER, "16.0 GT/s PCIe", "0");
    CHECK_CONTAINS(describe(&sysfs, USUAL, "mlx5_0").text, "reports no PCIe link");
    CHECK_CONTAINS(describe(&sysfs, (identities){INTEL, PLX, "15b3:abcd"}, "mlx5_0").text,
                   "//1//; the catalogue has no adapter 15b3:abcd");
    CHECK_CONTAINS(describe(&sysfs, USUAL, "mlx5_9").text, "////; hwloc shows no PCI function");
    sysfs_remove(&sysfs);
}

TEST(verbs_describe, a_virtual_function_gives_the_physical_one)
{
    const gp_text sysfs = make_sysfs();
    CHECK_CONTAINS(describe(&sysfs, USUAL, "mlx5_2").text,
                   "//1//; 0000:3c:00.2 is a virtual function that does not");
    sysfs_point(&sysfs, PCI("3c:00.2"), "physfn", ADAPTER);
    CHECK_TEXT(describe(&sysfs, USUAL, "mlx5_2").text, "connectx-6/gen4x16/1/256/512");
    sysfs_remove(&sysfs);
}

TEST(verbs_describe, a_bond_gives_its_members_as_ports)
{
    const gp_text sysfs = make_sysfs();
    sysfs_put(&sysfs, "class/infiniband/mlx5_0/ports/1/gid_attrs/ndevs", "0", "bond0");
    sysfs_put(&sysfs, "class/net/bond0/bonding", "slaves", "eth0 eth1");
    sysfs_put(&sysfs, "class/net/bond0", "speed", "200000");
    sysfs_put(&sysfs, "class/net/eth0", "speed", "100000");
    sysfs_put(&sysfs, "class/net/eth1", "speed", "100000");
    const struct ibv_port_attr port = {.state = IBV_PORT_ACTIVE,
                                       .link_layer = IBV_LINK_LAYER_ETHERNET};
    const gp_settings found = probe(&sysfs, USUAL, "mlx5_0", &port, NULL).inventory;
    CHECK_TEXT(gp_settings_text(&found, GP_SET_LINK).text, "100GbE");
    CHECK_EQUAL(found.number[GP_SET_PORTS], 2);
    sysfs_remove(&sysfs);
}

typedef struct host_case {
    const char *root_vendor;
    const char *uplink_gt_per_s, *card_lanes;
    uint8_t link_layer, speed_code, width_code;
    const char *lane_gbps, *lanes;
    const char *expected; /* "link/pcie/hca-vls" */
    size_t finding_count;
} host_case;

static gp_verbs_node probe_case(const host_case *host, gp_warnings *warnings)
{
    const gp_text sysfs = make_sysfs();
    sysfs_put_link(&sysfs, ROOT_PORT, host->uplink_gt_per_s, "16");
    sysfs_put_link(&sysfs, SWITCH, "2.5",
                   "1"); /* the other end of the card's link, so not believed */
    sysfs_put_link(&sysfs, ADAPTER, "16.0 GT/s PCIe", host->card_lanes);
    const struct ibv_port_attr port = {.state = IBV_PORT_ACTIVE,
                                       .max_mtu = IBV_MTU_4096,
                                       .active_mtu = IBV_MTU_2048,
                                       .max_vl_num = 3,
                                       .active_width = host->width_code,
                                       .active_speed = host->speed_code,
                                       .link_layer = host->link_layer};
    const gp_text root = gp_text_of("%s:2030", host->root_vendor);
    const gp_verbs_node node =
        probe(&sysfs, (identities){root.text, PLX, CONNECTX_6}, "mlx5_0", &port, warnings);
    sysfs_remove(&sysfs);
    return node;
}

static gp_import import_case(const host_case *host)
{
    char text[2048];
    snprintf(text, sizeof text,
             "0000:3a:00.0 PCI bridge [0604]: Root port [%s:2030]\n"
             "\tBus: primary=3a, secondary=3b, subordinate=3c, sec-latency=0\n"
             "\t\tLnkSta:\tSpeed %sGT/s, Width x16\n"
             "0000:3b:00.0 PCI bridge [0604]: Switch [10b5:8747]\n"
             "\tBus: primary=3b, secondary=3c, subordinate=3c, sec-latency=0\n"
             "\t\tLnkSta:\tSpeed 2.5GT/s, Width x1\n"
             "0000:3c:00.0 Infiniband controller [0207]: Mellanox Technologies [15b3:101b]\n"
             "\tNUMA node: 1\n"
             "\t\tDevCtl:\tCorrErr+\n\t\t\tMaxPayload 256 bytes, MaxReadReq 512 bytes\n"
             "\t\tLnkCap:\tPort #0, Speed 16GT/s, Width x16\n"
             "\t\tLnkSta:\tSpeed 16GT/s, Width x%s\n"
             "hca_id:\tmlx5_0\n\tvendor_id:\t0x02c9\n\tvendor_part_id:\t4123\n"
             "\tmax_qp_rd_atom:\t16\n\t\tport:\t1\n\t\t\tstate:\tPORT_ACTIVE (4)\n"
             "\t\t\tmax_mtu:\t4096 (5)\n\t\t\tactive_mtu:\t2048 (4)\n\t\t\tlink_layer:\t%s\n"
             "\t\t\tmax_vl_num:\t4 (3)\n\t\t\tactive_width:\t%sX (%u)\n"
             "\t\t\tactive_speed:\t%s Gbps (%u)\n",
             host->root_vendor, host->uplink_gt_per_s, host->card_lanes,
             host->link_layer == IBV_LINK_LAYER_ETHERNET ? "Ethernet" : "InfiniBand", host->lanes,
             host->width_code, host->lane_gbps, host->speed_code);
    const gp_import_options options = {.catalogue = test_catalogue()};
    gp_import import;
    gp_error error;
    REQUIRE_OK(gp_import_memory("host.txt", text, strlen(text), &options, &import, &error));
    gp_import_apply(&import, &(gp_settings){0});
    return import;
}

TEST(verbs_describe, probing_a_host_and_pasting_its_reports_agree)
{
    enum { IB = IBV_LINK_LAYER_INFINIBAND, ETHERNET = IBV_LINK_LAYER_ETHERNET };
    static const host_case CASES[] = {
        {"8086", "16", "16", IB, 64, 2, "50.0", "4", "4xHDR/gen4x16/4", 0},
        {"8086", "8", "16", IB, 64, 16, "50.0", "2", "2xHDR/gen3x16/4", 1},
        {"8086", "2.5", "8", IB, 32, 1, "25.0", "1", "1xEDR/gen1x16/4", 3},
        {"1b36", "2.5", "16", ETHERNET, 32, 2, "25.0", "4", "100GbE/gen4x16/", 0},
        {"8086", "16", "4", ETHERNET, 1, 1, "2.5", "1", "1GbE/gen4x4/", 2},
    };
    for (const host_case *host = CASES; host < CASES + GP_COUNT(CASES); host++) {
        gp_warnings warnings = {0};
        const gp_settings probed = probe_case(host, &warnings).inventory;
        gp_import import = import_case(host);
        CHECK_TEXT(gp_text_of("%s/%s/%s", gp_settings_text(&probed, GP_SET_LINK).text,
                              gp_settings_text(&probed, GP_SET_PCIE).text,
                              gp_settings_text(&probed, GP_SET_HCA_VLS).text)
                       .text,
                   host->expected);
        for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
            CHECK_TEXT(gp_settings_text(&probed, setting).text,
                       gp_settings_text(&import.inventory, setting).text);
        CHECK_EQUAL(gp_findings_count(&import.findings, GP_SHOWS_FAULT), host->finding_count);
        REQUIRE(warnings.count == import.warnings.count);
        for (size_t i = 0; i < warnings.count; i++)
            CHECK_TEXT(warnings.text[i], import.warnings.text[i]);
        gp_import_free(&import);
    }
}
#endif
