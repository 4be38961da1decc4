#include "calibrate/verbs/side_channel/sockets.h"

#include <errno.h>
#include <linux/tcp.h>
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "calibrate/verbs/runs/timing.h"

enum { SOCKET_TYPE = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, BACKLOG = 8, IPV4_AT = 12 };

/* Scripts start both ends at once, so a listener gets this long to appear. */
static const double GRACE_S = 5;

void gp_address_gid(const struct sockaddr_storage *address, uint8_t gid[GP_GID_BYTES])
{
    static const uint8_t MAPPED[IPV4_AT] = {[10] = 0xff, [11] = 0xff};
    if (address->ss_family == AF_INET6) {
        memcpy(gid, &((const struct sockaddr_in6 *)address)->sin6_addr, GP_GID_BYTES);
        return;
    }
    memcpy(gid, MAPPED, sizeof MAPPED);
    memcpy(gid + IPV4_AT, &((const struct sockaddr_in *)address)->sin_addr, GP_GID_BYTES - IPV4_AT);
}

void gp_address_set_port(struct sockaddr_storage *address, unsigned port)
{
    if (address->ss_family == AF_INET6)
        ((struct sockaddr_in6 *)address)->sin6_port = htons((uint16_t)port);
    else
        ((struct sockaddr_in *)address)->sin_port = htons((uint16_t)port);
}

gp_text gp_address_text(const struct sockaddr_storage *address)
{
    gp_text text = {"?"};
    getnameinfo((const struct sockaddr *)address, sizeof *address, text.text, sizeof text.text,
                NULL, 0, NI_NUMERICHOST);
    return text;
}

typedef union any_address {
    struct sockaddr_storage storage;
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} any_address;

static any_address address_of(int socket, int end)
{
    any_address address = {0};
    socklen_t length = sizeof address;
    if (end == GP_NEAR)
        getsockname(socket, &address.any, &length);
    else
        getpeername(socket, &address.any, &length);
    if (address.any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&address.v6.sin6_addr))
        return address;
    any_address plain = {0};
    plain.v4.sin_family = AF_INET;
    plain.v4.sin_port = address.v6.sin6_port;
    memcpy(&plain.v4.sin_addr, address.v6.sin6_addr.s6_addr + IPV4_AT, sizeof plain.v4.sin_addr);
    return plain;
}

struct sockaddr_storage gp_channel_address(const gp_channel *channel, int end)
{
    any_address address = address_of(channel->socket, end);
    gp_address_set_port(&address.storage, 0);
    return address.storage;
}

double gp_channel_round_trip_s(const gp_channel *channel)
{
    struct tcp_info info = {0};
    socklen_t length = sizeof info;
    getsockopt(channel->socket, IPPROTO_TCP, TCP_INFO, &info, &length);
    return info.tcpi_min_rtt == UINT32_MAX ? 0 : 1e-6 * info.tcpi_min_rtt;
}

static gp_status resolve(const char *host, unsigned port, struct addrinfo **found, gp_error *error)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const int fault = getaddrinfo(host, gp_text_of("%u", port).text, &hints, found);
    return fault ? GP_FAIL(error, "cannot find the host '%.200s': %s", host, gai_strerror(fault))
                 : GP_OK;
}

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

/* Returns 0 or an errno value. */
static int connect_by(int socket, const struct addrinfo *address, double deadline_s,
                      const gp_timeouts *timeouts)
{
    if (socket < 0 ||
        (connect(socket, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS))
        return errno;
    for (bool is_ready = false; !is_ready;) {
        if (gp_now_s() > deadline_s)
            return ETIMEDOUT;
        if (gp_wait_for(socket, POLLOUT, INFINITY, timeouts, &is_ready, NULL) != GP_OK)
            return EINTR;
    }
    int cause = 0;
    socklen_t length = sizeof cause;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &cause, &length);
    return cause;
}

static int connect_to_any(const struct addrinfo *addresses, const gp_timeouts *timeouts, int *cause)
{
    int count = 0;
    for (const struct addrinfo *address = addresses; address; address = address->ai_next)
        count++;
    for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
        const int made = socket(address->ai_family, SOCKET_TYPE, 0);
        *cause = connect_by(made, address, gp_now_s() + timeouts->timeout_s / count, timeouts);
        if (*cause == 0)
            return made;
        if (made >= 0)
            close(made);
    }
    return -1;
}

gp_status gp_tcp_connect(const char *host, unsigned port, gp_timeouts timeouts, gp_channel *channel,
                         gp_error *error)
{
    struct addrinfo *addresses;
    GP_TRY(resolve(host, port, &addresses, error));
    const double last_try_s = gp_now_s() + fmin(GRACE_S, timeouts.timeout_s);
    int made, cause = 0;
    gp_status status = GP_OK;
    do {
        bool is_ready;
        made = connect_to_any(addresses, &timeouts, &cause);
        if (made < 0)
            status = gp_wait_for(-1, 0, INFINITY, &timeouts, &is_ready, error);
    } while (cause == ECONNREFUSED && status == GP_OK && gp_now_s() < last_try_s);
    freeaddrinfo(addresses);
    GP_TRY(status);
    if (made < 0)
        return GP_FAIL(error,
                       "cannot reach %.200s on TCP port %u: %s. Start 'goodput measure "
                       "--listen' there, and check that no firewall is in the way",
                       host, port, strerror(cause));
    set_option(made, IPPROTO_TCP, TCP_NODELAY, 1);
    gp_channel_open(channel, made, host, timeouts);
    return GP_OK;
}

static gp_status listen_at(gp_tcp_listener *listener, const char *address, unsigned port,
                           gp_error *error)
{
    struct addrinfo *found;
    GP_TRY(resolve(address, port, &found, error));
    int cause = 0;
    for (const struct addrinfo *at = found; at && listener->socket < 0; at = at->ai_next) {
        const int made = socket(at->ai_family, SOCKET_TYPE, 0);
        if (made < 0) {
            cause = errno;
            continue;
        }
        set_option(made, SOL_SOCKET, SO_REUSEADDR, 1);
        if (at->ai_family == AF_INET6)
            set_option(made, IPPROTO_IPV6, IPV6_V6ONLY, 0);
        if (bind(made, at->ai_addr, at->ai_addrlen) == 0 && listen(made, BACKLOG) == 0) {
            listener->socket = made;
        } else {
            cause = errno;
            close(made);
        }
    }
    freeaddrinfo(found);
    if (listener->socket < 0)
        return GP_FAIL(error,
                       "cannot listen on TCP port %u of %.200s: %s; see --tcp-port and --bind",
                       port, address, strerror(cause));
    const any_address bound = address_of(listener->socket, GP_NEAR);
    listener->port =
        ntohs(bound.any.sa_family == AF_INET6 ? bound.v6.sin6_port : bound.v4.sin_port);
    return GP_OK;
}

gp_status gp_tcp_listener_open(gp_tcp_listener *listener, const char *address, unsigned port,
                               const char *allowed, gp_error *error)
{
    *listener = (gp_tcp_listener){.socket = -1};
    if (allowed)
        GP_TRY(resolve(allowed, 0, &listener->allowed, error));
    /* "::" takes IPv4 too, where the host has IPv6 at all. */
    if (!address && listen_at(listener, "::", port, NULL) == GP_OK)
        return GP_OK;
    const gp_status status = listen_at(listener, address ? address : "0.0.0.0", port, error);
    if (status != GP_OK)
        gp_tcp_listener_close(listener);
    return status;
}

void gp_tcp_listener_close(gp_tcp_listener *listener)
{
    if (listener->socket >= 0)
        close(listener->socket);
    if (listener->allowed)
        freeaddrinfo(listener->allowed);
    *listener = (gp_tcp_listener){.socket = -1};
}

static bool is_allowed(const gp_tcp_listener *listener, const struct sockaddr_storage *caller)
{
    uint8_t theirs[GP_GID_BYTES], listed[GP_GID_BYTES];
    gp_address_gid(caller, theirs);
    for (const struct addrinfo *at = listener->allowed; at; at = at->ai_next) {
        struct sockaddr_storage address = {0};
        memcpy(&address, at->ai_addr, at->ai_addrlen);
        gp_address_gid(&address, listed);
        if (memcmp(theirs, listed, sizeof listed) == 0)
            return true;
    }
    return !listener->allowed;
}

/* Waits for a descriptor to be readable. */
static gp_status await(int descriptor, double deadline_s, const gp_timeouts *timeouts,
                       bool *is_ready, gp_error *error)
{
    do
        GP_TRY(gp_wait_for(descriptor, POLLIN, deadline_s - gp_now_s(), timeouts, is_ready, error));
    while (!*is_ready && gp_now_s() < deadline_s);
    return GP_OK;
}

gp_status gp_tcp_listener_accept(const gp_tcp_listener *listener, double deadline_s,
                                 gp_timeouts timeouts, gp_channel *channel, gp_text *refusal,
                                 gp_error *error)
{
    bool is_ready;
    channel->socket = -1;
    GP_TRY(await(listener->socket, deadline_s, &timeouts, &is_ready, error));
    if (!is_ready || gp_now_s() > deadline_s)
        return GP_FAIL(error, "no client came within the time of --wait");
    const int made = accept4(listener->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (made < 0)
        return GP_FAIL(error, "cannot accept a connection: %s", strerror(errno));

    const any_address caller = address_of(made, GP_PEER);
    const gp_text name = gp_address_text(&caller.storage);
    gp_status status = GP_OK;
    if (is_allowed(listener, &caller.storage)) {
        /* A check that the port is open must not use up the one turn. */
        char first;
        status = await(made, gp_now_s() + timeouts.timeout_s, &timeouts, &is_ready, error);
        if (status == GP_OK && recv(made, &first, 1, MSG_PEEK) == 1) {
            set_option(made, IPPROTO_TCP, TCP_NODELAY, 1);
            gp_channel_open(channel, made, name.text, timeouts);
            return GP_OK;
        }
        *refusal = gp_text_of("%s connected and said nothing", name.text);
    } else {
        *refusal = gp_text_of("turned away %s, which is not the host of --allow", name.text);
    }
    close(made);
    return status;
}
