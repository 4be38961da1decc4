#include "sim/study/purchase/bill.h"

#include <math.h>

/* Guessed. A rail's leaf serves a whole row of racks, and spines and cores stand further off. */
static const double USUAL_LENGTHS_M[GP_TIERS] = {20, 30, 50};

/* Guessed: so many GPU nodes fill two racks, with the switches at the top of one. */
enum { NEARBY_NODES = 8 };
#define NEARBY_LENGTH_M 3.0

/* A whole path, up the tree and down again, is how an option's own flags give the lengths. */
static size_t listed_tiers(const gp_settings *given)
{
    const size_t count = given->cable_count;
    bool is_path = count > GP_TIERS && count % 2 == 0;
    for (size_t i = 0; is_path && i < count; i++)
        is_path = given->cable_m[i] == given->cable_m[count - 1 - i];
    return is_path ? count / 2 : count;
}

gp_status gp_tier_lengths_check(const gp_settings *given, gp_error *error)
{
    if (listed_tiers(given) <= GP_TIERS)
        return GP_OK;
    return GP_REFUSE(error,
                     "cable: a cluster takes up to three lengths, from node to leaf, leaf to "
                     "spine and spine to core, as in --cable 20m,30m,50m");
}

double gp_tier_length_m(const gp_settings *given, const gp_tree_size *tree, gp_tier tier)
{
    const size_t listed = listed_tiers(given);
    const double usual_m =
        tree->need.nodes <= NEARBY_NODES ? NEARBY_LENGTH_M : USUAL_LENGTHS_M[tier];
    if (listed == 0)
        return usual_m;
    if (listed == 1)
        return tier + 1 == tree->levels ? given->cable_m[0] : fmin(usual_m, given->cable_m[0]);
    return given->cable_m[tier < listed ? tier : listed - 1];
}

gp_bill gp_bill_of(const gp_catalogue *catalogue, const gp_settings *given, const gp_design *design)
{
    const gp_tree_size *tree = &design->tree;
    const uint32_t cables[GP_TIERS] = {tree->host_cables, tree->leaf_spine_cables,
                                       tree->spine_core_cables};
    gp_bill bill = {{{design->adapter, tree->need.nodes * design->adapters},
                     {design->switch_model, tree->leaves + tree->spines + tree->cores}},
                    GP_FIRST_CABLE_LINE,
                    .is_sold = true,
                    .is_priced = true};
    for (gp_tier tier = 0; tier < GP_TIERS && cables[tier] > 0; tier++) {
        const gp_hop hop = {.link = design->link, .length_m = gp_tier_length_m(given, tree, tier)};
        const gp_cable_choice *cable = &bill.cables[tier];
        bill.cables[tier] = gp_cable_choice_for(catalogue, given, &hop, tier != GP_NODE_TO_LEAF);
        bill.lines[bill.count++] = (gp_bill_line){cable->type, cables[tier]};
        bill.is_sold &= cable->is_sold || !cable->is_known;
    }
    for (const gp_bill_line *line = bill.lines; line < bill.lines + bill.count; line++) {
        bill.is_priced = bill.is_priced && line->part && line->part->has_price;
        bill.cost = bill.is_priced ? bill.cost + line->count * line->part->price : 0;
    }
    return bill;
}
