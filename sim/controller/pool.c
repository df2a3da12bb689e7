#include "sim/controller/pool.h"

#include <string.h>

/* How many steps come after `time`. The search has no branch to mispredict. */
static int count_later(const Pool *pool, Time time)
{
    unsigned low = 0, left = pool->count;
    for (; left > 1; left -= left / 2)
        low += -(unsigned)(pool->steps[low + left / 2 - 1].time > time) & left / 2;
    return (int)low + (left && pool->steps[low].time > time);
}

void pool_change(Pool *pool, Time now, Time time, int change)
{
    if (time <= now) {
        pool->free += change;
        return;
    }
    if (pool->count == pool->capacity) {
        pool->capacity = MAX(64, 2 * pool->capacity);
        pool->steps = g_renew(PoolStep, pool->steps, pool->capacity);
    }
    int at = count_later(pool, time);
    PoolStep *step = &pool->steps[at];
    if (at == pool->count || step->time != time) {
        memmove(step + 1, step, (pool->count++ - at) * sizeof *step);
        *step = (PoolStep){time, change};
    } else if (!(step->change += change)) {
        memmove(step, step + 1, (--pool->count - at) * sizeof *step);
    }
}

Time pool_earliest(const Pool *pool, Time from, Time latest, int count, int planned_s)
{
    int free = pool->free;
    Time start = from;
    for (int i = pool->count - 1; i >= 0 && start <= latest; i--) {
        const PoolStep *step = &pool->steps[i];
        if (free < count)
            start = MAX(start, step->time);
        else if (step->time >= start + planned_s)
            break;
        free += step->change;
    }
    return free >= count && start <= latest ? start : TIME_NEVER;
}

int pool_free_at(const Pool *pool, Time time)
{
    int free = pool->free;
    for (int i = pool->count - 1; i >= 0 && pool->steps[i].time <= time; i--)
        free += pool->steps[i].change;
    return free;
}
