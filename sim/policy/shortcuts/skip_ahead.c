/* A reservation starts nothing by itself, so this goes from one candidate to the next, and tests
 * only the jobs that could stop it. A candidate is a job that room, limits, quotas and the
 * reservations so far would let start now. Within a cycle, resources only shrink: a job that is no
 * candidate cannot become one. */
#include "sim/policy/shortcuts/skip_ahead.h"

#include "sim/policy/shortcuts/deferred.h"

struct SkipAhead {
    Backfill *backfill;
    const Queue *queue;
    Deferred *deferred;
    bool has_preemption;
    int reached;                 /* the first place in the queue that the cycle has not come to */
    IdTable cannot_start_from_s; /* by shape: jobs that last this long are no candidates */
};

SkipAhead *skip_ahead_new(Backfill *backfill, const Queue *queue)
{
    SkipAhead *self = g_new(SkipAhead, 1);
    *self = (SkipAhead){backfill, queue, deferred_new(backfill),
                        backfill->site->preempt.type != PREEMPT_TYPE_NONE,
                        .cannot_start_from_s = {UNLIMITED}};
    return self;
}

void skip_ahead_free(SkipAhead *self)
{
    deferred_free(self->deferred);
    id_table_clear(&self->cannot_start_from_s);
    g_free(self);
}

static bool finds_room(SkipAhead *self, const QueueRow *row)
{
    StartPlan *plan = self->backfill->plan;
    int longest_s = plan->ops.longest_start(plan, row->entry);
    /* What a job may preempt depends on more than its shape. */
    if (row->planned_s > longest_s && !self->has_preemption)
        *id_table_at(&self->cannot_start_from_s, row->shape) = longest_s + 1;
    return row->planned_s <= longest_s;
}

/* With preemption, finds_room is slow. A job that lies far ahead is then taken for a candidate
 * unseen, since the cycle will mostly be over before it. */
static bool is_far_ahead(const SkipAhead *self, int at)
{
    return self->has_preemption && (at - self->reached) / 2 > self->backfill->max_tests;
}

/* The place of the first candidate from `at` on; or the queue's length. */
static int next_candidate(SkipAhead *self, int at)
{
    for (; at < self->queue->count; at++) {
        const QueueRow *row = &self->queue->rows[at];
        if (row->planned_s < id_table_read(&self->cannot_start_from_s, row->shape) &&
            !limit_still_blocks(row->blocking_limit) &&
            !deferred_is_over_quota(self->deferred, row) && row->entry->record &&
            (is_far_ahead(self, at) ||
             (finds_room(self, row) &&
              !controller_blocking_reason(self->backfill->ctld, row->entry))))
            break;
    }
    return at;
}

/* Defers the next job before `end` that the cycle does not skip. False if there is none. */
static bool reach_next(SkipAhead *self, int end)
{
    const QueueRow *rows = self->queue->rows;
    for (int at = self->reached; at < end; at++) {
        if (deferred_is_over_quota(self->deferred, &rows[at]))
            continue;
        queue_look_ahead(self->queue, at);
        self->reached = at + 1;
        if (deferred_add(self->deferred, &rows[at]))
            return true;
    }
    self->reached = end;
    return false;
}

/* Tests the jobs that could stop the candidate at this place, until one does. */
static bool remains_candidate(SkipAhead *self, int place)
{
    const QueueRow *row = &self->queue->rows[place];
    while (true) {
        int reserved = self->backfill->reserved;
        if (deferred_cycle_is_over(self->deferred))
            return false;
        if (!reach_next(self, place) &&
            !deferred_test_next(self->deferred, row->entry->shape->needs->usable))
            return true;
        if (deferred_is_over_quota(self->deferred, row) ||
            (reserved != self->backfill->reserved && !finds_room(self, row)))
            return false;
    }
}

/* A start would change the slots of the jobs before it, so they are tested first, unless nothing
 * can depend on them any more. */
static void test_candidate(SkipAhead *self, int place)
{
    const QueueEntry *entry = self->queue->rows[place].entry;
    if (entry->record->next_task ||
        deferred_most_tests(self->deferred) >= self->backfill->max_tests || self->has_preemption ||
        next_candidate(self, place + 1) < self->queue->count)
        deferred_test_all(self->deferred);
    if (!deferred_cycle_is_over(self->deferred) && reach_next(self, place + 1))
        deferred_test_next(self->deferred, entry->shape->needs->usable);
}

/* Most cycles have no candidate, and so no use for the reservations of running jobs. */
void skip_ahead_run(SkipAhead *self)
{
    backfill_begin(self->backfill);
    deferred_reset(self->deferred);
    id_table_reset(&self->cannot_start_from_s);
    self->reached = 0;
    int place = next_candidate(self, 0);
    if (place == self->queue->count)
        return;
    deferred_reserve_running_jobs(self->deferred);
    for (; place < self->queue->count; place = next_candidate(self, place + 1)) {
        if (remains_candidate(self, place))
            test_candidate(self, place);
        if (self->backfill->over)
            break;
    }
    plan_clear(self->backfill->plan);
}
