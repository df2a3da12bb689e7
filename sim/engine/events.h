/* What is still to happen, in a heap. Events of one second come in the order of their kinds, and
 * then in the order in which they were scheduled. */
#pragma once

#include "model/base.h"

typedef struct {
    Time time;
    uint64_t serial; /* the kind in the top byte, then a count */
    void *subject;
} Event;

typedef struct {
    Event *heap;
    int count, capacity;
    uint64_t scheduled;
} Events;

enum { EVENT_KIND_SHIFT = 56 };

/* Returns the event's serial, which is never 0. */
uint64_t events_add(Events *events, Time time, int kind, void *subject);
Event events_take(Events *events);
void events_clear(Events *events);

static inline Time events_next_time(const Events *events)
{
    return events->count ? events->heap[0].time : TIME_NEVER;
}

static inline int event_kind(const Event *event)
{
    return (int)(event->serial >> EVENT_KIND_SHIFT);
}
