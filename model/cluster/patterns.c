#include "model/cluster/patterns.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

#include "model/cluster/names.h"

/* A shuffle suits with a chance of 1/e for cards of one port, and 1/e^4 for cards of four. */
enum { MOST_SHUFFLES = 1000 };

/* The ports that take part in a pattern. */
typedef struct endpoints {
    const gp_cluster *cluster;
    gp_port_id *ports;
    size_t count;
} endpoints;

const char *gp_flow_pattern_name(gp_flow_pattern pattern)
{
    static const char *const NAMES[GP_FLOW_PATTERNS] = {"pair", "permutation", "incast",
                                                        "bisection", "none"};
    return NAMES[pattern];
}

static bool share_card(const endpoints *all, gp_port_id a, gp_port_id b)
{
    return gp_port_device(all->cluster, a)->card == gp_port_device(all->cluster, b)->card;
}

static gp_status add_plain(gp_flows *flows, const endpoints *all, gp_port_id from, gp_port_id to,
                           gp_error *error)
{
    return gp_flows_add(flows, all->cluster, (gp_flow){.from = from, .to = to}, error);
}

static bool leaves_every_card(const endpoints *all, const gp_port_id *targets)
{
    for (size_t i = 0; i < all->count; i++)
        if (share_card(all, all->ports[i], targets[i]))
            return false;
    return true;
}

static gp_status add_permutation(gp_flows *flows, const endpoints *all, uint64_t seed,
                                 gp_error *error)
{
    gp_port_id *targets = calloc(all->count, sizeof *targets);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gp_status status = targets && random ? GP_OK : GP_NO_MEMORY(error);
    if (status == GP_OK) {
        memcpy(targets, all->ports, all->count * sizeof *targets);
        gsl_rng_set(random, seed);
        for (int i = 0; i < MOST_SHUFFLES && !leaves_every_card(all, targets); i++)
            gsl_ran_shuffle(random, targets, all->count, sizeof *targets);
    }
    for (size_t i = 0; status == GP_OK && i < all->count; i++)
        if (targets[i] != all->ports[i])
            status = add_plain(flows, all, all->ports[i], targets[i], error);
    gsl_rng_free(random);
    free(targets);
    return status;
}

static gp_status add_pattern(gp_flows *flows, const endpoints *all, const gp_flow_recipe *recipe,
                             gp_error *error)
{
    if (all->count < 2)
        return GP_OK;
    const gp_port_id first = all->ports[0], last = all->ports[all->count - 1];
    gp_port_id from = first, to = last;
    if (recipe->from)
        GP_TRY(gp_cluster_find_endpoint(all->cluster, recipe->from, &from, error));
    if (recipe->to)
        GP_TRY(gp_cluster_find_endpoint(all->cluster, recipe->to, &to, error));

    switch (recipe->pattern) {
    case GP_FLOWS_PAIR:
        return add_plain(flows, all, !recipe->from && to == first ? last : from,
                         !recipe->to && from == last ? first : to, error);
    case GP_FLOWS_PERMUTATION:
        return add_permutation(flows, all, recipe->seed, error);
    case GP_FLOWS_INCAST:
        for (size_t i = 0; i < all->count; i++)
            if (!share_card(all, all->ports[i], to))
                GP_TRY(add_plain(flows, all, all->ports[i], to, error));
        return GP_OK;
    case GP_FLOWS_BISECTION:
        for (size_t i = 0; i < all->count / 2; i++)
            GP_TRY(add_plain(flows, all, all->ports[i], all->ports[i + all->count / 2], error));
        return GP_OK;
    default:
        return GP_OK;
    }
}

bool gp_is_aggregation_node(const gp_device *device)
{
    return !device->is_switch && strcasestr(device->name, "Aggregation Node");
}

gp_status gp_flows_generate(gp_flows *flows, const gp_cluster *cluster,
                            const gp_flow_recipe *recipe, gp_error *error)
{
    endpoints all = {cluster, calloc(2 * cluster->cable_count + 1, sizeof(gp_port_id)), 0};
    if (!all.ports)
        return GP_NO_MEMORY(error);
    for (size_t device = 0; device < cluster->device_count; device++) {
        const gp_port_list ports = gp_device_ports(cluster, device);
        if (cluster->devices[device].is_switch || gp_is_aggregation_node(&cluster->devices[device]))
            continue;
        for (size_t i = 0; i < ports.count && (i == 0 || recipe->uses_all_ports); i++)
            all.ports[all.count++] = ports.ids[i];
    }
    const gp_status status = add_pattern(flows, &all, recipe, error);
    if (recipe->most_senders && flows->count > recipe->most_senders)
        flows->count = recipe->most_senders;
    free(all.ports);
    return status;
}
