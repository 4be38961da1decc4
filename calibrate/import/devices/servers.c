#include "calibrate/import/devices/servers.h"

#include <stdlib.h>
#include <string.h>

#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/host_settings.h"
#include "calibrate/hardware/server_settings.h"
#include "calibrate/hardware/short_list.h"
#include "model/base/array.h"

const char *gp_server_tool_name(gp_server_tool tool)
{
    static const char *const NAMES[GP_SERVER_TOOLS] = {"hwloc", "NCCL", "lspci -vv",
                                                       "nvidia-smi topo", "lspci -tv"};
    return NAMES[tool];
}

gp_status gp_server_check_size(const gp_hosts *tree, gp_error *error)
{
    if (tree->count > GP_MAX_SERVER_PARTS)
        return GP_REFUSE(error, "the topology has more than %d bridges and devices, the limit",
                         GP_MAX_SERVER_PARTS);
    return GP_OK;
}

static gp_status make_room(gp_servers *servers, const gp_hosts *tree, gp_error *error)
{
    GP_TRY(gp_server_check_size(tree, error));
    if (gp_hosts_count(tree, tree->components, GP_COMPONENT_GPU) > GP_MAX_SERVER_DEVICES ||
        gp_hosts_count(tree, tree->components, GP_COMPONENT_CARD) > GP_MAX_SERVER_DEVICES)
        return GP_REFUSE(error, "the topology has more than %d GPUs or network cards, the limit",
                         GP_MAX_SERVER_DEVICES);
    if (servers->count == GP_MAX_FLEET_SERVERS)
        return GP_REFUSE(error, "more than %d topologies; split the fleet", GP_MAX_FLEET_SERVERS);
    if (servers->count == GP_MAX_SERVERS && !servers->is_of_fleet)
        return GP_REFUSE(error, "more than %d topologies; give those of one or two nodes",
                         GP_MAX_SERVERS);
    return GP_ARRAY_GROW(servers->items, servers->count, servers->capacity, error);
}

gp_status gp_servers_add(gp_servers *servers, gp_server *server, gp_error *error)
{
    const gp_status status = make_room(servers, &server->tree, error);
    if (status == GP_OK)
        servers->items[servers->count++] = *server;
    else
        gp_hosts_free(&server->tree);
    server->tree = (gp_hosts){0};
    return status;
}

void gp_servers_free(gp_servers *servers)
{
    for (size_t i = 0; i < servers->count; i++)
        gp_hosts_free(&servers->items[i].tree);
    free(servers->items);
    *servers = (gp_servers){0};
}

static bool is_of_node(const gp_listing *listing, const gp_listing *other)
{
    return listing->file == other->file && strcmp(listing->host.text, other->host.text) == 0;
}

/* Only a list that has a GPU and an adapter, each below its bridges, is taken for a whole node. */
static gp_status add_listed_server(gp_servers *servers, const gp_inventory *inventory,
                                   const gp_listing *gpu, gp_error *error)
{
    gp_server server = {
        .tool = GP_LSPCI_LIST, .start = gpu->places[GP_LISTED_DEVICE], .end = gpu->end};
    gp_status status = GP_OK;
    bool has_adapter = false, is_whole = true;
    GP_EACH_LISTING (listing, inventory) {
        if (status != GP_OK || listing->tool != gpu->tool || !is_of_node(listing, gpu) ||
            (listing->kind != GP_GPU && listing->kind != GP_RDMA_DEVICE))
            continue;
        uint32_t at;
        status = gp_inventory_enter_device(inventory, listing, &server.tree, &at, error);
        if (status != GP_OK)
            break;
        has_adapter |= listing->kind == GP_RDMA_DEVICE;
        is_whole &= *server.tree.components[server.tree.components[at].parent].name != '\0';
    }
    if (status == GP_OK && has_adapter && is_whole)
        return gp_servers_add(servers, &server, error);
    gp_hosts_free(&server.tree);
    return status;
}

static bool is_listed_as(const gp_component *part, const char *address)
{
    const bool is_bridge = part->kind == GP_COMPONENT_BRIDGE;
    return (is_bridge || part->kind == GP_COMPONENT_CARD) &&
           gp_is_same_device(part->name, address) &&
           (!is_bridge || part->name[strlen(part->name) - 1] == address[strlen(address) - 1]);
}

static gp_status amend(gp_hosts *tree, const gp_listing *listing, gp_error *error)
{
    const bool has_address = *listing->address.text;
    for (uint32_t at = 0; at < tree->count; at++) {
        gp_component *part = &tree->components[at];
        if (!is_listed_as(part, has_address ? listing->address.text : listing->name.text))
            continue;
        if (gp_slot_is_stated(listing->pci.trained))
            part->pci.trained = listing->pci.trained;
        part->pci.acs = listing->pci.acs ? listing->pci.acs : part->pci.acs;
        if (!has_address)
            return GP_OK;
        GP_TRY(gp_hosts_enter(tree, GP_COMPONENT_PORT, listing->name.text, &at, error));
        gp_host_port *port = &tree->components[at].port; /* up if any of the device's is */
        if (listing->port.state && port->state != GP_PORT_UP)
            port->state = listing->port.state;
        return GP_OK;
    }
    return GP_OK;
}

/* A named host is at the end of its listings; else the first is near, and the second its peer. */
static void assign_end(gp_server *server, const gp_inventory *inventory, const char *hosts[GP_ENDS],
                       gp_warnings *warnings)
{
    const char *name = server->tree.components->name;
    if (!*name || server->end == GP_PEER)
        return;
    GP_EACH_LISTING (listing, inventory)
        if (listing->is_chosen && strcmp(listing->host.text, name) == 0) {
            server->end = listing->end;
            hosts[server->end] = hosts[server->end] ? hosts[server->end] : name;
            break;
        }
    while (server->end < GP_ENDS && hosts[server->end] && strcmp(hosts[server->end], name) != 0)
        server->end++;
    if (server->end < GP_ENDS)
        hosts[server->end] = name;
    else
        gp_warn(warnings, "only two hosts' topologies are used; give the others' by themselves");
}

gp_status gp_servers_join(gp_servers *servers, const gp_inventory *inventory, gp_warnings *warnings,
                          gp_error *error)
{
    const gp_listing *last = NULL;
    GP_EACH_LISTING (listing, inventory)
        if (listing->kind == GP_GPU && (!last || !is_of_node(listing, last)))
            GP_TRY(add_listed_server(servers, inventory, last = listing, error));
    const char *hosts[GP_ENDS] = {NULL};
    for (size_t i = 0; i < servers->count; i++)
        if (*inventory->client.text &&
            strcmp(servers->items[i].tree.components->name, inventory->client.text) == 0)
            hosts[GP_NEAR] = inventory->client.text;
    for (size_t i = 0; i < servers->count; i++)
        assign_end(&servers->items[i], inventory, hosts, warnings);
    for (size_t i = 0; i < servers->count; i++)
        GP_EACH_LISTING (listing, inventory) {
            gp_hosts *tree = &servers->items[i].tree;
            const char *host = tree->components->name;
            if (*host && *listing->host.text ? strcmp(host, listing->host.text) == 0
                                             : listing->end == servers->items[i].end)
                GP_TRY(amend(tree, listing, error));
        }
    return GP_OK;
}

/* For bridges whose place is not known. Root ports are not among them. */
static void read_loose_acs(const gp_inventory *inventory, int end, gp_settings *settings,
                           gp_warnings *warnings)
{
    bool has[GP_ACS_REDIRECTS + 1] = {false};
    gp_short_list names = {0};
    GP_EACH_LISTING (listing, inventory) {
        if (listing->end != end || listing->is_root_port ||
            (listing->kind != GP_BRIDGE && *listing->name.text))
            continue;
        has[listing->pci.acs] = true;
        if (listing->pci.acs == GP_ACS_REDIRECTS)
            gp_short_list_add(&names, ", ", listing->name.text);
    }
    gp_put_read(settings, GP_SET_ACS, has[GP_ACS_DIRECT] || has[GP_ACS_REDIRECTS],
                has[GP_ACS_REDIRECTS]);
    if (has[GP_ACS_REDIRECTS])
        gp_warn(warnings,
                "ACS redirects traffic at %s, taken to lie between a GPU and its adapter; the "
                "whole of 'sudo lspci -vvv' would show that, or give --acs=no",
                *names.items.text ? gp_short_list_text(&names).text : "some PCIe port");
}

static void fill_gaps(gp_settings *settings, const gp_settings *more, gp_server_tool tool,
                      gp_warnings *warnings)
{
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        if (!gp_settings_has(settings, setting))
            gp_settings_copy(settings, setting, more, setting);
        else if (gp_settings_has(more, setting) &&
                 !gp_settings_same(settings, setting, more, setting))
            gp_warn(warnings, "%s %s is used, though a further topology, from %s, gives %s",
                    gp_setting_name(setting).text, gp_settings_text(settings, setting).text,
                    gp_server_tool_name(tool), gp_settings_text(more, setting).text);
}

gp_settings gp_servers_settings(const gp_servers *servers, const gp_inventory *inventory, int end,
                                const gp_catalogue *catalogue, gp_warnings *warnings)
{
    gp_settings settings = {0};
    bool has_layout = false, shows_bridges = false;
    for (gp_server_tool tool = 0; tool < GP_SERVER_TOOLS; tool++) {
        for (size_t i = 0; i < servers->count; i++) {
            const gp_server *server = &servers->items[i];
            if (server->tool != tool || server->end != end)
                continue;
            const gp_settings own = gp_server_settings(&server->tree, server->tree.components,
                                                       catalogue, has_layout ? NULL : warnings);
            fill_gaps(&settings, &own, tool, warnings);
            has_layout |= gp_settings_has(&own, GP_SET_SERVER_ADAPTERS);
            shows_bridges |= tool == GP_LSPCI_LIST;
        }
    }
    if (!shows_bridges && !gp_settings_has(&settings, GP_SET_ACS))
        read_loose_acs(inventory, end, &settings, warnings);
    return settings;
}
