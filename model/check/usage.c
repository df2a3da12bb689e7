#include "model/check/usage.h"

static guint counter_hash(const void *key)
{
    const LimitCounter *counter = key;
    return g_direct_hash(counter->limit) + 31 * g_direct_hash(counter->owner) +
           g_str_hash(counter->whose);
}

static gboolean counter_equal(const void *a, const void *b)
{
    const LimitCounter *first = a, *second = b;
    return first->limit == second->limit && first->owner == second->owner &&
           g_str_equal(first->whose, second->whose);
}

static void counter_free(void *counter)
{
    g_free(((LimitCounter *)counter)->jobs_on_node);
    g_free(counter);
}

static guint job_limits_hash(const void *key)
{
    const JobLimits *limits = key;
    return g_direct_hash(limits->association) + 31 * g_direct_hash(limits->qos) +
           limits->partition->index;
}

static gboolean job_limits_equal(const void *a, const void *b)
{
    const JobLimits *first = a, *second = b;
    return first->association == second->association && first->qos == second->qos &&
           first->partition == second->partition;
}

static void job_limits_free(void *limits)
{
    g_array_unref(((JobLimits *)limits)->bounds);
    g_free(limits);
}

Usage *usage_new(const Site *site)
{
    Usage *usage = g_new(Usage, 1);
    *usage = (Usage){
        site, g_hash_table_new_full(job_limits_hash, job_limits_equal, job_limits_free, NULL),
        g_hash_table_new_full(counter_hash, counter_equal, counter_free, NULL),
        g_new0(int64_t, site->license_count), .modified_at = INT64_MIN};
    return usage;
}

void usage_free(Usage *usage)
{
    g_hash_table_unref(usage->job_limits);
    g_hash_table_unref(usage->counters);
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

static bool is_overridden(const JobLimits *limits, const LimitInForce *bound)
{
    for (guint i = 0; i < bound->outranked_by; i++) {
        const LimitInForce *other = &g_array_index(limits->bounds, LimitInForce, i);
        if (other->most != NO_LIMIT &&
            limits_are_alike(other->counter->limit, bound->counter->limit))
            return true;
    }
    return false;
}

static void update_bounds(JobLimits *limits, Time time)
{
    limits->modified_at = time;
    for (guint i = 0; i < limits->bounds->len; i++) {
        LimitInForce *bound = &g_array_index(limits->bounds, LimitInForce, i);
        bound->most =
            is_overridden(limits, bound) ? NO_LIMIT : limit_at(bound->counter->limit, time).value;
    }
}

/* "cpu", "gres/gpu:a100" or "license/solver". */
static void read_tres(LimitCounter *counter)
{
    static const char *const names[] = {"", "cpu", "mem", "node", "gres", "license"};
    g_auto(GStrv) parts = g_strsplit_set(counter->limit->tres ? counter->limit->tres : "", "/:", 3);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_strcmp0(parts[0], names[i]) == 0)
            counter->resource = i;
    counter->name = parts[0] ? intern(parts[1]) : NULL;
    counter->type = counter->name ? intern(parts[2]) : NULL;
    if (counter->resource >= RESOURCE_GRES && !counter->name)
        counter->resource = RESOURCE_NONE;
}

static void add_bound(Usage *usage, JobLimits *limits, LimitCounter key, const char *owner_name,
                      guint qos_bounds)
{
    if (!is_checked(&usage->site->accounts, key.limit) &&
        !(usage->with_submit_limits && key.limit->measure == MEASURE_SUBMITTED))
        return;
    LimitCounter *counter = g_hash_table_lookup(usage->counters, &key);
    if (!counter) {
        counter = g_new(LimitCounter, 1);
        *counter = key;
        read_tres(counter);
        if (counter->resource == RESOURCE_NODE)
            counter->jobs_on_node = g_new0(int, usage->site->cluster.node_count);
        g_hash_table_add(usage->counters, counter);
    }
    LimitInForce bound = {counter, owner_name, qos_bounds};
    g_array_append_val(limits->bounds, bound);
}

static void add_qos_bounds(Usage *usage, JobLimits *limits, const Qos *qos)
{
    const Association *association = limits->association;
    for (int i = 0; qos && i < qos->limit_count; i++) {
        const Limit *limit = &qos->limits[i];
        const char *whose = limit->scope == SCOPE_USER      ? association->user
                            : limit->scope == SCOPE_ACCOUNT ? association->account
                                                            : NULL;
        add_bound(usage, limits, (LimitCounter){limit, qos, whose ? whose : ""}, qos->name,
                  limits->bounds->len);
    }
}

/* The partition's QOS comes first, unless the job's says otherwise; then the association. */
static void find_bounds(Usage *usage, JobLimits *limits)
{
    const Qos *own = limits->qos, *partitions = limits->partition_qos;
    bool own_first = own && own->over_part_qos;
    add_qos_bounds(usage, limits, own_first ? own : partitions);
    if (own != partitions)
        add_qos_bounds(usage, limits, own_first ? partitions : own);
    guint qos_bounds = limits->bounds->len;
    for (const Association *level = limits->association; level; level = level->parent)
        for (int i = 0; i < level->limit_count; i++)
            if (level == limits->association || level->limits[i].scope == SCOPE_GROUP)
                add_bound(usage, limits, (LimitCounter){&level->limits[i], level, ""},
                          level->user ? level->user : level->account, qos_bounds);
}

const JobLimits *usage_limits(Usage *usage, const JobRun *run)
{
    const Accounts *accounts = &usage->site->accounts;
    JobLimits key = {run->association, run->qos, run->partition};
    JobLimits *limits = g_hash_table_lookup(usage->job_limits, &key);
    if (limits && limits->modified_at != usage->modified_at)
        update_bounds(limits, usage->modified_at);
    if (limits)
        return limits;
    limits = g_new(JobLimits, 1);
    *limits = key;
    limits->bounds = g_array_new(FALSE, FALSE, sizeof(LimitInForce));
    for (int i = 0; i < accounts->qos_count; i++)
        if (g_strcmp0(accounts->qos[i].name, run->partition->qos) == 0)
            limits->partition_qos = &accounts->qos[i];
    if (accounts->enforce_limits && run->association)
        find_bounds(usage, limits);
    update_bounds(limits, usage->modified_at);
    g_hash_table_add(usage->job_limits, limits);
    return limits;
}
