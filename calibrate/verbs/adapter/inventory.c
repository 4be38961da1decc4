#include "calibrate/verbs/adapter/inventory.h"

#include <endian.h>

#include "calibrate/verbs/adapter/pci_config.h"

static void put(gp_verbs_node *node, gp_setting setting, double number)
{
    gp_settings_put(&node->inventory, setting, number, GP_FROM_INVENTORY);
}

gp_link gp_inventory_link(const char *device, uint32_t number, const struct ibv_port_attr *port,
                          gp_ethernet_port *ethernet)
{
    const gp_link codes = gp_link_of_codes(port->active_speed, port->active_width);
    *ethernet = (gp_ethernet_port){.members = 1};
    if (port->link_layer != IBV_LINK_LAYER_ETHERNET)
        return gp_sysfs_infiniband_link("/sys", device, number, codes);
    *ethernet = gp_sysfs_ethernet_port("/sys", device, number, codes);
    return ethernet->link;
}

static void describe_port(const struct ibv_port_attr *port, gp_verbs_node *node,
                          gp_warnings *warnings)
{
    gp_ethernet_port ethernet;
    const gp_link link = gp_inventory_link(node->device, node->port, port, &ethernet);
    if (link.width)
        put(node, GP_SET_LINK, gp_link_encode(link));
    else
        gp_warn(warnings,
                "%s reports speed code %u and width code %u, which name no link that is "
                "known here; give --link yourself",
                node->device, port->active_speed, port->active_width);
    if (gp_link_is_narrowed(link, 0))
        gp_warn(warnings, "%s", gp_width_finding(node->device, link, "").text.text);
    gp_warn_of_half_width(link, warnings);
    node->members = (uint32_t)ethernet.members;
    gp_warn_of_bond(node->device, ethernet, warnings);
    put(node, GP_SET_MTU, node->mtu_bytes);

    if (gp_verbs_node_is_ethernet(node))
        gp_settings_parse(&node->inventory, GP_SET_ROCE,
                          node->addressing == GP_BY_ROCE_V1 ? "v1" : "v2", GP_FROM_INVENTORY, NULL);
    else if (gp_lanes_of_code(port->max_vl_num))
        put(node, GP_SET_HCA_VLS, gp_lanes_of_code(port->max_vl_num));
}

static uint32_t clamp(int value, int least, int most)
{
    return (uint32_t)(value < least ? least : value > most ? most : value);
}

void gp_inventory_take(gp_adapter *adapter, const gp_catalogue *catalogue, gp_warnings *warnings)
{
    const struct ibv_device_attr *device = &adapter->device;
    gp_verbs_node *node = &adapter->node;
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
    node->usual_mtu_bytes = gp_verbs_node_usual_mtu(node, catalogue);
}
