/* What to order for a design: adapters, switches and each tier's cables, and what they cost. */
#ifndef GP_SIM_STUDY_PURCHASE_BILL_H
#define GP_SIM_STUDY_PURCHASE_BILL_H

#include "sim/study/prediction/cable_choice.h"
#include "sim/study/purchase/designs.h"

/* A tree has as many tiers of cables as it has levels. */
typedef enum gp_tier { GP_NODE_TO_LEAF, GP_LEAF_TO_SPINE, GP_SPINE_TO_CORE, GP_TIERS } gp_tier;

typedef struct gp_bill_line {
    const gp_part *part; /* NULL for a cable that is not sold, or not known */
    uint32_t count;
} gp_bill_line;

enum { GP_ADAPTER_LINE, GP_SWITCH_LINE, GP_FIRST_CABLE_LINE };

typedef struct gp_bill {
    gp_bill_line lines[GP_FIRST_CABLE_LINE + GP_TIERS];
    size_t count;
    gp_cable_choice cables[GP_TIERS];
    bool is_sold;   /* every cable is */
    bool is_priced; /* every line is */
    double cost;    /* only then */
} gp_bill;

/* Refuses a list of cables that is not one length for each tier. */
gp_status gp_tier_lengths_check(const gp_settings *given, gp_error *error);

/* The user's, or our guess. One length is the top tier's, and a short list repeats its last. */
double gp_tier_length_m(const gp_settings *given, const gp_tree_size *tree, gp_tier tier);

gp_bill gp_bill_of(const gp_catalogue *catalogue, const gp_settings *given,
                   const gp_design *design);

#endif
