/* Messages over the TCP side channel. Every wait ends at a time-out or at the stop flag. */
#ifndef GP_CALIBRATE_VERBS_SIDE_CHANNEL_CHANNEL_H
#define GP_CALIBRATE_VERBS_SIDE_CHANNEL_CHANNEL_H

#include <signal.h>

#include "calibrate/verbs/side_channel/message.h"

typedef struct gp_timeouts {
    double timeout_s;
    const volatile sig_atomic_t *stop; /* a signal handler sets it; may be NULL */
} gp_timeouts;

typedef struct gp_channel {
    int socket;
    gp_text peer; /* for messages */
    gp_timeouts timeouts;
    double received_s, sent_s;
    bool is_over; /* the peer has gone, or said why it will */
    bool has_next;
    gp_message next;
    size_t inbox_bytes;
    uint8_t inbox[GP_MESSAGE_MOST_BYTES];
} gp_channel;

/* Takes over a connected socket. */
void gp_channel_open(gp_channel *channel, int socket, const char *peer, gp_timeouts timeouts);

/* If `status` is a failure, tells the peer the reason first. */
void gp_channel_close(gp_channel *channel, gp_status status, const gp_error *reason);

gp_status gp_channel_send(gp_channel *channel, const gp_message *message, gp_error *error);

/* Sends a message that has no body. */
gp_status gp_channel_send_empty(gp_channel *channel, gp_message_kind kind, gp_error *error);

/* Waits up to `wait_s` for a message, and leaves it in `next`. Fails if the peer has failed. */
gp_status gp_channel_check(gp_channel *channel, double wait_s, gp_error *error);

/* Tells the peer that this end is busy, if that is due, and checks without waiting. */
gp_status gp_channel_keep_alive(gp_channel *channel, gp_error *error);

/* Waits for a message of any kind, or of one. */
gp_status gp_channel_receive(gp_channel *channel, gp_message *message, gp_error *error);
gp_status gp_channel_expect(gp_channel *channel, gp_message_kind kind, gp_message *message,
                            gp_error *error);

/* The failure for a message that came at the wrong time. */
gp_status gp_channel_out_of_turn(const gp_channel *channel, gp_error *error);

/* Waits a moment, or up to `wait_s` if that is less, for poll(2) `events`. Fails once stopped. */
gp_status gp_wait_for(int descriptor, short events, double wait_s, const gp_timeouts *timeouts,
                      bool *is_ready, gp_error *error);

#endif
