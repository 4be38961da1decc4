/* A prediction: what the benchmark would print, with a range, the reason and the evidence. */
#ifndef GP_SIM_STUDY_PREDICTION_PREDICTION_H
#define GP_SIM_STUDY_PREDICTION_PREDICTION_H

#include "goodput/goodput.h"
#include "sim/run/simulate.h"
#include "sim/study/prediction/cable_choice.h"

enum { GP_NAMED_DEPARTURES = 3 };

/* What a set-up has that no published run has. */
typedef enum gp_unmeasured {
    GP_ALL_MEASURED,
    GP_UNMEASURED_LINK,
    GP_UNMEASURED_PCIE,
    GP_UNMEASURED_NODES, /* so many in a collective */
    GP_UNMEASURED_SHARP,
    GP_UNMEASURED_TREE, /* a collective that the fat tree limits */
    GP_UNMEASURED_LOSS,
    GP_UNMEASURED_CABLE,
    GP_UNMEASURED_RATE,
    GP_UNMEASURED_ADAPTER,
    GP_UNMEASURED_ADAPTERS, /* several at once */
    GP_UNMEASURED_STAGING,
    GP_UNMEASURED_SOCKET,
} gp_unmeasured;

/* One way in which a set-up leaves what its profile measured. */
typedef struct gp_departure {
    enum {
        GP_OTHER_PART,
        GP_OTHER_BENCHMARK,
        GP_OTHER_PATH,
        GP_OUTSIDE_SPAN,
        GP_FITTED_UNUSED
    } kind;
    gp_setting setting;
    gp_setting measured;          /* another part: its setting among the profile's parts */
    double least, most;           /* the span */
    gp_buffer_place source, sink; /* another path */
} gp_departure;

/* What stands behind the ranges. */
typedef struct gp_evidence {
    size_t published_runs; /* of this class on this link */
    size_t class_runs;     /* on any link */
    bool is_extrapolated;
    gp_unmeasured unmeasured;
    int unmeasured_end;
    const gp_profile *profile; /* or NULL */
    gp_departure departures[GP_NAMED_DEPARTURES];
    size_t departure_count; /* may be more than are named */
} gp_evidence;

/* It has nothing to free, but points into its catalogue and profile. */
typedef struct gp_prediction {
    gp_system system;
    gp_bounds bounds;
    gp_estimate estimate[GP_METRICS];
    gp_evidence evidence;
    gp_cable_choice cable;
    gp_cause cause;
    gp_bottleneck bottleneck;
    bool may_reach_full_rate; /* optics are sold for it, and only guessed credits hold it back */
    gp_flow_losses losses;
    double loss_boost; /* as in gp_results */
    double node_bps;   /* as in gp_outcome */
    uint64_t simulated_packets;
    gp_warnings warnings;
} gp_prediction;

/* A collective's network by itself, as a prediction of its stream; any other prediction as it is.
 */
gp_prediction gp_network_prediction(const gp_prediction *prediction);

/* What one virtual lane needs for full rate, and the two things that may hold it to less. */
typedef struct gp_lane_credits {
    double needed_bytes, buffer_bytes, limit_bytes, vls;
} gp_lane_credits;

/* Of the hop of `loop`, towards `sink_end`. */
gp_lane_credits gp_lane_credits_of(const gp_system *system, const gp_credit_loop *loop,
                                   int sink_end);

/* Whether a host, adapter or slot is the one that the user's named server comes with. */
bool gp_is_built_in(const gp_system *system, gp_setting part, int end);

/* Whether a part derives from one that is sold, but is not sold itself: it may be only announced.
 */
static inline bool gp_is_unsold_variant(const gp_catalogue *catalogue, const gp_part *part)
{
    return !part->is_sold && part->parent >= 0 && catalogue->parts[part->parent].is_sold;
}

/* Whether the adapters of both ends are sold with so many ports of this rate. */
bool gp_ports_are_sold(const gp_system *system);

/* Whether DCQCN leaves the rate well below what any part allows. */
bool gp_is_held_by_dcqcn(const gp_prediction *prediction);

/* Rounded up, so that it can be given back as a setting. */
gp_text gp_headroom_text(double needed_bytes);

/* Whether RoCE would lose packets over this cable when it is paused. */
bool gp_lacks_headroom(const gp_prediction *prediction);

/* The same, or for want of PFC. */
bool gp_may_overflow(const gp_prediction *prediction);

/* Whether the cable is long, or credits limit. Any part surely fills its link over a short one. */
bool gp_cable_matters(const gp_prediction *prediction);

#endif
