/* The records of a run: what the engine tells the checker, the store and the scenario runner. */
#pragma once

#include "model/job.h"
#include "model/placement.h"
#include "model/refusal.h"
#include "model/site.h"

typedef enum { CAUSE_QUEUE, CAUSE_LIMIT, CAUSE_NODES, CAUSE_SCHEDULER, CAUSE_OWN } ReasonCause;

/* Why a job is pending. A pointer to one stays valid for the whole run. */
typedef struct {
    const char *name; /* Slurm's word: "Resources", "Priority", "AssocGrpGRES" */
    /* Other jobs, a limit or licence, nodes that are down or reserved, a cap on how many jobs the
     * scheduler tries, or the job's own terms. */
    ReasonCause cause;
    const char *detail; /* "GrpTRES gres/gpu=3 of account bio"; or NULL */
} Reason;

/* A job spent `seconds` under this reason, between `first` and `last`. */
typedef struct {
    const Reason *reason;
    Time first, last;
    int64_t seconds;
} ReasonTime;

typedef enum { STARTED_BY_MAIN, STARTED_BY_BACKFILL, STARTED_AS_RECORDED } Starter;

/* A job's state in the run. Its address is the same from submission until `finished`. */
typedef struct {
    const Job *job;
    int sequence;                   /* counts submissions from 0 */
    const Partition *partition;     /* where it runs, else the first it names; NULL if unknown */
    const char *account, *qos_name; /* after defaults; may be NULL */
    const Association *association; /* NULL unless the site's accounts have it */
    const Qos *qos;                 /* likewise */
    const Reservation *reservation; /* that it names, or that attracted it; or NULL */
    JobState state;
    const Reason *reason; /* while pending; else NULL */
    Refusal refusal;      /* why it is JOB_REJECTED */
    bool in_window;       /* false for jobs that only warm the run up */
    bool exempted;        /* only its EXEMPT_FROM_REFUSAL let it past a rule */
    bool cut_short;       /* the run ended it before it had done the work that the trace gives it */
    int limit_s;          /* after defaults; or UNLIMITED */
    int attempt;          /* how often it has started */
    uint32_t priority;
    Starter starter;
    Time eligible, start, end; /* of the latest attempt; TIME_NEVER until then */
    /* Before all attempts so far: from becoming eligible, or from losing the attempt before. */
    int64_t wait_s;
    Totals totals; /* what it holds or last held; before that, what it asks for */
    /* From `started` until `stopped` has returned. Under the policy `recorded` it has nodes and
     * amounts but no cores or devices, and is NULL if the trace names no nodes of this cluster. */
    const Placement *placement;
    const ReasonTime *reason_times; /* complete at `finished` */
    int reason_time_count;
} JobRun;

/* The controller's own counters of what is in use. They stay readable for the rest of the run. */
typedef struct {
    const void *self;
    void (*read)(const void *self, int node, NodeTally *tally);
} Counters;

/* Any callback may be NULL. What the arguments point to is valid during the call, and the Job and
 * the Site for the whole run. */
typedef struct {
    void *self;
    /* Accepted or not: a rejected job is finished at once. */
    void (*submitted)(void *self, Time now, const JobRun *run);
    void (*started)(void *self, Time now, const JobRun *run);
    void (*suspended)(void *self, Time now, const JobRun *run, bool resumed);
    /* An attempt has ended, and `state` says how. The counters still include the job, which may
     * then be requeued. */
    void (*stopped)(void *self, Time now, const JobRun *run);
    /* Once for every job. One that can never start is still JOB_PENDING when the run ends. */
    void (*finished)(void *self, Time now, const JobRun *run);
    /* Before any victim stops. `available` holds the nodes that the job could choose from. */
    void (*preempting)(void *self, Time now, const JobRun *run, const NodeSet *available,
                       const JobRun *const *victims, int count);
    /* The main scheduler's pass is over, and `run` is the first job of its partition that no limit
     * holds, yet it found no room on the `available` nodes. Told again only after a change. */
    void (*blocked)(void *self, Time now, const JobRun *run, const NodeSet *available);
    /* Backfill holds these nodes for `run` from `start`, until its cycle ends with a NULL `run`.
     * The set lasts as long. Told only of the holds that are in force when the cycle starts a job.
     */
    void (*planned)(void *self, Time now, const JobRun *run, Time start, const NodeSet *nodes);
    void (*changed)(void *self, Time now, const SiteChange *change);
    /* A reservation that the Site does not list has been made. */
    void (*reserved)(void *self, Time now, const Reservation *reservation);
    void (*restarted)(void *self, Time now, const Counters *counters);
} Observer;
