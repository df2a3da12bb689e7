/* The search of backfill/plan_cluster.c, which skips the times and nodes at which bounds on room
 * show that the job cannot start. */
#pragma once

#include "sim/policy/shortcuts/ends_read.h"
#include "sim/policy/shortcuts/node_space.h"
#include "sim/policy/shortcuts/room_cache.h"

typedef struct {
    Controller *ctld;
    Ledger *ledger;
    PlanRules rules;
    NodeSpace space;
    RoomCache *rooms;

    /* For the job at hand: */
    const QueueEntry *entry;
    bool preempts;
    const RoomTimes *room, *floor; /* when nodes have its `least_per_node`, and its `floor` */
    Time first_searched;           /* nothing was to be found before */
    EndsRead ends_read;
    NodeSet *open, *relevant, *chosen; /* as in the plain search */
    Time first_room;                   /* no open node has room before it */

    /* Scratch space of will_run. */
    AllocQuery query;
    const NodeUse **occupancy;
    NodeSet *candidates, *busy;
} SlotSearch;

void slot_search_init(SlotSearch *self, Controller *ctld, PlanRules rules);
void slot_search_clear(SlotSearch *self);

/* Makes this the job at hand. With `ignores_room`, every usable node counts as having room. */
void slot_search_begin(SlotSearch *self, const QueueEntry *entry, bool ignores_room);

/* Finds the nodes for a start at `time`, and says whether they are enough to test the job on.
 * `release` is when more may be open. */
bool slot_search_open(SlotSearch *self, Time time, Time *release);

/* These return the start and set `chosen`, or return TIME_NEVER. will_run keeps to the open nodes,
 * and to the ends of jobs up to `until`. */
Time slot_search_earliest(SlotSearch *self, Time from);
Time will_run(SlotSearch *self, Time from, Time until);
