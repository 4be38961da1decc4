/* Which packets the long cable loses. A corrupt packet is found out where it arrives.
 *
 * Random losses draw a lot for each packet. Their timeouts are so rare and so long that a mean
 * takes millions of packets. Even losses fall at equal spaces among the packets that the receiver
 * awaits. A packet whose loss only a timeout would mend is not lost then, but is late by that
 * timeout times its chance. */
#include "sim/node/recovery.h"

#include <math.h>

#include "model/bounds/recovery.h"
#include "sim/engine/random.h"

static double chance_of(gp_recovery *recovery, const gp_packet *packet)
{
    if (packet->wire_bytes != recovery->packet_bytes) {
        recovery->packet_bytes = packet->wire_bytes;
        recovery->packet_loss = gp_packet_loss(&recovery->flow->spec, packet->wire_bytes);
    }
    return recovery->packet_loss;
}

static double mean_timeouts_s(const gp_recovery *recovery, double chance)
{
    const gp_flow_loss *flow = recovery->flow;
    return gp_mean_timeouts_s(&flow->spec, &recovery->qp->adapter->spec->adapter,
                              flow->round_trip_s, chance);
}

gp_ps gp_loss_nak_wait_ps(const gp_recovery *recovery, uint32_t lost_bytes)
{
    const gp_loss_spec *spec = &recovery->flow->spec;
    if (spec->is_random || spec->is_selective || !gp_cable_loses(spec))
        return 0;
    const double chance = gp_packet_loss(spec, lost_bytes);
    const double nak_chance =
        gp_packet_loss(spec, gp_control_packet(recovery->qp, GP_NAK, 0).wire_bytes);
    return gp_ps_of((1 - (1 - chance) * (1 - nak_chance)) * mean_timeouts_s(recovery, chance));
}

/* Whether a queue pair has nothing to send, and nothing under way but so many packets. */
static bool is_quiet(const gp_qp *qp, uint32_t packets)
{
    return !qp->requests.head && !qp->responses.head &&
           qp->packets_sent - qp->remote->arrivals.expected == packets;
}

/* Whether no later packet would show that this one was lost. */
static bool is_tail(const gp_recovery *recovery, const gp_packet *packet)
{
    const gp_qp *qp = recovery->qp;
    return recovery->flow->has_tails && packet->opcode != GP_NAK &&
           is_quiet(qp, packet->opcode != GP_ACK) && is_quiet(qp->remote, 0);
}

/* Under selective repeat, losses that come close together share one wait of the window. So its
 * spaces are in turn the means of the four quarters of those between random losses. */
static double next_space(const gp_recovery *recovery)
{
    static const double QUARTERS[GP_UNEVEN_SPACES] = {1, 0.137, 2.386, 0.477};
    return gp_spaces_are_uneven(&recovery->flow->spec)
               ? QUARTERS[recovery->losses % GP_UNEVEN_SPACES]
               : 1;
}

static bool is_next_even_loss(gp_recovery *recovery, const gp_packet *packet)
{
    if (packet->opcode >= GP_ACK || packet->is_repeat || !gp_recovery_awaits(recovery, packet))
        return false;
    /* With selective repeat, the losses of repeats are counted among those of first tries. */
    const double chance = chance_of(recovery, packet);
    recovery->loss_due += recovery->flow->spec.boost *
                          (recovery->flow->spec.is_selective ? chance / (1 - chance) : chance);
    if (recovery->loss_due < next_space(recovery))
        return false;
    recovery->loss_due -= next_space(recovery);
    recovery->losses++;
    return true;
}

/* An unreliable receiver drops a whole message for one packet. Those stay in the sequence, empty.
 */
static void take_unreliably(gp_recovery *recovery, gp_packet *packet)
{
    gp_qp *receiver = recovery->qp->remote;
    const bool is_last = packet->is_last;
    if (packet->is_lost && !recovery->is_broken)
        gp_meter_record(receiver->meter, receiver->adapter->engine->now_ps,
                        -(int64_t)recovery->message_bytes);
    recovery->flow->counts.discarded += recovery->is_broken && !packet->is_lost;
    recovery->is_broken |= packet->is_lost;
    recovery->message_bytes = is_last ? 0 : recovery->message_bytes + packet->payload_bytes;
    if (recovery->is_broken) {
        packet->payload_bytes = 0;
        packet->is_last = false;
    }
    recovery->is_broken &= !is_last;
    gp_receiver_take(packet);
}

static void on_held(void *owner, gp_item *item)
{
    (void)owner;
    gp_recovery_on_packet((gp_packet *)item);
}

/* Returns how late the packet is. */
static gp_ps cross_cable(gp_recovery *recovery, gp_packet *packet)
{
    const gp_flow_loss *flow = recovery->flow;
    if (flow->spec.is_random) {
        packet->is_lost =
            gp_random_share(&recovery->qp->adapter->engine->random) < chance_of(recovery, packet);
    } else if (is_tail(recovery, packet)) {
        const double chance = chance_of(recovery, packet);
        return gp_ps_of(flow->spec.boost * chance * mean_timeouts_s(recovery, chance));
    } else {
        packet->is_lost = is_next_even_loss(recovery, packet);
    }
    return 0;
}

void gp_loss_on_arrival(gp_packet *packet)
{
    gp_recovery *recovery = packet->qp->recovery;
    gp_flow_loss *flow = recovery->flow;
    const bool has_overflowed = packet->is_lost;
    const gp_ps late_ps =
        !has_overflowed && gp_cable_loses(&flow->spec) ? cross_cable(recovery, packet) : 0;
    if (packet->opcode < GP_ACK) {
        flow->counts.arrived++;
        flow->counts.overflowed += has_overflowed;
        flow->counts.corrupted += packet->is_lost && !has_overflowed;
    }
    if (recovery->qp->adapter->framing.transport != GP_RC)
        take_unreliably(recovery, packet);
    else if (late_ps > 0 || recovery->held.items.head)
        gp_delay(&recovery->held, &packet->item, recovery->held.engine->now_ps + late_ps);
    else
        gp_recovery_on_packet(packet);
}

void gp_loss_init(gp_recovery *recovery, double place)
{
    recovery->loss_due = fmod(place + recovery->flow->phase, 1);
    gp_delay_init(recovery->qp->adapter->engine, &recovery->held, on_held, recovery);
}
