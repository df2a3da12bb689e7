/* What a what-if needs in order to change the jobs. */
#pragma once

#include "workloads/storage.h"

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

/* Gives the job a copy of its earlier attempts, for the caller to change. Returns the first. */
static inline EarlierAttempt *copy_earlier_attempts(JobEdit *edit, Job *job)
{
    for (const EarlierAttempt **link = &job->earlier; *link;) {
        EarlierAttempt *copy = trace_keep(edit->additions, *link, sizeof *copy);
        *link = copy;
        link = &copy->next;
    }
    return (EarlierAttempt *)job->earlier;
}
