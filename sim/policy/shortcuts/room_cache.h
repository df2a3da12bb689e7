/* Which nodes have the least that a job needs of a node, and when the others will. These are
 * bounds: they spare the allocator the questions whose answer must be no. */
#pragma once

#include "sim/controller/lookahead.h"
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
