#include "sim/engine/lifecycle.h"

#include "sim/engine/dependency.h"
#include "sim/engine/reservations.h"
#include "sim/engine/tickets.h"
#include "sim/engine/waiting.h"
#include "sim/policy/limits.h"
#include "sim/policy/preemption.h"
#include "sim/policy/shares.h"

enum { MOST_ATTEMPTS = 1000 };

void run_set_contract(JobRun *run, const Contract *contract)
{
    run->partition = contract->partition;
    run->account = contract->account;
    run->qos_name = contract->qos_name;
    run->association = contract->association;
    run->qos = contract->qos;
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

static void set_end(Engine *engine, Entry *entry, Time time, JobState outcome)
{
    entry->real_end = time;
    entry->outcome = outcome;
    entry->awaited_event = events_add(&engine->events, time, EVENT_END, entry);
}

/* A job that really ran for so long is not stopped by a default limit that came later. */
static bool outlasts_default(const Entry *entry)
{
    const Job *job = entry->run.job;
    return !job->limit_s && job->directives & EXEMPT_FROM_REFUSAL &&
           !entry->contract->time_is_tightened &&
           !(entry->run.partition->tightened & (RULE_TIME | RULE_DEFAULT_TIME));
}

static void schedule_end(Engine *engine, Entry *entry)
{
    const JobRun *run = &entry->run;
    const Job *job = run->job;
    int64_t allowed_s = (int64_t)run->limit_s + run->partition->over_time_limit_s;
    bool overruns = (job->directives & RUNS_PAST_LIMIT && run->limit_s == job->limit_s) ||
                    outlasts_default(entry);
    entry->run.exempted |= entry_runtime_s(entry) > allowed_s && outlasts_default(entry);
    if (entry_runtime_s(entry) > allowed_s && !overruns)
        set_end(engine, entry, engine->now + allowed_s, JOB_TIMEOUT);
    else
        set_end(engine, entry, engine->now + entry_runtime_s(entry),
                entry->earlier                ? JOB_REQUEUED
                : job->outcome >= JOB_PENDING ? JOB_COMPLETED
                                              : job->outcome);
    entry->expected_end = engine->now + (run->limit_s == UNLIMITED ? YEAR_S : run->limit_s);
    if (!engine->ledger)
        entry->expected_end = MAX(entry->expected_end, entry->real_end);
    if (run->reservation)
        job_end_by(engine, entry, reservations_job_end(engine, entry), JOB_TIMEOUT);
}

void job_end_by(Engine *engine, Entry *entry, Time time, JobState state)
{
    if (time < entry->real_end)
        set_end(engine, entry, time, state);
}

static void occupy(Engine *engine, Entry *entry, int sign)
{
    if (!engine->ledger)
        pool_take(&engine->pool, engine->now, engine->now, entry->expected_end,
                  sign * entry->run.totals.cpus);
    else if (sign > 0)
        ledger_add(engine->ledger, entry);
    else
        ledger_remove(engine->ledger, entry);
}

static void count_licenses(Engine *engine, const Standing *standing, int sign)
{
    for (int i = 0; i < standing->license_count; i++)
        engine->licenses_in_use[standing->licenses[i].index] += sign * standing->licenses[i].count;
}

void job_pencil_use(Engine *engine, const Ticket *ticket, int sign)
{
    Holding holding = ticket_holding(engine->cluster, ticket, ticket->entry->tenant.placement);
    count_licenses(engine, ticket->entry->standing, sign);
    limits_count_use(engine->limits, ticket->contract, &holding, engine->now + ticket->span_s,
                     sign);
}

static void count_use(Engine *engine, Entry *entry, int sign)
{
    count_licenses(engine, entry->standing, sign);
    if (entry->contract->rule_count) {
        Holding holding = entry_holding(engine->cluster, entry);
        limits_count_use(engine->limits, entry->contract, &holding,
                         entry->run.start + MIN(entry->run.limit_s, YEAR_S), sign);
    }
    if (entry->array) {
        if (sign < 0 && entry->array->running == entry->array->throttle)
            entry->array->reopened = engine->now;
        entry->array->running += sign;
    }
    engine->running += sign;
}

/* A pool's placement differs only in its count, and lives in the entry. */
static const Placement *keep_placement(const Engine *engine, Entry *entry,
                                       const Placement *placement)
{
    if (engine->ledger)
        return placement_dup(placement);
    entry->pool_share.cpus = placement->shares->cpus;
    entry->pool_placement = (Placement){.share_count = 1, .shares = &entry->pool_share};
    return &entry->pool_placement;
}

void job_start(Engine *engine, Ticket *ticket, const Placement *placement, Starter starter,
               int limit_s)
{
    Entry *entry = ticket->entry;
    JobRun *run = &entry->run;
    entry->contract = ticket->contract;
    entry->shape = ticket->shape;
    run->priority = ticket->priority;
    run->reservation = ticket->reservation;
    waiting_leave(engine, entry);
    entry_set_reason(entry, engine->now, NULL);
    entry->phase = PHASE_RUNNING;
    entry->first_component = NULL;
    entry->recorded_start_event = entry->give_up_event = 0;
    entry->tenant = (AllocatedJob){
        keep_placement(engine, entry, placement), entry->contract->partition, entry->contract->user,
        .suspends = preemption_mode(engine->site, entry->contract) == PREEMPT_SUSPEND};

    run_set_contract(run, entry->contract);
    if (entry->array)
        run->eligible = MAX(run->eligible, entry->array->reopened);
    run_begin_attempt(run, engine->now, starter);
    run->limit_s = limit_s;
    run->placement = entry->tenant.placement;
    run->totals = engine->ledger ? placement_totals(engine->cluster, run->placement)
                                 : entry->shape->needs->least;

    schedule_end(engine, entry);
    occupy(engine, entry, 1);
    count_use(engine, entry, 1);
    if (entry->contract->share)
        shares_start(engine->shares, entry);
    dependencies_started(engine->dependencies, entry);
    TELL(engine, started, run);
}

void job_suspend(Engine *engine, Entry *entry)
{
    occupy(engine, entry, -1);
    entry->tenant.suspended = true;
    occupy(engine, entry, 1);
    if (entry->contract->share)
        shares_stop(engine->shares, entry);
    entry->phase = PHASE_SUSPENDED;
    entry->run.state = JOB_SUSPENDED;
    entry->suspended_at = engine->now;
    entry->awaited_event = 0;
    TELL(engine, suspended, &entry->run, false);
}

/* Time spent suspended counts neither as work nor against the limit. */
void job_resume(Engine *engine, Entry *entry)
{
    Time lost_s = engine->now - entry->suspended_at;
    occupy(engine, entry, -1);
    entry->tenant.suspended = false;
    entry->expected_end += lost_s;
    occupy(engine, entry, 1);
    if (entry->contract->share)
        shares_start(engine->shares, entry);
    entry->phase = PHASE_RUNNING;
    entry->run.state = JOB_RUNNING;
    set_end(engine, entry, entry->real_end + lost_s, entry->outcome);
    TELL(engine, suspended, &entry->run, true);
}

bool job_is_requeueable(const Engine *engine, const Entry *entry)
{
    Requeue asked = entry->run.job->terms->requeue;
    return asked == REQUEUE_DEFAULT ? engine->site->scheduler.job_requeue : asked == REQUEUE_YES;
}

void job_stop(Engine *engine, Entry *entry, JobState state)
{
    JobRun *run = &entry->run;
    if (entry->phase == PHASE_SUSPENDED)
        preemption_forget(engine->preemption, entry);
    else if (entry->contract->share)
        shares_stop(engine->shares, entry);
    run->cut_short = !entry->to_requeue && (entry->phase == PHASE_SUSPENDED || entry->earlier ||
                                            engine->now - run->start < run->job->runtime_s);
    run->state = state;
    run->end = engine->last_end = engine->now;
    entry->phase = PHASE_COMPLETING;
    count_use(engine, entry, -1);
    TELL(engine, stopped, run);
    run->placement = NULL;

    int delay_s = engine->ledger ? engine->site->scheduler.release_delay_s : 0;
    if (!delay_s) {
        job_release(engine, entry);
        return;
    }
    /* Plans expect its resources back at once. */
    occupy(engine, entry, -1);
    entry->expected_end = engine->now;
    occupy(engine, entry, 1);
    ledger_mark_completing(engine->ledger, entry->tenant.placement, true);
    engine->completing++;
    entry->awaited_event = events_add(&engine->events, engine->now + delay_s, EVENT_RELEASE, entry);
}

/* A preemptor can lose the nodes that it has cleared to its own victims, again and again. Once
 * nothing more is submitted, nothing may ever break that circle, and the replay would not end. */
static bool goes_round_in_circles(const Engine *engine, const Entry *entry)
{
    if (engine->submitted != engine->expected || entry->setbacks < MOST_ATTEMPTS)
        return false;
    notes_add(engine->notes, NOTE_ASSUMED,
              "after the last submission, a job that has started %d times is not requeued again",
              MOST_ATTEMPTS);
    return true;
}

static void requeue(Engine *engine, Entry *entry)
{
    entry->phase = PHASE_OUTSIDE;
    entry->to_requeue = entry->being_preempted = entry->keeps_eligible_time = false;
    if (entry->run.state == JOB_REQUEUED) {
        entry->not_before = MAX(engine->now + entry->earlier->pause_s, entry->earlier->next_begin);
        entry->earlier = attempt_of_work(entry->earlier->next);
    } else {
        entry->not_before = engine->now + engine->site->scheduler.requeue_delay_s + 1;
        entry->setbacks++;
        entry->run.wait_s += entry->not_before - engine->now;
    }
    entry->run.cut_short = true;
    if (goes_round_in_circles(engine, entry) || tickets_issue(engine, entry)) {
        job_finish(engine, entry, entry->run.state);
        return;
    }
    entry->run.state = JOB_PENDING;
    waiting_review(engine, entry, NULL);
}

void job_release(Engine *engine, Entry *entry)
{
    if (entry->run.end < engine->now) {
        ledger_mark_completing(engine->ledger, entry->tenant.placement, false);
        engine->completing--;
    }
    occupy(engine, entry, -1);
    if (engine->ledger) {
        g_free((Placement *)entry->tenant.placement);
        preemption_resume(engine->preemption);
    }
    entry->tenant.placement = NULL;
    dependencies_released(engine->dependencies, entry);
    if (entry->to_requeue)
        requeue(engine, entry);
    else
        job_finish(engine, entry, entry->run.state);
}

void job_finish(Engine *engine, Entry *entry, JobState state)
{
    JobRun *run = &entry->run;
    if (entry->phase < PHASE_RUNNING) {
        waiting_leave(engine, entry);
        if (state != JOB_PENDING && state != JOB_REJECTED && !run->attempt)
            run->end = engine->now;
    }
    const Reason *last = entry->reasons.current;
    reason_log_set(&entry->reasons, engine->now, NULL);
    run->reason = state == JOB_PENDING ? last : NULL;
    run->state = state;
    run->reason_times = entry->reasons.times;
    run->reason_time_count = entry->reasons.count;
    TELL(engine, finished, run);

    reason_log_clear(&entry->reasons);
    entry->phase = PHASE_GONE;
    entry->awaited_event = entry->give_up_event = entry->recorded_start_event = 0;
    dependencies_finished(engine->dependencies, entry);
    if (entry->array && !--entry->array->live)
        g_free(entry->array);
    stock_return(&engine->entries, entry);
    engine->live--;
    if (entry->submitted_under) {
        limits_count_submission(entry->submitted_under, -1);
        if (state != JOB_PENDING)
            waiting_retry_over_limit(engine);
    }
}
