/* When and where a job would start on given nodes, if running jobs last until their time limits
 * and nothing else starts. */
#pragma once

#include "sim/policy/shortcuts/ends_read.h"
#include "sim/policy/shortcuts/room_cache.h"

typedef struct WillRun WillRun;

typedef struct {
    const QueueEntry *entry;
    bool preempts;           /* some running jobs would make way for it */
    const NodeSet *open;     /* the nodes that it may take */
    const NodeSet *relevant; /* those, and the nodes that lack only its GRES */
    EndsRead *ends_read;     /* where will_run notes which ends it has read */
    /* When nodes have the room that it needs, and the room to be worth showing the allocator. */
    const RoomTimes *room, *floor;
    Time first_room; /* no open node has room before it */
} WillRunQuery;

WillRun *will_run_new(Controller *ctld);
void will_run_free(WillRun *scratch);

/* Looks at `from`, and then past the ends of jobs up to `until`. Returns the start, which is at
 * least `from`, and sets `chosen`; or returns TIME_NEVER. */
Time will_run(WillRun *scratch, const WillRunQuery *query, Time from, Time until, NodeSet *chosen);
