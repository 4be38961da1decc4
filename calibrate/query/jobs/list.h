/* `list`: which topics or which part is asked for. */
#ifndef GP_CALIBRATE_QUERY_JOBS_LIST_H
#define GP_CALIBRATE_QUERY_JOBS_LIST_H

#include "calibrate/query/query.h"
#include "model/io/json.h"

/* The topics before these two are kinds of parts. */
enum { GP_LIST_BENCHMARKS = 6, GP_LIST_SETTINGS, GP_LIST_TOPICS };

typedef struct gp_list_job {
    const gp_part *part; /* the first of its name; or NULL for the topics */
    size_t first_topic, last_topic;
} gp_list_job;

gp_part_kind gp_list_part_kind(size_t topic);

/* Without an operand, it chooses every topic. */
gp_status gp_list_job_run(gp_query *query, gp_list_job *job, gp_error *error);
json_t *gp_list_job_json(const gp_query *query, const gp_list_job *job);

#endif
