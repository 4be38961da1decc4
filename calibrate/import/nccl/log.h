/* What NCCL and RCCL say of one job under NCCL_DEBUG=INFO. Zero it to start. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_LOG_H
#define GP_CALIBRATE_IMPORT_NCCL_LOG_H

#include "calibrate/import/devices/listing.h"
#include "calibrate/import/nccl/environment.h"

typedef struct gp_nccl_device {
    char name[20];
    gp_link_layer layer;
    uint32_t port, speed_mbps; /* the second is 0 if not shown */
} gp_nccl_device;

/* What a log remembers the first line of. */
typedef enum gp_nccl_fact {
    GP_NCCL_LISTS_DEVICES,
    GP_NCCL_GIVES_SPEED,
    GP_NCCL_USES_SOCKETS,
    GP_NCCL_IS_DIRECT,
    GP_NCCL_IS_STAGED,
    GP_NCCL_LACKS_GPUDIRECT, /* an adapter cannot register a GPU's memory at all */
    GP_NCCL_FACTS,
} gp_nccl_fact;

typedef struct gp_nccl_shown {
    gp_word host;
    gp_place place;
} gp_nccl_shown;

typedef struct gp_nccl_log {
    gp_nccl_shown line, shown[GP_NCCL_FACTS]; /* the first is the line in hand */
    gp_nccl_environment environment;
    gp_word version;                     /* "2.18.3", or empty */
    gp_word network;                     /* "IB", "Socket" or a plugin's name; or empty */
    double ranks, nodes, gpus, channels; /* each 0 if not shown */

    gp_nccl_device devices[GP_MAX_NODE_ADAPTERS]; /* of `host` */
    size_t device_count;
    bool has_merged_devices;

    /* The first host to speak of its network, and a bit for each device and GPU that it connected.
     */
    uint64_t host, used_devices, connected_gpus;

    bool has_direct, has_staged_send, has_staged_receive; /* among its network connections */
    bool has_sockets, found_no_device, spans_nvlink;
    bool has_collnet, lacks_collnet, has_nvls, lacks_nvls;
} gp_nccl_log;

/* Where a line of the log starts, at the word that holds its host's name; or NULL. Whatever another
 * writer left unfinished stands before that, or at the start of that word. */
const char *gp_nccl_log_start(const char *text);

/* Takes a line from that start, and returns whether it told anything. */
bool gp_nccl_log_note(gp_nccl_log *log, const char *text, gp_place place);

/* Tells hosts apart, whose names may be longer than a gp_word. It is never 0. */
uint64_t gp_host_key(const char *name, size_t length);

#endif
