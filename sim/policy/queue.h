/* The pending jobs in the order in which Slurm's schedulers take them. */
#pragma once

#include "sim/policy/limits.h"
#include "sim/policy/priority.h"

/* A ticket, with copies of what a scan of the whole queue needs. */
typedef struct {
    Ticket *ticket;
    int contract, shape; /* ids */
    int span_s;
    uint16_t partition;
    bool is_special; /* in a reservation, or with -w */

    Bar bar; /* of the limit that is its reason */
} Seat;

typedef struct {
    Engine *engine;
    Priorities *priorities;
    /* Some may have lost their job; `queue_refresh` drops those. */
    Seat *seats;
    int count, capacity;
    Seat *spare;       /* for sorting */
    int *in_partition; /* how many tickets each has */
    Time ranked_at;    /* the tick of PriorityCalcPeriod that the order is of */
} Queue;

void queue_init(Queue *queue, Engine *engine);
void queue_clear(Queue *queue);

void queue_add(Queue *queue, Ticket *ticket);

/* The limit, licence or throttle that holds the job, if any, becomes its reason. A limit remains
 * the reason for as long as it holds, so that a long queue is not tested again and again. */
bool queue_finds_obstacle(Engine *engine, Seat *seat);

/* Before a pass: brings priorities and order up to date. */
void queue_refresh(Queue *queue);
