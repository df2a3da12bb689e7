/* Binds the tasks of one node to its CPUs and GPUs. */
#pragma once

#include "model/step/step.h"

/* A step's part of one node. */
typedef struct {
    const NodeKind *kind;
    const Step *step; /* with what it inherits filled in */
    CoreSet cores;
    CpuSet gpus; /* units of the kind */
    Task **tasks;
    int task_count;
} StepShare;

/* How many threads of each core the request's tasks use. */
int threads_in_use(const NodeKind *kind, const Request *request);

/* Narrows the share to the cores that its tasks need, beside its GPUs if they fit: --exact. */
void keep_needed_cores(StepShare *share);

bool bind_cpus(const StepShare *share, const Numbering *numbering, GError **error);

/* After bind_cpus. */
bool bind_gpus(const StepShare *share, GError **error);
