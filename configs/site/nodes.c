/* The node table: its order, and which nodes are of one kind. */
#include "configs/site/gres.h"

#include "model/hostlist.h"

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

/* A dump adds the sockets to Gres=, as in gpu:4(S:0-1). */
static char *without_sockets(const char *value)
{
    g_autoptr(GRegex) sockets = g_regex_new("\\(S:[^)]*\\)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(sockets, value, -1, 0, "", 0, NULL);
}

/* Partitions= regroups nodes only as an override, so it always counts as a change. */
static bool has_already(const Record *record, const Field *field)
{
    const char *own = record_value(record, field->key), *boards = record_value(record, "Boards");
    bool has_one_board = !boards || g_str_equal(boards, "1");
    if (same_word(field->key, "Partitions"))
        return false;
    if (!own && has_one_board && word_among(field->key, "Sockets SocketsPerBoard"))
        own =
            record_value(record, same_word(field->key, "Sockets") ? "SocketsPerBoard" : "Sockets");
    if (!own)
        return same_word(field->key, "Boards") ? g_str_equal(field->value, "1")
                                               : !is_given(field->value);
    g_autofree char *plain = same_word(field->key, "Gres") ? without_sockets(own) : NULL;
    return g_str_equal(own, field->value) || !g_strcmp0(plain, field->value);
}

/* Returns whether the hardware changes. A new shape replaces what followed from the old one. */
static bool change_record(Record *record, const Record *changes)
{
    bool reshaped = false;
    EACH_VALUE (Field, field, changes->fields) {
        if (has_already(record, field))
            continue;
        bool shape =
            word_among(field->key, "Boards Sockets SocketsPerBoard CoresPerSocket ThreadsPerCore");
        if (shape && !record_field(changes, "CPUs") && record_field(record, "CoresPerSocket") &&
            (record_field(record, "Sockets") || record_field(record, "SocketsPerBoard"))) {
            record_remove(record, "CPUs");
            record_remove(record, "Procs");
        }
        if (same_word(field->key, "Sockets"))
            record_remove(record, "SocketsPerBoard");
        record_set(record, *field);
        reshaped |=
            (shape && !same_word(field->key, "ThreadsPerCore")) || same_word(field->key, "Gres");
    }
    return reshaped;
}

/* The changed nodes of each line get a line of their own, unless they are all that it has. */
void nodes_change(Reader *reader, const GPtrArray *entries, const Record *changes)
{
    g_autofree int *others_on_line = g_new0(int, reader->line_count);
    EACH (NodeEntry, entry, reader->entries)
        others_on_line[entry->line]++;
    EACH (NodeEntry, entry, entries)
        others_on_line[entry->line]--;
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) models = g_hash_table_new(NULL, NULL);
    EACH (NodeEntry, entry, entries) {
        const NodeEntry *model = g_hash_table_lookup(models, entry->record);
        if (!g_hash_table_add(done, entry))
            continue;
        if (model) {
            entry->record = model->record;
            entry->line = model->line;
            entry->reshaped = model->reshaped;
        } else if (changes->fields->len) {
            g_hash_table_insert(models, entry->record, entry);
            entry->record = reader_clone(reader, entry->record);
            if (others_on_line[entry->line]++)
                entry->line = reader->line_count++;
            entry->reshaped |= change_record(entry->record, changes);
        }
    }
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
        NodeKind kind;
        if (twin)
            nodes[i] = *twin;
        else if (!node_line_read(reader, entry, rows->pdata[i], &nodes[i], &kind))
            return false;
        nodes[i].name = entry->name;
        nodes[i].line = entry->line;
        kind_of[i] = twin ? kind_of[twin - nodes] : intern_kind(kinds, kind_indices, &kind);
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

/* Nodes that were up during the trace start as up, unless an override sets their State. */
static void bring_up(Reader *reader, Node *nodes)
{
    for (guint i = 0; i < reader->entries->len; i++) {
        const NodeEntry *entry = reader->entries->pdata[i];
        const Field *state = entry->was_up ? record_field(entry->record, "State") : NULL;
        if (entry->was_up && (!state || state->place.line))
            nodes[i].state = NODE_UP;
    }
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
    bring_up(reader, nodes);
    note_unusable(reader);
    return true;
}

bool nodes_add_new(Reader *reader, const char *name, Record *record)
{
    NodeEntry *entry = nodes_add_entry(reader, name, record, reader->line_count);
    if (!entry)
        return false;
    entry->like = "";
    entry->reshaped = true;
    reader->added_count++;
    return true;
}
