#include "calibrate/verbs/adapter/adapter.h"

#include <endian.h>
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "calibrate/verbs/machine/bundle.h"
#include "calibrate/verbs/machine/server.h"
#include "calibrate/verbs/side_channel/sockets.h"

enum { MOST_PORTS = 512, PARTITION_BITS = 0x7fff };

typedef struct port_list {
    struct ibv_device **devices;
    gp_port_candidate ports[MOST_PORTS];
    struct ibv_device *owners[MOST_PORTS];
    size_t count;
    gp_picked_ports picked;
} port_list;

static gp_port_candidate list_port(struct ibv_context *context, const char *device, uint32_t number)
{
    gp_port_candidate listed = {.port.number = number};
    snprintf(listed.device, sizeof listed.device, "%s", device);
    struct ibv_port_attr port;
    if (!context)
        listed.why_unusable = "not open to this user (see /dev/infiniband)";
    else if (context->device->transport_type != IBV_TRANSPORT_IB)
        listed.why_unusable = "neither InfiniBand nor RoCE";
    else if (ibv_query_port(context, (uint8_t)number, &port) != 0)
        listed.why_unusable = "not answering";
    else
        listed.port = gp_describe_port("/sys", device, number, &port);
    if (listed.port.awaits_manager)
        listed.why_unusable = "cabled but not active (is a subnet manager running?)";
    else if (listed.port.state == GP_PORT_DOWN)
        listed.why_unusable = "down (check the cable and the interface)";
    return listed;
}

static void list_device(port_list *list, struct ibv_device *device)
{
    struct ibv_context *context = ibv_open_device(device);
    struct ibv_device_attr attributes = {.phys_port_cnt = 1};
    if (context)
        ibv_query_device(context, &attributes);
    for (uint32_t port = 1; port <= attributes.phys_port_cnt && list->count < MOST_PORTS; port++) {
        list->ports[list->count] = list_port(context, ibv_get_device_name(device), port);
        list->ports[list->count].card_guid = be64toh(attributes.sys_image_guid);
        list->ports[list->count].most_reads = (uint32_t)attributes.max_qp_rd_atom;
        list->owners[list->count++] = device;
    }
    if (context)
        ibv_close_device(context);
}

/* So that like nodes take their ports in the same order, with mlx5_2 before mlx5_10. */
static int compare_names(const void *a, const void *b)
{
    return strverscmp(ibv_get_device_name(*(struct ibv_device *const *)a),
                      ibv_get_device_name(*(struct ibv_device *const *)b));
}

/* rdma_cm knows which port an IP address belongs to, on RoCE and on IPoIB alike. */
static void mark_address(port_list *list, struct sockaddr_storage local)
{
    struct rdma_cm_id *id;
    if (rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP) != 0)
        return;
    const bool is_bound = rdma_bind_addr(id, (struct sockaddr *)&local) == 0 && id->verbs;
    for (gp_port_candidate *at = list->ports; is_bound && at < list->ports + list->count; at++)
        at->has_address = at->port.number == id->port_num &&
                          strcmp(at->device, ibv_get_device_name(id->verbs->device)) == 0;
    rdma_destroy_id(id);
}

/* Free its devices even after a failure. */
static gp_status list_ports(port_list *list, gp_error *error)
{
    int count = 0;
    *list = (port_list){.devices = ibv_get_device_list(&count)};
    if (list->devices)
        qsort(list->devices, (size_t)count, sizeof(struct ibv_device *), compare_names);
    for (int i = 0; list->devices && i < count; i++)
        list_device(list, list->devices[i]);
    return list->count ? GP_OK
                       : GP_FAIL(error, "this node has no RDMA device. If one is fitted, load its "
                                        "driver and ib_uverbs, and install ibverbs-providers; "
                                        "'ibv_devices' should then list it");
}

gp_status gp_adapters_check(const gp_port_choice *choice, gp_error *error)
{
    port_list list;
    size_t picked;
    gp_status status = list_ports(&list, error);
    for (size_t i = 0; status == GP_OK && i < choice->name_count; i++)
        status = gp_port_pick(list.ports, list.count, &choice->names[i], true, &picked, error);
    if (list.devices)
        ibv_free_device_list(list.devices);
    return status;
}

static gp_status open_ports(gp_adapters *adapters, port_list *list, const gp_port_choice *choice,
                            const struct sockaddr_storage *local, gp_error *error)
{
    GP_TRY(list_ports(list, error));
    GP_TRY(gp_machine_open(&adapters->machine, "/sys", NULL, error));
    if (local && list->count > 1)
        mark_address(list, *local);
    for (gp_port_candidate *at = list->ports; at < list->ports + list->count; at++) {
        const struct hwloc_obj *function = gp_machine_function(&adapters->machine, at->device);
        if (function)
            snprintf(at->pci, sizeof at->pci, "%s", gp_machine_address(function).text);
    }
    gp_picked_ports picked;
    GP_TRY(gp_ports_pick(list->ports, list->count, choice, &picked, error));
    list->picked = picked;
    adapters->counts = picked.counts;
    if (!(adapters->items = calloc(picked.count, sizeof *adapters->items)))
        return GP_NO_MEMORY(error);
    for (; adapters->count < picked.count; adapters->count++) {
        const size_t index = picked.indexes[adapters->count];
        gp_verbs_adapter *adapter = &adapters->items[adapters->count];
        memcpy(adapter->node.device, list->ports[index].device, sizeof adapter->node.device);
        adapter->node.port = list->ports[index].port.number;
        if (!(adapter->context = ibv_open_device(list->owners[index])))
            return GP_FAIL(error, "cannot open %s: %s", adapter->node.device, strerror(errno));
    }
    return GP_OK;
}

static gp_addressing addressing_of(const struct ibv_gid_entry *entry)
{
    static const uint8_t IPV4_PREFIX[12] = {[10] = 0xff, [11] = 0xff};
    if (entry->gid_type != IBV_GID_TYPE_ROCE_V2)
        return entry->gid_type == IBV_GID_TYPE_IB ? GP_BY_GLOBAL_ROUTE : GP_BY_ROCE_V1;
    return memcmp(entry->gid.raw, IPV4_PREFIX, sizeof IPV4_PREFIX) == 0 ? GP_BY_IPV4 : GP_BY_IPV6;
}

/* The wanted version first, then the connection's own address, IPv4, and what can be routed. */
static int rank_of(const struct ibv_gid_entry *entry, const gp_port_choice *choice,
                   const uint8_t wanted[GP_GID_BYTES])
{
    const gp_addressing addressing = addressing_of(entry);
    const bool is_link_local = entry->gid.raw[0] == 0xfe && entry->gid.raw[1] == 0x80;
    return 8 * ((addressing == GP_BY_ROCE_V1) == choice->wants_roce_v1) +
           4 * (memcmp(entry->gid.raw, wanted, GP_GID_BYTES) == 0) +
           2 * (addressing == GP_BY_IPV4) + !is_link_local;
}

static gp_status choose_gid(gp_verbs_adapter *adapter, const gp_port_choice *choice,
                            const struct sockaddr_storage *local, gp_error *error)
{
    gp_verbs_node *node = &adapter->node;
    const bool is_ethernet = adapter->port.link_layer == IBV_LINK_LAYER_ETHERNET;
    uint8_t wanted[GP_GID_BYTES] = {0};
    if (local)
        gp_address_gid(local, wanted);
    const int first = choice->gid_index < 0 ? 0 : choice->gid_index;
    const int end = choice->gid_index < 0 && is_ethernet ? adapter->port.gid_tbl_len : first + 1;
    int best = -1;
    for (int index = first; index < end; index++) {
        struct ibv_gid_entry entry;
        if (ibv_query_gid_ex(adapter->context, node->port, (uint32_t)index, &entry, 0) == 0 &&
            rank_of(&entry, choice, wanted) > best) {
            best = rank_of(&entry, choice, wanted);
            adapter->gid = entry;
        }
    }
    if (best < 0 && choice->gid_index >= 0)
        return GP_REFUSE(error, "%s:%u has no GID %d; 'ibv_devinfo -v' lists those it has",
                         node->device, node->port, first);
    if (best < 0)
        return GP_FAIL(error, "%s:%u has no GID; give its interface an IP address", node->device,
                       node->port);
    const bool is_global =
        is_ethernet || choice->gid_index >= 0 || adapter->port.flags & IBV_QPF_GRH_REQUIRED;
    node->addressing = is_global ? addressing_of(&adapter->gid) : GP_BY_LID;
    if (choice->wants_roce_v1 && node->addressing != GP_BY_ROCE_V1)
        return GP_REFUSE(error, "%s:%u has no such RoCE v1 GID", node->device, node->port);
    return GP_OK;
}

static gp_status choose_partition(gp_verbs_adapter *adapter, uint32_t index, gp_error *error)
{
    const gp_verbs_node *node = &adapter->node;
    __be16 key;
    if (index && (ibv_query_pkey(adapter->context, (uint8_t)node->port, (int)index, &key) != 0 ||
                  !(be16toh(key) & PARTITION_BITS)))
        return GP_REFUSE(error,
                         "%s:%u has no partition key at index %u; those it has are in "
                         "/sys/class/infiniband/%s/ports/%u/pkeys",
                         node->device, node->port, index, node->device, node->port);
    adapter->pkey_index = (uint16_t)index;
    return GP_OK;
}

/* Slurm's name for a node need not be the node's own. */
static void name_host(char host[GP_DESCRIPTION_BYTES])
{
    const char *given = getenv("GOODPUT_NODE");
    if (given && *given)
        snprintf(host, GP_DESCRIPTION_BYTES, "%s", given);
    else
        gethostname(host, GP_DESCRIPTION_BYTES - 1);
}

static gp_status describe(gp_verbs_adapter *adapter, const gp_machine *machine,
                          const gp_catalogue *catalogue, const gp_port_choice *choice,
                          const struct sockaddr_storage *local, gp_warnings *warnings,
                          gp_error *error)
{
    gp_verbs_node *node = &adapter->node;
    if (ibv_query_device(adapter->context, &adapter->device) != 0 ||
        ibv_query_port(adapter->context, (uint8_t)node->port, &adapter->port) != 0)
        return GP_FAIL(error, "cannot use %s: %s", node->device, strerror(errno));
    GP_TRY(choose_gid(adapter, choice, local, error));
    GP_TRY(choose_partition(adapter, choice->pkey_index, error));
    name_host(node->host);
    return gp_describe_node(machine, &adapter->device, &adapter->port, catalogue, node, warnings,
                            error);
}

gp_status gp_adapters_open(gp_adapters *adapters, const gp_catalogue *catalogue,
                           const gp_port_choice *choice, const struct sockaddr_storage *local,
                           gp_warnings *warnings, gp_error *error)
{
    *adapters = (gp_adapters){0};
    port_list list;
    const gp_status status = open_ports(adapters, &list, choice, local, error);
    if (list.devices)
        ibv_free_device_list(list.devices);
    GP_TRY(status);
    for (size_t i = 0; i < adapters->count; i++) {
        gp_verbs_adapter *adapter = &adapters->items[i];
        GP_TRY(describe(adapter, &adapters->machine, catalogue, choice, local, warnings, error));
        if (i == 0)
            adapters->node = adapter->node;
        else
            GP_TRY(gp_verbs_node_join(&adapters->node, &adapter->node, warnings, error));
    }
    return gp_describe_server(&adapters->machine, catalogue,
                              (gp_server_ports){list.ports, list.count, &list.picked}, !local,
                              &adapters->node.inventory, warnings, error);
}

void gp_adapters_close(gp_adapters *adapters)
{
    for (size_t i = 0; i < adapters->count; i++) {
        const gp_verbs_adapter *adapter = &adapters->items[i];
        for (size_t process = 0; process < GP_COUNT(adapter->domains); process++) {
            if (!adapter->domains[process])
                continue;
            struct ibv_context *context = adapter->domains[process]->context;
            ibv_dealloc_pd(adapter->domains[process]);
            ibv_close_device(context);
        }
        ibv_close_device(adapter->context);
    }
    free(adapters->items);
    gp_machine_close(&adapters->machine);
    *adapters = (gp_adapters){0};
}

gp_status gp_adapter_domain(gp_verbs_adapter *adapter, uint32_t process, struct ibv_pd **domain,
                            gp_error *error)
{
    if ((*domain = adapter->domains[process]))
        return GP_OK;
    struct ibv_context *context = ibv_open_device(adapter->context->device);
    if (context && (*domain = adapter->domains[process] = ibv_alloc_pd(context)))
        return GP_OK;
    const int cause = errno;
    if (context)
        ibv_close_device(context);
    return GP_FAIL(error, "cannot open %s for process %u: %s", adapter->node.device, process + 1,
                   strerror(cause));
}

gp_addressing gp_adapter_addressing(const gp_verbs_adapter *adapter, const struct ibv_ah_attr *path)
{
    struct ibv_gid_entry entry = adapter->gid;
    if (!path->is_global)
        return GP_BY_LID;
    ibv_query_gid_ex(adapter->context, adapter->node.port, path->grh.sgid_index, &entry, 0);
    return addressing_of(&entry);
}

bool gp_adapter_is_up(const gp_verbs_adapter *adapter)
{
    return !list_port(adapter->context, adapter->node.device, adapter->node.port).why_unusable;
}

gp_status gp_probe(const gp_catalogue *catalogue, const gp_port_choice *choice, gp_verbs_node *node,
                   gp_warnings *warnings, gp_error *error)
{
    gp_adapters adapters;
    const gp_status status = gp_adapters_open(&adapters, catalogue, choice, NULL, warnings, error);
    *node = adapters.node;
    if (adapters.count > 1)
        gp_port_counts_record(adapters.counts, &node->inventory);
    gp_adapters_close(&adapters);
    return status;
}

gp_status gp_probe_bundle(const gp_catalogue *catalogue, const gp_port_choice *choice, FILE *stream,
                          gp_warnings *warnings, gp_error *error)
{
    port_list list;
    list_ports(&list, NULL); /* having none is evidence too */
    if (list.devices)
        ibv_free_device_list(list.devices);
    char host[GP_DESCRIPTION_BYTES] = "";
    name_host(host);
    gp_machine machine;
    gp_status status = gp_machine_open(&machine, "/sys", NULL, error);
    if (status == GP_OK)
        status = gp_bundle_write(&(gp_bundle){stream, &machine, catalogue, host, "/proc", choice,
                                              list.ports, list.count},
                                 warnings, error);
    gp_machine_close(&machine);
    return status;
}
