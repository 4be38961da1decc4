/* Completing a set-up from what the user gave. */
#ifndef GP_MODEL_RESOLVE_RESOLVE_H
#define GP_MODEL_RESOLVE_RESOLVE_H

#include "model/cluster/system.h"
#include "model/hardware/headroom.h"
#include "model/profile/profile.h"

/* What a study has besides the user's settings. Threads may share one. */
typedef struct gp_parameter_sources {
    const gp_catalogue *catalogue;
    const gp_profile *profile; /* or NULL */
    gp_progress *progress;     /* or NULL */
} gp_parameter_sources;

/* Fills in all that `given` leaves open, from the profile, the catalogue and the defaults, and
 * refuses what is impossible. To ask "what if", change a copy of `given` and resolve that: the
 * resolved settings would pin every part's parameters. `warnings` may be NULL. */
gp_status gp_system_resolve(const gp_parameter_sources *sources, const gp_settings *given,
                            gp_system *system, gp_warnings *warnings, gp_error *error);

/* The fewest queue pairs that use every port and PCIe link of both ends evenly. */
uint32_t gp_qps_for_all_parts(const gp_system *system);

/* The headroom that the maker of the switch, or of the adapter, sets for a cable. */
gp_headroom_rule gp_headroom_rule_of(const gp_settings *parts, bool is_switch, double mtu_bytes);

#endif
