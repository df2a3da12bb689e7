/* Which nodes have the least that a job needs of a node, and when the others will. These are
 * bounds: they spare the allocator the questions whose answer must be no. */
#pragma once

#include "sim/engine/ledger.h"

typedef struct Rooms Rooms;

/* Before any time. */
#define ROOM_NOW INT64_MIN

Rooms *rooms_new(Ledger *ledger);
void rooms_free(Rooms *rooms);

/* Each answer lasts until the next call or change. */
const NodeSet *rooms_now(Rooms *rooms, const NodeRoom *need);

/* By node: ROOM_NOW, the expected end that makes room, or TIME_NEVER. */
const Time *rooms_when(Rooms *rooms, const NodeRoom *need);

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
