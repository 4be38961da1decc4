/* The links that are sold, and what an adapter of the catalogue can do. */
#ifndef GP_MODEL_CATALOGUE_LINK_LINEUP_H
#define GP_MODEL_CATALOGUE_LINK_LINEUP_H

#include "model/catalogue/catalogue.h"

/* Slowest first, InfiniBand and then Ethernet. False after the last. */
bool gp_sold_link(size_t index, gp_link *link);

static inline bool gp_same_fabric(gp_link a, gp_link b)
{
    return (a.speed == GP_ETHERNET) == (b.speed == GP_ETHERNET);
}

/* The full width of a narrow link, or else the next generation. False if there is none. */
bool gp_faster_link(gp_link link, gp_link *faster);

/* An adapter's own or inherited value of a setting; 0 if it has none. */
double gp_adapter_number(const gp_catalogue *catalogue, const gp_part *adapter, gp_setting setting);

#endif
