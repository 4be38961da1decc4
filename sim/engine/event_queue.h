/* The event queue. Events leave it strictly by time, and then by their timers' order, so how it is
 * tuned changes no result.
 *
 * Events leave from a sorted batch, and with a few timers that is all there is. With many, events
 * wait unsorted in a timing wheel, whose next slot becomes the batch; a heap takes those that are
 * set for a time which the batch already covers. */
#ifndef GP_SIM_ENGINE_EVENT_QUEUE_H
#define GP_SIM_ENGINE_EVENT_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t gp_ps;

#define GP_NEVER_PS INT64_MAX

/* Keeps a side path out of the function that every event runs, which then saves fewer registers. */
#define GP_SELDOM __attribute__((noinline))

enum { GP_GROUP_EVENTS = 256 };

typedef struct gp_timer {
    uint32_t order; /* of two timers due at once, the one made first fires first */
    uint32_t kind;  /* the engine's number for what it does */
} gp_timer;

typedef struct gp_event {
    gp_ps due_ps;
    gp_timer *timer;
    gp_timer copy; /* as the timer is seldom in the cache */
} gp_event;

/* Zero it to start. */
typedef struct gp_event_queue {
    gp_event *batch, *next, *group_end, *end; /* the event at `end` is never due, */
    gp_event *heap;                           /* nor is the top of an empty heap */
    size_t heap_count;
    struct gp_wheel *wheel;
    gp_ps horizon_ps; /* the wheel, if there is one, has the events from this time on */
    size_t timers, capacity;
} gp_event_queue;

void gp_event_queue_free(gp_event_queue *queue);

/* Gives the timer its order, and room for one event. Returns false when memory has run out. */
bool gp_event_queue_enrol(gp_event_queue *queue, gp_timer *timer);

/* The event must not be earlier than the last one removed. */
void gp_event_queue_add(gp_event_queue *queue, gp_timer *timer, gp_ps due_ps);

/* Call it whenever `next` has reached `group_end`, which it moves on by at most GP_GROUP_EVENTS. */
void gp_event_queue_open_group(gp_event_queue *queue);

void gp_event_queue_pop_heap(gp_event_queue *queue);

static inline bool gp_event_precedes(gp_event a, gp_event b)
{
    return a.due_ps < b.due_ps + (a.copy.order < b.copy.order);
}

/* The earliest event, or one that is never due. */
static inline const gp_event *gp_event_queue_first(const gp_event_queue *queue)
{
    return gp_event_precedes(*queue->heap, *queue->next) ? queue->heap : queue->next;
}

static inline void gp_event_queue_remove(gp_event_queue *queue, const gp_event *first)
{
    if (first == queue->next)
        queue->next++;
    else
        gp_event_queue_pop_heap(queue);
}

#endif
