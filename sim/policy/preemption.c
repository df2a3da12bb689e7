#include "sim/policy/preemption.h"

#include "sim/engine/contracts.h"
#include "sim/engine/lifecycle.h"
#include "sim/policy/policy.h"
#include "sim/policy/priority.h"

struct Preemption {
    Engine *engine;
    const PreemptSettings *settings;
    bool enabled, only_suspended;
    bool *qos_preempts; /* by preemptor, then by victim */
    GPtrArray *suspended;
    /* The last answer of preemption_candidates, and what it was for. */
    GPtrArray *candidates;
    struct {
        const Partition *partition;
        const Qos *qos;
        uint64_t version;
        Time time;
    } listed_for;
};

Preemption *preemption_open(Engine *engine)
{
    const Accounts *accounts = &engine->site->accounts;
    const PreemptSettings *settings = &engine->site->preempt;
    int count = accounts->qos_count;
    Preemption *preemption = g_new(Preemption, 1);
    *preemption = (Preemption){
        .engine = engine,
        .settings = settings,
        .enabled = settings->type != PREEMPT_TYPE_NONE && engine->ledger &&
                   engine->options.policy->is_slurm,
        .qos_preempts = g_new(bool, (size_t)count *count),
        .suspended = g_ptr_array_new(),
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
    g_free(preemption->qos_preempts);
    g_free(preemption);
}

PreemptMode preemption_mode(const Site *site, const Contract *contract)
{
    if (site->preempt.type == PREEMPT_TYPE_NONE)
        return PREEMPT_OFF;
    PreemptMode own = site->preempt.type == PREEMPT_TYPE_PARTITION
                          ? contract->partition->preempt_mode
                      : contract->qos ? contract->qos->preempt_mode
                                      : PREEMPT_INHERIT;
    return own == PREEMPT_INHERIT ? site->preempt.mode : own;
}

bool qos_may_preempt(const Preemption *preemption, const Contract *preemptor,
                     uint32_t preemptor_priority, const Contract *victim, uint32_t victim_priority)
{
    const Accounts *accounts = &preemption->engine->site->accounts;
    if (!preemptor->qos || !victim->qos)
        return false;
    if (preemptor->qos == victim->qos)
        return preemption->settings->within && preemptor_priority > victim_priority;
    return preemption->qos_preempts[(preemptor->qos - accounts->qos) * accounts->qos_count +
                                    (victim->qos - accounts->qos)] &&
           (!preemption->settings->by_priority || preemptor_priority > victim_priority);
}

/* PreemptExemptTime does not guard against suspension. */
static bool is_exempt(const Preemption *preemption, const Entry *victim)
{
    const Qos *qos = victim->contract->qos;
    int exempt_s = qos && qos->preempt_exempt_time_s > 0 ? qos->preempt_exempt_time_s
                                                         : preemption->settings->exempt_time_s;
    return !victim->tenant.suspends && preemption->engine->now < victim->run.start + exempt_s;
}

bool preemption_allows(const Preemption *preemption, const Ticket *ticket, const Entry *victim)
{
    if (!preemption->enabled || victim->phase == PHASE_COMPLETING ||
        (victim->phase == PHASE_SUSPENDED && victim->tenant.suspends))
        return false;
    bool outranks =
        preemption->settings->type == PREEMPT_TYPE_QOS
            ? qos_may_preempt(preemption, ticket->contract, ticket->priority, victim->contract,
                              victim->run.priority)
            : ticket->contract->partition->priority_tier >
                      victim->contract->partition->priority_tier &&
                  (!preemption->settings->by_priority || ticket->priority >= victim->run.priority);
    return outranks && preemption_mode(preemption->engine->site, victim->contract) != PREEMPT_OFF &&
           !is_exempt(preemption, victim);
}

static Entry *entry_of(const AllocatedJob *tenant)
{
    return (Entry *)(void *)((char *)tenant - offsetof(Entry, tenant));
}

/* The least important first and, of equals, those on the fewest nodes. */
static int64_t worth(const Engine *engine, const Entry *entry)
{
    const PreemptSettings *settings = &engine->site->preempt;
    const Contract *contract = entry->contract;
    if (settings->youngest_first)
        return -entry->run.start;
    int64_t standing = settings->type == PREEMPT_TYPE_QOS
                           ? MIN(qos_priority(engine, contract->qos), UINT16_MAX)
                           : contract->partition->priority_tier;
    return standing << 32 | entry->run.totals.nodes;
}

static int cheapest_first(const void *a, const void *b, void *engine)
{
    const Entry *first = entry_of(*(AllocatedJob *const *)a),
                *second = entry_of(*(AllocatedJob *const *)b);
    int64_t difference = worth(engine, first) - worth(engine, second);
    return difference ? (difference > 0) - (difference < 0)
                      : first->run.sequence - second->run.sequence;
}

static bool outranks_nobody(const Preemption *preemption, const Contract *contract)
{
    const Engine *engine = preemption->engine;
    if (preemption->settings->type == PREEMPT_TYPE_QOS)
        return !contract->qos || (!contract->qos->preempts[0] && !preemption->settings->within);
    for (int i = 0; i < engine->cluster->partition_count; i++)
        if (engine->partitions[i]->priority_tier < contract->partition->priority_tier)
            return false;
    return true;
}

static bool is_listed(Preemption *preemption, const Contract *contract)
{
    const Engine *engine = preemption->engine;
    bool same = preemption->listed_for.partition == contract->partition &&
                preemption->listed_for.qos == contract->qos &&
                preemption->listed_for.version == engine->ledger->version &&
                preemption->listed_for.time == engine->now;
    preemption->listed_for.partition = contract->partition;
    preemption->listed_for.qos = contract->qos;
    preemption->listed_for.version = engine->ledger->version;
    preemption->listed_for.time = engine->now;
    return same && engine->shortcuts && !preemption->settings->within &&
           !preemption->settings->by_priority;
}

const AllocatedJob *const *preemption_candidates(Preemption *preemption, const Ticket *ticket,
                                                 int *count)
{
    GPtrArray *candidates = preemption->candidates;
    *count = 0;
    if (!preemption->enabled || outranks_nobody(preemption, ticket->contract))
        return NULL;
    if (!is_listed(preemption, ticket->contract)) {
        const GArray *endings = preemption->engine->ledger->endings;
        g_ptr_array_set_size(candidates, 0);
        for (guint i = 0; i < endings->len; i++) {
            const Ending *ending = &g_array_index(endings, Ending, i);
            if (ending_is_on(ending, ticket->contract->partition->nodes) &&
                preemption_allows(preemption, ticket, ending->entry))
                g_ptr_array_add(candidates, &ending->entry->tenant);
        }
        g_ptr_array_sort_with_data(candidates, cheapest_first, preemption->engine);
    }
    *count = (int)candidates->len;
    return (const AllocatedJob *const *)candidates->pdata;
}

/* Returns when the victim's resources will be free. */
static Time end_victim(Engine *engine, Entry *victim)
{
    const Contract *contract = victim->contract;
    int grace_s = engine->site->preempt.type == PREEMPT_TYPE_QOS
                      ? contract->qos->grace_time_s
                      : contract->partition->grace_time_s;
    if (!victim->being_preempted && engine->now + grace_s < victim->real_end) {
        victim->to_requeue = preemption_mode(engine->site, contract) == PREEMPT_REQUEUE &&
                             job_is_requeueable(engine, victim);
        job_end_by(engine, victim, engine->now + grace_s, JOB_PREEMPTED);
    }
    victim->being_preempted = true;
    return victim->real_end + engine->site->scheduler.release_delay_s;
}

void preemption_evict(Preemption *preemption, Ticket *ticket, const AllocAnswer *answer,
                      const NodeSet *available)
{
    Engine *engine = preemption->engine;
    Entry *preemptor = ticket->entry;
    preemption->only_suspended = false;
    if (engine->now < preemptor->preempts_until)
        return;
    g_autofree const JobRun **victims = g_new(const JobRun *, answer->victim_count);
    for (int i = 0; i < answer->victim_count; i++)
        victims[i] = &entry_of(answer->victims[i])->run;
    TELL(engine, preempting, &preemptor->run, available, victims, answer->victim_count);
    preemption->only_suspended = true;
    for (int i = 0; i < answer->victim_count; i++) {
        Entry *victim = (Entry *)victims[i];
        if (victim->tenant.suspends) {
            job_suspend(engine, victim);
            g_ptr_array_add(preemption->suspended, victim);
        } else {
            preemptor->preempts_until = MAX(preemptor->preempts_until, end_victim(engine, victim));
            preemption->only_suspended = false;
        }
    }
}

bool preemption_only_suspended(const Preemption *preemption)
{
    return preemption->only_suspended;
}

static bool cores_are_taken(const Ledger *ledger, const Entry *entry)
{
    const Placement *placement = entry->tenant.placement;
    for (const NodeShare *share = placement->shares;
         share < placement->shares + placement->share_count; share++) {
        const GArray *lodgers = ledger->books[share->node].lodgers;
        for (guint i = 0; i < lodgers->len; i++) {
            const Lodger *other = &g_array_index(lodgers, Lodger, i);
            bool excludes = placement->whole_nodes || other->entry->tenant.placement->whole_nodes;
            if (!other->entry->tenant.suspended &&
                (excludes || coreset_overlaps(&share->cores, &other->share->cores)))
                return true;
        }
    }
    return false;
}

void preemption_resume(Preemption *preemption)
{
    for (guint i = 0; i < preemption->suspended->len;) {
        Entry *entry = preemption->suspended->pdata[i];
        if (cores_are_taken(preemption->engine->ledger, entry))
            i++;
        else
            job_resume(preemption->engine, g_ptr_array_remove_index(preemption->suspended, i));
    }
}

void preemption_forget(Preemption *preemption, Entry *entry)
{
    g_ptr_array_remove(preemption->suspended, entry);
}
