#include "model/job.h"

void job_id_append(GString *out, const JobId *id)
{
    if (id->text)
        g_string_append(out, id->text);
    else
        append_integer(out, id->number);
    if (id->task != NOT_A_PART)
        append_integer(g_string_append_c(out, '_'), id->task);
    if (id->component != NOT_A_PART)
        append_integer(g_string_append_c(out, '+'), id->component);
}

const char *job_state_name(JobState state)
{
    static const char *const names[] = {
        "COMPLETED", "FAILED",   "TIMEOUT",  "CANCELLED", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED",
        "DEADLINE",  "REQUEUED", "REJECTED", "PENDING",   "RUNNING",       "SUSPENDED",
    };
    return names[state];
}

JobState job_state_named(const char *name)
{
    JobState state = JOB_SUSPENDED;
    while (state > JOB_COMPLETED && g_strcmp0(job_state_name(state), name) != 0)
        state--;
    return state;
}

int64_t job_work_s(const Job *job)
{
    int64_t work_s = job->runtime_s;
    for (const EarlierAttempt *at = job->earlier; (at = attempt_of_work(at)); at = at->next)
        work_s += at->runtime_s;
    return work_s;
}

/* `since` is when the attempt before ended, or the submission. */
static int64_t wait_before(const History *attempt, Time since, bool follows_setback)
{
    if (attempt->start == TIME_NEVER)
        return 0;
    if (!follows_setback && attempt->eligible != TIME_NEVER)
        since = MAX(since, attempt->eligible);
    return MAX(attempt->start - since, 0);
}

static int64_t recorded_wait_s(const Job *job)
{
    int64_t wait_s = 0;
    Time since = job->submit;
    bool setback = false;
    for (const EarlierAttempt *at = job->earlier; at; at = at->next) {
        wait_s += wait_before(&at->history, since, setback);
        since = at->history.end;
        setback = at->outcome != JOB_REQUEUED;
    }
    return wait_s + wait_before(job->history, since, setback);
}

Recorded job_recorded(const Job *job)
{
    const History *last = job->history;
    if (!last)
        return (Recorded){TIME_NEVER, TIME_NEVER, TIME_NEVER, TIME_NEVER};
    return (Recorded){job->earlier ? job->earlier->history.start : last->start,
                      last->eligible,
                      last->start,
                      last->end,
                      recorded_wait_s(job),
                      last->cpus};
}
