/* accounts.cfg, with the QOS and the users that a draft's commands name. */
#include "sim/extract/site_text.h"

#include <inttypes.h>

/* Limits on time used and on the queue are left out: a scenario has neither of the run's. */
static const struct {
    const char *key;
    LimitScope scope;
    LimitMeasure measure;
} limit_keys[] = {
    {"GrpTRES", SCOPE_GROUP, MEASURE_TRES},
    {"GrpJobs", SCOPE_GROUP, MEASURE_JOBS},
    {"MaxTRESPerUser", SCOPE_USER, MEASURE_TRES},
    {"MaxJobs", SCOPE_USER, MEASURE_JOBS},
    {"MaxTRESPerAccount", SCOPE_ACCOUNT, MEASURE_TRES},
    {"MaxJobsPerAccount", SCOPE_ACCOUNT, MEASURE_JOBS},
    {"MaxTRESPerJob", SCOPE_JOB, MEASURE_TRES},
    {"MaxWallDurationPerJob", SCOPE_JOB, MEASURE_WALL_MINUTES},
    {"MaxTRESPerNode", SCOPE_NODE, MEASURE_TRES},
    {"MinTRESPerJob", SCOPE_JOB_MINIMUM, MEASURE_TRES},
};

/* The first item of a list opens it with ":KEY=". */
static void append_item(GString *out, gsize start, const char *key, const char *item)
{
    if (out->len == start)
        g_string_append_printf(out, ":%s=%s", key, item);
    else
        g_string_append_printf(out, ",%s", item);
}

static void append_limits(GString *out, const Draft *draft, const char *owner, const Limit *limits,
                          int count)
{
    for (size_t i = 0; i < G_N_ELEMENTS(limit_keys) && draft->with_limits; i++) {
        gsize start = out->len;
        for (const Limit *limit = limits; limit < limits + count; limit++) {
            int64_t value = limit_at(limit, draft->anomaly->time).value;
            if (limit->scope != limit_keys[i].scope || limit->measure != limit_keys[i].measure ||
                value == NO_LIMIT)
                continue;
            g_autofree char *item = g_strdup_printf("%s%s%" PRId64, limit->tres ? limit->tres : "",
                                                    limit->tres ? "=" : "", value);
            g_autofree char *setting = g_strjoin(" ", owner, limit_keys[i].key, item, NULL);
            if (draft_keeps(draft, setting))
                append_item(out, start, limit_keys[i].key, item);
        }
    }
}

static void append_flags(GString *out, const Draft *draft, const Qos *qos)
{
    const struct {
        bool set;
        const char *name;
    } flags[] = {{qos->deny_on_limit, "DenyOnLimit"},
                 {qos->over_part_qos, "OverPartQOS"},
                 {qos->overrides_max_nodes, "PartitionMaxNodes"},
                 {qos->overrides_min_nodes, "PartitionMinNodes"},
                 {qos->overrides_time_limit, "PartitionTimeLimit"}};
    gsize start = out->len;
    /* These are never dropped: a limit that one lifts would come to bind. */
    for (size_t i = 0; i < G_N_ELEMENTS(flags) && draft->with_limits; i++)
        if (flags[i].set)
            append_item(out, start, "Flags", flags[i].name);
}

/* A job that names no QOS gets "normal". */
static bool is_used(const Draft *draft, const char *qos)
{
    const Cluster *cluster = &draft->site->cluster;
    for (int i = 0; i < cluster->partition_count && draft->with_limits; i++)
        if (same_word(cluster->partitions[i].qos, qos) &&
            draft_names(draft, "partition", cluster->partitions[i].name))
            return true;
    return same_word(qos, "normal") || draft_names(draft, "qos", qos);
}

static void append_qos(GString *out, const Draft *draft, const Qos *qos)
{
    g_string_append_printf(out, "QOS - '%s':Priority=%d", qos->name, qos->priority);
    if (qos->preempt_mode != PREEMPT_INHERIT)
        g_string_append_printf(out, ":PreemptMode=%s", preempt_mode_names[qos->preempt_mode]);
    gsize start = out->len;
    for (const char *const *victim = qos->preempts; *victim; victim++)
        if (is_used(draft, *victim))
            append_item(out, start, "Preempt", *victim);
    append_flags(out, draft, qos);
    append_limits(out, draft, qos->name, qos->limits, qos->limit_count);
    g_string_append_c(out, '\n');
}

static char *alias_of(const Accounts *accounts, const Association *account)
{
    return account->parent ? g_strdup_printf("a%d", (int)(account - accounts->associations))
                           : g_strdup("root");
}

char *account_alias(const Accounts *accounts, const char *account)
{
    for (int i = 0; i < accounts->association_count; i++)
        if (!accounts->associations[i].user &&
            same_word(accounts->associations[i].account, account))
            return alias_of(accounts, &accounts->associations[i]);
    return NULL;
}

/* "u2", if the commands use this association; else NULL. */
static char *user_alias(const Draft *draft, const Association *association)
{
    guint index;
    if (!association->user ||
        !g_ptr_array_find_with_equal_func(draft->users, association->user, g_str_equal, &index) ||
        (association->partition && !draft_names(draft, "partition", association->partition)))
        return NULL;
    g_autofree char *alias = g_strdup_printf("u%u", index + 1);
    g_autofree char *account = alias_of(&draft->site->accounts, association->parent);
    bool is_named = index == 0 || draft_names(draft, "uid", alias);
    return is_named && (association->is_default || draft_names(draft, "account", account))
               ? g_steal_pointer(&alias)
               : NULL;
}

/* Writes the account, after those above it, unless it is among the `written`. */
static void append_account(GString *out, const Draft *draft, const Association *account,
                           GHashTable *written)
{
    if (!account->parent || !g_hash_table_add(written, (void *)account))
        return;
    append_account(out, draft, account->parent, written);
    g_autofree char *parent = alias_of(&draft->site->accounts, account->parent);
    g_autofree char *alias = alias_of(&draft->site->accounts, account);
    g_string_append_printf(out, "Parent - '%s'\nAccount - '%s'", parent, alias);
    append_limits(out, draft, alias, account->limits, account->limit_count);
    g_string_append_c(out, '\n');
}

static void append_user(GString *out, const Draft *draft, const Association *user,
                        const char *alias)
{
    g_autofree char *account = alias_of(&draft->site->accounts, user->parent);
    g_string_append_printf(out, "Parent - '%s'\nUser - '%s'", account, alias);
    if (user->is_default)
        g_string_append_printf(out, ":DefaultAccount='%s'", account);
    if (user->partition)
        g_string_append_printf(out, ":Partition='%s'", user->partition);
    append_limits(out, draft, alias, user->limits, user->limit_count);
    g_string_append_c(out, '\n');
}

/* Every user may use every QOS. The cluster has the name that it has in the recorded scenarios. */
static void append_associations(GString *out, const Draft *draft, const char *qos_names)
{
    const Accounts *accounts = &draft->site->accounts;
    const Association *root = accounts->associations;
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    g_string_append_printf(out, "Cluster - 'oracle':QOS='%s'", qos_names);
    append_limits(out, draft, "root", root->limits, root->limit_count);
    g_string_append_c(out, '\n');
    for (const Association *user = root; user < root + accounts->association_count; user++) {
        g_autofree char *alias = user_alias(draft, user);
        if (!alias)
            continue;
        append_account(out, draft, user->parent, written);
        append_user(out, draft, user, alias);
    }
}

bool needs_accounts(const Draft *draft)
{
    const Site *site = draft->site;
    return (site->preempt.type == PREEMPT_TYPE_QOS && draft_keeps(draft, "preemption")) ||
           (draft->with_limits && site->accounts.enforce_limits && draft_keeps(draft, "accounts"));
}

void append_accounts(GString *out, const Draft *draft)
{
    const Accounts *accounts = &draft->site->accounts;
    if (!needs_accounts(draft))
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    g_string_append(out, "-- accounts.cfg --\n");
    for (const Qos *qos = accounts->qos; qos < accounts->qos + accounts->qos_count; qos++) {
        if (!is_used(draft, qos->name))
            continue;
        append_qos(out, draft, qos);
        g_string_append_printf(names, "%s%s", names->len ? "," : "", qos->name);
    }
    if (accounts->association_count)
        append_associations(out, draft, names->str);
}
