/* What to buy for a path's longest cable, or that nothing is sold for one of its cables. */
#ifndef GP_SIM_STUDY_PREDICTION_CABLE_CHOICE_H
#define GP_SIM_STUDY_PREDICTION_CABLE_CHOICE_H

#include "model/cluster/system.h"

typedef struct gp_cable_choice {
    gp_link link;
    double length_m;
    bool is_known; /* false for a rate of the user's own, for which no cables are listed */
    bool is_sold, is_copper, needs_two_switches;
    bool is_extended;
    const gp_part *named; /* the range extender that the user named, unless it is only imagined */
    const gp_part *type;  /* a cable type or an extender that spans the length; or NULL */
    const gp_part
        *instead;   /* with none: a type for between two switches, or an extender; or NULL */
    double reach_m; /* of `named` or `type`, or else of the cable that reaches furthest */
} gp_cable_choice;

static inline double gp_longest_cable_m(const gp_system *system)
{
    return system->hops[system->longest_hop].length_m;
}

static inline bool gp_is_between_switches(const gp_system *system)
{
    return system->longest_hop > 0 && system->longest_hop + 1 < system->hop_count;
}

static inline bool gp_has_extenders(const gp_system *system)
{
    return system->settings.number[GP_SET_SWITCH_EXTENDS] != 0;
}

gp_cable_choice gp_cable_choice_of(const gp_catalogue *catalogue, const gp_system *system);

/* For one cable of a fabric. */
gp_cable_choice gp_cable_choice_for(const gp_catalogue *catalogue, const gp_settings *settings,
                                    const gp_hop *hop, bool between_switches);

#endif
