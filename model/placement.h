/* What a job holds: for each of its nodes, the cores, memory and GRES. */
#pragma once

#include "model/cluster.h"

typedef struct {
    int unit; /* in the node kind's `units` */
    int64_t count;
    /* The job's GRES request that it answers, or -1 if it came with an exclusive node. */
    int request;
    bool any_type; /* that request named no type */
} GresGrant;

typedef struct {
    int node;
    int reader; /* the node that the job's name list puts here, and which so reads this share */
    int cpus;   /* as AllocTRES counts them; under CR_CPU, fewer than `cores` may have */
    int tasks;
    int first_grant, grant_count; /* in the placement's `grants` */
    int64_t mem_mb;
    CoreSet cores;
} NodeShare;

typedef enum {
    CORES_NOT_SHARED,     /* shares nodes, but no core with a job of its partition */
    CORES_OVERSUBSCRIBED, /* OverSubscribe=FORCE, or YES with --oversubscribe */
    CORES_EXCLUSIVE,      /* OverSubscribe=EXCLUSIVE */
} CoreSharing;

typedef struct {
    int share_count, grant_count;
    NodeShare *shares; /* in node table order */
    GresGrant *grants;
    bool whole_nodes; /* nobody else may use these nodes */
    bool owner_only;  /* only the same user may */
    bool whole_topo;  /* nobody else may use their blocks, under topology/block */
    CoreSharing core_sharing;
    int row;           /* which layer of an oversubscribed partition holds the cores */
    const char *crash; /* set by a defect where the controller would have crashed; static */
} Placement;

#define PLACEMENT_EACH(share, placement)                                                           \
    for (NodeShare * (share) = (placement)->shares;                                                \
         (share) < (placement)->shares + (placement)->share_count; (share)++)

/* A copy in one block, for g_free. */
Placement *placement_dup(const Placement *placement);

/* CPU_IDs and GRES of one share, as `scontrol -d show job` prints them. */
void placement_append_cpu_ids(GString *out, const Cluster *cluster, const NodeShare *share);
void placement_append_gres(GString *out, const Cluster *cluster, const Placement *placement,
                           const NodeShare *share);

/* What a ledger believes to be in use on one node. */
typedef struct {
    int cpus; /* of jobs that are not suspended */
    int64_t mem_mb;
    int64_t gres[MAX_GRES_UNITS]; /* by unit */
} NodeTally;

typedef struct {
    int nodes, cpus, gpus;
    int64_t mem_mb;
} Totals;

Totals placement_totals(const Cluster *cluster, const Placement *placement);
