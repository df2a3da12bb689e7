/* The future as a policy plans it: running jobs last until their time limits, and pending jobs have
 * backfill reservations. On a pool a reservation takes processors, and on a cluster whole nodes. */
#pragma once

#include "sim/controller/lookahead.h"

/* When and where a job could start. */
typedef struct {
    Time start; /* TIME_NEVER if it fits nowhere within the window */
    /* On a cluster, until the plan is asked again: the nodes that it would take and, if it starts
     * now, all that were open to it. */
    NodeSet *nodes, *open;
} Slot;

typedef struct {
    Time start, end;
} TimeSpan;

typedef struct {
    const JobRecord *record; /* NULL once cancelled */
    Time start;
    TimeSpan span;  /* rounded outwards */
    NodeSet *nodes; /* NULL on a pool */
    int cpus;
    int next_unused; /* once cancelled: the number of another such, or -1 */
} BackfillReservation;

/* A job cannot start now if it asks for more than `cpus`, or for more than `lasting_cpus` for
 * longer than `brief_s`. */
typedef struct {
    int cpus, lasting_cpus;
    Time brief_s;
} SizeBound;

typedef struct {
    int resolution_s, window_s; /* as bf_resolution and bf_window */
    int margin_s;               /* a job must end this long before a reservation begins */
} PlanRules;

typedef struct StartPlan StartPlan;

/* What differs between a pool and a cluster. The plain versions are in plan_pool.c and
 * plan_cluster.c; shortcuts/indexed_plan.c has a faster one for a cluster. */
typedef struct {
    /* The earliest slot from `from` on that disturbs no reservation. */
    Slot (*find)(StartPlan *plan, const QueueEntry *entry, Time from);
    /* Whether at some time enough nodes are unreserved to test the job on, with room or not. */
    bool (*is_ever_tested)(StartPlan *plan, const QueueEntry *entry);
    /* The job's `planned_s` if enough is free and unreserved now. Otherwise less, and no job of its
     * shape that lasts longer than that can start. */
    int (*longest_start)(StartPlan *plan, const QueueEntry *entry);
    /* Starts the job now, if it can without disturbing a reservation. */
    StartResult (*start)(StartPlan *plan, QueueEntry *entry, Starter starter);
    /* The reservation with this number is made (1) or cancelled (-1); all are dropped. */
    void (*enter)(StartPlan *plan, int number, int sign);
    void (*clear)(StartPlan *plan);
    /* The rest may be NULL: to free the implementation's members, and quick answers for the
     * shortcuts. */
    void (*free)(StartPlan *plan);
    bool (*is_always_tested)(StartPlan *plan, const QueueEntry *entry);
    SizeBound (*bound)(StartPlan *plan);
} PlanOps;

/* The first member of each implementation's struct. */
struct StartPlan {
    PlanOps ops;
    Controller *ctld;
    PlanRules rules;
    Time horizon; /* the window's end; what lasts until then is never released */
    BackfillReservation *reservations; /* by number */
    int count, capacity, live, first_unused, announced;
    GHashTable *edges; /* the times at which the first `edges_counted` begin or end */
    int edges_counted;
};

/* Without shortcuts, on whichever machine the controller has; and on a pool. */
StartPlan *plan_new_plain(Controller *ctld, PlanRules rules);
StartPlan *plan_new_for_pool(Controller *ctld, PlanRules rules);

/* For an implementation whose own members are ready. Returns `plan`. */
StartPlan *plan_init(StartPlan *plan, const PlanOps *ops, Controller *ctld, PlanRules rules);
void plan_close(StartPlan *plan);

/* Returns a number for plan_cancel. */
int plan_reserve(StartPlan *plan, const QueueEntry *entry, const Slot *slot);
void plan_cancel(StartPlan *plan, int number);

/* Reserves a running job's nodes until its expected end. */
void plan_reserve_running(StartPlan *plan, const JobRecord *record);

/* Drops all reservations; the window then begins now. */
void plan_clear(StartPlan *plan);

/* Tells the observers of the reservations made since it last did. */
void plan_announce(StartPlan *plan);

/* Whether the reservations cut the window into that many time slices or more. */
bool plan_has_slices(StartPlan *plan, int slices);

/* Starts a job with --time-min on nodes that are reserved from `until`, for as long as it can. */
StartResult plan_start_shortened(StartPlan *plan, QueueEntry *entry, const NodeSet *nodes,
                                 Starter starter, Time until);
