/* Why a job held the CPUs that it did, which may be more than it asked for. */
#pragma once

#include "workloads/accounting/evidence.h"

typedef enum {
    HELD_AS_ASKED,    /* but for rounding up to whole cores; or the record does not tell */
    HELD_BY_SITE,     /* whole nodes or sockets, a core to each task, or CPUs for MaxMemPerCPU */
    HELD_WHOLE_CORES, /* a core for each CPU: the job uses one thread per core */
    HELD_MORE,        /* none of these explains it */
} HeldCpus;

HeldCpus held_cpus_explain(const Evidence *evidence);

/* The CPUs in a core of the job's node or, where that is unknown, the most that it may have had. */
int held_cpus_per_core(const Evidence *evidence);

/* True if the job got more than its request explains, and no Exclusive column tells why. Then it
 * was exclusive if it also held its nodes whole. */
bool may_be_exclusive(const Evidence *evidence);

/* Whether the job held all CPUs of its nodes or, where those are not named, all of one kind of
 * node. */
bool fills_nodes(const Cluster *cluster, const History *held);
