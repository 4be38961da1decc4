/* One end's settings as plain numbers. */
#include "model/resolve/steps.h"

#include <math.h>

#include "model/settings/refinements.h"

/* Guessed: of a wake-up, half is the interrupt and half the scheduler. */
#define INTERRUPT_SHARE 0.5

static gp_pcie describe_pcie(const gp_settings *settings, int end)
{
    const gp_slot slot = gp_slot_decode(gp_value_at(settings, GP_SET_PCIE, end));
    const gp_slot best = gp_slot_decode(gp_value_at(settings, GP_SET_HCA_PCIE, end));
    const double mps_bytes = gp_value_at(settings, GP_SET_MPS, end);
    return (gp_pcie){
        .trained = {(int)fmin(slot.generation, best.generation), (int)fmin(slot.lanes, best.lanes)},
        .mps_bytes = (uint32_t)mps_bytes,
        .mrrs_bytes = (uint32_t)gp_value_at(settings, GP_SET_MRRS, end),
        .completion_bytes =
            (uint32_t)fmin(mps_bytes, gp_value_at(settings, GP_SET_COMPLETION_SIZE, end)),
        .gap_symbols = gp_value_at(settings, GP_SET_TLP_GAP, end),
    };
}

static gp_dcqcn_spec describe_dcqcn(const gp_settings *settings, int end)
{
    return (gp_dcqcn_spec){
        .cnp_interval_s = gp_value_at(settings, GP_SET_DCQCN_CNP_INTERVAL, end),
        .cut_interval_s = gp_value_at(settings, GP_SET_DCQCN_CUT_INTERVAL, end),
        .alpha_interval_s = gp_value_at(settings, GP_SET_DCQCN_ALPHA_INTERVAL, end),
        .alpha_gain = gp_value_at(settings, GP_SET_DCQCN_ALPHA_GAIN, end),
        .increase_interval_s = gp_value_at(settings, GP_SET_DCQCN_INCREASE_INTERVAL, end),
        .increase_bytes = gp_value_at(settings, GP_SET_DCQCN_INCREASE_BYTES, end),
        .fast_steps = (uint32_t)gp_value_at(settings, GP_SET_DCQCN_FAST_STEPS, end),
        .increase_bps = gp_value_at(settings, GP_SET_DCQCN_INCREASE, end),
        .hyper_increase_bps = gp_value_at(settings, GP_SET_DCQCN_HYPER_INCREASE, end),
        .min_rate_bps = gp_value_at(settings, GP_SET_DCQCN_MIN_RATE, end),
    };
}

static gp_adapter_spec describe_adapter(const gp_settings *settings, int end)
{
    const bool reads_differ =
        gp_settings_has(settings, gp_setting_at(GP_SET_HCA_READ_NAK_TIME, end));
    const bool is_roce = gp_link_decode(settings->number[GP_SET_LINK]).speed == GP_ETHERNET;
    return (gp_adapter_spec){
        .buffer_bytes = gp_value_at(settings, GP_SET_HCA_BUFFER, end),
        .tags = (uint32_t)lround(gp_value_at(settings, GP_SET_HCA_TAGS, end)),
        .cqe_bytes = (uint32_t)gp_value_at(settings, GP_SET_HCA_CQE, end),
        .blueflame = (gp_blueflame)gp_value_at(settings, GP_SET_HCA_BLUEFLAME, end),
        .latency_s = gp_value_at(settings, GP_SET_HCA_LATENCY, end) +
                     (is_roce && gp_refinement_counts(settings, GP_SET_HCA_ROCE_LATENCY, end)
                          ? gp_value_at(settings, GP_SET_HCA_ROCE_LATENCY, end)
                          : 0),
        .message_rate_hz = gp_value_at(settings, GP_SET_HCA_MESSAGE_RATE, end),
        .qp_rate_hz = gp_value_at(settings, GP_SET_HCA_QP_RATE, end),
        .atomic_rate_hz = gp_value_at(settings, GP_SET_HCA_ATOMIC_RATE, end),
        .bandwidth_bps = gp_value_at(settings, GP_SET_HCA_BANDWIDTH, end),
        .qp_read_bps = gp_value_at(settings, GP_SET_HCA_QP_READ_RATE, end),
        .onload_cost_s = gp_value_at(settings, GP_SET_HCA_ONLOAD_COST, end),
        .nak_s = gp_value_at(settings, GP_SET_HCA_NAK_TIME, end),
        .read_nak_s = gp_value_at(
            settings, reads_differ ? GP_SET_HCA_READ_NAK_TIME : GP_SET_HCA_NAK_TIME, end),
        .resend_s = gp_value_at(settings, GP_SET_HCA_RESEND_TIME, end),
        .first_timeout_s = is_roce ? gp_value_at(settings, GP_SET_HCA_FIRST_TIMEOUT, end) : 0,
        .dcqcn = describe_dcqcn(settings, end),
    };
}

static gp_host_spec describe_host(const gp_settings *settings, int end)
{
    const bool is_relaxed = gp_value_at(settings, GP_SET_RELAXED_ORDERING, end) != 0;
    return (gp_host_spec){
        .memory_latency_s = gp_value_at(settings, GP_SET_MEMORY_LATENCY, end),
        .post_cost_s = gp_value_at(settings, GP_SET_POST_COST, end),
        .poll_cost_s = gp_value_at(settings, GP_SET_POLL_COST, end),
        .mmio_cost_s = gp_value_at(settings, GP_SET_MMIO_COST, end),
        .doorbell_cost_s = gp_value_at(settings,
                                       gp_refinement_counts(settings, GP_SET_DOORBELL_COST, end)
                                           ? GP_SET_DOORBELL_COST
                                           : GP_SET_POST_COST,
                                       end),
        .receive_cost_s = gp_value_at(settings,
                                      gp_refinement_counts(settings, GP_SET_RECEIVE_COST, end)
                                          ? GP_SET_RECEIVE_COST
                                          : GP_SET_MMIO_COST,
                                      end),
        .wakeup_latency_s = gp_value_at(settings, GP_SET_WAKEUP_LATENCY, end),
        .mpi_cost_s = gp_value_at(settings, GP_SET_MPI_COST, end),
        .copy_rate_bps = gp_value_at(settings, GP_SET_COPY_RATE, end),
        .ip_packet_cost_s = gp_value_at(settings, GP_SET_IP_PACKET_COST, end),
        .ip_copy_rate_bps = gp_value_at(settings, GP_SET_IP_COPY_RATE, end),
        .ip_write_cost_s = gp_value_at(settings, GP_SET_IP_WRITE_COST, end),
        .socket_rate_bps = gp_value_at(settings, GP_SET_SOCKET_RATE, end),
        .socket_latency_s = gp_value_at(settings, GP_SET_SOCKET_LATENCY, end),
        .p2p_read_bps = gp_value_at(settings, GP_SET_P2P_READ_RATE, end),
        .p2p_write_bps = gp_value_at(settings, GP_SET_P2P_WRITE_RATE, end),
        .p2p_far_read_bps = gp_value_at(settings, GP_SET_P2P_FAR_READ_RATE, end),
        .p2p_far_write_bps = gp_value_at(settings, GP_SET_P2P_FAR_WRITE_RATE, end),
        .ordered_write_bps = is_relaxed ? 0 : gp_value_at(settings, GP_SET_ORDERED_WRITE_RATE, end),
    };
}

static gp_server_spec describe_server(const gp_settings *settings, int end)
{
    const double adapters = gp_value_at(settings, GP_SET_ADAPTERS, end);
    const double present = fmax(adapters, gp_value_at(settings, GP_SET_SERVER_ADAPTERS, end));
    const double per_switch = gp_value_at(settings, GP_SET_SERVER_ADAPTERS_PER_SWITCH, end);
    const double together = fmax(per_switch, 1),
                 sockets = gp_value_at(settings, GP_SET_SOCKETS, end);
    return (gp_server_spec){
        .adapters = (uint32_t)adapters,
        .ports = (uint32_t)gp_value_at(settings, GP_SET_PORTS, end),
        .pcie_links = (uint32_t)gp_value_at(settings, GP_SET_PCIE_LINKS, end),
        .sockets = (uint32_t)sockets,
        .adapters_per_switch = (uint32_t)per_switch,
        .adapters_per_socket = (uint32_t)(together * ceil(present / together / sockets)),
        .uplink = gp_slot_decode(gp_value_at(settings, GP_SET_SERVER_UPLINK, end)),
        .switch_latency_s = gp_value_at(settings, GP_SET_SERVER_SWITCH_LATENCY, end),
        .has_acs = gp_value_at(settings, GP_SET_ACS, end) != 0,
    };
}

static gp_buffer_spec describe_buffer(const gp_settings *settings, int end, gp_slot slot)
{
    gp_buffer_spec buffer = {.placement =
                                 (gp_placement)gp_value_at(settings, GP_SET_PLACEMENT, end)};
    if (gp_value_at(settings, GP_SET_MEMORY, end) != GP_GPU_MEMORY ||
        gp_value_at(settings, GP_SET_GPU_SHARES_MEMORY, end) != 0)
        return buffer;
    const gp_slot own = gp_slot_decode(gp_value_at(settings, GP_SET_GPU_PCIE, end));
    buffer.gpus = (uint32_t)gp_value_at(settings, GP_SET_GPUS, end);
    buffer.is_staged = gp_value_at(settings, GP_SET_GPUDIRECT, end) == 0;
    buffer.gpu_slot = (gp_slot){own.generation ? own.generation : slot.generation,
                                own.lanes ? own.lanes : GP_MOST_LANES};
    buffer.gpu_latency_s = gp_value_at(settings, GP_SET_GPU_MEMORY_LATENCY, end);
    buffer.copy_cost_s = buffer.is_staged ? gp_value_at(settings, GP_SET_GPU_COPY_COST, end) : 0;
    return buffer;
}

/* Verbs go through the vendor's library, and on an onload adapter through the kernel too. MPI
 * libraries go round both where they can write work requests themselves: UCX on mlx5, and PSM.
 * UCX also spreads its reads over several queue pairs from NDR on. */
gp_node_spec gp_node_spec_of(const gp_settings *parts, int end, const gp_workload *work)
{
    const gp_pcie pcie = describe_pcie(parts, end);
    gp_node_spec node = {describe_adapter(parts, end), pcie, describe_host(parts, end),
                         describe_server(parts, end), describe_buffer(parts, end, pcie.trained)};
    /* UCX and the kernel post their receives in batches, of one line each. */
    if (work->benchmark->uses_ucx || work->pattern == GP_TCP_STREAM)
        node.host.receive_cost_s = node.host.mmio_cost_s;
    if (work->benchmark->uses_ucx) {
        node.adapter.onload_cost_s = 0;
        node.adapter.qp_read_bps = 0;
        node.host.post_cost_s *= gp_value_at(parts, GP_SET_HCA_MPI_POST_SHARE, end);
    } else if (node.adapter.onload_cost_s > 0) {
        node.adapter.latency_s += INTERRUPT_SHARE * node.host.wakeup_latency_s / GP_ENDS;
    }
    return node;
}
