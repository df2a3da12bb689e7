/* Which limits apply to a contract: its partition's QOS, its own QOS, then its association and
 * each account above. A kind of limit that a QOS sets hides all later ones of that kind. */
#include "sim/policy/rules.h"

#include "sim/engine/contracts.h"

static void tally_free(void *data)
{
    Tally *tally = data;
    g_free(tally->owner);
    g_free(tally->jobs_on_node);
    g_free(tally->nodes);
    g_free(tally);
}

static void reason_free(void *data)
{
    Reason *reason = data;
    g_free((char *)reason->name);
    g_free((char *)reason->detail);
    g_free(reason);
}

Limits *limits_new(Engine *engine)
{
    Limits *limits = g_new(Limits, 1);
    *limits = (Limits){engine, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, tally_free),
                       g_ptr_array_new_with_free_func(reason_free),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    return limits;
}

void limits_free(Limits *limits)
{
    g_hash_table_unref(limits->tallies);
    g_ptr_array_unref(limits->reasons);
    g_hash_table_unref(limits->dated);
    g_free(limits);
}

bool limits_fade(const Limits *limits)
{
    return limits->fade;
}

/* Where a limit is set. */
typedef struct {
    const Qos *qos;                 /* or NULL, and */
    const Association *association; /* this */
    const char *user, *account;     /* of the contract */
    const Qos *partition_qos;       /* likewise */
} Source;

static char *describe_owner(const Limit *limit, const Source *source)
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

static Tally *find_tally(Limits *limits, const Rule *rule, const Source *source)
{
    g_autofree char *owner = describe_owner(rule->limit, source);
    g_autofree char *key = g_strdup_printf("%p %p %s", (const void *)rule->limit,
                                           (const void *)source->association, owner);
    Tally *tally = g_hash_table_lookup(limits->tallies, key);
    if (tally)
        return tally;
    tally = g_new0(Tally, 1);
    tally->limit = *rule->limit;
    tally->owner = g_steal_pointer(&owner);
    tally->of_qos = source->qos != NULL;
    if (rule->tres.kind == TRES_NODE && rule->limit->measure == MEASURE_TRES &&
        rule->limit->scope < SCOPE_JOB) {
        tally->jobs_on_node = g_new0(int, limits->engine->cluster->node_count);
        tally->nodes = nodeset_new(limits->engine->cluster->node_count);
    }
    g_hash_table_insert(limits->tallies, g_steal_pointer(&key), tally);
    return tally;
}

static void add_rule(Limits *limits, GArray *rules, guint hiding, const Limit *limit,
                     const Source *source)
{
    if (limit->tres && !names_include(limits->engine->site->accounts.tracked_tres, limit->tres))
        return;
    Rule rule = {
        .limit = limit,
        .tres = limit->tres ? tres_parse(limit->tres) : (Tres){TRES_OTHER},
        .outranked_by = (int)hiding,
        .of_partition = source->qos && source->qos == source->partition_qos,
        .decays = !source->qos || !source->qos->no_decay,
    };
    rule.tally = find_tally(limits, &rule, source);
    rule.limit = &rule.tally->limit;
    limits->fade |= limit->scope == SCOPE_GROUP && (limit->measure == MEASURE_TRES_MINUTES ||
                                                    limit->measure == MEASURE_WALL_MINUTES);
    g_array_append_val(rules, rule);
}

static void add_qos_rules(Limits *limits, GArray *rules, const Source *source)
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
                add_rule(limits, rules, hiding, &at->limits[i], &(Source){.association = at});
}

static void set_ceilings(Contract *contract)
{
    contract->max_nodes = contract->max_time_s = UNLIMITED;
    contract->time_is_tightened = false;
    for (const Rule *rule = contract->rules; rule < contract->rules + contract->rule_count;
         rule++) {
        const Limit *limit = rule->limit;
        if (rule->binds && limit->measure == MEASURE_TRES && rule->tres.kind == TRES_NODE &&
            limit->scope <= SCOPE_JOB)
            contract->max_nodes = (int)MIN(contract->max_nodes, limit->value);
        if (rule->binds && limit->measure == MEASURE_WALL_MINUTES && limit->scope == SCOPE_JOB) {
            contract->max_time_s = (int)MIN(contract->max_time_s, limit->value * MINUTE_S);
            contract->time_is_tightened |= limit->tightened;
        }
    }
}

/* Each value has a reason of its own, since jobs keep theirs to the end. */
static void update_tally(Limits *limits, Tally *tally, TresKind tres)
{
    int64_t before = tally->limit.value;
    tally->limit = limit_at(&tally->limit, limits->engine->accounts_modified_at);
    if (tally->reason && tally->limit.value == before)
        return;
    g_autofree char *setting = limit_describe(&tally->limit);
    Reason *reason = g_new(Reason, 1);
    *reason = (Reason){limit_reason_name(&tally->limit, tres, tally->of_qos), CAUSE_LIMIT,
                       g_strdup_printf("%s of %s", setting, tally->owner)};
    g_ptr_array_add(limits->reasons, reason);
    tally->reason = reason;
}

static bool is_hidden(const Rule *rules, const Rule *rule)
{
    for (const Rule *other = rules; other < rules + rule->outranked_by; other++)
        if (other->binds && limits_are_alike(other->limit, rule->limit))
            return true;
    return false;
}

static void update_rules(Limits *limits, Contract *contract)
{
    for (int i = 0; i < contract->rule_count; i++) {
        Rule *rule = &contract->rules[i];
        update_tally(limits, rule->tally, rule->tres.kind);
        rule->binds = rule->limit->value != NO_LIMIT && !is_hidden(contract->rules, rule);
    }
    set_ceilings(contract);
}

static bool has_dated_limits(const Contract *contract)
{
    for (int i = 0; i < contract->rule_count; i++)
        if (contract->rules[i].limit->changes.count)
            return true;
    return false;
}

static void follow(Limits *limits, const void *owner, Contract *contract)
{
    GPtrArray *contracts = g_hash_table_lookup(limits->dated, owner);
    if (!contracts)
        g_hash_table_insert(limits->dated, (void *)owner, contracts = g_ptr_array_new());
    g_ptr_array_add(contracts, contract);
}

static void follow_owners(Limits *limits, Contract *contract)
{
    if (contract->qos)
        follow(limits, contract->qos, contract);
    if (contract->partition_qos)
        follow(limits, contract->partition_qos, contract);
    for (const Association *at = contract->association; at; at = at->parent)
        follow(limits, at, contract);
}

void limits_draw_up(Limits *limits, Contract *contract, const char *user)
{
    contract->max_nodes = contract->max_time_s = UNLIMITED;
    if (!limits->engine->site->accounts.enforce_limits)
        return;
    bool own_first = contract->qos && contract->qos->over_part_qos;
    const Qos *first = own_first ? contract->qos : contract->partition_qos;
    const Qos *second = own_first ? contract->partition_qos : contract->qos;
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    add_qos_rules(limits, rules,
                  &(Source){first, NULL, user, contract->account, contract->partition_qos});
    if (second != first)
        add_qos_rules(limits, rules,
                      &(Source){second, NULL, user, contract->account, contract->partition_qos});
    add_association_rules(limits, rules, contract->association);
    contract->rule_count = (int)rules->len;
    contract->rules = (Rule *)g_array_free(rules, FALSE);
    update_rules(limits, contract);
    if (has_dated_limits(contract))
        follow_owners(limits, contract);
}

void limits_modify(Limits *limits, const SiteChange *change)
{
    const void *owner = change->qos ? (const void *)change->qos : change->association;
    const GPtrArray *contracts = g_hash_table_lookup(limits->dated, owner);
    for (guint i = 0; contracts && i < contracts->len; i++)
        update_rules(limits, contracts->pdata[i]);
}
