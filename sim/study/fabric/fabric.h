/* Many flows on a whole fabric, on the same engine and parts as a prediction. */
#ifndef GP_SIM_STUDY_FABRIC_FABRIC_H
#define GP_SIM_STUDY_FABRIC_FABRIC_H

#include "model/cluster/link_health.h"
#include "model/cluster/oversubscription.h"
#include "model/hardware/memory_path.h"
#include "model/resolve/resolve.h"
#include "model/routing/routing.h"
#include "sim/run/results.h"
#include "sim/study/fabric/seeds.h"
#include "sim/study/prediction/prediction.h"

enum { GP_RANKED_LINKS = 10 };

typedef struct gp_port_ranking {
    gp_port_id ports[GP_RANKED_LINKS];
    size_t count;
} gp_port_ranking;

/* How far full buffers have held traffic back. */
typedef struct gp_pause_spread {
    size_t links, victims;
    gp_flow_cause root; /* of the slowest victim */
} gp_pause_spread;

typedef struct gp_fabric {
    /* Set by the caller, who keeps them alive. */
    gp_cluster *cluster;
    const gp_flows *flows;
    const char *pattern;
    gp_fabric_method method;
    gp_warnings warnings;
    gp_seeds seeds; /* all else is of the first */

    gp_slow_links slow_links;
    gp_oversubscription oversubscription;
    gp_system system; /* the run, between the commonest adapters on the commonest link */
    gp_results results;
    uint32_t *slowest_first; /* indexes of flows */
    gp_port_ranking busiest, starved, dropping;
    gp_pause_spread spread;
    double aggregate_bps;
    gp_cable_choice unsold_cable; /* the longest, if `is_known` */
    gp_lane_credits doubted; /* the neediest lane that only guesses hold back on optics that are
                                sold; or zeros */
    bool stalls_on_guess;    /* a link waits for credits, and its buffer's size is a guess */
    bool has_choice;         /* of routes, for ECMP or adaptive routing to make */
} gp_fabric;

/* Routes the flows and simulates them. Free the fabric even on failure. */
gp_status gp_fabric_simulate(gp_fabric *fabric, const gp_parameter_sources *sources,
                             const gp_settings *given, gp_error *error);

/* The same on the caller's routes, which may deadlock. */
gp_status gp_fabric_simulate_routes(gp_fabric *fabric, const gp_parameter_sources *sources,
                                    const gp_settings *given, const gp_routes *routes,
                                    gp_error *error);
void gp_fabric_free(gp_fabric *fabric);

/* Each port that a node uses is in its own copy of the whole fabric. */
static inline uint32_t gp_fabric_planes(const gp_fabric *fabric)
{
    return fabric->flows->count ? gp_port_count(&fabric->system.nodes[GP_NEAR].server) : 1;
}

/* Of the lanes in which a port sends. */
gp_lane_credits gp_port_credits(const gp_fabric *fabric, gp_port_id port);

/* A flow's class is its gp_bottleneck, or one of these. */
enum { GP_FLOW_VICTIM = GP_BOTTLENECKS, GP_FLOW_DISCONNECTED, GP_FLOW_CLASSES };

int gp_flow_class(const gp_flow_result *result);

#endif
