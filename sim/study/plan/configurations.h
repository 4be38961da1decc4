/* The hardware that a plan can choose from: every adapter, link and slot that go together. */
#ifndef GP_SIM_STUDY_PLAN_CONFIGURATIONS_H
#define GP_SIM_STUDY_PLAN_CONFIGURATIONS_H

#include "model/resolve/resolve.h"

typedef struct gp_configuration {
    const gp_part *adapter;
    gp_link link;
    gp_slot slot;
    const gp_part *extender; /* NULL unless the plan adds one */
    bool is_extended;        /* by those or by the user's */
    int links;             /* side by side, each with its own adapters; above 1 only if extended */
    bool has_deep_buffers; /* switches that hold a round trip of their long optics, if any do */
    bool is_sold;          /* all that the user has left open, and the cables */
    double adapter_bps;    /* its fastest link and best slot, which stand for its price */
    gp_slot adapter_slot;
} gp_configuration;

typedef struct gp_configurations {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    gp_configuration
        *items; /* in the order of gp_configuration_compare; free it, even on failure */
    size_t count, capacity;
} gp_configurations;

/* Adds those that agree with `given`. */
gp_status gp_configurations_list(gp_configurations *list, gp_error *error);

/* The settings that describe it, less those that `given` has already. */
gp_settings gp_configuration_choices(const gp_configuration *hardware, const gp_settings *given);

/* For qsort. Negative if `a` is preferred: what is sold first, and then the least hardware. */
int gp_configuration_compare(const void *a, const void *b);

/* Whether `other` is of the same fabric, and makes `hardware` pointless: only it is sold, or it has
 * fewer extenders, or it is less in one respect and no more in any. */
bool gp_configuration_exceeds(const gp_configuration *hardware, const gp_configuration *other);

#endif
