#include "reports/analysis/gpu_groups.h"

#include "reports/figures/capacity.h"
#include "reports/store/holding.h"

/* The database keeps each name once, so pointers compare. */
static int type_number(GPtrArray *types, const char *name)
{
    guint number = types->len;
    if (!g_ptr_array_find(types, name, &number))
        g_ptr_array_add(types, (char *)name);
    return (int)number;
}

static void add_gpu(GArray *groups, guint first_of_node, GpuGroup gpu)
{
    for (guint i = first_of_node; i < groups->len; i++) {
        if (g_array_index(groups, GpuGroup, i).type == gpu.type) {
            g_array_index(groups, GpuGroup, i).gpus += gpu.gpus;
            return;
        }
    }
    g_array_append_val(groups, gpu);
}

void gpu_groups_init(GpuGroups *self, const StoredRun *run)
{
    int node_count = (int)run->nodes->len;
    *self = (GpuGroups){run, .first = g_new(int, node_count + 1), .types = g_ptr_array_new()};
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(GpuGroup));
    for (int node = 0; node < node_count; node++) {
        const GArray *gpus = stored_node(run, node)->kind->gpus;
        self->first[node] = (int)groups->len;
        EACH_VALUE (const StoredGpu, gpu, gpus)
            add_gpu(groups, self->first[node],
                    (GpuGroup){node, type_number(self->types, gpu->type), gpu->size});
    }
    self->first[node_count] = self->count = (int)groups->len;
    self->groups = (GpuGroup *)(void *)g_array_free(groups, FALSE);
}

void gpu_groups_clear(GpuGroups *self)
{
    g_ptr_array_unref(self->types);
    g_free(self->groups);
    g_free(self->first);
}

double gpu_groups_held(const GpuGroups *self, int group, const StoredShare *share)
{
    if (self->first[share->node + 1] - self->first[share->node] == 1 || !(share->held.gpus > 0))
        return share->held.gpus;
    const StoredKind *kind = stored_node(self->run, share->node)->kind;
    CoreSet places = holding_gpus(kind, share);
    double in_group = 0, in_all = 0;
    CORESET_EACH (place, &places) {
        const StoredGpu *gpu = &g_array_index(kind->gpus, StoredGpu, place);
        in_all += gpu->size;
        in_group += gpu->type == self->types->pdata[self->groups[group].type] ? gpu->size : 0;
    }
    return share->held.gpus *
           (in_all > 0 ? in_group / in_all : self->groups[group].gpus / kind->size.gpus);
}

static GpuType *type_of(const GpuGroups *self, int group, Summary *summary)
{
    return gpu_types_find(summary_gpu_types(summary), self->types->pdata[self->groups[group].type]);
}

static void add_stock(const GpuGroups *self, Summary *summary)
{
    for (int at = 0; at < self->count; at++)
        gpu_type_add_stock(type_of(self, at, summary), self->groups[at].gpus, 0, TIME_NEVER);
    EACH_VALUE (const Closure, closure, self->run->closures)
        for (int at = self->first[closure->node]; at < self->first[closure->node + 1]; at++)
            if (closure->closed == CLOSED_ABSENT)
                gpu_type_add_stock(type_of(self, at, summary), -self->groups[at].gpus,
                                   closure->start, closure->end);
}

void summarise_gpu_types(const StoredRun *run, Summary *summary)
{
    GpuGroups self;
    gpu_groups_init(&self, run);
    add_stock(&self, summary);
    g_auto(QueryRows) rows = database_query(run->database, "gpu_shares", "");
    for (StoredShare share; self.types->len > 1 && stored_next_share(run, &rows, &share);) {
        double seconds = overlap_s(share.start, share.end, run->period.from, run->period.to);
        share.gres = rows_text(&rows, 8);
        for (int at = self.first[share.node]; at < self.first[share.node + 1]; at++)
            type_of(&self, at, summary)->held_s += gpu_groups_held(&self, at, &share) * seconds;
    }
    gpu_groups_clear(&self);
}
