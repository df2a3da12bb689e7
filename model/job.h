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
    JOB_REJECTED,
    JOB_PENDING,
    JOB_RUNNING,
    JOB_SUSPENDED,
} JobState;

/* "COMPLETED", as sacct prints it. */
const char *job_state_name(JobState state);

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
    /* --dependency as typed; its ids are the trace's. */
    const char *dependency;
    Time deadline;
} Terms;

/* What really happened, as far as the trace tells. */
typedef struct {
    Time eligible, start, end; /* or TIME_NEVER */
    const char *nodelist;      /* or NULL */
    int64_t mem_mb;
    int nodes, cpus, gpus; /* allocated; 0 if unknown */
} History;

enum { RUNS_UNTIL_STOPPED = UNLIMITED };

typedef struct {
    JobId id;
    const char *name; /* or NULL */
    const Request *request;
    const Terms *terms;
    const History *history; /* NULL if the trace holds only submissions */
    Time submit;
    Time begin;       /* --begin; 0 if not given */
    Time cancel;      /* its owner gives up if it is still pending then; or TIME_NEVER */
    int runtime_s;    /* if nothing stops it sooner */
    int limit_s;      /* 0: the partition's default; or UNLIMITED */
    JobState outcome; /* how it ends after runtime_s; JOB_PENDING if the trace never saw it start,
                         so that it waits in the queue until `cancel` and does not run */
} Job;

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
