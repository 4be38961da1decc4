/* The one table of settings. It drives flags, files, columns, sweeps, the fit and the manual. */
#ifndef GP_MODEL_SETTINGS_SETTING_TABLE_H
#define GP_MODEL_SETTINGS_SETTING_TABLE_H

#include "model/hardware/specs.h"

typedef enum gp_setting {
    /* The run. */
    GP_SET_BENCHMARK,
    GP_SET_SIZE,
    GP_SET_TRANSPORT,
    GP_SET_MTU,
    GP_SET_QPS,
    GP_SET_PROCESSES,
    GP_SET_TX_DEPTH,
    GP_SET_OUTSTANDING_READS,
    GP_SET_INLINE,
    GP_SET_CQ_MOD,
    GP_SET_POST_LIST,
    GP_SET_ITERATIONS,
    GP_SET_BIDIRECTIONAL,
    GP_SET_EVENTS,
    GP_SET_EAGER_LIMIT,
    GP_SET_IPOIB,
    GP_SET_IP_MTU,
    GP_SET_TCP_WINDOW,
    GP_SET_NODES,
    GP_SET_ALGORITHM,
    GP_SET_NCCL_PROTOCOL,
    GP_SET_NCCL_CHANNELS,
    GP_SET_SHARP,
    GP_SET_PXN,
    GP_SET_COLLECTIVE_METHOD,
    GP_SET_NODE_ORDER,
    /* The path. */
    GP_SET_LINK,
    GP_SET_LINK_RATE,
    GP_SET_RATE_LIMIT,
    GP_SET_ROCE,
    GP_SET_FEC,
    GP_SET_CABLE,
    GP_SET_MEDIUM,
    GP_SET_SWITCHES,
    GP_SET_SWITCH,
    GP_SET_ROUTING,
    GP_SET_OVERSUBSCRIPTION,
    GP_SET_VLS,
    GP_SET_BUFFER,
    GP_SET_CREDIT_LIMIT,
    GP_SET_PFC_HEADROOM,
    GP_SET_PACKET_OVERHEAD,
    GP_SET_PFC,
    GP_SET_CONGESTION_CONTROL,
    GP_SET_DCQCN_START,
    GP_SET_LOSS,
    GP_SET_BIT_ERROR_RATE,
    GP_SET_LOSS_SPACING,
    GP_SET_RECOVERY,
    GP_SET_ACK_TIMEOUT,
    GP_SET_RETRY_COUNT,
    GP_SET_LINK_OVERHEAD,
    GP_SET_SWITCH_LINK,
    GP_SET_SWITCH_ETHERNET,
    GP_SET_SWITCH_LATENCY,
    GP_SET_SWITCH_PAM4_LATENCY,
    GP_SET_SWITCH_BUFFER,
    GP_SET_SWITCH_EXTENDS,
    GP_SET_SWITCH_REACH,
    GP_SET_CREDIT_DELAY,
    GP_SET_SWITCH_PORTS,
    GP_SET_SWITCH_SPLIT_PORTS,
    GP_SET_SWITCH_SHARED_BUFFER,
    GP_SET_SWITCH_ALPHA,
    GP_SET_SWITCH_HEADROOM,
    GP_SET_SWITCH_HEADROOM_SLOPE,
    GP_SET_ECN_MIN,
    GP_SET_ECN_MAX,
    GP_SET_ECN_PROBABILITY,
    /* Each end: these also have a "peer-" form. */
    GP_SET_HCA,
    GP_SET_HOST,
    GP_SET_PCIE,
    GP_SET_MPS,
    GP_SET_MRRS,
    GP_SET_NUMA_NODE,
    GP_SET_SERVER,
    GP_SET_ADAPTERS,
    GP_SET_PORTS,
    GP_SET_PCIE_LINKS,
    GP_SET_GPU,
    GP_SET_GPUS,
    GP_SET_MEMORY,
    GP_SET_PLACEMENT,
    GP_SET_GPUDIRECT,
    GP_SET_ACS,
    GP_SET_RELAXED_ORDERING,
    GP_SET_HCA_LINK,
    GP_SET_HCA_ETHERNET,
    GP_SET_HCA_PCIE,
    GP_SET_HCA_PCIE_LINKS,
    GP_SET_HCA_PORTS,
    GP_SET_HCA_TOTAL_RATE,
    GP_SET_HCA_OUT_OF_ORDER,
    GP_SET_HCA_MTU,
    GP_SET_HCA_VLS,
    GP_SET_HCA_READS,
    GP_SET_HCA_BUFFER,
    GP_SET_HCA_TAGS,
    GP_SET_HCA_CQE,
    GP_SET_HCA_BLUEFLAME,
    GP_SET_HCA_INLINE,
    GP_SET_HCA_MPI_POST_SHARE,
    GP_SET_HCA_LATENCY,
    GP_SET_HCA_ROCE_LATENCY,
    GP_SET_HCA_MESSAGE_RATE,
    GP_SET_HCA_QP_RATE,
    GP_SET_HCA_QP_READ_RATE,
    GP_SET_HCA_ATOMIC_RATE,
    GP_SET_HCA_BANDWIDTH,
    GP_SET_HCA_ONLOAD_COST,
    GP_SET_HCA_SELECTIVE_REPEAT,
    GP_SET_HCA_NAK_TIME,
    GP_SET_HCA_READ_NAK_TIME,
    GP_SET_HCA_RESEND_TIME,
    GP_SET_HCA_FIRST_TIMEOUT,
    GP_SET_DCQCN_CNP_INTERVAL,
    GP_SET_DCQCN_CUT_INTERVAL,
    GP_SET_DCQCN_ALPHA_INTERVAL,
    GP_SET_DCQCN_ALPHA_GAIN,
    GP_SET_DCQCN_INCREASE_INTERVAL,
    GP_SET_DCQCN_INCREASE_BYTES,
    GP_SET_DCQCN_FAST_STEPS,
    GP_SET_DCQCN_INCREASE,
    GP_SET_DCQCN_HYPER_INCREASE,
    GP_SET_DCQCN_MIN_RATE,
    GP_SET_COMPLETION_SIZE,
    GP_SET_TLP_GAP,
    GP_SET_MEMORY_LATENCY,
    GP_SET_POST_COST,
    GP_SET_POLL_COST,
    GP_SET_MMIO_COST,
    GP_SET_DOORBELL_COST,
    GP_SET_RECEIVE_COST,
    GP_SET_WAKEUP_LATENCY,
    GP_SET_MPI_COST,
    GP_SET_COPY_RATE,
    GP_SET_IP_PACKET_COST,
    GP_SET_IP_COPY_RATE,
    GP_SET_IP_WRITE_COST,
    GP_SET_SOCKETS,
    GP_SET_SOCKET_RATE,
    GP_SET_SOCKET_LATENCY,
    GP_SET_P2P_READ_RATE,
    GP_SET_P2P_WRITE_RATE,
    GP_SET_P2P_FAR_READ_RATE,
    GP_SET_P2P_FAR_WRITE_RATE,
    GP_SET_ORDERED_WRITE_RATE,
    GP_SET_SERVER_ADAPTERS,
    GP_SET_SERVER_GPUS,
    GP_SET_SERVER_ADAPTERS_PER_SWITCH,
    GP_SET_SERVER_UPLINK,
    GP_SET_SERVER_SWITCH_LATENCY,
    GP_SET_SERVER_PLACEMENT,
    GP_SET_SERVER_NVLINK,
    GP_SET_GPU_PCIE,
    GP_SET_GPU_MEMORY_LATENCY,
    GP_SET_GPU_COPY_COST,
    GP_SET_GPU_SHARES_MEMORY,
    GP_SET_GPU_NVLINK_RATE,
    GP_SET_GPU_NVLS_RATE,
    GP_SET_GPU_CHANNEL_RATE,
    GP_SET_GPU_HOST_CHANNEL_RATE,
    GP_SET_GPU_PEER_CHANNEL_RATE,
    GP_SET_GPU_LAUNCH_TIME,
    GP_SET_GPU_STEP_TIME,
    GP_SET_GPU_PROXY_TIME,
    GP_SET_GPU_NVLS_TIME,
    GP_SET_GPU_TREE_IDLE,
    GP_SET_GPU_ALLTOALL_IDLE,
    GP_SET_PEER, /* GP_SET_PEER onwards repeats GP_SET_HCA onwards for the far end */
    GP_SETTING_COUNT = GP_SET_PEER + (GP_SET_PEER - GP_SET_HCA),
} gp_setting;

/* The choices of `memory`. */
enum { GP_HOST_MEMORY, GP_GPU_MEMORY };

/* The choices of `collective-method`, `node-order` and `server-nvlink`. */
enum { GP_BY_PIPELINE, GP_BY_EVERY_PACKET };
enum { GP_PACKED_NODES, GP_SCATTERED_NODES };
enum { GP_NO_NVLINK, GP_NVLINK_MESH, GP_NVLINK_SWITCH };

/* The choices of `congestion-control`, `dcqcn-start`, `loss-spacing` and `recovery`. */
enum { GP_NO_CONGESTION_CONTROL, GP_DCQCN };
enum { GP_FAIR_START, GP_LINE_RATE_START };
enum { GP_EVEN_LOSSES, GP_RANDOM_LOSSES };
enum { GP_GO_BACK_N, GP_SELECTIVE_REPEAT };

typedef enum gp_setting_kind {
    GP_KIND_QUANTITY,
    GP_KIND_POWER_OF_TWO,
    GP_KIND_CHOICE, /* the number is an index into `choices` */
    GP_KIND_YES_NO,
    GP_KIND_NAME,
    GP_KIND_LINK,
    GP_KIND_LINK_OR_RATE, /* held in bit/s */
    GP_KIND_SLOT,
    GP_KIND_LENGTHS, /* the number is the longest */
} gp_setting_kind;

/* What a setting describes. From GP_OF_LINK on they are parameters of a part of the catalogue. */
typedef enum gp_setting_group {
    GP_OF_RUN,
    GP_OF_PATH,
    GP_OF_NODE,
    GP_OF_LINK,
    GP_OF_SWITCH,
    GP_OF_ADAPTER,
    GP_OF_HOST,
    GP_OF_SERVER,
    GP_OF_GPU,
    GP_SETTING_GROUPS,
} gp_setting_group;

typedef enum gp_fitting {
    GP_FIT_NEVER,
    GP_FIT_SMOOTH,
    GP_FIT_STAIRCASE, /* throughput moves in steps, so a gradient says nothing */
} gp_fitting;

typedef struct gp_setting_row {
    const char *name;
    gp_setting_group group;
    gp_setting_kind kind;
    gp_dimension dimension;
    double minimum, maximum;
    gp_fitting fitting;
    char short_flag;
    const char *const *choices; /* ends with NULL */
    const char *fallback;       /* the default, where it is one fixed value */
    const char *example;
    const char *help;
} gp_setting_row;

/* A peer setting has the row of its near twin. */
const gp_setting_row *gp_setting_describe(gp_setting setting);

/* "mtu", "peer-pcie". */
gp_text gp_setting_name(gp_setting setting);

/* Letter case, hyphens and underscores are free. A refusal suggests the nearest name. */
gp_status gp_setting_find(const char *name, gp_setting *setting, gp_error *error);

/* Whether `name` is no setting's but so nearly one that it is probably a slip for `meant`. */
bool gp_setting_is_misspelt(const char *name, gp_setting *meant);

const char *gp_setting_group_title(gp_setting_group group);

/* The twin of a setting at one end; settings that have no "peer-" form are their own twin. */
static inline gp_setting gp_setting_at(gp_setting setting, int end)
{
    const int distance = GP_SET_PEER - GP_SET_HCA;
    const int near = setting >= GP_SET_PEER ? (int)setting - distance : (int)setting;
    return (gp_setting)(near >= GP_SET_HCA && end == GP_PEER ? near + distance : near);
}

/* A setting of the whole path counts as the near end's. */
static inline int gp_setting_end(gp_setting setting)
{
    return setting >= GP_SET_PEER ? GP_PEER : GP_NEAR;
}

#endif
