/* How a run spends its time, on a path that is plain arithmetic. */
#include "calibrate/verbs/runs/timing.h"
#include "tests/check.h"

typedef struct steady_path {
    double round_trip_s, message_s;
    const double *values; /* of each batch in turn; else its message rate */
    size_t batches, fails_at;
    double spent_s;
} steady_path;

static const gp_verbs_job STREAM = {.tx_depth = 128, .post_list = 1};

static gp_status run_batch(void *context, uint64_t iterations, gp_batch *batch, gp_error *error)
{
    steady_path *path = context;
    batch->elapsed_s = path->round_trip_s + (double)iterations * path->message_s;
    batch->value =
        path->values ? path->values[path->batches] : (double)iterations / batch->elapsed_s;
    path->spent_s += batch->elapsed_s;
    return ++path->batches == path->fails_at ? GP_FAIL(error, "lost") : GP_OK;
}

static gp_timed time_on(steady_path *path, const gp_verbs_job *job, gp_timing timing)
{
    gp_timed timed;
    gp_error error;
    REQUIRE_OK(gp_time_job(job, &timing, run_batch, path, &timed, &error));
    return timed;
}

TEST(verbs_timing, a_run_takes_about_its_duration_at_any_speed)
{
    static const double MESSAGE_S[] = {5e-9, 1e-7, 5e-6, 1e-4, 1e-2};
    for (size_t i = 0; i < GP_COUNT(MESSAGE_S); i++) {
        steady_path path = {.round_trip_s = 2e-6, .message_s = MESSAGE_S[i]};
        const gp_timed timed = time_on(&path, &STREAM, (gp_timing){1.2, .repeats = 5});
        CHECK_NEAR(timed.iterations, 0.2 / MESSAGE_S[i], 0.01); /* a sixth is the warm-up's */
        CHECK_NEAR(path.spent_s, 1.2, 0.15);
    }
}

TEST(verbs_timing, a_long_path_gets_longer_batches_and_fewer)
{
    steady_path path = {.round_trip_s = 0.1, .message_s = 0.004};
    const gp_timed timed =
        time_on(&path, &STREAM, (gp_timing){1, .repeats = 5, .may_repeat_less = true});
    /* One message takes 0.104 s, so a batch aims at 0.416 s; three, and a warm-up. */
    CHECK((double)timed.iterations * path.message_s > 1.5 * path.round_trip_s);
    CHECK(path.spent_s < 2);

    steady_path slow = {.round_trip_s = 0.1, .message_s = 30};
    CHECK_EQUAL(time_on(&slow, &STREAM, (gp_timing){1, .repeats = 5}).iterations, 1);
    CHECK_EQUAL(slow.batches, 6); /* repeats that were asked for are made */
}

TEST(verbs_timing, batches_are_whole_lists_and_latency_samples_are_bounded)
{
    steady_path path = {.round_trip_s = 2e-6, .message_s = 3e-7};
    const gp_verbs_job lists = {.tx_depth = 128, .post_list = 17};
    CHECK_EQUAL(time_on(&path, &lists, (gp_timing){1, .repeats = 3}).iterations % 17, 0);
    const gp_verbs_job pings = {.is_latency = true, .tx_depth = 1, .post_list = 1};
    CHECK_EQUAL(time_on(&path, &pings, (gp_timing){3600, .repeats = 3}).iterations, 100000);
}

TEST(verbs_timing, the_warm_up_is_dropped_and_the_median_kept)
{
    /* The mean of the last three is 10, and their deviation sqrt((9 + 25 + 4) / 2). */
    steady_path path = {
        .round_trip_s = 1, .message_s = 1, .values = (const double[]){1000, 13, 5, 12}};
    const gp_timed timed = time_on(&path, &STREAM, (gp_timing){.iterations = 500, .repeats = 3});
    CHECK(timed.iterations == 500 && timed.median == 12);
    CHECK_NEAR(timed.spread, 0.43589, 1e-4);
    CHECK_EQUAL(path.spent_s, 129 + 3 * 501); /* the warm-up is one queue's worth */
}

TEST(verbs_timing, a_failed_batch_ends_the_run)
{
    for (size_t at = 1; at <= 5; at++) {
        steady_path path = {.round_trip_s = 1e-3, .message_s = 1e-3, .fails_at = at};
        gp_timed timed;
        CHECK(gp_time_job(&STREAM, &(gp_timing){1, .repeats = 5}, run_batch, &path, &timed, NULL) ==
              GP_FAILED);
        CHECK_EQUAL(path.batches, at);
    }
}
