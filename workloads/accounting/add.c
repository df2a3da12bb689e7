/* Makes a job of one row, or several of a row that stands for a range of array tasks. */
#include "model/hostlist.h"
#include "text/units.h"
#include "workloads/accounting/peers.h"
#include "workloads/accounting/record.h"
#include "workloads/accounting/shapes.h"
#include "workloads/accounting/typed.h"
#include "workloads/sbatch/values.h"

#include <string.h>

Accounting *accounting_new(JobReader *reader, GError **error)
{
    StoredScripts *scripts = stored_scripts_read(reader, error);
    if (!scripts)
        return NULL;
    const Site *site = reader->source->site;
    Accounting *accounting = g_new(Accounting, 1);
    *accounting = (Accounting){
        .reader = reader,
        .site_cluster = site && !site->cluster.is_pool ? &site->cluster : NULL,
        .shapes = memo_new(g_free),
        .scripts = scripts,
        .typed = memo_new(g_free),
        .peers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)peers_free),
        .whole_nodes = memo_new(NULL),
        .key = g_string_new(NULL),
    };
    return accounting;
}

void accounting_free(Accounting *accounting)
{
    g_free(accounting->entries);
    memo_free(accounting->shapes);
    stored_scripts_free(accounting->scripts);
    memo_free(accounting->typed);
    g_hash_table_unref(accounting->peers);
    memo_free(accounting->whole_nodes);
    g_string_free(accounting->key, true);
    g_free(accounting);
}

static const char *value_of(const Row *row, JobField field)
{
    return row->fields[field] && *row->fields[field] ? row->fields[field] : NULL;
}

/* Once a job has started, sacct shows only the partition in which it did. */
static bool lists_partition(const char *list, const char *name)
{
    if (!list || !name || !strchr(list, ','))
        return false;
    g_auto(GStrv) names = split_list(list);
    return g_strv_contains((const char *const *)names, name);
}

static Terms make_terms(const Row *row, const RowTimes *record, const Terms *typed,
                        const char *licenses)
{
    Terms terms = *typed;
    terms.user = row_term(row, FIELD_UID);
    if (licenses)
        terms.licenses = licenses;
    const struct {
        JobField field;
        const char **term;
    } recorded[] = {
        {FIELD_USER, &terms.user},
        {FIELD_ACCOUNT, &terms.account},
        {FIELD_PARTITION, &terms.partition},
        {FIELD_QOS, &terms.qos},
        {FIELD_RESERVATION, &terms.reservation},
        {FIELD_LICENSES, &terms.licenses},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(recorded); i++)
        if (row_term(row, recorded[i].field))
            *recorded[i].term = row->fields[recorded[i].field];
    if (row->fields[FIELD_RESERVATION] && !row_term(row, FIELD_RESERVATION) &&
        !record->never_started)
        terms.reservation = NULL;
    terms.reservation_untyped = terms.reservation && !typed->reservation;
    if (lists_partition(typed->partition, terms.partition))
        terms.partition = typed->partition;
    int64_t throttle;
    if (row->fields[FIELD_THROTTLE] &&
        parse_integer(row->fields[FIELD_THROTTLE], 1, INT_MAX, &throttle))
        terms.array_throttle = (int)throttle;
    /* A job that never became eligible competed with no other. Any other hold ends at Eligible. */
    terms.hold =
        record->never_started && row->fields[FIELD_ELIGIBLE] && record->eligible == TIME_NEVER;
    return terms;
}

static const Partition *find_partition(const Cluster *cluster, const char *name)
{
    return !cluster ? NULL
           : name   ? cluster_find_partition(cluster, name)
                    : cluster->default_partition;
}

static const Node *find_first_node(const Cluster *cluster, const char *nodelist)
{
    char name[MAX_HOST_NAME_LENGTH + 1];
    int node = cluster && nodelist && hostlist_first(nodelist, name)
                   ? cluster_find_node(cluster, name)
                   : -1;
    return node < 0 ? NULL : &cluster->nodes[node];
}

/* If the database never hears of a job's end, it stays RUNNING. Slurm stopped it at its limit at
 * the latest. */
static void end_runaway(Accounting *accounting, const Partition *partition, RowTimes *record)
{
    int limit_s = record->limit_s ? record->limit_s : partition ? partition->max_time_s : UNLIMITED;
    int64_t longest_s = (int64_t)limit_s + (partition ? partition->over_time_limit_s : 0) + HOUR_S;
    if (record->state != JOB_RUNNING || record->elapsed_s <= longest_s)
        return;
    record->elapsed_s = limit_s;
    record->end = TIME_NEVER;
    record->state = JOB_TIMEOUT;
    reader_count(accounting->reader, &accounting->runaways, NOTE_ASSUMED,
                 "a job that is still RUNNING long past its time limit is a runaway record, and "
                 "ended at the limit (sacctmgr show runawayjobs)");
}

/* A job whose limit is not recorded must not be cut short by a default. */
static int choose_limit(const Partition *partition, const RowTimes *record)
{
    if (record->limit_s)
        return record->limit_s;
    if (!partition || !partition->default_time_s || record->elapsed_s <= partition->default_time_s)
        return 0;
    return (int)MIN((record->elapsed_s / MINUTE_S + INT64_C(1)) * MINUTE_S, partition->max_time_s);
}

static const History *make_history(Trace *trace, const Row *row, const RowTimes *record,
                                   const RowRequest *shape, const Terms *terms)
{
    History history = shape->totals;
    if (!record->never_started && terms->partition && strchr(terms->partition, ','))
        history.partition = trace_string(trace, row_term(row, FIELD_PARTITION));
    const char *nodelist = row->fields[FIELD_NODELIST];
    history.eligible = record->eligible;
    /* The clock may have been put back in between. */
    history.start = record->never_started ? TIME_NEVER : MAX(record->start, record->submit);
    history.end = record->end;
    if (history.start != TIME_NEVER && record->elapsed_s >= 0 &&
        (history.end == TIME_NEVER || history.end < history.start + record->elapsed_s))
        history.end = history.start + record->elapsed_s;
    if (!record->never_started && !is_unset(nodelist) && !g_str_has_suffix(nodelist, "+"))
        history.nodelist = trace_string(trace, nodelist);
    /* A job that ran past its limit keeps a History, since only that lets it do so in a replay. */
    bool overran = record->limit_s && record->elapsed_s > record->limit_s;
    bool tells = MIN(MIN(history.eligible, history.start), history.end) != TIME_NEVER ||
                 history.cpus || history.nodelist || overran;
    return tells ? trace_keep(trace, &history, sizeof history) : NULL;
}

static RowFacts make_entry(Accounting *accounting, const Evidence *evidence, const RowTimes *record,
                           const RowRequest *shape)
{
    const Row *row = evidence->row;
    const char *name = value_of(row, FIELD_CLUSTER);
    const Cluster *cluster = accounting->site_cluster;
    bool own = name && cluster && same_word(name, cluster->name);
    accounting->has_own_cluster |= own;
    if (name && g_strcmp0(name, accounting->cluster) != 0) {
        accounting->has_several_clusters = accounting->cluster != NULL;
        accounting->cluster = trace_string(accounting->reader->trace, name);
    }
    int ran_s = record->never_started ? 0 : MAX(record->elapsed_s, 0);
    bool counts_cpus = record->elapsed_s != UNTOLD &&
                       (row->fields[FIELD_ALLOC_CPUS] || row->fields[FIELD_ALLOC_TRES]);
    return (RowFacts){
        .cpu_seconds =
            counts_cpus || record->cpu_time_s == UNTOLD ? shape->cpus * ran_s : record->cpu_time_s,
        .gpu_seconds = shape->gpus * ran_s,
        .peers = shape->peers,
        .partition = evidence->partition,
        .node = evidence->node,
        .signs = shape->signs,
        .partition_typed = evidence->typed.terms->partition != NULL,
        .has_start = record->has_start,
        .unfinished =
            !row->foreign && (record->state == JOB_RUNNING || record->state == JOB_PENDING),
        .interrupted = record->state == JOB_PREEMPTED || record->state == JOB_NODE_FAIL ||
                       record->state == JOB_REQUEUED,
        .resized = record->resized,
        .untimed =
            record->submit == TIME_NEVER || (record->elapsed_s == UNTOLD && !record->never_started),
        .other_cluster = name && !own,
        .foreign = row->foreign,
    };
}

static bool append(Accounting *accounting, const Job *job, const RowFacts *entry,
                   const GArray *tasks, GError **error)
{
    Trace *trace = accounting->reader->trace;
    int first = trace->job_count, count = tasks ? (int)tasks->len : 1;
    if (!trace_extend(trace, count, error) ||
        !make_room(&accounting->entries, sizeof(RowFacts), &accounting->capacity, trace->job_count,
                   error))
        return false;
    for (int i = 0; i < count; i++) {
        trace->jobs[first + i] = *job;
        if (tasks)
            trace->jobs[first + i].id.task = g_array_index(tasks, int, i);
        accounting->entries[first + i] = *entry;
    }
    return true;
}

/* "17_[1-9%2]". sacct cuts a long list short, after which its last item cannot be trusted. */
static bool append_range(Accounting *accounting, Job *job, const RowFacts *entry, const char *id,
                         GError **error)
{
    Trace *trace = accounting->reader->trace;
    g_autofree char *number = g_strdup(id);
    char *list = strstr(number, "_[");
    *list++ = '\0';
    if (!g_str_has_suffix(list, "]") || strstr(list, "...")) {
        char *last_comma = strrchr(list, ',');
        *(last_comma ? last_comma : list + strspn(list, "[0123456789")) = '\0';
        notes_add(trace->notes, NOTE_SKIPPED,
                  "tasks that never started, where sacct cut their list short "
                  "(SLURM_BITSTR_LEN=0 prevents that)");
    }
    Terms terms = *job->terms;
    int throttle;
    g_autoptr(GArray) tasks = array_parse(list[1] ? list : "0", &throttle, error);
    if (!tasks)
        return false;
    if (throttle)
        terms.array_throttle = throttle;
    job->terms = trace_terms(trace, &terms);
    job->id = trace_job_id(trace, number);
    return append(accounting, job, entry, tasks, error);
}

static bool append_by_id(Accounting *accounting, const Row *row, Job *job, RowFacts *entry,
                         GError **error)
{
    const char *id = row_id(row);
    if (id && !*id)
        return field_fail(row, row->fields[FIELD_ID] ? FIELD_ID : FIELD_ID_RAW, "a job's id",
                          error);
    if (id && strstr(id, "_["))
        return append_range(accounting, job, entry, id, error);
    g_autofree char *whole =
        id && g_str_has_suffix(id, ".0") && !row->foreign ? g_strndup(id, strlen(id) - 2) : NULL;
    job->id = id ? trace_job_id(accounting->reader->trace, whole ? whole : id)
                 : reader_next_id(accounting->reader);
    /* Ids that were cut short or rounded are alike without being the same. */
    entry->foreign |=
        job->id.text && (g_str_has_suffix(job->id.text, "+") || has_exponent(job->id.text));
    return append(accounting, job, entry, NULL, error);
}

/* For a row that names none: the default one, or else the first with the job's node. */
static const Partition *partition_of_node(const Cluster *cluster, const Node *node)
{
    int index = (int)(node - cluster->nodes);
    const Partition *usual = cluster->default_partition;
    if (!usual || !nodeset_has(usual->nodes, index))
        for (int i = 0; i < cluster->partition_count; i++)
            if (nodeset_has(cluster->partitions[i].nodes, index))
                return &cluster->partitions[i];
    return usual;
}

static Evidence gather_evidence(Accounting *accounting, const Row *row, const RowTimes *record)
{
    const Cluster *cluster = accounting->site_cluster;
    Typed typed = typed_find(accounting, row_id(row), row->fields[FIELD_SUBMIT_LINE]);
    const char *partition = row_term(row, FIELD_PARTITION);
    const char *nodelist = record->never_started ? NULL : row->fields[FIELD_NODELIST];
    const Node *node = find_first_node(cluster, nodelist);
    if (!partition)
        partition = typed.terms->partition;
    return (Evidence){
        .row = row,
        .typed = typed,
        .cluster = cluster,
        .partition = !partition && node ? partition_of_node(cluster, node)
                                        : find_partition(cluster, partition),
        .node = node,
        .never_started = record->never_started,
        .on_unknown_node = cluster && !node && !is_unset(nodelist),
    };
}

static bool add_job(Accounting *accounting, const Row *row, GError **error)
{
    Trace *trace = accounting->reader->trace;
    RowTimes record;
    if (!record_from_row(row, accounting->reader->source->zone, &record, error))
        return false;
    Evidence evidence = gather_evidence(accounting, row, &record);
    const RowRequest *shape = shape_find(accounting, evidence, error);
    if (!shape)
        return false;

    RowFacts entry = make_entry(accounting, &evidence, &record, shape);
    Terms terms = make_terms(row, &record, evidence.typed.terms, shape->licenses);
    if (!terms.user)
        terms.user = reader_user(accounting->reader, NO_USER);
    if (!terms.partition && evidence.partition &&
        evidence.partition != evidence.cluster->default_partition)
        terms.partition = evidence.partition->name;
    end_runaway(accounting, evidence.partition, &record);
    const History *history = make_history(trace, row, &record, shape, &terms);
    bool ends_itself = record.state != JOB_RUNNING && record.state != JOB_PENDING;
    Job job = {
        .name = trace_string(trace, value_of(row, FIELD_NAME)),
        .request = shape_request(accounting, shape, history),
        .terms = trace_terms(trace, &terms),
        .history = history,
        .submit = record.submit,
        .cancel = record.never_started && !entry.unfinished
                      ? MAX(record.end == TIME_NEVER ? 0 : record.end, record.submit)
                      : TIME_NEVER,
        .runtime_s = record.never_started ? 0 : MAX(record.elapsed_s, 0),
        .limit_s = choose_limit(evidence.partition, &record),
        .outcome = record.never_started ? JOB_PENDING
                   : ends_itself        ? record.state
                                        : JOB_COMPLETED,
    };
    if (!entry.untimed)
        accounting->latest = MAX(accounting->latest,
                                 history && history->end != TIME_NEVER ? history->end : job.submit);
    return append_by_id(accounting, row, &job, &entry, error);
}

bool accounting_add(Accounting *accounting, const Row *row, const Input *input, int line,
                    GError **error)
{
    JobReader *reader = accounting->reader;
    const Trace *trace = reader->trace;
    if (row_is_step(row, trace->job_count ? &trace->jobs[trace->job_count - 1] : NULL)) {
        reader_count(reader, &accounting->steps, NOTE_SKIPPED, "rows of job steps");
        return true;
    }
    if (!trace->job_count && row->fields[FIELD_SUBMIT] &&
        !columns_check_time(trace->notes, row, error))
        return blame_line(input, line, error);
    g_autoptr(GError) lack = NULL;
    if (!columns_check(accounting, row, &lack) && !reader->census->missing) {
        blame_line(input, line, &lack);
        if (!reader->inspecting)
            return fail(error, "%s", lack->message);
        reader->census->missing = trace_string(reader->trace, lack->message);
    }
    return add_job(accounting, row, error) || blame_line(input, line, error);
}
