#include "sim/engine/event_queue.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_CAPACITY = 64,
    MOST_SORTED_TIMERS = 128, /* more need the wheel */
    FEW_EVENTS = 24,          /* that an insertion sort suits */
    SORTED_SHARE = 3, /* a slot with over a third of the events is spread over the levels below */
    MOST_SORTED_EVENTS = 4096, /* and so is a wide one with more, which would outgrow the cache */
    CROWD = 48,                /* in one bin: too many for it */
    CHUNK_EVENTS = 85,
    PREFETCHED_PLACES = 6,
    DIGIT_BITS = 8,
    LEVEL_SLOTS = 1 << DIGIT_BITS,
    SLOTS = 64 / DIGIT_BITS * LEVEL_SLOTS,
};

static const gp_event NEVER = {.due_ps = GP_NEVER_PS};

typedef struct chunk {
    gp_event events[CHUNK_EVENTS];
    struct chunk *next;
} chunk;

typedef struct slot {
    gp_event *room, *end; /* in the newest chunk; the others are full */
    chunk *newest;
    size_t chunk_count;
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

GP_SELDOM static void push_heap(gp_event_queue *queue, gp_timer *timer, gp_ps due_ps)
{
    const gp_event event = {due_ps, timer, *timer};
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
    heap[place] = count ? last : NEVER;
}

GP_SELDOM static void file_in_new_chunk(gp_wheel *wheel, size_t index, gp_ps due_ps,
                                        gp_timer *timer, gp_timer copy)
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
    fresh->events[0] = (gp_event){due_ps, timer, copy};
    *into = (slot){fresh->events + 1, fresh->events + CHUNK_EVENTS, fresh, into->chunk_count + 1};
    wheel->used_slots[index / 64] |= 1ULL << index % 64;
    wheel->used_words |= 1ULL << index / 64;
}

static unsigned bit_width(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number | 1);
}

/* It takes an event's members, which stay in registers where the whole would not. */
static inline void file_event(gp_wheel *wheel, gp_ps due_ps, gp_timer *timer, gp_timer copy)
{
    const unsigned level = (bit_width((uint64_t)due_ps ^ wheel->base_ps) - 1) / DIGIT_BITS;
    const size_t index =
        level * LEVEL_SLOTS + ((uint64_t)due_ps >> level * DIGIT_BITS) % LEVEL_SLOTS;
    slot *into = &wheel->slots[index];
    wheel->count++;
    if (into->room == into->end) {
        file_in_new_chunk(wheel, index, due_ps, timer, copy);
        return;
    }
    *into->room++ = (gp_event){due_ps, timer, copy};
    __builtin_prefetch(into->room + PREFETCHED_PLACES,
                       1); /* the chunk's next lines are often cold */
}

/* Without a wheel the batch ends where its memory does, so it grows towards the front. */
static inline void insert_in_batch(gp_event_queue *queue, gp_timer *timer, gp_ps due_ps)
{
    const gp_event event = {due_ps, timer, *timer};
    gp_event *place = --queue->next;
    for (; gp_event_precedes(place[1], event); place++)
        place[0] = place[1];
    *place = event;
}

void gp_event_queue_add(gp_event_queue *queue, gp_timer *timer, gp_ps due_ps)
{
    if (!queue->wheel)
        insert_in_batch(queue, timer, due_ps);
    else if (due_ps >= queue->horizon_ps)
        file_event(queue->wheel, due_ps, timer, *timer);
    else
        push_heap(queue, timer, due_ps);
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
    const size_t count = from.chunk_count * CHUNK_EVENTS - (size_t)(from.end - from.room);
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
    if ((count > most_sorted && span_bits > 0) ||
        (count > MOST_SORTED_EVENTS && span_bits > DIGIT_BITS)) {
        wheel->base_ps = (uint64_t)wheel->drained[0].due_ps >> span_bits << span_bits;
        for (const gp_event *event = wheel->drained; event < wheel->drained + count; event++)
            file_event(wheel, event->due_ps, event->timer, event->copy);
        return;
    }
    gp_event *events = queue->end;
    if (count > FEW_EVENTS)
        deal_drained(wheel, count, span_bits, events);
    else
        memcpy(events, wheel->drained, count * sizeof *events);
    sort_by_insertion(events, count);
    queue->end = events + count;
    *queue->end = NEVER;
    queue->horizon_ps = events[count - 1].due_ps + 1;
}

/* Narrow slots are taken together, so that the group is worth preparing. */
static bool wants_slot(const gp_event_queue *queue)
{
    const ptrdiff_t count = queue->end - queue->batch;
    return queue->wheel->count > 0 && (count == 0 || (count < GP_GROUP_EVENTS / 2 &&
                                                      first_slot(queue->wheel) < 2 * LEVEL_SLOTS));
}

void gp_event_queue_open_group(gp_event_queue *queue)
{
    if (queue->next == queue->end && queue->wheel && queue->wheel->count > 0) {
        queue->next = queue->end = queue->batch;
        while (wants_slot(queue))
            take_first_slot(queue);
    }
    queue->group_end =
        queue->end - queue->next > GP_GROUP_EVENTS ? queue->next + GP_GROUP_EVENTS : queue->end;
}

/* There are chunks for the worst case, so that adding an event cannot fail. */
static gp_wheel *create_wheel(size_t capacity)
{
    gp_wheel *wheel = calloc(1, sizeof *wheel);
    if (!wheel)
        return NULL;
    wheel->chunks = reallocarray(NULL, capacity / CHUNK_EVENTS + SLOTS + 1, sizeof(chunk));
    wheel->drained = reallocarray(NULL, capacity, sizeof(gp_event));
    wheel->bin_starts = reallocarray(NULL, 2 * capacity, sizeof(uint32_t));
    if (wheel->chunks && wheel->drained && wheel->bin_starts)
        return wheel;
    free_wheel(wheel);
    return NULL;
}

static void move_events(gp_event_queue *from, gp_event_queue *to)
{
    for (;;) {
        gp_event_queue_open_group(from);
        const gp_event *first = gp_event_queue_first(from);
        if (first->due_ps == GP_NEVER_PS)
            return;
        gp_event_queue_add(to, first->timer, first->due_ps);
        gp_event_queue_remove(from, first);
    }
}

static bool grow(gp_event_queue *queue, size_t capacity)
{
    const bool needs_wheel = capacity > MOST_SORTED_TIMERS;
    gp_event_queue grown = {.batch = reallocarray(NULL, capacity + 1, sizeof(gp_event)),
                            .heap = reallocarray(NULL, capacity, sizeof(gp_event)),
                            .wheel = needs_wheel ? create_wheel(capacity) : NULL,
                            .timers = queue->timers,
                            .capacity = capacity};
    if (!grown.batch || !grown.heap || (needs_wheel && !grown.wheel)) {
        gp_event_queue_free(&grown);
        return false;
    }
    grown.next = grown.group_end = grown.end = grown.batch + capacity;
    *grown.heap = *grown.end = NEVER;
    if (queue->timers > 0)
        move_events(queue, &grown);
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
