#include <stdlib.h>

#include "model/cluster/flows.h"
#include "model/cluster/link_health.h"
#include "model/cluster/names.h"
#include "model/cluster/patterns.h"
#include "model/cluster/recipe.h"
#include "tests/check.h"

static gp_cluster generate(const char *recipe)
{
    gp_error error;
    gp_cluster cluster;
    REQUIRE_OK(gp_cluster_generate(recipe, &cluster, &error));
    return cluster;
}

TEST(cluster, generated_fabrics_have_the_textbook_counts)
{
    static const struct {
        const char *recipe;
        size_t switches, adapters, cables;
    } CASES[] = {
        {"fat-tree:k=16", 5 * 16 * 16 / 4, 16 * 16 * 16 / 4, 3 * 16 * 16 * 16 / 4},
        {"Fat_Tree: K = 4, sites=2", 2 * 20, 2 * 16, 2 * 48 + 2},
        {"leaf-spine:leaves=6,hosts-per-leaf=12,oversubscription=3:2", 6 + 8, 72, 72 + 6 * 8},
        {"leaf-spine:leaves=2,hosts-per-leaf=8,spines=2", 4, 16, 16 + 2 * 2},
        {"star:hosts=5,distance=2km,long-links=1", 2, 10, 11},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        gp_cluster cluster = generate(CASES[i].recipe);
        CHECK_EQUAL(cluster.switch_count, CASES[i].switches);
        CHECK_EQUAL(cluster.adapter_count, CASES[i].adapters);
        CHECK_EQUAL(cluster.cable_count, CASES[i].cables);
        gp_cluster_free(&cluster);
    }
}

TEST(cluster, bad_recipes_are_refused_with_the_cause)
{
    static const char *const CASES[][2] = {
        {"fat-tree:k=5", "must be even"},
        {"fat-tree:k=1000", "from 2 to 50"},
        {"fat-tree:k=50,sites=2", "more than 32768 adapters"},
        {"fat-tree:leaves=2", "takes NAME=VALUE for k, sites"},
        {"fat-tre:k=4", "the shapes are"},
        {"leaf-spine:oversubscription=3", "not a whole number"},
        {"leaf-spine:oversubscription=2:0", "must be from"},
        {"leaf-spine:oversubscription=2,spines=3", "do not divide"},
        {"star:sites=1,distance=1km", "need sites=2"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        gp_error error;
        gp_cluster cluster;
        if (CHECK(gp_cluster_generate(CASES[i][0], &cluster, &error) == GP_INVALID))
            CHECK_CONTAINS(error.message, CASES[i][1]);
        gp_cluster_free(&cluster);
    }
}

TEST(cluster, every_port_is_found_by_its_printed_name)
{
    gp_error error;
    gp_cluster cluster = generate("fat-tree:k=4,sites=2");
    gp_cluster_place place;
    for (gp_port_id port = 0; port < 2 * cluster.cable_count; port++) {
        REQUIRE_OK(gp_cluster_find(&cluster, gp_port_name(&cluster, port).text, &place, &error));
        CHECK_EQUAL(place.device, gp_port_end(&cluster, port)->device);
        CHECK(place.port == port || !gp_port_device(&cluster, port)->is_switch);
    }
    REQUIRE_OK(gp_cluster_find(&cluster, "17", &place, &error));
    CHECK_TEXT(cluster.devices[place.device].name, "host17");
    CHECK(gp_cluster_find(&cluster, "A-Leaf0[9]", &place, &error) == GP_INVALID);
    CHECK_CONTAINS(error.message, "'a-leaf0' has no link at port 9");
    gp_cluster_free(&cluster);
}

TEST(cluster, only_a_link_below_its_own_kind_is_slow)
{
    /* Four host links at HDR100, then two uplinks at HDR, for each of two leaves. */
    gp_error error;
    gp_cluster cluster = generate("leaf-spine:leaves=2,hosts-per-leaf=4,spines=2");
    for (size_t i = 0; i < cluster.cable_count; i++)
        cluster.cables[i].link = (gp_link){GP_HDR, i < 8 ? 2 : 4};
    cluster.cables[1].link.width = 1;
    cluster.cables[9].link.speed = GP_EDR;
    gp_slow_links slow;
    REQUIRE_OK(gp_cluster_find_slow_links(&cluster, &slow, &error));
    REQUIRE(slow.count == 2);
    CHECK_EQUAL(slow.items[0].cable, 1);
    CHECK_TEXT(gp_link_text(slow.items[0].expected).text, "2xHDR");
    CHECK_EQUAL(slow.items[1].cable, 9);
    CHECK_TEXT(gp_link_text(slow.items[1].expected).text, "4xHDR");
    free(slow.items);
    gp_cluster_free(&cluster);
}

TEST(cluster, a_permutation_has_each_adapter_send_and_receive_once)
{
    gp_error error;
    gp_cluster cluster = generate("star:hosts=7");
    bool is_first_target[14] = {0};
    for (uint64_t seed = 1; seed <= 60; seed++) {
        gp_flows flows = {0};
        const gp_flow_recipe recipe = {.pattern = GP_FLOWS_PERMUTATION, .seed = seed};
        REQUIRE_OK(gp_flows_generate(&flows, &cluster, &recipe, &error));
        REQUIRE(flows.count == 7);
        unsigned senders = 0, receivers = 0;
        for (size_t i = 0; i < flows.count; i++) {
            senders |= 1U << flows.items[i].from / 2;
            receivers |= 1U << flows.items[i].to / 2;
        }
        CHECK(senders == 0x7f && receivers == 0x7f);
        is_first_target[flows.items[0].to / 2] = true;
        gp_flows_free(&flows);
    }
    for (size_t host = 0; host < 7; host++)
        CHECK_EQUAL(is_first_target[host], host != 0);
    gp_cluster_free(&cluster);
}
