#include <jansson.h>
#include <pthread.h>
#include <string.h>

#include "goodput/goodput.h"
#include "tests/check.h"

enum { THREADS = 8 };

static gp_setup *roce_setup(void)
{
    gp_setup *setup = NULL;
    gp_error error;
    REQUIRE_OK(gp_setup_create(&setup, &error));
    REQUIRE_OK(gp_setup_set(setup, "link", "100GbE", &error));
    return setup;
}

TEST(interface, an_answer_outlives_its_setup)
{
    gp_setup *setup = roce_setup();
    gp_answer *answer = NULL;
    gp_error error;
    REQUIRE_OK(gp_setup_load_scenario(
        setup, test_file("link = QDR\nmtu = 4096\ncable = 10km\n").text, &error));
    REQUIRE_OK(gp_setup_set(setup, "qps", "4", &error));
    REQUIRE_OK(gp_setup_set(setup, "qps", NULL, &error));
    REQUIRE_OK(gp_setup_predict(setup, &answer, &error));
    gp_setup_destroy(setup);

    CHECK_NEAR(gp_answer_goodput_bps(answer).value, 98.01e9, 0.005);
    CHECK_NEAR(gp_answer_message_rate_hz(answer).value, 98.01e9 / 8 / 65536, 0.005);
    CHECK(gp_answer_latency_s(answer).low > 50e-6);
    CHECK_TEXT(gp_answer_bottleneck(answer), "link");
    CHECK_CONTAINS(gp_answer_reason(answer), "100 Gb/s");
    CHECK_TEXT(gp_answer_setting(answer, "qps"), "1");
    CHECK(!gp_answer_setting(answer, "vls") && !gp_answer_setting(answer, "colour"));
    CHECK_CONTAINS(gp_answer_warning(answer, 0), "headroom");
    CHECK(!gp_answer_warning(answer, 99));
    json_t *json = json_loads(gp_answer_json(answer), 0, NULL);
    CHECK_TEXT(json_string_value(json_object_get(json, "bottleneck")), "link");
    json_decref(json);
    gp_answer_destroy(answer);
}

TEST(interface, a_failure_changes_nothing)
{
    gp_setup *setup = roce_setup();
    gp_answer *answer = NULL;
    gp_error error;
    CHECK(gp_setup_set(setup, "link", "HRD", NULL) == GP_INVALID);
    CHECK(gp_setup_load_scenario(setup, test_file("mtu = 256\nsize = big\n").text, &error) ==
          GP_INVALID);
    CHECK(gp_setup_load_catalogue(setup,
                                  test_file("[hca connectx-5]\npcie = gen1x1\nbad = 1\n").text,
                                  &error) == GP_INVALID);
    CHECK(gp_setup_load_profile(setup, test_file("format = 99\n").text, &error) == GP_INVALID);
    REQUIRE_OK(gp_setup_predict(setup, &answer, &error));
    CHECK_NEAR(gp_answer_goodput_bps(answer).value, 92.56e9, 0.002);
    gp_answer_destroy(answer);
    gp_setup_destroy(setup);
}

static void *predict_in_thread(void *setup)
{
    gp_answer *answer = NULL;
    gp_setup_predict(setup, &answer, NULL);
    return answer;
}

TEST(interface, threads_share_a_setup)
{
    gp_setup *setup = roce_setup();
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, predict_in_thread, setup) == 0);
    gp_answer *alone = predict_in_thread(setup);
    REQUIRE(alone);
    for (size_t i = 0; i < THREADS; i++) {
        void *answer = NULL;
        pthread_join(threads[i], &answer);
        CHECK(answer && strcmp(gp_answer_json(answer), gp_answer_json(alone)) == 0);
        gp_answer_destroy(answer);
    }
    gp_answer_destroy(alone);
    gp_setup_destroy(setup);
}

TEST(interface, a_collective_gives_bus_bandwidth_and_its_time)
{
    gp_setup *setup = roce_setup();
    gp_answer *answer = NULL;
    gp_error error;
    REQUIRE_OK(gp_setup_load_scenario(
        setup, test_file("benchmark = all_gather_perf\nnodes = 4\ngpu = h100\nsize = 8GiB\n").text,
        &error));
    REQUIRE_OK(gp_setup_set(setup, "link", "NDR", &error));
    REQUIRE_OK(gp_setup_predict(setup, &answer, &error));
    /* Eight NDR ports carry 3200 Gb/s, and each of 32 GPUs receives the other 31 parts. */
    const double bus_bps = gp_answer_goodput_bps(answer).value;
    CHECK_NEAR(bus_bps, 3200e9, 0.05);
    CHECK_NEAR(gp_answer_latency_s(answer).value, 8 * 0x1p33 * 31 / 32 / bus_bps, 1e-9);
    CHECK_TEXT(gp_answer_bottleneck(answer), "link");
    gp_answer_destroy(answer);
    gp_setup_destroy(setup);
}
