#include "sim/present/text/packet_loss.h"

#include <math.h>

#define NOTABLE_WAITING 0.2 /* of a loss's cost */

const char *gp_packet_share_words(gp_strings *pool, double share)
{
    if (share >= 0.01)
        return gp_string(pool, "%.2g%% of the packets", 100 * fmin(share, 0.99));
    const double packets = gp_round_to_figures(1 / share, 2);
    if (packets >= 1e6)
        return gp_string(pool, "one packet in %g %s", packets / (packets >= 1e9 ? 1e9 : 1e6),
                         packets >= 1e9 ? "billion" : "million");
    return packets >= 1000 ? gp_string(pool, "one packet in %.0f,%03.0f", floor(packets / 1000),
                                       fmod(packets, 1000))
                           : gp_string(pool, "one packet in %.0f", packets);
}

static const char *overflow_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_flow_losses *losses = &prediction->losses;
    const gp_credit_loop *loop = &prediction->bounds.credits;
    const char *cause =
        !system->congestion.has_pfc
            ? "without PFC nothing holds the sender back, so a buffer"
            : gp_string(pool,
                        "a pause takes %s to act over the %s cable, which needs %s of PFC headroom "
                        "and has %s. So the buffer",
                        gp_time_text(loop->round_trip_s).text,
                        gp_length_text(system->hops[loop->hop].length_m).text,
                        gp_headroom_text(loop->needed_bytes).text,
                        gp_bytes_text(loop->at_hand_bytes).text);
    const char *waste = losses->discarded > 0
                            ? gp_string(pool, ", and the receiver discards %s that follow",
                                        gp_packet_share_words(pool, losses->discarded))
                            : "";
    return gp_string(pool, "%s overflows and drops %s%s.%s", cause,
                     gp_packet_share_words(pool, losses->overflowed), waste,
                     losses->timeouts ? " Some losses wait for a timeout." : "");
}

static const char *cost_words(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_recovery_loop *loop = &prediction->bounds.recovery;
    if (system->framing.transport != GP_RC)
        return "Nothing is sent again, so each takes its whole message with it, though a sender's "
               "own figure does not show that.";
    const char *each =
        system->loss.is_selective
            ? gp_string(pool, "Only that packet is sent again, and its message ends %s late.",
                        gp_time_text(loop->stall_s).text)
            : gp_string(pool, "Each time its queue pair goes back, which takes %s.",
                        gp_time_text(loop->stall_s).text);
    const double tail_s = loop->tails / prediction->bounds.message.packets * loop->timeout_s;
    if (fmax(loop->waiting_s, tail_s) < NOTABLE_WAITING * loop->stall_s)
        return each;
    return gp_string(pool, "%s If %s is lost, it waits for a timeout of %s.", each,
                     tail_s > loop->waiting_s ? "the last packet before a reply"
                                              : "the NAK or the repeat",
                     gp_time_text(loop->timeout_s).text);
}

const char *gp_packet_loss_words(gp_strings *pool, const gp_prediction *prediction)
{
    const double chance = prediction->bounds.recovery.packet_loss;
    if (prediction->losses.overflowed > chance)
        return overflow_words(pool, prediction);
    return gp_string(pool, "the %s cable loses %s. %s",
                     gp_length_text(gp_longest_cable_m(&prediction->system)).text,
                     gp_packet_share_words(pool, chance), cost_words(pool, prediction));
}

const char *gp_loss_shortcut(gp_strings *pool, const gp_system *system, double loss_boost)
{
    if (loss_boost == 0)
        return NULL;
    const char *way =
        system->framing.transport != GP_RC
            ? "The share of messages that arrive whole is worked out, not drawn"
        : loss_boost > 1
            ? gp_string(pool,
                        "Losses are spaced evenly, %s times as often as given, and their cost is "
                        "scaled back. Rare timeouts count by their mean",
                        gp_figures_text(loss_boost, 2).text)
            : "Losses are spaced evenly, and rare timeouts count by their mean";
    return gp_string(pool, "%s; --loss-spacing random draws every loss.", way);
}
