#include "sim/engine/tickets.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/lifecycle.h"
#include "sim/engine/reservations.h"
#include "sim/policy/policy.h"

/* A partition's objection to a job: what it waits under, and the words if it is refused. */
typedef struct {
    const Reason *reason;
    Refusal refusal;
} Objection;

static int time_limit_s(const Job *job, const Contract *contract)
{
    const Partition *partition = contract->partition;
    bool unbound = contract->qos && contract->qos->overrides_time_limit;
    if (job->limit_s && job->terms->min_limit_s && !unbound)
        return MAX(job->terms->min_limit_s,
                   MIN(job->limit_s, MIN(partition->max_time_s, contract->max_time_s)));
    if (job->limit_s)
        return job->limit_s;
    if (partition->default_time_s)
        return partition->default_time_s;
    return unbound && contract->max_time_s != UNLIMITED
               ? contract->max_time_s
               : MIN(partition->max_time_s, contract->max_time_s);
}

static bool breaks_node_limits(const Contract *contract, const Shape *shape)
{
    const Partition *partition = contract->partition;
    const Needs *needs = shape->needs;
    const Qos *qos = contract->qos;
    if (shape->refusal && needs->requested.nodes > nodeset_count(partition->nodes))
        return true;
    if (MAX(needs->requested.nodes, needs->max_nodes) > partition->max_nodes &&
        !(qos && qos->overrides_max_nodes))
        return true;
    return needs->max_nodes && needs->max_nodes < partition->min_nodes &&
           !(qos && qos->overrides_min_nodes);
}

static bool breaks_time_limit(const Ticket *ticket)
{
    const Contract *contract = ticket->contract;
    return ticket->limit_s > contract->partition->max_time_s &&
           !(contract->qos && contract->qos->overrides_time_limit);
}

static bool redefinition_ahead(const Engine *engine)
{
    for (int i = engine->site->change_count; i-- && engine->site->changes[i].time >= engine->now;)
        if (engine->site->changes[i].partition)
            return true;
    return false;
}

/* The rules of its partition that the job is let past: a set of PartitionRule. A state that
 * changes with time is history itself. */
static unsigned waived_rules(const Engine *engine, const Contract *contract)
{
    const Partition *partition = contract->partition;
    unsigned kept = partition->tightened & ~(contract->was_shut_out ? RULE_ACCESS : 0U);
    if (partition != &engine->cluster->partitions[partition->index] || redefinition_ahead(engine))
        kept |= RULE_STATE;
    return ~kept;
}

/* Without a reason, the objection refuses the job whatever EnforcePartLimits says. */
static Objection find_objection(const Engine *engine, const Ticket *ticket, unsigned waived)
{
    const Contract *contract = ticket->contract;
    const Shape *shape = ticket->shape;
    PartitionState state = waived & RULE_STATE ? PARTITION_UP : contract->partition->state;
    if (state == PARTITION_INACTIVE ||
        (state == PARTITION_DRAIN && ticket->entry->run.job->submit == engine->now))
        return (Objection){NULL, REFUSED_PARTITION_STATE};
    if (shape->refusal && !shape->demand)
        return (Objection){NULL, shape->refusal};
    if (shape->needs->over_cpu_limit)
        return (Objection){&reason_partition_config, REFUSED_TOO_MANY_CPUS};
    if (!(waived & RULE_NODES) && breaks_node_limits(contract, shape))
        return (Objection){&reason_partition_nodes, REFUSED_NODE_COUNT};
    if (!(waived & RULE_ACCESS) && !contract->admitted_to_partition)
        return (Objection){&reason_partition_config, REFUSED_PARTITION_ACCESS};
    if (shape->refusal && !ticket->entry->immediate)
        return (Objection){NULL, shape->refusal};
    if (!(waived & RULE_TIME) && breaks_time_limit(ticket))
        return (Objection){&reason_partition_time, REFUSED_TIME_LIMIT};
    if (!(waived & RULE_MEMORY) && shape->needs->over_memory_limit)
        return (Objection){&reason_memory_limit, REFUSED_MEMORY_LIMIT};
    return (Objection){state == PARTITION_DOWN ? &reason_partition_down : NULL};
}

static void describe_request(Entry *entry, const Ticket *ticket)
{
    run_set_contract(&entry->run, ticket->contract);
    entry->run.limit_s = ticket->limit_s;
    entry->run.totals = ticket->shape->needs->requested;
}

/* Under EnforcePartLimits=NO the controller keeps a job that its partition will never run. One
 * that is withdrawn for that counts as rejected. */
static bool may_wait_on_partition(const Engine *engine, const Job *job)
{
    return engine->cluster->enforce_part_limits == ENFORCE_NO &&
           (!(job->directives & WITHDRAWN_IF_UNRUNNABLE) || job->cancel != TIME_NEVER ||
            redefinition_ahead(engine));
}

static Ticket *ticket_new(Engine *engine, Entry *entry, int option)
{
    const Job *job = entry->run.job;
    const Contract *contract = entry->standing->contracts->pdata[option];
    Shape *shape = catalogue_shape(engine->catalogue, job->request, contract->partition);
    int limit_s = time_limit_s(job, contract);
    int span_s = MIN(limit_s, job->terms->min_limit_s ? job->terms->min_limit_s : YEAR_S);
    Ticket *ticket = stock_take(&engine->tickets);
    *ticket = (Ticket){entry, shape, contract, limit_s, span_s, option, entry->run.reservation};
    return ticket;
}

/* Copies the job's tickets for each reservation that attracts them. `tail` ends their list. */
static void add_magnetic_tickets(Engine *engine, const Entry *entry, Ticket **tail)
{
    for (const Ticket *own = entry->tickets; own && !own->reservation; own = own->next)
        for (guint i = 0; i < engine->reservations->len; i++) {
            if (!reservations_attract(engine, reservations_at(engine, i), own))
                continue;
            Ticket *ticket = *tail = ticket_new(engine, own->entry, own->option);
            ticket->reservation = reservations_at(engine, i);
            tail = &ticket->next;
        }
}

static Refusal issue(Engine *engine, Entry *entry, bool exempt)
{
    Objection last = {0};
    Ticket **tail = &entry->tickets;
    for (guint i = 0; i < entry->standing->contracts->len; i++) {
        Ticket *ticket = ticket_new(engine, entry, (int)i);
        Objection objection =
            find_objection(engine, ticket, exempt ? waived_rules(engine, ticket->contract) : 0);
        bool valid = !objection.reason && !objection.refusal;
        if (i == 0 || (valid && !entry->tickets))
            describe_request(entry, ticket);
        if (valid) {
            *tail = ticket;
            tail = &ticket->next;
            continue;
        }
        ticket_discard(engine, ticket);
        if (objection.reason && objection.refusal &&
            engine->cluster->enforce_part_limits == ENFORCE_ALL) {
            tickets_discard(engine, entry);
            return objection.refusal;
        }
        if (objection.reason || !last.reason)
            last = objection;
    }
    add_magnetic_tickets(engine, entry, tail);
    entry->barrier = entry->tickets ? NULL : last.reason;
    return entry->tickets || (last.reason && may_wait_on_partition(engine, entry->run.job))
               ? NOT_REFUSED
               : last.refusal;
}

Refusal tickets_issue(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    const Standing *standing = entry->standing = catalogue_standing(engine->catalogue, job->terms);
    if (standing->refusal)
        return standing->refusal;
    if (standing->unknown_license && !(job->directives & IGNORES_UNKNOWN_NAMES))
        return REFUSED_LICENSE;
    if (standing->unknown_license)
        notes_add(engine->notes, NOTE_ASSUMED,
                  "licence '%s' is not in Licenses=, so it is taken to be plentiful",
                  standing->unknown_license);
    reservations_follow(engine, entry);
    Refusal refusal = issue(engine, entry, false);
    if (entry->tickets || !(job->directives & EXEMPT_FROM_REFUSAL))
        return refusal;
    refusal = issue(engine, entry, true);
    entry->run.exempted |= entry->tickets != NULL;
    return refusal;
}

void tickets_discard(Engine *engine, Entry *entry)
{
    for (Ticket *ticket = g_steal_pointer(&entry->tickets); ticket; ticket = ticket->next)
        ticket_discard(engine, ticket);
}
