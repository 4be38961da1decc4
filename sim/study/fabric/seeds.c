#include "sim/study/fabric/seeds.h"

#include <math.h>

/* Declared here, since clang-tidy cannot read GCC's omp.h. */
int omp_get_max_threads(void);

/* Many flows average out their own luck, so they need fewer seeds, and each costs more. Marks and
 * drops average out within a run, and need half as many as ECMP. */
enum { MOST_USUAL_SEEDS = 8, USUAL_FLOWS_IN_ALL = 512 };

static gp_status run_once(const gp_experiment *experiment, const gp_fabric_method *method,
                          gp_results *results, double *aggregate_bps, gp_error *error)
{
    GP_TRY(gp_method_run(method, experiment, results, error));
    (void)gp_progress_add(experiment->system->progress, 1, NULL);
    *aggregate_bps = 0;
    for (size_t flow = 0; flow < experiment->flows->count; flow++)
        *aggregate_bps += results->flows[flow].goodput_bps;
    return GP_OK;
}

static gp_status permute(gp_experiment *experiment, gp_flow_recipe recipe, gp_flows *flows,
                         gp_routes *routes, gp_error *error)
{
    recipe.seed = experiment->seed;
    experiment->flows = flows;
    experiment->routes = routes;
    GP_TRY(gp_flows_generate(flows, experiment->cluster, &recipe, error));
    return gp_routes_find(experiment->cluster, flows, gp_system_routing(experiment->system), routes,
                          error);
}

static gp_status run_later_seed(gp_experiment experiment, const gp_fabric_method *method,
                                gp_seeds *seeds, size_t index, gp_error *error)
{
    gp_flows flows = {0};
    gp_routes routes = {0};
    gp_results results = {0};
    GP_TRY(gp_progress_check(experiment.system->progress, error));
    experiment.keeps_batches = false;
    experiment.seed = seeds->first + (uint32_t)index;
    gp_status status = seeds->permutation
                           ? permute(&experiment, *seeds->permutation, &flows, &routes, error)
                           : GP_OK;
    if (status == GP_OK)
        status = run_once(&experiment, method, &results, &seeds->aggregates_bps[index], error);
    gp_results_free(&results);
    gp_routes_free(&routes);
    gp_flows_free(&flows);
    return status;
}

/* As they cost in time and memory. */
static double flow_copies(const gp_experiment *experiment)
{
    const gp_system *system = experiment->system;
    return (double)experiment->flows->count *
           fmax(gp_port_count(&system->nodes[GP_NEAR].server), gp_data_qps(&system->work));
}

static void count_seeds(const gp_experiment *experiment, bool has_packets, gp_seeds *seeds)
{
    const bool hashes =
        gp_system_routing(experiment->system) == GP_ECMP && experiment->routes->next_hops;
    const double usual = fmin(MOST_USUAL_SEEDS, ceil(USUAL_FLOWS_IN_ALL / flow_copies(experiment)));
    const gp_system *system = experiment->system;
    const bool draws =
        has_packets && (system->congestion.uses_dcqcn || system->loss.is_random ||
                        (system->protocol != GP_INFINIBAND && !system->congestion.has_pfc));
    seeds->has_effect = hashes || draws || seeds->permutation;
    seeds->count = seeds->has_effect && seeds->wanted ? seeds->wanted
                   : hashes                           ? (size_t)usual
                   : draws                            ? (size_t)ceil(usual / 2)
                                                      : 1;
}

static void summarise(gp_seeds *seeds)
{
    const double *rates_bps = seeds->aggregates_bps;
    double squares = 0;
    seeds->mean_bps = seeds->lowest_bps = seeds->highest_bps = rates_bps[0];
    for (size_t i = 1; i < seeds->count; i++) { /* Welford's method */
        const double gap_bps = rates_bps[i] - seeds->mean_bps;
        seeds->mean_bps += gap_bps / (double)(i + 1);
        squares += gap_bps * (rates_bps[i] - seeds->mean_bps);
        seeds->lowest_bps = fmin(seeds->lowest_bps, rates_bps[i]);
        seeds->highest_bps = fmax(seeds->highest_bps, rates_bps[i]);
    }
    seeds->deviation_bps = seeds->count > 1 ? sqrt(squares / (double)(seeds->count - 1)) : 0;
}

gp_status gp_run_seeds(const gp_experiment *experiment, const gp_fabric_method *method,
                       gp_seeds *seeds, gp_results *results, gp_error *error)
{
    count_seeds(experiment, method->kind == GP_PACKET_METHOD, seeds);
    /* Together the threads hold no more flows than one run may. */
    const int threads = (int)fmin(fmin(omp_get_max_threads(), (double)seeds->count),
                                  fmax(1, GP_MAX_FLOWS / flow_copies(experiment)));
    size_t first_failure = seeds->count;
    gp_status status = GP_OK;
    (void)threads; /* without OpenMP */
    gp_progress_start(experiment->system->progress, "seeds", seeds->count);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t i = 0; i < seeds->count; i++) {
        gp_error own_error;
        bool is_needless;
#pragma omp critical(gp_seeds_failure)
        is_needless = first_failure < i;
        if (is_needless)
            continue;
        const gp_status own =
            i ? run_later_seed(*experiment, method, seeds, i, &own_error)
              : run_once(experiment, method, results, seeds->aggregates_bps, &own_error);
#pragma omp critical(gp_seeds_failure)
        if (own != GP_OK && i < first_failure) {
            first_failure = i;
            status = own;
            if (error)
                *error = own_error;
        }
    }
    if (status == GP_FAILED && first_failure > 0 && gp_is_cancelled(experiment->system->progress)) {
        seeds->unfinished = seeds->count - first_failure;
        seeds->count = first_failure;
        status = GP_OK;
    }
    summarise(seeds);
    return status;
}
