/* Measures a flow's rate over a batch of time.
 *
 * Traffic comes in bursts, a window or a buffer at a time, so a plain average depends on where in a
 * burst the batch ends. Weighting each delivery with a bell that falls smoothly to zero at both
 * ends removes that: over seven bursts the ripple is under 0.05%. */
#ifndef GP_SIM_ENGINE_METER_H
#define GP_SIM_ENGINE_METER_H

#include "sim/engine/engine.h"

typedef struct gp_meter {
    uint64_t bytes; /* since the run began */
    gp_ps start_ps;
    double span_ps;
    /* Weighted sums over the batch. */
    double weighted_bytes, weighted_time_ps, weighted_total_bytes;
} gp_meter;

static inline void gp_meter_start(gp_meter *meter, gp_ps start_ps, gp_ps span_ps)
{
    *meter = (gp_meter){.bytes = meter->bytes, .start_ps = start_ps, .span_ps = (double)span_ps};
}

/* Negative bytes take back the start of a message that did not arrive whole. */
static inline void gp_meter_record(gp_meter *meter, gp_ps now_ps, int64_t delivered_bytes)
{
    const double bytes = (double)delivered_bytes;
    meter->bytes += (uint64_t)delivered_bytes;
    const double elapsed_ps = (double)(now_ps - meter->start_ps);
    if (elapsed_ps >= meter->span_ps)
        return;
    const double x = elapsed_ps / meter->span_ps, arch = x * (1 - x);
    const double weighted = 630 * (arch * arch) * (arch * arch) * bytes; /* the bell's area is 1 */
    meter->weighted_bytes += weighted;
    meter->weighted_time_ps += weighted * (double)now_ps;
    meter->weighted_total_bytes += weighted * ((double)meter->bytes - bytes / 2.0);
}

/* Valid once the batch has ended. */
static inline double gp_meter_bps(const gp_meter *meter)
{
    return meter->weighted_bytes > 0 ? 8 * GP_PS_PER_S * meter->weighted_bytes / meter->span_ps : 0;
}

/* How far deliveries trail those of an even flow of the same rate that began at time 0. */
static inline double gp_meter_lag_s(const gp_meter *meter)
{
    return (meter->weighted_time_ps / GP_PS_PER_S -
            8 * meter->weighted_total_bytes / gp_meter_bps(meter)) /
           meter->weighted_bytes;
}

#endif
