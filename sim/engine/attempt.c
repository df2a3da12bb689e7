#include "sim/engine/attempt.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/lifecycle.h"
#include "sim/engine/reserved.h"
#include "sim/policy/limits.h"
#include "sim/policy/preemption.h"

static const Reason *throttle(const Entry *entry)
{
    const TaskArray *array = entry->array;
    return array && array->throttle && array->running >= array->throttle ? &reason_array_limit
                                                                         : NULL;
}

static const Reason *licenses(const Engine *engine, const Standing *standing)
{
    for (int i = 0; i < standing->license_count; i++) {
        const LicenseUse *use = &standing->licenses[i];
        if (engine->licenses_in_use[use->index] + use->count >
            engine->site->licenses[use->index].count)
            return &reason_licenses;
    }
    return NULL;
}

const Reason *attempt_early_obstacle(Engine *engine, const Ticket *ticket)
{
    const Reason *reason = throttle(ticket->entry);
    if (!reason && ticket->contract->rule_count)
        reason = limits_before_selection(engine->limits, ticket);
    return reason ? reason : licenses(engine, ticket->entry->standing);
}

bool attempt_is_unhindered(const Ticket *ticket)
{
    const Entry *entry = ticket->entry;
    return !(entry->array && entry->array->throttle) && !entry->standing->license_count &&
           !limits_count_before_selection(ticket->contract);
}

const Reason *attempt_obstacle(Engine *engine, const Ticket *ticket)
{
    const Reason *reason = attempt_early_obstacle(engine, ticket);
    return reason || !ticket->contract->rule_count ? reason
                                                   : limits_on_any_nodes(engine->limits, ticket);
}

static bool switch_wait_over(const Engine *engine, const Ticket *ticket)
{
    const Request *request = ticket->shape->request;
    int most_s = engine->site->scheduler.max_switch_wait_s;
    int wait_s = request->switch_wait_s ? MIN(request->switch_wait_s, most_s) : most_s;
    return request->switches && engine->now - ticket->entry->run.eligible >= wait_s;
}

/* The ceiling and floor that the partition and limits put on a job's number of nodes. */
static void bound_nodes(const Ticket *ticket, AllocQuery *query)
{
    const Contract *contract = ticket->contract;
    const Needs *needs = ticket->shape->needs;
    const Qos *qos = contract->qos;
    query->max_nodes = contract->max_nodes;
    if (!qos || !qos->overrides_max_nodes)
        query->max_nodes = MIN(query->max_nodes, contract->partition->max_nodes);
    query->min_nodes = qos && qos->overrides_min_nodes ? 0 : contract->partition->min_nodes;
    bool outside = needs->requested.nodes > query->max_nodes ||
                   (needs->max_nodes && needs->max_nodes < query->min_nodes);
    if (outside && ticket->entry->run.job->directives & EXEMPT_FROM_REFUSAL) {
        query->max_nodes = MAX(query->max_nodes, needs->requested.nodes);
        query->min_nodes = MIN(query->min_nodes, needs->requested.nodes);
    }
}

AllocQuery attempt_query(const Engine *engine, const Ticket *ticket)
{
    AllocQuery query = {.demand = ticket->shape->demand,
                        .user = ticket->contract->user,
                        .switch_wait_over = switch_wait_over(engine, ticket)};
    bound_nodes(ticket, &query);
    query.immediate = ticket->entry->immediate;
    query.counted = limits_counted_nodes(ticket->contract);
    return query;
}

static AllocQuery query_now(Engine *engine, const Ticket *ticket, const NodeSet *allowed,
                            int limit_s)
{
    NodeSet *up = engine->scratch_up, *available = engine->scratch_available;
    nodeset_copy(up, ticket->shape->partition->nodes);
    nodeset_and(up, engine->up);
    reservations_restrict(engine, ticket, engine->now, MIN(limit_s, YEAR_S), up);
    nodeset_copy(available, up);
    nodeset_subtract(available, engine->ledger->completing);
    if (allowed)
        nodeset_and(available, allowed);
    AllocQuery query = attempt_query(engine, ticket);
    query.occupancy = engine->ledger->occupancy;
    query.up = up;
    query.available = available;
    query.closed = reservations_closed_cores(engine, ticket, engine->now, MIN(limit_s, YEAR_S));
    return query;
}

/* Nothing but the allocator's answer to the very same question is sure to be the same. */
static bool is_repeatable(const Engine *engine, const Shape *shape, const AllocQuery *query)
{
    return engine->shortcuts && !query->preemptable_count && !query->counted && !query->immediate &&
           !query->closed && !shape->request->switches &&
           alloc_is_local(engine->allocator, shape->demand) &&
           nodeset_equal(query->up, query->available);
}

static bool was_refused(const Engine *engine, const Shape *shape, const AllocQuery *query)
{
    const Ledger *ledger = engine->ledger;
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

static AllocAnswer select_nodes(Engine *engine, Shape *shape, const AllocQuery *query)
{
    bool repeatable = is_repeatable(engine, shape, query);
    AllocAnswer answer = {shape->last_refusal.verdict};
    if (!repeatable || !was_refused(engine, shape, query))
        answer = alloc_select(engine->allocator, query);
    if (repeatable && answer.verdict != ALLOC_PLACED) {
        if (!shape->last_refusal.available)
            shape->last_refusal.available = nodeset_dup(query->available);
        nodeset_copy(shape->last_refusal.available, query->available);
        shape->last_refusal.version = engine->ledger->version;
        shape->last_refusal.user = query->user;
        shape->last_refusal.max_nodes = query->max_nodes;
        shape->last_refusal.verdict = answer.verdict;
    }
    return answer;
}

/* A limit that the job would break outranks the want of nodes, so it blocks nobody. */
static Attempt refused(Engine *engine, const Ticket *ticket, AllocVerdict verdict)
{
    const Reason *limit =
        ticket->contract->rule_count ? limits_on_estimate(engine->limits, ticket, NULL) : NULL;
    if (limit)
        return (Attempt){ATTEMPT_LIMITED, limit};
    if (verdict == ALLOC_BUSY)
        return (Attempt){ATTEMPT_BUSY, &reason_resources};
    if (verdict == ALLOC_UNAVAILABLE)
        return (Attempt){ATTEMPT_UNAVAILABLE,
                         ticket->reservation ? &reason_reservation : &reason_nodes_unavailable};
    return (Attempt){ATTEMPT_SKIPPED, &reason_bad_constraints};
}

/* A job that the trace never saw run holds its place in the queue until it could start. It has no
 * run time, so it then steps aside for good. */
static bool steps_aside(Engine *engine, Entry *entry)
{
    if (entry->run.job->outcome != JOB_PENDING)
        return false;
    Entry *leader = entry_leader(entry);
    leader->awaited_event = events_add(&engine->events, engine->now, EVENT_STEP_ASIDE, leader);
    return true;
}

static Attempt commit(Engine *engine, Ticket *ticket, const AllocAnswer *answer, Starter starter,
                      int limit_s)
{
    const Reason *limit = limits_on_placement(engine->limits, ticket, answer->placement);
    if (limit)
        return (Attempt){ATTEMPT_LIMITED, limit};
    if (steps_aside(engine, ticket->entry))
        return (Attempt){ATTEMPT_LIMITED, &reason_never_ran};
    if (answer->victim_count) {
        preemption_evict(engine->preemption, ticket, answer, engine->scratch_available);
        return (Attempt){ATTEMPT_PREEMPTING, &reason_resources};
    }
    job_start(engine, ticket, answer->placement, starter, limit_s);
    return (Attempt){ATTEMPT_STARTED};
}

static Attempt start_on_pool(Engine *engine, Ticket *ticket, Starter starter, int limit_s)
{
    int cpus = ticket->shape->needs->least.cpus;
    if (cpus > engine->pool.free)
        return refused(engine, ticket, ALLOC_BUSY);
    NodeShare *share = &ticket->entry->pool_share;
    share->cpus = cpus;
    AllocAnswer answer = {.placement = &(Placement){.share_count = 1, .shares = share}};
    return commit(engine, ticket, &answer, starter, limit_s);
}

Attempt attempt_start(Engine *engine, Ticket *ticket, const NodeSet *allowed, Starter starter,
                      int limit_s)
{
    const Reason *obstacle = attempt_obstacle(engine, ticket);
    if (obstacle)
        return (Attempt){obstacle == &reason_licenses || obstacle == &reason_array_limit
                             ? ATTEMPT_SKIPPED
                             : ATTEMPT_LIMITED,
                         obstacle};
    if (!engine->ledger)
        return start_on_pool(engine, ticket, starter, limit_s);
    AllocQuery query = query_now(engine, ticket, allowed, limit_s);
    query.preemptable = preemption_candidates(engine->preemption, ticket, &query.preemptable_count);
    AllocAnswer answer = select_nodes(engine, ticket->shape, &query);
    if (answer.verdict == ALLOC_NEVER && query.immediate)
        ticket->entry->run.refusal = answer.why;
    if (answer.verdict != ALLOC_PLACED)
        return refused(engine, ticket, answer.verdict);
    Attempt attempt = commit(engine, ticket, &answer, starter, limit_s);
    /* Suspended victims are out of the way at once. */
    if (attempt.result == ATTEMPT_PREEMPTING && preemption_only_suspended(engine->preemption)) {
        query.preemptable_count = 0;
        answer = alloc_select(engine->allocator, &query);
        if (answer.verdict == ALLOC_PLACED)
            attempt = commit(engine, ticket, &answer, starter, limit_s);
        preemption_resume(engine->preemption);
    }
    return attempt;
}

static Ticket *component_ticket(Ticket *first, const Entry *component)
{
    return component == first->entry ? first : component->tickets;
}

/* Puts the component on the ledger, so that the next one sees it there. */
static bool pencil_in(Engine *engine, const Ticket *ticket, const NodeSet *allowed)
{
    if (attempt_obstacle(engine, ticket))
        return false;
    AllocQuery query = query_now(engine, ticket, allowed, ticket->limit_s);
    AllocAnswer answer = alloc_select(engine->allocator, &query);
    if (answer.verdict != ALLOC_PLACED ||
        limits_on_placement(engine->limits, ticket, answer.placement) ||
        steps_aside(engine, ticket->entry))
        return false;
    ticket->entry->tenant =
        (AllocatedJob){placement_dup(answer.placement), ticket->contract->partition, query.user};
    ledger_add(engine->ledger, ticket->entry);
    job_pencil_use(engine, ticket, 1);
    return true;
}

bool attempt_start_components(Engine *engine, Ticket *ticket, NodeSet *const *allowed)
{
    Entry *first = ticket->entry, *failed = first;
    while (failed && pencil_in(engine, component_ticket(ticket, failed), *allowed++))
        failed = failed->next_component;
    for (Entry *part = first; part != failed; part = part->next_component) {
        ledger_remove(engine->ledger, part);
        job_pencil_use(engine, component_ticket(ticket, part), -1);
    }
    for (Entry *part = first, *next; part != failed; part = next) {
        g_autofree Placement *placement = (Placement *)g_steal_pointer(&part->tenant.placement);
        Ticket *own = part == first ? ticket : part->tickets;
        next = part->next_component;
        if (!failed) {
            part->next_component = NULL;
            job_start(engine, own, placement, STARTED_BY_BACKFILL, own->limit_s);
        }
    }
    return !failed;
}

static bool starts_on(Engine *engine, Ticket *ticket, const NodeSet *nodes)
{
    return attempt_start(engine, ticket, nodes, STARTED_AS_RECORDED, ticket->limit_s).result ==
           ATTEMPT_STARTED;
}

bool attempt_start_as_recorded(Engine *engine, Entry *entry)
{
    Ticket *ticket = entry->tickets;
    const char *nodelist = job_first_work(entry->run.job)->nodelist;
    if (!ticket)
        return false;
    g_autoptr(NodeSet) nodes =
        nodelist && engine->ledger ? cluster_parse_nodes(engine->cluster, nodelist, NULL) : NULL;
    for (Ticket *other = ticket; nodes && other; other = other->next)
        if ((other == ticket || ticket_is_magnetic(other)) && starts_on(engine, other, nodes))
            return true;
    return starts_on(engine, ticket, NULL);
}
