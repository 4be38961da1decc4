#include "model/cluster/patterns.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/shuffle.h"
#include "model/cluster/names.h"

/* A shuffle suits with a chance of 1/e for cards of one port, and 1/e^4 for cards of four. */
enum { MOST_SHUFFLES = 1000 };

/* The ports that take part in a pattern. */
typedef struct endpoints {
    const gp_cluster *cluster;
    gp_port_id *ports;
    size_t count;
    uint32_t *host_starts; /* by host, and one more: where its ports start */
    size_t host_count;
} endpoints;

const char *gp_flow_pattern_name(gp_flow_pattern pattern)
{
    static const char *const NAMES[GP_FLOW_PATTERNS] = {
        "pair", "permutation", "incast", "bisection", "all-to-all", "shift", "ring", "none"};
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
    if (!targets)
        return GP_NO_MEMORY(error);
    memcpy(targets, all->ports, all->count * sizeof *targets);
    gp_twister twister;
    gp_twister_seed(&twister, (uint32_t)seed);
    for (int i = 0; i < MOST_SHUFFLES && !leaves_every_card(all, targets); i++)
        gp_shuffle(&twister, targets, (uint32_t)all->count);
    gp_status status = GP_OK;
    for (size_t i = 0; status == GP_OK && i < all->count; i++)
        if (targets[i] != all->ports[i])
            status = add_plain(flows, all, all->ports[i], targets[i], error);
    free(targets);
    return status;
}

static gp_status add_all_to_all(gp_flows *flows, const endpoints *all, gp_error *error)
{
    const uint32_t *starts = all->host_starts;
    size_t count = 0;
    for (size_t host = 0; host < all->host_count; host++)
        count +=
            (starts[host + 1] - starts[host]) * (all->count - (starts[host + 1] - starts[host]));
    if (count > GP_MAX_FLOWS)
        return GP_REFUSE(error,
                         "all-to-all among %zu adapters has %zu flows, and the limit is %d; "
                         "--pattern permutation --routing adaptive loads the links about as it "
                         "would",
                         all->count, count, GP_MAX_FLOWS);
    for (size_t host = 0; host < all->host_count; host++)
        for (size_t from = starts[host]; from < starts[host + 1]; from++)
            for (size_t to = starts[host + 1]; to < all->count + starts[host]; to++)
                GP_TRY(add_plain(flows, all, all->ports[from], all->ports[to % all->count], error));
    return GP_OK;
}

/* The least shift that takes every flow off its leaf, if they are all like the first; or else 1. */
static size_t usual_shift(const endpoints *all)
{
    const uint32_t leaf = gp_port_end(all->cluster, all->ports[0] ^ 1)->device;
    size_t hosts = 0;
    for (size_t host = 0; host < all->host_count; host++)
        hosts += gp_port_end(all->cluster, all->ports[all->host_starts[host]] ^ 1)->device == leaf;
    return hosts < all->host_count ? hosts : 1;
}

static gp_status add_shift(gp_flows *flows, const endpoints *all, size_t shift, gp_error *error)
{
    const uint32_t *starts = all->host_starts;
    if (shift % all->host_count == 0)
        return GP_REFUSE(error,
                         "a shift of %zu among %zu hosts leads each back to itself; give "
                         "--shift from 1 to %zu",
                         shift, all->host_count, all->host_count - 1);
    for (size_t host = 0; host < all->host_count; host++) {
        const uint32_t *target = &starts[(host + shift) % all->host_count];
        for (size_t i = 0; i < starts[host + 1] - starts[host]; i++)
            GP_TRY(add_plain(flows, all, all->ports[starts[host] + i],
                             all->ports[target[0] + i % (target[1] - target[0])], error));
    }
    return GP_OK;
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
    case GP_FLOWS_ALL_TO_ALL:
        return add_all_to_all(flows, all, error);
    case GP_FLOWS_SHIFT:
        return add_shift(flows, all, recipe->shift ? recipe->shift : usual_shift(all), error);
    case GP_FLOWS_RING:
        return add_shift(flows, all, 1, error);
    default:
        return GP_OK;
    }
}

bool gp_is_aggregation_node(const gp_device *device)
{
    return !device->is_switch && strcasestr(device->name, "Aggregation Node");
}

static const gp_component *host_of(const endpoints *all, size_t index)
{
    const gp_hosts *hosts = &all->cluster->hosts;
    const uint32_t card = gp_port_device(all->cluster, all->ports[index])->card;
    return gp_hosts_above(hosts, &hosts->components[card], GP_COMPONENT_HOST);
}

/* Where all are of one host, each port stands for a host. */
static void list_endpoints(endpoints *all, bool uses_all_ports)
{
    const gp_cluster *cluster = all->cluster;
    for (size_t device = 0; device < cluster->device_count; device++) {
        const gp_port_list ports = gp_device_ports(cluster, device);
        if (cluster->devices[device].is_switch || gp_is_aggregation_node(&cluster->devices[device]))
            continue;
        for (size_t i = 0; i < ports.count && (i == 0 || uses_all_ports); i++)
            all->ports[all->count++] = ports.ids[i];
    }
    for (uint32_t i = 0; i < all->count; i++)
        if (i == 0 || host_of(all, i) != host_of(all, i - 1) ||
            host_of(all, 0) == host_of(all, all->count - 1))
            all->host_starts[all->host_count++] = i;
    all->host_starts[all->host_count] = (uint32_t)all->count;
}

gp_status gp_flows_generate(gp_flows *flows, const gp_cluster *cluster,
                            const gp_flow_recipe *recipe, gp_error *error)
{
    const size_t most = 2 * cluster->cable_count + 1;
    endpoints all = {cluster, calloc(most, sizeof *all.ports),
                     .host_starts = calloc(most, sizeof *all.host_starts)};
    gp_status status = all.ports && all.host_starts ? GP_OK : GP_NO_MEMORY(error);
    if (status == GP_OK) {
        list_endpoints(&all, recipe->uses_all_ports);
        status = add_pattern(flows, &all, recipe, error);
    }
    if (recipe->most_senders && flows->count > recipe->most_senders)
        flows->count = recipe->most_senders;
    free(all.ports);
    free(all.host_starts);
    return status;
}
