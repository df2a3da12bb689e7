#include "workloads/parents.h"

#include "model/dependency.h"

/* What the record shows of a job, of all tasks of an array, or of a user's jobs of one name. */
typedef struct {
    Time last_start, last_end;
    bool untold, failed;
} ParentHistory;

struct Parents {
    const Trace *trace;
    const Job *next;   /* the jobs before it are in `pasts` */
    GHashTable *pasts; /* the key of a Condition -> Past; only those that a job names */
    GString *key;
    bool is_named[PARENT_KEY_COUNT]; /* whether any job names a key of that kind */
};

Parents *parents_new(const Trace *trace)
{
    Parents *parents = g_new(Parents, 1);
    *parents = (Parents){trace, trace->jobs, NULL, g_string_new(NULL)};
    return parents;
}

void parents_free(Parents *parents)
{
    g_clear_pointer(&parents->pasts, g_hash_table_unref);
    g_string_free(parents->key, true);
    g_free(parents);
}

static void list_named(Parents *parents)
{
    const Trace *trace = parents->trace;
    parents->pasts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    EACH_JOB (job, trace) {
        if (!job->terms->dependency)
            continue;
        g_autoptr(GArray) clauses = dependency_parse(job);
        EACH_VALUE (const Clause, clause, clauses) {
            g_hash_table_insert(parents->pasts, g_strdup(clause->parent), NULL);
            bool names_task = clause->own_task || strchr(clause->parent, '_');
            parents->is_named[KEY_OF_NAMESAKES] |= clause->kind == SINGLETON;
            parents->is_named[KEY_OF_SUBMISSION] |= clause->kind != SINGLETON;
            parents->is_named[KEY_OF_TASK] |= clause->kind != SINGLETON && names_task;
            if (clause->own_task)
                g_hash_table_insert(parents->pasts, g_strdup(clause->own_task), NULL);
        }
    }
}

static void add_to_past(Parents *parents, const Job *job)
{
    void *found;
    if (!g_hash_table_lookup_extended(parents->pasts, parents->key->str, NULL, &found))
        return;
    ParentHistory *past = found ? found : g_new0(ParentHistory, 1);
    if (!found)
        g_hash_table_insert(parents->pasts, g_strdup(parents->key->str), past);
    const History *first = job_first_attempt(job);
    Time end = job->outcome == JOB_PENDING ? job->cancel : first ? job->history->end : TIME_NEVER;
    past->untold |= end == TIME_NEVER;
    past->failed |= job->outcome != JOB_COMPLETED;
    past->last_end = MAX(past->last_end, end);
    past->last_start = MAX(past->last_start, first ? MIN(first->start, end) : end);
}

/* A job can depend only on submissions before its own. */
static void catch_up(Parents *parents, const Job *job)
{
    for (; parents->next < job && parents->next->id.number != job->id.number; parents->next++) {
        const Job *older = parents->next;
        for (ParentKey kind = 0; kind < PARENT_KEY_COUNT; kind++)
            if (parents->is_named[kind] && dependency_key(parents->key, older, kind))
                add_to_past(parents, older);
    }
}

static Time clause_met(const Parents *parents, const Clause *clause)
{
    const ParentHistory *past =
        clause->own_task ? g_hash_table_lookup(parents->pasts, clause->own_task) : NULL;
    past = past ? past : g_hash_table_lookup(parents->pasts, clause->parent);
    if (!past || past->untold)
        return TIME_UNTOLD;
    if (clause->kind == AFTER)
        return past->last_start + clause->delay_s;
    bool minds_how = clause->kind != AFTER_ANY && clause->kind != SINGLETON;
    return minds_how && past->failed != (clause->kind == AFTER_NOT_OK) ? TIME_NEVER
                                                                       : past->last_end;
}

Time parents_dependency_met(Parents *parents, const Job *job)
{
    if (!parents->pasts)
        list_named(parents);
    catch_up(parents, job);
    g_autoptr(GArray) clauses = dependency_parse(job);
    bool any = dependency_needs_only_one(job);
    Time met = any && clauses->len ? TIME_NEVER : TIME_UNTOLD;
    for (guint i = 0; i < clauses->len; i++) {
        Time time = clause_met(parents, &g_array_index(clauses, Clause, i));
        met = any ? MIN(met, time) : MAX(met, time);
    }
    return met;
}
