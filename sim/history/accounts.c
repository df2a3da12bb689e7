/* Users, accounts and QOS that have been deleted, and rights to a QOS that have been taken away. */
#include "sim/history/amend.h"

#include "configs/record.h"

/* An association under which the controller took jobs, and which is gone or lacks their QOS. */
typedef struct {
    const char *user, *account, *partition; /* the last two may be NULL */
    bool is_gone;
    GPtrArray *qos;
} MissingUser;

typedef struct {
    const Site *site;
    GHashTable *by_user;     /* in lower case -> GPtrArray of today's Association */
    GHashTable *lack_by_key; /* user, account and partition -> Lack */
    GPtrArray *lacks;
    GPtrArray *gone_qos;
} AccountSearch;

enum { LACKS_ASSOCIATION = 1, LACKS_QOS = 2, SEARCHED = 4 };

static void lack_free(void *lack)
{
    g_ptr_array_unref(((MissingUser *)lack)->qos);
    g_free(lack);
}

static GHashTable *index_users(const Accounts *accounts)
{
    GHashTable *by_user =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (int i = 0; i < accounts->association_count; i++) {
        const Association *association = &accounts->associations[i];
        if (!association->user)
            continue;
        g_autofree char *user = g_ascii_strdown(association->user, -1);
        GPtrArray *own = g_hash_table_lookup(by_user, user);
        if (!own)
            g_hash_table_insert(by_user, g_steal_pointer(&user), own = g_ptr_array_new());
        g_ptr_array_add(own, (Association *)association);
    }
    return by_user;
}

static void add_once(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)name);
}

static void record_lack(AccountSearch *search, MissingUser found, const char *qos)
{
    g_autofree char *names = g_strjoin("\n", found.user, found.account, found.partition, NULL);
    g_autofree char *key = g_ascii_strdown(names, -1);
    MissingUser *lack = g_hash_table_lookup(search->lack_by_key, key);
    if (!lack) {
        lack = g_new(MissingUser, 1);
        *lack = found;
        lack->qos = g_ptr_array_new();
        g_ptr_array_add(search->lacks, lack);
        g_hash_table_insert(search->lack_by_key, g_steal_pointer(&key), lack);
    }
    if (qos)
        add_once(lack->qos, qos);
    if (qos && !accounts_find_qos(&search->site->accounts, qos))
        add_once(search->gone_qos, qos);
}

static const char *default_account(const GPtrArray *own)
{
    EACH (const Association, association, own)
        if (association->is_default)
            return association->account;
    return NULL;
}

static unsigned search_partition(AccountSearch *search, const Terms *terms, const char *partition)
{
    g_autofree char *user = g_ascii_strdown(terms->user, -1);
    const GPtrArray *own = g_hash_table_lookup(search->by_user, user);
    const char *account = terms->account || !own ? terms->account : default_account(own);
    const Association *found = NULL;
    for (guint i = 0; own && i < own->len; i++) {
        const Association *at = own->pdata[i];
        if (same_word(at->account, account) &&
            (at->partition ? same_word(at->partition, partition) : !found))
            found = at;
    }
    const char *qos = search->site->accounts.enforce_qos ? terms->qos : NULL;
    if (found && (!qos || !*found->qos || word_index(found->qos, qos) >= 0))
        return 0;
    record_lack(search,
                (MissingUser){terms->user, account, found ? found->partition : NULL, !found}, qos);
    return found ? LACKS_QOS : LACKS_ASSOCIATION;
}

static unsigned search_terms(AccountSearch *search, const Terms *terms)
{
    const Partition *usual = search->site->cluster.default_partition;
    g_auto(GStrv) names = split_list(terms->partition ? terms->partition : "");
    unsigned lacks = *names ? 0 : search_partition(search, terms, usual ? usual->name : "");
    for (char **name = names; *name; name++)
        lacks |= search_partition(search, terms, *name);
    return lacks;
}

/* A job that a rewrite rule has changed did not run on these terms. */
static bool was_taken(const Job *job)
{
    return job->history && job->terms->user &&
           ((job->directives & EXEMPT_FROM_REFUSAL) || job->history->start == TIME_NEVER);
}

static void write_lack(Amendments *amendments, const MissingUser *lack)
{
    g_autoptr(GString) rest = g_string_new(NULL), qos = g_string_new(NULL);
    if (lack->account)
        g_string_append_printf(rest, " Account=%s", amend_name(amendments, lack->account));
    if (lack->partition)
        g_string_append_printf(rest, " Partition=%s", amend_name(amendments, lack->partition));
    EACH (const char, name, lack->qos)
        g_string_append_printf(qos, "%s+%s", qos->len ? "," : "", name);
    if (qos->len)
        g_string_append_printf(rest, " QOS=%s", amend_name(amendments, qos->str));
    amend_line(amendments, "User=%s%s", amend_name(amendments, lack->user), rest->str);
}

static void write_lacks(Amendments *amendments, const AccountSearch *search, bool gone)
{
    EACH (const MissingUser, lack, search->lacks)
        if (lack->is_gone == gone)
            write_lack(amendments, lack);
}

void amend_accounts(Amendments *amendments)
{
    const Accounts *accounts = &amendments->site->accounts;
    if (!accounts->association_count || !accounts->enforce_associations)
        return;
    g_autoptr(GHashTable) by_user = index_users(accounts), by_terms = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lacks = g_ptr_array_new_with_free_func(lack_free);
    g_autoptr(GPtrArray) gone_qos = g_ptr_array_new();
    AccountSearch search = {amendments->site, by_user, by_key, lacks, gone_qos};
    int64_t without_association = 0, without_qos = 0;
    EACH_JOB (job, amendments->trace) {
        if (!was_taken(job))
            continue;
        unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(by_terms, job->terms));
        if (!found) {
            found = SEARCHED | search_terms(&search, job->terms);
            g_hash_table_insert(by_terms, (Terms *)job->terms, GUINT_TO_POINTER(found));
        }
        without_association += (found & LACKS_ASSOCIATION) != 0;
        without_qos += (found & LACKS_QOS) != 0;
    }
    if (gone_qos->len)
        amend_note(amendments, NOTE_ASSUMED, gone_qos->len,
                   "a QOS that recorded jobs name but the site no longer has existed then, with no "
                   "priority and no limits");
    EACH (const char, name, gone_qos)
        amend_line(amendments, "QOS=%s", amend_name(amendments, name));
    if (without_association)
        amend_note(amendments, NOTE_ASSUMED, without_association,
                   "the user or account of a recorded job has been deleted since; it was like the "
                   "others beside it");
    write_lacks(amendments, &search, true);
    if (without_qos)
        amend_note(amendments, NOTE_ASSUMED, without_qos,
                   "the user of a recorded job had a right to its QOS then, though not today");
    write_lacks(amendments, &search, false);
}
