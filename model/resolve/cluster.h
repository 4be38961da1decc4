/* Gives each adapter and cable of a whole cluster its parameters, by the rules of a single path. */
#ifndef GP_MODEL_RESOLVE_CLUSTER_H
#define GP_MODEL_RESOLVE_CLUSTER_H

#include "model/cluster/flows.h"
#include "model/cluster/link_health.h"
#include "model/resolve/resolve.h"

/* An adapter that sends no flow takes the `peer-` settings. `system` gets the run, and the settings
 * of the commonest adapter on its link; it has no hops. */
gp_status gp_cluster_resolve(const gp_parameter_sources *sources, const gp_settings *given,
                             gp_cluster *cluster, const gp_flows *flows,
                             const gp_slow_links *slow_links, gp_system *system,
                             gp_warnings *warnings, gp_error *error);

#endif
