#include "reports/store/job_rows.h"

#include "reports/store/words.h"

/* A table whose rows many jobs share, with the id of each row by what tells it from the others. */
typedef struct {
    RowBuffer *table;
    GHashTable *ids;
} Shared;

typedef struct {
    uintptr_t parts[5];
} RowKey;

struct JobRows {
    const Cluster *cluster;
    const Aliases *aliases;
    char *(*format_request)(const Request *request);
    RowBuffer *jobs, *stints, *shares, *waits, *earlier_attempts;
    Shared requests, terms, endings, reasons;
    GString *text;
    NodeSet *nodes;
    GPtrArray *in_order; /* of the job's stints */
};

static guint key_hash(const void *data)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(((RowKey *)data)->parts); i++)
        hash = scramble(hash, ((const RowKey *)data)->parts[i]);
    return (guint)(hash >> 32);
}

static gboolean key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(RowKey)) == 0;
}

static Shared shared_new(Writer *writer, const char *table)
{
    return (Shared){writer_table(writer, table),
                    g_hash_table_new_full(key_hash, key_equal, g_free, NULL)};
}

/* True if the key is new: its row is then begun. */
static bool begin_shared(Shared *shared, const RowKey *key, int64_t *id)
{
    *id = GPOINTER_TO_INT(g_hash_table_lookup(shared->ids, key));
    if (*id)
        return false;
    *id = row_begin(shared->table);
    g_hash_table_insert(shared->ids, g_memdup(key, sizeof *key), GINT_TO_POINTER(*id));
    return true;
}

JobRows *job_rows_new(Writer *writer, const Cluster *cluster, const Aliases *aliases,
                      char *(*format_request)(const Request *request))
{
    JobRows *rows = g_new(JobRows, 1);
    *rows = (JobRows){cluster, aliases, format_request};
    rows->jobs = writer_table(writer, "job");
    rows->stints = writer_table(writer, "stint");
    rows->shares = writer_table(writer, "share");
    rows->waits = writer_table(writer, "wait");
    rows->earlier_attempts = writer_table(writer, "earlier_attempt");
    rows->requests = shared_new(writer, "request");
    rows->terms = shared_new(writer, "terms");
    rows->endings = shared_new(writer, "ending");
    rows->reasons = shared_new(writer, "reason");
    rows->text = g_string_new(NULL);
    rows->nodes = nodeset_new(cluster->node_count);
    rows->in_order = g_ptr_array_new();
    return rows;
}

void job_rows_free(JobRows *rows)
{
    g_hash_table_unref(rows->requests.ids);
    g_hash_table_unref(rows->terms.ids);
    g_hash_table_unref(rows->endings.ids);
    g_hash_table_unref(rows->reasons.ids);
    g_string_free(rows->text, TRUE);
    g_ptr_array_unref(rows->in_order);
    g_free(rows->nodes);
    g_free(rows);
}

static GString *empty_text(const JobRows *rows)
{
    return g_string_truncate(rows->text, 0);
}

static int64_t request_id(JobRows *rows, const Request *request)
{
    int64_t id = 0;
    if (begin_shared(&rows->requests, &(RowKey){{(uintptr_t)request}}, &id)) {
        g_autofree char *options = rows->format_request(request);
        put_text(rows->requests.table, options);
        put_text(rows->requests.table, request_gpu_type(request));
    }
    return id;
}

static int64_t terms_id(JobRows *rows, const JobRun *run, const JobOutcome *record)
{
    const Terms *terms = run->job->terms;
    RowKey key = {{(uintptr_t)terms, (uintptr_t)record->partition, (uintptr_t)run->account,
                   (uintptr_t)run->qos_name}};
    int64_t id = 0;
    if (!begin_shared(&rows->terms, &key, &id))
        return id;
    RowBuffer *table = rows->terms.table;
    const char *const names[] = {terms->user,   run->account,      record->partition,
                                 run->qos_name, terms->account,    terms->partition,
                                 terms->qos,    terms->reservation};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        put_aliased(table, rows->aliases, names[i]);
    put_text(table, terms->licenses);
    put_text(table, terms->dependency);
    put_integer(table, terms->nice);
    put_integer(table, terms->array_throttle);
    put_integer(table, terms->min_limit_s);
    put_integer(table, terms->requeue);
    put_integer(table, terms->hold);
    put_time(table, terms->deadline);
    return id;
}

static int64_t ending_id(JobRows *rows, const JobRun *run, const JobOutcome *record)
{
    const char *starter = run->attempt ? starter_words[run->starter] : NULL;
    const char *refusal = refusal_text(run->refusal);
    bool has_history = run->job->history;
    uintptr_t small = (uintptr_t)run->state << 24 | (uintptr_t)run->job->outcome << 16 |
                      (uintptr_t)record->loss << 8 | (uintptr_t)run->in_window << 1 | has_history;
    uintptr_t directed = (uintptr_t)run->job->directives << 1 | run->exempted;
    RowKey key = {
        {small, directed, (uintptr_t)starter, (uintptr_t)record->gpu_type, (uintptr_t)refusal}};
    int64_t id = 0;
    if (!begin_shared(&rows->endings, &key, &id))
        return id;
    RowBuffer *table = rows->endings.table;
    put_text(table, job_state_name(run->state));
    put_text(table, job_state_name(run->job->outcome));
    put_text(table, loss_words[record->loss]);
    put_text(table, starter);
    put_integer(table, run->in_window);
    put_integer(table, has_history);
    put_text(table, record->gpu_type);
    put_aliased(table, rows->aliases, refusal);
    put_integer(table, run->job->directives);
    put_integer(table, run->exempted);
    return id;
}

static void write_wait(JobRows *rows, int64_t job, const ReasonTime *spent)
{
    const Reason *reason = spent->reason;
    int64_t id = 0;
    if (begin_shared(&rows->reasons, &(RowKey){{(uintptr_t)reason}}, &id)) {
        put_text(rows->reasons.table, reason->name);
        put_text(rows->reasons.table, cause_words[reason->cause]);
        put_aliased(rows->reasons.table, rows->aliases, reason->detail);
    }
    row_begin(rows->waits);
    put_integer(rows->waits, job);
    put_integer(rows->waits, id);
    put_time(rows->waits, spent->first);
    put_time(rows->waits, spent->last);
    put_integer(rows->waits, spent->seconds);
}

static void put_locality(RowBuffer *table, const NodeKind *kind, const Placement *placement,
                         const NodeShare *share)
{
    uint64_t sockets = 0;
    for (int core = share->grant_count ? coreset_next(&share->cores, 0) : -1; core >= 0;) {
        int socket = core / kind->cores_per_socket;
        sockets |= (uint64_t)1 << socket;
        core = coreset_next(&share->cores, (socket + 1) * kind->cores_per_socket);
    }
    bool is_known = false, is_local = true;
    for (int i = 0; i < share->grant_count && sockets; i++) {
        const GresUnit *gpu = gpu_of_unit(kind, placement->grants[share->first_grant + i].unit);
        uint64_t near = !gpu ? 0 : kind->sockets == 1 ? 1 : gpu->sockets;
        is_known = is_known || near;
        is_local = is_local && (!near || near & sockets);
    }
    if (is_known)
        put_integer(table, is_local);
    else
        put_null(table);
}

/* Returns the GPUs of the share. */
static JobGpus write_share(JobRows *rows, int64_t job, const Request *request, const Stint *stint,
                           const NodeShare *share)
{
    RowBuffer *table = rows->shares;
    const Cluster *cluster = rows->cluster;
    JobGpus held = share_gpus(cluster, request, stint->placement, share, stint->totals.gpus);
    row_begin(table);
    put_integer(table, job);
    put_integer(table, stint->attempt);
    put_integer(table, stint->start);
    put_integer(table, stint->end);
    put_integer(table, share->node + 1);
    put_integer(table, share->cpus);
    put_integer(table, share->mem_mb);
    put_amount(table, held.gpus);
    placement_append_cpu_ids(empty_text(rows), cluster, share);
    put_text(table, rows->text->str);
    placement_append_gres(empty_text(rows), cluster, stint->placement, share);
    put_text(table, rows->text->str);
    put_locality(table, cluster->nodes[share->node].kind, stint->placement, share);
    return held;
}

static void write_stint(JobRows *rows, int64_t job, const Request *request, const Stint *stint,
                        bool has_own_row)
{
    JobGpus held = stint->placement ? (JobGpus){0} : unplaced_gpus(request, stint->totals.gpus);
    for (int i = 0; stint->placement && i < stint->placement->share_count; i++)
        job_gpus_add(&held, write_share(rows, job, request, stint, &stint->placement->shares[i]));
    if (!has_own_row)
        return;
    RowBuffer *table = rows->stints;
    row_begin(table);
    put_integer(table, job);
    put_integer(table, stint->attempt);
    put_text(table, job_state_name(stint->state));
    put_aliased(table, rows->aliases, stint->partition ? stint->partition->name : NULL);
    put_integer(table, stint->start);
    put_integer(table, stint->end);
    put_integer(table, stint->totals.nodes);
    put_integer(table, stint->totals.cpus);
    put_integer(table, stint->totals.mem_mb);
    put_amount(table, held.gpus);
    put_text(table, held.type);
}

static void put_nodelist(JobRows *rows, const JobRun *run, const Placement *placement)
{
    if (!placement || run->start == TIME_NEVER) {
        bool as_recorded = run->attempt && run->starter == STARTED_AS_RECORDED && run->job->history;
        put_text(rows->jobs, as_recorded ? run->job->history->nodelist : NULL);
    } else if (placement->share_count == 1) {
        put_text(rows->jobs, rows->cluster->nodes[placement->shares[0].node].name);
    } else {
        nodeset_clear(rows->nodes);
        for (int i = 0; i < placement->share_count; i++)
            nodeset_add(rows->nodes, placement->shares[i].node);
        g_autofree char *nodelist = cluster_format_nodes(rows->cluster, rows->nodes);
        put_text(rows->jobs, nodelist);
    }
}

static void put_history(RowBuffer *table, const Aliases *aliases, const History *history)
{
    put_time(table, history->eligible);
    put_time(table, history->start);
    put_time(table, history->end);
    put_text(table, history->nodelist);
    put_integer(table, history->nodes);
    put_integer(table, history->cpus);
    put_integer(table, history->mem_mb);
    put_integer(table, history->gpus);
    put_aliased(table, aliases, history->partition);
}

static void put_from_trace(JobRows *rows, const Job *job)
{
    static const History unknown = {TIME_NEVER, TIME_NEVER, TIME_NEVER};
    put_integer(rows->jobs, job->runtime_s);
    put_integer(rows->jobs, job->limit_s);
    put_time(rows->jobs, job->begin ? job->begin : TIME_NEVER);
    put_time(rows->jobs, job->cancel);
    put_history(rows->jobs, rows->aliases, job->history ? job->history : &unknown);
}

static void write_earlier_attempts(JobRows *rows, const JobRun *run)
{
    RowBuffer *table = rows->earlier_attempts;
    for (const EarlierAttempt *attempt = run->job->earlier; attempt; attempt = attempt->next) {
        row_begin(table);
        put_integer(table, run->sequence);
        put_integer(table, attempt->runtime_s);
        put_text(table, job_state_name(attempt->outcome));
        put_integer(table, attempt->pause_s);
        put_integer(table, attempt->next_begin);
        put_history(table, rows->aliases, &attempt->history);
    }
}

static void put_identity(JobRows *rows, const JobRun *run, const JobOutcome *record)
{
    job_id_append(empty_text(rows), &run->job->id);
    put_text(rows->jobs, rows->text->str);
    put_integer(rows->jobs, run->sequence);
    put_text(rows->jobs, rows->aliases ? NULL : run->job->name);
    put_integer(rows->jobs, request_id(rows, run->job->request));
    put_integer(rows->jobs, terms_id(rows, run, record));
    put_integer(rows->jobs, ending_id(rows, run, record));
}

static void put_result(RowBuffer *table, const JobRun *run, const JobOutcome *record)
{
    put_integer(table, record->submit);
    put_time(table, record->eligible);
    put_time(table, record->start);
    put_time(table, record->end);
    put_integer(table, record->limit_wait_s);
    put_integer(table, run->totals.nodes);
    put_integer(table, run->totals.cpus);
    put_integer(table, run->totals.mem_mb);
    put_amount(table, record->held.gpus);
}

static void put_rows_since(RowBuffer *jobs, const RowBuffer *table, int64_t first)
{
    int64_t count = row_next_id(table) - first;
    put_integer(jobs, count ? first : 0);
    put_integer(jobs, count);
}

void job_rows_write(JobRows *rows, const JobRun *run, const Stint *last)
{
    RowBuffer *table = rows->jobs;
    const Placement *placement = last ? last->placement : NULL;
    JobOutcome record = job_record(rows->cluster, run, placement);
    bool has_stints = last && (last->earlier || last->start != run->start || last->end != run->end);
    int64_t id = row_begin(table);
    put_identity(rows, run, &record);
    put_result(table, run, &record);
    put_nodelist(rows, run, placement);
    put_integer(table, run->attempt);
    put_integer(table, has_stints);
    put_integer(table, run->priority);
    put_integer(table, run->limit_s);

    int64_t first_share = row_next_id(rows->shares), first_wait = row_next_id(rows->waits);
    g_ptr_array_set_size(rows->in_order, 0);
    for (const Stint *stint = last; stint; stint = stint->earlier)
        g_ptr_array_add(rows->in_order, (Stint *)stint);
    for (guint i = rows->in_order->len; i-- > 0;)
        write_stint(rows, id, run->job->request, rows->in_order->pdata[i], has_stints);
    for (int i = 0; i < run->reason_time_count; i++)
        if (run->reason_times[i].seconds > 0)
            write_wait(rows, id, &run->reason_times[i]);
    put_rows_since(table, rows->shares, first_share);
    put_rows_since(table, rows->waits, first_wait);
    put_from_trace(rows, run->job);
    put_time(table, run->attempt ? record.wait_s : TIME_NEVER);
    put_integer(table, record.runtime_s);
    Recorded recorded = job_recorded(run->job);
    put_integer(table, recorded.wait_s);
    put_time(table, recorded.first_start);
    put_integer(table, run->totals.gpus);
    write_earlier_attempts(rows, run);
}
