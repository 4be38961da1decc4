/* A whole set-up with nothing left open: two nodes, the path between them, and the run. */
#ifndef GP_MODEL_CLUSTER_SYSTEM_H
#define GP_MODEL_CLUSTER_SYSTEM_H

#include "model/base/progress.h"
#include "model/catalogue/catalogue.h"
#include "model/cluster/sizing.h"
#include "model/workload/benchmark.h"

typedef struct gp_system {
    gp_settings settings;  /* every one that applies, at both ends, with its origin */
    gp_progress *progress; /* of the job that simulates it; or NULL */
    gp_workload work;
    gp_link link;
    gp_protocol protocol;
    gp_framing framing;
    gp_congestion_spec congestion;
    gp_loss_spec loss;
    gp_collective_spec collective; /* zeros for any other benchmark */
    gp_tree_size tree; /* that joins a collective's nodes, if they are more than two; else zeros */
    double data_rate_bps; /* after coding and FEC, or `link-rate`; before link overhead */
    gp_node_spec nodes[GP_ENDS];
    gp_hop hops[GP_MAX_HOPS]; /* from the near node to the peer */
    size_t hop_count, longest_hop;
} gp_system;

/* The end whose memory the data leaves: the peer for reads and atomics, else the near end. */
static inline int gp_system_source_end(const gp_system *system)
{
    return gp_opcode_fetches(system->work.verb) ? GP_PEER : GP_NEAR;
}

static inline gp_routing gp_system_routing(const gp_system *system)
{
    return (gp_routing)system->settings.number[GP_SET_ROUTING];
}

/* Whether data between a GPU and an adapter crosses a root complex, at either end. */
static inline bool gp_has_far_gpu(const gp_system *system)
{
    return gp_crosses_root_complex(&system->nodes[GP_NEAR]) ||
           gp_crosses_root_complex(&system->nodes[GP_PEER]);
}

/* False if the link is a mere assumption, so that no verdict can be relied on. */
static inline bool gp_link_is_known(const gp_system *system)
{
    return system->settings.origin[GP_SET_LINK] != GP_FROM_DEFAULT ||
           gp_settings_given(&system->settings, GP_SET_LINK_RATE);
}

#endif
