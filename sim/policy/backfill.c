#include "sim/policy/backfill.h"

#include "sim/policy/limits.h"
#include "sim/policy/main_pass.h"
#include "sim/policy/triage.h"

struct Backfill {
    Engine *engine;
    const BackfillSettings *settings;
    Queue *queue;
    Plan *plan;
    Quotas *quotas;
    int max_tested;
    Triage *triage;
    /* Of this cycle. */
    int tested, started;
    bool over;
};

typedef enum { TURN_OVER, TURN_STARTED, TURN_HELD } Turn;

Backfill *backfill_new(Engine *engine, Queue *queue)
{
    const BackfillSettings *settings = &engine->site->backfill;
    int speed = engine->site->scheduler.backfill_jobs_per_cycle;
    Backfill *backfill = g_new(Backfill, 1);
    *backfill = (Backfill){engine,
                           settings,
                           queue,
                           plan_new_for_run(engine, settings->resolution_s, settings->window_s),
                           quotas_new(engine),
                           speed ? MIN(speed, settings->max_job_test) : settings->max_job_test};
    backfill->triage =
        triage_new(engine, queue, backfill->plan, backfill->quotas, backfill->max_tested);
    return backfill;
}

void backfill_free(Backfill *backfill)
{
    backfill->plan->free(backfill->plan);
    quotas_free(backfill->quotas);
    triage_free(backfill->triage);
    g_free(backfill);
}

static void count_start(Backfill *backfill)
{
    int most = backfill->settings->max_job_start;
    backfill->over |= ++backfill->started == most;
}

static bool may_hold(Backfill *backfill, const Ticket *ticket, const Slot *slot)
{
    Engine *engine = backfill->engine;
    const Contract *contract = ticket->contract;
    if (holds_nothing(engine, ticket) || (contract->qos && contract->qos->no_reserve))
        return false;
    if (backfill->settings->one_resv_per_job && ticket->entry->promised_at == engine->now)
        return false;
    if (contract->rule_count && !engine->site->scheduler.assoc_limit_stop &&
        limits_on_estimate(engine->limits, ticket, slot->nodes))
        return false;
    return quotas_take_hold(backfill->quotas, contract);
}

/* The cycle ends when its table of stretches is full. */
static Turn hold(Backfill *backfill, const Ticket *ticket, const Slot *slot)
{
    Plan *plan = backfill->plan;
    if (!may_hold(backfill, ticket, slot))
        return TURN_OVER;
    if (plan->is_crowded(plan, backfill->settings->node_space_size)) {
        backfill->over = true;
        return TURN_OVER;
    }
    plan->hold(plan, ticket, slot);
    ticket->entry->promised_at = backfill->engine->now;
    return TURN_HELD;
}

/* Slurm counts a job as tested if it ever has enough open nodes. */
static Slot test(Backfill *backfill, const Ticket *ticket)
{
    Plan *plan = backfill->plan;
    Slot slot = plan->find(plan, ticket, backfill->engine->now);
    backfill->tested += slot.start != TIME_NEVER || plan->is_ever_tried(plan, ticket);
    return slot;
}

static Turn start_or_hold(Backfill *backfill, Ticket *ticket)
{
    Engine *engine = backfill->engine;
    Plan *plan = backfill->plan;
    Slot slot = test(backfill, ticket);
    if (slot.start == TIME_NEVER)
        return TURN_OVER;
    if (slot.start == engine->now) {
        plan->announce(plan, false);
        AttemptResult result = plan->start(plan, ticket, STARTED_BY_BACKFILL).result;
        if (engine->site->preempt.type != PREEMPT_TYPE_NONE)
            triage_think_again(backfill->triage);
        if (result == ATTEMPT_STARTED) {
            count_start(backfill);
            return TURN_STARTED;
        }
        if (result == ATTEMPT_LIMITED && !engine->site->scheduler.assoc_limit_stop)
            return TURN_OVER;
    }
    return hold(backfill, ticket, &slot);
}

/* The components of a heterogeneous job start together, or each holds nodes from the time at
 * which the last could start. */
static void place_components(Backfill *backfill, Ticket *first)
{
    Engine *engine = backfill->engine;
    Plan *plan = backfill->plan;
    g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func(g_free);
    Time together = engine->now;
    for (const Entry *part = first->entry; part && together != TIME_NEVER;
         part = part->next_component) {
        Slot slot = test(backfill, part->tickets);
        together = MAX(together, slot.start);
        g_ptr_array_add(open, slot.open ? nodeset_dup(slot.open) : NULL);
    }
    if (together == engine->now &&
        attempt_start_components(engine, first, (NodeSet **)open->pdata)) {
        count_start(backfill);
        return;
    }
    for (const Entry *part = first->entry; part && together != TIME_NEVER;
         part = part->next_component) {
        Slot slot = plan->find(plan, part->tickets, together);
        if (slot.start != TIME_NEVER)
            hold(backfill, part->tickets, &slot);
    }
}

/* After promising a task a start, it goes on to the next, within bounds. */
static bool plans_another_task(const Backfill *backfill, const Entry *entry, const Entry *next,
                               int promised)
{
    const TaskArray *array = entry->array;
    return next && promised < backfill->settings->max_job_array_resv &&
           (!array->throttle || array->running + promised < array->throttle);
}

static bool is_out_of_tests(Backfill *backfill)
{
    return backfill->over |= backfill->tested >= backfill->max_tested;
}

/* Licences are checked only after the job has been counted against its user. */
static bool takes_a_turn(Backfill *backfill, const Ticket *ticket)
{
    if (quotas_are_spent(backfill->quotas, ticket->contract))
        return false;
    const Reason *obstacle = attempt_early_obstacle(backfill->engine, ticket);
    if (obstacle && obstacle != &reason_licenses &&
        (obstacle == &reason_array_limit || !backfill->engine->site->scheduler.assoc_limit_stop))
        return false;
    quotas_take_test(backfill->quotas, ticket->contract);
    return obstacle != &reason_licenses;
}

static void visit(Backfill *backfill, const Seat *seat)
{
    Ticket *ticket = seat->ticket;
    const Entry *unplanned = ticket->entry;
    for (int promised = 0; ticket->entry && takes_a_turn(backfill, ticket);) {
        if (ticket->entry->next_component) {
            if (ticket == ticket->entry->tickets)
                place_components(backfill, ticket);
            return;
        }
        /* Whatever its slot, it could neither start nor hold it. */
        if (bar_holds(seat->bar) && backfill->engine->shortcuts &&
            !backfill->engine->site->scheduler.assoc_limit_stop) {
            backfill->tested += backfill->plan->is_ever_tried(backfill->plan, ticket);
            return;
        }
        unplanned = unplanned ? unplanned->next_task : NULL;
        Turn turn = start_or_hold(backfill, ticket);
        if (turn == TURN_OVER || backfill->over ||
            (turn == TURN_STARTED && is_out_of_tests(backfill)))
            return;
        if (turn == TURN_HELD &&
            !plans_another_task(backfill, ticket->entry, unplanned, ++promised))
            return;
    }
}

void backfill_run(Backfill *backfill)
{
    const Engine *engine = backfill->engine;
    Queue *queue = backfill->queue;
    Plan *plan = backfill->plan;
    queue_refresh(queue);
    plan->clear(plan);
    quotas_reset(backfill->quotas);
    backfill->tested = backfill->started = 0;
    if (engine->shortcuts)
        triage_begin(backfill->triage);
    backfill->over = false;
    for (int i = 0; i < queue->count && !is_out_of_tests(backfill); i++) {
        if (quotas_are_spent(backfill->quotas, queue->seats[i].contract))
            continue;
        Advice advice = engine->shortcuts ? triage_advise(backfill->triage, i) : TRIAGE_PLAN;
        if (advice == TRIAGE_STOP)
            break;
        if (advice == TRIAGE_PLAN)
            visit(backfill, &queue->seats[i]);
        else if (queue->seats[i].ticket->entry)
            takes_a_turn(backfill, queue->seats[i].ticket);
    }
    plan->announce(plan, true);
    plan->clear(plan);
}
