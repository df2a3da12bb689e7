/* What the figures need to know of a job, whether it comes from the engine or from a database. */
#pragma once

#include "reports/figures/gpus.h"

/* Work that the trace holds and the run did not do. */
typedef enum { LOSS_NONE, LOSS_REJECTED, LOSS_NEVER_STARTED, LOSS_CUT_SHORT } Loss;

/* `gpus` counts MIG slices, shards and MPS shares as parts of a GPU. */
typedef struct {
    double cpus, mem_mb, gpus;
} Resources;

/* Preemption and outages discard an attempt's work. A job that requeues itself keeps it. */
static inline bool discards_work(JobState end_of_attempt)
{
    return end_of_attempt == JOB_PREEMPTED || end_of_attempt == JOB_NODE_FAIL;
}

/* Some attempts of a job, added up. */
typedef struct {
    int64_t kept_s, discarded_s;
    int discarded;
} Attempts;

static inline void attempts_add(Attempts *attempts, int64_t seconds, bool is_discarded)
{
    *(is_discarded ? &attempts->discarded_s : &attempts->kept_s) += seconds;
    attempts->discarded += is_discarded;
}

typedef struct {
    const char *partition, *account, *user, *gpu_type, *refusal; /* each may be NULL */
    Loss loss;
    bool in_window, exempted;
    Time submit, eligible, start, end; /* as in JobRun */
    int64_t wait_s;                    /* likewise */
    int64_t runtime_s;                 /* of all its work in the trace */
    int64_t limit_wait_s;
    int attempts;
    Resources held;   /* or asked for */
    Attempts earlier; /* all but the one from `start` to `end` */
} JobOutcome;

/* `placement` is the job's last, or NULL. `earlier` is left empty. */
JobOutcome job_record(const Cluster *cluster, const JobRun *run, const Placement *placement);

/* The class of a job's size, which is that of its GPUs if it has any. Names last for ever. */
int size_class(const Resources *held);
const char *size_class_name(int size_class);
