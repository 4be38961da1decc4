#include "calibrate/verbs/machine/server.h"

#include "calibrate/hardware/server_settings.h"
#include "calibrate/verbs/machine/tree.h"

static gp_status add_port(gp_machine_tree *tree, const gp_port_candidate *port, gp_error *error)
{
    hwloc_obj_t function = gp_machine_function(tree->machine, port->device);
    uint32_t at = 0;
    GP_TRY(function ? gp_tree_enter_function(tree, function, &at, error)
                    : gp_hosts_enter(&tree->hosts, GP_COMPONENT_CARD, port->device, &at, error));
    if (!port->port.is_software)
        tree->hosts.components[at].pci.system_guid = port->card_guid;
    GP_TRY(gp_hosts_add(&tree->hosts, GP_COMPONENT_PORT, port->device, &at, error));
    tree->hosts.components[at].port = port->port;
    return GP_OK;
}

static gp_status fill_tree(gp_machine_tree *tree, gp_server_ports ports, bool is_whole,
                           gp_error *error)
{
    GP_TRY(gp_tree_add_host(tree, "", error));
    if (is_whole)
        GP_TRY(gp_tree_add_devices(tree, error));
    for (size_t i = 0; i < (is_whole ? ports.count : ports.picked->count); i++)
        GP_TRY(add_port(tree, &ports.all[is_whole ? i : ports.picked->indexes[i]], error));
    return GP_OK;
}

static gp_status read_server(gp_machine_tree tree, gp_server_ports ports, bool is_whole,
                             gp_settings *server, gp_warnings *warnings, gp_error *error)
{
    const gp_status status = fill_tree(&tree, ports, is_whole, error);
    if (status == GP_OK)
        *server = gp_server_settings(&tree.hosts, tree.hosts.components, tree.catalogue, warnings);
    gp_hosts_free(&tree.hosts);
    return status;
}

gp_status gp_describe_server(const gp_machine *machine, const gp_catalogue *catalogue,
                             gp_server_ports ports, bool is_whole, gp_settings *inventory,
                             gp_warnings *warnings, gp_error *error)
{
    static const gp_setting OF_PORT[] = {GP_SET_LINK, GP_SET_HCA, GP_SET_PCIE, GP_SET_PORTS};
    const gp_machine_tree empty = {machine, .catalogue = catalogue};
    gp_settings server = {0};
    gp_warnings of_whole = {0};
    if (is_whole)
        GP_TRY(read_server(empty, ports, true, &server, &of_whole, error));
    if (gp_settings_has(&server, GP_SET_HCA) &&
        !gp_settings_same(&server, GP_SET_HCA, inventory, GP_SET_HCA)) {
        gp_warn(warnings,
                "%s is not one of the server's %s adapters, so it is described without them and "
                "the GPUs",
                ports.all[ports.picked->indexes[0]].device, gp_settings_name(&server, GP_SET_HCA));
        is_whole = false;
    }
    if (is_whole) {
        gp_warnings_merge(warnings, &of_whole);
    } else {
        GP_TRY(read_server(empty, ports, false, &server, NULL, error));
        /* Those of another model count too, since they are in use. */
        gp_settings_put(&server, GP_SET_SERVER_ADAPTERS, ports.picked->counts.adapters,
                        GP_FROM_INVENTORY);
    }
    if (gp_settings_has(&server, GP_SET_SERVER_PLACEMENT) &&
        server.number[GP_SET_SERVER_PLACEMENT] <= GP_PXB && !gp_settings_has(&server, GP_SET_ACS))
        gp_warn(warnings,
                "could not read acs, as only root may read the PCI configuration; run as root, or "
                "give --acs if 'sudo lspci -vv' shows ReqRedir+ in ACSCtl");
    for (size_t i = 0; i < GP_COUNT(OF_PORT); i++)
        gp_settings_unset(&server, OF_PORT[i]);
    gp_settings_merge(inventory, &server);
    return GP_OK;
}
