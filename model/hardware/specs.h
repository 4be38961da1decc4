/* Nodes and cables as plain numbers, once every setting is known. */
#ifndef GP_MODEL_HARDWARE_SPECS_H
#define GP_MODEL_HARDWARE_SPECS_H

#include "model/hardware/link.h"
#include "model/hardware/pcie.h"

/* The near end is the benchmark's client, the peer its server. */
enum { GP_NEAR, GP_PEER, GP_ENDS };

/* Up to here a cable stays within a row of racks, and its length is rarely the question. No
 * published run that counts has a longer one. */
#define GP_LONG_CABLE_M 30.0
#define GP_LONGEST_COPPER_M 5.0 /* where the medium is not given */

/* Specified for fibre (NVIDIA's cabling guide); for copper, the middle of the quoted range. */
#define GP_FIBRE_S_PER_M 5.0e-9
#define GP_COPPER_S_PER_M 4.5e-9

/* In the order of the `hca-blueflame` setting's choices. */
typedef enum gp_blueflame {
    GP_BLUEFLAME_NEVER,
    GP_BLUEFLAME_INLINE,
    GP_BLUEFLAME_ALWAYS,
} gp_blueflame;

/* In the order of the `routing` setting's choices. */
typedef enum gp_routing { GP_STATIC, GP_ECMP, GP_ADAPTIVE } gp_routing;

/* The settings table says what each field of these three means. */
typedef struct gp_dcqcn_spec {
    double cnp_interval_s, cut_interval_s, alpha_interval_s, alpha_gain;
    double increase_interval_s, increase_bytes;
    uint32_t fast_steps;
    double increase_bps, hyper_increase_bps, min_rate_bps;
} gp_dcqcn_spec;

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
    double nak_s, read_nak_s, resend_s;
    double first_timeout_s; /* 0 if every wait is the queue pair's timeout */
    gp_dcqcn_spec dcqcn;
} gp_adapter_spec;

typedef struct gp_host_spec {
    double memory_latency_s;
    double post_cost_s, poll_cost_s, mmio_cost_s, doorbell_cost_s, receive_cost_s, wakeup_latency_s;
    double mpi_cost_s, copy_rate_bps;
    double ip_packet_cost_s, ip_copy_rate_bps, ip_write_cost_s;
    double socket_rate_bps, socket_latency_s;
    double p2p_read_bps, p2p_write_bps, p2p_far_read_bps, p2p_far_write_bps;
    double ordered_write_bps; /* 0 for no limit, as with relaxed ordering */
} gp_host_spec;

enum { GP_MAX_NODE_ADAPTERS = 32, GP_MAX_ADAPTER_PORTS = 8, GP_MAX_ADAPTER_LINKS = 4 };

/* nvidia-smi's distances, nearest first: under one PCIe switch, under several, through one host
 * bridge, through two in a socket, and across sockets. */
typedef enum gp_placement { GP_PIX, GP_PXB, GP_PHB, GP_NODE, GP_SYS } gp_placement;

/* A server's PCIe tree, as far as it is in use. Adapters fill switches and sockets in order. */
typedef struct gp_server_spec {
    uint32_t sockets, adapters;
    uint32_t ports, pcie_links;   /* of each adapter */
    uint32_t adapters_per_switch; /* 0 if each is on a root port */
    uint32_t adapters_per_socket;
    gp_slot uplink;
    double switch_latency_s;
    bool has_acs;
} gp_server_spec;

/* Where the benchmark's data is. */
typedef struct gp_buffer_spec {
    gp_placement placement;
    uint32_t gpus;  /* 0 for host memory */
    bool is_staged; /* it is copied between the GPU and host memory, for want of GPUDirect */
    gp_slot gpu_slot;
    double gpu_latency_s;
    double copy_cost_s; /* for each message; 0 unless it is staged */
} gp_buffer_spec;

typedef struct gp_node_spec {
    gp_adapter_spec adapter;
    gp_pcie pcie; /* of each of an adapter's links */
    gp_host_spec host;
    gp_server_spec server;
    gp_buffer_spec buffer;
} gp_node_spec;

static inline bool gp_crosses_root_complex(const gp_node_spec *node)
{
    const gp_buffer_spec *buffer = &node->buffer;
    return buffer->gpus && !buffer->is_staged &&
           (buffer->placement > GP_PXB || node->server.has_acs);
}

/* The first three are the `algorithm` setting's choices. Sendrecv and alltoall are direct. */
typedef enum gp_algorithm {
    GP_RING,
    GP_TREE,
    GP_NVLS_TREE,
    GP_SHARP,
    GP_DIRECT,
    GP_ALGORITHMS
} gp_algorithm;

static inline bool gp_algorithm_is_tree(gp_algorithm algorithm)
{
    return algorithm == GP_TREE || algorithm == GP_NVLS_TREE;
}

/* In the order of the `nccl-protocol` setting's choices. */
typedef enum gp_nccl_protocol {
    GP_NCCL_LL,
    GP_NCCL_LL128,
    GP_NCCL_SIMPLE,
    GP_NCCL_PROTOCOLS
} gp_nccl_protocol;

/* How a collective runs. The settings table says what the rates and times mean. */
typedef struct gp_collective_spec {
    gp_algorithm algorithm;
    gp_nccl_protocol protocol;
    uint32_t channels;
    bool has_nvlink, has_ll128, has_sharp, uses_pxn, is_scattered, runs_whole;
    double local_bps; /* from one GPU to the others of its node: by NVLink, or else PCIe */
    double nvls_bps;  /* 0 without NVLS */
    double channel_bps, peer_channel_bps;
    double launch_s, step_s, proxy_s, nvls_s;
    double tree_idle, alltoall_idle;
} gp_collective_spec;

/* One end of a cable, as a receiver. */
typedef struct gp_hop_end {
    double buffer_bytes;   /* the whole port's; on RoCE, the pause threshold */
    double lane_blocks;    /* InfiniBand: what one virtual lane can advertise */
    double headroom_bytes; /* RoCE: room above the pause threshold */
    double shared_bytes;   /* RoCE: what headroom leaves of its switch's shared buffer; or 0 */
    double forwarding_s;   /* a switch's latency; 0 at an adapter */
    bool buffer_is_guess;
    bool may_overflow; /* RoCE: it has no PFC, or too little headroom */
} gp_hop_end;

typedef struct gp_hop {
    gp_link link;
    double length_m;
    double rate_bps; /* what packets can use: after coding, FEC and link overhead */
    double delay_s;  /* one way: the cable and FEC */
    double credit_delay_s;
    double vls;   /* data lanes on this cable; 1 on RoCE */
    bool is_long; /* `buffer`, `pfc-headroom`, `loss` and a range extender apply to it */
    gp_hop_end ends[GP_ENDS]; /* towards the near node, and towards the peer */
} gp_hop;

/* What a set-up's Ethernet ports do when their queues grow. */
typedef struct gp_congestion_spec {
    bool has_pfc, uses_dcqcn, starts_fairly;
    double alpha; /* of the shared buffers */
    double ecn_min_bytes, ecn_max_bytes, ecn_probability;
} gp_congestion_spec;

/* What the long cables lose, and what queue pairs do about that and about overflow. */
typedef struct gp_loss_spec {
    double packet_share, bit_error_rate;
    double boost;      /* the simulator's: even losses come this many times more often; else 1 */
    bool may_overflow; /* some buffer does */
    bool is_random, is_selective;
    double ack_timeout_s;
    uint32_t retry_count;
} gp_loss_spec;

static inline bool gp_cable_loses(const gp_loss_spec *loss)
{
    return loss->packet_share > 0 || loss->bit_error_rate > 0;
}

static inline bool gp_may_lose(const gp_loss_spec *loss)
{
    return gp_cable_loses(loss) || loss->may_overflow;
}

#endif
