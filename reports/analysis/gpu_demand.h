/* What waiting jobs want of a cluster's GPUs at each of a row of moments. */
#pragma once

#include "reports/analysis/gpu_groups.h"

/* Evenly spaced; each is the middle of its part of a period. */
typedef struct {
    Time from;
    int count;
    double per_s;
} Moments;

/* The first moment that is not before `time`; or their count. */
static inline int moment_at(const Moments *moments, Time time)
{
    double moment = ((double)time - (double)moments->from) * moments->per_s + 0.5;
    return (int)CLAMP(moment, 0, moments->count);
}

/* Jobs that want the same of each node. */
typedef struct {
    const char *partition, *gpu_type;
    Resources per_node;
    int limit_s;            /* 0 if there is no reservation for it to run into */
    const NodeSet *suited;  /* of GPU groups */
    double gpus[CAUSE_OWN]; /* that wait at the moment, by the cause of their jobs' reasons */
    bool is_listed;
} GpuDemand;

typedef struct GpuDemands GpuDemands;

GpuDemands *gpu_demands_new(const GpuGroups *groups, Moments moments);
void gpu_demands_free(GpuDemands *self);

/* Each job comes before its waits. */
void gpu_demands_add_job(GpuDemands *self, const StoredJob *job);
void gpu_demands_add_wait(GpuDemands *self, int64_t job, const ReasonTime *spent);

/* The GpuDemands that have waiting jobs. Ask for each moment in turn, from 0. */
const GPtrArray *gpu_demands_at(GpuDemands *self, int moment);
