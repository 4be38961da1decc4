/* What to buy for a path's longest cable, or that nothing is sold for one of its cables. */
#ifndef GP_SIM_STUDY_PREDICTION_CABLE_CHOICE_H
#define GP_SIM_STUDY_PREDICTION_CABLE_CHOICE_H

#include "model/cluster/system.h"

typedef struct gp_cable_choice {
    double length_m;
    bool is_known; /* false for a rate of the user's own, for which no cables are listed */
    bool is_sold;
    bool is_copper;
    char type[GP_NAME_BYTES]; /* a cable type or an extender of the catalogue; or empty */
    gp_text summary;          /* in sentences */
} gp_cable_choice;

gp_cable_choice gp_cable_choice_of(const gp_catalogue *catalogue, const gp_system *system);

/* For one cable of a fabric. */
gp_cable_choice gp_cable_choice_for(const gp_catalogue *catalogue, const gp_settings *settings,
                                    const gp_hop *hop, bool between_switches);

#endif
