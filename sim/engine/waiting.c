#include "sim/engine/waiting.h"

#include "sim/engine/backlog.h"
#include "sim/engine/dependency.h"
#include "sim/engine/reservations.h"
#include "sim/engine/tickets.h"
#include "sim/policy/accrual.h"
#include "sim/policy/limits.h"
#include "sim/policy/policy.h"

static const Reason *wait_until(Engine *engine, Entry *entry, Time time, const Reason *reason)
{
    if (time <= engine->now)
        return NULL;
    Entry *leader = entry_leader(entry);
    if (time != TIME_NEVER)
        leader->awaited_event = events_add(&engine->events, time, EVENT_RECONSIDER, leader);
    return reason;
}

/* What is not the job's own doing counts as waiting, or a tighter limit would look like an
 * improvement. */
static const Reason *count_as_waiting(const Engine *engine, Entry *entry, const Reason *reason)
{
    for (; reason && entry; entry = entry->next_component) {
        if (!entry->keeps_eligible_time)
            entry->run.eligible = engine->now;
        entry->keeps_eligible_time = true;
    }
    return reason;
}

static const Reason *submit_limit(Engine *engine, Entry *entry)
{
    const Contract *contract = first_contract(entry);
    if (entry->submitted_under || !contract->rule_count)
        return NULL;
    const Reason *reason = limits_on_submission(entry, 1);
    if (!reason) {
        limits_count_submission(entry->submitted_under = contract, 1);
        return NULL;
    }
    backlog_add(engine, entry);
    return count_as_waiting(engine, entry, reason);
}

static const Reason *dependency(Engine *engine, Entry *entry)
{
    if (!entry->dependency)
        return NULL;
    Time next_due;
    DependencyState state = dependency_state(entry, engine->now, &next_due);
    if (state == DEPENDENCY_MET)
        return NULL;
    if (state == DEPENDENCY_OPEN)
        return wait_until(engine, entry, next_due, &reason_dependency);
    if (engine->site->scheduler.kill_invalid_depend)
        entry->give_up_event = events_add(&engine->events, engine->now, EVENT_GIVE_UP, entry);
    return &reason_dependency_failed;
}

static const Reason *barrier(const Entry *entry)
{
    for (; entry; entry = entry->next_component)
        if (entry->barrier)
            return entry->barrier;
    return NULL;
}

static const Reason *warm_up(Engine *engine, Entry *entry)
{
    if (!(entry->run.job->directives & WAITS_FOR_WINDOW))
        return NULL;
    return count_as_waiting(engine, entry,
                            wait_until(engine, entry, engine->options.from, &reason_priority));
}

static const Reason *begin_time(Engine *engine, Entry *entry)
{
    bool as_recorded = entry->run.job->directives & HELD_AS_RECORDED && !entry->run.attempt;
    return wait_until(engine, entry, entry->not_before,
                      as_recorded ? &reason_as_recorded : &reason_begin_time);
}

static const Reason *own_terms(Engine *engine, Entry *entry)
{
    const Reason *reason = entry->run.job->terms->hold ? &reason_held : NULL;
    reason = reason ? reason : dependency(engine, entry);
    reason = reason ? reason : begin_time(engine, entry);
    if (!reason && entry->run.reservation)
        reason =
            wait_until(engine, entry, reservations_opening(engine, entry), &reason_reservation);
    return reason;
}

static const Reason *what_keeps_it_out(Engine *engine, Entry *entry)
{
    const Reason *reason = submit_limit(engine, entry);
    for (Entry *part = entry; part && !reason; part = part->next_component)
        reason = own_terms(engine, part);
    reason = reason ? reason : count_as_waiting(engine, entry, barrier(entry));
    return reason ? reason : warm_up(engine, entry);
}

static bool can_follow(const Engine *engine, const Entry *entry, const Entry *previous)
{
    if (!previous || !entry->array || !engine->options.policy->bundles_tasks ||
        previous->run.eligible != entry->run.eligible)
        return false;
    const Job *job = entry->run.job, *before = previous->run.job;
    return (previous->phase == PHASE_QUEUED || previous->phase == PHASE_FOLLOWING) &&
           !previous->next_task && previous->array == entry->array &&
           job->request == before->request && job->terms == before->terms &&
           job->limit_s == before->limit_s && job->submit == before->submit &&
           (job->outcome == JOB_PENDING) == (before->outcome == JOB_PENDING) &&
           !((job->directives ^ before->directives) & EXEMPT_FROM_REFUSAL) && !entry->run.attempt &&
           !previous->run.attempt;
}

static void enter_queue(Engine *engine, Entry *entry, Entry *previous)
{
    count_as_waiting(engine, entry, &reason_priority);
    for (Entry *part = entry; part; part = part->next_component)
        entry_set_reason(part, engine->now, &reason_priority);
    if (entry->recorded_start_event)
        return;
    if (can_follow(engine, entry, previous)) {
        tickets_discard(engine, entry);
        entry->phase = PHASE_FOLLOWING;
        entry->tickets = previous->tickets;
        entry->previous_task = previous;
        previous->next_task = entry;
        accrual_add(engine->accrual, entry);
        return;
    }
    entry->phase = PHASE_QUEUED;
    accrual_add(engine->accrual, entry);
    for (Ticket *ticket = entry->tickets; ticket; ticket = ticket->next)
        engine->options.policy->enqueue(engine->scheduler, ticket);
}

void waiting_review(Engine *engine, Entry *entry, Entry *previous)
{
    entry->awaited_event = 0;
    const Reason *reason = what_keeps_it_out(engine, entry);
    if (!reason)
        enter_queue(engine, entry, previous);
    for (; reason && entry; entry = entry->next_component) {
        entry_set_reason(entry, engine->now, reason);
        if (reason->cause == CAUSE_OWN)
            entry->keeps_eligible_time = false;
    }
}

void waiting_reconsider_soon(Engine *engine, Entry *entry)
{
    entry = entry_leader(entry);
    if (entry->phase == PHASE_OUTSIDE && entry->run.reason == &reason_dependency)
        entry->awaited_event = events_add(&engine->events, engine->now, EVENT_RECONSIDER, entry);
}

/* Tasks that share tickets share their history, which only the first keeps. */
static void leave_fellow_tasks(Entry *entry)
{
    Entry *first = entry->tickets->entry, *next = entry->next_task;
    if (next)
        next->previous_task = entry->previous_task;
    if (entry->previous_task) {
        entry->previous_task->next_task = next;
        reason_log_copy(&entry->reasons, &first->reasons);
    } else if (next) {
        reason_log_copy(&next->reasons, &entry->reasons);
        next->run.reason = entry->run.reason;
        next->phase = PHASE_QUEUED;
        next->held_by_obstacle = entry->held_by_obstacle;
        for (Ticket *ticket = entry->tickets; ticket; ticket = ticket->next) {
            ticket->entry = next;
            ticket->accrues_from = next->accrues_from;
        }
    }
    entry->previous_task = entry->next_task = NULL;
    entry->tickets = NULL;
}

void waiting_return_tickets(Engine *engine, Entry *entry)
{
    accrual_withdraw(engine->accrual, entry);
    if (entry->previous_task || entry->next_task) {
        leave_fellow_tasks(entry);
    } else if (entry->phase == PHASE_QUEUED) {
        for (Ticket *ticket = g_steal_pointer(&entry->tickets); ticket; ticket = ticket->next) {
            ticket->entry = NULL;
            engine->abandoned_tickets++;
        }
    } else {
        backlog_remove(engine, entry);
        tickets_discard(engine, entry);
    }
    entry->phase = PHASE_OUTSIDE;
    entry->awaited_event = 0;
}

void waiting_leave(Engine *engine, Entry *entry)
{
    waiting_return_tickets(engine, entry);
    accrual_release(engine->accrual, entry);
}

void waiting_step_aside(Engine *engine, Entry *entry)
{
    for (Entry *next; entry; entry = next) {
        next = entry->next_task ? entry->next_task : entry->next_component;
        waiting_leave(engine, entry);
        entry->barrier = &reason_never_ran;
        entry_set_reason(entry, engine->now, &reason_never_ran);
    }
}

void waiting_retry_over_limit(Engine *engine)
{
    for (Entry *entry; (entry = backlog_take(engine));)
        waiting_review(engine, entry, NULL);
}

void waiting_spread_reason(Entry *first)
{
    for (Entry *task = first->next_task; task; task = task->next_task)
        task->run.reason = first->run.reason;
}
