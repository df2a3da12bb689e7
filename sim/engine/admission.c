#include "sim/engine/admission.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/dependency.h"
#include "sim/engine/lifecycle.h"
#include "sim/engine/recorded.h"
#include "sim/engine/reservations.h"
#include "sim/engine/tickets.h"
#include "sim/engine/waiting.h"
#include "sim/policy/limits.h"
#include "sim/policy/policy.h"

static Entry *entry_new(Engine *engine, const Job *job)
{
    const EngineOptions *options = &engine->options;
    Entry *entry = stock_take(&engine->entries);
    memset(entry, 0, offsetof(Entry, reasons.first_times));
    entry->phase = PHASE_OUTSIDE;
    entry->not_before = job->begin;
    entry->earlier = attempt_of_work(job->earlier);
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

static Refusal find_refusal(Engine *engine, Entry *entry, int tasks)
{
    const Job *job = entry->run.job;
    entry->run.reservation = reservations_named(engine, job);
    Refusal refusal = tickets_issue(engine, entry);
    if (refusal)
        return refusal;
    if (entry->immediate && entry->barrier)
        return REFUSED_PARTITION_CONFIG;
    const Contract *contract = first_contract(entry);
    if ((refusal = reservations_refusal(engine, entry, contract)))
        return refusal;
    if (contract->rule_count && entry->tickets && limits_deny(engine->limits, entry->tickets))
        return REFUSED_ACCOUNTING_POLICY;
    if (contract->rule_count && !(job->directives & RETRIES_SUBMISSION) &&
        limits_on_submission(entry, tasks))
        return REFUSED_ACCOUNTING_POLICY;
    return job->terms->dependency ? dependencies_attach(engine->dependencies, entry) : NOT_REFUSED;
}

static void reject(Engine *engine, Entry *entry, Refusal refusal)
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
    if (job->directives & STARTS_AS_RECORDED)
        entry->recorded_start_event =
            events_add(&engine->events, MAX(engine->now, job_first_work(job)->start),
                       EVENT_RECORDED_START, entry);
}

/* The components stand or fall together. */
static Entry *admit_components(Engine *engine, const Job *jobs, int count)
{
    Entry *first = NULL, **tail = &first;
    Refusal refusal = NOT_REFUSED;
    for (int i = 0; i < count; i++) {
        Entry *entry = *tail = entry_new(engine, &jobs[i]);
        Refusal own = find_refusal(engine, entry, 1);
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

/* One job, or the tasks of an array. A task over a limit takes those after it with it. */
static Entry *admit_tasks(Engine *engine, const Job *jobs, int count, bool immediate)
{
    TaskArray *array = NULL;
    Entry *first = NULL, *previous = NULL;
    Refusal refusal = NOT_REFUSED;
    for (int i = 0; i < count; i++) {
        Entry *entry = entry_new(engine, &jobs[i]);
        bool array_refused = refusal == REFUSED_ACCOUNTING_POLICY;
        entry->immediate = immediate;
        refusal = find_refusal(engine, entry, i ? 1 : count);
        if (refusal || array_refused) {
            reject(engine, entry, refusal = array_refused ? REFUSED_ACCOUNTING_POLICY : refusal);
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

Entry *admit(Engine *engine, const Job *jobs, int count, bool immediate)
{
    const Policy *policy = engine->options.policy;
    engine->submissions++;
    if (policy->replays_history) {
        for (int i = 0; i < count; i++)
            recorded_submit(engine, entry_new(engine, &jobs[i]));
        return NULL;
    }
    if (jobs->id.component != NOT_A_PART && policy->is_slurm &&
        !(jobs->directives & STARTS_AS_RECORDED))
        return admit_components(engine, jobs, count);
    return admit_tasks(engine, jobs, count, immediate);
}
