/* Switches and blocks. */
#include "configs/site/site.h"

#include "text/units.h"

enum { MAX_SWITCH_LEVELS = 64 };

static const Key switch_fields[] = {{"Nodes"}, {"Switches"}, {0}};
static const KeyTable switch_keys = {"topology settings", switch_fields, NULL, "LinkSpeed"};

typedef struct {
    Reader *reader;
    const GPtrArray *records;
    GArray *switches;
    GHashTable *index; /* name -> index + 1 */
} Tree;

static Switch *switch_at(const Tree *tree, int index)
{
    return &g_array_index(tree->switches, Switch, index);
}

/* Gives a switch the nodes of those below it, which may be defined later in the file. A switch with
 * several parents keeps the first. */
static bool gather(Tree *tree, int index, int depth)
{
    Reader *reader = tree->reader;
    Switch *self = switch_at(tree, index);
    const Record *record = tree->records->pdata[index];
    if (self->nodes)
        return true;
    if (depth > MAX_SWITCH_LEVELS)
        return reader_fail(reader, record->place, "switch %s is below itself", self->name);
    const char *below = record_value(record, "Switches");
    g_autoptr(NodeSet) nodes =
        nodes_resolve(reader, record_field(record, "Nodes"), NODES_OR_UNKNOWN);
    g_autoptr(GPtrArray) names =
        nodes ? reader_expand(reader, below ? below : "", record->place) : NULL;
    if (!names || !keys_apply(reader, &switch_keys, record, NULL))
        return false;
    EACH (char, name, names) {
        int at = GPOINTER_TO_INT(g_hash_table_lookup(tree->index, name)) - 1;
        if (at < 0)
            return reader_fail(reader, record->place,
                               "Switches= names %s, but no SwitchName line defines it", name);
        if (!gather(tree, at, depth + 1))
            return false;
        Switch *child = switch_at(tree, at);
        nodeset_or(nodes, child->nodes);
        self->level = MAX(self->level, child->level + 1);
        if (child->parent < 0)
            child->parent = index;
    }
    self->nodes = reader_keep(reader, g_steal_pointer(&nodes));
    return true;
}

static bool read_switches(Tree *tree)
{
    EACH (Record, record, tree->records) {
        Switch added = {record->name, .parent = -1};
        g_array_append_val(tree->switches, added);
        if (tree->switches->len > MAX_SWITCHES)
            return reader_fail(tree->reader, record->place, "more than %d switches", MAX_SWITCHES);
        if (!g_hash_table_insert(tree->index, (char *)record->name,
                                 GINT_TO_POINTER(tree->switches->len)))
            return reader_fail(tree->reader, record->place, "%s is defined twice", record->name);
    }
    for (guint i = 0; i < tree->switches->len; i++)
        if (!gather(tree, (int)i, 0))
            return false;
    return true;
}

/* Added nodes fill new leaf switches, as large as their model's and under the same parent. If the
 * model's leaf is the only switch, they join it. */
static void connect_added(Tree *tree, int model, const NodeSet *added, bool blocks)
{
    Reader *reader = tree->reader;
    const Switch leaf = *switch_at(tree, model);
    int size = MAX(nodeset_count(leaf.nodes), 1), count = 0, at = model;
    NODESET_EACH (node, added) {
        if (count++ % size == 0 && (blocks || leaf.parent >= 0)) {
            at = (int)tree->switches->len;
            Switch sibling = {reader_format(reader, "%s-new%d", leaf.name, at),
                              reader_keep(reader, nodeset_new(reader->site.cluster.node_count)), 0,
                              leaf.parent};
            g_array_append_val(tree->switches, sibling);
        }
        nodeset_add(switch_at(tree, at)->nodes, node);
    }
    EACH_VALUE (Switch, above, tree->switches)
        if (above->level && (above == switch_at(tree, MAX(leaf.parent, 0)) ||
                             nodeset_overlaps(above->nodes, leaf.nodes)))
            nodeset_or(above->nodes, added);
}

/* A new node that is like no other goes beside the last leaf switch. */
static bool place_added(Tree *tree, bool blocks)
{
    Reader *reader = tree->reader;
    g_autoptr(NodeSet) left = nodeset_new(reader->site.cluster.node_count);
    for (guint i = 0; i < reader->entries->len; i++)
        if (((const NodeEntry *)reader->entries->pdata[i])->like)
            nodeset_add(left, (int)i);
    EACH_VALUE (Switch, named, tree->switches) /* topology.conf may still have a retired node */
        nodeset_subtract(left, named->nodes);
    int last = -1;
    for (int i = 0; i < (int)tree->records->len; i++) {
        if (switch_at(tree, i)->level)
            continue;
        g_autoptr(NodeSet) added =
            nodes_resolve(reader, record_field(tree->records->pdata[i], "Nodes"),
                          NODES_OR_UNKNOWN | NODES_AND_ADDED);
        if (!added)
            return false;
        nodeset_and(added, left);
        nodeset_subtract(left, added);
        connect_added(tree, last = i, added, blocks);
    }
    if (last >= 0)
        connect_added(tree, last, left, blocks);
    reader_assume(reader, "added nodes sit on new %s as large as their model's, beside it",
                  blocks ? "blocks" : "leaf switches");
    return true;
}

static bool read_block_sizes(Reader *reader, Topology *topology)
{
    const Field *field = &reader->block_sizes;
    g_auto(GStrv) items = split_list(field->value ? field->value : "");
    topology->block_size_count = (int)g_strv_length(items);
    int *sizes = READER_NEW(reader, int, topology->block_size_count);
    topology->block_sizes = sizes;
    for (int i = 0; items[i]; i++) {
        int64_t size;
        if (!parse_integer(items[i], 1, MAX_NODES, &size))
            return bad_value(reader, field, "counts of nodes, such as 18,72");
        sizes[i] = (int)size;
    }
    return true;
}

static bool choose_kind(Reader *reader, TopologyKind *kind)
{
    static const Word plugins[] = {
        {"topology/flat", TOPOLOGY_FLAT},    {"topology/tree", TOPOLOGY_TREE},
        {"topology/block", TOPOLOGY_BLOCK},  {"topology/none", TOPOLOGY_FLAT},
        {"topology/default", TOPOLOGY_FLAT}, {0}};
    const Field *plugin = record_field(reader->settings, "TopologyPlugin");
    if (!plugin || !is_given(plugin->value))
        return true;
    if (!word_among(plugin->value, "topology/3d_torus topology/torus3d topology/ring "
                                   "topology/hypercube topology/node_rank"))
        return as_word(reader, plugin, &(Key){.detail = plugins}, kind);
    reader_not_modelled(reader, "TopologyPlugin=%s", plugin->value);
    return true;
}

bool topology_build(Reader *reader)
{
    Topology *topology = &reader->site.cluster.topology;
    if (!choose_kind(reader, &topology->kind))
        return false;
    if (topology->kind == TOPOLOGY_FLAT) {
        if (reader->records[RECORD_SWITCH]->len || reader->records[RECORD_BLOCK]->len)
            reader_skip(reader, "switches and blocks, since TopologyPlugin is neither "
                                "topology/tree nor topology/block");
        return true;
    }
    bool blocks = topology->kind == TOPOLOGY_BLOCK;
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    Tree tree = {reader, reader->records[blocks ? RECORD_BLOCK : RECORD_SWITCH],
                 reader_array(reader, sizeof(Switch)), index};
    if (!tree.records->len) {
        reader_assume(reader,
                      "TopologyPlugin is set, but no topology.conf defines %s, so the "
                      "network is flat",
                      blocks ? "blocks" : "switches");
        topology->kind = TOPOLOGY_FLAT;
        return true;
    }
    if (!read_switches(&tree) || (reader->added_count && !place_added(&tree, blocks)))
        return false;
    topology->switches = switch_at(&tree, 0);
    topology->switch_count = (int)tree.switches->len;
    return !blocks || read_block_sizes(reader, topology);
}
