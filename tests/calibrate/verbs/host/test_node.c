#include <stdio.h>
#include <string.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/static_rate.h"
#include "calibrate/verbs/host/ports.h"
#include "model/evidence/measurements.h"
#include "tests/check.h"

#if GP_VERBS
#include <infiniband/verbs.h>
#endif

static gp_text link_of(unsigned speed_code, unsigned width_code, bool is_ethernet)
{
    gp_host_port port = {.link = gp_link_of_codes(speed_code, width_code)};
    if (is_ethernet)
        gp_port_set_ethernet(&port, gp_link_advertised_bps(port.link) / 1e9, 0, false);
    return port.link.width ? gp_link_text(port.link) : (gp_text){"none"};
}

/* The codes are those that ibv_devinfo decodes. */
TEST(verbs_node, port_codes_name_links)
{
    static const char *const BY_BIT[] = {"4xSDR", "4xDDR", "4xQDR", "4xFDR10", "4xFDR",
                                         "4xEDR", "4xHDR", "4xNDR", "4xXDR",   "none"};
    for (unsigned bit = 0; bit < GP_COUNT(BY_BIT); bit++)
        CHECK_TEXT(link_of(1U << bit, 2, false).text, BY_BIT[bit]);
    CHECK_TEXT(link_of(64, 16, false).text, "2xHDR");
    CHECK_TEXT(link_of(4, 1, false).text, "1xQDR");
    CHECK_TEXT(link_of(2, 8, false).text, "12xDDR");
    CHECK_TEXT(link_of(0, 2, false).text, "none");
    CHECK_TEXT(link_of(4, 32, false).text, "none");

    CHECK_TEXT(link_of(4, 2, true).text, "40GbE"); /* not QDR's 32 Gb/s */
    CHECK_TEXT(link_of(32, 1, true).text, "25GbE");
    CHECK_TEXT(link_of(16, 2, true).text, "56GbE");
    CHECK_TEXT(link_of(64, 16, true).text, "100GbE");
    CHECK_TEXT(link_of(128, 2, true).text, "400GbE");
}

TEST(verbs_node, static_rates_are_net_of_their_own_line_coding)
{
    const gp_link edr = {GP_EDR, 4}, fdr10 = {GP_FDR10, 4};
    CHECK_EQUAL(gp_static_rate_bps(0, edr), 0);
    CHECK_EQUAL(gp_static_rate_bps(63, edr), 0);
    CHECK_NEAR(gp_static_rate_bps(3, edr), 8e9, 1e-9);
    CHECK_NEAR(gp_static_rate_bps(7, edr), 32e9, 1e-9);
    CHECK_NEAR(gp_static_rate_bps(7, fdr10), 40e9, 1e-9);
    CHECK_NEAR(gp_static_rate_bps(12, edr), 54.545e9, 1e-4);
    CHECK_NEAR(gp_static_rate_bps(20, edr), 50e9, 1e-9);
    CHECK_NEAR(gp_static_rate_bps(7, (gp_link){GP_ETHERNET, 100}), 40e9, 1e-9);

    uint32_t code = 0;
    gp_error error;
    CHECK(gp_static_rate_find(16e9, edr, &code, &error) == GP_OK && code == 6);
    CHECK(gp_static_rate_find(7e9, edr, &code, &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "the nearest rate-limit is 8.00 Gb/s");
}

#if GP_VERBS
/* libibverbs gives the signalling rate; the codings are 8b/10b, 64b/66b and HDR's 50/53.125. */
TEST(verbs_node, static_rates_agree_with_libibverbs)
{
    for (uint32_t code = IBV_RATE_2_5_GBPS; code <= IBV_RATE_600_GBPS; code++) {
        const double coding = code <= IBV_RATE_120_GBPS  ? 0.8
                              : code <= IBV_RATE_28_GBPS ? 64.0 / 66
                                                         : 50 / 53.125;
        CHECK_NEAR(gp_static_rate_bps(code, (gp_link){GP_NDR, 4}),
                   1e6 * ibv_rate_to_mbps((enum ibv_rate)code) * coding, 1e-3);
    }
}
#endif

/* The picked port's index, or the refusal. */
static gp_error pick(const gp_port_candidate *ports, size_t count, const char *device,
                     uint32_t port)
{
    gp_port_name choice = {.port = port};
    snprintf(choice.device, sizeof choice.device, "%s", device);
    size_t picked;
    gp_error error;
    if (gp_port_pick(ports, count, &choice, false, &picked, &error) == GP_OK)
        gp_error_set(&error, "%zu", picked);
    return error;
}

TEST(verbs_node, a_port_is_picked_only_where_one_is_meant)
{
    gp_port_candidate ports[] = {{.device = "mlx4_0", .port.number = 1, .why_unusable = "down"},
                                 {.device = "mlx4_0", .port.number = 2},
                                 {.device = "mlx5_0", .port.number = 1}};
    CHECK_TEXT(pick(ports, 2, "", 0).message, "1");
    CHECK_TEXT(pick(ports, 3, "mlx4_0", 0).message, "1");
    CHECK_TEXT(pick(ports, 3, "", 1).message, "2");
    CHECK_TEXT(pick(ports, 3, "mlx4_0", 1).message, "no usable port: mlx4_0:1 is down");
    CHECK_CONTAINS(pick(ports, 3, "qib0", 0).message, "no port matches");
    CHECK_CONTAINS(pick(ports, 3, "", 0).message,
                   "--device mlx4_0:2. mlx4_0:2 is up (InfiniBand, speed unknown), mlx5_0:1 is up");
    ports[2].has_address = true;
    CHECK_TEXT(pick(ports, 3, "", 0).message, "2");
    CHECK_TEXT(pick(ports, 3, "mlx4_0", 0).message, "1");
}

TEST(verbs_node, a_management_port_is_not_taken_for_the_fabric)
{
    gp_port_candidate ports[] = {
        {.device = "mlx5_2",
         .port = {1, .layer = GP_LAYER_ETHERNET, .link = {GP_ETHERNET, 100}},
         .has_address = true},
        {.device = "mlx5_0", .port = {1, .link = {GP_FDR, 4}}}};
    CHECK_CONTAINS(pick(ports, 2, "", 0).message,
                   "--device mlx5_0:1. mlx5_2:1 is up (RoCE, 100GbE), mlx5_0:1 is up (InfiniBand, "
                   "4xFDR)");
    CHECK_TEXT(pick(ports, 2, "mlx5_2", 0).message, "0");
    ports[1].why_unusable = "down";
    CHECK_TEXT(pick(ports, 2, "", 0).message, "0");
    ports[1].port.awaits_manager = true;
    CHECK_CONTAINS(pick(ports, 2, "", 0).message, "--device mlx5_0:1");

    ports[1] = (gp_port_candidate){
        .device = "mlx5_0", .port = {1, .layer = GP_LAYER_ETHERNET, .link = {GP_ETHERNET, 400}}};
    CHECK_CONTAINS(pick(ports, 2, "", 0).message, "--device mlx5_0:1");
    ports[1].port.link.width = 100;
    CHECK_TEXT(pick(ports, 2, "", 0).message, "0");
}

TEST(verbs_node, only_connectx_3_keeps_below_its_active_mtu)
{
    gp_verbs_node node = {.mtu_bytes = 4096, .inventory = test_settings("hca=connectx-3")};
    CHECK_EQUAL(gp_verbs_node_usual_mtu(&node, test_catalogue()), 2048);
    node.mtu_bytes = 1024;
    CHECK_EQUAL(gp_verbs_node_usual_mtu(&node, test_catalogue()), 1024);
    node = (gp_verbs_node){.mtu_bytes = 4096, .inventory = test_settings("hca=connectx-5")};
    CHECK_EQUAL(gp_verbs_node_usual_mtu(&node, test_catalogue()), 4096);
    node.inventory = (gp_settings){0};
    CHECK_EQUAL(gp_verbs_node_usual_mtu(&node, test_catalogue()), 4096);
}

/* Two dual-port cards with a virtual function, a card with two links, and a management port. */
#define HDR(name, guid, address)                                                                   \
    {                                                                                              \
        .device = {name}, .port = {1, .link = {GP_HDR, 4}}, .card_guid = (guid), .pci = {          \
            address                                                                                \
        }                                                                                          \
    }
static const gp_port_candidate SERVER[] = {
    {.device = "e",
     .port = {1, .layer = GP_LAYER_ETHERNET, .link = {GP_ETHERNET, 400}, .members = 2},
     .has_address = true},
    HDR("a", 1, "0000:10:00.0"),
    HDR("b", 1, "0000:10:00.1"),
    HDR("v", 1, "0000:10:00.0"),
    HDR("c", 2, "0000:20:00.0"),
    HDR("d", 2, "0000:20:00.1"),
    HDR("p", 3, "0000:30:00.0"),
    HDR("q", 3, "0000:30:00.1"),
    HDR("r", 3, "0000:b0:00.0"),
    HDR("s", 3, "0000:b0:00.1")};

/* "ADAPTERSxPORTSxLINKS", and the devices in the order of dealing. Each name is a letter. */
static gp_error pick_several(const char *names, gp_port_counts wanted)
{
    gp_port_choice choice = {.name_count = *names ? strlen(names) : 1, .wanted = wanted};
    for (size_t i = 0; names[i]; i++)
        choice.names[i].device[0] = names[i];
    gp_picked_ports picked;
    gp_error error;
    if (gp_ports_pick(SERVER, GP_COUNT(SERVER), &choice, &picked, &error) != GP_OK)
        return error;
    char order[GP_VERBS_MOST_PORTS + 1] = "";
    for (size_t i = 0; i < picked.count; i++)
        order[i] = SERVER[picked.indexes[i]].device[0];
    gp_error_set(&error, "%ux%ux%u %s", picked.counts.adapters, picked.counts.ports,
                 picked.counts.links, order);
    return error;
}

TEST(verbs_node, named_ports_are_counted_and_dealt_adapters_first)
{
    const gp_port_counts none = {0};
    CHECK_TEXT(pick_several("ba", none).message, "1x2x1 ba");
    CHECK_TEXT(pick_several("ad", none).message, "2x1x1 ad");
    CHECK_TEXT(pick_several("abcd", none).message, "2x2x1 acbd");
    CHECK_TEXT(pick_several("pr", none).message, "1x1x2 pr");
    CHECK_TEXT(pick_several("ps", none).message, "1x2x2 ps");
    CHECK_TEXT(pick_several("pqrs", none).message, "1x2x2 psrq");
    CHECK_TEXT(pick_several("e", none).message, "1x2x1 e");
    CHECK_CONTAINS(pick_several("abc", none).message, "as many ports of each adapter");
    CHECK_CONTAINS(pick_several("abpr", none).message, "as many ports of each adapter");
    CHECK_CONTAINS(pick_several("aa", none).message, "twice");
    CHECK_CONTAINS(pick_several("av", none).message, "twice");
    CHECK_CONTAINS(pick_several("az", none).message, "no port matches");
}

TEST(verbs_node, wanted_ports_are_taken_from_the_fabric)
{
    CHECK_TEXT(pick_several("", (gp_port_counts){2, 1, 1}).message, "2x1x1 ac");
    CHECK_TEXT(pick_several("", (gp_port_counts){1, 2, 1}).message, "1x2x1 ab");
    CHECK_TEXT(pick_several("", (gp_port_counts){8, 2, 1}).message, "3x2x1 acpbdq");
    CHECK_TEXT(pick_several("c", (gp_port_counts){2, 2, 1}).message, "1x1x1 c");
}

TEST(verbs_node, several_ports_have_the_least_of_their_limits)
{
    gp_verbs_node node = {
        "n", "a", 1, 1, .mtu_bytes = 4096, .inventory = test_settings("link=HDR")};
    gp_verbs_node other = {
        "n", "b", 2, 1, .mtu_bytes = 1024, .inventory = test_settings("link=EDR")};
    gp_warnings warnings = {0};
    gp_error error;
    REQUIRE_OK(gp_verbs_node_join(&node, &other, &warnings, &error));
    CHECK_TEXT(gp_verbs_node_text(&node).text, "n a:1,b:2");
    CHECK(node.port_count == 2 && node.mtu_bytes == 1024 && warnings.count == 1);
    CHECK_CONTAINS(warnings.text[0], "b has link '4xEDR'");
    other.addressing = GP_BY_IPV4;
    CHECK(gp_verbs_node_join(&node, &other, NULL, &error) == GP_INVALID);
}

TEST(verbs_node, a_long_list_of_ports_says_that_it_is_cut)
{
    gp_port_candidate ports[64] = {0};
    for (size_t i = 0; i < GP_COUNT(ports); i++)
        snprintf(ports[i].device, sizeof ports[i].device, "mlx5_%zu", i);
    CHECK_CONTAINS(pick(ports, GP_COUNT(ports), "", 0).message, "), and ");
}

TEST(verbs_node, two_inventories_give_the_slower_path_and_each_end)
{
    const gp_verbs_node nodes[] = {
        {.inventory = test_settings("link=EDR hca-vls=8 pcie=gen3x16 mps=256")},
        {.inventory = test_settings("link=FDR hca-vls=4 pcie=gen3x8")}};
    gp_warnings warnings = {0};
    const gp_settings both = gp_verbs_nodes_settings(nodes, &warnings);
    CHECK_TEXT(gp_settings_text(&both, GP_SET_LINK).text, "4xFDR");
    CHECK_TEXT(gp_settings_text(&both, GP_SET_HCA_VLS).text, "8");
    CHECK_TEXT(gp_settings_text(&both, gp_setting_at(GP_SET_HCA_VLS, GP_PEER)).text, "4");
    CHECK_TEXT(gp_settings_text(&both, GP_SET_PCIE).text, "gen3x16");
    CHECK_TEXT(gp_settings_text(&both, gp_setting_at(GP_SET_PCIE, GP_PEER)).text, "gen3x8");
    CHECK(!gp_settings_has(&both, GP_SET_PACKET_OVERHEAD));
    CHECK_CONTAINS(warnings.text[0], "link 4xEDR and 4xFDR; the path has the lesser");
}

TEST(verbs_node, addressing_sets_the_headers_and_must_match)
{
    gp_verbs_node nodes[] = {{.addressing = GP_BY_LID}, {.addressing = GP_BY_GLOBAL_ROUTE}};
    gp_error error;
    CHECK(gp_verbs_nodes_check(nodes, &error) == GP_OK);
    CHECK_EQUAL(gp_verbs_nodes_settings(nodes, NULL).number[GP_SET_PACKET_OVERHEAD], 28 + 40);
    nodes[0].addressing = nodes[1].addressing = GP_BY_IPV6;
    gp_settings settings = gp_verbs_nodes_settings(nodes, NULL);
    CHECK_EQUAL(settings.number[GP_SET_PACKET_OVERHEAD], 102);
    gp_addressing_record(GP_BY_ROCE_V1, &settings);
    CHECK(!gp_settings_has(&settings, GP_SET_PACKET_OVERHEAD));
    CHECK_TEXT(gp_settings_text(&settings, GP_SET_ROCE).text, "v1");

    nodes[1].addressing = GP_BY_IPV4;
    CHECK(gp_verbs_nodes_check(nodes, &error) == GP_FAILED);
    CHECK_CONTAINS(error.message, "--gid-index");
}

TEST(verbs_node, only_a_port_to_itself_is_loopback)
{
    gp_verbs_node nodes[] = {{"a", "mlx4_0", 1, .guid = 7}, {"container", "mlx4_0", 1, .guid = 7}};
    CHECK_EQUAL(gp_verbs_nodes_flags(nodes), GP_RUN_LOOPBACK);
    nodes[1].port = 2;
    CHECK_EQUAL(gp_verbs_nodes_flags(nodes), 0);
    nodes[1].port = 1;
    nodes[0].guid = nodes[1].guid = 0; /* virtual functions that were given none */
    CHECK_EQUAL(gp_verbs_nodes_flags(nodes), 0);
    nodes[1].is_software = true;
    CHECK_EQUAL(gp_verbs_nodes_flags(nodes), GP_RUN_SOFTWARE_ROCE);
}
