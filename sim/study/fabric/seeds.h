/* One fabric's run with each of several seeds, which choose the permutation and ECMP's hash. */
#ifndef GP_SIM_STUDY_FABRIC_SEEDS_H
#define GP_SIM_STUDY_FABRIC_SEEDS_H

#include "model/cluster/patterns.h"
#include "sim/study/fabric/method.h"

enum { GP_MAX_SEEDS = 1000 };

typedef struct gp_seeds {
    /* Set by the caller. */
    uint32_t first;
    size_t wanted;                     /* 0 for the usual number */
    const gp_flow_recipe *permutation; /* that gave the flows, with the first seed; or NULL */

    bool has_effect; /* else only the first is run */
    size_t count;
    size_t unfinished; /* further seeds, which a cancelled job left */
    double aggregates_bps[GP_MAX_SEEDS];
    double mean_bps, deviation_bps, lowest_bps, highest_bps; /* of those */
} gp_seeds;

/* The results are the first seed's; free them even on failure. */
gp_status gp_run_seeds(const gp_experiment *experiment, const gp_fabric_method *method,
                       gp_seeds *seeds, gp_results *results, gp_error *error);

#endif
