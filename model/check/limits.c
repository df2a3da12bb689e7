/* No start breaks a limit of a partition, a QOS or an association, or takes a licence too many. */
#include "model/check/rules.h"

#include <inttypes.h>

/* What the jobs under one limit hold together. */
typedef struct {
    const Limit *limit;
    const void *owner; /* the QOS or association */
    const char *whose; /* the user or account, if the limit counts each apart; else "" */
    int64_t held;
    int *jobs_on_node; /* for a limit on nodes, which counts a shared node once */
} Meter;

typedef struct {
    Meter *meter;
    const char *owner_name;
    bool binds; /* false if a QOS that comes first sets the same limit */
} Bound;

/* The limits over the jobs of one association, QOS and partition. */
typedef struct {
    const Association *association;
    const Qos *qos;
    const Partition *partition;
    const Qos *partition_qos;
    GArray *bounds; /* of Bound */
} Regime;

struct Usage {
    const Site *site;
    GHashTable *regimes, *meters; /* sets */
    int64_t *licenses;            /* in use, by index */
};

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
                     g_new0(int64_t, site->license_count)};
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
        return limit->scope != SCOPE_JOB_MINIMUM && !g_str_equal(limit->tres, "billing") &&
               g_strv_contains(accounts->tracked_tres, limit->tres);
    return limit->measure == MEASURE_JOBS ||
           (limit->measure == MEASURE_WALL_MINUTES && limit->scope == SCOPE_JOB);
}

static bool is_overridden(const Regime *regime, const Limit *limit, guint qos_bounds)
{
    for (guint i = 0; i < qos_bounds; i++) {
        const Limit *other = g_array_index(regime->bounds, Bound, i).meter->limit;
        if (other->scope == limit->scope && other->measure == limit->measure &&
            g_strcmp0(other->tres, limit->tres) == 0)
            return true;
    }
    return false;
}

static void add_bound(Usage *usage, Regime *regime, Meter key, const char *owner_name,
                      guint qos_bounds)
{
    if (!is_checked(&usage->site->accounts, key.limit))
        return;
    Meter *meter = g_hash_table_lookup(usage->meters, &key);
    if (!meter) {
        meter = g_memdup(&key, sizeof key);
        if (g_strcmp0(key.limit->tres, "node") == 0)
            meter->jobs_on_node = g_new0(int, usage->site->cluster.node_count);
        g_hash_table_add(usage->meters, meter);
    }
    Bound bound = {meter, owner_name, !is_overridden(regime, key.limit, qos_bounds)};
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

static const Regime *regime_of(Usage *usage, const JobRun *run)
{
    const Accounts *accounts = &usage->site->accounts;
    Regime key = {run->association, run->qos, run->partition};
    Regime *regime = g_hash_table_lookup(usage->regimes, &key);
    if (regime)
        return regime;
    regime = g_memdup(&key, sizeof key);
    regime->bounds = g_array_new(FALSE, FALSE, sizeof(Bound));
    for (int i = 0; i < accounts->qos_count; i++)
        if (g_strcmp0(accounts->qos[i].name, run->partition->qos) == 0)
            regime->partition_qos = &accounts->qos[i];
    if (accounts->enforce_limits && run->association)
        find_bounds(usage, regime);
    g_hash_table_add(usage->regimes, regime);
    return regime;
}

/* How many the job takes of "solver" in "solver:2,viewer". A choice (a|b) counts as neither. */
static int64_t licenses_taken(const JobRun *run, const char *name)
{
    const char *list = run->job->terms->licenses;
    size_t length = strlen(name);
    int64_t count = 0;
    if (!list || strchr(list, '|'))
        return 0;
    for (const char *item = list; *item; item += strcspn(item, ",;"), item += *item != '\0')
        if (strncmp(item, name, length) == 0 && strchr(",;:*", item[length]))
            count += item[length] == ':' || item[length] == '*'
                         ? CLAMP(g_ascii_strtoll(item + length + 1, NULL, 10), 0, UNLIMITED)
                         : 1;
    return count;
}

/* `spec` is "gpu" or "gpu:a100". */
static bool unit_is(const GresUnit *unit, const char *spec)
{
    size_t length = strlen(unit->name);
    return g_ascii_strncasecmp(spec, unit->name, length) == 0 &&
           (!spec[length] || (spec[length] == ':' && unit->type &&
                              g_ascii_strcasecmp(spec + length + 1, unit->type) == 0));
}

static int64_t tres_on_node(const Checker *checker, const JobRun *run, const NodeShare *share,
                            const char *tres)
{
    const NodeKind *kind = node_kind(checker, share->node);
    if (strncmp(tres, "gres/", strlen("gres/")) != 0)
        return g_str_equal(tres, "cpu")   ? share->cpus
               : g_str_equal(tres, "mem") ? share->mem_mb
                                          : g_str_equal(tres, "node");
    int64_t count = 0;
    GRANTS_EACH (grant, run->placement, share)
        if (grant->unit < kind->unit_count && !kind->units[grant->unit].no_consume &&
            unit_is(&kind->units[grant->unit], tres + strlen("gres/")))
            count += grant->count;
    return count;
}

static int64_t job_amount(const Checker *checker, const JobRun *run, const Limit *limit)
{
    if (limit->measure != MEASURE_TRES)
        return limit->measure == MEASURE_JOBS ? 1 : run->limit_s / MINUTE_S;
    if (g_str_has_prefix(limit->tres, "license/"))
        return licenses_taken(run, limit->tres + strlen("license/"));
    int64_t amount = 0;
    SHARES_EACH (share, run->placement) {
        int64_t here = tres_on_node(checker, run, share, limit->tres);
        amount = limit->scope == SCOPE_NODE ? MAX(amount, here) : amount + here;
    }
    return amount;
}

/* Returns what counts against the limit now, or 0 if the job has no part in that. */
static int64_t meter_count(const Checker *checker, Meter *meter, const JobRun *run, int sign)
{
    int64_t amount = job_amount(checker, run, meter->limit);
    if (meter->limit->scope == SCOPE_JOB || meter->limit->scope == SCOPE_NODE)
        return amount;
    if (meter->jobs_on_node) {
        amount = 0;
        SHARES_EACH (share, run->placement)
            amount += (meter->jobs_on_node[share->node] += sign) == (sign > 0);
    }
    meter->held += sign * amount;
    return amount ? meter->held : 0;
}

static void raise_bound(Checker *checker, const JobRun *run, const Bound *bound, int64_t held)
{
    static const char *const scopes[] = {"in all", "a user", "an account", "a job", "a node"};
    const Limit *limit = bound->meter->limit;
    const char *what = limit->measure == MEASURE_JOBS ? "jobs" : "minutes";
    raise_anomaly(checker, ANOMALY_LIMIT_EXCEEDED, run, NO_NODE,
                  "%s comes to %" PRId64 ", and %s allows %" PRId64 " %s",
                  limit->tres ? limit->tres : what, held, bound->owner_name, limit->value,
                  scopes[limit->scope]);
}

static int cpus_of_partition(const NodeLedger *node, const Partition *partition)
{
    int cpus = 0;
    for (const Holding *it = node->holdings; it < node->holdings + node->holding_count; it++)
        if (!it->suspended && it->ask->partition->index == partition->index)
            cpus += it->share->cpus;
    return cpus;
}

static const char *broken_partition_limit(const Checker *checker, const JobRun *run)
{
    static const Qos plain;
    const Partition *partition = run->partition;
    const Qos *qos = run->qos ? run->qos : &plain;
    int nodes = run->placement->share_count;
    if (run->reservation)
        return NULL;
    if (nodes > partition->max_nodes && !qos->overrides_max_nodes)
        return "MaxNodes";
    if (nodes < partition->min_nodes && !qos->overrides_min_nodes)
        return "MinNodes";
    if (run->limit_s > partition->max_time_s && !qos->overrides_time_limit)
        return "MaxTime";
    if (partition->max_cpus_per_node != UNLIMITED && partition->max_share <= 1)
        SHARES_EACH (share, run->placement)
            if (cpus_of_partition(&checker->ledger.nodes[share->node], partition) >
                partition->max_cpus_per_node)
                return "MaxCPUsPerNode";
    return NULL;
}

static void count_licenses(Checker *checker, const JobRun *run, int sign, bool judged)
{
    const Site *site = checker->site;
    for (int i = 0; i < site->license_count && run->job->terms->licenses; i++) {
        int64_t taken = licenses_taken(run, site->licenses[i].name);
        int64_t held = checker->usage->licenses[i] += sign * taken;
        if (judged && taken && held > site->licenses[i].count)
            raise_anomaly(checker, ANOMALY_GRES_OVERCOMMIT, run, NO_NODE,
                          "jobs hold %" PRId64 " licences for %s, of %" PRId64, held,
                          site->licenses[i].name, site->licenses[i].count);
    }
}

void check_limits(Checker *checker, const JobRun *run, int sign)
{
    const GArray *bounds = regime_of(checker->usage, run)->bounds;
    bool judged = sign > 0 && run->starter != STARTED_AS_RECORDED;
    for (guint i = 0; i < bounds->len; i++) {
        const Bound *bound = &g_array_index(bounds, Bound, i);
        int64_t held = meter_count(checker, bound->meter, run, sign);
        if (judged && bound->binds && held > bound->meter->limit->value)
            raise_bound(checker, run, bound, held);
    }
    count_licenses(checker, run, sign, judged);
    const char *broken = judged ? broken_partition_limit(checker, run) : NULL;
    if (broken)
        raise_anomaly(checker, ANOMALY_LIMIT_EXCEEDED, run, NO_NODE, "it breaks %s of partition %s",
                      broken, run->partition->name);
}
