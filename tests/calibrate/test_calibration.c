/* Known parameters, recovered from simulated runs. */
#include <math.h>
#include <stdlib.h>

#include "calibrate/fit/site/calibration.h"
#include "sim/run/simulate.h"
#include "tests/cancel.h"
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
    const gp_parameter_sources sources = {test_catalogue(), NULL, NULL};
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

TEST(calibration, a_cancelled_fit_keeps_the_best_profile_so_far)
{
    uint64_t seed = 1;
    test_cancel cancel;
    gp_measurements table = noisy_sweeps("post-cost=400ns link-overhead=8%", &seed);
    static const size_t STEPS[] = {3, 4, 11}; /* twice in the fit, and in its first fold */
    for (size_t i = 0; i < GP_COUNT(STEPS); i++) {
        const size_t step = STEPS[i];
        gp_calibration calibration = calibrate(
            &table, (gp_calibration_request){
                        .folds = 2, .progress = test_cancel_at(&cancel, "steps of the fit", step)});
        CHECK(calibration.profile.is_partial && calibration.is_unfinished == (step < 11));
        CHECK(calibration.folds == 0 && calibration.profile.error_cross_validated == 0);
        CHECK_NEAR(parameter_of(&calibration, GP_SET_POST_COST).value, 400e-9, 0.1);
        /* The first step assumes 15% noise, so it need only come near; the whole fit meets 2%. */
        const double before = calibration.profile.error_before;
        const double most = step == 3 ? before / 3 : step == 4 ? 0.04 : 0.02;
        CHECK(before > 0.1 && calibration.profile.error_after < most);
        gp_calibration_free(&calibration);
    }
    gp_measurements_free(&table);
}

TEST(calibration, repeated_rows_cost_no_simulations)
{
    size_t simulations[2];
    for (size_t i = 0; i < 2; i++) {
        gp_measurements table = {0};
        for (size_t run = 0; run < (i ? 50 : 1); run++)
            ADD_RUN(&table, SITE " benchmark=ib_write_bw", "post-cost=400ns", 2, 64, 32768);
        gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
        CHECK_NEAR(calibration.rows[table.row_count - 2].after, table.rows[1].value, 0.01);
        simulations[i] = calibration.simulations;
        gp_calibration_free(&calibration);
        gp_measurements_free(&table);
    }
    CHECK(simulations[1] < 3 * simulations[0]);
}

/* One row alone shows the wake-up, so its fold cannot predict it. */
TEST(calibration, a_fit_of_many_set_ups_keeps_rare_rows_and_tests_itself)
{
    uint64_t seed = 3;
    const char *truth = "post-cost=400ns link-overhead=8% wakeup-latency=9us";
    gp_measurements table = {0};
    double small[100], large[100];
    for (size_t i = 0; i < GP_COUNT(small); i++) {
        small[i] = 2 + 2 * (double)i;
        large[i] = 65536 + 64 * (double)i;
    }
    add_run(&table, SITE " benchmark=ib_write_bw iterations=300", truth, small, GP_COUNT(small));
    add_run(&table, SITE " benchmark=ib_write_bw iterations=300", truth, large, GP_COUNT(large));
    add_run(&table, SITE " benchmark=ib_send_lat", truth, small, GP_COUNT(small));
    spoil(&table, &seed);
    ADD_RUN(&table, SITE " benchmark=ib_send_lat events=yes", truth, 2);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){.folds = 5});
    CHECK_NEAR(parameter_of(&calibration, GP_SET_POST_COST).value, 400e-9, 0.04);
    CHECK_NEAR(1 - parameter_of(&calibration, GP_SET_LINK_OVERHEAD).value, 0.92, 0.025);
    CHECK_NEAR(parameter_of(&calibration, GP_SET_WAKEUP_LATENCY).value, 9e-6, 0.05);
    /* The median size of 2% noise is 1.35%, and the outliers raise that a little. */
    CHECK_NEAR(calibration.profile.error_cross_validated, 0.015, 0.3);
    const gp_calibration_row *lone = &calibration.rows[table.row_count - 1];
    CHECK(calibration.folds == 5 && lone->held_out < 0.7 * lone->after);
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

#define GPU_SITE "hca=connectx-7 link=NDR pcie=gen5x16 host=xeon-sapphire-rapids switches=0 "
#define FROM_GPU GPU_SITE "gpu=h100 memory=gpu peer-memory=host peer-placement=NODE placement="
#define TO_GPU GPU_SITE "gpu=h100 peer-memory=gpu peer-placement="

static void check_fitted(const gp_calibration *calibration, gp_setting setting, double truth,
                         double tolerance)
{
    const gp_profile_parameter parameter = parameter_of(calibration, setting);
    CHECK_THAT(parameter.is_determined && fabs(parameter.value / truth - 1) < tolerance,
               "%s is %g, not %g", gp_setting_name(setting).text, parameter.value, truth);
}

/* None of these may make up for a path inside the node. */
static void check_unbent(const gp_calibration *calibration)
{
    static const gp_setting OTHERS[] = {GP_SET_LINK_OVERHEAD, GP_SET_TLP_GAP, GP_SET_POST_COST};
    for (size_t i = 0; i < GP_COUNT(OTHERS); i++) {
        const gp_profile_parameter *own = gp_profile_find(&calibration->profile, OTHERS[i]);
        REQUIRE(own);
        const double prior = calibration->notes[own - calibration->profile.parameters].prior;
        CHECK_THAT(fabs(own->value - prior) <= 0.05 * prior + 0.003, "%s went from %g to %g",
                   gp_setting_name(OTHERS[i]).text, prior, own->value);
    }
}

TEST(calibration, recovers_each_rate_to_a_gpu_from_runs_in_one_direction)
{
    static const gp_setting RATES[] = {GP_SET_P2P_READ_RATE, GP_SET_P2P_WRITE_RATE,
                                       GP_SET_P2P_FAR_READ_RATE, GP_SET_P2P_FAR_WRITE_RATE};
    static const double GBPS[][4] = {{70, 100, 45, 60}, {360, 300, 330, 250}, {340, 80, 120, 50}};
    for (size_t i = 0; i < GP_COUNT(GBPS); i++) {
        const gp_text truth = gp_text_of("p2p-read-rate=%gGb/s p2p-write-rate=%gGb/s "
                                         "p2p-far-read-rate=%gGb/s p2p-far-write-rate=%gGb/s",
                                         GBPS[i][0], GBPS[i][1], GBPS[i][2], GBPS[i][3]);
        gp_measurements table = {0};
        ADD_RUN(&table, GPU_SITE, truth.text, 1 << 20);
        ADD_RUN(&table, FROM_GPU "NODE", truth.text, 1 << 20);
        ADD_RUN(&table, TO_GPU "NODE", truth.text, 1 << 20);
        ADD_RUN(&table, FROM_GPU "SYS", truth.text, 1 << 20);
        ADD_RUN(&table, TO_GPU "SYS", truth.text, 1 << 20);
        gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
        for (size_t rate = 0; rate < GP_COUNT(RATES); rate++)
            check_fitted(&calibration, RATES[rate], 1e9 * GBPS[i][rate], 0.02);
        CHECK(!parameter_of(&calibration, GP_SET_SOCKET_RATE).is_determined);
        check_unbent(&calibration);
        gp_calibration_free(&calibration);
        gp_measurements_free(&table);
    }
}

TEST(calibration, a_run_between_two_far_gpus_only_bounds_the_rates)
{
    gp_measurements table = {0};
    ADD_RUN(&table, GPU_SITE "gpu=h100 memory=gpu placement=SYS",
            "p2p-read-rate=390Gb/s p2p-write-rate=390Gb/s p2p-far-read-rate=380Gb/s "
            "p2p-far-write-rate=350Gb/s",
            1 << 20, 2 << 20);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
    for (gp_setting rate = GP_SET_P2P_READ_RATE; rate <= GP_SET_P2P_FAR_WRITE_RATE; rate++) {
        const gp_profile_parameter parameter = parameter_of(&calibration, rate);
        CHECK(!parameter.is_determined && parameter.is_bounded);
        CHECK_NEAR(parameter.value, 350e9, 0.02);
    }
    CHECK(calibration.profile.error_after < 0.01);
    check_unbent(&calibration);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, a_far_run_no_slower_than_a_near_one_says_nothing_of_the_far_rate)
{
    gp_measurements table = {0};
    ADD_RUN(&table, FROM_GPU "NODE", "p2p-read-rate=60Gb/s", 1 << 20);
    ADD_RUN(&table, FROM_GPU "SYS", "p2p-read-rate=60Gb/s p2p-far-read-rate=100Gb/s", 1 << 20);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
    check_fitted(&calibration, GP_SET_P2P_READ_RATE, 60e9, 0.02);
    CHECK(!parameter_of(&calibration, GP_SET_P2P_FAR_READ_RATE).is_determined);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, holds_a_two_way_run_between_a_far_gpu_and_host_memory)
{
    const char *truth = "p2p-read-rate=136Gb/s p2p-write-rate=93Gb/s p2p-far-write-rate=50Gb/s";
    gp_measurements table = {0};
    ADD_RUN(&table, FROM_GPU "NODE", truth, 1 << 20);
    ADD_RUN(&table, TO_GPU "NODE", truth, 1 << 20);
    ADD_RUN(&table, FROM_GPU "SYS bidirectional=yes", truth, 1 << 20);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
    check_fitted(&calibration, GP_SET_P2P_READ_RATE, 136e9, 0.02);
    check_fitted(&calibration, GP_SET_P2P_WRITE_RATE, 93e9, 0.02);
    CHECK_NEAR(calibration.rows[2].after, table.rows[2].value, 0.02);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, recovers_the_sockets_link_and_a_limit_that_the_catalogue_lacks)
{
    const char *truth = "socket-rate=260Gb/s ordered-write-rate=150Gb/s";
    gp_measurements table = {0};
    ADD_RUN(&table, GPU_SITE, truth, 1 << 20);
    ADD_RUN(&table, GPU_SITE "placement=SYS", truth, 1 << 20);
    ADD_RUN(&table, GPU_SITE "relaxed-ordering=no", truth, 1 << 20);
    ADD_RUN(&table, GPU_SITE "adapters=2 qps=2", truth, 1 << 20);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){.folds = 4});
    check_fitted(&calibration, GP_SET_SOCKET_RATE, 260e9, 0.02);
    check_fitted(&calibration, GP_SET_ORDERED_WRITE_RATE, 150e9, 0.02);
    check_unbent(&calibration);
    /* The only run that shows a limit cannot be predicted without it. */
    CHECK(calibration.rows[2].held_out > 300e9 && calibration.rows[2].before > 300e9);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, recovers_the_delays_inside_a_node)
{
    static const char *const RUNS[] = {
        "ib_read_lat",
        "ib_read_lat placement=SYS",
        "ib_read_lat memory=gpu placement=PXB",
        "ib_read_lat memory=gpu placement=NODE",
        "osu_latency",
        "osu_latency memory=gpu gpudirect=no",
    };
    gp_measurements table = {0};
    for (size_t i = 0; i < GP_COUNT(RUNS); i++)
        ADD_RUN(&table, gp_text_of(GPU_SITE "gpu=h100 benchmark=%s", RUNS[i]).text,
                "socket-latency=500ns gpu-memory-latency=2us server-switch-latency=450ns "
                "gpu-copy-cost=2.5us",
                2, 64, 512);
    ADD_RUN(&table, GPU_SITE "gpu=h100", "server-switch-latency=450ns", 1 << 20);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
    check_fitted(&calibration, GP_SET_SOCKET_LATENCY, 500e-9, 0.1);
    check_fitted(&calibration, GP_SET_GPU_MEMORY_LATENCY, 2e-6, 0.1);
    check_fitted(&calibration, GP_SET_SERVER_SWITCH_LATENCY, 450e-9, 0.1);
    check_fitted(&calibration, GP_SET_GPU_COPY_COST, 2.5e-6, 0.1);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}

TEST(calibration, many_processes_show_the_adapters_message_rate)
{
    gp_measurements table = {0};
    for (int processes = 1; processes <= 32; processes *= 2)
        ADD_RUN(&table, gp_text_of(SITE " iterations=300 processes=%d", processes).text,
                "hca-message-rate=40Mpps", 8);
    gp_calibration calibration = calibrate(&table, (gp_calibration_request){0});
    check_fitted(&calibration, GP_SET_HCA_MESSAGE_RATE, 40e6, 0.05);
    check_unbent(&calibration);
    gp_calibration_free(&calibration);
    gp_measurements_free(&table);
}
