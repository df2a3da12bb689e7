/* The virtual clock. It jumps to the next event, or to its one timer. */
#pragma once

#include "sim/engine/events.h"

typedef struct {
    Time now;
    Events events;
    Time timer;       /* or TIME_NEVER */
    bool timer_first; /* it comes before all else in its second, rather than after */
} Clock;

typedef enum { NOTHING_DUE, TIMER_DUE, EVENT_DUE } ClockStep;

/* Moves on to whatever is due next before `until`. An event is taken into `event`. */
static inline ClockStep clock_step(Clock *clock, Time until, Event *event)
{
    Time next = MIN(events_next_time(&clock->events), until);
    if (clock->timer < next || (clock->timer_first && clock->timer == next && next != TIME_NEVER)) {
        clock->now = clock->timer;
        clock->timer = TIME_NEVER;
        return TIMER_DUE;
    }
    if (next == until)
        return NOTHING_DUE;
    *event = events_take(&clock->events);
    g_assert(event->time >= clock->now);
    clock->now = event->time;
    return EVENT_DUE;
}
