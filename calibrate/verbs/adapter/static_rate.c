#include "calibrate/verbs/adapter/static_rate.h"

#include <infiniband/verbs.h>
#include <math.h>

#include "calibrate/verbs/node.h"

enum { CODES = 32 };

double gp_static_rate_bps(uint32_t code, gp_link link)
{
    const int mbps = ibv_rate_to_mbps((enum ibv_rate)code);
    return mbps > 0 ? gp_static_rate_data_bps(1e6 * mbps, link) : 0;
}

gp_status gp_static_rate_find(double data_bps, gp_link link, uint32_t *code, gp_error *error)
{
    uint32_t nearest = IBV_RATE_2_5_GBPS;
    for (uint32_t other = nearest; other < CODES; other++)
        if (fabs(gp_static_rate_bps(other, link) - data_bps) <
            fabs(gp_static_rate_bps(nearest, link) - data_bps))
            nearest = other;
    const double nearest_bps = gp_static_rate_bps(nearest, link);
    if (fabs(nearest_bps / data_bps - 1) > 0.01)
        return GP_REFUSE(error,
                         "a queue pair cannot be limited to %s; the nearest rate-limit is %s",
                         gp_quantity_text(data_bps, GP_BIT_RATE).text,
                         gp_quantity_text(nearest_bps, GP_BIT_RATE).text);
    *code = nearest;
    return GP_OK;
}
