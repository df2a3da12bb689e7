/* A job step: which node, CPUs and GPUs each task of an `srun` gets inside its job's allocation,
 * under task/affinity and task/cgroup. Steps hold nothing, as under --overlap. */
#pragma once

#include "model/placement.h"
#include "model/request.h"
#include "model/step/cpuset.h"

enum { MAX_STEP_TASKS = 65536 };

typedef enum {
    CPU_BIND_AUTO,
    CPU_BIND_NONE,
    CPU_BIND_THREADS,
    CPU_BIND_CORES,
    CPU_BIND_SOCKETS,
    CPU_BIND_LISTED,
} CpuBind;

typedef enum {
    GPU_BIND_AUTO, /* per task under --gpus-per-task, else none */
    GPU_BIND_NONE,
    GPU_BIND_CLOSEST,
    GPU_BIND_SINGLE,
    GPU_BIND_PER_TASK,
    GPU_BIND_LISTED,
} GpuBind;

typedef struct {
    Request request; /* srun's own options; what it leaves out comes from the job's */
    bool exact;
    CpuBind cpu_bind;
    GpuBind gpu_bind;
    int gpu_bind_count; /* the 2 of single:2 or per_task:2 */
    /* Of CpuSet, for each node's tasks in turn: OS CPUs, and GPU indices. */
    GArray *cpu_masks, *gpu_masks;
} Step;

typedef struct {
    int node;
    CpuSet cpus; /* abstract numbers; empty if the launch fails */
    CpuSet gpus; /* CUDA_VISIBLE_DEVICES, as indices on the node */
} Task;

typedef struct {
    const Cluster *cluster;
    const Numbering *const *numberings; /* by node */
    const Selection *selection;
    const Request *request;
    const Placement *placement;
} Allocation;

/* An array of Task, by task id. NULL, with srun's complaint, if the job cannot hold the step. */
GArray *step_launch(const Allocation *allocation, const Step *step, GError **error);
