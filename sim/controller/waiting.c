#include "sim/controller/waiting.h"

#include "sim/controller/accrual.h"
#include "sim/controller/backlog.h"
#include "sim/controller/dependency.h"
#include "sim/controller/limits.h"
#include "sim/controller/queue_entries.h"
#include "sim/controller/reservations.h"

static const Reason *wait_until(Controller *ctld, JobRecord *record, Time time,
                                const Reason *reason)
{
    if (time <= ctld->clock.now)
        return NULL;
    JobRecord *leader = record_leader(record);
    if (time != TIME_NEVER)
        leader->awaited_event = schedule_event(ctld, time, EVENT_RECONSIDER, leader);
    return reason;
}

/* Starts the job's wait now. Time kept out of the queue by the site's rules must count as waiting,
 * or a tighter limit would seem to shorten waits. */
static const Reason *count_as_waiting(const Controller *ctld, JobRecord *record,
                                      const Reason *reason)
{
    for (; reason && record; record = record->next_component) {
        if (!record->keeps_eligible_time)
            record->run.eligible = ctld->clock.now;
        record->keeps_eligible_time = true;
    }
    return reason;
}

static const Reason *submit_limit(Controller *ctld, JobRecord *record)
{
    const JobAssoc *assoc = first_assoc(record);
    if (record->submitted_under || !assoc->rule_count)
        return NULL;
    const Reason *reason = limits_on_submission(record, 1);
    if (!reason) {
        limits_count_submission(record->submitted_under = assoc, 1);
        return NULL;
    }
    backlog_add(ctld, record);
    return count_as_waiting(ctld, record, reason);
}

static const Reason *dependency(Controller *ctld, JobRecord *record)
{
    if (!record->dependency)
        return NULL;
    Time next_due;
    DependencyState state = dependency_state(record, ctld->clock.now, &next_due);
    if (state == DEPENDENCY_MET)
        return NULL;
    if (state == DEPENDENCY_OPEN)
        return wait_until(ctld, record, next_due, &reason_dependency);
    if (ctld->site->scheduler.kill_invalid_depend)
        record->give_up_event = schedule_event(ctld, ctld->clock.now, EVENT_GIVE_UP, record);
    return &reason_dependency_failed;
}

static const Reason *partition_reason(const JobRecord *record)
{
    for (; record; record = record->next_component)
        if (record->partition_reason)
            return record->partition_reason;
    return NULL;
}

static const Reason *warm_up(Controller *ctld, JobRecord *record)
{
    if (!(record->run.job->directives & WAITS_FOR_WINDOW))
        return NULL;
    return count_as_waiting(ctld, record,
                            wait_until(ctld, record, ctld->options.from, &reason_priority));
}

static const Reason *begin_time(Controller *ctld, JobRecord *record)
{
    bool as_recorded = record->run.job->directives & HELD_AS_RECORDED && !record->run.attempt;
    return wait_until(ctld, record, record->not_before,
                      as_recorded ? &reason_as_recorded : &reason_begin_time);
}

static const Reason *own_terms(Controller *ctld, JobRecord *record)
{
    const Reason *reason = record->run.job->terms->hold ? &reason_held : NULL;
    reason = reason ? reason : dependency(ctld, record);
    reason = reason ? reason : begin_time(ctld, record);
    if (!reason && record->run.reservation)
        reason = wait_until(ctld, record, reservations_opening(ctld, record), &reason_reservation);
    return reason;
}

static const Reason *why_not_eligible(Controller *ctld, JobRecord *record)
{
    const Reason *reason = submit_limit(ctld, record);
    for (JobRecord *part = record; part && !reason; part = part->next_component)
        reason = own_terms(ctld, part);
    reason = reason ? reason : count_as_waiting(ctld, record, partition_reason(record));
    return reason ? reason : warm_up(ctld, record);
}

static bool can_follow(const Controller *ctld, const JobRecord *record, const JobRecord *previous)
{
    if (!previous || !record->array || !ctld->options.policy->bundles_tasks ||
        previous->run.eligible != record->run.eligible)
        return false;
    const Job *job = record->run.job, *before = previous->run.job;
    return (previous->phase == PHASE_QUEUED || previous->phase == PHASE_FOLLOWING) &&
           !previous->next_task && previous->array == record->array &&
           job->request == before->request && job->terms == before->terms &&
           job->limit_s == before->limit_s && job->submit == before->submit &&
           (job->outcome == JOB_PENDING) == (before->outcome == JOB_PENDING) &&
           !((job->directives ^ before->directives) & EXEMPT_FROM_REFUSAL) &&
           !record->run.attempt && !previous->run.attempt;
}

static void enter_queue(Controller *ctld, JobRecord *record, JobRecord *previous)
{
    count_as_waiting(ctld, record, &reason_priority);
    for (JobRecord *part = record; part; part = part->next_component)
        controller_set_reason(ctld, part, &reason_priority);
    if (record->recorded_start_event)
        return;
    if (can_follow(ctld, record, previous)) {
        entries_discard(ctld, record);
        record->phase = PHASE_FOLLOWING;
        record->entries = previous->entries;
        record->previous_task = previous;
        previous->next_task = record;
        accrual_add(ctld->accrual, record);
        return;
    }
    record->phase = PHASE_QUEUED;
    accrual_add(ctld->accrual, record);
    for (QueueEntry *entry = record->entries; entry; entry = entry->next)
        ctld->options.policy->enqueue(ctld->scheduler, entry);
}

void waiting_review(Controller *ctld, JobRecord *record, JobRecord *previous)
{
    record->awaited_event = 0;
    const Reason *reason = why_not_eligible(ctld, record);
    if (!reason)
        enter_queue(ctld, record, previous);
    for (; reason && record; record = record->next_component) {
        controller_set_reason(ctld, record, reason);
        if (reason->cause == CAUSE_OWN)
            record->keeps_eligible_time = false;
    }
}

void waiting_reconsider_soon(Controller *ctld, JobRecord *record)
{
    record = record_leader(record);
    if (record->phase == PHASE_INELIGIBLE && record->run.reason == &reason_dependency)
        record->awaited_event = schedule_event(ctld, ctld->clock.now, EVENT_RECONSIDER, record);
}

/* Tasks that share queue entries share their history, which only the first keeps. */
static void leave_other_tasks(JobRecord *record)
{
    JobRecord *first = record->entries->record, *next = record->next_task;
    if (next)
        next->previous_task = record->previous_task;
    if (record->previous_task) {
        record->previous_task->next_task = next;
        reason_log_copy(&record->reasons, &first->reasons);
    } else if (next) {
        reason_log_copy(&next->reasons, &record->reasons);
        next->run.reason = record->run.reason;
        next->phase = PHASE_QUEUED;
        for (QueueEntry *entry = record->entries; entry; entry = entry->next) {
            entry->record = next;
            entry->accrues_from = next->accrues_from;
        }
    }
    record->previous_task = record->next_task = NULL;
    record->entries = NULL;
}

void waiting_drop_entries(Controller *ctld, JobRecord *record)
{
    accrual_withdraw(ctld->accrual, record);
    if (record->previous_task || record->next_task) {
        leave_other_tasks(record);
    } else if (record->phase == PHASE_QUEUED) {
        for (QueueEntry *entry = g_steal_pointer(&record->entries); entry; entry = entry->next) {
            entry->record = NULL;
            ctld->status.abandoned_entries++;
        }
    } else {
        backlog_remove(ctld, record);
        entries_discard(ctld, record);
    }
    record->phase = PHASE_INELIGIBLE;
    record->awaited_event = 0;
}

void waiting_leave(Controller *ctld, JobRecord *record)
{
    waiting_drop_entries(ctld, record);
    accrual_release(ctld->accrual, record);
}

void waiting_step_aside(Controller *ctld, JobRecord *record)
{
    for (JobRecord *next; record; record = next) {
        next = record->next_task ? record->next_task : record->next_component;
        waiting_leave(ctld, record);
        record->partition_reason = &reason_never_ran;
        controller_set_reason(ctld, record, &reason_never_ran);
    }
}

void waiting_retry_over_limit(Controller *ctld)
{
    for (JobRecord *record; (record = backlog_take(ctld));)
        waiting_review(ctld, record, NULL);
}

void waiting_spread_reason(JobRecord *first)
{
    for (JobRecord *task = first->next_task; task; task = task->next_task)
        task->run.reason = first->run.reason;
}
