/* The topologies of whole nodes that were read, and what they say together. */
#ifndef GP_CALIBRATE_IMPORT_DEVICES_SERVERS_H
#define GP_CALIBRATE_IMPORT_DEVICES_SERVERS_H

#include "calibrate/import/devices/inventory.h"

enum { GP_MAX_SERVERS = 64, GP_MAX_SERVER_PARTS = 4096, GP_MAX_SERVER_DEVICES = 128 };
enum { GP_MAX_FLEET_SERVERS = 65536 };

/* From the one that shows the most. */
typedef enum gp_server_tool {
    GP_HWLOC,
    GP_NCCL,
    GP_LSPCI_LIST,
    GP_NVIDIA_SMI,
    GP_LSPCI_TREE,
    GP_SERVER_TOOLS,
} gp_server_tool;

/* One tool's account of one node. */
typedef struct gp_server {
    gp_server_tool tool;
    gp_hosts tree; /* its first component is the host, named as the prompt or the tag names it */
    gp_place start;
    int end; /* GP_ENDS if it is of neither */
} gp_server;

/* Zero it to start. */
typedef struct gp_servers {
    bool is_of_fleet; /* as in gp_inventory */
    gp_server *items;
    size_t count, capacity;
} gp_servers;

const char *gp_server_tool_name(gp_server_tool tool);

/* Takes over the server's tree, even if it fails. */
gp_status gp_servers_add(gp_servers *servers, gp_server *server, gp_error *error);
void gp_servers_free(gp_servers *servers);

/* Refuses a tree that has grown past the limit. */
gp_status gp_server_check_size(const gp_hosts *tree, gp_error *error);

/* After the inventory's choice: adds the trees that lspci's lists show, gives the others what those
 * lists say of their devices, and puts each server at its end. */
gp_status gp_servers_join(gp_servers *servers, const gp_inventory *inventory, gp_warnings *warnings,
                          gp_error *error);

/* What the servers and the listed bridges of one end say, as settings of the near end. */
gp_settings gp_servers_settings(const gp_servers *servers, const gp_inventory *inventory, int end,
                                const gp_catalogue *catalogue, gp_warnings *warnings);

/* Gives `placement` to the runs that name a GPU, where a server shows how far their adapter is. */
void gp_servers_place_runs(const gp_servers *servers, gp_measurements *table,
                           gp_warnings *warnings);

#endif
