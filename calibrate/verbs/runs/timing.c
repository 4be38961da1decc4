#include "calibrate/verbs/runs/timing.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <time.h>

enum {
    FEWEST_REPEATS = 3,       /* for a median to drop one bad batch */
    MOST_GROWTH = 8,          /* from one warm-up batch to the next */
    ROUND_TRIPS = 4,          /* that a stream should last, so that it shows more than its delay */
    LONGEST_STRETCH_S = 2,    /* of a batch, to that end */
    LATENCY_SAMPLES = 100000, /* more would not move a median */
};

double gp_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static uint64_t scale(const gp_verbs_job *job, uint64_t iterations, double factor)
{
    const double most = job->is_latency ? LATENCY_SAMPLES : 1e11;
    const double lists = round(fmin((double)iterations * factor, most) / job->post_list);
    return (uint64_t)fmax(lists, 1) * job->post_list;
}

/* Runs ever longer batches until one shows how many messages fill a batch's share of the time. */
static gp_status warm_up(const gp_verbs_job *job, const gp_timing *timing, gp_batch_runner *run,
                         void *context, uint64_t *iterations, double *batch_s, gp_error *error)
{
    uint64_t count = job->post_list;
    gp_batch batch;
    GP_TRY(run(context, count, &batch, error));
    double target_s = timing->duration_s / (timing->repeats + 1);
    if (!job->is_latency)
        target_s = fmax(target_s, fmin(ROUND_TRIPS * batch.elapsed_s, LONGEST_STRETCH_S));
    while (batch.elapsed_s < target_s / 2) {
        const uint64_t next = scale(job, count, fmin(MOST_GROWTH, target_s / batch.elapsed_s));
        if (next == count)
            break;
        count = next;
        GP_TRY(run(context, count, &batch, error));
    }
    *iterations = scale(job, count, target_s / batch.elapsed_s);
    *batch_s = batch.elapsed_s * (double)*iterations / (double)count;
    return GP_OK;
}

gp_status gp_time_job(const gp_verbs_job *job, const gp_timing *timing, gp_batch_runner *run,
                      void *context, gp_timed *timed, gp_error *error)
{
    uint64_t iterations = timing->iterations;
    size_t repeats = timing->repeats;
    gp_batch batch;
    if (iterations) {
        const uint64_t window = job->tx_depth / job->post_list * job->post_list;
        GP_TRY(run(context, iterations < window ? iterations : window, &batch, error));
    } else {
        double batch_s;
        GP_TRY(warm_up(job, timing, run, context, &iterations, &batch_s, error));
        if (timing->may_repeat_less)
            repeats = (size_t)fmin((double)repeats,
                                   fmax(FEWEST_REPEATS, round(timing->duration_s / batch_s) - 1));
    }

    double values[GP_MOST_REPEATS];
    for (size_t i = 0; i < repeats; i++) {
        GP_TRY(run(context, iterations, &batch, error));
        values[i] = batch.value;
    }
    timed->iterations = iterations;
    timed->spread =
        repeats > 1 ? gsl_stats_sd(values, 1, repeats) / gsl_stats_mean(values, 1, repeats) : 0;
    timed->median = gsl_stats_median(values, 1, repeats);
    return GP_OK;
}
