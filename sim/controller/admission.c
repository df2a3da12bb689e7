#include "sim/controller/admission.h"

#include "sim/controller/catalogue.h"
#include "sim/controller/dependency.h"
#include "sim/controller/lifecycle.h"
#include "sim/controller/limits.h"
#include "sim/controller/queue_entries.h"
#include "sim/controller/recorded.h"
#include "sim/controller/reservations.h"
#include "sim/controller/waiting.h"

static JobRecord *record_new(Controller *ctld, const Job *job)
{
    const ControllerOptions *options = &ctld->options;
    JobRecord *record = slab_take(&ctld->records);
    memset(record, 0, offsetof(JobRecord, reasons.first_times));
    record->phase = PHASE_INELIGIBLE;
    record->not_before = job->begin;
    record->earlier = attempt_of_work(job->earlier);
    record->submission = ctld->submissions;
    JobRun *run = &record->run;
    run->job = job;
    run->sequence = ctld->submitted++;
    run->account = job->terms->account;
    run->qos_name = job->terms->qos;
    run->state = JOB_PENDING;
    run->in_window = job->submit >= options->from && (!options->to || job->submit < options->to);
    run->limit_s = job->limit_s ? job->limit_s : UNLIMITED;
    run->eligible = run->start = run->end = TIME_NEVER;
    ctld->status.live++;
    return record;
}

/* A refused job still counts as lost work, so it needs a size even without a partition. */
static void size_by_any_partition(Controller *ctld, JobRecord *record)
{
    if (record->run.partition || !ctld->cluster->partition_count)
        return;
    const RequestShape *shape =
        catalogue_shape(ctld->catalogue, record->run.job->request, ctld->partitions[0]);
    record->run.totals = shape->needs->requested;
}

static Refusal find_refusal(Controller *ctld, JobRecord *record, int tasks)
{
    const Job *job = record->run.job;
    record->run.reservation = reservations_named(ctld, job);
    Refusal refusal = entries_create(ctld, record);
    if (refusal)
        return refusal;
    if (record->immediate && record->partition_reason)
        return REFUSED_PARTITION_CONFIG;
    const JobAssoc *assoc = first_assoc(record);
    if ((refusal = reservations_refusal(ctld, record, assoc)))
        return refusal;
    if (assoc->rule_count && record->entries && limits_deny(ctld->limits, record->entries))
        return REFUSED_ACCOUNTING_POLICY;
    if (assoc->rule_count && !(job->directives & RETRIES_SUBMISSION) &&
        limits_on_submission(record, tasks))
        return REFUSED_ACCOUNTING_POLICY;
    return job->terms->dependency ? dependencies_attach(ctld->dependencies, record) : NOT_REFUSED;
}

static void reject(Controller *ctld, JobRecord *record, Refusal refusal)
{
    size_by_any_partition(ctld, record);
    record->run.refusal = refusal;
    record->run.state = JOB_REJECTED;
    TELL(ctld, submitted, &record->run);
    job_finish(ctld, record, JOB_REJECTED);
}

static void join_array(JobRecord *record, TaskArray **array)
{
    if (!*array) {
        *array = g_new0(TaskArray, 1);
        (*array)->throttle = record->run.job->terms->array_throttle;
    }
    record->array = *array;
    record->array->live++;
}

static void accept(Controller *ctld, JobRecord *record)
{
    const Job *job = record->run.job;
    TELL(ctld, submitted, &record->run);
    dependencies_submitted(ctld->dependencies, record);
    Time give_up = job->cancel;
    if (job->terms->deadline && record->entries)
        give_up = MIN(give_up,
                      job->terms->deadline - (job->limit_s ? record->entries->planned_s : 0) + 1);
    if (give_up != TIME_NEVER)
        record->give_up_event = schedule_event(ctld, give_up, EVENT_GIVE_UP, record);
    if (job->directives & STARTS_AS_RECORDED)
        record->recorded_start_event =
            schedule_event(ctld, job_first_work(job)->start, EVENT_RECORDED_START, record);
}

/* The components stand or fall together. */
static JobRecord *admit_components(Controller *ctld, const Job *jobs, int count)
{
    JobRecord *first = NULL, **tail = &first;
    Refusal refusal = NOT_REFUSED;
    for (int i = 0; i < count; i++) {
        JobRecord *record = *tail = record_new(ctld, &jobs[i]);
        Refusal own = find_refusal(ctld, record, 1);
        refusal = refusal ? refusal : own;
        tail = &record->next_component;
    }
    for (JobRecord *record = first, *next; record; record = next) {
        next = record->next_component;
        if (refusal) {
            record->next_component = NULL;
            reject(ctld, record, refusal);
            continue;
        }
        accept(ctld, record);
        if (record != first) {
            record->phase = PHASE_FOLLOWING;
            record->first_component = first;
        }
    }
    if (refusal)
        return NULL;
    waiting_review(ctld, first, NULL);
    return first;
}

/* One job, or the tasks of an array. A task over a limit takes those after it with it. */
static JobRecord *admit_tasks(Controller *ctld, const Job *jobs, int count, bool immediate)
{
    TaskArray *array = NULL;
    JobRecord *first = NULL, *previous = NULL;
    Refusal refusal = NOT_REFUSED;
    for (int i = 0; i < count; i++) {
        JobRecord *record = record_new(ctld, &jobs[i]);
        bool array_refused = refusal == REFUSED_ACCOUNTING_POLICY;
        record->immediate = immediate;
        refusal = find_refusal(ctld, record, i ? 1 : count);
        if (refusal || array_refused) {
            reject(ctld, record, refusal = array_refused ? REFUSED_ACCOUNTING_POLICY : refusal);
            continue;
        }
        if (jobs[i].id.task != NOT_A_PART)
            join_array(record, &array);
        accept(ctld, record);
        waiting_review(ctld, record, previous);
        first = first ? first : record;
        previous = record;
    }
    return first;
}

JobRecord *admit(Controller *ctld, const Job *jobs, int count, bool immediate)
{
    const Policy *policy = ctld->options.policy;
    ctld->submissions++;
    if (policy->replays_history) {
        for (int i = 0; i < count; i++)
            recorded_submit(ctld, record_new(ctld, &jobs[i]));
        return NULL;
    }
    if (jobs->id.component != NOT_A_PART && policy->bundles_components &&
        !(jobs->directives & STARTS_AS_RECORDED))
        return admit_components(ctld, jobs, count);
    return admit_tasks(ctld, jobs, count, immediate);
}
