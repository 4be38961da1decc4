#include "calibrate/verbs/adapter/inventory.h"

#include <endian.h>

#include "calibrate/verbs/adapter/pci_config.h"

enum { XDR_SPEED_CODE = 256 };

static void put(gp_node *node, gp_setting setting, double number)
{
    gp_settings_put(&node->inventory, setting, number, GP_FROM_INVENTORY);
}

static void describe_port(const struct ibv_port_attr *port, gp_node *node, gp_warnings *warnings)
{
    const bool is_ethernet = gp_node_is_ethernet(node);
    const unsigned speed =
        gp_sysfs_says_xdr("/sys", node->device, node->port) ? XDR_SPEED_CODE : port->active_speed;
    gp_link link;
    if (gp_port_link(speed, port->active_width, is_ethernet, &link))
        put(node, GP_SET_LINK, gp_link_encode(link));
    else
        gp_warn(warnings,
                "%s reports speed code %u and width code %u, which name no link that is "
                "known here; give --link yourself",
                node->device, speed, port->active_width);
    put(node, GP_SET_MTU, node->mtu_bytes);

    static const int LANES[] = {0, 1, 2, 4, 8, 15}; /* by the code in max_vl_num */
    if (is_ethernet)
        gp_settings_parse(&node->inventory, GP_SET_ROCE,
                          node->addressing == GP_BY_ROCE_V1 ? "v1" : "v2", GP_FROM_INVENTORY, NULL);
    else if (port->max_vl_num && port->max_vl_num < GP_COUNT(LANES))
        put(node, GP_SET_VLS, LANES[port->max_vl_num]);
}

static uint32_t clamp(int value, int least, int most)
{
    return (uint32_t)(value < least ? least : value > most ? most : value);
}

void gp_inventory_take(gp_adapter *adapter, const gp_catalogue *catalogue, gp_warnings *warnings)
{
    const struct ibv_device_attr *device = &adapter->device;
    gp_node *node = &adapter->node;
    node->guid = be64toh(device->node_guid);
    node->has_atomics = device->atomic_cap != IBV_ATOMIC_NONE;
    node->mtu_bytes = gp_mtu_bytes(adapter->port.active_mtu);
    node->most_reads =
        clamp(device->max_qp_rd_atom, 1, (int)clamp(device->max_qp_init_rd_atom, 1, UINT8_MAX));
    node->most_queue_depth = clamp(device->max_qp_wr, 1, INT32_MAX);
    node->most_message_bytes = adapter->port.max_msg_sz;
    put(node, GP_SET_HCA_READS, node->most_reads);
    describe_port(&adapter->port, node, warnings);

    gp_pci_function function;
    node->is_software = gp_sysfs_says_software("/sys", node->device);
    if (node->is_software) {
        gp_warn(warnings,
                "%s is software RoCE: it has no PCIe slot, and its speed is the "
                "processor's, which says nothing about an adapter",
                node->device);
    } else if (gp_pci_find("/sys", node->device, &function)) {
        gp_pci_describe(&function, catalogue, &node->inventory, warnings);
        /* A virtual function hides its link, and its size fields are reserved: they read as 128. */
        if (gp_settings_has(&node->inventory, GP_SET_PCIE))
            gp_pci_read_sizes("/sys", &function, &node->inventory, warnings);
    } else {
        gp_warn(warnings, "sysfs shows no PCI function for %s; give --hca and --pcie yourself",
                node->device);
    }
}
