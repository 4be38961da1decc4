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

const char *gp_cable_finding(gp_strings *pool, const gp_cable_study *cable)
{
    const char *window = STARVATIONS[cable->starvation].window_finding;
    const bool is_starved = cable->starvation == GP_STARVED_OF_CREDITS;
    const bool is_short = cable->loop.at_hand_bytes < cable->loop.needed_bytes;
    if (cable->is_roce)
        return gp_join(
            pool,
            is_starved
                ? "The link waits on pause frames: the receiver's buffer drains before a resume "
                  "can take effect. The cure is a deeper buffer; a deeper send queue does not help."
            : window ? window
                     : "Neither pausing nor the window holds this run up.",
            " ",
            is_short ? "PFC headroom is too small for this cable, so congestion would drop "
                       "packets; see 'mlnx_qos --cable_len'."
                     : "");
    if (is_starved)
        return credit_finding(pool, cable);
    if (window)
        return gp_join(pool, window, " ",
                       is_short ? "Link credits would then fall short too."
                                : "Link credits are ample, so fewer lanes do not help.");
    return is_short
               ? "Credits would not fill the wire over this cable, but another limit binds first."
               : "Neither a lack of credits nor the window holds this run up.";
}
