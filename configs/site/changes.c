/* Outages and dated changes. They may overlap, so each node's are merged into one series of states,
 * in which the worst that holds at a time wins. */
#include "configs/site/site.h"

/* One node beginning (+1) or ceasing (-1) to have a cause to be in a state. */
typedef struct {
    Time time;
    int node;
    NodeState state;
    int step;
} NodeStateEdge;

enum { NODE_STATES = NODE_ABSENT + 1, ARRIVE = NODE_STATES, LEAVE };

/* Each change holds a set of nodes; together they may take 400 MB. */
enum { MAX_CHANGE_WORDS = 50000000 };

typedef struct {
    Time time, until;
    int state; /* a NodeState, ARRIVE or LEAVE */
    const Record *record;
} NodeStateLine;

static const Word change_states[] = {{"ARRIVE", ARRIVE},      {"LEAVE", LEAVE},
                                     {"DOWN", NODE_DOWN},     {"DRAIN", NODE_DRAINED},
                                     {"FUTURE", NODE_ABSENT}, {0}};

static const Key change_fields[] = {
    {"Time"},     {"Until"},
    {"Duration"}, {"State", as_word, offsetof(NodeStateLine, state), change_states},
    {"NodeName"}, {0}};

static const KeyTable change_keys = {"settings of a change", change_fields, NULL,
                                     "ClusterNodes Event Reason StateRaw TRES User"};

bool change_period_read(Reader *reader, const Record *record, Time *time, Time *until)
{
    const Field *ends = record_field(record, "Until"), *lasts = record_field(record, "Duration");
    int duration_s = UNLIMITED;
    *time = *until = TIME_NEVER;
    if ((record_value(record, "Time") &&
         !as_moment(reader, record_field(record, "Time"), NULL, time)) ||
        (record_value(record, "Until") && !as_moment(reader, ends, NULL, until)) ||
        (record_value(record, "Duration") && !as_time(reader, lasts, NULL, &duration_s)))
        return false;
    if (*time == TIME_NEVER)
        return reader_fail(reader, record->place, "a change needs Time=");
    if (!record_value(record, "Until") && duration_s != UNLIMITED)
        *until = *time + duration_s;
    return *until >= *time || record->dumped ||
           reader_fail(reader, record->place, "Until= comes before Time=");
}

static bool change_read(Reader *reader, const Record *record, NodeStateLine *change)
{
    *change = (NodeStateLine){TIME_NEVER, TIME_NEVER, NODE_UP, record};
    bool of_nodes = !record_value(record, "PartitionName");
    if ((of_nodes && !keys_apply(reader, &change_keys, record, change)) ||
        !change_period_read(reader, record, &change->time, &change->until))
        return false;
    if (of_nodes && (!record_value(record, "NodeName") || change->state == NODE_UP))
        return reader_fail(
            reader, record->place,
            "a change needs PartitionName=, QOS=, Account=, User=, or NodeName= with "
            "State=ARRIVE, LEAVE, DOWN or DRAIN");
    return change->state < ARRIVE || change->until == TIME_NEVER ||
           reader_fail(
               reader, record->place,
               "ARRIVE and LEAVE last until the node's next such line, so they cannot have an end");
}

typedef struct {
    Reader *reader;
    Node *nodes;
    GArray *edges, *changes;
    NodeSet *moved;             /* has arrived or left so far */
    NodeSet *away;              /* and last left */
    int (*causes)[NODE_STATES]; /* by node */
} NodeStateSeries;

/* A node whose first move is to arrive was absent from the start. */
static void move_node(NodeStateSeries *timeline, const NodeStateLine *change, int node)
{
    bool leaves = change->state == LEAVE, first = !nodeset_has(timeline->moved, node);
    if (first && !leaves) {
        timeline->nodes[node].state = NODE_ABSENT;
        nodeset_add(timeline->away, node);
    }
    nodeset_add(timeline->moved, node);
    if (nodeset_has(timeline->away, node) == leaves)
        return;
    (leaves ? nodeset_add : nodeset_remove)(timeline->away, node);
    g_array_append_vals(timeline->edges,
                        &(NodeStateEdge){change->time, node, NODE_ABSENT, leaves ? 1 : -1}, 1);
}

static bool add_edges(NodeStateSeries *timeline, const NodeStateLine *change)
{
    const Record *record = change->record;
    g_autoptr(NodeSet) nodes = nodes_resolve(timeline->reader, record_field(record, "NodeName"),
                                             record->dumped ? NODES_OR_UNKNOWN : NODES_KNOWN);
    if (!nodes || !reader_spend(timeline->reader, nodeset_count(nodes), record->place))
        return false;
    bool is_move = change->state >= ARRIVE;
    NodeEvent event = {.nodes = record_value(record, "NodeName"),
                       .start = change->time,
                       .end = change->until,
                       .state = is_move ? NODE_UP : change->state,
                       .is_recorded = record->dumped,
                       .is_move = is_move,
                       .tres = record_value(record, "TRES")};
    g_array_append_val(timeline->reader->node_events, event);
    NODESET_EACH (node, nodes) {
        NodeStateEdge edges[] = {{change->time, node, change->state, 1},
                                 {change->until, node, change->state, -1}};
        if (is_move)
            move_node(timeline, change, node);
        else if (change->until > change->time)
            g_array_append_vals(timeline->edges, edges, change->until == TIME_NEVER ? 1 : 2);
    }
    return true;
}

/* `current` holds each partition's record as changed so far. An override outlasts the changes,
 * unless it only repeats what the files say. */
static bool redefine(NodeStateSeries *timeline, const NodeStateLine *change, Record **current)
{
    Reader *reader = timeline->reader;
    const char *name = record_value(change->record, "PartitionName");
    const Partition *old = cluster_find_partition(&reader->site.cluster, name);
    if (!old)
        return reader_fail(reader, change->record->place,
                           "there is no partition %s; define it in "
                           "slurm.conf, with State=INACTIVE if it comes later",
                           name);
    const Record *previous = current[old->index];
    Record *record = current[old->index] = reader_clone(reader, previous);
    if (previous->in_files && !partition_drop_repeats(reader, record, previous->in_files))
        return false;
    EACH_VALUE (Field, field, change->record->fields) {
        const Field *before = record_field(record, field->key);
        if (word_among(field->key, "Until Duration Default"))
            return reader_fail(reader, field->place,
                               "a partition's change cannot have %s=", field->key);
        if (before && !before->place.line)
            reader_assume(reader, SET_HOLDS_THROUGHOUT);
        else if (!word_among(field->key, "Time PartitionName"))
            partition_set(record, *field);
    }
    Partition *partition = READER_NEW(reader, Partition, 1);
    partition->index = old->index;
    g_array_append_vals(timeline->changes, &(SiteChange){change->time, partition}, 1);
    return partition_build(reader, record, partition);
}

static NodeState worst_state(const int *causes)
{
    NodeState state = NODE_ABSENT;
    while (state > NODE_UP && causes[state] <= 0)
        state--;
    return state;
}

/* Turns the edges of one time into a change for each state that nodes enter. */
static bool merge_edges(NodeStateSeries *timeline, const NodeStateEdge *from,
                        const NodeStateEdge *to, NodeState *states)
{
    Reader *reader = timeline->reader;
    NodeSet *entering[NODE_STATES] = {0};
    for (const NodeStateEdge *edge = from; edge < to; edge++)
        timeline->causes[edge->node][edge->state] += edge->step;
    for (const NodeStateEdge *edge = from; edge < to; edge++) {
        NodeState state = worst_state(timeline->causes[edge->node]);
        if (state == states[edge->node])
            continue;
        if (!entering[state]) {
            entering[state] = reader_keep(reader, nodeset_new(reader->site.cluster.node_count));
            g_array_append_vals(timeline->changes,
                                &(SiteChange){from->time, NULL, entering[state], state}, 1);
        }
        nodeset_add(entering[state], edge->node);
        states[edge->node] = state;
    }
    return (int64_t)timeline->changes->len * timeline->moved->word_count <= MAX_CHANGE_WORDS ||
           reader_fail(reader, (Place){reader->settings->place.file},
                       "too many outages for a cluster of this size; export a shorter period");
}

static bool merge_all(NodeStateSeries *timeline)
{
    int count = timeline->reader->site.cluster.node_count;
    g_autofree NodeState *states = g_new0(NodeState, count);
    for (int node = 0; node < count; node++)
        timeline->causes[node][states[node] = timeline->nodes[node].state]++;
    g_array_sort(timeline->edges, by_leading_number);
    const NodeStateEdge *edges = (const NodeStateEdge *)(void *)timeline->edges->data;
    for (guint from = 0, to = 0; from < timeline->edges->len; from = to) {
        while (to < timeline->edges->len && edges[to].time == edges[from].time)
            to++;
        if (!merge_edges(timeline, edges + from, edges + to, states))
            return false;
    }
    return true;
}

bool changes_build(Reader *reader)
{
    g_autoptr(GArray) listed = g_array_new(false, false, sizeof(NodeStateLine));
    EACH (Record, record, reader->records[RECORD_CHANGE]) {
        NodeStateLine change;
        if (is_account_change(record))
            continue;
        if (!change_read(reader, record, &change))
            return false;
        g_array_append_val(listed, change);
    }
    g_array_sort(listed, by_leading_number);
    g_array_sort(reader->cluster_events, by_leading_number);

    Site *site = &reader->site;
    const GPtrArray *partitions = reader->records[RECORD_PARTITION];
    Record **current = reader_copy(reader, partitions->pdata, partitions->len * sizeof(Record *));
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(NodeStateEdge));
    g_autoptr(NodeSet) moved = nodeset_new(site->cluster.node_count);
    g_autoptr(NodeSet) away = nodeset_new(site->cluster.node_count);
    g_autofree void *causes = g_malloc0_n(site->cluster.node_count, sizeof(int[NODE_STATES]));
    NodeStateSeries timeline = {reader, (Node *)site->cluster.nodes,
                                edges,  reader_array(reader, sizeof(SiteChange)),
                                moved,  away,
                                causes};
    EACH_VALUE (NodeStateLine, change, listed)
        if (record_value(change->record, "PartitionName") ? !redefine(&timeline, change, current)
                                                          : !add_edges(&timeline, change))
            return false;
    if (!merge_all(&timeline) || !account_changes_build(reader, timeline.changes))
        return false;
    g_array_sort(timeline.changes, by_leading_number);
    site->changes = (const SiteChange *)(void *)timeline.changes->data;
    site->change_count = (int)timeline.changes->len;
    return true;
}
