/* How many jobs of one user, association or partition a backfill cycle looks at: bf_max_job_user
 * and its kin, and bf_job_part_count_reserve. */
#pragma once

#include "sim/policy/id_table.h"
#include "sim/policy/queue.h"

typedef enum { BY_USER, BY_ASSOCIATION, BY_PARTITION, BY_USER_IN_PARTITION, QUOTA_KINDS } QuotaKind;

typedef struct {
    QuotaKind kind;
    int most;
    IdTable taken; /* by owner */
} Quota;

typedef struct {
    Quota on_tests[QUOTA_KINDS]; /* those that are set */
    int count;
    Quota on_holds;
    IdTable spent; /* by association: whether one on its tests is known to be */
    int partition_count;
} Quotas;

void quotas_init(Quotas *quotas, const Site *site);
void quotas_clear(Quotas *quotas);

/* A cycle begins. */
void quotas_reset(Quotas *quotas);

bool quotas_find_spent(Quotas *quotas, const JobAssoc *assoc);

/* Most of a long queue is shut out, which shows without a look at the jobs themselves. */
static inline bool quotas_are_spent(Quotas *quotas, const QueueRow *row)
{
    return id_table_read(&quotas->spent, row->assoc) ||
           (quotas->count && quotas_find_spent(quotas, row->entry->assoc));
}

/* Returns how many were left, this one included; or UNLIMITED. */
int quotas_take_test(Quotas *quotas, const JobAssoc *assoc);

/* False if the partition has had its holds. */
bool quotas_take_hold(Quotas *quotas, const JobAssoc *assoc);

/* A number for whom the first quota counts the job. */
int quotas_owner(const Quotas *quotas, const JobAssoc *assoc);
