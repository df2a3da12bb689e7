/* The policies `fcfs`, which starts jobs strictly in order, and `easy`, which also lets any job
 * start that does not delay the first. A job that a limit blocks is passed over. */
#include "sim/policy/textbook/arrivals.h"

/* Starts the place's job and, of an array, as many tasks as it can. */
static StartStatus start_place(ArrivalQueues *queues, ArrivalQueue *queue, int at, Starter starter)
{
    QueueEntry *entry = queue->entries[at];
    StartResult result = {START_DONE};
    while (entry->record && result.status == START_DONE)
        result = queues->plan->ops.start(queues->plan, entry, starter);
    if (!entry->record)
        arrivals_remove(queues->ctld, queue, at);
    else if (starter == STARTED_BY_MAIN || result.status != START_BUSY)
        controller_set_reason(queues->ctld, entry->record, result.reason);
    return result.status;
}

/* Returns the place of the first job that has to wait for room, or the queue's end. */
static int start_in_order(ArrivalQueues *queues, ArrivalQueue *queue)
{
    int at = queue->first;
    while (at < queue->end &&
           (!queue->entries[at] || start_place(queues, queue, at, STARTED_BY_MAIN) != START_BUSY))
        at++;
    return at;
}

static void schedule_fcfs(void *data, G_GNUC_UNUSED Trigger trigger)
{
    ArrivalQueues *queues = data;
    arrivals_sweep(queues);
    for (ArrivalQueue *queue = queues->queues; queue < queues->queues + queues->queue_count;
         queue++)
        start_in_order(queues, queue);
    textbook_watch_budgets(queues->ctld);
}

static bool could_start(const ArrivalQueues *queues, const ArrivalQueue *queue, int at)
{
    const QueueEntry *entry = queue->entries[at];
    return !entry->record ||
           queues->plan->ops.longest_start(queues->plan, entry) >= entry->planned_s;
}

static int next_that_could_start(const ArrivalQueues *queues, const ArrivalQueue *queue, int at)
{
    StartPlan *plan = queues->plan;
    SizeBound bound = plan->ops.bound ? plan->ops.bound(plan) : (SizeBound){INT32_MAX, INT32_MAX};
    if (!bound.cpus)
        return queue->end;
    while ((at = arrivals_next_within(queue, at, bound)) < queue->end &&
           !could_start(queues, queue, at))
        at++;
    return at;
}

/* The first job's reservation is worked out only if there is a job that it could stop. */
static void backfill_behind(ArrivalQueues *queues, ArrivalQueue *queue, int head)
{
    StartPlan *plan = queues->plan;
    int at = next_that_could_start(queues, queue, head + 1);
    if (at >= queue->end)
        return;
    const QueueEntry *first = queue->entries[head];
    Slot slot = plan->ops.find(plan, first, controller_now(queues->ctld));
    if (slot.start != TIME_NEVER)
        plan_reserve(plan, first, &slot);
    for (; (at = next_that_could_start(queues, queue, at)) < queue->end; at++)
        start_place(queues, queue, at, STARTED_BY_BACKFILL);
    plan_clear(plan);
}

/* A submission calls for a pass only if there is room for it. */
static bool newcomer_could_start(const ArrivalQueues *queues, const ArrivalQueue *queue)
{
    for (int at = queue->unseen; at < queue->end; at++)
        if (at == queue->first || (queue->entries[at] && could_start(queues, queue, at)))
            return true;
    return false;
}

static void schedule_easy(void *data, Trigger trigger)
{
    ArrivalQueues *queues = data;
    arrivals_sweep(queues);
    for (ArrivalQueue *queue = queues->queues; queue < queues->queues + queues->queue_count;
         queue++) {
        if (trigger != TRIGGER_SUBMISSION || newcomer_could_start(queues, queue)) {
            int head = start_in_order(queues, queue);
            if (head + 1 < queue->end)
                backfill_behind(queues, queue, head);
        }
        queue->unseen = queue->end;
    }
    textbook_watch_budgets(queues->ctld);
}

const Policy policy_fcfs = {"fcfs",           arrivals_open, arrivals_close,
                            arrivals_enqueue, schedule_fcfs, .bundles_tasks = true};
const Policy policy_easy = {"easy",           arrivals_open, arrivals_close,
                            arrivals_enqueue, schedule_easy, .bundles_tasks = true};
