/* Which nodes have the least that a job needs of a node, and when the others will. These are
 * bounds: they spare the allocator the questions whose answer must be no. */
#pragma once

#include "sim/engine/state.h"
#include "sim/policy/ticks.h"

typedef struct Rooms Rooms;

Rooms *rooms_new(const Engine *engine);
void rooms_free(Rooms *rooms);

/* Both look only at those of the `usable` nodes that are up. The last two answers stay valid until
 * the ledger changes. */
const NodeSet *rooms_now(Rooms *rooms, const NodeSet *usable, const NodeRoom *need);

/* By node: TICK_NOW, the expected end that makes room, or TICK_NEVER. */
const RoomTimes *rooms_when(Rooms *rooms, const NodeSet *usable, const NodeRoom *need, Time base);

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
