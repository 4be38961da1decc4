/* Making the TCP connection: connecting to a listener, and accepting one client. */
#ifndef GP_CALIBRATE_VERBS_SIDE_CHANNEL_SOCKETS_H
#define GP_CALIBRATE_VERBS_SIDE_CHANNEL_SOCKETS_H

#include <netdb.h>
#include <sys/socket.h>

#include "calibrate/verbs/side_channel/channel.h"

gp_status gp_tcp_connect(const char *host, unsigned port, gp_timeouts timeouts, gp_channel *channel,
                         gp_error *error);

typedef struct gp_tcp_listener {
    int socket;
    unsigned port;
    struct addrinfo *allowed; /* NULL lets anyone in */
} gp_tcp_listener;

/* A null `address` binds them all, a null `allowed` admits any host, and port 0 is a free one. */
gp_status gp_tcp_listener_open(gp_tcp_listener *listener, const char *address, unsigned port,
                               const char *allowed, gp_error *error);
void gp_tcp_listener_close(gp_tcp_listener *listener);

/* Waits until `deadline_s` for one caller. If it is turned away, `channel` stays closed, with a
 * negative socket, and `refusal` says why. */
gp_status gp_tcp_listener_accept(const gp_tcp_listener *listener, double deadline_s,
                                 gp_timeouts timeouts, gp_channel *channel, gp_text *refusal,
                                 gp_error *error);

/* The shortest that TCP has seen, or 0. */
double gp_channel_round_trip_s(const gp_channel *channel);

/* One end's address, with port 0. An IPv4 address in IPv6 form is given as IPv4. */
struct sockaddr_storage gp_channel_address(const gp_channel *channel, int end);
void gp_address_set_port(struct sockaddr_storage *address, unsigned port);
gp_text gp_address_text(const struct sockaddr_storage *address);

/* The RoCE v2 GID that stands for an IP address. */
void gp_address_gid(const struct sockaddr_storage *address, uint8_t gid[GP_GID_BYTES]);

#endif
