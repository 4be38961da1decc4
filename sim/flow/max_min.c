#include "sim/flow/max_min.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "model/base/array.h"

#define SAME_RATE 1e-9
#define FULL 0.99

/* The rate at which a resource would be full, as last worked out. It can only rise. */
typedef struct level {
    double rate;
    uint32_t resource;
} level;

typedef struct solver {
    gp_max_min *problem;
    double *rising_shares;   /* by resource: of the demands that have not stopped */
    uint32_t *rising_counts; /* likewise */
    size_t *first_usage;     /* by demand, and one more */
    size_t *first_user;      /* by resource, and one more: where its demands start in `users` */
    uint32_t *users;
    level *heap;
    size_t heap_count;
} solver;

gp_status gp_max_min_add_resource(gp_max_min *problem, double capacity, gp_error *error)
{
    GP_TRY(GP_ARRAY_GROW(problem->capacities, problem->resource_count, problem->resource_capacity,
                         error));
    problem->capacities[problem->resource_count++] = capacity;
    return GP_OK;
}

gp_status gp_max_min_use(gp_max_min *problem, gp_resource_use usage, gp_error *error)
{
    GP_TRY(GP_ARRAY_GROW(problem->usages, problem->usage_count, problem->usage_capacity, error));
    problem->usages[problem->usage_count] = usage;
    problem->usage_count += usage.share > 0;
    return GP_OK;
}

static void index_usages(const solver *state)
{
    const gp_max_min *problem = state->problem;
    const gp_resource_use *usages = problem->usages;
    for (size_t i = 0; i < problem->usage_count; i++) {
        state->first_usage[usages[i].demand + 1]++;
        state->rising_counts[usages[i].resource]++;
        state->rising_shares[usages[i].resource] += usages[i].share;
    }
    for (size_t demand = 0; demand < problem->demand_count; demand++)
        state->first_usage[demand + 1] += state->first_usage[demand];
    size_t end = 0;
    for (size_t resource = 0; resource < problem->resource_count; resource++)
        state->first_user[resource] = end += state->rising_counts[resource];
    state->first_user[problem->resource_count] = end;
    for (size_t i = problem->usage_count; i-- > 0;)
        state->users[--state->first_user[usages[i].resource]] = usages[i].demand;
}

static level level_of(const solver *state, uint32_t resource)
{
    const double left = state->problem->capacities[resource] - state->problem->loads[resource];
    return (level){fmax(0, left) / state->rising_shares[resource], resource};
}

static bool is_lower(level a, level b)
{
    return a.rate < b.rate * (1 - SAME_RATE) ||
           (a.rate <= b.rate * (1 + SAME_RATE) && a.resource < b.resource);
}

static void sift_down(const solver *state, size_t place, level moved)
{
    level *heap = state->heap;
    for (size_t child; (child = 2 * place + 1) < state->heap_count; place = child) {
        child += child + 1 < state->heap_count && is_lower(heap[child + 1], heap[child]);
        if (!is_lower(heap[child], moved))
            break;
        heap[place] = heap[child];
    }
    heap[place] = moved;
}

/* Returns false if it had stopped already. */
static bool stop(const solver *state, uint32_t demand, level full)
{
    gp_max_min *problem = state->problem;
    if (isfinite(problem->rates[demand]))
        return false;
    problem->rates[demand] = full.rate;
    problem->limits[demand] = full.resource;
    problem->is_held[demand] = true;
    for (size_t i = state->first_usage[demand]; i < state->first_usage[demand + 1]; i++) {
        const gp_resource_use usage = problem->usages[i];
        problem->loads[usage.resource] += usage.share * full.rate;
        state->rising_shares[usage.resource] -= usage.share;
        state->rising_counts[usage.resource]--;
        problem->is_held[demand] &= usage.resource != full.resource;
    }
    return true;
}

static void stop_users(const solver *state, level full)
{
    const gp_group_member *groups = state->problem->groups;
    for (size_t i = state->first_user[full.resource]; i < state->first_user[full.resource + 1];
         i++) {
        const uint32_t demand = state->users[i];
        if (stop(state, demand, full) && groups && groups[demand].own_resource != full.resource)
            for (uint32_t other = groups[demand].next; other != demand; other = groups[other].next)
                stop(state, other, full);
    }
}

static void blame_own_limits(gp_max_min *problem)
{
    for (size_t i = 0; i < problem->usage_count; i++) {
        const gp_resource_use usage = problem->usages[i];
        if (problem->is_held[usage.demand] &&
            problem->loads[usage.resource] >= FULL * problem->capacities[usage.resource]) {
            problem->is_held[usage.demand] = false;
            problem->limits[usage.demand] = usage.resource;
        }
    }
}

static void fill(solver *state)
{
    for (size_t demand = 0; demand < state->problem->demand_count; demand++)
        state->problem->rates[demand] = INFINITY;
    for (uint32_t resource = 0; resource < state->problem->resource_count; resource++)
        if (state->rising_counts[resource] && isfinite(state->problem->capacities[resource]))
            state->heap[state->heap_count++] = level_of(state, resource);
    for (size_t place = state->heap_count / 2; place-- > 0;)
        sift_down(state, place, state->heap[place]);
    while (state->heap_count > 0) {
        const level lowest = state->heap[0];
        if (state->rising_counts[lowest.resource]) {
            const level now = level_of(state, lowest.resource);
            if (now.rate > lowest.rate * (1 + SAME_RATE)) {
                sift_down(state, 0, now);
                continue;
            }
            stop_users(state, now);
        }
        state->heap_count--;
        sift_down(state, 0, state->heap[state->heap_count]);
    }
}

gp_status gp_max_min_solve(gp_max_min *problem, size_t demand_count, gp_error *error)
{
    const size_t resources = problem->resource_count + 1;
    problem->demand_count = demand_count;
    problem->rates = calloc(demand_count + 1, sizeof *problem->rates);
    problem->limits = calloc(demand_count + 1, sizeof *problem->limits);
    problem->is_held = calloc(demand_count + 1, sizeof *problem->is_held);
    problem->loads = calloc(resources, sizeof *problem->loads);
    solver state = {
        .problem = problem,
        .rising_shares = calloc(resources, sizeof *state.rising_shares),
        .rising_counts = calloc(resources, sizeof *state.rising_counts),
        .first_usage = calloc(demand_count + 1, sizeof *state.first_usage),
        .first_user = calloc(resources, sizeof *state.first_user),
        .users = calloc(problem->usage_count + 1, sizeof *state.users),
        .heap = calloc(resources, sizeof *state.heap),
    };
    const bool has_memory = problem->rates && problem->limits && problem->is_held &&
                            problem->loads && state.rising_shares && state.rising_counts &&
                            state.first_usage && state.first_user && state.users && state.heap;
    if (has_memory) {
        index_usages(&state);
        fill(&state);
        blame_own_limits(problem);
    }
    free(state.rising_shares);
    free(state.rising_counts);
    free(state.first_usage);
    free(state.first_user);
    free(state.users);
    free(state.heap);
    return has_memory ? GP_OK : GP_NO_MEMORY(error);
}

void gp_max_min_free(gp_max_min *problem)
{
    free(problem->capacities);
    free(problem->usages);
    free(problem->rates);
    free(problem->limits);
    free(problem->is_held);
    free(problem->loads);
    *problem = (gp_max_min){0};
}
