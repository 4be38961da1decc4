/* The side channel, over socket pairs and the test's own listeners on the loopback address. */
#include <unistd.h>

#include "calibrate/verbs/runs/timing.h"
#include "calibrate/verbs/side_channel/sockets.h"
#include "tests/check.h"

static const gp_timeouts BRIEF = {.timeout_s = 0.05}, AMPLE = {.timeout_s = 60};

/* Returns the far end's socket. */
static int open_pair(gp_channel *channel, gp_timeouts timeouts)
{
    int sockets[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    gp_channel_open(channel, sockets[0], "node1", timeouts);
    return sockets[1];
}

static void put(int socket, const gp_message *message)
{
    uint8_t bytes[GP_MESSAGE_MOST_BYTES];
    const size_t length = gp_message_encode(message, bytes);
    REQUIRE(write(socket, bytes, length) == (ssize_t)length);
}

static gp_error failure(gp_channel *channel)
{
    gp_message message;
    gp_error error = {"it went well"};
    CHECK(gp_channel_expect(channel, GP_MESSAGE_READY, &message, &error) == GP_FAILED);
    return error;
}

TEST(verbs_channel, messages_come_in_order_however_they_are_cut)
{
    gp_channel channel;
    gp_error error;
    const int far = open_pair(&channel, AMPLE);
    uint8_t bytes[GP_MESSAGE_MOST_BYTES];
    const size_t length =
        gp_message_encode(&(gp_message){.kind = GP_MESSAGE_BATCH, .iterations = 7}, bytes);
    for (size_t i = 0; i < length; i++) {
        CHECK(!channel.has_next);
        REQUIRE(write(far, bytes + i, 1) == 1);
        REQUIRE_OK(gp_channel_check(&channel, 0, &error));
    }
    put(far, &(gp_message){.kind = GP_MESSAGE_KEEP_ALIVE});
    put(far, &(gp_message){.kind = GP_MESSAGE_END});
    put(far, &(gp_message){.kind = GP_MESSAGE_BYE});

    gp_message message;
    REQUIRE_OK(gp_channel_expect(&channel, GP_MESSAGE_BATCH, &message, &error));
    CHECK_EQUAL(message.iterations, 7);
    REQUIRE_OK(gp_channel_expect(&channel, GP_MESSAGE_END, &message, &error));
    CHECK_TEXT(failure(&channel).message, "node1 sent a message out of turn");
    close(far);
    gp_channel_close(&channel, GP_OK, NULL);
}

TEST(verbs_channel, every_wait_ends)
{
    gp_channel channel;
    const int far = open_pair(&channel, BRIEF);
    CHECK_CONTAINS(failure(&channel).message, "node1 has been silent for 50.0 ms");

    const volatile sig_atomic_t is_stopped = 1;
    channel.timeouts = (gp_timeouts){AMPLE.timeout_s, &is_stopped};
    CHECK_TEXT(failure(&channel).message, "interrupted");

    channel.timeouts = BRIEF;
    gp_error error;
    while (gp_channel_send_empty(&channel, GP_MESSAGE_KEEP_ALIVE, &error) == GP_OK)
        continue; /* until the socket is full, as the far end never reads */
    CHECK_CONTAINS(error.message, "silent");

    channel.timeouts = AMPLE;
    close(far);
    CHECK_CONTAINS(failure(&channel).message, "node1 closed the connection");
    CHECK(gp_channel_send_empty(&channel, GP_MESSAGE_BYE, &error) ==
          GP_FAILED); /* and no SIGPIPE */
    gp_channel_close(&channel, GP_OK, NULL);
}

TEST(verbs_channel, the_peer_is_told_why)
{
    gp_channel near, far;
    gp_channel_open(&far, open_pair(&near, AMPLE), "node2", AMPLE);
    shutdown(near.socket, SHUT_WR); /* or the far end would linger */
    gp_channel_close(&far, GP_FAILED, &(gp_error){"the port went down"});
    CHECK_TEXT(failure(&near).message, "node1 stopped: the port went down");
    gp_channel_close(&near, GP_OK, NULL);
}

/* Connects to a new listener, and gives the reason if it was not let in. */
static gp_text knock(const char *allowed, bool speaks)
{
    gp_tcp_listener listener;
    gp_channel caller, answered;
    gp_error error;
    gp_text refusal = {""};
    REQUIRE_OK(gp_tcp_listener_open(&listener, "127.0.0.1", 0, allowed, &error));
    REQUIRE_OK(gp_tcp_connect("127.0.0.1", listener.port, AMPLE, &caller, &error));
    if (speaks)
        REQUIRE_OK(gp_channel_send_empty(&caller, GP_MESSAGE_BYE, &error));
    shutdown(caller.socket, SHUT_WR);
    REQUIRE_OK(
        gp_tcp_listener_accept(&listener, gp_now_s() + 60, AMPLE, &answered, &refusal, &error));
    CHECK((answered.socket < 0) == (*refusal.text != '\0'));
    if (answered.socket >= 0)
        gp_channel_close(&answered, GP_OK, NULL);
    gp_channel_close(&caller, GP_OK, NULL);
    gp_tcp_listener_close(&listener);
    return refusal;
}

TEST(verbs_channel, the_listener_admits_only_whom_it_is_told)
{
    CHECK_TEXT(knock(NULL, true).text, "");
    CHECK_TEXT(knock("127.0.0.1", true).text, "");
    CHECK_TEXT(knock("::ffff:127.0.0.1", true).text, "");
    CHECK_CONTAINS(knock("192.0.2.2", true).text, "turned away 127.0.0.1");
    CHECK_CONTAINS(knock(NULL, false).text, "said nothing");
}

TEST(verbs_channel, a_taken_port_and_an_empty_wait_are_named)
{
    gp_tcp_listener listener, second;
    gp_error error;
    REQUIRE_OK(gp_tcp_listener_open(&listener, "127.0.0.1", 0, NULL, &error));
    CHECK(gp_tcp_listener_open(&second, "127.0.0.1", listener.port, NULL, &error) == GP_FAILED);
    CHECK_CONTAINS(error.message, "see --tcp-port");
    gp_channel channel;
    gp_text refusal;
    CHECK(gp_tcp_listener_accept(&listener, gp_now_s(), AMPLE, &channel, &refusal, &error) ==
          GP_FAILED);
    CHECK_CONTAINS(error.message, "no client came");
    gp_tcp_listener_close(&listener);
}
