#include "sim/node/send_log.h"

enum { LEAST_CAPACITY = 16 };

typedef struct gp_sent_packet {
    uint32_t message_bytes;
    uint16_t wire_bytes, payload_bytes;
    uint8_t opcode, tag;
    bool is_last;
} sent_packet;

static sent_packet *entry(const gp_send_log *log, uint32_t sequence)
{
    return &log->ring[sequence & (log->capacity - 1)];
}

void gp_send_log_add(gp_send_log *log, gp_engine *engine, const gp_packet *packet, uint32_t oldest)
{
    if (packet->sequence - oldest >= log->capacity) {
        gp_send_log grown = {.capacity = log->capacity ? 2 * log->capacity : LEAST_CAPACITY};
        if (!(grown.ring = gp_engine_allocate(engine, grown.capacity * sizeof *grown.ring)))
            return;
        for (uint32_t back = 1; back <= log->capacity; back++)
            *entry(&grown, packet->sequence - back) = *entry(log, packet->sequence - back);
        *log = grown;
    }
    *entry(log, packet->sequence) =
        (sent_packet){packet->message_bytes, packet->wire_bytes, packet->payload_bytes,
                      packet->opcode,        packet->tag,        packet->is_last};
}

void gp_send_log_read(const gp_send_log *log, gp_packet *packet)
{
    const sent_packet *sent = entry(log, packet->sequence);
    packet->message_bytes = sent->message_bytes;
    packet->wire_bytes = sent->wire_bytes;
    packet->payload_bytes = sent->payload_bytes;
    packet->opcode = sent->opcode;
    packet->tag = sent->tag;
    packet->is_last = sent->is_last;
}
