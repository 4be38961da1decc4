/* From line rate, DCQCN takes seconds to even out the flows that share a link, which is more than
 * a run can simulate. So queue pairs can start at their max-min fair shares. */
#ifndef GP_SIM_RUN_FAIR_START_H
#define GP_SIM_RUN_FAIR_START_H

#include "sim/run/network.h"

static inline bool gp_starts_fairly(const gp_system *system, size_t flow_count)
{
    return system->congestion.uses_dcqcn && system->congestion.starts_fairly && flow_count > 1;
}

/* Before the network has run. */
gp_status gp_start_fairly(gp_network *network, gp_error *error);

#endif
