#include "sim/present/text/distance.h"

static const struct {
    const char *name, *window_finding;
} STARVATIONS[] = {
    [GP_NOT_STARVED] = {"none", NULL},
    [GP_STARVED_OF_CREDITS] = {"credits", NULL},
    [GP_STARVED_OF_READS] =
        {"read-window",
         "The read window is too small: too few reads are in flight to cover the round trip. The "
         "cure is more outstanding reads, more queue pairs or larger reads."},
    [GP_STARVED_OF_SENDS] =
        {"send-window",
         "The send window is too small: too few messages are in flight to cover the round trip. "
         "The cure is more queue pairs, larger messages or a deeper send queue."},
    [GP_STARVED_OF_TCP_WINDOW] = {"tcp-window",
                                  "The TCP window is too small to cover the round trip. The cure "
                                  "is larger socket buffers, or more streams."},
    [GP_STARVED_BY_TURNS] =
        {"turns",
         "This benchmark waits for each answer, so every message pays the whole round trip."},
    [GP_STARVED_BY_OVERFLOW] = {"headroom", NULL},
    [GP_STARVED_BY_LOSS] = {"loss", NULL},
    [GP_STARVED_OF_CHANNELS] =
        {"channels",
         "NCCL's buffers hold too little to cover the round trip. The cure is more channels."},
    [GP_STARVED_BY_STEPS] = {"steps", "The collective's steps wait for one another, and each "
                                      "between nodes pays the cable's delay."},
};

const char *gp_starvation_name(gp_starvation starvation)
{
    return STARVATIONS[starvation].name;
}

static const char *credit_finding(gp_strings *pool, const gp_cable_study *cable)
{
    if (cable->credit_limit_is_in_doubt)
        return gp_string(pool,
                         "One unknown decides this: whether a lane can hold and advertise %s of "
                         "credits, not the %s taken here. Optics are sold for this rate and reach, "
                         "so it may. Ask the vendor for that figure, or run ib_write_bw over one "
                         "such link with one virtual lane and give the result as --measured.",
                         gp_bytes_text(cable->loop.needed_bytes).text,
                         gp_bytes_text(cable->loop.at_hand_bytes).text);
    if (cable->exceeds_credit_limit)
        return gp_string(
            pool,
            "The link is starved of credits, and a round trip needs more than one lane can "
            "advertise, %s. Deeper send queues and larger host buffers do not help.",
            cable->extender ? "so only range extenders restore the full rate"
                            : "and no range extender is known to be sold for this rate and reach; "
                              "several slower links may serve");
    return gp_string(pool,
                     "The link is starved of credits: one lane's share of the buffer holds less "
                     "than a round trip. The cure is %sdeeper port buffers%s. Deeper send queues "
                     "and larger host buffers do not help.",
                     cable->has_several_lanes ? "fewer virtual lanes, or else " : "",
                     cable->extender ? " or range extenders" : "");
}

static const char *loss_finding(const gp_cable_study *cable)
{
    return cable->is_roce
               ? "Lost packets limit this run: each costs a round trip of the cable. "
                 "Selective repeat or more queue pairs may hide that, and headroom does not."
               : "Lost packets limit this run: each costs a round trip of the cable. More queue "
                 "pairs may hide that, and more credits do not.";
}

static const char *roce_finding(gp_strings *pool, const gp_cable_study *cable)
{
    const char *lack = !cable->has_pfc ? "PFC is off"
                       : cable->loop.at_hand_bytes < cable->loop.needed_bytes
                           ? "PFC headroom is too small for this cable"
                           : NULL;
    const char *limit = STARVATIONS[cable->starvation].window_finding;
    if (cable->starvation == GP_STARVED_BY_OVERFLOW)
        return gp_string(pool, "Lost packets limit this run: %s, and a buffer overflows.",
                         lack ? lack : "a port has too little PFC headroom");
    if (cable->starvation == GP_STARVED_BY_LOSS)
        limit = loss_finding(cable);
    if (cable->starvation == GP_STARVED_OF_CREDITS)
        limit = "The link waits on pause frames: the receiver's buffer drains before a resume can "
                "take effect. The cure is a deeper buffer; a deeper send queue does not help.";
    if (!lack)
        return limit ? limit : "Neither pausing, loss nor the window holds this run up.";
    if (cable->overflows)
        return gp_join(pool, gp_string(pool, "%s, so a buffer overflows and drops packets.", lack),
                       " ", limit ? limit : "Another limit hides the cost of that.");
    return limit ? gp_string(pool, "%s Also, %s, so congestion would drop packets.", limit, lack)
                 : gp_string(pool, "%s. This run keeps its rate only while no buffer fills.", lack);
}

const char *gp_cable_finding(gp_strings *pool, const gp_cable_study *cable)
{
    const char *window = STARVATIONS[cable->starvation].window_finding;
    const bool is_starved = cable->starvation == GP_STARVED_OF_CREDITS;
    const bool is_short = cable->loop.at_hand_bytes < cable->loop.needed_bytes;
    if (cable->is_roce)
        return roce_finding(pool, cable);
    if (cable->starvation == GP_STARVED_BY_LOSS)
        return loss_finding(cable);
    if (is_starved)
        return credit_finding(pool, cable);
    if (window)
        return gp_join(pool, window, " ",
                       is_short ? "Link credits would then fall short too."
                                : "Link credits are ample, so fewer lanes do not help.");
    return is_short ? "Credits would not fill the wire over this cable, but another limit is lower "
                      "still."
                    : "Neither a lack of credits nor the window holds this run up.";
}
