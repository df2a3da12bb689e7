#include "configs/site/account_keys.h"

#include "text/units.h"

#define QOS(member) offsetof(AccountDraft, qos.member)
#define ASSOCIATION(member) offsetof(AccountDraft, association.member)

const Limit priority_setting = {SCOPE_USER, (LimitMeasure)MEASURE_PRIORITY};
const Limit shares_setting = {SCOPE_GROUP, (LimitMeasure)MEASURE_SHARES};

Limit *find_limit(const GArray *limits, const Limit *like)
{
    EACH_VALUE (Limit, limit, limits)
        if (limits_are_alike(limit, like))
            return limit;
    return NULL;
}

bool limit_covers(const Limit *setting, const Limit *limit)
{
    return setting->scope == limit->scope && setting->measure == limit->measure &&
           (!setting->tres || !g_strcmp0(setting->tres, limit->tres));
}

/* "-1" lifts the limit. One that is set again keeps its place, which decides a job's reason. */
static bool set_limit(AccountDraft *draft, Limit limit, const char *text)
{
    GArray *limits = draft->limits;
    if (word_among(text, "-1 UNLIMITED INFINITE")) {
        for (guint i = limits->len; i--;)
            if (limit_covers(&limit, &g_array_index(limits, Limit, i)))
                g_array_remove_index(limits, i);
        limit.value = NO_LIMIT;
        g_array_append_vals(limits, &limit, draft->keeps_lifted);
        return limits->len <= MAX_FIELDS;
    }
    int seconds;
    bool valid = limit.tres && word_among(limit.tres, "mem vmem")
                     ? parse_megabytes(text, &limit.value)
                     : parse_count(text, &limit.value);
    if (!valid && limit.measure == MEASURE_WALL_MINUTES && (valid = parse_duration(text, &seconds)))
        limit.value = divide_up(seconds, MINUTE_S);
    Limit *old = find_limit(limits, &limit);
    if (old)
        *old = limit;
    else
        g_array_append_val(limits, limit);
    return valid && limits->len <= MAX_FIELDS;
}

static void check_enforced(Reader *reader, const Field *field, const char *tres)
{
    const Accounts *accounts = &reader->site.accounts;
    if (g_str_has_suffix(field->value, "-1") ||
        (accounts->enforce_limits && (!tres || g_strv_contains(accounts->tracked_tres, tres) ||
                                      word_among(tres, "energy fs/disk vmem pages"))))
        return;
    const char *missing = accounts->enforce_limits ? tres : "limits";
    const char *setting =
        accounts->enforce_limits ? "AccountingStorageTRES" : "AccountingStorageEnforce";
    if (reader_skip(reader, "limits of accounts and QOS that need `%s` in %s", missing, setting)
            ->count == 1)
        reader_flag(reader, LINT_LIMIT_NOT_ENFORCED, field->place,
                    "%s=%s does nothing, nor does any limit like it. Add `%s` to %s.", field->key,
                    field->value, missing, setting);
}

static bool as_limit(Reader *reader, const Field *field, const Key *key, void *target)
{
    AccountDraft *draft = target;
    Limit limit = *(const Limit *)key->detail;
    if (!draft->is_quiet)
        check_enforced(reader, field, NULL);
    if (limit.tres || limit.measure > MEASURE_TRES_RUN_MINUTES)
        return set_limit(draft, limit, field->value) ||
               bad_value(reader, field,
                         limit.measure == MEASURE_WALL_MINUTES ? "a duration" : "a count, or -1");
    g_auto(GStrv) items = split_list(field->value);
    for (char **item = items; *item; item++) {
        const char *equals = strchr(*item, '=');
        limit.tres = equals ? reader_keep(reader, g_ascii_strdown(*item, equals - *item)) : NULL;
        if ((!equals && !g_str_equal(*item, "-1")) ||
            !set_limit(draft, limit, equals ? equals + 1 : *item))
            return bad_value(reader, field, "counts such as cpu=64,mem=512G,gres/gpu=8");
        if (!draft->is_quiet)
            check_enforced(reader, field, limit.tres);
    }
    return true;
}

#define LIMIT(name, scope, measure, tres)                                                          \
    {                                                                                              \
        name, as_limit, 0, &(const Limit)                                                          \
        {                                                                                          \
            SCOPE_##scope, MEASURE_##measure, tres                                                 \
        }                                                                                          \
    }

/* Those that a QOS and an association share, with the spellings from before TRES. */
#define COMMON_LIMITS                                                                              \
    LIMIT("GrpTRES", GROUP, TRES, NULL), LIMIT("GrpTRESMins", GROUP, TRES_MINUTES, NULL),          \
        LIMIT("GrpTRESRunMins", GROUP, TRES_RUN_MINUTES, NULL),                                    \
        LIMIT("GrpJobs", GROUP, JOBS, NULL), LIMIT("GrpJobsAccrue", GROUP, ACCRUING, NULL),        \
        LIMIT("GrpSubmitJobs", GROUP, SUBMITTED, NULL),                                            \
        LIMIT("GrpSubmit", GROUP, SUBMITTED, NULL), LIMIT("GrpWall", GROUP, WALL_MINUTES, NULL),   \
        LIMIT("MaxTRESPerJob", JOB, TRES, NULL), LIMIT("MaxTRES", JOB, TRES, NULL),                \
        LIMIT("MaxTRESPerNode", NODE, TRES, NULL),                                                 \
        LIMIT("MaxTRESMinsPerJob", JOB, TRES_MINUTES, NULL),                                       \
        LIMIT("MaxTRESMins", JOB, TRES_MINUTES, NULL),                                             \
        LIMIT("MaxWallDurationPerJob", JOB, WALL_MINUTES, NULL),                                   \
        LIMIT("MaxWall", JOB, WALL_MINUTES, NULL), LIMIT("MaxJobs", USER, JOBS, NULL),             \
        LIMIT("MaxJobsAccrue", USER, ACCRUING, NULL),                                              \
        LIMIT("MaxSubmitJobs", USER, SUBMITTED, NULL), LIMIT("MaxSubmit", USER, SUBMITTED, NULL),  \
        LIMIT("MaxTRESRunMins", USER, TRES_RUN_MINUTES, NULL),                                     \
        LIMIT("GrpCPUs", GROUP, TRES, "cpu"), LIMIT("GrpCPUMins", GROUP, TRES_MINUTES, "cpu"),     \
        LIMIT("GrpCPURunMins", GROUP, TRES_RUN_MINUTES, "cpu"),                                    \
        LIMIT("GrpMemory", GROUP, TRES, "mem"), LIMIT("GrpMem", GROUP, TRES, "mem"),               \
        LIMIT("GrpNodes", GROUP, TRES, "node"), LIMIT("MaxCPUsPerJob", JOB, TRES, "cpu"),          \
        LIMIT("MaxCPUs", JOB, TRES, "cpu"), LIMIT("MaxCPUMinsPerJob", JOB, TRES_MINUTES, "cpu"),   \
        LIMIT("MaxCPUMins", JOB, TRES_MINUTES, "cpu"), LIMIT("MaxNodesPerJob", JOB, TRES, "node"), \
        LIMIT("MaxNodes", JOB, TRES, "node")

/* `sacctmgr dump` writes seconds, and people and `sacctmgr show` write HH:MM:SS. */
static bool as_seconds(Reader *reader, const Field *field, const Key *key, void *target)
{
    bool valid = (strchr(field->value, ':') ? as_time : as_int)(reader, field, key, target);
    if (*(int *)target == UNLIMITED || *(int *)target < 0)
        *(int *)target = 0;
    return valid;
}

/* A plain list replaces the inherited one; +name and -name change it. */
static bool as_qos_list(Reader *reader, const Field *field, const Key *key, void *target)
{
    const char *const *inherited = *(const char *const **)target, *const *listed = NULL;
    as_names(reader, field, key, &listed);
    if (!listed || !*listed)
        return true;
    GArray *names = reader_array(reader, sizeof(const char *));
    for (; strchr("+-", **listed) && *inherited; inherited++)
        if (!g_strv_contains(listed, reader_format(reader, "-%s", *inherited)) &&
            !g_strv_contains(listed, reader_format(reader, "+%s", *inherited)))
            g_array_append_vals(names, inherited, 1);
    for (; *listed; listed++) {
        const char *name = *listed + (**listed == '+');
        if (*name != '-')
            g_array_append_val(names, name);
    }
    *(const void **)target = names->len ? (const void *)names->data : no_names;
    return true;
}

static const Key flag_options[] = {{"DenyOnLimit", as_bool, QOS(deny_on_limit)},
                                   {"NoDecay", as_bool, QOS(no_decay)},
                                   {"NoReserve", as_bool, QOS(no_reserve)},
                                   {"OverPartQOS", as_bool, QOS(over_part_qos)},
                                   {"PartitionMaxNodes", as_bool, QOS(overrides_max_nodes)},
                                   {"PartitionMinNodes", as_bool, QOS(overrides_min_nodes)},
                                   {"PartitionTimeLimit", as_bool, QOS(overrides_time_limit)},
                                   {"RequiresReservation", as_bool, QOS(requires_reservation)},
                                   {0}};

static const KeyTable qos_flags = {
    "QOS flags", flag_options, "EnforceUsageThreshold Relative UsageFactorSafe", "PartitionQOS"};

static const Key qos_fields[] = {
    {"Flags", as_options, 0, &qos_flags},
    {"GraceTime", as_seconds, QOS(grace_time_s), .value = -1},
    {"Preempt", as_qos_list, QOS(preempts)},
    {"PreemptExemptTime", as_seconds, QOS(preempt_exempt_time_s), .value = -1},
    {"PreemptMode", as_preempt_mode, QOS(preempt_mode)},
    {"Priority", as_int, QOS(priority)},
    {"UsageFactor", as_real, QOS(usage_factor)},
    COMMON_LIMITS,
    LIMIT("MaxJobsPerUser", USER, JOBS, NULL),
    LIMIT("MaxJobsPerAccount", ACCOUNT, JOBS, NULL),
    LIMIT("MaxJobsAccruePerUser", USER, ACCRUING, NULL),
    LIMIT("MaxJobsAccruePerAccount", ACCOUNT, ACCRUING, NULL),
    LIMIT("MaxSubmitJobsPerUser", USER, SUBMITTED, NULL),
    LIMIT("MaxSubmitJobsPerAccount", ACCOUNT, SUBMITTED, NULL),
    LIMIT("MaxSubmitPerUser", USER, SUBMITTED, NULL),
    LIMIT("MaxSubmitPerAccount", ACCOUNT, SUBMITTED, NULL),
    LIMIT("MaxTRESPerUser", USER, TRES, NULL),
    LIMIT("MaxTRESPerAccount", ACCOUNT, TRES, NULL),
    LIMIT("MaxTRESRunMinsPerUser", USER, TRES_RUN_MINUTES, NULL),
    LIMIT("MaxTRESRunMinsPerAccount", ACCOUNT, TRES_RUN_MINUTES, NULL),
    LIMIT("MaxCPUsPerUser", USER, TRES, "cpu"),
    LIMIT("MaxNodesPerUser", USER, TRES, "node"),
    LIMIT("MinTRESPerJob", JOB_MINIMUM, TRES, NULL),
    LIMIT("MinTRES", JOB_MINIMUM, TRES, NULL),
    LIMIT("MinCPUs", JOB_MINIMUM, TRES, "cpu"),
    {0}};

const KeyTable qos_keys = {"QOS settings", qos_fields,
                           "LimitFactor MinPrioThresh MinPrioThreshold UsageThres UsageThreshold",
                           "Description ID Name"};

static bool means_parent(const Field *field)
{
    return word_among(field->value, "parent 2147483647");
}

static bool as_shares(Reader *reader, const Field *field, const Key *key, void *target)
{
    Association *association = target;
    association->shares_parent = means_parent(field);
    return association->shares_parent || as_int(reader, field, key, &association->shares);
}

static const Key association_fields[] = {
    {"DefaultAccount"},
    {"DefaultQOS", as_name, ASSOCIATION(default_qos)},
    {"Fairshare", as_shares, offsetof(AccountDraft, association)},
    {"Share", as_shares, offsetof(AccountDraft, association)},
    {"Parent"},
    {"Partition", as_text, ASSOCIATION(partition)},
    {"Priority", as_int, ASSOCIATION(priority)},
    {"QOS", as_qos_list, ASSOCIATION(qos)},
    {"QosLevel", as_qos_list, ASSOCIATION(qos)},
    COMMON_LIMITS,
    {0}};

const KeyTable association_keys = {
    "account and user settings", association_fields, "MinPrioThresh MinPrioThreshold",
    "AdminLevel Classification Comment Coordinator DefaultWCKey Description Flags Organization "
    "WCKeys"};

/* What a field sets if it can change with time; else NULL. */
static const Key *find_datable(const KeyTable *table, const Field *field)
{
    static const Key priority = {"Priority", as_limit, 0, &priority_setting},
                     shares = {"Fairshare", as_limit, 0, &shares_setting};
    if (same_word(field->key, priority.name))
        return &priority;
    for (const Key *key = table->modelled; key->name; key++)
        if (same_word(key->name, field->key))
            return key->parse == as_limit                            ? key
                   : key->parse == as_shares && !means_parent(field) ? &shares
                                                                     : NULL;
    return NULL;
}

bool account_field_is_datable(const KeyTable *table, const Field *field)
{
    return find_datable(table, field) != NULL;
}

bool account_field_read(Reader *reader, const KeyTable *table, const Field *field,
                        AccountDraft *draft)
{
    const Key *key = find_datable(table, field);
    if (!key || !is_given(field->value))
        return true;
    const Limit *setting = key->detail;
    if (setting->measure < (LimitMeasure)MEASURE_PRIORITY)
        return as_limit(reader, field, key, draft);
    int number;
    return (g_str_equal(field->value, "-1") || as_int(reader, field, key, &number)) &&
           (set_limit(draft, *setting, field->value) || bad_value(reader, field, "a count"));
}

const char *limit_key(const Limit *limit, bool of_qos)
{
    const char *name = NULL;
    for (const Key *key = (of_qos ? qos_keys : association_keys).modelled; key->name; key++)
        if (key->parse == as_limit && !((const Limit *)key->detail)->tres &&
            limit_covers(key->detail, limit) && (!name || strlen(key->name) > strlen(name)))
            name = key->name;
    return name;
}
