/* A limit as it applies to one association. */
#pragma once

#include "sim/controller/limits.h"

/* The usage that one limit counts for one owner: a QOS, an association, a user or an account. */
typedef struct {
    Limit limit;          /* as it is now */
    const Reason *reason; /* names that value */
    char *owner;
    bool of_qos;
    int64_t in_use;
    double due;   /* Σ amount × expected end, in seconds since the run began */
    double spent; /* amount × seconds, decayed until `spent_at` */
    Time spent_at;
    int *jobs_on_node; /* for a limit on nodes, which counts a shared node once */
    NodeSet *nodes;
} LimitUsage;

struct AppliedLimit {
    const Limit *limit; /* the usage's */
    LimitUsage *usage;
    Tres tres;
    int outranked_by; /* how many of the first rules are of a QOS that comes before its owner */
    bool applies;     /* false if it is lifted, or such a QOS sets it; usage counts all the same */
    bool decays;
    bool of_partition; /* it comes from the partition's QOS */
};

struct Limits {
    Controller *ctld;
    GHashTable *usages;
    GPtrArray *reasons;
    GHashTable *dated; /* QOS or association -> GPtrArray of its associations whose limits change */
};

/* Slurm's word for waiting on this limit, for g_free. */
char *limit_reason_name(const Limit *limit, TresKind tres, bool of_qos);
char *limit_describe(const Limit *limit);
