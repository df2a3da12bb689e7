/* A stored cluster's GPUs, in groups of one node and one type. */
#pragma once

#include "reports/store/stored.h"

typedef struct {
    int node, type;
    double gpus;
} GpuGroup;

typedef struct {
    const StoredRun *run;
    GpuGroup *groups; /* by node */
    int count;
    int *first;       /* each node's first group, and then `count` */
    GPtrArray *types; /* their names; NULL for GPUs without a type */
} GpuGroups;

void gpu_groups_init(GpuGroups *self, const StoredRun *run);
void gpu_groups_clear(GpuGroups *self);

/* How many of a share's GPUs are in this group of its node. Where history does not tell which
 * GPUs it had, each group gets its part. */
double gpu_groups_held(const GpuGroups *self, int group, const StoredShare *share);

/* Lets an unfinished summary of the run, grouped BY_GPU_TYPE or finer, tell each type's
 * utilisation. */
void summarise_gpu_types(const StoredRun *run, Summary *summary);
