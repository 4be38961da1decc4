/* Whether a fabric's switches have as many ports as it gives them. */
#ifndef GP_SIM_STUDY_FABRIC_PORT_COUNT_H
#define GP_SIM_STUDY_FABRIC_PORT_COUNT_H

#include "model/cluster/cluster.h"
#include "model/resolve/resolve.h"

/* Refuses more than a named switch has, and warns of more than an assumed one has, unless the
 * fabric is from a file and so exists. A slower link may take only part of a port. */
gp_status gp_check_port_counts(const gp_cluster *cluster, const gp_parameter_sources *sources,
                               const gp_settings *given, gp_warnings *warnings, gp_error *error);

#endif
