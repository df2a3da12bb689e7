/* The policy `conservative`: every job is promised a start when it arrives, and all promises are
 * made again, in queue order, when a job ends. */
#include "sim/policy/textbook/arrivals.h"

static void withdraw(ArrivalQueues *queues, QueueEntry *entry)
{
    if (entry->hold >= 0)
        queues->plan->drop(queues->plan, entry->hold);
    entry->hold = -1;
}

/* `rank` tells in which order promises for the same second were made. */
static void promise(ArrivalQueues *queues, QueueEntry *entry)
{
    Controller *ctld = queues->ctld;
    Time before = entry->hold >= 0 ? entry->promised_start : TIME_NEVER;
    withdraw(queues, entry);
    const Reason *blocking = controller_blocking_reason(ctld, entry);
    Slot slot = blocking ? (Slot){TIME_NEVER} : queues->plan->find(queues->plan, entry, ctld->now);
    entry->promised_start = slot.start;
    record_set_reason(entry->record, ctld->now, blocking ? blocking : &reason_resources);
    if (slot.start == TIME_NEVER)
        return;
    entry->hold = queues->plan->hold(queues->plan, entry, &slot);
    if (slot.start != before)
        entry->rank = ++queues->promises;
}

static int promised_first(const void *a, const void *b)
{
    uint64_t first = (*(QueueEntry *const *)a)->rank, second = (*(QueueEntry *const *)b)->rank;
    return (first > second) - (first < second);
}

/* On a cluster a job can miss its start, as when another overruns. It then waits for the next
 * end to be promised a new one. */
static void start_due(ArrivalQueues *queues)
{
    Controller *ctld = queues->ctld;
    GPtrArray *due = queues->due;
    due->len = 0;
    ctld->wake = TIME_NEVER;
    ctld->wakes_first = !ctld->ledger;
    for (const ArrivalQueue *queue = queues->queues; queue < queues->queues + queues->queue_count;
         queue++) {
        for (int at = queue->first; at < queue->end; at++) {
            QueueEntry *entry = queue->entries[at];
            if (!entry)
                continue;
            if (entry->promised_start <= ctld->now)
                g_ptr_array_add(due, entry);
            else
                ctld->wake = MIN(ctld->wake, entry->promised_start);
        }
    }
    g_ptr_array_sort(due, promised_first);
    for (guint i = 0; i < due->len; i++) {
        QueueEntry *entry = due->pdata[i];
        withdraw(queues, entry);
        if (entry->record)
            queues->plan->start(queues->plan, entry, STARTED_BY_MAIN);
        entry->promised_start = TIME_NEVER;
    }
    arrivals_sweep(queues);
}

static void schedule(void *data, Trigger trigger)
{
    ArrivalQueues *queues = data;
    bool all =
        trigger == TRIGGER_TIMER ? arrivals_await_budgets(queues) : trigger != TRIGGER_SUBMISSION;
    arrivals_sweep(queues);
    for (ArrivalQueue *queue = queues->queues; queue < queues->queues + queues->queue_count;
         queue++) {
        for (int at = all ? queue->first : queue->unseen; at < queue->end; at++)
            if (queue->entries[at])
                promise(queues, queue->entries[at]);
        queue->unseen = queue->end;
    }
    /* On a cluster, the jobs that end in this second must leave first. */
    if (queues->ctld->ledger && trigger != TRIGGER_TIMER && trigger != TRIGGER_SETTLE)
        queues->ctld->wake = queues->ctld->now;
    else
        start_due(queues);
    arrivals_set_timer(queues);
}

const Policy policy_conservative = {"conservative", .open = arrivals_open, .close = arrivals_close,
                                    .enqueue = arrivals_enqueue, .react = schedule};
