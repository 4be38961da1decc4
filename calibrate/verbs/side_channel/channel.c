#include "calibrate/verbs/side_channel/channel.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "calibrate/verbs/runs/timing.h"

static const double POLL_S = 0.1, ALIVE_EVERY_S = 1, LINGER_S = 1;

gp_status gp_wait_for(int descriptor, short events, double wait_s, const gp_timeouts *timeouts,
                      bool *is_ready, gp_error *error)
{
    struct pollfd waiting = {.fd = descriptor, .events = events};
    *is_ready = poll(&waiting, 1, (int)ceil(1e3 * fmax(0, fmin(wait_s, POLL_S)))) > 0;
    return timeouts->stop && *timeouts->stop ? GP_FAIL(error, "interrupted") : GP_OK;
}

void gp_channel_open(gp_channel *channel, int socket, const char *peer, gp_timeouts timeouts)
{
    const double now_s = gp_now_s();
    *channel = (gp_channel){.socket = socket,
                            .peer = gp_text_of("%s", peer),
                            .timeouts = timeouts,
                            .received_s = now_s,
                            .sent_s = now_s};
}

/* Closing a socket with unread input resets it, and the peer may then lose our last message. */
static void linger(gp_channel *channel)
{
    shutdown(channel->socket, SHUT_WR);
    const gp_timeouts never_stopped = {0};
    for (const double end_s = gp_now_s() + LINGER_S; gp_now_s() < end_s;) {
        bool is_ready;
        gp_wait_for(channel->socket, POLLIN, POLL_S, &never_stopped, &is_ready, NULL);
        if (is_ready && recv(channel->socket, channel->inbox, sizeof channel->inbox, 0) <= 0)
            return;
    }
}

void gp_channel_close(gp_channel *channel, gp_status status, const gp_error *reason)
{
    if (status != GP_OK && !channel->is_over) {
        gp_message last = {.kind = GP_MESSAGE_FAILURE};
        memccpy(last.reason, reason ? reason->message : "", '\0', sizeof last.reason - 1);
        channel->timeouts = (gp_timeouts){.timeout_s = LINGER_S};
        gp_channel_send(channel, &last, NULL);
    }
    if (!channel->is_over)
        linger(channel);
    close(channel->socket);
    channel->socket = -1;
}

static gp_status fail_gone(gp_channel *channel, gp_error *error)
{
    channel->is_over = true;
    return GP_FAIL(error,
                   "%s closed the connection: it was killed, or it does not allow this "
                   "node; see its own messages",
                   channel->peer.text);
}

static gp_status fail_silent(const gp_channel *channel, gp_error *error)
{
    return GP_FAIL(error,
                   "%s has been silent for %s: it has stopped, or the network is down. If "
                   "it is only slow, raise --timeout",
                   channel->peer.text, gp_time_text(channel->timeouts.timeout_s).text);
}

gp_status gp_channel_send(gp_channel *channel, const gp_message *message, gp_error *error)
{
    uint8_t bytes[GP_MESSAGE_MOST_BYTES];
    const size_t length = gp_message_encode(message, bytes);
    channel->sent_s = gp_now_s();
    for (size_t sent = 0; sent < length;) {
        const ssize_t count =
            send(channel->socket, bytes + sent, length - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            sent += (size_t)count;
            continue;
        }
        if (errno != EAGAIN && errno != EINTR) {
            GP_TRY(gp_channel_check(channel, 0, error)); /* it may have said why */
            return fail_gone(channel, error);
        }
        if (gp_now_s() - channel->sent_s > channel->timeouts.timeout_s)
            return fail_silent(channel, error);
        bool is_ready;
        GP_TRY(gp_wait_for(channel->socket, POLLOUT, POLL_S, &channel->timeouts, &is_ready, error));
    }
    return GP_OK;
}

gp_status gp_channel_send_empty(gp_channel *channel, gp_message_kind kind, gp_error *error)
{
    return gp_channel_send(channel, &(gp_message){.kind = kind}, error);
}

/* Decodes the inbox up to the first message that is for the caller. */
static gp_status decode_inbox(gp_channel *channel, gp_error *error)
{
    while (!channel->has_next) {
        size_t used;
        gp_error fault;
        if (gp_message_decode(channel->inbox, channel->inbox_bytes, &channel->next, &used, &fault))
            return GP_FAIL(error, "%s %s", channel->peer.text, fault.message);
        if (!used)
            break;
        channel->inbox_bytes -= used;
        memmove(channel->inbox, channel->inbox + used, channel->inbox_bytes);
        channel->received_s = gp_now_s();
        if (channel->next.kind == GP_MESSAGE_FAILURE) {
            channel->is_over = true;
            return GP_FAIL(error, "%s stopped: %s", channel->peer.text, channel->next.reason);
        }
        channel->has_next = channel->next.kind != GP_MESSAGE_KEEP_ALIVE;
    }
    return GP_OK;
}

gp_status gp_channel_check(gp_channel *channel, double wait_s, gp_error *error)
{
    const double end_s = gp_now_s() + wait_s;
    GP_TRY(decode_inbox(channel, error));
    do {
        bool is_ready;
        GP_TRY(gp_wait_for(channel->socket, POLLIN, channel->has_next ? 0 : end_s - gp_now_s(),
                           &channel->timeouts, &is_ready, error));
        if (!is_ready || channel->has_next)
            continue;
        /* There is room: a full inbox would have held a whole message. */
        const ssize_t count = recv(channel->socket, channel->inbox + channel->inbox_bytes,
                                   sizeof channel->inbox - channel->inbox_bytes, MSG_DONTWAIT);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            return fail_gone(channel, error);
        channel->inbox_bytes += count > 0 ? (size_t)count : 0;
        GP_TRY(decode_inbox(channel, error));
    } while (!channel->has_next && gp_now_s() < end_s);
    return GP_OK;
}

gp_status gp_channel_keep_alive(gp_channel *channel, gp_error *error)
{
    GP_TRY(gp_channel_check(channel, 0, error));
    const bool is_due = gp_now_s() - channel->sent_s >= ALIVE_EVERY_S;
    return is_due ? gp_channel_send_empty(channel, GP_MESSAGE_KEEP_ALIVE, error) : GP_OK;
}

gp_status gp_channel_receive(gp_channel *channel, gp_message *message, gp_error *error)
{
    channel->received_s = gp_now_s();
    while (!channel->has_next) {
        const double left_s = channel->received_s + channel->timeouts.timeout_s - gp_now_s();
        if (left_s <= 0)
            return fail_silent(channel, error);
        GP_TRY(gp_channel_check(channel, left_s, error));
    }
    *message = channel->next;
    channel->has_next = false;
    return GP_OK;
}

gp_status gp_channel_out_of_turn(const gp_channel *channel, gp_error *error)
{
    return GP_FAIL(error, "%s sent a message out of turn", channel->peer.text);
}

gp_status gp_channel_expect(gp_channel *channel, gp_message_kind kind, gp_message *message,
                            gp_error *error)
{
    GP_TRY(gp_channel_receive(channel, message, error));
    return message->kind == kind ? GP_OK : gp_channel_out_of_turn(channel, error);
}
