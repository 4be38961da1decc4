#include "model/cluster/build.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/cluster/names.h"

static gp_status add_device(gp_cluster *cluster, const char *name, bool is_switch, gp_error *error)
{
    size_t *count = is_switch ? &cluster->switch_count : &cluster->adapter_count;
    const size_t most = is_switch ? GP_MAX_SWITCHES : GP_MAX_ADAPTERS;
    if (*count == most)
        return GP_REFUSE(error, "the fabric has more than %zu %s, which is the limit", most,
                         is_switch ? "switches" : "adapters");
    GP_TRY(GP_ARRAY_GROW(cluster->devices, cluster->device_count, cluster->device_capacity, error));
    gp_device *device = &cluster->devices[cluster->device_count];
    *device = (gp_device){.is_switch = is_switch, .card = GP_NO_INDEX};
    gp_description_copy(device->name, name);
    cluster->device_count++;
    ++*count;
    return GP_OK;
}

gp_status gp_cluster_add_switch(gp_cluster *cluster, const char *description, gp_error *error)
{
    return add_device(cluster, description, true, error);
}

/* Moves `at` to the adapter's host, which is the one before it or a new one. */
static gp_status enter_host(gp_cluster *cluster, const gp_device *adapter, uint32_t *at,
                            gp_error *error)
{
    gp_hosts *hosts = &cluster->hosts;
    char name[GP_DESCRIPTION_BYTES] = "";
    memcpy(name, adapter->name, gp_description_host_length(adapter->name));
    const gp_component *last =
        hosts->count
            ? gp_hosts_above(hosts, &hosts->components[hosts->count - 1], GP_COMPONENT_HOST)
            : NULL;
    if (!last || !*name || strcmp(last->name, name) != 0)
        return gp_hosts_add(hosts, GP_COMPONENT_HOST, name, at, error);
    *at = (uint32_t)(last - hosts->components);
    return GP_OK;
}

gp_status gp_cluster_add_adapter(gp_cluster *cluster, const char *description, uint32_t card,
                                 gp_error *error)
{
    GP_TRY(add_device(cluster, description, false, error));
    gp_device *adapter = &cluster->devices[cluster->device_count - 1];
    if (card == GP_NO_INDEX) {
        GP_TRY(enter_host(cluster, adapter, &card, error));
        GP_TRY(gp_hosts_add(&cluster->hosts, GP_COMPONENT_CARD, "", &card, error));
    }
    adapter->card = card;
    return GP_OK;
}

gp_status gp_cluster_add_cable(gp_cluster *cluster, const gp_cable *cable, gp_error *error)
{
    if (cluster->cable_count == GP_MAX_CABLES)
        return GP_REFUSE(error, "the fabric has more than %d links, which is the limit",
                         GP_MAX_CABLES);
    GP_TRY(GP_ARRAY_GROW(cluster->cables, cluster->cable_count, cluster->cable_capacity, error));
    cluster->cables[cluster->cable_count++] = *cable;
    return GP_OK;
}

static int compare_ports(const void *a, const void *b, void *cluster)
{
    const gp_cable_end *first = gp_port_end(cluster, *(const gp_port_id *)a);
    const gp_cable_end *second = gp_port_end(cluster, *(const gp_port_id *)b);
    if (first->device != second->device)
        return first->device < second->device ? -1 : 1;
    return first->port - second->port;
}

static gp_status add_to_card(gp_cluster *cluster, gp_port_id id, gp_error *error)
{
    const gp_device *adapter = gp_port_device(cluster, id);
    const gp_cable *cable = gp_port_cable(cluster, id);
    const char *name = adapter->name + gp_description_host_length(adapter->name);
    uint32_t at = adapter->card;
    GP_TRY(gp_hosts_add(&cluster->hosts, GP_COMPONENT_PORT, name + (*name == ' '), &at, error));
    cluster->hosts.components[at].port =
        (gp_host_port){.number = gp_port_end(cluster, id)->port,
                       .state = GP_PORT_UP,
                       .link = cable->lacks_speed ? (gp_link){0} : cable->link};
    return GP_OK;
}

gp_status gp_cluster_finish(gp_cluster *cluster, gp_error *error)
{
    const size_t port_count = 2 * cluster->cable_count;
    cluster->first_port = calloc(cluster->device_count + 1, sizeof *cluster->first_port);
    cluster->ports = calloc(port_count + 1, sizeof *cluster->ports);
    if (!cluster->first_port || !cluster->ports)
        return GP_NO_MEMORY(error);
    for (gp_port_id port = 0; port < port_count; port++) {
        cluster->ports[port] = port;
        cluster->first_port[gp_port_end(cluster, port)->device + 1]++;
    }
    for (size_t device = 0; device < cluster->device_count; device++)
        cluster->first_port[device + 1] += cluster->first_port[device];
    qsort_r(cluster->ports, port_count, sizeof *cluster->ports, compare_ports, cluster);
    for (size_t i = 0; i < port_count; i++)
        if (!gp_port_device(cluster, cluster->ports[i])->is_switch)
            GP_TRY(add_to_card(cluster, cluster->ports[i], error));
    return gp_cluster_index_names(cluster, error);
}
