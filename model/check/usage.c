#include "model/check/usage.h"

static guint meter_hash(const void *key)
{
    const Meter *meter = key;
    return g_direct_hash(meter->limit) + 31 * g_direct_hash(meter->owner) +
           g_str_hash(meter->whose);
}

static gboolean meter_equal(const void *a, const void *b)
{
    const Meter *first = a, *second = b;
    return first->limit == second->limit && first->owner == second->owner &&
           g_str_equal(first->whose, second->whose);
}

static void meter_free(void *meter)
{
    g_free(((Meter *)meter)->jobs_on_node);
    g_free(meter);
}

static guint regime_hash(const void *key)
{
    const Regime *regime = key;
    return g_direct_hash(regime->association) + 31 * g_direct_hash(regime->qos) +
           regime->partition->index;
}

static gboolean regime_equal(const void *a, const void *b)
{
    const Regime *first = a, *second = b;
    return first->association == second->association && first->qos == second->qos &&
           first->partition == second->partition;
}

static void regime_free(void *regime)
{
    g_array_unref(((Regime *)regime)->bounds);
    g_free(regime);
}

Usage *usage_new(const Site *site)
{
    Usage *usage = g_new(Usage, 1);
    *usage = (Usage){site, g_hash_table_new_full(regime_hash, regime_equal, regime_free, NULL),
                     g_hash_table_new_full(meter_hash, meter_equal, meter_free, NULL),
                     g_new0(int64_t, site->license_count), .modified_at = INT64_MIN};
    return usage;
}

void usage_free(Usage *usage)
{
    g_hash_table_unref(usage->regimes);
    g_hash_table_unref(usage->meters);
    g_free(usage->licenses);
    g_free(usage);
}

/* Limits on time used or on jobs in the queue say nothing of what is allocated. */
static bool is_checked(const Accounts *accounts, const Limit *limit)
{
    if (limit->measure == MEASURE_TRES)
        return limit->scope != SCOPE_JOB_MINIMUM &&
               g_strv_contains(accounts->tracked_tres, limit->tres);
    return limit->measure == MEASURE_JOBS ||
           (limit->measure == MEASURE_WALL_MINUTES && limit->scope == SCOPE_JOB);
}

static bool is_overridden(const Regime *regime, const Bound *bound)
{
    for (guint i = 0; i < bound->outranked_by; i++) {
        const Bound *other = &g_array_index(regime->bounds, Bound, i);
        if (other->most != NO_LIMIT && limits_are_alike(other->meter->limit, bound->meter->limit))
            return true;
    }
    return false;
}

static void update_bounds(Regime *regime, Time time)
{
    regime->modified_at = time;
    for (guint i = 0; i < regime->bounds->len; i++) {
        Bound *bound = &g_array_index(regime->bounds, Bound, i);
        bound->most =
            is_overridden(regime, bound) ? NO_LIMIT : limit_at(bound->meter->limit, time).value;
    }
}

/* "cpu", "gres/gpu:a100" or "license/solver". */
static void read_tres(Meter *meter)
{
    static const char *const names[] = {"", "cpu", "mem", "node", "gres", "license"};
    g_auto(GStrv) parts = g_strsplit_set(meter->limit->tres ? meter->limit->tres : "", "/:", 3);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_strcmp0(parts[0], names[i]) == 0)
            meter->resource = i;
    meter->name = parts[0] ? intern(parts[1]) : NULL;
    meter->type = meter->name ? intern(parts[2]) : NULL;
    if (meter->resource >= RESOURCE_GRES && !meter->name)
        meter->resource = RESOURCE_NONE;
}

static void add_bound(Usage *usage, Regime *regime, Meter key, const char *owner_name,
                      guint qos_bounds)
{
    if (!is_checked(&usage->site->accounts, key.limit) &&
        !(usage->with_submit_limits && key.limit->measure == MEASURE_SUBMITTED))
        return;
    Meter *meter = g_hash_table_lookup(usage->meters, &key);
    if (!meter) {
        meter = g_new(Meter, 1);
        *meter = key;
        read_tres(meter);
        if (meter->resource == RESOURCE_NODE)
            meter->jobs_on_node = g_new0(int, usage->site->cluster.node_count);
        g_hash_table_add(usage->meters, meter);
    }
    Bound bound = {meter, owner_name, qos_bounds};
    g_array_append_val(regime->bounds, bound);
}

static void add_qos_bounds(Usage *usage, Regime *regime, const Qos *qos)
{
    const Association *association = regime->association;
    for (int i = 0; qos && i < qos->limit_count; i++) {
        const Limit *limit = &qos->limits[i];
        const char *whose = limit->scope == SCOPE_USER      ? association->user
                            : limit->scope == SCOPE_ACCOUNT ? association->account
                                                            : NULL;
        add_bound(usage, regime, (Meter){limit, qos, whose ? whose : ""}, qos->name,
                  regime->bounds->len);
    }
}

/* The partition's QOS comes first, unless the job's says otherwise; then the association. */
static void find_bounds(Usage *usage, Regime *regime)
{
    const Qos *own = regime->qos, *partitions = regime->partition_qos;
    bool own_first = own && own->over_part_qos;
    add_qos_bounds(usage, regime, own_first ? own : partitions);
    if (own != partitions)
        add_qos_bounds(usage, regime, own_first ? partitions : own);
    guint qos_bounds = regime->bounds->len;
    for (const Association *level = regime->association; level; level = level->parent)
        for (int i = 0; i < level->limit_count; i++)
            if (level == regime->association || level->limits[i].scope == SCOPE_GROUP)
                add_bound(usage, regime, (Meter){&level->limits[i], level, ""},
                          level->user ? level->user : level->account, qos_bounds);
}

const Regime *usage_regime(Usage *usage, const JobRun *run)
{
    const Accounts *accounts = &usage->site->accounts;
    Regime key = {run->association, run->qos, run->partition};
    Regime *regime = g_hash_table_lookup(usage->regimes, &key);
    if (regime && regime->modified_at != usage->modified_at)
        update_bounds(regime, usage->modified_at);
    if (regime)
        return regime;
    regime = g_new(Regime, 1);
    *regime = key;
    regime->bounds = g_array_new(FALSE, FALSE, sizeof(Bound));
    for (int i = 0; i < accounts->qos_count; i++)
        if (g_strcmp0(accounts->qos[i].name, run->partition->qos) == 0)
            regime->partition_qos = &accounts->qos[i];
    if (accounts->enforce_limits && run->association)
        find_bounds(usage, regime);
    update_bounds(regime, usage->modified_at);
    g_hash_table_add(usage->regimes, regime);
    return regime;
}
