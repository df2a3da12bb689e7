/* QOS and associations, with what each inherits. */
#include "configs/site/account_keys.h"

typedef struct {
    Reader *reader;
    GArray *qos;
    GHashTable *qos_names;
    Association *associations;
    int count;
    GHashTable *by_name; /* "account" and "account user partition" -> Association */
} AccountsDraft;

static Qos plain_qos(const char *name)
{
    return (Qos){.name = name, .usage_factor = 1, .preempts = no_names};
}

static bool add_qos(AccountsDraft *build, const Record *record)
{
    AccountDraft draft = {reader_array(build->reader, sizeof(Limit)), plain_qos(record->name)};
    if (!g_hash_table_add(build->qos_names, (char *)record->name))
        return true; /* both the dump and `sacctmgr show qos` list it */
    if (!keys_apply(build->reader, &qos_keys, record, &draft))
        return false;
    draft.qos.limits = (const Limit *)(void *)draft.limits->data;
    draft.qos.limit_count = (int)draft.limits->len;
    g_array_append_val(build->qos, draft.qos);
    return true;
}

/* Dumps from before 24.05 hold no QOS. */
static void mention_qos(AccountsDraft *build, const char *name)
{
    if (!name || !g_hash_table_add(build->qos_names, (char *)name))
        return;
    Qos qos = plain_qos(name);
    g_array_append_val(build->qos, qos);
    if (!g_str_equal(name, "normal"))
        reader_assume(build->reader, "a QOS that is named but not defined has no priority and no "
                                     "limits; save `sacctmgr -P show qos` beside slurm.conf");
}

static void inherit_limits(GArray *limits, const Association *parent)
{
    for (int i = 0; i < parent->limit_count; i++)
        if (parent->limits[i].scope != SCOPE_GROUP && !find_limit(limits, &parent->limits[i]))
            g_array_append_vals(limits, &parent->limits[i], 1);
}

static const char *association_key(Reader *reader, const char *account, const char *user,
                                   const char *partition)
{
    return user ? reader_format(reader, "%s %s %s", account, user, partition ? partition : "")
                : account;
}

/* What an association is before its own settings. Only root has no parent. */
static Association plain_association(const Reader *reader, const Record *record,
                                     const Association *parent, bool is_user)
{
    static const char *const normal[] = {"normal", NULL};
    if (!parent)
        return (Association){.account = record->name,
                             .shares = 1,
                             .qos = reader->accounts_partial ? no_names : normal};
    return (Association){.account = is_user ? parent->account : record->name,
                         .user = is_user ? record->name : NULL,
                         .parent = parent,
                         .shares = 1,
                         .is_default =
                             same_word(record_value(record, "DefaultAccount"), parent->account),
                         .priority = parent->priority,
                         .qos = parent->qos,
                         .default_qos = parent->default_qos};
}

static bool add_association(AccountsDraft *build, const Record *record, bool is_user)
{
    Reader *reader = build->reader;
    const char *above = record_value(record, "Parent");
    const Association *parent = above ? g_hash_table_lookup(build->by_name, above) : NULL;
    if (build->count && !parent)
        return reader_fail(reader, record->place, "%s is under %s, which no line above defines",
                           record->name, above ? above : "no account");
    AccountDraft draft = {reader_array(reader, sizeof(Limit)),
                          .association = plain_association(reader, record, parent, is_user)};
    if (!keys_apply(reader, &association_keys, record, &draft))
        return false;
    if (parent)
        inherit_limits(draft.limits, parent);
    reader->association_records[build->count] = record;
    Association *added = &build->associations[build->count++];
    *added = draft.association;
    added->limits = (const Limit *)(void *)draft.limits->data;
    added->limit_count = (int)draft.limits->len;

    for (const char *const *name = added->qos; *name; name++)
        mention_qos(build, *name);
    mention_qos(build, added->default_qos);
    const char *key = association_key(reader, added->account, added->user, added->partition);
    /* Without -m, sshare shows a user's associations with partitions as rows that are alike. */
    if (is_user && reader->accounts_partial && g_hash_table_contains(build->by_name, key)) {
        build->count--;
        return true;
    }
    return g_hash_table_insert(build->by_name, (char *)key, added) ||
           reader_fail(reader, record->place, "%s is defined twice", record->name);
}

/* A user whose lines name no DefaultAccount has the first of their accounts. */
static void choose_default_accounts(AccountsDraft *build)
{
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);
    for (int stated = true; stated >= false; stated--)
        for (Association *at = build->associations; at < build->associations + build->count; at++)
            if (at->user && at->is_default == stated && g_hash_table_add(settled, (char *)at->user))
                at->is_default = true;
}

static bool add_usage(AccountsDraft *build, const Record *record)
{
    const char *key = association_key(build->reader, record->name, record_value(record, "User"),
                                      record_value(record, "Partition"));
    Association *association = g_hash_table_lookup(build->by_name, key);
    if (!association)
        reader_skip(build->reader, "rows of %s whose association is unknown", record->place.file);
    return !association || !record_value(record, "RawUsage") ||
           as_real(build->reader, record_field(record, "RawUsage"), NULL, &association->raw_usage);
}

static bool add_all(AccountsDraft *build)
{
    GPtrArray *const *records = build->reader->records;
    EACH (Record, record, records[RECORD_QOS])
        if (!add_qos(build, record))
            return false;
    for (RecordKind kind = RECORD_ACCOUNT; kind <= RECORD_USER; kind++)
        EACH (Record, record, records[kind])
            if (!add_association(build, record, kind == RECORD_USER))
                return false;
    EACH (Record, record, records[RECORD_USAGE])
        if (!add_usage(build, record))
            return false;
    return true;
}

bool accounts_build(Reader *reader)
{
    g_autoptr(GHashTable) qos_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    guint count = reader->records[RECORD_ACCOUNT]->len + reader->records[RECORD_USER]->len;
    AccountsDraft build = {reader, reader_array(reader, sizeof(Qos)), qos_names,
                           READER_NEW(reader, Association, count + 1), .by_name = by_name};
    reader->association_records = READER_NEW(reader, const Record *, count + 1);
    if (!add_all(&build))
        return false;
    choose_default_accounts(&build);
    const Cluster *cluster = &reader->site.cluster;
    for (int i = 0; i < cluster->partition_count; i++)
        mention_qos(&build, cluster->partitions[i].qos);

    Accounts *accounts = &reader->site.accounts;
    accounts->enforce_associations &= !reader->accounts_partial;
    accounts->associations = build.associations;
    accounts->association_count = build.count;
    accounts->qos = (const Qos *)(void *)build.qos->data;
    accounts->qos_count = (int)build.qos->len;

    if (!count && (accounts->enforce_associations || reader->site.priority.weight_fairshare))
        reader_assume(reader, "there is no accounts.cfg, so the accounts that jobs name have equal "
                              "shares and no limits");
    return true;
}
