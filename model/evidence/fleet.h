/* What the logs of many hosts say: each host's inventory, and the runs between them. */
#ifndef GP_MODEL_EVIDENCE_FLEET_H
#define GP_MODEL_EVIDENCE_FLEET_H

#include "model/base/lookup.h"
#include "model/evidence/findings.h"
#include "model/evidence/measurements.h"

enum { GP_MAX_FLEET_HOSTS = 65536 };
#define GP_NO_HOST UINT32_MAX

/* Why a host is in no run. Where several reasons hold, it is the last. */
typedef enum gp_absence {
    GP_HAS_RUN,
    GP_LOG_MISSING,    /* it is expected, or is named as a peer, and nothing is from it */
    GP_LOG_HAS_NO_RUN, /* there is only its inventory */
    GP_LOG_EMPTY,
    GP_LOG_UNREADABLE, /* it could not be opened, or holds nothing that can be read */
    GP_LOG_CRASHED,    /* each of its runs failed */
} gp_absence;

/* An RDMA port, such as "mlx5_0" or "mlx5_0:2"; or a card that only lspci lists, by its address. */
typedef struct gp_fleet_port {
    const char *name;
    bool is_down;
    const gp_settings *settings; /* as of a near end. Equal settings have one address */
    double advertised_bps; /* or 0. If several links have it, `link` is the usual one, of origin
 GP_FROM_CATALOGUE */
    const char *firmware;  /* or empty */
    gp_source source;      /* the line that gives its link, or else its first; `file` may be NULL */
} gp_fleet_port;

typedef struct gp_fleet_host {
    const char *name;
    bool is_expected;
    const gp_settings *inventory; /* what its ports agree on, as of a near end; or NULL */
    gp_fleet_port *ports;
    size_t port_count, port_capacity;
    gp_source source; /* its first evidence, or else where its absence shows; `file` may be empty */
    gp_absence absence;
    const char *reason; /* what the reader or the log said of that; or empty */
} gp_fleet_host;

typedef struct gp_fleet_end {
    uint32_t host;      /* or GP_NO_HOST */
    const char *device; /* or empty */
} gp_fleet_end;

/* Who took part in a run: two ends, of which the near one is the client and is always known; or,
 * in a collective, the members, of which the first is also the near end. */
typedef struct gp_fleet_run {
    gp_fleet_end ends[GP_ENDS];
    uint32_t *members;
    size_t member_count;
} gp_fleet_run;

/* A run that crashed, or a log that was empty or could not be read. Its host may have other runs.
 */
typedef struct gp_fleet_failure {
    gp_fleet_end ends[GP_ENDS];
    gp_absence kind;
    const char *text;
    gp_source source;
} gp_fleet_failure;

/* Zero it to start. No string that it gives out is NULL. */
typedef struct gp_fleet {
    gp_fleet_host *hosts; /* after reading, in the order of gp_host_name_compare */
    size_t host_count, host_capacity;
    gp_measurements table; /* each run's settings include its ends' inventories and the flags */
    gp_fleet_run *runs;    /* one for each of the table's */
    gp_fleet_failure *failures;
    size_t failure_count, failure_capacity;
    /* All but the failed runs. A source's host is a host's name or empty, and its device a port's
     * name where that is known. */
    gp_findings findings;
    gp_strings files; /* in the order of their reading */

    gp_lookup names;
    void *shared_settings; /* a search tree */
    gp_strings texts;
} gp_fleet;

/* The host of this name, in any letter case; or GP_NO_HOST. */
uint32_t gp_fleet_find(const gp_fleet *fleet, const char *name);

/* Finds the host, or adds it, with its log missing. */
gp_status gp_fleet_add_host(gp_fleet *fleet, const char *name, uint32_t *host, gp_error *error);

/* Puts the hosts in the order of gp_host_name_compare, and renumbers them in runs and failures. */
gp_status gp_fleet_sort_hosts(gp_fleet *fleet, gp_error *error);

/* NULL if the host lists no such port. */
const gp_fleet_port *gp_fleet_port_named(const gp_fleet_host *host, const char *name);

/* A copy that lasts as long as the fleet, and is shared by all that are equal. */
gp_status gp_fleet_share(gp_fleet *fleet, const gp_settings *settings, const gp_settings **shared,
                         gp_error *error);

void gp_fleet_free(gp_fleet *fleet);

#endif
