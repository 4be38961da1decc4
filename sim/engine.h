/* The discrete-event engine: a picosecond clock, timers, and memory that is never given back
 * during a run. A timer is due at most once at a time, and things in flight wait in delay lines,
 * so the event queue grows with the parts and not with the traffic. */
#ifndef GP_SIM_ENGINE_H
#define GP_SIM_ENGINE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/status.h"

typedef int64_t gp_ps;

#define GP_PS_PER_S 1e12
#define GP_END_OF_TIME_PS ((gp_ps)1 << 61) /* 26 days */

enum { GP_ITEM_BYTES = 64, GP_MAX_ITEMS = 8 << 20 };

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

/* The first member of everything that travels: packets, work requests and credit updates. */
typedef struct gp_item {
    struct gp_item *next;
    gp_ps due_ps;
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

typedef struct gp_timer {
    void (*fire)(void *owner);
    void *owner;
    uint32_t order; /* of two timers due at once, the one made first fires first */
} gp_timer;

typedef struct gp_event {
    gp_ps due_ps;
    gp_timer *timer;
} gp_event;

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
    gp_event *heap;
    size_t pending, timers, heap_capacity;
    gp_item *free_items;
    size_t items;
    struct gp_block *blocks;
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
    return item;
}

static inline void gp_item_release(gp_engine *engine, gp_item *item)
{
    item->next = engine->free_items;
    engine->free_items = item;
}

void gp_timer_init(gp_engine *engine, gp_timer *timer, void (*fire)(void *), void *owner);

/* The timer must not be pending. */
void gp_timer_set(gp_engine *engine, gp_timer *timer, gp_ps due_ps);

/* Fires events until `until_ps`, or until it is stopped, has nothing left to do or has fired
 * `most_events` since it began. Only in the first case does the clock reach `until_ps`. */
gp_status gp_engine_run(gp_engine *engine, gp_ps until_ps, uint64_t most_events, gp_error *error);

static inline void gp_engine_stop(gp_engine *engine)
{
    if (engine->state == GP_RUNNING)
        engine->state = GP_STOPPED;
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
    item->due_ps = line->items.head ? gp_later(due_ps, line->items.tail->due_ps) : due_ps;
    if (!line->items.head)
        gp_timer_set(line->engine, &line->timer, due_ps);
    gp_queue_push(&line->items, item);
}

/* Something that does one job at a time, in the order asked. Jobs are booked, not queued, so they
 * need no events. Its idle time tells whether it was the bottleneck. */
typedef struct gp_server {
    gp_ps free_ps;
    gp_ps busy_ps; /* since the mark */
    gp_ps marked_ps;
} gp_server;

/* Books a job that can start at `ready_ps`, and returns when it ends. */
static inline gp_ps gp_serve(gp_server *server, gp_ps ready_ps, gp_ps duration_ps)
{
    server->busy_ps += duration_ps;
    return server->free_ps = gp_later(ready_ps, server->free_ps) + duration_ps;
}

static inline void gp_server_mark(gp_server *server, gp_ps now_ps)
{
    server->busy_ps = 0;
    server->marked_ps = gp_later(now_ps, server->free_ps);
}

/* The share of the time since the mark that it was busy. */
double gp_server_load(const gp_server *server, gp_ps now_ps);

#endif
