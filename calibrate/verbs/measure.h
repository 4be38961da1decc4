/* The verbs benchmark: a listener on one node, and a client on the other. */
#ifndef GP_VERBS_MEASURE_H
#define GP_VERBS_MEASURE_H

#include "calibrate/verbs/side_channel/channel.h"
#include "model/catalogue/catalogue.h"

enum { GP_DEFAULT_TCP_PORT = 18516 };

/* Progress goes to the caller through these, none of which may be NULL. */
typedef struct gp_observer {
    void (*note)(const char *format, ...) GP_PRINTF(1);
    void (*warn)(const char *format, ...) GP_PRINTF(1);
    /* Run `number` of `count` has added a row to the table. The client only. */
    gp_status (*measured)(void *context, size_t number, size_t count, const char *run,
                          gp_error *error);
    void *context;
} gp_observer;

/* What both ends need. */
typedef struct gp_end_options {
    const gp_catalogue *catalogue;
    gp_port_choice port;
    unsigned tcp_port;
    int cpu, numa_node; /* to run on; or -1, for the placement to decide */
    gp_timeouts timeouts;
    gp_observer observer;
} gp_end_options;

typedef struct gp_client_options {
    gp_end_options end;
    const char *host;
    gp_settings asked; /* run settings narrow the plan; the others are recorded */
    gp_verbs_connection connection;
    bool quick;
    double duration_s; /* of each run, or 0 */
    uint32_t repeats;  /* or 0 */
} gp_client_options;

typedef struct gp_listener_options {
    gp_end_options end;
    const char *address; /* to bind, or NULL for all */
    const char *allowed; /* the only host to serve, or NULL for any */
    double wait_s;       /* for a client; may be infinite */
} gp_listener_options;

/* Appends one row for each run to `table`, where they stay if a later run fails. */
gp_status gp_measure(const gp_client_options *options, gp_measurements *table, gp_error *error);

/* Serves one client, and counts its runs. */
gp_status gp_listen(const gp_listener_options *options, size_t *runs, gp_error *error);

#endif
