/* When nodes arrived and left. The cluster's events tell; without them the jobs give bounds. */
#include "sim/history/node_lines.h"

#include "configs/record.h"

/* A node is suspected of having come late if it stood idle for so long from the start, while so
 * many jobs of its partitions waited so long. */
enum { LATE_S = 7 * DAY_S, LONG_WAITS = 20, LONG_WAIT_S = HOUR_S };

static bool is_in_replay(const PastNode *node)
{
    return (node->today || node->is_retired) && !node->is_scheduled;
}

static bool is_only_choice(const Cluster *cluster, const PastNode *node)
{
    EACH_VALUE (PartitionUse, use, node->uses)
        if (!strchr(use->partition, ',') && !cluster_find_partition(cluster, use->partition))
            return true;
    return node->is_unlike;
}

/* By node, the time before which it may not leave. A job that has no other nodes to go to must
 * still find these if the replay is late with it. So they stay together, and for as long again as
 * any of their jobs took from its submission. */
static Time *find_last_needs(const Amendments *amendments)
{
    const GPtrArray *nodes = amendments->past->nodes;
    g_autoptr(GHashTable) by_stem = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree PastWork **batches = g_new0(PastWork *, nodes->len);
    for (guint i = 0; i < nodes->len; i++) {
        const PastNode *node = nodes->pdata[i];
        if (!node->is_retired || !is_only_choice(&amendments->site->cluster, node))
            continue;
        g_autofree char *stem = g_strndup(node->name, name_stem_length(node->name));
        if (!(batches[i] = g_hash_table_lookup(by_stem, stem)))
            g_hash_table_insert(by_stem, g_steal_pointer(&stem), batches[i] = g_new0(PastWork, 1));
        past_work_add(batches[i], &node->attempts);
    }
    Time *needs = g_new0(Time, nodes->len);
    for (guint i = 0; i < nodes->len; i++)
        needs[i] = batches[i] ? batches[i]->last_end + batches[i]->longest_s
                              : ((const PastNode *)nodes->pdata[i])->attempts.last_end;
    return needs;
}

/* Writes the moves that events record. Where a recorded job contradicts one, the job counts. */
static void write_recorded_moves(Amendments *amendments, const Time *needs)
{
    const GPtrArray *nodes = amendments->past->nodes;
    NodeLines *lines = node_lines_new(amendments);
    for (guint n = 0; n < nodes->len; n++) {
        const PastNode *node = nodes->pdata[n];
        for (guint i = 0; is_in_replay(node) && i < node->moves->len; i++) {
            Time time = g_array_index(node->moves, Time, i);
            bool leaves = i % 2;
            if (node->attempts.count && i == 0)
                time = MIN(time, node->attempts.first_start);
            else if (node->attempts.count && leaves && i + 1 == node->moves->len)
                time = MAX(time, needs[n]);
            if (time)
                node_lines_add_change(lines, time, leaves ? "LEAVE" : "ARRIVE", node->name);
        }
    }
    node_lines_finish(lines, NOTE_ASSUMED, "came or went when the cluster's events say");
}

static void write_inferred_departures(Amendments *amendments, const Time *needs)
{
    const PastNodes *past = amendments->past;
    NodeLines *lines = node_lines_new(amendments);
    for (guint i = 0; i < past->nodes->len; i++) {
        const PastNode *node = past->nodes->pdata[i];
        if (!node->is_retired || node->is_scheduled ||
            (node->moves->len && node->moves->len % 2 == 0))
            continue;
        Time left = MAX(needs[i], node->last_event);
        if (left < past->last_submit)
            node_lines_add_change(lines, left, "LEAVE", node->name);
        else
            node_lines_add(lines, "", node->name, "");
    }
    node_lines_finish(lines, NOTE_DOUBT,
                      "nothing tells when these left the cluster, so they stay as long as the "
                      "record shows them; save `sacctmgr -P show event event=cluster "
                      "format=TimeStart,TimeEnd,ClusterNodes` with the configuration");
}

/* For each partition, by when LONG_WAITS of its jobs had waited long; or TIME_NEVER. */
static Time *find_crowding(const Amendments *amendments)
{
    const Cluster *cluster = &amendments->site->cluster;
    Time *crowded = g_new0(Time, cluster->partition_count);
    g_autofree int *waits = g_new0(int, cluster->partition_count);
    EACH_JOB (job, amendments->trace) {
        const History *history = job->history;
        if (!history || history->start == TIME_NEVER || job->earlier || !job->terms->partition ||
            history->start - MAX(job->submit, job->begin) < LONG_WAIT_S)
            continue;
        const Partition *partition = cluster_find_partition(cluster, job->terms->partition);
        if (partition && waits[partition->index]++ < LONG_WAITS)
            crowded[partition->index] = MAX(crowded[partition->index], history->start);
    }
    for (int i = 0; i < cluster->partition_count; i++)
        if (waits[i] < LONG_WAITS)
            crowded[i] = TIME_NEVER;
    return crowded;
}

static bool was_missed(const Cluster *cluster, const Time *crowded, const PastNode *node,
                       Time until)
{
    EACH_VALUE (PartitionUse, use, node->uses) {
        const Partition *partition = cluster_find_partition(cluster, use->partition);
        if (partition && crowded[partition->index] <= until)
            return true;
    }
    return false;
}

/* An idle node counts as new only if it has an event too: a new node is drained or down at
 * first. */
static void write_inferred_arrivals(Amendments *amendments)
{
    const PastNodes *past = amendments->past;
    g_autofree Time *crowded = NULL;
    NodeLines *arrivals = node_lines_new(amendments), *suspects = node_lines_new(amendments);
    EACH (const PastNode, node, past->nodes) {
        Time seen = MIN(node->attempts.first_start, node->first_event);
        if (!is_in_replay(node) || node->moves->len || !node->attempts.count ||
            seen - past->all.first_start < LATE_S)
            continue;
        if (!crowded)
            crowded = find_crowding(amendments);
        if (!was_missed(&amendments->site->cluster, crowded, node, seen))
            continue;
        if (seen == node->first_event && node->attempts.first_start - seen < LATE_S)
            node_lines_add_change(arrivals, seen, "ARRIVE", node->name);
        else
            node_lines_add(suspects, "", node->name, "");
    }
    node_lines_finish(arrivals, NOTE_DOUBT,
                      "ran nothing while jobs waited, until just after their first event, so they "
                      "are taken to have been added then");
    node_lines_finish(suspects, NOTE_DOUBT,
                      "ran nothing for the first week or more while jobs waited, but are taken to "
                      "have been there; if they were added later, say when in changes.conf");
}

/* slurm.conf's State= and DownNodes= tell of today. */
static void write_nodes_up(Amendments *amendments)
{
    NodeLines *lines = node_lines_new(amendments);
    EACH (const PastNode, node, amendments->past->nodes) {
        if (!node->today || node->today->state == NODE_UP || !node->attempts.count ||
            node->is_scheduled)
            continue;
        node_lines_add(lines, "NodeName=", node->name, " State=IDLE");
        if (node->attempts.last_end < amendments->past->last_submit)
            node_lines_add_change(lines, node->attempts.last_end,
                                  node->today->state == NODE_ABSENT ? "FUTURE" : "DRAIN",
                                  node->name);
    }
    node_lines_finish(
        lines, NOTE_DOUBT,
        "configured as DOWN, DRAIN or FUTURE, but up until their last recorded job" HOW_TO_PROPOSE);
}

void amend_moves(Amendments *amendments)
{
    write_nodes_up(amendments);
    g_autofree Time *needs = find_last_needs(amendments);
    write_recorded_moves(amendments, needs);
    write_inferred_departures(amendments, needs);
    write_inferred_arrivals(amendments);
}
