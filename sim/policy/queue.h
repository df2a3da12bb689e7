/* The pending jobs in the order in which Slurm's schedulers take them. */
#pragma once

#include "sim/controller/lookahead.h"

/* A queue entry, with copies of what a scan of the whole queue needs. */
typedef struct {
    QueueEntry *entry;
    int assoc, shape; /* ids */
    int planned_s;
    uint16_t partition;
    bool has_own_nodes : 1;       /* in a reservation, or with -w */
    bool is_single : 1;           /* neither an array nor heterogeneous */
    bool never_blocked_early : 1; /* see entry_is_never_blocked_early */
    bool was_tested : 1;          /* by backfill, for the size factor */

    BlockingLimit blocking_limit; /* of the limit that is its reason */
} QueueRow;

typedef struct {
    Controller *ctld;
    bool preempts_by_qos;
    /* Some may have lost their job; `queue_refresh` drops those. */
    QueueRow *rows;
    int count, capacity;
    QueueRow *spare;   /* for sorting */
    int *in_partition; /* how many queue entries each has */
    Time ranked_at;    /* the last priority calculation that the order reflects */
    int site_version;  /* at that calculation */
} Queue;

void queue_init(Queue *queue, Controller *ctld);
void queue_clear(Queue *queue);

void queue_add(Queue *queue, QueueEntry *entry);

/* The limit, licence or throttle that blocks the job, if any, becomes its reason. A limit remains
 * the reason for as long as it blocks, so that a long queue is not tested again and again. */
bool queue_row_is_blocked(Controller *ctld, QueueRow *row);

/* The queue entries of a long queue do not stay in the processor's cache. */
static inline void queue_look_ahead(const Queue *queue, int at)
{
    enum { AHEAD = 8 };
    const QueueEntry *entry = queue->rows[MIN(at + AHEAD, queue->count - 1)].entry;
    __builtin_prefetch(entry);
    __builtin_prefetch(&entry->accrues_from);
}

/* After limits have changed: no job is known to be blocked by one, or to be free of them. */
void queue_reassess(Queue *queue);

/* Before a pass: brings priorities and order up to date. */
void queue_refresh(Queue *queue);

/* Under bf_min_age_reserve or bf_min_prio_reserve: whether others need not wait for this job. */
bool entry_reserves_nothing(const Controller *ctld, const QueueEntry *entry);
