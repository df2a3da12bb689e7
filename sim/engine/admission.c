#include "sim/engine/admission.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/dependency.h"
#include "sim/engine/lifecycle.h"
#include "sim/engine/recorded.h"
#include "sim/engine/reservations.h"
#include "sim/engine/waiting.h"
#include "sim/policy/limits.h"
#include "sim/policy/policy.h"

static const char over_limit[] =
    "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";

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

/* A job that really ran in its partition with too long a limit had it raised by an administrator.
 */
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

const char *admission_issue_tickets(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    const Standing *standing = entry->standing = catalogue_standing(engine->catalogue, job->terms);
    if (standing->refusal)
        return standing->refusal;
    Objection last = {0};
    Ticket **tail = &entry->tickets;
    for (guint i = 0; i < standing->contracts->len; i++) {
        const Contract *contract = standing->contracts->pdata[i];
        Ticket *ticket = stock_take(&engine->tickets);
        *ticket =
            (Ticket){entry, catalogue_shape(engine->catalogue, job->request, contract->partition),
                     contract, time_limit_s(job, contract), .option = (int)i};
        ticket->span_s =
            MIN(ticket->limit_s, job->terms->min_limit_s ? job->terms->min_limit_s : YEAR_S);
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

static Entry *entry_new(Engine *engine, const Job *job)
{
    const EngineOptions *options = &engine->options;
    Entry *entry = stock_take(&engine->entries);
    memset(entry, 0, offsetof(Entry, reasons.first_times));
    entry->phase = PHASE_OUTSIDE;
    entry->not_before = job->begin;
    entry->submission = engine->submissions;
    JobRun *run = &entry->run;
    run->job = job;
    run->sequence = engine->submitted++;
    run->account = job->terms->account;
    run->qos_name = job->terms->qos;
    run->state = JOB_PENDING;
    run->in_window = job->submit >= options->from && (!options->to || job->submit < options->to);
    run->limit_s = job->limit_s ? job->limit_s : UNLIMITED;
    run->eligible = run->start = run->end = TIME_NEVER;
    engine->live++;
    return entry;
}

/* A refused job still counts as lost work, so it needs a size even without a partition. */
static void size_by_any_partition(Engine *engine, Entry *entry)
{
    if (entry->run.partition || !engine->cluster->partition_count)
        return;
    const Shape *shape =
        catalogue_shape(engine->catalogue, entry->run.job->request, engine->partitions[0]);
    entry->run.totals = shape->needs->requested;
}

/* When the trace tells when a job became eligible, that has its dependency in it. */
static bool obeys_dependency(const Engine *engine, const Job *job)
{
    return job->terms->dependency &&
           (engine->options.what_if || !job->history || job->history->eligible == TIME_NEVER);
}

/* A job that the real controller took must not be lost because our queue is longer than its was. */
static bool waits_for_submit_limit(const Engine *engine, const Job *job)
{
    return engine->options.what_if || job->history;
}

static const char *find_refusal(Engine *engine, Entry *entry, int tasks)
{
    const Job *job = entry->run.job;
    const char *refusal = admission_issue_tickets(engine, entry);
    if (refusal)
        return refusal;
    if (entry->immediate && entry->barrier)
        return "Requested partition configuration not available now";
    const Contract *contract = first_contract(entry);
    if ((refusal = reservations_enrol(engine, entry, contract)))
        return refusal;
    if (contract->rule_count && entry->tickets && limits_deny(engine->limits, entry->tickets))
        return over_limit;
    if (contract->rule_count && !waits_for_submit_limit(engine, job) &&
        limits_on_submission(contract, tasks))
        return over_limit;
    return obeys_dependency(engine, job) ? dependencies_attach(engine->dependencies, entry) : NULL;
}

static void reject(Engine *engine, Entry *entry, const char *refusal)
{
    size_by_any_partition(engine, entry);
    entry->run.refusal = refusal;
    entry->run.state = JOB_REJECTED;
    TELL(engine, submitted, &entry->run);
    job_finish(engine, entry, JOB_REJECTED);
}

static void join_array(Entry *entry, TaskArray **array)
{
    if (!*array) {
        *array = g_new0(TaskArray, 1);
        (*array)->throttle = entry->run.job->terms->array_throttle;
    }
    entry->array = *array;
    entry->array->live++;
}

static void accept(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    TELL(engine, submitted, &entry->run);
    dependencies_submitted(engine->dependencies, entry);
    Time give_up = job->cancel;
    if (job->terms->deadline && entry->tickets)
        give_up =
            MIN(give_up, job->terms->deadline - (job->limit_s ? entry->tickets->span_s : 0) + 1);
    if (give_up != TIME_NEVER)
        entry->give_up_event =
            events_add(&engine->events, MAX(engine->now, give_up), EVENT_GIVE_UP, entry);
    if (follows_history(engine, job))
        entry->recorded_start_event = events_add(
            &engine->events, MAX(engine->now, job->history->start), EVENT_RECORDED_START, entry);
}

/* The components stand or fall together. */
static Entry *admit_components(Engine *engine, const Job *jobs, int count)
{
    Entry *first = NULL, **tail = &first;
    const char *refusal = NULL;
    for (int i = 0; i < count; i++) {
        Entry *entry = *tail = entry_new(engine, &jobs[i]);
        const char *own = find_refusal(engine, entry, 1);
        refusal = refusal ? refusal : own;
        tail = &entry->next_component;
    }
    for (Entry *entry = first, *next; entry; entry = next) {
        next = entry->next_component;
        if (refusal) {
            entry->next_component = NULL;
            reject(engine, entry, refusal);
            continue;
        }
        accept(engine, entry);
        if (entry != first) {
            entry->phase = PHASE_FOLLOWING;
            entry->first_component = first;
        }
    }
    if (refusal)
        return NULL;
    waiting_review(engine, first, NULL);
    return first;
}

Entry *admit(Engine *engine, const Job *jobs, int count, bool immediate)
{
    const Policy *policy = engine->options.policy;
    engine->submissions++;
    if (policy->replays_history) {
        for (int i = 0; i < count; i++)
            recorded_submit(engine, entry_new(engine, &jobs[i]));
        return NULL;
    }
    if (jobs->id.component != NOT_A_PART && policy->is_slurm && !follows_history(engine, jobs))
        return admit_components(engine, jobs, count);

    TaskArray *array = NULL;
    Entry *first = NULL, *previous = NULL;
    const char *refusal = NULL;
    for (int i = 0; i < count; i++) {
        Entry *entry = entry_new(engine, &jobs[i]);
        bool array_refused = refusal == over_limit;
        entry->immediate = immediate;
        refusal = find_refusal(engine, entry, i ? 1 : count);
        if (refusal || array_refused) {
            reject(engine, entry, refusal = array_refused ? over_limit : refusal);
            continue;
        }
        if (jobs[i].id.task != NOT_A_PART)
            join_array(entry, &array);
        accept(engine, entry);
        waiting_review(engine, entry, previous);
        first = first ? first : entry;
        previous = entry;
    }
    return first;
}
