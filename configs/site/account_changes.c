/* Dated changes of the limits, shares and priorities of QOS and associations. Each setting gets a
 * series of values from the site's files and the dated lines. An override that gives it another
 * value than the files do then holds throughout. */
#include "configs/site/account_keys.h"

#include "configs/formats/formats.h"

/* A line coming into force, or reaching its Until=. */
typedef struct {
    Time time;
    bool ends, lasts;
    const GArray *settings; /* of Limit: what the line sets */
    bool is_inferred;       /* it is a line of history.conf */
} SettingsEdge;

/* A QOS or an association. */
typedef struct QosOrAssociation {
    Qos *qos;
    Association *association;
    const Record *record; /* NULL for a QOS that is only mentioned */
    const struct QosOrAssociation *parent;
    GArray *edges;    /* or NULL */
    GArray *settings; /* of Limit: its own and inherited ones, without overrides */
} QosOrAssociation;

typedef struct {
    Reader *reader;
    QosOrAssociation *owners;
    int count;
    GHashTable *by_name; /* see name_key -> GPtrArray of QosOrAssociation */
    GArray *changes;
} DatedAccounts;

bool is_account_change(const Record *record)
{
    return !record_value(record, "NodeName") && !record_value(record, "PartitionName") &&
           (record_value(record, "QOS") || record_value(record, "Account") ||
            record_value(record, "User"));
}

static char *name_key(const char *kind, const char *name)
{
    g_autofree char *key = g_strjoin(" ", kind, name, NULL);
    return g_ascii_strdown(key, -1);
}

static const GPtrArray *find_owners(const DatedAccounts *build, const char *kind, const char *name)
{
    g_autofree char *key = name_key(kind, name);
    return g_hash_table_lookup(build->by_name, key);
}

static void add_owner(DatedAccounts *build, QosOrAssociation owner, const char *kind,
                      const char *name)
{
    GPtrArray *named = (GPtrArray *)find_owners(build, kind, name);
    if (!named)
        g_hash_table_insert(build->by_name, name_key(kind, name), named = g_ptr_array_new());
    build->owners[build->count] = owner;
    g_ptr_array_add(named, &build->owners[build->count++]);
}

/* The associations come first, and in their order. */
static void list_owners(DatedAccounts *build)
{
    Reader *reader = build->reader;
    const Accounts *accounts = &reader->site.accounts;
    for (int i = 0; i < accounts->association_count; i++) {
        Association *at = (Association *)&accounts->associations[i];
        const QosOrAssociation *parent =
            at->parent ? &build->owners[at->parent - accounts->associations] : NULL;
        add_owner(build, (QosOrAssociation){NULL, at, reader->association_records[i], parent},
                  at->user ? "User" : "Account", at->user ? at->user : at->account);
    }
    for (int i = 0; i < accounts->qos_count; i++) {
        Qos *qos = (Qos *)&accounts->qos[i];
        add_owner(build, (QosOrAssociation){qos, NULL, reader_find(reader, RECORD_QOS, qos->name)},
                  "QOS", qos->name);
    }
}

static const KeyTable *keys_of(bool is_qos)
{
    return is_qos ? &qos_keys : &association_keys;
}

/* NULL on an error. */
static const GArray *read_settings(Reader *reader, const Record *line, const char *kind)
{
    bool is_qos = g_str_equal(kind, "QOS"), is_user = g_str_equal(kind, "User");
    AccountDraft draft = {reader_array(reader, sizeof(Limit)), .keeps_lifted = true,
                          .is_quiet = line->dumped};
    EACH_VALUE (Field, given, line->fields) {
        Field field = {accounts_long_key(reader, given->key),
                       is_given(given->value) ? given->value : "-1", given->place};
        if (same_word(field.key, kind) || word_among(field.key, "Time Until Duration") ||
            (is_user && word_among(field.key, "Account Partition")))
            continue;
        if (!account_field_is_datable(keys_of(is_qos), &field))
            reader_fail(reader, field.place,
                        "%s=%.40s cannot be dated; expected a limit such as GrpTRES, or a number "
                        "for Priority%s",
                        field.key, field.value, is_qos ? "" : " or Fairshare");
        if (reader->error || !account_field_read(reader, keys_of(is_qos), &field, &draft))
            return NULL;
    }
    if (!draft.limits->len)
        reader_fail(reader, line->place, "the line changes nothing; add a limit such as GrpJobs=8");
    return draft.limits->len ? draft.limits : NULL;
}

/* As with `sacctmgr modify user`, a line that names no Account= or Partition= means any. */
static bool is_meant(const Record *line, const Association *association)
{
    const Field *account = record_field(line, "Account"),
                *partition = record_field(line, "Partition");
    return !association || !association->user ||
           ((!account || same_word(account->value, association->account)) &&
            (!partition ||
             same_word(partition->value, association->partition ? association->partition : "")));
}

static bool take_line(DatedAccounts *build, const Record *line)
{
    Reader *reader = build->reader;
    const char *kind = record_value(line, "User")      ? "User"
                       : record_value(line, "Account") ? "Account"
                                                       : "QOS";
    Time time, until;
    const GArray *settings =
        change_period_read(reader, line, &time, &until) ? read_settings(reader, line, kind) : NULL;
    const GPtrArray *named = find_owners(build, kind, record_value(line, kind));
    bool found = false;
    for (guint i = 0; settings && named && i < named->len; i++) {
        QosOrAssociation *owner = named->pdata[i];
        if (!is_meant(line, owner->association))
            continue;
        found = true;
        if (until <= time)
            continue;
        if (!owner->edges)
            owner->edges = reader_array(reader, sizeof(SettingsEdge));
        SettingsEdge edges[] = {{time, false, until == TIME_NEVER, settings, line->dumped},
                                {until, true, false, settings, line->dumped}};
        g_array_append_vals(owner->edges, edges, until == TIME_NEVER ? 1 : 2);
    }
    return settings && (found || line->dumped ||
                        reader_fail(reader, line->place,
                                    "the site has no such %s as %s; define it in accounts.cfg",
                                    *kind == 'Q' ? kind : "association", record_value(line, kind)));
}

/* Lines of one time keep their order. */
static int by_time(const void *a, const void *b)
{
    const SettingsEdge *first = a, *second = b;
    return first->time == second->time  ? second->ends - first->ends
           : first->time < second->time ? -1
                                        : 1;
}

/* What the line says of this limit; or NULL. */
static const Limit *find_setting(const GArray *settings, const Limit *limit)
{
    const Limit *found = NULL;
    EACH_VALUE (Limit, setting, settings)
        if (limit_covers(setting, limit))
            found = setting;
    return found;
}

static DatedValues as_series(const GArray *values)
{
    return (DatedValues){(const DatedValue *)(void *)values->data, (int)values->len};
}

/* Keeps only what is a change, and only the last value of a time. */
static void append_value(GArray *values, int64_t first, Time from, int64_t value)
{
    if (values->len && g_array_index(values, DatedValue, values->len - 1).from == from)
        g_array_set_size(values, values->len - 1);
    if (value != (values->len ? g_array_index(values, DatedValue, values->len - 1).value : first))
        g_array_append_vals(values, &(DatedValue){from, value}, 1);
}

/* Whether changes.conf dates this setting. If so, what history.conf infers of it is ignored. */
static bool is_dated_by_hand(const GArray *edges, const Limit *limit)
{
    EACH_VALUE (SettingsEdge, edge, edges)
        if (!edge->is_inferred && find_setting(edge->settings, limit))
            return true;
    return false;
}

/* At its Until=, a line gives way to the last value that had no end. */
static DatedValues own_values(Reader *reader, const GArray *edges, const Limit *limit)
{
    GArray *values = reader_array(reader, sizeof(DatedValue));
    int64_t lasting = limit->value;
    const Limit *in_force = NULL;
    bool by_hand = is_dated_by_hand(edges, limit);
    EACH_VALUE (SettingsEdge, edge, edges) {
        const Limit *setting = find_setting(edge->settings, limit);
        if (!setting || (by_hand && edge->is_inferred) || (edge->ends && setting != in_force))
            continue;
        in_force = edge->ends ? NULL : setting;
        lasting = edge->lasts ? setting->value : lasting;
        append_value(values, limit->value, edge->time, in_force ? in_force->value : lasting);
    }
    return as_series(values);
}

static Time time_of(DatedValues series, int index)
{
    return index < series.count ? series.values[index].from : TIME_NEVER;
}

/* The parent's value holds whenever the association has none of its own. */
static void inherit(Reader *reader, Limit *limit, const Limit *above)
{
    const Limit own = *limit;
    limit->value = own.value == NO_LIMIT ? above->value : own.value;
    if (!own.changes.count) {
        limit->changes = own.value == NO_LIMIT ? above->changes : own.changes;
        return;
    }
    GArray *values = reader_array(reader, sizeof(DatedValue));
    for (int i = 0, j = 0; i < own.changes.count || j < above->changes.count;) {
        Time time = MIN(time_of(own.changes, i), time_of(above->changes, j));
        i += time_of(own.changes, i) == time;
        j += time_of(above->changes, j) == time;
        int64_t value = limit_at(&own, time).value;
        append_value(values, limit->value, time,
                     value == NO_LIMIT ? limit_at(above, time).value : value);
    }
    limit->changes = as_series(values);
}

static void mention(GArray *settings, const Limit *like)
{
    if (!find_limit(settings, like))
        g_array_append_vals(settings, &(Limit){like->scope, like->measure, like->tres, NO_LIMIT},
                            1);
}

static const Limit *find_inherited(const QosOrAssociation *owner, const Limit *like)
{
    return owner->parent && like->scope != SCOPE_GROUP ? find_limit(owner->parent->settings, like)
                                                       : NULL;
}

/* Lists each setting that the owner ever has, with its own value in the files. */
static bool list_settings(Reader *reader, QosOrAssociation *owner)
{
    const Record *record =
        owner->record && owner->record->in_files ? owner->record->in_files : owner->record;
    AccountDraft draft = {reader_array(reader, sizeof(Limit)), .is_quiet = true};
    for (guint i = 0; record && i < record->fields->len; i++)
        if (!account_field_read(reader, keys_of(owner->qos),
                                &g_array_index(record->fields, Field, i), &draft))
            return false;
    owner->settings = draft.limits;
    /* `sacctmgr show assoc` prints an inherited value as if it were the row's own. */
    EACH_VALUE (Limit, own, owner->settings) {
        const Limit *above = find_inherited(owner, own);
        if (record && record->dumped && above && above->value == own->value)
            own->value = NO_LIMIT;
    }
    for (guint i = 0; owner->parent && i < owner->parent->settings->len; i++)
        if (g_array_index(owner->parent->settings, Limit, i).scope != SCOPE_GROUP)
            mention(owner->settings, &g_array_index(owner->parent->settings, Limit, i));
    for (guint i = 0; owner->edges && i < owner->edges->len; i++)
        EACH_VALUE (Limit, setting, g_array_index(owner->edges, SettingsEdge, i).settings)
            if (setting->value != NO_LIMIT)
                mention(owner->settings, setting);
    return owner->settings->len <= MAX_FIELDS ||
           reader_fail(reader, reader->settings->place,
                       "dated changes name more than %d limits of one QOS or association",
                       MAX_FIELDS);
}

static bool work_out_series(Reader *reader, QosOrAssociation *owner)
{
    if (!list_settings(reader, owner))
        return false;
    if (owner->edges)
        g_array_sort(owner->edges, by_time);
    EACH_VALUE (Limit, setting, owner->settings) {
        const Limit *above = find_inherited(owner, setting);
        if (owner->edges)
            setting->changes = own_values(reader, owner->edges, setting);
        if (above)
            inherit(reader, setting, above);
    }
    return true;
}

/* The setting's series, where the site as built has the value `built` and `unset` stands for none.
 * An override's value keeps the dates, so that each period can be compared with the real one. */
static DatedValues final_series(Reader *reader, const Limit *setting, int64_t built, int64_t unset)
{
    if (!setting || !setting->changes.count)
        return (DatedValues){0};
    bool overridden = built != (setting->value == NO_LIMIT ? unset : setting->value);
    int count = setting->changes.count;
    DatedValue *values = reader_copy(reader, setting->changes.values, count * sizeof(DatedValue));
    for (DatedValue *at = values; at < values + count; at++)
        at->value = overridden ? built : at->value == NO_LIMIT ? unset : at->value;
    if (overridden)
        reader_assume(reader, SET_HOLDS_THROUGHOUT);
    return (DatedValues){values, count};
}

static void date_limits(Reader *reader, const QosOrAssociation *owner, const Limit **limits,
                        int *count)
{
    GArray *all = g_array_append_vals(reader_array(reader, sizeof(Limit)), *limits, *count);
    EACH_VALUE (Limit, setting, owner->settings)
        if (setting->changes.count && setting->measure < (LimitMeasure)MEASURE_PRIORITY)
            mention(all, setting);
    EACH_VALUE (Limit, limit, all)
        limit->changes =
            final_series(reader, find_limit(owner->settings, limit), limit->value, NO_LIMIT);
    *limits = (const Limit *)(void *)all->data;
    *count = (int)all->len;
}

static void date_owner(DatedAccounts *build, const QosOrAssociation *owner)
{
    Reader *reader = build->reader;
    Qos *qos = owner->qos;
    Association *association = owner->association;
    const Limit *priority = find_limit(owner->settings, &priority_setting),
                *shares = find_limit(owner->settings, &shares_setting);
    if (qos) {
        date_limits(reader, owner, &qos->limits, &qos->limit_count);
        qos->priority_changes = final_series(reader, priority, qos->priority, 0);
    } else {
        date_limits(reader, owner, &association->limits, &association->limit_count);
        association->priority_changes = final_series(reader, priority, association->priority, 0);
        association->share_changes = final_series(reader, shares, association->shares, 1);
    }
    for (guint i = 0; owner->edges && i < owner->edges->len; i++) {
        const SettingsEdge *edge = &g_array_index(owner->edges, SettingsEdge, i);
        if (!i || edge->time != edge[-1].time)
            g_array_append_vals(build->changes,
                                &(SiteChange){edge->time, .qos = qos, .association = association},
                                1);
    }
}

bool account_changes_build(Reader *reader, GArray *changes)
{
    const Accounts *accounts = &reader->site.accounts;
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autofree QosOrAssociation *owners =
        g_new0(QosOrAssociation, accounts->association_count + accounts->qos_count + 1);
    DatedAccounts build = {reader, owners, 0, by_name, changes};
    EACH (Record, line, reader->records[RECORD_CHANGE]) {
        if (!is_account_change(line))
            continue;
        if (!build.count)
            list_owners(&build);
        if (!take_line(&build, line))
            return false;
    }
    for (QosOrAssociation *owner = owners; owner < owners + build.count; owner++) {
        if (!work_out_series(reader, owner))
            return false;
        date_owner(&build, owner);
    }
    return true;
}
