/* Ends of attempts that their own rows do not tell, but the jobs that came to their nodes do. */
#include "workloads/accounting/ledger.h"

#include "text/words.h"

/* A preemptor starts within this time of its victim's end. */
enum { HANDOVER_S = 2 * MINUTE_S };

static bool has_nodes(const Job *job)
{
    return job->history && job->history->nodelist && job->history->start != TIME_NEVER;
}

static NodeSet *nodes_of(const Accounting *accounting, const Job *job)
{
    return cluster_parse_nodes(accounting->site_cluster, job->history->nodelist, NULL);
}

static bool share_a_node(const Accounting *accounting, const Job *a, const Job *b)
{
    g_autoptr(NodeSet) first = nodes_of(accounting, a), second = nodes_of(accounting, b);
    return first && second && nodeset_overlaps(first, second);
}

static bool qos_preempts(const Accounts *accounts, const char *name, const char *victim)
{
    const Qos *qos = accounts_find_qos(accounts, name);
    return qos && victim && g_strv_contains(qos->preempts, victim);
}

static bool may_preempt(const Accounting *accounting, int row, int victim)
{
    const Site *site = accounting->reader->source->site;
    const Job *jobs = accounting->reader->trace->jobs;
    if (site->preempt.type == PREEMPT_TYPE_QOS)
        return qos_preempts(&site->accounts, jobs[row].terms->qos, jobs[victim].terms->qos);
    const Partition *high = accounting->entries[row].partition,
                    *low = accounting->entries[victim].partition;
    return high && low && high->priority_tier > low->priority_tier &&
           low->preempt_mode != PREEMPT_OFF;
}

typedef struct {
    Time end;
    int row;
} Requeued;

static int by_end(const void *first, const void *second)
{
    Time a = ((const Requeued *)first)->end, b = ((const Requeued *)second)->end;
    return (a > b) - (a < b);
}

static guint first_ending_from(const GArray *requeued, Time time)
{
    guint low = 0, high = requeued->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(requeued, Requeued, middle).end < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void mark_victims(Accounting *accounting, const GArray *requeued, int row)
{
    const Job *jobs = accounting->reader->trace->jobs, *job = &jobs[row];
    Time start = job->history->start;
    for (guint i = first_ending_from(requeued, MAX(start - HANDOVER_S, job->submit));
         i < requeued->len && g_array_index(requeued, Requeued, i).end <= start; i++) {
        int victim = g_array_index(requeued, Requeued, i).row;
        RowFacts *entry = &accounting->entries[victim];
        entry->displaced = entry->displaced || (may_preempt(accounting, row, victim) &&
                                                share_a_node(accounting, job, &jobs[victim]));
    }
}

static void find_displaced(Accounting *accounting)
{
    const Trace *trace = accounting->reader->trace;
    g_autoptr(GArray) requeued = g_array_new(false, false, sizeof(Requeued));
    for (int row = 0; row < trace->job_count; row++)
        if (trace->jobs[row].outcome == JOB_REQUEUED && has_nodes(&trace->jobs[row]))
            g_array_append_vals(requeued, &(Requeued){trace->jobs[row].history->end, row}, 1);
    g_array_sort(requeued, by_end);
    for (int row = 0; requeued->len && row < trace->job_count; row++)
        if (has_nodes(&trace->jobs[row]))
            mark_victims(accounting, requeued, row);
}

/* Jobs of other partitions may share CPUs with one that is suspended or oversubscribed. */
static bool has_cpus_to_itself(const Accounting *accounting, const RowFacts *entry)
{
    return entry->node && entry->partition && entry->partition->max_share == 1 &&
           entry->partition->preempt_mode != PREEMPT_SUSPEND &&
           accounting->reader->source->site->preempt.mode != PREEMPT_SUSPEND;
}

static bool fit_together(const Accounting *accounting, const Job *a, const Job *b)
{
    g_autoptr(NodeSet) first = nodes_of(accounting, a), second = nodes_of(accounting, b);
    if (!first || !second)
        return true;
    int64_t cpus = 0;
    nodeset_or(first, second);
    NODESET_EACH (node, first)
        cpus += kind_usable_cpus(accounting->site_cluster->nodes[node].kind);
    return MAX(a->history->cpus, b->history->cpus) > cpus ||
           (int64_t)a->history->cpus + b->history->cpus <= cpus;
}

static void end_before(Accounting *accounting, Job *job, RowFacts *entry, const Job *later)
{
    History history = *job->history;
    Time end = later->history->start;
    if (end <= history.start || end >= history.end || fit_together(accounting, job, later))
        return;
    history.end = end;
    job->history = trace_keep(accounting->reader->trace, &history, sizeof history);
    job->runtime_s = (int)MIN(end - history.start, job->runtime_s);
    if (!entry->runaway)
        reader_count(accounting->reader, &accounting->crowded_out, NOTE_ASSUMED,
                     "a job that is still RUNNING after another took its CPUs is a runaway record, "
                     "and had ended by then (sacctmgr show runawayjobs)");
    entry->runaway = true;
}

/* A job with a time limit has been ended there already, if need be. */
static bool may_be_runaway(const Accounting *accounting, const Job *job, const RowFacts *entry)
{
    return entry->unfinished && (!job->limit_s || job->limit_s == UNLIMITED) && has_nodes(job) &&
           has_cpus_to_itself(accounting, entry);
}

static void end_runaways(Accounting *accounting)
{
    const Trace *trace = accounting->reader->trace;
    RowFacts *entries = accounting->entries;
    g_autoptr(GHashTable) by_node =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (int row = 0; row < trace->job_count; row++) {
        if (!may_be_runaway(accounting, &trace->jobs[row], &entries[row]))
            continue;
        GArray *rows = g_hash_table_lookup(by_node, entries[row].node);
        if (!rows)
            g_hash_table_insert(by_node, (void *)entries[row].node,
                                rows = g_array_new(false, false, sizeof(int)));
        g_array_append_val(rows, row);
    }
    for (int row = 0; g_hash_table_size(by_node) && row < trace->job_count; row++) {
        const GArray *rows = g_hash_table_lookup(by_node, entries[row].node);
        for (guint i = 0; rows && has_nodes(&trace->jobs[row]) && i < rows->len; i++) {
            int running = g_array_index(rows, int, i);
            end_before(accounting, &trace->jobs[running], &entries[running], &trace->jobs[row]);
        }
    }
}

void endings_infer(Accounting *accounting)
{
    if (accounting->reader->source->site->preempt.type != PREEMPT_TYPE_NONE)
        find_displaced(accounting);
    end_runaways(accounting);
}
