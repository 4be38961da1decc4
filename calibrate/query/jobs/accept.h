/* `accept`: a fleet's logs, and the verdict on each node. */
#ifndef GP_CALIBRATE_QUERY_JOBS_ACCEPT_H
#define GP_CALIBRATE_QUERY_JOBS_ACCEPT_H

#include "calibrate/query/query.h"
#include "sim/present/json/fleet.h"

typedef struct gp_accept_job {
    gp_fleet fleet;
    gp_cluster topology;
    gp_acceptance acceptance;
    gp_fleet_changes since_baseline;
    const gp_fleet_changes *changes; /* those, or NULL without a baseline */
    gp_warnings warnings;            /* already passed on */
} gp_accept_job;

/* Free the job even on failure. */
gp_status gp_accept_job_run(gp_query *query, gp_accept_job *job, gp_error *error);
void gp_accept_job_free(gp_accept_job *job);

#endif
