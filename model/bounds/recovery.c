#include "model/bounds/recovery.h"

#include <math.h>

#include "model/bounds/node_links.h"

#define LEAST_TIMEOUT_ROUND_TRIPS 2

double gp_packet_loss(const gp_loss_spec *loss, double wire_bytes)
{
    return -expm1(log1p(-loss->packet_share) + 8 * wire_bytes * log1p(-loss->bit_error_rate));
}

double gp_timeout_s(const gp_loss_spec *loss, const gp_adapter_spec *adapter, double round_trip_s,
                    uint32_t earlier)
{
    const double adapted_s = ldexp(adapter->first_timeout_s, (int)earlier);
    return fmax(LEAST_TIMEOUT_ROUND_TRIPS * round_trip_s,
                adapted_s > 0 ? fmin(adapted_s, loss->ack_timeout_s) : loss->ack_timeout_s);
}

double gp_mean_timeouts_s(const gp_loss_spec *loss, const gp_adapter_spec *adapter,
                          double round_trip_s, double chance)
{
    double total_s = 0, reached = 1;
    for (uint32_t earlier = 0; earlier <= loss->retry_count; earlier++) {
        total_s += reached * gp_timeout_s(loss, adapter, round_trip_s, earlier);
        reached *= chance;
    }
    return total_s;
}

/* A program that waits for all its messages ends each round with one, and most get a reply. */
static double tails(const gp_system *system, const gp_window_loop *window)
{
    if (window->reserve_messages > 0)
        return 0;
    return gp_pattern_takes_turns(system->work.pattern) ? 1 : 2 / window->messages;
}

gp_recovery_loop gp_recovery_loop_of(const gp_system *system, const gp_demand *demand,
                                     const gp_window_loop *window)
{
    const gp_loss_spec *loss = &system->loss;
    if (!gp_cable_loses(loss))
        return (gp_recovery_loop){0};
    const double packet_bytes = demand->data.wire_bytes / demand->data.packets;
    const double chance = gp_packet_loss(loss, packet_bytes);
    if (system->framing.transport != GP_RC)
        return (gp_recovery_loop){.packet_loss = chance};
    const gp_adapter_spec *source = &system->nodes[demand->source_end].adapter;
    const gp_adapter_spec *sink = &system->nodes[demand->sink_end].adapter;
    const double nak_bytes = gp_packet_wire_bytes(&system->framing, GP_NAK, 0, true, true);
    const double flight_s = 2 * gp_path_flight_s(system);
    const double failure = 1 - (1 - chance) * (1 - gp_packet_loss(loss, nak_bytes));
    return (gp_recovery_loop){
        .packet_loss = loss->boost * chance,
        .stall_s = flight_s + (2 * packet_bytes + nak_bytes) * 8 / system->hops[0].rate_bps +
                   (gp_opcode_fetches(demand->wire_message.verb) ? sink->read_nak_s : sink->nak_s) +
                   source->resend_s,
        .timeout_s = gp_timeout_s(loss, source, flight_s, 0),
        .waiting_s =
            loss->is_selective ? 0 : failure * gp_mean_timeouts_s(loss, source, flight_s, chance),
        .tails = tails(system, window),
    };
}

double gp_lossy_messages_hz(const gp_system *system, const gp_demand *demand,
                            const gp_recovery_loop *loop, double lossless_hz)
{
    const double chance = loop->packet_loss, packets = demand->data.packets;
    if (system->framing.transport != GP_RC)
        return lossless_hz * pow(1 - chance, packets);
    const double qps = gp_in_use_of(system).qps * (system->work.bidirectional ? 2.0 : 1);
    const double stalled_s =
        system->loss.is_selective ? 0 : (loop->stall_s + loop->waiting_s) / qps;
    const double repeated_s = 1 / (lossless_hz * packets * (1 - chance));
    return 1 / (1 / lossless_hz +
                chance * (packets * fmax(stalled_s, repeated_s) + loop->tails * loop->timeout_s));
}

double gp_retry_failure_chance(const gp_loss_spec *loss, double packet_loss, double packets)
{
    return -expm1(packets * log1p(-pow(packet_loss, loss->retry_count + 1)));
}
