#include "workloads/directives.h"

#include "workloads/parents.h"

/* The controller notices that a dependency is met within this time. A job that became eligible
 * later still was also held for another reason. */
enum { NOTICE_S = 5 * MINUTE_S };

static bool outlasts(const Job *job, int runtime_s)
{
    return job->limit_s && runtime_s > job->limit_s && runtime_s != RUNS_UNTIL_STOPPED;
}

/* The controller kills a job a little late, and administrators extend limits. */
static bool ran_past_limit(const Job *job)
{
    for (const EarlierAttempt *attempt = job->earlier; attempt; attempt = attempt->next)
        if (outlasts(job, attempt->runtime_s))
            return true;
    return outlasts(job, job->runtime_s) && (job->history || job->outcome == JOB_TIMEOUT);
}

static Time first_eligible(const Job *job)
{
    const History *first = job_first_attempt(job);
    return first ? first->eligible : TIME_NEVER;
}

static void hold_until(Job *job, Time eligible)
{
    if (eligible != TIME_NEVER && eligible > MAX(job->submit, job->begin)) {
        job->begin = eligible;
        job->directives |= HELD_AS_RECORDED;
    }
}

static void drop_dependency(Trace *trace, Job *job)
{
    Terms terms = *job->terms;
    terms.dependency = NULL;
    job->terms = trace_terms(trace, &terms);
    notes_add(trace->notes, NOTE_ASSUMED,
              "a dependency that the record shows unmet when the job became eligible was lifted");
}

/* The controller requeues a job whose node fails, unless the job may not be requeued. */
static void forbid_requeue(Trace *trace, Job *job)
{
    Terms terms = *job->terms;
    terms.requeue = REQUEUE_NO;
    job->terms = trace_terms(trace, &terms);
}

/* A job follows its parents as they run in the replay. The recorded time stands only for a hold
 * that they do not explain. */
static void settle_hold(Trace *trace, Parents *parents, Job *job, Time eligible)
{
    Time released = MIN(first_eligible(job), job_first_attempt(job)->start);
    if (job->terms->dependency && released != TIME_NEVER) {
        Time met = parents_dependency_met(parents, job);
        if (met != TIME_UNTOLD && met > released)
            drop_dependency(trace, job);
        else if (met != TIME_UNTOLD && eligible <= met + NOTICE_S)
            return;
    }
    hold_until(job, eligible);
}

/* The tasks of a throttled array become eligible in turn; only the first shows a hold. */
static Time end_of_hold(const Job *jobs, const Job *end)
{
    Time eligible = first_eligible(jobs);
    for (const Job *task = jobs; task < end && task->id.number == jobs->id.number; task++)
        eligible = MIN(eligible, first_eligible(task));
    return eligible;
}

void directives_settle(Trace *trace)
{
    g_autoptr(Parents) parents = parents_new(trace);
    Job *end = trace->jobs + trace->job_count;
    const Job *array = NULL;
    Time array_eligible = TIME_NEVER;
    for (Job *job = trace->jobs; job < end; job++) {
        job->directives = WITHDRAWN_IF_UNRUNNABLE | IGNORES_UNKNOWN_NAMES;
        if (ran_past_limit(job))
            job->directives |= RUNS_PAST_LIMIT;
        if (!job->history)
            continue;
        job->directives |= RETRIES_SUBMISSION;
        if (job->history->start != TIME_NEVER)
            job->directives |= EXEMPT_FROM_REFUSAL | OUTLASTS_RESERVATION;
        if (job->outcome == JOB_NODE_FAIL && !job->earlier)
            forbid_requeue(trace, job);
        bool throttled = job->terms->array_throttle && job->id.task != NOT_A_PART;
        if (throttled && (!array || array->id.number != job->id.number))
            array_eligible = end_of_hold(array = job, end);
        settle_hold(trace, parents, job, throttled ? array_eligible : first_eligible(job));
    }
}
