#include "sim/engine/event_queue.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_CAPACITY = 64,
    MOST_HEAP_TIMERS = 256,
    FEW_EVENTS = 24,  /* that an insertion sort suits */
    SORTED_SHARE = 3, /* a slot with over a third of the events is spread over the levels below */
    CROWD = 48,       /* in one bin: too many for it */
    CHUNK_EVENTS = 21,
    DIGIT_BITS = 8,
    LEVEL_SLOTS = 1 << DIGIT_BITS,
    SLOTS = 64 / DIGIT_BITS * LEVEL_SLOTS,
};

typedef struct chunk {
    gp_event events[CHUNK_EVENTS];
    struct chunk *next;
} chunk;

typedef struct slot {
    chunk *newest; /* its other chunks are full */
    uint32_t room; /* in the newest */
    uint32_t chunk_count;
} slot;

/* An event's level is the highest digit in which its time differs from the base, and its slot is
 * that digit. So the slots stand in order of time, and have no width that must suit the traffic. */
typedef struct gp_wheel {
    uint64_t base_ps;
    size_t count;
    uint64_t used_words, used_slots[SLOTS / 64];
    chunk *chunks, *free_chunks;
    size_t touched_chunks;
    gp_event *drained;    /* a slot's events, */
    uint32_t *bin_starts; /* and what sorts them */
    slot slots[SLOTS];
} gp_wheel;

static void free_wheel(gp_wheel *wheel)
{
    if (!wheel)
        return;
    free(wheel->chunks);
    free(wheel->drained);
    free(wheel->bin_starts);
    free(wheel);
}

void gp_event_queue_free(gp_event_queue *queue)
{
    free_wheel(queue->wheel);
    free(queue->batch);
    free(queue->heap);
    *queue = (gp_event_queue){0};
}

static inline void push_heap(gp_event_queue *queue, gp_event event)
{
    gp_event *heap = queue->heap;
    size_t place = queue->heap_count++;
    for (; place > 0 && gp_event_precedes(event, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = event;
}

void gp_event_queue_pop_heap(gp_event_queue *queue)
{
    gp_event *heap = queue->heap;
    const size_t count = --queue->heap_count;
    const gp_event last = heap[count];
    size_t place = 0;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && gp_event_precedes(heap[child + 1], heap[child]);
        if (!gp_event_precedes(heap[child], last))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
}

static inline void open_chunk(gp_wheel *wheel, unsigned index)
{
    chunk *fresh = wheel->free_chunks;
    if (fresh)
        wheel->free_chunks = fresh->next;
    else
        fresh = &wheel->chunks[wheel->touched_chunks++];
    slot *into = &wheel->slots[index];
    if (wheel->free_chunks)
        __builtin_prefetch(&wheel->free_chunks->next);
    fresh->next = into->newest;
    *into = (slot){fresh, CHUNK_EVENTS, into->chunk_count + 1};
    wheel->used_slots[index / 64] |= 1ULL << index % 64;
    wheel->used_words |= 1ULL << index / 64;
}

static unsigned bit_width(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number | 1);
}

static inline void file_event(gp_wheel *wheel, gp_event event)
{
    const uint64_t due_ps = (uint64_t)event.due_ps;
    const unsigned level = (bit_width(due_ps ^ wheel->base_ps) - 1) / DIGIT_BITS;
    const unsigned index = level * LEVEL_SLOTS + (due_ps >> level * DIGIT_BITS) % LEVEL_SLOTS;
    slot *into = &wheel->slots[index];
    if (into->room == 0)
        open_chunk(wheel, index);
    gp_event *place = &into->newest->events[CHUNK_EVENTS - into->room--];
    *place = event;
    if (into->room > 3) /* the chunk's next line is often cold */
        __builtin_prefetch(place + 3, 1);
    wheel->count++;
}

void gp_event_queue_add(gp_event_queue *queue, gp_timer *timer, gp_ps due_ps)
{
    const gp_event event = {due_ps, timer, *timer};
    if (queue->wheel && due_ps >= queue->horizon_ps)
        file_event(queue->wheel, event);
    else
        push_heap(queue, event);
}

static unsigned first_slot(const gp_wheel *wheel)
{
    const unsigned word = (unsigned)__builtin_ctzll(wheel->used_words);
    return 64 * word + (unsigned)__builtin_ctzll(wheel->used_slots[word]);
}

/* Moves the slot's events to `drained`, oldest first, and returns how many there were. */
static size_t drain_slot(gp_wheel *wheel, unsigned index)
{
    const slot from = wheel->slots[index];
    const size_t count = (size_t)from.chunk_count * CHUNK_EVENTS - from.room;
    chunk *newest = from.newest;
    for (size_t end = count; end > 0;) {
        const size_t start = (end - 1) / CHUNK_EVENTS * CHUNK_EVENTS;
        chunk *emptied = newest;
        newest = emptied->next;
        memcpy(wheel->drained + start, emptied->events, (end - start) * sizeof(gp_event));
        emptied->next = wheel->free_chunks;
        wheel->free_chunks = emptied;
        end = start;
    }
    wheel->count -= count;
    wheel->slots[index] = (slot){0};
    wheel->used_slots[index / 64] &= ~(1ULL << index % 64);
    if (!wheel->used_slots[index / 64])
        wheel->used_words &= ~(1ULL << index / 64);
    return count;
}

static int compare_events(const void *a, const void *b)
{
    return gp_event_precedes(*(const gp_event *)a, *(const gp_event *)b) ? -1 : 1;
}

static void sort_by_insertion(gp_event *events, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (!gp_event_precedes(events[i], events[i - 1]))
            continue;
        const gp_event event = events[i];
        size_t place = i;
        for (; place > 0 && gp_event_precedes(event, events[place - 1]); place--)
            events[place] = events[place - 1];
        events[place] = event;
    }
}

/* Deals the drained events into about as many bins of time, which leaves them nearly sorted. */
static void deal_drained(gp_wheel *wheel, size_t count, unsigned span_bits, gp_event *dealt)
{
    const unsigned bits = bit_width(count) < span_bits ? bit_width(count) : span_bits;
    const size_t bins = (size_t)1 << bits, shift = span_bits - bits;
    const gp_event *events = wheel->drained;
    uint32_t *starts = memset(wheel->bin_starts, 0, bins * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[(size_t)events[i].due_ps >> shift & (bins - 1)]++;
    uint32_t start = 0, fullest = 0;
    for (size_t bin = 0; bin < bins; bin++) {
        const uint32_t in_bin = starts[bin];
        starts[bin] = start;
        start += in_bin;
        fullest = in_bin > fullest ? in_bin : fullest;
    }
    for (size_t i = 0; i < count; i++)
        dealt[starts[(size_t)events[i].due_ps >> shift & (bins - 1)]++] = events[i];

    /* Hosts in lockstep crowd a bin. */
    for (size_t bin = 0, first = 0; fullest > CROWD && bin < bins; first = starts[bin++])
        if (starts[bin] - first > CROWD)
            qsort(dealt + first, starts[bin] - first, sizeof *dealt, compare_events);
}

static void take_first_slot(gp_event_queue *queue)
{
    gp_wheel *wheel = queue->wheel;
    const unsigned index = first_slot(wheel), span_bits = index / LEVEL_SLOTS * DIGIT_BITS;
    const size_t most_sorted = FEW_EVENTS + wheel->count / SORTED_SHARE;
    const size_t count = drain_slot(wheel, index);
    if (count > most_sorted && span_bits > 0) {
        wheel->base_ps = (uint64_t)wheel->drained[0].due_ps >> span_bits << span_bits;
        for (size_t i = 0; i < count; i++)
            file_event(wheel, wheel->drained[i]);
        return;
    }
    gp_event *events = queue->batch + queue->batch_count;
    if (count > FEW_EVENTS)
        deal_drained(wheel, count, span_bits, events);
    else
        memcpy(events, wheel->drained, count * sizeof *events);
    sort_by_insertion(events, count);
    queue->batch_count += count;
    queue->horizon_ps = events[count - 1].due_ps + 1;
}

void gp_event_queue_refill(gp_event_queue *queue)
{
    if (queue->wheel->count == 0)
        return;
    queue->batch_count -= queue->batch_next;
    memmove(queue->batch, queue->batch + queue->batch_next,
            queue->batch_count * sizeof *queue->batch);
    queue->batch_next = 0;
    while (queue->wheel->count > 0 && queue->batch_count < 2 * (size_t)GP_PREFETCHED_EVENTS)
        take_first_slot(queue);
}

/* There are chunks for the worst case, so that adding an event cannot fail. */
static gp_wheel *create_wheel(size_t capacity)
{
    gp_wheel *wheel = calloc(1, sizeof *wheel);
    if (!wheel)
        return NULL;
    wheel->chunks = reallocarray(NULL, capacity / CHUNK_EVENTS + SLOTS, sizeof(chunk));
    wheel->drained = reallocarray(NULL, capacity, sizeof(gp_event));
    wheel->bin_starts = reallocarray(NULL, 2 * capacity, sizeof(uint32_t));
    if (wheel->chunks && wheel->drained && wheel->bin_starts)
        return wheel;
    free_wheel(wheel);
    return NULL;
}

static bool grow(gp_event_queue *queue, size_t capacity)
{
    gp_event_queue grown = {.heap = reallocarray(NULL, capacity, sizeof(gp_event)),
                            .timers = queue->timers,
                            .capacity = capacity};
    if (capacity > MOST_HEAP_TIMERS) {
        grown.batch = reallocarray(NULL, capacity, sizeof(gp_event));
        grown.wheel = create_wheel(capacity);
    }
    if (!grown.heap || (capacity > MOST_HEAP_TIMERS && !(grown.batch && grown.wheel))) {
        gp_event_queue_free(&grown);
        return false;
    }
    while (queue->heap_count || queue->batch_next < queue->batch_count ||
           (queue->wheel && queue->wheel->count)) {
        const gp_event *first = gp_event_queue_first(queue);
        gp_event_queue_add(&grown, first->timer, first->due_ps);
        gp_event_queue_remove(queue, first);
    }
    gp_event_queue_free(queue);
    *queue = grown;
    return true;
}

bool gp_event_queue_enrol(gp_event_queue *queue, gp_timer *timer)
{
    if (queue->timers == queue->capacity &&
        !grow(queue, queue->capacity ? 2 * queue->capacity : LEAST_CAPACITY))
        return false;
    timer->order = (uint32_t)queue->timers++;
    return true;
}
