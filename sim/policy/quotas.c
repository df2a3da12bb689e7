#include "sim/policy/quotas.h"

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
        slate_clear(&quotas->on_tests[i].taken);
    slate_clear(&quotas->on_holds.taken);
    slate_clear(&quotas->spent);
}

void quotas_reset(Quotas *quotas)
{
    for (int i = 0; i < quotas->count; i++)
        slate_wipe(&quotas->on_tests[i].taken);
    slate_wipe(&quotas->on_holds.taken);
    slate_wipe(&quotas->spent);
}

static int owner(const Quotas *quotas, const Quota *quota, const Contract *contract)
{
    if (quota->kind == BY_USER || quota->kind == BY_ASSOCIATION)
        return quota->kind == BY_USER ? contract->user : contract->association_id;
    return contract->partition->index +
           (quota->kind == BY_USER_IN_PARTITION ? contract->user * quotas->partition_count : 0);
}

/* Returns how many were left. */
static inline int take(const Quotas *quotas, Quota *quota, const Contract *contract)
{
    return quota->most - (*slate_at(&quota->taken, owner(quotas, quota, contract)))++;
}

bool quotas_find_spent(Quotas *quotas, const Contract *contract)
{
    for (const Quota *quota = quotas->on_tests; quota < quotas->on_tests + quotas->count; quota++) {
        if (slate_read(&quota->taken, owner(quotas, quota, contract)) >= quota->most) {
            *slate_at(&quotas->spent, contract->id) = true;
            return true;
        }
    }
    return false;
}

int quotas_take_test(Quotas *quotas, const Contract *contract)
{
    int least = UNLIMITED;
    for (int i = 0; i < quotas->count; i++) {
        int left = take(quotas, &quotas->on_tests[i], contract);
        least = MIN(least, left);
    }
    return least;
}

bool quotas_take_hold(Quotas *quotas, const Contract *contract)
{
    return !quotas->on_holds.most || take(quotas, &quotas->on_holds, contract) > 0;
}

int quotas_owner(const Quotas *quotas, const Contract *contract)
{
    return owner(quotas, quotas->on_tests, contract);
}
