/* A cluster's options in words. */
#ifndef GP_SIM_PRESENT_TEXT_PURCHASE_H
#define GP_SIM_PRESENT_TEXT_PURCHASE_H

#include "model/base/strings.h"
#include "sim/study/purchase/purchase.h"

/* "256 nodes, each with 8 h100 GPUs (assumed) and 8 ports". */
const char *gp_purchase_nodes(gp_strings *pool, const gp_purchase *purchase);

/* A sentence on the target, or empty if there is none. */
const char *gp_purchase_verdict(gp_strings *pool, const gp_purchase *purchase);

/* A sentence on what the figures are. */
const char *gp_purchase_figures_note(gp_strings *pool, const gp_purchase *purchase);

/* A sentence on where the lengths come from, and how to change them. */
const char *gp_purchase_lengths_note(const gp_purchase *purchase);

/* "All-reduce", "All-to-all" and so on. */
const char *gp_collective_title(const gp_prediction *prediction);

/* "372 GB/s (310 to 391)". */
gp_text gp_bus_estimate_text(const gp_prediction *prediction);

/* The bottleneck in a word: "NVLink", "link", "uplinks" and so on. */
const char *gp_collective_limit_label(const gp_prediction *prediction);

/* "non-blocking" or "oversubscribed 1.95:1". */
gp_text gp_ratio_text(const gp_tree_size *tree);

/* "4xNDR InfiniBand, two levels of quantum-2, non-blocking". */
const char *gp_design_title(gp_strings *pool, const gp_design *design);

/* "quantum-2 with 64 ports: 64 leaves and 32 spines". */
const char *gp_design_switches(gp_strings *pool, const gp_design *design);

/* "1 rail of 32 nodes, and 32 uplinks"; empty for a lone switch. */
const char *gp_design_leaf(gp_strings *pool, const gp_design *design);

/* "node to leaf". */
const char *gp_tier_title(const gp_tree_size *tree, gp_tier tier);

/* "20 m: multimode optics (SR) on OM4 fibre". */
const char *gp_tier_cable(gp_strings *pool, const gp_cable_choice *cable);

/* "1,234,500", with cents only if there are any. */
gp_text gp_grouped_text(double amount);

/* The cost, or the prices that it lacks. */
const char *gp_bill_cost(gp_strings *pool, const gp_bill *bill);

/* "sure; 4.0% headroom at the low end". */
const char *gp_purchase_outlook(gp_strings *pool, const gp_purchase *purchase,
                                const gp_purchase_option *option);

/* Sentences on what to ask the vendor, and on what is not sold; or empty. */
const char *gp_purchase_conditions(gp_strings *pool, const gp_purchase_option *option);

/* The best InfiniBand option beside the best RoCE option; empty unless there are both. */
const char *gp_purchase_fabrics_compared(gp_strings *pool, const gp_purchase *purchase);

#endif
