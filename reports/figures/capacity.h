/* How much a cluster and its partitions hold, as nodes arrive and leave. A node that is down or
 * drained still counts. */
#pragma once

#include "reports/figures/record.h"

/* In force from `time` until the next step of the same partition. */
typedef struct {
    const char *partition; /* NULL for the whole cluster */
    Time time;             /* 0 for the first */
    int nodes;
    Resources resources;
} CapacityStep;

/* In order of time. */
GArray *capacity_steps(const Site *site);

/* Each resource, multiplied by the seconds between `from` and `to` for which it was there. */
Resources capacity_seconds(const GArray *steps, const char *partition, Time from, Time to);

static inline void resources_add(Resources *sum, const Resources *part, double factor)
{
    sum->cpus += part->cpus * factor;
    sum->mem_mb += part->mem_mb * factor;
    sum->gpus += part->gpus * factor;
}

static inline double overlap_s(Time start, Time end, Time from, Time to)
{
    Time first = MAX(start, from), last = MIN(end, to);
    return last > first ? (double)(last - first) : 0;
}
