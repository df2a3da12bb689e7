#include "sim/engine/tickets.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/lifecycle.h"
#include "sim/policy/policy.h"

/* A partition's objection to a job: what it waits under, and the words if it is refused. */
typedef struct {
    const Reason *reason;
    const char *refusal;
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

/* If a job really ran in its partition with too long a limit, an administrator had raised it. */
static bool breaks_time_limit(const Engine *engine, const Ticket *ticket)
{
    const Contract *contract = ticket->contract;
    const History *history = ticket->entry->run.job->history;
    if (ticket->limit_s <= contract->partition->max_time_s ||
        (contract->qos && contract->qos->overrides_time_limit))
        return false;
    if (engine->options.what_if || !history || history->start == TIME_NEVER ||
        ticket->entry->standing->contracts->len > 1)
        return true;
    notes_add(engine->notes, NOTE_ASSUMED,
              "a job ran with a time limit above its partition's MaxTime, so it may again");
    return false;
}

/* Without a reason, the objection refuses the job whatever EnforcePartLimits says. */
static Objection find_objection(const Engine *engine, const Ticket *ticket)
{
    const Contract *contract = ticket->contract;
    const Partition *partition = contract->partition;
    const Shape *shape = ticket->shape;
    if (partition->state == PARTITION_INACTIVE ||
        (partition->state == PARTITION_DRAIN && ticket->entry->run.job->submit == engine->now))
        return (Objection){NULL, "Required partition not available (inactive or drain)"};
    if (shape->refusal && !shape->demand)
        return (Objection){NULL, shape->refusal};
    if (shape->needs->over_cpu_limit)
        return (Objection){&reason_partition_config, "More processors requested than permitted"};
    if (breaks_node_limits(contract, shape))
        return (Objection){&reason_partition_nodes, "Node count specification invalid"};
    if (!contract->admitted_to_partition)
        return (Objection){&reason_partition_config,
                           "Job's account or QOS is not permitted to use this partition"};
    if (shape->refusal && !ticket->entry->immediate)
        return (Objection){NULL, shape->refusal};
    if (breaks_time_limit(engine, ticket))
        return (Objection){&reason_partition_time,
                           "Requested time limit is invalid (missing or exceeds some limit)"};
    if (shape->needs->over_memory_limit)
        return (Objection){&reason_memory_limit, "Memory required by task is not available"};
    return (Objection){partition->state == PARTITION_DOWN ? &reason_partition_down : NULL};
}

static void describe_request(Entry *entry, const Ticket *ticket)
{
    run_set_contract(&entry->run, ticket->contract);
    entry->run.limit_s = ticket->limit_s;
    entry->run.totals = ticket->shape->needs->requested;
}

static bool redefinition_ahead(const Engine *engine)
{
    for (int i = engine->site->change_count; i-- && engine->site->changes[i].time >= engine->now;)
        if (engine->site->changes[i].partition)
            return true;
    return false;
}

/* Under EnforcePartLimits=NO the controller keeps a job that its partition will never run. A
 * replay calls that job rejected, unless its owner cancels it or the partition is redefined. */
static bool may_wait_on_partition(const Engine *engine, const Job *job)
{
    return engine->cluster->enforce_part_limits == ENFORCE_NO &&
           (!engine->replaying || job->cancel != TIME_NEVER || redefinition_ahead(engine));
}

static Ticket *ticket_new(Engine *engine, Entry *entry, int option)
{
    const Job *job = entry->run.job;
    const Contract *contract = entry->standing->contracts->pdata[option];
    Shape *shape = catalogue_shape(engine->catalogue, job->request, contract->partition);
    int limit_s = time_limit_s(job, contract);
    int span_s = MIN(limit_s, job->terms->min_limit_s ? job->terms->min_limit_s : YEAR_S);
    Ticket *ticket = stock_take(&engine->tickets);
    *ticket = (Ticket){entry, shape, contract, limit_s, span_s, option};
    return ticket;
}

const char *tickets_issue(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    const Standing *standing = entry->standing = catalogue_standing(engine->catalogue, job->terms);
    if (standing->refusal)
        return standing->refusal;
    Objection last = {0};
    Ticket **tail = &entry->tickets;
    for (guint i = 0; i < standing->contracts->len; i++) {
        Ticket *ticket = ticket_new(engine, entry, (int)i);
        Objection objection = find_objection(engine, ticket);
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
            engine->cluster->enforce_part_limits == ENFORCE_ALL)
            return objection.refusal;
        if (objection.reason || !last.reason)
            last = objection;
    }
    entry->barrier = entry->tickets ? NULL : last.reason;
    return entry->tickets || (last.reason && may_wait_on_partition(engine, job)) ? NULL
                                                                                 : last.refusal;
}
