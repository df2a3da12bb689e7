#include "sim/policy/textbook/arrivals.h"

#include "model/vector.h"
#include "sim/controller/accounting/limits.h"

static const JobSize no_job = {UNLIMITED, UNLIMITED};

/* Numbers the groups from 0, and returns how many there are. */
static int group_partitions(const Cluster *cluster, int *group)
{
    int count = 0;
    for (int i = 0; i < cluster->partition_count; i++)
        group[i] = -1;
    for (int seed = 0; seed < cluster->partition_count; seed++) {
        if (group[seed] >= 0)
            continue;
        g_autoptr(NodeSet) nodes = nodeset_dup(cluster->partitions[seed].nodes);
        group[seed] = count;
        for (int i = seed + 1; i < cluster->partition_count; i++) {
            if (group[i] < 0 && nodeset_overlaps(nodes, cluster->partitions[i].nodes)) {
                group[i] = count;
                nodeset_or(nodes, cluster->partitions[i].nodes);
                i = seed;
            }
        }
        count++;
    }
    return count;
}

void *arrivals_open(Controller *ctld)
{
    const Site *site = ctld->site;
    ArrivalQueues *queues = g_new(ArrivalQueues, 1);
    *queues = (ArrivalQueues){ctld, plan_new_for_run(ctld, 1, UNLIMITED),
                              .queue_of = g_new(int, ctld->cluster->partition_count),
                              .due = g_ptr_array_new()};
    queues->queue_count = group_partitions(ctld->cluster, queues->queue_of);
    queues->queues = g_new0(ArrivalQueue, queues->queue_count);
    if (site->priority.multifactor || site->preempt.type != PREEMPT_TYPE_NONE)
        notes_add(ctld->notes, NOTE_ASSUMED,
                  "the policy %s takes jobs in order of arrival: it ignores priorities and "
                  "preempts nobody",
                  ctld->options.policy->name);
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
    queues->plan->free(queues->plan);
    g_free(queues->queues);
    g_free(queues->queue_of);
    g_ptr_array_unref(queues->due);
    g_free(queues);
}

static JobSize least_of(JobSize a, JobSize b)
{
    return (JobSize){MIN(a.cpus, b.cpus), MIN(a.span_s, b.span_s)};
}

static JobSize size_at(const ArrivalQueue *queue, unsigned at)
{
    const SizeBlock *block = &queue->sizes[at / BLOCK_PLACES];
    return (JobSize){block->cpus[at % BLOCK_PLACES], block->span_s[at % BLOCK_PLACES]};
}

static void row(ArrivalQueue *queue, unsigned at, QueueEntry *entry, JobSize size)
{
    queue->entries[at] = entry;
    queue->sizes[at / BLOCK_PLACES].cpus[at % BLOCK_PLACES] = size.cpus;
    queue->sizes[at / BLOCK_PLACES].span_s[at % BLOCK_PLACES] = size.span_s;
}

static void append(ArrivalQueue *queue, QueueEntry *entry, JobSize size)
{
    JobSize *least = &queue->least[queue->end / BLOCK_PLACES];
    *least = queue->end % BLOCK_PLACES ? least_of(*least, size) : size;
    row(queue, queue->end++, entry, size);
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
    append(queue, entry, (JobSize){entry->shape->needs->least.cpus, entry->span_s});
    entry->hold = -1;
}

static inline bool is_within(JobSize size, JobSize most, int lasting_cpus)
{
    return (size.cpus <= most.cpus) & ((size.cpus <= lasting_cpus) | (size.span_s <= most.span_s));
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
            int through =
                -(is_within((JobSize){sizes->cpus[i], sizes->span_s[i]}, most, bound.lasting_cpus) &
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
    row(queue, at, NULL, no_job);
    queue->vacancies++;
    for (; queue->first < queue->end && !queue->entries[queue->first]; queue->first++)
        queue->vacancies--;
    /* A short line is scanned as fast as it is measured. */
    if (queue->end - queue->first > 4 * BLOCK_PLACES &&
        (size.cpus == least.cpus || size.span_s == least.span_s))
        measure_block(queue, at / BLOCK_PLACES);
}

void arrivals_sweep(ArrivalQueues *queues)
{
    for (ArrivalQueue *queue = queues->queues; queue < queues->queues + queues->queue_count;
         queue++) {
        for (int at = queue->first; at < queue->end && queues->ctld->abandoned_entries; at++) {
            const QueueEntry *entry = queue->entries[at];
            if (!entry || entry->record)
                continue;
            if (entry->hold >= 0)
                queues->plan->drop(queues->plan, entry->hold);
            arrivals_remove(queues->ctld, queue, at);
        }
    }
}

bool arrivals_await_budgets(const ArrivalQueues *queues)
{
    const Controller *ctld = queues->ctld;
    return !ctld->running && ctld->live && limits_decay(ctld->limits) &&
           ctld->now < ctld->last_end + YEAR_S;
}

void arrivals_set_timer(const ArrivalQueues *queues)
{
    if (arrivals_await_budgets(queues))
        queues->ctld->wake = MIN(queues->ctld->wake, queues->ctld->now + HOUR_S);
}
