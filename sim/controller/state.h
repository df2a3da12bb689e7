/* The whole state of a run. Only the controller's own files include this. */
#pragma once

#include "sim/controller/controller.h"
#include "sim/controller/lookahead.h"
#include "sim/controller/machine.h"
#include "sim/engine/slab.h"

/* In the order in which they come within a second. Submissions come before all of them. */
typedef enum {
    EVENT_SITE_CHANGE,
    EVENT_END,
    EVENT_RELEASE, /* a completing job's nodes come free */
    EVENT_RECORDED_START,
    EVENT_RECONSIDER, /* a job that was not eligible may be so now */
    EVENT_STEP_ASIDE, /* a job without a run time could start */
    EVENT_GIVE_UP,    /* a pending job is cancelled, or misses its deadline */
    EVENT_RESERVATION_EDGE,
    EVENT_RESTART,
} EventKind;

typedef struct Priorities Priorities;
typedef struct Catalogue Catalogue;
typedef struct Accrual Accrual;
typedef struct Limits Limits;
typedef struct FairShare FairShare;
typedef struct Dependencies Dependencies;
typedef struct Preemption Preemption;

enum { MAX_OBSERVERS = 8 };

struct Controller {
    const Site *site;
    const Cluster *cluster;
    ControllerOptions options;
    ControllerStatus status;
    Clock clock;
    Time next_priority_calc;
    void *scheduler; /* the policy's own data */

    Slab records, entries;
    int expected, submitted; /* jobs: in the trace, and so far */
    int submissions;         /* an array counts once */
    JobRecord *last_reconsidered;
    GPtrArray *backlogs; /* of associations, those that are not empty */

    const Machine *machine;
    Allocator *allocator; /* NULL on a pool, as are the ledgers */
    Ledger *ledger, *empty_ledger;
    Pool pool;
    int64_t *licenses_in_use;
    const Partition **partitions; /* as defined now */
    NodeSet *up, *present;        /* in service; part of the cluster */
    Time accounts_modified_at;    /* the last dated change of a QOS or an association */
    GPtrArray *reservations;      /* that are known and not over, by start */
    NodeSet *scratch_up, *scratch_available;
    ClosedCores scratch_closed; /* empty until a reservation holds cores */

    Catalogue *catalogue;
    Limits *limits;
    Accrual *accrual;
    FairShare *shares;
    Priorities *priorities;
    Dependencies *dependencies;
    Preemption *preemption;

    Observer observers[MAX_OBSERVERS];
    int observer_count;
    Counters counters;
    Notes *notes;
};

/* Calls one callback of every observer that has it. */
#define TELL(ctld, callback, ...)                                                                  \
    do {                                                                                           \
        const Observer *told = (ctld)->observers;                                                  \
        for (; told < (ctld)->observers + (ctld)->observer_count; told++)                          \
            if (told->callback)                                                                    \
                told->callback(told->self, (ctld)->clock.now, __VA_ARGS__);                        \
    } while (0)

static inline void policy_react(Controller *ctld, Trigger trigger)
{
    if (ctld->scheduler)
        ctld->options.policy->react(ctld->scheduler, trigger);
}

/* Returns the event's serial. An event whose serial its job no longer has is ignored. */
static inline uint64_t schedule_event(Controller *ctld, Time time, EventKind kind,
                                      const void *subject)
{
    return events_add(&ctld->clock.events, MAX(ctld->clock.now, time), (int)kind, (void *)subject);
}
