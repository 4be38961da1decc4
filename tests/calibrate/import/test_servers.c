#include <string.h>

#include "tests/calibrate/import/pastes.h"

/* Each word of `wanted` is "name=value", or "name=" for a setting that must be open. */
static void check_settings(const gp_import *import, const char *wanted, int line)
{
    gp_text words = gp_text_of("%s", wanted);
    for (char *rest = words.text, *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        gp_setting setting;
        gp_error error;
        REQUIRE_OK(gp_setting_find(name, &setting, &error));
        const gp_text found = gp_settings_text(&import->inventory, setting);
        test_check(strcmp(found.text, value) == 0, __FILE__, line, "%s is '%s', not '%s'", name,
                   found.text, value);
    }
}
#define CHECK_SETTINGS(import, wanted) check_settings(import, wanted, __LINE__)

static const char *changed(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    REQUIRE(at);
    return gp_string(test_pool(), "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

TEST(import_servers, hwloc_gives_the_rails_without_the_cards_beside_them)
{
    const char *const format_2 = gp_string(test_pool(), "%s", fixture("hwloc.xml"));
    const char *format_3 = changed(format_2, "version=\"2.0\"", "version=\"3.0\"");
    while (strstr(format_3, "osdev_type=\"3\""))
        format_3 = changed(format_3, "osdev_type=\"3\"", "osdev_type=\"48\"");
    const char *const texts[] = {format_2, format_3};
    for (size_t i = 0; i < GP_COUNT(texts); i++) {
        const gp_import *import = paste(texts[i]);
        /* 31.5 GB/s is 16 lanes of 16 GT/s, and 15.75 of 8. */
        CHECK_SETTINGS(import, "sockets=2 host=xeon-cascade-lake gpu=a100 hca=connectx-6 "
                               "pcie=gen4x16 server-uplink=gen3x16 server-adapters=1 "
                               "server-gpus=1 server-adapters-per-switch=1 server-placement=PIX "
                               "adapters= ports= pcie-links=");
        CHECK(warns(import, "share no PCIe switch with a GPU: mlx5_2"));
    }
}

TEST(import_servers, cards_with_one_guid_are_the_links_of_one_adapter)
{
    const char *text = changed(fixture("hwloc.xml"), "0000:0000:0000:0002", "0000:0000:0000:0001");
    CHECK_SETTINGS(paste(text), "server-adapters=1 pcie-links=2 server-placement=PIX");
}

TEST(import_servers, an_adapter_that_is_down_is_left_out)
{
    const gp_import *import =
        paste(changed(fixture("hwloc.xml"), "Port1State\" value=\"4", "Port1State\" value=\"1"));
    CHECK_SETTINGS(import, "server-adapters=1 server-adapters-per-switch=0 server-placement=SYS");
    CHECK(warns(import, "that are down: mlx5_0"));
}

TEST(import_servers, hwlocs_first_format_has_its_buses_beside_the_sockets)
{
    static const char NODE[] =
        "<object type=\"NUMANode\"><object type=\"Socket\"/>\n"
        "<object type=\"Bridge\" bridge_type=\"0-1\">\n"
        "<object type=\"Bridge\" bridge_type=\"1-1\" pci_type=\"0604 [8086:0e04]\">\n"
        "<object type=\"PCIDev\" pci_type=\"%s\" pci_link_speed=\"7.876923\"/>\n"
        "</object></object></object>\n";
    gp_strings *pool = test_pool();
    const char *text =
        gp_string(pool, "<topology><object type=\"Machine\">%s%s</object></topology>",
                  changed(NODE, "%s", "0280 [15b3:1003]"), changed(NODE, "%s", "0302 [10de:1023]"));
    /* A ConnectX-3 has eight lanes, so its link is not gen2 x16. */
    CHECK_SETTINGS(paste(text), "sockets=2 hca=connectx-3 pcie=gen3x8 server-placement=SYS "
                                "server-adapters-per-switch=0 gpu=");
}

TEST(import_servers, faulty_xml_is_refused_with_its_line)
{
    CHECK_CONTAINS(paste_refusal("<system version=\"1\">\n<cpu numaid=0>\n"),
                   ":2: the XML is malformed");
    CHECK_CONTAINS(paste_refusal("<system version=\"1\">\n<cpu numaid=\"0\">\n"), "cut short");
    CHECK_CONTAINS(paste_refusal("<?xml version=\"1.0\"?>\n<graphs/>\n"), "is a <graphs>");
    CHECK_CONTAINS(paste_refusal("<topology version=\"4.0\"/>\n"), "format 4");
    CHECK_CONTAINS(paste_refusal("<!DOCTYPE topology [\n<!ENTITY a \"b\">]>\n<topology/>\n"),
                   ":2: the XML declares an entity");
    const char *deep = "<system>";
    for (int i = 0; i < 64; i++)
        deep = gp_string(test_pool(), "%s<pci>", deep);
    CHECK_CONTAINS(paste_refusal(deep), "more than 64 deep");
    /* A piece that a mail quotes does not cost the rest. */
    const gp_import *import = paste("LnkSta: Speed 8GT/s, Width x8\n<system version=\"1\">\n...\n"
                                    "$ ibstatus\nrate: 100 Gb/sec (4X EDR)\n");
    CHECK_SETTINGS(import, "pcie=gen3x8 link=4xEDR");
    CHECK(warns(import, "cut short"));
}

TEST(import_servers, a_matrix_may_be_quoted_and_wrapped)
{
    const char *text = "> GPU0 GPU1 GPU2 GPU3 NIC0 NIC1\n> NIC2 CPU Affinity\n"
                       "> GPU0 X NV4 NV4 NV4 PXB PXB\n> SYS 0-7\n"
                       "> GPU1 NV4 X NV4 NV4 PXB PXB\n> SYS 0-7\n"
                       "> GPU2 NV4 NV4 X NV4 SYS SYS\n> NODE 8-15\n"
                       "> GPU3 NV4 NV4 NV4 X SYS SYS\n> NODE 8-15\n"
                       "> NIC0 PXB PXB SYS SYS X PXB\n> SYS\n"
                       "> NIC1 PXB PXB SYS SYS PXB X\n> SYS\n"
                       "> NIC2 SYS SYS NODE NODE SYS SYS\n> X\n";
    CHECK_SETTINGS(paste(text), "sockets=2 server-gpus=4 server-adapters=2 "
                                "server-adapters-per-switch=2 server-placement=PXB");
    /* Two NICs that are nearer to each other than to any GPU are the ports of one card. */
    CHECK_SETTINGS(paste(changed(changed(text, "X PXB\n", "X PIX\n"), "PXB X\n", "PIX X\n")),
                   "server-adapters=1 server-adapters-per-switch=1 ports=");
    CHECK_CONTAINS(paste_refusal(changed(text, "GPU1 NV4 X", "GPU1 X")),
                   "row GPU1 has 'X' under GPU0");
    CHECK_CONTAINS(paste_refusal("GPU0 GPU1 CPU Affinity\nGPU0 X SYS 0-7\n"), "row for GPU1");
}

static const char TREE[] =
    "-+-[0000:80]-+-01.0-[81-84]----00.0-[82-84]--+-00.0-[83]--+-00.0  Mellanox Technologies "
    "Device 1021\n"
    " |           |                               |            \\-00.1  Mellanox Technologies "
    "Device 1021\n"
    " |           |                               \\-01.0-[84]----00.0  NVIDIA Corporation Device "
    "2335\n"
    " |           \\-02.0-[85]----00.0  NVIDIA Corporation Device 22a3\n"
    " \\-[0000:00]-+-00.0  Intel Corporation Ice Lake Memory Map/VT-d\n"
    "             \\-1c.0-[01]----00.0  Intel Corporation I210 Gigabit Network Connection\n";

static const char *acs_of(const char *address, char sign)
{
    return gp_string(test_pool(),
                     "%s PCI bridge: PLX\n\tACSCap: ReqRedir+\n\tACSCtl: SrcValid+ ReqRedir%c\n",
                     address, sign);
}

TEST(import_servers, lspcis_tree_joins_functions_and_knows_a_gpu_from_an_nvswitch)
{
    const gp_import *import = paste(TREE);
    CHECK_SETTINGS(import, "hca=connectx-7 gpu=h200 server-gpus=1 server-adapters=1 "
                           "server-adapters-per-switch=1 server-placement=PIX sockets= host=");
    CHECK(warns(import, "does not show sockets"));
    const char *second = strchr(TREE, '\n') + 1;
    CHECK_CONTAINS(paste_refusal(gp_string(test_pool(), "-+-[0000:80]-+-00.0  Intel\n%s", second)),
                   ":2: this line does not fit");
}

TEST(import_servers, acs_counts_only_between_an_adapter_and_its_gpu)
{
    gp_strings *pool = test_pool();
    const char *elsewhere =
        gp_string(pool, "%s%s%s", TREE, acs_of("80:01.0", '+'), acs_of("82:00.0", '-'));
    CHECK_SETTINGS(paste(elsewhere), "acs=no");
    CHECK_SETTINGS(paste(gp_string(pool, "%s%s", elsewhere, acs_of("82:01.0", '+'))), "acs=yes");
    CHECK_SETTINGS(paste("ACSCtl: SrcValid- ReqRedir-\nACSCtl: SrcValid+ ReqRedir+\n"), "acs=yes");
    CHECK_SETTINGS(paste("ACSCtl: SrcValid+ ReqRedir- CmpltRedir-\n"), "acs=no");
}

TEST(import_servers, lspcis_whole_list_is_a_topology_and_a_part_of_it_is_not)
{
    static const char BRIDGES[] =
        "00:01.0 PCI bridge: Intel\nBus: primary=00, secondary=01, subordinate=04\n"
        "LnkSta: Speed 16GT/s, Width x16\nACSCtl: ReqRedir+\n"
        "01:00.0 PCI bridge: PLX\nBus: primary=01, secondary=02, subordinate=04\n"
        "LnkSta: Speed 32GT/s, Width x16\n" /* the narrower link above it counts */
        "02:00.0 PCI bridge: PLX\nBus: primary=02, secondary=03, subordinate=03\nACSCtl: "
        "ReqRedir-\n"
        "02:01.0 PCI bridge: PLX\nBus: primary=02, secondary=04, subordinate=04\n";
    static const char DEVICES[] =
        "03:00.0 Infiniband controller: Mellanox Technologies MT28908 Family [ConnectX-6]\n"
        "03:00.1 Infiniband controller: Mellanox Technologies MT28908 Family [ConnectX-6]\n"
        "04:00.0 3D controller: NVIDIA Corporation GA100 [A100 PCIe 80GB]\n";
    CHECK_SETTINGS(paste(gp_string(test_pool(), "%s%s", BRIDGES, DEVICES)),
                   "gpu=a100 server-adapters=1 server-placement=PIX server-uplink=gen4x16 acs=no");
    CHECK_SETTINGS(paste(DEVICES), "hca=connectx-6 server-adapters= server-gpus=");
}

TEST(import_servers, mlxlink_counts_a_cards_links)
{
    static const char LINK[] =
        "PCIe Operational (Enabled) Info\nDepth, pcie index, node : 0, 0, 0\n"
        "Link Speed Active (Enabled) : 8G-Gen 3 (8G-Gen 3)\n"
        "Link Width Active (Enabled) : 16X (16X)\n";
    CHECK_SETTINGS(paste(gp_string(test_pool(), "%s%s", LINK, LINK)), "pcie=gen3x16 pcie-links=");
    CHECK_SETTINGS(paste(gp_string(test_pool(), "$ mlxlink -d mlx5_0 --port_type PCIE\n%s%s", LINK,
                                   changed(LINK, "0, 0, 0", "0, 1, 0"))),
                   "pcie=gen3x16 pcie-links=2");
}

TEST(import_servers, a_dumps_card_for_sockets_is_no_adapter)
{
    const gp_import *import = paste(
        "<system version=\"1\"><cpu numaid=\"0\" familyid=\"143\" modelid=\"49\">\n"
        "<pci busid=\"0000:01:00.0\" class=\"0x020000\" link_speed=\"5 GT/s\" link_width=\"1\">\n"
        "<nic><net name=\"eno1\" speed=\"1000\" port=\"0\"/></nic></pci>\n"
        "<pci busid=\"0000:02:00.0\" class=\"0x020000\" link_speed=\"16 GT/s\" link_width=\"8\">\n"
        "<nic><net name=\"mlx5_bond_0\" speed=\"100000\" port=\"1\"/></nic></pci>\n"
        "<pci busid=\"0000:03:00.0\"><gpu dev=\"0\"/></pci></cpu></system>\n");
    CHECK_SETTINGS(import, "host=epyc-rome server-adapters=1 pcie=gen4x8 link=100GbE ports=2 "
                           "server-gpus=1 server-placement=NODE sockets=");
}
