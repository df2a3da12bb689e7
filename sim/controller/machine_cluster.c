/* Jobs on a cluster of nodes: the allocator chooses, and the ledger keeps count. */
#include "sim/controller/limits.h"
#include "sim/controller/preemption.h"

static void open_cluster(Controller *ctld)
{
    ctld->allocator = allocator_new(ctld->site, ctld->options.stages, ctld->status.shortcuts);
    ctld->ledger = ledger_new(ctld->cluster);
    ctld->empty_ledger = ledger_new(ctld->cluster);
}

static void close_cluster(Controller *ctld)
{
    ledger_free(ctld->empty_ledger);
    ledger_free(ctld->ledger);
    allocator_free(ctld->allocator);
}

static AllocQuery query_when_empty(const Controller *ctld, const RequestShape *shape)
{
    const Needs *needs = shape->needs;
    return (AllocQuery){
        .demand = shape->demand,
        .occupancy = ctld->empty_ledger->occupancy,
        .up = shape->partition->nodes,
        .available = shape->partition->nodes,
        .user = 1,
        .max_nodes =
            MAX(shape->partition->max_nodes, MAX(needs->requested.nodes, needs->max_nodes)),
    };
}

/* A request that the allocator cannot even read still needs a size, to count as lost work. */
static void size_up(Controller *ctld, RequestShape *shape)
{
    shape->demand = demand_new(ctld->allocator, shape->request, shape->partition, &shape->refusal);
    if (!shape->demand) {
        shape->needs = needs_in_processors(shape->request, shape->partition);
        return;
    }
    shape->needs = demand_needs(shape->demand);
    AllocQuery query = query_when_empty(ctld, shape);
    AllocAnswer answer = alloc_admit(ctld->allocator, &query);
    shape->refusal = answer.verdict == ALLOC_NEVER ? answer.why : NOT_REFUSED;
}

const Placement *shape_typical_placement(const Controller *ctld, RequestShape *shape)
{
    if (!shape->typical && shape->demand) {
        AllocQuery query = query_when_empty(ctld, shape);
        AllocAnswer answer = alloc_select(ctld->allocator, &query);
        shape->typical =
            placement_dup(answer.verdict == ALLOC_PLACED ? answer.placement : &(Placement){0});
        shape->typical_totals = placement_totals(ctld->cluster, shape->typical);
    }
    return shape->typical && shape->typical->share_count ? shape->typical : NULL;
}

static bool switch_wait_over(const Controller *ctld, const QueueEntry *entry)
{
    const Request *request = entry->shape->request;
    int most_s = ctld->site->scheduler.max_switch_wait_s;
    int wait_s = request->switch_wait_s ? MIN(request->switch_wait_s, most_s) : most_s;
    return request->switches && ctld->clock.now - entry->record->run.eligible >= wait_s;
}

/* The ceiling and floor that the partition and limits put on a job's number of nodes. */
static void bound_nodes(const QueueEntry *entry, AllocQuery *query)
{
    const JobAssoc *assoc = entry->assoc;
    const Needs *needs = entry->shape->needs;
    const Qos *qos = assoc->qos;
    query->max_nodes = assoc->max_nodes;
    if (!qos || !qos->overrides_max_nodes)
        query->max_nodes = MIN(query->max_nodes, assoc->partition->max_nodes);
    query->min_nodes = qos && qos->overrides_min_nodes ? 0 : assoc->partition->min_nodes;
    bool outside = needs->requested.nodes > query->max_nodes ||
                   (needs->max_nodes && needs->max_nodes < query->min_nodes);
    if (outside && entry->record->run.job->directives & EXEMPT_FROM_REFUSAL) {
        query->max_nodes = MAX(query->max_nodes, needs->requested.nodes);
        query->min_nodes = MIN(query->min_nodes, needs->requested.nodes);
    }
}

AllocQuery controller_alloc_query(const Controller *ctld, const QueueEntry *entry)
{
    AllocQuery query = {.demand = entry->shape->demand,
                        .user = entry->assoc->user,
                        .switch_wait_over = switch_wait_over(ctld, entry)};
    bound_nodes(entry, &query);
    query.immediate = entry->record->immediate;
    query.counted = limits_counted_nodes(entry->assoc);
    return query;
}

static AllocQuery query_now(Controller *ctld, const QueueEntry *entry, const NodeSet *allowed,
                            int limit_s)
{
    NodeSet *up = ctld->scratch_up, *available = ctld->scratch_available;
    nodeset_copy(up, entry->shape->partition->nodes);
    nodeset_and(up, ctld->up);
    reservations_restrict(ctld, entry, ctld->clock.now, MIN(limit_s, YEAR_S), up);
    nodeset_copy(available, up);
    nodeset_subtract(available, ctld->ledger->completing);
    if (allowed)
        nodeset_and(available, allowed);
    AllocQuery query = controller_alloc_query(ctld, entry);
    query.occupancy = ctld->ledger->occupancy;
    query.up = up;
    query.available = available;
    query.closed = reservations_closed_cores(ctld, entry, ctld->clock.now, MIN(limit_s, YEAR_S));
    return query;
}

/* A shortcut: a shape's last refusal is repeated while the question is the same and no job has come
 * or gone on its nodes. The allocator's search is greedy, so no weaker condition is safe. */
static bool is_repeatable(const Controller *ctld, const RequestShape *shape,
                          const AllocQuery *query)
{
    return ctld->status.shortcuts && !query->preemptable_count && !query->counted &&
           !query->immediate && !query->closed && !shape->request->switches &&
           alloc_is_local(ctld->allocator, shape->demand) &&
           nodeset_equal(query->up, query->available);
}

static bool was_refused(const Controller *ctld, const RequestShape *shape, const AllocQuery *query)
{
    const Ledger *ledger = ctld->ledger;
    uint64_t version = shape->last_refusal.version;
    if (!version || ledger->version - version > JOURNAL_SIZE ||
        shape->last_refusal.user != query->user ||
        shape->last_refusal.max_nodes != query->max_nodes ||
        !nodeset_equal(shape->last_refusal.available, query->available))
        return false;
    while (version < ledger->version &&
           !nodeset_has(shape->needs->usable, ledger->journal[version % JOURNAL_SIZE].node))
        version++;
    return version == ledger->version;
}

static void keep_refusal(const Controller *ctld, RequestShape *shape, const AllocQuery *query,
                         AllocVerdict verdict)
{
    if (!shape->last_refusal.available)
        shape->last_refusal.available = nodeset_dup(query->available);
    nodeset_copy(shape->last_refusal.available, query->available);
    shape->last_refusal.version = ctld->ledger->version;
    shape->last_refusal.user = query->user;
    shape->last_refusal.max_nodes = query->max_nodes;
    shape->last_refusal.verdict = verdict;
}

static AllocAnswer select_nodes(Controller *ctld, const QueueEntry *entry, const NodeSet *allowed,
                                int limit_s, bool may_preempt)
{
    RequestShape *shape = entry->shape;
    AllocQuery query = query_now(ctld, entry, allowed, limit_s);
    if (may_preempt)
        query.preemptable =
            preemption_candidates(ctld->preemption, entry, &query.preemptable_count);
    bool repeatable = is_repeatable(ctld, shape, &query);
    AllocAnswer answer = {shape->last_refusal.verdict};
    if (!repeatable || !was_refused(ctld, shape, &query))
        answer = alloc_select(ctld->allocator, &query);
    if (repeatable && answer.verdict != ALLOC_PLACED)
        keep_refusal(ctld, shape, &query, answer.verdict);
    return answer;
}

static Totals allocate(Controller *ctld, JobRecord *record, const Placement *placement)
{
    record->allocated.placement = placement_dup(placement);
    ledger_add(ctld->ledger, record);
    return placement_totals(ctld->cluster, placement);
}

static void release(Controller *ctld, JobRecord *record)
{
    ledger_remove(ctld->ledger, record);
    g_free((Placement *)g_steal_pointer(&record->allocated.placement));
}

const Machine machine_cluster = {open_cluster, close_cluster, size_up,
                                 select_nodes, allocate,      release};
