#include "sim/engine/events.h"

/* Without a branch, which would be mispredicted half of the time. */
static bool comes_before(const Event *a, const Event *b)
{
    return a->time - (a->serial < b->serial) < b->time;
}

static inline void rise(Event *heap, int at, const Event *event)
{
    for (; at > 0 && comes_before(event, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *event;
}

uint64_t events_add(Events *events, Time time, int kind, void *subject)
{
    if (events->count == events->capacity) {
        events->capacity = MAX(64, 2 * events->capacity);
        events->heap = g_renew(Event, events->heap, events->capacity);
    }
    Event event = {time, (uint64_t)kind << EVENT_KIND_SHIFT | ++events->scheduled, subject};
    rise(events->heap, events->count++, &event);
    return event.serial;
}

/* The hole sinks to a leaf first: the last event nearly always belongs down there. */
Event events_take(Events *events)
{
    Event *heap = events->heap, first = heap[0], last = heap[--events->count];
    int hole = 0;
    for (int child = 1; child < events->count; child = 2 * hole + 1) {
        child += comes_before(&heap[child + 1], &heap[child]);
        heap[hole] = heap[child];
        hole = child;
    }
    rise(heap, hole, &last);
    return first;
}

void events_clear(Events *events)
{
    g_free(events->heap);
}
