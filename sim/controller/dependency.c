#include "sim/controller/dependency.h"

#include "model/dependency.h"
#include "sim/controller/waiting.h"

/* How far a job, a task or a whole array has come; or the jobs of one user that share a name. */
typedef struct {
    int submitted, started, finished, succeeded;
    Time last_start;
    GPtrArray *waiters; /* of JobRecord; some may have gone */
    GQueue same_name;   /* live, in order of submission */
    int running;        /* of those, how many have nodes */
} ParentProgress;

typedef struct {
    ClauseKind kind;
    ParentProgress *progress;
    int delay_s;
    Time due; /* after:ID+MINUTES is met then; TIME_NEVER until the parent has started */
    DependencyState state; /* final once it is not open: an id may come up again in a trace */
} DependencyCondition;

struct Dependency {
    bool any; /* joined by ? */
    GArray *conditions;
};

struct Dependencies {
    Controller *ctld;
    GHashTable *progress; /* "17", "17_3" or a singleton's key -> ParentProgress */
    GHashTable *links;    /* JobRecord -> its link in `same_name` */
    GString *key;
    bool only_foreseen;
};

static void progress_free(void *data)
{
    ParentProgress *progress = data;
    g_ptr_array_unref(progress->waiters);
    g_queue_clear(&progress->same_name);
    g_free(progress);
}

Dependencies *dependencies_new(Controller *ctld)
{
    Dependencies *dependencies = g_new(Dependencies, 1);
    *dependencies =
        (Dependencies){ctld, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, progress_free),
                       g_hash_table_new(NULL, NULL), g_string_new(NULL)};
    return dependencies;
}

void dependencies_free(Dependencies *dependencies)
{
    g_hash_table_unref(dependencies->progress);
    g_hash_table_unref(dependencies->links);
    g_string_free(dependencies->key, TRUE);
    g_free(dependencies);
}

/* NULL if nobody follows it, unless `create`. */
static ParentProgress *find_progress(Dependencies *dependencies, const char *key, bool create)
{
    ParentProgress *progress = g_hash_table_lookup(dependencies->progress, key);
    if (!progress && create) {
        progress = g_new0(ParentProgress, 1);
        progress->waiters = g_ptr_array_new();
        g_hash_table_insert(dependencies->progress, g_strdup(key), progress);
    }
    return progress;
}

/* The job's own record of this kind; or NULL. */
static ParentProgress *progress_of(Dependencies *dependencies, const Job *job, ParentKey kind)
{
    return dependency_key(dependencies->key, job, kind)
               ? find_progress(dependencies, dependencies->key->str, !dependencies->only_foreseen)
               : NULL;
}

static GArray *parse_conditions(Dependencies *dependencies, const Job *job)
{
    GArray *conditions = g_array_new(FALSE, FALSE, sizeof(DependencyCondition));
    g_autoptr(GArray) clauses = dependency_parse(job);
    for (guint i = 0; i < clauses->len; i++) {
        const Clause *clause = &g_array_index(clauses, Clause, i);
        ParentProgress *parent = find_progress(dependencies, clause->parent, true);
        ParentProgress *task =
            clause->own_task ? find_progress(dependencies, clause->own_task, true) : NULL;
        DependencyCondition condition = {clause->kind, task && task->submitted ? task : parent,
                                         clause->delay_s, TIME_NEVER};
        g_array_append_val(conditions, condition);
    }
    return conditions;
}

void dependencies_follow_only_foreseen(Dependencies *dependencies)
{
    dependencies->only_foreseen = true;
}

void dependencies_foresee(Dependencies *dependencies, const Job *job)
{
    g_array_unref(parse_conditions(dependencies, job));
}

/* A singleton waits for older jobs of its name, and for younger ones while they run. */
static bool is_alone(const ParentProgress *name, JobRecord *record)
{
    return !name->running && record_leader(name->same_name.head->data) == record_leader(record);
}

static bool delay_has_passed(DependencyCondition *condition, Time now)
{
    const ParentProgress *parent = condition->progress;
    if (condition->due == TIME_NEVER && parent->started == parent->submitted)
        condition->due = parent->last_start + condition->delay_s;
    return condition->due <= now;
}

static DependencyState condition_state(DependencyCondition *condition, JobRecord *record, Time now)
{
    const ParentProgress *parent = condition->progress;
    if (condition->kind == SINGLETON)
        return is_alone(parent, record) ? DEPENDENCY_MET : DEPENDENCY_OPEN;
    if (!parent->submitted)
        return DEPENDENCY_MET;
    if (condition->kind == AFTER)
        return delay_has_passed(condition, now) ? DEPENDENCY_MET : DEPENDENCY_OPEN;
    if (parent->finished < parent->submitted)
        return DEPENDENCY_OPEN;
    if (condition->kind == AFTER_ANY)
        return DEPENDENCY_MET;
    bool succeeded = parent->succeeded == parent->submitted;
    return succeeded == (condition->kind != AFTER_NOT_OK) ? DEPENDENCY_MET : DEPENDENCY_FAILED;
}

/* Slurm refuses a job that depends on how an unknown job ended. */
Refusal dependencies_attach(Dependencies *dependencies, JobRecord *record)
{
    const Job *job = record->run.job;
    record->dependency = g_new(Dependency, 1);
    *record->dependency =
        (Dependency){dependency_needs_only_one(job), parse_conditions(dependencies, job)};
    for (guint i = 0; i < record->dependency->conditions->len; i++) {
        DependencyCondition *condition =
            &g_array_index(record->dependency->conditions, DependencyCondition, i);
        const ParentProgress *parent = condition->progress;
        condition->state = DEPENDENCY_OPEN;
        if (condition->kind == SINGLETON)
            continue;
        condition->state = condition_state(condition, record, dependencies->ctld->clock.now);
        if (condition->state == DEPENDENCY_OPEN)
            g_ptr_array_add(parent->waiters, record);
        else if (!parent->submitted && job->directives & IGNORES_UNKNOWN_NAMES)
            notes_add(
                dependencies->ctld->notes, NOTE_ASSUMED,
                "a dependency on a job that is not in the trace, or was rejected, counts as met");
        else if (!parent->submitted &&
                 (condition->kind == AFTER_OK || condition->kind == AFTER_NOT_OK))
            return REFUSED_DEPENDENCY;
    }
    return NOT_REFUSED;
}

DependencyState dependency_state(JobRecord *record, Time now, Time *next_due)
{
    *next_due = TIME_NEVER;
    const GArray *conditions = record->dependency->conditions;
    bool any = record->dependency->any && conditions->len;
    DependencyState state = any ? DEPENDENCY_FAILED : DEPENDENCY_MET;
    for (guint i = 0; i < conditions->len; i++) {
        DependencyCondition *one = &g_array_index(conditions, DependencyCondition, i);
        if (one->state == DEPENDENCY_OPEN)
            one->state = condition_state(one, record, now);
        if (one->state == DEPENDENCY_OPEN)
            *next_due = MIN(*next_due, one->due);
        state = any ? MIN(state, one->state) : MAX(state, one->state);
    }
    return state;
}

enum { OWN_RECORDS = 2 };

/* The records of the job's submission and, for a task, of the task. Returns how many there are. */
static int find_own(Dependencies *dependencies, const Job *job, ParentProgress *own[OWN_RECORDS])
{
    int count = 0;
    for (ParentKey kind = KEY_OF_SUBMISSION; kind <= KEY_OF_TASK; kind++)
        if ((own[count] = progress_of(dependencies, job, kind)))
            count++;
    return count;
}

static bool is_idle(const Dependencies *dependencies)
{
    return dependencies->only_foreseen && !g_hash_table_size(dependencies->progress);
}

static void wake_waiters(Dependencies *dependencies, const ParentProgress *progress)
{
    for (guint i = 0; i < progress->waiters->len; i++)
        waiting_reconsider_soon(dependencies->ctld, progress->waiters->pdata[i]);
}

void dependencies_submitted(Dependencies *dependencies, JobRecord *record)
{
    if (is_idle(dependencies))
        return;
    ParentProgress *own[OWN_RECORDS];
    for (int i = find_own(dependencies, record->run.job, own); i--;)
        own[i]->submitted++;
    ParentProgress *name = progress_of(dependencies, record->run.job, KEY_OF_NAMESAKES);
    if (!name)
        return;
    g_queue_push_tail(&name->same_name, record);
    g_hash_table_insert(dependencies->links, record, name->same_name.tail);
}

static void count_start(Dependencies *dependencies, ParentProgress *progress)
{
    progress->last_start = dependencies->ctld->clock.now;
    if (++progress->started == progress->submitted)
        wake_waiters(dependencies, progress);
}

void dependencies_started(Dependencies *dependencies, const JobRecord *record)
{
    if (is_idle(dependencies))
        return;
    ParentProgress *name = progress_of(dependencies, record->run.job, KEY_OF_NAMESAKES);
    if (name)
        name->running++;
    if (record->run.attempt > 1)
        return;
    ParentProgress *own[OWN_RECORDS];
    for (int i = find_own(dependencies, record->run.job, own); i--;)
        count_start(dependencies, own[i]);
}

static void wake_oldest(Dependencies *dependencies, const ParentProgress *name)
{
    if (name->same_name.head)
        waiting_reconsider_soon(dependencies->ctld, name->same_name.head->data);
}

void dependencies_released(Dependencies *dependencies, const JobRecord *record)
{
    ParentProgress *name =
        is_idle(dependencies) ? NULL : progress_of(dependencies, record->run.job, KEY_OF_NAMESAKES);
    if (name && !--name->running)
        wake_oldest(dependencies, name);
}

static void leave_same_name(Dependencies *dependencies, const JobRecord *record)
{
    GList *link = g_hash_table_lookup(dependencies->links, record);
    if (!link)
        return;
    ParentProgress *name = progress_of(dependencies, record->run.job, KEY_OF_NAMESAKES);
    g_hash_table_remove(dependencies->links, record);
    g_queue_delete_link(&name->same_name, link);
    wake_oldest(dependencies, name);
}

void dependencies_finished(Dependencies *dependencies, JobRecord *record)
{
    if (record->dependency) {
        g_array_unref(record->dependency->conditions);
        g_clear_pointer(&record->dependency, g_free);
    }
    if (is_idle(dependencies) || record->run.state == JOB_REJECTED)
        return;
    ParentProgress *own[OWN_RECORDS];
    for (int i = find_own(dependencies, record->run.job, own); i--;) {
        if (!record->run.attempt)
            count_start(dependencies, own[i]);
        own[i]->succeeded += record->run.state == JOB_COMPLETED;
        if (++own[i]->finished == own[i]->submitted)
            wake_waiters(dependencies, own[i]);
    }
    leave_same_name(dependencies, record);
}
