/* The node table, and the hardware of each kind of node. */
#include "configs/site/gres.h"

#include "model/hostlist.h"

/* What a NodeName line says. A count of 0 was left out. */
typedef struct {
    NodeKind kind;
    Node node;
    int sockets_per_board, spec_core_count;
    const char *spec_cpus;
} NodeSpec;

#define SPEC(member) offsetof(NodeSpec, member)

static const Word node_states[] = {{"UNKNOWN", NODE_UP},
                                   {"IDLE", NODE_UP},
                                   {"CLOUD", NODE_UP},
                                   {"DRAIN", NODE_DRAINED},
                                   {"DRAINED", NODE_DRAINED},
                                   {"FAIL", NODE_DRAINED},
                                   {"FAILING", NODE_DRAINED},
                                   {"DOWN", NODE_DOWN},
                                   {"FUTURE", NODE_ABSENT},
                                   {"EXTERNAL", NODE_UP},
                                   {0}};

static const Key node_fields[] = {
    {"Boards", as_int, SPEC(kind.boards)},
    {"CoreSpecCount", as_int, SPEC(spec_core_count)},
    {"CoresPerSocket", as_int, SPEC(kind.cores_per_socket)},
    {"Procs", as_int, SPEC(kind.cpus)},
    {"CPUs", as_int, SPEC(kind.cpus)},
    {"CpuSpecList", as_text, SPEC(spec_cpus)},
    {"Features", as_list, SPEC(node.features)},
    {"Feature", as_list, SPEC(node.features)},
    {"Gres"},
    {"MemSpecLimit", as_megabytes, SPEC(kind.spec_mem_mb)},
    {"Partitions"},
    {"RealMemory", as_megabytes, SPEC(kind.mem_mb)},
    {"RestrictedCoresPerGPU", as_int, SPEC(kind.restricted_cores_per_gpu)},
    {"Sockets", as_int, SPEC(kind.sockets)},
    {"SocketsPerBoard", as_int, SPEC(sockets_per_board)},
    {"State", as_word, SPEC(node.state), node_states},
    {"ThreadsPerCore", as_int, SPEC(kind.threads_per_core)},
    {"TmpDisk", as_megabytes, SPEC(kind.tmp_mb)},
    {"Weight", as_uint32, SPEC(node.weight)},
    {0}};

const KeyTable node_keys = {
    "node settings", node_fields, "GresConf SuspendTime Topology",
    "BcastAddr CpuBind NodeAddr NodeHostname Parameters Port Reason TRESWeights"};

NodeEntry *nodes_add_entry(Reader *reader, const char *name, Record *record, int line)
{
    const NodeEntry *other = g_hash_table_lookup(reader->entries_by_name, name);
    if (other)
        reader_fail(reader, record->place, "node %s is already defined at %s:%d", name,
                    other->record->place.file, other->record->place.line);
    else if (!g_str_is_ascii(name) || strchr(name, '='))
        reader_fail(reader, record->place, "%s cannot be the name of a node", name);
    else if (reader->entries->len == MAX_NODES)
        reader_fail(reader, record->place, "the cluster has more than %d nodes", MAX_NODES);
    if (reader->error)
        return NULL;
    NodeEntry *entry = READER_NEW(reader, NodeEntry, 1);
    *entry = (NodeEntry){g_string_chunk_insert(reader->strings, name), record, line};
    g_ptr_array_add(reader->entries, entry);
    g_hash_table_insert(reader->entries_by_name, (char *)entry->name, entry);
    return entry;
}

bool nodes_list(Reader *reader)
{
    EACH (Record, record, reader->records[RECORD_NODE]) {
        g_autoptr(GPtrArray) names = reader_expand(reader, record->name, record->place);
        if (!names)
            return false;
        EACH (char, name, names)
            if (!nodes_add_entry(reader, name, record, reader->line_count))
                return false;
        reader->line_count++;
    }
    return true;
}

/* CPUs= may count threads, cores or sockets; Slurm replaces any other value with the threads. A
 * line that leaves out CoresPerSocket plainly means its CPUs=, as older versions took it. */
static bool settle_cpus(Reader *reader, const NodeEntry *node, NodeKind *kind, bool cores_stated)
{
    int64_t cores = (int64_t)kind->sockets * kind->cores_per_socket;
    int64_t threads = cores * kind->threads_per_core;
    if (kind->cpus && kind->cpus != kind->sockets && kind->cpus != cores && kind->cpus != threads) {
        const Field *stated = record_field(node->record, "CPUs");
        if (stated && !stated->place.line && cores_stated)
            return bad_value(reader, stated,
                             "the count of sockets, cores or threads; set CoresPerSocket too");
        reader_flag(reader, LINT_CPU_COUNT_MISMATCH, node->record->place,
                    "%s has CPUs=%d, but %d sockets, %" G_GINT64_FORMAT " cores and "
                    "%" G_GINT64_FORMAT " threads. Copy the line that `slurmd -C` prints.",
                    node->name, kind->cpus, kind->sockets, cores, threads);
        if (!cores_stated && kind->cpus % threads == 0) {
            kind->cores_per_socket = (int)(kind->cpus / threads);
            reader_assume(reader, "where CoresPerSocket is left out, it follows from CPUs=");
            return true;
        }
        reader_assume(reader,
                      "CPUs=%d fits no count of sockets, cores or threads, so all the "
                      "threads count, as in Slurm",
                      kind->cpus);
        kind->cpus = 0;
    }
    if (!kind->cpus)
        kind->cpus = (int)MIN(threads, UNLIMITED);
    return true;
}

static bool settle_shape(Reader *reader, const NodeEntry *node, NodeSpec *spec)
{
    NodeKind *kind = &spec->kind;
    bool cores_stated = kind->cores_per_socket;
    int *counts[] = {&kind->boards, &kind->cores_per_socket, &kind->threads_per_core};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        *counts[i] = CLAMP(*counts[i], 1, MAX_NODE_CPUS + 1);
    int per_socket = kind->cores_per_socket * kind->threads_per_core;
    if (spec->sockets_per_board)
        kind->sockets = kind->boards * MIN(spec->sockets_per_board, MAX_NODE_CPUS + 1);
    else if (!kind->sockets)
        kind->sockets =
            kind->cpus && kind->cpus % per_socket == 0 ? kind->cpus / per_socket : kind->boards;
    if (kind->sockets % kind->boards)
        kind->boards = 1;
    if (!settle_cpus(reader, node, kind, cores_stated))
        return false;
    int64_t cores = (int64_t)kind->sockets * kind->cores_per_socket;
    if (cores > MAX_CORES || cores * kind->threads_per_core > MAX_NODE_CPUS)
        return reader_fail(reader, node->record->place,
                           "%s is too large: a node may have %d cores and %d CPUs", node->name,
                           MAX_CORES, MAX_NODE_CPUS);
    kind->cores = (int)cores;
    /* CPUs=96 alone makes 96 sockets of one core, which are handed out like one socket's cores. */
    if (kind->sockets > MAX_SOCKETS) {
        reader_assume(reader,
                      "nodes with more than %d sockets, as CPUs= alone gives, have one "
                      "socket with all their cores",
                      MAX_SOCKETS);
        kind->cores_per_socket = kind->cores;
        kind->sockets = kind->boards = 1;
        kind->cpus = MAX(kind->cpus, kind->cores);
    }
    return true;
}

/* CoreSpecCount takes the last core of each socket, from the last socket down, then the last but
 * one; spec_cores_first counts from the other end. */
static bool settle_spec_cores(Reader *reader, const NodeEntry *node, NodeSpec *spec)
{
    NodeKind *kind = &spec->kind;
    if (spec->spec_cpus) {
        bool ids[MAX_NODE_CPUS] = {0};
        if (!parse_ids(spec->spec_cpus, ids))
            return bad_value(reader, record_field(node->record, "CpuSpecList"),
                             "CPU numbers such as 0-1,32");
        int per_core = MAX(kind->cpus / kind->cores, 1);
        for (int cpu = 0; cpu < kind->cpus; cpu++)
            if (ids[cpu])
                coreset_add(&kind->spec_cores, cpu / per_core);
        return true;
    }
    int count = spec->spec_core_count < kind->cores ? spec->spec_core_count : 1;
    for (int i = 0; i < count; i++) {
        int core = i % kind->sockets * kind->cores_per_socket + i / kind->sockets;
        coreset_add(&kind->spec_cores,
                    reader->site.cluster.spec_cores_first ? core : kind->cores - 1 - core);
    }
    return true;
}

static bool spec_read(Reader *reader, const NodeEntry *node, const GPtrArray *rows, NodeSpec *spec)
{
    static const char *const no_features[] = {NULL};
    *spec = (NodeSpec){.kind.mem_mb = 1, .node = {.weight = 1, .features = no_features}};
    if (!keys_apply(reader, &node_keys, node->record, spec))
        return false;
    if (!record_value(node->record, "RealMemory") && reader->files->len)
        reader_assume(reader, "nodes without RealMemory have 1 MB, as in Slurm; if jobs ask for "
                              "more, add --set node.ALL.RealMemory=MB");
    if (spec->kind.spec_mem_mb >= spec->kind.mem_mb)
        spec->kind.spec_mem_mb = 0;
    return settle_shape(reader, node, spec) && settle_spec_cores(reader, node, spec) &&
           gres_build(reader, node, rows, &spec->kind);
}

/* Equal for equal kinds. */
static GBytes *kind_signature(const NodeKind *kind)
{
    int64_t shape[] = {kind->boards,           kind->sockets, kind->cores,
                       kind->threads_per_core, kind->cpus,    kind->spec_mem_mb,
                       kind->mem_mb,           kind->tmp_mb,  kind->restricted_cores_per_gpu};
    GString *bytes = g_string_new_len((const char *)shape, sizeof shape);
    g_string_append_len(bytes, (const char *)&kind->spec_cores, sizeof kind->spec_cores);
    for (const GresUnit *unit = kind->units; unit && unit < kind->units + kind->unit_count;
         unit++) {
        int64_t parts[] = {(intptr_t)unit->name,
                           (intptr_t)unit->type,
                           unit->count,
                           unit->index,
                           unit->row,
                           unit->backing,
                           unit->no_consume,
                           (int64_t)unit->sockets,
                           unit->explicit_only,
                           unit->one_sharing};
        g_string_append_len(bytes, (const char *)parts, sizeof parts);
        if (unit->links)
            g_string_append_len(bytes, (const char *)unit->links, sizeof(int) * MAX_GRES_UNITS);
    }
    return g_string_free_to_bytes(bytes);
}

static GHashTable *table_by_bytes(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

/* Equal for nodes of one line to which the same lines of gres.conf apply. */
static GBytes *source_signature(const NodeEntry *entry, const GPtrArray *rows)
{
    GString *bytes = g_string_new_len((const char *)&entry->record, sizeof entry->record);
    g_string_append_len(bytes, (const char *)rows->pdata, (gssize)(rows->len * sizeof(void *)));
    return g_string_free_to_bytes(bytes);
}

/* The index of `kind` in `kinds`, where it is added if new. */
static int intern_kind(GArray *kinds, GHashTable *indices, const NodeKind *kind)
{
    g_autoptr(GBytes) signature = kind_signature(kind);
    void *index;
    if (g_hash_table_lookup_extended(indices, signature, NULL, &index))
        return GPOINTER_TO_INT(index);
    g_hash_table_insert(indices, g_steal_pointer(&signature), GINT_TO_POINTER(kinds->len));
    g_array_append_vals(kinds, kind, 1);
    return (int)kinds->len - 1;
}

static bool describe_nodes(Reader *reader, Node *nodes)
{
    Cluster *cluster = &reader->site.cluster;
    g_autoptr(GPtrArray) rows = gres_rows_by_node(reader);
    if (!rows)
        return false;
    GArray *kinds = reader_array(reader, sizeof(NodeKind));
    g_autoptr(GHashTable) kind_indices = table_by_bytes();
    g_autoptr(GHashTable) twins = table_by_bytes();
    g_autofree int *kind_of = g_new0(int, cluster->node_count);
    for (int i = 0; i < cluster->node_count; i++) {
        const NodeEntry *entry = reader->entries->pdata[i];
        g_autoptr(GBytes) source = source_signature(entry, rows->pdata[i]);
        const Node *twin = g_hash_table_lookup(twins, source);
        NodeSpec spec;
        if (!twin && !spec_read(reader, entry, rows->pdata[i], &spec))
            return false;
        nodes[i] = twin ? *twin : spec.node;
        nodes[i].name = entry->name;
        nodes[i].line = entry->line;
        kind_of[i] = twin ? kind_of[twin - nodes] : intern_kind(kinds, kind_indices, &spec.kind);
        if (!twin)
            g_hash_table_insert(twins, g_steal_pointer(&source), &nodes[i]);
    }
    cluster->kinds = (const NodeKind *)(void *)kinds->data;
    cluster->kind_count = (int)kinds->len;
    for (int i = 0; i < cluster->node_count; i++)
        nodes[i].kind = &cluster->kinds[kind_of[i]];
    return true;
}

/* The controller merges lines that say the same of their nodes into the first of them. */
static void merge_lines(Reader *reader, Node *nodes)
{
    const Cluster *cluster = &reader->site.cluster;
    g_autoptr(GHashTable) firsts = table_by_bytes();
    g_autofree const Node **first_of = g_new0(const Node *, cluster->node_count);
    for (int i = 0; i < cluster->node_count; i++) {
        int64_t parts[] = {nodes[i].kind - cluster->kinds, nodes[i].weight};
        GString *says = g_string_new_len((const char *)parts, sizeof parts);
        for (const char *const *feature = nodes[i].features; *feature; feature++)
            g_string_append_len(says, (const char *)feature, sizeof *feature);
        g_autoptr(GBytes) key = g_string_free_to_bytes(says);
        Node *first = g_hash_table_lookup(firsts, key);
        if (!first)
            g_hash_table_insert(firsts, g_steal_pointer(&key), first = &nodes[i]);
        first->line = MIN(first->line, nodes[i].line);
        first_of[i] = first;
    }
    for (int i = 0; i < cluster->node_count; i++)
        nodes[i].line = first_of[i]->line;
}

static bool take_down(Reader *reader, const Record *record, Node *nodes)
{
    static const Key fields[] = {{"State", as_word, 0, node_states}, {0}};
    static const KeyTable keys = {"DownNodes settings", fields, NULL, "Reason"};
    NodeState state = NODE_DOWN;
    g_autoptr(NodeSet) down =
        nodes_resolve(reader, &(Field){"DownNodes", record->name, record->place}, NODES_OR_UNKNOWN);
    if (!down || !keys_apply(reader, &keys, record, &state))
        return false;
    NODESET_EACH (node, down)
        nodes[node].state = state;
    return true;
}

static void note_unusable(Reader *reader)
{
    const Cluster *cluster = &reader->site.cluster;
    g_autoptr(NodeSet) unusable = nodeset_new(cluster->node_count);
    for (int i = 0; i < cluster->node_count; i++)
        if (cluster->nodes[i].state != NODE_UP)
            nodeset_add(unusable, i);
    g_autofree char *names = cluster_format_nodes(cluster, unusable);
    if (*names)
        reader_assume(reader, "nodes configured as DOWN, DRAIN or FUTURE stay so: %.200s", names);
}

static int in_table_order(const void *a, const void *b)
{
    return hostlist_table_order((*(NodeEntry *const *)a)->name, (*(NodeEntry *const *)b)->name);
}

bool nodes_build(Reader *reader)
{
    Cluster *cluster = &reader->site.cluster;
    for (guint i = reader->entries->len; i-- > 0;)
        if (((NodeEntry *)reader->entries->pdata[i])->removed)
            g_ptr_array_remove_index_fast(reader->entries, i);
    g_ptr_array_sort(reader->entries, in_table_order);
    if (!reader->entries->len)
        return reader_fail(reader, (Place){reader->settings->place.file},
                           "the cluster has no nodes: there is no NodeName line. If its nodes are "
                           "dynamic, save `scontrol show nodes` in the same folder");
    EACH (NodeEntry, entry, reader->entries)
        g_hash_table_insert(cluster->node_index, (char *)entry->name,
                            GINT_TO_POINTER(++cluster->node_count));
    Node *nodes = READER_NEW(reader, Node, cluster->node_count);
    cluster->nodes = nodes;
    if (!describe_nodes(reader, nodes))
        return false;
    merge_lines(reader, nodes);
    EACH (Record, record, reader->records[RECORD_NODE_SET])
        if (!node_set_build(reader, record))
            return false;
    EACH (Record, record, reader->records[RECORD_DOWN_NODES])
        if (!take_down(reader, record, nodes))
            return false;
    note_unusable(reader);
    return true;
}
