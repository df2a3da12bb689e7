#include "workloads/stand_ins.h"

#include "text/words.h"

#include <string.h>

typedef struct {
    const char *name;
    int parts; /* how many of the trace's users this one stands for */
} Actor;

/* One of a user's associations. */
typedef struct {
    const Association *association;
    Actor *actor;
} Role;

typedef struct {
    Reader *reader;
    GHashTable *actors;     /* name -> Actor */
    GHashTable *by_account; /* account, or "" for the users' defaults -> GArray of Role */
    GHashTable *cast;       /* the trace's user -> GPtrArray of the Actors chosen so far */
    GHashTable *by_key;     /* user, account, partition and QOS -> Actor */
} Casting;

static void add_role(Casting *casting, const char *account, Role role)
{
    g_autofree char *key = g_ascii_strdown(account, -1);
    GArray *roles = g_hash_table_lookup(casting->by_account, key);
    if (!roles)
        g_hash_table_insert(casting->by_account, g_steal_pointer(&key),
                            roles = g_array_new(false, false, sizeof(Role)));
    g_array_append_val(roles, role);
}

static void list_roles(Casting *casting, const Accounts *accounts)
{
    for (int i = 0; i < accounts->association_count; i++) {
        const Association *association = &accounts->associations[i];
        if (!association->user)
            continue;
        Actor *actor = g_hash_table_lookup(casting->actors, association->user);
        if (!actor) {
            actor = g_new(Actor, 1);
            *actor = (Actor){association->user};
            g_hash_table_insert(casting->actors, (char *)actor->name, actor);
        }
        add_role(casting, association->account, (Role){association, actor});
        if (association->is_default && !g_str_equal(actor->name, "root"))
            add_role(casting, "", (Role){association, actor});
    }
}

static bool admits(const Association *association, const char *const *partitions, const char *qos)
{
    return (!association->partition || word_index(partitions, association->partition) >= 0) &&
           (!qos || !*association->qos || word_index(association->qos, qos) >= 0);
}

/* Above all one who may submit the job. Then the same as for this user's other jobs, or else one
 * who stands for few others, so that limits for each user keep their meaning. */
static Actor *choose(Casting *casting, const Terms *terms)
{
    const Partition *usual = casting->reader->source->site->cluster.default_partition;
    g_auto(GStrv) partitions =
        split_list(terms->partition ? terms->partition : (usual ? usual->name : ""));
    g_autofree char *account = g_ascii_strdown(terms->account ? terms->account : "", -1);
    const GArray *roles = g_hash_table_lookup(casting->by_account, account);
    GPtrArray *own = g_hash_table_lookup(casting->cast, terms->user);
    if (!own)
        g_hash_table_insert(casting->cast, (char *)terms->user, own = g_ptr_array_new());
    Actor *best = NULL;
    int best_rank = 0;
    for (guint i = 0; roles && i < roles->len; i++) {
        const Role *role = &g_array_index(roles, Role, i);
        int rank = 2 * admits(role->association, (const char *const *)partitions, terms->qos) +
                   g_ptr_array_find(own, role->actor, NULL);
        if (!best || rank > best_rank || (rank == best_rank && role->actor->parts < best->parts)) {
            best = role->actor;
            best_rank = rank;
        }
    }
    if (best && !g_ptr_array_find(own, best, NULL)) {
        g_ptr_array_add(own, best);
        best->parts++;
    }
    return best;
}

static bool is_nameless(const Casting *casting, const char *user)
{
    const Reader *reader = casting->reader;
    return user && !g_hash_table_contains(casting->actors, user) &&
           (reader->trace->is_swf || user == reader->no_user || !user[strspn(user, G_CSET_DIGITS)]);
}

static const Terms *recast(Casting *casting, const Terms *terms)
{
    if (!is_nameless(casting, terms->user))
        return terms;
    /* The trace keeps each string once. */
    g_autofree char *key =
        g_strdup_printf("%p %p %p %p", (const void *)terms->user, (const void *)terms->account,
                        (const void *)terms->partition, (const void *)terms->qos);
    Actor *actor = g_hash_table_lookup(casting->by_key, key);
    if (!actor && !(actor = choose(casting, terms)))
        return terms;
    g_hash_table_insert(casting->by_key, g_steal_pointer(&key), actor);
    Terms changed = *terms;
    changed.user = actor->name;
    return trace_terms(casting->reader->trace, &changed);
}

static GHashTable *by_text(GDestroyNotify free_key, GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, free_key, free_value);
}

void stand_ins_assign(Reader *reader)
{
    const Site *site = reader->source->site;
    if (!site || !site->accounts.enforce_associations || !site->accounts.association_count)
        return;
    g_autoptr(GHashTable) actors = by_text(NULL, g_free);
    g_autoptr(GHashTable) by_account = by_text(g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) cast = by_text(NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = by_text(g_free, NULL);
    g_autoptr(GHashTable) by_terms = g_hash_table_new(NULL, NULL);
    Casting casting = {reader, actors, by_account, cast, by_key};
    list_roles(&casting, &site->accounts);
    Note *note = NULL;
    for (int i = 0; i < reader->trace->job_count; i++) {
        Job *job = &reader->trace->jobs[i];
        const Terms *terms = g_hash_table_lookup(by_terms, job->terms);
        if (!terms) {
            terms = recast(&casting, job->terms);
            g_hash_table_insert(by_terms, (void *)job->terms, (void *)terms);
        }
        if (terms != job->terms)
            reader_count(reader, &note, NOTE_ASSUMED,
                         "the site's users stand in for those that the trace does not name");
        job->terms = terms;
    }
}
