/* Reading an adapter's slot from folders laid out as the kernel lays out sysfs. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calibrate/verbs/adapter/pci_config.h"
#include "calibrate/verbs/host/pinning.h"
#include "tests/check.h"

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
    gp_settings found = {0};
    gp_warnings warnings = {0};
    gp_pci_describe(&function, test_catalogue(), &found, &warnings);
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
               "connectx-6/gen1x8/1; the PCIe link of 0000:3c:00.0 is "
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
    put(&sysfs, SWITCH, "device", "0x8240");
    CHECK_CONTAINS(describe(&sysfs).text, "connectx-6/gen1x1/1; ");
    remove_sysfs(&sysfs);
}

/* "MEMBERSxLINK", where the codes say 40 Gb/s. */
static gp_text ethernet_of(const gp_text *sysfs)
{
    const gp_ethernet_port port =
        gp_sysfs_ethernet_port(sysfs->text, "mlx5_0", 1, (gp_link){GP_QDR, 4});
    return gp_text_of("%dx%s", port.members, gp_link_text(port.link).text);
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
    CHECK(gp_sysfs_says_software(sysfs.text, "rxe0"));
    CHECK(!gp_sysfs_says_software(sysfs.text, "mlx5_0"));
    put(&sysfs, "class/infiniband/mlx5_0/ports/1", "rate", "800 Gb/sec (4X XDR)");
    put(&sysfs, "class/infiniband/mlx5_0/ports/2", "rate", "400 Gb/sec (4X NDR)");
    const gp_link ndr = {GP_NDR, 4};
    CHECK_TEXT(gp_link_text(gp_sysfs_infiniband_link(sysfs.text, "mlx5_0", 1, ndr)).text, "4xXDR");
    CHECK_TEXT(gp_link_text(gp_sysfs_infiniband_link(sysfs.text, "mlx5_0", 2, ndr)).text, "4xNDR");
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
static gp_text read_sizes(size_t readable_bytes)
{
    /* The status says that there are capabilities: power management at 0x40, and then Express at
     * 0x60, whose Device Control of 0x2937 has payload code 1 and read request code 2. */
    static const uint8_t CONFIG[256] = {
        0xb3, 0x15,          [0x06] = 0x10, [0x34] = 0x40, [0x40] = 0x01,
        0x60, [0x60] = 0x10, [0x68] = 0x37, 0x29};
    const gp_text sysfs = make_sysfs(), path = place(&sysfs, ADAPTER, "config");
    put_bytes(&path, CONFIG, readable_bytes);
    const gp_pci_function function = function_of(&sysfs, "mlx5_0");
    gp_settings found = {0};
    gp_warnings warnings = {0};
    gp_pci_read_sizes(sysfs.text, &function, &found, &warnings);
    remove_sysfs(&sysfs);
    return gp_text_of("%s/%s %s", gp_settings_text(&found, GP_SET_MPS).text,
                      gp_settings_text(&found, GP_SET_MRRS).text, warnings.text[0]);
}

TEST(verbs_sysfs, libpci_reads_the_sizes_or_says_that_root_must)
{
    CHECK_TEXT(read_sizes(256).text, "256/512 ");
    CHECK_CONTAINS(read_sizes(64).text, "/ could not read mps and mrrs, as only root");
    CHECK_CONTAINS(read_sizes(0).text, "/ could not read");
}
#endif
