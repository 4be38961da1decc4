/* The steps that complete a set-up, for a path and for a whole cluster alike: the parts, then the
 * run, then the cables. */
#ifndef GP_MODEL_RESOLVE_STEPS_H
#define GP_MODEL_RESOLVE_STEPS_H

#include "model/resolve/resolve.h"

/* A link, a switch, and an adapter, slot and host for each end, with all their parameters. */
typedef struct gp_parts {
    gp_settings settings;
    double usual_mtu_bytes; /* that both adapters would use if nothing else were said */
    gp_progress *progress;
} gp_parts;

gp_status gp_resolve_parts(const gp_parameter_sources *sources, const gp_settings *given,
                           gp_parts *parts, gp_warnings *warnings, gp_error *error);

/* Its first step: the link, and each end's server, adapter, slot and host. */
gp_status gp_resolve_nodes(const gp_catalogue *catalogue, gp_parts *parts, gp_warnings *warnings,
                           gp_error *error);

/* Before the link is known: an end's server and GPU, and the parts that usually come with them. */
gp_status gp_resolve_server(const gp_catalogue *catalogue, int end, gp_settings *settings,
                            gp_error *error);

/* Once both nodes are known: the adapters, ports and GPUs in use, and where each buffer is. */
gp_status gp_resolve_use(gp_settings *settings, gp_warnings *warnings, gp_error *error);

/* Gives one end each of a part's near-end `values` that it lacks. */
void gp_take_node_values(const gp_settings *values, int end, gp_settings *settings);

/* After coding and FEC, or `link-rate`; before link overhead. */
double gp_data_rate_bps(const gp_settings *parts);

/* One end's parameters as numbers, with the costs of the software path that `work` takes. */
gp_node_spec gp_node_spec_of(const gp_settings *parts, int end, const gp_workload *work);

/* Adds the benchmark and its defaults. It gives a system that lacks only its hops. */
gp_status gp_resolve_run(const gp_parts *parts, gp_system *system, gp_warnings *warnings,
                         gp_error *error);

/* Its last step: fills in `work`, and sets aside the settings that the benchmark has no use for. */
void gp_describe_work(gp_system *system, gp_warnings *warnings);

/* For a collective: before the server is known, a GPU and its memory; and after, all the server's
 * GPUs and adapters. */
gp_status gp_assume_gpu_node(const gp_catalogue *catalogue, gp_settings *settings, gp_error *error);
void gp_assume_whole_node(gp_settings *settings, int end);

/* After the nodes and the run. For any other benchmark it sets the collectives' settings aside. */
gp_status gp_resolve_collective(gp_system *system, gp_warnings *warnings, gp_error *error);

/* Refuses an MTU that a named adapter lacks. */
gp_status gp_check_mtu(const gp_settings *parts, double mtu_bytes, gp_error *error);

typedef struct gp_device_parts {
    const gp_settings *settings;
    int end; /* whose settings an adapter takes */
    bool is_switch;
    uint32_t index; /* among the devices */
} gp_device_parts;

typedef struct gp_hop_plan {
    const gp_settings *link_parts;
    gp_device_parts ends[GP_ENDS];
    double length_m;
    double buffer_bytes; /* at each end; 0 for the part's own */
    bool is_long;        /* as a hop's */
    gp_hop *hop;         /* the result */
} gp_hop_plan;

/* Also shows the longest hop's values among the system's settings. A refusal is about the plan at
 * index `refused`. */
gp_status gp_resolve_hops(const gp_catalogue *catalogue, const gp_hop_plan *plans, size_t count,
                          const gp_hop_plan *longest, gp_system *system, size_t *refused,
                          gp_error *error);

/* Its step for Ethernet: each port's headroom, and its part of its switch's shared buffer. */
gp_status gp_resolve_headroom(const gp_hop_plan *plans, size_t count, gp_system *system,
                              size_t *refused, gp_error *error);

/* After the hops: loss, recovery and congestion control. */
gp_status gp_resolve_loss(gp_system *system, gp_warnings *warnings, gp_error *error);

#endif
