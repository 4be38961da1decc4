#include <math.h>

#include "sim/study/predict/credit_timeline.h"
#include "sim/study/sweep/reach.h"
#include "tests/sim/systems.h"

/* The values as their flags take them, parted by spaces; or the refusal. */
static gp_text values_of(const char *text)
{
    gp_sweep_axis axis;
    gp_error error;
    if (gp_sweep_axis_parse(text, &axis, &error) != GP_OK)
        return gp_text_of("%.300s", error.message);
    gp_text values = {""};
    for (size_t i = 0; i < axis.count; i++)
        values = gp_text_of("%s%s%s", values.text, i ? " " : "", axis.values[i].text);
    gp_sweep_axis_free(&axis);
    return values;
}

TEST(sweep, ranges_take_round_values_or_the_stated_spacing)
{
    CHECK_TEXT(values_of("cable=1m..100m").text, "1m 2m 5m 10m 20m 50m 100m");
    CHECK_TEXT(values_of("size=8K..64K").text, "8KiB 16KiB 32KiB 64KiB");
    CHECK_TEXT(values_of("vls=1..4").text, "1 2 3 4");
    CHECK_TEXT(values_of("mtu=4096..512").text, "4096 2048 1024 512");
    CHECK_TEXT(values_of("cable=0m..300m:4").text, "0m 100m 200m 300m");
    CHECK_TEXT(values_of("cable=1m..100m:3:log").text, "1m 10m 100m");
    CHECK_TEXT(values_of("cable=10m..35m:+10m").text, "10m 20m 30m");
    CHECK_TEXT(values_of("qps=1..64:x4").text, "1 4 16 64");
    CHECK_TEXT(values_of("QPS = 1..2, 100").text, "1 2 100");
}

TEST(sweep, a_range_that_is_unclear_is_refused)
{
    CHECK_CONTAINS(values_of("cable=1..10km").text, "give every length its unit");
    CHECK_CONTAINS(values_of("cable=0m..1km:log").text, "cannot reach 0");
    CHECK_CONTAINS(values_of("qps=1..64:x4:lin").text, "contradicts");
    CHECK_CONTAINS(values_of("qps=1..64:x1").text, "above 1");
    CHECK_CONTAINS(values_of("link=QDR..HDR").text, "has no ranges");
    CHECK_CONTAINS(values_of("qps").text, "NAME=VALUES");
}

TEST(sweep, a_counted_range_has_that_many_values_from_end_to_end)
{
    uint64_t seed = 7;
    for (int round = 0; round < 200; round++) {
        const int from_m = 1 + (int)(100 * test_random(&seed));
        const int to_m = from_m + 10 + (int)(1e5 * test_random(&seed));
        const size_t count = 2 + (size_t)(60 * test_random(&seed));
        gp_sweep_axis axis;
        gp_error error;
        REQUIRE_OK(gp_sweep_axis_parse(
            gp_text_of("cable=%dm..%dm:%zu:%s", from_m, to_m, count, PICK(&seed, "lin", "log"))
                .text,
            &axis, &error));
        CHECK_EQUAL(axis.count, count);
        CHECK_EQUAL(axis.values[0].number, from_m);
        CHECK_NEAR(axis.values[axis.count - 1].number, to_m, 1e-12);
        for (size_t i = 1; i < axis.count; i++)
            CHECK(axis.values[i].number > axis.values[i - 1].number);
        gp_sweep_axis_free(&axis);
    }
}

TEST(sweep, shards_cover_every_point_once_and_evenly)
{
    uint64_t seed = 11;
    for (int round = 0; round < 200; round++) {
        const size_t points = 1 + (size_t)(pow(test_random(&seed), 4) * GP_MAX_SWEEP_POINTS);
        const size_t shards = 1 + (size_t)(50 * test_random(&seed));
        size_t next = 0;
        for (size_t shard = 1; shard <= shards; shard++) {
            gp_sweep sweep = {.end = points};
            gp_sweep_shard(&sweep, shard, shards);
            CHECK(sweep.first == next && sweep.end - sweep.first <= points / shards + 1);
            next = sweep.end;
        }
        CHECK_EQUAL(next, points);
    }
}

TEST(sweep, a_varied_cable_replaces_only_the_longest)
{
    const gp_settings given = test_settings("cable=5m,200m,7m");
    const gp_settings varied =
        gp_varied(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given, GP_SET_CABLE, 900);
    CHECK_TEXT(gp_settings_text(&varied, GP_SET_CABLE).text, "5m,900m,7m");
}

/* On 4xSDR a byte takes 1 ns. A packet of 2048 + 28 bytes spends 33 blocks, so 16.5 KiB holds 8. */
#define EIGHT_PACKETS IDEAL_NODES "link=SDR switches=0 medium=fibre vls=1 buffer=16896 mtu=2048 "

TEST(sweep, the_knee_is_where_a_round_trip_outlasts_the_buffer)
{
    /* 2% is lost when a round trip is 8 x 2076 / 0.98 = 16947 ns. The packet itself takes 2076 of
     * them, and the cable 10 ns a metre there and back: 1487 m, less the ports' small delays. */
    const gp_settings given = test_settings(EIGHT_PACKETS);
    gp_reach reach;
    gp_error error;
    REQUIRE_OK(gp_reach_find(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given,
                             GP_VALUES_ONLY, 1, 1e5, &reach, &error));
    REQUIRE(reach.knee < reach.count);
    CHECK_NEAR(reach.length_m[reach.knee], 1487, 0.04);
    CHECK_NEAR(reach.results[reach.count - 1].estimate[GP_GOODPUT].value, 8 * 2048 * 8 / 1.002e-3,
               0.01);
    for (size_t i = 1; i < reach.count; i++)
        CHECK(reach.length_m[i] > reach.length_m[i - 1]);

    REQUIRE_OK(gp_reach_find(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given,
                             GP_VALUES_ONLY, 1, 1e3, &reach, &error));
    CHECK_EQUAL(reach.knee, reach.count);
}

TEST(sweep, the_timeline_shows_a_buffer_of_packets_each_round_trip)
{
    /* Over 10 km a round trip is 100 + 2.1 us, of which 8 packets fill 16.6. */
    const gp_system system = test_system(EIGHT_PACKETS "cable=10km");
    gp_timeline timeline;
    gp_error error;
    REQUIRE_OK(gp_timeline_record(&system, &timeline, &error));
    CHECK_NEAR(timeline.round_trip_s, 102.1e-6, 0.01);
    CHECK_NEAR(gp_timeline_idle_share(&timeline), 1 - 16.6 / 102.1, 0.01);
    CHECK_EQUAL(timeline.steps[0].credit_bytes, 7 * 33 * 64);
    CHECK_EQUAL(timeline.steps[7].credit_bytes, 0);
    CHECK_NEAR(timeline.steps[8].time_s, 102.1e-6, 0.01);

    const gp_system roce = test_system("link=100GbE");
    CHECK(gp_timeline_record(&roce, &timeline, &error) == GP_INVALID);
}
