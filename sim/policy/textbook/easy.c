/* The policies `fcfs`, which starts jobs strictly in order, and `easy`, which also lets any job
 * start that does not delay the first. A job that a limit holds steps aside. */
#include "sim/policy/textbook/arrivals.h"

/* Starts the place's job and, of an array, as many tasks as it can. */
static StartStatus start_place(ArrivalQueues *queues, ArrivalQueue *queue, int at, Starter starter)
{
    QueueEntry *entry = queue->entries[at];
    StartResult result = {START_DONE};
    while (entry->record && result.status == START_DONE)
        result = queues->plan->start(queues->plan, entry, starter);
    if (!entry->record)
        arrivals_remove(queues->ctld, queue, at);
    else if (starter == STARTED_BY_MAIN || result.status != START_BUSY)
        record_set_reason(entry->record, queues->ctld->now, result.reason);
    return result.status;
}

/* Returns the place of the first job that has to wait for room, or the line's end. */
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
    if (queues->ctld->abandoned_entries)
        arrivals_sweep(queues);
    for (ArrivalQueue *queue = queues->queues; queue < queues->queues + queues->queue_count;
         queue++)
        start_in_order(queues, queue);
    arrivals_set_timer(queues);
}

static bool could_start(const ArrivalQueues *queues, const ArrivalQueue *queue, int at)
{
    const QueueEntry *entry = queue->entries[at];
    return !entry->record || plan_could_start(queues->plan, entry);
}

static int next_that_could_start(const ArrivalQueues *queues, const ArrivalQueue *queue, int at)
{
    SizeBound bound = queues->plan->bound(queues->plan);
    if (!bound.cpus)
        return queue->end;
    while ((at = arrivals_next_within(queue, at, bound)) < queue->end &&
           !could_start(queues, queue, at))
        at++;
    return at;
}

/* The first job's hold is worked out only if there is a job that it could stop. */
static void backfill_behind(ArrivalQueues *queues, ArrivalQueue *queue, int head)
{
    Plan *plan = queues->plan;
    int at = next_that_could_start(queues, queue, head + 1);
    if (at >= queue->end)
        return;
    const QueueEntry *first = queue->entries[head];
    Slot slot = plan->find(plan, first, queues->ctld->now);
    if (slot.start != TIME_NEVER)
        plan->hold(plan, first, &slot);
    for (; (at = next_that_could_start(queues, queue, at)) < queue->end; at++)
        start_place(queues, queue, at, STARTED_BY_BACKFILL);
    plan->clear(plan);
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
    if (queues->ctld->abandoned_entries)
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
    arrivals_set_timer(queues);
}

const Policy policy_fcfs = {"fcfs",
                            .bundles_tasks = true,
                            .open = arrivals_open,
                            .close = arrivals_close,
                            .enqueue = arrivals_enqueue,
                            .react = schedule_fcfs};
const Policy policy_easy = {"easy",
                            .bundles_tasks = true,
                            .open = arrivals_open,
                            .close = arrivals_close,
                            .enqueue = arrivals_enqueue,
                            .react = schedule_easy};
