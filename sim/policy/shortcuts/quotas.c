#include "sim/policy/shortcuts/quotas.h"

void quotas_init(Quotas *quotas, const Site *site)
{
    const BackfillSettings *settings = &site->backfill;
    const int most[QUOTA_KINDS] = {settings->max_job_user, settings->max_job_assoc,
                                   settings->max_job_part, settings->max_job_user_part};
    *quotas = (Quotas){.on_holds = {BY_PARTITION, settings->job_part_count_reserve},
                       .partition_count = site->cluster.partition_count};
    for (QuotaKind kind = BY_USER; kind < QUOTA_KINDS; kind++)
        if (most[kind])
            quotas->on_tests[quotas->count++] = (Quota){kind, most[kind]};
}

void quotas_clear(Quotas *quotas)
{
    for (int i = 0; i < quotas->count; i++)
        id_table_clear(&quotas->on_tests[i].taken);
    id_table_clear(&quotas->on_holds.taken);
    id_table_clear(&quotas->spent);
}

void quotas_reset(Quotas *quotas)
{
    for (int i = 0; i < quotas->count; i++)
        id_table_reset(&quotas->on_tests[i].taken);
    id_table_reset(&quotas->on_holds.taken);
    id_table_reset(&quotas->spent);
}

static int owner(const Quotas *quotas, const Quota *quota, const JobAssoc *assoc)
{
    if (quota->kind == BY_USER || quota->kind == BY_ASSOCIATION)
        return quota->kind == BY_USER ? assoc->user : assoc->association_id;
    return assoc->partition->index +
           (quota->kind == BY_USER_IN_PARTITION ? assoc->user * quotas->partition_count : 0);
}

/* Returns how many were left. */
static inline int take(const Quotas *quotas, Quota *quota, const JobAssoc *assoc)
{
    return quota->most - (*id_table_at(&quota->taken, owner(quotas, quota, assoc)))++;
}

bool quotas_find_spent(Quotas *quotas, const JobAssoc *assoc)
{
    for (const Quota *quota = quotas->on_tests; quota < quotas->on_tests + quotas->count; quota++) {
        if (id_table_read(&quota->taken, owner(quotas, quota, assoc)) >= quota->most) {
            *id_table_at(&quotas->spent, assoc->id) = true;
            return true;
        }
    }
    return false;
}

int quotas_take_test(Quotas *quotas, const JobAssoc *assoc)
{
    int least = UNLIMITED;
    for (int i = 0; i < quotas->count; i++) {
        int left = take(quotas, &quotas->on_tests[i], assoc);
        least = MIN(least, left);
    }
    return least;
}

bool quotas_take_hold(Quotas *quotas, const JobAssoc *assoc)
{
    return !quotas->on_holds.most || take(quotas, &quotas->on_holds, assoc) > 0;
}

int quotas_owner(const Quotas *quotas, const JobAssoc *assoc)
{
    return owner(quotas, quotas->on_tests, assoc);
}
