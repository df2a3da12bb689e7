/* Which limits a job falls under, and what the running jobs hold against each. */
#pragma once

#include "model/run.h"

/* Of other TRES, such as billing, no job is seen to hold any. */
typedef enum {
    RESOURCE_NONE,
    RESOURCE_CPU,
    RESOURCE_MEM,
    RESOURCE_NODE,
    RESOURCE_GRES,
    RESOURCE_LICENSE
} Resource;

/* What the jobs under one limit hold together. */
typedef struct {
    const Limit *limit;
    const void *owner; /* the QOS or association */
    const char *whose; /* the user or account, if the limit counts each apart; else "" */
    Resource resource;
    const char *name, *type; /* of a GRES or a licence; interned */
    int64_t held;
    int *jobs_on_node; /* for a limit on nodes, which counts a shared node once */
} LimitCounter;

typedef struct {
    LimitCounter *counter;
    const char *owner_name;
    guint outranked_by; /* how many of the first bounds are of a QOS that comes before its owner */
    int64_t most;       /* now; NO_LIMIT if lifted, or if such a QOS sets the same limit */
} LimitInForce;

/* The limits over the jobs of one association, QOS and partition. */
typedef struct {
    const Association *association;
    const Qos *qos;
    const Partition *partition;
    const Qos *partition_qos;
    GArray *bounds;   /* of LimitInForce */
    Time modified_at; /* of the Usage, when the bounds were set */
} JobLimits;

typedef struct {
    const Site *site;
    GHashTable *job_limits, *counters; /* sets */
    int64_t *licenses;                 /* in use, by index */
    bool with_submit_limits;           /* which the checker does not judge */
    Time modified_at;                  /* the last dated change of a QOS or an association */
} Usage;

Usage *usage_new(const Site *site);
void usage_free(Usage *usage);

const JobLimits *usage_limits(Usage *usage, const JobRun *run);
