#include "sim/policy/queue.h"

#include "sim/engine/attempt.h"
#include "sim/policy/limits.h"
#include "sim/policy/policy.h"
#include "sim/policy/preemption.h"

void queue_init(Queue *queue, Engine *engine)
{
    *queue = (Queue){engine, priorities_new(engine),
                     .in_partition = g_new0(int, engine->cluster->partition_count),
                     .ranked_at = engine->now};
}

void queue_clear(Queue *queue)
{
    priorities_free(queue->priorities);
    g_free(queue->seats);
    g_free(queue->spare);
    g_free(queue->in_partition);
}

/* A job that may preempt another comes before it. Then: reservation, tier, priority, age. */
static bool goes_before(const Queue *queue, const Ticket *a, const Ticket *b)
{
    if (queue->engine->site->preempt.type == PREEMPT_TYPE_QOS &&
        a->contract->qos != b->contract->qos) {
        if (qos_may_preempt(queue->engine->preemption, a->contract, a->priority, b->contract,
                            b->priority))
            return true;
        if (qos_may_preempt(queue->engine->preemption, b->contract, b->priority, a->contract,
                            a->priority))
            return false;
    }
    if (a->rank != b->rank)
        return a->rank > b->rank;
    return a->sequence != b->sequence ? a->sequence < b->sequence : a->option < b->option;
}

static void set_priority(const Queue *queue, Ticket *ticket)
{
    ticket->priority = priority_of(queue->priorities, ticket);
    ticket->rank = (ticket->rank & ~(uint64_t)UINT32_MAX) | ticket->priority;
}

bool queue_finds_obstacle(Engine *engine, Seat *seat)
{
    if (bar_holds(seat->bar))
        return true;
    Entry *entry = seat->ticket->entry;
    const Reason *obstacle = attempt_obstacle(engine, seat->ticket);
    seat->bar = obstacle && !seat->ticket->next && seat->ticket == entry->tickets
                    ? limits_bar(engine->limits, seat->ticket, obstacle)
                    : (Bar){0};
    if (obstacle) {
        entry_set_reason(entry, engine->now, obstacle);
        entry->held_by_obstacle = true;
    }
    return obstacle;
}

/* In Slurm it is backfill that finds the limit which holds a job behind the first. */
static void review_reason(Engine *engine, Seat *seat)
{
    Entry *entry = seat->ticket->entry;
    if (seat->ticket == entry->tickets && !queue_finds_obstacle(engine, seat) &&
        entry->held_by_obstacle) {
        entry_set_reason(entry, engine->now, &reason_priority);
        entry->held_by_obstacle = false;
    }
}

static Seat seat_of(Ticket *ticket)
{
    const Entry *entry = ticket->entry;
    return (Seat){ticket,
                  ticket->contract->id,
                  ticket->shape->id,
                  ticket->span_s,
                  ticket->contract->partition->index,
                  .is_special = ticket->reservation || ticket->shape->needs->required,
                  .is_single = !entry->array && !entry->next_component,
                  .is_unhindered = attempt_is_unhindered(ticket)};
}

void queue_add(Queue *queue, Ticket *ticket)
{
    Engine *engine = queue->engine;
    const JobRun *run = &ticket->entry->run;
    queue_refresh(queue);
    if (queue->count == queue->capacity) {
        queue->capacity = MAX(64, 2 * queue->capacity);
        queue->seats = g_renew(Seat, queue->seats, queue->capacity);
        queue->spare = g_renew(Seat, queue->spare, queue->capacity);
    }
    ticket->sequence = run->sequence;
    ticket->rank = (ticket->reservation ? RANK_IN_RESERVATION : 0) |
                   (uint64_t)ticket->contract->partition->priority_tier << 32;
    priority_prepare(queue->priorities, ticket, false);
    set_priority(queue, ticket);

    int low = 0, high = queue->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (goes_before(queue, queue->seats[middle].ticket, ticket))
            low = middle + 1;
        else
            high = middle;
    }
    memmove(&queue->seats[low + 1], &queue->seats[low], (queue->count++ - low) * sizeof(Seat));
    queue->seats[low] = seat_of(ticket);
    review_reason(engine, &queue->seats[low]);
    queue->in_partition[ticket->contract->partition->index]++;
}

/* Stops at the last ticket that has lost its job, which is mostly near the front. */
static void sweep(Queue *queue)
{
    Engine *engine = queue->engine;
    int kept = 0, at = 0;
    for (; engine->abandoned_tickets; at++) {
        Ticket *ticket = queue->seats[at].ticket;
        if (ticket->entry) {
            queue->seats[kept++] = queue->seats[at];
        } else {
            queue->in_partition[ticket->contract->partition->index]--;
            ticket_drop(engine, ticket);
        }
    }
    memmove(&queue->seats[kept], &queue->seats[at], (queue->count - at) * sizeof(Seat));
    queue->count -= at - kept;
}

/* A merge sort that is linear where the order still holds, as it mostly does. The library's sorts
 * would also need a total order, which preemption between QOS does not give. */
static void sort(const Queue *queue, Seat *seats, int count)
{
    if (count < 2)
        return;
    int half = count / 2, first = 0;
    sort(queue, seats, half);
    sort(queue, seats + half, count - half);
    if (!goes_before(queue, seats[half].ticket, seats[half - 1].ticket))
        return;
    while (first < half - 1 && !goes_before(queue, seats[half].ticket, seats[first].ticket))
        first++;
    Seat *left = queue->spare + first, *left_end = queue->spare + half, *right = seats + half,
         *out = seats + first;
    memcpy(left, out, (half - first) * sizeof *left);
    while (left < left_end)
        *out++ = right < seats + count && goes_before(queue, right->ticket, left->ticket) ? *right++
                                                                                          : *left++;
}

/* Which jobs a backfill cycle tries is mostly never worked out. For the size factor, they are
 * taken to be the first bf_max_job_test. */
static void mark_tried_jobs(Queue *queue)
{
    const Engine *engine = queue->engine;
    const BackfillSettings *backfill = &engine->site->backfill;
    Time last_cycle = engine->last_priority_tick - backfill->interval_s;
    for (Seat *seat = queue->seats; seat < queue->seats + MIN(queue->count, backfill->max_job_test);
         seat++) {
        if (!seat->was_tried && seat->ticket->entry->run.eligible <= last_cycle) {
            seat->was_tried = true;
            priority_prepare(queue->priorities, seat->ticket, true);
        }
    }
}

static void update_priorities(Queue *queue)
{
    const Engine *engine = queue->engine;
    if (engine->site->priority.weight_job_size && queue->count)
        mark_tried_jobs(queue);
    if (queue->site_version != engine->site_version) {
        queue->site_version = engine->site_version;
        for (int i = 0; i < queue->count; i++)
            priority_prepare(queue->priorities, queue->seats[i].ticket, queue->seats[i].was_tried);
    }
    for (int i = 0; i < queue->count; i++) {
        queue_look_ahead(queue, i);
        set_priority(queue, queue->seats[i].ticket);
    }
}

void queue_reassess(Queue *queue)
{
    for (Seat *seat = queue->seats; seat < queue->seats + queue->count; seat++) {
        seat->bar = (Bar){0};
        seat->is_unhindered = seat->ticket->entry && attempt_is_unhindered(seat->ticket);
    }
}

void queue_refresh(Queue *queue)
{
    Engine *engine = queue->engine;
    if (engine->abandoned_tickets)
        sweep(queue);
    if (queue->ranked_at == engine->last_priority_tick)
        return;
    queue->ranked_at = engine->last_priority_tick;
    update_priorities(queue);
    sort(queue, queue->seats, queue->count);
    for (int i = 0; i < MIN(queue->count, engine->site->backfill.max_job_test); i++)
        review_reason(engine, &queue->seats[i]);
}
