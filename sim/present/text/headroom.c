#include "sim/present/text/headroom.h"

#include <math.h>
#include <string.h>

#include "sim/present/text/packet_loss.h"
#include "sim/present/text/settings.h"

static const char *rule_words(gp_strings *pool, const gp_headroom_port *port)
{
    return gp_string(pool, "%s on %s%s", gp_bytes_text(port->rule_bytes).text, port->part.text,
                     port->is_switch && port->is_guess ? " (a guess)" : "");
}

static const char *what_to_set(gp_strings *pool, const gp_headroom_study *headroom)
{
    if (headroom->to_set_bytes == 0 || headroom->lossless_m < headroom->length_m)
        return gp_string(pool, "Not even the need fits in the buffer of %s.",
                         headroom->ports[0].part.text);
    return gp_string(pool, "Set %.0f KiB%s.", headroom->to_set_bytes / 1024,
                     gp_follows_rule(headroom) ? ""
                                               : "; small "
                                                 "packets may then be lost");
}

const char *gp_headroom_needs(gp_strings *pool, const gp_headroom_study *headroom)
{
    const gp_headroom_port *ports = headroom->ports;
    const bool are_alike = strcmp(ports[0].part.text, ports[1].part.text) == 0;
    return gp_string(
        pool, "A pause needs %s of PFC headroom. For this length the makers' rules ask %s%s.",
        gp_bytes_text(headroom->needed_bytes).text, rule_words(pool, &ports[0]),
        are_alike ? "" : gp_string(pool, " and %s", rule_words(pool, &ports[1])));
}

const char *gp_headroom_instructions(gp_strings *pool, double length_m, bool follows_rule)
{
    if (!follows_rule)
        return "The true length would reserve too much, so set the bytes as xoff in a switch's "
               "buffer profile. On an adapter, give 'mlnx_qos --cable_len' a shorter length that "
               "yields them.";
    return gp_fill(pool,
                   "Give both ports the cable's length: 'config interface cable-length PORT {m}m' "
                   "in SONiC, 'nv set qos pfc PROFILE cable-length {m}' in Cumulus Linux, or "
                   "'mlnx_qos -i DEV --cable_len={m}' on an adapter.",
                   "{m}", gp_text_of("%.0f", ceil(length_m)).text);
}

static gp_text reach_text(double length_m)
{
    return gp_length_text(gp_round_to_figures(length_m, 2));
}

const char *gp_headroom_reach(gp_strings *pool, const gp_headroom_study *headroom)
{
    const gp_headroom_port *port = &headroom->ports[0];
    return gp_string(pool,
                     "The %s of %s can keep one such cable lossless up to %s, and at full rate "
                     "through pauses up to %s.%s",
                     gp_bytes_text(port->buffer_bytes).text, port->part.text,
                     reach_text(headroom->lossless_m).text, reach_text(headroom->full_rate_m).text,
                     !port->is_switch
                         ? (port->is_guess ? " That buffer is a guess; give --buffer." : "")
                     : port->is_guess ? " These figures rest on guesses, such as one port's share "
                                        "of that buffer; name your --switch, or give --buffer."
                                      : " Ask whether its firmware lets one port have so much.");
}

static const char *slow_receiver_words(gp_strings *pool, const gp_cable_study *cable)
{
    const gp_slow_receiver *trial = &cable->slow_receiver;
    const char *flags = gp_flags_text(pool, &trial->changes);
    if (trial->dropped == 0)
        return gp_string(
            pool,
            "A slow receiver (%s) would lose nothing yet, as the buffer takes up the excess. A "
            "longer stall, more queue pairs or a second sender can still overflow it.",
            flags);
    return gp_string(pool,
                     "With a slow receiver (%s) it would drop %s, and give %s of the %s that the "
                     "receiver can take. A second sender to the same receiver fills the buffer in "
                     "the same way.",
                     flags, gp_packet_share_words(pool, trial->dropped),
                     gp_rate_text(trial->goodput_bps).text, gp_rate_text(trial->lossless_bps).text);
}

gp_strings gp_headroom_notes(gp_strings *pool, const gp_cable_study *cable)
{
    const gp_headroom_study *headroom = &cable->headroom;
    const gp_headroom_port *sender = &headroom->ports[1];
    gp_strings notes = {0};
    if (cable->slow_receiver.goodput_bps > 0)
        gp_string(&notes, "%s", slow_receiver_words(pool, cable));
    if (headroom->needed_bytes == 0)
        return notes;
    const bool is_short = cable->loop.at_hand_bytes < cable->loop.needed_bytes;
    if (is_short)
        gp_string(
            &notes, "%s",
            gp_join(
                pool,
                gp_join(pool, gp_headroom_needs(pool, headroom), " ", what_to_set(pool, headroom)),
                " ",
                headroom->lossless_m >= headroom->length_m
                    ? gp_headroom_instructions(pool, headroom->length_m, gp_follows_rule(headroom))
                    : ""));
    gp_string(&notes, "%s", gp_headroom_reach(pool, headroom));
    if (!sender->is_switch && sender->buffer_bytes < headroom->needed_bytes)
        gp_string(&notes,
                  "The cable's other end is an adapter, whose %s%s cannot cover it. For data the "
                  "other way, put a switch there too (--switches 2).",
                  gp_bytes_text(sender->buffer_bytes).text, sender->is_guess ? " (a guess)" : "");
    if (headroom->full_rate_m < headroom->length_m &&
        gp_settings_has(&cable->better_switches, GP_SET_SWITCH))
        gp_string(&notes, "The least switch that is known to hold this cable at full rate is: %s.",
                  gp_flags_text(pool, &cable->better_switches));
    return notes;
}

const char *gp_loss_cure_name(gp_strings *pool, const gp_loss_costs *costs, gp_loss_cure cure)
{
    if (!costs->count || isnan(costs->goodput_bps[0][cure]))
        return NULL;
    if (cure == GP_MORE_QPS)
        return gp_string(pool, "%.0f queue pairs", costs->qps);
    return cure == GP_SELECTIVELY ? "selective repeat" : "go-back-N";
}

gp_text gp_loss_cost_text(double goodput_bps)
{
    return isnan(goodput_bps) ? gp_text_of("fails") : gp_rate_text(goodput_bps);
}

const char *gp_loss_costs_method(const gp_loss_costs *costs)
{
    return costs->is_closed_form[GP_UNCURED] ? "With so many packets in flight, the cost of loss "
                                               "is worked out in closed form, not simulated."
                                             : "";
}

const char *gp_loss_costs_note(gp_strings *pool, const gp_cable_study *cable)
{
    const char *text = gp_join(
        pool, "These are losses on the cable itself, with enough headroom to drop nothing else.",
        " ", gp_loss_costs_method(&cable->loss_costs));
    return gp_join(pool, text, " ",
                   cable->is_roce && !cable->loss_costs.has_selective_repeat
                       ? "Selective repeat takes other adapters, such as ConnectX-6 Dx or later."
                       : "");
}
