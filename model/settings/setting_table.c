#include "model/settings/setting_table.h"

#include <string.h>

#include "model/base/names.h"

#define KIB 1024.0
#define GIB (1024.0 * 1024.0 * KIB)

#define RANGE(unit, low, high) .dimension = (unit), .minimum = (low), .maximum = (high)
#define POWER_OF_TWO(low, high) .kind = GP_KIND_POWER_OF_TWO, RANGE(GP_BYTES, low, high)
#define CHOICE(...)                                                                                \
    .kind = GP_KIND_CHOICE, .choices = (const char *const[])                                       \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
#define PLACEMENTS CHOICE("PIX", "PXB", "PHB", "NODE", "SYS")
#define SMOOTH .fitting = GP_FIT_SMOOTH
#define STAIRCASE .fitting = GP_FIT_STAIRCASE

/* clang-format off */
static const gp_setting_row ROWS[GP_SET_PEER] = {
    [GP_SET_BENCHMARK] = {"benchmark", GP_OF_RUN, GP_KIND_NAME, .fallback = "ib_write_bw",
        .example = "ib_read_bw", .help = "the tool whose result is predicted; it supplies the run's other defaults"},
    [GP_SET_SIZE] = {"size", GP_OF_RUN, RANGE(GP_BYTES, 1, 256 * GIB), .short_flag = 's',
        .example = "64KiB", .help = "message size, or a collective's as nccl-tests prints it; a message is at most 2GiB"},
    [GP_SET_TRANSPORT] = {"transport", GP_OF_RUN, CHOICE("rc", "uc", "ud"), .short_flag = 'c',
        .example = "rc", .help = "reliable, unreliable connected, or datagram"},
    [GP_SET_MTU] = {"mtu", GP_OF_RUN, POWER_OF_TWO(256, 4096), .short_flag = 'm',
        .example = "2048", .help = "payload per packet; absent: the benchmark's, else the adapter's, and 1024 on RoCE"},
    [GP_SET_QPS] = {"qps", GP_OF_RUN, RANGE(GP_WHOLE, 1, 16384), .short_flag = 'q', .fallback = "1",
        .example = "4", .help = "queue pairs of each process"},
    [GP_SET_PROCESSES] = {"processes", GP_OF_RUN, RANGE(GP_WHOLE, 1, 1024), .fallback = "1",
        .example = "8", .help = "processes on each node, each posting from its own core, and summed; absent: one, or without qps one verbs or TCP test for each adapter"},
    [GP_SET_TX_DEPTH] = {"tx-depth", GP_OF_RUN, RANGE(GP_WHOLE, 1, 65536), .short_flag = 't',
        .example = "128", .help = "messages posted and not yet completed, per queue pair"},
    [GP_SET_OUTSTANDING_READS] = {"outstanding-reads", GP_OF_RUN, RANGE(GP_WHOLE, 1, 255), .short_flag = 'o',
        .example = "16", .help = "reads or atomics in flight per queue pair; absent: the adapter's most"},
    [GP_SET_INLINE] = {"inline", GP_OF_RUN, RANGE(GP_BYTES, 0, 1024), .short_flag = 'I',
        .example = "220", .help = "largest message that travels inside its work request"},
    [GP_SET_CQ_MOD] = {"cq-mod", GP_OF_RUN, RANGE(GP_WHOLE, 1, 1024),
        .example = "100", .help = "messages per completion"},
    [GP_SET_POST_LIST] = {"post-list", GP_OF_RUN, RANGE(GP_WHOLE, 1, 1024), .fallback = "1",
        .example = "16", .help = "messages per call and doorbell"},
    [GP_SET_ITERATIONS] = {"iterations", GP_OF_RUN, RANGE(GP_WHOLE, 1, 1e12),
        .example = "5000", .help = "messages per queue pair; a short run averages in its start and end"},
    [GP_SET_BIDIRECTIONAL] = {"bidirectional", GP_OF_RUN, GP_KIND_YES_NO, .short_flag = 'b', .fallback = "no",
        .example = "yes", .help = "send both ways at once, and count both"},
    [GP_SET_EVENTS] = {"events", GP_OF_RUN, GP_KIND_YES_NO, .fallback = "no",
        .example = "yes", .help = "sleep until a completion instead of polling, as qperf does"},
    [GP_SET_EAGER_LIMIT] = {"eager-limit", GP_OF_RUN, RANGE(GP_BYTES, 0, 1024 * KIB), STAIRCASE, .fallback = "12KiB",
        .example = "16KiB", .help = "largest MPI message that is copied and sent without a rendezvous"},
    [GP_SET_IPOIB] = {"ipoib", GP_OF_RUN, CHOICE("connected", "datagram"),
        .example = "connected", .help = "IP over InfiniBand mode, for netperf and iperf; absent: datagram, unless ip-mtu needs more"},
    [GP_SET_IP_MTU] = {"ip-mtu", GP_OF_RUN, RANGE(GP_BYTES, 128, 65520),
        .example = "65520", .help = "the IP interface's MTU; absent: 65520 connected, 2044 datagram"},
    [GP_SET_TCP_WINDOW] = {"tcp-window", GP_OF_RUN, RANGE(GP_BYTES, 4 * KIB, GIB), .fallback = "3MiB",
        .example = "16MiB", .help = "unacknowledged TCP bytes; the default is where Linux stops tuning"},
    [GP_SET_NODES] = {"nodes", GP_OF_RUN, RANGE(GP_WHOLE, 1, 32768), .fallback = "2",
        .example = "32", .help = "nodes that take part in a collective, on a rail-aligned fat tree that is sized for them"},
    [GP_SET_ALGORITHM] = {"algorithm", GP_OF_RUN, CHOICE("ring", "tree", "nvls-tree"),
        .example = "ring", .help = "all-reduce's algorithm (NCCL_ALGO); absent: what NCCL would choose"},
    [GP_SET_NCCL_PROTOCOL] = {"nccl-protocol", GP_OF_RUN, CHOICE("ll", "ll128", "simple"),
        .example = "simple", .help = "how GPUs signal that data has come (NCCL_PROTO); absent: what NCCL would choose"},
    [GP_SET_NCCL_CHANNELS] = {"nccl-channels", GP_OF_RUN, RANGE(GP_WHOLE, 1, 128),
        .example = "32", .help = "a collective's rings or trees, or the channels to each far peer of sendrecv and alltoall; absent: NCCL's usual"},
    [GP_SET_SHARP] = {"sharp", GP_OF_RUN, GP_KIND_YES_NO, .fallback = "no",
        .example = "yes", .help = "InfiniBand switches may reduce an all-reduce's data (NCCL_COLLNET_ENABLE)"},
    [GP_SET_PXN] = {"pxn", GP_OF_RUN, GP_KIND_YES_NO, .fallback = "yes",
        .example = "no", .help = "data for another rail crosses NVLink first, and not the spines"},
    [GP_SET_COLLECTIVE_METHOD] = {"collective-method", GP_OF_RUN, CHOICE("pipeline", "packets"), .fallback = "pipeline",
        .example = "packets", .help = "extend a few steps to the whole collective, or simulate every packet of a small one"},
    [GP_SET_NODE_ORDER] = {"node-order", GP_OF_RUN, CHOICE("packed", "scattered"), .fallback = "packed",
        .example = "scattered", .help = "whether a collective's neighbouring ranks are on neighbouring nodes, or anywhere"},

    [GP_SET_LINK] = {"link", GP_OF_PATH, GP_KIND_LINK,
        .example = "HDR", .help = "QDR, 4xQDR, 2xHDR, HDR100, 100GbE and so on; absent: the fastest that all the named hardware runs"},
    [GP_SET_LINK_RATE] = {"link-rate", GP_OF_PATH, RANGE(GP_BIT_RATE, 1e5, 1e13), SMOOTH,
        .example = "2Mb/s", .help = "a data rate that replaces the link's"},
    [GP_SET_RATE_LIMIT] = {"rate-limit", GP_OF_PATH, GP_KIND_LINK_OR_RATE, RANGE(GP_BIT_RATE, 1e5, 1e13), SMOOTH,
        .example = "4xSDR", .help = "each queue pair's static rate, as a link or a data rate"},
    [GP_SET_ROCE] = {"roce", GP_OF_PATH, CHOICE("v1", "v2"), .fallback = "v2",
        .example = "v2", .help = "RoCE version, on an Ethernet link"},
    [GP_SET_FEC] = {"fec", GP_OF_PATH, CHOICE("none", "firecode", "rs528", "rs544", "rs272", "rs271"), .fallback = "none",
        .example = "rs528", .help = "forward error correction; absent: the link's usual"},
    [GP_SET_CABLE] = {"cable", GP_OF_PATH, GP_KIND_LENGTHS, RANGE(GP_METRES, 0, 4e7), SMOOTH, .fallback = "3m",
        .example = "5m,200m,5m", .help = "lengths in path order; one length is the longest hop, and the others are short"},
    [GP_SET_MEDIUM] = {"medium", GP_OF_PATH, CHOICE("copper", "fibre"),
        .example = "fibre", .help = "what the cables are; absent: copper up to 5 m, fibre beyond"},
    [GP_SET_SWITCHES] = {"switches", GP_OF_PATH, RANGE(GP_WHOLE, 0, 15),
        .example = "3", .help = "switches on the path; absent: one between each two cables, or one, or two if the cable's type needs them"},
    [GP_SET_SWITCH] = {"switch", GP_OF_PATH, GP_KIND_NAME,
        .example = "quantum", .help = "a switch of the catalogue, or extender; absent: one of the link's generation"},
    [GP_SET_ROUTING] = {"routing", GP_OF_PATH, CHOICE("static", "ecmp", "adaptive"),
        .example = "ecmp", .help = "how a fabric's switches choose among equal routes: by destination, by queue pair, or for each packet by load; absent: as the switches are shipped"},
    [GP_SET_OVERSUBSCRIPTION] = {"oversubscription", GP_OF_PATH, RANGE(GP_NUMBER, 1, 64), .fallback = "1",
        .example = "2", .help = "a leaf's ports to nodes for each port to a spine, in the fat tree that nodes sizes"},
    [GP_SET_VLS] = {"vls", GP_OF_PATH, RANGE(GP_WHOLE, 1, 15), STAIRCASE,
        .example = "8", .help = "data virtual lanes, which share each buffer; absent: the lesser of each cable's two ends, lowered until two packets fit"},
    [GP_SET_BUFFER] = {"buffer", GP_OF_PATH, RANGE(GP_BYTES, 64, 64 * GIB), STAIRCASE,
        .example = "64KiB", .help = "receive buffer per port on the longest hop"},
    [GP_SET_CREDIT_LIMIT] = {"credit-limit", GP_OF_PATH, RANGE(GP_WHOLE, 1, GIB), STAIRCASE, .fallback = "2048",
        .example = "2048", .help = "64-byte blocks that one virtual lane can advertise"},
    [GP_SET_PFC_HEADROOM] = {"pfc-headroom", GP_OF_PATH, RANGE(GP_BYTES, 0, 64 * GIB),
        .example = "256KiB", .help = "room above the pause threshold on the longest hop, on RoCE; absent: what a switch reserves for 300 m, and ConnectX for 7 m"},
    [GP_SET_PACKET_OVERHEAD] = {"packet-overhead", GP_OF_PATH, RANGE(GP_BYTES, 0, 1024), STAIRCASE,
        .example = "86", .help = "bytes on every packet, in place of the protocol's 28, 82 or 94"},
    [GP_SET_PFC] = {"pfc", GP_OF_PATH, GP_KIND_YES_NO, .fallback = "yes",
        .example = "no", .help = "on RoCE, a full buffer pauses the sender; if not, it drops packets"},
    [GP_SET_CONGESTION_CONTROL] = {"congestion-control", GP_OF_PATH, CHOICE("none", "dcqcn"), .fallback = "none",
        .example = "dcqcn", .help = "on RoCE v2, whether switches mark packets with ECN and senders slow down"},
    [GP_SET_DCQCN_START] = {"dcqcn-start", GP_OF_PATH, CHOICE("fair", "line-rate"), .fallback = "fair",
        .example = "line-rate", .help = "where a fabric's queue pairs start: at the fair shares that DCQCN takes seconds to reach, or as real ones do"},
    [GP_SET_LOSS] = {"loss", GP_OF_PATH, RANGE(GP_SHARE, 0, 1), SMOOTH,
        .example = "1e-4", .help = "share of packets that the longest hop loses, each way"},
    [GP_SET_BIT_ERROR_RATE] = {"bit-error-rate", GP_OF_PATH, RANGE(GP_NUMBER, 0, 1), SMOOTH,
        .example = "1e-12", .help = "share of bits on the longest hop that are still wrong after FEC; each loses its packet"},
    [GP_SET_LOSS_SPACING] = {"loss-spacing", GP_OF_PATH, CHOICE("even", "random"), .fallback = "even",
        .example = "random", .help = "even gives the mean effect of random losses quickly; random draws each, and needs many packets"},
    [GP_SET_RECOVERY] = {"recovery", GP_OF_PATH, CHOICE("go-back-n", "selective"), .fallback = "go-back-n",
        .example = "selective", .help = "whether a sender repeats everything from a lost packet on, or only that packet"},
    [GP_SET_ACK_TIMEOUT] = {"ack-timeout", GP_OF_PATH, RANGE(GP_SECONDS, 8e-6, 9000), .fallback = "67.108864ms",
        .example = "1ms", .help = "a queue pair's wait before it sends again unasked; perftest's -u N gives 4.096us times 2^N"},
    [GP_SET_RETRY_COUNT] = {"retry-count", GP_OF_PATH, RANGE(GP_WHOLE, 0, 7), .fallback = "7",
        .example = "7", .help = "how often a queue pair sends one packet again before it fails"},

    [GP_SET_LINK_OVERHEAD] = {"link-overhead", GP_OF_LINK, RANGE(GP_SHARE, 0, 0.9), SMOOTH, .fallback = "0",
        .example = "1%", .help = "share of the link lost to retransmission and the like"},
    [GP_SET_SWITCH_LINK] = {"switch-link", GP_OF_SWITCH, GP_KIND_LINK,
        .example = "HDR", .help = "the switch's fastest InfiniBand link"},
    [GP_SET_SWITCH_ETHERNET] = {"switch-ethernet", GP_OF_SWITCH, GP_KIND_LINK,
        .example = "400GbE", .help = "the switch's fastest Ethernet link"},
    [GP_SET_SWITCH_LATENCY] = {"switch-latency", GP_OF_SWITCH, RANGE(GP_SECONDS, 0, 1e-3), SMOOTH,
        .example = "100ns", .help = "from a packet's first byte in to its first byte out"},
    [GP_SET_SWITCH_PAM4_LATENCY] = {"switch-pam4-latency", GP_OF_SWITCH, RANGE(GP_SECONDS, 0, 1e-3),
        .example = "800ns", .help = "the same from 200GbE on, unless switch-latency is given"},
    [GP_SET_SWITCH_BUFFER] = {"switch-buffer", GP_OF_SWITCH, RANGE(GP_BYTES, 64, 64 * GIB), STAIRCASE,
        .example = "64000", .help = "a switch's receive buffer per port; on RoCE, the most that a port holds before it pauses"},
    [GP_SET_SWITCH_EXTENDS] = {"switch-extends", GP_OF_SWITCH, GP_KIND_YES_NO, .fallback = "no",
        .example = "yes", .help = "a range extender: the longest hop has its own flow control, with buffers sized to the cable"},
    [GP_SET_SWITCH_REACH] = {"switch-reach", GP_OF_SWITCH, RANGE(GP_METRES, 1, 4e7),
        .example = "40km", .help = "the longest cable that a range extender is made for"},
    [GP_SET_CREDIT_DELAY] = {"credit-delay", GP_OF_SWITCH, RANGE(GP_SECONDS, 0, 1e-3), SMOOTH,
        .example = "50ns", .help = "time to issue a credit update or pause and act on it, beyond its flight"},
    [GP_SET_SWITCH_PORTS] = {"switch-ports", GP_OF_SWITCH, RANGE(GP_WHOLE, 2, 1024),
        .example = "64", .help = "the switch's ports at its fastest link"},
    [GP_SET_SWITCH_SPLIT_PORTS] = {"switch-split-ports", GP_OF_SWITCH, RANGE(GP_WHOLE, 2, 1024),
        .example = "128", .help = "the most ports that those can be split into, for slower links"},
    [GP_SET_SWITCH_SHARED_BUFFER] = {"switch-shared-buffer", GP_OF_SWITCH, RANGE(GP_BYTES, 64 * KIB, 1024 * GIB),
        .example = "64MiB", .help = "the buffer that an Ethernet switch's ports share, and take their headroom from"},
    [GP_SET_SWITCH_ALPHA] = {"switch-alpha", GP_OF_SWITCH, RANGE(GP_NUMBER, 1.0 / 256, 128), .fallback = "1",
        .example = "0.125", .help = "a port may hold this many times what is free of the shared buffer"},
    [GP_SET_SWITCH_HEADROOM] = {"switch-headroom", GP_OF_SWITCH, RANGE(GP_BYTES, 0, GIB),
        .example = "32KiB", .help = "the PFC headroom that the switch's maker sets for a cable of no length"},
    [GP_SET_SWITCH_HEADROOM_SLOPE] = {"switch-headroom-slope", GP_OF_SWITCH, RANGE(GP_NUMBER, 1, 10), .fallback = "1",
        .example = "2.3", .help = "what it adds for each byte of a cable's round trip, as small packets waste buffer"},
    [GP_SET_ECN_MIN] = {"ecn-min", GP_OF_SWITCH, RANGE(GP_BYTES, 0, 64 * GIB), .fallback = "150000",
        .example = "400KiB", .help = "the output queue at which a switch begins to mark packets (Kmin)"},
    [GP_SET_ECN_MAX] = {"ecn-max", GP_OF_SWITCH, RANGE(GP_BYTES, 0, 64 * GIB), .fallback = "1500000",
        .example = "1600KiB", .help = "the queue above which it marks all (Kmax)"},
    [GP_SET_ECN_PROBABILITY] = {"ecn-probability", GP_OF_SWITCH, RANGE(GP_SHARE, 0, 1), .fallback = "100%",
        .example = "20%", .help = "the share that it marks just below ecn-max (Pmax)"},

    [GP_SET_HCA] = {"hca", GP_OF_NODE, GP_KIND_NAME,
        .example = "connectx-6", .help = "an adapter of the catalogue; absent: a typical one of the link's generation"},
    [GP_SET_HOST] = {"host", GP_OF_NODE, GP_KIND_NAME,
        .example = "intel-5000", .help = "a host of the catalogue; absent: typical of the slot's generation"},
    [GP_SET_PCIE] = {"pcie", GP_OF_NODE, GP_KIND_SLOT,
        .example = "gen3x8", .help = "the slot, or only gen3 or x8; it trains to the lesser of slot and adapter"},
    [GP_SET_MPS] = {"mps", GP_OF_NODE, POWER_OF_TWO(128, 4096), STAIRCASE,
        .example = "256", .help = "PCIe maximum payload size; absent: the host's usual"},
    [GP_SET_MRRS] = {"mrrs", GP_OF_NODE, POWER_OF_TWO(128, 4096), STAIRCASE, .fallback = "512",
        .example = "4096", .help = "PCIe maximum read request size"},
    [GP_SET_NUMA_NODE] = {"numa-node", GP_OF_NODE, RANGE(GP_WHOLE, 0, 1023),
        .example = "0", .help = "the adapter's NUMA node, for the record; placement says where the buffer is"},
    [GP_SET_SERVER] = {"server", GP_OF_NODE, GP_KIND_NAME,
        .example = "hgx-h100", .help = "a layout of the catalogue, or a file with the topology from hwloc, NCCL, nvidia-smi or lspci; absent: the GPU's usual server, or each adapter on a root port"},
    [GP_SET_ADAPTERS] = {"adapters", GP_OF_NODE, RANGE(GP_WHOLE, 1, GP_MAX_NODE_ADAPTERS), .fallback = "1",
        .example = "8", .help = "adapters in use, from the server's first on"},
    [GP_SET_PORTS] = {"ports", GP_OF_NODE, RANGE(GP_WHOLE, 1, GP_MAX_ADAPTER_PORTS), .fallback = "1",
        .example = "2", .help = "ports in use on each adapter; queue pairs are dealt to them in turn, as on a bond"},
    [GP_SET_PCIE_LINKS] = {"pcie-links", GP_OF_NODE, RANGE(GP_WHOLE, 1, GP_MAX_ADAPTER_LINKS), .fallback = "1",
        .example = "2", .help = "PCIe links of each adapter, as with Socket Direct; pcie describes one"},
    [GP_SET_GPU] = {"gpu", GP_OF_NODE, GP_KIND_NAME,
        .example = "h100", .help = "a GPU of the catalogue"},
    [GP_SET_GPUS] = {"gpus", GP_OF_NODE, RANGE(GP_WHOLE, 1, 72),
        .example = "8", .help = "GPUs in use; absent: one for each adapter"},
    [GP_SET_MEMORY] = {"memory", GP_OF_NODE, CHOICE("host", "gpu"), .fallback = "host",
        .example = "gpu", .help = "where the buffer is"},
    [GP_SET_PLACEMENT] = {"placement", GP_OF_NODE, PLACEMENTS,
        .example = "SYS", .help = "the buffer's distance from the adapter, as nvidia-smi topo names it; for host memory, SYS is the other socket; absent: the server's best"},
    [GP_SET_GPUDIRECT] = {"gpudirect", GP_OF_NODE, GP_KIND_YES_NO, .fallback = "yes",
        .example = "no", .help = "the adapter reaches GPU memory itself; if not, data is copied through host memory"},
    [GP_SET_ACS] = {"acs", GP_OF_NODE, GP_KIND_YES_NO, .fallback = "no",
        .example = "yes", .help = "PCIe switches send traffic between a GPU and an adapter up through the root complex"},
    [GP_SET_RELAXED_ORDERING] = {"relaxed-ordering", GP_OF_NODE, GP_KIND_YES_NO, .fallback = "yes",
        .example = "no", .help = "the adapter's writes to memory may pass one another"},

    [GP_SET_HCA_LINK] = {"hca-link", GP_OF_ADAPTER, GP_KIND_LINK,
        .example = "HDR", .help = "the adapter's fastest InfiniBand link"},
    [GP_SET_HCA_ETHERNET] = {"hca-ethernet", GP_OF_ADAPTER, GP_KIND_LINK,
        .example = "200GbE", .help = "the adapter's fastest RoCE link"},
    [GP_SET_HCA_PCIE] = {"hca-pcie", GP_OF_ADAPTER, GP_KIND_SLOT,
        .example = "gen4x16", .help = "the best slot that the adapter can use"},
    [GP_SET_HCA_PCIE_LINKS] = {"hca-pcie-links", GP_OF_ADAPTER, RANGE(GP_WHOLE, 1, GP_MAX_ADAPTER_LINKS),
        .example = "2", .help = "the most PCIe links that a model of the adapter has"},
    [GP_SET_HCA_PORTS] = {"hca-ports", GP_OF_ADAPTER, RANGE(GP_WHOLE, 1, GP_MAX_ADAPTER_PORTS),
        .example = "2", .help = "the most ports that a model of the adapter has"},
    [GP_SET_HCA_TOTAL_RATE] = {"hca-total-rate", GP_OF_ADAPTER, RANGE(GP_BIT_RATE, 1e6, 1e14),
        .example = "400Gb/s", .help = "the most that the adapter's ports are sold as, together"},
    [GP_SET_HCA_OUT_OF_ORDER] = {"hca-out-of-order", GP_OF_ADAPTER, GP_KIND_YES_NO,
        .example = "yes", .help = "the adapter takes packets out of order, as adaptive routing needs"},
    [GP_SET_HCA_MTU] = {"hca-mtu", GP_OF_ADAPTER, POWER_OF_TWO(256, 4096),
        .example = "4096", .help = "the adapter's largest MTU"},
    [GP_SET_HCA_VLS] = {"hca-vls", GP_OF_ADAPTER, RANGE(GP_WHOLE, 1, 15),
        .example = "4", .help = "most data virtual lanes on the adapter's own cable"},
    [GP_SET_HCA_READS] = {"hca-reads", GP_OF_ADAPTER, RANGE(GP_WHOLE, 1, 255),
        .example = "16", .help = "most outstanding reads per queue pair (max_qp_rd_atom)"},
    [GP_SET_HCA_BUFFER] = {"hca-buffer", GP_OF_ADAPTER, RANGE(GP_BYTES, 64, 64 * GIB), STAIRCASE,
        .example = "512KiB", .help = "the adapter's receive buffer per port"},
    [GP_SET_HCA_TAGS] = {"hca-tags", GP_OF_ADAPTER, RANGE(GP_WHOLE, 1, 768), STAIRCASE,
        .example = "256", .help = "PCIe reads that the adapter keeps in flight"},
    [GP_SET_HCA_CQE] = {"hca-cqe", GP_OF_ADAPTER, POWER_OF_TWO(16, 128),
        .example = "64", .help = "size of a completion entry"},
    [GP_SET_HCA_BLUEFLAME] = {"hca-blueflame", GP_OF_ADAPTER, CHOICE("never", "inline", "always"),
        .example = "always", .help = "when the core writes a lone work request straight to the adapter"},
    [GP_SET_HCA_INLINE] = {"hca-inline", GP_OF_ADAPTER, RANGE(GP_BYTES, 0, 1024),
        .example = "60", .help = "inline bytes that a queue pair gets unasked, which qperf and the pingpongs use"},
    [GP_SET_HCA_MPI_POST_SHARE] = {"hca-mpi-post-share", GP_OF_ADAPTER, RANGE(GP_SHARE, 0.01, 1),
        .example = "53%", .help = "share of post-cost that MPI pays, where it writes work requests itself"},
    [GP_SET_HCA_LATENCY] = {"hca-latency", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "200ns", .help = "a packet's way through the adapter, in or out"},
    [GP_SET_HCA_ROCE_LATENCY] = {"hca-roce-latency", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "50ns", .help = "what Ethernet, IP and UDP add to that; absent beside a given hca-latency: none"},
    [GP_SET_HCA_MESSAGE_RATE] = {"hca-message-rate", GP_OF_ADAPTER, RANGE(GP_FREQUENCY, 100, 1e10), SMOOTH,
        .example = "200Mpps", .help = "messages that the adapter starts or ends, over all queue pairs"},
    [GP_SET_HCA_QP_RATE] = {"hca-qp-rate", GP_OF_ADAPTER, RANGE(GP_FREQUENCY, 100, 1e10), SMOOTH,
        .example = "15Mpps", .help = "work requests that the adapter starts on one queue pair"},
    [GP_SET_HCA_QP_READ_RATE] = {"hca-qp-read-rate", GP_OF_ADAPTER, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "330Gb/s", .help = "the most that one queue pair reads; absent: no such limit"},
    [GP_SET_HCA_ATOMIC_RATE] = {"hca-atomic-rate", GP_OF_ADAPTER, RANGE(GP_FREQUENCY, 100, 1e10), SMOOTH,
        .example = "2.5Mpps", .help = "atomics that the adapter carries out on one address"},
    [GP_SET_HCA_BANDWIDTH] = {"hca-bandwidth", GP_OF_ADAPTER, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "100Gb/s", .help = "the adapter's inner data path, which both directions share"},
    [GP_SET_HCA_ONLOAD_COST] = {"hca-onload-cost", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "1us", .help = "host core time per packet, in or out, where the driver runs the protocol"},
    [GP_SET_HCA_SELECTIVE_REPEAT] = {"hca-selective-repeat", GP_OF_ADAPTER, GP_KIND_YES_NO,
        .example = "yes", .help = "the adapter can be set to repeat only the packets that were lost"},
    [GP_SET_HCA_NAK_TIME] = {"hca-nak-time", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 1), SMOOTH,
        .example = "2us", .help = "from a packet that shows a gap until the adapter's NAK leaves"},
    [GP_SET_HCA_READ_NAK_TIME] = {"hca-read-nak-time", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 1), SMOOTH,
        .example = "150us", .help = "the same for a gap in a read's data, until it asks again; absent: hca-nak-time"},
    [GP_SET_HCA_RESEND_TIME] = {"hca-resend-time", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 1), SMOOTH,
        .example = "4us", .help = "from a NAK until the first repeated packet leaves"},
    [GP_SET_HCA_FIRST_TIMEOUT] = {"hca-first-timeout", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 10), SMOOTH,
        .example = "5.6ms", .help = "with adaptive retransmission on RoCE, the first wait, which doubles up to ack-timeout; 0 if that is off"},
    [GP_SET_DCQCN_CNP_INTERVAL] = {"dcqcn-cnp-interval", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 1),
        .example = "50us", .help = "the least time between a port's congestion notifications (min_time_between_cnps)"},
    [GP_SET_DCQCN_CUT_INTERVAL] = {"dcqcn-cut-interval", GP_OF_ADAPTER, RANGE(GP_SECONDS, 0, 1),
        .example = "4us", .help = "the least time between two cuts of a rate (rate_reduce_monitor_period)"},
    [GP_SET_DCQCN_ALPHA_INTERVAL] = {"dcqcn-alpha-interval", GP_OF_ADAPTER, RANGE(GP_SECONDS, 1e-7, 1),
        .example = "55us", .help = "how often alpha, the estimate of congestion, is updated (dce_tcp_rtt)"},
    [GP_SET_DCQCN_ALPHA_GAIN] = {"dcqcn-alpha-gain", GP_OF_ADAPTER, RANGE(GP_NUMBER, 1e-5, 1),
        .example = "0.004", .help = "the weight of the newest interval in alpha: 1 less dce_tcp_g over 1024"},
    [GP_SET_DCQCN_INCREASE_INTERVAL] = {"dcqcn-increase-interval", GP_OF_ADAPTER, RANGE(GP_SECONDS, 1e-6, 1),
        .example = "55us", .help = "the time without a cut that earns an increase (rpg_time_reset)"},
    [GP_SET_DCQCN_INCREASE_BYTES] = {"dcqcn-increase-bytes", GP_OF_ADAPTER, RANGE(GP_BYTES, 4 * KIB, GIB),
        .example = "10MiB", .help = "the bytes sent that earn one too (rpg_byte_reset)"},
    [GP_SET_DCQCN_FAST_STEPS] = {"dcqcn-fast-steps", GP_OF_ADAPTER, RANGE(GP_WHOLE, 0, 31),
        .example = "5", .help = "increases that only go halfway back to the rate before the cut (rpg_threshold)"},
    [GP_SET_DCQCN_INCREASE] = {"dcqcn-increase", GP_OF_ADAPTER, RANGE(GP_BIT_RATE, 1e5, 1e13),
        .example = "40Mb/s", .help = "the step by which the target rate then rises (rpg_ai_rate)"},
    [GP_SET_DCQCN_HYPER_INCREASE] = {"dcqcn-hyper-increase", GP_OF_ADAPTER, RANGE(GP_BIT_RATE, 1e5, 1e13),
        .example = "200Mb/s", .help = "the step, growing each time, once both time and bytes are past their fast steps (rpg_hai_rate)"},
    [GP_SET_DCQCN_MIN_RATE] = {"dcqcn-min-rate", GP_OF_ADAPTER, RANGE(GP_BIT_RATE, 1e5, 1e13),
        .example = "100Mb/s", .help = "the rate below which no cut goes (rpg_min_rate)"},

    [GP_SET_COMPLETION_SIZE] = {"completion-size", GP_OF_HOST, POWER_OF_TWO(64, 4096), STAIRCASE,
        .example = "64", .help = "the largest PCIe completion that the host returns"},
    [GP_SET_TLP_GAP] = {"tlp-gap", GP_OF_HOST, RANGE(GP_NUMBER, 0, 100), SMOOTH,
        .example = "2", .help = "idle symbol times after each TLP: lane alignment and root complex stalls"},
    [GP_SET_MEMORY_LATENCY] = {"memory-latency", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "350ns", .help = "round trip of the adapter's read from memory; a write takes half"},
    [GP_SET_POST_COST] = {"post-cost", GP_OF_HOST, RANGE(GP_SECONDS, 1e-9, 1e-2), SMOOTH,
        .example = "150ns", .help = "core time to post one work request and ring the doorbell"},
    [GP_SET_POLL_COST] = {"poll-cost", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "50ns", .help = "core time to take one completion"},
    [GP_SET_MMIO_COST] = {"mmio-cost", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "60ns", .help = "core time for each further 64 bytes of a work request"},
    [GP_SET_DOORBELL_COST] = {"doorbell-cost", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "60ns", .help = "the part of post-cost that passes before the doorbell rings; absent beside a given post-cost: all"},
    [GP_SET_RECEIVE_COST] = {"receive-cost", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "150ns", .help = "core time to post one receive request through verbs; absent beside a given post-cost: mmio-cost"},
    [GP_SET_WAKEUP_LATENCY] = {"wakeup-latency", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "4us", .help = "from an interrupt to the sleeping process running"},
    [GP_SET_MPI_COST] = {"mpi-cost", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "60ns", .help = "core time in the MPI library per message, at each end"},
    [GP_SET_COPY_RATE] = {"copy-rate", GP_OF_HOST, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "10GB/s", .help = "one core copying an eager MPI message"},
    [GP_SET_IP_PACKET_COST] = {"ip-packet-cost", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "1us", .help = "core time to receive one IP packet"},
    [GP_SET_IP_COPY_RATE] = {"ip-copy-rate", GP_OF_HOST, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "3GB/s", .help = "one core checksumming and copying TCP data"},
    [GP_SET_IP_WRITE_COST] = {"ip-write-cost", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "500ns", .help = "core time for one write to a TCP socket, besides its bytes"},
    [GP_SET_SOCKETS] = {"sockets", GP_OF_HOST, RANGE(GP_WHOLE, 1, 8),
        .example = "2", .help = "processor sockets, among which the server's adapters are shared out"},
    [GP_SET_SOCKET_RATE] = {"socket-rate", GP_OF_HOST, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "96GB/s", .help = "data that the links between two sockets carry each way"},
    [GP_SET_SOCKET_LATENCY] = {"socket-latency", GP_OF_HOST, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "200ns", .help = "what the other socket adds to a read's round trip"},
    [GP_SET_P2P_READ_RATE] = {"p2p-read-rate", GP_OF_HOST, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "150Gb/s", .help = "what one root port can read from a GPU on another, in the same socket"},
    [GP_SET_P2P_WRITE_RATE] = {"p2p-write-rate", GP_OF_HOST, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "290Gb/s", .help = "what it can write to that GPU, in time that it shares with reads; absent: as it reads"},
    [GP_SET_P2P_FAR_READ_RATE] = {"p2p-far-read-rate", GP_OF_HOST, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "110Gb/s", .help = "what one root port can read from a GPU in the other socket"},
    [GP_SET_P2P_FAR_WRITE_RATE] = {"p2p-far-write-rate", GP_OF_HOST, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "85Gb/s", .help = "what it can write to that GPU; absent: as it reads"},
    [GP_SET_ORDERED_WRITE_RATE] = {"ordered-write-rate", GP_OF_HOST, RANGE(GP_BIT_RATE, 1e6, 1e14), SMOOTH,
        .example = "350Gb/s", .help = "what one root port can write to memory without relaxed ordering; absent: no such limit"},

    [GP_SET_SERVER_ADAPTERS] = {"server-adapters", GP_OF_SERVER, RANGE(GP_WHOLE, 1, GP_MAX_NODE_ADAPTERS),
        .example = "8", .help = "adapters that the server has; absent: as many as are in use"},
    [GP_SET_SERVER_GPUS] = {"server-gpus", GP_OF_SERVER, RANGE(GP_WHOLE, 0, 72),
        .example = "8", .help = "GPUs that the server has; absent: as many as are in use"},
    [GP_SET_SERVER_ADAPTERS_PER_SWITCH] = {"server-adapters-per-switch", GP_OF_SERVER, RANGE(GP_WHOLE, 0, GP_MAX_NODE_ADAPTERS),
        .example = "2", .help = "adapters that share a PCIe switch's uplink; 0 if each has a root port"},
    [GP_SET_SERVER_UPLINK] = {"server-uplink", GP_OF_SERVER, GP_KIND_SLOT,
        .example = "gen4x16", .help = "the link from a PCIe switch to its root port; absent: the host's fastest"},
    [GP_SET_SERVER_SWITCH_LATENCY] = {"server-switch-latency", GP_OF_SERVER, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "250ns", .help = "what a PCIe switch adds to a read's round trip"},
    [GP_SET_SERVER_PLACEMENT] = {"server-placement", GP_OF_SERVER, PLACEMENTS,
        .example = "PXB", .help = "the distance from an adapter to its nearest GPU"},
    [GP_SET_SERVER_NVLINK] = {"server-nvlink", GP_OF_SERVER, CHOICE("none", "mesh", "switch"),
        .example = "mesh", .help = "how NVLink or xGMI joins the GPUs: not at all, each to the others, or through NVSwitch"},

    [GP_SET_GPU_PCIE] = {"gpu-pcie", GP_OF_GPU, GP_KIND_SLOT,
        .example = "gen5x16", .help = "the GPU's PCIe link; absent: x16, of the slot's generation"},
    [GP_SET_GPU_MEMORY_LATENCY] = {"gpu-memory-latency", GP_OF_GPU, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "1us", .help = "round trip of the adapter's read from GPU memory, without switches"},
    [GP_SET_GPU_COPY_COST] = {"gpu-copy-cost", GP_OF_GPU, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "7us", .help = "core time to copy one message between GPU and host memory, besides its bytes"},
    [GP_SET_GPU_SHARES_MEMORY] = {"gpu-shares-memory", GP_OF_GPU, GP_KIND_YES_NO,
        .example = "yes", .help = "the GPU's memory is the host's, as on GB10"},
    [GP_SET_GPU_NVLINK_RATE] = {"gpu-nvlink-rate", GP_OF_GPU, RANGE(GP_BIT_RATE, 1e9, 1e15), SMOOTH,
        .example = "371GB/s", .help = "the data that one GPU can send over all its NVLinks or xGMI links"},
    [GP_SET_GPU_NVLS_RATE] = {"gpu-nvls-rate", GP_OF_GPU, RANGE(GP_BIT_RATE, 0, 1e15),
        .example = "315GB/s", .help = "the same while NVSwitch reduces it (NVLS); 0 if it cannot, or NVLS is off"},
    [GP_SET_GPU_CHANNEL_RATE] = {"gpu-channel-rate", GP_OF_GPU, RANGE(GP_BIT_RATE, 1e8, 1e15), SMOOTH,
        .example = "37GB/s", .help = "what one of NCCL's channels copies"},
    [GP_SET_GPU_HOST_CHANNEL_RATE] = {"gpu-host-channel-rate", GP_OF_GPU, RANGE(GP_BIT_RATE, 1e8, 1e15), SMOOTH,
        .example = "6GB/s", .help = "what it copies through host memory, without GPUDirect"},
    [GP_SET_GPU_PEER_CHANNEL_RATE] = {"gpu-peer-channel-rate", GP_OF_GPU, RANGE(GP_BIT_RATE, 1e8, 1e15), SMOOTH,
        .example = "12GB/s", .help = "what one channel of sendrecv or alltoall sends to another node"},
    [GP_SET_GPU_LAUNCH_TIME] = {"gpu-launch-time", GP_OF_GPU, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "7us", .help = "the time to start a collective with the LL protocol; the others are in NCCL's proportion"},
    [GP_SET_GPU_STEP_TIME] = {"gpu-step-time", GP_OF_GPU, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "3.4us", .help = "a ring's step to a GPU of the same node with the Simple protocol, besides its bytes; likewise"},
    [GP_SET_GPU_PROXY_TIME] = {"gpu-proxy-time", GP_OF_GPU, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "14us", .help = "the same to another node, through NCCL's proxy thread, besides the cables and switches"},
    [GP_SET_GPU_NVLS_TIME] = {"gpu-nvls-time", GP_OF_GPU, RANGE(GP_SECONDS, 0, 1e-2), SMOOTH,
        .example = "25us", .help = "the time to fill and drain the pipeline through NVSwitch"},
    [GP_SET_GPU_TREE_IDLE] = {"gpu-tree-idle", GP_OF_GPU, RANGE(GP_SHARE, 0, 0.9), SMOOTH,
        .example = "8%", .help = "share of the time that a tree's links wait for the other direction"},
    [GP_SET_GPU_ALLTOALL_IDLE] = {"gpu-alltoall-idle", GP_OF_GPU, RANGE(GP_SHARE, 0, 0.9), SMOOTH,
        .example = "8%", .help = "share of the time that alltoall's links wait between peers"},
};
/* clang-format on */

const gp_setting_row *gp_setting_describe(gp_setting setting)
{
    return &ROWS[gp_setting_at(setting, GP_NEAR)];
}

gp_text gp_setting_name(gp_setting setting)
{
    return gp_text_of("%s%s", setting >= GP_SET_PEER ? "peer-" : "",
                      gp_setting_describe(setting)->name);
}

static bool find_exactly(const char *name, gp_setting *setting)
{
    const bool peer = strncasecmp(name, "peer", 4) == 0;
    for (gp_setting row = peer ? GP_SET_HCA : 0; row < GP_SET_PEER; row++) {
        if (gp_same_name(peer ? name + 4 : name, ROWS[row].name)) {
            *setting = gp_setting_at(row, peer ? GP_PEER : GP_NEAR);
            return true;
        }
    }
    return false;
}

/* Returns whether the nearest is close enough to be what was meant. */
static bool find_nearest(const char *name, gp_setting *setting)
{
    const bool peer = strncasecmp(name, "peer", 4) == 0;
    gp_nearest nearest = gp_nearest_start(peer ? name + 4 : name);
    *setting = GP_SET_BENCHMARK;
    for (gp_setting row = 0; row < GP_SET_PEER; row++) {
        gp_nearest_offer(&nearest, ROWS[row].name);
        if (nearest.name == ROWS[row].name)
            *setting = gp_setting_at(row, peer ? GP_PEER : GP_NEAR);
    }
    return gp_nearest_is_slip(&nearest);
}

gp_status gp_setting_find(const char *name, gp_setting *setting, gp_error *error)
{
    if (find_exactly(name, setting))
        return GP_OK;
    if (!error)
        return GP_INVALID;
    gp_setting meant;
    find_nearest(name, &meant);
    return GP_REFUSE(error, "unknown setting '%.64s'; the nearest is '%s'", name,
                     gp_setting_name(meant).text);
}

bool gp_setting_is_misspelt(const char *name, gp_setting *meant)
{
    return !find_exactly(name, meant) && find_nearest(name, meant);
}

const char *gp_setting_group_title(gp_setting_group group)
{
    static const char *const TITLES[GP_SETTING_GROUPS] = {
        "The run",         "The path",          "Each node",
        "Link parameters", "Switch parameters", "Adapter parameters",
        "Host parameters", "Server parameters", "GPU parameters",
    };
    return TITLES[group];
}
