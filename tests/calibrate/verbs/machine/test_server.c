/* The whole node, from hwloc's tree. */
#include <stdio.h>

#include "tests/calibrate/verbs/written_node.h"

#if GP_VERBS
#include "calibrate/verbs/machine/server.h"

#define PLX "10b5:8747"
#define CONNECTX_6 "15b3:101b"
/* A switch on the buses from d0 on, with an A100 and two adapters. */
#define SWITCH(d, first, second)                                                                   \
    XML_ROOT_BUS(                                                                                  \
        d "0-" d "5",                                                                              \
        XML_BRIDGE(                                                                                \
            d "0:01.0", "1022:1483", d "1-" d "5",                                                 \
            XML_BRIDGE(d "1:00.0", PLX, d "2-" d "5",                                              \
                       XML_BRIDGE(d "2:00.0", PLX, d "3-" d "3", XML_GPU(d "3:00.0", "10de:20b2")) \
                           XML_BRIDGE(d "2:01.0", PLX, d "4-" d "4",                               \
                                      XML_CARD(d "4:00.0", CONNECTX_6, first))                     \
                               XML_BRIDGE(d "2:02.0", PLX, d "5-" d "5",                           \
                                          XML_CARD(d "5:00.0", CONNECTX_6, second)))))

/* Each socket has such a switch, and the second also a ConnectX-5 on a root port. */
static const char *const DEVICES[5] = {
    [0] = SWITCH("1", "mlx5_0", "mlx5_1"),
    [2] = SWITCH("8", "mlx5_2", "mlx5_3"),
    [3] = XML_ROOT_BUS("c0-c1", XML_BRIDGE("c0:01.0", "1022:1483", "c1-c1",
                                           XML_CARD("c1:00.0", "15b3:1017", "mlx5_4")))};

typedef struct server_case {
    bool is_whole;
    gp_picked_ports picked;
    const char *hca;
    size_t readable_bytes;
    uint8_t acs_control;
    uint64_t guids[5];
} server_case;

static gp_settings describe(server_case given, gp_warnings *warnings)
{
    static const char *const FUNCTIONS[] = {"0:01.0", "1:00.0", "2:00.0", "2:01.0",
                                            "2:02.0", "4:00.0", "5:00.0"};
    const gp_text sysfs = sysfs_make();
    for (size_t i = 0; i < 2 * GP_COUNT(FUNCTIONS); i++) {
        const gp_text folder = gp_text_of(PCI("%c%s"), "18"[i % 2], FUNCTIONS[i / 2]);
        sysfs_put_link(&sysfs, folder.text, "16.0 GT/s PCIe", i / 2 < 2 ? "8" : "16");
        sysfs_put_config(&sysfs, folder.text, given.readable_bytes, given.acs_control);
    }
    gp_port_candidate ports[5];
    for (size_t i = 0; i < GP_COUNT(ports); i++) {
        ports[i] =
            (gp_port_candidate){.port = {1, .state = GP_PORT_UP}, .card_guid = given.guids[i]};
        snprintf(ports[i].device, sizeof ports[i].device, "mlx5_%zu", i);
    }
    gp_machine machine = machine_of(&sysfs, DEVICES);
    gp_settings inventory = {0};
    gp_settings_put_name(&inventory, GP_SET_HCA, given.hca ? given.hca : "connectx-6",
                         GP_FROM_INVENTORY);
    gp_error error;
    REQUIRE_OK(gp_describe_server(&machine, test_catalogue(),
                                  (gp_server_ports){ports, GP_COUNT(ports), &given.picked},
                                  given.is_whole, &inventory, warnings, &error));
    gp_machine_close(&machine);
    sysfs_remove(&sysfs);
    return inventory;
}

static void check_settings(const gp_settings *found, const char *expected)
{
    const gp_settings wanted = test_settings("%s", expected);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        CHECK_TEXT(gp_text_of("%s=%s", gp_setting_name(setting).text,
                              gp_settings_text(found, setting).text)
                       .text,
                   gp_text_of("%s=%s", gp_setting_name(setting).text,
                              gp_settings_text(&wanted, setting).text)
                       .text);
}

TEST(verbs_server, a_probe_gives_the_whole_node)
{
    gp_warnings warnings = {0};
    const gp_settings found = describe((server_case){true, .readable_bytes = 4096}, &warnings);
    check_settings(
        &found, "hca=connectx-6 host=epyc-milan sockets=2 gpu=a100 server-gpus=2 server-adapters=4 "
                "server-adapters-per-switch=2 server-uplink=gen4x8 server-placement=PIX acs=no");
    REQUIRE(warnings.count == 1);
    CHECK_CONTAINS(warnings.text[0], "mlx5_4");
}

/* Bit 0 of the control only validates the source; bit 2 redirects requests. */
TEST(verbs_server, acs_is_read_where_it_can_be)
{
    gp_settings found =
        describe((server_case){true, .readable_bytes = 4096, .acs_control = 0x05}, NULL);
    CHECK_TEXT(gp_settings_text(&found, GP_SET_ACS).text, "yes");
    found = describe((server_case){true, .readable_bytes = 4096, .acs_control = 0x01}, NULL);
    CHECK_TEXT(gp_settings_text(&found, GP_SET_ACS).text, "no");
    for (size_t bytes = 64; bytes <= 256; bytes *= 4) {
        gp_warnings warnings = {0};
        found =
            describe((server_case){true, .readable_bytes = bytes, .acs_control = 0x05}, &warnings);
        CHECK(!gp_settings_has(&found, GP_SET_ACS));
        REQUIRE(warnings.count == 2);
        CHECK_CONTAINS(warnings.text[1], "could not read acs");
    }
}

TEST(verbs_server, cards_of_one_system_image_are_the_links_of_one_adapter)
{
    const gp_settings found = describe((server_case){true, .guids = {7, 8, 7, 8, 9}}, NULL);
    CHECK_EQUAL(found.number[GP_SET_PCIE_LINKS], 2);
    CHECK_EQUAL(found.number[GP_SET_SERVER_ADAPTERS], 2);
}

TEST(verbs_server, a_run_gives_the_layout_of_the_adapters_that_it_uses)
{
    server_case given = {.picked = {{0, 2}, 2, {2, 1, 1}}};
    gp_settings found = describe(given, NULL);
    check_settings(&found,
                   "hca=connectx-6 host=epyc-milan sockets=2 server-gpus=0 server-adapters=2 "
                   "server-adapters-per-switch=1 server-uplink=gen4x8");
    given.picked.indexes[1] = 1;
    CHECK_EQUAL(describe(given, NULL).number[GP_SET_SERVER_ADAPTERS_PER_SWITCH], 2);
}

TEST(verbs_server, an_adapter_that_is_no_rail_is_described_alone)
{
    gp_warnings warnings = {0};
    const gp_settings found =
        describe((server_case){true, {{4}, 1, {1, 1, 1}}, .hca = "connectx-5"}, &warnings);
    check_settings(&found,
                   "hca=connectx-5 host=epyc-milan sockets=2 server-gpus=0 server-adapters=1 "
                   "server-adapters-per-switch=0");
    REQUIRE(warnings.count == 1);
    CHECK_CONTAINS(warnings.text[0], "mlx5_4 is not one of the server's connectx-6 adapters");
}
#endif
