/* Which of a profile's values still hold once the user has changed part of the set-up. */
#include "model/profile/profile.h"

/* What the user's settings replace. */
typedef struct changes {
    bool adapter[GP_ENDS], host[GP_ENDS], server[GP_ENDS], gpu[GP_ENDS];
    bool link, generation, fabric_kind, switches;
    bool keeps_assumed_adapter;
} changes;

/* The twin whose value applies at an end. */
static gp_setting stated_at(const gp_settings *settings, gp_setting setting, int end)
{
    const gp_setting twin = gp_setting_at(setting, end);
    return gp_settings_has(settings, twin) ? twin : gp_setting_at(setting, GP_NEAR);
}

static bool replaces(const gp_profile *profile, const gp_settings *given, gp_setting part, int end)
{
    const gp_setting asked = stated_at(given, part, end);
    return gp_settings_has(given, asked) &&
           !gp_settings_same(given, asked, &profile->parts, stated_at(&profile->parts, part, end));
}

/* A server that is read from a file has no name, and is known by its layout. */
static bool replaces_server(const gp_profile *profile, const gp_settings *given, int end)
{
    const gp_setting layout = GP_SET_SERVER_ADAPTERS_PER_SWITCH;
    return replaces(profile, given, GP_SET_SERVER, end) ||
           (given->origin[stated_at(given, layout, end)] == GP_FROM_INVENTORY &&
            replaces(profile, given, layout, end));
}

/* An InfiniBand link that ran at the old adapter's best says nothing about a new adapter's. */
static bool link_came_with_adapter(const gp_profile *profile)
{
    return !gp_settings_has(&profile->setup, GP_SET_LINK) ||
           gp_settings_same(&profile->parts, GP_SET_LINK, &profile->parts, GP_SET_HCA_LINK);
}

static void note_new_link(const gp_profile *profile, const gp_settings *given, changes *changed)
{
    const gp_link link = gp_link_decode(given->number[GP_SET_LINK]);
    const gp_link old = gp_link_decode(profile->parts.number[GP_SET_LINK]);
    changed->link = true;
    changed->generation = link.speed != old.speed || link.speed == GP_ETHERNET;
    changed->fabric_kind = !gp_same_fabric(link, old);
    if (gp_settings_has(&profile->setup, GP_SET_HCA) || gp_settings_has(given, GP_SET_HCA))
        return;
    /* Nobody named the adapter. It stays for any link that it can run. */
    const bool knows_best =
        link.speed != GP_ETHERNET && gp_settings_has(&profile->parts, GP_SET_HCA_LINK);
    const gp_link best = knows_best ? gp_link_decode(profile->parts.number[GP_SET_HCA_LINK]) : old;
    changed->keeps_assumed_adapter = !changed->fabric_kind && gp_link_is_within(link, best);
    if (!changed->keeps_assumed_adapter)
        changed->adapter[GP_NEAR] = changed->adapter[GP_PEER] = true;
}

static changes changes_of(const gp_profile *profile, const gp_settings *given)
{
    changes changed = {0};
    for (int end = GP_NEAR; end < GP_ENDS; end++) {
        changed.adapter[end] = replaces(profile, given, GP_SET_HCA, end);
        changed.host[end] = replaces(profile, given, GP_SET_HOST, end);
        changed.server[end] = replaces_server(profile, given, end);
        changed.gpu[end] = replaces(profile, given, GP_SET_GPU, end);
    }
    if (gp_settings_has(&profile->parts, GP_SET_LINK) &&
        replaces(profile, given, GP_SET_LINK, GP_NEAR))
        note_new_link(profile, given, &changed);
    else if (!gp_settings_has(given, GP_SET_LINK) && changed.adapter[GP_NEAR])
        changed.link = changed.generation = link_came_with_adapter(profile);
    changed.switches =
        gp_settings_has(given, GP_SET_SWITCH)
            ? replaces(profile, given, GP_SET_SWITCH, GP_NEAR)
            : changed.fabric_kind ||
                  (changed.generation && !gp_settings_has(&profile->setup, GP_SET_SWITCH));
    return changed;
}

static bool is_replaced(const gp_profile *profile, const gp_settings *given, const changes *changed,
                        gp_setting setting)
{
    const int end = gp_setting_end(setting);
    switch (gp_setting_at(setting, GP_NEAR)) {
    case GP_SET_LINK:
    case GP_SET_LINK_RATE:
    case GP_SET_RATE_LIMIT:
        return changed->link;
    case GP_SET_FEC:
    case GP_SET_LINK_OVERHEAD:
    case GP_SET_LOSS:
    case GP_SET_BIT_ERROR_RATE:
        return changed->generation;
    case GP_SET_ROCE:
    case GP_SET_PACKET_OVERHEAD:
    case GP_SET_PFC:
    case GP_SET_CONGESTION_CONTROL:
        return changed->fabric_kind;
    case GP_SET_MTU:
        return changed->fabric_kind ||
               (changed->adapter[GP_NEAR] &&
                gp_settings_same(&profile->setup, GP_SET_MTU, &profile->parts, GP_SET_HCA_MTU));
    case GP_SET_SWITCH:
    case GP_SET_VLS:
    case GP_SET_BUFFER:
    case GP_SET_CREDIT_LIMIT:
    case GP_SET_PFC_HEADROOM:
        return changed->switches;
    case GP_SET_SWITCHES:
        return given->cable_count > 1;
    case GP_SET_MEDIUM:
        return gp_settings_has(given, GP_SET_CABLE);
    case GP_SET_PCIE:
    case GP_SET_MPS:
    case GP_SET_NUMA_NODE:
        return changed->host[end];
    case GP_SET_SERVER:
    case GP_SET_ACS:
        return changed->server[end];
    case GP_SET_RECOVERY:
    case GP_SET_PORTS:
    case GP_SET_PCIE_LINKS:
        return changed->adapter[end];
    default:
        break;
    }
    const gp_setting_group group = gp_setting_describe(setting)->group;
    return (group == GP_OF_SWITCH && changed->switches) ||
           (group == GP_OF_ADAPTER && changed->adapter[end]) ||
           (group == GP_OF_HOST && changed->host[end]) ||
           (group == GP_OF_SERVER && changed->server[end]) ||
           (group == GP_OF_GPU && changed->gpu[end]);
}

/* The user's near-end value is meant for both ends, so it outranks the profile's peer twin. */
static bool holds(const gp_profile *profile, const gp_settings *given, const changes *changed,
                  gp_setting setting)
{
    return !gp_settings_has(given, setting) &&
           !gp_settings_has(given, gp_setting_at(setting, GP_NEAR)) &&
           !is_replaced(profile, given, changed, setting);
}

bool gp_profile_holds(const gp_profile *profile, const gp_settings *given, gp_setting setting)
{
    const changes changed = changes_of(profile, given);
    return holds(profile, given, &changed, setting);
}

const gp_profile_parameter *gp_profile_find(const gp_profile *profile, gp_setting setting)
{
    for (size_t i = 0; i < profile->parameter_count; i++)
        if (profile->parameters[i].setting == setting)
            return &profile->parameters[i];
    return NULL;
}

static gp_settings all_values(const gp_profile *profile)
{
    gp_settings values = profile->setup;
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const gp_profile_parameter *parameter = &profile->parameters[i];
        if (!gp_profile_applies(parameter))
            continue;
        gp_settings_put(&values, parameter->setting, parameter->value, GP_FROM_PROFILE);
        values.mark[parameter->setting] = parameter->is_determined ? GP_FITTED : GP_GUESSED;
    }
    for (gp_setting near = GP_SET_HCA; near < GP_SET_PEER; near++) {
        const gp_setting peer = gp_setting_at(near, GP_PEER);
        if (gp_settings_has(&values, near) && !gp_settings_has(&values, peer) &&
            gp_setting_describe(near)->group >= GP_OF_ADAPTER)
            gp_settings_copy(&values, peer, &values, near);
    }
    return values;
}

/* A list of cables fixes the number of switches; keep whichever of the two the user left open. */
static void reconcile_path(const gp_settings *given, gp_settings *values)
{
    if (values->cable_count < 2)
        return;
    const double switches = (double)(values->cable_count - 1);
    if (given->cable_count == 1)
        gp_settings_put(values, GP_SET_SWITCHES, switches, GP_FROM_PROFILE);
    if (gp_settings_has(given, GP_SET_SWITCHES) && given->number[GP_SET_SWITCHES] != switches) {
        const double longest_m = values->number[GP_SET_CABLE];
        gp_settings_unset(values, GP_SET_CABLE);
        gp_settings_put(values, GP_SET_CABLE, longest_m, GP_FROM_PROFILE);
    }
}

static bool has_at(const gp_settings *settings, gp_setting setting, int end)
{
    return gp_settings_has(settings, stated_at(settings, setting, end));
}

static int slot_generation(const gp_settings *settings, int end)
{
    return gp_slot_decode(settings->number[stated_at(settings, GP_SET_PCIE, end)]).generation;
}

/* Assumes the part that was measured, unless `stated` names one. */
static void keep_part(const gp_profile *profile, const gp_settings *stated, gp_setting part,
                      int end, gp_settings *settings)
{
    const gp_settings *parts = &profile->parts;
    if (!has_at(stated, part, end) && has_at(parts, part, end))
        gp_settings_put_name(settings, gp_setting_at(part, end),
                             gp_settings_name(parts, stated_at(parts, part, end)), GP_FROM_DEFAULT);
}

/* An adapter or a GPU that the user names goes into the servers that were measured, stated or not.
 * Nor does a new layout bring its usual host and adapter in place of those that were fitted. */
static void keep_servers(const gp_profile *profile, const changes *changed, gp_settings *settings)
{
    const gp_settings stated = *settings;
    for (int end = GP_NEAR; end < GP_ENDS; end++) {
        const int generation = slot_generation(&stated, end);
        const bool brings_parts = changed->server[end] || changed->gpu[end];
        if (changed->adapter[end]
                ? has_at(&stated, GP_SET_HCA, end) &&
                      (!generation ||
                       (brings_parts && generation == slot_generation(&profile->parts, end)))
                : brings_parts && generation <= slot_generation(&profile->parts, end))
            keep_part(profile, &stated, GP_SET_HOST, end, settings);
        if (brings_parts && !changed->adapter[end] && !changed->link)
            keep_part(profile, &stated, GP_SET_HCA, end, settings);
        if (!has_at(&stated, GP_SET_SERVER_ADAPTERS_PER_SWITCH, end))
            keep_part(profile, &stated, GP_SET_SERVER, end, settings);
    }
}

/* A link that the runs did not state is still the one that they were fitted on. New parts choose
 * their own, on the same kind of fabric. */
static void keep_link(const gp_profile *profile, const changes *changed, gp_settings *settings)
{
    if (gp_settings_has(settings, GP_SET_LINK) || !gp_settings_has(&profile->parts, GP_SET_LINK))
        return;
    const double measured = profile->parts.number[GP_SET_LINK];
    const bool is_ethernet = gp_link_decode(measured).speed == GP_ETHERNET;
    if (is_ethernet && !gp_settings_has(settings, GP_SET_ROCE))
        gp_settings_parse(settings, GP_SET_ROCE, "v2", GP_FROM_DEFAULT, NULL);
    if (is_ethernet == gp_settings_has(settings, GP_SET_ROCE) && !changed->adapter[GP_NEAR] &&
        !changed->adapter[GP_PEER] && !changed->switches)
        gp_settings_put(settings, GP_SET_LINK, measured,
                        gp_settings_given(settings, GP_SET_HCA) ? GP_FROM_CATALOGUE
                                                                : GP_FROM_DEFAULT);
}

void gp_profile_apply(const gp_profile *profile, gp_settings *settings)
{
    if (!profile)
        return;
    const gp_settings given = *settings;
    const changes changed = changes_of(profile, &given);
    gp_settings values = all_values(profile);
    reconcile_path(&given, &values);
    if (changed.keeps_assumed_adapter)
        gp_settings_copy(&values, GP_SET_HCA, &profile->parts, GP_SET_HCA);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        if (!gp_settings_has(&values, setting) || !holds(profile, &given, &changed, setting))
            continue;
        gp_settings_copy(settings, setting, &values, setting);
        settings->origin[setting] = GP_FROM_PROFILE;
    }
    keep_servers(profile, &changed, settings);
    keep_link(profile, &changed, settings);
}

static bool is_in_new_layout(const gp_settings *parts, const gp_settings *resolved, int end)
{
    const gp_setting server = gp_setting_at(GP_SET_SERVER, end);
    return (resolved->origin[server] == GP_FROM_FLAG ||
            (resolved->origin[gp_setting_at(GP_SET_GPU, end)] == GP_FROM_FLAG &&
             !gp_settings_given(resolved,
                                gp_setting_at(GP_SET_SERVER_ADAPTERS_PER_SWITCH, end)))) &&
           !gp_settings_same(resolved, server, parts, stated_at(parts, GP_SET_SERVER, end));
}

/* Only a named host drops the fitted costs: those of the user's own are the better guess. */
static void warn_of_other_host(const gp_settings *parts, const gp_settings *resolved, int end,
                               gp_warnings *warnings)
{
    const char *measured = gp_settings_name(parts, stated_at(parts, GP_SET_HOST, end));
    const bool needs_new_host = gp_settings_given(resolved, gp_setting_at(GP_SET_PCIE, end)) &&
                                slot_generation(resolved, end) > slot_generation(parts, end);
    gp_warn(warnings,
            "the profile's servers were taken to be %s, and this answer assumes others, %s, with "
            "the costs that were fitted on yours; %s",
            measured, gp_settings_name(resolved, gp_setting_at(GP_SET_HOST, end)),
            needs_new_host ? "give --host to use the new servers' own"
                           : gp_text_of("give --host %s to keep yours", measured).text);
}

void gp_profile_warn_of_servers(const gp_profile *profile, const gp_settings *resolved,
                                gp_warnings *warnings)
{
    for (int end = GP_NEAR; profile && end < GP_ENDS; end++) {
        const gp_settings *parts = &profile->parts;
        const gp_setting host = gp_setting_at(GP_SET_HOST, end);
        const gp_setting pcie = gp_setting_at(GP_SET_PCIE, end);
        const gp_setting measured = stated_at(parts, GP_SET_HOST, end);
        if (!gp_settings_has(parts, measured) || gp_settings_given(resolved, host))
            continue;
        const gp_slot best = gp_slot_decode(gp_value_at(resolved, GP_SET_HCA_PCIE, end));
        if (!gp_settings_same(resolved, host, parts, measured))
            warn_of_other_host(parts, resolved, end, warnings);
        else if (!gp_settings_given(resolved, pcie) &&
                 best.generation > gp_slot_decode(resolved->number[pcie]).generation &&
                 !gp_settings_same(resolved, gp_setting_at(GP_SET_HCA, end), parts,
                                   stated_at(parts, GP_SET_HCA, end)))
            gp_warn(warnings,
                    "the new adapter goes into the profile's servers, whose slot is assumed to be "
                    "%s; give --pcie if it is faster, or --host for new servers",
                    gp_settings_text(resolved, pcie).text);
        else if (is_in_new_layout(parts, resolved, end))
            gp_warn(warnings,
                    "the profile's host, %s, is kept in the layout of %s; give --host and --hca "
                    "for new servers",
                    gp_settings_name(parts, measured),
                    gp_settings_name(resolved, gp_setting_at(GP_SET_SERVER, end)));
    }
}
