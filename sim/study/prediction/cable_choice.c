#include "sim/study/prediction/cable_choice.h"

#include <string.h>

#include "model/catalogue/cable_types.h"

#define ALL_THE_SAME "It is simulated all the same."

static gp_text reach_text(const gp_catalogue *catalogue, const gp_part *part)
{
    return gp_length_text(gp_part_reach_m(catalogue, part));
}

static void choose(gp_cable_choice *choice, const gp_part *part)
{
    choice->is_sold = true;
    memcpy(choice->type, part->name, sizeof choice->type);
}

/* The parts that the user named, unless they are only imagined. */
static bool describe_named_extender(const gp_catalogue *catalogue, const gp_settings *settings,
                                    gp_cable_choice *choice)
{
    const double reach_m = settings->number[GP_SET_SWITCH_REACH];
    const gp_part *named = NULL;
    if (gp_catalogue_find(catalogue, GP_PART_SWITCH, gp_settings_name(settings, GP_SET_SWITCH),
                          &named, NULL) != GP_OK ||
        (reach_m == 0 && !named->is_users))
        return false;
    const gp_text length = gp_length_text(choice->length_m);
    if (reach_m > 0 && choice->length_m > reach_m) {
        choice->summary = gp_text_of("%s is made for up to %s, not %s. " ALL_THE_SAME, named->name,
                                     gp_length_text(reach_m).text, length.text);
        return true;
    }
    choose(choice, named);
    choice->is_sold = named->is_sold;
    choice->summary = gp_text_of("A pair of %s range extenders spans the %s%s.", named->name,
                                 length.text, named->is_sold ? "" : ", but is no longer sold");
    return true;
}

static void choose_extender(const gp_catalogue *catalogue, const gp_settings *settings,
                            const gp_hop *hop, gp_cable_choice *choice)
{
    if (describe_named_extender(catalogue, settings, choice))
        return;
    const gp_text length = gp_length_text(choice->length_m), link = gp_link_text(hop->link);
    const gp_part *sold = gp_extender_sold(catalogue, hop->link, choice->length_m);
    if (sold)
        choose(choice, sold);
    choice->summary =
        sold ? gp_text_of("%s range extenders are sold for %s over %s.", sold->name, link.text,
                          length.text)
             : gp_text_of("No range extender is known to be sold for %s over %s. " ALL_THE_SAME,
                          link.text, length.text);
}

static gp_text none_sold_text(const gp_catalogue *catalogue, const gp_hop *hop, double length_m,
                              const gp_part *farthest)
{
    const gp_part *between =
        gp_cable_needed(catalogue, hop->link, length_m, true, GP_ANY_MEDIUM).type;
    const gp_part *extender = gp_extender_sold(catalogue, hop->link, length_m);
    const gp_text instead =
        between    ? gp_text_of(" Between two switches, %s would do.", between->description)
        : extender ? gp_text_of(" Range extenders would span it: try --switch %s.", extender->name)
                   : (gp_text){""};
    return gp_text_of("No cable or optic is known to be sold for %s of %s%s; the longest reaches "
                      "%s. " ALL_THE_SAME "%s",
                      gp_length_text(length_m).text, gp_link_generation(hop->link).text,
                      between ? " to an adapter" : "", reach_text(catalogue, farthest).text,
                      instead.text);
}

gp_cable_choice gp_cable_choice_for(const gp_catalogue *catalogue, const gp_settings *settings,
                                    const gp_hop *hop, bool between_switches)
{
    const double length_m = hop->length_m;
    const gp_medium medium = gp_settings_given(settings, GP_SET_MEDIUM)
                                 ? (gp_medium)settings->number[GP_SET_MEDIUM]
                                 : GP_ANY_MEDIUM;
    const gp_cable_need need =
        gp_cable_needed(catalogue, hop->link, length_m, between_switches, medium);
    gp_cable_choice choice = {
        .length_m = length_m,
        .is_known = need.farthest && !gp_settings_has(settings, GP_SET_LINK_RATE),
    };
    if (!choice.is_known)
        return choice;
    if (hop->is_long && settings->number[GP_SET_SWITCH_EXTENDS] != 0) {
        choose_extender(catalogue, settings, hop, &choice);
    } else if (need.type) {
        const gp_settings values = gp_part_values(catalogue, need.type);
        choose(&choice, need.type);
        choice.is_copper = values.number[GP_SET_MEDIUM] == GP_COPPER;
        choice.summary = gp_text_of(
            "%s of %s needs %s, sold for up to %s%s.", gp_length_text(length_m).text,
            gp_link_generation(hop->link).text,
            *need.type->description ? need.type->description : need.type->name,
            reach_text(catalogue, need.type).text,
            values.number[GP_SET_SWITCHES] >= GP_ENDS ? " and only between two switches" : "");
    } else {
        choice.summary = none_sold_text(catalogue, hop, length_m, need.farthest);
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
