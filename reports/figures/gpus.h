/* How many GPUs a node has or a job holds. A MIG slice, a shard and an MPS share each count as
 * their part of a GPU. */
#pragma once

#include "model/run.h"

/* Equal amounts of GPUs may differ by this much, as they are sums of parts. */
#define GPU_SLIVER 0.001

/* 1 for a whole GPU, and 3/7 for the type "a100_3g.20gb". */
double gpu_size(const char *type);
double unit_gpus(const GresUnit *unit); /* 0 unless it is a GPU */
double kind_gpus(const NodeKind *kind);

/* The GPU that a unit is or shares; else NULL. */
const GresUnit *gpu_of_unit(const NodeKind *kind, int unit);

/* The type of GPU that a request names; else NULL. */
const char *request_gpu_type(const Request *request);

typedef struct {
    double gpus;
    const char *type; /* the one that it got, else the one that it named; or NULL */
} JobGpus;

static inline void job_gpus_add(JobGpus *sum, JobGpus part)
{
    sum->gpus += part.gpus;
    sum->type = part.gpus > 0 ? part.type : sum->type;
}

JobGpus unplaced_gpus(const Request *request, int devices);

/* `devices` is the placement's count of GPUs, for a history that does not tell which they were. */
JobGpus share_gpus(const Cluster *cluster, const Request *request, const Placement *placement,
                   const NodeShare *share, int devices);

/* Without a placement, what it asks for or the trace says that it held. */
JobGpus job_gpus(const Cluster *cluster, const JobRun *run, const Placement *placement);
