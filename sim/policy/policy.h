/* A policy decides which queued job to try when. The engine tells it what happens. */
#pragma once

#include "sim/engine/state.h"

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
    bool bundles_tasks;   /* tasks of an array may share a ticket */
    bool is_slurm;        /* it preempts, and starts a heterogeneous job's components together */

    void *(*open)(Engine *engine);
    void (*close)(void *self);
    /* The policy hands a ticket back with ticket_drop once its `entry` is NULL. */
    void (*enqueue)(void *self, Ticket *ticket);
    void (*react)(void *self, Trigger trigger);
};

extern const Policy policy_slurm, policy_fcfs, policy_easy, policy_conservative;

static inline void policy_react(Engine *engine, Trigger trigger)
{
    if (engine->scheduler)
        engine->options.policy->react(engine->scheduler, trigger);
}

static inline void ticket_discard(Engine *engine, Ticket *ticket)
{
    stock_return(&engine->tickets, ticket);
}

static inline void ticket_drop(Engine *engine, Ticket *ticket)
{
    engine->abandoned_tickets--;
    ticket_discard(engine, ticket);
}
