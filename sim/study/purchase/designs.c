#include "sim/study/purchase/designs.h"

#include <string.h>

#include "model/base/array.h"
#include "model/catalogue/switch_ports.h"
#include "model/catalogue/top_link.h"
#include "sim/study/whatif/override.h"

static const double USUAL_RATIOS[] = {1, 2, 3};

typedef struct search {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    gp_designs *designs;
    gp_error first_refusal;
    gp_text gpu; /* of the first design */
} search;

/* What the user ruled out, or no part can do, is passed over. */
static bool is_possible(search *state, gp_status status, const gp_error *error)
{
    if (status != GP_OK && !*state->first_refusal.message)
        state->first_refusal = *error;
    return status == GP_OK;
}

/* On two nodes, since the parts do not depend on whether the tree fits. */
static bool resolve_parts(search *state, const gp_settings *choices, gp_system *system)
{
    gp_error error;
    gp_settings settings = gp_changed(state->given, choices);
    gp_settings_put(&settings, GP_SET_NODES, 2, GP_FROM_FLAG);
    gp_settings_unset(&settings, GP_SET_CABLE);
    gp_settings_put(&settings, GP_SET_SWITCHES, 1, GP_FROM_FLAG);
    return is_possible(state, gp_system_resolve(state->sources, &settings, system, NULL, &error),
                       &error);
}

static const gp_part *part_of(const search *state, gp_part_kind kind, const gp_system *system,
                              gp_setting setting)
{
    const gp_part *part = NULL;
    gp_catalogue_find(state->sources->catalogue, kind, gp_settings_name(&system->settings, setting),
                      &part, NULL);
    return part;
}

static bool size_at(search *state, double ratio, gp_design *design)
{
    gp_error error;
    gp_tree_need need = design->tree.need;
    need.oversubscription = ratio;
    if (ratio > 1 && !gp_settings_has(state->given, GP_SET_OVERSUBSCRIPTION))
        gp_settings_put(&design->choices, GP_SET_OVERSUBSCRIPTION, ratio, GP_FROM_FLAG);
    return is_possible(state, gp_size_tree(need, &design->tree, &error), &error);
}

/* Fills in a design that has its link, as far as the need of its tree. */
static bool take_switch(search *state, const gp_part *model, gp_design *design, gp_system *system)
{
    gp_settings_put_name(&design->choices, GP_SET_SWITCH, model->name, GP_FROM_FLAG);
    if (gp_settings_same(&design->choices, GP_SET_SWITCH, state->given, GP_SET_SWITCH))
        gp_settings_unset(&design->choices, GP_SET_SWITCH);
    if (!resolve_parts(state, &design->choices, system))
        return false;
    const gp_settings *parts = &system->settings;
    const gp_server_spec *server = &system->nodes[GP_NEAR].server;
    const uint32_t ports = gp_switch_ports_at(state->sources->catalogue, parts);
    design->switch_model = model;
    design->adapter = part_of(state, GP_PART_HCA, system, GP_SET_HCA);
    design->adapters = server->adapters;
    design->splits_ports = ports > parts->number[GP_SET_SWITCH_PORTS];
    design->tree.need = (gp_tree_need){(uint32_t)state->given->number[GP_SET_NODES],
                                       gp_port_count(server), ports, 1, 0};
    gp_error error;
    gp_error_set(&error, "the catalogue does not say how many ports %s has; give --switch-ports",
                 model->name);
    return is_possible(state, ports ? GP_OK : GP_INVALID, &error);
}

static gp_status add(search *state, const gp_design *design, gp_error *error)
{
    gp_designs *designs = state->designs;
    GP_TRY(GP_ARRAY_GROW(designs->items, designs->count, designs->capacity, error));
    designs->items[designs->count++] = *design;
    return GP_OK;
}

static uint32_t switch_count(const gp_tree_size *tree)
{
    return tree->leaves + tree->spines + tree->cores;
}

static double first_ratio(const search *state)
{
    return gp_settings_has(state->given, GP_SET_OVERSUBSCRIPTION)
               ? state->given->number[GP_SET_OVERSUBSCRIPTION]
               : USUAL_RATIOS[0];
}

static gp_status add_adaptive(search *state, const gp_system *system, gp_design design,
                              gp_error *error)
{
    if (design.tree.levels == 1 || system->protocol == GP_INFINIBAND ||
        gp_settings_has(state->given, GP_SET_ROUTING) ||
        gp_part_number(state->sources->catalogue, design.switch_model, GP_SET_ROUTING) != GP_ECMP ||
        system->settings.number[GP_SET_HCA_OUT_OF_ORDER] == 0)
        return GP_OK;
    design.adds_adaptive = true;
    gp_settings_put(&design.choices, GP_SET_ROUTING, GP_ADAPTIVE, GP_FROM_FLAG);
    return add(state, &design, error);
}

/* The link's usual switch, at each ratio that saves a switch. `levels` gets those of the first. */
static gp_status add_usual(search *state, const gp_part *model, gp_design start, uint32_t *levels,
                           gp_error *error)
{
    gp_system system;
    if (!take_switch(state, model, &start, &system))
        return GP_OK;
    const bool is_fixed = gp_settings_has(state->given, GP_SET_OVERSUBSCRIPTION);
    uint32_t fewest = UINT32_MAX;
    for (size_t i = 0; i < (is_fixed ? 1 : GP_COUNT(USUAL_RATIOS)); i++) {
        gp_design design = start;
        if (!size_at(state, i ? USUAL_RATIOS[i] : first_ratio(state), &design) ||
            switch_count(&design.tree) >= fewest)
            continue;
        fewest = switch_count(&design.tree);
        GP_TRY(add(state, &design, error));
        if (i == 0) {
            *levels = design.tree.levels;
            GP_TRY(add_adaptive(state, &system, design, error));
        }
    }
    return GP_OK;
}

static bool is_on_offer(const gp_catalogue *catalogue, const gp_part *part, gp_link link)
{
    return part->kind == GP_PART_SWITCH && part->is_sold && !part->is_family &&
           gp_part_number(catalogue, part, GP_SET_SWITCH_PORTS) > 0 &&
           gp_part_number(catalogue, part, GP_SET_SWITCH_EXTENDS) == 0 &&
           gp_part_can_run(catalogue, part, link);
}

/* The user's switch, or the link's typical one, or the oldest on offer if that is sold no more. */
static const gp_part *usual_switch(const search *state, const gp_system *system)
{
    const gp_catalogue *catalogue = state->sources->catalogue;
    const gp_part *named = part_of(state, GP_PART_SWITCH, system, GP_SET_SWITCH);
    const gp_part *generation = gp_switch_generation(catalogue, named, system->link);
    if (!generation || gp_settings_given(&system->settings, GP_SET_SWITCH_PORTS))
        return named;
    if (generation->is_sold || gp_settings_given(&system->settings, GP_SET_SWITCH))
        return generation;
    for (size_t i = 0; i < catalogue->count; i++)
        if (is_on_offer(catalogue, &catalogue->parts[i], system->link))
            return &catalogue->parts[i];
    return generation;
}

/* Another switch is of interest if it saves a level, or if the user has priced or described it. */
static gp_status add_others(search *state, const gp_part *usual, const gp_design *start,
                            uint32_t usual_levels, gp_error *error)
{
    const gp_catalogue *catalogue = state->sources->catalogue;
    for (const gp_part *part = catalogue->parts; part < catalogue->parts + catalogue->count;
         part++) {
        if (part == usual || !is_on_offer(catalogue, part, start->link))
            continue;
        gp_system system;
        gp_design design = *start;
        if (take_switch(state, part, &design, &system) &&
            size_at(state, first_ratio(state), &design) &&
            (design.tree.levels < usual_levels || part->has_price || part->is_users))
            GP_TRY(add(state, &design, error));
    }
    return GP_OK;
}

static gp_status add_link(search *state, gp_design start, gp_error *error)
{
    if (!gp_settings_has(state->given, GP_SET_LINK))
        gp_settings_put(&start.choices, GP_SET_LINK, gp_link_encode(start.link), GP_FROM_FLAG);
    gp_system system;
    if (!resolve_parts(state, &start.choices, &system))
        return GP_OK;
    /* An assumed GPU follows the link, and the options should differ only in their fabrics. */
    if (strcmp(gp_settings_name(&system.settings, GP_SET_GPU), state->gpu.text) != 0)
        gp_settings_put_name(&start.choices, GP_SET_GPU, state->gpu.text, GP_FROM_FLAG);
    const gp_part *usual = usual_switch(state, &system);
    uint32_t levels = UINT32_MAX;
    GP_TRY(add_usual(state, usual, start, &levels, error));
    if (start.is_half_rate || gp_settings_given(&system.settings, GP_SET_SWITCH_PORTS) ||
        gp_settings_given(&system.settings, GP_SET_SWITCH))
        return GP_OK;
    return add_others(state, usual, &start, levels, error);
}

static bool is_sold(gp_link link)
{
    gp_link sold;
    for (size_t i = 0; gp_sold_link(i, &sold); i++)
        if (sold.speed == link.speed && sold.width == link.width)
            return true;
    return false;
}

/* The other fabric's link of the same rate, unless a setting belongs to one fabric. */
static bool find_twin(const gp_settings *given, gp_link link, gp_link *twin)
{
    static const gp_setting OF_ONE_FABRIC[] = {GP_SET_ROCE, GP_SET_VLS, GP_SET_PFC,
                                               GP_SET_CONGESTION_CONTROL};
    for (size_t i = 0; i < GP_COUNT(OF_ONE_FABRIC); i++)
        if (gp_settings_has(given, OF_ONE_FABRIC[i]))
            return false;
    for (size_t i = 0; gp_sold_link(i, twin); i++)
        if (!gp_same_fabric(link, *twin) &&
            gp_link_advertised_bps(*twin) == gp_link_advertised_bps(link))
            return true;
    return false;
}

static bool is_link_open(const search *state, const gp_system *system)
{
    const gp_part *server = part_of(state, GP_PART_SERVER, system, GP_SET_SERVER);
    return !gp_settings_given(&system->settings, GP_SET_LINK) &&
           !gp_settings_has(&system->settings, GP_SET_LINK_RATE) &&
           !gp_part_holder(state->sources->catalogue, server, GP_SET_LINK);
}

gp_status gp_designs_list(const gp_parameter_sources *sources, const gp_settings *given,
                          bool with_half_rate, gp_designs *designs, gp_error *error)
{
    *designs = (gp_designs){0};
    search state = {sources, given, designs, {""}, {""}};
    gp_system system;
    if (!resolve_parts(&state, &(gp_settings){0}, &system))
        return GP_REFUSE(error, "%s", state.first_refusal.message);
    designs->is_link_guessed = system.settings.origin[GP_SET_LINK] == GP_FROM_DEFAULT;
    const bool is_open = is_link_open(&state, &system);
    gp_link links[2] = {system.link};
    const size_t count = is_open && find_twin(given, links[0], &links[1]) ? 2 : 1;
    gp_design start = {0};
    state.gpu = gp_settings_text(&system.settings, GP_SET_GPU);
    for (size_t i = 0; i < (is_open && with_half_rate ? 2 : 1) * count; i++) {
        start.is_half_rate = i >= count;
        start.link = links[i % count];
        start.link.width /= start.is_half_rate ? 2 : 1;
        if (!start.is_half_rate || is_sold(start.link))
            GP_TRY(add_link(&state, start, error));
    }
    return designs->count ? GP_OK : GP_REFUSE(error, "%s", state.first_refusal.message);
}
