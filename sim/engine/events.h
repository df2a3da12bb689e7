/* What is still to happen, in a heap. Events of one second come in the order of their kinds, and
 * then in the order in which they were scheduled. Submissions come before all of them. */
#pragma once

#include "model/base.h"

typedef enum {
    EVENT_SITE_CHANGE,
    EVENT_END,
    EVENT_RELEASE,
    EVENT_RECORDED_START,
    EVENT_RECONSIDER, /* what kept a job out of the queue may have passed */
    EVENT_STEP_ASIDE, /* a job without a run time could start */
    EVENT_GIVE_UP,
    EVENT_RESERVATION_EDGE,
    EVENT_RESTART,
} EventKind;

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
uint64_t events_add(Events *events, Time time, EventKind kind, void *subject);
Event events_take(Events *events);
void events_clear(Events *events);

static inline Time events_next_time(const Events *events)
{
    return events->count ? events->heap[0].time : TIME_NEVER;
}

static inline EventKind event_kind(const Event *event)
{
    return event->serial >> EVENT_KIND_SHIFT;
}
