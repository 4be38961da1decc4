#include "sim/node/reorder.h"

enum { LEAST_CAPACITY = 16 };

typedef struct gp_early_packet {
    gp_packet *record;
    bool has_arrived;
} early_packet;

static early_packet *entry(const gp_reorder *order, uint32_t sequence)
{
    return &order->ring[sequence & (order->capacity - 1)];
}

static bool grow(gp_reorder *order, gp_engine *engine)
{
    gp_reorder grown = *order;
    grown.capacity = order->capacity ? 2 * order->capacity : LEAST_CAPACITY;
    if (!(grown.ring = gp_engine_allocate(engine, grown.capacity * sizeof *grown.ring)))
        return false;
    for (uint32_t i = 0; i < order->capacity; i++)
        *entry(&grown, order->expected + i) = *entry(order, order->expected + i);
    *order = grown;
    return true;
}

void gp_reorder_hold(gp_reorder *order, gp_engine *engine, uint32_t sequence, gp_packet *record)
{
    while (sequence - order->expected >= order->capacity)
        if (!grow(order, engine))
            return;
    *entry(order, sequence) = (early_packet){record, true};
    order->count++;
}

bool gp_reorder_has(const gp_reorder *order, uint32_t sequence)
{
    const uint32_t ahead = sequence - order->expected;
    return (int32_t)ahead < 0 || (ahead < order->capacity && entry(order, sequence)->has_arrived);
}

gp_packet *gp_reorder_next(gp_reorder *order)
{
    gp_packet *record = NULL;
    while (!record && order->count > 0 && entry(order, order->expected)->has_arrived) {
        early_packet *next = entry(order, order->expected++);
        record = next->record;
        next->has_arrived = false;
        order->count--;
    }
    return record;
}
