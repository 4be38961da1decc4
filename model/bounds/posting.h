/* What it takes to hand a message to the adapter, and what each layer wraps around the user's. */
#ifndef GP_MODEL_BOUNDS_POSTING_H
#define GP_MODEL_BOUNDS_POSTING_H

#include "model/cluster/system.h"

enum {
    GP_DOORBELL_BYTES = 8,
    GP_RECEIVE_DESCRIPTOR_BYTES = 16,
    GP_RECEIVE_QUEUE_DEPTH = 512,      /* perftest's default */
    GP_MPI_HEADER_BYTES = 8,           /* the tag, as UCX sends it */
    GP_MPI_RENDEZVOUS_BYTES = 32,      /* guessed: a tag, an address, a length and a key */
    GP_TCP_ACKS_PER_WINDOW = 8,        /* guessed: at least, so that the window never closes */
    GP_TCP_ACK_INTERVAL_BYTES = 32768, /* guessed: one acknowledgement per receive offload batch */
};

typedef struct gp_posting {
    uint32_t descriptor_bytes;
    bool is_inlined; /* the payload is in the descriptor, and needs no read of its own */
    bool is_pushed;  /* BlueFlame: the core writes the descriptor, which needs no read either */
    double core_s;   /* for a whole list */
    double fence_s;  /* the end of that, in which the doorbell is already on its way */
    gp_pcie_cost doorbell; /* the core's write, which travels towards the adapter */
} gp_posting;

static inline bool gp_is_inlined(gp_opcode verb, uint32_t message_bytes, uint32_t inline_bytes)
{
    return !gp_opcode_fetches(verb) && message_bytes <= inline_bytes;
}

gp_posting gp_posting_of(const gp_node_spec *node, gp_transport transport, gp_opcode verb,
                         uint32_t message_bytes, uint32_t inline_bytes, uint32_t list_length);

/* mlx5 puts a small received message inside its completion. */
bool gp_fits_in_completion(const gp_node_spec *node, gp_opcode opcode, uint32_t message_bytes);

/* The verbs message that carries a benchmark's data. */
typedef struct gp_wire_message {
    gp_opcode verb;
    uint32_t message_bytes;
    uint32_t counted_bytes; /* the part of it that the benchmark counts */
} gp_wire_message;

gp_wire_message gp_wire_message_of(const gp_workload *work);

/* The sending core's time for a TCP segment: its copy, and its share of the program's writes. */
double gp_tcp_sending_s(const gp_host_spec *host, const gp_workload *work, double segment_bytes);

#endif
