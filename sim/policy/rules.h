/* A limit as it applies to one contract. */
#pragma once

#include "sim/policy/limits.h"

/* The usage that one limit counts for one owner: a QOS, an association, a user or an account. */
typedef struct {
    Reason reason;
    int64_t in_use;
    double due;   /* Σ amount × expected end, in seconds since the run began */
    double spent; /* amount × seconds, decayed until `spent_at` */
    Time spent_at;
    int *jobs_on_node; /* for a limit on nodes, which counts a shared node once */
    NodeSet *nodes;
} Tally;

struct Rule {
    const Limit *limit;
    Tally *tally;
    Tres tres;
    bool binds; /* false if a QOS overrides it; usage counts all the same */
    bool decays;
    bool of_partition; /* it comes from the partition's QOS */
};

struct Limits {
    Engine *engine;
    GHashTable *tallies;
    bool fade;
};

/* Slurm's word for waiting on this limit, for g_free. */
char *limit_reason_name(const Limit *limit, TresKind tres, bool of_qos);
char *limit_describe(const Limit *limit);
