/* The engine's records of a live job, and what many jobs share. */
#pragma once

#include "sim/engine/reasons.h"
#include "sim/engine/tres.h"

typedef struct Entry Entry;
typedef struct Ticket Ticket;
typedef struct Rule Rule;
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
} Shape;

/* One user's jobs under one account and QOS in one partition. */
typedef struct {
    const Partition *partition;
    const char *account, *qos_name;
    const Association *association; /* or NULL */
    const Qos *qos, *partition_qos; /* or NULL */
    int id;                         /* counts contracts from 0 */
    int user, association_id;       /* each counts from 1 */
    Refusal refusal;                /* why the controller takes no such job */
    bool admitted_to_partition;     /* by its Allow and Deny lists */
    bool was_shut_out;              /* by those lists, before a what-if tightened them */
    Billing billing;
    ShareNode *share;
    Rule *rules;
    int rule_count;
    int max_nodes, max_time_s; /* of one job, from limits; or UNLIMITED */
    bool time_is_tightened;    /* a what-if has lowered that time */
    GQueue *backlog;           /* of Entry */
} Contract;

/* What the controller makes of a job's terms. */
typedef struct {
    const Terms *terms;
    Refusal refusal;      /* */
    GPtrArray *contracts; /* one for each partition, higher tiers first */
    LicenseUse *licenses;
    int license_count;
    char *unknown_license; /* the first that the site lacks; or NULL */
} Standing;

/* The tasks of an array. */
typedef struct {
    int live, running, throttle;
    Time reopened; /* when a task last ended while the throttle held the others */
} TaskArray;

/* A job's place in the queue of one partition. Tasks of an array that wait side by side share
 * their tickets, which pass from each task to the next. */
struct Ticket {
    Entry *entry; /* NULL once it has left the queue */
    Shape *shape;
    const Contract *contract;
    int limit_s;
    int span_s; /* how long plans take it to last: its --time-min if any, and at most a year */
    int option; /* which of the job's partitions */
    const Reservation *reservation; /* in which it would run; or NULL */
    Ticket *next;                   /* the same job in another partition */
    /* The policy's own. */
    uint64_t rank;
    int sequence;
    uint32_t priority;
    double fixed_priority;
    Time accrues_from, promised_start;
    int hold; /* in the plan; or -1 */
};

typedef enum {
    PHASE_GONE,
    PHASE_OUTSIDE, /* pending, but not eligible */
    PHASE_QUEUED,
    PHASE_FOLLOWING, /* queued behind another task's tickets, or its first component's */
    PHASE_RUNNING,
    PHASE_SUSPENDED,
    PHASE_COMPLETING,
} Phase;

struct Entry {
    JobRun run; /* first, so that a JobRun leads back here */
    /* Backfill reads these of each job in each cycle, so they lie side by side. */
    const Standing *standing;
    TaskArray *array;
    Entry *next_task;      /* of those that share tickets */
    Entry *next_component; /* of a heterogeneous job; the first holds the queue place */
    uint64_t promised_in;  /* the last backfill cycle that held nodes for it */
    bool immediate, held_by_obstacle, keeps_eligible_time, accruing, to_requeue, being_preempted;
    Phase phase;
    int submission; /* counts them from 0; the same for all tasks of an array */
    Ticket *tickets;
    const Contract *submitted_under; /* whose limits count it as submitted; or NULL */
    const Reason *barrier;           /* why it has no ticket */
    Entry *previous_task;
    Entry *first_component; /* of a later one, while they are pending */
    Time accrues_from;
    GSequenceIter *accrual_place; /* while it waits for its turn to gain age */
    GList in_backlog;
    Dependency *dependency;
    const EarlierAttempt *earlier; /* the one that it runs now or next; NULL for its last */
    int setbacks;                  /* how often preemption or an outage has requeued it */
    Time not_before;
    Time preempts_until; /* its victims have until then to leave */
    uint64_t awaited_event, give_up_event, recorded_start_event;
    uint64_t told_blocked_at; /* a version of the ledger */
    /* From its start. */
    const Contract *contract;
    const Shape *shape;
    AllocatedJob tenant;
    JobState outcome;
    Time expected_end, real_end, suspended_at;
    double billing;
    Time billed_from;
    ReasonLog reasons;
    /* Not cleared when the record is reused. */
    Placement pool_placement;
    NodeShare pool_share;
};

/* What the ticket's job asks for or, given a placement, would hold. */
static inline Holding ticket_holding(const Cluster *cluster, const Ticket *ticket,
                                     const Placement *placement)
{
    const Standing *standing = ticket->entry->standing;
    const Needs *needs = ticket->shape->needs;
    return (Holding){
        .totals = placement ? placement_totals(cluster, placement) : needs->requested,
        .cluster = cluster,
        .needs = needs,
        .placement = placement,
        .licenses = standing->licenses,
        .license_count = standing->license_count,
        .billing = &ticket->contract->billing,
    };
}

/* What a job that has started holds. */
static inline Holding entry_holding(const Cluster *cluster, const Entry *entry)
{
    return (Holding){
        .totals = entry->run.totals,
        .cluster = cluster,
        .needs = entry->shape->needs,
        .placement = entry->tenant.placement,
        .licenses = entry->standing->licenses,
        .license_count = entry->standing->license_count,
        .billing = &entry->contract->billing,
    };
}

/* Of the attempt that it runs now or next. */
static inline int entry_runtime_s(const Entry *entry)
{
    return entry->earlier ? entry->earlier->runtime_s : entry->run.job->runtime_s;
}

/* A job that a magnetic reservation attracts has a further ticket for it, after its own. */
static inline bool ticket_is_magnetic(const Ticket *ticket)
{
    return ticket->reservation && ticket->reservation != ticket->entry->run.reservation;
}

/* The job itself or, of components that wait together, the first. */
static inline Entry *entry_leader(Entry *entry)
{
    return entry->first_component ? entry->first_component : entry;
}

/* The one whose limits on submissions count the job. */
static inline const Contract *first_contract(const Entry *entry)
{
    return entry->standing->contracts->pdata[0];
}

static inline void entry_set_reason(Entry *entry, Time now, const Reason *reason)
{
    entry->run.reason = reason;
    reason_log_set(&entry->reasons, now, reason);
}
