#include "sim/engine/engine.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALL_BLOCK_BYTES = 32 << 10, MOST_SMALL_BLOCKS = 16, HUGE_PAGE_BYTES = 2 << 20 };

enum { MOST_CACHED_TIMERS = 8192 }; /* their parts take about a megabyte */

struct gp_memory_block {
    struct gp_memory_block *next;
};

void gp_engine_free(gp_engine *engine)
{
    while (engine->blocks) {
        struct gp_memory_block *block = engine->blocks;
        engine->blocks = block->next;
        free(block);
    }
    gp_event_queue_free(&engine->queue);
    *engine = (gp_engine){0};
}

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* A large network asks for huge pages, as it would otherwise wait mostly on the page tables. */
static bool add_block(gp_engine *engine, size_t least_bytes)
{
    const bool is_huge = engine->block_count >= MOST_SMALL_BLOCKS;
    const size_t bytes =
        round_up(GP_LINE_BYTES + least_bytes, is_huge ? HUGE_PAGE_BYTES : SMALL_BLOCK_BYTES);
    struct gp_memory_block *block = aligned_alloc(is_huge ? HUGE_PAGE_BYTES : GP_LINE_BYTES, bytes);
    if (!block)
        return false;
    if (is_huge)
        madvise(block, bytes, MADV_HUGEPAGE);
    block->next = engine->blocks;
    engine->blocks = block;
    engine->block_count++;
    engine->room = (char *)block + GP_LINE_BYTES;
    engine->room_bytes = bytes - GP_LINE_BYTES;
    return true;
}

/* Everything starts on a cache line, so that an item fills exactly one. */
void *gp_engine_allocate(gp_engine *engine, size_t bytes)
{
    bytes = round_up(bytes, GP_LINE_BYTES);
    if (bytes > engine->room_bytes && !add_block(engine, bytes)) {
        engine->state = GP_OUT_OF_MEMORY;
        return NULL;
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

void gp_timer_set_kind(gp_engine *engine, gp_timer *timer, const gp_timer_kind *kind)
{
    timer->kind = 0;
    while (engine->kinds[timer->kind] && engine->kinds[timer->kind] != kind) {
        timer->kind++;
        assert(timer->kind < GP_MAX_TIMER_KINDS);
    }
    engine->kinds[timer->kind] = kind;
}

void gp_timer_init(gp_engine *engine, gp_timer *timer, const gp_timer_kind *kind)
{
    gp_timer_set_kind(engine, timer, kind);
    if (!gp_event_queue_enrol(&engine->queue, timer))
        engine->state = GP_OUT_OF_MEMORY;
}

static void prepare_group(const gp_engine *engine)
{
    const void *places[GP_MAX_TIMER_KINDS][GP_GROUP_EVENTS];
    size_t counts[GP_MAX_TIMER_KINDS] = {0};
    for (const gp_event *event = engine->queue.next; event < engine->queue.group_end; event++)
        places[event->copy.kind][counts[event->copy.kind]++] = event->timer;
    for (size_t step = 0; step < GP_PREPARE_STEPS; step++)
        for (size_t kind = 0; kind < GP_MAX_TIMER_KINDS && engine->kinds[kind]; kind++)
            if (counts[kind] > 0 && engine->kinds[kind]->prepare[step])
                engine->kinds[kind]->prepare[step](places[kind], counts[kind]);
}

static void fire_events(gp_engine *engine, gp_ps until_ps, uint64_t most_events)
{
    gp_event_queue *queue = &engine->queue;
    while (engine->state == GP_RUNNING && engine->events_fired < most_events) {
        if (queue->next == queue->group_end) {
            if (!engine->pending)
                return;
            gp_event_queue_open_group(queue);
            if (queue->timers > MOST_CACHED_TIMERS)
                prepare_group(engine);
        }
        const gp_event *first = gp_event_queue_first(queue);
        const gp_event event = *first;
        if (event.due_ps > until_ps) {
            engine->now_ps = until_ps;
            return;
        }
        gp_event_queue_remove(queue, first);
        engine->pending--;
        engine->now_ps = event.due_ps;
        engine->events_fired++;
        engine->kinds[event.copy.kind]->fire(event.timer);
    }
}

gp_status gp_engine_run(gp_engine *engine, gp_ps until_ps, uint64_t most_events, gp_error *error)
{
    if (engine->state == GP_STOPPED)
        engine->state = GP_RUNNING;
    fire_events(engine, until_ps, most_events);
    if (engine->state == GP_OUT_OF_MEMORY)
        return GP_NO_MEMORY(error);
    if (engine->state == GP_OUT_OF_ITEMS)
        return GP_REFUSE(error,
                         "more than %d packets and requests are in flight at once; raise the MTU, "
                         "or shorten the cable or the queues",
                         GP_MAX_ITEMS);
    return GP_OK;
}

static void deliver_next(gp_timer *timer)
{
    gp_delay_line *line = GP_OWNER(timer, gp_delay_line, timer);
    line->deliver(line->owner, gp_delay_take(line));
}

void gp_delay_fetch_lines(const void **lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gp_prefetch(lines[i], sizeof(gp_delay_line) + GP_LINE_BYTES);
}

void gp_delay_fetch_items(const void **lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gp_prefetch(((const gp_delay_line *)lines[i])->items.head, GP_ITEM_BYTES);
}

void gp_delay_init_kind(gp_engine *engine, gp_delay_line *line, const gp_timer_kind *kind)
{
    *line = (gp_delay_line){.engine = engine};
    gp_timer_init(engine, &line->timer, kind);
}

void gp_delay_init(gp_engine *engine, gp_delay_line *line, void (*deliver)(void *, gp_item *),
                   void *owner)
{
    static const gp_timer_kind KIND = {deliver_next, {gp_delay_fetch_lines, gp_delay_fetch_items}};
    gp_delay_init_kind(engine, line, &KIND);
    line->deliver = deliver;
    line->owner = owner;
}

double gp_resource_load(const gp_resource *resource, gp_ps now_ps)
{
    const gp_ps span_ps = gp_later(now_ps, resource->free_ps) - resource->marked_ps;
    /* No span means that it has been working off earlier bookings all along. */
    return span_ps > 0 ? (double)resource->busy_ps / (double)span_ps : 1;
}
