/* Made-up fleets of HDR nodes, eight to a leaf. A healthy run gives 196 Gb/s: 200 less the headers
 * of 4 KiB packets. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/cluster/recipe.h"
#include "sim/study/fleet/accept.h"
#include "tests/check.h"

enum { NODES = 64, PER_LEAF = 8, NOBODY = -1 };
#define HEALTHY_BPS 196e9
#define WRITE "benchmark=ib_write_bw link=HDR"

typedef enum scheme { RING, ONE_ROUND, TWO_ROUNDS, THREE_ROUNDS, ALL_PAIRS, STAR, SCHEMES } scheme;

typedef struct bench {
    gp_fleet fleet;
    gp_cluster topology;
    gp_acceptance result;
    gp_settings given, settings; /* the second is the next run's */
    const char *file, *device;
    double size_bytes;
    gp_metric metric;
    double share[NODES]; /* of a healthy speed; 0 for a node whose runs crash */
    int bad_leaf;
    uint64_t seed;
} bench;

static bench *start(size_t nodes, uint64_t seed)
{
    gp_error error;
    bench *on = calloc(1, sizeof *on);
    REQUIRE(on);
    *on = (bench){.settings = test_settings(WRITE),
                  .file = "first",
                  .device = "",
                  .size_bytes = 65536,
                  .bad_leaf = NOBODY,
                  .seed = seed};
    on->fleet.runs = calloc((size_t)NODES * NODES, sizeof *on->fleet.runs);
    on->fleet.failures = calloc((size_t)NODES * NODES, sizeof *on->fleet.failures);
    REQUIRE(on->fleet.runs && on->fleet.failures);
    for (uint32_t i = 0, host; i < nodes; i++) {
        REQUIRE_OK(gp_fleet_add_host(&on->fleet, gp_text_of("host%u", i).text, &host, &error));
        on->share[i] = 1;
    }
    return on;
}

static void finish(bench *on)
{
    gp_acceptance_free(&on->result);
    gp_cluster_free(&on->topology);
    gp_fleet_free(&on->fleet);
    free(on);
}

static void add_row(bench *on, double size_bytes, double value)
{
    gp_error error;
    gp_measurements *table = &on->fleet.table;
    const gp_measurement row = {table->run_count - 1, .size_bytes = size_bytes,
                                .metric = on->metric, .value = value};
    REQUIRE_OK(gp_measurements_add_row(table, &row, &error));
}

static gp_fleet_run *add_figure(bench *on, int client, int server, double value)
{
    gp_error error;
    gp_fleet_run *run = &on->fleet.runs[on->fleet.table.run_count];
    *run = (gp_fleet_run){.ends = {{(uint32_t)client, on->device}, {(uint32_t)server, ""}}};
    REQUIRE_OK(gp_measurements_add_run(&on->fleet.table, &on->settings, on->file, &error));
    add_row(on, on->size_bytes, value);
    return run;
}

/* With a standard deviation of 0.5%: twelve uniform numbers have a variance of 1. */
static double noisy(bench *on, double value)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += test_random(&on->seed);
    return value * (1 + 0.005 * sum);
}

static void add_pair(bench *on, int client, int server)
{
    double share = fmin(on->share[client], server == NOBODY ? 1 : on->share[server]);
    if (server != NOBODY &&
        (client / PER_LEAF == on->bad_leaf) != (server / PER_LEAF == on->bad_leaf))
        share = fmin(share, 0.7);
    if (share > 0)
        add_figure(on, client, server, noisy(on, HEALTHY_BPS * share));
    else
        on->fleet.failures[on->fleet.failure_count++] =
            (gp_fleet_failure){{{(uint32_t)client, ""}, {(uint32_t)server, ""}},
                               GP_LOG_CRASHED,
                               "",
                               {.file = on->file}};
}

static int below(bench *on, int count)
{
    return (int)(test_random(&on->seed) * count);
}

static void add_round(bench *on)
{
    int order[NODES] = {0};
    for (int i = 0; i < NODES; i++) {
        const int other = below(on, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (int i = 0; i < NODES; i += 2)
        add_pair(on, order[i], order[i + 1]);
}

static void add_pairs(bench *on, scheme pairing)
{
    const int nodes = (int)on->fleet.host_count;
    for (int round = ONE_ROUND; round <= (int)pairing && pairing <= THREE_ROUNDS; round++)
        add_round(on);
    for (int client = 0; client < nodes; client++)
        for (int server = 0; server < nodes; server++)
            if (pairing == RING   ? server == (client + 1) % nodes
                : pairing == STAR ? server == 0 && client != 0
                                  : pairing == ALL_PAIRS && client < server)
                add_pair(on, client, server);
}

static const gp_acceptance *accept_fleet(bench *on)
{
    gp_error error;
    const gp_parameter_sources sources = {.catalogue = test_catalogue()};
    gp_acceptance_free(&on->result);
    on->result =
        (gp_acceptance){&on->fleet, &on->given, on->topology.device_count ? &on->topology : NULL,
                        .tolerance = GP_USUAL_TOLERANCE};
    REQUIRE_OK(gp_accept(&on->result, &sources, &error));
    return &on->result;
}

/* A letter for each node: . passes, s is suspect, n has no result, F fails. */
static const char *statuses(bench *on)
{
    const gp_acceptance *result = accept_fleet(on);
    char letters[NODES + 1] = "";
    for (size_t host = 0; host < on->fleet.host_count; host++)
        letters[host] = ".snF"[result->nodes[host].status];
    return gp_string(test_pool(), "%s", letters);
}

static void add_topology(bench *on)
{
    gp_error error;
    REQUIRE_OK(gp_cluster_generate("leaf-spine:leaves=8,hosts-per-leaf=8,spines=2", &on->topology,
                                   &error));
}

static void set_inventory(bench *on, size_t host, const char *text)
{
    gp_error error;
    gp_settings settings = test_settings("%s", text);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        settings.origin[setting] = settings.origin[setting] ? GP_FROM_INVENTORY : GP_UNSET;
    REQUIRE_OK(gp_fleet_share(&on->fleet, &settings, &on->fleet.hosts[host].inventory, &error));
}

static bool names_bad_leaf(const bench *on)
{
    const char *name = gp_string(test_pool(), "leaf%d", on->bad_leaf);
    for (size_t i = 0; i < on->result.path_count; i++) {
        const gp_path_fault *fault = &on->result.paths[i];
        if (fault->place == GP_PATH_UPLINKS &&
            (strcmp(on->topology.devices[fault->index].name, name) == 0 ||
             (fault->or_leaf != GP_NO_INDEX &&
              strcmp(on->topology.devices[fault->or_leaf].name, name) == 0)))
            return true;
    }
    return false;
}

/* Whether the node ran with a healthy one that also had a good run, so that the logs can tell. */
static bool can_be_told(const bench *on, size_t host)
{
    const gp_fleet *fleet = &on->fleet;
    bool has_good[NODES] = {0}, can = false;
    for (size_t i = 0; i < 2 * fleet->table.row_count; i++) {
        const gp_measurement *row = &fleet->table.rows[i / 2];
        has_good[fleet->runs[row->run].ends[i % 2].host] |= row->value > 0.96 * HEALTHY_BPS;
    }
    for (size_t i = 0; i < 2 * fleet->table.run_count; i++)
        can |= fleet->runs[i / 2].ends[i % 2].host == host &&
               has_good[fleet->runs[i / 2].ends[1 - i % 2].host];
    return can;
}

static void check_planted_faults(scheme pairing, uint64_t seed, bool has_bad_leaf)
{
    static const double PLANTED[] = {0.55, 0.5, 0.93, 0};
    bench *on = start(NODES, seed);
    on->settings = test_settings("benchmark=unmodelled"); /* which spares the diagnoses */
    if (has_bad_leaf) {
        on->bad_leaf = 1 + below(on, NODES / PER_LEAF - 1);
        add_topology(on);
    }
    for (size_t i = 0; i < GP_COUNT(PLANTED); i++)
        on->share[1 + below(on, NODES - 1)] = PLANTED[i];
    add_pairs(on, pairing);
    const char *found = statuses(on);
    for (size_t host = 0; host < NODES; host++) {
        const bool is_right = on->share[host] == 1                     ? found[host] != 'F'
                              : on->share[host] == 0                   ? found[host] == 'n'
                              : !has_bad_leaf && can_be_told(on, host) ? found[host] == 'F'
                                                                       : found[host] != '.';
        CHECK_THAT(is_right, "scheme %d, seed %d, leaf %d: node %zu at %g in %s", pairing,
                   (int)seed, on->bad_leaf, host, on->share[host], found);
    }
    /* A ring crosses the uplink only twice, and a bad node beside a crossing hides it. */
    bool is_hidden = pairing == RING && has_bad_leaf;
    for (int edge = on->bad_leaf * PER_LEAF; is_hidden && edge <= (on->bad_leaf + 1) * PER_LEAF;
         edge += PER_LEAF) {
        is_hidden = false;
        for (int host = edge - 2; host < edge + 2; host++)
            is_hidden |= on->share[host % NODES] < 0.7;
    }
    CHECK_THAT(has_bad_leaf ? is_hidden || names_bad_leaf(on) : !on->result.path_count,
               "scheme %d, seed %d, leaf %d: %zu path faults in %s", pairing, (int)seed,
               on->bad_leaf, on->result.path_count, found);
    finish(on);
}

TEST(fleet, every_planted_fault_is_named_and_no_healthy_node_fails)
{
    for (scheme pairing = 0; pairing < SCHEMES; pairing++)
        for (uint64_t seed = 1; seed <= (pairing == ALL_PAIRS ? 10 : 200); seed++)
            check_planted_faults(pairing, seed, seed % 2);
}

TEST(fleet, a_healthy_fleet_is_accepted_in_every_scheme)
{
    for (scheme pairing = 0; pairing < SCHEMES; pairing++) {
        bench *on = start(NODES, 7);
        add_pairs(on, pairing);
        CHECK_THAT(gp_is_accepted(accept_fleet(on)), "scheme %d", pairing);
        finish(on);
    }
}

TEST(fleet, without_a_topology_a_bad_uplink_fails_no_node)
{
    for (scheme pairing = 0; pairing < SCHEMES; pairing++) {
        for (uint64_t seed = 1; seed <= (pairing == ALL_PAIRS ? 3 : 100); seed++) {
            bench *on = start(NODES, seed);
            on->settings = test_settings("benchmark=unmodelled");
            on->bad_leaf = 1 + below(on, NODES / PER_LEAF - 1);
            add_pairs(on, pairing);
            const char *found = statuses(on);
            CHECK_THAT(!strchr(found, 'F') && !gp_is_accepted(&on->result),
                       "scheme %d, seed %d: %s", pairing, (int)seed, found);
            finish(on);
        }
    }
}

TEST(fleet, a_slow_pair_is_suspect_until_an_inventory_or_the_next_runs_decide)
{
    bench *on = start(8, 1);
    on->share[3] = 0.55;
    for (int client = 0; client < 8; client += 2)
        add_pair(on, client, client + 1);
    CHECK_TEXT(statuses(on), "..ss....");
    REQUIRE(on->result.next_pair_count == 2);
    const gp_next_pair next[] = {on->result.next_pairs[0], on->result.next_pairs[1]};
    CHECK(next[0].hosts[GP_PEER] != next[1].hosts[GP_PEER]);

    for (size_t host = 0; host < 8; host++)
        set_inventory(on, host,
                      host == 3 ? "hca=connectx-6 pcie=gen4x8" : "hca=connectx-6 pcie=gen4x16");
    CHECK_TEXT(statuses(on), "..sF....");
    CHECK_EQUAL(on->result.nodes[3].kind, GP_FAULT_PCIE_WIDTH);

    for (size_t host = 0; host < 8; host++)
        on->fleet.hosts[host].inventory = NULL;
    for (size_t i = 0; i < 2; i++)
        add_pair(on, (int)next[i].hosts[GP_NEAR], (int)next[i].hosts[GP_PEER]);
    CHECK_TEXT(statuses(on), "...F....");
    finish(on);
}

TEST(fleet, a_fleet_that_is_slow_throughout_or_mostly_does_not_pass)
{
    static const struct {
        size_t slow;
        double share;
        const char *statuses;
    } CASES[] = {{10, 0.55, "FFFFFFFFFF"}, {9, 0.55, "FFFFFFFFF."}, {7, 0.93, "FFFFFFF..."}};
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        bench *on = start(10, 1);
        for (size_t host = 0; host < 10; host++) {
            on->share[host] = host < CASES[i].slow ? CASES[i].share : 1;
            add_pair(on, (int)host, NOBODY);
        }
        CHECK_TEXT(statuses(on), CASES[i].statuses);
        finish(on);
    }
}

TEST(fleet, one_slow_server_fails_none_of_its_clients)
{
    bench *on = start(8, 1);
    on->share[0] = 0.5;
    add_pairs(on, STAR);
    CHECK_TEXT(statuses(on), "ssssssss");
    CHECK_EQUAL(on->result.nodes[0].remarks->reason, GP_UNTOLD_SERVER);
    add_pair(on, 1, 2);
    add_pair(on, 3, 4);
    CHECK_TEXT(statuses(on), "F....sss");
    finish(on);
}

TEST(fleet, two_generations_pass_if_something_says_so_and_are_suspect_if_nothing_does)
{
    bench *on = start(12, 1);
    for (int host = 0; host < 12; host++)
        on->share[host] = host < 6 ? 1 : 0.495; /* EDR's 97 Gb/s */
    on->settings = test_settings("benchmark=ib_write_bw");
    add_pairs(on, RING);
    CHECK_TEXT(statuses(on), "......ssssss");
    CHECK_NEAR(on->result.groups->slower_cluster, 97e9, 0.01);
    for (size_t host = 0; host < 12; host++)
        set_inventory(on, host, host < 6 ? "hca=connectx-6 link=HDR" : "hca=connectx-5 link=EDR");
    CHECK_TEXT(statuses(on), "............");
    for (size_t host = 6; host < 12; host++)
        set_inventory(on, host, "hca=connectx-6 link=EDR");
    CHECK_TEXT(statuses(on), "......FFFFFF");
    CHECK_EQUAL(on->result.nodes[8].kind, GP_FAULT_LINK_RATE);
    finish(on);
}

TEST(fleet, a_retest_replaces_a_slow_run_but_repeats_that_disagree_are_suspect)
{
    bench *on = start(6, 1);
    for (int host = 0; host < 6; host++)
        add_figure(on, host, NOBODY, host == 1 || host == 2 ? 110e9 : HEALTHY_BPS);
    add_figure(on, 2, NOBODY, HEALTHY_BPS);
    on->file = "second";
    add_figure(on, 1, NOBODY, HEALTHY_BPS);
    add_figure(on, 3, NOBODY, 110e9);
    add_figure(on, 4, NOBODY, 0.94 * HEALTHY_BPS);
    add_figure(on, 4, NOBODY, HEALTHY_BPS);
    CHECK_TEXT(statuses(on), "..ss..");
    CHECK_EQUAL(on->result.nodes[1].remarks->reason, GP_PASSED_RETEST);
    finish(on);
}

TEST(fleet, a_crash_is_not_the_partners_and_a_missing_port_is_no_pass)
{
    bench *on = start(8, 1);
    on->share[3] = 0;
    on->device = "mlx5_0";
    add_pairs(on, RING);
    CHECK_TEXT(statuses(on), "...n....");
    on->device = "mlx5_1";
    add_pair(on, 0, 1);
    add_pair(on, 2, 4);
    add_pair(on, 5, 6);
    CHECK_TEXT(statuses(on), "...n...n");
    CHECK_TEXT(on->result.nodes[7].remarks->port, "mlx5_1");
    finish(on);
}

TEST(fleet, a_sweep_is_judged_at_its_end_and_one_that_stops_early_has_no_result)
{
    bench *on = start(6, 1);
    on->size_bytes = 2;
    for (int host = 0; host < 6; host++) {
        add_figure(on, host, NOBODY, host == 0 ? 0.05e9 : 0.08e9);
        add_row(on, 65536, HEALTHY_BPS);
        if (host != 2)
            add_row(on, 1048576, host == 4 ? 150e9 : HEALTHY_BPS);
    }
    CHECK_TEXT(statuses(on), "..n.F.");
    finish(on);
}

TEST(fleet, a_latency_may_differ_by_a_tenth_of_a_microsecond)
{
    static const double LATENCIES_S[] = {1.10e-6, 1.11e-6, 1.19e-6, 1.09e-6, 1.10e-6, 1.6e-6};
    bench *on = start(6, 1);
    on->settings = test_settings("benchmark=ib_write_lat link=HDR");
    on->metric = GP_LATENCY;
    on->size_bytes = 2;
    for (int host = 0; host < 6; host++)
        add_figure(on, host, NOBODY, LATENCIES_S[host]);
    CHECK_TEXT(statuses(on), ".....F");
    finish(on);
}

TEST(fleet, collectives_blame_the_member_that_no_good_group_clears)
{
    static const uint32_t GROUPS[][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8},
                                         {0, 3, 6}, {1, 4, 7}, {2, 5, 8}};
    bench *on = start(9, 1);
    on->settings = test_settings("benchmark=broadcast_perf");
    for (size_t i = 0; i < GP_COUNT(GROUPS); i++) {
        gp_fleet_run *run =
            add_figure(on, (int)GROUPS[i][0], NOBODY, GROUPS[i][1] == 4 ? 1e12 : 2e12);
        run->members = malloc(sizeof GROUPS[i]);
        REQUIRE(run->members);
        memcpy(run->members, GROUPS[i], sizeof GROUPS[i]);
        run->member_count = 3;
        if (i == 2)
            CHECK_TEXT(statuses(on), "...sss...");
    }
    CHECK_TEXT(statuses(on), "....F....");
    finish(on);
}

TEST(fleet, a_port_that_is_slow_only_as_the_server_fails)
{
    bench *on = start(10, 1);
    for (int client = 0; client < 10; client++)
        for (int server = 0; server < 10; server++)
            if (client != server)
                add_figure(on, client, server, server == 4 ? 150e9 : HEALTHY_BPS);
    CHECK_TEXT(statuses(on), "....F.....");
    CHECK_EQUAL(on->result.path_count, 0);
    finish(on);
}

TEST(fleet, a_latency_between_leaves_may_be_two_switches_longer)
{
    bench *on = start(NODES, 1);
    add_topology(on);
    on->settings = test_settings("benchmark=ib_write_lat link=HDR");
    on->metric = GP_LATENCY;
    on->size_bytes = 2;
    for (int host = 0; host < NODES; host++)
        add_figure(on, host, (host + 1) % NODES, host % PER_LEAF == PER_LEAF - 1 ? 1.4e-6 : 1.1e-6);
    CHECK(gp_is_accepted(accept_fleet(on)));
    finish(on);
}

/* The uplink's runs are chosen by another rule than the model's routes, as a subnet manager's are.
 */
TEST(fleet, a_bad_switch_or_one_bad_uplink_of_several_fails_no_node)
{
    for (int is_switch = 0; is_switch < 2; is_switch++) {
        bench *on = start(NODES, 1);
        add_topology(on);
        for (int client = 0; client < NODES; client++) {
            for (int server = 0; server < NODES; server++) {
                const bool is_slow =
                    is_switch ? client / PER_LEAF == 2 || server / PER_LEAF == 2
                              : client / PER_LEAF == 2 && server / PER_LEAF != 2 && server % 3 == 0;
                if (client != server)
                    add_figure(on, client, server, is_slow ? 100e9 : HEALTHY_BPS);
            }
        }
        CHECK(!strchr(statuses(on), 'F'));
        REQUIRE(on->result.path_count == 1);
        CHECK_EQUAL(on->result.paths->place, is_switch ? GP_PATH_SWITCH : GP_PATH_UPLINKS);
        CHECK_TEXT(on->topology.devices[on->result.paths->index].name, "leaf2");
        finish(on);
    }
}
