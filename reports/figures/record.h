/* What the figures need to know of a job, whether it comes from the engine or from a database. */
#pragma once

#include "model/run.h"

/* Work that the trace holds and the run did not do. */
typedef enum { LOSS_NONE, LOSS_REJECTED, LOSS_NEVER_STARTED, LOSS_CUT_SHORT } Loss;

/* `gpus` counts shards and MPS shares as parts of a GPU. */
typedef struct {
    double cpus, mem_mb, gpus;
} Resources;

typedef struct {
    const char *partition, *account, *user, *gpu_type, *refusal; /* each may be NULL */
    Loss loss;
    bool in_window, exempted;
    Time submit, eligible, start, end; /* as in JobRun */
    int64_t wait_s;                    /* likewise */
    int64_t runtime_s;                 /* of all its work in the trace */
    int64_t limit_wait_s;
    int attempts;
    Resources held; /* or asked for */
} JobRecord;

/* `placement` is the job's last, or NULL. */
JobRecord job_record(const Cluster *cluster, const JobRun *run, const Placement *placement);

/* The class of a job's size, which is that of its GPUs if it has any. Names last for ever. */
int size_class(const Resources *held);
const char *size_class_name(int size_class);

/* The GPU that a unit is or shares; else NULL. */
const GresUnit *gpu_of_unit(const NodeKind *kind, int unit);
double share_gpus(const Cluster *cluster, const Placement *placement, const NodeShare *share);

/* The type of GPU that a request names; else NULL. */
const char *request_gpu_type(const Request *request);
