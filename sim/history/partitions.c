/* Partitions that are gone or closed, and nodes that they had then and lack today. */
#include "sim/history/node_lines.h"

#include "configs/record.h"

/* Nodes that join or leave a partition within this time of each other do so together. */
enum { TOGETHER_S = DAY_S };

/* A partition that recorded jobs name and the site lacks. */
typedef struct {
    char *name;
    GPtrArray *ran_on,
        *named_on; /* of PastNode: by its own jobs, and by those that also named others */
} PastPartition;

static void gone_free(void *data)
{
    PastPartition *gone = data;
    g_ptr_array_unref(gone->ran_on);
    g_ptr_array_unref(gone->named_on);
    g_free(gone->name);
    g_free(gone);
}

typedef struct {
    const Amendments *amendments;
    GPtrArray *all;
    GHashTable *by_name;
} PartitionSearch;

static void add_gone(PartitionSearch *search, const char *partitions, const PastNode *node)
{
    const Amendments *amendments = search->amendments;
    if (cluster_find_partition(&amendments->site->cluster, partitions))
        return;
    g_auto(GStrv) names = split_list(partitions);
    for (char **name = names; *name; name++) {
        if (cluster_find_partition(&amendments->site->cluster, *name) ||
            update_find(amendments, *name, "PartitionName"))
            continue;
        PastPartition *gone = g_hash_table_lookup(search->by_name, *name);
        if (!gone) {
            gone = g_new(PastPartition, 1);
            *gone = (PastPartition){g_strdup(*name), g_ptr_array_new(), g_ptr_array_new()};
            g_ptr_array_add(search->all, gone);
            g_hash_table_insert(search->by_name, gone->name, gone);
        }
        GPtrArray *nodes = names[1] ? gone->named_on : gone->ran_on;
        if (node && (!nodes->len || nodes->pdata[nodes->len - 1] != node))
            g_ptr_array_add(nodes, (PastNode *)node);
    }
}

/* A job that named several partitions and ran in one needs the others to exist too. */
static void add_named_beside(PartitionSearch *search)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH_JOB (job, search->amendments->trace) {
        const History *history = job->history;
        if (!history || !history->partition || !job->terms->partition ||
            !(job->directives & EXEMPT_FROM_REFUSAL) ||
            !g_hash_table_add(seen, (char *)job->terms->partition))
            continue;
        add_gone(search, job->terms->partition, NULL);
        g_autoptr(GPtrArray) nodes =
            past_nodes_named(search->amendments->past, history->nodelist ? history->nodelist : "");
        EACH (const PastNode, node, nodes)
            if (node->today || node->is_retired)
                add_gone(search, job->terms->partition, node);
    }
}

/* The one whose nodes are most nearly the same, or else the default. May be NULL. */
static const Partition *find_most_alike(const Cluster *cluster, const GPtrArray *nodes)
{
    const Partition *best = cluster->default_partition;
    double most = 0;
    for (int i = 0; i < cluster->partition_count; i++) {
        const NodeSet *members = cluster->partitions[i].nodes;
        int common = 0;
        EACH (const PastNode, node, nodes)
            common += node->today && nodeset_has(members, (int)(node->today - cluster->nodes));
        double likeness = common / MAX((double)nodes->len + nodeset_count(members) - common, 1);
        if (likeness > most) {
            most = likeness;
            best = &cluster->partitions[i];
        }
    }
    return best;
}

static void write_gone(Amendments *amendments, const PastPartition *gone)
{
    const GPtrArray *nodes = gone->ran_on->len ? gone->ran_on : gone->named_on;
    const Partition *like = find_most_alike(&amendments->site->cluster, nodes);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH (const PastNode, node, nodes)
        g_ptr_array_add(names, node->name);
    g_autofree char *list = nodes->len ? fold_names(names) : g_strdup("ALL");
    amend_note(
        amendments, NOTE_DOUBT, 1,
        "partition %.80s ran recorded jobs but is not in the configuration, so it is taken to "
        "have had %s; define it in slurm.conf, or rename it in rewrite.rules" HOW_TO_PROPOSE,
        gone->name, nodes->len ? "just the nodes that they ran on" : "all nodes");
    amend_line(amendments, "AddPartition=%s Nodes=%s Like=%s", amend_name(amendments, gone->name),
               list, amend_name(amendments, like ? like->name : ""));
}

static void write_gone_partitions(Amendments *amendments)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(gone_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    PartitionSearch search = {amendments, all, by_name};
    EACH (const PastNode, node, amendments->past->nodes)
        EACH_VALUE (PartitionUse, use, node->uses)
            if (node->today || node->is_retired)
                add_gone(&search, use->partition, node);
    EACH_VALUE (PartitionUse, use, amendments->past->unplaced)
        add_gone(&search, use->partition, NULL);
    add_named_beside(&search);
    EACH (const PastPartition, gone, all)
        write_gone(amendments, gone);
}

/* A retired node was in the partitions that its jobs show, or else in those of its model. */
static bool was_member(const Cluster *cluster, const PastNode *node, const Partition *partition)
{
    bool told = false, named = false;
    EACH_VALUE (PartitionUse, use, node->uses) {
        if (g_str_equal(use->partition, partition->name))
            return true;
        told |= !strchr(use->partition, ',');
    }
    if (told)
        return false;
    if (node->model)
        return nodeset_has(partition->nodes, (int)(node->model - cluster->nodes));
    EACH_VALUE (PartitionUse, use, node->uses) {
        g_auto(GStrv) names = split_list(use->partition);
        named |= g_strv_contains((const char *const *)names, partition->name);
    }
    return named || (!node->uses->len && partition == cluster->default_partition);
}

static void write_retired_members(Amendments *amendments, const char *name)
{
    const Cluster *cluster = &amendments->site->cluster;
    const Partition *partition = cluster_find_partition(cluster, name);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH (const PastNode, node, amendments->past->nodes)
        if (node->is_retired &&
            (partition ? was_member(cluster, node, partition) : past_node_use(node, name) != NULL))
            g_ptr_array_add(names, node->name);
    g_autofree char *list = fold_names(names);
    if (names->len)
        amend_line(amendments, "PartitionName=%s Nodes=+%s", amend_name(amendments, name), list);
}

/* A node joining or leaving a partition. */
typedef struct {
    Time time;
    const PastNode *node;
} NodeMove;

/* Gives each move the time of the first of those that go together: so a node joins no later, and,
 * with the times negated, leaves no sooner. */
static void gather_moves(GArray *moves)
{
    g_array_sort(moves, by_leading_number);
    const NodeMove *first = NULL;
    EACH_VALUE (NodeMove, move, moves) {
        if (!first || move->time - first->time > TOGETHER_S)
            first = move;
        move->time = first->time;
    }
}

static void add_move(NodeLines *lines, Amendments *amendments, const Partition *partition,
                     Time time, char sign, const PastNode *node)
{
    g_autofree char *before =
        g_strdup_printf("PartitionName=%s%s%s Nodes=%c", amend_name(amendments, partition->name),
                        time ? " Time=" : "", time ? amend_time(amendments, time) : "", sign);
    node_lines_add(lines, before, node->name, "");
}

/* Its first job's start tells when a node joined, if the partition could take that job without it.
 * Otherwise the node was there when the job was accepted. */
static Time time_of_joining(const Cluster *cluster, const Partition *partition,
                            const PastNode *node, const PastWork *attempts)
{
    int alike = 0;
    NODESET_EACH (member, partition->nodes)
        if (cluster->nodes[member].line == node->today->line && ++alike >= attempts->most_nodes)
            return attempts->first_start;
    return attempts->first_submit;
}

typedef struct {
    Amendments *amendments;
    const Partition *partition;
    const NodeSet *dumped; /* its nodes by the dump */
    GArray *joins, *leaves;
} Membership;

static void find_moves(Membership *membership, const PastNode *node)
{
    const Amendments *amendments = membership->amendments;
    const Cluster *cluster = &amendments->site->cluster;
    const Partition *partition = membership->partition;
    int index = (int)(node->today - cluster->nodes);
    bool in_file = nodeset_has(partition->nodes, index),
         in_dump = nodeset_has(membership->dumped, index);
    const PastWork *attempts = in_file && in_dump ? NULL : past_node_use(node, partition->name);
    Time boot = amendments->dumps->boot;
    if (!in_file && (in_dump || attempts)) {
        Time time = attempts ? time_of_joining(cluster, partition, node, attempts) : boot;
        g_array_append_vals(membership->joins, &(NodeMove){time, node}, 1);
    }
    if (!in_dump && (in_file || attempts)) {
        Time time = attempts ? attempts->last_end + (in_file ? 0 : attempts->longest_s) : 0;
        g_array_append_vals(membership->leaves, &(NodeMove){-MAX(time, in_file ? boot : 0), node},
                            1);
    }
}

static void write_moved_members(Amendments *amendments, const Partition *partition)
{
    const PastNodes *past = amendments->past;
    const Update *update = update_find(amendments, partition->name, "Nodes");
    g_autoptr(NodeSet) dumped =
        update ? cluster_parse_nodes(&amendments->site->cluster, update->in_dump, NULL) : NULL;
    g_autoptr(GArray) joins = g_array_new(false, false, sizeof(NodeMove));
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(NodeMove));
    Membership membership = {amendments, partition, dumped ? dumped : partition->nodes, joins,
                             leaves};
    EACH (const PastNode, node, past->nodes)
        if (node->today)
            find_moves(&membership, node);
    gather_moves(joins);
    gather_moves(leaves);
    NodeLines *lines = node_lines_new(amendments);
    EACH_VALUE (NodeMove, move, joins)
        if (move->time <= past->all.last_end)
            add_move(lines, amendments, partition,
                     move->time > past->all.first_start ? move->time : 0, '+', move->node);
    EACH_VALUE (NodeMove, move, leaves)
        if (-move->time < past->last_submit)
            add_move(lines, amendments, partition, -move->time, '-', move->node);
    g_autofree char *text = g_strdup_printf(
        "%s shows that partition %.80s did not always have the nodes that slurm.conf gives it; "
        "these were in it for as long as its jobs on them show" HOW_TO_PROPOSE,
        update ? "the dump" : "the record", partition->name);
    node_lines_finish(lines, NOTE_DOUBT, text);
}

static PastWork attempts_in(const PastNodes *past, const char *partition)
{
    PastWork all = {0};
    EACH_VALUE (PartitionUse, use, past->unplaced)
        if (g_str_equal(use->partition, partition))
            past_work_add(&all, &use->attempts);
    EACH (const PastNode, node, past->nodes) {
        const PastWork *own = past_node_use(node, partition);
        if (own)
            past_work_add(&all, own);
    }
    return all;
}

/* One that is DOWN queues jobs, so its first start tells when `scontrol update` brought it up. */
static void write_opening(Amendments *amendments, const Partition *partition)
{
    PastWork attempts = attempts_in(amendments->past, partition->name);
    if (!attempts.count)
        return;
    bool dated =
        partition->state == PARTITION_DOWN && update_find(amendments, partition->name, "State");
    amend_note(amendments, NOTE_DOUBT, 1,
               "partition %.80s ran recorded jobs, so it was UP%s" HOW_TO_PROPOSE, partition->name,
               dated ? " from the start of the first" : "");
    amend_line(amendments, "PartitionName=%s%s%s State=UP", amend_name(amendments, partition->name),
               dated ? " Time=" : "", dated ? amend_time(amendments, attempts.first_start) : "");
}

bool partition_has_changes(const Site *site, const Partition *partition)
{
    for (int i = 0; i < site->change_count; i++)
        if (site->changes[i].partition && site->changes[i].partition->index == partition->index)
            return true;
    return false;
}

void amend_partitions(Amendments *amendments)
{
    const Cluster *cluster = &amendments->site->cluster;
    for (int i = 0; i < cluster->partition_count; i++)
        write_retired_members(amendments, cluster->partitions[i].name);
    EACH_VALUE (Update, update, amendments->dumps->updates)
        if (g_str_equal(update->key, "PartitionName"))
            write_retired_members(amendments, update->partition);
    write_gone_partitions(amendments);
    for (int i = 0; i < cluster->partition_count; i++) {
        const Partition *partition = &cluster->partitions[i];
        if (partition_has_changes(amendments->site, partition))
            continue;
        write_moved_members(amendments, partition);
        if (partition->state != PARTITION_UP)
            write_opening(amendments, partition);
    }
}
