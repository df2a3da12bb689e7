#include "reports/figures/capacity.h"

static void add_step(GArray *steps, const Cluster *cluster, const NodeSet *present,
                     const Partition *partition, Time time)
{
    CapacityStep step = {partition ? partition->name : NULL, time};
    g_autofree int *counts = g_new0(int, cluster->kind_count);
    NODESET_EACH (node, present)
        if (!partition || nodeset_has(partition->nodes, node))
            counts[cluster->nodes[node].kind - cluster->kinds]++;
    for (int i = 0; i < cluster->kind_count; i++) {
        const NodeKind *kind = &cluster->kinds[i];
        Resources held = {kind->cpus, (double)kind_usable_mem_mb(kind), kind_gpus(kind)};
        resources_add(&step.resources, &held, counts[i]);
        step.nodes += counts[i];
    }
    g_array_append_val(steps, step);
}

static void add_steps(GArray *steps, const Cluster *cluster, const NodeSet *present,
                      const Partition *const *partitions, Time time)
{
    add_step(steps, cluster, present, NULL, time);
    for (int i = 0; i < cluster->partition_count; i++)
        add_step(steps, cluster, present, partitions[i], time);
}

/* False if the change, like most, leaves the capacity as it is. */
static bool apply(const SiteChange *change, NodeSet *present, const Partition **partitions)
{
    if (change->partition)
        partitions[change->partition->index] = change->partition;
    else if (change->nodes && change->state == NODE_ABSENT)
        nodeset_subtract(present, change->nodes);
    else if (!change->nodes || nodeset_contains(present, change->nodes))
        return false;
    else
        nodeset_or(present, change->nodes);
    return true;
}

GArray *capacity_steps(const Site *site)
{
    const Cluster *cluster = &site->cluster;
    g_autoptr(NodeSet) present = nodeset_new(cluster->node_count);
    for (int i = 0; i < cluster->node_count; i++)
        if (cluster->nodes[i].state != NODE_ABSENT)
            nodeset_add(present, i);
    g_autofree const Partition **partitions = g_new(const Partition *, cluster->partition_count);
    for (int i = 0; i < cluster->partition_count; i++)
        partitions[i] = &cluster->partitions[i];

    GArray *steps = g_array_new(FALSE, FALSE, sizeof(CapacityStep));
    add_steps(steps, cluster, present, partitions, 0);
    for (int i = 0; i < site->change_count; i++)
        if (apply(&site->changes[i], present, partitions))
            add_steps(steps, cluster, present, partitions, site->changes[i].time);
    return steps;
}

Resources capacity_seconds(const GArray *steps, const char *partition, Time from, Time to)
{
    Resources sum = {0};
    Time end = TIME_NEVER;
    for (guint i = steps->len; i-- > 0;) {
        const CapacityStep *step = &g_array_index(steps, CapacityStep, i);
        if (g_strcmp0(step->partition, partition) != 0)
            continue;
        resources_add(&sum, &step->resources, overlap_s(step->time, end, from, to));
        end = step->time;
    }
    return sum;
}
