/* Which GPUs a job's shards or MPS come from. */
#include "model/alloc/layout/picker.h"

typedef enum { FROM_ONE_GPU, FROM_ONE_UNUSED_GPU, FROM_ANY_GPUS } SharedGresSource;

/* LL_SHARED_GRES: the GPUs with the largest part free come first. */
static void sort_by_load(GresPicker *picker)
{
    const GresUnit *units = picker->use->kind->units;
    const UnitUse *use = picker->use->units;
    for (int i = 1; i < picker->unit_count; i++) {
        int unit = picker->units[i], at = i;
        for (; at; at--) {
            int other = picker->units[at - 1];
            if (use[other].held * units[unit].count <= use[unit].held * units[other].count)
                break;
            picker->units[at] = other;
        }
        picker->units[at] = unit;
    }
}

/* Each of these returns how much is still missing. */
static int64_t take_on_socket(GresPicker *picker, int socket, SharedGresSource source,
                              int64_t missing)
{
    for (int i = 0; i < picker->unit_count && missing; i++) {
        int unit = picker->units[i];
        int64_t count = picker_free(picker, unit, socket);
        count = MIN(count, missing);
        if (count < (source == FROM_ANY_GPUS ? 1 : missing) ||
            (source == FROM_ONE_UNUSED_GPU && picker->claims[unit].count))
            continue;
        picker_claim(picker, unit, count);
        missing -= count;
    }
    return missing;
}

static int64_t take_near(GresPicker *picker, const int *used, SharedGresSource source,
                         int64_t missing)
{
    for (int s = 0; s < picker->sockets; s++)
        if (used[s])
            missing = take_on_socket(picker, s, source, missing);
    missing = take_on_socket(picker, ANYWHERE, source, missing);
    for (int s = 0; s < picker->sockets && !picker->shape->enforce_binding; s++)
        if (!used[s])
            missing = take_on_socket(picker, s, source, missing);
    return missing;
}

static bool take_task_by_task(GresPicker *picker, const int *by_socket, int tasks)
{
    SharedGresSource source =
        picker->shape->one_task_per_sharing ? FROM_ONE_UNUSED_GPU : FROM_ONE_GPU;
    int used[MAX_SOCKETS] = {0};
    for (int s = 0; s < picker->sockets; used[s++] = 0) {
        used[s] = 1;
        for (int t = 0; t < by_socket[s] && tasks > 0; t++, tasks--)
            if (take_near(picker, used, source, picker->asked->per_task))
                break;
    }
    return tasks <= 0;
}

bool picker_take_shared(GresPicker *picker)
{
    const Selection *selection = &picker->layout->question->cluster->selection;
    const GresShape *asked = picker->asked;
    if (selection->ll_shared_gres)
        sort_by_load(picker);
    if (asked->per_node)
        return !take_near(picker, picker->cores, FROM_ONE_GPU, asked->per_node) ||
               (selection->multiple_sharing_gres &&
                !take_near(picker, picker->cores, FROM_ANY_GPUS, asked->per_node));
    if (!asked->per_task)
        return false;
    int by_socket[MAX_SOCKETS];
    int tasks = layout_tasks_by_socket(picker->layout, picker->share, by_socket);
    if (selection->multiple_sharing_gres)
        return take_task_by_task(picker, by_socket, tasks);
    return !take_near(picker, by_socket, FROM_ONE_GPU, asked->per_task * tasks);
}
