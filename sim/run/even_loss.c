#include "sim/run/even_loss.h"

#include <math.h>

#include "model/bounds/posting.h"
#include "sim/run/bottleneck.h"

/* Losses this far apart do not touch one another, so their costs add. */
#define SPACING_STALLS 3.0
enum { LEAST_SPACING_PACKETS = 256 };

#define LIKELY 0.5
#define LEAST_WHOLE_SHARE 1e-6

enum { FEW_LOSSES = 64, USUAL_MESSAGES = 1000 };

double gp_loss_boost(const gp_system *path, const gp_bounds *bounds, bool is_only_flow)
{
    const gp_recovery_loop *loop = &bounds->recovery;
    const double window_packets = bounds->message.packets * bounds->window_bytes /
                                  gp_wire_message_of(&path->work).counted_bytes;
    const double packets_hz = gp_lossless_packets_hz(path, bounds);
    /* Under selective repeat a loss holds up the window, until a whole one has passed. */
    const double stall_packets = packets_hz * (loop->stall_s + loop->waiting_s);
    const bool may_stall = !path->loss.is_selective || 3 * stall_packets > window_packets;
    const double touching_packets = may_stall ? SPACING_STALLS * stall_packets : 0;
    double spacing = fmin(1 / loop->packet_loss, fmax(LEAST_SPACING_PACKETS, touching_packets));
    /* A short run has a whole number of losses. */
    const double run_packets = gp_whole_run_messages(&path->work) * bounds->message.packets /
                               (path->work.bidirectional ? 2 : 1);
    if (is_only_flow && run_packets > 0 && run_packets < FEW_LOSSES * spacing)
        spacing = run_packets / ceil(run_packets / spacing);
    return spacing < 1 / loop->packet_loss ? 1 / (spacing * loop->packet_loss) : 1;
}

double gp_run_failure_chance(const gp_system *path, const gp_bounds *bounds)
{
    const double counted = gp_whole_run_messages(&path->work);
    const double messages = counted > 0 ? counted : fmax(path->work.iterations, USUAL_MESSAGES);
    return path->framing.transport != GP_RC
               ? 0
               : gp_retry_failure_chance(&path->loss, bounds->recovery.packet_loss,
                                         messages * bounds->message.packets);
}

gp_status gp_refuse_retries(const gp_system *path, gp_error *error)
{
    return GP_REFUSE(error,
                     "a queue pair runs out of retries: one packet is lost %u time%s in a row, so "
                     "the benchmark would stop with 'transport retry counter exceeded' and give no "
                     "result; %s",
                     path->loss.retry_count + 1, path->loss.retry_count ? "s" : "",
                     path->loss.retry_count < 7 ? "raise --retry-count, or lower the loss"
                                                : "no setting makes up for so much loss");
}

gp_status gp_check_loss(const gp_system *path, const gp_bounds *bounds, gp_error *error)
{
    if (path->framing.transport != GP_RC &&
        bounds->limit_bps[GP_LIMIT_LOSS] / bounds->lossless_bps < LEAST_WHOLE_SHARE)
        return GP_REFUSE(error, "with this loss, hardly any message arrives whole; use "
                                "--transport rc, or a smaller --size");
    return gp_run_failure_chance(path, bounds) > LIKELY ? gp_refuse_retries(path, error) : GP_OK;
}

void gp_take_losses(gp_flow_result *flow, const gp_flow_result *lossy, double boost,
                    gp_port_id lossy_port)
{
    const double lossless_bps = flow->goodput_bps;
    if (boost == 1 || lossy->goodput_bps == 0 || lossless_bps == 0)
        flow->goodput_bps = lossy->goodput_bps;
    else
        flow->goodput_bps =
            1 / (1 / lossless_bps + (1 / lossy->goodput_bps - 1 / lossless_bps) / boost);
    flow->losses.has_failed |= lossy->losses.has_failed;
    flow->losses.lossless_bps = lossless_bps;
    if (lossy_port != GP_NO_INDEX && flow->goodput_bps < GP_SATURATED * lossless_bps) {
        flow->cause = flow->root = (gp_flow_cause){GP_LIMIT_LOSS, lossy_port};
        flow->is_victim = false;
    }
}
