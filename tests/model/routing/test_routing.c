#include <stdlib.h>
#include <string.h>

#include "model/cluster/build.h"
#include "model/cluster/names.h"
#include "model/cluster/patterns.h"
#include "model/cluster/recipe.h"
#include "model/routing/routing.h"
#include "tests/check.h"

typedef struct routed {
    gp_cluster cluster;
    gp_flows flows;
    gp_routes routes;
} routed;

static void release(routed *fabric)
{
    gp_cluster_free(&fabric->cluster);
    gp_flows_free(&fabric->flows);
    gp_routes_free(&fabric->routes);
}

static routed route_pattern(const char *recipe, gp_flow_pattern pattern)
{
    gp_error error;
    routed fabric = {0};
    REQUIRE_OK(gp_cluster_generate(recipe, &fabric.cluster, &error));
    REQUIRE_OK(gp_flows_generate(&fabric.flows, &fabric.cluster,
                                 &(gp_flow_recipe){.pattern = pattern, .seed = 1}, &error));
    REQUIRE_OK(gp_routes_find(&fabric.cluster, &fabric.flows, GP_STATIC, &fabric.routes, &error));
    return fabric;
}

static void route_all_pairs(routed *fabric)
{
    gp_error error;
    const gp_cluster *cluster = &fabric->cluster;
    for (gp_port_id from = 0; from < 2 * cluster->cable_count; from++)
        for (gp_port_id to = 0; to < 2 * cluster->cable_count; to++)
            if (from != to && !gp_port_device(cluster, from)->is_switch &&
                !gp_port_device(cluster, to)->is_switch)
                REQUIRE_OK(gp_flows_add(&fabric->flows, cluster, (gp_flow){.from = from, .to = to},
                                        &error));
    REQUIRE_OK(gp_routes_find(cluster, &fabric->flows, GP_STATIC, &fabric->routes, &error));
}

static size_t flows_through(const routed *fabric, gp_port_id port)
{
    size_t count = 0;
    for (size_t flow = 0; flow < fabric->flows.count; flow++) {
        const gp_port_list route = gp_route(&fabric->routes, flow, false);
        for (size_t i = 0; i < route.count; i++)
            count += route.ids[i] == port;
    }
    return count;
}

static size_t most_flows_on_a_link(const routed *fabric)
{
    size_t most = 0;
    for (gp_port_id port = 0; port < 2 * fabric->cluster.cable_count; port++) {
        const size_t count = flows_through(fabric, port);
        most = count > most ? count : most;
    }
    return most;
}

TEST(routing, bisection_shares_links_as_the_oversubscription_says)
{
    static const struct {
        const char *recipe;
        size_t most;
    } CASES[] = {
        {"fat-tree:k=4", 1},
        {"fat-tree:k=6", 1},
        {"fat-tree:k=8", 1},
        {"fat-tree:k=16", 1},
        {"leaf-spine:leaves=8,hosts-per-leaf=16", 1},
        {"leaf-spine:leaves=4,hosts-per-leaf=16,oversubscription=2:1", 2},
        {"leaf-spine:leaves=6,hosts-per-leaf=24,oversubscription=3,spines=2", 3},
        {"leaf-spine:leaves=4,hosts-per-leaf=8,long-links=4", 32 / 4},
        {"fat-tree:k=8,long-links=8", 128 / 8},
        {"star:hosts=6,long-links=2", 6 / 2},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        routed fabric = route_pattern(CASES[i].recipe, GP_FLOWS_BISECTION);
        const size_t most = most_flows_on_a_link(&fabric);
        CHECK_THAT(most == CASES[i].most, "%s: %zu flows share a link", CASES[i].recipe, most);
        release(&fabric);
    }
}

TEST(routing, no_shift_collides_on_a_full_tree)
{
    static const char *const RECIPES[] = {
        "fat-tree:k=4", "fat-tree:k=6", "fat-tree:k=8", "leaf-spine:leaves=5,hosts-per-leaf=6",
        "leaf-spine:leaves=4,hosts-per-leaf=8,oversubscription=1,spines=2"};
    gp_error error;
    for (size_t i = 0; i < GP_COUNT(RECIPES); i++) {
        routed fabric = route_pattern(RECIPES[i], GP_FLOWS_PERMUTATION);
        gp_flow *flows = fabric.flows.items; /* from each host, in order */
        size_t most = 0;
        for (size_t shift = 1; shift < fabric.flows.count; shift++) {
            for (size_t flow = 0; flow < fabric.flows.count; flow++)
                flows[flow].to = flows[(flow + shift) % fabric.flows.count].from;
            gp_routes_free(&fabric.routes);
            REQUIRE_OK(
                gp_routes_find(&fabric.cluster, &fabric.flows, GP_STATIC, &fabric.routes, &error));
            const size_t count = most_flows_on_a_link(&fabric);
            most = count > most ? count : most;
        }
        CHECK_THAT(most == 1, "%s: %zu flows share a link", RECIPES[i], most);
        release(&fabric);
    }
}

/* A core has one group for each of the k pods. A spine has one for each of its k/2 leaves, and its
 * uplinks before and after those. The tree has k²/2 leaves. */
TEST(routing, a_switch_of_a_tree_has_no_more_groups_than_ports)
{
    gp_error error;
    routed fabric = route_pattern("fat-tree:k=16", GP_FLOWS_PERMUTATION);
    gp_routes_free(&fabric.routes);
    REQUIRE_OK(gp_routes_find(&fabric.cluster, &fabric.flows, GP_ECMP, &fabric.routes, &error));
    size_t most = 0;
    for (size_t i = 0; i < fabric.routes.device_count; i++)
        if (fabric.routes.next_hops[i].group_count > most)
            most = fabric.routes.next_hops[i].group_count;
    CHECK_EQUAL(most, 16);
    release(&fabric);
}

static void add_cable(gp_cluster *cluster, uint32_t a, uint32_t b)
{
    gp_error error;
    const uint16_t number = (uint16_t)(cluster->cable_count + 1);
    const gp_cable cable = {.ends = {{a, number, 0}, {b, number, 0}}};
    REQUIRE_OK(gp_cluster_add_cable(cluster, &cable, &error));
}

static void add_switches(gp_cluster *cluster, size_t count)
{
    gp_error error;
    while (count--)
        REQUIRE_OK(gp_cluster_add_switch(cluster, "switch", &error));
}

static void add_host(gp_cluster *cluster, uint32_t at)
{
    gp_error error;
    REQUIRE_OK(gp_cluster_add_adapter(cluster, "host", GP_NO_INDEX, &error));
    add_cable(cluster, (uint32_t)cluster->device_count - 1, at);
}

static uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)(test_random(seed) * limit);
}

static bool is_unbroken(const gp_cluster *cluster, gp_port_list route, gp_flow flow)
{
    for (size_t i = 1; i < route.count; i++)
        if (gp_port_end(cluster, route.ids[i - 1] ^ 1)->device !=
            gp_port_end(cluster, route.ids[i])->device)
            return false;
    return route.count > 0 && route.ids[0] == flow.from &&
           (route.ids[route.count - 1] ^ 1) == flow.to;
}

/* Raises each link above those that wait for it. That ends unless the waiting forms a ring. */
static bool is_free_of_credit_loops(const routed *fabric)
{
    size_t level[256] = {0};
    for (bool is_raised = true; is_raised;) {
        is_raised = false;
        for (size_t flow = 0; flow < fabric->flows.count; flow++) {
            const gp_port_list route = gp_route(&fabric->routes, flow, false);
            for (size_t i = 1; i < route.count; i++) {
                if (level[route.ids[i]] > level[route.ids[i - 1]])
                    continue;
                level[route.ids[i]] = level[route.ids[i - 1]] + 1;
                is_raised = true;
                if (level[route.ids[i]] > GP_COUNT(level))
                    return false;
            }
        }
    }
    return true;
}

TEST(routing, irregular_fabrics_are_fully_joined_without_credit_loops)
{
    gp_error error;
    uint64_t seed = 8;
    for (int round = 0; round < 300; round++) {
        routed fabric = {0};
        const uint32_t switches = 2 + random_below(&seed, 18);
        add_switches(&fabric.cluster, switches);
        for (uint32_t i = 1; i < switches; i++)
            add_cable(&fabric.cluster, i, round % 3 ? random_below(&seed, i) : i - 1);
        for (uint32_t extra = random_below(&seed, 20); extra > 0; extra--)
            add_cable(&fabric.cluster, random_below(&seed, switches),
                      random_below(&seed, switches));
        for (int host = 0; host < 14; host++)
            add_host(&fabric.cluster, random_below(&seed, switches));
        REQUIRE_OK(gp_cluster_finish(&fabric.cluster, &error));
        route_all_pairs(&fabric);
        for (size_t flow = 0; flow < fabric.flows.count; flow++)
            REQUIRE(is_unbroken(&fabric.cluster, gp_route(&fabric.routes, flow, false),
                                fabric.flows.items[flow]));
        CHECK(is_free_of_credit_loops(&fabric));
        release(&fabric);
    }
}

TEST(routing, long_links_between_different_leaves_are_all_used)
{
    /* Each site has two spines (0 and 1, 8 and 9) over six leaves of four hosts. */
    gp_error error;
    routed fabric = {0};
    add_switches(&fabric.cluster, 16);
    add_cable(&fabric.cluster, 2, 10);
    add_cable(&fabric.cluster, 3, 11);
    for (uint32_t leaf = 0; leaf < 16; leaf++) {
        for (uint32_t i = 0; i < 2 && leaf % 8 >= 2; i++) {
            add_cable(&fabric.cluster, leaf, leaf / 8 * 8 + i);
            add_host(&fabric.cluster, leaf);
            add_host(&fabric.cluster, leaf);
        }
    }
    REQUIRE_OK(gp_cluster_finish(&fabric.cluster, &error));
    route_all_pairs(&fabric);
    CHECK(is_free_of_credit_loops(&fabric));
    for (gp_port_id port = 0; port < 4; port++)
        CHECK_NEAR(flows_through(&fabric, port), 24 * 24 / 2.0, 0.15);
    release(&fabric);
}

TEST(routing, long_links_that_do_not_divide_a_leaf_are_still_balanced)
{
    gp_error error;
    routed fabric = {0};
    REQUIRE_OK(gp_cluster_generate("leaf-spine:leaves=3,hosts-per-leaf=8,long-links=3",
                                   &fabric.cluster, &error));
    route_all_pairs(&fabric);
    const gp_port_id end = (gp_port_id)(2 * fabric.cluster.cable_count);
    for (gp_port_id port = end - 6; port < end; port++)
        CHECK_NEAR(flows_through(&fabric, port), 24 * 24 / 3.0, 0.05);
    release(&fabric);
}

TEST(routing, an_island_has_no_route_and_two_adapters_need_no_switch)
{
    gp_error error;
    routed fabric = {0};
    add_switches(&fabric.cluster, 2);
    add_host(&fabric.cluster, 0);
    add_host(&fabric.cluster, 1);
    REQUIRE_OK(gp_cluster_add_adapter(&fabric.cluster, "lone", GP_NO_INDEX, &error));
    add_host(&fabric.cluster, 4);
    REQUIRE_OK(gp_cluster_finish(&fabric.cluster, &error));
    route_all_pairs(&fabric);
    for (size_t i = 0; i < fabric.flows.count; i++) {
        const gp_flow flow = fabric.flows.items[i];
        CHECK_EQUAL(gp_route(&fabric.routes, i, false).count, (flow.from ^ 1) == flow.to);
    }
    release(&fabric);
}

TEST(routing, a_route_does_not_depend_on_the_other_flows)
{
    gp_error error;
    routed fabric = route_pattern("fat-tree:k=6", GP_FLOWS_PERMUTATION);
    for (size_t flow = 0; flow < fabric.flows.count; flow++) {
        const gp_flows alone = {.items = &fabric.flows.items[flow], .count = 1};
        gp_routes routes;
        REQUIRE_OK(gp_routes_find(&fabric.cluster, &alone, GP_STATIC, &routes, &error));
        const gp_port_list a = gp_route(&routes, 0, false);
        const gp_port_list b = gp_route(&fabric.routes, flow, false);
        CHECK(a.count > 0 && a.count == b.count &&
              memcmp(a.ids, b.ids, a.count * sizeof *a.ids) == 0);
        gp_routes_free(&routes);
    }
    release(&fabric);
}
