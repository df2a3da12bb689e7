/* When and where a job would start on given nodes, if running jobs last until their time limits
 * and nothing else starts. */
#pragma once

#include "sim/engine/attempt.h"
#include "sim/policy/rooms.h"
#include "sim/policy/trail.h"

typedef struct Forecaster Forecaster;

typedef struct {
    const Ticket *ticket;
    bool preempts;           /* some running jobs would make way for it */
    const NodeSet *open;     /* the nodes that it may take */
    const NodeSet *relevant; /* those, and the nodes that lack only its GRES */
    Trail *trail;            /* that forecasts add to */
    /* When nodes have the room that it needs, and the room to be worth showing the allocator. */
    const RoomTimes *room, *floor;
    Time first_room; /* no open node has room before it */
} Inquiry;

Forecaster *forecaster_new(Engine *engine);
void forecaster_free(Forecaster *forecaster);

/* Looks at `from`, and then past the ends of jobs up to `until`. Returns the start, which is at
 * least `from`, and sets `chosen`; or returns TIME_NEVER. */
Time forecast(Forecaster *forecaster, const Inquiry *inquiry, Time from, Time until,
              NodeSet *chosen);
