/* The whole state of a run, shared by the engine's files and the policies. */
#pragma once

#include "sim/engine/engine.h"
#include "sim/engine/events.h"
#include "sim/engine/ledger.h"
#include "sim/engine/pool.h"
#include "sim/engine/stock.h"

typedef struct Catalogue Catalogue;
typedef struct Accrual Accrual;
typedef struct Limits Limits;
typedef struct Shares Shares;
typedef struct Dependencies Dependencies;
typedef struct Preemption Preemption;

enum { MAX_OBSERVERS = 8 };

struct Engine {
    const Site *site;
    const Cluster *cluster;
    EngineOptions options;
    bool shortcuts;
    Time now, origin;
    Time last_priority_tick, next_priority_tick;
    Events events;
    void *scheduler;  /* the policy's state */
    Time wake;        /* when the policy wants to run next, */
    bool wakes_first; /* and whether before or after all else in that second */

    Stock entries, tickets;
    int expected, submitted, live, running, completing; /* counts of jobs */
    int submissions;
    int abandoned_tickets; /* that the policy still has, though their jobs have left the queue */
    Entry *last_reconsidered;
    Time last_end;
    GPtrArray *backlogs; /* of contracts, those that are not empty */

    Allocator *allocator; /* NULL on a pool, as is the ledger */
    Ledger *ledger;
    Pool pool;
    int64_t *licenses_in_use;
    const Partition **partitions; /* as defined now */
    NodeSet *up, *present;        /* in service; part of the cluster */
    int site_version;             /* rises with each change to those */
    Time accounts_modified_at;    /* the last dated change of a QOS or an association */
    GPtrArray *reservations;      /* that are known and not over, by start */
    NodeSet *scratch_up, *scratch_available;
    ClosedCores scratch_closed; /* empty until a reservation holds cores */

    Catalogue *catalogue;
    Limits *limits;
    Accrual *accrual;
    Shares *shares;
    Dependencies *dependencies;
    Preemption *preemption;

    Observer observers[MAX_OBSERVERS];
    int observer_count;
    Counters counters;
    Notes *notes;
};

/* Calls one callback of every observer that has it. */
#define TELL(engine, callback, ...)                                                                \
    do {                                                                                           \
        const Observer *told = (engine)->observers;                                                \
        for (; told < (engine)->observers + (engine)->observer_count; told++)                      \
            if (told->callback)                                                                    \
                told->callback(told->self, (engine)->now, __VA_ARGS__);                            \
    } while (0)
