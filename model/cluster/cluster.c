#include "model/cluster/cluster.h"

#include <stdlib.h>

#include "model/base/array.h"
#include "model/cluster/names.h"

gp_status gp_topology_add_device(gp_topology *topology, const char *name, bool is_switch,
                                 gp_error *error)
{
    size_t *count = is_switch ? &topology->switch_count : &topology->adapter_count;
    const size_t most = is_switch ? GP_MAX_SWITCHES : GP_MAX_ADAPTERS;
    if (*count == most)
        return GP_REFUSE(error, "the fabric has more than %zu %s, which is the limit", most,
                         is_switch ? "switches" : "adapters");
    gp_device *devices = gp_array_room(topology->devices, topology->device_count,
                                       &topology->device_capacity, sizeof *devices);
    if (!devices)
        return GP_NO_MEMORY(error);
    topology->devices = devices;
    gp_device *device = &devices[topology->device_count];
    *device = (gp_device){.is_switch = is_switch, .card = (uint32_t)topology->device_count};
    gp_description_copy(device->name, name);
    topology->device_count++;
    ++*count;
    return GP_OK;
}

gp_status gp_topology_add_cable(gp_topology *topology, const gp_cable *cable, gp_error *error)
{
    if (topology->cable_count == GP_MAX_CABLES)
        return GP_REFUSE(error, "the fabric has more than %d links, which is the limit",
                         GP_MAX_CABLES);
    gp_cable *cables = gp_array_room(topology->cables, topology->cable_count,
                                     &topology->cable_capacity, sizeof *cables);
    if (!cables)
        return GP_NO_MEMORY(error);
    topology->cables = cables;
    cables[topology->cable_count++] = *cable;
    return GP_OK;
}

static int compare_ports(const void *a, const void *b, void *topology)
{
    const gp_cable_end *first = gp_port_end(topology, *(const gp_port_id *)a);
    const gp_cable_end *second = gp_port_end(topology, *(const gp_port_id *)b);
    if (first->device != second->device)
        return first->device < second->device ? -1 : 1;
    return first->port - second->port;
}

gp_status gp_topology_finish(gp_topology *topology, gp_error *error)
{
    const size_t port_count = 2 * topology->cable_count;
    topology->first_port = calloc(topology->device_count + 1, sizeof *topology->first_port);
    topology->ports = calloc(port_count + 1, sizeof *topology->ports);
    if (!topology->first_port || !topology->ports)
        return GP_NO_MEMORY(error);
    for (gp_port_id port = 0; port < port_count; port++) {
        topology->ports[port] = port;
        topology->first_port[gp_port_end(topology, port)->device + 1]++;
    }
    for (size_t device = 0; device < topology->device_count; device++)
        topology->first_port[device + 1] += topology->first_port[device];
    qsort_r(topology->ports, port_count, sizeof *topology->ports, compare_ports, topology);
    return gp_topology_index_names(topology, error);
}

void gp_topology_free(gp_topology *topology)
{
    free(topology->devices);
    free(topology->cables);
    free(topology->first_port);
    free(topology->ports);
    free(topology->keys);
    *topology = (gp_topology){0};
}
