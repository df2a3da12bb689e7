#include "reports/analysis/gpu_demand.h"

#include "reports/figures/capacity.h"

typedef struct {
    GpuDemand *demand;
    double gpus;
} JobDemand;

typedef struct {
    int moment;
    ReasonCause cause;
    JobDemand by;
} DemandChange;

struct GpuDemands {
    const GpuGroups *groups;
    Moments moments;
    bool has_reservations;
    GHashTable *demands, *suited;
    GArray *jobs, *changes;
    guint next_change;
    GPtrArray *waiting;
};

static guint demand_hash(const void *data)
{
    const GpuDemand *demand = data;
    const Resources *size = &demand->per_node;
    return g_direct_hash(demand->partition) ^ g_direct_hash(demand->gpu_type) ^ demand->limit_s ^
           (guint)(int64_t)(size->mem_mb + 7919 * size->cpus + 1000003 * size->gpus);
}

static gboolean demand_equal(const void *a, const void *b)
{
    const GpuDemand *first = a, *second = b;
    return first->partition == second->partition && first->gpu_type == second->gpu_type &&
           first->limit_s == second->limit_s && first->per_node.cpus == second->per_node.cpus &&
           first->per_node.mem_mb == second->per_node.mem_mb &&
           first->per_node.gpus == second->per_node.gpus;
}

GpuDemands *gpu_demands_new(const GpuGroups *groups, Moments moments)
{
    GpuDemands *self = g_new(GpuDemands, 1);
    *self = (GpuDemands){groups,
                         moments,
                         .demands = g_hash_table_new_full(demand_hash, demand_equal, g_free, NULL),
                         .suited = g_hash_table_new_full(demand_hash, demand_equal, g_free, g_free),
                         .jobs = g_array_new(FALSE, TRUE, sizeof(JobDemand)),
                         .changes = g_array_new(FALSE, FALSE, sizeof(DemandChange)),
                         .waiting = g_ptr_array_new()};
    const GArray *closures = groups->run->closures;
    for (guint i = 0; i < closures->len; i++)
        self->has_reservations |= g_array_index(closures, Closure, i).closed == CLOSED_RESERVED;
    return self;
}

void gpu_demands_free(GpuDemands *self)
{
    g_hash_table_unref(self->demands);
    g_hash_table_unref(self->suited);
    g_array_unref(self->jobs);
    g_array_unref(self->changes);
    g_ptr_array_unref(self->waiting);
    g_free(self);
}

static const NodeSet *suited_groups(GpuDemands *self, const char *partition, const char *gpu_type)
{
    const GpuGroups *groups = self->groups;
    GpuDemand key = {partition, gpu_type};
    NodeSet *suited = g_hash_table_lookup(self->suited, &key);
    if (suited)
        return suited;
    suited = nodeset_new(groups->count);
    for (int i = 0; i < groups->count; i++)
        if (stored_node_suits(groups->run, groups->groups[i].node, partition, NULL) &&
            (!gpu_type || gpu_type == groups->types->pdata[groups->groups[i].type]))
            nodeset_add(suited, i);
    g_hash_table_insert(self->suited, g_memdup(&key, sizeof key), suited);
    return suited;
}

static void add_changes(GpuDemands *self, JobDemand job, ReasonCause cause, Time start, Time end)
{
    DemandChange changes[] = {{moment_at(&self->moments, start), cause, job},
                              {moment_at(&self->moments, end), cause, {job.demand, -job.gpus}}};
    if (changes[0].moment < changes[1].moment)
        g_array_append_vals(self->changes, changes, G_N_ELEMENTS(changes));
}

void gpu_demands_add_job(GpuDemands *self, const StoredJob *job)
{
    const JobOutcome *record = &job->record;
    g_array_set_size(self->jobs, self->jobs->len + 1);
    if (!(record->held.gpus > 0))
        return;
    GpuDemand wanted = {record->partition, job->asked_gpu_type,
                        .limit_s = self->has_reservations ? MIN(job->limit_s, YEAR_S) : 0};
    resources_add(&wanted.per_node, &record->held, 1.0 / MAX(job->nodes, 1));
    GpuDemand *demand = g_hash_table_lookup(self->demands, &wanted);
    if (!demand) {
        wanted.suited = suited_groups(self, wanted.partition, wanted.gpu_type);
        g_hash_table_add(self->demands, demand = g_memdup(&wanted, sizeof wanted));
    }
    JobDemand own = {demand, record->held.gpus};
    g_array_index(self->jobs, JobDemand, self->jobs->len - 1) = own;
    /* A recorded job has no pending reasons, so all its wait counts as queueing. */
    for (int i = 0; i < job->queued_count && !job->has_reasons; i++)
        add_changes(self, own, CAUSE_QUEUE, job->queued[i].from, job->queued[i].to);
}

void gpu_demands_add_wait(GpuDemands *self, int64_t job, const ReasonTime *spent)
{
    if (job < 1 || job > self->jobs->len || spent->reason->cause == CAUSE_OWN)
        return;
    JobDemand own = g_array_index(self->jobs, JobDemand, job - 1);
    /* A reason that held for only part of its span counts in proportion. */
    own.gpus *= fmin(ratio((double)spent->seconds, (double)(spent->last - spent->first)), 1);
    if (own.demand)
        add_changes(self, own, spent->reason->cause, spent->first, spent->last);
}

static int earlier_moment_first(const void *a, const void *b)
{
    return ((const DemandChange *)a)->moment - ((const DemandChange *)b)->moment;
}

const GPtrArray *gpu_demands_at(GpuDemands *self, int moment)
{
    if (moment == 0)
        g_array_sort(self->changes, earlier_moment_first);
    for (; self->next_change < self->changes->len; self->next_change++) {
        const DemandChange *change = &g_array_index(self->changes, DemandChange, self->next_change);
        GpuDemand *demand = change->by.demand;
        if (change->moment > moment)
            break;
        demand->gpus[change->cause] += change->by.gpus;
        if (!demand->is_listed)
            g_ptr_array_add(self->waiting, demand);
        demand->is_listed = true;
    }
    for (guint i = self->waiting->len; i-- > 0;) {
        GpuDemand *demand = self->waiting->pdata[i];
        demand->is_listed = false;
        for (int cause = 0; cause < CAUSE_OWN; cause++)
            demand->is_listed |= demand->gpus[cause] >= GPU_SLIVER;
        if (!demand->is_listed)
            g_ptr_array_remove_index_fast(self->waiting, i);
    }
    return self->waiting;
}
