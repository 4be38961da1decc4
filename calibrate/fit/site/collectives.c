/* What a calibration does apart for collectives. Their network costs far more to simulate than the
 * rest of them, so its link overhead is worked out from the plateaus first. The search then moves
 * only the GPUs' parameters, over networks that it never simulates again. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "calibrate/fit/site/site.h"
#include "model/bounds/bounds.h"
#include "model/collective/pipeline.h"

/* About what repeats of a large collective differ by. Guessed. */
#define LEAST_OVERHEAD_ERROR 0.005
#define SIGMA_PER_MEDIAN 1.4826

enum { BISECTIONS = 30 };

gp_status gp_site_check_kinds(gp_site *site, gp_error *error)
{
    site->is_of_collectives = site->reference.work.pattern == GP_COLLECTIVE;
    for (size_t row = 0; row < site->row_count; row++) {
        gp_system system;
        GP_TRY(gp_site_system(site, row, NULL, &system, NULL, error));
        if ((system.work.pattern == GP_COLLECTIVE) != site->is_of_collectives)
            return GP_REFUSE(error,
                             "collectives are fitted apart from other benchmarks, but %s is of %s "
                             "and other rows are of %s; choose rows with --only benchmark=NAME",
                             gp_site_place(site, row), system.work.benchmark->name,
                             site->reference.work.benchmark->name);
    }
    return GP_OK;
}

gp_status gp_site_simulate(const gp_site *site, size_t row, const gp_system *system, double *value,
                           gp_error *error)
{
    gp_run_length length = {0};
    /* Only the search is cancelled, since a partial profile needs these passes too. */
    (void)gp_progress_check(site->request->progress, NULL);
    if (site->networks)
        length.node_rate = site->networks[row];
    return gp_simulate_metric(system, site->rows[row].measurement->metric,
                              site->networks ? &length : NULL, value, error);
}

gp_status gp_site_find_networks(const gp_site *site, const gp_profile *profile,
                                gp_node_rate *networks, gp_error *error)
{
    gp_run_length length = {0};
    for (size_t row = 0; row < site->row_count; row++) {
        gp_system system;
        gp_outcome outcome;
        GP_TRY(gp_site_system(site, row, profile, &system, NULL, error));
        GP_TRY(gp_simulate(&system, &length, &outcome, error));
        networks[row] = length.node_rate;
    }
    return GP_OK;
}

/* The node's rate at which a collective takes that time, up to `most_bps`. */
static double rate_for_time(const gp_pipeline *pipeline, double time_s, double most_bps)
{
    double least_bps = 0;
    for (int i = 0; i < BISECTIONS; i++) {
        const double bps = (least_bps + most_bps) / 2;
        *(gp_collective_time_of(pipeline, bps).total_s > time_s ? &least_bps : &most_bps) = bps;
    }
    return most_bps;
}

/* Where links also wait, as in a tree, a parameter of the GPU takes what is missing. */
static bool links_limit(const gp_site *site, size_t row, const gp_system *system)
{
    const gp_outcome *network = &site->networks[row].outcome;
    const gp_pipeline pipeline = gp_pipeline_of(system);
    const gp_collective_time time = gp_collective_time_of(&pipeline, network->node_bps);
    return network->cause.limit == GP_LIMIT_WIRE && pipeline.idle == 0 &&
           time.network_s >= fmax(fmax(time.local_s, time.channel_s), time.steps_s);
}

/* The most link overhead under which a row is possible, if its links never wait. */
static double most_overhead(const gp_site *site, size_t row, const gp_system *system)
{
    const gp_calibration_row *own = &site->rows[row];
    const gp_system stream = gp_collective_stream(system);
    const double best_bps = gp_bounds_of(&stream).limit_bps[GP_LIMIT_WIRE] / GP_ENDS /
                            (1 - system->settings.number[GP_SET_LINK_OVERHEAD]);
    const double time_s = own->counted_bits / gp_calibration_row_bps(own, own->measurement->value);
    gp_pipeline pipeline = gp_pipeline_of(system);
    pipeline.idle = 0;
    if (!links_limit(site, row, system)) /* the rest of the pipeline may be faster than assumed */
        return fmax(0, 1 - 8 * pipeline.network_bytes / time_s / best_bps);
    return 1 - rate_for_time(&pipeline, time_s, best_bps) / best_bps;
}

gp_status gp_site_fit_overhead(const gp_site *site, const gp_fit_row *rows,
                               gp_profile_parameter *overhead, gp_error *error)
{
    double shown[GP_MAX_CALIBRATION_ROWS],
        most = gp_setting_describe(GP_SET_LINK_OVERHEAD)->maximum;
    size_t count = 0;
    for (size_t row = 0; row < site->row_count; row++) {
        if (site->rows[row].regime != GP_REGIME_PLATEAU || rows[row].weight == 0)
            continue;
        gp_system system;
        GP_TRY(gp_site_system(site, row, &site->blank, &system, NULL, error));
        if (system.work.nodes == 1)
            continue;
        const double own = most_overhead(site, row, &system);
        most = fmin(most, own);
        if (links_limit(site, row, &system))
            shown[count++] = own;
    }
    *overhead = (gp_profile_parameter){GP_SET_LINK_OVERHEAD, .is_determined = count > 0};
    if (!count)
        return GP_OK;
    const double median = gsl_stats_median(shown, 1, count);
    for (size_t i = 0; i < count; i++)
        shown[i] = fabs(shown[i] - median);
    /* Another run may show that the links carry more, so that something else holds these back. */
    const bool is_disproved = median > most + GP_PLATEAU_TOLERANCE ||
                              median > gp_setting_describe(GP_SET_LINK_OVERHEAD)->maximum;
    overhead->value = round(1e4 * (is_disproved ? most : median)) / 1e4;
    overhead->error = gp_round_to_figures(
        hypot(SIGMA_PER_MEDIAN * gsl_stats_median(shown, 1, count), LEAST_OVERHEAD_ERROR), 2);
    return GP_OK;
}
