/* Laying flags over a scenario, with the topologies that either names as `server`. */
#ifndef GP_CALIBRATE_QUERY_LAYERS_H
#define GP_CALIBRATE_QUERY_LAYERS_H

#include "calibrate/query/query.h"

/* The flags, or a scenario. Zero it to start. */
typedef struct gp_layer {
    gp_settings own;
    struct gp_layer_server {
        bool is_named;    /* by a name of the catalogue, which is in `own`, or by a file */
        gp_settings read; /* from the file, as settings of the near end */
        gp_warnings warnings;
    } servers[GP_ENDS];
} gp_layer;

/* These two add the topologies that they read to the query's `servers`, until it has a scenario.
 * The second passes over a file for an end whose server the flags name. */
gp_status gp_layer_set_server(gp_query *query, int end, const char *value, gp_layer *flags,
                              gp_error *error);
gp_status gp_layer_read_scenario(gp_query *query, const char *path, const gp_layer *flags,
                                 gp_layer *scenario, gp_error *error);

gp_settings gp_layers_join(const gp_layer *flags, const gp_layer *scenario, gp_warnings *warnings);

/* Reads the catalogues, servers, scenarios and profile that a query names. */
gp_status gp_query_load(gp_query *query, size_t most_scenarios, gp_error *error);

#endif
