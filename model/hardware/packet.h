/* Packet arithmetic: how a message is cut up, and every byte that each piece puts on the wire. */
#ifndef GP_MODEL_HARDWARE_PACKET_H
#define GP_MODEL_HARDWARE_PACKET_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GP_CREDIT_BLOCK_BYTES = 64,
    GP_CREDIT_UPDATE_BYTES = 8,
    GP_PAUSE_FRAME_BYTES = 84,
    GP_ATOMIC_BYTES = 8,
    GP_IPOIB_HEADER_BYTES = 4,
    GP_TCP_IP_HEADER_BYTES = 52, /* with timestamps */
};

/* In the order of the `transport` setting's choices. */
typedef enum gp_transport { GP_RC, GP_UC, GP_UD } gp_transport;

typedef enum gp_protocol { GP_INFINIBAND, GP_ROCE_V1, GP_ROCE_V2 } gp_protocol;

/* The first five are verbs that a program posts; the adapters send the rest. */
typedef enum gp_opcode {
    GP_SEND,
    GP_WRITE,
    GP_WRITE_IMMEDIATE,
    GP_READ,
    GP_ATOMIC,
    GP_READ_RESPONSE,
    GP_ATOMIC_RESPONSE,
    GP_ACK, /* this and the next two carry no data, and have no place in the sequence */
    GP_NAK,
    GP_CNP,
} gp_opcode;

typedef struct gp_framing {
    uint32_t mtu_bytes;
    uint32_t overhead_bytes; /* on every packet */
    uint32_t minimum_bytes;  /* Ethernet pads short frames */
    gp_transport transport;
} gp_framing;

uint32_t gp_protocol_overhead_bytes(gp_protocol protocol);

/* Whether the requester waits for a response rather than an acknowledgement. */
static inline bool gp_opcode_fetches(gp_opcode opcode)
{
    return opcode == GP_READ || opcode == GP_ATOMIC;
}

/* Whether the message uses up a receive request, and so completes at the receiver too. */
static inline bool gp_opcode_is_received(gp_opcode opcode)
{
    return opcode == GP_SEND || opcode == GP_WRITE_IMMEDIATE;
}

/* The opcode of the packets that carry a verb's data. */
gp_opcode gp_data_opcode(gp_opcode verb);

uint32_t gp_packet_wire_bytes(const gp_framing *framing, gp_opcode opcode, uint32_t payload_bytes,
                              bool first, bool last);

static inline uint32_t gp_packet_blocks(uint32_t wire_bytes)
{
    return (wire_bytes + GP_CREDIT_BLOCK_BYTES - 1) / GP_CREDIT_BLOCK_BYTES;
}

/* The credits that the largest packet of this framing needs. */
uint32_t gp_largest_packet_blocks(const gp_framing *framing);

typedef struct gp_message_cost {
    double packets;
    double wire_bytes;
    double blocks;
} gp_message_cost;

/* All the packets of one opcode for a message. A request to read or a reply is one packet. */
gp_message_cost gp_message_wire_cost(const gp_framing *framing, gp_opcode opcode,
                                     uint32_t message_bytes);

/* The work request as the adapter reads it, in whole 64-byte blocks. */
uint32_t gp_descriptor_bytes(gp_opcode verb, gp_transport transport, uint32_t inlined_bytes);

#endif
