/* The hardware that a plan can choose from: every adapter, link and slot that go together. */
#ifndef GP_SIM_STUDY_BUILDS_H
#define GP_SIM_STUDY_BUILDS_H

#include "model/system.h"

typedef struct gp_build {
    const gp_part *adapter;
    gp_link link;
    gp_slot slot;
    bool has_extenders;
    double adapter_bps; /* its fastest link and best slot, which stand for its price */
    gp_slot adapter_slot;
} gp_build;

typedef struct gp_builds {
    gp_build *items; /* the least hardware first; free it */
    size_t count, capacity;
} gp_builds;

/* Only those that agree with `given`. */
gp_status gp_builds_list(const gp_catalogue *catalogue, const gp_settings *given, gp_builds *builds,
                         gp_error *error);

/* The settings that make the build, less those that `given` has already. */
gp_settings gp_build_choices(const gp_build *build, const gp_settings *given);

/* Whether `build` is no less than `other` in any respect, and more in one. */
bool gp_build_exceeds(const gp_build *build, const gp_build *other);

#endif
