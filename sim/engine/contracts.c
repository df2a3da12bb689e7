#include "sim/engine/contracts.h"

#include "sim/policy/limits.h"
#include "sim/policy/shares.h"

struct Contracts {
    Engine *engine;
    GHashTable *by_key;
    GHashTable *user_associations; /* user -> GPtrArray of Association */
    GHashTable *user_ids, *association_ids;
};

static void contract_free(void *data)
{
    Contract *contract = data;
    g_free(contract->billing.weights);
    g_free(contract->rules);
    g_free(contract->backlog);
    g_free(contract);
}

static GHashTable *new_table(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

Contracts *contracts_new(Engine *engine)
{
    Contracts *contracts = g_new(Contracts, 1);
    *contracts =
        (Contracts){engine, new_table(contract_free), new_table((GDestroyNotify)g_ptr_array_unref),
                    new_table(NULL), new_table(NULL)};
    const Accounts *accounts = &engine->site->accounts;
    for (int i = 0; i < accounts->association_count; i++) {
        const Association *association = &accounts->associations[i];
        if (!association->user)
            continue;
        g_autofree char *user = g_ascii_strdown(association->user, -1);
        GPtrArray *own = g_hash_table_lookup(contracts->user_associations, user);
        if (!own)
            g_hash_table_insert(contracts->user_associations, g_steal_pointer(&user),
                                own = g_ptr_array_new());
        g_ptr_array_add(own, (Association *)association);
    }
    return contracts;
}

void contracts_free(Contracts *contracts)
{
    g_hash_table_unref(contracts->by_key);
    g_hash_table_unref(contracts->user_associations);
    g_hash_table_unref(contracts->user_ids);
    g_hash_table_unref(contracts->association_ids);
    g_free(contracts);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Takes the key. */
static int number_of(GHashTable *numbers, char *key)
{
    int number = GPOINTER_TO_INT(g_hash_table_lookup(numbers, key));
    if (!number)
        number = (int)g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, key, GINT_TO_POINTER(number));
    return number;
}

static const char *default_account(const GPtrArray *own)
{
    for (guint i = 0; i < own->len; i++)
        if (((const Association *)own->pdata[i])->is_default)
            return ((const Association *)own->pdata[i])->account;
    return ((const Association *)own->pdata[0])->account;
}

/* One for this very partition comes before the general one. */
static const Association *find_association(const Contracts *contracts, const Terms *terms,
                                           const Partition *partition)
{
    g_autofree char *user = g_ascii_strdown(or_empty(terms->user), -1);
    const GPtrArray *own = g_hash_table_lookup(contracts->user_associations, user);
    if (!own)
        return NULL;
    const char *account = terms->account ? terms->account : default_account(own);
    const Association *general = NULL;
    for (guint i = 0; i < own->len; i++) {
        const Association *association = own->pdata[i];
        if (!same_word(association->account, account))
            continue;
        if (!association->partition)
            general = association;
        else if (same_word(association->partition, partition->name))
            return association;
    }
    return general;
}

static const Qos *find_qos(const Accounts *accounts, const char *name)
{
    for (int i = 0; name && i < accounts->qos_count; i++)
        if (same_word(accounts->qos[i].name, name))
            return &accounts->qos[i];
    return NULL;
}

static const char *default_qos(const Association *association)
{
    if (!association)
        return NULL;
    if (association->default_qos)
        return association->default_qos;
    return association->qos[0] && !association->qos[1] ? association->qos[0] : "normal";
}

/* An allowed account admits those below it too. */
static bool lists_account(const char *const *names, const Contract *contract)
{
    for (const Association *at = contract->association; at; at = at->parent)
        if (names_include(names, at->account))
            return true;
    return names_include(names, contract->account);
}

/* A trace that names no user, account or QOS gives no ground to keep a job out. */
static bool partition_admits(const Partition *partition, const Contract *contract, const char *user)
{
    bool account =
        !contract->account ||
        (partition->allow_accounts
             ? lists_account(partition->allow_accounts, contract)
             : !partition->deny_accounts || !lists_account(partition->deny_accounts, contract));
    bool qos = !contract->qos_name ||
               (partition->allow_qos ? names_include(partition->allow_qos, contract->qos_name)
                                     : !partition->deny_qos ||
                                           !names_include(partition->deny_qos, contract->qos_name));
    bool group = !user || !partition->allow_users || g_str_equal(user, "root") ||
                 names_include(partition->allow_users, user);
    return account && qos && group;
}

static Refusal find_refusal(const Accounts *accounts, const Terms *terms, const Contract *contract)
{
    const Association *association = contract->association;
    if (!association)
        return accounts->association_count && accounts->enforce_associations && terms->user
                   ? REFUSED_ACCOUNT
                   : NOT_REFUSED;
    if (accounts->enforce_qos && association->qos[0] &&
        !names_include(association->qos, contract->qos_name))
        return REFUSED_QOS;
    return NOT_REFUSED;
}

static Contract *contract_new(Contracts *contracts, const Terms *terms, const Partition *partition)
{
    Engine *engine = contracts->engine;
    const Accounts *accounts = &engine->site->accounts;
    const Association *association = find_association(contracts, terms, partition);
    Contract *contract = g_new(Contract, 1);
    *contract = (Contract){
        .partition = partition,
        .account = association ? association->account : terms->account,
        .qos_name = terms->qos ? terms->qos : default_qos(association),
        .association = association,
        .partition_qos = find_qos(accounts, partition->qos),
        .id = (int)g_hash_table_size(contracts->by_key),
        .user = number_of(contracts->user_ids, g_strdup(or_empty(terms->user))),
        .billing = {tres_parse_weights(partition->billing_weights, partition->billing_weight_count),
                    partition->billing_weight_count, &engine->site->priority},
        .backlog = g_new0(GQueue, 1),
    };
    contract->qos = find_qos(accounts, contract->qos_name);
    contract->association_id =
        number_of(contracts->association_ids,
                  g_strdup_printf("%d %p %s", contract->user, (const void *)association,
                                  or_empty(contract->account)));
    contract->refusal = find_refusal(accounts, terms, contract);
    contract->admitted_to_partition = partition_admits(partition, contract, terms->user);
    contract->was_shut_out =
        partition->real_access && !partition_admits(partition->real_access, contract, terms->user);
    if (!contract->refusal)
        contract->share = shares_find(engine->shares, contract);
    limits_draw_up(engine->limits, contract, terms->user);
    return contract;
}

const Contract *contracts_get(Contracts *contracts, const Terms *terms, const Partition *partition)
{
    g_autofree char *key =
        g_strdup_printf("%p\n%s\n%s\n%s", (const void *)partition, or_empty(terms->user),
                        or_empty(terms->account), or_empty(terms->qos));
    Contract *contract = g_hash_table_lookup(contracts->by_key, key);
    if (!contract) {
        contract = contract_new(contracts, terms, partition);
        g_hash_table_insert(contracts->by_key, g_steal_pointer(&key), contract);
    }
    return contract;
}
