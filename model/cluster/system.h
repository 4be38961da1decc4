/* A whole set-up with nothing left open: two nodes, the path between them, and the run. */
#ifndef GP_MODEL_CLUSTER_SYSTEM_H
#define GP_MODEL_CLUSTER_SYSTEM_H

#include "model/catalogue/catalogue.h"
#include "model/hardware/link.h"
#include "model/hardware/pcie.h"
#include "model/workload/benchmark.h"

/* Up to here a cable stays within a row of racks, and its length is rarely the question. No
 * published run that counts has a longer one. */
#define GP_LONG_CABLE_M 30.0
#define GP_LONGEST_COPPER_M 5.0 /* where the medium is not given */

struct gp_profile;

/* What is known besides the user's settings. Threads may share one. */
typedef struct gp_basis {
    const gp_catalogue *catalogue;
    const struct gp_profile *profile; /* or NULL */
} gp_basis;

/* In the order of the `hca-blueflame` setting's choices. */
typedef enum gp_blueflame {
    GP_BLUEFLAME_NEVER,
    GP_BLUEFLAME_INLINE,
    GP_BLUEFLAME_ALWAYS,
} gp_blueflame;

/* The settings table says what each field of these two means. */
typedef struct gp_adapter_spec {
    double buffer_bytes;
    uint32_t tags;
    uint32_t cqe_bytes;
    gp_blueflame blueflame;
    double latency_s;
    double message_rate_hz, qp_rate_hz, atomic_rate_hz;
    double bandwidth_bps;
    double qp_read_bps; /* 0 for no limit */
    double onload_cost_s;
} gp_adapter_spec;

typedef struct gp_host_spec {
    double memory_latency_s;
    double post_cost_s, poll_cost_s, mmio_cost_s, wakeup_latency_s;
    double mpi_cost_s, copy_rate_bps;
    double ip_packet_cost_s, ip_copy_rate_bps, ip_write_cost_s;
} gp_host_spec;

typedef struct gp_node_spec {
    gp_adapter_spec adapter;
    gp_pcie pcie;
    gp_host_spec host;
} gp_node_spec;

/* One end of a cable, as a receiver. */
typedef struct gp_hop_end {
    double buffer_bytes;   /* the whole port's; on RoCE, the pause threshold */
    double lane_blocks;    /* InfiniBand: what one virtual lane can advertise */
    double headroom_bytes; /* RoCE: room above the pause threshold */
    double forwarding_s;   /* a switch's latency; 0 at an adapter */
    bool buffer_is_guess;
} gp_hop_end;

typedef struct gp_hop {
    gp_link link;
    double length_m;
    double rate_bps; /* what packets can use: after coding, FEC and link overhead */
    double delay_s;  /* one way: the cable and FEC */
    double credit_delay_s;
    double vls;               /* data lanes on this cable; 1 on RoCE */
    bool is_long;             /* `buffer` and a range extender apply to it */
    gp_hop_end ends[GP_ENDS]; /* towards the near node, and towards the peer */
} gp_hop;

typedef struct gp_workload {
    const gp_benchmark *benchmark;
    gp_pattern pattern;
    gp_opcode verb;
    uint32_t size_bytes;
    uint32_t qps, tx_depth, outstanding_reads, inline_bytes, cq_mod, post_list;
    double iterations;     /* per queue pair; 0 for a run that is timed, and so long */
    double rate_limit_bps; /* per queue pair; 0 for none */
    bool bidirectional, uses_events;
    uint32_t eager_limit_bytes, ip_mtu_bytes, tcp_window_bytes;
} gp_workload;

typedef struct gp_system {
    gp_settings settings; /* every one that applies, at both ends, with its origin */
    gp_workload work;
    gp_link link;
    gp_protocol protocol;
    gp_framing framing;
    double data_rate_bps; /* after coding and FEC, or `link-rate`; before link overhead */
    gp_node_spec nodes[GP_ENDS];
    gp_hop hops[GP_MAX_HOPS]; /* from the near node to the peer */
    size_t hop_count, longest_hop;
} gp_system;

/* Fills in all that `given` leaves open, from the profile, the catalogue and the defaults, and
 * refuses what is impossible. To ask "what if", change a copy of `given` and resolve that: the
 * resolved settings would pin every part's parameters. `warnings` may be NULL. */
gp_status gp_system_resolve(const gp_basis *basis, const gp_settings *given, gp_system *system,
                            gp_warnings *warnings, gp_error *error);

/* The end whose memory the data leaves: the peer for reads and atomics, else the near end. */
int gp_system_source_end(const gp_system *system);

/* Specified for fibre (NVIDIA's cabling guide); for copper, the middle of the quoted range. */
#define GP_FIBRE_S_PER_M 5.0e-9
#define GP_COPPER_S_PER_M 4.5e-9

/* False if the link is a mere assumption, so that no verdict can be relied on. */
bool gp_link_is_known(const gp_system *system);

#endif
