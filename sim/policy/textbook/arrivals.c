#include "sim/policy/textbook/arrivals.h"

#include "model/vector.h"

static const JobSize no_job = {UNLIMITED, UNLIMITED};

void *arrivals_open(Controller *ctld)
{
    ArrivalQueues *queues = g_new(ArrivalQueues, 1);
    *queues =
        (ArrivalQueues){ctld, textbook_plan_new(ctld),
                        .queue_of = g_new(int, controller_site(ctld)->cluster.partition_count)};
    queues->queue_count =
        textbook_group_partitions(&controller_site(ctld)->cluster, queues->queue_of);
    queues->queues = g_new0(ArrivalQueue, queues->queue_count);
    return queues;
}

void arrivals_close(void *data)
{
    ArrivalQueues *queues = data;
    for (int i = 0; i < queues->queue_count; i++) {
        g_free(queues->queues[i].entries);
        g_free(queues->queues[i].sizes);
        g_free(queues->queues[i].least);
    }
    plan_close(queues->plan);
    g_free(queues->queues);
    g_free(queues->queue_of);
    g_free(queues);
}

static JobSize least_of(JobSize a, JobSize b)
{
    return (JobSize){MIN(a.cpus, b.cpus), MIN(a.planned_s, b.planned_s)};
}

static JobSize size_at(const ArrivalQueue *queue, unsigned at)
{
    const SizeBlock *block = &queue->sizes[at / BLOCK_PLACES];
    return (JobSize){block->cpus[at % BLOCK_PLACES], block->planned_s[at % BLOCK_PLACES]};
}

static void fill_place(ArrivalQueue *queue, unsigned at, QueueEntry *entry, JobSize size)
{
    queue->entries[at] = entry;
    queue->sizes[at / BLOCK_PLACES].cpus[at % BLOCK_PLACES] = size.cpus;
    queue->sizes[at / BLOCK_PLACES].planned_s[at % BLOCK_PLACES] = size.planned_s;
}

static void append(ArrivalQueue *queue, QueueEntry *entry, JobSize size)
{
    JobSize *least = &queue->least[queue->end / BLOCK_PLACES];
    *least = queue->end % BLOCK_PLACES ? least_of(*least, size) : size;
    fill_place(queue, queue->end++, entry, size);
}

/* Moves all jobs up to the front, and leaves as much room behind them. */
static void compact(ArrivalQueue *queue)
{
    int first = queue->first, end = queue->end, unseen = queue->unseen;
    if (2 * (end - first) >= queue->capacity) {
        queue->capacity = MAX(8 * BLOCK_PLACES, 2 * queue->capacity);
        queue->entries = g_renew(QueueEntry *, queue->entries, queue->capacity);
        queue->sizes = g_renew(SizeBlock, queue->sizes, queue->capacity / BLOCK_PLACES);
        queue->least = g_renew(JobSize, queue->least, queue->capacity / BLOCK_PLACES);
    }
    queue->first = queue->end = queue->vacancies = queue->unseen = 0;
    for (int at = first; at < end; at++) {
        if (queue->entries[at]) {
            append(queue, queue->entries[at], size_at(queue, at));
            queue->unseen += at < unseen;
        }
    }
}

void arrivals_enqueue(void *data, QueueEntry *entry)
{
    ArrivalQueues *queues = data;
    ArrivalQueue *queue = &queues->queues[queues->queue_of[entry->assoc->partition->index]];
    if (queue->end == queue->capacity ||
        queue->vacancies > BLOCK_PLACES / 2 + (queue->end - queue->first) / 8)
        compact(queue);
    append(queue, entry, (JobSize){entry->shape->needs->least.cpus, entry->planned_s});
}

static inline bool is_within(JobSize size, JobSize most, int lasting_cpus)
{
    return (size.cpus <= most.cpus) &
           ((size.cpus <= lasting_cpus) | (size.planned_s <= most.planned_s));
}

VECTORISED int arrivals_next_within(const ArrivalQueue *queue, int at, SizeBound bound)
{
    JobSize most = {MIN(bound.cpus, no_job.cpus - 1), (int)MIN(bound.brief_s, INT32_MAX)};
    for (int block = at / BLOCK_PLACES; block * BLOCK_PLACES < queue->end; block++) {
        if (!is_within(queue->least[block], most, bound.lasting_cpus))
            continue;
        const SizeBlock *sizes = &queue->sizes[block];
        int first = queue->end;
        for (int i = 0; i < BLOCK_PLACES; i++) {
            int place = block * BLOCK_PLACES + i;
            int through = -(is_within((JobSize){sizes->cpus[i], sizes->planned_s[i]}, most,
                                      bound.lasting_cpus) &
                            (place >= at));
            first = MIN(first, (place & through) | (INT32_MAX & ~through));
        }
        if (first < queue->end)
            return first;
    }
    return queue->end;
}

static void measure_block(ArrivalQueue *queue, int block)
{
    JobSize least = no_job;
    for (int at = MAX(block * BLOCK_PLACES, queue->first);
         at < MIN((block + 1) * BLOCK_PLACES, queue->end); at++)
        least = least_of(least, size_at(queue, at));
    queue->least[block] = least;
}

void arrivals_remove(Controller *ctld, ArrivalQueue *queue, int at)
{
    JobSize size = size_at(queue, at), least = queue->least[at / BLOCK_PLACES];
    controller_release_entry(ctld, queue->entries[at]);
    fill_place(queue, at, NULL, no_job);
    queue->vacancies++;
    for (; queue->first < queue->end && !queue->entries[queue->first]; queue->first++)
        queue->vacancies--;
    /* A short queue is scanned as fast as it is measured. */
    if (queue->end - queue->first > 4 * BLOCK_PLACES &&
        (size.cpus == least.cpus || size.planned_s == least.planned_s))
        measure_block(queue, at / BLOCK_PLACES);
}

void arrivals_sweep(ArrivalQueues *queues)
{
    const ControllerStatus *status = controller_status(queues->ctld);
    for (int i = 0; i < queues->queue_count && status->abandoned_entries; i++) {
        ArrivalQueue *queue = &queues->queues[i];
        for (int at = queue->first; at < queue->end && status->abandoned_entries; at++)
            if (queue->entries[at] && !queue->entries[at]->record)
                arrivals_remove(queues->ctld, queue, at);
    }
}
