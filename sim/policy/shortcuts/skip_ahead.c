/* Goes down the queue. Promises start nothing by themselves, so with shortcuts it goes from one
 * hopeful job to the next, and plans only what bears on those. A job is hopeful while room, limits,
 * quotas and the holds so far would let it start; more holds and starts give no job new hope. */
#include "sim/policy/shortcuts/skip_ahead.h"

#include "sim/policy/shortcuts/cycle.h"

struct Backfill {
    Controller *ctld;
    Queue *queue;
    Cycle cycle;
    int reached;                 /* the first place in the queue that the cycle has not come to */
    IdTable cannot_start_from_s; /* by shape: a span */
};

Backfill *backfill_new(Controller *ctld, Queue *queue)
{
    Backfill *backfill = g_new(Backfill, 1);
    *backfill = (Backfill){ctld, queue, .cannot_start_from_s = {UNLIMITED}};
    cycle_init(&backfill->cycle, ctld);
    return backfill;
}

void backfill_free(Backfill *backfill)
{
    cycle_clear(&backfill->cycle);
    id_table_clear(&backfill->cannot_start_from_s);
    g_free(backfill);
}

static bool has_preemption(const Backfill *backfill)
{
    return backfill->ctld->site->preempt.type != PREEMPT_TYPE_NONE;
}

static bool finds_room(Backfill *backfill, const QueueRow *row)
{
    Plan *plan = backfill->cycle.plan;
    int longest_s = plan->longest_start(plan, row->entry);
    /* What a job may preempt depends on more than its shape. */
    if (row->span_s > longest_s && !has_preemption(backfill))
        *id_table_at(&backfill->cannot_start_from_s, row->shape) = longest_s + 1;
    return row->span_s <= longest_s;
}

/* With preemption, judging a job is dear. One that lies far ahead is then taken for hopeful, since
 * the cycle will mostly be over before it. */
static bool is_too_far_to_judge(const Backfill *backfill, int at)
{
    return has_preemption(backfill) && (at - backfill->reached) / 2 > backfill->cycle.max_tested;
}

/* The place of the first hopeful job from `at` on; or the queue's length. */
static int next_hopeful(Backfill *backfill, int at)
{
    for (; at < backfill->queue->count; at++) {
        const QueueRow *row = &backfill->queue->rows[at];
        if (row->span_s < id_table_read(&backfill->cannot_start_from_s, row->shape) &&
            !limit_still_blocks(row->blocking_limit) &&
            !quotas_are_spent(&backfill->cycle.quotas, row) && row->entry->record &&
            (is_too_far_to_judge(backfill, at) ||
             (finds_room(backfill, row) &&
              !controller_blocking_reason(backfill->ctld, row->entry))))
            break;
    }
    return at;
}

/* Puts the next job before `end` that the cycle does not skip on the agenda. False if there is
 * none. */
static bool reach_next(Backfill *backfill, int end)
{
    const QueueRow *rows = backfill->queue->rows;
    for (int at = backfill->reached; at < end; at++) {
        if (quotas_are_spent(&backfill->cycle.quotas, &rows[at]))
            continue;
        queue_look_ahead(backfill->queue, at);
        backfill->reached = at + 1;
        if (cycle_reach(&backfill->cycle, &rows[at]))
            return true;
    }
    backfill->reached = end;
    return false;
}

/* Plans the jobs that could stand in the way of the one at this place, until one does. */
static bool hope_holds_out(Backfill *backfill, int place)
{
    const QueueRow *row = &backfill->queue->rows[place];
    Cycle *cycle = &backfill->cycle;
    for (int held = cycle->held; !cycle_is_over(cycle); held = cycle->held) {
        if (!reach_next(backfill, place) &&
            !deferred_plan_next(cycle->deferred, row->entry->shape->needs->usable))
            return true;
        if (quotas_are_spent(&cycle->quotas, row) ||
            (held != cycle->held && !finds_room(backfill, row)))
            return false;
    }
    return false;
}

/* A start changes what earlier jobs would be promised, so they are planned first, unless nothing
 * can depend on them any more. */
static void give_turn(Backfill *backfill, int place)
{
    const QueueEntry *entry = backfill->queue->rows[place].entry;
    Cycle *cycle = &backfill->cycle;
    if (entry->record->next_task || deferred_most_tests(cycle->deferred) >= cycle->max_tested ||
        has_preemption(backfill) || next_hopeful(backfill, place + 1) < backfill->queue->count)
        deferred_plan_all(cycle->deferred);
    if (!cycle_is_over(cycle) && reach_next(backfill, place + 1))
        deferred_plan_next(cycle->deferred, entry->shape->needs->usable);
}

/* Most cycles have no hopeful job, and so no use for the reservations of running jobs. */
static void follow_hopes(Backfill *backfill)
{
    id_table_reset(&backfill->cannot_start_from_s);
    int place = next_hopeful(backfill, 0);
    if (place < backfill->queue->count)
        cycle_reserve_running(&backfill->cycle);
    while (place < backfill->queue->count) {
        if (hope_holds_out(backfill, place))
            give_turn(backfill, place);
        if (backfill->cycle.over)
            return;
        place = next_hopeful(backfill, place + 1);
    }
}

static void plan_every_job(Backfill *backfill)
{
    cycle_reserve_running(&backfill->cycle);
    while (!cycle_is_over(&backfill->cycle) && reach_next(backfill, backfill->queue->count))
        continue;
}

void backfill_run(Backfill *backfill)
{
    queue_refresh(backfill->queue);
    cycle_begin(&backfill->cycle);
    backfill->reached = 0;
    if (backfill->ctld->shortcuts)
        follow_hopes(backfill);
    else
        plan_every_job(backfill);
    cycle_end(&backfill->cycle);
}
