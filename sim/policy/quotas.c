#include "sim/policy/quotas.h"

typedef enum {
    BY_USER,
    BY_ASSOCIATION,
    BY_PARTITION,
    BY_USER_IN_PARTITION,
    HOLDS_BY_PARTITION,
    QUOTA_KINDS
} QuotaKind;

typedef struct {
    uint64_t cycle; /* that the count is of */
    int count;
} Counter;

struct Quotas {
    int partition_count;
    int most[QUOTA_KINDS]; /* 0: any number */
    GArray *counters[QUOTA_KINDS];
    uint64_t cycle;
};

Quotas *quotas_new(const Engine *engine)
{
    const BackfillSettings *settings = &engine->site->backfill;
    Quotas *quotas = g_new(Quotas, 1);
    *quotas = (Quotas){engine->cluster->partition_count,
                       {settings->max_job_user, settings->max_job_assoc, settings->max_job_part,
                        settings->max_job_user_part, settings->job_part_count_reserve}};
    for (int kind = 0; kind < QUOTA_KINDS; kind++)
        quotas->counters[kind] = g_array_new(FALSE, TRUE, sizeof(Counter));
    return quotas;
}

void quotas_free(Quotas *quotas)
{
    for (int kind = 0; kind < QUOTA_KINDS; kind++)
        g_array_unref(quotas->counters[kind]);
    g_free(quotas);
}

void quotas_reset(Quotas *quotas)
{
    quotas->cycle++;
}

static int owner(const Quotas *quotas, QuotaKind kind, const Contract *contract)
{
    if (kind == BY_USER || kind == BY_ASSOCIATION)
        return kind == BY_USER ? contract->user : contract->association_id;
    return contract->partition->index +
           (kind == BY_USER_IN_PARTITION ? contract->user * quotas->partition_count : 0);
}

static int *count_of(Quotas *quotas, QuotaKind kind, const Contract *contract)
{
    guint index = owner(quotas, kind, contract);
    if (index >= quotas->counters[kind]->len)
        g_array_set_size(quotas->counters[kind], index + 1);
    Counter *counter = &g_array_index(quotas->counters[kind], Counter, index);
    if (counter->cycle != quotas->cycle)
        *counter = (Counter){quotas->cycle};
    return &counter->count;
}

bool quotas_are_spent(Quotas *quotas, const Contract *contract)
{
    for (QuotaKind kind = BY_USER; kind < HOLDS_BY_PARTITION; kind++)
        if (quotas->most[kind] && *count_of(quotas, kind, contract) >= quotas->most[kind])
            return true;
    return false;
}

void quotas_take_test(Quotas *quotas, const Contract *contract)
{
    for (QuotaKind kind = BY_USER; kind < HOLDS_BY_PARTITION; kind++)
        if (quotas->most[kind])
            ++*count_of(quotas, kind, contract);
}

bool quotas_take_hold(Quotas *quotas, const Contract *contract)
{
    int most = quotas->most[HOLDS_BY_PARTITION];
    return !most || ++*count_of(quotas, HOLDS_BY_PARTITION, contract) <= most;
}

int quotas_per_user(const Quotas *quotas)
{
    int least = UNLIMITED;
    for (QuotaKind kind = BY_USER; kind < HOLDS_BY_PARTITION; kind++)
        if (quotas->most[kind] && kind != BY_PARTITION)
            least = MIN(least, quotas->most[kind]);
    return least;
}
