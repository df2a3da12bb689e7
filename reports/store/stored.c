#include "reports/store/stored.h"

#include "reports/figures/capacity.h"
#include "reports/store/words.h"

#define NEW_ARRAY(Type) g_array_new(FALSE, FALSE, sizeof(Type))

/* The index in `array` of the row that a column refers to; or -1. */
static int reference(const QueryRows *rows, int column, const GArray *array)
{
    int64_t id = rows_integer(rows, column);
    if (id >= 1 && id <= array->len)
        return (int)id - 1;
    database_damaged(rows->database, "a row refers to one that is missing");
    return -1;
}

static Resources resources_at(const QueryRows *rows, int first)
{
    return (Resources){(double)rows_integer(rows, first), (double)rows_integer(rows, first + 1),
                       rows_amount(rows, first + 2)};
}

static int count_at(const QueryRows *rows, int column, int most)
{
    int64_t count = rows_integer(rows, column);
    return (int)CLAMP(count, 1, most);
}

/* Format 1 does not store the period, so this works it out from the jobs' times. */
static Period period_of_stored_jobs(const StoredRun *run)
{
    g_autoptr(GArray) jobs = NEW_ARRAY(Job), histories = NEW_ARRAY(History);
    g_auto(QueryRows) rows = database_query(run->database, "job_times", "");
    while (rows_next(&rows)) {
        Job job = {.submit = rows_integer(&rows, 0),
                   .begin = rows_integer(&rows, 1),
                   .runtime_s = (int)rows_integer(&rows, 2)};
        History history = {.start = rows_time(&rows, 3), .end = rows_time(&rows, 4)};
        g_array_append_val(jobs, job);
        g_array_append_val(histories, history);
    }
    for (guint i = 0; i < jobs->len; i++)
        g_array_index(jobs, Job, i).history = &g_array_index(histories, History, i);
    return period_of_load((const Job *)(void *)jobs->data, (int)jobs->len, run->window);
}

static void read_facts(StoredRun *run, const QueryRows *row)
{
    run->version = rows_kept_text(row, 0);
    run->cluster = rows_kept_text(row, 1);
    run->release = rows_kept_text(row, 11);
    run->rules = rows_kept_text(row, 12);
    run->is_pool = rows_integer(row, 2);
    run->is_anonymized = rows_integer(row, 3);
    g_auto(GStrv) what_if = database_option(run->database, "what-if"),
                  policy = database_option(run->database, "policy");
    run->is_what_if = g_strcmp0(what_if[0], "yes") == 0;
    run->is_history = g_strcmp0(policy[0], "recorded") == 0;
    run->window = (Period){rows_integer(row, 4), rows_integer(row, 5)};
    run->span = (Period){rows_integer(row, 6), rows_integer(row, 7)};
    run->period = period_within(run->database->format == 1
                                    ? period_of_stored_jobs(run)
                                    : (Period){rows_integer(row, 9), rows_integer(row, 10)},
                                run->span);
    run->job_count = rows_integer(row, 8);
}

static void read_kind(StoredRun *run, const QueryRows *row)
{
    int sockets = count_at(row, 0, MAX_SOCKETS);
    StoredKind kind = {sockets, count_at(row, 1, MAX_CORES / sockets), count_at(row, 2, MAX_CORES),
                       resources_at(row, 3), NEW_ARRAY(StoredGpu)};
    g_array_append_val(run->kinds, kind);
}

static void read_gpu(StoredRun *run, const QueryRows *row)
{
    int kind = reference(row, 0, run->kinds);
    StoredGpu gpu = {rows_kept_text(row, 1), rows_text(row, 2) ? (int)rows_integer(row, 2) : -1,
                     (uint64_t)rows_integer(row, 3), rows_integer(row, 4), rows_amount(row, 5)};
    gpu.size *= gpu_size(gpu.type);
    if (kind >= 0)
        g_array_append_val(g_array_index(run->kinds, StoredKind, kind).gpus, gpu);
}

static void read_node(StoredRun *run, const QueryRows *row)
{
    int kind = reference(row, 0, run->kinds);
    if (kind < 0)
        return;
    StoredNode node = {rows_kept_text(row, 1), &g_array_index(run->kinds, StoredKind, kind),
                       rows_integer(row, 2), (int)rows_integer(row, 3)};
    g_array_append_val(run->nodes, node);
}

static void read_member(StoredRun *run, const QueryRows *row)
{
    int node = reference(row, 0, run->nodes);
    NodeSet *members = g_hash_table_lookup(run->partitions, rows_text(row, 1));
    if (!members) {
        members = nodeset_new((int)run->nodes->len);
        g_hash_table_insert(run->partitions, (char *)rows_kept_text(row, 1), members);
    }
    if (node >= 0)
        nodeset_add(members, node);
}

static void read_capacity(StoredRun *run, const QueryRows *row)
{
    CapacityStep step = {rows_kept_text(row, 0), rows_integer(row, 1), (int)rows_integer(row, 2),
                         resources_at(row, 3)};
    g_array_append_val(run->capacity, step);
}

static void read_closure(StoredRun *run, const QueryRows *row)
{
    static const Closed by_state[] = {[NODE_UP] = CLOSED_RESERVED,
                                      [NODE_DRAINED] = CLOSED_DOWN,
                                      [NODE_DOWN] = CLOSED_DOWN,
                                      [NODE_ABSENT] = CLOSED_ABSENT};
    Closure closure = {reference(row, 0, run->nodes),
                       by_state[ROWS_CHOICE(row, 1, node_state_words)], rows_integer(row, 2),
                       rows_time(row, 3)};
    g_array_append_val(run->closures, closure);
}

typedef struct {
    const char *partition, *account, *user;
} JobOwner;

typedef struct {
    Loss loss;
    bool in_window;
    const char *gpu_type, *refusal;
    bool exempted;
    JobState state;
} Ending;

static void read_owner(StoredRun *run, const QueryRows *row)
{
    JobOwner owner = {rows_kept_text(row, 0), rows_kept_text(row, 1), rows_kept_text(row, 2)};
    g_array_append_val(run->owners, owner);
}

static void read_ending(StoredRun *run, const QueryRows *row)
{
    Ending ending = {
        ROWS_CHOICE(row, 0, loss_words), rows_integer(row, 1), rows_kept_text(row, 2),
        rows_kept_text(row, 3),          rows_integer(row, 4), job_state_named(rows_text(row, 5))};
    g_array_append_val(run->endings, ending);
}

static void read_request(StoredRun *run, const QueryRows *row)
{
    const char *gpu_type = rows_kept_text(row, 0);
    g_array_append_val(run->requests, gpu_type);
}

static void read_reason(StoredRun *run, const QueryRows *row)
{
    Reason reason = {rows_kept_text(row, 0), ROWS_CHOICE(row, 1, cause_words),
                     rows_kept_text(row, 2)};
    g_array_append_val(run->reasons, reason);
}

static const struct {
    const char *query;
    void (*read)(StoredRun *run, const QueryRows *row);
} small_tables[] = {
    {"run", read_facts},
    {"node_kinds", read_kind},
    {"gpus", read_gpu},
    {"nodes", read_node},
    {"partition_nodes", read_member},
    {"capacity", read_capacity},
    {"closures", read_closure},
    {"owners", read_owner},
    {"endings", read_ending},
    {"request_gpu_types", read_request},
    {"reasons", read_reason},
};

StoredRun *stored_open(const char *path, GError **error)
{
    Database *database = database_open(path, error);
    if (!database)
        return NULL;
    g_autoptr(StoredRun) run = g_new(StoredRun, 1);
    *run = (StoredRun){.database = database,
                       .kinds = NEW_ARRAY(StoredKind),
                       .nodes = NEW_ARRAY(StoredNode),
                       .closures = NEW_ARRAY(Closure),
                       .capacity = NEW_ARRAY(CapacityStep),
                       .reasons = NEW_ARRAY(Reason),
                       .partitions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                       .owners = NEW_ARRAY(JobOwner),
                       .endings = NEW_ARRAY(Ending),
                       .requests = NEW_ARRAY(const char *)};
    for (size_t i = 0; i < G_N_ELEMENTS(small_tables); i++) {
        g_auto(QueryRows) rows = database_query(database, small_tables[i].query, "");
        while (rows_next(&rows))
            small_tables[i].read(run, &rows);
    }
    return database_check(database, error) ? g_steal_pointer(&run) : NULL;
}

void stored_close(StoredRun *run)
{
    for (guint i = 0; i < run->kinds->len; i++)
        g_array_unref(g_array_index(run->kinds, StoredKind, i).gpus);
    GArray *const arrays[] = {run->kinds,   run->nodes,  run->closures, run->capacity,
                              run->reasons, run->owners, run->endings,  run->requests};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_hash_table_unref(run->partitions);
    database_close(run->database);
    g_free(run);
}

bool stored_node_suits(const StoredRun *run, int node, const char *partition, const char *gpu_type)
{
    const NodeSet *members = partition ? g_hash_table_lookup(run->partitions, partition) : NULL;
    const GArray *gpus = stored_node(run, node)->kind->gpus;
    bool has_type = !gpu_type;
    for (guint i = 0; i < gpus->len && !has_type; i++)
        has_type = g_strcmp0(g_array_index(gpus, StoredGpu, i).type, gpu_type) == 0;
    return has_type && members && nodeset_has(members, node);
}

Notes *stored_notes(const StoredRun *run)
{
    const char *const kinds[] = {note_kind_name(NOTE_ASSUMED), note_kind_name(NOTE_SKIPPED),
                                 note_kind_name(NOTE_NOT_MODELLED), note_kind_name(NOTE_DOUBT)};
    Notes *notes = notes_new();
    g_auto(QueryRows) rows = database_query(run->database, "notes", "");
    while (rows_next(&rows))
        notes_add(notes, ROWS_CHOICE(&rows, 0, kinds), "%s", rows_text(&rows, 2))->count +=
            rows_integer(&rows, 1) - 1;
    return notes;
}

int64_t stored_find_job(const StoredRun *run, const char *job_id, GError **error)
{
    Database *database = run->database;
    g_auto(QueryRows) found = database_query(database, "find_job", "s", job_id);
    if (rows_next(&found))
        return rows_integer(&found, 0);
    g_auto(QueryRows) parts = database_query(database, "find_parts", "s", job_id);
    if (rows_next(&parts))
        fail(error, "job %s has several parts; name one, such as %s", job_id, rows_text(&parts, 0));
    else if (database_check(database, error))
        fail(error, "%s has no job %s; ids are as in the trace, such as 17 or 17_3", database->path,
             job_id);
    return 0;
}

JobScan stored_jobs(const StoredRun *run, int64_t row)
{
    JobScan scan = {run, database_query(run->database, "jobs", "ii", row, row ? row : INT64_MAX),
                    database_query(run->database, "stints", "i", row), .uses = NEW_ARRAY(Use),
                    .queued = NEW_ARRAY(Period)};
    scan.has_stint = rows_next(&scan.stints);
    return scan;
}

void job_scan_clear(JobScan *scan)
{
    rows_clear(&scan->jobs);
    rows_clear(&scan->stints);
    g_array_unref(scan->uses);
    g_array_unref(scan->queued);
}

/* An attempt's last stretch tells its fate. One that was ended while suspended shows none: it was
 * discarded if another follows, and else ended as the job did. */
static void add_up_attempts(JobOutcome *record, Use *uses, int count, JobState job_state)
{
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && uses[end].attempt == uses[first].attempt)
            end++;
        const Use *last = &uses[end - 1];
        bool is_earlier = end < count || record->start == TIME_NEVER;
        bool is_discarded = last->then == JOB_SUSPENDED ? is_earlier || discards_work(job_state)
                                                        : discards_work(last->then);
        for (int i = first; i < end; i++)
            uses[i].is_discarded = is_discarded;
        if (is_earlier)
            attempts_add(&record->earlier, last->end - uses[first].start, is_discarded);
    }
}

/* Stints are in the order of their jobs. */
static void read_uses(JobScan *scan, bool has_stints, JobState state)
{
    JobOutcome *record = &scan->job.record;
    QueryRows *stints = &scan->stints;
    g_array_set_size(scan->uses, !has_stints && record->start != TIME_NEVER);
    if (scan->uses->len)
        g_array_index(scan->uses, Use, 0) = (Use){record->partition, record->start,    record->end,
                                                  record->held,      record->attempts, state};
    while (has_stints && scan->has_stint && rows_integer(stints, 0) <= scan->job.row) {
        Use use = {rows_kept_text(stints, 1),    rows_integer(stints, 2),
                   rows_integer(stints, 3),      resources_at(stints, 4),
                   (int)rows_integer(stints, 7), job_state_named(rows_text(stints, 8)),
                   rows_kept_text(stints, 9)};
        g_array_append_val(scan->uses, use);
        scan->has_stint = rows_next(stints);
    }
    add_up_attempts(record, (Use *)(void *)scan->uses->data, (int)scan->uses->len, state);
    scan->job.uses = (const Use *)(void *)scan->uses->data;
    scan->job.use_count = (int)scan->uses->len;
}

/* A job queues from the end of a discarded attempt to the next. The rest of its wait lies before
 * its first attempt and, if it requeued itself, before its last. */
static void find_queued(JobScan *scan)
{
    const StoredJob *job = &scan->job;
    int64_t left_s = job->record.wait_s;
    g_array_set_size(scan->queued, 0);
    for (int i = job->use_count; i-- > 0 && left_s > 0;) {
        const Use *use = &job->uses[i];
        Period stretch = {use->start - left_s, use->start};
        if (i > 0 && use[-1].attempt == use->attempt)
            continue;
        if (i > 0)
            stretch.from =
                use[-1].is_discarded ? use[-1].end : MIN(job->record.eligible, use->start);
        left_s -= stretch.to - stretch.from;
        g_array_append_val(scan->queued, stretch);
    }
    scan->job.queued = (const Period *)(void *)scan->queued->data;
    scan->job.queued_count = (int)scan->queued->len;
}

const StoredJob *job_scan_next(JobScan *scan)
{
    const StoredRun *run = scan->run;
    QueryRows *row = &scan->jobs;
    if (!rows_next(row))
        return NULL;
    int request = reference(row, 2, run->requests), owner = reference(row, 3, run->owners),
        ending = reference(row, 4, run->endings);
    if (request < 0 || owner < 0 || ending < 0)
        return NULL;
    const JobOwner *by = &g_array_index(run->owners, JobOwner, owner);
    const Ending *end = &g_array_index(run->endings, Ending, ending);
    const char *id = rows_text(row, 1);
    scan->job = (StoredJob){
        .row = rows_integer(row, 0),
        .sequence = rows_integer(row, 25),
        .id = id ? id : "",
        .record = {by->partition, by->account, by->user, end->gpu_type, end->refusal, end->loss,
                   end->in_window, end->exempted, .wait_s = rows_integer(row, 22),
                   .submit = rows_integer(row, 5), .eligible = rows_time(row, 6),
                   .start = rows_time(row, 7), .end = rows_time(row, 8),
                   .runtime_s = rows_integer(row, 16), .limit_wait_s = rows_integer(row, 9),
                   .attempts = (int)rows_integer(row, 21), .held = resources_at(row, 11)},
        .asked_gpu_type = g_array_index(run->requests, const char *, request),
        .nodes = (int)rows_integer(row, 10),
        .limit_s = (int)rows_integer(row, 26),
        .has_reasons = rows_integer(row, 15),
        .recorded = {rows_time(row, 24), rows_time(row, 17), rows_time(row, 18), rows_time(row, 19),
                     rows_integer(row, 23), (int)rows_integer(row, 20)}};
    read_uses(scan, rows_integer(row, 14), end->state);
    find_queued(scan);
    return &scan->job;
}

Summary *stored_new_summary(const StoredRun *run, Grouping finest)
{
    return summary_new_for_records(run->capacity, run->period, finest);
}

void stored_add_to_summary(Summary *summary, const StoredJob *job)
{
    JobOutcome record = job->record;
    summary_add_job(summary, &record);
    for (const Use *use = job->uses; use < job->uses + job->use_count; use++) {
        record.partition = use->partition;
        record.held = use->held;
        record.gpu_type = use->gpu_type ? use->gpu_type : job->record.gpu_type;
        summary_add_use(summary, &record, use->start, use->end, use->is_discarded);
    }
}

bool stored_next_share(const StoredRun *run, QueryRows *shares, StoredShare *holding)
{
    if (!rows_next(shares))
        return false;
    *holding = (StoredShare){rows_integer(shares, 0), reference(shares, 1, run->nodes),
                             rows_integer(shares, 2), rows_integer(shares, 3),
                             resources_at(shares, 4), rows_amount(shares, 7)};
    return holding->node >= 0;
}

GArray *stored_holdings(const StoredRun *run, QueryRows rows)
{
    GArray *holdings = NEW_ARRAY(StoredShare);
    for (StoredShare holding; stored_next_share(run, &rows, &holding);) {
        holding.job_id = rows_kept_text(&rows, 8);
        holding.user = rows_kept_text(&rows, 9);
        holding.cpu_ids = rows_kept_text(&rows, 10);
        holding.gres = rows_kept_text(&rows, 11);
        g_array_append_val(holdings, holding);
    }
    rows_clear(&rows);
    return holdings;
}

int64_t stored_next_wait(const StoredRun *run, QueryRows *waits, ReasonTime *spent)
{
    int reason = rows_next(waits) ? reference(waits, 1, run->reasons) : -1;
    if (reason < 0)
        return 0;
    *spent = (ReasonTime){&g_array_index(run->reasons, Reason, reason), rows_integer(waits, 2),
                          rows_integer(waits, 3), rows_integer(waits, 4)};
    return rows_integer(waits, 0);
}

void table_add_rows(Table *table, QueryRows rows)
{
    while (rows_next(&rows)) {
        for (int i = 0; i < (int)table->columns->len; i++) {
            if (is_text(table_column(table, i)->kind))
                table_text(table, rows_text(&rows, i));
            else
                table_number(table, rows_amount(&rows, i));
        }
    }
    rows_clear(&rows);
}
