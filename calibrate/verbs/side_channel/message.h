/* What the two ends say over TCP. No byte from the network is trusted until it has passed here.
 *
 * A message is "GPUT", then its version, kind and body length, then the body. Numbers are 32 or 64
 * bits and big-endian; a text is its length and then printable ASCII. Later versions must keep the
 * first eight bytes, by which each end recognises a mismatch. */
#ifndef GP_CALIBRATE_VERBS_SIDE_CHANNEL_MESSAGE_H
#define GP_CALIBRATE_VERBS_SIDE_CHANNEL_MESSAGE_H

#include "calibrate/verbs/runs/job.h"
#include "calibrate/verbs/runs/usage.h"
#include "model/evidence/counters.h"

enum {
    GP_PROTOCOL_VERSION = 3,
    GP_MESSAGE_HEADER_BYTES = 16,
    GP_MESSAGE_MOST_BYTES = 8192,
    GP_REASON_BYTES = 800,
};

typedef enum gp_message_kind {
    GP_MESSAGE_HELLO,      /* both, first: `hello` */
    GP_MESSAGE_JOB,        /* the client starts a run: `job` */
    GP_MESSAGE_ADDRESS,    /* both, next: `address` */
    GP_MESSAGE_READY,      /* the listener is connected */
    GP_MESSAGE_BATCH,      /* the client starts a batch both ways: `iterations` */
    GP_MESSAGE_ELAPSED,    /* the listener's side of that batch: `elapsed_ns` */
    GP_MESSAGE_END,        /* the client ends the run */
    GP_MESSAGE_BYE,        /* the client has finished */
    GP_MESSAGE_KEEP_ALIVE, /* either, while busy */
    GP_MESSAGE_FAILURE,    /* either, last: `reason` */
    GP_MESSAGE_COUNTERS,   /* the listener answers the end of a run: `counters` */
    GP_MESSAGE_KINDS,
} gp_message_kind;

/* Where one end's queue pairs and scratch buffer are. */
typedef struct gp_verbs_address {
    uint32_t lid;
    uint8_t gid[GP_GID_BYTES];
    uint32_t first_psn, rkey;
    uint64_t buffer;
    uint32_t inline_bytes; /* what the adapter granted */
    uint32_t cm_port;      /* where the listener awaits rdma_cm requests, */
    uint64_t cm_token;     /* which must carry this */
    uint32_t qp_count;
    uint32_t qp_numbers[GP_VERBS_MOST_QPS];
} gp_verbs_address;

typedef struct gp_verbs_hello {
    gp_verbs_node node;
    gp_usage wanted; /* by the client, of the listener */
} gp_verbs_hello;

typedef struct gp_message {
    gp_message_kind kind;
    union {
        gp_verbs_hello hello;
        gp_verbs_job job;
        gp_verbs_address address;
        gp_counters counters;
        uint64_t iterations;
        uint64_t elapsed_ns;
        char reason[GP_REASON_BYTES];
    };
} gp_message;

/* Returns the length. Text that is not printable becomes question marks. */
size_t gp_message_encode(const gp_message *message, uint8_t bytes[GP_MESSAGE_MOST_BYTES]);

/* Reads the first message of `bytes`. `used` is its length, or 0 if it has not all arrived. */
gp_status gp_message_decode(const uint8_t *bytes, size_t length, gp_message *message, size_t *used,
                            gp_error *error);

#endif
