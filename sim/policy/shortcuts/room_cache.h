/* Which nodes have the least that a job needs of a node, and when the others will. These are
 * bounds: they spare the allocator the questions whose answer must be no. */
#pragma once

#include "sim/controller/state.h"
#include "sim/policy/shortcuts/ticks.h"

typedef struct RoomCache RoomCache;

RoomCache *room_cache_new(const Controller *ctld);
void room_cache_free(RoomCache *rooms);

/* Both look only at those of the `usable` nodes that are up. The last two answers stay valid until
 * the ledger changes. */
const NodeSet *room_cache_now(RoomCache *rooms, const NodeSet *usable, const NodeRoom *need);

/* By node: TICK_NOW, the expected end that makes room, or TICK_NEVER. */
const RoomTimes *room_cache_when(RoomCache *rooms, const NodeSet *usable, const NodeRoom *need,
                                 Time base);

static inline bool same_room(const NodeRoom *a, const NodeRoom *b)
{
    return a->cpus == b->cpus && a->gpus == b->gpus && a->mem_mb == b->mem_mb && a->idle == b->idle;
}

/* Adds a node's room to a sum, and says whether the sum has reached `least`. */
static inline bool room_completes(Totals *sum, const NodeRoom *room, const Totals *least)
{
    sum->nodes++;
    sum->cpus += room->cpus;
    sum->gpus += room->gpus;
    sum->mem_mb += MIN(room->mem_mb, least->mem_mb);
    return sum->nodes >= least->nodes && sum->cpus >= least->cpus && sum->gpus >= least->gpus &&
           sum->mem_mb >= least->mem_mb;
}
