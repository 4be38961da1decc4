#include "calibrate/query/jobs/accept.h"

#include "calibrate/import/fleet/read.h"
#include "calibrate/query/topology.h"
#include "sim/study/fleet/accept.h"

#define LEAST_TOLERANCE 0.001
#define MOST_TOLERANCE 0.9

/* Nobody means a tolerance of 500%, so a plain number from 1 up is a percentage. */
static gp_status read_tolerance(const gp_query *query, double *tolerance, gp_error *error)
{
    const char *text = gp_query_value(query, "tolerance");
    double number;
    *tolerance = GP_USUAL_TOLERANCE;
    if (text && gp_quantity_parse(text, GP_NUMBER, &number, NULL) == GP_OK && number >= 1 &&
        number <= 100 * MOST_TOLERANCE) {
        *tolerance = number / 100;
        return GP_OK;
    }
    return gp_query_quantity(query, "tolerance", GP_SHARE, LEAST_TOLERANCE, MOST_TOLERANCE,
                             tolerance, error);
}

static gp_status read_options(const gp_query *query, gp_accept_job *job, gp_error *error)
{
    if (query->operand_count == 0)
        return GP_REFUSE(error, "name the folders or files that hold the fleet's logs");
    return read_tolerance(query, &job->acceptance.tolerance, error);
}

static gp_status read_inputs(const gp_query *query, gp_accept_job *job, gp_error *error)
{
    const char *topology = gp_query_value(query, "topology");
    const gp_fleet_options options = {.catalogue = query->sources.catalogue,
                                      .given = &query->settings,
                                      .hosts = gp_query_value(query, "hosts"),
                                      .names = gp_query_value(query, "names"),
                                      .progress = query->sources.progress,
                                      .files = &query->files};
    if (topology) {
        GP_TRY(gp_query_topology(query, topology, &job->topology, &job->warnings, error));
        job->acceptance.topology = &job->topology;
    }
    return gp_fleet_read(query->operands, query->operand_count, &options, &job->fleet,
                         &job->warnings, error);
}

static gp_status judge(gp_query *query, gp_accept_job *job, gp_error *error)
{
    gp_acceptance *acceptance = &job->acceptance;
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_VALUE, read_options(query, job, error)));
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_INPUT, read_inputs(query, job, error)));
    if (!job->fleet.host_count)
        return GP_REFUSE(error, "the logs name no node; --names says how their paths do");
    GP_TRY(gp_accept(acceptance, &query->sources, error));
    if (acceptance->unplaced_ports)
        gp_warn(&job->warnings,
                "%zu of the measured ports are not in the topology, which should name them as "
                "'HOST', 'HOST mlx5_0' or 'HOST HCA-1'",
                acceptance->unplaced_ports);
    const char *baseline = gp_query_value(query, "baseline");
    query->is_unmet = !gp_is_accepted(acceptance);
    if (!baseline)
        return GP_OK;
    job->changes = &job->since_baseline;
    return gp_query_blame(
        query, GP_CODE_BAD_INPUT,
        gp_fleet_changes_read(acceptance, &query->files, baseline, &job->since_baseline, error));
}

gp_status gp_accept_job_run(gp_query *query, gp_accept_job *job, gp_error *error)
{
    job->acceptance.fleet = &job->fleet;
    job->acceptance.given = &query->settings;
    const gp_status status = judge(query, job, error);
    gp_query_warn_all(query, &job->warnings);
    return status;
}

void gp_accept_job_free(gp_accept_job *job)
{
    gp_fleet_changes_free(&job->since_baseline);
    gp_acceptance_free(&job->acceptance);
    gp_cluster_free(&job->topology);
    gp_fleet_free(&job->fleet);
}
