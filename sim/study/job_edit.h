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
