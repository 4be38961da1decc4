/* Many flows on a whole fabric, on the same engine and parts as a prediction. */
#ifndef GP_SIM_STUDY_FABRIC_FABRIC_H
#define GP_SIM_STUDY_FABRIC_FABRIC_H

#include <jansson.h>

#include "model/cluster/link_health.h"
#include "model/resolve/resolve.h"
#include "model/routing/routing.h"
#include "sim/run/results.h"

enum { GP_RANKED_LINKS = 10 };

typedef struct gp_port_ranking {
    gp_port_id ports[GP_RANKED_LINKS];
    size_t count;
} gp_port_ranking;

typedef struct gp_fabric {
    /* Set by the caller, who keeps them alive. */
    gp_cluster *cluster;
    const gp_flows *flows;
    const char *pattern;
    uint64_t least_packets;
    gp_warnings warnings;

    gp_slow_links slow_links;
    gp_system system; /* the run, between the commonest adapters on the commonest link */
    gp_results results;
    uint32_t *slowest_first; /* indexes of flows */
    gp_port_ranking busiest, starved;
    double aggregate_bps;
} gp_fabric;

/* Routes the flows and simulates them. Free the fabric even on failure. */
gp_status gp_fabric_simulate(gp_fabric *fabric, const gp_parameter_sources *sources,
                             const gp_settings *given, gp_error *error);

/* The same on the caller's routes, which may deadlock. */
gp_status gp_fabric_simulate_routes(gp_fabric *fabric, const gp_parameter_sources *sources,
                                    const gp_settings *given, const gp_routes *routes,
                                    gp_error *error);
void gp_fabric_free(gp_fabric *fabric);

/* As gp_bottleneck_name, or "disconnected". */
const char *gp_flow_bottleneck_name(const gp_flow_result *result);

/* A flow's class is its gp_bottleneck, or one of these. */
enum { GP_FLOW_VICTIM = GP_BY_HOST + 1, GP_FLOW_DISCONNECTED, GP_FLOW_CLASSES };

int gp_flow_class(const gp_flow_result *result);

/* "bound by credits". */
gp_text gp_flow_class_text(const gp_fabric *fabric, int class);

/* The link or the adapter where a cause lies. */
gp_text gp_fabric_cause_place(const gp_fabric *fabric, gp_flow_cause cause);

/* "link leaf0:17 -> spine0:1, shared by 3 flows". */
gp_text gp_fabric_flow_reason(const gp_fabric *fabric, const gp_flow_result *result);

/* A new reference, or NULL when memory runs out. */
json_t *gp_fabric_json(const gp_fabric *fabric);

#endif
