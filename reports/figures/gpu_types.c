#include "reports/figures/gpu_types.h"

#include "reports/figures/capacity.h"

typedef struct {
    double gpus;
    Time start, end;
} Stock;

static void clear_type(void *type)
{
    g_array_unref(((GpuType *)type)->stock);
}

GArray *gpu_types_new(void)
{
    GArray *types = g_array_new(FALSE, FALSE, sizeof(GpuType));
    g_array_set_clear_func(types, clear_type);
    return types;
}

GpuType *gpu_types_find(GArray *types, const char *name)
{
    guint at = 0;
    while (at < types->len && g_array_index(types, GpuType, at).name != name)
        at++;
    if (at == types->len)
        g_array_append_vals(types, &(GpuType){name, 0, g_array_new(0, 0, sizeof(Stock))}, 1);
    return &g_array_index(types, GpuType, at);
}

void gpu_type_add_stock(GpuType *type, double gpus, Time start, Time end)
{
    GArray *stock = type->stock;
    Stock *last = stock->len ? &g_array_index(stock, Stock, stock->len - 1) : NULL;
    if (last && last->start == start && last->end == end)
        last->gpus += gpus;
    else
        g_array_append_vals(stock, &(Stock){gpus, start, end}, 1);
}

double gpu_type_capacity_s(const GpuType *type, Period period)
{
    double sum = 0;
    EACH_VALUE (const Stock, stock, type->stock)
        sum += stock->gpus * overlap_s(stock->start, stock->end, period.from, period.to);
    return sum;
}

static void set_presence(GArray *types, const NodeKind *kind, bool *is_there, NodeState state,
                         Time time)
{
    int change = (state != NODE_ABSENT) - *is_there;
    *is_there = state != NODE_ABSENT;
    for (const GresUnit *unit = kind->units; change && unit < kind->units + kind->unit_count;
         unit++)
        if (is_gpu(unit->name))
            gpu_type_add_stock(gpu_types_find(types, unit->type), change * unit_gpus(unit), time,
                               TIME_NEVER);
}

void gpu_types_add_site(GArray *types, const Site *site)
{
    const Node *nodes = site->cluster.nodes;
    g_autofree bool *is_there = g_new0(bool, site->cluster.node_count);
    for (int node = 0; node < site->cluster.node_count; node++)
        set_presence(types, nodes[node].kind, &is_there[node], nodes[node].state, 0);
    for (int i = 0; i < site->change_count; i++) {
        const SiteChange *change = &site->changes[i];
        if (!change->partition && change->nodes)
            NODESET_EACH (node, change->nodes)
                set_presence(types, nodes[node].kind, &is_there[node], change->state, change->time);
    }
}

/* The GPUs that a share has or shares or, where history does not tell, all those of its node.
 * Returns how many. */
static int gpus_of_share(const NodeKind *kind, const Placement *placement, const NodeShare *share,
                         const GresUnit **gpus)
{
    int count = 0;
    for (int i = 0; i < share->grant_count; i++)
        count += (gpus[count] =
                      gpu_of_unit(kind, placement->grants[share->first_grant + i].unit)) != NULL;
    for (int i = 0; !placement->grant_count && i < kind->unit_count; i++)
        if (is_gpu(kind->units[i].name))
            gpus[count++] = &kind->units[i];
    return count;
}

static void spread_over_types(GArray *types, const GresUnit **gpus, int count, double held_s)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += unit_gpus(gpus[i]);
    for (int i = 0; i < count && sum > 0; i++)
        gpu_types_find(types, gpus[i]->type)->held_s += held_s * unit_gpus(gpus[i]) / sum;
}

void gpu_types_add_use(GArray *types, const Cluster *cluster, const JobRun *run, double seconds)
{
    const Placement *placement = run->placement;
    const GresUnit *gpus[MAX_GRES_UNITS];
    PLACEMENT_EACH (share, placement) {
        JobGpus held = share_gpus(cluster, run->job->request, placement, share, run->totals.gpus);
        int count = gpus_of_share(cluster->nodes[share->node].kind, placement, share, gpus);
        spread_over_types(types, gpus, count, held.gpus * seconds);
    }
}
