#include "sim/controller/start.h"

#include "sim/controller/accounting/limits.h"
#include "sim/controller/catalogue.h"
#include "sim/controller/lifecycle.h"
#include "sim/controller/preemption.h"
#include "sim/controller/reserved.h"

static const Reason *throttle(const JobRecord *record)
{
    const TaskArray *array = record->array;
    return array && array->throttle && array->running >= array->throttle ? &reason_array_limit
                                                                         : NULL;
}

static const Reason *licenses(const Controller *ctld, const ResolvedTerms *resolved)
{
    for (int i = 0; i < resolved->license_count; i++) {
        const LicenseUse *use = &resolved->licenses[i];
        if (ctld->licenses_in_use[use->index] + use->count > ctld->site->licenses[use->index].count)
            return &reason_licenses;
    }
    return NULL;
}

const Reason *controller_early_blocking_reason(Controller *ctld, const QueueEntry *entry)
{
    const Reason *reason = throttle(entry->record);
    if (!reason && entry->assoc->rule_count)
        reason = limits_before_selection(ctld->limits, entry);
    return reason ? reason : licenses(ctld, entry->record->resolved);
}

bool entry_is_never_blocked_early(const QueueEntry *entry)
{
    const JobRecord *record = entry->record;
    return !(record->array && record->array->throttle) && !record->resolved->license_count &&
           !limits_count_before_selection(entry->assoc);
}

const Reason *controller_blocking_reason(Controller *ctld, const QueueEntry *entry)
{
    const Reason *reason = controller_early_blocking_reason(ctld, entry);
    return reason || !entry->assoc->rule_count ? reason : limits_on_any_nodes(ctld->limits, entry);
}

static bool switch_wait_over(const Controller *ctld, const QueueEntry *entry)
{
    const Request *request = entry->shape->request;
    int most_s = ctld->site->scheduler.max_switch_wait_s;
    int wait_s = request->switch_wait_s ? MIN(request->switch_wait_s, most_s) : most_s;
    return request->switches && ctld->now - entry->record->run.eligible >= wait_s;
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
    reservations_restrict(ctld, entry, ctld->now, MIN(limit_s, YEAR_S), up);
    nodeset_copy(available, up);
    nodeset_subtract(available, ctld->ledger->completing);
    if (allowed)
        nodeset_and(available, allowed);
    AllocQuery query = controller_alloc_query(ctld, entry);
    query.occupancy = ctld->ledger->occupancy;
    query.up = up;
    query.available = available;
    query.closed = reservations_closed_cores(ctld, entry, ctld->now, MIN(limit_s, YEAR_S));
    return query;
}

/* Nothing but the allocator's answer to the very same question is sure to be the same. */
static bool is_repeatable(const Controller *ctld, const JobShape *shape, const AllocQuery *query)
{
    return ctld->shortcuts && !query->preemptable_count && !query->counted && !query->immediate &&
           !query->closed && !shape->request->switches &&
           alloc_is_local(ctld->allocator, shape->demand) &&
           nodeset_equal(query->up, query->available);
}

static bool was_refused(const Controller *ctld, const JobShape *shape, const AllocQuery *query)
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

static AllocAnswer select_nodes(Controller *ctld, JobShape *shape, const AllocQuery *query)
{
    bool repeatable = is_repeatable(ctld, shape, query);
    AllocAnswer answer = {shape->last_refusal.verdict};
    if (!repeatable || !was_refused(ctld, shape, query))
        answer = alloc_select(ctld->allocator, query);
    if (repeatable && answer.verdict != ALLOC_PLACED) {
        if (!shape->last_refusal.available)
            shape->last_refusal.available = nodeset_dup(query->available);
        nodeset_copy(shape->last_refusal.available, query->available);
        shape->last_refusal.version = ctld->ledger->version;
        shape->last_refusal.user = query->user;
        shape->last_refusal.max_nodes = query->max_nodes;
        shape->last_refusal.verdict = answer.verdict;
    }
    return answer;
}

/* A limit that the job would break outranks the want of nodes, so it blocks nobody. */
static StartResult refused(Controller *ctld, const QueueEntry *entry, AllocVerdict verdict)
{
    const Reason *limit =
        entry->assoc->rule_count ? limits_on_estimate(ctld->limits, entry, NULL) : NULL;
    if (limit)
        return (StartResult){START_LIMITED, limit};
    if (verdict == ALLOC_BUSY)
        return (StartResult){START_BUSY, &reason_resources};
    if (verdict == ALLOC_UNAVAILABLE)
        return (StartResult){START_UNAVAILABLE,
                             entry->reservation ? &reason_reservation : &reason_nodes_unavailable};
    return (StartResult){START_SKIPPED, &reason_bad_constraints};
}

/* A job that the trace never saw run holds its place in the queue until it could start. It has no
 * run time, so it then steps aside for good. */
static bool steps_aside(Controller *ctld, JobRecord *record)
{
    if (record->run.job->outcome != JOB_PENDING)
        return false;
    JobRecord *leader = record_leader(record);
    leader->awaited_event = events_add(&ctld->events, ctld->now, EVENT_STEP_ASIDE, leader);
    return true;
}

static StartResult commit(Controller *ctld, QueueEntry *entry, const AllocAnswer *answer,
                          Starter starter, int limit_s)
{
    const Reason *limit = limits_on_placement(ctld->limits, entry, answer->placement);
    if (limit)
        return (StartResult){START_LIMITED, limit};
    if (steps_aside(ctld, entry->record))
        return (StartResult){START_LIMITED, &reason_never_ran};
    if (answer->victim_count) {
        preemption_evict(ctld->preemption, entry, answer, ctld->scratch_available);
        return (StartResult){START_PREEMPTING, &reason_resources};
    }
    job_start(ctld, entry, answer->placement, starter, limit_s);
    return (StartResult){START_DONE};
}

static StartResult start_on_pool(Controller *ctld, QueueEntry *entry, Starter starter, int limit_s)
{
    int cpus = entry->shape->needs->least.cpus;
    if (cpus > ctld->pool.free)
        return refused(ctld, entry, ALLOC_BUSY);
    NodeShare *share = &entry->record->pool_share;
    share->cpus = cpus;
    AllocAnswer answer = {.placement = &(Placement){.share_count = 1, .shares = share}};
    return commit(ctld, entry, &answer, starter, limit_s);
}

StartResult controller_try_start(Controller *ctld, QueueEntry *entry, const NodeSet *allowed,
                                 Starter starter, int limit_s)
{
    const Reason *blocking = controller_blocking_reason(ctld, entry);
    if (blocking)
        return (StartResult){blocking == &reason_licenses || blocking == &reason_array_limit
                                 ? START_SKIPPED
                                 : START_LIMITED,
                             blocking};
    if (!ctld->ledger)
        return start_on_pool(ctld, entry, starter, limit_s);
    AllocQuery query = query_now(ctld, entry, allowed, limit_s);
    query.preemptable = preemption_candidates(ctld->preemption, entry, &query.preemptable_count);
    AllocAnswer answer = select_nodes(ctld, entry->shape, &query);
    if (answer.verdict == ALLOC_NEVER && query.immediate)
        entry->record->run.refusal = answer.why;
    if (answer.verdict != ALLOC_PLACED)
        return refused(ctld, entry, answer.verdict);
    StartResult result = commit(ctld, entry, &answer, starter, limit_s);
    /* Suspended victims are out of the way at once. */
    if (result.status == START_PREEMPTING && preemption_only_suspended(ctld->preemption)) {
        query.preemptable_count = 0;
        answer = alloc_select(ctld->allocator, &query);
        if (answer.verdict == ALLOC_PLACED)
            result = commit(ctld, entry, &answer, starter, limit_s);
        preemption_resume(ctld->preemption);
    }
    return result;
}

static QueueEntry *component_entry(QueueEntry *first, const JobRecord *component)
{
    return component == first->record ? first : component->entries;
}

/* Puts the component on the ledger, so that the next one sees it there. */
static bool place_tentatively(Controller *ctld, const QueueEntry *entry, const NodeSet *allowed)
{
    if (controller_blocking_reason(ctld, entry))
        return false;
    AllocQuery query = query_now(ctld, entry, allowed, entry->limit_s);
    AllocAnswer answer = alloc_select(ctld->allocator, &query);
    if (answer.verdict != ALLOC_PLACED ||
        limits_on_placement(ctld->limits, entry, answer.placement) ||
        steps_aside(ctld, entry->record))
        return false;
    entry->record->allocated =
        (AllocatedJob){placement_dup(answer.placement), entry->assoc->partition, query.user};
    ledger_add(ctld->ledger, entry->record);
    job_count_tentatively(ctld, entry, 1);
    return true;
}

bool controller_try_start_components(Controller *ctld, QueueEntry *entry, NodeSet *const *allowed)
{
    JobRecord *first = entry->record, *failed = first;
    while (failed && place_tentatively(ctld, component_entry(entry, failed), *allowed++))
        failed = failed->next_component;
    for (JobRecord *part = first; part != failed; part = part->next_component) {
        ledger_remove(ctld->ledger, part);
        job_count_tentatively(ctld, component_entry(entry, part), -1);
    }
    for (JobRecord *part = first, *next; part != failed; part = next) {
        g_autofree Placement *placement = (Placement *)g_steal_pointer(&part->allocated.placement);
        QueueEntry *own = part == first ? entry : part->entries;
        next = part->next_component;
        if (!failed) {
            part->next_component = NULL;
            job_start(ctld, own, placement, STARTED_BY_BACKFILL, own->limit_s);
        }
    }
    return !failed;
}

static bool starts_on(Controller *ctld, QueueEntry *entry, const NodeSet *nodes)
{
    return controller_try_start(ctld, entry, nodes, STARTED_AS_RECORDED, entry->limit_s).status ==
           START_DONE;
}

bool try_start_as_recorded(Controller *ctld, JobRecord *record)
{
    QueueEntry *entry = record->entries;
    const char *nodelist = job_first_work(record->run.job)->nodelist;
    if (!entry)
        return false;
    g_autoptr(NodeSet) nodes =
        nodelist && ctld->ledger ? cluster_parse_nodes(ctld->cluster, nodelist, NULL) : NULL;
    for (QueueEntry *other = entry; nodes && other; other = other->next)
        if ((other == entry || entry_is_magnetic(other)) && starts_on(ctld, other, nodes))
            return true;
    return starts_on(ctld, entry, NULL);
}
