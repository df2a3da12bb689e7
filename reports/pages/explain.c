#include "reports/pages/explain.h"

#include "reports/pages/about.h"
#include "reports/pages/choice.h"
#include "reports/pages/drawing.h"
#include "reports/pages/waits.h"

enum { MAX_PREDECESSORS = 8 };

static const Table *add_facts(Document *document, const StoredRun *run, const StoredJob *job)
{
    static const Column columns[] = {{"job_id", NULL},
                                     {"name", "Name"},
                                     {"user", "User"},
                                     {"account", "Account"},
                                     {"partition", "Partition"},
                                     {"qos", "QOS"},
                                     {"state", "State"},
                                     {"request", "Request", CELL_COMMAND},
                                     {"dependency", "Dependency"},
                                     {"submit_time", "Submitted", CELL_TIME},
                                     {"eligible_time", "Eligible", CELL_TIME},
                                     {"start_time", "Started", CELL_TIME},
                                     {"end_time", "Ended", CELL_TIME},
                                     {"wait_s", NULL, CELL_SECONDS},
                                     {"limit_s", "Time limit", CELL_SECONDS},
                                     {"priority", "Priority", CELL_COUNT},
                                     {"started_by", NULL},
                                     {"nodelist", "Nodes"},
                                     {"nodes", NULL, CELL_COUNT},
                                     {"cpus", "CPUs", CELL_COUNT},
                                     {"mem_mb", "Memory, MB", CELL_COUNT},
                                     {"gpus", "GPUs", CELL_NUMBER},
                                     {"recorded_start", "Recorded start", CELL_TIME},
                                     {"recorded_nodelist", "Recorded nodes"},
                                     {0}};
    Table *table = document_table(document, "job", LAYOUT_FACTS, columns);
    table_add_rows(table, database_query(run->database, "job_facts", "i", job->row));
    return table;
}

static const char *starter_of(const Table *facts)
{
    const char *word = table_row_count(facts)
                           ? table_cell(facts, 0, table_find_column(facts, "started_by"))->text
                           : NULL;
    if (g_strcmp0(word, "backfill") == 0)
        return "by backfill";
    return g_strcmp0(word, "recorded") == 0 ? "as recorded" : "by the main scheduler";
}

static void find_fate(Document *document, const StoredJob *job, const Table *facts)
{
    const JobOutcome *record = &job->record;
    if (record->refusal)
        document_finding(document, TONE_WARNING, "It was rejected: %s.", record->refusal);
    else if (record->start == TIME_NEVER && record->loss != LOSS_NONE)
        document_finding(document, TONE_WARNING,
                         "It was left waiting, though the trace has it run.");
    else if (record->start == TIME_NEVER)
        document_finding(document, TONE_PLAIN, "It never started, as in the trace.");
    else
        document_finding(document, TONE_PLAIN, "It waited %s, was started %s and ran for %s.",
                         spell(document, CELL_SECONDS, (double)record->wait_s), starter_of(facts),
                         spell(document, CELL_SECONDS,
                               (double)(record->earlier.kept_s + record->end - record->start)));
    if (record->earlier.discarded)
        document_finding(document, TONE_WARNING,
                         "Preemption or outages discarded %s of it, which had run for %s.",
                         spell_count(document, record->earlier.discarded, "earlier attempt"),
                         spell(document, CELL_SECONDS, (double)record->earlier.discarded_s));
    if (record->exempted && record->attempts)
        document_finding(
            document, TONE_WARNING,
            "The configuration would refuse it; it was let past for having really run.");
    if (record->loss == LOSS_CUT_SHORT)
        document_finding(document, TONE_WARNING, "It was cut short: the trace has it run for %s.",
                         spell(document, CELL_SECONDS, (double)record->runtime_s));
}

static void find_history(Document *document, const StoredJob *job)
{
    Time start = job->record.start, recorded = job->recorded.start;
    if (start != TIME_NEVER && recorded != TIME_NEVER && start != recorded)
        document_finding(document, TONE_PLAIN, "It really started %s %s.",
                         spell(document, CELL_SECONDS, (double)ABS(start - recorded)),
                         recorded < start ? "earlier" : "later");
}

static GArray *read_waits(const StoredRun *run, const StoredJob *job)
{
    GArray *waits = g_array_new(FALSE, FALSE, sizeof(ReasonTime));
    g_auto(QueryRows) rows = database_query(run->database, "job_waits", "i", job->row);
    for (ReasonTime spent; stored_next_wait(run, &rows, &spent);)
        g_array_append_val(waits, spent);
    return waits;
}

static const char *meaning_of(Document *document, const Reason *reason)
{
    return reason->detail && reason->cause != CAUSE_SCHEDULER ? reason->detail
                                                              : reason_meaning(document, reason);
}

static void find_reason(Document *document, const ReasonTime *spent)
{
    document_finding(document, TONE_PLAIN, "For %s its reason was %s: %s.",
                     spell(document, CELL_SECONDS, (double)spent->seconds), spent->reason->name,
                     meaning_of(document, spent->reason));
}

static void add_reasons(Document *document, const StoredRun *run, const StoredJob *job)
{
    static const Column columns[] = {{"reason", "Reason"},
                                     {"seconds", "For", CELL_SECONDS},
                                     {"first_time", "From", CELL_TIME},
                                     {"last_time", NULL, CELL_TIME},
                                     {"detail", "Meaning"},
                                     {0}};
    g_autoptr(GArray) waits = read_waits(run, job);
    document_heading(document, "Why it waited");
    Table *table = document_table(document, "reasons", LAYOUT_ROWS, columns);
    const ReasonTime *longest = NULL, *capped = NULL;
    EACH_VALUE (const ReasonTime, spent, waits) {
        const Reason *reason = spent->reason;
        table_text(table, reason->name);
        table_number(table, (double)spent->seconds);
        table_number(table, (double)spent->first);
        table_number(table, (double)spent->last);
        table_text(table, meaning_of(document, reason));
        longest = !longest || spent->seconds > longest->seconds ? spent : longest;
        if (reason->cause == CAUSE_SCHEDULER && (!capped || spent->seconds > capped->seconds))
            capped = spent;
    }
    if (longest)
        find_reason(document, longest);
    if (capped && capped != longest)
        find_reason(document, capped);
}

static int latest_end_first(const void *a, const void *b)
{
    const StoredShare *first = a, *second = b;
    return (first->end < second->end) - (first->end > second->end);
}

static void add_leavers(Table *table, const StoredRun *run, const StoredJob *job,
                        const GArray *holdings)
{
    g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(StoredShare));
    EACH_VALUE (const StoredShare, holding, holdings)
        if (holding->end <= job->record.start && holding->job != job->row)
            g_array_append_vals(left, holding, 1);
    g_array_sort(left, latest_end_first);
    for (guint i = 0; i < MIN(left->len, MAX_PREDECESSORS); i++) {
        const StoredShare *holding = &g_array_index(left, StoredShare, i);
        table_text(table, holding->job_id);
        table_text(table, holding->user);
        table_text(table, stored_node(run, holding->node)->name);
        table_number(table, holding->held.cpus);
        table_number(table, holding->held.gpus > 0 ? holding->held.gpus : NAN);
        table_number(table, (double)holding->start);
        table_number(table, (double)holding->end);
    }
}

static void add_predecessors(Document *document, const StoredRun *run, const StoredJob *job,
                             const GArray *holdings)
{
    static const Column columns[] = {{"job_id", "Job"},
                                     {"user", "User"},
                                     {"node", "Node"},
                                     {"cpus", "CPUs", CELL_COUNT},
                                     {"gpus", "GPUs", CELL_NUMBER},
                                     {"start_time", "Start", CELL_TIME},
                                     {"end_time", "End", CELL_TIME},
                                     {0}};
    const JobOutcome *record = &job->record;
    document_heading(document, "The last jobs to make room while it waited");
    Table *table = document_table(document, "held_by", LAYOUT_ROWS, columns);
    if (run->is_pool)
        table_add_rows(table,
                       database_query(run->database, "pool_predecessors", "iiii", job->row,
                                      record->eligible, record->start, (int64_t)MAX_PREDECESSORS));
    else
        add_leavers(table, run, job, holdings);
}

static void add_attempts(Document *document, const StoredRun *run, const StoredJob *job)
{
    static const Column columns[] = {{"attempt", "Attempt", CELL_COUNT},
                                     {"start_time", "Start", CELL_TIME},
                                     {"end_time", "End", CELL_TIME},
                                     {"state", "Then"},
                                     {0}};
    document_heading(document, "Interruptions");
    table_add_rows(document_table(document, "attempts", LAYOUT_ROWS, columns),
                   database_query(run->database, "job_stints", "i", job->row));
}

static void add_anomalies(Document *document, const StoredRun *run, const StoredJob *job)
{
    static const Column columns[] = {{"id", "Id", CELL_COUNT},
                                     {"kind", "Kind"},
                                     {"severity", "Severity"},
                                     {"detail", "Detail"},
                                     {0}};
    document_heading(document, "Anomalies");
    table_add_rows(document_table(document, "anomalies", LAYOUT_ROWS, columns),
                   database_query(run->database, "job_anomalies", "s", job->id));
}

static void tell(Document *document, const StoredRun *run, const StoredJob *job, bool in_full)
{
    bool has_started = job->record.start != TIME_NEVER;
    g_autoptr(GArray) holdings = has_started ? holdings_around(run, job) : NULL;
    find_fate(document, job, add_facts(document, run, job));
    if (in_full) {
        add_reasons(document, run, job);
        find_history(document, job);
        if (has_started && job->record.wait_s > 0)
            add_predecessors(document, run, job, holdings);
        add_attempts(document, run, job);
        add_anomalies(document, run, job);
    }
    if (has_started && in_full)
        choice_describe(document, run, job, holdings);
    if (has_started)
        drawing_add_job(document, run, job, holdings);
}

static Document *story_of(const StoredRun *run, const char *job_id, bool in_full, GError **error)
{
    int64_t row = stored_find_job(run, job_id, error);
    if (!row)
        return NULL;
    g_autoptr(Document) document = document_new("Job %s", job_id);
    About about = about_stored_run(run);
    about_describe(&about, document);
    g_auto(JobScan) scan = stored_jobs(run, row);
    const StoredJob *job = job_scan_next(&scan);
    if (job)
        tell(document, run, job, in_full);
    return database_check(run->database, error) ? g_steal_pointer(&document) : NULL;
}

Document *explain_job(const StoredRun *run, const char *job_id, GError **error)
{
    return story_of(run, job_id, true, error);
}

Document *explain_placement(const StoredRun *run, const char *job_id, GError **error)
{
    return story_of(run, job_id, false, error);
}
