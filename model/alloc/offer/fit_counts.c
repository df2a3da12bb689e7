/* The rules of a fit that are about counts alone, whatever the sockets. */
#include "model/alloc/offer/fit.h"

static TaskRange tasks_wanted(const Fitting *fitting)
{
    const AllocShape *shape = fitting->shape;
    const NodeKind *kind = fitting->use->kind;
    int per_core = shape_tasks_per_core(shape, fitting->cluster);
    if (shape->tasks_per_node)
        return (TaskRange){shape->tasks_per_node, shape->tasks_per_node};
    if (shape->tasks_per_socket)
        return (TaskRange){shape->tasks_per_socket, shape->tasks_per_socket * kind->sockets};
    if (per_core)
        return (TaskRange){per_core, capped((int64_t)per_core * kind->cores)};
    if (shape->tasks_per_gpu && shape->min_nodes == shape->max_nodes)
        return (TaskRange){shape->tasks / shape->min_nodes, shape->tasks / shape->min_nodes};
    if (shape->tasks_per_gpu)
        return (TaskRange){shape->tasks_per_gpu, shape->tasks};
    if (shape->tasks && shape->max_nodes == 1)
        return (TaskRange){shape->tasks, shape->tasks};
    bool one_each = shape->tasks == shape->min_nodes && shape->tasks == shape->max_nodes;
    return (TaskRange){1, one_each ? 1 : UNLIMITED};
}

TaskRange fit_task_range(const Fitting *fitting, const NodeOffer *offer)
{
    const AllocShape *shape = fitting->shape;
    TaskRange tasks = tasks_wanted(fitting);
    if (!shape->overcommit) {
        int room = offer->cpus / shape->cpus_per_task;
        tasks.max = room < tasks.min ? 0 : MIN(tasks.max, room);
    }
    if (shape->tasks)
        tasks.max = MIN(tasks.max, shape->tasks);
    return tasks;
}

/* Of a count per job, what is missing less one for each later node. Once nothing is missing, a
 * further node gives only the least that the other counts ask of it. */
static int64_t left_of_job_count(const Fitting *fitting, int g, int64_t least)
{
    const GresShape *asked = &fitting->shape->gres[g];
    int64_t missing = asked->per_job - fitting->gres_found[g], later = fitting->nodes_left - 1;
    if (asked->per_job && missing <= 0)
        return asked->per_node ? asked->per_node : MAX(MAX(least, asked->per_task), 1);
    return asked->per_job && missing >= later ? missing - later : INT64_MAX;
}

int64_t fit_device_quota(const Fitting *fitting, const NodeOffer *offer, int g, TaskRange tasks)
{
    const GresShape *asked = &fitting->shape->gres[g];
    int64_t least =
        MAX(asked->per_node, asked->per_socket * MAX(fitting->shape->sockets_per_node, 1));
    int64_t left = left_of_job_count(fitting, g, least), ceiling = offer->gres[g].ceiling;
    if (asked->per_task * tasks.min > left)
        return 0;
    if (asked->per_task)
        left = MIN(left, asked->per_task * tasks.max);
    int64_t quota = !ceiling ? INT64_MAX : left ? MIN(left, ceiling) : ceiling;
    return quota < least ? 0 : asked->per_node ? asked->per_node : quota;
}

/* Quirk: where a job's tasks and GPUs divide evenly, the first pass wants each GPU's part of the
 * CPUs on that GPU's socket, although no option asks for it. */
static int imply_cpus_per_gpu(const AllocShape *shape, const GresShape *asked)
{
    if (!shape->tasks || !asked->per_job || asked->is_shared)
        return 0;
    int64_t cpus = (int64_t)shape->tasks * shape->cpus_per_task;
    bool even = shape->tasks % asked->per_job == 0 || asked->per_job % shape->tasks == 0;
    return even && cpus % asked->per_job == 0 ? capped(cpus / asked->per_job) : 0;
}

int fit_cpus_per_device(const Fitting *fitting, const GresShape *asked)
{
    int stated = shape_cpus_per_device(fitting->shape, asked);
    return stated || !fitting->first_pass ? stated : imply_cpus_per_gpu(fitting->shape, asked);
}

/* A task's shards or MPS come from one GPU; so do a node's, without MULTIPLE_SHARING_GRES_PJ. */
static int64_t tasks_on_shared_gres(const Fitting *fitting, const GresShape *asked)
{
    const NodeUse *use = fitting->use;
    int64_t tasks = 0;
    for (int u = 0; u < use->kind->unit_count; u++) {
        int64_t here = unit_serves(use->kind, u, asked) ? use->units[u].free / asked->per_task : 0;
        if (fitting->shape->one_task_per_sharing)
            here = MIN(here, 1);
        tasks = fitting->cluster->selection.multiple_sharing_gres ? tasks + here : MAX(tasks, here);
    }
    return tasks;
}

/* Quirk: beside devices, a node holds a whole multiple of the least tasks that it must hold. */
static int round_tasks_to_multiple(int64_t tasks, int least)
{
    return (int)(tasks - tasks % least);
}

int fit_tasks_served(const Fitting *fitting, const GresShape *asked, TaskRange tasks,
                     int64_t *devices)
{
    const AllocShape *shape = fitting->shape;
    int64_t served = tasks.max, cpus = fit_cpus_per_device(fitting, asked) * *devices;
    int64_t least_cpus = MAX((int64_t)tasks.min * shape->cpus_per_task, shape->min_cpus_per_node);
    if (cpus)
        served = cpus < least_cpus ? tasks.min : MIN(served, cpus / shape->cpus_per_task);
    if (asked->per_task) {
        int64_t most =
            asked->is_shared ? tasks_on_shared_gres(fitting, asked) : *devices / asked->per_task;
        served = MIN(served, most);
        *devices = asked->per_node ? *devices : MIN(*devices, served * asked->per_task);
    }
    if (shape->tasks_per_gpu) {
        int64_t used = MIN(*devices, served / shape->tasks_per_gpu);
        served = used * shape->tasks_per_gpu;
        *devices = asked->per_node ? *devices : used;
    }
    return round_tasks_to_multiple(served, tasks.min);
}
