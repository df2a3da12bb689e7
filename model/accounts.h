/* Associations and QOS, with their shares and limits: what `sacctmgr dump` holds. */
#pragma once

#include "model/cluster.h"

#define NO_LIMIT INT64_MAX

/* A value that a setting takes during a run, as after `sacctmgr modify`. */
typedef struct {
    Time from;
    int64_t value;
    bool tightened; /* as in Limit */
} DatedValue;

typedef struct {
    const DatedValue *values; /* in order of time */
    int count;
} DatedValues;

/* What a setting is at that time, given its value in the site's files. */
int64_t value_at(int64_t in_files, DatedValues changes, Time time);

/* Whose jobs a limit counts. */
typedef enum {
    SCOPE_GROUP,       /* Grp*: all jobs of the QOS, or of the association and those below it */
    SCOPE_USER,        /* a QOS's Max*PerUser, and an association's MaxJobs and MaxSubmitJobs */
    SCOPE_ACCOUNT,     /* a QOS's Max*PerAccount */
    SCOPE_JOB,         /* MaxTRESPerJob, MaxWall, MaxTRESMinsPerJob */
    SCOPE_NODE,        /* MaxTRESPerNode */
    SCOPE_JOB_MINIMUM, /* MinTRESPerJob */
} LimitScope;

typedef enum {
    MEASURE_TRES,
    MEASURE_TRES_MINUTES,     /* used so far; of one job, count × time limit */
    MEASURE_TRES_RUN_MINUTES, /* still to run */
    MEASURE_JOBS,
    MEASURE_SUBMITTED,
    MEASURE_ACCRUING,
    MEASURE_WALL_MINUTES,
} LimitMeasure;

typedef struct {
    LimitScope scope;
    LimitMeasure measure;
    const char *tres; /* spelt as in TresWeight; NULL for the last four measures */
    int64_t value;    /* memory in MB; NO_LIMIT only if it has `changes` */
    bool tightened;   /* a what-if has added or lowered it */
    DatedValues changes;
} Limit;

/* With the `value` and `tightened` of that time. */
Limit limit_at(const Limit *limit, Time time);

bool limits_are_alike(const Limit *a, const Limit *b); /* in scope, measure and TRES */

typedef struct {
    const char *name;
    int priority;
    DatedValues priority_changes;
    double usage_factor;
    const Limit *limits;
    int limit_count;
    const char *const *preempts; /* NULL-terminated, never NULL */
    PreemptMode preempt_mode;
    int grace_time_s, preempt_exempt_time_s;
    bool deny_on_limit, over_part_qos, no_reserve, no_decay, requires_reservation;
    bool overrides_time_limit, overrides_max_nodes, overrides_min_nodes; /* Flags=Partition* */
} Qos;

/* An account, or a user within one. */
typedef struct Association {
    const char *account;
    const char *user;                 /* NULL for the account itself */
    const char *partition;            /* NULL unless it holds for one partition only */
    const struct Association *parent; /* NULL for root */
    int shares;
    bool shares_parent; /* Fairshare=parent */
    bool is_default;    /* the user's DefaultAccount */
    int priority;       /* inherited */
    DatedValues share_changes, priority_changes;
    /* Its own Grp* limits, and the others whether its own or inherited. */
    const Limit *limits;
    int limit_count;
    const char *const *qos;  /* inherited; NULL-terminated, never NULL */
    const char *default_qos; /* inherited; or NULL */
    double raw_usage;        /* RawUsage from `sshare` when the run begins */
} Association;

/* Without associations, whichever accounts and QOS jobs name exist, equal and unlimited. */
typedef struct {
    const Association *associations; /* root first, and each parent before its children */
    int association_count;
    const Qos *qos;
    int qos_count;
    bool enforce_associations, enforce_limits, enforce_qos, enforce_safe;
    /* AccountingStorageTRES, with cpu, mem, node and billing. Limits on others do nothing. */
    const char *const *tracked_tres;
} Accounts;

const Qos *accounts_find_qos(const Accounts *accounts, const char *name); /* or NULL */
