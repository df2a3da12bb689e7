/* An allocator with a ledger, driven by sbatch options and with no engine around it. */
#pragma once

#include "model/alloc/alloc.h"
#include "model/job.h"
#include "tests/test.h"

typedef struct {
    Site *site;
    const Cluster *cluster;
    Trace *trace;
    Allocator *allocator;
    NodeUse **uses;
    GPtrArray *jobs; /* of AllocatedJob, in the order of their starts */
    GString *text;
    Refusal why; /* of the last demand that was refused */
} Rig;

/* `nodes` and `gres` are lines of slurm.conf and gres.conf; the latter and `topology` may be NULL.
 * All nodes form the partition "main", unless `nodes` has a partition of that name. */
Rig *rig_new(const char *nodes, const char *gres, const char *topology);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* NULL if sbatch refuses the options. */
const Request *rig_request(Rig *rig, const char *options);

/* In the first partition. NULL if sbatch or the controller refuses. */
const Demand *rig_demand(Rig *rig, const char *options);

/* All nodes are up and available, and nobody can be preempted. */
AllocQuery rig_query(const Rig *rig, const Demand *demand);

/* "n1 0-3 4000 gpu:1(IDX:0); n2 ...", or "busy", "unavailable" or "never". */
const char *rig_describe(Rig *rig, const AllocAnswer *answer);

AllocatedJob *rig_book(Rig *rig, const Placement *placement);
void rig_release(Rig *rig, guint index);

/* Selects, books if there is room, and describes. */
const char *rig_start(Rig *rig, const char *options);
