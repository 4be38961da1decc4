#include "calibrate/verbs/adapter/adapter.h"

#include <endian.h>
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "calibrate/verbs/side_channel/sockets.h"

enum { MOST_PORTS = 512, PARTITION_BITS = 0x7fff };

typedef struct port_list {
    struct ibv_device **devices;
    gp_port_candidate ports[MOST_PORTS];
    struct ibv_device *owners[MOST_PORTS];
    size_t count;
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
        list->owners[list->count++] = device;
    }
    if (context)
        ibv_close_device(context);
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

/* With a null `adapter`, this only checks that some port would serve. */
static gp_status open_port(gp_adapter *adapter, const gp_port_choice *choice,
                           const struct sockaddr_storage *local, gp_error *error)
{
    port_list list = {.devices = ibv_get_device_list(NULL)};
    for (size_t i = 0; list.devices && list.devices[i]; i++)
        list_device(&list, list.devices[i]);
    if (local && list.count > 1)
        mark_address(&list, *local);
    size_t picked = 0;
    gp_status status =
        list.count ? gp_port_pick(list.ports, list.count, choice, !adapter, &picked, error)
                   : GP_FAIL(error, "this node has no RDMA device. If one is fitted, load its "
                                    "driver and ib_uverbs, and install ibverbs-providers; "
                                    "'ibv_devices' should then list it");
    if (status == GP_OK && adapter) {
        memcpy(adapter->node.device, list.ports[picked].device, sizeof adapter->node.device);
        adapter->node.port = list.ports[picked].port.number;
        if (!(adapter->context = ibv_open_device(list.owners[picked])))
            status = GP_FAIL(error, "cannot open %s: %s", adapter->node.device, strerror(errno));
    }
    if (list.devices)
        ibv_free_device_list(list.devices);
    return status;
}

gp_status gp_adapter_check(const gp_port_choice *choice, gp_error *error)
{
    return open_port(NULL, choice, NULL, error);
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

static gp_status choose_gid(gp_adapter *adapter, const gp_port_choice *choice,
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

static gp_status choose_partition(gp_adapter *adapter, uint32_t index, gp_error *error)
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

gp_status gp_adapter_open(gp_adapter *adapter, const gp_catalogue *catalogue,
                          const gp_port_choice *choice, const struct sockaddr_storage *local,
                          gp_warnings *warnings, gp_error *error)
{
    *adapter = (gp_adapter){0};
    GP_TRY(open_port(adapter, choice, local, error));
    gp_verbs_node *node = &adapter->node;
    if (ibv_query_device(adapter->context, &adapter->device) != 0 ||
        ibv_query_port(adapter->context, (uint8_t)node->port, &adapter->port) != 0 ||
        !(adapter->domain = ibv_alloc_pd(adapter->context)))
        return GP_FAIL(error, "cannot use %s: %s", node->device, strerror(errno));
    GP_TRY(choose_gid(adapter, choice, local, error));
    GP_TRY(choose_partition(adapter, choice->pkey_index, error));
    gethostname(node->host, sizeof node->host - 1);
    return gp_describe_node("/sys", &adapter->device, &adapter->port, catalogue, node, warnings,
                            error);
}

void gp_adapter_close(gp_adapter *adapter)
{
    if (adapter->domain)
        ibv_dealloc_pd(adapter->domain);
    if (adapter->context)
        ibv_close_device(adapter->context);
    adapter->domain = NULL;
    adapter->context = NULL;
}

gp_addressing gp_adapter_addressing(const gp_adapter *adapter, const struct ibv_ah_attr *path)
{
    struct ibv_gid_entry entry = adapter->gid;
    if (!path->is_global)
        return GP_BY_LID;
    ibv_query_gid_ex(adapter->context, adapter->node.port, path->grh.sgid_index, &entry, 0);
    return addressing_of(&entry);
}

bool gp_adapter_is_up(const gp_adapter *adapter)
{
    return !list_port(adapter->context, adapter->node.device, adapter->node.port).why_unusable;
}

gp_status gp_probe(const gp_catalogue *catalogue, const gp_port_choice *choice, gp_verbs_node *node,
                   gp_warnings *warnings, gp_error *error)
{
    gp_adapter adapter;
    const gp_status status = gp_adapter_open(&adapter, catalogue, choice, NULL, warnings, error);
    if (status == GP_OK)
        *node = adapter.node;
    gp_adapter_close(&adapter);
    return status;
}
