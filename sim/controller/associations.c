#include "sim/controller/associations.h"

#include "sim/controller/limits.h"
#include "sim/controller/shares.h"

struct JobAssocs {
    Controller *ctld;
    GHashTable *by_key;
    GHashTable *user_associations; /* user -> GPtrArray of Association */
    GHashTable *user_ids, *association_ids;
};

static void assoc_free(void *data)
{
    JobAssoc *assoc = data;
    g_free(assoc->billing.weights);
    g_free(assoc->rules);
    g_free(assoc->backlog);
    g_free(assoc);
}

static GHashTable *new_table(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

JobAssocs *assocs_new(Controller *ctld)
{
    JobAssocs *assocs = g_new(JobAssocs, 1);
    *assocs = (JobAssocs){ctld, new_table(assoc_free), new_table((GDestroyNotify)g_ptr_array_unref),
                          new_table(NULL), new_table(NULL)};
    const Accounts *accounts = &ctld->site->accounts;
    for (int i = 0; i < accounts->association_count; i++) {
        const Association *association = &accounts->associations[i];
        if (!association->user)
            continue;
        g_autofree char *user = g_ascii_strdown(association->user, -1);
        GPtrArray *own = g_hash_table_lookup(assocs->user_associations, user);
        if (!own)
            g_hash_table_insert(assocs->user_associations, g_steal_pointer(&user),
                                own = g_ptr_array_new());
        g_ptr_array_add(own, (Association *)association);
    }
    return assocs;
}

void assocs_free(JobAssocs *assocs)
{
    g_hash_table_unref(assocs->by_key);
    g_hash_table_unref(assocs->user_associations);
    g_hash_table_unref(assocs->user_ids);
    g_hash_table_unref(assocs->association_ids);
    g_free(assocs);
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
static const Association *find_association(const JobAssocs *assocs, const Terms *terms,
                                           const Partition *partition)
{
    g_autofree char *user = g_ascii_strdown(or_empty(terms->user), -1);
    const GPtrArray *own = g_hash_table_lookup(assocs->user_associations, user);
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

static const char *default_qos(const Association *association)
{
    if (!association)
        return NULL;
    if (association->default_qos)
        return association->default_qos;
    return association->qos[0] && !association->qos[1] ? association->qos[0] : "normal";
}

/* An allowed account admits those below it too. */
static bool lists_account(const char *const *names, const JobAssoc *assoc)
{
    for (const Association *at = assoc->association; at; at = at->parent)
        if (names_include(names, at->account))
            return true;
    return names_include(names, assoc->account);
}

/* A trace that names no user, account or QOS gives no ground to keep a job out. */
static bool partition_admits(const Partition *partition, const JobAssoc *assoc, const char *user)
{
    bool account = !assoc->account || (partition->allow_accounts
                                           ? lists_account(partition->allow_accounts, assoc)
                                           : !partition->deny_accounts ||
                                                 !lists_account(partition->deny_accounts, assoc));
    bool qos = !assoc->qos_name ||
               (partition->allow_qos
                    ? names_include(partition->allow_qos, assoc->qos_name)
                    : !partition->deny_qos || !names_include(partition->deny_qos, assoc->qos_name));
    bool group = !user || !partition->allow_users || g_str_equal(user, "root") ||
                 names_include(partition->allow_users, user);
    return account && qos && group;
}

static Refusal find_refusal(const Accounts *accounts, const Terms *terms, const JobAssoc *assoc)
{
    const Association *association = assoc->association;
    if (!association)
        return accounts->association_count && accounts->enforce_associations && terms->user
                   ? REFUSED_ACCOUNT
                   : NOT_REFUSED;
    if (accounts->enforce_qos && association->qos[0] &&
        !names_include(association->qos, assoc->qos_name))
        return REFUSED_QOS;
    return NOT_REFUSED;
}

static JobAssoc *assoc_new(JobAssocs *assocs, const Terms *terms, const Partition *partition)
{
    Controller *ctld = assocs->ctld;
    const Accounts *accounts = &ctld->site->accounts;
    const Association *association = find_association(assocs, terms, partition);
    JobAssoc *assoc = g_new(JobAssoc, 1);
    *assoc = (JobAssoc){
        .partition = partition,
        .account = association ? association->account : terms->account,
        .qos_name = terms->qos ? terms->qos : default_qos(association),
        .association = association,
        .partition_qos = accounts_find_qos(accounts, partition->qos),
        .id = (int)g_hash_table_size(assocs->by_key),
        .user = number_of(assocs->user_ids, g_strdup(or_empty(terms->user))),
        .billing = {tres_parse_weights(partition->billing_weights, partition->billing_weight_count),
                    partition->billing_weight_count, &ctld->site->priority},
        .backlog = g_new0(GQueue, 1),
    };
    assoc->qos = accounts_find_qos(accounts, assoc->qos_name);
    assoc->association_id = number_of(
        assocs->association_ids, g_strdup_printf("%d %p %s", assoc->user, (const void *)association,
                                                 or_empty(assoc->account)));
    assoc->refusal = find_refusal(accounts, terms, assoc);
    assoc->admitted_to_partition = partition_admits(partition, assoc, terms->user);
    assoc->was_denied =
        partition->real_access && !partition_admits(partition->real_access, assoc, terms->user);
    if (!assoc->refusal)
        assoc->share = shares_find(ctld->shares, assoc);
    limits_apply(ctld->limits, assoc, terms->user);
    return assoc;
}

const JobAssoc *assocs_get(JobAssocs *assocs, const Terms *terms, const Partition *partition)
{
    g_autofree char *key =
        g_strdup_printf("%p\n%s\n%s\n%s", (const void *)partition, or_empty(terms->user),
                        or_empty(terms->account), or_empty(terms->qos));
    JobAssoc *assoc = g_hash_table_lookup(assocs->by_key, key);
    if (!assoc) {
        assoc = assoc_new(assocs, terms, partition);
        g_hash_table_insert(assocs->by_key, g_steal_pointer(&key), assoc);
    }
    return assoc;
}
