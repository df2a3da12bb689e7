/* All that a policy needs. A policy keeps its own queue and decides which job to try when; the
 * controller applies the limits, finds the resources and starts the job. */
#pragma once

#include "sim/controller/controller.h"
#include "sim/controller/records.h"
#include "sim/engine/clock.h"

typedef enum {
    TRIGGER_SUBMISSION, /* jobs have joined the queue */
    TRIGGER_RELEASE,    /* a job has ended by itself and given its resources back */
    TRIGGER_KILL,       /* likewise, but the controller ended it */
    TRIGGER_CHANGE,     /* a node, partition or reservation changed, or a pending job left */
    TRIGGER_ACCOUNTS,   /* limits, shares or priorities of a QOS or an association changed */
    TRIGGER_TIMER,      /* the time given to controller_set_timer has come */
    TRIGGER_SETTLE,     /* do at once all that the timers would */
} Trigger;

struct Policy {
    const char *name;
    void *(*open)(Controller *ctld); /* returns `self` */
    void (*close)(void *self);
    void (*enqueue)(void *self, QueueEntry *entry); /* a job has become eligible */
    void (*react)(void *self, Trigger trigger);

    /* What it wants of the controller. */
    bool bundles_tasks;      /* pending tasks of an array share a queue entry */
    bool bundles_components; /* a heterogeneous job has only its first component's */
    bool uses_priority;      /* fair-share is kept, and PriorityCalcPeriod runs */
    bool preempts;
    bool replays_history; /* jobs start as recorded; such a policy has no functions */
};

typedef struct {
    const Policy *policy;
    bool shortcuts;                /* false under --no-shortcuts */
    bool limits_decay;             /* a budget such as GrpTRESMins can recover with time alone */
    int live, running, completing; /* jobs */
    int abandoned_entries;         /* not yet released, though their jobs have left the queue */
    int site_version;              /* rises when a node, partition, QOS or association changes */
    Time boot_time, last_job_end, last_priority_calc;
} ControllerStatus;

const ControllerStatus *controller_status(const Controller *ctld);
const Site *controller_site(const Controller *ctld);

typedef enum {
    START_DONE,
    START_BUSY,        /* it has to wait for jobs to end */
    START_PREEMPTING,  /* it waits for its victims to leave */
    START_UNAVAILABLE, /* nodes that it needs are out of service or reserved */
    START_LIMITED,     /* by a QOS or an association */
    START_SKIPPED,     /* licences, its array's throttle, or a partition that cannot take it */
} StartStatus;

typedef struct {
    StartStatus status;
    const Reason *reason; /* unless it started */
} StartResult;

/* Tries to start the job on some of the `allowed` nodes, or of all if that is NULL. `limit_s` is at
 * most the entry's. After a start, the entry's `record` is the array's next task, or NULL. */
StartResult controller_try_start(Controller *ctld, QueueEntry *entry, const NodeSet *allowed,
                                 Starter starter, int limit_s);

/* The limit, licence or array throttle that blocks the job whichever nodes it gets; or NULL.
 * Starting other jobs never lifts it. */
const Reason *controller_blocking_reason(Controller *ctld, const QueueEntry *entry);

/* Sets the pending reason that squeue would show. */
void controller_set_reason(Controller *ctld, JobRecord *record, const Reason *reason);

/* Hands back a queue entry whose `record` has become NULL. */
void controller_release_entry(Controller *ctld, QueueEntry *entry);

/* Replaces the policy's one timer; see Clock. */
void controller_set_timer(Controller *ctld, Time time, bool first);
const Clock *controller_clock(const Controller *ctld);
