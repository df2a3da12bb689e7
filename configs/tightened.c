#include "configs/tightened.h"

#include "configs/reader.h"

static bool allows_fewer(const char *const *allowed, const char *const *before)
{
    return allowed && (!before || !words_include_all(allowed, before));
}

static bool admits_fewer(const Partition *now, const Partition *before)
{
    return allows_fewer(now->allow_accounts, before->allow_accounts) ||
           allows_fewer(now->allow_users, before->allow_users) ||
           allows_fewer(now->allow_qos, before->allow_qos) ||
           !words_include_all(before->deny_accounts, now->deny_accounts) ||
           !words_include_all(before->deny_qos, now->deny_qos) ||
           now->requires_reservation > before->requires_reservation;
}

static bool allows_less_memory(MemAmount now, MemAmount before)
{
    return now.basis != MEM_UNSET && (now.basis != before.basis || now.mb < before.mb);
}

static int default_time_s(const Partition *partition)
{
    return partition->default_time_s ? partition->default_time_s : partition->max_time_s;
}

static MemAmount max_memory(const Cluster *cluster, const Partition *partition)
{
    MemAmount own = partition->defaults.max_mem;
    return own.basis == MEM_UNSET ? cluster->defaults.max_mem : own;
}

/* The partition of this name as it was defined at that time; or NULL. */
static const Partition *partition_at(const Site *site, const char *name, Time time)
{
    const Partition *partition = cluster_find_partition(&site->cluster, name);
    for (int i = 0; partition && i < site->change_count && site->changes[i].time <= time; i++)
        if (site->changes[i].partition && site->changes[i].partition->index == partition->index)
            partition = site->changes[i].partition;
    return partition;
}

static const char *const *copy_names(Reader *reader, const char *const *names)
{
    GArray *copy = reader_array(reader, sizeof(const char *));
    for (const char *const *name = names; name && *name; name++)
        g_array_append_vals(copy, &(const char *){reader_text(reader, *name)}, 1);
    return names ? (const void *)copy->data : NULL;
}

static const Partition *copy_access(Reader *reader, const Partition *partition)
{
    Partition copy = {.allow_accounts = copy_names(reader, partition->allow_accounts),
                      .deny_accounts = copy_names(reader, partition->deny_accounts),
                      .allow_qos = copy_names(reader, partition->allow_qos),
                      .deny_qos = copy_names(reader, partition->deny_qos)};
    return reader_copy(reader, &copy, sizeof copy);
}

static void mark_partition(const Site *site, Partition *now, const Site *past, Time time)
{
    const Partition *before = partition_at(past, now->name, time);
    if (!before) {
        now->tightened = ~0U;
        return;
    }
    bool fewer_nodes = now->max_nodes < before->max_nodes || now->min_nodes > before->min_nodes;
    bool less_memory =
        allows_less_memory(max_memory(&site->cluster, now), max_memory(&past->cluster, before));
    now->tightened = (now->state != before->state ? RULE_STATE : 0) |
                     (admits_fewer(now, before) ? RULE_ACCESS : 0) |
                     (now->max_time_s < before->max_time_s ? RULE_TIME : 0) |
                     (default_time_s(now) < default_time_s(before) ? RULE_DEFAULT_TIME : 0) |
                     (fewer_nodes ? RULE_NODES : 0) | (less_memory ? RULE_MEMORY : 0);
    if (now->tightened & RULE_ACCESS)
        now->real_access = copy_access(site->storage, before);
}

static bool is_stricter(const Limit *limit, int64_t value, const Limit *old, Time time)
{
    int64_t before = old ? limit_at(old, time).value : NO_LIMIT;
    if (limit->scope != SCOPE_JOB_MINIMUM || value == NO_LIMIT || before == NO_LIMIT)
        return value < before;
    return value > before;
}

/* A limit that the site did not enforce counts as no limit. */
static void mark_limits(const Limit *limits, int count, const Limit *before, int before_count,
                        const Accounts *past)
{
    for (Limit *limit = (Limit *)limits; limit < limits + count; limit++) {
        const Limit *old = NULL;
        if (past->enforce_limits &&
            (!limit->tres || word_index(past->tracked_tres, limit->tres) >= 0))
            for (int i = 0; i < before_count; i++)
                old = limits_are_alike(&before[i], limit) ? &before[i] : old;
        limit->tightened = is_stricter(limit, limit->value, old, INT64_MIN);
        for (int i = 0; i < limit->changes.count; i++) {
            DatedValue *change = (DatedValue *)&limit->changes.values[i];
            change->tightened = is_stricter(limit, change->value, old, change->from);
        }
    }
}

/* A QOS that a partition has been given is new to that partition's jobs. */
static bool is_newly_attached(const Site *site, const Site *past, const Qos *qos)
{
    for (int i = 0; i < site->cluster.partition_count; i++) {
        const Partition *now = &site->cluster.partitions[i];
        const Partition *before = cluster_find_partition(&past->cluster, now->name);
        if (same_word(now->qos, qos->name) && !(before && same_word(before->qos, qos->name)))
            return true;
    }
    return false;
}

static void mark_qos(const Site *site, const Site *past, const Qos *qos)
{
    const Qos *before = &(Qos){0};
    for (int i = 0; i < past->accounts.qos_count; i++)
        if (same_word(past->accounts.qos[i].name, qos->name) && !is_newly_attached(site, past, qos))
            before = &past->accounts.qos[i];
    mark_limits(qos->limits, qos->limit_count, before->limits, before->limit_count,
                &past->accounts);
}

static char *association_key(const Association *association)
{
    return g_strdup_printf("%s\n%s\n%s", association->account,
                           association->user ? association->user : "",
                           association->partition ? association->partition : "");
}

static void mark_associations(const Accounts *accounts, const Accounts *past)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < past->association_count; i++)
        g_hash_table_insert(known, association_key(&past->associations[i]),
                            (Association *)&past->associations[i]);
    for (int i = 0; i < accounts->association_count; i++) {
        const Association *now = &accounts->associations[i];
        g_autofree char *key = association_key(now);
        const Association *before = g_hash_table_lookup(known, key);
        mark_limits(now->limits, now->limit_count, before ? before->limits : NULL,
                    before ? before->limit_count : 0, past);
    }
}

void site_mark_tightened(Site *site, const Site *past)
{
    for (int i = 0; i < site->cluster.partition_count; i++)
        mark_partition(site, (Partition *)&site->cluster.partitions[i], past, INT64_MIN);
    for (const SiteChange *change = site->changes; change < site->changes + site->change_count;
         change++)
        if (change->partition)
            mark_partition(site, (Partition *)change->partition, past, change->time);
    for (int i = 0; i < site->accounts.qos_count; i++)
        mark_qos(site, past, &site->accounts.qos[i]);
    mark_associations(&site->accounts, &past->accounts);
}
