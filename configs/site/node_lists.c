/* Lists of nodes, in which ALL, feature{NAME} and the names of NodeSets may stand. */
#include "configs/site/site.h"

static bool add_featured(Reader *reader, const char *feature, Place place, NodeSet *nodes)
{
    const Cluster *cluster = &reader->site.cluster;
    bool found = false;
    for (int i = 0; i < cluster->node_count; i++)
        if (g_strv_contains(cluster->nodes[i].features, feature)) {
            nodeset_add(nodes, i);
            found = true;
        }
    if (!found)
        reader_skip(reader, "the choice of nodes by the feature %.80s, which no node has", feature);
    return reader_spend(reader, cluster->node_count, place);
}

static bool resolve_name(Reader *reader, const Field *field, const char *name, NodeChoice choice,
                         NodeSet *nodes)
{
    const Cluster *cluster = &reader->site.cluster;
    /* gres.conf is read before the nodes are described, so it cannot ask for their features. */
    if (cluster->kind_count && g_str_has_prefix(name, "feature{") && g_str_has_suffix(name, "}")) {
        g_autofree char *feature =
            g_strndup(name + strlen("feature{"), strlen(name) - strlen("feature{}"));
        return add_featured(reader, feature, field->place, nodes);
    }
    int node = cluster_find_node(cluster, name);
    const NodeSet *named = node < 0 ? g_hash_table_lookup(reader->node_sets, name) : NULL;
    if (node >= 0)
        nodeset_add(nodes, node);
    else if (named)
        nodeset_or(nodes, named);
    else if (same_word(name, "ALL"))
        for (int i = 0; i < cluster->node_count; i++)
            nodeset_add(nodes, i);
    else if (g_hash_table_contains(reader->entries_by_name, name))
        return true; /* an override removed it */
    else if (choice & NODES_OR_UNKNOWN)
        reader_skip(reader, "nodes that %s names but the cluster does not have", field->place.file);
    else
        return reader_fail(reader, field->place,
                           "%s= names %s, but no NodeName or NodeSet line defines it", field->key,
                           name);
    return node >= 0 ||
           reader_spend(reader, named || same_word(name, "ALL") ? nodes->word_count : 1,
                        field->place);
}

/* By name, since the node that another is like may have been removed. */
static void resolve_added(Reader *reader, const GPtrArray *names, NodeSet *nodes)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (char, name, names)
        g_hash_table_add(named, name);
    for (guint i = 0; i < reader->entries->len; i++) {
        const NodeEntry *entry = reader->entries->pdata[i];
        if (entry->like && g_hash_table_contains(named, entry->like))
            nodeset_add(nodes, (int)i);
    }
}

NodeSet *nodes_resolve(Reader *reader, const Field *field, NodeChoice choice)
{
    g_autoptr(NodeSet) nodes = nodeset_new(reader->site.cluster.node_count);
    if (!field || !is_given(field->value))
        return g_steal_pointer(&nodes);
    g_autoptr(GPtrArray) names = reader_expand(reader, field->value, field->place);
    if (!names)
        return NULL;
    EACH (char, name, names)
        if (!resolve_name(reader, field, name, choice, nodes))
            return NULL;
    if ((choice & NODES_AND_ADDED) && reader->added_count)
        resolve_added(reader, names, nodes);
    return g_steal_pointer(&nodes);
}

bool node_set_build(Reader *reader, const Record *record)
{
    static const Key fields[] = {{"Nodes"}, {"Feature"}, {0}};
    static const KeyTable keys = {"NodeSet settings", fields};
    NodeSet *nodes = nodes_resolve(reader, record_field(record, "Nodes"), NODES_AND_ADDED);
    if (!reader_keep(reader, nodes) || !keys_apply(reader, &keys, record, NULL))
        return false;
    g_hash_table_insert(reader->node_sets, (char *)record->name, nodes);
    const char *feature = record_value(record, "Feature");
    return feature ? add_featured(reader, feature, record->place, nodes)
                   : reader_spend(reader, nodes->word_count, record->place);
}
