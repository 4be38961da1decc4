#include "model/cluster/cluster.h"

#include <stdlib.h>

#include "model/base/array.h"
#include "model/cluster/names.h"

gp_status gp_cluster_add_device(gp_cluster *cluster, const char *name, bool is_switch,
                                gp_error *error)
{
    size_t *count = is_switch ? &cluster->switch_count : &cluster->adapter_count;
    const size_t most = is_switch ? GP_MAX_SWITCHES : GP_MAX_ADAPTERS;
    if (*count == most)
        return GP_REFUSE(error, "the fabric has more than %zu %s, which is the limit", most,
                         is_switch ? "switches" : "adapters");
    gp_device *devices = gp_array_room(cluster->devices, cluster->device_count,
                                       &cluster->device_capacity, sizeof *devices);
    if (!devices)
        return GP_NO_MEMORY(error);
    cluster->devices = devices;
    gp_device *device = &devices[cluster->device_count];
    *device = (gp_device){.is_switch = is_switch, .card = (uint32_t)cluster->device_count};
    gp_description_copy(device->name, name);
    cluster->device_count++;
    ++*count;
    return GP_OK;
}

gp_status gp_cluster_add_cable(gp_cluster *cluster, const gp_cable *cable, gp_error *error)
{
    if (cluster->cable_count == GP_MAX_CABLES)
        return GP_REFUSE(error, "the fabric has more than %d links, which is the limit",
                         GP_MAX_CABLES);
    gp_cable *cables = gp_array_room(cluster->cables, cluster->cable_count,
                                     &cluster->cable_capacity, sizeof *cables);
    if (!cables)
        return GP_NO_MEMORY(error);
    cluster->cables = cables;
    cables[cluster->cable_count++] = *cable;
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
    return gp_cluster_index_names(cluster, error);
}

void gp_cluster_free(gp_cluster *cluster)
{
    free(cluster->devices);
    free(cluster->cables);
    free(cluster->first_port);
    free(cluster->ports);
    free(cluster->keys);
    *cluster = (gp_cluster){0};
}
