#include "tests/calibrate/import/pastes.h"

#define PORT(name, state, rate, layer)                                                             \
    "Infiniband device '" name "' port 1 status:\nstate: " state "\nrate: " rate                   \
    "\nlink_layer: " layer "\n"
#define EDR(name) PORT(name, "4: ACTIVE", "100 Gb/sec (4X EDR)", "InfiniBand")
#define ROCE(name) PORT(name, "4: ACTIVE", "40 Gb/sec (4X QDR)", "Ethernet")
#define CARD(address, width)                                                                       \
    address " Infiniband controller: Mellanox Technologies MT27800 Family [ConnectX-5]\n"          \
            "LnkSta: Speed 8GT/s, Width " width ", TrErr-\n"
#define CHECK_SETTING(import, setting, expected)                                                   \
    CHECK_TEXT(gp_settings_text(&(import)->inventory, setting).text, expected)

TEST(import_inventories, joins_what_five_tools_say_of_one_node)
{
    const gp_import *read = paste(fixture("node.txt"));
    CHECK_SETTING(read, GP_SET_HCA, "connectx-5");
    CHECK_SETTING(read, GP_SET_LINK, "4xEDR");
    CHECK_SETTING(read, GP_SET_MTU, "4096");
    CHECK_SETTING(read, GP_SET_FEC, "rs271");
    CHECK_SETTING(read, GP_SET_PCIE, "gen3x16");
    CHECK_SETTING(read, GP_SET_MPS, "256");
    CHECK_SETTING(read, GP_SET_MRRS, "4096");
    CHECK_SETTING(read, GP_SET_NUMA_NODE, "1");
    CHECK_SETTING(read, GP_SET_HCA_READS, "16");
    CHECK(read->inventory.origin[GP_SET_LINK] == GP_FROM_INVENTORY);
    CHECK_EQUAL(read->findings.count, 1);
    CHECK_TEXT(read->findings.items[0].capable, "gen4x16");
    CHECK_EQUAL(read->warnings.count, 1);
}

TEST(import_inventories, gives_a_link_only_where_one_fits)
{
    static const char *const LINKS[][2] = {
        {"CA 'a'\nPort 1:\nState: Active\nRate: 40\nLink layer: InfiniBand\n", ""},
        {"CA 'a'\nPort 1:\nState: Active\nRate: 100\nLink layer: InfiniBand\n", ""},
        {"CA 'a'\nPort 1:\nState: Active\nRate: 40\nBase lid: 0\n", ""},
        {"CA 'a'\nPort 1:\nState: Active\nRate: 40 (FDR10)\nLink layer: InfiniBand\n", "4xFDR10"},
        {"CA 'a'\nPort 1:\nState: Active\nRate: 56\nBase lid: 3\n", "4xFDR"},
        {"CA 'a'\nPort 1:\nState: Active\nRate: 40\nLink layer: Ethernet\n", "40GbE"},
        {"CA 'a'\nPort 1:\nState: Down\nRate: 40\nLink layer: Ethernet\n", ""},
        {ROCE("a"), "40GbE"},
        {ROCE("rxe0"), ""},
        {PORT("a", "4: ACTIVE", "100 Gb/sec (2X HDR)", "InfiniBand"), "2xHDR"},
        {PORT("a", "4: ACTIVE", "20 Gb/sec (4X)", "InfiniBand"), "4xDDR"},
        {PORT("a", "4: ACTIVE", "40 Gb/sec (4X)", "InfiniBand"), ""},
        {"hca_id: a\nlink_layer: IB\nactive_width: 4X (2)\nactive_speed: 10.0 Gbps (4)\n", "4xQDR"},
        {"hca_id: a\nlink_layer: IB\nactive_width: 4X (2)\nactive_speed: 10.0 Gbps (8)\n",
         "4xFDR10"},
        {"hca_id: a\nlink_layer: Ethernet\nactive_width: 1X (1)\nactive_speed: 25.0 Gbps (32)\n",
         "25GbE"},
        {"Operational Info\nState : Active\nSpeed : 200G\nWidth : 4x\n", "200GbE"},
        {"Operational Info\nState : Active\nSpeed : IB-NDR\nWidth : 2x\n", "2xNDR"},
        {"Operational Info\nState : Polling\nSpeed : N/A\nWidth : N/A\n", ""},
    };
    for (size_t i = 0; i < GP_COUNT(LINKS); i++)
        CHECK_SETTING(paste(LINKS[i][0]), GP_SET_LINK, LINKS[i][1]);
    CHECK(warns(paste(LINKS[0][0]), "4xQDR or 4xFDR10"));
    CHECK(warns(paste(PORT("a", "4: ACTIVE", "10 Gb/sec (1X QDR)", "InfiniBand")), "one lane"));
}

TEST(import_inventories, names_adapters)
{
    static const char *const ADAPTERS[][2] = {
        {"InfiniBand: Mellanox Technologies MT26428 [ConnectX VPI PCIe 2.0 5GT/s - IB QDR]",
         "connectx-2"},
        {"InfiniBand: Mellanox Technologies MT25204 [InfiniHost III Lx HCA]", "infinihost-iii"},
        {"Network controller: Mellanox Technologies MT27520 Family [ConnectX-3 Pro]", "connectx-3"},
        {"Ethernet controller: Mellanox Technologies MT2892 Family\n[ConnectX-6 Dx]",
         "connectx-6-dx"},
        {"Infiniband controller [0207]: Mellanox Technologies Device [15b3:101b]", "connectx-6"},
        {"Infiniband controller: Mellanox Technologies Device 1021", "connectx-7"},
        {"0207: 15b3:1011", "connect-ib"},
        {"Infiniband controller: Mellanox Technologies CX10 Family [ConnectX-10]", ""},
    };
    for (size_t i = 0; i < GP_COUNT(ADAPTERS); i++)
        CHECK_SETTING(paste(gp_text_of("0000:03:00.0 %s\n", ADAPTERS[i][0]).text), GP_SET_HCA,
                      ADAPTERS[i][1]);
}

TEST(import_inventories, reads_lspci_old_wrapped_and_through_grep)
{
    const gp_import *read = paste("Device: MaxPayload 128 bytes, MaxReadReq 512 bytes\n"
                                  "Link: Supported Speed 2.5Gb/s, Width x8, ASPM L0s, Port 8\n"
                                  "Link: Speed 2.5Gb/s, Width\nx4\n");
    CHECK_SETTING(read, GP_SET_PCIE, "gen1x4");
    CHECK_SETTING(read, GP_SET_MPS, "128");
    CHECK_EQUAL(read->findings.count, 1);
    read = paste("$ lspci | grep Mell\n03:00.0 InfiniBand: Mellanox Technologies [ConnectX-4]\n"
                 "$ lspci -vv -s 03:00.0 | grep LnkSta\nLnkSta: Speed 8GT/s, Width x8\n"
                 "$ lspci -vv -s 03:00.0 | grep MaxPay\nDevCap: MaxPayload 512 bytes, PhantFunc 0\n"
                 "MaxPayload 256 bytes, MaxReadReq 512 bytes\n");
    CHECK_SETTING(read, GP_SET_HCA, "connectx-4");
    CHECK_SETTING(read, GP_SET_PCIE, "gen3x8");
    CHECK_SETTING(read, GP_SET_MPS, "256");
    read = paste("LnkCap: Port #0, Speed 8GT/s, Width x16\n");
    CHECK_SETTING(read, GP_SET_PCIE, "");
    CHECK(warns(read, "add the LnkSta line"));
}

TEST(import_inventories, takes_the_narrowest_link_to_the_root)
{
    const gp_import *read =
        paste("00:01.0 PCI bridge: Root Port\nBus: primary=00, secondary=01, subordinate=04\n"
              "LnkSta: Speed 8GT/s, Width x8\n"
              "00:02.0 PCI bridge: Root Port\nBus: primary=00, secondary=05, subordinate=08\n"
              "LnkSta: Speed 8GT/s, Width x1\n" CARD("03:00.0", "x16"));
    CHECK_SETTING(read, GP_SET_PCIE, "gen3x8");
    CHECK(warns(read, "bridge 00:01.0"));
}

TEST(import_inventories, offers_a_choice_among_devices_that_differ)
{
    static const char TEXT[] =
        EDR("mlx5_0") ROCE("mlx5_1") CARD("03:00.0", "x16") CARD("81:00.0", "x8");
    const gp_import *read = paste(TEXT);
    CHECK_SETTING(read, GP_SET_LINK, "");
    CHECK_SETTING(read, GP_SET_PCIE, "");
    CHECK_SETTING(read, GP_SET_HCA, "connectx-5");
    CHECK(warns(read, "--device") && warns(read, "mlx5_1:1 (link 40GbE)"));
    read = paste_for_device(TEXT, "mlx5_1,0000:81:00.0");
    CHECK_SETTING(read, GP_SET_LINK, "40GbE");
    CHECK_SETTING(read, GP_SET_PCIE, "gen3x8");
    CHECK_EQUAL(read->warnings.count, 0);
    read = paste(EDR("mlx5_0") ROCE(
        "mlx5_1") "Dual-port : OFF Device : mlx5_1\n65536 5000 37.00 36.50 0.069618\n");
    CHECK_SETTING(read, GP_SET_LINK, "40GbE");
}

TEST(import_inventories, takes_a_second_host_as_the_peer)
{
    const gp_import *read =
        paste("[root@b ~]# lspci -vv\n" CARD("03:00.0", "x8") "[root@a ~]# lspci -vv\n" CARD(
            "03:00.0", "x16") "[root@a ~]# ib_write_bw b\n");
    CHECK_SETTING(read, GP_SET_PCIE, "gen3x16");
    CHECK_SETTING(read, gp_setting_at(GP_SET_PCIE, GP_PEER), "gen3x8");
    read = paste("n1: LnkSta: Speed 8GT/s, Width x16\nn2: LnkSta: Speed 8GT/s, Width x4\n");
    CHECK_SETTING(read, gp_setting_at(GP_SET_PCIE, GP_PEER), "gen3x4");
    /* This could as well be one node before and after a repair. */
    read = paste(CARD("03:00.0", "x8") CARD("03:00.0", "x16"));
    CHECK_SETTING(read, GP_SET_PCIE, "");
    CHECK_SETTING(read, gp_setting_at(GP_SET_PCIE, GP_PEER), "");
}
