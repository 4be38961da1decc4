/* Which of a node's ports to use, and in which order queue pairs are dealt to them. */
#ifndef GP_CALIBRATE_VERBS_HOST_PORTS_H
#define GP_CALIBRATE_VERBS_HOST_PORTS_H

#include "calibrate/verbs/host/node.h"

/* A port that the user could mean. */
typedef struct gp_port_candidate {
    const char *why_unusable; /* why it cannot carry traffic; NULL if it is up */
    uint64_t card_guid;       /* the system image's, which a card's devices share; or 0 */
    gp_host_port port;
    uint32_t most_reads;     /* or 0 */
    bool has_address;        /* the TCP connection leaves through it */
    char pci[GP_NAME_BYTES]; /* "0000:3b:00.1", or empty */
    char device[GP_DESCRIPTION_BYTES];
} gp_port_candidate;

typedef struct gp_port_name {
    char device[GP_DESCRIPTION_BYTES]; /* or empty */
    uint32_t port;                     /* or 0 */
} gp_port_name;

/* As the settings `adapters`, `ports` and `pcie-links` count them. */
typedef struct gp_port_counts {
    uint32_t adapters, ports, links;
} gp_port_counts;

/* Which ports, and which of their addresses. */
typedef struct gp_port_choice {
    gp_port_name names[GP_VERBS_MOST_PORTS];
    size_t name_count;     /* at least 1 */
    gp_port_counts wanted; /* among those that fit a single name; 0 means 1 */
    int gid_index;         /* or -1 */
    uint32_t pkey_index;
    bool wants_roce_v1;
} gp_port_choice;

typedef struct gp_picked_ports {
    size_t indexes[GP_VERBS_MOST_PORTS]; /* in the order of dealing: adapters first */
    size_t count;
    gp_port_counts counts; /* with the members of a bond as ports */
} gp_picked_ports;

/* Narrows `ports` by `name` to one that is up. Among several, it takes the first if `any_serves`,
 * or else the one that has the address, unless another is likelier to be the fabric's. The refusal
 * lists them. */
gp_status gp_port_pick(const gp_port_candidate *ports, size_t count, const gp_port_name *name,
                       bool any_serves, size_t *picked, gp_error *error);

/* One port for each of several names; or else as many as are wanted, if there are so many, of the
 * kind that is likeliest to be the fabric's. A set that the settings cannot describe is refused. */
gp_status gp_ports_pick(const gp_port_candidate *ports, size_t count, const gp_port_choice *choice,
                        gp_picked_ports *picked, gp_error *error);

void gp_port_counts_record(gp_port_counts counts, gp_settings *settings);

#endif
