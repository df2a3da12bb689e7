/* Which limits apply to an association: its partition's QOS, its own QOS, then its association and
 * each account above. A kind of limit that a QOS sets hides all later ones of that kind. */
#include "sim/controller/applied_limits.h"

#include "sim/controller/associations.h"

static void usage_free(void *data)
{
    LimitUsage *usage = data;
    g_free(usage->owner);
    g_free(usage->jobs_on_node);
    g_free(usage->nodes);
    g_free(usage);
}

static void reason_free(void *data)
{
    Reason *reason = data;
    g_free((char *)reason->name);
    g_free((char *)reason->detail);
    g_free(reason);
}

Limits *limits_new(Controller *ctld)
{
    Limits *limits = g_new(Limits, 1);
    *limits = (Limits){ctld, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, usage_free),
                       g_ptr_array_new_with_free_func(reason_free),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    return limits;
}

void limits_free(Limits *limits)
{
    g_hash_table_unref(limits->usages);
    g_ptr_array_unref(limits->reasons);
    g_hash_table_unref(limits->dated);
    g_free(limits);
}

/* Where a limit is set. */
typedef struct {
    const Qos *qos;                 /* or NULL, and */
    const Association *association; /* this */
    const char *user, *account;     /* of the association */
    const Qos *partition_qos;       /* likewise */
} LimitOwner;

static char *describe_owner(const Limit *limit, const LimitOwner *source)
{
    if (!source->qos && source->association->user)
        return g_strdup_printf("user %s in account %s", source->association->user,
                               source->association->account);
    if (!source->qos)
        return g_strdup_printf("account %s", source->association->account);
    const char *whom = limit->scope == SCOPE_USER      ? source->user
                       : limit->scope == SCOPE_ACCOUNT ? source->account
                                                       : NULL;
    return g_strdup_printf("QOS %s%s%s", source->qos->name, whom ? " for " : "", whom ? whom : "");
}

static LimitUsage *find_usage(Limits *limits, const AppliedLimit *rule, const LimitOwner *source)
{
    g_autofree char *owner = describe_owner(rule->limit, source);
    g_autofree char *key = g_strdup_printf("%p %p %s", (const void *)rule->limit,
                                           (const void *)source->association, owner);
    LimitUsage *usage = g_hash_table_lookup(limits->usages, key);
    if (usage)
        return usage;
    usage = g_new0(LimitUsage, 1);
    usage->limit = *rule->limit;
    usage->owner = g_steal_pointer(&owner);
    usage->of_qos = source->qos != NULL;
    if (rule->tres.kind == TRES_NODE && rule->limit->measure == MEASURE_TRES &&
        rule->limit->scope < SCOPE_JOB) {
        usage->jobs_on_node = g_new0(int, limits->ctld->cluster->node_count);
        usage->nodes = nodeset_new(limits->ctld->cluster->node_count);
    }
    g_hash_table_insert(limits->usages, g_steal_pointer(&key), usage);
    return usage;
}

static void add_rule(Limits *limits, GArray *rules, guint hiding, const Limit *limit,
                     const LimitOwner *source)
{
    if (limit->tres && !names_include(limits->ctld->site->accounts.tracked_tres, limit->tres))
        return;
    AppliedLimit rule = {
        .limit = limit,
        .tres = limit->tres ? tres_parse(limit->tres) : (Tres){TRES_OTHER},
        .outranked_by = (int)hiding,
        .of_partition = source->qos && source->qos == source->partition_qos,
        .decays = !source->qos || !source->qos->no_decay,
    };
    rule.usage = find_usage(limits, &rule, source);
    rule.limit = &rule.usage->limit;
    limits->ctld->status.limits_decay |=
        limit->scope == SCOPE_GROUP &&
        (limit->measure == MEASURE_TRES_MINUTES || limit->measure == MEASURE_WALL_MINUTES);
    g_array_append_val(rules, rule);
}

static void add_qos_rules(Limits *limits, GArray *rules, const LimitOwner *source)
{
    guint hiding = rules->len;
    for (int i = 0; source->qos && i < source->qos->limit_count; i++)
        add_rule(limits, rules, hiding, &source->qos->limits[i], source);
}

/* The user's own association has inherited all but the Grp limits of those above. */
static void add_association_rules(Limits *limits, GArray *rules, const Association *own)
{
    guint hiding = rules->len;
    for (const Association *at = own; at; at = at->parent)
        for (int i = 0; i < at->limit_count; i++)
            if (at == own || at->limits[i].scope == SCOPE_GROUP)
                add_rule(limits, rules, hiding, &at->limits[i], &(LimitOwner){.association = at});
}

static void set_ceilings(JobAssoc *assoc)
{
    assoc->max_nodes = assoc->max_time_s = UNLIMITED;
    assoc->time_is_tightened = false;
    for (const AppliedLimit *rule = assoc->rules; rule < assoc->rules + assoc->rule_count; rule++) {
        const Limit *limit = rule->limit;
        if (rule->applies && limit->measure == MEASURE_TRES && rule->tres.kind == TRES_NODE &&
            limit->scope <= SCOPE_JOB)
            assoc->max_nodes = (int)MIN(assoc->max_nodes, limit->value);
        if (rule->applies && limit->measure == MEASURE_WALL_MINUTES && limit->scope == SCOPE_JOB) {
            assoc->max_time_s = (int)MIN(assoc->max_time_s, limit->value * MINUTE_S);
            assoc->time_is_tightened |= limit->tightened;
        }
    }
}

/* Each value has a reason of its own, since jobs keep theirs to the end. */
static void update_usage(Limits *limits, LimitUsage *usage, TresKind tres)
{
    int64_t before = usage->limit.value;
    usage->limit = limit_at(&usage->limit, limits->ctld->accounts_modified_at);
    if (usage->reason && usage->limit.value == before)
        return;
    g_autofree char *setting = limit_describe(&usage->limit);
    Reason *reason = g_new(Reason, 1);
    *reason = (Reason){limit_reason_name(&usage->limit, tres, usage->of_qos), CAUSE_LIMIT,
                       g_strdup_printf("%s of %s", setting, usage->owner)};
    g_ptr_array_add(limits->reasons, reason);
    usage->reason = reason;
}

static bool is_hidden(const AppliedLimit *rules, const AppliedLimit *rule)
{
    for (const AppliedLimit *other = rules; other < rules + rule->outranked_by; other++)
        if (other->applies && limits_are_alike(other->limit, rule->limit))
            return true;
    return false;
}

static void update_rules(Limits *limits, JobAssoc *assoc)
{
    for (int i = 0; i < assoc->rule_count; i++) {
        AppliedLimit *rule = &assoc->rules[i];
        update_usage(limits, rule->usage, rule->tres.kind);
        rule->applies = rule->limit->value != NO_LIMIT && !is_hidden(assoc->rules, rule);
    }
    set_ceilings(assoc);
}

static bool has_dated_limits(const JobAssoc *assoc)
{
    for (int i = 0; i < assoc->rule_count; i++)
        if (assoc->rules[i].limit->changes.count)
            return true;
    return false;
}

static void follow(Limits *limits, const void *owner, JobAssoc *assoc)
{
    GPtrArray *assocs = g_hash_table_lookup(limits->dated, owner);
    if (!assocs)
        g_hash_table_insert(limits->dated, (void *)owner, assocs = g_ptr_array_new());
    g_ptr_array_add(assocs, assoc);
}

static void follow_owners(Limits *limits, JobAssoc *assoc)
{
    if (assoc->qos)
        follow(limits, assoc->qos, assoc);
    if (assoc->partition_qos)
        follow(limits, assoc->partition_qos, assoc);
    for (const Association *at = assoc->association; at; at = at->parent)
        follow(limits, at, assoc);
}

void limits_apply(Limits *limits, JobAssoc *assoc, const char *user)
{
    assoc->max_nodes = assoc->max_time_s = UNLIMITED;
    if (!limits->ctld->site->accounts.enforce_limits)
        return;
    bool own_first = assoc->qos && assoc->qos->over_part_qos;
    const Qos *first = own_first ? assoc->qos : assoc->partition_qos;
    const Qos *second = own_first ? assoc->partition_qos : assoc->qos;
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(AppliedLimit));
    add_qos_rules(limits, rules,
                  &(LimitOwner){first, NULL, user, assoc->account, assoc->partition_qos});
    if (second != first)
        add_qos_rules(limits, rules,
                      &(LimitOwner){second, NULL, user, assoc->account, assoc->partition_qos});
    add_association_rules(limits, rules, assoc->association);
    assoc->rule_count = (int)rules->len;
    assoc->rules = (AppliedLimit *)g_array_free(rules, FALSE);
    update_rules(limits, assoc);
    if (has_dated_limits(assoc))
        follow_owners(limits, assoc);
}

void limits_modify(Limits *limits, const SiteChange *change)
{
    const void *owner = change->qos ? (const void *)change->qos : change->association;
    const GPtrArray *assocs = g_hash_table_lookup(limits->dated, owner);
    for (guint i = 0; assocs && i < assocs->len; i++)
        update_rules(limits, assocs->pdata[i]);
}
