/* The whole state of a run, shared by the controller's files and the policies. */
#pragma once

#include "sim/controller/controller.h"
#include "sim/controller/ledger.h"
#include "sim/controller/pool.h"
#include "sim/engine/events.h"
#include "sim/engine/slab.h"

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
    bool shortcuts;
    Time now, origin;
    Time last_priority_calc, next_priority_calc;
    Events events;
    void *scheduler;  /* the policy's state */
    Time wake;        /* when the policy wants to run next, */
    bool wakes_first; /* and whether before or after all else in that second */

    Slab records, entries;
    int expected, submitted, live, running, completing; /* counts of jobs */
    int submissions;
    int abandoned_entries; /* that the policy still has, though their jobs have left the queue */
    JobRecord *last_reconsidered;
    Time last_end;
    GPtrArray *backlogs; /* of associations, those that are not empty */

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
    FairShare *shares;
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
                told->callback(told->self, (ctld)->now, __VA_ARGS__);                              \
    } while (0)
