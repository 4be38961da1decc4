/* Reading an adapter's slot from folders laid out as the kernel lays out sysfs. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calibrate/hardware/host_settings.h"
#include "calibrate/hardware/pci.h"
#include "calibrate/import/import.h"
#include "calibrate/verbs/adapter/pci_config.h"
#include "calibrate/verbs/host/pinning.h"
#include "tests/check.h"

#if GP_VERBS
#include "calibrate/verbs/adapter/describe.h"
#endif

#define ROOT_PORT "devices/pci0000:3a/0000:3a:00.0"
#define SWITCH ROOT_PORT "/0000:3b:00.0"
#define ADAPTER SWITCH "/0000:3c:00.0"
#define VIRTUAL SWITCH "/0000:3c:00.2"

/* Makes the folders on the way. */
static gp_text place(const gp_text *sysfs, const char *folder, const char *name)
{
    gp_text path = gp_text_of("%s/%s/%s", sysfs->text, folder, name);
    for (char *slash = path.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path.text, S_IRWXU);
    }
    return path;
}

static void put_bytes(const gp_text *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path->text, "w");
    REQUIRE(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

static void put(const gp_text *sysfs, const char *folder, const char *name, const char *value)
{
    const gp_text path = place(sysfs, folder, name), line = gp_text_of("%s\n", value);
    put_bytes(&path, line.text, strlen(line.text));
}

static void point(const gp_text *sysfs, const char *folder, const char *name, const char *target)
{
    REQUIRE(symlink(place(sysfs, target, "").text, place(sysfs, folder, name).text) == 0);
}

static void put_link(const gp_text *sysfs, const char *folder, const char *speed, const char *width)
{
    put(sysfs, folder, "current_link_speed", speed);
    put(sysfs, folder, "current_link_width", width);
}

/* A ConnectX-6 in a gen4x16 slot behind a switch. */
static gp_text make_sysfs(void)
{
    gp_text sysfs = gp_text_of("%s.XXXXXX", test_file("").text);
    REQUIRE(mkdtemp(sysfs.text));
    put_link(&sysfs, ROOT_PORT, "16.0 GT/s PCIe", "16");
    put_link(&sysfs, SWITCH, "16.0 GT/s PCIe", "16");
    put_link(&sysfs, ADAPTER, "16.0 GT/s PCIe", "16");
    put(&sysfs, ADAPTER, "max_link_speed", "16.0 GT/s PCIe");
    put(&sysfs, ADAPTER, "max_link_width", "16");
    put(&sysfs, ADAPTER, "vendor", "0x15b3");
    put(&sysfs, ADAPTER, "device", "0x101b");
    put(&sysfs, ADAPTER, "numa_node", "1");
    point(&sysfs, "class/infiniband/mlx5_0", "device", ADAPTER);
    point(&sysfs, "bus/pci/devices", "0000:3c:00.0", ADAPTER);
    return sysfs;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_sysfs(const gp_text *sysfs)
{
    CHECK(nftw(sysfs->text, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

static gp_pci_function function_of(const gp_text *sysfs, const char *device)
{
    gp_pci_function function;
    REQUIRE(gp_pci_find(sysfs->text, device, &function));
    return function;
}

/* "hca/pcie/numa-node", and then each warning. */
static gp_text describe(const gp_text *sysfs)
{
    const gp_pci_function function = function_of(sysfs, "mlx5_0");
    gp_hosts host = {0};
    gp_findings findings = {0};
    gp_warnings warnings = {0};
    gp_error error;
    uint32_t at = GP_NO_INDEX;
    REQUIRE_OK(gp_hosts_add(&host, GP_COMPONENT_HOST, "", &at, &error));
    REQUIRE_OK(gp_pci_add_card(&function, test_catalogue(), &host, &at, &warnings, &error));
    gp_card_check(&host, &host.components[at], GP_NEAR, &findings, &warnings);
    REQUIRE_OK(gp_hosts_add(&host, GP_COMPONENT_PORT, "mlx5_0", &at, &error));
    const gp_settings found = gp_host_settings(&host, &host.components[at]);
    gp_hosts_free(&host);
    REQUIRE_OK(gp_strings_end(&findings.texts, &error));
    gp_text text = gp_text_of("%s/%s/%s", gp_settings_text(&found, GP_SET_HCA).text,
                              gp_settings_text(&found, GP_SET_PCIE).text,
                              gp_settings_text(&found, GP_SET_NUMA_NODE).text);
    for (size_t i = 0; i < warnings.count; i++)
        text = gp_text_of("%s; %s", text.text, warnings.text[i]);
    return text;
}

TEST(verbs_sysfs, the_narrowest_link_to_the_root_counts)
{
    const gp_text sysfs = make_sysfs();
    CHECK_TEXT(describe(&sysfs).text, "connectx-6/gen4x16/1");
    put_link(&sysfs, ROOT_PORT, "8 GT/s", "16"); /* as older kernels write it */
    CHECK_CONTAINS(describe(&sysfs).text, "connectx-6/gen3x16/1; ");
    CHECK_CONTAINS(describe(&sysfs).text, "bridge 0000:3a:00.0");
    put_link(&sysfs, ADAPTER, "2.5 GT/s PCIe", "8");
    CHECK_TEXT(describe(&sysfs).text,
               "connectx-6/gen1x8/1; the PCIe link of 0000:3c:00 is "
               "downgraded: it runs at gen1x8, and the adapter can do gen4x16");
    remove_sysfs(&sysfs);
}

TEST(verbs_sysfs, emulated_bridges_limit_nothing)
{
    const gp_text sysfs = make_sysfs();
    put_link(&sysfs, ROOT_PORT, "2.5 GT/s PCIe", "1");
    put_link(&sysfs, SWITCH, "2.5 GT/s PCIe", "1");
    put(&sysfs, ROOT_PORT, "vendor", "0x1b36");
    put(&sysfs, SWITCH, "vendor", "0x104c");
    put(&sysfs, SWITCH, "device", "0x8233");
    CHECK_CONTAINS(describe(&sysfs).text, "connectx-6/gen4x16/1; ");
    CHECK_CONTAINS(describe(&sysfs).text, "the real slot is hidden");
    put(&sysfs, ROOT_PORT, "vendor", "0x104c");
    put(&sysfs, ROOT_PORT, "device", "0x8240");
    CHECK_CONTAINS(describe(&sysfs).text, "connectx-6/gen1x1/1; ");
    remove_sysfs(&sysfs);
}

/* "MEMBERSxLINK", where the codes say 40 Gb/s. */
static gp_text ethernet_of(const gp_text *sysfs)
{
    const gp_host_port port = gp_sysfs_port(sysfs->text, "mlx5_0", 1, true, (gp_link){GP_QDR, 4});
    return gp_text_of("%ux%s", port.members, gp_link_text(port.link).text);
}

TEST(verbs_sysfs, the_interface_gives_the_speed_and_the_members_of_a_bond)
{
    const gp_text sysfs = make_sysfs();
    put(&sysfs, "class/infiniband/mlx5_0/ports/1/gid_attrs/ndevs", "0", "eth0");
    put(&sysfs, "class/net/eth0", "speed", "-1");
    CHECK_TEXT(ethernet_of(&sysfs).text, "1x40GbE");
    put(&sysfs, "class/net/eth0", "speed", "200000");
    CHECK_TEXT(ethernet_of(&sysfs).text, "1x200GbE");

    put(&sysfs, "class/infiniband/mlx5_0/ports/1/gid_attrs/ndevs", "0", "bond0");
    put(&sysfs, "class/net/bond0/bonding", "slaves", "eth0 eth1");
    put(&sysfs, "class/net/eth0/device/infiniband/mlx5_0", "node_type", "1: CA");
    put(&sysfs, "class/net/eth1", "speed", "200000");
    put(&sysfs, "class/net/bond0", "speed", "400000");
    CHECK_TEXT(ethernet_of(&sysfs).text, "2x200GbE");
    put(&sysfs, "class/net/bond0", "speed", "200000"); /* one stands by */
    CHECK_TEXT(ethernet_of(&sysfs).text, "1x200GbE");
    put(&sysfs, "class/net/bond0", "speed", "400000"); /* of two adapters */
    put(&sysfs, "class/net/eth1/device/infiniband/mlx5_1", "node_type", "1: CA");
    CHECK_TEXT(ethernet_of(&sysfs).text, "1x200GbE");
    remove_sysfs(&sysfs);
}

TEST(verbs_sysfs, what_is_not_known_is_left_out)
{
    const gp_text sysfs = make_sysfs();
    put(&sysfs, ADAPTER, "numa_node", "-1");
    put_link(&sysfs, ADAPTER, "Unknown", "0");
    CHECK_CONTAINS(describe(&sysfs).text, "connectx-6//; 0000:3c:00.0 reports no PCIe link");
    put_link(&sysfs, ADAPTER, "16.0 GT/s PCIe", "0");
    CHECK_CONTAINS(describe(&sysfs).text, "reports no PCIe link");
    put(&sysfs, ADAPTER, "device", "0xabcd");
    CHECK_CONTAINS(describe(&sysfs).text, "//; the catalogue has no adapter 15b3:abcd");
    put(&sysfs, ADAPTER, "device", "0x101e");
    CHECK_CONTAINS(describe(&sysfs).text, "//; 0000:3c:00.0 is a virtual function that does not");
    gp_pci_function function;
    CHECK(!gp_pci_find(sysfs.text, "mlx5_9", &function));
    remove_sysfs(&sysfs);
}

TEST(verbs_sysfs, virtual_functions_and_sub_functions_give_the_physical_one)
{
    const gp_text sysfs = make_sysfs();
    put(&sysfs, VIRTUAL, "vendor", "0x15b3");
    point(&sysfs, VIRTUAL, "physfn", ADAPTER);
    point(&sysfs, "class/infiniband/mlx5_2", "device", VIRTUAL);
    point(&sysfs, "class/infiniband/mlx5_3", "device", ADAPTER "/mlx5_core.sf.2");
    CHECK_TEXT(function_of(&sysfs, "mlx5_2").address, "0000:3c:00.0");
    CHECK_TEXT(function_of(&sysfs, "mlx5_3").address, "0000:3c:00.0");
    remove_sysfs(&sysfs);
}

TEST(verbs_sysfs, software_and_xdr_ports_are_recognised)
{
    const gp_text sysfs = make_sysfs();
    put(&sysfs, "class/infiniband/rxe0", "parent", "eth0");
    CHECK(gp_sysfs_port(sysfs.text, "rxe0", 1, true, (gp_link){0}).is_software);
    CHECK(!gp_sysfs_port(sysfs.text, "mlx5_0", 1, true, (gp_link){0}).is_software);
    put(&sysfs, "class/infiniband/mlx5_0/ports/1", "rate", "800 Gb/sec (4X XDR)");
    put(&sysfs, "class/infiniband/mlx5_0/ports/2", "rate", "400 Gb/sec (4X NDR)");
    const gp_link ndr = {GP_NDR, 4};
    CHECK_TEXT(gp_link_text(gp_sysfs_port(sysfs.text, "mlx5_0", 1, false, ndr).link).text, "4xXDR");
    CHECK_TEXT(gp_link_text(gp_sysfs_port(sysfs.text, "mlx5_0", 2, false, ndr).link).text, "4xNDR");
    remove_sysfs(&sysfs);
}

static cpu_set_t cores(const gp_text *sysfs, const char *list)
{
    put(sysfs, ADAPTER, "local_cpulist", list);
    const gp_pci_function function = function_of(sysfs, "mlx5_0");
    cpu_set_t set;
    CHECK(gp_pci_local_cpus(&function, &set) == (*list != '\0'));
    return set;
}

TEST(verbs_sysfs, each_end_gets_its_own_core_near_the_adapter)
{
    const gp_text sysfs = make_sysfs();
    const cpu_set_t local = cores(&sysfs, "0-11,24-35"), all = cores(&sysfs, "0-47");
    const cpu_set_t remote = cores(&sysfs, "13,15"), one = cores(&sysfs, "5,40");
    const cpu_set_t none = cores(&sysfs, "");
    CHECK(CPU_COUNT(&local) == 24 && CPU_COUNT(&remote) == 2 && CPU_COUNT(&none) == 0);
    CHECK_EQUAL(gp_choose_cpu(&all, &local, GP_PEER), 35);
    CHECK_EQUAL(gp_choose_cpu(&all, &local, GP_NEAR), 34);
    CHECK_EQUAL(gp_choose_cpu(&one, &local, GP_NEAR), 5);
    CHECK_EQUAL(gp_choose_cpu(&remote, &local, GP_PEER), 15); /* as a batch system may confine it */
    remove_sysfs(&sysfs);
}

TEST(verbs_sysfs, pinning_is_undone)
{
    cpu_set_t before, now;
    gp_pinning pinning;
    gp_error error;
    REQUIRE(sched_getaffinity(0, sizeof before, &before) == 0);
    REQUIRE_OK(gp_pin("absent0", -1, GP_PEER, &pinning, NULL, &error));
    CHECK(sched_getaffinity(0, sizeof now, &now) == 0 && CPU_COUNT(&now) == 1);
    CHECK_EQUAL(sched_getcpu(), pinning.cpu);
    gp_unpin(&pinning);
    CHECK(sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&before, &now));
}

#if GP_VERBS
/* `readable_bytes` of configuration space, of which all but root see only 64. */
static void put_config(const gp_text *sysfs, size_t readable_bytes)
{
    /* The status says that there are capabilities: power management at 0x40, and then Express at
     * 0x60, whose Device Control of 0x2937 has payload code 1 and read request code 2. */
    static const uint8_t CONFIG[256] = {
        0xb3, 0x15,          [0x06] = 0x10, [0x34] = 0x40, [0x40] = 0x01,
        0x60, [0x60] = 0x10, [0x68] = 0x37, 0x29};
    const gp_text path = place(sysfs, ADAPTER, "config");
    put_bytes(&path, CONFIG, readable_bytes);
}

static gp_text read_sizes(size_t readable_bytes)
{
    const gp_text sysfs = make_sysfs();
    put_config(&sysfs, readable_bytes);
    const gp_pci_function function = function_of(&sysfs, "mlx5_0");
    gp_pci_device card = {0};
    gp_warnings warnings = {0};
    gp_pci_read_sizes(sysfs.text, &function, &card, &warnings);
    remove_sysfs(&sysfs);
    return gp_text_of("%u/%u %s", card.mps_bytes, card.mrrs_bytes,
                      warnings.count ? warnings.text[0] : "");
}

TEST(verbs_sysfs, libpci_reads_the_sizes_or_says_that_root_must)
{
    CHECK_TEXT(read_sizes(256).text, "256/512 ");
    CHECK_CONTAINS(read_sizes(64).text, "0/0 could not read mps and mrrs, as only root");
    CHECK_CONTAINS(read_sizes(0).text, "0/0 could not read");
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
    put(&sysfs, ROOT_PORT, "vendor", gp_text_of("0x%s", host->root_vendor).text);
    put_link(&sysfs, ROOT_PORT, host->uplink_gt_per_s, "16");
    put_link(&sysfs, SWITCH, "2.5", "1"); /* the other end of the card's link, so not believed */
    put_link(&sysfs, ADAPTER, "16.0 GT/s PCIe", host->card_lanes);
    put_config(&sysfs, 256);
    const struct ibv_device_attr device = {.max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16};
    const struct ibv_port_attr port = {.state = IBV_PORT_ACTIVE,
                                       .max_mtu = IBV_MTU_4096,
                                       .active_mtu = IBV_MTU_2048,
                                       .max_vl_num = 3,
                                       .active_width = host->width_code,
                                       .active_speed = host->speed_code,
                                       .link_layer = host->link_layer};
    gp_verbs_node node = {.device = "mlx5_0", .port = 1};
    gp_error error;
    REQUIRE_OK(
        gp_describe_node(sysfs.text, &device, &port, test_catalogue(), &node, warnings, &error));
    remove_sysfs(&sysfs);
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

TEST(verbs_sysfs, probing_a_host_and_pasting_its_reports_agree)
{
    enum { IB = IBV_LINK_LAYER_INFINIBAND, ETHERNET = IBV_LINK_LAYER_ETHERNET };
    static const host_case CASES[] = {
        {"8086", "16", "16", IB, 64, 2, "50.0", "4", "4xHDR/gen4x16/4", 0},
        {"8086", "8", "16", IB, 64, 16, "50.0", "2", "2xHDR/gen3x16/4", 1},
        {"8086", "2.5", "8", IB, 32, 1, "25.0", "1", "1xEDR/gen1x16/4", 3},
        {"1b36", "2.5", "16", ETHERNET, 32, 2, "25.0", "4", "100GbE/gen4x16/", 0},
        {"8086", "16", "4", ETHERNET, 1, 1, "2.5", "1", "1GbE/gen4x4/", 1},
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
        CHECK_EQUAL(import.findings.count, host->finding_count);
        REQUIRE(warnings.count == import.warnings.count);
        for (size_t i = 0; i < warnings.count; i++)
            CHECK_TEXT(warnings.text[i], import.warnings.text[i]);
        gp_import_free(&import);
    }
}
#endif
