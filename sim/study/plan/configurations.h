/* The hardware that a plan can choose from: every adapter, link and slot that go together. */
#ifndef GP_SIM_STUDY_PLAN_CONFIGURATIONS_H
#define GP_SIM_STUDY_PLAN_CONFIGURATIONS_H

#include "model/resolve/resolve.h"

typedef struct gp_build {
    const gp_part *adapter;
    gp_link link;
    gp_slot slot;
    const gp_part *extender; /* NULL unless the plan adds one */
    int extended_links;      /* side by side, each with its own adapters; 0 without extenders */
    bool has_deep_buffers;   /* switches that hold a round trip of their long optics, if any do */
    bool is_sold;            /* all that the user has left open, and the cables */
    double adapter_bps;      /* its fastest link and best slot, which stand for its price */
    gp_slot adapter_slot;
} gp_build;

typedef struct gp_builds {
    gp_build *items; /* in the order of gp_build_compare; free it */
    size_t count, capacity;
} gp_builds;

/* Only those that agree with `given`. */
gp_status gp_builds_list(const gp_parameter_sources *sources, const gp_settings *given,
                         gp_builds *builds, gp_error *error);

/* The settings that make the build, less those that `given` has already. */
gp_settings gp_build_choices(const gp_build *build, const gp_settings *given);

static inline int gp_build_links(const gp_build *build)
{
    return build->extended_links ? build->extended_links : 1;
}

/* Negative if `build` is preferred: what is sold first, and then the least hardware. */
int gp_build_compare(const gp_build *build, const gp_build *other);

/* Whether `other` is of the same fabric, and makes `build` pointless: only it is sold, or it has
 * fewer extenders, or it is less in one respect and no more in any. */
bool gp_build_exceeds(const gp_build *build, const gp_build *other);

#endif
