#include "sim/study/prediction/prediction.h"

#include <math.h>

gp_lane_credits gp_lane_credits_of(const gp_system *system, const gp_credit_loop *loop,
                                   int sink_end)
{
    const gp_hop *hop = &system->hops[loop->hop];
    const double limit_bytes = system->settings.number[GP_SET_CREDIT_LIMIT] * GP_CREDIT_BLOCK_BYTES;
    const bool has_limit = system->protocol == GP_INFINIBAND && loop->at_hand_bytes <= limit_bytes;
    return (gp_lane_credits){loop->needed_bytes, hop->ends[sink_end].buffer_bytes / hop->vls,
                             has_limit ? limit_bytes : INFINITY, hop->vls};
}

bool gp_lacks_headroom(const gp_prediction *prediction)
{
    const gp_credit_loop *loop = &prediction->bounds.credits;
    return prediction->system.protocol != GP_INFINIBAND && loop->needed_bytes > loop->at_hand_bytes;
}

bool gp_cable_matters(const gp_prediction *prediction)
{
    return gp_longest_cable_m(&prediction->system) > GP_LONG_CABLE_M ||
           prediction->bottleneck == GP_BY_CREDITS;
}
