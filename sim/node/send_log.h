/* What a queue pair has sent and may have to send again, by sequence number. */
#ifndef GP_SIM_NODE_SEND_LOG_H
#define GP_SIM_NODE_SEND_LOG_H

#include "sim/net/port.h"

/* Zero it to start. */
typedef struct gp_send_log {
    struct gp_sent_packet *ring;
    uint32_t capacity; /* a power of two */
} gp_send_log;

/* Adds the next packet, and keeps those from `oldest` on. */
void gp_send_log_add(gp_send_log *log, gp_engine *engine, const gp_packet *packet, uint32_t oldest);

/* Fills in what the packet of this sequence number carried. */
void gp_send_log_read(const gp_send_log *log, gp_packet *packet);

#endif
