#include "reports/analysis/shared_nodes.h"

#include "reports/figures/capacity.h"

struct SharedNodes {
    const StoredRun *run;
    Resources *held_s, *capacity_s; /* by node */
};

static double in_period_s(const StoredRun *run, Time start, Time end)
{
    return overlap_s(start, end, run->period.from, run->period.to);
}

SharedNodes *shared_nodes_new(const StoredRun *run)
{
    int count = (int)run->nodes->len;
    SharedNodes *use = g_new(SharedNodes, 1);
    *use = (SharedNodes){run, g_new0(Resources, count), g_new0(Resources, count)};
    for (int node = 0; node < count; node++)
        resources_add(&use->capacity_s[node], &stored_node(run, node)->kind->size,
                      in_period_s(run, 0, TIME_NEVER));
    EACH_VALUE (const Closure, closure, run->closures)
        if (closure->closed == CLOSED_ABSENT)
            resources_add(&use->capacity_s[closure->node],
                          &stored_node(run, closure->node)->kind->size,
                          -in_period_s(run, closure->start, closure->end));
    return use;
}

void shared_nodes_free(SharedNodes *use)
{
    g_free(use->held_s);
    g_free(use->capacity_s);
    g_free(use);
}

void shared_nodes_add_share(SharedNodes *use, const StoredShare *share)
{
    resources_add(&use->held_s[share->node], &share->held,
                  in_period_s(use->run, share->start, share->end));
}

static void add_partition(const SharedNodes *use, Table *table, const char *name,
                          const NodeSet *nodes)
{
    Resources held_s = {0}, capacity_s = {0};
    NODESET_EACH (node, nodes) {
        resources_add(&held_s, &use->held_s[node], 1);
        resources_add(&capacity_s, &use->capacity_s[node], 1);
    }
    table_text(table, name);
    table_number(table, ratio(held_s.cpus, capacity_s.cpus));
    table_number(table, held_s.mem_mb > 0 ? ratio(held_s.mem_mb, capacity_s.mem_mb) : NAN);
    table_number(table, ratio(held_s.gpus, capacity_s.gpus));
}

void shared_nodes_describe(const SharedNodes *use, Document *document)
{
    static const Column columns[] = {{"partition", "All jobs on the nodes of"},
                                     {"cpu_utilisation", "CPU use", CELL_SHARE},
                                     {"memory_utilisation", "Memory use", CELL_SHARE},
                                     {"gpu_utilisation", "GPU use", CELL_SHARE},
                                     {0}};
    GHashTable *partitions = use->run->partitions;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(partitions), (GCompareFunc)strcmp);
    g_autoptr(NodeSet) seen = nodeset_new((int)use->run->nodes->len);
    document_heading(document, "Shared nodes");
    Table *table = document_table(document, "partition_nodes", LAYOUT_DATA, columns);
    for (const GList *name = names; name; name = name->next) {
        const NodeSet *nodes = g_hash_table_lookup(partitions, name->data);
        add_partition(use, table, name->data, nodes);
        if (nodeset_overlaps(seen, nodes))
            table->layout = LAYOUT_ROWS;
        nodeset_or(seen, nodes);
    }
}
