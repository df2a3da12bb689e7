/* A policy decides which queued job to try when. The controller tells it what happens. */
#pragma once

#include "sim/controller/state.h"

typedef enum {
    TRIGGER_SUBMISSION, /* jobs have joined the queue */
    TRIGGER_RELEASE,    /* a job has ended by itself and given its resources back */
    TRIGGER_KILL,       /* likewise, but the controller ended it */
    TRIGGER_CHANGE,     /* a node, partition or reservation changed, or a pending job left */
    TRIGGER_ACCOUNTS,   /* limits, shares or priorities of a QOS or an association changed */
    TRIGGER_TIMER,      /* the time has come that it set in `wake` */
    TRIGGER_SETTLE,     /* do at once all that the timers would */
} Trigger;

struct Policy {
    const char *name;
    bool replays_history; /* it schedules nothing, and has none of the functions */
    bool bundles_tasks;   /* tasks of an array may share a queue entry */
    bool is_slurm;        /* it preempts, and starts a heterogeneous job's components together */

    void *(*open)(Controller *ctld);
    void (*close)(void *self);
    /* The policy hands a queue entry back with ticket_drop once its `record` is NULL. */
    void (*enqueue)(void *self, QueueEntry *entry);
    void (*react)(void *self, Trigger trigger);
};

extern const Policy policy_slurm, policy_fcfs, policy_easy, policy_conservative;

static inline void policy_react(Controller *ctld, Trigger trigger)
{
    if (ctld->scheduler)
        ctld->options.policy->react(ctld->scheduler, trigger);
}

static inline void entry_discard(Controller *ctld, QueueEntry *entry)
{
    slab_return(&ctld->entries, entry);
}

static inline void controller_release_entry(Controller *ctld, QueueEntry *entry)
{
    ctld->abandoned_entries--;
    entry_discard(ctld, entry);
}
