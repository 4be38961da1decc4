/* How NCCL moves a collective's data: the bytes that each kind of part carries, and the longest
 * chain of steps that one chunk takes. */
#ifndef GP_MODEL_COLLECTIVE_PIPELINE_H
#define GP_MODEL_COLLECTIVE_PIPELINE_H

#include "model/cluster/system.h"

/* Steps that follow one another. */
typedef struct gp_steps {
    double fixed_s;
    double network_bytes; /* at the node's rate, as all its channels send at once */
    double copy_bytes;    /* at one channel's rate */
} gp_steps;

typedef struct gp_pipeline {
    double launch_s;
    double chunk_bytes;   /* that one channel passes on in a step */
    double network_bytes; /* that the busiest node sends, with the protocol's flags */
    double local_bytes;   /* that the busiest GPU sends within its node */
    double channel_bytes; /* that the busiest channel copies */
    double local_bps, channel_bps;
    double idle;             /* the share of the time for which the links wait */
    gp_steps fill;           /* before and after the links are busy */
    gp_steps chain, one_gpu; /* of a ring: one slice's steps, and one GPU's */
} gp_pipeline;

gp_pipeline gp_pipeline_of(const gp_system *system);

/* The parts of a collective's time. */
typedef struct gp_collective_time {
    double total_s;
    double steps_s; /* what its launch and steps add to the longest transfer */
    double network_s, local_s, channel_s; /* each overlaps the others */
} gp_collective_time;

/* `node_bps` is the data that the slowest node can send while it receives as much. */
gp_collective_time gp_collective_time_of(const gp_pipeline *pipeline, double node_bps);

/* The same pipeline as the work of each channel between two nodes, for a run of every packet. */
typedef struct gp_relay_plan {
    uint64_t slices;
    uint32_t slice_bytes, window_slices;
    uint32_t lag_slices;   /* that a node sends before it needs any from the node before */
    double lead_s, tail_s; /* before the first slice is begun, and after the last has arrived */
    double passing_s;      /* from a slice's arrival until the GPU that sends it on has it */
    double work_s;         /* of that GPU on each slice, one after another */
    double proxy_s;
} gp_relay_plan;

/* The busiest node sends on `channels` in all. */
gp_relay_plan gp_relay_plan_of(const gp_system *system, uint32_t channels);

/* Two nodes that write NCCL's chunks to each other, over the collective's longest path. */
gp_system gp_collective_stream(const gp_system *system);

#endif
