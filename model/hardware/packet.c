#include "model/hardware/packet.h"

/* Specified: IBTA headers as in Linux's rxe_hdr.h, and work request segments as in mlx5dv.h. */
enum {
    LRH = 8,
    GRH = 40,
    BTH = 12,
    DETH = 8,
    RETH = 16,
    AETH = 4,
    ATOMIC_ETH = 28,
    ATOMIC_ACK_ETH = 8,
    IMMEDIATE = 4,
    CNP_RESERVED = 16,
    ICRC = 4,
    VCRC = 2,
    DELIMITERS = 2,
    ETHERNET = 8 + 12 + 14 + 4, /* preamble, gap, header, check sequence */
    IPV4_UDP = 20 + 8,
    SEGMENT = 16,
    UD_ADDRESS_SEGMENT = 48,
    INLINE_HEADER = 4,
    DESCRIPTOR_BLOCK = 64,
};

uint32_t gp_protocol_overhead_bytes(gp_protocol protocol)
{
    static const uint32_t BELOW_TRANSPORT[] = {
        [GP_INFINIBAND] = LRH + VCRC + DELIMITERS,
        [GP_ROCE_V1] = ETHERNET + GRH,
        [GP_ROCE_V2] = ETHERNET + IPV4_UDP,
    };
    return BELOW_TRANSPORT[protocol] + BTH + ICRC;
}

gp_opcode gp_data_opcode(gp_opcode verb)
{
    return verb == GP_READ ? GP_READ_RESPONSE : verb == GP_ATOMIC ? GP_ATOMIC_RESPONSE : verb;
}

static uint32_t round_up(uint32_t bytes, uint32_t multiple)
{
    return (bytes + multiple - 1) / multiple * multiple;
}

/* What follows the base transport header. An atomic's operands travel in its headers. */
static uint32_t body_bytes(gp_opcode opcode, uint32_t payload_bytes, bool first, bool last)
{
    const uint32_t padded_bytes = round_up(payload_bytes, 4);
    switch (opcode) {
    case GP_SEND:
        return padded_bytes;
    case GP_WRITE:
        return padded_bytes + (first ? RETH : 0U);
    case GP_WRITE_IMMEDIATE:
        return padded_bytes + (first ? RETH : 0U) + (last ? IMMEDIATE : 0U);
    case GP_READ:
        return RETH;
    case GP_ATOMIC:
        return ATOMIC_ETH;
    case GP_READ_RESPONSE:
        return padded_bytes + (first || last ? AETH : 0U);
    case GP_ATOMIC_RESPONSE:
        return AETH + ATOMIC_ACK_ETH;
    case GP_CNP:
        return CNP_RESERVED;
    case GP_ACK:
    case GP_NAK:
        break;
    }
    return AETH;
}

uint32_t gp_packet_wire_bytes(const gp_framing *framing, gp_opcode opcode, uint32_t payload_bytes,
                              bool first, bool last)
{
    const uint32_t bytes = framing->overhead_bytes + (framing->transport == GP_UD ? DETH : 0U) +
                           body_bytes(opcode, payload_bytes, first, last);
    return bytes > framing->minimum_bytes ? bytes : framing->minimum_bytes;
}

uint32_t gp_largest_packet_blocks(const gp_framing *framing)
{
    return gp_packet_blocks(
        gp_packet_wire_bytes(framing, GP_WRITE_IMMEDIATE, framing->mtu_bytes, true, true));
}

static void add_packets(gp_message_cost *cost, uint32_t count, uint32_t wire_bytes)
{
    cost->packets += count;
    cost->wire_bytes += (double)count * wire_bytes;
    cost->blocks += (double)count * gp_packet_blocks(wire_bytes);
}

gp_message_cost gp_message_wire_cost(const gp_framing *framing, gp_opcode opcode,
                                     uint32_t message_bytes)
{
    const uint32_t mtu = framing->mtu_bytes;
    gp_message_cost cost = {0};
    if (message_bytes <= mtu || gp_opcode_fetches(opcode) || opcode >= GP_ACK) {
        add_packets(&cost, 1, gp_packet_wire_bytes(framing, opcode, message_bytes, true, true));
        return cost;
    }
    const uint32_t before_last = (message_bytes - 1) / mtu;
    const uint32_t last_bytes = message_bytes - before_last * mtu;
    add_packets(&cost, 1, gp_packet_wire_bytes(framing, opcode, mtu, true, false));
    add_packets(&cost, before_last - 1, gp_packet_wire_bytes(framing, opcode, mtu, false, false));
    add_packets(&cost, 1, gp_packet_wire_bytes(framing, opcode, last_bytes, false, true));
    return cost;
}

uint32_t gp_descriptor_bytes(gp_opcode verb, gp_transport transport, uint32_t inlined_bytes)
{
    uint32_t bytes = SEGMENT + (inlined_bytes ? INLINE_HEADER + inlined_bytes : SEGMENT);
    if (transport == GP_UD)
        bytes += UD_ADDRESS_SEGMENT;
    if (verb != GP_SEND)
        bytes += verb == GP_ATOMIC ? 2 * SEGMENT : SEGMENT;
    return round_up(bytes, DESCRIPTOR_BLOCK);
}
