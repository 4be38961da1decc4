/* The discrete-event engine: a picosecond clock, timers, and memory that is never given back
 * during a run. A timer is due at most once at a time, and things in flight wait in delay lines,
 * so the event queue grows with the parts and not with the traffic. */
#ifndef GP_SIM_ENGINE_ENGINE_H
#define GP_SIM_ENGINE_ENGINE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/status.h"
#include "sim/engine/event_queue.h"

#define GP_PS_PER_S 1e12
#define GP_END_OF_TIME_PS ((gp_ps)1 << 61) /* 26 days */

enum { GP_LINE_BYTES = 64, GP_ITEM_BYTES = GP_LINE_BYTES, GP_MAX_ITEMS = 8 << 20 };

/* Rounded up, so that nothing is faster than its arithmetic. */
static inline gp_ps gp_whole_ps(double picoseconds)
{
    return (gp_ps)(picoseconds + 0.999);
}

static inline gp_ps gp_ps_of(double seconds)
{
    return gp_whole_ps(seconds * GP_PS_PER_S);
}

static inline gp_ps gp_later(gp_ps a, gp_ps b)
{
    return a > b ? a : b;
}

/* The first member of everything that travels, such as packets and work requests. */
typedef struct gp_item {
    struct gp_item *next;
    gp_ps next_due_ps; /* in a delay line; kept here, as the next item is seldom in the cache */
} gp_item;

typedef struct gp_queue {
    gp_item *head, *tail;
} gp_queue;

static inline void gp_queue_push(gp_queue *queue, gp_item *item)
{
    item->next = NULL;
    if (queue->head)
        queue->tail->next = item;
    else
        queue->head = item;
    queue->tail = item;
}

static inline gp_item *gp_queue_pop(gp_queue *queue)
{
    gp_item *item = queue->head;
    queue->head = item->next;
    return item;
}

enum { GP_PREPARE_STEPS = 6, GP_MAX_TIMER_KINDS = 16 };

/* Has memory fetched for each of `count` events. Their places start as their timers, and a step may
 * move each on to what the next step needs. It changes nothing else. */
typedef void gp_prepare_step(const void **places, size_t count);

/* A large network does not fit in the cache, so the engine has the memory of a group of events
 * fetched before they fire. Each step can follow the pointers that the one before brought in. */
typedef struct gp_timer_kind {
    void (*fire)(gp_timer *timer);
    gp_prepare_step *prepare[GP_PREPARE_STEPS]; /* may be NULL */
} gp_timer_kind;

typedef enum gp_engine_state {
    GP_RUNNING,
    GP_STOPPED,
    GP_OUT_OF_MEMORY,
    GP_OUT_OF_ITEMS,
} gp_engine_state;

/* Zero it to start. */
typedef struct gp_engine {
    gp_ps now_ps;
    gp_engine_state state;
    uint64_t events_fired;
    uint64_t random; /* the state of all its draws */
    gp_event_queue queue;
    size_t pending; /* timers that are set */
    const gp_timer_kind *kinds[GP_MAX_TIMER_KINDS];
    gp_item *free_items;
    size_t items;
    struct gp_memory_block *blocks;
    size_t block_count;
    char *room;
    size_t room_bytes;
} gp_engine;

void gp_engine_free(gp_engine *engine);

/* Zeroed memory that lasts as long as the engine. These two return NULL when there is none; the
 * caller need only drop its work, as the run then fails. */
void *gp_engine_allocate(gp_engine *engine, size_t bytes);
void *gp_engine_new_item(gp_engine *engine);

static inline void *gp_item_take(gp_engine *engine)
{
    gp_item *item = engine->free_items;
    if (!item)
        return gp_engine_new_item(engine);
    engine->free_items = item->next;
    __builtin_prefetch(item->next, 1);
    return item;
}

static inline void gp_item_release(gp_engine *engine, gp_item *item)
{
    item->next = engine->free_items;
    engine->free_items = item;
}

/* The structure that has a timer as its `member`. */
#define GP_OWNER(timer, type, member) ((type *)(void *)((char *)(timer)-offsetof(type, member)))

static inline void gp_prefetch(const void *memory, size_t bytes)
{
#pragma GCC unroll 16
    for (size_t offset = 0; offset < bytes; offset += GP_LINE_BYTES)
        __builtin_prefetch((const char *)memory + offset);
    __asm__ volatile(""); /* or GCC drops calls to a function that only prefetches */
}

void gp_timer_init(gp_engine *engine, gp_timer *timer, const gp_timer_kind *kind);

/* The timer must not be pending. */
void gp_timer_set_kind(gp_engine *engine, gp_timer *timer, const gp_timer_kind *kind);

/* The timer must not be pending. */
static inline void gp_timer_set(gp_engine *engine, gp_timer *timer, gp_ps due_ps)
{
    if (engine->pending == engine->queue.timers) /* only after a timer found no room */
        return;
    engine->pending++;
    gp_event_queue_add(&engine->queue, timer, due_ps);
}

/* Fires events until `until_ps`, or until it is stopped, has nothing left to do or has fired
 * `most_events` since it began. Only in the first case does the clock reach `until_ps`. */
gp_status gp_engine_run(gp_engine *engine, gp_ps until_ps, uint64_t most_events, gp_error *error);

static inline void gp_engine_stop(gp_engine *engine)
{
    if (engine->state == GP_RUNNING)
        engine->state = GP_STOPPED;
}

/* A queue whose head has a timer. An item is never due before the one ahead of it. */
static inline void gp_timed_push(gp_engine *engine, gp_timer *timer, gp_queue *queue, gp_item *item,
                                 gp_ps due_ps)
{
    const bool is_first = !queue->head;
    if (!is_first)
        queue->tail->next_due_ps = due_ps;
    gp_queue_push(queue, item);
    if (is_first)
        gp_timer_set(engine, timer, due_ps);
}

static inline gp_item *gp_timed_pop(gp_engine *engine, gp_timer *timer, gp_queue *queue)
{
    gp_item *item = gp_queue_pop(queue);
    if (queue->head) {
        __builtin_prefetch(queue->head, 1); /* a long cable holds more than the cache does */
        gp_timer_set(engine, timer, gp_later(item->next_due_ps, engine->now_ps));
    }
    return item;
}

/* Hands items to its owner when they are due, in the order that they entered. */
typedef struct gp_delay_line {
    gp_timer timer;
    gp_queue items;
    gp_engine *engine;
    void (*deliver)(void *owner, gp_item *item);
    void *owner;
} gp_delay_line;

void gp_delay_init(gp_engine *engine, gp_delay_line *line, void (*deliver)(void *, gp_item *),
                   void *owner);

static inline void gp_delay(gp_delay_line *line, gp_item *item, gp_ps due_ps)
{
    gp_timed_push(line->engine, &line->timer, &line->items, item, due_ps);
}

/* A line can have a kind of its own in place of `deliver`, which then takes each item itself. */
void gp_delay_init_kind(gp_engine *engine, gp_delay_line *line, const gp_timer_kind *kind);
gp_prepare_step gp_delay_fetch_lines, gp_delay_fetch_items;

static inline gp_item *gp_delay_take(gp_delay_line *line)
{
    return gp_timed_pop(line->engine, &line->timer, &line->items);
}

/* Something that does one job at a time, in the order asked. Jobs are booked, not queued, so they
 * need no events. Its idle time tells whether it was the bottleneck. */
typedef struct gp_resource {
    gp_ps free_ps;
    gp_ps busy_ps; /* since the mark */
    gp_ps marked_ps;
} gp_resource;

/* Books a job that can start at `ready_ps`, and returns when it ends. */
static inline gp_ps gp_book(gp_resource *resource, gp_ps ready_ps, gp_ps duration_ps)
{
    resource->busy_ps += duration_ps;
    return resource->free_ps = gp_later(ready_ps, resource->free_ps) + duration_ps;
}

static inline void gp_resource_mark(gp_resource *resource, gp_ps now_ps)
{
    resource->busy_ps = 0;
    resource->marked_ps = gp_later(now_ps, resource->free_ps);
}

/* The share of the time since the mark that it was busy. */
double gp_resource_load(const gp_resource *resource, gp_ps now_ps);

#endif
