/* A profile: one site's set-up and the parameters fitted to its measurements. A plain value. */
#ifndef GP_MODEL_PROFILE_PROFILE_H
#define GP_MODEL_PROFILE_PROFILE_H

#include <stdio.h>

#include "model/evidence/measurements.h"
#include "model/profile/buffer_place.h"

enum { GP_PROFILE_FORMAT = 1, GP_PROFILE_PARAMETERS = 64, GP_PROFILE_BENCHMARKS = 128 };

/* A near-end parameter holds at both ends, unless the profile also has its peer twin. */
typedef struct gp_profile_parameter {
    gp_setting setting;
    double value;
    double error;       /* one standard error, in the value's unit */
    bool is_determined; /* if not, the value is the catalogue's, and only its error is used */
    bool is_bounded;    /* not determined, but the runs need this value, so it is applied */
} gp_profile_parameter;

static inline bool gp_profile_applies(const gp_profile_parameter *parameter)
{
    return parameter->is_determined || parameter->is_bounded;
}

/* What the measurements covered. */
typedef struct gp_profile_span {
    gp_settings least, most;
    /* By index into gp_benchmarks; 0 for one that was not run. */
    double least_bytes[GP_PROFILE_BENCHMARKS], most_bytes[GP_PROFILE_BENCHMARKS];
    bool has_path[GP_BUFFER_PLACES][GP_BUFFER_PLACES]; /* by the data's source, then its sink */
} gp_profile_span;

/* Whether a setting says how much of a node is in use, or how, and has one span for both ends. */
static inline bool gp_profile_spans_node(gp_setting setting)
{
    return setting == GP_SET_PROCESSES || setting == GP_SET_ADAPTERS || setting == GP_SET_PORTS ||
           setting == GP_SET_PCIE_LINKS || setting == GP_SET_ACS ||
           setting == GP_SET_RELAXED_ORDERING;
}

/* Whether a parameter is one of the rates inside a node that only cap a run. */
static inline bool gp_is_path_rate(gp_setting setting)
{
    return setting == GP_SET_SOCKET_RATE ||
           (setting >= GP_SET_P2P_READ_RATE && setting <= GP_SET_ORDERED_WRITE_RATE);
}

/* Whether a setting says how much the cable loses. Absent, it loses nothing. */
static inline bool gp_is_loss_rate(gp_setting setting)
{
    return setting == GP_SET_LOSS || setting == GP_SET_BIT_ERROR_RATE;
}

typedef struct gp_profile {
    int format;
    gp_settings setup; /* what the measurements and the user said about the hardware */
    gp_settings parts; /* those that the parameters belong to, whether stated or assumed */
    size_t parameter_count;
    gp_profile_parameter parameters[GP_PROFILE_PARAMETERS];
    double correlation[GP_PROFILE_PARAMETERS][GP_PROFILE_PARAMETERS];
    gp_profile_span span;

    bool is_partial; /* the fit was interrupted */
    size_t row_count;
    double error_before, error_after; /* median relative errors */
    double error_cross_validated;     /* 0 when there was no cross-validation */
    double scatter[GP_METRICS];       /* of log errors, by kind of row; 0 where not measured */
} gp_profile;

/* Results scatter by what binds them: large messages by the wire and the bus, which are steady,
 * and small ones by a core, which is not. So a small message's goodput counts as a message rate. */
static inline gp_metric gp_profile_scatter_kind(gp_metric metric, double size_bytes)
{
    return metric == GP_LATENCY ? GP_LATENCY : size_bytes < 8192 ? GP_MESSAGE_RATE : GP_GOODPUT;
}

/* A failure leaves `profile` as it was. */
gp_status gp_profile_read(const char *path, gp_profile *profile, gp_error *error);

/* The caller checks the stream. */
void gp_profile_write(FILE *stream, const gp_profile *profile);

/* Adds the set-up and the fitted parameters where `settings` has nothing, but leaves out what
 * belongs to a part that `settings` replaces. Adapter and host parameters are written for each
 * end that they hold at, so the peer must not inherit them. `profile` may be NULL. */
void gp_profile_apply(const gp_profile *profile, gp_settings *settings);

/* Says so if the servers in resolved settings are not the profile's, or are kept although they were
 * only assumed and hold a new adapter back, or go into a new layout. `profile` may be NULL. */
void gp_profile_warn_of_servers(const gp_profile *profile, const gp_settings *resolved,
                                gp_warnings *warnings);

/* Whether the profile's value of a setting would hold under the user's settings. */
bool gp_profile_holds(const gp_profile *profile, const gp_settings *given, gp_setting setting);

/* The profile's parameter for exactly this setting, or NULL. */
const gp_profile_parameter *gp_profile_find(const gp_profile *profile, gp_setting setting);

#endif
