/* Known parameters, recovered from simulated runs. */
#include <math.h>
#include <stdlib.h>

#include "calibrate/fit/site/calibration.h"
#include "sim/run/simulate.h"
#include "tests/check.h"

#define SITE "hca=connectx-5 link=EDR pcie=gen3x16 switches=0 mtu=4096"

static double normal(uint64_t *seed)
{
    return sqrt(-2 * log(1 - test_random(seed))) * cos(2 * M_PI * test_random(seed));
}

/* Adds a run that says only `stated`, with what the simulator gives when `truth` holds too. */
static void add_run(gp_measurements *table, const char *stated, const char *truth,
                    const double *sizes, size_t count)
{
    gp_error error;
    const gp_parameter_sources sources = {test_catalogue(), NULL};
    const gp_settings settings = test_settings("%s", stated);
    REQUIRE_OK(gp_measurements_add_run(table, &settings, "runs.csv", &error));
    for (size_t i = 0; i < count; i++) {
        const gp_settings real = test_settings("%s %s size=%.0f", stated, truth, sizes[i]);
        gp_system system;
        REQUIRE_OK(gp_system_resolve(&sources, &real, &system, NULL, &error));
        gp_measurement row = {.run = table->run_count - 1,
                              .line = table->row_count + 2,
                              .size_bytes = sizes[i],
                              .metric = system.work.benchmark->metric};
        REQUIRE_OK(gp_simulate_metric(&system, row.metric, NULL, &row.value, &error));
        REQUIRE_OK(gp_measurements_add_row(table, &row, &error));
    }
}

#define ADD_RUN(table, stated, truth, ...)                                                         \
    add_run(table, stated, truth, (const double[]){__VA_ARGS__},                                   \
            sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

/* 2% noise, and every twelfth row 30% slow. */
static void spoil(gp_measurements *table, uint64_t *seed)
{
    for (size_t i = 0; i < table->row_count; i++) {
        gp_measurement *row = &table->rows[i];
        row->value *= exp(0.02 * normal(seed));
        if (i % 12 == 7)
            row->value *= row->metric == GP_LATENCY ? 1 / 0.7 : 0.7;
    }
}

static gp_calibration calibrate(const gp_measurements *table, gp_calibration_request request)
{
    gp_calibration calibration;
    gp_error error;
    request.catalogue = test_catalogue();
    request.table = table;
    REQUIRE_OK(gp_calibrate(&request, &calibration, &error));
    return calibration;
}

static gp_profile_parameter parameter_of(const gp_calibration *calibration, gp_setting setting)
{
    const gp_profile_parameter *parameter = gp_profile_find(&calibration->profile, setting);
    REQUIRE(parameter);
    return *parameter;
}

static gp_measurements noisy_sweeps(const char *truth, uint64_t *seed)
{
    gp_measurements table = {0};
    ADD_RUN(&table, SITE " benchmark=ib_write_bw iterations=300", truth, 2, 4, 8, 16, 32, 64, 128,
            256, 8192, 12288, 16384, 20480, 24576, 32768);
    ADD_RUN(&table, SITE " benchmark=ib_write_lat", truth, 2, 16, 64, 128, 256, 512, 2048);
    ADD_RUN(&table, SITE " benchmark=ib_read_lat", truth, 2, 64, 512, 2048);
    spoil(&table, seed);
    return table;
}

static const gp_setting VARIED[] = {GP_SET_POST_COST, GP_SET_LINK_OVERHEAD, GP_SET_HCA_LATENCY,
                                    GP_SET_MEMORY_LATENCY};

static gp_text truth_text(const double *values)
{
    return gp_text_of("post-cost=%.4gs link-overhead=%.4f hca-latency=%.4gs memory-latency=%.4gs",
                      values[0], values[1], values[2], values[3]);
}

TEST(calibration, recovers_known_parameters_through_noise_and_outliers)
{
    uint64_t seed = 1;
    const double truth[] = {400e-9, 0.08, 330e-9, 600e-9};
    gp_measurements table = noisy_sweeps(truth_text(truth).text, &seed);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){.folds = 2});
    CHECK_NEAR(parameter_of(&calibration, GP_SET_POST_COST).value, truth[0], 0.04);
    CHECK_NEAR(1 - parameter_of(&calibration, GP_SET_LINK_OVERHEAD).value, 1 - truth[1], 0.025);
    CHECK_NEAR(parameter_of(&calibration, GP_SET_HCA_LATENCY).value, truth[2], 0.3);
    CHECK_NEAR(parameter_of(&calibration, GP_SET_MEMORY_LATENCY).value, truth[3], 0.2);
    /* The median size of 2% noise is 1.35%. */
    CHECK(calibration.profile.error_before > 0.1 && calibration.profile.error_after < 0.02);
    CHECK(calibration.profile.error_cross_validated > calibration.profile.error_after);
    CHECK(calibration.profile.error_cross_validated < 0.04);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

/* TRIALS=200 runs more sites, and prints the shares that docs/calibrating.md quotes. */
TEST(calibration, intervals_cover_the_truth_as_often_as_they_claim)
{
    const char *asked = getenv("TRIALS");
    const long trials = asked ? strtol(asked, NULL, 10) : 12;
    double cases = 0, within_one = 0, within_two = 0;
    uint64_t seed = 2;
    for (long trial = 0; trial < trials; trial++) {
        const double truth[] = {260e-9 * exp(0.25 * normal(&seed)),
                                0.02 + 0.04 * test_random(&seed), 200e-9 * exp(0.4 * normal(&seed)),
                                400e-9 * exp(0.4 * normal(&seed))};
        gp_measurements table = noisy_sweeps(truth_text(truth).text, &seed);
        gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
        for (size_t i = 0; i < GP_COUNT(VARIED); i++) {
            const gp_profile_parameter fitted = parameter_of(&calibration, VARIED[i]);
            cases++;
            within_one += fabs(fitted.value - truth[i]) <= fitted.error;
            within_two += fabs(fitted.value - truth[i]) <= 2 * fitted.error;
        }
        gp_calibration_free(&calibration);
        gp_measurements_free(&table);
    }
    if (asked)
        printf("of %.0f estimates, %.0f%% are within one standard error and %.0f%% within two\n",
               cases, 100 * within_one / cases, 100 * within_two / cases);
    /* 68% and 95%, give or take the chance in 48 cases. */
    CHECK_THAT(within_one / cases > 0.5 && within_one / cases < 0.9, "%g", within_one / cases);
    CHECK_THAT(within_two / cases > 0.85, "%g", within_two / cases);
}

TEST(calibration, leaves_what_the_rows_cannot_show_at_the_catalogues_value)
{
    gp_measurements table = {0};
    ADD_RUN(&table, SITE, "link-overhead=7%", 65536, 131072, 262144, 524288);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
    for (size_t i = 0; i < calibration.profile.parameter_count; i++) {
        const gp_profile_parameter *parameter = &calibration.profile.parameters[i];
        CHECK_THAT(parameter->is_determined == (parameter->setting == GP_SET_LINK_OVERHEAD), "%s",
                   gp_setting_name(parameter->setting).text);
        CHECK(parameter->is_determined || parameter->value == calibration.notes[i].prior);
    }
    CHECK_NEAR(parameter_of(&calibration, GP_SET_LINK_OVERHEAD).value, 0.07, 0.03);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, finds_a_slow_long_wire_from_a_start_far_away)
{
    const char *truth = "link-rate=2Mb/s cable=10000km";
#define WIRE "link=10GbE switches=0 packet-overhead=58 mtu=1024 iterations=40 "
    gp_measurements table = {0};
    ADD_RUN(&table, WIRE "benchmark=ib_write_bw", truth, 4096, 16384);
    ADD_RUN(&table, WIRE "benchmark=ib_read_bw outstanding-reads=4", truth, 1024, 4096);
    ADD_RUN(&table, WIRE "benchmark=ib_write_lat", truth, 2, 4096);
    ADD_RUN(&table, WIRE "benchmark=ib_read_lat", truth, 2);
    uint64_t seed = 3;
    spoil(&table, &seed);
    gp_calibration calibration =
        calibrate(&table, (gp_calibration_request){.unknowns = {GP_SET_CABLE, GP_SET_LINK_RATE},
                                                   .unknown_count = 2});
    CHECK_NEAR(parameter_of(&calibration, GP_SET_LINK_RATE).value, 2e6, 0.05);
    CHECK_NEAR(parameter_of(&calibration, GP_SET_CABLE).value, 1e7, 0.05);
    CHECK(!parameter_of(&calibration, GP_SET_HCA_LATENCY).is_determined);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, scans_a_staircase)
{
    /* Each MTU fits another whole number of packets, which no delay can mimic. */
    const char *truth = "buffer=40KiB";
#define FAR "hca=connectx-3 link=QDR pcie=gen3x8 switch=infiniscale-iv vls=4 "
    gp_measurements table = {0};
    ADD_RUN(&table, FAR "cable=5m,400m,5m mtu=4096", truth, 65536);
    ADD_RUN(&table, FAR "cable=5m,400m,5m mtu=2048", truth, 65536);
    ADD_RUN(&table, FAR "cable=5m,1km,5m mtu=1024", truth, 65536);
    ADD_RUN(&table, FAR "cable=5m,4km,5m mtu=2048", truth, 65536);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
    const gp_profile_parameter buffer = parameter_of(&calibration, GP_SET_BUFFER);
    CHECK(buffer.is_determined);
    CHECK_NEAR(buffer.value, 40 * 1024, 0.1);
    CHECK(calibration.profile.error_after < 0.01);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, finds_a_limit_that_does_not_bind_at_the_start)
{
    gp_measurements table = {0};
    ADD_RUN(&table, SITE, "hca-bandwidth=150Gb/s", 65536, 131072);
    ADD_RUN(&table, SITE " bidirectional=yes", "hca-bandwidth=150Gb/s", 65536, 131072);
    ADD_RUN(&table, SITE " benchmark=ib_read_bw", "hca-bandwidth=150Gb/s", 65536, 131072);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
    CHECK_NEAR(parameter_of(&calibration, GP_SET_HCA_BANDWIDTH).value, 150e9, 0.02);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, stops_at_a_fault_unless_forced)
{
    static const struct {
        const char *truth;
        unsigned flags;
        const char *message;
    } CASES[] = {
        {"", GP_RUN_LOOPBACK, "runs.csv:2 is a loopback run"},
        {"", GP_RUN_SOFTWARE_ROCE, "software RoCE"},
        {"", GP_RUN_GPU_MEMORY, "GPU memory"},
        {"peer-pcie=gen3x8", 0, "far below"},
        {"bidirectional=yes", 0, "more than"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++) {
        gp_measurements table = {0};
        ADD_RUN(&table, SITE, CASES[i].truth, 65536);
        table.runs[0].flags = CASES[i].flags;
        const gp_calibration_request request = {.catalogue = test_catalogue(), .table = &table};
        gp_calibration calibration;
        gp_error error = {""};
        CHECK(gp_calibrate(&request, &calibration, &error) == GP_INVALID);
        CHECK_CONTAINS(error.message, CASES[i].message);
        calibration = calibrate(&table, (gp_calibration_request){.force = true});
        CHECK_CONTAINS(calibration.warnings.text[0], CASES[i].message);
        gp_calibration_free(&calibration);
        gp_measurements_free(&table);
    }
}
