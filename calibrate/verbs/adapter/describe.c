#include "calibrate/verbs/adapter/describe.h"

#include <endian.h>

#include "calibrate/hardware/ability.h"
#include "calibrate/hardware/bond.h"
#include "calibrate/hardware/host_settings.h"
#include "calibrate/hardware/pci.h"
#include "calibrate/hardware/port.h"
#include "calibrate/verbs/host/sysfs.h"
#include "calibrate/verbs/machine/tree.h"

enum { PHYSICALLY_UP = 5 };
enum { ANY_VIRTUAL_FUNCTION = 0x101e }; /* from ConnectX-6 Dx on */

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

static void warn_of_gaps(const char *address, const gp_pci_device *card, gp_warnings *warnings)
{
    if (!*card->hca && card->id.vendor == GP_PCI_MELLANOX &&
        card->id.device == ANY_VIRTUAL_FUNCTION)
        gp_warn(warnings,
                "%s is a virtual function that does not tell its adapter's generation, so a "
                "typical one will be assumed; give --hca",
                address);
    else if (!*card->hca)
        gp_warn(warnings,
                "the catalogue has no adapter %04x:%04x, so a typical one will be "
                "assumed; give --hca, or describe it with --catalogue",
                card->id.vendor, card->id.device);
    if (!card->trained.lanes)
        gp_warn(warnings,
                "%s reports no PCIe link, as in a virtual machine; give --pcie, --mps and --mrrs "
                "yourself",
                address);
    else if (!card->mps_bytes || !card->mrrs_bytes)
        gp_warn(warnings,
                "could not read mps and mrrs, as only root may read the PCI "
                "configuration; run as root, or take them from DevCtl in "
                "'sudo lspci -vv -s %s'",
                address);
}

/* Sets `at` to the card. */
static gp_status add_card(gp_machine_tree *tree, const gp_verbs_node *node, uint32_t *at,
                          gp_warnings *warnings, gp_error *error)
{
    hwloc_obj_t function = gp_machine_function(tree->machine, node->device);
    if (node->is_software) {
        gp_warn(warnings,
                "%s is software RoCE: it has no PCIe slot, and its speed is the "
                "processor's, which says nothing about an adapter",
                node->device);
    } else if (function) {
        GP_TRY(gp_tree_enter_function(tree, function, at, error));
        const gp_component *card = &tree->hosts.components[*at];
        warn_of_gaps(card->name, &card->pci, warnings);
        return GP_OK;
    } else {
        gp_warn(warnings, "hwloc shows no PCI function for %s; give --hca and --pcie yourself",
                node->device);
    }
    if (function)
        GP_TRY(gp_tree_enter_near(tree, function, at, error));
    return gp_hosts_add(&tree->hosts, GP_COMPONENT_CARD, "", at, error);
}

static gp_status read_host(gp_machine_tree *tree, const gp_host_port *found, gp_verbs_node *node,
                           gp_warnings *warnings, gp_error *error)
{
    gp_hosts *host = &tree->hosts;
    uint32_t at = 0;
    GP_TRY(gp_tree_add_host(tree, node->host, error));
    GP_TRY(add_card(tree, node, &at, warnings, error));
    host->components[at].pci.most_reads = node->most_reads;
    GP_TRY(gp_hosts_add(host, GP_COMPONENT_PORT, node->device, &at, error));
    gp_component *port = &host->components[at];
    port->port = *found;

    gp_findings findings = {0};
    gp_card_check(host, &host->components[port->parent], GP_NEAR, &findings, warnings);
    gp_card_check_bridges(host, &host->components[port->parent], GP_NEAR, &findings, warnings);
    gp_port_check_width(host, port, &findings, warnings);
    gp_port_check_half_width(host, port, (gp_link){0}, &findings, warnings);
    const gp_pci_id id = host->components[port->parent].pci.id;
    const gp_port_context context = {
        tree->catalogue, .part = gp_catalogue_find_pci(tree->catalogue, id.vendor, id.device)};
    gp_port_check_ability(port, gp_component_label(host, port).text, &context, &findings, warnings);
    const uint32_t members = gp_hosts_ethernet_port(host, warnings).members;
    node->inventory = gp_host_settings(host, port);
    if (members > 1)
        gp_settings_put(&node->inventory, GP_SET_PORTS, members, GP_FROM_INVENTORY);
    return gp_findings_end(&findings, error);
}

static uint32_t clamp(int value, int least, int most)
{
    return (uint32_t)(value < least ? least : value > most ? most : value);
}

gp_status gp_describe_node(const gp_machine *machine, const struct ibv_device_attr *device,
                           const struct ibv_port_attr *port, const gp_catalogue *catalogue,
                           gp_verbs_node *node, gp_warnings *warnings, gp_error *error)
{
    const gp_host_port found = gp_describe_port(machine->sysfs, node->device, node->port, port);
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

    gp_machine_tree tree = {machine, .catalogue = catalogue};
    const gp_status status = read_host(&tree, &found, node, warnings, error);
    gp_hosts_free(&tree.hosts);
    if (gp_verbs_node_is_ethernet(node))
        gp_settings_parse(&node->inventory, GP_SET_ROCE,
                          node->addressing == GP_BY_ROCE_V1 ? "v1" : "v2", GP_FROM_INVENTORY, NULL);
    node->usual_mtu_bytes = gp_verbs_node_usual_mtu(node, catalogue);
    return status;
}
