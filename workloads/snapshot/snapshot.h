/* What a real cluster's jobs hold, from `scontrol [-d] [-o] show job` of Slurm 18.08 or later. */
#pragma once

#include "model/run.h"

typedef struct {
    Job job;
    Request request; /* as much of it as the dump can be trusted for */
    Terms terms;
    JobRun run; /* its `state` is JOB_RUNNING, JOB_SUSPENDED or, once ended, JOB_COMPLETED */
} HeldJob;

typedef struct {
    GPtrArray *jobs; /* of HeldJob: those that have or had nodes, in the file's order */
    int vague_count; /* those whose cores and devices the dump does not give in full */
    GStringChunk *strings;
} Snapshot;

/* Without `knows_affinity`, the sockets of the cluster's GPUs are a guess, and no job is held to
 * them. NULL if a job names a node or a partition that the cluster lacks. */
Snapshot *snapshot_read(const char *path, const Cluster *cluster, bool knows_affinity,
                        GError **error);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)
