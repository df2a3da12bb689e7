#include "sim/controller/tres.h"

Tres tres_parse(const char *text)
{
    static const char *const plain[] = {"cpu", "mem", "node", "billing"};
    for (TresKind kind = TRES_CPU; kind <= TRES_BILLING; kind++)
        if (!strcmp(text, plain[kind]))
            return (Tres){kind};
    if (g_str_has_prefix(text, "license/"))
        return (Tres){TRES_LICENSE, intern(strchr(text, '/') + 1)};
    if (!g_str_has_prefix(text, "gres/"))
        return (Tres){TRES_OTHER};
    g_auto(GStrv) parts = g_strsplit(strchr(text, '/') + 1, ":", 2);
    return (Tres){TRES_GRES, intern(parts[0]), parts[0] ? intern(parts[1]) : NULL};
}

WeightedTres *tres_parse_weights(const TresWeight *weights, int count)
{
    WeightedTres *parsed = g_new(WeightedTres, count);
    for (int i = 0; i < count; i++)
        parsed[i] = (WeightedTres){tres_parse(weights[i].tres), weights[i].weight};
    return parsed;
}

static bool counts(const Tres *tres, const char *name, const char *type)
{
    return same_word(tres->name, name) && (!tres->type || same_word(tres->type, type));
}

static int64_t gres_asked(const Tres *tres, const Needs *needs)
{
    int64_t amount = 0;
    for (int i = 0; i < needs->gres_count; i++)
        if (counts(tres, needs->gres[i].name, needs->gres[i].type))
            amount += needs->gres[i].per_job;
    return amount;
}

static int64_t gres_held(const Tres *tres, const Cluster *cluster, const Placement *placement)
{
    int64_t amount = 0;
    if (!placement->grant_count)
        return 0;
    PLACEMENT_EACH (share, placement) {
        const GresUnit *units = cluster->nodes[share->node].kind->units;
        for (int g = share->first_grant; g < share->first_grant + share->grant_count; g++) {
            const GresUnit *unit = &units[placement->grants[g].unit];
            if (!unit->no_consume && counts(tres, unit->name, unit->type))
                amount += placement->grants[g].count;
        }
    }
    return amount;
}

static int64_t licenses_held(const Tres *tres, const TresUse *use)
{
    int64_t amount = 0;
    for (int i = 0; i < use->license_count; i++)
        if (same_word(tres->name, use->licenses[i].name))
            amount += use->licenses[i].count;
    return amount;
}

static int64_t plain_amount(const Tres *tres, const TresUse *use)
{
    switch (tres->kind) {
    case TRES_CPU:
        return use->totals.cpus;
    case TRES_MEM:
        return use->totals.mem_mb;
    case TRES_NODE:
        return use->totals.nodes;
    case TRES_GRES:
        return use->placement ? gres_held(tres, use->cluster, use->placement)
                              : gres_asked(tres, use->needs);
    case TRES_LICENSE:
        return licenses_held(tres, use);
    default:
        return 0;
    }
}

int64_t tres_amount(const Tres *tres, const TresUse *use)
{
    return tres->kind == TRES_BILLING ? (int64_t)tres_billing(use) : plain_amount(tres, use);
}

/* Under MAX_TRES only the highest of a node's own resources is billed. */
static bool only_highest_is_billed(const PrioritySettings *settings, TresKind kind)
{
    if (kind == TRES_GRES && settings->max_tres_gres)
        return false;
    return (settings->max_tres || settings->max_tres_gres) && kind != TRES_LICENSE;
}

typedef struct {
    double sum, highest;
} Bill;

static void add_to_bill(Bill *bill, const Billing *billing, const WeightedTres *item,
                        int64_t amount)
{
    double cost = item->weight * (double)amount;
    if (only_highest_is_billed(billing->settings, item->tres.kind))
        bill->highest = MAX(bill->highest, cost);
    else
        bill->sum += cost;
}

double tres_billing(const TresUse *use)
{
    const Billing *billing = use->billing;
    if (!billing->count)
        return use->totals.cpus;
    Bill bill = {0};
    for (const WeightedTres *item = billing->weights; item < billing->weights + billing->count;
         item++)
        add_to_bill(&bill, billing, item, plain_amount(&item->tres, use));
    return bill.sum + bill.highest;
}

/* Specialised cores do not count, but specialised memory does. */
static int64_t node_capacity(const Tres *tres, const NodeKind *kind)
{
    if (tres->kind != TRES_GRES) {
        TresUse all = {
            .totals = {.nodes = 1, .cpus = kind_usable_cpus(kind), .mem_mb = kind->mem_mb}};
        return plain_amount(tres, &all);
    }
    int64_t amount = 0;
    for (int i = 0; i < kind->unit_count; i++)
        if (counts(tres, kind->units[i].name, kind->units[i].type))
            amount += kind->units[i].count;
    return amount;
}

int64_t tres_capacity(const Tres *tres, const Site *site, const NodeSet *nodes)
{
    int64_t amount = 0;
    NODESET_EACH (node, nodes)
        amount += node_capacity(tres, site->cluster.nodes[node].kind);
    for (int i = 0; tres->kind == TRES_LICENSE && i < site->license_count; i++)
        if (same_word(tres->name, site->licenses[i].name))
            amount += site->licenses[i].count;
    return amount;
}

int64_t tres_billing_capacity(const Billing *billing, const Site *site, const NodeSet *nodes)
{
    if (!billing->count)
        return tres_capacity(&(Tres){TRES_CPU}, site, nodes);
    Bill bill = {0};
    for (const WeightedTres *item = billing->weights; item < billing->weights + billing->count;
         item++)
        add_to_bill(&bill, billing, item, tres_capacity(&item->tres, site, nodes));
    return (int64_t)(bill.sum + bill.highest);
}
