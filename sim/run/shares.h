/* An output serves its lanes in turn, and a lane its inputs. So whoever always has a packet waiting
 * there gets as much as anyone, and whoever gets less is held up somewhere else. */
#ifndef GP_SIM_RUN_SHARES_H
#define GP_SIM_RUN_SHARES_H

#include "sim/run/network.h"

/* For each of the routes' ports, whether that flow's input got less of it than another did in the
 * last batch. The array is the engine's, and is NULL when memory has run out. */
const bool *gp_find_lesser_shares(gp_network *network);

/* The same where flows are split among routes, so that their shares of a port are unknown: whether
 * the flow's input had no queue there when the run ended. */
const bool *gp_find_empty_queues(gp_network *network);

#endif
