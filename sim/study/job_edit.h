/* What a what-if has to hand when it changes the jobs. */
#pragma once

#include "workloads/trace.h"

typedef struct {
    GArray *jobs;           /* of Job, in order of submission */
    const Cluster *past;    /* where they ran */
    const Cluster *cluster; /* where they are to run */
    Trace *additions;       /* keeps new requests, terms and strings */
    Notes *notes;
} JobEdit;

/* The partitions that a job names, or else the default one. */
static inline GStrv partition_names(const Terms *terms, const Cluster *cluster)
{
    const char *usual = cluster->default_partition ? cluster->default_partition->name : "";
    return g_strsplit(terms->partition ? terms->partition : usual, ",", -1);
}

/* Whether the trace saw the job end by itself after its time limit. */
static inline bool ended_late(const Job *job)
{
    return job->history && job->limit_s && job->runtime_s > job->limit_s &&
           job->outcome != JOB_TIMEOUT;
}

/* No history vouches for such a job once it is copied or moved. Lest it count as cut short, it
 * ends when the controller would end it. */
static inline void end_in_time(Job *job, const Cluster *cluster)
{
    g_auto(GStrv) names = partition_names(job->terms, cluster);
    const Partition *partition = *names ? cluster_find_partition(cluster, *names) : NULL;
    int64_t allowed_s = (int64_t)job->limit_s + (partition ? partition->over_time_limit_s : 0);
    job->runtime_s = (int)MIN(job->runtime_s, allowed_s);
}
