/* `fabric`: a topology, its flows, and their simulation. */
#ifndef GP_CALIBRATE_QUERY_JOBS_FABRIC_H
#define GP_CALIBRATE_QUERY_JOBS_FABRIC_H

#include "calibrate/query/query.h"
#include "model/cluster/patterns.h"
#include "sim/study/fabric/fabric.h"

typedef struct gp_fabric_job {
    const char *flows_path; /* or NULL for the recipe's pattern */
    gp_flow_recipe recipe;
    gp_cluster cluster;
    gp_flows flows;
    gp_fabric fabric;
} gp_fabric_job;

/* Call these in turn until one fails, and then end the job whatever the status. */
gp_status gp_fabric_job_read(gp_query *query, gp_fabric_job *job, gp_error *error);
gp_status gp_fabric_job_simulate(const gp_query *query, gp_fabric_job *job, gp_error *error);

/* Passes the warnings on, and frees the job. Returns `status`, unless memory ran out. */
gp_status gp_fabric_job_end(const gp_query *query, gp_fabric_job *job, gp_status status,
                            gp_error *error);

#endif
