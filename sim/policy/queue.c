#include "sim/policy/queue.h"

void queue_init(Queue *queue, Controller *ctld)
{
    *queue =
        (Queue){ctld, .in_partition = g_new0(int, controller_site(ctld)->cluster.partition_count),
                .ranked_at = controller_now(ctld),
                .preempts_by_qos = controller_site(ctld)->preempt.type == PREEMPT_TYPE_QOS};
}

void queue_clear(Queue *queue)
{
    g_free(queue->rows);
    g_free(queue->spare);
    g_free(queue->in_partition);
}

/* A job that may preempt another comes before it. Then: reservation, tier, priority, age. */
static bool goes_before(const Queue *queue, const QueueEntry *a, const QueueEntry *b)
{
    if (queue->preempts_by_qos && a->assoc->qos != b->assoc->qos) {
        if (preemption_orders(queue->ctld, a, b))
            return true;
        if (preemption_orders(queue->ctld, b, a))
            return false;
    }
    if (a->rank != b->rank)
        return a->rank > b->rank;
    return a->sequence != b->sequence ? a->sequence < b->sequence : a->option < b->option;
}

bool queue_row_is_blocked(Controller *ctld, QueueRow *row)
{
    if (limit_still_blocks(row->blocking_limit))
        return true;
    JobRecord *record = row->entry->record;
    const Reason *blocking = controller_blocking_reason(ctld, row->entry);
    row->blocking_limit = blocking && !row->entry->next && row->entry == record->entries
                              ? limits_find_blocking(ctld, row->entry, blocking)
                              : (BlockingLimit){0};
    if (blocking)
        controller_set_reason(ctld, record, blocking);
    return blocking;
}

/* Shows or clears a limit as the reason of a job that the main scheduler does not reach. In Slurm,
 * backfill does this. */
static void review_reason(Controller *ctld, QueueRow *row)
{
    JobRecord *record = row->entry->record;
    if (row->entry == record->entries && !queue_row_is_blocked(ctld, row) &&
        record_is_blocked(record))
        controller_set_reason(ctld, record, &reason_priority);
}

static QueueRow row_of(QueueEntry *entry)
{
    const JobRecord *record = entry->record;
    return (QueueRow){entry,
                      entry->assoc->id,
                      entry->shape->id,
                      entry->planned_s,
                      entry->assoc->partition->index,
                      .has_own_nodes = entry->reservation || entry->shape->needs->required,
                      .is_single = !record->array && !record->next_component,
                      .never_blocked_early = entry_is_never_blocked_early(entry)};
}

void queue_add(Queue *queue, QueueEntry *entry)
{
    Controller *ctld = queue->ctld;
    queue_refresh(queue);
    if (queue->count == queue->capacity) {
        queue->capacity = MAX(64, 2 * queue->capacity);
        queue->rows = g_renew(QueueRow, queue->rows, queue->capacity);
        queue->spare = g_renew(QueueRow, queue->spare, queue->capacity);
    }
    priority_prepare(queue->ctld, entry, false);
    priority_update(queue->ctld, entry);

    int low = 0, high = queue->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (goes_before(queue, queue->rows[middle].entry, entry))
            low = middle + 1;
        else
            high = middle;
    }
    memmove(&queue->rows[low + 1], &queue->rows[low], (queue->count++ - low) * sizeof(QueueRow));
    queue->rows[low] = row_of(entry);
    review_reason(ctld, &queue->rows[low]);
    queue->in_partition[entry->assoc->partition->index]++;
}

/* Stops at the last queue entry that has lost its job, which is mostly near the front. */
static void sweep(Queue *queue)
{
    Controller *ctld = queue->ctld;
    int kept = 0, at = 0;
    for (; controller_status(ctld)->abandoned_entries; at++) {
        g_assert(at < queue->count);
        QueueEntry *entry = queue->rows[at].entry;
        if (entry->record) {
            queue->rows[kept++] = queue->rows[at];
        } else {
            queue->in_partition[entry->assoc->partition->index]--;
            controller_release_entry(ctld, entry);
        }
    }
    memmove(&queue->rows[kept], &queue->rows[at], (queue->count - at) * sizeof(QueueRow));
    queue->count -= at - kept;
}

/* A merge sort that is linear where the order still holds, as it mostly does. The library's sorts
 * would also need a total order, which preemption between QOS does not give. */
static void sort(const Queue *queue, QueueRow *rows, int count)
{
    if (count < 2)
        return;
    int half = count / 2, first = 0;
    sort(queue, rows, half);
    sort(queue, rows + half, count - half);
    if (!goes_before(queue, rows[half].entry, rows[half - 1].entry))
        return;
    while (first < half - 1 && !goes_before(queue, rows[half].entry, rows[first].entry))
        first++;
    QueueRow *left = queue->spare + first, *left_end = queue->spare + half, *right = rows + half,
             *out = rows + first;
    memcpy(left, out, (half - first) * sizeof *left);
    while (left < left_end)
        *out++ = right < rows + count && goes_before(queue, right->entry, left->entry) ? *right++
                                                                                       : *left++;
}

/* The size factor changes once backfill has tested a job. The shortcuts skip most tests, so the
 * first bf_max_job_test jobs count as tested. */
static void mark_tested_jobs(Queue *queue)
{
    const Controller *ctld = queue->ctld;
    const BackfillSettings *backfill = &controller_site(ctld)->backfill;
    Time last_cycle = controller_status(ctld)->last_priority_calc - backfill->interval_s;
    for (QueueRow *row = queue->rows; row < queue->rows + MIN(queue->count, backfill->max_job_test);
         row++) {
        if (!row->was_tested && row->entry->record->run.eligible <= last_cycle) {
            row->was_tested = true;
            priority_prepare(queue->ctld, row->entry, true);
        }
    }
}

static void update_priorities(Queue *queue)
{
    const Controller *ctld = queue->ctld;
    if (controller_site(ctld)->priority.weight_job_size && queue->count)
        mark_tested_jobs(queue);
    if (queue->site_version != controller_status(ctld)->site_version) {
        queue->site_version = controller_status(ctld)->site_version;
        for (int i = 0; i < queue->count; i++)
            priority_prepare(queue->ctld, queue->rows[i].entry, queue->rows[i].was_tested);
    }
    for (int i = 0; i < queue->count; i++) {
        queue_look_ahead(queue, i);
        priority_update(queue->ctld, queue->rows[i].entry);
    }
}

void queue_reassess(Queue *queue)
{
    for (QueueRow *row = queue->rows; row < queue->rows + queue->count; row++) {
        row->blocking_limit = (BlockingLimit){0};
        row->never_blocked_early = row->entry->record && entry_is_never_blocked_early(row->entry);
    }
}

void queue_refresh(Queue *queue)
{
    Controller *ctld = queue->ctld;
    if (controller_status(ctld)->abandoned_entries)
        sweep(queue);
    if (queue->ranked_at == controller_status(ctld)->last_priority_calc)
        return;
    queue->ranked_at = controller_status(ctld)->last_priority_calc;
    update_priorities(queue);
    sort(queue, queue->rows, queue->count);
    for (int i = 0; i < MIN(queue->count, controller_site(ctld)->backfill.max_job_test); i++)
        review_reason(ctld, &queue->rows[i]);
}

bool entry_reserves_nothing(const Controller *ctld, const QueueEntry *entry)
{
    const BackfillSettings *settings = &controller_site(ctld)->backfill;
    return entry->priority < settings->min_prio_reserve ||
           (settings->min_age_reserve_s &&
            controller_now(ctld) - entry->record->run.eligible < settings->min_age_reserve_s);
}
