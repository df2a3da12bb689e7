#include "sim/study/reference.h"

typedef struct {
    JobId id;
    const char *partition;
} Placed;

struct Reference {
    Period period;    /* zeroed if the trace alone decides it */
    GHashTable *jobs; /* a set of Placed */
    GStringChunk *strings;
};

static guint hash_id(const void *key)
{
    const JobId *id = key;
    return (guint)id->number * 31 + (guint)id->task * 65599 + (guint)id->component;
}

static gboolean same_id(const void *a, const void *b)
{
    const JobId *first = a, *second = b;
    return first->number == second->number && first->task == second->task &&
           first->component == second->component;
}

static void on_finished(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    Reference *reference = self;
    if (!run->partition)
        return;
    Placed placed = {run->job->id,
                     g_string_chunk_insert_const(reference->strings, run->partition->name)};
    g_hash_table_add(reference->jobs, g_memdup(&placed, sizeof placed));
}

static const char *partition_of(const void *self, const Job *job)
{
    const Placed *placed = g_hash_table_lookup(((const Reference *)self)->jobs, &job->id);
    return placed ? placed->partition : NULL;
}

static bool has_choice_of_partitions(const Trace *trace)
{
    EACH_JOB (job, trace)
        if (job->terms->partition && strchr(job->terms->partition, ','))
            return true;
    return false;
}

Reference *reference_new(const Inputs *inputs, const RunPlan *plan, bool plans_move_jobs,
                         GError **error)
{
    g_autoptr(Reference) reference = g_new(Reference, 1);
    *reference = (Reference){.jobs = g_hash_table_new_full(hash_id, same_id, g_free, NULL),
                             .strings = g_string_chunk_new(1024)};
    g_autoptr(Setup) setup = setup_new(inputs, plan, 0, error);
    if (!setup)
        return NULL;
    bool is_batch = setup->period.to == TIME_NEVER;
    bool jobs_move = plans_move_jobs || has_choice_of_partitions(&setup->trace);
    if (!is_batch && !jobs_move)
        return g_steal_pointer(&reference);

    g_auto(Replay) replay = {0};
    Observer watcher = {reference, .finished = on_finished};
    if (!replay_run(&replay, setup, &(ReplayOptions){.watcher = jobs_move ? &watcher : NULL},
                    error))
        return NULL;
    if (is_batch)
        reference->period = summary_period(replay.summary);
    return g_steal_pointer(&reference);
}

void reference_free(Reference *reference)
{
    g_hash_table_unref(reference->jobs);
    g_string_chunk_free(reference->strings);
    g_free(reference);
}

Period reference_period(const Reference *reference)
{
    return reference->period;
}

void reference_impose_partitions(const Reference *reference, ReplayOptions *options)
{
    options->partition_of = g_hash_table_size(reference->jobs) ? partition_of : NULL;
    options->partition_self = reference;
}
