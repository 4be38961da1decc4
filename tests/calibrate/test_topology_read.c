#include <string.h>

#include "calibrate/import/topology/read.h"
#include "model/cluster/names.h"
#include "tests/check.h"

/* One fabric in every layout: two switches joined at 1xSDR, "n1" on both of them, "n2" on one. */
static const char DISCOVERED[] =
    "# Topology file\n\nvendid=0x2c9\ndevid=0xbd36\n"
    "Switch\t36 \"S-00000000000000a0\"\t\t# \"east\" base port 0 lid 1 lmc 0\n"
    "[1]\t\"H-0000000000000010\"[1](11) \t\t# \"n1 HCA-1\" lid 11 4xQDR\n"
    "[2]\t\"H-0000000000000020\"[1](21) \t\t# \"n2 HCA-1\" lid 21 4xFDR10 s=4 w=2 v=4\n"
    "[17][ext 3]\t\"S-00000000000000b0\"[18][ext 4]\t\t# \"west\" lid 2 1xSDR\n\n"
    "Switch\t36 \"S-00000000000000b0\"\t\t# \"west\" base port 0 lid 2 lmc 0\n"
    "[1]\t\"H-0000000000000010\"[2](12) \t\t# \"n1 HCA-1\" lid 12 4xQDR\n\n"
    "vendid=0x2c9\ndevid=0x1003\nCa\t2 \"H-0000000000000020\"\t\t# \"n2 HCA-1\"\n"
    "[1](21) \t\"S-00000000000000a0\"[2]\t\t# lid 21 lmc 0 \"east\" lid 1 4xFDR10\n";

static const char PORTS[] =
    "SW  1 17 0x00000000000000a0 1x SDR - SW  2 18 0x00000000000000b0 ( 'east' - 'west' )\n"
    "CA 12  2 0x0000000000000012 4x QDR - SW  2  1 0x00000000000000b0 ( 'n1 HCA-1' - 'west' )\n"
    "CA 21  1 0x0000000000000021 4x FDR10 - SW 1 2 0x00000000000000a0 ( 'n2 HCA-1' - 'east' )\n"
    "CA 11  1 0x0000000000000011 4x QDR - SW  1  1 0x00000000000000a0 ( 'n1 HCA-1' - 'east' )\n"
    "SW  1 30 0x00000000000000a0 4x ???                                  'east'\n";

static const char LINK_INFO[] =
    "CA: n1 HCA-1:\n"
    "  0x0000000000000011 11  1[  ] ==( 4X 10.0 Gbps Active/  LinkUp)==>  1  1[  ] \"east\" ( )\n"
    "  0x0000000000000012 12  2[  ] ==( 4X 10.0 Gbps Active/  LinkUp)==>  2  1[  ] \"west\" ( )\n"
    "Switch: 0x00000000000000a0 east:\n"
    "  1  2[  ] ==( 4X 10.0 Gbps (FDR10) Active/  LinkUp)==>  21  1[  ] \"n2 HCA-1\" ( )\n"
    "  1  3[  ] ==(                Down/ Polling)==>             [  ] \"\" ( )\n"
    "  1 17[  ] ==( 1X 2.5 Gbps Active/  LinkUp)==>  2 18[  ] \"west\" (Could be 4X Could be 10.0 "
    "Gbps)\n";

static const char LINK_LINES[] =
    "0xa0 \"   east\" 1 1[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==> 0x11 11 1[  ] \"n1 HCA-1\" ( )\n"
    "0xb0 \"   west\" 2 1[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==> 0x12 12 2[  ] \"n1 HCA-1\" ( )\n"
    "0x21 \"n2 HCA-1\" 21 1[  ] ==( 4X 10.3125 Gbps Active/ LinkUp)==> 0xa0 1 2[  ] \"east\" ( )\n"
    "0xa0 \"   east\" 1 17[  ] ==( 1X 2.5 Gbps Active/ LinkUp)==> 0xb0 2 18[  ] \"west\" ( )\n";

#define END(kind, guid, name, lid, port)                                                           \
    "{ " kind " Ports:24 SystemGUID:00000000000000" guid " NodeGUID:00000000000000" guid           \
    " PortGUID:00000000000000" guid " VenID:000002C9 DevID:673C0000 Rev:000000A0 {" name           \
    "} LID:00" lid " PN:" port " } "
/* clang-format off */
static const char LIST[] =
    END("SW", "a0", "east", "01", "11") END("SW-SM", "b0", "west", "02", "12") "PHY=1x LOG=ACT SPD=2.5\n"
    END("SW", "a0", "east", "01", "01") END("CA", "10", "n1 HCA-1", "0B", "01") "PHY=4x LOG=ACT SPD=10\n"
    END("CA", "10", "n1 HCA-1", "0C", "02") END("SW", "b0", "west", "02", "01") "PHY=4x LOG=ACT SPD=10\n"
    END("CA", "20", "n2 HCA-1", "15", "01") END("SW", "a0", "east", "01", "02") "PHY=4x LOG=ACT SPD=FDR10\n";
/* clang-format on */

static const char *const LAYOUTS[] = {DISCOVERED, PORTS, LINK_INFO, LINK_LINES, LIST};
static const char CABLES[] = "east:1 n1 HCA-1:1 4xQDR; east:2 n2 HCA-1 4xFDR10; "
                             "east:17 west:18 1xSDR; west:1 n1 HCA-1:2 4xQDR; ";

static gp_lines *open_text(const char *text)
{
    gp_error error;
    gp_lines *lines;
    REQUIRE_OK(gp_lines_open_memory("file", text, strlen(text), &lines, &error));
    return lines;
}

static gp_status read_text(const char *text, gp_cluster *topology, gp_error *error)
{
    gp_lines *lines = open_text(text);
    const gp_status status = gp_topology_read(lines, topology, NULL, error);
    gp_lines_close(lines);
    return status;
}

static void check_is_the_fabric(const char *text)
{
    gp_error error;
    gp_cluster topology;
    REQUIRE_OK(read_text(text, &topology, &error));
    gp_text list = {""};
    for (gp_port_id port = 0; port < 2 * topology.cable_count; port += 2)
        list = gp_text_of("%s%s %s %s; ", list.text, gp_port_name(&topology, port).text,
                          gp_port_name(&topology, port + 1).text,
                          gp_link_text(gp_port_cable(&topology, port)->link).text);
    CHECK_TEXT(list.text, CABLES);
    CHECK_EQUAL(topology.switch_count, 2);
    CHECK_EQUAL(topology.adapter_count, 2);
    gp_port_id port;
    REQUIRE_OK(gp_cluster_find_endpoint(&topology, "12", &port, &error));
    CHECK_TEXT(gp_port_name(&topology, port).text, "n1 HCA-1:2");
    gp_cluster_free(&topology);
}

TEST(topology_read, every_layout_gives_the_same_fabric)
{
    for (size_t i = 0; i < GP_COUNT(LAYOUTS); i++)
        check_is_the_fabric(LAYOUTS[i]);
}

TEST(topology_read, a_mailer_may_quote_and_wrap_the_lines)
{
    for (size_t i = 0; i < GP_COUNT(LAYOUTS); i++) {
        for (size_t width = 50; width <= 80; width++) {
            char mail[4096] = "Hello, here it is:\n\n> ";
            size_t length = strlen(mail), column = 0;
            for (const char *at = LAYOUTS[i]; *at; at++) {
                const bool breaks = *at == '\n' || (*at == ' ' && column >= width);
                length += (size_t)sprintf(mail + length, breaks ? "\r\n> " : "%c", *at);
                column = breaks ? 0 : column + 1;
            }
            sprintf(mail + length, "\n\nAny \"ideas\"?\n");
            check_is_the_fabric(mail);
        }
    }
}

TEST(topology_read, what_a_link_could_be_is_kept)
{
    gp_error error;
    gp_cluster topology;
    REQUIRE_OK(read_text(LINK_INFO, &topology, &error));
    CHECK_TEXT(gp_link_text(topology.cables[2].could_be).text, "4xQDR");
    CHECK_EQUAL(topology.cables[0].could_be.width, 0);
    CHECK_EQUAL(topology.unconnected_ports, 1);
    gp_cluster_free(&topology);
}

/* "n1[[(mlx5_0:1)]]": each component's name, and its children in brackets. */
static gp_text tree_text(const gp_hosts *hosts, uint32_t parent)
{
    gp_text text = {""};
    for (uint32_t i = 0; i < hosts->count; i++) {
        const gp_component *child = &hosts->components[i];
        if (child->parent == parent && child->kind == GP_COMPONENT_PORT)
            text = gp_text_of("%s(%s:%u)", text.text, child->name, child->port.number);
        else if (child->parent == parent)
            text = gp_text_of("%s%s[%s]", text.text, child->name, tree_text(hosts, i).text);
    }
    return text;
}

TEST(topology_read, descriptions_name_the_hosts_unless_they_are_the_firmwares)
{
    gp_error error;
    gp_cluster topology;
    REQUIRE_OK(read_text("sysimgguid=0x10\nCa 1 \"H-10\" # \"n1 mlx5_0\"\n[1] \"S-a0\"[1]\n"
                         "Ca 2 \"H-50\" # \"n10 HCA-1\"\n[1] \"S-a0\"[6]\n[2] \"S-a0\"[7]\n"
                         "sysimgguid=0x10\nCa 1 \"H-11\" # \"n1 mlx5_1\"\n[1] \"S-a0\"[2]\n"
                         "sysimgguid=0x20\nCa 1 \"H-20\" # \"n1 mlx5_2\"\n[1] \"S-a0\"[3]\n"
                         "Ca 1 \"H-30\" # \"localhost a\"\n[1] \"S-a0\"[4]\n"
                         "Ca 1 \"H-40\" # \"localhost b\"\n[1] \"S-a0\"[5]\n",
                         &topology, &error));
    CHECK_TEXT(tree_text(&topology.hosts, GP_NO_INDEX).text,
               "[[(localhost a:1)]][[(localhost b:1)]]n1[[(mlx5_0:1)(mlx5_1:1)][(mlx5_2:1)]]"
               "n10[[(HCA-1:1)(HCA-1:2)]]");
    gp_cluster_free(&topology);
}

TEST(topology_read, two_functions_of_a_card_share_it_and_namesakes_are_told_apart)
{
    gp_error error;
    gp_cluster topology;
    REQUIRE_OK(read_text("sysimgguid=0x10\nCa 1 \"H-10\" # \"n1 mlx5_0\"\n[1] \"S-a0\"[1]\n"
                         "sysimgguid=0x10\nCa 1 \"H-11\" # \"n1 mlx5_1\"\n[1] \"S-a0\"[2]\n"
                         "sysimgguid=0x20\nCa 1 \"H-20\" # \"n1 mlx5_2\"\n[1] \"S-a0\"[3]\n"
                         "Ca 1 \"H-30\" # \"plain\"\n[1] \"S-a0\"[4]\n"
                         "Ca 1 \"H-40\" # \"plain\"\n[1] \"S-a0\"[5]\n",
                         &topology, &error));
    REQUIRE(topology.device_count == 6);
    const gp_device *devices = topology.devices;
    CHECK(devices[1].card == devices[2].card && devices[2].card != devices[3].card);
    CHECK_TEXT(topology.devices[5].name, "plain 0x0000000000000040");
    gp_cluster_place place;
    CHECK(gp_cluster_find(&topology, "n1", &place, &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "could be 'n1 mlx5_0' or 'n1 mlx5_1'");
    gp_cluster_free(&topology);
}

TEST(topology_read, damage_is_refused_with_its_line)
{
    static const char *const CASES[][2] = {
        {"hello\n", "holds no fabric"},
        {"[1] \"S-a0\"[1] # \"x\" lid 1 4xQDR\n", "file:1: this port has no"},
        {"Ca 1 \"H-1\" # \"a\"\n[1] \"S-a0\"[1] # \"x\" lid 1 4xZDR\n",
         "file:2: no InfiniBand link"},
        {"Ca 1 \"H-1\" # \"a\"\n[1] \"S-a0\"[1]\n[1] \"S-a0\"[2]\n", "somewhere else on line 2"},
        {"Ca 1 \"H-1\" # \"a\"\n[1] \"S-a", "file:2: this line of ibnetdiscover is cut short"},
        {"0 1[ ] ==( 4X 2.5 Gbps Initialize/ LinkUp)==> 0 1[ ] \"n\" ( )\n", "subnet manager"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        gp_error error;
        gp_cluster topology;
        if (CHECK(read_text(CASES[i][0], &topology, &error) == GP_INVALID))
            CHECK_CONTAINS(error.message, CASES[i][1]);
        gp_cluster_free(&topology);
    }
}

static gp_status read_cables(const char *text, gp_cluster *topology, gp_error *error)
{
    gp_lines *lines = open_text(text);
    const gp_status status = gp_cables_read(lines, topology, NULL, error);
    gp_lines_close(lines);
    return status;
}

TEST(topology_read, later_cable_rows_override_earlier_ones)
{
    gp_error error;
    gp_cluster topology;
    REQUIRE_OK(read_text(DISCOVERED, &topology, &error));
    REQUIRE_OK(read_cables("Our cables\nFrom;To;Length (km);Buffer\neast;;5 m\n"
                           "WEST;0xa0[17];1,5;1MiB\n",
                           &topology, &error));
    CHECK_EQUAL(topology.cables[0].length_m, 5);
    CHECK_EQUAL(topology.cables[2].length_m, 1500);
    CHECK_EQUAL(topology.cables[2].buffer_bytes, 1 << 20);
    CHECK(!topology.cables[3].has_length);
    CHECK(read_cables("from,to,length\nwest,n2,5m\n", &topology, &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "file:2: no cable joins 'west' and 'n2'");
    CHECK(read_cables("from,to,length\nwest,east,1,5km\n", &topology, &error) == GP_INVALID);
    gp_cluster_free(&topology);
}

TEST(topology_read, flows_name_ports_lanes_and_rates)
{
    gp_error error;
    gp_cluster topology;
    REQUIRE_OK(read_text(DISCOVERED, &topology, &error));
    gp_flows flows = {0};
    gp_lines *lines = open_text("src,dst,VL,rate (Gb/s)\nn1:2,n2,3,2.5\nn2,n1\neast,n1\n");
    CHECK(gp_flows_read(lines, &topology, &flows, NULL, &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "file:4: 'east' is a switch");
    REQUIRE(flows.count == 2);
    CHECK_TEXT(gp_port_name(&topology, flows.items[0].from).text, "n1 HCA-1:2");
    CHECK_TEXT(gp_port_name(&topology, flows.items[1].to).text, "n1 HCA-1:1");
    CHECK_EQUAL(flows.items[0].lane, 3);
    CHECK_EQUAL(flows.items[0].rate_limit_bps, 2.5e9);
    gp_lines_close(lines);
    gp_flows_free(&flows);
    gp_cluster_free(&topology);
}
