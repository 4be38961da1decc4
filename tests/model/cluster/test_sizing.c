#include <string.h>

#include "model/catalogue/switch_ports.h"
#include "model/cluster/names.h"
#include "model/cluster/recipe.h"
#include "model/resolve/resolve.h"
#include "tests/check.h"

typedef struct counts {
    uint32_t nodes, rails, ports, oversubscription;
    uint32_t leaves, spines, cores, leaf_spine_cables, spine_core_cables;
} counts;

static void check_counts(const counts *cases, size_t count)
{
    for (const counts *want = cases; want < cases + count; want++) {
        gp_error error;
        gp_tree_size size;
        const gp_tree_need need = {want->nodes, want->rails, want->ports, want->oversubscription,
                                   0};
        REQUIRE_OK(gp_size_tree(need, &size, &error));
        CHECK_THAT(size.leaves == want->leaves && size.spines == want->spines &&
                       size.cores == want->cores &&
                       size.leaf_spine_cables == want->leaf_spine_cables &&
                       size.spine_core_cables == want->spine_core_cables,
                   "%u nodes: %u, %u and %u switches, %u and %u cables", want->nodes, size.leaves,
                   size.spines, size.cores, size.leaf_spine_cables, size.spine_core_cables);
        CHECK_EQUAL(size.host_cables, want->nodes * want->rails);
    }
}

/* NVIDIA's DGX SuperPOD reference architectures: H100 to 127 nodes, and B200 beyond. */
TEST(sizing, the_rule_gives_the_superpod_counts)
{
    static const counts CASES[] = {
        {31, 8, 64, 1, 8, 4, 0, 256, 0},
        {63, 8, 64, 1, 16, 8, 0, 512, 0},
        {95, 8, 64, 1, 24, 16, 0, 768, 0},
        {127, 8, 64, 1, 32, 16, 0, 1024, 0},
        {256, 8, 64, 1, 64, 32, 0, 2048, 0},
        {512, 8, 64, 1, 128, 128, 64, 4096, 4096},
        {1024, 8, 64, 1, 256, 256, 128, 8192, 8192},
        {2048, 8, 64, 1, 512, 512, 256, 16384, 16384},
    };
    check_counts(CASES, GP_COUNT(CASES));
}

TEST(sizing, small_and_oversubscribed_trees_need_fewer_switches)
{
    static const counts CASES[] = {
        {8, 8, 64, 1, 1, 0, 0, 0, 0},
        {16, 8, 64, 1, 4, 2, 0, 4 * 32, 0},     /* two rails on a leaf */
        {192, 8, 64, 3, 32, 8, 0, 32 * 16, 0},  /* 48 down and 16 up */
        {800, 1, 40, 1, 40, 20, 0, 40 * 20, 0}, /* all that two levels of HDR hold */
    };
    check_counts(CASES, GP_COUNT(CASES));
    gp_error error;
    gp_tree_size size;
    CHECK(gp_size_tree((gp_tree_need){16, 1, 4, 1, 0}, &size, &error) == GP_OK); /* 4³ / 4 */
    CHECK(gp_size_tree((gp_tree_need){17, 1, 4, 1, 0}, &size, &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "do not fit in three levels of 4-port switches");
}

static void check_built(const gp_tree_size *size)
{
    gp_error error;
    gp_cluster cluster;
    const gp_text recipe = gp_tree_recipe(&size->need);
    REQUIRE_OK(gp_cluster_generate(recipe.text, &cluster, &error));
    const size_t sites = size->need.long_links ? 2 : 1;
    CHECK_EQUAL(cluster.switch_count, sites * (size->leaves + size->spines + size->cores));
    CHECK_EQUAL(cluster.cable_count,
                sites * (size->host_cables + size->switch_cables) + size->need.long_links);
    for (size_t i = 0; i < cluster.device_count; i++) {
        const gp_port_list ports = gp_device_ports(&cluster, i);
        size_t down = 0;
        for (size_t port = 0; port < ports.count; port++)
            down += !gp_port_device(&cluster, ports.ids[port] ^ 1)->is_switch;
        const double most_down = size->need.oversubscription * (double)(ports.count - down);
        const bool is_leaf = strstr(cluster.devices[i].name, "leaf");
        CHECK_THAT(ports.count <= size->need.switch_ports && (down > 0) == is_leaf &&
                       (size->levels == 1 || (double)down <= most_down),
                   "%s: %s has %zu ports, %zu to hosts", recipe.text, cluster.devices[i].name,
                   ports.count, down);
    }
    gp_cluster_free(&cluster);
}

TEST(sizing, the_recipe_builds_what_was_counted_within_the_ports_and_the_ratio)
{
    uint64_t seed = 1;
    size_t at_level[4] = {0};
    for (int i = 0; i < 400; i++) {
        const gp_tree_need need = {
            1 + (uint32_t)(test_random(&seed) * test_random(&seed) * 60),
            1 + (uint32_t)(test_random(&seed) * 9), 4 + (uint32_t)(test_random(&seed) * 30),
            1 + (int)(test_random(&seed) * 5) / 2.0, i % 3 ? 0 : (uint32_t)i % 7};
        gp_error error;
        gp_tree_size size;
        if (gp_size_tree(need, &size, &error) != GP_OK)
            continue;
        at_level[size.levels]++;
        check_built(&size);
    }
    CHECK(at_level[1] > 10 && at_level[2] > 10 && at_level[3] > 10);
}

TEST(sizing, a_rail_of_neighbouring_nodes_shares_a_leaf)
{
    gp_error error;
    gp_tree_size size;
    gp_cluster cluster;
    REQUIRE_OK(gp_size_tree((gp_tree_need){64, 8, 64, 1, 0}, &size, &error));
    REQUIRE_OK(gp_cluster_of_tree(&size, &cluster, &error));
    static const char *const LEAF_OF[][2] = {
        {"host0 rail3", "leaf3"}, {"host31 rail3", "leaf3"}, {"host32 rail3", "leaf11"}};
    for (size_t i = 0; i < GP_COUNT(LEAF_OF); i++) {
        gp_port_id port = 0;
        REQUIRE_OK(gp_cluster_find_endpoint(&cluster, LEAF_OF[i][0], &port, &error));
        CHECK_TEXT(gp_port_device(&cluster, port ^ 1)->name, LEAF_OF[i][1]);
    }
    gp_cluster_free(&cluster);
}

TEST(sizing, a_switch_has_more_ports_at_a_slower_link)
{
    static const struct {
        const char *settings;
        uint32_t ports;
    } CASES[] = {
        {"link=NDR", 64},
        {"link=NDR200", 128},
        {"link=HDR switch=quantum-2", 64},
        {"link=HDR100", 80},
        {"link=400GbE switch=tomahawk-5", 128},
        {"link=100GbE switch=spectrum-4", 256},
        {"link=200GbE", 64},  /* Spectrum-3 */
        {"link=400GbE", 128}, /* Spectrum-4 */
        {"link=NDR switch-ports=36 switch-split-ports=36", 36},
    };
    const gp_parameter_sources sources = {test_catalogue(), NULL, NULL};
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        gp_error error;
        gp_system system;
        const gp_settings given = test_settings("switches=1 %s", CASES[i].settings);
        REQUIRE_OK(gp_system_resolve(&sources, &given, &system, NULL, &error));
        const uint32_t ports = gp_switch_ports_at(test_catalogue(), &system.settings);
        CHECK_THAT(ports == CASES[i].ports, "%s: %u ports", CASES[i].settings, ports);
    }
}
