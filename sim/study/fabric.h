/* Many flows on a whole fabric, on the same engine and parts as a prediction. */
#ifndef GP_SIM_STUDY_FABRIC_H
#define GP_SIM_STUDY_FABRIC_H

#include <jansson.h>

#include "model/bounds.h"
#include "model/routing.h"
#include "model/topology_health.h"

enum { GP_RANKED_LINKS = 10 };

typedef struct gp_fabric_cause {
    gp_limit limit;
    gp_port_id port; /* the output, for the wire and credits; otherwise the adapter's port */
} gp_fabric_cause;

typedef struct gp_flow_result {
    double goodput_bps; /* as the benchmark counts it */
    uint32_t links;     /* on the way of its data; 0 if it is disconnected */
    gp_fabric_cause cause;
    bool is_victim; /* it waits for buffers that other flows fill, which `root` holds up */
    gp_fabric_cause root;
} gp_flow_result;

/* One direction of a cable. */
typedef struct gp_port_result {
    double busy, stalled; /* shares of the time: sending, and waiting for credits or paused */
    double length_m;
    gp_link link;
    uint32_t flows;    /* whose data leaves by it */
    bool is_backed_up; /* it stalls because the buffer beyond is full, not for the cable's length */
} gp_port_result;

typedef struct gp_port_ranking {
    gp_port_id ports[GP_RANKED_LINKS];
    size_t count;
} gp_port_ranking;

typedef struct gp_fabric {
    /* Set by the caller, who keeps them alive. */
    const gp_topology *topology;
    const gp_flows *flows;
    const char *pattern;
    uint64_t least_packets;
    gp_warnings warnings;

    gp_slow_links slow_links;
    gp_system system; /* the run, between the commonest adapters on the commonest link */
    gp_flow_result *flow_results;
    uint32_t *slowest_first; /* indexes of flows */
    gp_port_result *port_results;
    gp_port_ranking busiest, starved;
    double aggregate_bps;
    double drift; /* how much the flows' rates differed between the last two stretches */
    uint64_t simulated_packets;
} gp_fabric;

/* Routes the flows and simulates them. Free the fabric even on failure. */
gp_status gp_fabric_simulate(gp_fabric *fabric, const gp_basis *basis, const gp_settings *given,
                             gp_error *error);

/* The same on the caller's routes, which may deadlock. */
gp_status gp_fabric_simulate_routes(gp_fabric *fabric, const gp_basis *basis,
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

/* "leaf0:17 -> spine0:1". */
gp_text gp_fabric_link_name(const gp_fabric *fabric, gp_port_id port);

/* The link or the adapter where a cause lies. */
gp_text gp_fabric_cause_place(const gp_fabric *fabric, gp_fabric_cause cause);

/* "link leaf0:17 -> spine0:1, shared by 3 flows". */
gp_text gp_fabric_flow_reason(const gp_fabric *fabric, const gp_flow_result *result);

typedef struct gp_link_count {
    gp_text name; /* "4xQDR"; "4x" where the speed is unknown, and empty where the width is too */
    size_t count;
} gp_link_count;

enum { GP_MAX_LINK_KINDS = 64 };

/* The links as the topology gives them, commonest first. Returns how many kinds there are. */
size_t gp_fabric_count_links(const gp_fabric *fabric, gp_link_count counts[GP_MAX_LINK_KINDS]);

/* A new reference, or NULL when memory runs out. */
json_t *gp_fabric_json(const gp_fabric *fabric);

#endif
