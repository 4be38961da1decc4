#include "calibrate/hardware/static_rate.h"

#include <math.h>

enum { SLOWEST_CODE = 2 };

/* Specified: the link that each code of a path record, and of enum ibv_rate, stands for. */
static const gp_link NAMED[] = {
    [2] = {GP_SDR, 1},   [5] = {GP_DDR, 1},  [3] = {GP_SDR, 4},   [6] = {GP_DDR, 4},
    [4] = {GP_SDR, 12},  [7] = {GP_QDR, 4},  [8] = {GP_DDR, 12},  [9] = {GP_QDR, 8},
    [10] = {GP_QDR, 12}, [11] = {GP_FDR, 1}, [12] = {GP_FDR, 4},  [13] = {GP_FDR, 8},
    [14] = {GP_FDR, 12}, [15] = {GP_EDR, 1}, [16] = {GP_EDR, 4},  [17] = {GP_HDR, 4},
    [18] = {GP_EDR, 12}, [19] = {GP_FDR, 2}, [20] = {GP_HDR, 1},  [21] = {GP_NDR, 4},
    [22] = {GP_HDR, 12}, [23] = {GP_XDR, 4}, [24] = {GP_NDR, 12},
};

double gp_static_rate_bps(uint32_t code, gp_link link)
{
    if (code < SLOWEST_CODE || code >= GP_COUNT(NAMED))
        return 0;
    const double advertised_bps = gp_link_advertised_bps(NAMED[code]);
    if (link.speed == GP_ETHERNET)
        return advertised_bps;
    /* FDR10 has no codes of its own, and borrows QDR's. */
    return gp_link_data_bps(advertised_bps == gp_link_advertised_bps(link) ? link : NAMED[code]);
}

gp_status gp_static_rate_find(double data_bps, gp_link link, uint32_t *code, gp_error *error)
{
    uint32_t nearest = SLOWEST_CODE;
    for (uint32_t other = nearest; other < GP_COUNT(NAMED); other++)
        if (fabs(gp_static_rate_bps(other, link) - data_bps) <
            fabs(gp_static_rate_bps(nearest, link) - data_bps))
            nearest = other;
    const double nearest_bps = gp_static_rate_bps(nearest, link);
    if (fabs(nearest_bps / data_bps - 1) > 0.01)
        return GP_REFUSE(error,
                         "a queue pair cannot be limited to %s; the nearest rate-limit is %s",
                         gp_rate_text(data_bps).text, gp_rate_text(nearest_bps).text);
    *code = nearest;
    return GP_OK;
}
