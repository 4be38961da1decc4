/* The event queue. Events leave it strictly by time, and then by their timers' order, so how it is
 * tuned changes no result.
 *
 * A few timers need only a heap. With many, events wait unsorted in a timing wheel, from which the
 * next slot is sorted into a batch; the heap then takes only those that are set for a
 * time which the batch already covers. The batch tells the engine whose memory to fetch ahead. */
#ifndef GP_SIM_ENGINE_EVENT_QUEUE_H
#define GP_SIM_ENGINE_EVENT_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t gp_ps;

/* The batch is topped up when it has no more events than this. */
enum { GP_PREFETCHED_EVENTS = 20 };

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
    gp_event *heap, *batch;
    size_t heap_count, batch_next, batch_count;
    struct gp_wheel *wheel;
    gp_ps horizon_ps; /* the wheel, if there is one, has the events from this time on */
    size_t timers, capacity;
} gp_event_queue;

void gp_event_queue_free(gp_event_queue *queue);

/* Gives the timer its order, and room for one event. Returns false when memory has run out. */
bool gp_event_queue_enrol(gp_event_queue *queue, gp_timer *timer);

/* The event must not be earlier than the last one removed. */
void gp_event_queue_add(gp_event_queue *queue, gp_timer *timer, gp_ps due_ps);

/* For the functions below. */
void gp_event_queue_refill(gp_event_queue *queue);
void gp_event_queue_pop_heap(gp_event_queue *queue);

static inline bool gp_event_precedes(gp_event a, gp_event b)
{
    return a.due_ps < b.due_ps + (a.copy.order < b.copy.order);
}

/* The earliest event. There must be one. */
static inline const gp_event *gp_event_queue_first(gp_event_queue *queue)
{
    if (!queue->wheel)
        return queue->heap;
    if (queue->batch_count - queue->batch_next <= GP_PREFETCHED_EVENTS)
        gp_event_queue_refill(queue);
    if (queue->batch_next == queue->batch_count)
        return queue->heap;
    const gp_event *batched = &queue->batch[queue->batch_next];
    return queue->heap_count && gp_event_precedes(*queue->heap, *batched) ? queue->heap : batched;
}

static inline void gp_event_queue_remove(gp_event_queue *queue, const gp_event *first)
{
    if (first == queue->heap)
        gp_event_queue_pop_heap(queue);
    else
        queue->batch_next++;
}

#endif
