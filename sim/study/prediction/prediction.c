#include "sim/study/prediction/prediction.h"

bool gp_cable_matters(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    return system->hops[system->longest_hop].length_m > GP_LONG_CABLE_M ||
           prediction->bottleneck == GP_BY_CREDITS;
}
