/* One choice of hardware for a plan: its settings, and how it ranks against another. */
#ifndef GP_SIM_STUDY_PLAN_HARDWARE_H
#define GP_SIM_STUDY_PLAN_HARDWARE_H

#include "model/resolve/resolve.h"

typedef struct gp_configuration {
    const gp_part *adapter;
    gp_link link;
    gp_slot slot;
    int adapters, ports, pcie_links; /* as the settings of those names */
    bool is_built_in;                /* the server settles its PCIe links */
    const gp_part *extender;         /* NULL unless the plan adds one */
    bool is_extended;                /* by those or by the user's */
    int links;             /* side by side, each with its own adapters; above 1 only if extended */
    bool has_deep_buffers; /* switches that hold a round trip of their long optics, if any do */
    bool is_sold;          /* all that the user has left open, and the cables */
    double adapter_bps;    /* its fastest link and best slot, which stand for its price */
    gp_slot adapter_slot;
} gp_configuration;

static inline int gp_cables_of(const gp_configuration *hardware)
{
    return hardware->adapters * hardware->ports;
}

/* The settings that describe it, less those that `given` has already. */
gp_settings gp_configuration_choices(const gp_configuration *hardware, const gp_settings *given);

/* For qsort. Negative if `a` is preferred: what is sold first, and then the least hardware. */
int gp_configuration_compare(const void *a, const void *b);

/* Whether `other` is of the same fabric, and makes `hardware` pointless: only it is sold, or it has
 * fewer extenders, or it is no more in any respect, or `hardware` has several ports or PCIe links
 * and brings no new way of arranging them. */
bool gp_configuration_exceeds(const gp_configuration *hardware, const gp_configuration *other);

#endif
