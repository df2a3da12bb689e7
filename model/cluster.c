#include "model/cluster.h"

#include "model/hostlist.h"

int cluster_find_node(const Cluster *cluster, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(cluster->node_index, name)) - 1;
}

const Partition *cluster_find_partition(const Cluster *cluster, const char *name)
{
    for (int i = 0; i < cluster->partition_count; i++)
        if (g_str_equal(cluster->partitions[i].name, name))
            return &cluster->partitions[i];
    return NULL;
}

NodeSet *cluster_parse_nodes(const Cluster *cluster, const char *hostlist, GError **error)
{
    g_autoptr(GPtrArray) names = hostlist_expand(hostlist, error);
    if (!names)
        return NULL;
    g_autoptr(NodeSet) nodes = nodeset_new(cluster->node_count);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        int node = cluster_find_node(cluster, name);
        if (node < 0) {
            fail(error, "the cluster has no node %s", name);
            return NULL;
        }
        nodeset_add(nodes, node);
    }
    return g_steal_pointer(&nodes);
}

char *cluster_format_nodes(const Cluster *cluster, const NodeSet *nodes)
{
    g_autofree const char **names = g_new(const char *, nodeset_count(nodes));
    int count = 0;
    NODESET_EACH (node, nodes)
        names[count++] = cluster->nodes[node].name;
    return hostlist_fold(names, count);
}

const char *kind_only_gpu_type(const NodeKind *kind)
{
    const char *type = NULL;
    for (const GresUnit *unit = kind->units; unit < kind->units + kind->unit_count; unit++) {
        if (!is_gpu(unit->name))
            continue;
        if (!unit->type || (type && type != unit->type))
            return NULL;
        type = unit->type;
    }
    return type;
}
