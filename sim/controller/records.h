/* The controller's records of a live job, and what many jobs share. */
#pragma once

#include "sim/controller/reasons.h"
#include "sim/controller/tres.h"

typedef struct JobRecord JobRecord;
typedef struct QueueEntry QueueEntry;
typedef struct AppliedLimit AppliedLimit;
typedef struct ShareNode ShareNode;
typedef struct Dependency Dependency;

/* One request in one partition. */
typedef struct {
    const Request *request;
    const Partition *partition;
    const Demand *demand; /* NULL on a pool, or if `refusal` says why */
    const Needs *needs;
    Refusal refusal;    /* why not even the empty partition takes it */
    Placement *typical; /* where it would go in the empty partition, once that has been asked */
    Totals typical_totals;
    int id; /* counts shapes from 0 */
    struct {
        uint64_t version; /* of the ledger */
        NodeSet *available;
        int user, max_nodes;
        AllocVerdict verdict;
    } last_refusal;
} RequestShape;

/* One user's jobs under one account and QOS in one partition. */
typedef struct {
    const Partition *partition;
    const char *account, *qos_name;
    const Association *association; /* or NULL */
    const Qos *qos, *partition_qos; /* or NULL */
    int id;                         /* counts these records from 0 */
    int user, association_id;       /* each counts from 1 */
    Refusal refusal;                /* why the controller takes no such job */
    bool admitted_to_partition;     /* by its Allow and Deny lists */
    bool was_denied;                /* by those lists, before a what-if tightened them */
    Billing billing;
    ShareNode *share;
    AppliedLimit *rules;
    int rule_count;
    int max_nodes, max_time_s; /* of one job, from limits; or UNLIMITED */
    bool time_is_tightened;    /* a what-if has lowered that time */
    GQueue *backlog;           /* of JobRecord */
} JobAssoc;

/* The partitions, account, QOS and licences that a job names, looked up on this site. */
typedef struct {
    const Terms *terms;
    Refusal refusal;
    GPtrArray *assocs; /* one for each partition, higher tiers first */
    LicenseUse *licenses;
    int license_count;
    char *unknown_license; /* the first that the site lacks; or NULL */
} ResolvedTerms;

/* The tasks of an array. */
typedef struct {
    int live, running, throttle;
    Time reopened; /* when a task last ended while the throttle blocked the others */
} TaskArray;

/* A job's place in the queue of one partition. Tasks of an array that wait side by side share
 * their queue entries, which pass from each task to the next. */
struct QueueEntry {
    JobRecord *record; /* NULL once it has left the queue */
    RequestShape *shape;
    const JobAssoc *assoc;
    int limit_s;
    int planned_s; /* how long a plan takes it to last: its --time-min if any, and at most a year */
    int option;    /* which of the job's partitions */
    const Reservation *reservation; /* in which it would run; or NULL */
    QueueEntry *next;               /* the same job in another partition */
    int sequence;                   /* of the job for which it was made */
    uint32_t priority;              /* this and the rest only under a policy that `uses_priority` */
    uint64_t rank; /* higher comes first: in a reservation, then PriorityTier, then priority */
    double fixed_priority; /* all factors but age and fair-share */
    Time accrues_from;     /* the job gains age from then */
};

typedef enum {
    PHASE_GONE,
    PHASE_INELIGIBLE, /* pending, but not eligible */
    PHASE_QUEUED,
    PHASE_FOLLOWING, /* queued behind another task's queue entries, or its first component's */
    PHASE_RUNNING,
    PHASE_SUSPENDED,
    PHASE_COMPLETING,
} Phase;

struct JobRecord {
    JobRun run; /* first, so that a JobRun leads back here */
    const ResolvedTerms *resolved;
    TaskArray *array;
    JobRecord *next_task;      /* of those that share queue entries */
    JobRecord *next_component; /* of a heterogeneous job; only the first is in the queue */
    bool immediate, keeps_eligible_time, accruing, to_requeue, being_preempted;
    Phase phase;
    int submission; /* counts them from 0; the same for all tasks of an array */
    QueueEntry *entries;
    const JobAssoc *submitted_under; /* whose limits count it as submitted; or NULL */
    const Reason *partition_reason;  /* why it has no queue entry */
    JobRecord *previous_task;
    JobRecord *first_component; /* of a later one, while they are pending */
    Time accrues_from;
    GSequenceIter *accrual_place; /* while it waits for its turn to gain age */
    GList in_backlog;
    Dependency *dependency;
    const EarlierAttempt *earlier; /* the one that it runs now or next; NULL for its last */
    int forced_requeues;           /* how often preemption or an outage has requeued it */
    Time not_before;
    Time preempts_until; /* its victims have until then to leave */
    uint64_t awaited_event, give_up_event, recorded_start_event;
    uint64_t told_blocked_at; /* a version of the ledger */
    /* From its start. */
    const JobAssoc *assoc;
    const RequestShape *shape;
    AllocatedJob allocated;
    JobState outcome;
    Time expected_end, real_end, suspended_at;
    double billing;
    Time billed_from;
    ReasonLog reasons;
    /* Not cleared when the record is reused. */
    Placement pool_placement;
    NodeShare pool_share;
};

/* What the queue entry's job asks for or, given a placement, would hold. */
static inline TresUse entry_tres_use(const Cluster *cluster, const QueueEntry *entry,
                                     const Placement *placement)
{
    const ResolvedTerms *resolved = entry->record->resolved;
    const Needs *needs = entry->shape->needs;
    return (TresUse){
        .totals = placement ? placement_totals(cluster, placement) : needs->requested,
        .cluster = cluster,
        .needs = needs,
        .placement = placement,
        .licenses = resolved->licenses,
        .license_count = resolved->license_count,
        .billing = &entry->assoc->billing,
    };
}

/* What a job that has started holds. */
static inline TresUse record_tres_use(const Cluster *cluster, const JobRecord *record)
{
    return (TresUse){
        .totals = record->run.totals,
        .cluster = cluster,
        .needs = record->shape->needs,
        .placement = record->allocated.placement,
        .licenses = record->resolved->licenses,
        .license_count = record->resolved->license_count,
        .billing = &record->assoc->billing,
    };
}

/* Of the attempt that it runs now or next. */
static inline int record_runtime_s(const JobRecord *record)
{
    return record->earlier ? record->earlier->runtime_s : record->run.job->runtime_s;
}

/* A job that a magnetic reservation attracts has a further queue entry for it, after its own. */
static inline bool entry_is_magnetic(const QueueEntry *entry)
{
    return entry->reservation && entry->reservation != entry->record->run.reservation;
}

/* The job itself or, of components that wait together, the first. */
static inline JobRecord *record_leader(JobRecord *record)
{
    return record->first_component ? record->first_component : record;
}

/* The one whose limits on submissions count the job. */
static inline const JobAssoc *first_assoc(const JobRecord *record)
{
    return record->resolved->assocs->pdata[0];
}

/* Whether a queued job's pending reason is something other than the jobs ahead of it. */
static inline bool record_is_blocked(const JobRecord *record)
{
    return record->run.reason->cause != CAUSE_QUEUE && record->run.reason->cause != CAUSE_SCHEDULER;
}
