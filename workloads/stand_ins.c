#include "workloads/stand_ins.h"

#include "text/words.h"

#include <string.h>

typedef struct {
    const char *name;
    int parts; /* how many of the trace's users this one stands for */
} StandIn;

/* One of a user's associations. */
typedef struct {
    const Association *association;
    StandIn *stand_in;
} Role;

typedef struct {
    JobReader *reader;
    GHashTable *candidates; /* name -> Actor */
    GHashTable *by_account; /* account, or "" for the users' defaults -> GArray of Role */
    GHashTable *cast;       /* the trace's user -> GPtrArray of the Actors chosen so far */
    GHashTable *by_key;     /* user, account, partition and QOS -> Actor */
} StandIns;

static void add_role(StandIns *stand_ins, const char *account, Role role)
{
    g_autofree char *key = g_ascii_strdown(account, -1);
    GArray *roles = g_hash_table_lookup(stand_ins->by_account, key);
    if (!roles)
        g_hash_table_insert(stand_ins->by_account, g_steal_pointer(&key),
                            roles = g_array_new(false, false, sizeof(Role)));
    g_array_append_val(roles, role);
}

static void list_roles(StandIns *stand_ins, const Accounts *accounts)
{
    for (int i = 0; i < accounts->association_count; i++) {
        const Association *association = &accounts->associations[i];
        if (!association->user)
            continue;
        StandIn *stand_in = g_hash_table_lookup(stand_ins->candidates, association->user);
        if (!stand_in) {
            stand_in = g_new(StandIn, 1);
            *stand_in = (StandIn){association->user};
            g_hash_table_insert(stand_ins->candidates, (char *)stand_in->name, stand_in);
        }
        add_role(stand_ins, association->account, (Role){association, stand_in});
        if (association->is_default && !g_str_equal(stand_in->name, "root"))
            add_role(stand_ins, "", (Role){association, stand_in});
    }
}

static bool admits(const Association *association, const char *const *partitions, const char *qos)
{
    return (!association->partition || word_index(partitions, association->partition) >= 0) &&
           (!qos || !*association->qos || word_index(association->qos, qos) >= 0);
}

/* Picks a user who may submit the job. It prefers the one already chosen for this owner's jobs, and
 * then one who stands in for few others, so that per-user limits keep their meaning. */
static StandIn *choose(StandIns *stand_ins, const Terms *terms)
{
    const Partition *usual = stand_ins->reader->source->site->cluster.default_partition;
    g_auto(GStrv) partitions =
        split_list(terms->partition ? terms->partition : (usual ? usual->name : ""));
    g_autofree char *account = g_ascii_strdown(terms->account ? terms->account : "", -1);
    const GArray *roles = g_hash_table_lookup(stand_ins->by_account, account);
    GPtrArray *own = g_hash_table_lookup(stand_ins->cast, terms->user);
    if (!own)
        g_hash_table_insert(stand_ins->cast, (char *)terms->user, own = g_ptr_array_new());
    StandIn *best = NULL;
    int best_rank = 0;
    for (guint i = 0; roles && i < roles->len; i++) {
        const Role *role = &g_array_index(roles, Role, i);
        int rank = 2 * admits(role->association, (const char *const *)partitions, terms->qos) +
                   g_ptr_array_find(own, role->stand_in, NULL);
        if (!best || rank > best_rank ||
            (rank == best_rank && role->stand_in->parts < best->parts)) {
            best = role->stand_in;
            best_rank = rank;
        }
    }
    if (best && !g_ptr_array_find(own, best, NULL)) {
        g_ptr_array_add(own, best);
        best->parts++;
    }
    return best;
}

static bool is_nameless(const StandIns *stand_ins, const char *user)
{
    const JobReader *reader = stand_ins->reader;
    return user && !g_hash_table_contains(stand_ins->candidates, user) &&
           (reader->trace->is_swf || user == reader->no_user || !user[strspn(user, G_CSET_DIGITS)]);
}

static const Terms *recast(StandIns *stand_ins, const Terms *terms)
{
    if (!is_nameless(stand_ins, terms->user))
        return terms;
    /* The trace keeps each string once. */
    g_autofree char *key =
        g_strdup_printf("%p %p %p %p", (const void *)terms->user, (const void *)terms->account,
                        (const void *)terms->partition, (const void *)terms->qos);
    StandIn *stand_in = g_hash_table_lookup(stand_ins->by_key, key);
    if (!stand_in && !(stand_in = choose(stand_ins, terms)))
        return terms;
    g_hash_table_insert(stand_ins->by_key, g_steal_pointer(&key), stand_in);
    Terms changed = *terms;
    changed.user = stand_in->name;
    return trace_terms(stand_ins->reader->trace, &changed);
}

static GHashTable *by_text(GDestroyNotify free_key, GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, free_key, free_value);
}

void stand_ins_assign(JobReader *reader)
{
    const Site *site = reader->source->site;
    if (!site || !site->accounts.enforce_associations || !site->accounts.association_count)
        return;
    g_autoptr(GHashTable) candidates = by_text(NULL, g_free);
    g_autoptr(GHashTable) by_account = by_text(g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) cast = by_text(NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = by_text(g_free, NULL);
    g_autoptr(GHashTable) by_terms = g_hash_table_new(NULL, NULL);
    StandIns stand_ins = {reader, candidates, by_account, cast, by_key};
    list_roles(&stand_ins, &site->accounts);
    Note *note = NULL;
    for (int i = 0; i < reader->trace->job_count; i++) {
        Job *job = &reader->trace->jobs[i];
        const Terms *terms = g_hash_table_lookup(by_terms, job->terms);
        if (!terms) {
            terms = recast(&stand_ins, job->terms);
            g_hash_table_insert(by_terms, (void *)job->terms, (void *)terms);
        }
        if (terms != job->terms)
            reader_count(reader, &note, NOTE_ASSUMED,
                         "the site's users stand in for those that the trace does not name");
        job->terms = terms;
    }
}
