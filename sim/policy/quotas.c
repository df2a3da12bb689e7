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
    int most[QUOTA_KINDS];        /* 0: any number */
    QuotaKind kinds[QUOTA_KINDS]; /* of those on tests, the ones that are set */
    int kind_count;
    GArray *counters[QUOTA_KINDS];
    GArray *spent_in; /* by contract: the last cycle in which one of its quotas was found spent */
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
    for (QuotaKind kind = BY_USER; kind < HOLDS_BY_PARTITION; kind++)
        if (quotas->most[kind])
            quotas->kinds[quotas->kind_count++] = kind;
    quotas->spent_in = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    return quotas;
}

void quotas_free(Quotas *quotas)
{
    for (int kind = 0; kind < QUOTA_KINDS; kind++)
        g_array_unref(quotas->counters[kind]);
    g_array_unref(quotas->spent_in);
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

static inline int *count_of(Quotas *quotas, QuotaKind kind, const Contract *contract)
{
    guint index = owner(quotas, kind, contract);
    if (index >= quotas->counters[kind]->len)
        g_array_set_size(quotas->counters[kind], index + 1);
    Counter *counter = &g_array_index(quotas->counters[kind], Counter, index);
    if (counter->cycle != quotas->cycle)
        *counter = (Counter){quotas->cycle};
    return &counter->count;
}

__attribute__((noinline)) static bool find_spent(Quotas *quotas, const Contract *contract)
{
    for (int i = 0; i < quotas->kind_count; i++) {
        if (*count_of(quotas, quotas->kinds[i], contract) >= quotas->most[quotas->kinds[i]]) {
            if (contract->id >= (int)quotas->spent_in->len)
                g_array_set_size(quotas->spent_in, contract->id + 1);
            g_array_index(quotas->spent_in, uint64_t, contract->id) = quotas->cycle;
            return true;
        }
    }
    return false;
}

/* Most of a long queue is shut out, which shows without a look at the jobs themselves. */
bool quotas_are_spent(Quotas *quotas, const Seat *seat)
{
    return (seat->contract < (int)quotas->spent_in->len &&
            g_array_index(quotas->spent_in, uint64_t, seat->contract) == quotas->cycle) ||
           find_spent(quotas, seat->ticket->contract);
}

int quotas_take_test(Quotas *quotas, const Contract *contract)
{
    int least = UNLIMITED;
    for (int i = 0; i < quotas->kind_count; i++) {
        int left =
            quotas->most[quotas->kinds[i]] - (*count_of(quotas, quotas->kinds[i], contract))++;
        least = MIN(least, left);
    }
    return least;
}

bool quotas_take_hold(Quotas *quotas, const Contract *contract)
{
    int most = quotas->most[HOLDS_BY_PARTITION];
    return !most || ++*count_of(quotas, HOLDS_BY_PARTITION, contract) <= most;
}

int quotas_kinds(const Quotas *quotas)
{
    return quotas->kind_count;
}

int quotas_owner(const Quotas *quotas, const Contract *contract)
{
    return owner(quotas, quotas->kinds[0], contract);
}
