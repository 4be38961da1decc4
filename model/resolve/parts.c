/* The parts' parameters: from the user, the profile and the catalogue. */
#include "model/resolve/steps.h"

#include <math.h>

/* An Ethernet switch may be slower on its fastest lanes. */
static void choose_switch_latency(gp_settings *settings)
{
    enum { SLOWEST_PAM4_GBE = 200 };
    const gp_link link = gp_link_decode(settings->number[GP_SET_LINK]);
    if (link.speed == GP_ETHERNET && link.width >= SLOWEST_PAM4_GBE &&
        gp_settings_has(settings, GP_SET_SWITCH_PAM4_LATENCY) &&
        !gp_settings_given(settings, GP_SET_SWITCH_LATENCY))
        settings->number[GP_SET_SWITCH_LATENCY] = settings->number[GP_SET_SWITCH_PAM4_LATENCY];
}

static gp_status add_link_and_switch(const gp_catalogue *catalogue, gp_settings *settings,
                                     gp_error *error)
{
    const gp_text generation = gp_link_generation(gp_link_decode(settings->number[GP_SET_LINK]));
    /* A rate that the user gives is the whole truth about the link. */
    const gp_part *part = gp_catalogue_typical(catalogue, GP_PART_LINK, generation.text, NULL);
    if (part && !gp_settings_has(settings, GP_SET_LINK_RATE))
        gp_part_fill(catalogue, part, GP_NEAR, settings);
    gp_assume_default(settings, GP_SET_FEC);
    gp_assume_default(settings, GP_SET_LINK_OVERHEAD);

    const bool named = gp_settings_has(settings, GP_SET_SWITCH);
    if (named)
        GP_TRY(gp_catalogue_find(catalogue, GP_PART_SWITCH,
                                 gp_settings_name(settings, GP_SET_SWITCH), &part, error));
    else if (!(part = gp_catalogue_typical(catalogue, GP_PART_SWITCH, generation.text, NULL)))
        return GP_REFUSE(error, "no switch is typical for %s; give --switch", generation.text);
    gp_settings_put_name(settings, GP_SET_SWITCH, part->name,
                         named ? settings->origin[GP_SET_SWITCH] : GP_FROM_DEFAULT);
    gp_part_fill(catalogue, part, GP_NEAR, settings);
    choose_switch_latency(settings);
    gp_assume_default(settings, GP_SET_SWITCH_EXTENDS);
    return GP_OK;
}

/* Firmware can raise an adapter's count, so the catalogue's does not overrule the user's `vls`. */
static void raise_adapter_lanes(gp_settings *settings)
{
    for (int end = 0; end < GP_ENDS && gp_settings_given(settings, GP_SET_VLS); end++) {
        const gp_setting own = gp_setting_at(GP_SET_HCA_VLS, end);
        if (!gp_settings_given(settings, own) &&
            settings->number[own] < settings->number[GP_SET_VLS])
            gp_settings_put(settings, own, settings->number[GP_SET_VLS], GP_FROM_DEFAULT);
    }
}

static void settle_protocol(gp_settings *settings, gp_warnings *warnings)
{
    if (gp_link_decode(settings->number[GP_SET_LINK]).speed == GP_ETHERNET) {
        gp_assume_default(settings, GP_SET_ROCE);
        gp_assume_default(settings, GP_SET_PFC);
        gp_assume_default(settings, GP_SET_CONGESTION_CONTROL);
        gp_set_aside(settings, GP_SET_VLS, "on RoCE", warnings);
        gp_set_aside(settings, GP_SET_CREDIT_LIMIT, "on RoCE", warnings);
    } else {
        gp_set_aside(settings, GP_SET_ROCE, "on an InfiniBand link", warnings);
        gp_set_aside(settings, GP_SET_PFC_HEADROOM, "on InfiniBand", warnings);
        gp_set_aside(settings, GP_SET_PFC, "on InfiniBand", warnings);
        gp_set_aside(settings, GP_SET_CONGESTION_CONTROL, "on InfiniBand", warnings);
        gp_assume_default(settings, GP_SET_CREDIT_LIMIT);
        raise_adapter_lanes(settings);
    }
}

gp_status gp_resolve_parts(const gp_parameter_sources *sources, const gp_settings *given,
                           gp_parts *parts, gp_warnings *warnings, gp_error *error)
{
    *parts = (gp_parts){*given, INFINITY, sources->progress};
    if (sources->profile && sources->profile->is_partial)
        gp_warn(warnings, "the profile is from a fit that was interrupted; calibrate again");
    gp_profile_apply(sources->profile, &parts->settings);
    GP_TRY(gp_resolve_nodes(sources->catalogue, parts, warnings, error));
    gp_profile_warn_of_servers(sources->profile, &parts->settings, warnings);
    GP_TRY(add_link_and_switch(sources->catalogue, &parts->settings, error));
    settle_protocol(&parts->settings, warnings);
    return GP_OK;
}

double gp_data_rate_bps(const gp_settings *parts)
{
    return gp_settings_has(parts, GP_SET_LINK_RATE)
               ? parts->number[GP_SET_LINK_RATE]
               : gp_link_data_bps(gp_link_decode(parts->number[GP_SET_LINK])) *
                     gp_fec_efficiency((gp_fec)parts->number[GP_SET_FEC]);
}
