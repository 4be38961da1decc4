#include "sim/engine.h"

#include <stdlib.h>
#include <string.h>

#include "model/array.h"

enum { BLOCK_BYTES = 32 << 10 };

struct gp_block {
    struct gp_block *next;
};

void gp_engine_free(gp_engine *engine)
{
    while (engine->blocks) {
        struct gp_block *block = engine->blocks;
        engine->blocks = block->next;
        free(block);
    }
    free(engine->heap);
    *engine = (gp_engine){0};
}

/* Everything starts on a cache line, so that an item fills exactly one. */
void *gp_engine_allocate(gp_engine *engine, size_t bytes)
{
    bytes = (bytes + GP_ITEM_BYTES - 1) / GP_ITEM_BYTES * GP_ITEM_BYTES;
    if (bytes > engine->room_bytes) {
        const size_t room_bytes = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        struct gp_block *block = aligned_alloc(GP_ITEM_BYTES, GP_ITEM_BYTES + room_bytes);
        if (!block) {
            engine->state = GP_OUT_OF_MEMORY;
            return NULL;
        }
        block->next = engine->blocks;
        engine->blocks = block;
        engine->room = (char *)block + GP_ITEM_BYTES;
        engine->room_bytes = room_bytes;
    }
    void *memory = engine->room;
    engine->room += bytes;
    engine->room_bytes -= bytes;
    return bytes ? memset(memory, 0, bytes) : memory;
}

void *gp_engine_new_item(gp_engine *engine)
{
    if (engine->items == GP_MAX_ITEMS) {
        engine->state = GP_OUT_OF_ITEMS;
        return NULL;
    }
    engine->items++;
    return gp_engine_allocate(engine, GP_ITEM_BYTES);
}

void gp_timer_init(gp_engine *engine, gp_timer *timer, void (*fire)(void *), void *owner)
{
    *timer = (gp_timer){fire, owner, (uint32_t)engine->timers};
    gp_event *heap =
        gp_array_room(engine->heap, engine->timers, &engine->heap_capacity, sizeof *heap);
    if (!heap) {
        engine->state = GP_OUT_OF_MEMORY;
        return;
    }
    engine->heap = heap;
    engine->timers++;
}

static bool precedes(gp_event a, gp_event b)
{
    return a.due_ps < b.due_ps || (a.due_ps == b.due_ps && a.timer->order < b.timer->order);
}

void gp_timer_set(gp_engine *engine, gp_timer *timer, gp_ps due_ps)
{
    if (engine->pending == engine->timers) /* only after a timer found no room */
        return;
    const gp_event event = {due_ps, timer};
    size_t place = engine->pending++;
    for (; place > 0 && precedes(event, engine->heap[(place - 1) / 2]); place = (place - 1) / 2)
        engine->heap[place] = engine->heap[(place - 1) / 2];
    engine->heap[place] = event;
}

static void remove_first(gp_engine *engine)
{
    gp_event *heap = engine->heap;
    const size_t count = --engine->pending;
    const gp_event last = heap[count];
    size_t place = 0;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], last))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
}

gp_status gp_engine_run(gp_engine *engine, gp_ps until_ps, uint64_t most_events, gp_error *error)
{
    if (engine->state == GP_STOPPED)
        engine->state = GP_RUNNING;
    while (engine->state == GP_RUNNING && engine->pending && engine->events_fired < most_events) {
        const gp_event event = engine->heap[0];
        if (event.due_ps > until_ps) {
            engine->now_ps = until_ps;
            break;
        }
        remove_first(engine);
        engine->now_ps = event.due_ps;
        engine->events_fired++;
        event.timer->fire(event.timer->owner);
    }
    if (engine->state == GP_OUT_OF_MEMORY)
        return GP_NO_MEMORY(error);
    if (engine->state == GP_OUT_OF_ITEMS)
        return GP_REFUSE(error,
                         "more than %d packets and requests are in flight at once; raise the MTU, "
                         "or shorten the cable or the queues",
                         GP_MAX_ITEMS);
    return GP_OK;
}

static void deliver_first(void *owner)
{
    gp_delay_line *line = owner;
    gp_item *item = gp_queue_pop(&line->items);
    if (line->items.head)
        gp_timer_set(line->engine, &line->timer, line->items.head->due_ps);
    line->deliver(line->owner, item);
}

void gp_delay_init(gp_engine *engine, gp_delay_line *line, void (*deliver)(void *, gp_item *),
                   void *owner)
{
    *line = (gp_delay_line){.engine = engine, .deliver = deliver, .owner = owner};
    gp_timer_init(engine, &line->timer, deliver_first, line);
}

double gp_server_load(const gp_server *server, gp_ps now_ps)
{
    const gp_ps span_ps = gp_later(now_ps, server->free_ps) - server->marked_ps;
    /* No span means that it has been working off earlier bookings all along. */
    return span_ps > 0 ? (double)server->busy_ps / (double)span_ps : 1;
}
