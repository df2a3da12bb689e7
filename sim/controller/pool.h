/* The ledger of a pool: how many processors are free from each moment on. A job holds its
 * processors until its time limit, unless its end is handled sooner. */
#pragma once

#include "model/base.h"

typedef struct {
    Time time;
    int change; /* in free processors */
} PoolStep;

typedef struct {
    int free;        /* now */
    PoolStep *steps; /* still to come, the latest first */
    int count, capacity;
} Pool;

/* From `time` on, `change` more processors are free. */
void pool_change(Pool *pool, Time now, Time time, int change);

static inline void pool_advance(Pool *pool, Time now)
{
    while (pool->count && pool->steps[pool->count - 1].time <= now)
        pool->free += pool->steps[--pool->count].change;
}

/* Takes processors over [start, end), or gives them back if `count` is negative. */
static inline void pool_take(Pool *pool, Time now, Time start, Time end, int count)
{
    pool_change(pool, now, start, -count);
    pool_change(pool, now, end, count);
}

/* The first time from `from` on at which `count` processors are free for `planned_s`; TIME_NEVER if
 * that is after `latest`. */
Time pool_earliest(const Pool *pool, Time from, Time latest, int count, int planned_s);

int pool_free_at(const Pool *pool, Time time);
