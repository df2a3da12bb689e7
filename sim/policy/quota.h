/* How many jobs of each user, association or partition one pass or cycle takes, as under
 * bf_max_job_user. */
#pragma once

#include "sim/controller/policy.h"
#include "sim/policy/id_table.h"

typedef enum {
    IN_ALL,
    PER_USER,
    PER_ASSOCIATION,
    PER_PARTITION,
    PER_USER_AND_PARTITION
} QuotaScope;

typedef struct {
    int most; /* 0: it is not set */
    QuotaScope scope;
    int partition_count; /* only PER_USER_AND_PARTITION needs it */
    IdTable taken;       /* by owner */
} Quota;

/* A number for whom the quota counts the job. */
static inline int quota_owner(const Quota *quota, const JobAssoc *assoc)
{
    if (quota->scope == PER_USER || quota->scope == PER_ASSOCIATION)
        return quota->scope == PER_USER ? assoc->user : assoc->association_id;
    return quota->scope == IN_ALL ? 0
                                  : assoc->user * quota->partition_count + assoc->partition->index;
}

static inline int quota_left(const Quota *quota, const JobAssoc *assoc)
{
    return quota->most - id_table_read(&quota->taken, quota_owner(quota, assoc));
}

/* Counts a job, and returns how many were left before it. */
static inline int quota_take(Quota *quota, const JobAssoc *assoc)
{
    return quota->most - (*id_table_at(&quota->taken, quota_owner(quota, assoc)))++;
}
