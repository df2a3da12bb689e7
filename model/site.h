/* All that a run knows of a site apart from its jobs. It never changes once read. */
#pragma once

#include "model/accounts.h"
#include "model/cluster.h"
#include "model/notes.h"
#include "model/reservation.h"
#include "model/settings.h"

typedef struct {
    const char *name;
    int64_t count;
} License;

/* An outage beginning or ending, nodes arriving or leaving, a partition being redefined, or a QOS
 * or an association being modified. Of the pointers, one is set. */
typedef struct {
    Time time;
    const Partition *partition; /* takes the place of the one with its index */
    NodeSet *nodes;             /* these nodes */
    NodeState state;            /* enter this state */
    /* The DatedValues of these tell what changes. An account's reach those below it. */
    const Qos *qos;
    const Association *association;
} SiteChange;

typedef struct SiteStorage SiteStorage;

typedef struct {
    Cluster cluster;
    Accounts accounts;
    SchedulerSettings scheduler;
    BackfillSettings backfill;
    PrioritySettings priority;
    PreemptSettings preempt;
    const License *licenses;
    int license_count;
    const Reservation *reservations; /* their periods, by name and then by start */
    int reservation_count;
    const SiteChange *changes; /* in order of time */
    int change_count;
    const char *release; /* of its Slurm, "24.11.5", where a dump names it; else NULL */
    Notes *notes;
    SiteStorage *storage; /* owns what the pointers above lead to */
} Site;

/* One way in which two sites differ. */
typedef struct {
    char *setting;   /* "partition.gpu.MaxTime", or a whole thing such as "node.gpu[21-24]" */
    char *values[2]; /* NULL in the site that lacks it */
} Difference;
