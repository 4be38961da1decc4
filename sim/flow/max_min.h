/* Max-min fair rates: all demands rise together, and each stops when something that it uses is
 * full. */
#ifndef GP_SIM_FLOW_MAX_MIN_H
#define GP_SIM_FLOW_MAX_MIN_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/status.h"

typedef struct gp_resource_use {
    uint32_t demand, resource;
    float share; /* of the demand's rate that loads the resource */
} gp_resource_use;

/* When a demand is stopped by any resource but its own, the rest of its group stops too. */
typedef struct gp_group_member {
    uint32_t next;         /* a demand; they form a circle */
    uint32_t own_resource; /* or UINT32_MAX */
} gp_group_member;

/* Zero it to start. Resources and demands are numbered from 0 by their user. */
typedef struct gp_max_min {
    double *capacities; /* by resource */
    size_t resource_count, resource_capacity;
    gp_resource_use *usages; /* in the order of their demands */
    size_t usage_count, usage_capacity;
    const gp_group_member *groups; /* by demand; or NULL */

    /* The solution. */
    size_t demand_count;
    double *rates;    /* by demand; INFINITY for one that uses nothing */
    uint32_t *limits; /* by demand: the resource that stopped it; of equals, the lowest */
    bool *is_held;    /* by demand: nothing that it uses is full, and its limit is its group's */
    double *loads;    /* by resource, in the units of its capacity */
} gp_max_min;

/* The new resource's number is the count before the call. */
gp_status gp_max_min_add_resource(gp_max_min *problem, double capacity, gp_error *error);

/* `usage.demand` must not be lower than in the call before. */
gp_status gp_max_min_use(gp_max_min *problem, gp_resource_use usage, gp_error *error);

/* Once, in time that grows with the usages. */
gp_status gp_max_min_solve(gp_max_min *problem, size_t demand_count, gp_error *error);
void gp_max_min_free(gp_max_min *problem);

#endif
