#include "model/step/binding.h"

/* The step's GPUs on the sockets of a task's CPUs. */
static CpuSet closest_gpus(const StepShare *share, const Task *task)
{
    const NodeKind *kind = share->kind;
    uint64_t sockets = 0;
    CpuSet close = {0};
    CPUSET_EACH (cpu, &task->cpus)
        sockets |= 1ULL << cpu / (kind->threads_per_core * kind->cores_per_socket);
    CPUSET_EACH (unit, &share->gpus)
        if (!kind->units[unit].sockets || kind->units[unit].sockets & sockets)
            cpuset_add(&close, unit);
    return close;
}

/* The first GPU with a place left, a close one if there is any; or -1. */
static int next_gpu(const StepShare *share, const Task *task, int *tasks_on, int places)
{
    CpuSet close = closest_gpus(share, task);
    const CpuSet *choices[] = {&close, &share->gpus};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        CPUSET_EACH (unit, choices[i])
            if (tasks_on[unit] < places) {
                tasks_on[unit]++;
                return unit;
            }
    return -1;
}

/* `tasks_on` counts the tasks that each unit has been dealt to. */
static CpuSet deal_gpus(const StepShare *share, const Task *task, int *tasks_on)
{
    bool single = share->step->gpu_bind == GPU_BIND_SINGLE;
    int count = share->step->gpu_bind_count;
    CpuSet dealt = {0};
    for (int i = 0; i < (single ? 1 : MIN(count, MAX_GRES_UNITS)); i++) {
        int unit = next_gpu(share, task, tasks_on, single ? count : 1);
        if (unit < 0 && single) {
            memset(tasks_on, 0, MAX_GRES_UNITS * sizeof(int));
            unit = next_gpu(share, task, tasks_on, count);
        }
        if (unit >= 0)
            cpuset_add(&dealt, unit);
    }
    return dealt;
}

static CpuSet indices_of(const NodeKind *kind, const CpuSet *units)
{
    CpuSet indices = {0};
    CPUSET_EACH (unit, units)
        cpuset_add(&indices, kind->units[unit].index);
    return indices;
}

static CpuSet visible_gpus(const StepShare *share, int local_id, int *tasks_on)
{
    const Step *step = share->step;
    const Task *task = share->tasks[local_id];
    CpuSet units = share->gpus, close = closest_gpus(share, task);
    if (step->gpu_bind == GPU_BIND_CLOSEST && !cpuset_is_empty(&close))
        units = close;
    if (step->gpu_bind == GPU_BIND_SINGLE || step->gpu_bind == GPU_BIND_PER_TASK)
        units = deal_gpus(share, task, tasks_on);
    CpuSet indices = indices_of(share->kind, &units);
    if (step->gpu_bind == GPU_BIND_LISTED)
        cpuset_and(&indices,
                   &g_array_index(step->gpu_masks, CpuSet, local_id % step->gpu_masks->len));
    return indices;
}

bool bind_gpus(const StepShare *share, GError **error)
{
    int tasks_on[MAX_GRES_UNITS] = {0};
    for (int i = 0; i < share->task_count; i++) {
        share->tasks[i]->gpus = visible_gpus(share, i, tasks_on);
        if (share->step->gpu_bind == GPU_BIND_LISTED && cpuset_is_empty(&share->tasks[i]->gpus))
            return fail(error, "GPU binding outside of job step allocation");
    }
    return true;
}
