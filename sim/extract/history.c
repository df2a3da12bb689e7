#include "sim/extract/history.h"

#include "sim/extract/site_text.h"
#include "sim/study/restore.h"
#include "workloads/sbatch.h"

void history_free(RunHistory *history)
{
    g_clear_pointer(&history->site, site_free);
    g_clear_pointer(&history->trace, trace_free);
    g_strfreev(history->defects);
    g_array_unref(history->tenures);
    g_free(history->settled);
    g_free(history);
}

static bool is_job(const RunHistory *history, int64_t sequence)
{
    return sequence >= 0 && sequence < history->trace->job_count;
}

static void read_tenures(RunHistory *history, Database *database)
{
    g_auto(QueryRows) rows = database_query(database, "tenures", "");
    while (rows_next(&rows)) {
        Tenure tenure = {(int)rows_integer(&rows, 0), (int)rows_integer(&rows, 1),
                         rows_time(&rows, 2), rows_time(&rows, 3)};
        if (!is_job(history, tenure.sequence) || tenure.node < 0 ||
            tenure.node >= history->site->cluster.node_count)
            database_damaged(database, "a placement names no job or node of the run");
        else
            g_array_append_val(history->tenures, tenure);
    }
}

static void read_settled(RunHistory *history, Database *database)
{
    history->settled = g_new0(Settled, history->trace->job_count);
    g_auto(QueryRows) rows = database_query(database, "settled_terms", "");
    while (rows_next(&rows) && is_job(history, rows_integer(&rows, 0)))
        history->settled[rows_integer(&rows, 0)] =
            (Settled){rows_kept_text(&rows, 1), rows_kept_text(&rows, 2), rows_kept_text(&rows, 3)};
}

RunHistory *history_read(Database *database, GError **error)
{
    g_autoptr(RunHistory) history = g_new(RunHistory, 1);
    *history = (RunHistory){.defects = database_option(database, "defect"),
                            .tenures = g_array_new(FALSE, FALSE, sizeof(Tenure))};
    if (!(history->site = restore_site(database, error)) ||
        !(history->trace = restore_trace(database, error)))
        return NULL;
    read_tenures(history, database);
    read_settled(history, database);
    return database_check(database, error) ? g_steal_pointer(&history) : NULL;
}

/* One start of a job: a run of tenures. */
typedef struct {
    const Tenure *first;
    int count;
} TenureRun;

static TenureRun stay_at(const GArray *tenures, guint index)
{
    const Tenure *first = &g_array_index(tenures, Tenure, index);
    TenureRun stay = {first, 0};
    while (index + stay.count < tenures->len && first[stay.count].sequence == first->sequence &&
           first[stay.count].start == first->start)
        stay.count++;
    return stay;
}

static bool is_own(TenureRun stay, const Anomaly *anomaly)
{
    return stay.first->sequence == anomaly->sequence && stay.first->start <= anomaly->time &&
           anomaly->time <= stay.first->end;
}

static void suspect(GArray *suspects, NodeSet *seen, int node)
{
    if (node < 0 || nodeset_has(seen, node))
        return;
    nodeset_add(seen, node);
    g_array_append_val(suspects, node);
}

GArray *history_suspects(const RunHistory *history, const Anomaly *anomaly)
{
    const Cluster *cluster = &history->site->cluster;
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(NodeSet) seen = nodeset_new(cluster->node_count);
    g_auto(GStrv) words = g_strsplit_set(anomaly->detail, " ,;:'", -1);
    suspect(suspects, seen, anomaly->node);
    for (char **word = words; *word; word++)
        suspect(suspects, seen, cluster_find_node(cluster, *word));
    for (guint i = 0; i < history->tenures->len; i++) {
        const Tenure *tenure = &g_array_index(history->tenures, Tenure, i);
        if (is_own((TenureRun){tenure, 1}, anomaly))
            suspect(suspects, seen, tenure->node);
    }
    const char *name = anomaly->job ? history->settled[anomaly->sequence].partition : NULL;
    const Partition *partition = name ? cluster_find_partition(cluster, name) : NULL;
    if (partition)
        NODESET_EACH (node, partition->nodes)
            suspect(suspects, seen, node);
    return suspects;
}

typedef struct {
    const RunHistory *history;
    Draft *draft;
} Stage;

static Request cut_down(Request request, int nodes, int kept)
{
    request.nodelist = request.exclude = NULL;
    if (kept >= nodes)
        return request;
    request.min_nodes = request.max_nodes = kept;
    request.segment = request.switches = 0;
    request.tasks = (int)divide_up((int64_t)request.tasks * kept, nodes);
    for (int i = 0; i < request.gres_count; i++)
        request.gres[i].per_job = divide_up(request.gres[i].per_job * kept, nodes);
    return request;
}

static void append_terms(GString *options, Stage *stage, int sequence)
{
    Draft *draft = stage->draft;
    const Job *job = &stage->history->trace->jobs[sequence];
    const Settled *settled = &stage->history->settled[sequence];
    g_string_append_printf(options, "--uid=u%d", draft_user_number(draft, job->terms->user));
    sbatch_add_option(options, "partition", settled->partition);
    if (needs_accounts(draft)) {
        g_autofree char *account = account_alias(&draft->site->accounts, settled->account);
        sbatch_add_option(options, "account", account);
        sbatch_add_option(options, "qos", settled->qos);
    }
    if (!draft->with_limits)
        return;
    sbatch_add_option(options, "licenses", job->terms->licenses);
    if (job->limit_s && job->limit_s != UNLIMITED)
        g_string_append_printf(options, " --time=%d", (int)divide_up(job->limit_s, MINUTE_S));
}

/* `stay` has no tenures for a job that did not run. */
static void submit(Stage *stage, int sequence, TenureRun stay, bool pin)
{
    const Cluster *cluster = &stage->history->site->cluster;
    const Job *job = &stage->history->trace->jobs[sequence];
    g_autoptr(NodeSet) held = nodeset_new(cluster->node_count);
    for (int i = 0; i < stay.count; i++)
        nodeset_add(held, stay.first[i].node);
    nodeset_and(held, stage->draft->nodes);
    Request request = stay.count ? cut_down(*job->request, stay.count, nodeset_count(held))
                                 : cut_down(*job->request, job->request->min_nodes,
                                            nodeset_count(stage->draft->nodes));
    g_autofree char *nodelist = cluster_format_nodes(cluster, held);
    g_autofree char *resources = sbatch_format_request(&request);
    g_autoptr(GString) options = g_string_new(NULL);
    append_terms(options, stage, sequence);
    sbatch_add_option(options, "nodelist", pin ? nodelist : NULL);
    g_string_append_printf(options, " %s", resources);
    draft_add(stage->draft, ACTION_SUBMIT, sequence, options->str);
}

static bool touches(TenureRun stay, const NodeSet *nodes)
{
    for (int i = 0; i < stay.count; i++)
        if (nodeset_has(nodes, stay.first[i].node))
            return true;
    return false;
}

static int compare_starts(const void *a, const void *b)
{
    const Tenure *first = ((const TenureRun *)a)->first, *second = ((const TenureRun *)b)->first;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return first->sequence - second->sequence;
}

/* Cancels those of the first `count` stays that ended by `time`, once each. */
static void cancel_ended(Stage *stage, GArray *stays, guint count, Time time)
{
    for (guint i = 0; i < count; i++) {
        TenureRun *stay = &g_array_index(stays, TenureRun, i);
        if (stay->count && stay->first->end <= time) {
            draft_add(stage->draft, ACTION_CANCEL, stay->first->sequence, NULL);
            stay->count = 0;
        }
    }
}

/* The other jobs on the nodes, by start. Those that stop at the anomaly's second count as still
 * running, since they may be its victims. */
static GArray *find_stays(const RunHistory *history, const Anomaly *anomaly, const NodeSet *nodes,
                          bool with_ended, TenureRun *own)
{
    GArray *stays = g_array_new(FALSE, FALSE, sizeof(TenureRun));
    for (guint i = 0; i < history->tenures->len;) {
        TenureRun stay = stay_at(history->tenures, i);
        i += stay.count;
        if (!touches(stay, nodes) || stay.first->start > anomaly->time)
            continue;
        if (is_own(stay, anomaly))
            *own = stay;
        else if (with_ended || stay.first->end >= anomaly->time)
            g_array_append_val(stays, stay);
    }
    g_array_sort(stays, compare_starts);
    return stays;
}

Draft *history_draft(const RunHistory *history, const Anomaly *anomaly, const NodeSet *nodes,
                     Staging staging)
{
    Stage stage = {history, draft_new(history->site, (const char *const *)history->defects, anomaly,
                                      nodes, staging.with_limits)};
    if (anomaly->job) /* its user is u1, who needs no --uid */
        draft_user_number(stage.draft, anomaly->job->terms->user);
    TenureRun own = {0};
    g_autoptr(GArray) stays = find_stays(history, anomaly, nodes, staging.with_ended, &own);
    if (stays->len > (guint)staging.earlier_jobs)
        g_array_remove_range(stays, 0, stays->len - staging.earlier_jobs);
    for (guint i = 0; i < stays->len; i++) {
        TenureRun stay = g_array_index(stays, TenureRun, i);
        cancel_ended(&stage, stays, i, stay.first->start);
        submit(&stage, stay.first->sequence, stay, staging.pinning != PIN_NONE);
    }
    cancel_ended(&stage, stays, stays->len, anomaly->time - 1);
    if (anomaly->job)
        submit(&stage, anomaly->sequence, own, staging.pinning == PIN_ALL);
    /* What may be needed to bring it out; shrinking drops the rest. */
    cancel_ended(&stage, stays, stays->len, anomaly->time);
    draft_add(stage.draft, ACTION_RESTART, 0, NULL);
    draft_add(stage.draft, ACTION_CANCEL, anomaly->sequence, NULL);
    return stage.draft;
}
