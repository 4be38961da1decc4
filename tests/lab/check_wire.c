/* check-wire CAPTURE OFFSET send|write|read SIZE MTU MESSAGES
 *
 * Checks that the RoCE packets of a capture, from a byte offset on, are exactly those that
 * model/hardware/packet.h computes for that many messages. Acknowledgements are left out, as the
 * specification lets an adapter choose how many to send. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/status.h"
#include "model/hardware/packet.h"

enum {
    UNCAPTURED_BYTES = 8 + 12 + 4, /* preamble, gap and check sequence */
    ETHER_TYPE_AT = 12,
    PROTOCOL_AT = 23,
    UDP_PORT_AT = 36,
    OPCODE_AT = 42,
    IPV4 = 0x0800,
    UDP = 17,
    ROCE_PORT = 4791,
    ACKNOWLEDGE = 0x11,
};

typedef struct packet_kind {
    gp_opcode opcode;
    bool first, last, is_expected;
} packet_kind;

/* By the opcode of the base transport header. */
static const packet_kind KINDS[] = {
    [0x00] = {GP_SEND, true, false, true},
    [0x01] = {GP_SEND, false, false, true},
    [0x02] = {GP_SEND, false, true, true},
    [0x04] = {GP_SEND, true, true, true},
    [0x06] = {GP_WRITE, true, false, true},
    [0x07] = {GP_WRITE, false, false, true},
    [0x08] = {GP_WRITE, false, true, true},
    [0x0a] = {GP_WRITE, true, true, true},
    [0x0c] = {GP_READ, true, true, true},
    [0x0d] = {GP_READ_RESPONSE, true, false, true},
    [0x0e] = {GP_READ_RESPONSE, false, false, true},
    [0x0f] = {GP_READ_RESPONSE, false, true, true},
    [0x10] = {GP_READ_RESPONSE, true, true, true},
};

typedef struct tally {
    gp_framing framing;
    uint32_t size_bytes;
    gp_message_cost seen[GP_ACK];
    bool is_faulty;
} tally;

static void count_packet(tally *counted, unsigned code, uint32_t frame_bytes)
{
    if (code >= GP_COUNT(KINDS) || !KINDS[code].is_expected) {
        printf("a packet has the unexpected opcode %#x\n", code);
        counted->is_faulty = true;
        return;
    }
    const packet_kind *kind = &KINDS[code];
    const uint32_t mtu = counted->framing.mtu_bytes;
    const uint32_t payload_bytes = kind->last ? (counted->size_bytes - 1) % mtu + 1 : mtu;
    const uint32_t model_bytes = gp_packet_wire_bytes(&counted->framing, kind->opcode,
                                                      payload_bytes, kind->first, kind->last);
    if (frame_bytes != model_bytes) {
        printf("opcode %#x has %u bytes, but %u in the model\n", code, frame_bytes, model_bytes);
        counted->is_faulty = true;
    }
    counted->seen[kind->opcode].packets++;
    counted->seen[kind->opcode].wire_bytes += frame_bytes;
}

static unsigned big_endian(const uint8_t *bytes)
{
    return (unsigned)bytes[0] << 8 | bytes[1];
}

static void count_capture(FILE *capture, tally *counted)
{
    struct {
        uint32_t seconds, microseconds, kept_bytes, frame_bytes;
    } record;
    uint8_t frame[256];
    while (fread(&record, sizeof record, 1, capture) == 1 && record.kept_bytes <= sizeof frame &&
           fread(frame, record.kept_bytes, 1, capture) == 1) {
        if (record.kept_bytes > OPCODE_AT && big_endian(frame + ETHER_TYPE_AT) == IPV4 &&
            frame[PROTOCOL_AT] == UDP && big_endian(frame + UDP_PORT_AT) == ROCE_PORT &&
            frame[OPCODE_AT] != ACKNOWLEDGE)
            count_packet(counted, frame[OPCODE_AT], record.frame_bytes);
    }
}

static void compare_totals(tally *counted, gp_opcode verb, double messages)
{
    for (gp_opcode opcode = GP_SEND; opcode < GP_ACK; opcode++) {
        const gp_message_cost one =
            gp_message_wire_cost(&counted->framing, opcode, counted->size_bytes);
        const double times = opcode == verb || opcode == gp_data_opcode(verb) ? messages : 0;
        const gp_message_cost *seen = &counted->seen[opcode];
        if (seen->packets == times * one.packets && seen->wire_bytes == times * one.wire_bytes)
            continue;
        printf("kind %d: %.0f packets of %.0f bytes in all, but %.0f of %.0f in the model\n",
               opcode, seen->packets, seen->wire_bytes, times * one.packets,
               times * one.wire_bytes);
        counted->is_faulty = true;
    }
}

int main(int argc, char **argv)
{
    FILE *capture = argc == 7 ? fopen(argv[1], "rb") : NULL;
    if (!capture) {
        fputs("usage: check-wire CAPTURE OFFSET send|write|read SIZE MTU MESSAGES\n", stderr);
        return 2;
    }
    const gp_opcode verb = strcmp(argv[3], "send") == 0    ? GP_SEND
                           : strcmp(argv[3], "write") == 0 ? GP_WRITE
                                                           : GP_READ;
    tally counted = {
        .framing = {.mtu_bytes = (uint32_t)atol(argv[5]),
                    .overhead_bytes = gp_protocol_overhead_bytes(GP_ROCE_V2) - UNCAPTURED_BYTES},
        .size_bytes = (uint32_t)atol(argv[4])};
    fseek(capture, atol(argv[2]), SEEK_SET);
    count_capture(capture, &counted);
    fclose(capture);
    compare_totals(&counted, verb, atof(argv[6]));
    return counted.is_faulty;
}
