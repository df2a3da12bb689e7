/* The queues of `fcfs` and `easy`: jobs in order of arrival, one for each group of partitions. */
#pragma once

#include "sim/policy/textbook/textbook.h"

typedef struct {
    int cpus, planned_s;
} JobSize;

enum { BLOCK_PLACES = 32 };

/* Copies of the sizes of the jobs in a block of places, so that a scan can test all at once. */
typedef struct {
    int cpus[BLOCK_PLACES], planned_s[BLOCK_PLACES];
} SizeBlock;

/* A place keeps its index until the next job joins the queue. The first is never vacant. */
typedef struct {
    QueueEntry **entries; /* NULL where a place is vacant */
    SizeBlock *sizes;
    JobSize *least; /* for each block: no job there is smaller or shorter */
    int first, end, capacity, vacancies;
    int unseen; /* the first place that the policy has not yet seen */
} ArrivalQueue;

typedef struct {
    Controller *ctld;
    StartPlan *plan;
    ArrivalQueue *queues;
    int queue_count;
    int *queue_of; /* by partition */
} ArrivalQueues;

void *arrivals_open(Controller *ctld);
void arrivals_close(void *queues);
void arrivals_enqueue(void *queues, QueueEntry *entry);

/* The first place from `at` on whose job is within the bound; or the queue's end. */
int arrivals_next_within(const ArrivalQueue *queue, int at, SizeBound bound);

/* Drops the queue entry at that place, which has lost its job. */
void arrivals_remove(Controller *ctld, ArrivalQueue *queue, int at);

/* Drops all queue entries that have lost their jobs. */
void arrivals_sweep(ArrivalQueues *queues);
