#include "calibrate/verbs/adapter/describe.h"

#include <endian.h>

#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/host_settings.h"
#include "calibrate/hardware/pci.h"
#include "calibrate/hardware/port.h"
#include "calibrate/verbs/adapter/pci_config.h"

enum { PHYSICALLY_UP = 5 };

gp_host_port gp_describe_port(const char *sysfs, const char *device, uint32_t number,
                              const struct ibv_port_attr *port)
{
    const bool is_ethernet = port->link_layer == IBV_LINK_LAYER_ETHERNET;
    gp_host_port found = gp_sysfs_port(sysfs, device, number, is_ethernet,
                                       gp_link_of_codes(port->active_speed, port->active_width));
    const bool is_active = port->state == IBV_PORT_ACTIVE;
    found.awaits_manager = !is_active && !is_ethernet && port->phys_state == PHYSICALLY_UP;
    found.state = is_active || found.awaits_manager ? GP_PORT_UP : GP_PORT_DOWN;
    found.mtu_bytes = gp_mtu_bytes(port->active_mtu);
    found.most_mtu_bytes = port->max_mtu ? gp_mtu_bytes(port->max_mtu) : 0;
    found.most_vls = gp_lanes_of_code(port->max_vl_num);
    return found;
}

/* Moves `at` from the host down to the card. */
static gp_status add_card(const char *sysfs, const gp_verbs_node *node,
                          const gp_catalogue *catalogue, gp_hosts *host, uint32_t *at,
                          gp_warnings *warnings, gp_error *error)
{
    gp_pci_function function;
    if (node->is_software) {
        gp_warn(warnings,
                "%s is software RoCE: it has no PCIe slot, and its speed is the "
                "processor's, which says nothing about an adapter",
                node->device);
    } else if (gp_pci_find(sysfs, node->device, &function)) {
        GP_TRY(gp_pci_add_card(&function, catalogue, host, at, warnings, error));
        gp_pci_device *card = &host->components[*at].pci;
        /* A virtual function hides its link, and its size fields are reserved: they read as 128. */
        if (card->trained.lanes)
            gp_pci_read_sizes(sysfs, &function, card, warnings);
        return GP_OK;
    } else {
        gp_warn(warnings, "sysfs shows no PCI function for %s; give --hca and --pcie yourself",
                node->device);
    }
    return gp_hosts_add(host, GP_COMPONENT_CARD, "", at, error);
}

static gp_status read_host(const char *sysfs, const gp_host_port *found,
                           const gp_catalogue *catalogue, gp_hosts *host, gp_verbs_node *node,
                           gp_warnings *warnings, gp_error *error)
{
    uint32_t at = GP_NO_INDEX;
    GP_TRY(gp_hosts_add(host, GP_COMPONENT_HOST, node->host, &at, error));
    GP_TRY(add_card(sysfs, node, catalogue, host, &at, warnings, error));
    host->components[at].pci.most_reads = node->most_reads;
    GP_TRY(gp_hosts_add(host, GP_COMPONENT_PORT, node->device, &at, error));
    gp_component *port = &host->components[at];
    port->port = *found;

    gp_findings findings = {0};
    gp_card_check(host, &host->components[port->parent], GP_NEAR, &findings, warnings);
    gp_port_check_width(host, port, &findings, warnings);
    gp_port_check_half_width(host, port, (gp_link){0}, &findings, warnings);
    const uint32_t members = gp_hosts_ethernet_port(host, warnings).members;
    node->inventory = gp_host_settings(host, port);
    if (members > 1)
        gp_settings_put(&node->inventory, GP_SET_PORTS, members, GP_FROM_INVENTORY);
    return gp_strings_end(&findings.texts, error);
}

static uint32_t clamp(int value, int least, int most)
{
    return (uint32_t)(value < least ? least : value > most ? most : value);
}

gp_status gp_describe_node(const char *sysfs, const struct ibv_device_attr *device,
                           const struct ibv_port_attr *port, const gp_catalogue *catalogue,
                           gp_verbs_node *node, gp_warnings *warnings, gp_error *error)
{
    const gp_host_port found = gp_describe_port(sysfs, node->device, node->port, port);
    node->port_count = 1;
    node->guid = be64toh(device->node_guid);
    node->is_software = found.is_software;
    node->has_atomics = device->atomic_cap != IBV_ATOMIC_NONE;
    node->mtu_bytes = found.mtu_bytes;
    node->most_reads =
        clamp(device->max_qp_rd_atom, 1, (int)clamp(device->max_qp_init_rd_atom, 1, UINT8_MAX));
    node->most_queue_depth = clamp(device->max_qp_wr, 1, INT32_MAX);
    node->most_message_bytes = port->max_msg_sz;
    if (!found.link.width)
        gp_warn(warnings,
                "%s reports speed code %u and width code %u, which name no link that is "
                "known here; give --link yourself",
                node->device, port->active_speed, port->active_width);

    gp_hosts host = {0};
    const gp_status status = read_host(sysfs, &found, catalogue, &host, node, warnings, error);
    gp_hosts_free(&host);
    if (gp_verbs_node_is_ethernet(node))
        gp_settings_parse(&node->inventory, GP_SET_ROCE,
                          node->addressing == GP_BY_ROCE_V1 ? "v1" : "v2", GP_FROM_INVENTORY, NULL);
    node->usual_mtu_bytes = gp_verbs_node_usual_mtu(node, catalogue);
    return status;
}
