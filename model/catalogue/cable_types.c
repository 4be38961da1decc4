#include "model/catalogue/cable_types.h"

#include <math.h>

#include "model/catalogue/top_link.h"

/* Guessed: some vendor may sell a copper cable this many times as long as any that is listed. */
#define UNLISTED_REACH 2

double gp_part_reach_m(const gp_catalogue *catalogue, const gp_part *part)
{
    return gp_part_number(catalogue, part,
                          part->kind == GP_PART_CABLE ? GP_SET_CABLE : GP_SET_SWITCH_REACH);
}

gp_cable_need gp_cable_needed(const gp_catalogue *catalogue, gp_link link, double length_m,
                              bool between_switches, gp_medium medium)
{
    const gp_text generation = gp_link_generation(link);
    gp_cable_need need = {0};
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (part->kind != GP_PART_CABLE || !gp_part_is_typical_for(part, generation.text) ||
            (!between_switches && gp_part_number(catalogue, part, GP_SET_SWITCHES) >= GP_ENDS) ||
            (medium != GP_ANY_MEDIUM && gp_part_number(catalogue, part, GP_SET_MEDIUM) != medium))
            continue;
        const double reach_m = gp_part_reach_m(catalogue, part);
        if (!need.farthest || reach_m > gp_part_reach_m(catalogue, need.farthest))
            need.farthest = part;
        const double shortest_m = need.type ? gp_part_reach_m(catalogue, need.type) : INFINITY;
        if (reach_m >= length_m && (part->is_users ? reach_m <= shortest_m : reach_m < shortest_m))
            need.type = part;
    }
    return need;
}

const gp_part *gp_extender_sold(const gp_catalogue *catalogue, gp_link link, double length_m)
{
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (part->kind != GP_PART_SWITCH || !part->is_sold || part->is_family ||
            gp_part_number(catalogue, part, GP_SET_SWITCH_EXTENDS) == 0)
            continue;
        const double reach_m = gp_part_reach_m(catalogue, part);
        if (gp_part_can_run(catalogue, part, link) && (reach_m == 0 || reach_m >= length_m))
            return part;
    }
    return NULL;
}

gp_status gp_check_copper(const gp_catalogue *catalogue, const gp_settings *settings,
                          double length_m, gp_error *error)
{
    const gp_link link = gp_link_decode(settings->number[GP_SET_LINK]);
    if (!gp_settings_given(settings, GP_SET_MEDIUM) || settings->number[GP_SET_MEDIUM] != GP_COPPER)
        return GP_OK;
    const gp_cable_need need =
        gp_cable_needed(catalogue, link, length_m / UNLISTED_REACH, true, GP_COPPER);
    /* A rate of the user's own stands for some other kind of line. */
    if (need.type || !need.farthest || gp_settings_has(settings, GP_SET_LINK_RATE))
        return GP_OK;
    return GP_REFUSE(error,
                     "copper reaches %s at %s, not %s; leave --medium out, and long cables are "
                     "taken to be fibre",
                     gp_length_text(gp_part_reach_m(catalogue, need.farthest)).text,
                     gp_link_generation(link).text, gp_length_text(length_m).text);
}
