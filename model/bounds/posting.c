#include "model/bounds/posting.h"

#include <math.h>

/* Specified: rdma-core's mlx4 and mlx5 providers. */
enum { CACHE_LINE_BYTES = 64, BLUEFLAME_BYTES = 256, SCATTERED_TO_CQE_BYTES = 32 };

static bool may_push(gp_blueflame rule, gp_opcode verb, bool is_inlined)
{
    return rule == GP_BLUEFLAME_ALWAYS ||
           (rule == GP_BLUEFLAME_INLINE && (is_inlined || verb == GP_READ));
}

gp_posting gp_posting_of(const gp_node_spec *node, gp_transport transport, gp_opcode verb,
                         uint32_t message_bytes, uint32_t inline_bytes, uint32_t list_length)
{
    gp_posting posting = {.is_inlined = gp_is_inlined(verb, message_bytes, inline_bytes)};
    posting.descriptor_bytes =
        gp_descriptor_bytes(verb, transport, posting.is_inlined ? message_bytes : 0);
    posting.is_pushed = list_length == 1 && posting.descriptor_bytes <= BLUEFLAME_BYTES &&
                        may_push(node->adapter.blueflame, verb, posting.is_inlined);
    const uint32_t lines = list_length * (posting.descriptor_bytes / CACHE_LINE_BYTES);
    posting.core_s = node->host.post_cost_s + (lines - 1) * node->host.mmio_cost_s;
    posting.fence_s = fmax(0, node->host.post_cost_s - node->host.doorbell_cost_s);

    gp_pcie by_lines = node->pcie; /* the core flushes one cache line at a time */
    by_lines.mps_bytes = CACHE_LINE_BYTES;
    posting.doorbell = gp_pcie_write_cost(&by_lines, posting.is_pushed ? posting.descriptor_bytes
                                                                       : GP_DOORBELL_BYTES);
    return posting;
}

bool gp_fits_in_completion(const gp_node_spec *node, gp_opcode opcode, uint32_t message_bytes)
{
    return opcode == GP_SEND && message_bytes <= SCATTERED_TO_CQE_BYTES &&
           node->adapter.cqe_bytes >= 2 * SCATTERED_TO_CQE_BYTES;
}

gp_wire_message gp_wire_message_of(const gp_workload *work)
{
    const uint32_t size = gp_message_bytes(work);
    switch (work->pattern) {
    case GP_MPI_WINDOW:
    case GP_MPI_STREAM:
    case GP_MPI_PING_PONG:
        return size <= work->eager_limit_bytes
                   ? (gp_wire_message){GP_SEND, size + GP_MPI_HEADER_BYTES, size}
                   : (gp_wire_message){GP_READ, size, size};
    case GP_TCP_STREAM: {
        const uint32_t room = work->ip_mtu_bytes - GP_TCP_IP_HEADER_BYTES;
        const uint32_t segment = room < work->tcp_window_bytes ? room : work->tcp_window_bytes;
        return (gp_wire_message){GP_SEND, segment + GP_TCP_IP_HEADER_BYTES + GP_IPOIB_HEADER_BYTES,
                                 segment};
    }
    default:
        return (gp_wire_message){work->verb, size, size};
    }
}

double gp_tcp_sending_s(const gp_host_spec *host, const gp_workload *work, double segment_bytes)
{
    return segment_bytes * (8 / host->copy_rate_bps + host->ip_write_cost_s / work->size_bytes);
}
