#include "sim/study/prediction/cable_choice.h"

#include "model/catalogue/cable_types.h"

static void choose_extender(const gp_catalogue *catalogue, const gp_settings *settings,
                            gp_cable_choice *choice)
{
    const gp_part *named = NULL;
    choice->is_extended = true;
    choice->reach_m = settings->number[GP_SET_SWITCH_REACH];
    gp_catalogue_find(catalogue, GP_PART_SWITCH, gp_settings_name(settings, GP_SET_SWITCH), &named,
                      NULL);
    if (named && (choice->reach_m > 0 || named->is_users)) {
        choice->named = named;
        choice->type = choice->reach_m == 0 || choice->length_m <= choice->reach_m ? named : NULL;
    } else {
        choice->type = gp_extender_sold(catalogue, choice->link, choice->length_m);
    }
    choice->is_sold = choice->type && choice->type->is_sold;
}

gp_cable_choice gp_cable_choice_for(const gp_catalogue *catalogue, const gp_settings *settings,
                                    const gp_hop *hop, bool between_switches)
{
    const gp_medium medium = gp_settings_given(settings, GP_SET_MEDIUM)
                                 ? (gp_medium)settings->number[GP_SET_MEDIUM]
                                 : GP_ANY_MEDIUM;
    const gp_cable_need need =
        gp_cable_needed(catalogue, hop->link, hop->length_m, between_switches, medium);
    gp_cable_choice choice = {hop->link, hop->length_m,
                              .is_known =
                                  need.farthest && !gp_settings_has(settings, GP_SET_LINK_RATE)};
    if (!choice.is_known)
        return choice;
    choice.is_copper = medium == GP_COPPER;
    choice.reach_m = gp_part_reach_m(catalogue, need.type ? need.type : need.farthest);
    if (hop->is_long && settings->number[GP_SET_SWITCH_EXTENDS] != 0) {
        choose_extender(catalogue, settings, &choice);
    } else if (need.type) {
        const gp_settings values = gp_part_values(catalogue, need.type);
        choice.type = need.type;
        choice.is_sold = true;
        choice.is_copper = values.number[GP_SET_MEDIUM] == GP_COPPER;
        choice.needs_two_switches = values.number[GP_SET_SWITCHES] >= GP_ENDS;
    } else if (!(choice.instead =
                     gp_cable_needed(catalogue, hop->link, hop->length_m, true, GP_ANY_MEDIUM)
                         .type)) {
        choice.instead = gp_extender_sold(catalogue, hop->link, hop->length_m);
    }
    return choice;
}

static gp_cable_choice choice_of_hop(const gp_catalogue *catalogue, const gp_system *system,
                                     size_t hop)
{
    return gp_cable_choice_for(catalogue, &system->settings, &system->hops[hop],
                               hop > 0 && hop + 1 < system->hop_count);
}

gp_cable_choice gp_cable_choice_of(const gp_catalogue *catalogue, const gp_system *system)
{
    const gp_cable_choice longest = choice_of_hop(catalogue, system, system->longest_hop);
    for (size_t hop = 0; longest.is_sold && hop < system->hop_count; hop++) {
        const gp_cable_choice other = choice_of_hop(catalogue, system, hop);
        if (!other.is_sold)
            return other;
    }
    return longest;
}
