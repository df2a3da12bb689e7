#include "sim/controller/lifecycle.h"

#include "sim/controller/dependency.h"
#include "sim/controller/limits.h"
#include "sim/controller/preemption.h"
#include "sim/controller/queue_entries.h"
#include "sim/controller/reservations.h"
#include "sim/controller/shares.h"
#include "sim/controller/waiting.h"

enum { MOST_ATTEMPTS = 1000 };

void run_set_assoc(JobRun *run, const JobAssoc *assoc)
{
    run->partition = assoc->partition;
    run->account = assoc->account;
    run->qos_name = assoc->qos_name;
    run->association = assoc->association;
    run->qos = assoc->qos;
}

void run_begin_attempt(JobRun *run, Time now, Starter starter)
{
    run->state = JOB_RUNNING;
    run->attempt++;
    run->starter = starter;
    run->start = now;
    run->eligible = MIN(now, run->eligible);
    run->wait_s += now - run->eligible;
}

static void set_end(Controller *ctld, JobRecord *record, Time time, JobState outcome)
{
    record->real_end = time;
    record->outcome = outcome;
    record->awaited_event = schedule_event(ctld, time, EVENT_END, record);
}

/* A job that really ran for so long is not stopped by a default limit that came later. */
static bool outlasts_default(const JobRecord *record)
{
    const Job *job = record->run.job;
    return !job->limit_s && job->directives & EXEMPT_FROM_REFUSAL &&
           !record->assoc->time_is_tightened &&
           !(record->run.partition->tightened & (RULE_TIME | RULE_DEFAULT_TIME));
}

static void schedule_end(Controller *ctld, JobRecord *record)
{
    const JobRun *run = &record->run;
    const Job *job = run->job;
    int64_t allowed_s = (int64_t)run->limit_s + run->partition->over_time_limit_s;
    bool overruns = (job->directives & RUNS_PAST_LIMIT && run->limit_s == job->limit_s) ||
                    outlasts_default(record);
    record->run.exempted |= record_runtime_s(record) > allowed_s && outlasts_default(record);
    if (record_runtime_s(record) > allowed_s && !overruns)
        set_end(ctld, record, ctld->clock.now + allowed_s, JOB_TIMEOUT);
    else
        set_end(ctld, record, ctld->clock.now + record_runtime_s(record),
                record->earlier               ? JOB_REQUEUED
                : job->outcome >= JOB_PENDING ? JOB_COMPLETED
                                              : job->outcome);
    record->expected_end = ctld->clock.now + (run->limit_s == UNLIMITED ? YEAR_S : run->limit_s);
}

void job_end_by(Controller *ctld, JobRecord *record, Time time, JobState state)
{
    if (time < record->real_end)
        set_end(ctld, record, time, state);
}

static void count_licenses(Controller *ctld, const ResolvedTerms *resolved, int sign)
{
    for (int i = 0; i < resolved->license_count; i++) {
        const LicenseUse *use = &resolved->licenses[i];
        int64_t in_use = ctld->licenses_in_use[use->index] += sign * use->count;
        g_assert(in_use >= 0 && in_use <= ctld->site->licenses[use->index].count);
    }
}

void job_count_tentatively(Controller *ctld, const QueueEntry *entry, int sign)
{
    TresUse use = entry_tres_use(ctld->cluster, entry, entry->record->allocated.placement);
    count_licenses(ctld, entry->record->resolved, sign);
    limits_count_use(ctld->limits, entry->assoc, &use, ctld->clock.now + entry->planned_s, sign);
}

static void count_use(Controller *ctld, JobRecord *record, int sign)
{
    count_licenses(ctld, record->resolved, sign);
    if (record->assoc->rule_count) {
        TresUse use = record_tres_use(ctld->cluster, record);
        limits_count_use(ctld->limits, record->assoc, &use,
                         record->run.start + MIN(record->run.limit_s, YEAR_S), sign);
    }
    if (record->array) {
        if (sign < 0 && record->array->running == record->array->throttle)
            record->array->reopened = ctld->clock.now;
        record->array->running += sign;
    }
    ctld->status.running += sign;
    g_assert(ctld->status.running >= 0);
}

void job_start(Controller *ctld, QueueEntry *entry, const Placement *placement, Starter starter,
               int limit_s)
{
    JobRecord *record = entry->record;
    JobRun *run = &record->run;
    g_assert(record->phase != PHASE_GONE && record->phase < PHASE_RUNNING);
    g_assert(limit_s <= entry->limit_s);
    record->assoc = entry->assoc;
    record->shape = entry->shape;
    run->priority = entry->priority;
    run->reservation = entry->reservation;
    waiting_leave(ctld, record);
    controller_set_reason(ctld, record, NULL);
    record->phase = PHASE_RUNNING;
    record->first_component = NULL;
    record->recorded_start_event = record->give_up_event = 0;
    record->allocated =
        (AllocatedJob){NULL, record->assoc->partition, record->assoc->user,
                       .suspends = preemption_mode(ctld->site, record->assoc) == PREEMPT_SUSPEND};

    run_set_assoc(run, record->assoc);
    if (record->array)
        run->eligible = MAX(run->eligible, record->array->reopened);
    run_begin_attempt(run, ctld->clock.now, starter);
    run->limit_s = limit_s;

    schedule_end(ctld, record);
    run->totals = ctld->machine->allocate(ctld, record, placement);
    run->placement = record->allocated.placement;
    if (run->reservation)
        job_end_by(ctld, record, reservations_job_end(ctld, record), JOB_TIMEOUT);
    count_use(ctld, record, 1);
    if (record->assoc->share)
        shares_start(ctld->shares, record);
    dependencies_started(ctld->dependencies, record);
    TELL(ctld, started, run);
}

void job_suspend(Controller *ctld, JobRecord *record)
{
    ledger_remove(ctld->ledger, record);
    record->allocated.suspended = true;
    ledger_add(ctld->ledger, record);
    if (record->assoc->share)
        shares_stop(ctld->shares, record);
    record->phase = PHASE_SUSPENDED;
    record->run.state = JOB_SUSPENDED;
    record->suspended_at = ctld->clock.now;
    record->awaited_event = 0;
    TELL(ctld, suspended, &record->run, false);
}

/* Time spent suspended counts neither as work nor against the limit. */
void job_resume(Controller *ctld, JobRecord *record)
{
    Time lost_s = ctld->clock.now - record->suspended_at;
    ledger_remove(ctld->ledger, record);
    record->allocated.suspended = false;
    record->expected_end += lost_s;
    ledger_add(ctld->ledger, record);
    if (record->assoc->share)
        shares_start(ctld->shares, record);
    record->phase = PHASE_RUNNING;
    record->run.state = JOB_RUNNING;
    set_end(ctld, record, record->real_end + lost_s, record->outcome);
    TELL(ctld, suspended, &record->run, true);
}

bool job_is_requeueable(const Controller *ctld, const JobRecord *record)
{
    Requeue asked = record->run.job->terms->requeue;
    return asked == REQUEUE_DEFAULT ? ctld->site->scheduler.job_requeue : asked == REQUEUE_YES;
}

void job_stop(Controller *ctld, JobRecord *record, JobState state)
{
    JobRun *run = &record->run;
    g_assert(record->phase == PHASE_RUNNING || record->phase == PHASE_SUSPENDED);
    if (record->phase == PHASE_SUSPENDED)
        preemption_forget(ctld->preemption, record);
    else if (record->assoc->share)
        shares_stop(ctld->shares, record);
    run->cut_short = !record->to_requeue && (record->phase == PHASE_SUSPENDED || record->earlier ||
                                             ctld->clock.now - run->start < run->job->runtime_s);
    run->state = state;
    run->end = ctld->status.last_job_end = ctld->clock.now;
    record->phase = PHASE_COMPLETING;
    count_use(ctld, record, -1);
    TELL(ctld, stopped, run);
    run->placement = NULL;

    int delay_s = ctld->ledger ? ctld->site->scheduler.release_delay_s : 0;
    if (!delay_s) {
        job_release(ctld, record);
        return;
    }
    /* Plans expect its resources back at once. */
    ledger_remove(ctld->ledger, record);
    record->expected_end = ctld->clock.now;
    ledger_add(ctld->ledger, record);
    ledger_mark_completing(ctld->ledger, record->allocated.placement, true);
    ctld->status.completing++;
    record->awaited_event = schedule_event(ctld, ctld->clock.now + delay_s, EVENT_RELEASE, record);
}

/* A preemptor can lose the nodes that it has cleared to its own victims, again and again. After the
 * last submission this could go on for ever, so it is cut off. */
static bool is_requeued_without_end(const Controller *ctld, const JobRecord *record)
{
    if (ctld->submitted != ctld->expected || record->forced_requeues < MOST_ATTEMPTS)
        return false;
    notes_add(ctld->notes, NOTE_ASSUMED,
              "after the last submission, a job that has started %d times is not requeued again",
              MOST_ATTEMPTS);
    return true;
}

static void requeue(Controller *ctld, JobRecord *record)
{
    record->phase = PHASE_INELIGIBLE;
    record->to_requeue = record->being_preempted = record->keeps_eligible_time = false;
    if (record->run.state == JOB_REQUEUED) {
        record->not_before =
            MAX(ctld->clock.now + record->earlier->pause_s, record->earlier->next_begin);
        record->earlier = attempt_of_work(record->earlier->next);
    } else {
        record->not_before = ctld->clock.now + ctld->site->scheduler.requeue_delay_s + 1;
        record->forced_requeues++;
        record->run.wait_s += record->not_before - ctld->clock.now;
    }
    record->run.cut_short = true;
    if (is_requeued_without_end(ctld, record) || entries_create(ctld, record)) {
        job_finish(ctld, record, record->run.state);
        return;
    }
    record->run.state = JOB_PENDING;
    waiting_review(ctld, record, NULL);
}

void job_release(Controller *ctld, JobRecord *record)
{
    g_assert(record->phase == PHASE_COMPLETING);
    if (record->run.end < ctld->clock.now) {
        ledger_mark_completing(ctld->ledger, record->allocated.placement, false);
        ctld->status.completing--;
    }
    ctld->machine->release(ctld, record);
    preemption_resume(ctld->preemption);
    dependencies_released(ctld->dependencies, record);
    if (record->to_requeue)
        requeue(ctld, record);
    else
        job_finish(ctld, record, record->run.state);
}

void job_finish(Controller *ctld, JobRecord *record, JobState state)
{
    JobRun *run = &record->run;
    if (record->phase < PHASE_RUNNING) {
        waiting_leave(ctld, record);
        if (state != JOB_PENDING && state != JOB_REJECTED && !run->attempt)
            run->end = ctld->clock.now;
    }
    const Reason *last = record->reasons.current;
    reason_log_set(&record->reasons, ctld->clock.now, NULL);
    run->reason = state == JOB_PENDING ? last : NULL;
    run->state = state;
    run->reason_times = record->reasons.times;
    run->reason_time_count = record->reasons.count;
    TELL(ctld, finished, run);

    reason_log_clear(&record->reasons);
    record->phase = PHASE_GONE;
    record->awaited_event = record->give_up_event = record->recorded_start_event = 0;
    dependencies_finished(ctld->dependencies, record);
    if (record->array && !--record->array->live)
        g_free(record->array);
    slab_return(&ctld->records, record);
    ctld->status.live--;
    if (record->submitted_under) {
        limits_count_submission(record->submitted_under, -1);
        if (state != JOB_PENDING)
            waiting_retry_over_limit(ctld);
    }
}
