/* How many tasks a node must and can hold, before any device is considered. */
#include "model/alloc/offer/fit.h"

static TaskRange tasks_wanted(const Fitting *fitting)
{
    const Shape *shape = fitting->shape;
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

TaskRange fit_tasks(const Fitting *fitting, const Offer *offer)
{
    const Shape *shape = fitting->shape;
    TaskRange tasks = tasks_wanted(fitting);
    if (!shape->overcommit) {
        int room = offer->cpus / shape->cpus_per_task;
        tasks.max = room < tasks.min ? 0 : MIN(tasks.max, room);
    }
    if (shape->tasks)
        tasks.max = MIN(tasks.max, shape->tasks);
    return tasks;
}
