#include "sim/controller/preemption.h"

#include "sim/controller/associations.h"
#include "sim/controller/lifecycle.h"
#include "sim/controller/priority.h"

struct Preemption {
    Controller *ctld;
    const PreemptSettings *settings;
    bool enabled, only_suspended;
    bool *qos_preempts; /* by preemptor, then by victim */
    GPtrArray *suspended;
    NodeUse **cleared; /* by node, for preemption_clear_node */
    /* The last answer of preemption_candidates, and what it was for. */
    GPtrArray *candidates;
    struct {
        const Partition *partition;
        const Qos *qos;
        uint64_t version;
        Time time;
    } listed_for;
};

Preemption *preemption_open(Controller *ctld)
{
    const Accounts *accounts = &ctld->site->accounts;
    const PreemptSettings *settings = &ctld->site->preempt;
    int count = accounts->qos_count;
    Preemption *preemption = g_new(Preemption, 1);
    *preemption = (Preemption){
        .ctld = ctld,
        .settings = settings,
        .enabled =
            settings->type != PREEMPT_TYPE_NONE && ctld->ledger && ctld->options.policy->preempts,
        .qos_preempts = g_new(bool, (size_t)count *count),
        .suspended = g_ptr_array_new(),
        .cleared = g_new0(NodeUse *, ctld->cluster->node_count),
        .candidates = g_ptr_array_new(),
    };
    for (int i = 0; i < count * count; i++)
        preemption->qos_preempts[i] =
            names_include(accounts->qos[i / count].preempts, accounts->qos[i % count].name);
    return preemption;
}

void preemption_close(Preemption *preemption)
{
    g_ptr_array_unref(preemption->candidates);
    g_ptr_array_unref(preemption->suspended);
    for (int node = 0; node < preemption->ctld->cluster->node_count; node++)
        g_clear_pointer(&preemption->cleared[node], node_use_free);
    g_free(preemption->cleared);
    g_free(preemption->qos_preempts);
    g_free(preemption);
}

PreemptMode preemption_mode(const Site *site, const JobAssoc *assoc)
{
    if (site->preempt.type == PREEMPT_TYPE_NONE)
        return PREEMPT_OFF;
    PreemptMode own = site->preempt.type == PREEMPT_TYPE_PARTITION ? assoc->partition->preempt_mode
                      : assoc->qos                                 ? assoc->qos->preempt_mode
                                                                   : PREEMPT_INHERIT;
    return own == PREEMPT_INHERIT ? site->preempt.mode : own;
}

static bool qos_may_preempt(const Preemption *preemption, const JobAssoc *preemptor,
                            uint32_t preemptor_priority, const JobAssoc *victim,
                            uint32_t victim_priority)
{
    const Accounts *accounts = &preemption->ctld->site->accounts;
    if (!preemptor->qos || !victim->qos)
        return false;
    if (preemptor->qos == victim->qos)
        return preemption->settings->within && preemptor_priority > victim_priority;
    return preemption->qos_preempts[(preemptor->qos - accounts->qos) * accounts->qos_count +
                                    (victim->qos - accounts->qos)] &&
           (!preemption->settings->by_priority || preemptor_priority > victim_priority);
}

bool preemption_orders(const Controller *ctld, const QueueEntry *first, const QueueEntry *second)
{
    return qos_may_preempt(ctld->preemption, first->assoc, first->priority, second->assoc,
                           second->priority);
}

/* PreemptExemptTime does not guard against suspension. */
static bool is_exempt(const Preemption *preemption, const JobRecord *victim)
{
    const Qos *qos = victim->assoc->qos;
    int exempt_s = qos && qos->preempt_exempt_time_s > 0 ? qos->preempt_exempt_time_s
                                                         : preemption->settings->exempt_time_s;
    return !victim->allocated.suspends &&
           preemption->ctld->clock.now < victim->run.start + exempt_s;
}

bool preemption_allows(const Controller *ctld, const QueueEntry *entry, const JobRecord *victim)
{
    const Preemption *preemption = ctld->preemption;
    if (!preemption->enabled || victim->phase == PHASE_COMPLETING ||
        (victim->phase == PHASE_SUSPENDED && victim->allocated.suspends))
        return false;
    bool outranks =
        preemption->settings->type == PREEMPT_TYPE_QOS
            ? qos_may_preempt(preemption, entry->assoc, entry->priority, victim->assoc,
                              victim->run.priority)
            : entry->assoc->partition->priority_tier > victim->assoc->partition->priority_tier &&
                  (!preemption->settings->by_priority || entry->priority >= victim->run.priority);
    return outranks && preemption_mode(preemption->ctld->site, victim->assoc) != PREEMPT_OFF &&
           !is_exempt(preemption, victim);
}

static JobRecord *record_of(const AllocatedJob *allocated)
{
    return (JobRecord *)(void *)((char *)allocated - offsetof(JobRecord, allocated));
}

/* The least important first and, of equals, those on the fewest nodes. */
static int64_t worth(const Controller *ctld, const JobRecord *record)
{
    const PreemptSettings *settings = &ctld->site->preempt;
    const JobAssoc *assoc = record->assoc;
    if (settings->youngest_first)
        return -record->run.start;
    int64_t importance = settings->type == PREEMPT_TYPE_QOS
                             ? MIN(qos_priority(ctld, assoc->qos), UINT16_MAX)
                             : assoc->partition->priority_tier;
    return importance << 32 | record->run.totals.nodes;
}

static int cheapest_first(const void *a, const void *b, void *ctld)
{
    const JobRecord *first = record_of(*(AllocatedJob *const *)a),
                    *second = record_of(*(AllocatedJob *const *)b);
    int64_t difference = worth(ctld, first) - worth(ctld, second);
    return difference ? (difference > 0) - (difference < 0)
                      : first->run.sequence - second->run.sequence;
}

static bool outranks_nobody(const Preemption *preemption, const JobAssoc *assoc)
{
    const Controller *ctld = preemption->ctld;
    if (preemption->settings->type == PREEMPT_TYPE_QOS)
        return !assoc->qos || (!assoc->qos->preempts[0] && !preemption->settings->within);
    for (int i = 0; i < ctld->cluster->partition_count; i++)
        if (ctld->partitions[i]->priority_tier < assoc->partition->priority_tier)
            return false;
    return true;
}

static bool is_listed(Preemption *preemption, const JobAssoc *assoc)
{
    const Controller *ctld = preemption->ctld;
    bool same = preemption->listed_for.partition == assoc->partition &&
                preemption->listed_for.qos == assoc->qos &&
                preemption->listed_for.version == ctld->ledger->version &&
                preemption->listed_for.time == ctld->clock.now;
    preemption->listed_for.partition = assoc->partition;
    preemption->listed_for.qos = assoc->qos;
    preemption->listed_for.version = ctld->ledger->version;
    preemption->listed_for.time = ctld->clock.now;
    return same && ctld->status.shortcuts && !preemption->settings->within &&
           !preemption->settings->by_priority;
}

const AllocatedJob *const *preemption_candidates(Preemption *preemption, const QueueEntry *entry,
                                                 int *count)
{
    GPtrArray *candidates = preemption->candidates;
    *count = 0;
    if (!preemption->enabled || outranks_nobody(preemption, entry->assoc))
        return NULL;
    if (!is_listed(preemption, entry->assoc)) {
        const GArray *jobs = preemption->ctld->ledger->jobs;
        g_ptr_array_set_size(candidates, 0);
        for (guint i = 0; i < jobs->len; i++) {
            const LedgerJob *job = &g_array_index(jobs, LedgerJob, i);
            if (job_is_on(job, entry->assoc->partition->nodes) &&
                preemption_allows(preemption->ctld, entry, job->record))
                g_ptr_array_add(candidates, &job->record->allocated);
        }
        g_ptr_array_sort_with_data(candidates, cheapest_first, preemption->ctld);
    }
    *count = (int)candidates->len;
    return (const AllocatedJob *const *)candidates->pdata;
}

bool preemption_has_candidates(const Controller *ctld, const QueueEntry *entry)
{
    int count = 0;
    preemption_candidates(ctld->preemption, entry, &count);
    return count > 0;
}

/* A victim that is only suspended keeps its memory and GRES. */
const NodeUse *preemption_clear_node(const Controller *ctld, const QueueEntry *entry, int node,
                                     EndKey cutoff)
{
    const NodeUse *use = ledger_future_by(ctld->ledger, node, cutoff);
    const GArray *jobs = ctld->ledger->nodes[node].jobs;
    NodeUse **cleared = &ctld->preemption->cleared[node];
    for (guint i = ledger_jobs_ended_by(ctld->ledger, node, cutoff); i < jobs->len; i++) {
        const JobOnNode *job = &g_array_index(jobs, JobOnNode, i);
        if (!preemption_allows(ctld, entry, job->record))
            continue;
        if (!*cleared)
            *cleared = node_use_new(ctld->cluster, node);
        if (use != *cleared)
            node_use_copy(*cleared, use);
        AllocatedJob allocated = job->record->allocated;
        node_use_remove(*cleared, &allocated, job->share);
        allocated.suspended = true;
        if (allocated.suspends)
            node_use_add(*cleared, &allocated, job->share);
        use = *cleared;
    }
    return use;
}

/* Returns when the victim's resources will be free. */
static Time end_victim(Controller *ctld, JobRecord *victim)
{
    const JobAssoc *assoc = victim->assoc;
    int grace_s = ctld->site->preempt.type == PREEMPT_TYPE_QOS ? assoc->qos->grace_time_s
                                                               : assoc->partition->grace_time_s;
    if (!victim->being_preempted && ctld->clock.now + grace_s < victim->real_end) {
        victim->to_requeue = preemption_mode(ctld->site, assoc) == PREEMPT_REQUEUE &&
                             job_is_requeueable(ctld, victim);
        job_end_by(ctld, victim, ctld->clock.now + grace_s, JOB_PREEMPTED);
    }
    victim->being_preempted = true;
    return victim->real_end + ctld->site->scheduler.release_delay_s;
}

void preemption_evict(Preemption *preemption, QueueEntry *entry, const AllocAnswer *answer,
                      const NodeSet *available)
{
    Controller *ctld = preemption->ctld;
    JobRecord *preemptor = entry->record;
    preemption->only_suspended = false;
    if (ctld->clock.now < preemptor->preempts_until)
        return;
    g_autofree const JobRun **victims = g_new(const JobRun *, answer->victim_count);
    for (int i = 0; i < answer->victim_count; i++)
        victims[i] = &record_of(answer->victims[i])->run;
    TELL(ctld, preempting, &preemptor->run, available, victims, answer->victim_count);
    preemption->only_suspended = true;
    for (int i = 0; i < answer->victim_count; i++) {
        JobRecord *victim = (JobRecord *)victims[i];
        if (victim->allocated.suspends) {
            job_suspend(ctld, victim);
            g_ptr_array_add(preemption->suspended, victim);
        } else {
            preemptor->preempts_until = MAX(preemptor->preempts_until, end_victim(ctld, victim));
            preemption->only_suspended = false;
        }
    }
}

bool preemption_only_suspended(const Preemption *preemption)
{
    return preemption->only_suspended;
}

static bool cores_are_taken(const Ledger *ledger, const JobRecord *record)
{
    const Placement *placement = record->allocated.placement;
    for (const NodeShare *share = placement->shares;
         share < placement->shares + placement->share_count; share++) {
        const GArray *jobs = ledger->nodes[share->node].jobs;
        for (guint i = 0; i < jobs->len; i++) {
            const JobOnNode *other = &g_array_index(jobs, JobOnNode, i);
            bool excludes =
                placement->whole_nodes || other->record->allocated.placement->whole_nodes;
            if (!other->record->allocated.suspended &&
                (excludes || coreset_overlaps(&share->cores, &other->share->cores)))
                return true;
        }
    }
    return false;
}

void preemption_resume(Preemption *preemption)
{
    for (guint i = 0; i < preemption->suspended->len;) {
        JobRecord *record = preemption->suspended->pdata[i];
        if (cores_are_taken(preemption->ctld->ledger, record))
            i++;
        else
            job_resume(preemption->ctld, g_ptr_array_remove_index(preemption->suspended, i));
    }
}

void preemption_forget(Preemption *preemption, JobRecord *record)
{
    g_ptr_array_remove(preemption->suspended, record);
}
