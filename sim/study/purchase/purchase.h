/* The options for a cluster's fabric, each with its bill and its collectives' figures. */
#ifndef GP_SIM_STUDY_PURCHASE_PURCHASE_H
#define GP_SIM_STUDY_PURCHASE_PURCHASE_H

#include "sim/study/plan/option.h"
#include "sim/study/purchase/bill.h"

enum { GP_MOST_COLLECTIVES = 3 };

typedef struct gp_purchase_option {
    gp_design design;
    size_t rank; /* its place among the designs */
    gp_bill bill;
    gp_prediction predictions[GP_MOST_COLLECTIVES];
    gp_certainty certainty; /* GP_SURE where there is no target */
    double headroom;        /* of the slow end of the range over the target */
} gp_purchase_option;

/* It points into its catalogue and profile. */
typedef struct gp_purchase {
    gp_settings given;
    gp_target target;                            /* its value is 0 if there is none */
    const char *benchmarks[GP_MOST_COLLECTIVES]; /* all-reduce, all-to-all and any other named */
    size_t benchmark_count, asked;               /* the target is of the one that is asked */
    bool has_prices;                             /* the catalogue has any */

    /* With a target: the sure ones, least first, and then the likely; or else only the nearest. */
    gp_purchase_option *options;
    size_t count;
    size_t short_count; /* designs that were left out for missing the target */
    size_t unfinished;  /* designs that a cancelled job did not evaluate */
    bool is_met;
    gp_warnings warnings; /* the options', and of designs that cannot run */
} gp_purchase;

/* `given` has `nodes`, and whatever else it has is fixed. Free it whether or not this succeeds. */
gp_status gp_purchase_plan(const gp_parameter_sources *sources, const gp_settings *given,
                           gp_target target, gp_purchase *purchase, gp_error *error);
void gp_purchase_free(gp_purchase *purchase);

/* What a design adds to the user's settings, at this or another number of nodes. */
gp_settings gp_purchase_choices(const gp_purchase *purchase, const gp_design *design,
                                uint32_t nodes);

/* All that `predict` needs for one of the benchmarks. */
gp_settings gp_purchase_set_up(const gp_purchase *purchase, const gp_design *design,
                               size_t benchmark, uint32_t nodes);

#endif
