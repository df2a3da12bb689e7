/* Jobs on a pool of processors, as in a Standard Workload Format trace. */
#include "sim/controller/state.h"

Needs *needs_in_processors(const Request *request, const Partition *partition)
{
    int64_t by_nodes = (int64_t)MAX(1, request->min_nodes) * MAX(1, request->tasks_per_node);
    int64_t cpus = CLAMP(by_nodes, request->tasks, UNLIMITED) * MAX(1, request->cpus_per_task);
    Totals totals = {.nodes = 1, .cpus = (int)MIN(cpus, UNLIMITED)};
    Needs *needs = g_new(Needs, 1);
    *needs = (Needs){.requested = totals,
                     .least = totals,
                     .usable = partition->nodes,
                     .considered = partition->nodes};
    return needs;
}

static void open_pool(Controller *ctld)
{
    ctld->pool.free = ctld->cluster->nodes[0].kind->cpus;
}

static void close_pool(Controller *ctld)
{
    g_free(ctld->pool.steps);
}

static void size_up(Controller *ctld, RequestShape *shape)
{
    shape->needs = needs_in_processors(shape->request, shape->partition);
    if (shape->needs->least.cpus > ctld->cluster->nodes[0].kind->cpus)
        shape->refusal = REFUSED_TOO_MANY_CPUS;
}

static AllocAnswer select_processors(Controller *ctld, const QueueEntry *entry,
                                     G_GNUC_UNUSED const NodeSet *allowed,
                                     G_GNUC_UNUSED int limit_s, G_GNUC_UNUSED bool may_preempt)
{
    JobRecord *record = entry->record;
    if (entry->shape->needs->least.cpus > ctld->pool.free)
        return (AllocAnswer){ALLOC_BUSY};
    record->pool_share.cpus = entry->shape->needs->least.cpus;
    record->pool_placement = (Placement){.share_count = 1, .shares = &record->pool_share};
    return (AllocAnswer){ALLOC_PLACED, .placement = &record->pool_placement};
}

/* The pool frees processors by itself at the expected end, so that must not be too early. */
static Totals allocate(Controller *ctld, JobRecord *record, const Placement *placement)
{
    record->allocated.placement = &record->pool_placement;
    record->expected_end = MAX(record->expected_end, record->real_end);
    pool_take(&ctld->pool, ctld->clock.now, ctld->clock.now, record->expected_end,
              placement->shares->cpus);
    return record->shape->needs->least;
}

static void release(Controller *ctld, JobRecord *record)
{
    pool_take(&ctld->pool, ctld->clock.now, ctld->clock.now, record->expected_end,
              -record->pool_share.cpus);
    record->allocated.placement = NULL;
}

const Machine machine_pool = {open_pool, close_pool, size_up, select_processors, allocate, release};
