/* The future as a policy sees it: running jobs last until their time limits, and pending jobs may
 * hold what they are promised. A pool holds processors, a cluster whole nodes. */
#pragma once

#include "sim/controller/start.h"

typedef struct {
    Time start; /* TIME_NEVER if it fits nowhere within the plan's window */
    /* On a cluster, until the plan is asked again: the nodes that it would take, and, if it starts
     * now, all that were open to it. */
    NodeSet *nodes, *open;
} Slot;

/* A job cannot start now if it asks for more than `cpus`, or for more than `lasting_cpus` for
 * longer than `brief_s`. */
typedef struct {
    int cpus, lasting_cpus;
    Time brief_s;
} SizeBound;

typedef struct Plan Plan;

struct Plan {
    void (*free)(Plan *plan);
    /* The earliest slot from `from` on that disturbs no hold. */
    Slot (*find)(Plan *plan, const QueueEntry *entry, Time from);
    /* The job's span if it may be able to start now. Otherwise less, and no job of its shape that
     * lasts longer than that can start; more holds or starts do not change this. */
    int (*longest_start)(Plan *plan, const QueueEntry *entry);
    /* Whether at some time enough nodes are open to try it on, with room or not. */
    bool (*is_ever_tried)(Plan *plan, const QueueEntry *entry);
    /* Whether that is so whatever is held. */
    bool (*is_always_tried)(Plan *plan, const QueueEntry *entry);
    StartResult (*start)(Plan *plan, QueueEntry *entry, Starter starter);
    /* Returns a number for `drop`. */
    int (*hold)(Plan *plan, const QueueEntry *entry, const Slot *slot);
    void (*drop)(Plan *plan, int hold);
    /* Reserves a running job's nodes until its expected end. It is not announced. */
    void (*reserve_running)(Plan *plan, const JobRecord *record);
    /* Drops all holds; the window then begins now. */
    void (*clear)(Plan *plan);
    /* Tells observers of the holds that came since it last did, or with `over` that none is left.
     */
    void (*announce)(Plan *plan, bool over);
    SizeBound (*bound)(Plan *plan);
    /* Whether the holds cut the window into that many stretches or more. */
    bool (*is_crowded)(Plan *plan, int stretches);
};

/* Holds are rounded outwards to `resolution_s`, and none begins after `window_s`. */
Plan *plan_new_for_run(Controller *ctld, int resolution_s, int window_s);
Plan *plan_new_for_pool(Controller *ctld, int window_s);

static inline bool plan_could_start(Plan *plan, const QueueEntry *entry)
{
    return plan->longest_start(plan, entry) >= entry->span_s;
}
