#include "reports/store/store.h"

#include "model/version.h"
#include "reports/output.h"
#include "reports/store/batch.h"
#include "reports/store/site_rows.h"

/* The engine waits when the writer is this far behind, so memory does not follow the history. */
enum { BATCH_COUNT = 4 };

struct Store {
    StoreOptions options;
    const Cluster *cluster;
    const char *release;
    Output *output;
    Aliases *aliases;
    GHashTable *stints; /* JobRun -> its last Stint, until it finishes */
    Time first_submit, last_end;
    int64_t job_count;

    JobBatch *batches, *filling;
    GAsyncQueue *full, *empty;
    GThread *thread;
    GMutex lock; /* of the two below */
    Writer *writer;
    JobRows *job_rows;
};

static void stints_free(void *last)
{
    for (Stint *stint = last, *earlier; stint; stint = earlier) {
        earlier = stint->earlier;
        g_free(stint->placement);
        g_free(stint);
    }
}

static void write_batch(JobRows *rows, const JobBatch *batch)
{
    for (int i = 0; i < batch->count; i++)
        job_rows_write(rows, &batch->jobs[i].run, batch->jobs[i].last);
}

static void *write_batches(void *self)
{
    Store *store = self;
    for (bool is_last = false; !is_last;) {
        JobBatch *batch = g_async_queue_pop(store->full);
        g_mutex_lock(&store->lock);
        write_batch(store->job_rows, batch);
        g_mutex_unlock(&store->lock);
        is_last = batch->is_last;
        g_async_queue_push(store->empty, batch);
    }
    return NULL;
}

static void start_writing(Store *store)
{
    store->batches = g_new0(JobBatch, BATCH_COUNT);
    store->filling = store->batches;
    for (int i = 1; i < BATCH_COUNT; i++)
        g_async_queue_push(store->empty, &store->batches[i]);
    store->thread = g_thread_new("store", write_batches, store);
}

static void stop_writing(Store *store)
{
    if (!store->thread)
        return;
    store->filling->is_last = true;
    g_async_queue_push(store->full, store->filling);
    g_thread_join(g_steal_pointer(&store->thread));
    for (int i = 0; i < BATCH_COUNT; i++)
        g_free(store->batches[i].space);
}

Store *store_open(const StoreOptions *options, const Site *site, const Trace *trace, GError **error)
{
    g_autoptr(Store) store = g_new(Store, 1);
    *store = (Store){.options = *options,
                     .cluster = &site->cluster,
                     .release = site->release,
                     .aliases = options->anonymize ? aliases_new(site, trace) : NULL,
                     .stints = g_hash_table_new_full(NULL, NULL, NULL, stints_free),
                     .first_submit = TIME_NEVER,
                     .full = g_async_queue_new(),
                     .empty = g_async_queue_new()};
    g_mutex_init(&store->lock);
    store->output = output_open(options->path, options->replace, error);
    if (!store->output)
        return NULL;
    store->writer = writer_open(output_partial_path(store->output), error);
    if (!store->writer) {
        g_prefix_error(error, "cannot write %s: ", options->path);
        return NULL;
    }
    write_site(store->writer, site, store->aliases);
    store->job_rows =
        job_rows_new(store->writer, store->cluster, store->aliases, options->format_request);
    start_writing(store);
    return g_steal_pointer(&store);
}

void store_free(Store *store)
{
    stop_writing(store);
    g_clear_pointer(&store->job_rows, job_rows_free);
    g_clear_pointer(&store->writer, writer_free);
    g_clear_pointer(&store->output, output_free);
    g_clear_pointer(&store->aliases, aliases_free);
    g_hash_table_unref(store->stints);
    g_async_queue_unref(store->full);
    g_async_queue_unref(store->empty);
    g_mutex_clear(&store->lock);
    g_free(store->batches);
    g_free(store);
}

static Stint *take_stints(Store *store, const JobRun *run)
{
    Stint *last = g_hash_table_lookup(store->stints, run);
    g_hash_table_steal(store->stints, run);
    return last;
}

static void end_stint(Store *store, Time now, const JobRun *run, JobState state)
{
    Stint *last = take_stints(store, run);
    Time start = last && last->attempt == run->attempt ? last->resumed : run->start;
    if (start != TIME_NEVER) { /* else it is still suspended */
        bool is_placed = run->placement && !store->cluster->is_pool;
        Stint stint = {
            last,           run->attempt, state,
            run->partition, start,        now,
            TIME_NEVER,     run->totals,  is_placed ? placement_dup(run->placement) : NULL};
        last = g_memdup(&stint, sizeof stint);
    }
    g_hash_table_insert(store->stints, (JobRun *)run, last);
}

static void on_suspended(void *self, Time now, const JobRun *run, bool resumed)
{
    Store *store = self;
    if (resumed)
        ((Stint *)g_hash_table_lookup(store->stints, run))->resumed = now;
    else
        end_stint(store, now, run, JOB_SUSPENDED);
}

static void on_stopped(void *self, Time now, const JobRun *run)
{
    end_stint(self, now, run, run->state);
}

static void on_finished(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    Store *store = self;
    store->job_count++;
    store->first_submit = MIN(store->first_submit, run->job->submit);
    store->last_end = MAX(store->last_end, run->start == TIME_NEVER ? run->job->submit : run->end);

    Stint *last = take_stints(store, run);
    while (!batch_add(store->filling, run, last)) {
        g_async_queue_push(store->full, store->filling);
        store->filling = g_async_queue_pop(store->empty);
        batch_empty(store->filling);
    }
    stints_free(last);
}

Observer store_observer(Store *store)
{
    return (Observer){store, .suspended = on_suspended, .stopped = on_stopped,
                      .finished = on_finished};
}

static RowBuffer *begin_row(Store *store, const char *name)
{
    RowBuffer *table = writer_table(store->writer, name);
    row_begin(table);
    return table;
}

void store_add_anomaly(void *self, const Anomaly *anomaly)
{
    Store *store = self;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(GString) job_id = g_string_new(NULL);
    if (anomaly->job)
        job_id_append(job_id, &anomaly->job->id);
    RowBuffer *table = begin_row(store, "anomaly");
    put_integer(table, anomaly->time);
    put_text(table, anomaly->job ? job_id->str : NULL);
    put_time(table, anomaly->sequence < 0 ? TIME_NEVER : anomaly->sequence);
    put_text(table, anomaly->node == NO_NODE ? NULL : store->cluster->nodes[anomaly->node].name);
    put_text(table, anomaly_types[anomaly->kind].name);
    put_text(table, severity_name(anomaly_types[anomaly->kind].severity));
    put_aliased(table, store->aliases, anomaly->detail);
}

void store_add_option(Store *store, const char *name, const char *value)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    /* --anonymize leaves out paths, which may hold a user's name. */
    static const char *const paths[] = {"trace", "config", "proposal", "rewrite", NULL};
    if (store->aliases && g_strv_contains(paths, name))
        return;
    RowBuffer *table = begin_row(store, "option");
    put_text(table, name);
    /* A pool has no accounts, and needs its settings to run again. */
    put_censored(table, store->cluster->is_pool ? NULL : store->aliases, value);
}

void store_add_file(Store *store, const char *name, const char *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    if (store->aliases)
        return;
    RowBuffer *table = begin_row(store, "file");
    put_text(table, name);
    put_text(table, text);
}

void store_add_notes(Store *store, const Notes *notes)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    EACH (const Note, note, notes->list) {
        RowBuffer *table = begin_row(store, "note");
        put_text(table, note_kind_name(note->kind));
        put_integer(table, note->count);
        put_censored(table, store->aliases, note->text);
    }
}

static void write_totals(Store *store, const AnomalyCounts *counts)
{
    for (int kind = 0; counts && kind < ANOMALY_KIND_COUNT; kind++) {
        RowBuffer *table = begin_row(store, "anomaly_count");
        put_text(table, anomaly_types[kind].name);
        put_text(table, severity_name(anomaly_types[kind].severity));
        put_integer(table, counts->found[kind]);
    }
    RowBuffer *table = begin_row(store, "run");
    put_text(table, GRESIM_VERSION);
    put_text(table, store->cluster->name);
    put_integer(table, store->cluster->is_pool);
    put_integer(table, store->options.anonymize);
    put_integer(table, store->options.from);
    put_integer(table, store->options.to == TIME_NEVER ? 0 : store->options.to);
    Period span = {MIN(store->first_submit, store->last_end), store->last_end};
    Period period = period_within(store->options.period, span);
    put_integer(table, span.from);
    put_integer(table, span.to);
    put_integer(table, store->job_count);
    put_integer(table, period.from);
    put_integer(table, period.to);
    put_text(table, store->release);
    put_text(table, SLURM_RULES_RELEASE);
}

bool store_commit(Store *store, const AnomalyCounts *counts, GError **error)
{
    stop_writing(store);
    write_totals(store, counts);
    if (writer_finish(store->writer, error)) {
        g_clear_pointer(&store->writer, writer_free);
        return output_commit(store->output, error);
    }
    g_prefix_error(error, "cannot write %s: ", store->options.path);
    return false;
}
