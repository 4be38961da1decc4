/* The two-node case: lays out the switches and cables of one path. */
#include "model/resolve/steps.h"

#include <math.h>

#include "model/catalogue/cable_types.h"
#include "model/catalogue/switch_ports.h"
#include "model/collective/traffic.h"
#include "model/hardware/memory_path.h"

#define SHORT_CABLE_M 3.0

/* One, unless they are range extenders, or the longest cable is of a length that is sold only to
 * run between two. */
static double usual_switches(const gp_catalogue *catalogue, const gp_system *system)
{
    const double length_m = system->settings.number[GP_SET_CABLE];
    if (system->settings.number[GP_SET_SWITCH_EXTENDS] != 0)
        return 2;
    const gp_cable_need to_adapter =
        gp_cable_needed(catalogue, system->link, length_m, false, GP_ANY_MEDIUM);
    if (to_adapter.type)
        return 1;
    const gp_cable_need between =
        gp_cable_needed(catalogue, system->link, length_m, true, GP_ANY_MEDIUM);
    return between.farthest != to_adapter.farthest ? 2 : 1;
}

/* Lays the longest way through a collective's tree as the path. A long cable joins two halls, each
 * with half the nodes. */
static gp_status size_tree(const gp_catalogue *catalogue, gp_system *system, gp_error *error)
{
    gp_settings *settings = &system->settings;
    gp_assume_default(settings, GP_SET_OVERSUBSCRIPTION);
    const gp_tree_need need = {system->work.nodes, gp_port_count(&system->nodes[GP_NEAR].server),
                               gp_switch_ports_at(catalogue, settings),
                               settings->number[GP_SET_OVERSUBSCRIPTION], .long_links = 0};
    if (need.switch_ports == 0)
        return GP_REFUSE(error,
                         "the catalogue does not say how many ports %s has; give --switch-ports",
                         gp_settings_name(settings, GP_SET_SWITCH));
    GP_TRY(gp_size_tree(need, &system->tree, error));
    const bool has_halls = settings->number[GP_SET_CABLE] > GP_LONG_CABLE_M;
    if (!gp_settings_given(settings, GP_SET_SWITCHES) && settings->cable_count < 2)
        gp_settings_put(settings, GP_SET_SWITCHES,
                        (gp_collective_crosses_leaves(system) ? 2 * system->tree.levels - 1 : 1) +
                            has_halls,
                        GP_FROM_DEFAULT);
    const bool adapts = settings->number[GP_SET_ROUTING] == GP_ADAPTIVE &&
                        settings->number[GP_SET_HCA_OUT_OF_ORDER] != 0;
    if (!gp_settings_given(settings, GP_SET_ROUTING))
        gp_settings_put(settings, GP_SET_ROUTING,
                        adapts                              ? GP_ADAPTIVE
                        : system->protocol == GP_INFINIBAND ? GP_STATIC
                                                            : GP_ECMP,
                        GP_FROM_DEFAULT);
    return GP_OK;
}

static gp_status count_hops(const gp_catalogue *catalogue, gp_system *system, gp_error *error)
{
    gp_settings *settings = &system->settings;
    gp_assume_default(settings, GP_SET_CABLE);
    const double listed = (double)settings->cable_count - 1;
    if (listed > 0 && settings->origin[GP_SET_CABLE] > settings->origin[GP_SET_SWITCHES] &&
        settings->number[GP_SET_SWITCHES] != listed)
        gp_settings_put(settings, GP_SET_SWITCHES, listed, settings->origin[GP_SET_CABLE]);
    gp_assume(settings, GP_SET_SWITCHES, usual_switches(catalogue, system), GP_FROM_DEFAULT);

    const double switches = settings->number[GP_SET_SWITCHES];
    if (listed > 0 && switches != listed) {
        if (settings->origin[GP_SET_CABLE] >= settings->origin[GP_SET_SWITCHES])
            return GP_REFUSE(error,
                             "%zu cables have %.0f switches between them, not %.0f; use "
                             "--switches %.0f, or give only the longest cable",
                             settings->cable_count, listed, switches, listed);
        settings->cable_count = 1; /* the overruled list still tells the longest hop */
        settings->cable_m[0] = settings->number[GP_SET_CABLE];
    }
    system->hop_count = (size_t)switches + 1;
    return GP_OK;
}

/* One length goes in the middle of the path; of two middles, in the first. */
static void plan_hops(gp_system *system, gp_hop_plan plans[GP_MAX_HOPS])
{
    const gp_settings *settings = &system->settings;
    const bool is_list = settings->cable_count > 1;
    system->longest_hop = (system->hop_count - 1) / 2;
    for (size_t i = 0; is_list && i < system->hop_count; i++)
        if (settings->cable_m[i] > settings->cable_m[system->longest_hop])
            system->longest_hop = i;

    const double longest_m = settings->cable_m[is_list ? system->longest_hop : 0];
    for (size_t i = 0; i < system->hop_count; i++) {
        const double length_m = is_list                    ? settings->cable_m[i]
                                : i == system->longest_hop ? longest_m
                                                           : fmin(SHORT_CABLE_M, longest_m);
        plans[i] = (gp_hop_plan){
            .link_parts = settings,
            .ends = {{settings, GP_NEAR, i > 0, (uint32_t)i},
                     {settings, GP_PEER, i + 1 < system->hop_count, (uint32_t)i + 1}},
            .length_m = length_m,
            .is_long = length_m == longest_m,
            .hop = &system->hops[i],
        };
    }
}

/* A collective that stays under its leaves uses none of the higher tiers' cables. */
static void leave_out_unused_tiers(gp_system *system)
{
    if (!gp_collective_has_tiers(system) || gp_collective_crosses_leaves(system))
        return;
    system->hops[1] = system->hops[system->hop_count - 1];
    system->hop_count = 2;
    system->longest_hop = 0;
}

gp_status gp_system_resolve(const gp_parameter_sources *sources, const gp_settings *given,
                            gp_system *system, gp_warnings *warnings, gp_error *error)
{
    gp_parts parts;
    GP_TRY(gp_resolve_parts(sources, given, &parts, warnings, error));
    GP_TRY(gp_resolve_run(&parts, system, warnings, error));
    if (system->work.nodes > 2)
        GP_TRY(size_tree(sources->catalogue, system, error));
    else
        gp_set_aside(&system->settings, GP_SET_ROUTING, "on one path; goodput fabric takes it",
                     warnings);
    GP_TRY(count_hops(sources->catalogue, system, error));
    gp_hop_plan plans[GP_MAX_HOPS];
    plan_hops(system, plans);
    const gp_hop_plan *longest = &plans[system->longest_hop];
    gp_assume(&system->settings, GP_SET_MEDIUM, longest->length_m > GP_LONGEST_COPPER_M,
              GP_FROM_DEFAULT);
    GP_TRY(gp_resolve_hops(sources->catalogue, plans, system->hop_count, longest, system,
                           &(size_t){0}, error));
    leave_out_unused_tiers(system);
    return gp_resolve_loss(system, warnings, error);
}
