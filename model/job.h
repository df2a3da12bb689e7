/* A job as a trace gives it, whatever the format. Each array task is a job. */
#pragma once

#include "model/notes.h"
#include "model/request.h"

enum { NOT_A_PART = -1 };

/* 17, 17_3 (an array task) or 17+1 (a component of a heterogeneous job). */
typedef struct {
    const char *text;    /* stands for `number` where the trace's ids are not plain numbers */
    int64_t number;      /* the same for all tasks or components of a submission */
    int task, component; /* or NOT_A_PART */
} JobId;

void job_id_append(GString *out, const JobId *id);

typedef enum {
    JOB_COMPLETED,
    JOB_FAILED,
    JOB_TIMEOUT,
    JOB_CANCELLED,
    JOB_OUT_OF_MEMORY,
    JOB_NODE_FAIL,
    JOB_PREEMPTED,
    JOB_DEADLINE,
    JOB_REQUEUED, /* by itself, as from a checkpoint or by scrontab */
    JOB_REJECTED,
    JOB_PENDING,
    JOB_RUNNING,
    JOB_SUSPENDED,
} JobState;

/* "COMPLETED", as sacct prints it. */
const char *job_state_name(JobState state);
JobState job_state_named(const char *name); /* JOB_COMPLETED for any other text */

typedef enum { REQUEUE_DEFAULT, REQUEUE_YES, REQUEUE_NO } Requeue;

/* Who asks, and on what terms. Zero or NULL means "not given". Equal terms are shared. */
typedef struct {
    const char *user, *account, *qos, *reservation;
    const char *partition; /* one, or several with commas */
    const char *licenses;  /* "solver:2,viewer" */
    int nice;
    int array_throttle; /* the 2 of --array=1-5%2 */
    int min_limit_s;    /* --time-min */
    Requeue requeue;
    bool hold;
    bool reservation_untyped; /* only the record names it, so it may have attracted the job */
    /* --dependency as typed; its ids are the trace's. */
    const char *dependency;
    Time deadline;
} Terms;

/* What really happened in one attempt, as far as the trace tells. */
typedef struct {
    Time eligible, start, end; /* or TIME_NEVER */
    const char *nodelist;      /* or NULL */
    const char *partition;     /* where it ran, if the job named several; else NULL */
    int64_t mem_mb;
    int nodes, cpus, gpus; /* allocated; 0 if unknown */
} History;

/* An attempt that the trace shows before a job's last. One that ended as JOB_REQUEUED was work, and
 * a replay runs it too. The others fell to preemption or an outage, which a replay decides anew. */
typedef struct EarlierAttempt {
    const struct EarlierAttempt *next; /* NULL if the job's last attempt follows */
    History history;
    int runtime_s;
    JobState outcome;
    int pause_s;     /* the next attempt is eligible this long after this one's end, */
    Time next_begin; /* and not before this time */
} EarlierAttempt;

/* The first from `attempt` on that was work; or NULL. */
static inline const EarlierAttempt *attempt_of_work(const EarlierAttempt *attempt)
{
    while (attempt && attempt->outcome != JOB_REQUEUED)
        attempt = attempt->next;
    return attempt;
}

/* How a job from a trace departs from one that is typed at a prompt. These are settled before the
 * run, so that the controller has one set of rules for scenarios, replays and what-ifs. */
typedef enum {
    /* The real controller took it, so over a submit limit it is submitted again until taken. */
    RETRIES_SUBMISSION = 1 << 0,
    /* Its owner does not leave it pending in a partition that can never run it. */
    WITHDRAWN_IF_UNRUNNABLE = 1 << 1,
    /* A licence, reservation or parent job that the inputs do not know is no obstacle. */
    IGNORES_UNKNOWN_NAMES = 1 << 2,
    /* Its `begin` is the recorded end of a hold whose cause the trace does not tell. */
    HELD_AS_RECORDED = 1 << 3,
    /* It is not stopped at its time limit. */
    RUNS_PAST_LIMIT = 1 << 4,
    /* It really ran, so a rule that would refuse it whatever else runs was lifted for it, or came
     * later. That does not hold for a rule that a what-if has tightened. */
    EXEMPT_FROM_REFUSAL = 1 << 5,
    /* Before --from: it starts when and where it really did, or else waits for the window. */
    STARTS_AS_RECORDED = 1 << 6,
    WAITS_FOR_WINDOW = 1 << 7,
    /* It really ran, so the end of its reservation does not stop it, nor hold it for good. */
    OUTLASTS_RESERVATION = 1 << 8,
} Directive;

enum { RUNS_UNTIL_STOPPED = UNLIMITED };

typedef struct {
    JobId id;
    const char *name; /* or NULL */
    const Request *request;
    const Terms *terms;
    const History *history;        /* of its last attempt; NULL if the trace has only submissions */
    const EarlierAttempt *earlier; /* the first of them; or NULL */
    Time submit;
    Time begin;       /* --begin; 0 if not given */
    Time cancel;      /* its owner gives up if it is still pending then; or TIME_NEVER */
    int runtime_s;    /* of its last attempt, if nothing stops it sooner */
    int limit_s;      /* 0: the partition's default; or UNLIMITED */
    JobState outcome; /* how it ends after runtime_s; JOB_PENDING if the trace never saw it start,
                         so that it waits in the queue until `cancel` and does not run */
    unsigned directives; /* of Directive */
} Job;

/* The record of its first attempt; or NULL. */
static inline const History *job_first_attempt(const Job *job)
{
    return job->earlier ? &job->earlier->history : job->history;
}

/* The record of the first attempt that a replay runs; or NULL. */
static inline const History *job_first_work(const Job *job)
{
    const EarlierAttempt *attempt = attempt_of_work(job->earlier);
    return attempt ? &attempt->history : job->history;
}

/* The run time of all the attempts that are work. */
int64_t job_work_s(const Job *job);

/* A job's history in short. Times are TIME_NEVER where it does not tell. */
typedef struct {
    Time first_start;
    Time eligible, start, end; /* of its last attempt */
    int64_t wait_s;            /* before all attempts, as a JobRun counts it */
    int cpus;
} Recorded;

Recorded job_recorded(const Job *job);

typedef struct TraceStorage TraceStorage;

typedef struct {
    /* In order of submission. Tasks and components of one submission follow each other. */
    Job *jobs;
    int job_count;
    int processors; /* the machine's size, where an SWF header gives it; else 0 */
    bool is_swf;
    Notes *notes;
    TraceStorage *storage; /* owns what the jobs point to */
} Trace;

#define EACH_JOB(job, trace)                                                                       \
    for (const Job *(job) = (trace)->jobs; (job) && (job) < (trace)->jobs + (trace)->job_count;    \
         (job)++)
